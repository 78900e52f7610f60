import { SwissaggError } from '../core/errors.ts';
import { byId } from './dom.ts';
import { showAggregations, showAggregationsFailure, showFile } from './lists.ts';
import { resetPicks } from './query/builder.ts';
import { readDraft } from './query/editor.ts';
import { hideResult, showResult } from './result/panel.ts';
import { fetchAggregations, fetchAnswer, fetchColumns, fetchSample, setToken } from './service.ts';

type Task = (signal: AbortSignal) => Promise<void>;

/** Every query uploads the file again, so a larger one waits for Run. */
const MOST_LIVE_BYTES = 64 * 2 ** 20;

const problem = byId('problem');
const progress = byId('progress');
const tokenForm = byId('token-form');
const tokenField = byId<HTMLInputElement>('token');
const fileField = byId<HTMLInputElement>('file-field');

let file: File | undefined;
let running: AbortController | undefined;
/** What to try again once there is a token. */
let refused: Task | undefined;

/** Runs one task at a time: a new one cancels the last. */
async function start(task: Task): Promise<void> {
  running?.abort();
  const own = new AbortController();
  running = own;
  progress.hidden = false;
  problem.hidden = true;
  await task(own.signal).catch((error: Error) => {
    if (running !== own) return;
    hideResult();
    problem.textContent = error.message;
    problem.hidden = false;
    if (askForTokenAfter(error)) refused = task;
  });
  if (running === own) progress.hidden = true;
}

function askForTokenAfter(error: Error): boolean {
  if (!(error instanceof SwissaggError && error.code === 'unauthorized')) return false;
  tokenForm.hidden = false;
  tokenField.focus();
  return true;
}

async function open(chosen: File, signal: AbortSignal): Promise<void> {
  const columns = await fetchColumns(chosen, signal);
  file = chosen;
  showFile(file, columns);
  resetPicks(columns);
  hideResult();
  byId('welcome').hidden = true;
  byId('query').hidden = false;
  if (file.size <= MOST_LIVE_BYTES) await runQuery(signal);
}

async function runQuery(signal: AbortSignal): Promise<void> {
  const { sql, keyCount } = readDraft();
  const question = { file: file!, sql };
  showResult(question, await fetchAnswer(question, signal), keyCount);
}

function openAggregation(aggregation: string): void {
  start(async (signal) => {
    showResult({ aggregation }, await fetchAnswer({ aggregation }, signal));
    byId('welcome').hidden = true;
    byId('result').scrollIntoView({ block: 'nearest' });
  });
}

async function listAggregations(): Promise<void> {
  try {
    showAggregations(await fetchAggregations(), openAggregation);
  } catch (error) {
    const needsToken = askForTokenAfter(error as Error);
    showAggregationsFailure(needsToken ? 'Enter the right token to see them.' : (error as Error).message);
  }
}

function openFirst(files: FileList | null): void {
  const chosen = files?.[0];
  if (chosen) start((signal) => open(chosen, signal));
}

function onSubmit(form: HTMLElement, act: () => void): void {
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    act();
  });
}

for (const trigger of document.querySelectorAll('.take-sample')) {
  trigger.addEventListener('click', () => start(async (signal) => open(await fetchSample(), signal)));
}
byId('choose').addEventListener('click', () => fileField.click());
fileField.addEventListener('change', () => {
  openFirst(fileField.files);
  // Otherwise, choosing the same file again would be no change.
  fileField.value = '';
});

for (const type of ['dragover', 'dragleave', 'drop'] as const) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    document.body.classList.toggle('dragging', type === 'dragover');
    if (type === 'drop') openFirst(event.dataTransfer.files);
  });
}

onSubmit(byId('query'), () => start(runQuery));
byId('builder').addEventListener('change', () => {
  if (file!.size <= MOST_LIVE_BYTES) start(runQuery);
});
byId('cancel').addEventListener('click', () => running!.abort());
byId('refresh').addEventListener('click', listAggregations);

onSubmit(tokenForm, () => {
  setToken(tokenField.value.trim());
  tokenField.value = '';
  tokenForm.hidden = true;
  listAggregations();
  if (refused) start(refused);
  refused = undefined;
});

listAggregations();
