// The uniforms that a whole level shares: its exposure, sky and fog.
//
// Fog takes its colour from the haze, a small cube map of the sky's median colour around each direction.
// Unlike a mean, a median ignores the sun, which would otherwise glow through hills.

import {
  CubeTexture, DataTexture, DataUtils, HalfFloatType, LinearFilter, MathUtils, Matrix4, type PixelFormat, RGBAFormat,
  RGBFormat, type TextureDataType, UnsignedInt5999Type, Vector2, Vector3,
} from 'three';

import * as c from '../native.js';
import type { Part } from '../part.js';

const HAZE_SIDE = 8;
const HAZE_SAMPLES = 25;
/** The slope, from a texel's direction, of its farthest sample; and the least slope above the horizon. */
const HAZE_SPREAD = 0.3;
const HAZE_LOWEST = 0.03;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

function makeCube(texels: Uint32Array | Uint16Array, side: number, format: PixelFormat, type: TextureDataType): CubeTexture {
  const length = texels.length / 6;
  const faces = Array.from({ length: 6 }, (_, i) =>
    new DataTexture(texels.subarray(i * length, (i + 1) * length), side, side, format, type));
  return Object.assign(new CubeTexture(faces), {
    format, type, minFilter: LinearFilter, generateMipmaps: false, needsUpdate: true,
  });
}

function hazeToward({ heap, pack }: Part, direction: Vector3): Vector3 {
  const level = direction.clone().setY(Math.max(direction.y, 0)).normalize();
  const across = new Vector3(-level.z, 0, level.x).normalize();
  const along = level.clone().cross(across);
  const samples = Array.from({ length: HAZE_SAMPLES }, (_, i) => {
    const radius = HAZE_SPREAD * Math.sqrt(i / HAZE_SAMPLES);
    const sample = level.clone()
      .addScaledVector(across, radius * Math.cos(GOLDEN_ANGLE * i))
      .addScaledVector(along, radius * Math.sin(GOLDEN_ANGLE * i));
    const radiance = heap.vector([0, 0, 0], 1);
    heap.api.sp_sky_radiance(pack, heap.vector(sample.setY(Math.max(sample.y, HAZE_LOWEST))), radiance);
    return new Vector3(...heap.readVector(radiance));
  }).sort((a, b) => a.manhattanLength() - b.manhattanLength());
  const skipped = HAZE_SAMPLES >> 2;
  return mean(samples.slice(skipped, -skipped));
}

function mean(colors: Vector3[]): Vector3 {
  return colors.reduce((sum, color) => sum.add(color), new Vector3()).divideScalar(colors.length);
}

/** Below the horizon it fades to the horizon's mean, since fog is lit from above. */
function hazeTexels(part: Part): Vector3[] {
  const below = mean(Array.from({ length: HAZE_SAMPLES }, (_, i) =>
    hazeToward(part, new Vector3(Math.cos(GOLDEN_ANGLE * i), 0, Math.sin(GOLDEN_ANGLE * i)))));
  return Array.from({ length: 6 * HAZE_SIDE ** 2 }, (_, i) => {
    const [s, t] = [i, Math.floor(i / HAZE_SIDE)].map((place) => (2 * (place % HAZE_SIDE) + 1) / HAZE_SIDE - 1);
    const faces = [[1, -t, -s], [-1, -t, s], [s, 1, t], [s, -1, -t], [s, -t, 1], [-s, -t, -1]];
    const direction = new Vector3(...faces[Math.floor(i / HAZE_SIDE ** 2)]).normalize();
    return hazeToward(part, direction).lerp(below, MathUtils.clamp(-2 * direction.y, 0, 1));
  });
}


export class Atmosphere {
  readonly uniforms = {
    spPackFromView: { value: new Matrix4() },
    spExposure: { value: 1 },
    spFill: { value: 0 },
    spSky: { value: null as CubeTexture | null },
    spSkyScale: { value: 0 },
    spSkyTurn: { value: new Vector2(1, 0) },
    spHaze: { value: null as CubeTexture | null },
    spHazeScale: { value: 0 },
    spFogKind: { value: c.SP_FOG_NONE },
    spFogSpan: { value: new Vector2() },
    spFogDensity: { value: new Vector3() },
    spFogRows: { value: new Float32Array(2 * c.SP_MAX_FOG_ROWS) },
    spFogRowCount: { value: 0 },
  };

  /** The open sky's mean irradiance, in lux. */
  skyLight = 0;
  private rotation = 0;
  private source: { part: Part; revision: number } | null = null;

  get hasFog(): boolean {
    return this.uniforms.spFogKind.value !== c.SP_FOG_NONE;
  }

  get hasSky(): boolean {
    return this.uniforms.spSky.value !== null;
  }

  /** `part` is the lone pack, or the index. */
  update(part: Part, seconds: number): void {
    const revision = part.revisions.sky;
    if (part !== this.source?.part || revision !== this.source.revision) {
      this.dispose();
      this.source = { part, revision };
      this.readSky(part);
      this.readFog(part);
    }
    const angle = MathUtils.degToRad(this.rotation * seconds);
    this.uniforms.spSkyTurn.value.set(Math.cos(angle), Math.sin(angle));
  }

  private readSky({ heap, pack }: Part): void {
    const sky = heap.find(c.sp_sky, (out) => heap.api.sp_sky_get(pack, out));
    this.skyLight = sky ? Math.max(...sky.light.terms.subarray(0, 3)) : 0;
    this.uniforms.spSkyScale.value = sky?.scale ?? 0;
    if (!sky) return;
    const texels = new Uint32Array(heap.copy(sky.texels, 4 * 6 * sky.side ** 2));
    this.uniforms.spSky.value = makeCube(texels, sky.side, RGBFormat, UnsignedInt5999Type);
  }

  private readFog(part: Part): void {
    const { heap, pack } = part;
    const { uniforms } = this;
    const air = heap.get(c.sp_atmosphere, (out) => heap.api.sp_atmosphere_get(pack, out));
    this.rotation = air.sky_rotation;
    uniforms.spFogKind.value = air.fog;
    uniforms.spFogSpan.value.set(air.start, air.end);
    uniforms.spFogDensity.value.set(air.density, air.fog === c.SP_FOG_HEIGHT ? 1 / air.falloff : 0, air.height);
    if (!this.hasFog) return;
    if (air.fog === c.SP_FOG_TABLE) {
      const count = heap.scratch('count', 4);
      const rows = heap.word((out) => heap.api.sp_fog_table_get(pack, out, count));
      uniforms.spFogRowCount.value = Math.min(heap.u32[count >> 2], c.SP_MAX_FOG_ROWS);
      uniforms.spFogRows.value.set(new Float32Array(heap.copy(rows, 8 * uniforms.spFogRowCount.value)));
    }

    const isPlain = air.flags & c.SP_FOG_OWN_COLOR;
    const colors = isPlain ? Array<Vector3>(6).fill(new Vector3().fromArray(air.color)) : hazeTexels(part);
    const scale = Math.max(...colors.map((color) => color.length()), Number.MIN_VALUE);
    const texels = colors.flatMap((color) => [...color, 0].map((value) => DataUtils.toHalfFloat(value / scale)));
    uniforms.spHaze.value = makeCube(new Uint16Array(texels), isPlain ? 1 : HAZE_SIDE, RGBAFormat, HalfFloatType);
    uniforms.spHazeScale.value = scale;
  }

  dispose(): void {
    for (const uniform of [this.uniforms.spSky, this.uniforms.spHaze]) {
      uniform.value?.dispose();
      uniform.value = null;
    }
    this.source = null;
  }
}
