const MAGIC = 0x184d2204;
const FLAGS = { dictionaryId: 0x01, contentChecksum: 0x04, contentSize: 0x08, blockChecksums: 0x10 };
const STORED_BLOCK = 2 ** 31;

export interface Lz4Frame {
  readonly length: number;
  /** The most that one block may unpack to, and that all of them could. */
  readonly blockBytes: number;
  readonly mostOutput: number;
}

/** Walks the block headers of the frame that `bytes` starts with. Undefined if it is not whole. */
export function measureLz4Frame(bytes: Buffer): Lz4Frame | undefined {
  if (bytes.length < 7 || bytes.readUInt32LE(0) !== MAGIC) return undefined;
  const sizeIf = (flag: number, size: number): number => (bytes[4]! & flag ? size : 0);
  const blockBytes = 2 ** (8 + 2 * ((bytes[5]! >> 4) & 7));
  let position = 7 + sizeIf(FLAGS.contentSize, 8) + sizeIf(FLAGS.dictionaryId, 4);
  let mostOutput = 0;
  while (position + 4 <= bytes.length) {
    const header = bytes.readUInt32LE(position);
    position += 4;
    if (header === 0) {
      const length = position + sizeIf(FLAGS.contentChecksum, 4);
      return length <= bytes.length ? { length, blockBytes, mostOutput } : undefined;
    }
    const size = header % STORED_BLOCK;
    mostOutput += header >= STORED_BLOCK ? size : Math.min(blockBytes, 255 * size);
    position += size + sizeIf(FLAGS.blockChecksums, 4);
  }
  return undefined;
}
