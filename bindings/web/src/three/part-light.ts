// A part's lightmap, reflection probes and shadow masks as textures, kept up with its light groups.

import {
  ByteType, DataArrayTexture, LinearFilter, NearestFilter, type PixelFormat, RedFormat, RedIntegerFormat, RGBAFormat,
  RGBFormat, type Texture, type TextureDataType, type TypedArray, UnsignedByteType, UnsignedInt5999Type,
  UnsignedIntType, Vector2, Vector3,
} from 'three';

import * as c from '../native.js';
import type { Part } from '../part.js';
import { packLamp } from './lamps.js';
import { LAMP_TEXELS, PROBE_TEXELS, TABLE_LAMPS, TABLE_PROBES } from './layout.js';
import { Table } from './table.js';

type Size = readonly [width: number, height: number, layers: number];

export class PartLight {
  readonly uniforms = {
    spOffset: { value: new Vector3() },
    spTable: { value: null as Texture | null },
    spLightmap: { value: null as DataArrayTexture | null },
    spDirections: { value: null as DataArrayTexture | null },
    spReflections: { value: null as DataArrayTexture | null },
    spReflectionSize: { value: new Vector2() },
    spReflectionSets: { value: null as DataArrayTexture | null },
    spMasks: { value: null as DataArrayTexture | null },
    spMaskSets: { value: null as DataArrayTexture | null },
  };

  private readonly table: Table;
  private readonly textures: Texture[] = [];
  private readonly pages: Size | null;
  private readonly maskSetCount: number;
  private readonly probeRevisions: number[] = [];
  private revision: number;

  constructor(private readonly part: Part) {
    const { heap } = part;
    const { uniforms } = this;
    this.maskSetCount = this.masks?.set_count ?? 0;
    this.table = new Table(TABLE_LAMPS + LAMP_TEXELS * c.SP_MAX_SHADOW_CHANNELS * this.maskSetCount);
    this.textures.push((uniforms.spTable.value = this.table.texture));
    uniforms.spOffset.value.fromArray(part.offset);

    const map = this.lightmap;
    this.pages = map && [map.width, map.height, map.page_count];
    if (map && this.pages) {
      const size = 4 * this.texelCount;
      const texels = new Uint32Array(heap.copy(map.texels, size));
      uniforms.spLightmap.value = this.makeTexture(texels, this.pages, RGBFormat, UnsignedInt5999Type);
      if (map.directions) {
        const directions = new Int8Array(heap.copy(map.directions, size));
        uniforms.spDirections.value = this.makeTexture(directions, this.pages, RGBAFormat, ByteType);
        uniforms.spDirections.value.internalFormat = 'RGBA8_SNORM';
      }
    }
    this.revision = part.revisions.latest;
    this.makeReflections();
    this.fillTable();
  }

  get hasDirections(): boolean {
    return this.uniforms.spDirections.value !== null;
  }

  get hasReflections(): boolean {
    return this.uniforms.spReflections.value !== null;
  }

  private get lightmap(): c.sp_lightmap | null {
    const { heap, pack } = this.part;
    return heap.find(c.sp_lightmap, (out) => heap.api.sp_lightmap_get(pack, out));
  }

  private get masks(): c.sp_shadow_masks | null {
    const { heap, pack } = this.part;
    return heap.find(c.sp_shadow_masks, (out) => heap.api.sp_shadow_masks_get(pack, out));
  }

  private get reflections(): c.sp_reflections | null {
    const { heap, pack } = this.part;
    return heap.find(c.sp_reflections, (out) => heap.api.sp_reflections_get(pack, out));
  }

  private get texelCount(): number {
    return this.pages?.reduce((product, side) => product * side) ?? 0;
  }

  private makeTexture(data: TypedArray, size: Size, format: PixelFormat, type: TextureDataType): DataArrayTexture {
    const texture = Object.assign(new DataArrayTexture(data, ...size), { format, type, needsUpdate: true });
    texture.minFilter = texture.magFilter = format === RedIntegerFormat ? NearestFilter : LinearFilter;
    this.textures.push(texture);
    return texture;
  }

  // ---- What only glossy materials need, and so is made when the first one is drawn ----

  /** False if the part has none. */
  prepareReflectionSets(): boolean {
    if (!this.pages || this.uniforms.spReflectionSets.value) return this.pages !== null;
    const { heap, pack } = this.part;
    const [width, height, pageCount] = this.pages;
    const count = width * height;
    const sets = new Uint32Array(this.texelCount);
    const page = heap.scratch('texels', 4 * count);
    for (let i = 0; i < pageCount; i++) {
      heap.check(heap.api.sp_reflection_page_fill(pack, i, page, count));
      sets.set(heap.u32.subarray(page >> 2, (page >> 2) + count), i * count);
    }
    this.uniforms.spReflectionSets.value = this.makeTexture(sets, this.pages, RedIntegerFormat, UnsignedIntType);
    return true;
  }

