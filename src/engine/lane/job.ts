import type { Span } from '../../core/vectors.ts';
import type { Blueprint } from '../../kernel/blueprint.ts';
import type { Payload } from '../../kernel/groups/state.ts';
import { reshapeRecords } from '../../kernel/kernels/records.ts';
import { PARTITIONS } from '../../kernel/keys/hash.ts';
import { defineJob, type Job, type Workplace } from '../jobs.ts';
import { LIMITS, TINY_LIMITS } from '../limits.ts';
import { Lane, PAYLOAD_KINDS } from './lane.ts';
import { freeRecords } from './partitions.ts';
import { type Bet, Scanner, type ScanOptions } from './scanner.ts';

/** What every task says about its lane. */
export interface LaneTask {
  readonly address: number;
  readonly spec: number;
  /** The spec that the lane's groups were written under. */
  readonly lastSpec: number;
  readonly tiny: boolean;
  readonly options: ScanOptions;
  readonly bet: Bet;
}

export type LaneJob<Args, Result> = Job<readonly [LaneTask, Args], readonly [Bet, Result]>;

/** Defines work in a lane, whose groups are first brought up to the task's spec. */
export function laneJob<Args, Result>(
  name: string,
  run: (lane: Lane, args: Args, task: LaneTask, workplace: Workplace) => Result,
): LaneJob<Args, Result> {
  return defineJob(name, (workplace, [task, args]) => {
    const enter = (spec: number): Lane =>
      new Lane(workplace.lease, task.address, workplace.kernels(spec), task.tiny ? TINY_LIMITS : LIMITS);
    const lane = enter(task.spec);
    if (task.lastSpec !== task.spec) reshapeLane(enter(task.lastSpec), lane, task);
    const result = run(lane, args, task, workplace);
    lane.leave();
    return [task.bet, result];
  });
}

function reshapeLane(old: Lane, lane: Lane, { bet, options }: LaneTask): void {
  new Scanner(old, bet, options).flush();
  old.leave();
  for (const kind of PAYLOAD_KINDS) {
    const partitions = lane.partitions(kind);
    const all = Array.from({ length: PARTITIONS }, (_, partition) => partitions.take(partition));
    reshape(lane, old.blueprint, kind, all.flat());
  }
}

/** Rewrites records of an older spec into the lane's partitions, and frees them. */
export function reshape(lane: Lane, old: Blueprint, kind: Payload['kind'], spans: Iterable<Span>): void {
  for (const records of spans) {
    lane.scatter(reshapeRecords(old)[kind], records.address, records.address + records.length, kind);
    freeRecords(lane.lease, records);
  }
}
