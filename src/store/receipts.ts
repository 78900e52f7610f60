import type { Disk, Tables } from './disk.ts';

const DAY_MILLISECONDS = 86_400_000;
const EXPIRED_AT_ONCE = 4096;

// The fingerprints of appends, by Idempotency-Key. They are filed by day and last until the next has ended.

function today(): number {
  return Math.floor(Date.now() / DAY_MILLISECONDS);
}

export function putReceipt(
  { receipts }: Tables,
  aggregation: string,
  key: string,
  fingerprint: string,
): void {
  receipts.put([today(), aggregation, key], fingerprint);
}

/** Tomorrow is there for a clock that has been set back. */
export function findReceipt({ receipts }: Tables, aggregation: string, key: string): string | undefined {
  const day = today();
  return [day, day - 1, day + 1].map((day) => receipts.get([day, aggregation, key])).find(Boolean);
}

export async function expireReceipts(disk: Disk, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const keys = [...disk.tables.receipts.getKeys({ end: [today() - 1], limit: EXPIRED_AT_ONCE })];
    if (keys.length === 0) return;
    await disk.write(({ receipts }) => {
      for (const key of keys) receipts.remove(key);
    });
  }
}
