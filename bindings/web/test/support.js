// What the tests share. They run in an empty project that has installed the package's tarball.

import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, extname, join } from 'node:path';

import { chromium } from 'playwright-core';

/** The folder of the programs, and that of the packs. */
const { SCENEPACK_BIN: bin, SCENEPACK_PACKS: packs } = process.env;

export const HOSTILE_NAME = '<img src=x onerror="document.title=\'run\'">';
/** Only a hang takes this long. */
const TIMEOUT = 300_000;

export const pathOf = (name) => join(packs, name);
export const bytesOf = (name) => readFileSync(pathOf(name));

export function run(program, args, input) {
  return execFileSync(join(bin, program), args, { input, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 });
}

export function askNative(name, questions) {
  const lines = questions.map((question) => `${JSON.stringify(question)}\n`).join('');
  return run('scenedump', [pathOf(name), '--query'], lines).trim().split('\n').map((line) => JSON.parse(line));
}

/** Numbers from 0 to 1, the same in every run. */
export function seeded(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** Serves the project, and the packs under /packs/, on loopback. `routes` answer for their paths first. */
export async function serve(routes = {}) {
  const types = { '.js': 'text/javascript', '.html': 'text/html' };
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, 'http://host').pathname);
    if (routes[path]) return routes[path](response);
    const file = path.startsWith('/packs/') ? pathOf(path.slice('/packs/'.length)) : `.${path}`;
    if (!existsSync(file)) return response.writeHead(404).end();
    response.writeHead(200, { 'content-type': types[extname(file)] ?? 'application/octet-stream' });
    response.end(readFileSync(file));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

/** A route that sends the first `share` of a pack, and the rest once `release` is called. */
export function heldBack(name, share) {
  const bytes = bytesOf(name);
  const cut = Math.floor(share * bytes.length);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const route = (response) => {
    response.writeHead(200, { 'content-length': bytes.length }).write(bytes.subarray(0, cut));
    released.then(() => response.end(bytes.subarray(cut)));
  };
  return { route, release };
}

/** $CHROMIUM, or the one on the PATH. It draws in software, so it needs no display. */
export function launch() {
  const found = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium')).find(existsSync);
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? found,
    args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-quic', '--disable-gpu-watchdog'],
    timeout: TIMEOUT,
  });
}

/** `page.complaints` gathers what it writes to the console as an error or a warning, and what it throws. */
export async function openPage(browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 320, height: 200 }, ...options });
  page.setDefaultTimeout(TIMEOUT);
  page.complaints = [];
  page.on('pageerror', (error) => page.complaints.push(error.stack));
  page.on('console', (message) => {
    const isAboutSpeed = /GPU stall|KHR_parallel_shader_compile/.test(message.text());
    if (['error', 'warning'].includes(message.type()) && !isAboutSpeed) page.complaints.push(message.text());
  });
  await page.goto(url);
  return page;
}
