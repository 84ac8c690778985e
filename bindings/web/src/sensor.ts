import * as c from './native.js';
import type { Pack } from './pack.js';
import type { QueryOptions, Shape, VectorLike } from './types.js';

/** The names of trigger nodes, in the order that they were entered. */
export interface TriggerEvents {
  entered: string[];
  /** Where the shape now is. One that was crossed within an update is only entered and left. */
  inside: string[];
  left: string[];
}

/** Room for this many new triggers in one update. Any more are entered by the next. */
const SPARE_EVENTS = 32;

/** Follows one shape in and out of a pack's triggers. */
export class Sensor {
  /** The events of the last update, which are the runtime's memory of it. */
  private events = new Uint8Array();
  /** A tile may be gone by the time that its trigger is left. */
  private names = new Map<string, string>();

  /** @internal */
  constructor(private readonly pack: Pack, private readonly options?: QueryOptions) {}

  /** The shape has come by `move`, in a straight line, to where it now is. Leave that out after a teleport. */
  update(shape: Shape, move: VectorLike = [0, 0, 0]): TriggerEvents {
    const { world } = this.pack;
    const { heap } = world;
    const { SIZE } = c.sp_trigger_event;
    const sensor = heap.slot(c.sp_sensor);
    sensor.count = this.events.length / SIZE;
    sensor.capacity = sensor.count + SPARE_EVENTS;
    sensor.events = heap.scratch('events', sensor.capacity * SIZE);
    heap.u8.set(this.events, sensor.events);
    const status = heap.api.sp_world_sensor_update(
      world.solid, sensor.at, world.shape(shape), heap.vector(move), world.options(this.options));
    if (status !== c.SP_ERR_FULL && status !== c.SP_ERR_NOT_LOADED) heap.check(status);
    this.events = new Uint8Array(heap.copy(sensor.events, sensor.count * SIZE));

    const result: TriggerEvents = { entered: [], inside: [], left: [] };
    const names = new Map<string, string>();
    for (let i = 0; i < sensor.count; i++) {
      const { node, flags, placement } = new c.sp_trigger_event(heap, sensor.events + i * SIZE);
      const key = `${placement.index} ${node}`;
      const name = this.names.get(key) ?? world.partOf(placement).nodeName(node);
      names.set(key, name);
      if (flags & c.SP_TRIGGER_ENTER) result.entered.push(name);
      (flags & c.SP_TRIGGER_LEAVE ? result.left : result.inside).push(name);
    }
    this.names = names;
    return result;
  }
}
