// One of a part's sets of vertices, as attributes that all its batches share.

import {
  BufferAttribute, BufferGeometry, InterleavedBuffer, InterleavedBufferAttribute, Matrix3, type Matrix4, Vector3,
} from 'three';

import * as c from '../native.js';
import type { Geometry, GeometrySet, Part } from '../part.js';
import { lightAt, reflectionsAt } from './probes.js';

/** Metres. Probes are looked up this far off a surface, which would otherwise hide them. */
const NORMAL_OFFSET = 0.01;
/** Metres. Vertices that follow one another within this distance share a look-up: probes are far coarser. */
const SHARING_DISTANCE = 0.05;
const SHARING_COSINE = 0.8;

/** As spDecodeRgbe reads it. */
function encodeRgbe(color: number[]): number {
  const exponent = Math.min(Math.max(Math.ceil(Math.log2(Math.max(...color) / 255)), -100), 100);
  const [r, g, b] = color.map((part) => Math.round(part * 2 ** -exponent));
  return r | (g << 8) | (b << 16) | ((exponent + 128) << 24);
}

export class Buffers {
  private readonly source: Geometry;
  private readonly attributes: Record<string, BufferAttribute | InterleavedBufferAttribute>;
  private readonly index: BufferAttribute;
  private readonly probes: BufferAttribute;
  private readonly modes: Uint8Array;
  /** For each triangle, how many before it have no baked light of their own. */
  private readonly probeLitBefore: Uint32Array;
  /** For each vertex, one more than the revision of the probes that lit it. */
  private readonly litAt: Uint32Array;

  constructor(private readonly part: Part, set: GeometrySet) {
    const source = (this.source = part.geometry(set));
    const { indices, positions, normals, tangents, uvs, colors } = source;
    const count = positions.length / 3;
    const light = source.light ?? new Uint32Array(4 * count);
    this.index = new BufferAttribute(indices, 1);
    this.probes = new BufferAttribute(new Uint32Array(4 * count), 4);
    this.attributes = {
      position: new BufferAttribute(positions, 3),
      normal: new InterleavedBufferAttribute(new InterleavedBuffer(normals, 4), 3, 0, true),
      spLight: new BufferAttribute(light, 4),
      spProbes: this.probes,
      ...(tangents && { tangent: new BufferAttribute(tangents, 4, true) }),
      ...(uvs[0] && { uv: new BufferAttribute(uvs[0], 2) }),
      ...(uvs[1] && { uv1: new BufferAttribute(uvs[1], 2) }),
      ...(colors && { color: new BufferAttribute(colors, 4, true) }),
    };

    this.litAt = new Uint32Array(count);
    this.modes = new Uint8Array(light.buffer).subarray(c.sp_light_vertex.OFFSETS.mode);
    this.probeLitBefore = new Uint32Array(indices.length / 3 + 1);
    for (let i = 0; 3 * i < indices.length; i++) {
      this.probeLitBefore[i + 1] = this.probeLitBefore[i] + Number(this.isProbeLit(indices[3 * i]));
    }
  }

  get hasColors(): boolean {
    return this.source.colors !== null;
  }

  makeGeometry(): BufferGeometry {
    const geometry = new BufferGeometry().setIndex(this.index);
    for (const [name, attribute] of Object.entries(this.attributes)) geometry.setAttribute(name, attribute);
    return geometry;
  }

  private isProbeLit(vertex: number): boolean {
    return this.modes[c.sp_light_vertex.SIZE * vertex] === c.SP_LIT_BY_PROBES;
  }

  /** The first and the end of each of those ranges that has triangles without baked light of their own. */
  probeLitRanges(ranges: Uint32Array): [number, number][] {
    const found: [number, number][] = [];
    for (let i = 0; i < ranges.length; i += 2) {
      const [first, end] = [ranges[i], ranges[i] + ranges[i + 1]];
      if (this.probeLitBefore[end] > this.probeLitBefore[first]) found.push([first, end]);
    }
    return found;
  }

  /** Stores the probes' light at those vertices that lack it. `matrix` leads to the part's space. */
  lightVertices(ranges: [number, number][], matrix: Matrix4, isTwoSided: boolean): void {
    const { part, litAt, probes } = this;
    const { heap } = part;
    const { indices, positions, normals } = this.source;
    const stamp = part.revisions.probes + 1;
    const stale: number[] = [];
    for (const [first, end] of ranges) {
      for (const vertex of indices.subarray(3 * first, 3 * end)) {
        if (litAt[vertex] !== stamp && this.isProbeLit(vertex)) stale.push(vertex);
        litAt[vertex] = stamp;
      }
    }
    if (stale.length === 0) return;

    const normalMatrix = new Matrix3().getNormalMatrix(matrix);
    const [point, normal, lastPoint, lastNormal] = [0, 1, 2, 3].map(() => new Vector3());
    for (const side of isTwoSided ? [0, 1] : [0]) {
      let light: c.sp_harmonics | null = null;
      let set = 0;
      for (const vertex of stale) {
        normal.fromArray(normals, 4 * vertex).applyNormalMatrix(normalMatrix).multiplyScalar(1 - 2 * side);
        point.fromArray(positions, 3 * vertex).applyMatrix4(matrix).addScaledVector(normal, NORMAL_OFFSET);
        if (!light || point.distanceTo(lastPoint) > SHARING_DISTANCE || normal.dot(lastNormal) < SHARING_COSINE) {
          light = lightAt(part, point);
          set = reflectionsAt(part, point);
          lastPoint.copy(point);
          lastNormal.copy(normal);
        }
        const irradiance = heap.vector([0, 0, 0], 1);
        heap.api.sp_harmonics_irradiance(light.at, heap.vector(normal), irradiance);
        probes.array[4 * vertex + side] = encodeRgbe(heap.readVector(irradiance));
        probes.array[4 * vertex + 2 + side] = set;
      }
    }
    const [lowest, highest] = [Math.min, Math.max].map((pick) => stale.reduce((a, b) => pick(a, b)));
    probes.addUpdateRange(4 * lowest, 4 * (highest - lowest + 1));
    probes.needsUpdate = true;
  }
}
