import { type Camera, type Matrix4, Vector3 } from 'three';

import type { Heap } from '../heap.js';
import * as c from '../native.js';

/** The edges are read from the projection, so zoom, view offsets and headsets are followed. */
export function viewOf(heap: Heap, camera: Camera, packFromView: Matrix4, pixelHeight: number): c.sp_view {
  const e = camera.projectionMatrix.elements;
  const { near = 0, far = 0 } = camera as { near?: number; far?: number };
  const isParallel = e[11] === 0;
  const scale = packFromView.getMaxScaleOnAxis();
  const edge = (side: number, axis: 0 | 1) =>
    (isParallel ? scale * (side - e[12 + axis]) : side + e[8 + axis]) / e[5 * axis];
  // A parallel view starts at its eye, and three.js lets its near plane lie behind the camera.
  const start = isParallel ? near : 0;
  return Object.assign(heap.slot(c.sp_view), {
    eye: new Vector3(0, 0, -start).applyMatrix4(packFromView),
    forward: new Vector3(0, 0, -1).transformDirection(packFromView),
    up: new Vector3(0, 1, 0).transformDirection(packFromView),
    left: edge(-1, 0),
    right: edge(1, 0),
    bottom: edge(-1, 1),
    top: edge(1, 1),
    near_distance: scale * (near - start),
    far_distance: Number.isFinite(far) ? scale * (far - start) : 0,
    pixel_height: Math.max(pixelHeight, 1),
    orthographic: Number(isParallel),
  });
}
