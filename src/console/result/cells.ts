import { html } from '../dom.ts';
import { type Cell, textOf } from './rows.ts';

const MOST_CHARACTERS = 400;

/** Null and the empty string are set in a style of their own, which no data can imitate. */
export function showCell(cell: Cell): Node | string {
  if (cell === 'null') return html('i', {}, 'null');
  if (cell === '""') return html('i', {}, 'empty');
  const text = textOf(cell);
  return text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
}

/** For tight places. A long fraction trails off after its first digits that are not zero. */
export function showBriefly(cell: Cell): Node | string {
  const [, start] = /^(-?[1-9]\d*\.\d\d|-?0\.0*[1-9]\d\d)\d{3,}$/.exec(cell) ?? [];
  return start ? html('span', { title: cell }, `${start}…`) : showCell(cell);
}

/** The least and the greatest of the values that are finite. */
export function extent(values: readonly number[]): [low: number, high: number] {
  const finite = values.filter(Number.isFinite);
  return [
    finite.reduce((a, b) => Math.min(a, b), Infinity),
    finite.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
}

/** Maps a range onto 0 to 1. Halving keeps the widest range of doubles finite. */
export function scale(low: number, high: number): (value: number) => number {
  return (value) => (high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5);
}
