// Draws the heightfield: one grid, instanced for each patch that the runtime selects. The vertex shader
// fetches the heights from a texture.

import {
  BufferAttribute, DataTexture, InstancedBufferGeometry, InstancedInterleavedBuffer, InterleavedBufferAttribute, Mesh,
  RedIntegerFormat, Sphere, type Texture, UnsignedIntType, UnsignedShortType, Vector2, Vector3, Vector4,
} from 'three';

import * as c from '../native.js';
import type { Part } from '../part.js';
import type { World } from '../world.js';
import type { Materials } from './materials.js';
import type { Uniforms } from './shading.js';
import { TABLE_WIDTH } from './table.js';

const CELLS = c.SP_TERRAIN_PATCH_CELLS;
const PATCH_WORDS = c.sp_terrain_patch.SIZE / 4;

function makeGrid(capacity: number): { geometry: InstancedBufferGeometry; patches: InstancedInterleavedBuffer } {
  const row = CELLS + 1;
  const positions = Array.from({ length: row * row }, (_, i) => [i % row, 0, Math.floor(i / row)]).flat();
  const indices = Array.from({ length: CELLS * CELLS }, (_, i) =>
    [0, row, row + 1, 0, row + 1, 1].map((corner) => i + Math.floor(i / CELLS) + corner)).flat();
  const patches = new InstancedInterleavedBuffer(new Uint32Array(PATCH_WORDS * capacity), PATCH_WORDS);
  const geometry = new InstancedBufferGeometry();
  geometry.setIndex(indices);
  geometry.setAttribute('position', new BufferAttribute(new Float32Array(positions), 3));
  // The shader makes its own, but without this attribute three.js would shade each triangle flat.
  geometry.setAttribute('normal', geometry.getAttribute('position'));
  geometry.setAttribute('spPatch', new InterleavedBufferAttribute(patches, 4, 0));
  geometry.setAttribute('spDetail', new InterleavedBufferAttribute(patches, 4, c.sp_terrain_patch.OFFSETS.detail / 4));
  geometry.boundingSphere = new Sphere();
  return { geometry, patches };
}

export class Terrain {
  readonly mesh: Mesh<InstancedBufferGeometry>;
  private grid = makeGrid(64);
  private readonly textures: Texture[] = [];

  constructor(private readonly part: Part, source: c.sp_terrain, record: number, materials: Materials) {
    const { columns, rows } = source;
    const { material, flags: traits } = source.traits;
    const heights = new Uint16Array(part.heap.copy(source.heights, 2 * columns * rows));
    const texture = Object.assign(new DataTexture(heights, columns, rows, RedIntegerFormat, UnsignedShortType), {
      internalFormat: 'R16UI',
    });
    const tiles = this.makeLightTiles();
    const uniforms = {
      spHeights: { value: this.keep(texture) },
      spTerrainCorner: { value: new Vector3(...source.corner) },
      spTerrainScale: { value: new Vector3(...source.scale) },
      spTerrainRecord: { value: record },
      ...tiles,
    };
    const terrain = { uniforms, defines: { SP_TERRAIN: true, SP_LIGHT_TILES: tiles !== null } };
    this.mesh = new Mesh(this.grid.geometry, materials.get({
      material, traits: traits & ~c.SP_TRAIT_SKY, mirrored: false, fades: false, hasColors: false, terrain,
    }));
    this.mesh.matrix.makeTranslation(...part.offset);
  }

  private keep(texture: Texture): Texture {
    texture.needsUpdate = true;
    this.textures.push(texture);
    return texture;
  }

  private makeLightTiles(): Uniforms | null {
    const { heap, pack } = this.part;
    const light = heap.find(c.sp_terrain_light, (out) => heap.api.sp_terrain_light_get(pack, out));
    if (!light) return null;
    const height = Math.ceil(light.node_count / TABLE_WIDTH);
    const nodes = new Uint32Array(TABLE_WIDTH * height);
    nodes.set(new Uint32Array(heap.copy(light.nodes, 4 * light.node_count)));
    const region = heap.get(c.sp_light_region, (out) => heap.api.sp_light_region_get(pack, c.SP_TERRAIN, out));
    return {
      spLightTiles: { value: this.keep(new DataTexture(nodes, TABLE_WIDTH, height, RedIntegerFormat, UnsignedIntType)) },
      spLightTileSize: { value: new Vector4(light.columns, light.rows, light.depth, light.node_count) },
      spLightTileOffset: { value: new Vector2().fromArray(region.offset) },
    };
  }

  /** Returns the number of triangles. */
  select(world: World, view: c.sp_view, options: c.sp_cull_options): number {
    const { heap } = world;
    const patches = heap.list(c.sp_terrain_patch, (...list) =>
      heap.api.sp_world_terrain_select(world.solid, world.placementOf(this.part), view.at, options.at, ...list));
    if (patches.length > this.grid.patches.count) {
      this.grid.geometry.dispose();
      this.grid = makeGrid(2 * patches.length);
      this.mesh.geometry = this.grid.geometry;
    }
    if (patches.length > 0) {
      const first = patches[0].at >> 2;
      this.grid.patches.set(heap.u32.subarray(first, first + PATCH_WORDS * patches.length), 0).needsUpdate = true;
    }
    this.grid.geometry.instanceCount = patches.length;
    return 2 * CELLS * CELLS * patches.length;
  }

  dispose(): void {
    this.grid.geometry.dispose();
    for (const texture of this.textures) texture.dispose();
  }
}
