// Reads the scene graph, and converts between the runtime's transforms and 4 by 4 matrices.

import * as c from './native.js';
import type { Part } from './part.js';
import type { NodeKey, SceneCamera, SceneNode } from './types.js';

export function toMatrix({ m }: c.sp_transform): number[] {
  return [m[0], m[4], m[8], 0, m[1], m[5], m[9], 0, m[2], m[6], m[10], 0, m[3], m[7], m[11], 1];
}

export function setTransform({ m }: c.sp_transform, matrix: ArrayLike<number>): void {
  for (let i = 0; i < m.length; i++) m[i] = matrix[4 * (i % 4) + (i >> 2)];
}

export function findNodes(part: Part, key: NodeKey): number[] {
  if (typeof key === 'number') return [key];
  const { heap } = part;
  const found: number[] = [];
  for (let start = 0; ; ) {
    const index = heap.api.sp_node_find(part.pack, heap.text(key), start) >>> 0;
    if (index === c.SP_NONE) return found;
    found.push(index);
    start = index + 1;
  }
}

function valueOf(property: c.sp_property): unknown {
  if (property.type === c.SP_PROPERTY_BOOLEAN) return property.number !== 0;
  if (property.type === c.SP_PROPERTY_NUMBER) return property.number;
  const text = property.heap.readText(property.text);
  return property.type === c.SP_PROPERTY_JSON ? JSON.parse(text) : text;
}

export function readNode(part: Part, index: number): SceneNode {
  const { heap } = part;
  const node = part.node(index);
  const properties = new Map<string, unknown>();
  for (let i = 0; i < node.property_count; i++) {
    const property = heap.get(c.sp_property, (out) => heap.api.sp_property_get(part.pack, index, i, out));
    properties.set(part.text(property.name), valueOf(property));
  }
  const world = toMatrix(node.world);
  part.offset.forEach((offset, axis) => (world[12 + axis] += offset));
  return {
    index,
    name: part.text(node.name),
    parent: node.parent === c.SP_NONE ? null : node.parent,
    movable: (node.flags & c.SP_NODE_MOVABLE) !== 0,
    door: (node.flags & c.SP_NODE_DOOR) !== 0,
    local: toMatrix(node.local),
    world,
    properties,
  };
}

export function readCamera(part: Part, index: number): SceneCamera {
  const { heap } = part;
  const { name, position, direction, up, fov } = heap.get(c.sp_camera, (out) =>
    heap.api.sp_camera_get(part.pack, index, out));
  return { name: part.text(name), position, direction, up, fov };
}
