import { html, styled } from '../dom.ts';
import { counted } from '../words.ts';
import { extent, scale, showBriefly, showCell } from './cells.ts';
import { drawLines, MOST_LINES, timeOf } from './lines.ts';
import { isNumeric, type Row, type Rows } from './rows.ts';

const MOST_BARS = 12;
const MOST_POINTS = 5000;

/** Lines where the first key is a time or a long run of numbers, and otherwise bars. */
export function showChart({ names, rows }: Rows, keyCount: number, value: number): HTMLElement {
  const asLines = suitsLines(rows.slice(0, MOST_POINTS), keyCount);
  const drawn = rows.slice(0, asLines ? MOST_POINTS : MOST_BARS);
  const keys = names.slice(0, keyCount).join(' and ');
  return html(
    'figure',
    {},
    html('figcaption', {}, html('b', {}, names[value]), keyCount > 0 && ` by ${keys}`),
    asLines ? drawLines(drawn, keyCount, value) : drawBars(drawn, keyCount, value),
    drawn.length < rows.length && html('p', { class: 'note' }, `The first ${counted(drawn.length, 'row')}`),
  );
}

function suitsLines(rows: readonly Row[], keyCount: number): boolean {
  if (keyCount === 0 || keyCount > 2) return false;
  const distinct = (key: number): number => new Set(rows.map((row) => row[key])).size;
  if (keyCount === 2 && distinct(1) > MOST_LINES) return false;
  if (isNumeric(rows, 0)) return distinct(0) > MOST_BARS;
  return distinct(0) > 2 && rows.every(([key]) => key === 'null' || Number.isFinite(timeOf(key!)));
}

function drawBars(rows: readonly Row[], keyCount: number, value: number): HTMLElement {
  const place = scale(...extent([0, ...rows.map((row) => Number(row[value]))]));
  const bars = rows.map((row) => {
    const [from, to] = extent([0, Number(row[value])]).map(place);
    const keys = row.slice(0, keyCount).flatMap((cell) => [' · ', showCell(cell)]);
    return html(
      'li',
      {},
      html('span', { class: 'key' }, ...keys.slice(1)),
      html('span', {}, styled(html('span', { class: 'bar' }), { from: from!, to: to! })),
      html('span', { class: 'number' }, showBriefly(row[value]!)),
    );
  });
  return html('ol', { class: 'bars' }, ...bars);
}
