// Look-ups in a part's light probes and reflection probes. Points are in the part's own space.

import type { Box3, Matrix4 } from 'three';

import * as c from '../native.js';
import { setTransform } from '../nodes.js';
import type { Part } from '../part.js';
import type { Vec3, VectorLike } from '../types.js';

/** A set of reflection probes with none in it. */
export const NO_REFLECTIONS = 0xffffffff;

export function lightAt(part: Part, point: VectorLike, skipInstance = c.SP_NONE): c.sp_harmonics {
  const { heap, pack } = part;
  return heap.get(c.sp_harmonics, (out) => heap.api.sp_light_at_point(pack, heap.vector(point), skipInstance, out));
}

export function reflectionsAt(part: Part, point: VectorLike, skipInstance = c.SP_NONE): number {
  const { heap, pack } = part;
  return heap.word((out) => heap.api.sp_reflection_set_at(pack, heap.vector(point), skipInstance, out));
}

/** Where an object takes its light: its middle, or a point in the open if that is in a wall or a floor. */
export function lightPoint(part: Part, bounds: Box3, matrix: Matrix4, skipInstance = c.SP_NONE): Vec3 {
  const { heap, pack } = part;
  const box = Object.assign(heap.slot(c.sp_box), { low: bounds.min, high: bounds.max });
  const transform = heap.slot(c.sp_transform);
  setTransform(transform, matrix.elements);
  const grid = heap.slot(c.sp_light_grid);
  const status = heap.api.sp_light_grid_make(pack, box.at, transform.at, skipInstance, 1, grid.at);
  // Empty bounds, or a matrix that is not finite, draw nothing, so any point will do.
  return status === c.SP_OK ? heap.readVector(grid.points(0).at) : [0, 0, 0];
}
