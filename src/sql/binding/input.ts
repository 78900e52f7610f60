import type { SwissaggError } from '../../core/errors.ts';
import type { ColumnPath, InputField, InputType } from '../../core/schema.ts';
import { abridge, errorAt, type Place } from '../place.ts';
import type { Column, PlanColumn } from '../plan.ts';
import { spell } from '../syntax/keywords.ts';
import type { NodeOf, Star } from '../syntax/tree.ts';
import { closeNames } from './suggestions.ts';

/** A column or a struct field that a name led to. With an empty path, it is the table. */
export interface Found {
  readonly path: ColumnPath;
  /** As the schema spells them. */
  readonly names: readonly string[];
  readonly type: InputType;
}

const LISTED_COLUMNS = 12;

/** The input's columns, by name and by position. */
export class Input {
  /** Those that the query mentions. A column expression's index is a position here. */
  readonly mentioned: PlanColumn[] = [];
  /** All that a name, a position or EXCLUDE led to, whether or not it is read. */
  readonly reached: Found[] = [];
  readonly #table: Found;
  readonly #tableName: string;
  readonly #columns = new Map<string, Column>();
  readonly #indexes = new Map<readonly InputField[], Map<string, number[]>>();

  constructor(fields: readonly InputField[], tableName = 'input') {
    this.#table = { path: [], names: [], type: { kind: 'struct', fields } };
    this.#tableName = tableName.toLowerCase();
  }

  /** Undefined if no column has the name, which may then be an alias. */
  find(node: NodeOf<'name' | 'path'>): Found | undefined {
    const found = this.#resolve(node);
    if (found) this.reached.push(found);
    return found;
  }

