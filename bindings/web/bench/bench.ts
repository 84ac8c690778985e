// The package beside three-mesh-bvh, in Node, on the same triangles and the same rays.
//
//     node bench.js MODULE.wasm PACK.spk...

/// <reference types="node" />

import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { argv, cpuUsage } from 'node:process';
import { gzipSync } from 'node:zlib';

import { BufferAttribute, BufferGeometry, DoubleSide, Matrix4, Ray, Vector3 } from 'three';
import { CENTER, MeshBVH, SAH } from 'three-mesh-bvh';

import * as c from '../src/native.js';
import { openPack, type Pack } from '../src/index.js';
import { toMatrix } from '../src/nodes.js';

const RAY_COUNT = 50_000;
const ROUNDS = 5;

/** The least processor time of a few rounds, in milliseconds. */
async function time(work: () => unknown): Promise<number> {
  let least = Infinity;
  for (let round = 0; round < ROUNDS; round++) {
    const start = cpuUsage();
    await work();
    const { user, system } = cpuUsage(start);
    least = Math.min(least, (user + system) / 1000);
  }
  return least;
}

/** Every solid triangle, with instances expanded, as the peer needs them. */
function solidGeometry(pack: Pack): BufferGeometry {
  const { heap, main } = pack.world;
  const { api } = heap;
  const source = main.geometry(0);
  const positions: number[] = [];
  const indices: number[] = [];
  for (let i = 0, count = main.info.instance_count; i < count; i++) {
    const instance = heap.get(c.sp_instance, (out) => api.sp_instance_get(main.pack, i, out));
    if (instance.lod_level > 0 || instance.flags & c.SP_INSTANCE_OFF) continue;
    const matrix = new Matrix4().fromArray(toMatrix(instance.transform));
    const mesh = heap.get(c.sp_mesh, (out) => api.sp_mesh_get(main.pack, instance.mesh, out));
    const renumbered = new Map<number, number>();
    for (const vertex of source.indices.subarray(3 * mesh.first_triangle, 3 * (mesh.first_triangle + mesh.triangle_count))) {
      if (!renumbered.has(vertex)) {
        renumbered.set(vertex, positions.length / 3);
        positions.push(...new Vector3().fromArray(source.positions, 3 * vertex).applyMatrix4(matrix));
      }
      indices.push(renumbered.get(vertex)!);
    }
  }
  return new BufferGeometry().setIndex(indices).setAttribute('position', new BufferAttribute(new Float32Array(positions), 3));
}

/** From anywhere in the bounds, toward a vertex's neighbourhood. */
function makeRays({ bounds }: Pack, geometry: BufferGeometry): Ray[] {
  let seed = 1;
  const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const anywhere = () => new Vector3(...bounds.low.map((low, axis) => low + random() * (bounds.high[axis] - low)));
  const positions = geometry.getAttribute('position');
  return Array.from({ length: RAY_COUNT }, () => {
    const target = new Vector3().fromBufferAttribute(positions, Math.floor(random() * positions.count)).lerp(anywhere(), 0.05);
    const origin = anywhere();
    return new Ray(origin, target.sub(origin).normalize());
  });
}

async function measure(path: string): Promise<void> {
  const bytes = readFileSync(path);
  const pack = await openPack(bytes);
  const geometry = solidGeometry(pack);
  const rays = makeRays(pack, geometry);
  const ready = (verify: boolean) => time(async () => (await openPack(bytes, { verify })).raycast([0, 0, 0], [0, -1, 0]));
  const [verified, unverified] = [await ready(true), await ready(false)];
  const ours = await time(() => rays.forEach(({ origin, direction }) => pack.raycast(origin, direction)));
  const flat = new Float32Array(rays.flatMap(({ origin, direction }) => [...origin, ...direction]));
  const batched = await time(() => pack.raycastBatch(flat));
  const rate = (milliseconds: number) => `${(RAY_COUNT / milliseconds / 1000).toFixed(2)} M rays/s`;
  console.log(`${basename(path)}: ${geometry.index!.count / 3} triangles, ${(bytes.length / 1e6).toFixed(1)} MB`);
  console.log(`  scenepack: ready in ${verified.toFixed(1)} ms, or ${unverified.toFixed(1)} ms unverified; ` +
    `${rate(ours)}, or ${rate(batched)} for distances alone`);

  for (const [name, strategy] of [['default', CENTER], ['SAH', SAH]] as const) {
    const copies = Array.from({ length: ROUNDS }, () => geometry.clone());
    let tree!: MeshBVH;
    const build = await time(() => (tree = new MeshBVH(copies.pop()!, { strategy })));
    const theirs = await time(() => rays.forEach((ray) => tree.raycastFirst(ray, DoubleSide)));
    const agreeing = rays.filter((ray) => {
      const [a, b] = [pack.raycast(ray.origin, ray.direction), tree.raycastFirst(ray, DoubleSide)];
      return a && b ? Math.abs(a.distance - b.distance) < 1e-3 * (1 + b.distance) : !a === !b;
    });
    console.log(`  three-mesh-bvh, ${name}: built in ${build.toFixed(1)} ms; ${rate(theirs)}. Ours is ready ` +
      `${(build / verified).toFixed(1)} or ${(build / unverified).toFixed(1)} times sooner, and casts ` +
      `${(theirs / ours).toFixed(1)} times as fast. ${((100 * agreeing.length) / RAY_COUNT).toFixed(2)}% of hits agree`);
  }
}

const [module, ...packs] = argv.slice(2);
console.log(`WebAssembly: ${gzipSync(readFileSync(module), { level: 9 }).length} bytes gzipped`);
for (const path of packs) await measure(path);
