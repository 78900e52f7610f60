import { SwissaggError } from '../../core/errors.ts';

/** Lets a fixed number of requests run, and a bounded number wait their turn in order. */
export class Gate<Member> {
  private readonly members = new Set<Member>();
  private readonly runners = new Set<Member>();
  private readonly queue = new Map<Member, () => void>();
  private readonly concurrency: number;
  private readonly capacity: number;

  constructor(concurrency: number, queueLength: number) {
    this.concurrency = concurrency;
    this.capacity = concurrency + queueLength;
  }

  get running(): number {
    return this.runners.size;
  }

  get waiting(): number {
    return this.members.size - this.runners.size;
  }

  get isOpen(): boolean {
    return this.running < this.concurrency && this.members.size < this.capacity;
  }

  /** Takes a place, from which the member asks for its turn when it is ready. */
  join(member: Member): void {
    if (this.members.size >= this.capacity) {
      throw new SwissaggError('unavailable', 'The service is busy and its queue is full. Try again shortly.');
    }
    this.members.add(member);
  }

  /** Undefined if the turn has come at once. The promise also resolves on `stopWaiting`. */
  turn(member: Member): Promise<void> | undefined {
    if (this.running >= this.concurrency) return new Promise((start) => this.queue.set(member, start));
    this.runners.add(member);
    return undefined;
  }

  stopWaiting(member: Member): void {
    this.queue.get(member)?.();
    this.queue.delete(member);
  }

  leave(member: Member): void {
    this.members.delete(member);
    if (!this.runners.delete(member)) return;
    const [next] = this.queue.keys();
    if (next === undefined) return;
    this.runners.add(next);
    this.stopWaiting(next);
  }
}
