import { unsigned } from './binary.ts';

/** Instructions under their names in the specification, in runs of consecutive opcodes. */
const RUNS: readonly (readonly [prefix: number | undefined, first: number, names: string])[] = [
  [undefined, 0x00, 'unreachable nop block loop if else'],
  [undefined, 0x0b, 'end br br_if br_table return call'],
  [undefined, 0x1b, 'select'],
  [undefined, 0x20, 'local.get local.set local.tee global.get global.set'],
  [undefined, 0x28, 'i32.load i64.load f32.load f64.load'],
  [undefined, 0x2c, of('i32', 'load8_s load8_u load16_s load16_u')],
  [undefined, 0x30, of('i64', 'load8_s load8_u load16_s load16_u load32_s load32_u')],
  [undefined, 0x36, 'i32.store i64.store f32.store f64.store i32.store8 i32.store16'],
  [undefined, 0x3c, of('i64', 'store8 store16 store32')],
  [undefined, 0x41, 'i32.const i64.const f32.const f64.const'],
  [undefined, 0x45, of('i32', 'eqz eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u')],
  [undefined, 0x50, of('i64', 'eqz eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u')],
  [undefined, 0x61, of('f64', 'eq ne lt gt le ge')],
  [undefined, 0x67, of('i32', 'clz ctz popcnt add sub mul div_s div_u rem_s rem_u')],
  [undefined, 0x71, of('i32', 'and or xor shl shr_s shr_u rotl rotr')],
  [undefined, 0x79, of('i64', 'clz ctz popcnt add sub mul div_s div_u rem_s rem_u')],
  [undefined, 0x83, of('i64', 'and or xor shl shr_s shr_u rotl rotr')],
  [undefined, 0x99, of('f64', 'abs neg ceil floor trunc nearest sqrt add sub mul div min max copysign')],
  [undefined, 0xa7, 'i32.wrap_i64'],
  [undefined, 0xad, 'i64.extend_i32_u'],
  [undefined, 0xb6, 'f32.demote_f64'],
  [undefined, 0xb7, of('f64', 'convert_i32_s convert_i32_u convert_i64_s convert_i64_u promote_f32')],
  [undefined, 0xbc, 'i32.reinterpret_f32 i64.reinterpret_f64 f32.reinterpret_i32 f64.reinterpret_i64'],
  [undefined, 0xc4, 'i64.extend32_s'],
  [0xfc, 0x06, 'i64.trunc_sat_f64_s i64.trunc_sat_f64_u'],
  [0xfc, 0x0a, 'memory.copy memory.fill'],
  [0xfd, 0x00, 'v128.load'],
  [0xfd, 0x0b, 'v128.store v128.const i8x16.shuffle i8x16.swizzle'],
  [0xfd, 0x0f, 'i8x16.splat i16x8.splat i32x4.splat i64x2.splat f32x4.splat f64x2.splat'],
  [0xfd, 0x15, of('i8x16', 'extract_lane_s extract_lane_u replace_lane')],
  [0xfd, 0x18, of('i16x8', 'extract_lane_s extract_lane_u replace_lane')],
  [0xfd, 0x1b, 'i32x4.extract_lane i32x4.replace_lane i64x2.extract_lane i64x2.replace_lane'],
  [0xfd, 0x21, 'f64x2.extract_lane f64x2.replace_lane'],
  [0xfd, 0x23, of('i8x16', 'eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u')],
  [0xfd, 0x2d, of('i16x8', 'eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u')],
  [0xfd, 0x37, of('i32x4', 'eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u')],
  [0xfd, 0x47, of('f64x2', 'eq ne lt gt le ge')],
  [0xfd, 0x4d, of('v128', 'not and andnot or xor bitselect any_true')],
  [0xfd, 0x63, of('i8x16', 'all_true bitmask')],
  [0xfd, 0x6b, of('i8x16', 'shl shr_s shr_u add add_sat_s add_sat_u sub sub_sat_s sub_sat_u')],
  [0xfd, 0x76, of('i8x16', 'min_s min_u max_s max_u')],
  [0xfd, 0x8b, of('i16x8', 'shl shr_s shr_u add add_sat_s add_sat_u sub sub_sat_s sub_sat_u')],
  [0xfd, 0x96, of('i16x8', 'min_s min_u max_s max_u')],
  [0xfd, 0xa3, of('i32x4', 'all_true bitmask')],
  [0xfd, 0xab, of('i32x4', 'shl shr_s shr_u add')],
  [0xfd, 0xb1, 'i32x4.sub'],
  [0xfd, 0xb5, of('i32x4', 'mul min_s min_u max_s max_u')],
  [0xfd, 0xc7, of('i64x2', 'extend_low_i32x4_s extend_high_i32x4_s extend_low_i32x4_u extend_high_i32x4_u')],
  [0xfd, 0xcb, of('i64x2', 'shl shr_s shr_u add')],
  [0xfd, 0xd1, 'i64x2.sub'],
  [0xfd, 0xd5, of('i64x2', 'mul eq ne lt_s gt_s le_s ge_s')],
  [0xfd, 0xf0, of('f64x2', 'add sub mul div min max pmin pmax')],
];

function of(type: string, operations: string): string {
  return operations.replace(/\S+/g, `${type}.$&`);
}

export const OPCODES: ReadonlyMap<string, readonly number[]> = new Map(
  RUNS.flatMap(([prefix, first, names]) =>
    names
      .split(' ')
      .map(
        (name, i) => [name, prefix === undefined ? [first + i] : [prefix, ...unsigned(first + i)]] as const,
      ),
  ),
);
