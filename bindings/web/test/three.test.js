// scenepack/three in headless Chromium. Each picture that is compared is left beside sceneview's.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { after, afterEach, before, test } from 'node:test';

import { askNative, heldBack, HOSTILE_NAME, launch, openPage, pathOf, run, serve } from './support.js';

const WEST = { eye: [-5.5, 1.6, 0], target: [0, 1, 0] };
const VIEWS = {
  'house.spk': [{ eye: [0.35, 1.75, 4.1], target: [5, 1.75, 3.2] }, { eye: [-9, 6, -10], target: [5, 2, 3] }],
  'workshop.spkz': [
    WEST,
    { eye: [-0.6, 1.7, 1], target: [-4, 0.5, -2.5] },
    { ...WEST, groups: { west: [0.1, 0.2, 0.6], [HOSTILE_NAME]: 3 } },
    { ...WEST, closed: ['Gate-door'] },
  ],
  'hills.spk': [{ eye: [-3, 7, -3], target: [9, 2, 8] }],
  'village.spkz': [{ eye: [0, 9, 35], target: [40, 0, 10] }],
};

let browser, server, page, slow;

before(async () => {
  slow = heldBack('workshop.spkz', 0.6);
  server = await serve({ '/slow.spkz': slow.route });
  browser = await launch();
  page = await openPage(browser, `${server.url}/studio.html`);
});

after(async () => {
  server?.close();
  await browser?.close();
});

afterEach(() => assert.deepEqual(page.complaints.splice(0), []));

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
/** As a share of the second picture's mean. */
const difference = (got, wanted) => mean(got.map((value, i) => Math.abs(value - wanted[i]))) / mean(wanted);

function load(name) {
  return page.evaluate(async (url) => {
    window.level?.dispose();
    window.level = await studio.loader.loadAsync(url);
    level.fadeSeconds = 0;
    studio.scene.clear().add(level);
  }, `/packs/${name}`);
}

/** As sceneview takes a line of --views. */
function shoot(view) {
  return page.evaluate(async ({ groups = {}, closed = [], exposure, ...view }) => {
    const { pack } = level;
    level.position.set(...pack.origin);
    if (exposure) level.exposure = exposure;
    for (const [name, factor] of Object.entries(groups)) pack.setLightGroup(name, factor);
    for (const { name } of pack.nodes().filter(({ door }) => door)) {
      pack.setDoor(name, !closed.includes(name));
      pack.setEnabled(name, closed.includes(name));
    }
    let pixels = studio.shoot(view);
    while (pack.tiles?.missingCount > 0) {
      await new Promise((resolve) => level.addEventListener('change', resolve));
      pixels = studio.shoot(view);
    }
    const png = studio.renderer.domElement.toDataURL().split(',')[1];
    for (const name of Object.keys(groups)) pack.setLightGroup(name, 1);
    return { pixels, png };
  }, view);
}

for (const [name, views] of Object.entries(VIEWS)) {
  test(`pictures of ${name} are within 3% of sceneview's on average`, async (t) => {
    const lines = views.map((view, i) =>
      JSON.stringify({ ...view, fov: 60, size: [240, 150], samples: 1, screenshot: pathOf(`${name}-${i}.png`) }));
    writeFileSync(pathOf('views.jsonl'), `${lines.join('\n')}\n`);
    const reports = run('sceneview', [pathOf(name), '--views', pathOf('views.jsonl')]).trim().split('\n');
    await load(name);
    const differences = [];
    for (const [i, view] of views.entries()) {
      const { pixels, png } = await shoot({ ...view, exposure: JSON.parse(reports[i]).exposure });
      writeFileSync(pathOf(`${name}-${i}-web.png`), Buffer.from(png, 'base64'));
      const wanted = await page.evaluate(async (url) =>
        studio.pixelsOf(await createImageBitmap(await (await fetch(url)).blob())), `/packs/${name}-${i}.png`);
      differences.push(difference(pixels, wanted));
    }
    t.diagnostic(differences.map((share) => `${(100 * share).toFixed(2)}%`).join(' '));
    assert.ok(mean(differences) < 0.03, differences.join());
  });
}

