import { type ErrorCode, SwissaggError } from '../../core/errors.ts';
import type { Lease } from '../../memory/lease.ts';
import { type Callable, F64, I32, type I64, imported, type Kind, trap, when } from '../../wasm/index.ts';
import { resource } from './constants.ts';

/** What a host function knows about the kernel that is calling it. */
export interface Host {
  readonly lease: Lease;
  /** The resource at `index`, passed through `prepare` the first time that this thread asks for it. */
  resource<Description, Prepared>(index: number, prepare: (description: Description) => Prepared): Prepared;
}

type HostValue<K> = K extends typeof I64 ? bigint : number;
type HostValues<Kinds extends readonly Kind[]> = { -readonly [I in keyof Kinds]: HostValue<Kinds[I]> };
type HostResults<Kinds extends readonly Kind[]> = Kinds extends readonly []
  ? // biome-ignore lint/suspicious/noConfusingVoidType: it is the return type of a function
    void
  : Kinds extends readonly [infer Only]
    ? HostValue<Only>
    : HostValues<Kinds>;

type Implementation = (host: Host, ...args: unknown[]) => unknown;

const implementations = new Map<string, Implementation>();

/**
 * A JavaScript function that kernels can call. Declare it at the top level of a module, so that every
 * thread has it. An `I32` arrives signed: turn an address back with `>>> 0`.
 */
export function hostFunction<const P extends readonly Kind[], const R extends readonly Kind[]>(
  name: string,
  parameters: P,
  results: R,
  implementation: (host: Host, ...args: HostValues<P>) => HostResults<R>,
): Callable<P, R> {
  if (implementations.has(name)) throw new Error(`Two host functions are named ${name}`);
  implementations.set(name, implementation as Implementation);
  return imported(name, parameters, results);
}

const mathFunctions: Record<string, unknown> = {};

/** A function of `Math`. It is imported as it is, which lets V8 call it without entering JavaScript. */
export function mathFunction<const P extends readonly (typeof F64)[]>(
  name: keyof Math & string,
  parameters: P,
): Callable<P, [typeof F64]> {
  mathFunctions[name] = Math[name];
  return imported(name, parameters, [F64]);
}

export function hostImports(host: Host, memory: WebAssembly.Memory): WebAssembly.Imports {
  const functions = [...implementations].map(([name, call]) => [name, call.bind(undefined, host)]);
  return { host: { memory, ...mathFunctions, ...Object.fromEntries(functions) } };
}

interface Failure {
  readonly code: ErrorCode;
  readonly detail: string;
}

const throwFailure = hostFunction('fail', [I32], [], (host, index) => {
  const { code, detail } = host.resource(index, (failure: Failure) => failure);
  throw new SwissaggError(code, detail);
});

/** Fails the query. */
export function fail(code: ErrorCode, detail: string): void {
  throwFailure(resource({ code, detail } satisfies Failure));
  // Never reached, but it tells V8 that this path is cold and that nothing needs saving across the call.
  trap();
}

export function failIf(condition: I32, code: ErrorCode, detail: string): void {
  when(condition, () => fail(code, detail));
}
