import { html, styled, svg } from '../dom.ts';
import { extent, scale, showCell } from './cells.ts';
import { type Cell, type Row, textOf } from './rows.ts';

/** As many as the style sheet has colours. */
export const MOST_LINES = 8;

const GRID_LINES = 4;

interface Point {
  readonly x: number;
  readonly y: number;
  readonly row: Row;
}

/** Milliseconds for a date or a timestamp, and NaN for anything else. The browser's zone never matters. */
export function timeOf(cell: Cell): number {
  const [, date, time = '00:00:00'] = /^"(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)Z?)?"$/.exec(cell) ?? [];
  return date ? Date.parse(`${date}T${time}Z`) : Number.NaN;
}

/** The first key runs across, and each value of a second key has its own line. */
export function drawLines(rows: readonly Row[], keyCount: number, value: number): HTMLElement {
  const points = rows
    .map((row) => ({
      x: row[0]!.startsWith('"') ? timeOf(row[0]!) : Number(row[0]),
      y: Number(row[value]),
      row,
    }))
    .filter(({ x }) => Number.isFinite(x))
    .sort((a, b) => a.x - b.x);
  const ticks = roundTicks(...extent([0, ...points.map(({ y }) => y)]));
  const across = scale(points[0]!.x, points.at(-1)!.x);
  const up = scale(ticks[0]!, ticks.at(-1)!);
  const place = ({ x, y }: Point): string => `${across(x).toFixed(4)} ${(1 - up(y)).toFixed(4)}`;

  const seriesOf = ({ row }: Point): Cell => (keyCount === 2 ? row[1]! : '');
  const series = [...new Set(points.map(seriesOf))];
  const lines = series.map((name, index) => {
    const own = points.filter((point) => seriesOf(point) === name);
    return svg('path', { class: `series-${index}`, d: path(own, place) });
  });
  const grid = ticks.map((tick) =>
    styled(html('span', { class: 'tick' }, tickLabel(tick)), { at: up(tick) }),
  );
  const frame = { viewBox: '0 0 1 1', preserveAspectRatio: 'none', role: 'img', 'aria-label': 'Line chart' };
  const ends = [points[0]!, points.at(-1)!].map(({ row }) => html('span', {}, axisLabel(row[0]!)));
  const legend = series.map((name, index) => html('li', { class: `series-${index}` }, showCell(name)));
  return html(
    'div',
    { class: 'lines' },
    html('div', { class: 'plot' }, ...grid, svg('svg', frame, ...lines)),
    html('div', { class: 'axis' }, ...ends),
    keyCount === 2 && html('ul', { class: 'legend' }, ...legend),
  );
}

/** A missing value breaks the line. A stroke of no length makes a lone point show as a dot. */
function path(points: readonly Point[], place: (point: Point) => string): string {
  const steps = points.map((point, index) => {
    if (!Number.isFinite(point.y)) return '';
    return Number.isFinite(points[index - 1]?.y) ? `L${place(point)}` : `M${place(point)}h0`;
  });
  return steps.join('');
}

/** Multiples of 1, 2 or 5 times a power of ten, which enclose the range. */
function roundTicks(low: number, high: number): number[] {
  const rough = high / GRID_LINES - low / GRID_LINES || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= rough) ?? rough;
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

function tickLabel(tick: number): string {
  const isExtreme = tick !== 0 && Math.abs(Math.log10(Math.abs(tick)) - 6) > 9;
  return tick.toLocaleString('en', {
    notation: isExtreme ? 'scientific' : 'compact',
    maximumSignificantDigits: 3,
  });
}

/** Leaves out a time of midnight, or else seconds that are zero. */
function axisLabel(key: Cell): string {
  return textOf(key).replace(/(?:T00:00|(T\d\d:\d\d)):00(?:\.0+)?(Z?)$/, (_, time, zone) =>
    time ? time + zone : '',
  );
}