  #resolve(node: NodeOf<'name' | 'path'>): Found | undefined {
    if (node.kind === 'name') return this.#follow(node.parts, node.at);
    const count = fieldsOf(this.#table).length;
    if (node.path[0]! >= 0 && node.path[0]! < count) return node.path.reduce(childOf, this.#table);
    throw errorAt(
      node.at,
      'unknown_column',
      `There is no such column: the input has ${count}, counted from $1`,
    );
  }

  isMentioned({ path }: Found): boolean {
    return this.#columns.has(path.join());
  }

  read({ path, names, type }: Found, at: Place): Column {
    if (type.kind === 'unsupported') {
      const detail = `The column ${show(names)} has the type ${type.name}, which a query cannot read: leave it out`;
      throw errorAt(at, 'type_mismatch', detail);
    }
    if (type.kind === 'struct') {
      const example = show([...names, type.fields[0]?.name ?? 'field']);
      throw errorAt(
        at,
        'type_mismatch',
        `The column ${show(names)} is a struct: name a field, such as ${example}`,
      );
    }
    const id = path.join();
    if (!this.#columns.has(id)) {
      const index = this.mentioned.push({ name: names.join('.'), path, type }) - 1;
      this.#columns.set(id, { kind: 'column', type, index });
    }
    return this.#columns.get(id)!;
  }

  expand({ qualifier, exclude, at }: Star): NodeOf<'path'>[] {
    const isTable = qualifier.length === 0 || (qualifier.length === 1 && this.#namesTable(qualifier[0]!));
    const owner = isTable ? this.#table : this.#follow(qualifier, at);
    if (owner?.type.kind !== 'struct') {
      throw errorAt(at, 'unknown_column', `${show(qualifier)} is neither the table nor a struct column`);
    }
    const members = exclude.map((name) => this.#member(owner, name, at));
    this.reached.push(...members);
    const excluded = new Set(members.map(({ path }) => path.at(-1)));
    return fieldsOf(owner).flatMap((_, index) =>
      excluded.has(index) ? [] : [{ kind: 'path', at, path: [...owner.path, index] }],
    );
  }

  unknown({ parts, at }: NodeOf<'name'>, aliases: readonly string[]): SwissaggError {
    const unqualified = parts.length > 1 && this.#namesTable(parts[0]!) ? parts.slice(1) : parts;
    return unknownMember(this.#table, unqualified, at, aliases);
  }

  #follow(parts: readonly string[], at: Place): Found | undefined {
    const qualified =
      parts.length > 1 && this.#namesTable(parts[0]!) && this.#lookUp(this.#table, parts[1]!, at);
    const column = qualified || this.#lookUp(this.#table, parts[0]!, at);
    return (
      column && parts.slice(qualified ? 2 : 1).reduce((owner, name) => this.#member(owner, name, at), column)
    );
  }

  #namesTable(name: string): boolean {
    return name.toLowerCase() === this.#tableName;
  }

  #member(owner: Found, name: string, at: Place): Found {
    if (owner.type.kind !== 'struct') {
      throw errorAt(
        at,
        'type_mismatch',
        `The column ${show(owner.names)} is not a struct, so it has no field ${show([name])}`,
      );
    }
    const found = this.#lookUp(owner, name, at);
    if (!found) throw unknownMember(owner, [name], at);
    return found;
  }

  /** The exact name, else the only one that differs in case alone. */
  #lookUp(owner: Found, name: string, at: Place): Found | undefined {
    const fields = fieldsOf(owner);
    const alike = this.#index(fields).get(name.toLowerCase());
    if (!alike) return undefined;
    const exact = alike.filter((index) => fields[index]!.name === name);
    const matches = exact.length > 0 ? exact : alike;
    if (matches.length === 1) return childOf(owner, matches[0]!);

    const shown = matches.slice(0, LISTED_COLUMNS);
    const remedy =
      exact.length === 0
        ? `write ${shown.map((index) => show([fields[index]!.name])).join(' or ')} exactly`
        : owner === this.#table
          ? `write ${shown.map((index) => `$${index + 1}`).join(' or ')}`
          : 'rename one of the fields';
    throw errorAt(at, 'invalid_query', `The name ${show([name])} is ambiguous: ${remedy}`);
  }

  #index(fields: readonly InputField[]): Map<string, number[]> {
    if (!this.#indexes.has(fields))
      this.#indexes.set(fields, positionsOf(fields.map(({ name }) => name.toLowerCase())));
    return this.#indexes.get(fields)!;
  }
}

/** The positions of each name. */
export function positionsOf(names: readonly (string | undefined)[]): Map<string, number[]> {
  const index = new Map<string, number[]>();
  names.forEach((name, position) => {
    if (name === undefined) return;
    if (!index.has(name)) index.set(name, []);
    index.get(name)!.push(position);
  });
  return index;
}

export function show(names: readonly string[]): string {
  return abridge(names.map(spell).join('.'));
}

function fieldsOf({ type }: Found): readonly InputField[] {
  return type.kind === 'struct' ? type.fields : [];
}

function childOf(owner: Found, index: number): Found {
  const { name, type } = fieldsOf(owner)[index]!;
  return { path: [...owner.path, index], names: [...owner.names, name], type };
}

function unknownMember(
  owner: Found,
  parts: readonly string[],
  at: Place,
  aliases: readonly string[] = [],
): SwissaggError {
  const names = fieldsOf(owner).map(({ name }) => name);
  const list = (some: string[]): string => some.map((name) => show([name])).join(', ');
  const close = closeNames(parts.join('.'), [...names, ...aliases]);
  const more = names.length > LISTED_COLUMNS ? ` and ${names.length - LISTED_COLUMNS} more` : '';
  const remedy =
    close.length > 0
      ? `Close names: ${list(close)}`
      : `It has ${list(names.slice(0, LISTED_COLUMNS)) || 'none'}${more}`;
  const lack =
    owner.path.length === 0 ? 'The input has no column' : `The struct ${show(owner.names)} has no field`;
  const mayBeText = owner.path.length === 0 && parts.length === 1 && close.length === 0;
  const hint = mayBeText ? '. If it is text, put it in single quotes' : '';
  return errorAt(at, 'unknown_column', `${lack} ${show(parts)}. ${remedy}${hint}`);
}
