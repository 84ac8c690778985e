// The record that tells the vertex shader how an instance is lit. It is written when the instance is
// first drawn, and again when it has moved or the probes have changed.

import { Box3, Matrix4, Vector3 } from 'three';

import * as c from '../native.js';
import { toMatrix } from '../nodes.js';
import type { Part } from '../part.js';
import type { Vec3 } from '../types.js';
import { RECORD_TEXELS } from './layout.js';
import { lightAt, lightPoint, NO_REFLECTIONS, reflectionsAt } from './probes.js';
import { Table } from './table.js';

interface Lit {
  revision: number;
  /** Where it stood. */
  matrix: number[];
  onDoor?: Float32Array;
}

/** An instance's mesh, as a batch needs to know it. */
export interface InstanceFacts {
  isMovable: boolean;
  hasRegion: boolean;
  /** It is the only use of its mesh and stands still. Such a mesh may span a room, so it takes the probes'
   * light at each vertex. */
  isSole: boolean;
}

export class InstanceLight {
  readonly uniforms;
  /** The terrain's record comes after those of the instances. */
  readonly terrainRecord: number;

  private readonly table: Table;
  private readonly useCounts: Uint32Array;
  private readonly facts: InstanceFacts[] = [];
  private readonly lit: Lit[] = [];
  private revision = 0;

  constructor(private readonly part: Part) {
    const { instance_count: count, mesh_count: meshCount } = part.info;
    this.terrainRecord = count;
    this.table = new Table(RECORD_TEXELS * (count + 1));
    this.uniforms = { spRecords: { value: this.table.texture } };
    this.useCounts = new Uint32Array(meshCount);
    for (let i = 0; i < count; i++) this.useCounts[this.instance(i).mesh]++;
  }

  private instance(index: number): c.sp_instance {
    const { heap, pack } = this.part;
    return heap.get(c.sp_instance, (out) => heap.api.sp_instance_get(pack, index, out));
  }

  /** Returns whether it has one. */
  private writeRegion(record: number, instance: number): boolean {
    const { heap, pack } = this.part;
    const { scale, offset, page } = heap.get(c.sp_light_region, (out) => heap.api.sp_light_region_get(pack, instance, out));
    this.table.set(RECORD_TEXELS * record, [scale, ...offset, page === c.SP_NONE ? -1 : page]);
    return page !== c.SP_NONE;
  }

  private writeReflections(record: number, set: number, isSole: boolean): void {
    this.table.set(RECORD_TEXELS * record + 1, [set & 0xffff, set >>> 16, Number(isSole)]);
  }

  private writeHarmonics(record: number, { terms }: c.sp_harmonics): void {
    for (let i = 0; i < 9; i++) this.table.set(RECORD_TEXELS * record + 2 + i, terms.subarray(3 * i, 3 * i + 3));
  }

  relight(): void {
    const { probes, sky } = this.part.revisions;
    this.revision = Math.max(probes, sky);
  }

  prepare(index: number): InstanceFacts {
    if (this.facts[index]) return this.facts[index];
    const { heap, pack } = this.part;
    const { mesh, flags, lod_level: level } = this.instance(index);
    const isMovable = (flags & c.SP_INSTANCE_MOVABLE) !== 0;
    const isSole = !isMovable && level === 0 && this.useCounts[mesh] === 1 && heap.api.sp_probe_count(pack) > 0;
    this.writeReflections(index, NO_REFLECTIONS, isSole);
    return (this.facts[index] = { isMovable, isSole, hasRegion: this.writeRegion(index, index) });
  }

  /** Gives an instance one set of harmonics. `transform` and `eye` are in the world's space. */
  lightAsOne(index: number, transform: c.sp_transform, eye: Vec3): void {
    const { heap, pack, state, offset } = this.part;
    this.lightAtPoint(index, transform);
    if (!this.facts[index].isMovable) return;
    // A closed door takes the light of the room that it is seen from.
    const place = heap.vector(eye.map((value, axis) => value - offset[axis]));
    const onDoor = heap.find(c.sp_harmonics, (out) => heap.api.sp_light_on_door(pack, state, index, place, out));
    if (!onDoor || onDoor.terms.every((value, i) => value === this.lit[index].onDoor?.[i])) return;
    this.lit[index].onDoor = onDoor.terms.slice();
    this.writeHarmonics(index, onDoor);
  }

  private lightAtPoint(index: number, transform: c.sp_transform): void {
    const { part } = this;
    const { heap } = part;
    const last = this.lit[index] as Lit | undefined;
    if (last?.revision === this.revision && !this.facts[index].isMovable) return;
    const matrix = toMatrix(transform);
    part.offset.forEach((offset, axis) => (matrix[12 + axis] -= offset));
    if (last?.revision === this.revision && last.matrix.every((value, i) => value === matrix[i])) return;
    this.lit[index] = { revision: this.revision, matrix };

    const { mesh } = this.instance(index);
    const { low, high } = heap.get(c.sp_mesh, (out) => heap.api.sp_mesh_get(part.pack, mesh, out)).bounds;
    const bounds = new Box3(new Vector3(...low), new Vector3(...high));
    const point = lightPoint(part, bounds, new Matrix4().fromArray(matrix), index);
    this.writeHarmonics(index, lightAt(part, point, index));
    this.writeReflections(index, reflectionsAt(part, point, index), false);
  }

  /** Without a lightmap, the terrain lies under the open sky. */
  lightTerrain(): void {
    const { heap, pack } = this.part;
    const record = this.terrainRecord;
    if ((this.lit[record] as Lit | undefined)?.revision === this.revision) return;
    this.lit[record] = { revision: this.revision, matrix: [] };
    this.writeRegion(record, c.SP_TERRAIN);
    this.writeReflections(record, NO_REFLECTIONS, false);
    const sky = heap.find(c.sp_sky, (out) => heap.api.sp_sky_get(pack, out));
    if (sky) this.writeHarmonics(record, sky.light);
  }

  dispose(): void {
    this.table.texture.dispose();
  }
}
