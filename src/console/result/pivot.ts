import { html, styled } from '../dom.ts';
import { counted } from '../words.ts';
import { extent, scale, showBriefly, showCell } from './cells.ts';
import type { Cell, Rows } from './rows.ts';
import { scrolling } from './table.ts';

const MOST_ROWS = 100;
const MOST_COLUMNS = 40;

/** The first key down, the second across, and one value in each cell, shaded by its size. */
export function showPivot({ names, rows }: Rows, value: number): HTMLElement {
  const distinct = (key: number): Cell[] => [...new Set(rows.map((row) => row[key]!))];
  const allDown = distinct(0);
  const allAcross = distinct(1).sort(compareCells);
  const down = allDown.slice(0, MOST_ROWS);
  const across = allAcross.slice(0, MOST_COLUMNS);
  const values = new Map(rows.map((row) => [`${row[0]},${row[1]}`, row[value]!]));
  const heat = scale(...extent([...values.values()].map(Number)));

  function showValue(cell: Cell | undefined): HTMLElement {
    if (cell === undefined) return html('td');
    const element = html('td', { class: 'number' }, showBriefly(cell));
    return Number.isFinite(Number(cell)) ? styled(element, { heat: heat(Number(cell)) }) : element;
  }

  const head = html(
    'tr',
    {},
    html('th', { scope: 'col' }, `${names[0]} ↓ ${names[1]} →`),
    ...across.map((key) => html('th', { scope: 'col', class: 'number' }, showCell(key))),
  );
  const body = down.map((key) =>
    html(
      'tr',
      {},
      html('th', { scope: 'row' }, showCell(key)),
      ...across.map((other) => showValue(values.get(`${key},${other}`))),
    ),
  );
  const table = html('table', { class: 'pivot' }, html('thead', {}, head), html('tbody', {}, ...body));
  const isCut = down.length < allDown.length || across.length < allAcross.length;
  const note = `The first ${down.length} of ${counted(allDown.length, 'row')}, and ${across.length} of ${counted(allAcross.length, 'column')}`;
  return html('div', {}, scrolling('Pivot table', table), isCut && html('p', { class: 'note' }, note));
}

function compareCells(a: Cell, b: Cell): number {
  if (a === 'null' || b === 'null') return a === 'null' ? 1 : -1;
  return Number(a) - Number(b) || (a < b ? -1 : 1);
}
