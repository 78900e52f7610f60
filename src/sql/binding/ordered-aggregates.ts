import { unsupported } from '../place.ts';
import { type Branch, type Node, type NodeOf, operator, type Sort } from '../syntax/tree.ts';

const PICKERS: readonly string[] = ['first', 'last', 'any_value'];

/**
 * Spells `first(x ORDER BY y)`, `last` and `any_value` with aggregates that need no sort. `arg_min` alone
 * would not do, since it skips rows where x or y is null, and these rank or return them.
 */
export function withoutOrder(call: NodeOf<'call'>, order: readonly Sort[]): Node {
  const { at, name } = call;
  if (!PICKERS.includes(name) || call.args.length !== 1 || order.length !== 1 || call.distinct) {
    const only = `only ${PICKERS.join(', ')} take it, with one expression to sort by and no DISTINCT`;
    throw unsupported(at, `ORDER BY inside this call of ${name}`, only);
  }
  const value = call.args[0]!;
  const { node: rank, descending, nullsFirst } = order[0]!;
  const fromEnd = name === 'last';

  const isNull = (node: Node): Node => operator(at, 'is_null', node);
  const aggregate = (name: string, args: Node[], condition?: Node): Node => {
    const filter =
      call.filter && condition ? operator(at, 'and', call.filter, condition) : (call.filter ?? condition);
    return { kind: 'call', at, name, args, filter };
  };
  const best = (node: Node): Node => aggregate(descending === fromEnd ? 'arg_min' : 'arg_max', [node, rank]);

  const ranked = best(value);
  const unranked = aggregate(name, [value], isNull(rank));
  const prefersUnranked = nullsFirst !== fromEnd;
  if (name === 'any_value') {
    return {
      kind: 'call',
      at,
      name: 'coalesce',
      args: prefersUnranked ? [unranked, ranked] : [ranked, unranked],
    };
  }

  const bestIsNull = best(isNull(value));
  const branches: Branch[] = [
    { when: prefersUnranked ? aggregate('bool_or', [isNull(rank)]) : isNull(bestIsNull), result: unranked },
    { when: operator(at, 'not', bestIsNull), result: ranked },
  ];
  return { kind: 'case', at, branches };
}
