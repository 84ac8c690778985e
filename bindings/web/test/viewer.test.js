// The page that scenedump exports.

import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';

import { bytesOf, HOSTILE_NAME, launch, openPage, pathOf, run, serve } from './support.js';

const exportPage = (path, ...flags) => run('scenedump', [pathOf('workshop.spk'), '--export', path, ...flags]);

test("scenedump replaces its own page, and nobody else's", () => {
  rmSync('mine', { recursive: true, force: true });
  mkdirSync('mine');
  writeFileSync('mine/index.html', '<h1>Welcome</h1>');
  assert.throws(() => exportPage('mine/index.html'), /would-replace/);
  assert.equal(readFileSync('mine/index.html', 'utf8'), '<h1>Welcome</h1>');
  exportPage('mine/index.html', '--force');
  exportPage('mine/index.html');
  assert.deepEqual(readFileSync('mine/index.spkz'), bytesOf('workshop.spkz'));
});

test('the page shows its pack, keeps names as text, switches light, walks, and takes a dropped file', async (t) => {
  const name = '"><b>a & #1 é';
  exportPage(`site/${name}.html`);
  const server = await serve();
  t.after(server.close);
  const browser = await launch();
  t.after(() => browser.close());
  const page = await openPage(browser, `${server.url}/site/${encodeURIComponent(name)}.html`);

  // A callback that is asked for now runs after the viewer's, while what it drew can still be read.
  await page.evaluate(() => {
    const context = new OffscreenCanvas(16, 16).getContext('2d', { willReadFrequently: true });
    window.untilBrightness = (low, high) => new Promise((resolve) => requestAnimationFrame(function look() {
      context.drawImage(document.querySelector('canvas'), 0, 0, 16, 16);
      const brightness = context.getImageData(0, 0, 16, 16).data.reduce((sum, value, i) => sum + (i % 4 < 3) * value, 0) / 768;
      if (brightness >= low && brightness <= high) resolve();
      else dispatchEvent(new Event('resize'), requestAnimationFrame(look));
    }));
  });
  await page.click('summary');
  await page.waitForSelector('#lights label');
  const labels = await page.locator('#lights label, #doors label').allTextContents();
  assert.deepEqual(labels, [` ${HOSTILE_NAME}`, ' west', ' Gate-door']);
  assert.deepEqual([await page.title(), await page.locator('img, b').count()], [`${name}.spkz`, 0]);
  await page.evaluate(() => untilBrightness(70, 190));
  for (const box of await page.locator('#lights input').all()) await box.dispatchEvent('click');
  await page.evaluate(() => untilBrightness(0, 10));
  await page.locator('#walk').dispatchEvent('click');
  assert.match(await page.textContent('#help'), /W A S D/);

  const drop = (bytes) => page.evaluate((values) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(values)], '<i>.spk'));
    document.dispatchEvent(new DragEvent('drop', { dataTransfer }));
  }, [...bytes]);
  await drop(bytesOf('hills.spk').subarray(0, 3000));
  assert.match(await page.locator('#message:visible').textContent(), /^<i>\.spk: the pack is cut short/);
  await drop(bytesOf('hills.spk'));
  await page.waitForFunction(() => document.title === '<i>.spk');
  await page.evaluate(() => untilBrightness(40, 240));
  assert.deepEqual(page.complaints, []);
});
