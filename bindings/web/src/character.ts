import * as c from './native.js';
import type { Pack } from './pack.js';
import { Sensor, type TriggerEvents } from './sensor.js';
import { type Hit, type Shape, toVec3, type Vec3, type VectorLike } from './types.js';

export interface CharacterOptions {
  /** By default 0.35. */
  radius?: number;
  /** From the feet to the crown; by default 1.8. */
  height?: number;
  /** The tallest ledge that it walks up; by default 0.3. */
  stepHeight?: number;
  /** The steepest ground that it stands on, in degrees; by default 46. */
  maxSlope?: number;
  /** By default 9.81. */
  gravity?: number;
  /** The collision layers that stop it, a bit each. By default all. */
  layers?: number;
}

export interface Touch extends Hit {
  kind: 'ground' | 'wall' | 'ceiling';
}

export interface TickReport extends TriggerEvents {
  moved: Vec3;
  /** By its platform, in degrees counter-clockwise about +Y. */
  turned: number;
  touches: Touch[];
  /** It needs a tile that is not loaded yet, so it has stayed where it was. */
  waiting: boolean;
}

/** Metres. The tiles this near to a character are kept loaded. */
const TILE_REACH = 20;

function kindOf({ flags }: c.sp_touch): Touch['kind'] {
  if (flags & c.SP_TOUCH_GROUND) return 'ground';
  return flags & c.SP_TOUCH_CEILING ? 'ceiling' : 'wall';
}

/** An upright capsule that slides along walls, climbs steps, rides platforms and falls. */
export class Character {
  /** Of its feet. Set it to teleport. */
  position: Vec3;
  /** Upward. Set it to jump. */
  verticalSpeed = 0;
  grounded = false;
  /** Something has moved into it, and it has no room to give way. */
  crushed = false;
  /** They may change between ticks. */
  readonly options: Required<CharacterOptions>;

  /** Its sp_character lives here between ticks, so that there is nothing to free. */
  private readonly saved = new Uint8Array(c.sp_character.SIZE);
  private readonly sensor: Sensor;

  /** @internal */
  constructor(private readonly pack: Pack, position: VectorLike, options: CharacterOptions) {
    const { heap } = pack.world;
    const defaults = heap.get(c.sp_character_options, heap.api.sp_character_defaults);
    this.position = toVec3(position);
    this.options = {
      radius: options.radius ?? defaults.radius,
      height: options.height ?? defaults.height,
      stepHeight: options.stepHeight ?? defaults.step_height,
      maxSlope: options.maxSlope ?? defaults.max_slope,
      gravity: options.gravity ?? defaults.gravity,
      layers: options.layers ?? c.SP_NONE,
    };
    this.sensor = new Sensor(pack, this.options);
  }

  private nativeOptions(): number {
    const { world } = this.pack;
    const { radius, height, stepHeight, maxSlope, gravity } = this.options;
    const options = world.heap.get(c.sp_character_options, world.heap.api.sp_character_defaults);
    const query = world.options(this.options);
    Object.assign(options, { radius, height, step_height: stepHeight, max_slope: maxSlope, gravity, query });
    return options.at;
  }

  get shape(): Shape {
    const [x, y, z] = this.position;
    const { radius, height } = this.options;
    return { a: [x, y + radius, z], b: [x, y + height - radius, z], radius };
  }

  /** Whether there is room for it with its feet there. */
  fits(position: VectorLike = this.position): boolean {
    const { heap, solid } = this.pack.world;
    const options = this.nativeOptions();
    return heap.word((out) => heap.api.sp_world_character_fits(solid, heap.vector(position), options, out)) !== 0;
  }

  /** Advances it at the horizontal part of `velocity`. Move doors and platforms first. */
  tick(velocity: VectorLike, seconds: number): TickReport {
    const { world, tiles } = this.pack;
    const { heap } = world;
    const [x, y, z] = this.position;
    tiles?.keep(this, {
      low: [x - TILE_REACH, y - TILE_REACH, z - TILE_REACH],
      high: [x + TILE_REACH, y + TILE_REACH, z + TILE_REACH],
    });

    const character = heap.slot(c.sp_character);
    const report = heap.slot(c.sp_character_report);
    heap.u8.set(this.saved, character.at);
    character.position = this.position;
    character.vertical_speed = this.verticalSpeed;
    const status = heap.api.sp_world_character_tick(
      world.solid, character.at, heap.vector(velocity), seconds, this.nativeOptions(), report.at);
    if (status === c.SP_ERR_NOT_LOADED) {
      return { moved: [0, 0, 0], turned: 0, touches: [], waiting: true, ...this.sensor.update(this.shape) };
    }
    heap.check(status);

    this.saved.set(heap.bytes(character.at, c.sp_character.SIZE));
    this.position = character.position;
    this.verticalSpeed = character.vertical_speed;
    this.grounded = character.grounded !== 0;
    this.crushed = character.crushed !== 0;
    const { moved, turned } = report;
    const touches = Array.from({ length: report.touch_count }, (_, i) =>
      ({ ...world.hit(report.touches(i).hit), kind: kindOf(report.touches(i)) }));
    return { moved, turned, touches, waiting: false, ...this.sensor.update(this.shape, moved) };
  }
}
