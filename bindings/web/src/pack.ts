import { Character, type CharacterOptions } from './character.js';
import { cull, type DrawList, makeCullOptions, makeLodView, makeView, readDrawList, type View } from './cull.js';
import { ScenepackError } from './error.js';
import * as c from './native.js';
import { findNodes, readCamera, readNode, setTransform } from './nodes.js';
import type { Part } from './part.js';
import { Sensor } from './sensor.js';
import type { Tiles } from './tiles.js';
import type {
  Box, Contact, Hit, LightGroup, NodeKey, QueryOptions, RayOptions, SceneCamera, SceneNode, Shape, Vec3, VectorLike,
} from './types.js';
import type { World } from './world.js';

/** Directions are made of unit length, so that distances are metres. */
function aim(ray: c.sp_ray, maxDistance = Infinity): void {
  const [x, y, z] = ray.direction;
  const scale = 1 / Math.sqrt(x * x + y * y + z * z);
  ray.direction = [x * scale, y * scale, z * scale];
  ray.max_distance = maxDistance;
  ray.min_distance = 0;
}

function lightGroupsOf(part: Part): LightGroup[] {
  const { heap, pack } = part;
  return Array.from({ length: heap.api.sp_light_group_count(pack) }, (_, i) => {
    const { name, factor } = heap.get(c.sp_light_group, (out) => heap.api.sp_light_group_get(pack, i, out));
    return { name: part.text(name), factor: heap.readVector(factor.byteOffset) };
  });
}

/** An open pack, or a tiled world. Every change counts from the next query on. */
export class Pack {
  /** Add it to a position to get the artist's coordinates. It is zero unless the scene lies far away. */
  readonly origin: Vec3;
  readonly bounds: Box;
  readonly cameras: SceneCamera[];

  /** @internal */
  private held: World | null;

  /** @internal */
  constructor(world: World, /** @internal */ private stream: Tiles | null, readonly isPreview: boolean) {
    this.held = world;
    this.origin = world.origin;
    this.cameras = Array.from({ length: world.main.info.camera_count }, (_, i) => readCamera(world.main, i));
    const { bounds } = world.heap.get(c.sp_world_info, (out) => world.heap.api.sp_world_get_info(out, world.solid));
    this.bounds = { low: bounds.low, high: bounds.high };
  }

  /** @internal */
  get world(): World {
    if (!this.held) throw new ScenepackError('disposed', 'the pack has been disposed of');
    return this.held;
  }

  /** Null unless this is a tiled world's index. */
  get tiles(): Tiles | null {
    return this.stream;
  }

  /** Stops any loading, and lets go of the memory. A pack that is simply dropped is freed too. */
  dispose(): void {
    this.stream?.dispose();
    this.held = this.stream = null;
  }

  // ---- Collision ----

  private ray(origin: VectorLike, direction: VectorLike, options?: RayOptions): number {
    const ray = this.world.heap.slot(c.sp_ray);
    ray.origin = origin;
    ray.direction = direction;
    aim(ray, options?.maxDistance);
    return ray.at;
  }

  /** The nearest triangle along a ray, or null. */
  raycast(origin: VectorLike, direction: VectorLike, options?: RayOptions): Hit | null {
    const { world } = this;
    const { heap } = world;
    const hit = heap.slot(c.sp_hit);
    const ray = this.ray(origin, direction, options);
    heap.check(heap.api.sp_world_raycast(world.solid, ray, world.options(options), hit.at));
    return hit.triangle === c.SP_NONE ? null : world.hit(hit);
  }

  /** Whether anything lies along a ray. It is quicker than finding the nearest. */
  raycastAny(origin: VectorLike, direction: VectorLike, options?: RayOptions): boolean {
    const { world } = this;
    const { heap } = world;
    const ray = this.ray(origin, direction, options);
    return heap.word((out) => heap.api.sp_world_raycast_any(world.solid, ray, world.options(options), out)) !== 0;
  }

