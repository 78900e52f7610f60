import { once } from 'node:events';
import type { Attempt, Contender, Setting } from './engines/contender.ts';
import { fingerprint } from './fingerprint.ts';
import type { Job, Measurement, Outcome } from './measure.ts';
import { workloadNamed } from './workloads/index.ts';

/** Timed runs stop once they have taken this long together. */
const BUDGET_MILLISECONDS = 700;
/** A run this long may leave a large result, which is freed before the next run can pay for it. */
const LARGE_RESULT_MILLISECONDS = 50;

const [job] = (await once(process, 'message')) as [Job];
const workloads = job.workloads.map(workloadNamed);
const engine: { open(setting: Setting): Promise<Contender> } = await import(`./engines/${job.engine}.js`);
const contender = await engine.open({ ...job, dataset: workloads[0]!.dataset });

for (const workload of workloads) {
  const attempts = contender.attempts(workload);
  const outcome: Outcome = await measureWorkload(workload.name, attempts).catch((error: Error) => ({
    error: error.message,
  }));
  await new Promise((sent) => process.send!([workload.name, outcome], sent));
}
await contender.close();
process.disconnect();

/** The run whose answer is checked doubles as the warm-up. */
async function measureWorkload(name: string, attempts: readonly Attempt[]): Promise<Measurement> {
  const first = attempts[0]!;
  const peakBytes = job.memory ? await residentGrowth(first) : undefined;
  const answer = await fingerprint(await first.answer(), job.references?.[name]?.exact);

  const times: number[] = [];
  const time = async (attempt: Attempt): Promise<number> => {
    if ((times.at(-1) ?? Infinity) > LARGE_RESULT_MILLISECONDS) await collectGarbage();
    times.push(await attempt.time());
    return times.at(-1)!;
  };
  for (const attempt of attempts) await time(attempt);
  const fastest = attempts[times.indexOf(Math.min(...times))]!;
  for (let runs = 1, spent = Math.min(...times); runs < job.runs && spent < BUDGET_MILLISECONDS; runs++) {
    spent += await time(fastest);
  }
  return { version: contender.version, milliseconds: Math.min(...times), fingerprint: answer, peakBytes };
}

/** Native results are freed by finalizers, which run a turn later. */
async function collectGarbage(): Promise<void> {
  gc!();
  await new Promise(setImmediate);
}

/** Sampled, because the peak that the system records is often that of loading. */
async function residentGrowth(attempt: Attempt): Promise<number> {
  await collectGarbage();
  const before = process.memoryUsage.rss();
  let peak = before;
  const sample = (): void => {
    peak = Math.max(peak, process.memoryUsage.rss());
  };
  const sampler = setInterval(sample, 1);
  await attempt.time().finally(() => clearInterval(sampler));
  sample();
  return peak - before;
}
