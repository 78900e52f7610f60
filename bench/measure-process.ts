import { once } from 'node:events';
import type { Attempt, Contender, Setting } from './engines/contender.ts';
import { fingerprint } from './fingerprint.ts';
import type { Job, Measurement, Outcome } from './measure.ts';
import { workloadNamed } from './workloads/index.ts';

/** Timed runs stop once they have taken this long together. */
const BUDGET_MILLISECONDS = 600;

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
  for (const attempt of attempts) times.push(await timeAfterCollecting(attempt));
  const fastest = attempts[times.indexOf(Math.min(...times))]!;
  for (let runs = 1, spent = Math.min(...times); runs < job.runs && spent < BUDGET_MILLISECONDS; runs++) {
    times.push(await timeAfterCollecting(fastest));
    spent += times.at(-1)!;
  }
  return { version: contender.version, milliseconds: Math.min(...times), fingerprint: answer, peakBytes };
}

/** Earlier results are freed first, so that no run pays for another. */
async function timeAfterCollecting(attempt: Attempt): Promise<number> {
  gc!();
  await new Promise(setImmediate);
  return attempt.time();
}

/** Sampled, because the peak that the system records is often that of loading. */
async function residentGrowth(attempt: Attempt): Promise<number> {
  gc!();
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
