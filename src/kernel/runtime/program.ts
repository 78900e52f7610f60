import { type Arena, OWNERS_ADDRESS, PAGE_BITS } from '../../memory/arena.ts';
import { Lease } from '../../memory/lease.ts';
import { buildModule, I32, routine, trap, uint32, when } from '../../wasm/index.ts';
import { constantPool } from './constants.ts';
import { Context, context, exportEnter } from './context.ts';
import { type Host, hostImports } from './host.ts';
import { Region } from './region.ts';

/** Generated code with its constants. It is plain data. */
export interface Program {
  readonly code: Uint8Array<ArrayBuffer>;
  readonly constants: Uint8Array;
  readonly resources: readonly unknown[];
}

/** Null and empty values point at address 0, so the first bytes of the arena are anyone's to read. */
const NULL_PAGE = 64;

const checkOwner = routine('checkOwner', [I32, I32], [], (address, length) => {
  const isForeign = (at: I32): I32 => {
    const owner = uint32.load(at.shrU(PAGE_BITS).shl(2), OWNERS_ADDRESS);
    return owner.ne(context('owner')).and(owner.ne(context('lender')));
  };
  const end = address.add(length);
  when(length.ne(0).and(end.gtU(NULL_PAGE)), () => when(isForeign(address).or(isForeign(end.sub(1))), trap));
});

/** With `checked`, every access traps unless it stays within pages that the request owns. */
export function generateProgram(write: () => void, checked = false): Program {
  let pool!: ReturnType<typeof constantPool>;
  const code = buildModule(
    () => {
      pool = constantPool();
      exportEnter();
      write();
    },
    { checkAccess: checked ? checkOwner : undefined },
  );
  return { code, constants: pool.toBytes(), resources: pool.resources };
}

/** Sets up what a kernel expects to find around it, and returns the address of its `Context`. */
export function createContext(lease: Lease, constants: Uint8Array = new Uint8Array()): number {
  const header = Context.bytes + 2 * Region.bytes;
  const context = Context.view(lease.arena, lease.allocate(header + constants.length));
  lease.arena.bytes.fill(0, context.address, context.address + header);
  context.owner = context.lender = lease.owner;
  context.heap = context.address + Context.bytes;
  context.scratch = context.heap + Region.bytes;
  context.constants = context.address + header;
  lease.arena.write(context.constants, constants);
  return context.address;
}

/** A program, ready to run on this thread. */
export class Instance<Exports> implements Host {
  lease: Lease;
  private readonly exports: Exports & { enter(context: number): void };
  private readonly descriptions: readonly unknown[];
  private readonly prepared: unknown[] = [];

  constructor(arena: Arena, module: WebAssembly.Module, resources: readonly unknown[]) {
    this.lease = new Lease(arena, 0);
    this.descriptions = resources;
    this.exports = new WebAssembly.Instance(module, hostImports(this, arena.memory)).exports as never;
  }

  /** The program's functions, working for `lease` in `context` until the next call of this. */
  enter(lease: Lease, context: number): Exports {
    this.lease = lease;
    this.exports.enter(context);
    return this.exports;
  }

  resource<Description, Prepared>(index: number, prepare: (description: Description) => Prepared): Prepared {
    this.prepared[index] ??= prepare(this.descriptions[index] as Description);
    return this.prepared[index] as Prepared;
  }
}
