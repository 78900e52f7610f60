export { onEntry, reuse } from './body.ts';
export * from './control.ts';
export * from './memory.ts';
export {
  buildModule,
  type Callable,
  exported,
  globalVariable,
  imported,
  perModule,
  routine,
} from './module.ts';
export { type Shape, V128 } from './simd.ts';
export { coerce, F64, f64, I32, I64, i32, i64, type Kind, kindOf, type Like, type Value } from './values.ts';
