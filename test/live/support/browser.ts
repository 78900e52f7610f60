import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { shell } from './processes.ts';

const FLAGS = ['--disable-gpu', '--disable-quic'];

let browser: Browser | undefined;
afterAll(() => browser?.close());

async function launchChromium() {
  const executablePath = process.env.CHROMIUM ?? (await shell('command -v chromium')).trim();
  return chromium.launch({ executablePath, args: FLAGS });
}

/** The test fails if the page throws, breaks its policy or asks another host for anything. */
export async function openConsole(url: string, options?: BrowserContextOptions) {
  browser ??= await launchChromium();
  const page = await browser.newPage(options);
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('console', (message) => {
    // Chromium also logs each refusal by the service, which some tests provoke.
    if (!message.text().startsWith('Failed to load resource')) faults.push(message.text());
  });
  page.on('request', (request) => {
    if (!request.url().startsWith(url)) faults.push(request.url());
  });
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** Waits until the console has nothing running. */
export const settled = (page: Page) => page.locator('#progress').waitFor({ state: 'hidden' });

/** The text of the table that is shown, with its heading row. */
export async function tableOf(page: Page) {
  await settled(page);
  expect(await page.getByRole('alert').allTextContents()).toEqual([]);
  return page
    .locator('#result table:visible tr')
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
}
