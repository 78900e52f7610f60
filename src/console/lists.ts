import type { ColumnSummary } from '../core/schema.ts';
import { button, byId, html } from './dom.ts';
import type { NamedAggregation } from './service.ts';
import { counted, size } from './words.ts';

export function showFile(file: File, columns: readonly ColumnSummary[]): void {
  byId('file-name').textContent = file.name;
  byId('file-facts').textContent = `${size(file.size)} · ${counted(columns.length, 'column')}`;
  const entries = columns.map(({ name, type, readable }) =>
    html('li', { class: !readable && 'faint' }, html('span', {}, name), html('code', {}, type)),
  );
  byId('columns').replaceChildren(...entries);
  byId('file').hidden = false;
}

export function showAggregations(list: readonly NamedAggregation[], open: (name: string) => void): void {
  const entries = list.map(({ name, sql, rows, groups, bytes }) => {
    const facts = [counted(rows, 'row'), counted(groups, 'group'), size(bytes)].join(' · ');
    const parts = [html('b', {}, name), html('code', {}, sql), html('small', {}, facts)];
    return html(
      'li',
      {},
      button({ title: sql }, () => open(name), ...parts),
    );
  });
  byId('aggregations').replaceChildren(...entries);
  byId('aggregations-note').textContent =
    list.length === 0 ? 'None yet. Create one with PUT /v1/aggregations/{name}.' : '';
}

export function showAggregationsFailure(message: string): void {
  byId('aggregations').replaceChildren();
  byId('aggregations-note').textContent = message;
}
