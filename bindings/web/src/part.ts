// One plain pack in a heap, with what a game has changed in it.

import type { Image } from './arrival.js';
import { ScenepackError } from './error.js';
import type { Heap } from './heap.js';
import * as c from './native.js';
import type { Vec3 } from './types.js';

/** Level 0, every coarser level, or translucent triangles that are split to be drawn in order. */
export type GeometrySet = 0 | 1 | 2;

/** Copies of the streams of `sp_geometry`. One that no material needs is null. */
export interface Geometry {
  indices: Uint32Array;
  positions: Float32Array;
  /** Four a vertex, signed normalised. */
  normals: Int16Array;
  tangents: Int16Array | null;
  uvs: [Float32Array | null, Float32Array | null];
  /** Four a vertex, unsigned normalised. */
  colors: Uint16Array | null;
  /** An `sp_light_vertex` for each vertex, as four words. */
  light: Uint32Array | null;
}

/** A lone pack is one part. A tiled world has one for each tile or stand-in that is loaded. */
export class Part {
  /** Where its own zero lies in the pack's space. */
  offset: Vec3 = [0, 0, 0];

  /** @internal The sp_pack as compiled. */
  readonly compiled: number;
  /** @internal The sp_pack with its light as it is now. */
  pack = 0;
  /** @internal */
  state = 0;
  /** @internal */
  lighting = 0;
  /** @internal */
  history = 0;
  /** @internal Two words: its sp_placement_id. */
  readonly placement: number;

  /** Asking the pack takes time in proportion to its instances. */
  private knownLightCount?: number;
  private readonly owned: number[];
  private readonly texts = new Map<number, string>();
  private readonly nodeNames: string[] = [];
  private readonly materialNames: string[] = [];

  /** @internal Takes over the image, even if it fails. */
  constructor(/** @internal */ readonly heap: Heap, /** @internal */ readonly image: Image, verify: boolean) {
    this.owned = [image.at];
    try {
      this.placement = this.own(c.sp_placement_id.SIZE);
      this.compiled = this.pack = this.own(c.sp_pack.SIZE);
      heap.check(heap.api.sp_pack_open(this.compiled, image.at, image.size));
      if (verify) this.verify();
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  private own(size: number): number {
    const at = this.heap.allocate(size);
    this.owned.push(at);
    return at;
  }

  private verify(): void {
    const { heap } = this;
    const fault = heap.slot(c.sp_fault);
    const status = heap.api.sp_pack_verify(this.compiled, fault.at);
    if (status !== c.SP_ERR_CORRUPT) return heap.check(status);
    const place = `${heap.readText(fault.what)}, in section ${fault.section}`;
    throw new ScenepackError('corrupt', `the pack is damaged (${place}); copy or compile it again`);
  }

  /** @internal Gives it a state, a lighting and a history. A tile must be linked to its library first. */
  animate(): void {
    const { heap, compiled } = this;
    const { api } = heap;
    const make = (size: number, init: (pack: number, at: number, size: number, out: number) => number) => {
      const memory = this.own(size);
      return heap.word((out) => init(compiled, memory, size, out));
    };
    this.state = make(api.sp_state_size(compiled), api.sp_state_init);
    this.history = make(api.sp_lod_history_size(compiled), api.sp_lod_history_init);
    this.lighting = make(api.sp_lighting_size(compiled), api.sp_lighting_init);
    this.pack = api.sp_lighting_pack(this.lighting);
  }

  /** @internal */
  get info(): c.sp_pack_info {
    return this.heap.get(c.sp_pack_info, (out) => this.heap.api.sp_pack_get_info(this.pack, out));
  }

  /** @internal */
  get isBaked(): boolean {
    const { heap, pack } = this;
    return heap.api.sp_probe_count(pack) > 0 || heap.api.sp_lightmap_get(pack, heap.slot(c.sp_lightmap).at) === c.SP_OK;
  }

  /** @internal */
  get hasTerrain(): boolean {
    return this.heap.api.sp_terrain_get(this.pack, this.heap.slot(c.sp_terrain).at) === c.SP_OK;
  }

  /** @internal */
  get lightCount(): number {
    return (this.knownLightCount ??= this.info.light_count);
  }

  /** @internal */
  get revisions(): c.sp_lighting_revisions {
    const { heap } = this;
    return heap.get(c.sp_lighting_revisions, (out) => heap.api.sp_lighting_get_revisions(out, this.lighting));
  }

  /** @internal */
  node(index: number): c.sp_node {
    return this.heap.get(c.sp_node, (out) => this.heap.api.sp_node_get(this.pack, index, out));
  }

  /** @internal */
  material(index: number): c.sp_material {
    return this.heap.get(c.sp_material, (out) => this.heap.api.sp_material_get(this.pack, index, out));
  }

  /** @internal */
  light(index: number): c.sp_light {
    return this.heap.get(c.sp_light, (out) => this.heap.api.sp_light_get(this.pack, index, out));
  }

  /** @internal A string of the pack's, decoded once. */
  text(at: number): string {
    let text = this.texts.get(at);
    if (text === undefined) this.texts.set(at, (text = this.heap.readText(at)));
    return text;
  }

  /** @internal */
  nodeName(index: number): string {
    return index === c.SP_NONE ? '' : (this.nodeNames[index] ??= this.text(this.node(index).name));
  }

  materialName(index: number): string {
    return index === c.SP_NONE ? '' : (this.materialNames[index] ??= this.text(this.material(index).name));
  }

  /** The vertices and indices that a batch's ranges refer to. Each call copies them. */
  geometry(set: GeometrySet): Geometry {
    const { heap } = this;
    const source = heap.get(c.sp_geometry, (out) => heap.api.sp_geometry_get(this.pack, set, out));
    const stream = <T>(type: new (buffer: ArrayBuffer) => T, at: number, stride: number) =>
      at ? new type(heap.copy(at, stride * source.vertex_count)) : null;
    return {
      indices: new Uint32Array(heap.copy(source.indices, 12 * source.triangle_count)),
      positions: stream(Float32Array, source.positions, 12) ?? new Float32Array(),
      normals: stream(Int16Array, source.normals, 8) ?? new Int16Array(),
      tangents: stream(Int16Array, source.tangents, 8),
      uvs: [stream(Float32Array, source.uvs[0], 8), stream(Float32Array, source.uvs[1], 8)],
      colors: stream(Uint16Array, source.colors, 8),
      light: stream(Uint32Array, source.light, c.sp_light_vertex.SIZE),
    };
  }

  /** @internal */
  dispose(): void {
    for (const at of this.owned.splice(0)) this.heap.blocks.free(at);
  }
}
