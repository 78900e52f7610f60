import { byId, html } from '../dom.ts';
import { type Answer, pathOf, type Question, SERVICE_URL, token } from '../service.ts';
import { counted, duration } from '../words.ts';
import { showChart } from './chart.ts';
import { curlCommand } from './curl.ts';
import { showPivot } from './pivot.ts';
import { guessKeyCount, isNumeric } from './rows.ts';
import { showTable } from './table.ts';
import { showTimings } from './timings.ts';

const panel = byId('result');
const valueChoice = byId<HTMLSelectElement>('value');
const pivotChoice = byId<HTMLInputElement>('as-pivot');
const command = byId('curl');
const copy = byId('copy');

copy.addEventListener('click', async () => {
  // A page served over plain HTTP from another machine has no clipboard, but the selection can be copied.
  getSelection()!.selectAllChildren(command);
  await navigator.clipboard?.writeText(command.textContent);
  copy.textContent = navigator.clipboard ? 'Copied' : 'Selected';
});

export function hideResult(): void {
  panel.hidden = true;
}

export function showResult(question: Question, answer: Answer, keyCount = guessKeyCount(answer)): void {
  const { rows, isCut, serverTiming, roundTrip } = answer;
  const onFile = 'file' in question;
  byId('result-title').textContent = onFile ? 'Result' : question.aggregation;
  byId('summary').textContent =
    `${isCut ? 'The first ' : ''}${counted(rows.length, 'row')} in ${duration(roundTrip)}`;
  byId('cut').hidden = !isCut;
  showViews(answer, keyCount);
  byId('timings').replaceChildren(...showTimings(serverTiming, roundTrip));
  command.textContent = curlCommand({
    url: new URL(pathOf(question), SERVICE_URL),
    upload: onFile ? { fileName: question.file.name, sql: question.sql } : undefined,
    needsToken: token() !== undefined,
  });
  copy.textContent = 'Copy';
  panel.hidden = false;
}

function showViews(answer: Answer, keyCount: number): void {
  const { names, rows } = answer;
  const values = names.slice(keyCount);
  const canPivot = keyCount === 2 && values.length > 0;
  const lastChosen = valueChoice.selectedOptions[0]?.textContent ?? '';
  valueChoice.replaceChildren(...values.map((name) => html('option', {}, name)));
  valueChoice.selectedIndex = Math.max(0, values.indexOf(lastChosen));
  byId('value-field').hidden = values.length < 2;
  byId('layouts').hidden = !canPivot;

  function draw(): void {
    const value = keyCount + valueChoice.selectedIndex;
    const views = byId('views');
    if (rows.length === 0) views.replaceChildren(html('p', { class: 'note' }, 'There are no rows to show.'));
    else if (canPivot && pivotChoice.checked) views.replaceChildren(showPivot(answer, value));
    else if (values.length === 0 || !isNumeric(rows, value)) views.replaceChildren(showTable(answer));
    else views.replaceChildren(showTable(answer), showChart(answer, keyCount, value));
  }

  byId('view-choices').onchange = draw;
  draw();
}
