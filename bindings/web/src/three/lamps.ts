// The pack's lamps: the baked ones as records for highlights, and the others as three.js lights.

import { DirectionalLight, Group, MathUtils, Matrix4, PointLight, SpotLight, Vector3 } from 'three';

import * as c from '../native.js';
import { toMatrix } from '../nodes.js';
import type { Part } from '../part.js';

/** As in sp_light_incident: no lamp is nearer, in metres, and no spot's edge is sharper, in cosine. */
const MIN_DISTANCE = 0.01;
const MIN_CONE_GAP = 1e-4;
/** Each costs every pixel, so only those that matter most to the eye are added. */
const MAX_LIGHTS = 8;

/** The four texels that spAddHighlights reads. */
export function packLamp(light: c.sp_light, share: number): number[] {
  const { type, direction, range } = light;
  const isSun = type === c.SP_LIGHT_SUN;
  const intensity = light.bake === c.SP_BAKE_ALL ? share * light.intensity : 0;
  let cone = type === c.SP_LIGHT_AREA ? [1, 0] : [0, 1];
  if (type === c.SP_LIGHT_SPOT) {
    const [inner, outer] = [light.inner, light.outer].map((angle) => Math.cos(MathUtils.degToRad(angle)));
    const scale = 1 / Math.max(inner - outer, MIN_CONE_GAP);
    cone = [scale, -outer * scale];
  }
  const radius = type === c.SP_LIGHT_AREA ? Math.sqrt((light.size[0] * light.size[1]) / Math.PI) : light.radius;
  return [
    ...(isSun ? [...direction.map((part) => -part), 0] : [...light.position, 1]),
    ...light.color.map((part) => part * intensity), isSun ? MathUtils.degToRad(radius) : Math.max(radius, MIN_DISTANCE),
    ...direction, Number(type === c.SP_LIGHT_SPOT),
    ...cone, range > 0 && !isSun ? range ** -2 : 0, 0,
  ];
}

interface Lamp {
  light: DirectionalLight | PointLight | SpotLight;
  /** Lux for a sun, and otherwise candela. */
  intensity: number;
  direction: Vector3;
}

/** Null while its node is off. */
function makeLamp(part: Part, source: c.sp_light): Lamp | null {
  const { heap } = part;
  const position = new Vector3(...source.position);
  const direction = new Vector3(...source.direction);
  if (source.node !== c.SP_NONE) {
    const pose = heap.get(c.sp_pose, (out) => heap.api.sp_state_get_pose(part.compiled, part.state, source.node, out));
    if (!(pose.flags & c.SP_POSE_ON)) return null;
    if (pose.flags & c.SP_POSE_MOVED) {
      const compiled = new Matrix4().fromArray(toMatrix(part.node(source.node).world));
      const motion = new Matrix4().fromArray(toMatrix(pose.world)).multiply(compiled.invert());
      position.applyMatrix4(motion);
      direction.transformDirection(motion);
    }
  }

  let light: Lamp['light'];
  if (source.type === c.SP_LIGHT_SUN) {
    light = new DirectionalLight();
  } else if (source.type === c.SP_LIGHT_POINT) {
    light = new PointLight(undefined, 0, source.range);
  } else {
    const [inner, outer] = source.type === c.SP_LIGHT_SPOT ? [source.inner, source.outer] : [0, 90];
    light = new SpotLight(undefined, 0, source.range, MathUtils.degToRad(Math.min(outer, 90)), 1 - inner / outer);
  }
  light.name = part.text(source.name);
  light.color.fromArray(source.color);
  light.position.copy(position.add(new Vector3(...part.offset)));
  if ('target' in light) light.add(light.target).target.position.copy(direction);
  return { light, intensity: source.intensity, direction };
}

/** What a lamp gives a surface that faces it, leaving out its cone. */
function luxAt({ light, intensity }: Lamp, point: Vector3): number {
  return light instanceof DirectionalLight ? intensity : intensity / Math.max(light.position.distanceToSquared(point), 1);
}

/** The lamps whose direct light is not baked. */
export class Lamps extends Group {
  private lamps: Lamp[] = [];

  /** Lamps that reach several tiles are listed by each. */
  gather(parts: Iterable<Part>): void {
    const found = new Map<string, Lamp>();
    for (const part of parts) {
      const { isBaked, lightCount } = part;
      for (let i = 0; i < lightCount; i++) {
        const source = part.light(i);
        const lamp = isBaked && source.bake === c.SP_BAKE_ALL ? null : makeLamp(part, source);
        if (!lamp || lamp.intensity === 0) continue;
        const place = lamp.light instanceof DirectionalLight ? lamp.direction : lamp.light.position;
        found.set([lamp.light.name, lamp.intensity, ...place.toArray().map((part) => part.toFixed(2))].join(), lamp);
      }
    }
    this.lamps = [...found.values()];
  }

  /** A rough figure for metering: a surface that a lamp reaches at a random angle gets half. */
  irradiance(point: Vector3): number {
    return this.lamps.reduce((sum, lamp) => sum + luxAt(lamp, point) / 2, 0);
  }

  show(eye: Vector3, exposure: number): void {
    this.clear();
    this.lamps.sort((a, b) => luxAt(b, eye) - luxAt(a, eye));
    for (const { light, intensity } of this.lamps.slice(0, MAX_LIGHTS)) {
      light.intensity = intensity * exposure;
      this.add(light);
    }
    this.updateMatrixWorld(true);
  }
}