test('with no settings a level is well exposed, wherever it is put, and without compressed textures', async () => {
  await load('workshop.spk');
  const { pixels } = await shoot(WEST);
  assert.ok(mean(pixels) > 70 && mean(pixels) < 190, `${mean(pixels)}`);

  await page.evaluate(() => (studio.renderer.extensions.has = () => false));
  await load('workshop.spk');
  await shoot(WEST);
  const moved = await page.evaluate(({ eye, target }) => {
    level.position.set(40, 3, -7);
    level.rotation.y = 2;
    level.scale.setScalar(3);
    level.updateMatrixWorld();
    const place = (point) => level.localToWorld(new studio.THREE.Vector3(...point)).toArray();
    studio.renderer.extensions.has = (name) => studio.renderer.getContext().getExtension(name) !== null;
    return studio.shoot({ eye: place(eye), target: place(target) });
  }, WEST);
  assert.ok(difference(moved, pixels) < 0.01);
});

test("meshes that share a material each take their own room's light, and the Raycaster meets the level", async () => {
  await load('workshop.spk');
  const { colors, wanted, picked } = await page.evaluate(() => {
    const { THREE, scene, renderer } = studio;
    const material = new THREE.MeshLambertMaterial();
    const places = [[-4, 1, 1.5], [2, 1, 0], [-4, 1, 2.5]];
    const tiles = places.map((place) => new THREE.Mesh(new THREE.BoxGeometry(0.5, 0.01, 0.5).translate(...place), material));
    scene.add(...tiles);
    tiles.slice(0, 2).forEach((tile) => level.light(tile));
    level.exposure = 0.008;
    const colors = places.map(([x, y, z]) => studio.shoot({ eye: [x, y + 1, z + 0.01], target: [x, y, z] }).slice(54360, 54363));
    const shown = (lux) =>
      new THREE.Color(...lux.map((part) => (part * 0.008) / Math.PI)).convertLinearToSRGB().multiplyScalar(255);
    const raycaster = new THREE.Raycaster(new THREE.Vector3(-2, 2, 2), new THREE.Vector3(0, -1, 0));
    renderer.render(scene, studio.camera);
    return {
      colors,
      wanted: [...places.slice(0, 2).map((place) => shown(level.pack.irradiance(place, [0, 1, 0])).toArray()), [0, 0, 0]],
      picked: raycaster.intersectObject(scene).map(({ hit, point }) => [hit.node, point.y.toFixed(3)]),
    };
  });
  assert.ok(wanted[0][0] > 40 && difference(colors.flat(), wanted.flat()) < 0.02, `${colors} is not ${wanted}`);
  assert.deepEqual(picked, [['Crate-dyn', '0.600']]);
});

test('a view that is rendered in the middle of another, as a mirror does, leaves it alone', async () => {
  await load('workshop.spk');
  const { pixels } = await shoot(WEST);
  const interrupted = await page.evaluate((view) => {
    const { THREE, renderer, scene, camera } = studio;
    const target = new THREE.WebGLRenderTarget(8, 8);
    const other = camera.clone().rotateY(-2);
    const mirror = new THREE.Mesh(new THREE.BufferGeometry());
    const onBeforeRender = () => {
      mirror.visible = false;
      renderer.setRenderTarget(target);
      renderer.render(scene, other);
      renderer.setRenderTarget(null);
    };
    scene.add(Object.assign(mirror, { onBeforeRender, renderOrder: -2, frustumCulled: false }));
    level.mainCamera = camera;
    return studio.shoot(view);
  }, WEST);
  assert.ok(await page.evaluate(() => !studio.scene.children[1].visible));
  assert.ok(difference(interrupted, pixels) < 0.001);
});

