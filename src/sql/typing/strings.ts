import { BINARY, BOOLEAN, type DataType, INT64, STRING } from '../../core/types.ts';
import type { Expression } from '../plan.ts';
import { castTo } from './casts.ts';
import { allPresent, argument } from './coercion.ts';
import { integerLiteral, isNullLiteral, isUntyped, literal, stringLiteral } from './literals.ts';
import { call, invalid, type Rule, type Rules, rule, shared } from './rule.ts';

interface Parameter {
  readonly type: DataType;
  readonly description: string;
  readonly constant?: boolean;
  /** What stands in when the argument is left out. */
  readonly fallback?: Expression;
}

const TEXT: Parameter = { type: STRING, description: 'a string' };
const WHOLE: Parameter = { type: INT64, description: 'an integer' };
const QUOTED: Parameter = { type: STRING, description: 'a constant string', constant: true };
const OPTION: Parameter = { ...QUOTED, fallback: stringLiteral('') };

/** More characters than any string has. */
const TO_THE_END = integerLiteral(2n ** 32n - 1n);

function signature(result: DataType, ...parameters: Parameter[]): Rule {
  const required = parameters.filter(({ fallback }) => fallback === undefined).length;
  const takes = parameters.map(({ description, fallback }) => (fallback ? 'perhaps ' : '') + description);
  return rule([required, parameters.length], takes.join(', '), (name, ...given) => {
    const args = parameters.map(({ type, fallback }, i) => argument(given[i] ?? fallback!, type));
    if (!allPresent(args)) return undefined;
    if (args.some(isNullLiteral)) return literal(result, null);
    const variable = parameters.findIndex(({ constant }, i) => constant && args[i]!.kind !== 'literal');
    if (variable >= 0) throw invalid(`Argument ${variable + 1} of ${name} must be a constant.`);
    return call(name, result, args);
  });
}

function isBinary({ type }: Expression): boolean {
  return type.kind === 'binary' || type.kind === 'fixedBinary';
}

function joined(name: string, ...args: Expression[]): Expression {
  const keepsBytes =
    name === '||' && args.some(isBinary) && args.every((each) => isBinary(each) || isUntyped(each));
  const type = keepsBytes ? BINARY : STRING;
  const pieces = args.map((each) => castTo(each, type));
  // A chain is one call, so that each byte is copied once.
  return call(
    name,
    type,
    pieces.flatMap((each) => (each.kind === 'call' && each.name === name ? each.args : each)),
  );
}

export const STRINGS: Rules = {
  '||': rule(2, 'strings', joined),
  concat: rule([1, Infinity], 'strings', joined),
  ...shared('length strlen', signature(INT64, TEXT)),
  octet_length: rule(1, 'a binary', (_, value) =>
    isBinary(value) ? call('strlen', INT64, [value]) : undefined,
  ),
  ...shared('lower upper', signature(STRING, TEXT)),
  substr: signature(STRING, TEXT, WHOLE, { ...WHOLE, fallback: TO_THE_END }),
  ...shared('left right', signature(STRING, TEXT, WHOLE)),
  ...shared('trim ltrim rtrim', signature(STRING, TEXT, { ...TEXT, fallback: stringLiteral(spaces()) })),
  ...shared('starts_with ends_with contains', signature(BOOLEAN, TEXT, TEXT)),
  strpos: signature(INT64, TEXT, TEXT),
  replace: signature(STRING, TEXT, TEXT, TEXT),
  split_part: signature(STRING, TEXT, TEXT, WHOLE),
  ...shared('like ilike', signature(BOOLEAN, TEXT, TEXT, OPTION)),
  ...shared('regexp_matches regexp_full_match', signature(BOOLEAN, TEXT, QUOTED, OPTION)),
  regexp_replace: signature(STRING, TEXT, QUOTED, QUOTED, OPTION),
  regexp_extract: signature(
    STRING,
    TEXT,
    QUOTED,
    { ...WHOLE, constant: true, fallback: integerLiteral(0n) },
    OPTION,
  ),
};

/** Unicode's space separators. Tabs and line breaks are not among them. */
function spaces(): string {
  return ' \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000';
}
