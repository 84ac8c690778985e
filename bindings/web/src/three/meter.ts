// Automatic exposure, from the light that falls on what a view sees. It casts rays and reads the baked
// light where they land, so it never waits for the GPU.

import { Vector3 } from 'three';

import * as c from '../native.js';
import type { World } from '../world.js';
import type { Lamps } from './lamps.js';

const RAYS_ACROSS = 10;
/** What a white surface shows under the typical light, and at most under that of the brightest tenth. */
export const TYPICAL_WHITE = 0.6;
const BRIGHTEST_WHITE = 4;
/** Shadows darker than this share of the bright parts count as no darker. */
const DEEPEST_SHADOW = 1 / 16;
/** When light is switched off the picture darkens by this power of the change, but by no more than this. */
const DARKENING = 0.35;
const MAX_DARKENING = 4;

function exposureFor(readings: number[]): number | null {
  const lux = readings.filter((value) => value > 0).sort((a, b) => a - b);
  if (lux.length === 0) return null;
  const bright = lux[Math.floor(0.9 * lux.length)];
  const darkest = lux[Math.floor(0.75 * lux.length)] * DEEPEST_SHADOW;
  const logarithms = lux.reduce((sum, value) => sum + Math.log(Math.min(Math.max(value, darkest), bright)), 0);
  return Math.PI * Math.min(TYPICAL_WHITE / Math.exp(logarithms / lux.length), BRIGHTEST_WHITE / bright);
}

function aim(ray: c.sp_ray, view: c.sp_view, across: number, down: number): void {
  const [eye, forward, up] = [view.eye, view.forward, view.up].map((vector) => new Vector3(...vector));
  const aside = forward.clone().cross(up).multiplyScalar(view.left + across * (view.right - view.left))
    .addScaledVector(up, view.top + down * (view.bottom - view.top));
  (view.orthographic ? eye : forward).add(aside);
  Object.assign(ray, { origin: eye, direction: forward, min_distance: 0, max_distance: Infinity });
}

/** Null if the view meets nothing that is lit, or nothing that rays can find yet. */
export function meter(world: World, view: c.sp_view, lamps: Lamps): number | null {
  const { heap } = world;
  const options = new c.sp_query_options(heap, world.options({ drawn: true }));
  options.skip_traits = c.SP_TRAIT_SKY | c.SP_TRAIT_BLENDED;
  const ray = heap.slot(c.sp_ray);
  const hit = heap.slot(c.sp_hit);
  const result = heap.vector([0, 0, 0]);
  const luxOn = (pack: number) => {
    const [r, g, b] = heap.api.sp_light_on_surface(pack, hit.at, result) === c.SP_OK ? heap.readVector(result) : [0, 0, 0];
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };

  const now: number[] = [];
  const compiled: number[] = [];
  for (let i = 0; i < RAYS_ACROSS ** 2; i++) {
    aim(ray, view, ((i % RAYS_ACROSS) + 0.5) / RAYS_ACROSS, (Math.floor(i / RAYS_ACROSS) + 0.5) / RAYS_ACROSS);
    const status = heap.api.sp_world_raycast(world.solid, ray.at, options.at, hit.at);
    if (status !== c.SP_OK || hit.triangle === c.SP_NONE) continue;
    const part = world.partOf(hit.placement);
    const point = new Vector3(...hit.position);
    const added = lamps.irradiance(point);
    hit.position = point.sub(new Vector3(...part.offset));
    now.push(luxOn(part.pack) + added);
    compiled.push(luxOn(part.compiled) + added);
  }
  const [adapted, usual] = [exposureFor(now), exposureFor(compiled)];
  if (!adapted || !usual) return adapted ?? usual;
  return adapted / Math.min(Math.max(adapted / usual, 1) ** DARKENING, MAX_DARKENING);
}

/** For when there is no reading: from the lightmap's typical light, or else the sky's. */
export function firstExposure(world: World, skyLight: number): number | null {
  const { heap } = world;
  const typical = [...world.parts.values()].map(({ pack }) =>
    heap.find(c.sp_lightmap, (out) => heap.api.sp_lightmap_get(pack, out))?.typical ?? 0);
  return exposureFor(typical) ?? exposureFor([skyLight]);
}
