// Views and draw lists.

import type { Heap } from './heap.js';
import * as c from './native.js';
import { toMatrix } from './nodes.js';
import type { GeometrySet, Part } from './part.js';
import type { VectorLike } from './types.js';
import type { World } from './world.js';

export interface View {
  eye: VectorLike;
  target: VectorLike;
  /** By default +Y. */
  up?: VectorLike;
  /** Vertical, in degrees; by default 60. */
  fov?: number;
  /** Of the picture, in pixels. */
  width: number;
  height: number;
  /** The error that a level of detail may show, in pixels; by default 1. 0 is full detail. */
  pixelError?: number;
}

/** One render state. Draw each of its ranges for each of its instances. */
export interface Batch {
  part: Part;
  geometry: GeometrySet;
  material: number;
  /** The runtime's SP_TRAIT_* bits. */
  traits: number;
  /** Its instances turn the winding round. */
  mirrored: boolean;
  /** Of detail; 0 is the finest. */
  level: number;
  /** A first triangle and a count, for each range. */
  ranges: Uint32Array;
  instances: { instance: number; matrix: number[] }[];
}

export interface DrawList {
  /** From `firstBlended` on they are blended, and in back-to-front order. */
  batches: Batch[];
  firstBlended: number;
  /** In the batches, with instances expanded. */
  triangleCount: number;
}

/** @internal */
export function makeView(heap: Heap, { eye, target, up = [0, 1, 0], fov = 60, width, height }: View): c.sp_view {
  return heap.get(c.sp_view, (out) => {
    const vectors = [heap.vector(eye), heap.vector(target, 1), heap.vector(up, 2)] as const;
    heap.api.sp_view_perspective(out, ...vectors, fov, width, height);
  });
}

/** @internal Without hysteresis or fades, so it leaves the parts' histories alone. */
export function makeLodView(view: c.sp_view, pixelError = 1): c.sp_lod_view {
  const { heap } = view;
  const lod = heap.get(c.sp_lod_view, (out) => heap.api.sp_view_lod(out, view.at));
  return Object.assign(lod, { pixel_error: pixelError, hysteresis: 0, fade_seconds: 0 });
}

/** @internal */
export function makeCullOptions(lod: c.sp_lod_view): c.sp_cull_options {
  return Object.assign(lod.heap.get(c.sp_cull_options, lod.heap.api.sp_cull_defaults), { lod: lod.at });
}

/** @internal The list lasts until the next call. */
export function cull(world: World, view: c.sp_view, options: c.sp_cull_options): c.sp_draw_list {
  const { heap, solid } = world;
  const list = heap.slot(c.sp_draw_list);
  const size = heap.api.sp_world_cull_scratch_size(solid);
  const run = () => heap.api.sp_world_cull(solid, view.at, options.at, heap.scratch('cull', size), size, list.at);
  let status = run();
  if (status === c.SP_ERR_FULL) {
    list.batch_capacity = Math.max(list.batch_capacity, 2 * list.batch_count);
    list.range_capacity = Math.max(list.range_capacity, 2 * list.range_count);
    list.instance_capacity = Math.max(list.instance_capacity, 2 * list.instance_count);
    list.batches = heap.scratch('batches', list.batch_capacity * c.sp_batch.SIZE);
    list.ranges = heap.scratch('ranges', list.range_capacity * c.sp_draw_range.SIZE);
    list.instances = heap.scratch('instances', list.instance_capacity * c.sp_draw_instance.SIZE);
    status = run();
  }
  heap.check(status);
  return list;
}

/** @internal */
export function batchesOf(list: c.sp_draw_list): c.sp_batch[] {
  return Array.from({ length: list.batch_count }, (_, i) =>
    new c.sp_batch(list.heap, list.batches + i * c.sp_batch.SIZE));
}

/** @internal */
export function instanceOf(list: c.sp_draw_list, batch: c.sp_batch, index: number): c.sp_draw_instance {
  const at = list.instances + (batch.first_instance + index) * c.sp_draw_instance.SIZE;
  return new c.sp_draw_instance(list.heap, at);
}

/** @internal */
export function rangesOf(list: c.sp_draw_list, batch: c.sp_batch): Uint32Array {
  const { SIZE } = c.sp_draw_range;
  return new Uint32Array(list.heap.copy(list.ranges + batch.first_range * SIZE, batch.range_count * SIZE));
}

/** @internal */
export function readDrawList(world: World, list: c.sp_draw_list): DrawList {
  const batches = batchesOf(list).map((batch): Batch => ({
    part: world.partOf(instanceOf(list, batch, 0).placement),
    geometry: batch.geometry as GeometrySet,
    material: batch.material,
    traits: batch.traits,
    mirrored: batch.mirrored !== 0,
    level: batch.level,
    ranges: rangesOf(list, batch),
    instances: Array.from({ length: batch.instance_count }, (_, i) => {
      const { instance, transform } = instanceOf(list, batch, i);
      return { instance, matrix: toMatrix(transform) };
    }),
  }));
  return { batches, firstBlended: list.first_blended, triangleCount: list.counts.drawn };
}
