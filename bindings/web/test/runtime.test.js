// The runtime in Node: the same answers as the native library, and clear failures.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

import { fetchPack, openPack } from 'scenepack';

import { askNative, bytesOf, heldBack, HOSTILE_NAME, pathOf, seeded, serve } from './support.js';

const open = (name, options) => openPack(bytesOf(name), options);
const failure = (code, message = /./) => ({ name: 'ScenepackError', code, message });
const loadTile = (index) => (name) => readFile(pathOf(`${index}.tiles/${name}`));

function assertNear(got, wanted, within = 1e-4) {
  const isNear = [wanted].flat().every((value, i) => Math.abs([got].flat()[i] - value) <= within * Math.max(1, Math.abs(value)));
  assert.ok(isNear, `${got} is not ${wanted}`);
}

function randomRays({ bounds: { low, high } }, count) {
  const random = seeded(1);
  return Array.from({ length: count }, () => ({
    origin: low.map((start, axis) => Math.fround(start + random() * (high[axis] - start))),
    direction: low.map(() => Math.fround(2 * random() - 1)),
  }));
}

test('the WebAssembly is under 120 KB gzipped', () => {
  assert.ok(gzipSync(readFileSync(process.env.SCENEPACK_WASM), { level: 9 }).length < 120_000);
});

for (const name of ['workshop.spk', 'workshop.spkz', 'hills.spk', 'village.spkz']) {
  test(`${name} gives the native library's hits`, async () => {
    const pack = await open(name, { loadTile: loadTile(name) });
    await pack.tiles?.settle({ bodies: [pack.bounds] });
    for (const node of pack.nodes()) if (node.door) pack.setEnabled(node.name, false); // as scenedump has them
    const rays = randomRays(pack, 500);
    const artist = (point) => point.map((value, axis) => value + pack.origin[axis]);
    const wanted = askNative(name, rays.map(({ origin, direction }) => ({ op: 'ray', origin: artist(origin), direction })));
    const distances = pack.raycastBatch(rays.flatMap(({ origin, direction }) => [...origin, ...direction]));
    assert.ok(wanted.filter(({ hit }) => hit).length > 100);
    rays.forEach(({ origin, direction }, i) => {
      const hit = pack.raycast(origin, direction);
      assert.deepEqual([hit !== null, pack.raycastAny(origin, direction)], [wanted[i].hit, wanted[i].hit]);
      assert.equal(distances[i], hit?.distance ?? Infinity);
      if (!hit) return;
      assertNear([hit.distance, ...hit.normal], [wanted[i].distance, ...wanted[i].normal]);
      assert.deepEqual([hit.node, hit.material], [wanted[i].node, wanted[i].material]);
    });
  });
}

test("sweeps and probes give the native library's answers", async () => {
  const pack = await open('workshop.spk');
  pack.setDoor('Gate-door', true);
  pack.setEnabled('Gate-door', false);
  for (const normal of [[0, 1, 0], [1, 0, 0]]) {
    const [{ irradiance }] = askNative('workshop.spk', [{ op: 'probe', point: [-4, 1, 1], normal }]);
    assertNear(pack.irradiance([-4, 1, 1], normal), irradiance);
  }
  const sweeps = randomRays(pack, 100).map(({ origin, direction }) =>
    ({ op: 'sweep', a: origin, b: [origin[0], origin[1] + 0.25, origin[2]], radius: 0.125, move: direction }));
  askNative('workshop.spk', sweeps).forEach(({ hit, fraction }, i) => {
    const contact = pack.sweep(sweeps[i], sweeps[i].move);
    assert.equal(contact !== null, hit);
    assertNear(contact?.fraction ?? 1, fraction);
  });
  assertNear(pack.sweep({ low: [-5, 1, 0], high: [-4, 2, 1] }, { x: 0, y: -2, z: 0 }).fraction, 0.5, 1e-3);
  assertNear(pack.overlap({ center: [-5, 0.25, 1], radius: 0.5 })[0].depth, 0.25, 1e-3);
});

test('a character fires a trigger, is stopped by a door, and passes once it is gone', async () => {
  const pack = await open('workshop.spk');
  const character = pack.createCharacter([-4, 0.5, 0]);
  const walk = () => Array.from({ length: 150 }, () => character.tick([2, 0, 0], 1 / 60));
  const reports = walk();
  for (const kind of ['entered', 'left']) assert.deepEqual(reports.flatMap((report) => report[kind]), ['Zone-trigger']);
  assert.equal(reports.at(-1).touches.find(({ kind }) => kind === 'wall').node, 'Gate-door');
  assertNear(character.position, [-0.4, 0, 0], 0.02);
  assert.ok(character.grounded && character.fits() && !character.fits([0, 0, 2]));
  pack.setEnabled('Gate-door', false);
  walk();
  assertNear(character.position[0], 3.65, 0.02);
});

test('a node has its properties, and collides where it is put', async () => {
  const pack = await open('workshop.spk');
  const [crate] = pack.nodes('Crate-dyn');
  assert.deepEqual(Object.fromEntries(crate.properties), { weight: 12, label: 'fragile' });
  crate.local.splice(12, 3, -5, 1, 3);
  pack.setTransform('Crate-dyn', crate.local);
  const { node, position } = pack.raycast([-5, 2.5, 3], [0, -7, 0]);
  assert.equal(node, 'Crate-dyn');
  assertNear(position, [-5, 1.6, 3]);
  assert.equal(pack.raycast([-5, 2.5, 3], [0, -7, 0], { maxDistance: 0.8 }), null);
});

