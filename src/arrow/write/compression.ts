import type { Compression } from '../../core/output.ts';

export interface Compressor {
  /** Its CompressionType in Message.fbs. */
  readonly codec: number;
  compress(bytes: Buffer): Uint8Array;
}

/** As Arrow's own writers choose: higher levels cost more time than the wire saves. */
const ZSTD_LEVEL = 1;

export async function loadCompressor(compression: Compression): Promise<Compressor> {
  if (compression === 'lz4') {
    const { compressFrameSync } = await import('lz4-napi');
    return { codec: 0, compress: (bytes) => compressFrameSync(bytes) };
  }
  const { default: zstd } = await import('@foxglove/wasm-zstd');
  await zstd.isLoaded;
  return { codec: 1, compress: (bytes) => zstd.compress(bytes, ZSTD_LEVEL) };
}

/** A buffer as a compressed body holds it: its plain length in 64 bits, then one frame. */
export function compressBuffer(compressor: Compressor, bytes: Uint8Array): Uint8Array {
  if (bytes.length === 0) return bytes;
  const prefix = Buffer.alloc(8);
  prefix.writeUIntLE(bytes.length, 0, 6);
  return Buffer.concat([
    prefix,
    compressor.compress(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)),
  ]);
}
