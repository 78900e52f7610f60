import { SwissaggError } from '../../core/errors.ts';
import { malformed } from '../../core/malformed.ts';
import { int64At } from './flatbuffer.ts';
import { LIMITS, mebibytes } from './limits.ts';
import { measureLz4Frame } from './lz4-frame.ts';
import type { Codec } from './record-batch.ts';

/** Each buffer of a compressed body starts with its plain length, or with -1 if it was left as it is. */
export const PREFIX_BYTES = 8;
const UNCOMPRESSED = -1;

/** A byte of LZ4 lengthens a match by 255 at most, and four of ZSTD make at most one block of 128 KiB. */
const BEST_RATIO: Readonly<Record<Codec, number>> = { lz4: 255, zstd: 32 * 1024 };

/** What a buffer of `length` bytes that starts with `prefix` unpacks to, or undefined if it is stored plain. */
export function plainLength(codec: Codec, prefix: Buffer, length: number): number | undefined {
  if (length < PREFIX_BYTES) throw malformed('A compressed buffer is too short to hold its length');
  const claimed = int64At(prefix, 0);
  if (claimed === UNCOMPRESSED) return undefined;
  if (claimed < 0 || claimed > (length - PREFIX_BYTES) * BEST_RATIO[codec]) throw wrongLength(codec, claimed);
  if (Math.max(claimed, length) > LIMITS.compressedBufferBytes) {
    throw new SwissaggError(
      'limit_exceeded',
      `A compressed buffer holds ${mebibytes(claimed)}, and the limit is ${mebibytes(LIMITS.compressedBufferBytes)}. Write smaller batches.`,
    );
  }
  return claimed;
}

/** Never makes much more than `length` bytes. */
type Decoder = (frame: Buffer, length: number) => Buffer | undefined;

const decoders: Partial<Record<Codec, Decoder>> = {};

/** Each thread must wait for this before it decompresses. */
export async function loadDecoder(codec: Codec): Promise<void> {
  decoders[codec] ??= await (codec === 'lz4' ? loadLz4() : loadZstd());
}

export function decompress(codec: Codec, frame: Buffer, length: number): Buffer {
  const decode = decoders[codec]!;
  let plain: Buffer | undefined;
  try {
    plain = decode(frame, length);
  } catch {
    throw wrongLength(codec, length);
  }
  if (plain?.length !== length) throw wrongLength(codec, length);
  return plain;
}

async function loadLz4(): Promise<Decoder> {
  const { decompressFrameSync } = await import('lz4-napi');
  // The library takes no limit, so it sees only frames that cannot far exceed the claim.
  return (bytes, length) => {
    const frame = measureLz4Frame(bytes);
    if (frame === undefined || frame.mostOutput > 4 * length + frame.blockBytes) return undefined;
    return decompressFrameSync(bytes.subarray(0, frame.length));
  };
}

async function loadZstd(): Promise<Decoder> {
  const { default: zstd } = await import('@foxglove/wasm-zstd');
  await zstd.isLoaded;
  return zstd.decompress;
}

function wrongLength(codec: Codec, length: number): SwissaggError {
  return malformed(
    `A buffer compressed with ${codec.toUpperCase()} does not hold the ${length} bytes that it claims`,
  );
}
