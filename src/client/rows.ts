/**
 * A value as JSON spells it. Where a number would lose digits, an integer is a bigint and a decimal
 * is a string.
 */
export type Value = null | boolean | number | bigint | string | Value[];

export type Row = Record<string, Value>;

/** Up to 15 digits survive a double. */
const MAYBE_TOO_LONG = /[\d.]{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/g;

export async function* readRows(
  ndjson: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): AsyncGenerator<Row[], void> {
  const decoder = new TextDecoder();
  let unfinished = '';
  for await (const chunk of ndjson) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    yield lines.map(parseRow);
  }
}

export async function collectRows(chunks: AsyncIterable<Row[]>): Promise<Row[]> {
  const parts: Row[][] = [];
  for await (const rows of chunks) parts.push(rows);
  return parts.flat();
}

function parseRow(line: string): Row {
  const exact = MAYBE_TOO_LONG.test(line) ? line.replace(STRING_OR_NUMBER, protect) : line;
  if (exact === line) return JSON.parse(line);
  // No value is an object, so only `protect` makes one below the row itself.
  const row: Row = JSON.parse(exact);
  return Object.fromEntries(Object.entries(row).map(([name, value]) => [name, revive(value)]));
}

/** Wraps a number that JSON.parse would round. The service writes every float with a point or an exponent. */
function protect(token: string): string {
  if (token.startsWith('"') || token.includes('e') || token.length < 16) return token;
  const number = Number(token);
  if (!token.includes('.')) return Number.isSafeInteger(number) ? token : `{"integer":"${token}"}`;
  return significantDigits(String(number)) === significantDigits(token) ? token : `"${token}"`;
}

function significantDigits(number: string): string {
  return number.replace(/e.*|[-.]/g, '').replace(/^0+|0+$/g, '');
}

function revive(value: Value | { integer: string }): Value {
  if (Array.isArray(value)) return value.map(revive);
  return typeof value === 'object' && value !== null ? BigInt(value.integer) : value;
}
