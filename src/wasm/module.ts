import { list, name, sized, unsigned, VALUE_TYPES } from './binary.ts';
import { Body, body, writeInto } from './body.ts';
import type { Cell } from './control.ts';
import { apply, coerce, I32, type Kind, type Like, type Value } from './values.ts';

export type Values<Kinds extends readonly Kind[]> = { -readonly [I in keyof Kinds]: InstanceType<Kinds[I]> };
type Arguments<Kinds extends readonly Kind[]> = {
  -readonly [I in keyof Kinds]: Like<InstanceType<Kinds[I]>>;
};

/** No result is nothing, one is itself, and several are a tuple. */
export type Results<Kinds extends readonly Kind[]> = Kinds extends readonly []
  ? // biome-ignore lint/suspicious/noConfusingVoidType: it is the return type of a function
    void
  : Kinds extends readonly [infer Only extends Kind]
    ? InstanceType<Only>
    : Values<Kinds>;

/** Emits a call. The function joins the module the first time that anything calls it. */
export type Callable<P extends readonly Kind[], R extends readonly Kind[]> = (
  ...args: Arguments<P>
) => Results<R>;

interface Declaration {
  readonly name: string;
  readonly parameters: readonly Kind[];
  readonly results: readonly Kind[];
  /** Absent for an import. */
  readonly write?: (...parameters: never) => unknown;
}

export interface ModuleOptions {
  /** Emits a check before each access to memory. */
  readonly checkAccess?: (address: I32, length: I32) => void;
}

/** All of 32-bit memory, in WebAssembly's pages of 64 KiB. */
const MAX_PAGES = 65_536;

class ModuleBuilder {
  readonly imports = new Set<Declaration>();
  readonly functions = new Map<Declaration, Body>();
  readonly exports = new Map<string, Declaration>();
  readonly globals = new Map<object, number>();
  readonly shared = new Map<unknown, unknown>();
  checkAccess: ModuleOptions['checkAccess'];

  include(declaration: Declaration): void {
    const { write, parameters } = declaration;
    if (write === undefined) this.imports.add(declaration);
    else if (!this.functions.has(declaration)) {
      const target = new Body(parameters.map((kind) => kind.type));
      this.functions.set(declaration, target);
      writeInto(target, () => {
        const values = parameters.map((kind, i) => new kind(target.parameters[i]!));
        const results = [write(...(values as never))].flat() as Value[];
        for (const [i, kind] of declaration.results.entries()) coerce(kind, results[i]!).push();
      });
    }
  }

  encode(): Uint8Array<ArrayBuffer> {
    const all = [...this.imports, ...this.functions.keys()];
    const indexOf = (callee: object): number => all.indexOf(callee as Declaration);
    const types = (kinds: readonly Kind[]): number[] => sized(kinds.map((kind) => VALUE_TYPES[kind.type]));
    const section = (id: number, items: readonly number[][]): number[] => [id, ...sized(list(items))];
    const sharedMemory = [...name('host'), ...name('memory'), 0x02, 0x03, 1, ...unsigned(MAX_PAGES)];
    const functionNames = all.map((f, i) => [...unsigned(i), ...name(f.name)]);
    return joined(
      [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
      section(
        1,
        all.map((f) => [0x60, ...types(f.parameters), ...types(f.results)]),
      ),
      section(2, [
        sharedMemory,
        ...[...this.imports].map((f, i) => [...name('host'), ...name(f.name), 0x00, ...unsigned(i)]),
      ]),
      section(
        3,
        [...this.functions.keys()].map((f) => unsigned(indexOf(f))),
      ),
      section(
        6,
        [...this.globals].map(() => [VALUE_TYPES.i32, 1, 0x41, 0, 0x0b]),
      ),
      section(
        7,
        [...this.exports].map(([alias, f]) => [...name(alias), 0x00, ...unsigned(indexOf(f))]),
      ),
      section(
        10,
        [...this.functions.values()].map((f) => f.encode(indexOf)),
      ),
      // Names make profiles and traps readable.
      [0].concat(sized([...name('name'), ...section(1, functionNames)])),
    );
  }
}

let current: ModuleBuilder | undefined;

function builder(): ModuleBuilder {
  if (current === undefined) throw new Error('Code is generated outside any module');
  return current;
}

/** Assembles the functions that `write` exports, and all that they call. It imports `host.memory`, shared. */
export function buildModule(write: () => void, options: ModuleOptions = {}): Uint8Array<ArrayBuffer> {
  const outer = current;
  current = new ModuleBuilder();
  current.checkAccess = options.checkAccess;
  try {
    write();
    return current.encode();
  } finally {
    current = outer;
  }
}

function callable<P extends readonly Kind[], R extends readonly Kind[]>(callee: Declaration): Callable<P, R> {
  return (...args) => {
    builder().include(callee);
    for (const [i, kind] of callee.parameters.entries()) coerce(kind, args[i] as Like<Value>).push();
    body().emit('call', [{ callee }]);
    const results = callee.results.toReversed().map((kind) => new kind(body().pop(kind.type)));
    return (results.length > 1 ? results.reverse() : results[0]) as Results<R>;
  };
}

/** A function of the module. V8 does not inline it: for inline code, write an ordinary TypeScript function. */
export function routine<const P extends readonly Kind[], const R extends readonly Kind[]>(
  name: string,
  parameters: P,
  results: R,
  write: (...parameters: Values<P>) => Results<R>,
): Callable<P, R> {
  return callable({ name, parameters, results, write });
}

/** A function that the module imports as `host.<name>`. */
export function imported<const P extends readonly Kind[], const R extends readonly Kind[]>(
  name: string,
  parameters: P,
  results: R,
): Callable<P, R> {
  return callable({ name, parameters, results });
}

/** `alias` is what callers know it by, if not by the name that profiles show. */
export function exported<const P extends readonly Kind[], const R extends readonly Kind[]>(
  name: string,
  parameters: P,
  results: R,
  write: (...parameters: Values<P>) => Results<R>,
  alias = name,
): void {
  const declaration = { name, parameters, results, write };
  builder().exports.set(alias, declaration);
  builder().include(declaration);
}

/** Makes something once for each module: typically a routine that is specialised for a type. */
export function perModule<T>(key: unknown, make: () => T): T {
  const { shared } = builder();
  if (!shared.has(key)) shared.set(key, make());
  return shared.get(key) as T;
}

/** A variable of the instance, and so of one thread. */
export function globalVariable(): Cell<I32> {
  const index = (): number[] => {
    const { globals } = builder();
    if (!globals.has(cell)) globals.set(cell, globals.size);
    return unsigned(globals.get(cell)!);
  };
  const cell: Cell<I32> = {
    get: () => apply(I32, 'global.get', [], index()),
    set: (value) => {
      coerce(I32, value).push();
      body().emit('global.set', index());
    },
  };
  return cell;
}

export function checkAccess(address: I32, length: Like<I32>): void {
  const module = builder();
  const check = module.checkAccess;
  if (check === undefined) return;
  // The check's own loads go unchecked, or it would never end.
  module.checkAccess = undefined;
  check(address, coerce(I32, length));
  module.checkAccess = check;
}

function joined(...parts: number[][]): Uint8Array<ArrayBuffer> {
  return new Uint8Array(Buffer.concat(parts.map((part) => Uint8Array.from(part))));
}
