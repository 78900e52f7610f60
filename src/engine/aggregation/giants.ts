import { SwissaggError } from '../../core/errors.ts';
import type { KernelSpec } from '../../kernel/blueprint.ts';
import { SLICES } from '../../kernel/keys/hash.ts';
import { implement } from '../../kernel/reducers/registry.ts';
import type { Destination, Emitted } from '../lane/emitter.ts';
import { PAYLOAD_KINDS } from '../lane/lane.ts';
import { dropSlice, endPass, finishSlice, foldPart, type Slice } from '../lane/pass-jobs.ts';
import { inRuns, type Portion } from '../lane/portion.ts';
import type { Session } from '../session.ts';
import type { Crew, Member } from './crew.ts';
import { ALL_PARTITIONS, type Stock } from './stock.ts';

// Shares of the budget: for the records of a partition that is folded at once, for the table of one that is
// not, and for the values of one group in that table, whose buffers take up to four times as much.
const RECORDS_SHARE = 1 / 8;
const TABLE_SHARE = 5 / 8;
const VALUES_SHARE = 1 / 8;

/**
 * Finishes the partitions that are too large to fold at once. Their records stay on disk and are read in passes:
 * for one slice of the keys after another if there are many, and again for as long as a reducer asks.
 */
export class Giants {
  private readonly session: Session;
  private readonly crew: Crew;
  private readonly stock: Stock;
  private readonly destination: () => Destination;

  constructor(session: Session, crew: Crew, stock: Stock, destination: () => Destination) {
    this.session = session;
    this.crew = crew;
    this.stock = stock;
    this.destination = destination;
  }

  /** Takes them out of the stock. The lanes must have been flushed. */
  async finish(): Promise<Emitted[]> {
    const { session, crew, stock } = this;
    const isGiant = (partition: number): boolean =>
      stock.bytesIn(PAYLOAD_KINDS, partition) > session.budget * RECORDS_SHARE;
    const emitted: Emitted[] = [];
    for (const partition of ALL_PARTITIONS.filter(isGiant)) {
      await stock.spill([partition]);
      const portion = stock.take({ kinds: PAYLOAD_KINDS, partitions: [partition] });
      const slices: Slice[] = [{ start: 0, width: SLICES }];
      for (let slice = slices.pop(); slice !== undefined; slice = slices.pop()) {
        await stock.relieve(session.budget * TABLE_SHARE);
        crew.start(async (lane) => {
          const outcome = await this.finishSlice(lane, portion, slice).catch(explain);
          if (typeof outcome === 'number') slices.push(...split(slice, outcome));
          else emitted.push(outcome);
        });
        await crew.until(0);
      }
    }
    return emitted;
  }

  /** If the slice does not fit, it returns into how many it should be split. */
  private async finishSlice(lane: Member, portion: Portion, slice: Slice): Promise<Emitted | number> {
    const { session, crew } = this;
    const spec = inPasses(crew.spec, session.budget * VALUES_SHARE);
    const runs = [...inRuns(portion.spilled, session.limits.foldBytes)];
    let pass: 'first' | 'later' = 'first';
    do {
      for (const [i, spilled] of runs.entries()) {
        const part = { spec: spec.id, portion: { ...portion, sources: [], spilled }, slice, pass };
        const bytes = await crew.run(lane, foldPart, part, spec);
        if (bytes <= session.budget * TABLE_SHARE || slice.width === 1) continue;
        await crew.run(lane, dropSlice, { spec: spec.id }, spec);
        return 1 + Math.ceil(runs.length / (i + 1));
      }
      pass = 'later';
    } while (await crew.run(lane, endPass, { spec: spec.id }, spec));
    const work = { spec: spec.id, partition: portion.partitions[0]!, destination: this.destination() };
    return crew.run(lane, finishSlice, work, spec);
  }
}

/** A state has to hold every value, so only its keys can be sliced. */
function inPasses(spec: KernelSpec, groupBytes: number): KernelSpec {
  const sharers = spec.plan.aggregates.filter((aggregate) => implement(aggregate).inPasses).length;
  if (spec.writes !== 'rows' || sharers === 0) return spec;
  return { ...spec, id: -spec.id, passes: { bytes: Math.floor(groupBytes / sharers), seed: spec.seed } };
}

function split({ start, width }: Slice, parts: number): Slice[] {
  const step = Math.ceil(width / parts);
  return Array.from({ length: Math.ceil(width / step) }, (_, i) => ({
    start: start + i * step,
    width: Math.min(step, width - i * step),
  }));
}

function explain(error: unknown): never {
  if (!(error instanceof SwissaggError) || error.code !== 'out_of_memory') throw error;
  throw new SwissaggError(
    'out_of_memory',
    'The values of one group do not fit in memory, and a list, a string_agg or a state needs them all at once. Give the engine more, or split the group.',
  );
}
