import type { SwissaggError } from '../../core/errors.ts';
import type { QueryOptions } from '../../core/query.ts';
import type { Engine, GroupIndex, Input, Result } from '../api.ts';
import type { StoredStates } from './pieces.ts';

const TICK_MILLISECONDS = 250;
const IDLE_MILLISECONDS = 30_000;
/** Appends that may wait for an index, as they do behind a slow lookup. Past that, rebuilding it is cheaper. */
const MOST_WAITING = 256;

/** An index of an aggregation's groups, which follows its appends for as long as it is being used. */
export class FollowingIndex {
  isOpen = true;
  private readonly engine: Engine;
  private readonly index: GroupIndex;
  private readonly ticker: NodeJS.Timeout;
  private failure: unknown;
  private waiting = 0;
  private lookups = 0;
  private idleTicks = 0;

  constructor(engine: Engine, states: StoredStates) {
    this.engine = engine;
    try {
      this.index = engine.openIndex();
    } catch (error) {
      states.close();
      throw error;
    }
    this.ticker = setInterval(() => this.tick(), TICK_MILLISECONDS).unref();
    this.follow(states);
  }

  /** Lookups that start from now on see these states. */
  follow({ input, places, close }: StoredStates): void {
    void this.index
      .merge(input, places)
      .catch((error) => {
        this.failure ??= error;
        void this.close();
      })
      .finally(() => {
        this.waiting--;
        close();
      });
    if (++this.waiting > MOST_WAITING) void this.close();
  }

  async lookup(keys: Input, options: QueryOptions, parsesText: boolean): Promise<Result> {
    this.lookups++;
    try {
      return await this.index.lookup(keys, options, parsesText);
    } catch (error) {
      // A fault retires the arena that the index lives in.
      if ((error as SwissaggError).code === 'unavailable') void this.close();
      throw this.failure ?? error;
    } finally {
      this.lookups--;
      this.idleTicks = 0;
    }
  }

  /** Lookups that have started still get their answers. */
  close(): Promise<void> {
    this.isOpen = false;
    clearInterval(this.ticker);
    return this.index.close();
  }

  private tick(): void {
    if (this.lookups > 0 || this.idleTicks++ === 0) return;
    const { heldBytes, budgetBytes } = this.engine.usage();
    const isInTheWay = heldBytes > budgetBytes / 2 && heldBytes - this.index.bytes > budgetBytes / 16;
    if (isInTheWay || this.idleTicks * TICK_MILLISECONDS > IDLE_MILLISECONDS) void this.close();
  }
}
