import type { Kernel } from '../kernel/blueprint.ts';
import { Blueprint, type KernelSpec } from '../kernel/blueprint.ts';
import type { Run } from '../kernel/loop.ts';
import { generateProgram, Instance } from '../kernel/runtime/program.ts';
import type { Arena } from '../memory/arena.ts';

export interface CompiledKernel {
  readonly instance: Instance<{ run: Run }>;
  readonly constants: Uint8Array;
}

/**
 * The kernels of one spec, on one thread. Every thread generates its own, but they come out as the same bytes,
 * and V8 compiles those once for the whole process.
 */
export class KernelCache {
  readonly blueprint: Blueprint;
  private readonly arena: Arena;
  private readonly compiled = new WeakMap<Kernel, CompiledKernel>();

  constructor(arena: Arena, spec: KernelSpec) {
    this.arena = arena;
    this.blueprint = new Blueprint(spec);
  }

  get(kernel: Kernel): CompiledKernel {
    let compiled = this.compiled.get(kernel);
    if (compiled === undefined) {
      const { blueprint } = this;
      const { code, constants, resources } = generateProgram(() => kernel(blueprint), blueprint.spec.checked);
      compiled = { instance: new Instance(this.arena, new WebAssembly.Module(code), resources), constants };
      this.compiled.set(kernel, compiled);
    }
    return compiled;
  }
}