test('a closed door stops light and sight, and a group scales its light', async () => {
  const pack = await open('workshop.spk');
  const red = () => pack.irradiance([-1, 1, 0], [1, 0, 0])[0];
  const view = { eye: [3, 1.5, 0], target: [0, 1, 0], width: 640, height: 480 };
  const seen = () => [pack.canSee(view.eye, { low: [-5, 0.5, -1], high: [-4, 1, 1] }), pack.cull(view).triangleCount];
  assert.deepEqual(pack.lightGroups.map(({ name }) => name), [HOSTILE_NAME, 'west']);
  pack.setLightGroup('west', 0);
  const [shut, [seenShut, drawnShut]] = [red(), seen()];
  pack.setDoor('Gate-door', true);
  const [opened, [seenOpen, drawnOpen]] = [red(), seen()];
  assert.ok(shut < 0.1 * opened && !seenShut && seenOpen && drawnShut < drawnOpen);
  pack.setLightGroup(HOSTILE_NAME, [0.5, 1, 1]);
  assertNear(red() / opened, 0.5, 0.02);

  const { batches, triangleCount } = pack.cull(view);
  const count = ({ ranges, instances }) => ranges.reduce((sum, value, i) => sum + (i % 2) * value, 0) * instances.length;
  assert.equal(batches.reduce((sum, batch) => sum + count(batch), 0), triangleCount);
});

test('a wrong argument is named', async () => {
  const pack = await open('workshop.spk');
  assert.throws(() => pack.raycast([0, 1, 0], [0, 0, 0]), failure('argument', /ray/));
  assert.throws(() => pack.raycast([0, 1], [0, 1, 0]), failure('argument', /ray/));
  assert.throws(() => pack.setLightGroup('east', 1), failure('argument', /no light group called "east".*"west"/));
  assert.throws(() => pack.setLightGroup('west', -1), failure('argument'));
  assert.throws(() => pack.setDoor('Crate-dyn', true), failure('argument', /-door/));
  assert.throws(() => pack.setEnabled('Nothing', true), failure('argument', /no node called "Nothing"/));
  await assert.rejects(openPack('workshop.spk'), failure('argument', /fetchPack/));
  pack.dispose();
  assert.throws(() => pack.raycast([0, 1, 0], [0, 1, 0]), failure('disposed'));
});

for (const name of ['workshop.spk', 'workshop.spkz']) {
  test(`${name} is refused when it is cut, damaged, newer or too large`, async () => {
    const bytes = bytesOf(name);
    for (const length of [0, 5, 63, 64, 200, bytes.length >> 1, bytes.length - 1]) {
      await assert.rejects(openPack(bytes.subarray(0, length)), failure('truncated'));
    }
    const random = seeded(2);
    for (let i = 0; i < 20; i++) {
      const damaged = Buffer.from(bytes);
      const at = 64 + Math.floor(random() * (bytes.length - 256));
      for (let k = 0; k < 128; k++) damaged[at + k] ^= 0x55;
      await assert.rejects(openPack(damaged), (error) => ['corrupt', 'truncated'].includes(error.code));
    }
    const newer = Buffer.from(bytes);
    newer[8] += 1;
    await assert.rejects(openPack(newer), failure('unsupported', /update/));
    await assert.rejects(openPack(bytes, { maxBytes: 1000 }), failure('too-large', /maxBytes/));
  });
}

test('a download gives a preview before it ends, and a failed one names its address', async (t) => {
  const { route, release } = heldBack('workshop.spkz', 0.6);
  const server = await serve({
    '/slow.spkz': route,
    '/stalled.spkz': heldBack('workshop.spkz', 0.6).route,
    '/page.spk': (response) => response.write('<!doctype html>'.repeat(9)),
    '/dropped.spkz': (response) => response.write(bytesOf('workshop.spkz').subarray(0, 999), () => response.destroy()),
  });
  t.after(server.close);
  let last, preview;
  const pack = await fetchPack(`${server.url}/slow.spkz`, {
    onProgress: (...progress) => (last = progress),
    onPreview: (coarse) => release((preview = coarse)),
  });
  assert.deepEqual([preview.isPreview, pack.isPreview], [true, false]);
  assert.deepEqual(last, Array(2).fill(bytesOf('workshop.spkz').length));

  await assert.rejects(fetchPack(`${server.url}/none.spk`), failure('network', /none\.spk: .*404/));
  await assert.rejects(fetchPack(`${server.url}/page.spk`), failure('not-a-pack', /page\.spk/));
  await assert.rejects(fetchPack(`${server.url}/dropped.spkz`), failure('network'));
  const aborter = new AbortController();
  const options = { request: { signal: aborter.signal }, onPreview: () => aborter.abort() };
  await assert.rejects(fetchPack(`${server.url}/stalled.spkz`, options), { name: 'AbortError' });
});

test('tiles come and go with a character, and a missing one is named', async () => {
  const pack = await open('village.spk', { loadTile: loadTile('village.spk') });
  const at = (...point) => point.map((value, axis) => value - pack.origin[axis]);
  const character = pack.createCharacter(at(5, 0.1, 20));
  assert.ok(character.tick([0, 0, 0], 0.1).waiting);
  for (let i = 0; i < 100; i++) {
    await pack.tiles.settle({});
    assert.ok(!character.tick([11, 0, 0], 0.1).waiting);
  }
  assertNear(character.position, at(115, 0, 20), 0.02);
  assert.throws(() => pack.raycast(at(5, 2, 20), [0, -1, 0]), failure('not-loaded'));

  const broken = await open('village.spk', { loadTile: async () => bytesOf('hills.spk') });
  await assert.rejects(broken.tiles.settle({ bodies: [broken.bounds] }), failure('corrupt', /^tile \w+\.spk: .*another build/));
});
