import { list, sized, unsigned, VALUE_TYPES, type ValueType } from './binary.ts';
import { OPCODES } from './opcodes.ts';

/** Anything that can push itself on the operand stack. */
export interface Operand {
  readonly type: ValueType;
  push(): void;
}

/** A call whose target gets its index only once all imports are known. */
export interface CallSite {
  readonly callee: object;
}

/** One level of structured control flow. Locals made inside it are reused once it ends. */
export class Scope {
  readonly locals: Local[] = [];
  readonly known = new Map<string, unknown>();
  open = true;
}

export class Local {
  readonly type: ValueType;
  readonly index: number;
  readonly scope: Scope;

  constructor(type: ValueType, index: number, scope: Scope) {
    this.type = type;
    this.index = index;
    this.scope = scope;
  }

  push(): void {
    if (!this.scope.open) throw new Error('A value is used after the block that computed it has ended');
    body().emit('local.get', unsigned(this.index));
  }
}

/** The function being written. Each operation is emitted at once, so code runs in the order it reads. */
export class Body {
  private readonly prologue: (number | CallSite)[] = [];
  private code: (number | CallSite)[] = [];
  private scopes: Scope[] = [new Scope()];
  private readonly types: ValueType[];
  private readonly spare: Record<ValueType, number[]> = { i32: [], i64: [], f64: [], v128: [] };
  private readonly hoisted = new Map<unknown, unknown>();
  readonly parameters: readonly Local[];

  constructor(parameters: readonly ValueType[]) {
    this.types = [...parameters];
    this.parameters = parameters.map((type, index) => new Local(type, index, this.scopes[0]!));
  }

  emit(instruction: string, immediates: readonly (number | CallSite)[] = []): void {
    const opcode = OPCODES.get(instruction);
    if (opcode === undefined) throw new Error(`Unknown instruction ${instruction}`);
    for (const byte of opcode) this.code.push(byte);
    for (const byte of immediates) this.code.push(byte);
  }

  /** Moves the top of the operand stack into a new local. */
  pop(type: ValueType): Local {
    const scope = this.scopes.at(-1)!;
    // The prologue runs first and is written last, so it cannot share locals with the code after it.
    const reused = this.code === this.prologue ? undefined : this.spare[type].pop();
    const local = new Local(type, reused ?? this.types.push(type) - 1, scope);
    scope.locals.push(local);
    this.emit('local.set', unsigned(local.index));
    return local;
  }

  nested(write: (scope: Scope) => void): void {
    const scope = new Scope();
    this.scopes.push(scope);
    write(scope);
    this.scopes.pop();
    scope.open = false;
    for (const local of scope.locals) this.spare[local.type].push(local.index);
  }

  /** How many blocks a branch to `scope` leaves. */
  depthOf(scope: Scope): number {
    const position = this.scopes.lastIndexOf(scope);
    if (position < 0) throw new Error('A branch targets a block that does not enclose it');
    return this.scopes.length - 1 - position;
  }

  hoist<T>(key: unknown, compute: () => T): T {
    if (!this.hoisted.has(key)) {
      const { code, scopes } = this;
      this.code = this.prologue;
      this.scopes = [scopes[0]!];
      this.hoisted.set(key, compute());
      this.code = code;
      this.scopes = scopes;
    }
    return this.hoisted.get(key) as T;
  }

  reuse<T>(name: string, compute: () => T): T {
    const { known } = this.scopes.find(({ known }) => known.has(name)) ?? this.scopes.at(-1)!;
    if (!known.has(name)) known.set(name, compute());
    return known.get(name) as T;
  }

  encode(indexOf: (callee: object) => number): number[] {
    const locals = this.types.slice(this.parameters.length).map((type) => [1, VALUE_TYPES[type]]);
    const bytes = list(locals);
    for (const item of [...this.prologue, ...this.code]) {
      if (typeof item === 'number') bytes.push(item);
      else bytes.push(...unsigned(indexOf(item.callee)));
    }
    return sized(bytes);
  }
}

let current: Body | undefined;

export function body(): Body {
  if (current === undefined) throw new Error('Code is generated outside any function');
  return current;
}

export function writeInto(target: Body, write: () => void): void {
  const outer = current;
  current = target;
  try {
    write();
    target.emit('end');
  } finally {
    current = outer;
  }
}

/** Computes a value once, on entry to the function, however often and deeply it is asked for. */
export function onEntry<T>(key: unknown, compute: () => T): T {
  return body().hoist(key, compute);
}

/** Computes a value, unless this block or one around it already has under that name. V8 never merges two loads. */
export function reuse<T>(name: string, compute: () => T): T {
  return body().reuse(name, compute);
}
