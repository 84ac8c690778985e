// The plain values that the API takes and gives. Lengths are metres, and +Y is up.

export type Vec3 = [number, number, number];

/** Three numbers, or anything with `x`, `y` and `z`, such as three.js's Vector3. */
export type VectorLike = ArrayLike<number> | { readonly x: number; readonly y: number; readonly z: number };

export interface Box {
  low: Vec3;
  high: Vec3;
}

export type Shape =
  | { center: VectorLike; radius: number }
  /** A capsule; `a` and `b` are the centres of its round ends. */
  | { a: VectorLike; b: VectorLike; radius: number }
  | { low: VectorLike; high: VectorLike };

export interface QueryOptions {
  /** Meet what is drawn, in place of what is solid. */
  drawn?: boolean;
  /** Pass through the backs of triangles. */
  skipBacks?: boolean;
  /** Collision layers, a bit each. By default all. */
  layers?: number;
}

export interface RayOptions extends QueryOptions {
  maxDistance?: number;
}

export interface Hit {
  distance: number;
  position: Vec3;
  /** Of the triangle's front, whichever side was met. */
  normal: Vec3;
  /** It was met from behind. */
  back: boolean;
  /** The name of the node that the triangle came from. */
  node: string;
  /** The material's name. */
  material: string;
  /** The surface type, such as "gravel", or "". */
  surface: string;
  /** In a tiled world, the numbers are those within one tile. */
  nodeIndex: number;
  triangle: number;
}

export interface Contact extends Hit {
  /** The way to push the shape off. Unlike `normal` it rounds edges. */
  push: Vec3;
  /** The share of a sweep's move that was free. */
  fraction: number;
  /** How far the shape must go along `push` to leave the triangle. */
  depth: number;
}

/** A node's name, which stands for every node of that name, or its index. */
export type NodeKey = string | number;

export interface SceneNode {
  index: number;
  name: string;
  /** An index, or null for a root. */
  parent: number | null;
  movable: boolean;
  door: boolean;
  /** As compiled, relative to its parent: 16 numbers, column by column. */
  local: number[];
  world: number[];
  /** The custom properties that the artist put on it. */
  properties: Map<string, unknown>;
}

export interface SceneCamera {
  name: string;
  position: Vec3;
  direction: Vec3;
  up: Vec3;
  /** Vertical, in degrees; 0 for an orthographic camera. */
  fov: number;
}

export interface LightGroup {
  name: string;
  /** On its red, green and blue. */
  factor: Vec3;
}

export function toVec3(vector: VectorLike): Vec3 {
  return 'x' in vector ? [vector.x, vector.y, vector.z] : [vector[0], vector[1], vector[2]];
}
