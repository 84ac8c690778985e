// All that three.js holds for one part, and a mesh for each of its batches in this frame.
//
// Each mesh is instanced, and its geometry's groups are the batch's ranges. Meshes are pooled by lane: a
// mirror renders its view in the middle of another, so the two must not share any.

import { InstancedBufferAttribute, InstancedMesh, type Material, Matrix4, type Mesh, Sphere } from 'three';

import { instanceOf, rangesOf } from '../cull.js';
import * as c from '../native.js';
import { toMatrix } from '../nodes.js';
import type { GeometrySet, Part } from '../part.js';
import type { Vec3 } from '../types.js';
import { Buffers } from './buffers.js';
import { InstanceLight } from './instance-light.js';
import { Materials, type Surroundings } from './materials.js';
import { PartLight } from './part-light.js';
import { Terrain } from './terrain.js';

/** three.js turns the winding round by a mesh's matrix, never an instance's. So the mesh takes the mirror. */
const MIRROR = new Matrix4().makeScale(-1, 1, 1);

interface Pool {
  meshes: InstancedMesh[];
  usedCount: number;
}

export class PartView {
  readonly light: PartLight;
  private readonly instances: InstanceLight;
  private readonly materials: Materials;
  private readonly terrains = new Map<number, Terrain>();
  private readonly sets: Buffers[] = [];
  private readonly pools = new Map<string, Pool>();

  constructor(private readonly part: Part, surroundings: Surroundings) {
    this.light = new PartLight(part);
    this.instances = new InstanceLight(part);
    this.materials = new Materials(part, this.light, this.instances.uniforms, surroundings);
    this.beginFrame();
  }

  beginFrame(): void {
    this.light.relight();
    this.instances.relight();
    this.materials.relight();
    for (const pool of this.pools.values()) pool.usedCount = 0;
  }

  /** A mesh keeps its material and its capacity for good, so three.js never has to set it up again. */
  private takeMesh(batch: c.sp_batch, buffers: Buffers, material: Material, lane: number): InstancedMesh {
    const capacity = 4 ** Math.ceil(Math.log2(batch.instance_count) / 2);
    const key = `${material.uuid} ${batch.geometry} ${capacity} ${lane}`;
    const pool = this.pools.get(key) ?? { meshes: [], usedCount: 0 };
    this.pools.set(key, pool);
    if (pool.usedCount === pool.meshes.length) {
      const geometry = buffers.makeGeometry();
      geometry.setAttribute('spInstance', new InstancedBufferAttribute(new Float32Array(2 * capacity), 2));
      const mesh = new InstancedMesh(geometry, [material], capacity);
      mesh.name = material.name;
      // three.js would otherwise go through every vertex for a bound to sort by.
      mesh.boundingSphere = geometry.boundingSphere = new Sphere();
      if (batch.mirrored) mesh.matrix.copy(MIRROR);
      pool.meshes.push(mesh);
    }
    return pool.meshes[pool.usedCount++];
  }

  draw(list: c.sp_draw_list, batch: c.sp_batch, eye: Vec3, lane: number): Mesh {
    const buffers = (this.sets[batch.geometry] ??= new Buffers(this.part, batch.geometry as GeometrySet));
    const drawn = Array.from({ length: batch.instance_count }, (_, i) => instanceOf(list, batch, i));
    const mirrored = batch.mirrored !== 0;
    const mesh = this.takeMesh(batch, buffers, this.materials.get({
      material: batch.material,
      traits: batch.traits,
      mirrored,
      fades: drawn.some(({ fade }) => fade < 1),
      hasColors: buffers.hasColors,
    }), lane);

    const ranges = rangesOf(list, batch);
    mesh.geometry.clearGroups();
    for (let i = 0; i < ranges.length; i += 2) mesh.geometry.addGroup(3 * ranges[i], 3 * ranges[i + 1]);

    const probeLit = buffers.probeLitRanges(ranges);
    const records = mesh.geometry.getAttribute('spInstance');
    const matrix = new Matrix4();
    drawn.forEach(({ instance, transform, fade }, i) => {
      matrix.fromArray(toMatrix(transform));
      mesh.setMatrixAt(i, mirrored ? MIRROR.clone().multiply(matrix) : matrix);
      records.setXY(i, instance, fade);

      const { hasRegion, isSole } = this.instances.prepare(instance);
      if (isSole) {
        this.part.offset.forEach((offset, axis) => (matrix.elements[12 + axis] -= offset));
        if (probeLit.length > 0) buffers.lightVertices(probeLit, matrix, (batch.traits & c.SP_TRAIT_TWO_SIDED) !== 0);
      } else if (!hasRegion || probeLit.length > 0) {
        this.instances.lightAsOne(instance, transform, eye);
      }
    });
    mesh.count = drawn.length;
    mesh.instanceMatrix.needsUpdate = records.needsUpdate = true;
    return mesh;
  }

  /** The part must have one. */
  terrain(lane: number): Terrain {
    const { heap, pack } = this.part;
    this.instances.lightTerrain();
    let terrain = this.terrains.get(lane);
    if (!terrain) {
      const source = heap.get(c.sp_terrain, (out) => heap.api.sp_terrain_get(pack, out));
      this.terrains.set(lane, (terrain = new Terrain(this.part, source, this.instances.terrainRecord, this.materials)));
    }
    return terrain;
  }

  dispose(): void {
    for (const mesh of [...this.pools.values()].flatMap((pool) => pool.meshes)) {
      mesh.geometry.dispose();
      mesh.dispose();
    }
    for (const terrain of this.terrains.values()) terrain.dispose();
    this.materials.dispose();
    this.instances.dispose();
    this.light.dispose();
  }
}