  /** The distance along each of many rays, or Infinity for a miss. A ray is six numbers: an origin, then a
   * direction. */
  raycastBatch(rays: ArrayLike<number>, options?: RayOptions): Float32Array {
    if (rays.length % 6 !== 0) throw new ScenepackError('argument', 'each ray must have six numbers');
    const { world } = this;
    const { heap } = world;
    const distances = new Float32Array(rays.length / 6);
    const ray = heap.slot(c.sp_ray);
    const hit = heap.slot(c.sp_hit);
    const brief = new c.sp_query_options(heap, world.options(options ?? {}));
    brief.flags |= c.SP_QUERY_BRIEF;
    for (let i = 0, k = 0; i < distances.length; i++, k += 6) {
      ray.origin = [rays[k], rays[k + 1], rays[k + 2]];
      ray.direction = [rays[k + 3], rays[k + 4], rays[k + 5]];
      aim(ray, options?.maxDistance);
      heap.check(heap.api.sp_world_raycast(world.solid, ray.at, brief.at, hit.at));
      distances[i] = hit.triangle === c.SP_NONE ? Infinity : hit.distance;
    }
    return distances;
  }

  /** Moves a shape by `move`, and gives the first triangle in its way, or null. */
  sweep(shape: Shape, move: VectorLike, options?: QueryOptions): Contact | null {
    const { world } = this;
    const { heap } = world;
    const contact = heap.get(c.sp_contact, (out) =>
      heap.api.sp_world_sweep(world.solid, world.shape(shape), heap.vector(move), world.options(options), out));
    return contact.hit.triangle === c.SP_NONE ? null : world.contact(contact);
  }

  /** The triangles that a shape overlaps, the deepest first. */
  overlap(shape: Shape, options?: QueryOptions): Contact[] {
    const { world } = this;
    const contacts = world.heap.list(c.sp_contact, (...list) =>
      world.heap.api.sp_world_overlap(world.solid, world.shape(shape), world.options(options), ...list));
    return contacts.map((contact) => world.contact(contact));
  }

  createCharacter(position: VectorLike, options: CharacterOptions = {}): Character {
    return new Character(this, position, options);
  }

  /** A character has a sensor of its own. This is for other things that triggers should notice. */
  createSensor(options?: QueryOptions): Sensor {
    return new Sensor(this, options);
  }

  // ---- Nodes ----

  /** The nodes of that name, or all. In a tiled world, those of the tiles that are loaded. */
  nodes(name?: string): SceneNode[] {
    return [...this.world.parts.values()].flatMap((part) => {
      const indices = name === undefined ? [...Array(part.info.node_count).keys()] : findNodes(part, name);
      return indices.map((index) => readNode(part, index));
    });
  }

  private changeNodes(key: NodeKey, what: string, needs: string, call: (part: Part, node: number) => number): void {
    const { world } = this;
    if (this.tiles && typeof key === 'number') {
      throw new ScenepackError('argument', 'each tile numbers its own nodes, so give a name');
    }
    if (!this.tiles && findNodes(world.main, key).length === 0) {
      throw new ScenepackError('argument', `the pack has no node called "${key}"`);
    }
    world.change(`${what} ${key}`, (part) => {
      const statuses = findNodes(part, key).map((node) => call(part, node));
      if (!this.tiles && !statuses.includes(c.SP_OK)) {
        throw new ScenepackError('argument', `node "${key}": ${what} needs ${needs}`);
      }
    });
  }

  /** Places a movable node relative to its parent. `matrix` is 16 numbers, column by column. */
  setTransform(node: NodeKey, matrix: ArrayLike<number>): void {
    const { heap } = this.world;
    const kept = Array.from(matrix);
    this.changeNodes(node, 'setTransform', 'a node tagged -dynamic or -door, and 16 finite numbers', (part, index) => {
      const local = heap.slot(c.sp_transform);
      setTransform(local, kept);
      return heap.api.sp_state_set_transform(part.compiled, part.state, index, local.at);
    });
  }

