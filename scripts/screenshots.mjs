// Takes the pictures of the console in docs/. It needs Chromium, on the PATH or named by CHROMIUM.
import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';

const executablePath = process.env.CHROMIUM ?? String(execSync('command -v chromium')).trim();
const browser = await chromium.launch({ executablePath });
const service = spawn(process.execPath, ['dist/bundle/cli.js', 'serve'], {
  stdio: ['ignore', 'pipe', 'inherit'],
});

try {
  const [line] = await once(createInterface(service.stdout), 'line', { signal: AbortSignal.timeout(30_000) });
  const page = await browser.newPage({ viewport: { width: 1360, height: 810 }, deviceScaleFactor: 1.5 });
  async function save(name) {
    // Once more, so that the timings are those of a compiled query.
    await page.getByRole('button', { name: 'Run' }).click();
    await page.locator('#progress').waitFor({ state: 'hidden' });
    await page.mouse.move(0, 0);
    await page.screenshot({ path: `docs/${name}.png` });
  }

  await page.goto(/http:[^"]+/.exec(line)[0]);
  // What this machine happens to have stored does not belong in the pictures.
  await page.locator('#named').evaluate((list) => list.setAttribute('hidden', ''));
  await page.getByRole('button', { name: 'Sample' }).click();
  await page.getByLabel('Sort').selectOption('largest first');
  await save('console');

  await page.emulateMedia({ colorScheme: 'dark' });
  await page.getByLabel('Sort').selectOption('by keys');
  await page.getByRole('button', { name: 'Add key' }).click();
  await page.getByRole('radio', { name: 'Pivot' }).check();
  await page.getByLabel('Show').selectOption('avg(delay)');
  await save('console-pivot');
} finally {
  service.kill();
  await browser.close();
}
