// The sp_world that every query is put to, so that a lone pack and a tiled one share one path. It also
// keeps what the game has changed, to do the same to each tile that arrives.

import { ScenepackError } from './error.js';
import type { Heap } from './heap.js';
import * as c from './native.js';
import type { Part } from './part.js';
import type { Contact, Hit, QueryOptions, Shape, Vec3 } from './types.js';

export class World {
  readonly origin: Vec3;
  /** By the index of their placements. */
  readonly parts = new Map<number, Part>();
  /** Rises with each change to the state or the light. */
  revision = 0;

  private readonly at: number;
  private readonly changes = new Map<string, (part: Part) => void>();
  private isMoved = false;
  private isRelit = false;

  /** `main` is the lone pack, or the index. */
  constructor(readonly heap: Heap, readonly main: Part, capacity: number) {
    const { api } = heap;
    const size = api.sp_world_size(capacity);
    const memory = heap.allocate(size);
    this.at = heap.word((out) => api.sp_world_init(capacity, memory, size, out));
    const { origin } = main.info;
    this.origin = [origin[0], origin[1], origin[2]];
    heap.check(api.sp_world_set_origin(this.at, origin.byteOffset));
    main.animate();
  }

  /** Places the main pack itself. */
  placeMain(): void {
    const { heap, main } = this;
    const placement = heap.get(c.sp_placement, (out) => heap.api.sp_placement_defaults(out, main.compiled));
    heap.check(heap.api.sp_world_place(this.at, placement.at, main.placement));
    this.adopt(main);
  }

  /** Makes a part's placement follow its state and its light. */
  adopt(part: Part): void {
    const { heap } = this;
    const id = () => this.placementOf(part);
    const placement = heap.get(c.sp_placement, (out) => heap.api.sp_world_get(this.at, id(), out));
    placement.pack = part.pack;
    placement.state = part.state;
    placement.history = part.history;
    heap.check(heap.api.sp_world_set(this.at, id(), placement.at));

    const { origin } = part.info;
    part.offset = [origin[0] - this.origin[0], origin[1] - this.origin[1], origin[2] - this.origin[2]];
    this.parts.set(new c.sp_placement_id(heap, part.placement).index, part);
    for (const change of this.changes.values()) change(part);
    this.touch();
  }

  /** A copy, since a callee may overwrite a struct that it takes by value. */
  placementOf(part: Part): number {
    const { at } = this.heap.slot(c.sp_placement_id);
    this.heap.u8.copyWithin(at, part.placement, part.placement + c.sp_placement_id.SIZE);
    return at;
  }

  drop(part: Part): void {
    for (const [index, held] of this.parts) if (held === part) this.parts.delete(index);
    this.touch();
  }

  /** Applies `change` to every part, now and to come, in place of the last one with that key. */
  change(key: string, change: (part: Part) => void): void {
    this.touch();
    for (const part of new Set([this.main, ...this.parts.values()])) change(part);
    this.changes.set(key, change);
  }

  private touch(): void {
    this.isMoved = this.isRelit = true;
    this.revision++;
  }

  /** The sp_world, with every change carried out. */
  get solid(): number {
    if (this.isMoved) this.heap.check(this.heap.api.sp_world_update(this.at));
    this.isMoved = false;
    return this.at;
  }

  /** The same with its light summed again. Only calls that read light pay for that. */
  relight(): number {
    const at = this.solid;
    if (!this.isRelit) return at;
    this.isRelit = false;
    const { heap, main } = this;
    heap.check(heap.api.sp_state_update(main.compiled, main.state));
    for (const part of new Set([main, ...this.parts.values()])) {
      heap.check(heap.api.sp_lighting_update(part.lighting, part.state));
    }
    return at;
  }

  // ---- Arguments and results ----

  options(given: QueryOptions | undefined): number {
    if (!given) return 0;
    const options = this.heap.get(c.sp_query_options, this.heap.api.sp_query_defaults);
    if (given.drawn) options.traits = c.SP_TRAIT_DRAW;
    options.flags = (given.drawn ? c.SP_QUERY_AS_DRAWN : 0) | (given.skipBacks ? c.SP_QUERY_SKIP_BACKS : 0);
    options.layers = given.layers ?? options.layers;
    return options.at;
  }

  shape(shape: Shape): number {
    const { heap } = this;
    const { at } = heap.slot(c.sp_shape);
    if ('center' in shape) {
      heap.api.sp_shape_sphere(at, heap.vector(shape.center), shape.radius);
    } else if ('a' in shape) {
      heap.api.sp_shape_capsule(at, heap.vector(shape.a), heap.vector(shape.b, 1), shape.radius);
    } else if ('low' in shape) {
      heap.api.sp_shape_box(at, Object.assign(heap.slot(c.sp_box), { low: shape.low, high: shape.high }).at, 0);
    } else {
      throw new ScenepackError('argument', 'a shape is {center, radius}, {a, b, radius} or {low, high}');
    }
    return at;
  }

  partOf(placement: c.sp_placement_id): Part {
    return this.parts.get(placement.index) ?? this.main;
  }

  hit(hit: c.sp_hit): Hit {
    const part = this.partOf(hit.placement);
    return {
      distance: hit.distance,
      position: hit.position,
      normal: hit.normal,
      back: hit.back !== 0,
      node: part.nodeName(hit.node),
      material: part.materialName(hit.material),
      surface: part.text(hit.surface),
      nodeIndex: hit.node,
      triangle: hit.triangle,
    };
  }

  contact(contact: c.sp_contact): Contact {
    return { ...this.hit(contact.hit), push: contact.normal, fraction: contact.fraction, depth: contact.depth };
  }
}
