import { Builder } from 'flatbuffers';

/** Where something already written lies in the flatbuffer under construction. */
export type Offset = number;

/** A table's field. An absent one takes its default. */
export type Slot =
  | { readonly int8: number }
  | { readonly int16: number }
  | { readonly int32: number }
  | { readonly int64: number }
  | Offset
  | undefined;

// One builder serves every message, since each is built without a pause.
const builder = new Builder();

/** The finished flatbuffer, valid until the next is built. Its length is a multiple of 4. */
export function build(root: () => Offset): Uint8Array {
  builder.clear();
  builder.finish(root());
  return builder.asUint8Array();
}

/** A table whose fields are given in the order in which Arrow's `.fbs` files declare them. */
export function table(...slots: Slot[]): Offset {
  builder.startObject(slots.length);
  slots.forEach((slot, position) => {
    if (slot === undefined) return;
    if (typeof slot === 'number') builder.addOffset(slot);
    else if ('int8' in slot) builder.addInt8(slot.int8);
    else if ('int16' in slot) builder.addInt16(slot.int16);
    else if ('int32' in slot) builder.addInt32(slot.int32);
    else addInt64(slot.int64);
    builder.slot(position);
  });
  return builder.endObject();
}

export function string(text: string): Offset {
  return builder.createString(text);
}

export function tables(items: readonly Offset[]): Offset {
  builder.startVector(4, items.length, 4);
  for (const item of items.toReversed()) builder.addOffset(item);
  return builder.endVector();
}

/** Copies in another flatbuffer, whose offsets are all relative, and returns its table at `position`. */
export function foreignTable(flatbuffer: Uint8Array, position: number): Offset {
  builder.prep(8, flatbuffer.length);
  for (const byte of flatbuffer.toReversed()) builder.writeInt8(byte);
  return builder.offset() - position;
}

/** A vector of structs, each made of `width` consecutive 64-bit words. */
export function structs(width: number, words: readonly number[]): Offset {
  builder.startVector(8 * width, words.length / width, 8);
  for (let i = words.length - 1; i >= 0; i--) addInt64(words[i]!);
  return builder.endVector();
}

/** In halves, because the builder's own method goes through several bigints. It writes backwards. */
function addInt64(value: number): void {
  builder.prep(8, 0);
  builder.writeInt32(Math.floor(value / 2 ** 32));
  builder.writeInt32(value | 0);
}
