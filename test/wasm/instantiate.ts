import { buildModule } from '../../src/wasm/index.ts';
import type { ModuleOptions } from '../../src/wasm/module.ts';

type Exports = Record<string, (...args: (number | bigint)[]) => unknown>;

export const memory = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });

/** The functions that `write` exports, ready to call. */
export function instantiate(
  write: () => void,
  host: WebAssembly.ModuleImports = {},
  options?: ModuleOptions,
) {
  const module = new WebAssembly.Module(buildModule(write, options));
  return new WebAssembly.Instance(module, { host: { memory, ...host } }).exports as Exports;
}
