import type { ColumnSummary } from '../../core/schema.ts';
import { button, byId, html, select } from '../dom.ts';
import { type Aggregate, COUNT_DISTINCT, type Key, type Picks } from './sql.ts';

const COUNT_ROWS = 'count rows';
const AGGREGATES = [COUNT_ROWS, 'count', COUNT_DISTINCT, 'sum', 'avg', 'median', 'min', 'max', 'stddev'];
const UNITS = ['exact', 'minute', 'hour', 'day', 'week', 'month', 'year'];

const isNumber = ({ type }: ColumnSummary): boolean => /^(u?int|float|decimal)\d/.test(type);
const isTime = ({ type }: ColumnSummary): boolean => /^(timestamp|date)\(/.test(type);

/** A row of chips, each of which holds the controls of one pick. */
class Chips<Pick> {
  private readonly readers = new Map<HTMLElement, () => Pick>();
  private readonly noun: string;
  private readonly adder: HTMLElement;

  constructor(noun: string, addOne: () => HTMLElement) {
    this.noun = noun;
    this.adder = byId(`add-${noun}`);
    this.adder.addEventListener('click', () => {
      addOne().querySelector('select')!.focus();
      this.announce();
    });
  }

  get picks(): Pick[] {
    return [...this.readers.values()].map((read) => read());
  }

  add(controls: HTMLElement[], read: () => Pick): HTMLElement {
    const remove = (): void => {
      this.remove(chip);
      this.adder.focus();
      this.announce();
    };
    const chip = html('span', { class: `chip ${this.noun}` }, ...controls);
    chip.append(button({ 'aria-label': `Remove ${this.noun}` }, remove, '×'));
    this.readers.set(chip, read);
    this.adder.before(chip);
    return chip;
  }

  clear(): void {
    for (const chip of this.readers.keys()) this.remove(chip);
  }

  private remove(chip: HTMLElement): void {
    this.readers.delete(chip);
    chip.remove();
  }

  private announce(): void {
    this.adder.dispatchEvent(new Event('change', { bubbles: true }));
  }
}

let columns: readonly ColumnSummary[] = [];
const keys = new Chips<Key>('key', addKey);
const aggregates = new Chips<Aggregate>('aggregate', () =>
  addAggregate(columns.some(isNumber) ? 'sum' : 'count'),
);
const where = byId<HTMLInputElement>('where');

/** Starts over with a query that is likely to say something about these columns. */
export function resetPicks(fileColumns: readonly ColumnSummary[]): void {
  columns = fileColumns.filter(({ readable }) => readable);
  keys.clear();
  aggregates.clear();
  where.value = '';
  byId<HTMLFieldSetElement>('builder').disabled = columns.length === 0;
  if (columns.length === 0) return;
  addKey();
  addAggregate(COUNT_ROWS);
  if (columns.some(isNumber)) addAggregate('avg');
}

export function readPicks(): Picks {
  return {
    keys: keys.picks,
    aggregates: aggregates.picks,
    where: where.value,
    order: byId<HTMLSelectElement>('order').value as Picks['order'],
    limit: byId<HTMLInputElement>('limit').value,
  };
}

function addKey(): HTMLElement {
  const unused = columns.filter((column) => !keys.picks.some((key) => key.column === column));
  const choice = columnChoice('Key', unused.find(({ type }) => type === 'string') ?? unused[0]);
  const unit = select('Unit of time', UNITS, UNITS.indexOf('day'));
  const chosen = (): ColumnSummary => columns[choice.selectedIndex]!;
  showWhile(unit, choice, () => isTime(chosen()));
  return keys.add([choice, unit], () => ({
    column: chosen(),
    unit: unit.hidden || unit.selectedIndex === 0 ? undefined : unit.value,
  }));
}

function addAggregate(initial: string): HTMLElement {
  const name = select('Aggregate', AGGREGATES, AGGREGATES.indexOf(initial));
  const choice = columnChoice('Column to aggregate', columns.findLast(isNumber));
  showWhile(choice, name, () => name.value !== COUNT_ROWS);
  return aggregates.add([name, choice], () =>
    choice.hidden ? { name: 'count' } : { name: name.value, column: columns[choice.selectedIndex]! },
  );
}

function columnChoice(label: string, initial = columns[0]!): HTMLSelectElement {
  const names = columns.map(({ name }) => name);
  return select(label, names, columns.indexOf(initial));
}

function showWhile(control: HTMLElement, cause: HTMLElement, applies: () => boolean): void {
  const update = (): void => {
    control.hidden = !applies();
  };
  cause.addEventListener('change', update);
  update();
}