  prepareMasks(): boolean {
    const { masks, pages, uniforms, texelCount } = this;
    if (!masks || !pages) return false;
    if (uniforms.spMasks.value) return true;
    const { heap, texels, channel_count: channelCount, set_indices: indices, index_size: indexSize } = masks;

    // A texture with fewer channels reads as 0, 0 and 1 in the rest, whose lamps are black.
    const stride = channelCount === 1 ? 1 : c.SP_MAX_SHADOW_CHANNELS;
    const shares = new Uint8Array(stride * texelCount);
    for (let channel = 0; channel < channelCount; channel++) {
      for (let i = 0; i < texelCount; i++) shares[stride * i + channel] = heap.u8[texels + channelCount * i + channel];
    }
    uniforms.spMasks.value = this.makeTexture(shares, pages, stride === 1 ? RedFormat : RGBAFormat, UnsignedByteType);

    const stored = heap.copy(indices, indexSize * texelCount);
    if (indexSize === 1) {
      uniforms.spMaskSets.value = this.makeTexture(new Uint8Array(stored), pages, RedIntegerFormat, UnsignedByteType);
    } else {
      const sets = indexSize === 2 ? Uint32Array.from(new Uint16Array(stored)) : new Uint32Array(stored);
      uniforms.spMaskSets.value = indices
        ? this.makeTexture(sets, pages, RedIntegerFormat, UnsignedIntType)
        : this.makeTexture(new Uint32Array(1), [1, 1, 1], RedIntegerFormat, UnsignedIntType);
    }
    return true;
  }

  // ---- Reflection probes ----

  /** three.js uploads no mips of an array texture, so the coarser levels stand in a column beside level 0. */
  private makeReflections(): void {
    const { reflections } = this;
    if (!reflections) return;
    const { side, probe_count: count } = reflections;
    const size = [1.5 * side, side, count] as const;
    const texels = new Uint32Array(size[0] * side * count);
    this.uniforms.spReflections.value = this.makeTexture(texels, size, RGBFormat, UnsignedInt5999Type);
    this.uniforms.spReflectionSize.value.set(side, reflections.mip_count - 1);
    for (let i = 0; i < count; i++) this.relightProbe(reflections, i);
  }

  private relightProbe(reflections: c.sp_reflections, probe: number): void {
    const { heap, pack } = this.part;
    const texture = this.uniforms.spReflections.value;
    const revision = heap.api.sp_reflection_probe_revision(pack, probe);
    if (!texture || revision === this.probeRevisions[probe]) return;
    this.probeRevisions[probe] = revision;

    const { side, probe_texel_count: count } = reflections;
    const record = heap.get(c.sp_reflection_probe, (out) => heap.api.sp_reflection_probe_get(pack, probe, out));
    const relit = heap.scratch('texels', 4 * count);
    const scale = record.at + c.sp_reflection_probe.OFFSETS.scale;
    heap.check(heap.api.sp_reflection_probe_relight(pack, probe, relit, count, scale));
    this.table.set(TABLE_PROBES + PROBE_TEXELS * probe, new Float32Array(heap.copy(record.at, 16 * PROBE_TEXELS)));

    const texels = texture.image.data as Uint32Array;
    for (let level = 0, from = relit >> 2; level < reflections.mip_count; level++) {
      const width = side >> level;
      const [x, y] = level === 0 ? [0, 0] : [side, side - 2 * width];
      for (let row = 0; row < width; row++, from += width) {
        texels.set(heap.u32.subarray(from, from + width), (probe * side + y + row) * 1.5 * side + x);
      }
    }
    texture.needsUpdate = true;
  }

  // ---- Following the light ----

  private fillTable(): void {
    const { part, table } = this;
    const { heap, pack } = part;
    for (let page = 0; page < (this.pages?.[2] ?? 0); page++) table.set(page, [heap.api.sp_lightmap_scale(pack, page)]);

    const channels = heap.scratch('channels', c.SP_MAX_SHADOW_CHANNELS * c.sp_shadow_channel.SIZE);
    for (let set = 0; set < this.maskSetCount; set++) {
      heap.check(heap.api.sp_shadow_set_get(pack, set, channels));
      for (let i = 0; i < c.SP_MAX_SHADOW_CHANNELS; i++) {
        const { light, doors } = new c.sp_shadow_channel(heap, channels + i * c.sp_shadow_channel.SIZE);
        if (light === c.SP_NONE) continue;
        const openness = doors.reduce((share, door) => share * heap.api.sp_door_openness(pack, door), 1);
        table.set(TABLE_LAMPS + LAMP_TEXELS * (c.SP_MAX_SHADOW_CHANNELS * set + i), packLamp(part.light(light), openness));
      }
    }
  }

  private copyChangedPages(): void {
    const { heap, lighting } = this.part;
    const map = this.lightmap;
    if (!map) return;
    const rectangles = heap.list(c.sp_light_rectangle, (...list) =>
      heap.api.sp_lighting_changed_rectangles(lighting, BigInt(this.revision), ...list));
    const size = 4 * map.width * map.height;
    const { spLightmap, spDirections } = this.uniforms;
    for (const page of new Set(rectangles.map((rectangle) => rectangle.page))) {
      for (const [texture, at] of [[spLightmap.value, map.texels], [spDirections.value, map.directions]] as const) {
        if (!texture?.image.data) continue;
        new Uint8Array(texture.image.data.buffer).set(heap.bytes(at + page * size, size), page * size);
        texture.needsUpdate = true;
      }
    }
  }

  relight(): void {
    const { latest } = this.part.revisions;
    if (latest === this.revision) return;
    this.copyChangedPages();
    this.fillTable();
    const { reflections } = this;
    for (let i = 0; reflections && i < reflections.probe_count; i++) this.relightProbe(reflections, i);
    this.revision = latest;
  }

  dispose(): void {
    for (const texture of this.textures) texture.dispose();
  }
}
