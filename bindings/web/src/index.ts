// Scenepack's runtime for browsers, workers and Node. docs/web.md is its manual.

export type { Character, CharacterOptions, TickReport, Touch } from './character.js';
export type { Batch, DrawList, View } from './cull.js';
export { type ErrorCode, ScenepackError } from './error.js';
export { type FetchOptions, fetchPack, type OpenOptions, openPack } from './open.js';
export type { Pack } from './pack.js';
export type { Geometry, GeometrySet, Part } from './part.js';
export type { Sensor, TriggerEvents } from './sensor.js';
export type { TileNeeds, Tiles } from './tiles.js';
export type {
  Box, Contact, Hit, LightGroup, NodeKey, QueryOptions, RayOptions, SceneCamera, SceneNode, Shape, Vec3, VectorLike,
} from './types.js';
