function words(list: string): string[] {
  return list.trim().split(/\s+/);
}

function refusal(what: string, list: string): [string, string][] {
  return words(list).map((word) => [word, what]);
}

/** Words that begin SQL which we refuse, with its name. */
export const REFUSED_CLAUSES: ReadonlyMap<string, string> = new Map([
  ...refusal('A JOIN', 'join inner left right full cross natural asof positional semi anti lateral'),
  ...refusal('A window clause (WINDOW, QUALIFY)', 'window qualify'),
  ...refusal('A set operation (UNION, INTERSECT, EXCEPT)', 'union intersect except'),
  ...refusal('Sampling (USING SAMPLE, TABLESAMPLE)', 'using tablesample'),
  ...refusal('PIVOT or UNPIVOT', 'pivot unpivot'),
  ...refusal('SELECT INTO', 'into'),
  ...refusal('A locking clause (FOR)', 'for'),
]);

/** Words that end a list, so that a comma before one is a trailing comma. */
export const CLAUSE_WORDS: ReadonlySet<string> = new Set(
  words('from where group having order limit offset fetch window qualify union intersect except'),
);

/** Words that name a column only in quotes. DuckDB reserves these and more. */
export const RESERVED: ReadonlySet<string> = new Set([
  ...CLAUSE_WORDS,
  ...words(`
    all and as asc case cast collate desc distinct else end false for ilike in into is join
    like not null on or select then true using when with`),
]);

export const INTERVAL_UNITS: ReadonlySet<string> = new Set([
  ...words(
    'year quarter month week day hour minute second millisecond microsecond nanosecond decade',
  ).flatMap((unit) => [unit, `${unit}s`]),
  ...words('century centuries millennium millennia'),
]);

const BARE_NAME = /^[\p{L}_][\p{L}\p{N}_]*$/u;

/** A name as a query would have to spell it. */
export function spell(name: string): string {
  const isBare = BARE_NAME.test(name) && !RESERVED.has(name.toLowerCase());
  return isBare ? name : `"${name.replaceAll('"', '""')}"`;
}