test('a coarse scene is drawn while the download arrives, and dispose frees all of it', async () => {
  const held = () => page.evaluate(() => studio.renderer.info.memory);
  await page.evaluate(() => level.dispose());
  const before = await held();
  await page.evaluate(() => {
    window.loaded = new Promise((resolve, reject) => {
      window.level = studio.loader.load('/slow.spkz', resolve, (event) => (window.share = event.loaded / event.total), reject);
    });
    studio.scene.clear().add(level);
  });
  await page.waitForFunction(() => level.hasPack);
  assert.ok(mean(await page.evaluate((view) => studio.shoot(view), WEST)) > 40);
  assert.ok(await page.evaluate(() => level.pack.isPreview && share <= 0.6));
  slow.release();
  assert.ok(await page.evaluate(async () => !(await loaded).pack.isPreview && share === 1));
  await shoot(WEST);
  assert.ok((await held()).textures > before.textures);
  await page.evaluate(() => level.dispose());
  assert.deepEqual(await held(), before);
});

test('a file that is no pack reaches onError and the manager', async () => {
  const result = await page.evaluate(() => new Promise((resolve) => {
    let failed;
    const manager = new studio.THREE.LoadingManager(undefined, undefined, (url) => (failed = url));
    new studio.ScenepackLoader(studio.renderer, manager).load('studio.html', null, null, ({ code }) => resolve([code, failed]));
  }));
  assert.deepEqual(result, ['not-a-pack', 'studio.html']);
});

test("a worker gets the native library's hit", async () => {
  const hit = await page.evaluate((url) => new Promise((resolve, reject) => {
    const source = `import { fetchPack } from '${url}/node_modules/scenepack/dist/index.js';
      postMessage((await fetchPack('${url}/packs/workshop.spkz')).raycast([-5, 2, 0], [0.8, -0.6, 0]));`;
    const worker = new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })), { type: 'module' });
    Object.assign(worker, { onmessage: ({ data }) => resolve(data), onerror: ({ message }) => reject(message) });
  }), server.url);
  const [wanted] = askNative('workshop.spk', [{ op: 'ray', origin: [-5, 2, 0], direction: [0.8, -0.6, 0] }]);
  assert.ok(Math.abs(hit.distance - wanted.distance) < 1e-5 && hit.node === wanted.node);
});

test('the keys and a thumb walk the camera', async () => {
  await load('workshop.spk');
  await page.evaluate((view) => {
    const { renderer, camera } = studio;
    studio.shoot({ ...view, target: [0, 1.6, 0] });
    document.body.append(renderer.domElement);
    window.controls = new studio.WalkControls(camera, renderer.domElement, level);
    window.walk = (seconds) => {
      for (let i = 0; i < 10 * seconds; i++) controls.update(0.1);
      return camera.position.toArray().map((value) => Math.round(10 * value) / 10 + 0);
    };
  }, WEST);
  await page.keyboard.down('KeyW');
  assert.deepEqual(await page.evaluate(() => walk(1)), [-3, 1.7, 0]);
  assert.deepEqual(await page.evaluate(() => walk(3)), [-0.4, 1.7, 0]);
  await page.keyboard.up('KeyW');

  const session = await page.context().newCDPSession(page);
  await session.send('Emulation.setTouchEmulationEnabled', { enabled: true });
  await page.evaluate(() => addEventListener('pointermove', () => (window.isDragged = true)));
  await session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [{ x: 50, y: 40 }] });
  await session.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: [{ x: 50, y: 130 }] });
  await page.waitForFunction(() => window.isDragged);
  assert.deepEqual(await page.evaluate(() => walk(1)), [-2.9, 1.7, 0]);

  const [, height] = await page.evaluate(() => {
    controls.disconnect();
    controls.reset();
    studio.camera.position.set(20, 15, 20);
    return walk(1);
  });
  assert.equal(height, 1.7, 'one who starts outside is put in the room, not on its roof');
});
