import type { ColumnPath } from '../../core/schema.ts';
import type { DataType } from '../../core/types.ts';
import type { Place } from '../place.ts';

/** A query as written, in either form. Names are not yet resolved. */
export interface Select {
  readonly at: Place;
  readonly distinct: boolean;
  readonly items: readonly (Item | Star)[];
  /** The name that may qualify a column. */
  readonly table?: string;
  readonly where?: Node;
  readonly groupBy?: 'all' | Grouping;
  readonly having?: Node;
  readonly orderBy: readonly Sort[] | Direction;
  readonly limit?: number;
  readonly offset?: number;
}

export interface Item {
  readonly kind: 'item';
  readonly node: Node;
  readonly text: string;
  readonly alias?: string;
}

export interface Star {
  readonly kind: 'star';
  readonly at: Place;
  /** The table or struct before `.*`. */
  readonly qualifier: readonly string[];
  readonly exclude: readonly string[];
}

/** `product` is a comma list and `sets` is GROUPING SETS. */
export type Grouping =
  | { readonly kind: 'key'; readonly node: Node }
  | {
      readonly kind: 'product' | 'sets' | 'rollup' | 'cube';
      readonly at: Place;
      readonly parts: readonly Grouping[];
    };

/** On its own, it is ORDER BY ALL. */
export interface Direction {
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface Sort extends Direction {
  readonly node: Node;
}

/** An expression. Where SQL has two spellings for one thing, the parser leaves one. */
export type Node = { readonly at: Place } & (
  | { readonly kind: 'name'; readonly parts: readonly string[] }
  /** A column by position: `$1`, or a part of `*`. */
  | { readonly kind: 'path'; readonly path: ColumnPath }
  | { readonly kind: 'number' | 'string' | 'interval'; readonly text: string }
  | { readonly kind: 'constant'; readonly value: boolean | null }
  | { readonly kind: 'operator'; readonly name: string; readonly args: readonly Node[] }
  | {
      readonly kind: 'call';
      /** In lower case. */
      readonly name: string;
      readonly args: readonly Node[];
      readonly distinct?: boolean;
      readonly filter?: Node;
      readonly order?: readonly Sort[];
    }
  | { readonly kind: 'cast'; readonly operand: Node; readonly type: DataType; readonly orNull: boolean }
  | { readonly kind: 'case'; readonly branches: readonly Branch[]; readonly otherwise?: Node }
);

export interface Branch {
  readonly when: Node;
  readonly result: Node;
}

export type NodeOf<Kind extends Node['kind']> = Node & { readonly kind: Kind };

export function isName(node: Node): node is NodeOf<'name' | 'path'> {
  return node.kind === 'name' || node.kind === 'path';
}

export function operator(at: Place, name: string, ...args: Node[]): Node {
  return { kind: 'operator', at, name, args };
}

/** `GROUP BY 1, 2, …`, for each of the items. */
export function byPositions(at: Place, items: readonly Item[]): Grouping {
  const parts = items.map(
    ({ node }, index): Grouping => ({
      kind: 'key',
      node: { kind: 'number', at: node.at, text: String(index + 1) },
    }),
  );
  return { kind: 'product', at, parts };
}

export function operandsOf(node: Node): readonly Node[] {
  switch (node.kind) {
    case 'operator':
    case 'call':
      return node.args;
    case 'cast':
      return [node.operand];
    case 'case': {
      const operands = node.branches.flatMap(({ when, result }) => [when, result]);
      return node.otherwise ? [...operands, node.otherwise] : operands;
    }
    case 'name':
    case 'path':
    case 'number':
    case 'string':
    case 'interval':
    case 'constant':
      return [];
  }
}
