import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { argusOn, at, every, hour, noise } from '../history/support.js';

const NAME = '<b>QF12</b>';
const UNITS = '<i>µA</i>';
const TITLE = '</script><!-- <h1>A & B</h1>';
const LAST_TICK = /13:00(?!:)/;

async function openBrowser() {
  const find = 'command -v chromium || command -v chromium-browser || command -v google-chrome';
  const browser = await chromium.launch({
    executablePath: execFileSync('sh', ['-c', find]).toString().trim(),
  });
  onTestFinished(() => browser.close());
  return browser;
}

test('the page draws every kind offline in a sandboxed frame, tells its size, and shows markup as text', async () => {
  const pvs = {
    [NAME]: { units: UNITS, samples: every(1, noise), gaps: [{ start: at(300), end: at(600) }] },
    OTHER: { units: UNITS, samples: every(700, Math.sin) },
  };
  const argus = await argusOn({ archiver: { pvs } }, {}, { name: 'LibreChat' });
  const browser = await openBrowser();

  for (const kind of ['trend', 'histogram', 'difference', 'scatter', 'fft']) {
    const { content } = await argus.raw('plot_pv_history', {
      ...hour,
      kind,
      pvs: [NAME, 'OTHER'],
      title: TITLE,
    });
    const page = await browser.newPage({ offline: true, viewport: { width: 800, height: 900 } });
    const problems = [];
    page.on('request', (request) => problems.push(request.url()));
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
    await page.setContent(
      '<iframe sandbox="allow-scripts" style="width:100%;height:860px;border:0"></iframe>',
    );
    const message = await page.evaluate((html) => {
      document.querySelector('iframe').srcdoc = html;
      return new Promise((resolve) => addEventListener('message', (event) => resolve(event.data)));
    }, content[1].resource.text);

    const frame = page.frameLocator('iframe');
    const box = await frame.locator('svg').boundingBox();
    expect(message).toEqual({ type: 'ui-size-change', payload: { height: box.height } });
    const text = await frame.locator('svg').textContent();
    for (const words of [TITLE, NAME, UNITS]) expect(text).toContain(words);
    if (kind === 'trend') {
      expect(text).toMatch(LAST_TICK);
      await page.mouse.move(400, 250, { steps: 5 });
      await frame.locator('span', { hasText: NAME }).first().waitFor({ timeout: 10_000 });
      await page.mouse.wheel(0, -500);
      await expect.poll(() => frame.locator('svg').textContent(), { timeout: 10_000 }).not.toMatch(LAST_TICK);
    }
    expect(await frame.locator('b, i, h1').count()).toBe(0);
    expect(problems).toEqual([]);
    await page.close();
  }
});