  /** Nothing at or under a disabled node is drawn or solid. */
  setEnabled(node: NodeKey, enabled: boolean): void {
    this.changeNodes(node, 'setEnabled', 'a node tagged -dynamic or -door', (part, index) =>
      part.heap.api.sp_state_set_enabled(part.compiled, part.state, index, Number(enabled)));
  }

  /** Turns on one child of a switch, counted from 0, and the others off. Null turns all off. */
  setSwitch(node: NodeKey, child: number | null): void {
    this.changeNodes(node, 'setSwitch', 'a switch that has that child', (part, index) =>
      part.heap.api.sp_state_set_switch(part.compiled, part.state, index, child ?? c.SP_NONE));
  }

  /** Lets sight and light through a doorway; a number from 0 to 1 is the share of the light. Doors start
   * closed. This does not move the door: swing it with setTransform, or take it away with setEnabled. */
  setDoor(node: NodeKey, open: boolean | number): void {
    const share = Number(open);
    this.changeNodes(node, 'setDoor', 'a node tagged -door, and a share from 0 to 1', (part, index) =>
      part.heap.api.sp_lighting_set_door(part.lighting, index, share) ||
      part.heap.api.sp_state_set_door(part.compiled, part.state, index, Number(share > 0)));
  }

  // ---- Light ----

  /** In order of name. In a tiled world, those that reach the tiles that are loaded. */
  get lightGroups(): LightGroup[] {
    const { world } = this;
    world.relight();
    const groups = [world.main, ...world.parts.values()].flatMap(lightGroupsOf);
    return [...new Map(groups.map((group) => [group.name, group])).values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** Sets the factor on a group's light: one number, or one each for red, green and blue. */
  setLightGroup(name: string, factor: number | ArrayLike<number>): void {
    const { world } = this;
    const { heap } = world;
    const color = typeof factor === 'number' ? [factor, factor, factor] : Array.from(factor);
    const find = (part: Part) => heap.api.sp_light_group_find(part.compiled, heap.text(name)) >>> 0;
    if (color.length !== 3 || !color.every((part) => part >= 0 && Number.isFinite(Math.fround(part)))) {
      throw new ScenepackError('argument', 'a factor is one or three finite numbers, none of them negative');
    }
    if (!this.tiles && find(world.main) === c.SP_NONE) {
      const known = this.lightGroups.map((group) => `"${group.name}"`).join(', ') || 'none';
      throw new ScenepackError('argument', `the pack has no light group called "${name}"; it has ${known}`);
    }
    world.change(`setLightGroup ${name}`, (part) => {
      const group = find(part);
      if (group !== c.SP_NONE) heap.check(heap.api.sp_lighting_set_group(part.lighting, group, heap.vector(color)));
    });
  }

  /** The baked light that a moving object's surface gets at a point, in lux, from the probes in its sight. */
  irradiance(point: VectorLike, normal: VectorLike): Vec3 {
    const { world } = this;
    const { heap } = world;
    const light = heap.get(c.sp_harmonics, (out) =>
      heap.api.sp_world_light_at_point(world.relight(), heap.vector(point), out));
    const result = heap.vector([0, 0, 0], 1);
    heap.api.sp_harmonics_irradiance(light.at, heap.vector(normal), result);
    return heap.readVector(result);
  }

  // ---- Sight ----

  /** What a view sees, terrain aside, at its levels of detail. */
  cull(view: View): DrawList {
    const { world } = this;
    const native = makeView(world.heap, view);
    return readDrawList(world, cull(world, native, makeCullOptions(makeLodView(native, view.pixelError))));
  }

  /** False if nothing in the box can be seen from `eye`. True means perhaps. */
  canSee(eye: VectorLike, { low, high }: { low: VectorLike; high: VectorLike }): boolean {
    const { heap, solid } = this.world;
    const size = heap.api.sp_world_sight_size(solid);
    const scratch = heap.scratch('sight', size);
    const box = Object.assign(heap.slot(c.sp_box), { low, high });
    return heap.word((out) => heap.api.sp_world_can_see(solid, heap.vector(eye), box.at, scratch, size, out)) !== 0;
  }
}
