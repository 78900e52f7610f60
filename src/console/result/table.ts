import { button, html, styled } from '../dom.ts';
import { showCell } from './cells.ts';
import { type Cell, isNumeric, type Row, type Rows } from './rows.ts';

const MOST_PAGE_ROWS = 100;
const MOST_PAGE_CELLS = 3000;
const PLAIN_NUMBER = /^(-?\d+)(\.\d{1,2})?(\d*)$/;

/** One page at a time, so that the size of a result does not matter. */
export function showTable({ names, rows }: Rows): HTMLElement {
  const pageRows = Math.min(MOST_PAGE_ROWS, Math.ceil(MOST_PAGE_CELLS / names.length));
  const numeric = names.map((_, column) => isNumeric(rows, column));
  const head = names.map((name, column) =>
    html('th', { scope: 'col', class: numeric[column]! && 'number' }, name),
  );
  const body = html('tbody');
  const scroller = scrolling('Rows', html('table', {}, html('thead', {}, html('tr', {}, ...head)), body));

  const range = html('span', { role: 'status' });
  const previous = button({}, () => turnTo(first - pageRows), 'Previous');
  const next = button({}, () => turnTo(first + pageRows), 'Next');
  let first = 0;

  function turnTo(start: number): void {
    if (start < 0 || start >= rows.length) return;
    first = start;
    const page = rows.slice(first, first + pageRows);
    const widths = names.map((_, column) => fractionWidth(page, column));
    const show = (cell: Cell, column: number): HTMLElement =>
      numeric[column] ? numberCell(cell, widths[column]!) : html('td', {}, showCell(cell));
    body.replaceChildren(...page.map((row) => html('tr', {}, ...row.map(show))));
    scroller.scrollTop = 0;
    range.textContent = [first + 1, first + page.length].map((row) => row.toLocaleString('en')).join(' to ');
    // A disabled button would drop the keyboard's focus.
    previous.ariaDisabled = `${first === 0}`;
    next.ariaDisabled = `${first + page.length === rows.length}`;
  }

  turnTo(0);
  const pager = html('nav', { class: 'pager', 'aria-label': 'Pages' }, range, previous, next);
  return html('div', {}, scroller, rows.length > pageRows && pager);
}

/** A frame that the keyboard can scroll. */
export function scrolling(label: string, content: HTMLElement): HTMLElement {
  return html('div', { class: 'scroller', role: 'region', 'aria-label': label, tabindex: 0 }, content);
}

/** Every digit is there. Points line up, and digits past the second place are faint. */
function numberCell(cell: Cell, width: number): HTMLElement {
  const [, whole, cents = '', rest = ''] = PLAIN_NUMBER.exec(cell) ?? [];
  const content = whole ? [whole + cents, html('span', { class: 'faint' }, rest)] : [showCell(cell)];
  return styled(html('td', { class: 'number' }, ...content), { pad: width - cents.length - rest.length });
}

function fractionWidth(page: readonly Row[], column: number): number {
  return Math.max(...page.map((row) => /^-?\d+(\.\d+)$/.exec(row[column]!)?.[1]?.length ?? 0));
}
