import type { KernelSpec } from '../../kernel/blueprint.ts';
import { ADMISSION } from '../../kernel/states/rows.ts';
import type { LaneJob } from '../lane/job.ts';
import { createLane, frameOf } from '../lane/lane.ts';
import { type Bet, placeBet, type ScanOptions } from '../lane/scanner.ts';
import { TINY_LIMITS } from '../limits.ts';
import type { Session } from '../session.ts';
import type { HeldBatch } from './backlog.ts';

/** A budget must have this much for each lane: its table and a chunk for each partition, with room to fill. */
const LANE_BYTES = 32 * 2 ** 20;

/** A lane between its tasks. */
export interface Member {
  readonly address: number;
  spec: KernelSpec;
  bet: Bet;
  /** Its last batch, whose dictionaries its direct table may still be laid out by. */
  pinned?: HeldBatch;
}

/** The lanes of one aggregation, at most one for each thread. Each runs one task at a time. */
export class Crew {
  readonly lanes: Member[] = [];
  /** Lanes move to it with their next task. */
  spec: KernelSpec;
  private readonly session: Session;
  private readonly options: ScanOptions;
  private readonly inline: boolean;
  private readonly idle: Member[] = [];
  private failure: { readonly error: unknown } | undefined;
  private wake: (() => void) | undefined;

  /** With `inline` there is one lane, on this thread. */
  constructor(
    session: Session,
    spec: KernelSpec,
    { partial, prefetch, expectedRows, heapBytes }: ScanOptions,
    inline: boolean,
  ) {
    this.session = session;
    this.spec = spec;
    this.options = { partial, prefetch, expectedRows, heapBytes };
    this.inline = inline;
  }

  get size(): number {
    const { threads, budget } = this.session;
    return this.inline ? 1 : Math.min(threads, Math.max(2, Math.floor(budget / LANE_BYTES)));
  }

  get busy(): number {
    return this.lanes.length - this.idle.length;
  }

  /** Of the rows of all states that the lanes have admitted. */
  get checksum(): bigint {
    const { lease } = this.session;
    const checksumOf = ({ address }: Member): bigint =>
      lease.arena.view.getBigUint64(frameOf(lease, address).admission + ADMISSION.checksum, true);
    return this.lanes.reduce((sum, lane) => sum + checksumOf(lane), 0n);
  }

  /** Starts `work` on a lane, of which one must be free. A failure surfaces at the next wait. */
  start(work: (lane: Member) => Promise<void>): void {
    const lane = this.idle.pop() ?? this.hire();
    const settled = (): void => {
      this.idle.push(lane);
      this.wake?.();
    };
    work(lane).then(settled, (error) => {
      this.failure ??= { error };
      settled();
    });
  }

  /** Waits until at most so many lanes are busy. */
  async until(busy: number): Promise<void> {
    while (this.failure === undefined && this.busy > busy) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    if (this.failure) throw this.failure.error;
    this.session.throwIfStopped();
  }

  /** Does each piece of work on whichever lane is free. */
  async share<Args, Result>(
    job: LaneJob<Args, Result>,
    pieces: Iterable<Args> | AsyncIterable<Args>,
  ): Promise<Result[]> {
    const results: Result[] = [];
    let started = 0;
    for await (const args of pieces) {
      await this.until(this.size - 1);
      const position = started++;
      this.start(async (lane) => {
        results[position] = await this.run(lane, job, args);
      });
    }
    await this.until(0);
    return results;
  }

  /** `older` is a further spec that the job needs. */
  async run<Args, Result>(
    lane: Member,
    job: LaneJob<Args, Result>,
    args: Args,
    older?: KernelSpec,
  ): Promise<Result> {
    const { spec, session, options, inline } = this;
    const { address, bet, spec: last } = lane;
    const task = {
      address,
      spec: spec.id,
      lastSpec: last.id,
      tiny: session.limits === TINY_LIMITS,
      options,
      bet,
    };
    const [newBet, result] = await session.run(job, [task, args], {
      specs: [older ?? spec, last, spec],
      inline,
    });
    lane.bet = newBet;
    lane.spec = spec;
    return result;
  }

  private hire(): Member {
    const { spec } = this;
    const lane = {
      address: createLane(this.session.lease, spec.plan),
      spec,
      bet: placeBet(spec, this.options),
    };
    this.lanes.push(lane);
    return lane;
  }
}
