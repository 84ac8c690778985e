// Drives an sp_stream: fetches the tiles that it asks for, and frees those that it gives up.

import { Arrival, type Image } from './arrival.js';
import { makeLodView, makeView, type View } from './cull.js';
import { inFile, ScenepackError } from './error.js';
import * as c from './native.js';
import type { OpenOptions } from './open.js';
import { Part } from './part.js';
import type { Box } from './types.js';
import type { World } from './world.js';

export interface TileNeeds {
  /** Each gets the detail that it would see, in every direction. */
  views?: View[];
  /** Whatever must collide. Characters that have lately ticked are added to these. */
  bodies?: Box[];
}

const MAX_LOADS = 4;
/** Milliseconds before a tile that failed is asked for again. */
const RETRY_DELAY = 5000;
/** Milliseconds for which a character holds its tiles after a tick. */
const KEEP_TIME = 5000;

/** The tiles of a world. Queries that reach one that is not loaded throw 'not-loaded'. */
export class Tiles {
  /** The bytes of unpacked tiles to hold. What bodies touch is loaded even beyond it. */
  budget = 512e6;
  /** A tile has arrived, so call `update` again. */
  onLoad: (() => void) | null = null;
  /** A tile could not be had. It is asked for again after a few seconds. */
  onError: ((error: unknown) => void) | null = null;

  private readonly stream: number;
  private readonly attached = new Map<number, Part>();
  private readonly loads = new Set<Promise<void>>();
  private readonly failures = new Map<number, { time: number; error: unknown }>();
  private readonly kept = new Map<object, { time: number; box: Box }>();
  private readonly aborter = new AbortController();

  /** @internal */
  constructor(private readonly world: World, private readonly options: Required<Pick<OpenOptions,
      'verify' | 'maxBytes'>> & Pick<OpenOptions, 'loadTile'>, private readonly suffix: string) {
    const { heap, main } = world;
    const size = heap.api.sp_stream_size(main.compiled);
    const memory = heap.allocate(size);
    this.stream = heap.word((out) => heap.api.sp_stream_init(main.compiled, world.solid, memory, size, out));
  }

  /** How many of the files that the last update needed have not arrived. */
  get missingCount(): number {
    const { heap } = this.world;
    return heap.get(c.sp_stream_info, (out) => heap.api.sp_stream_get_info(out, this.stream)).missing_count;
  }

  /** Starts the loads and unloads for these needs, and shows what has arrived. Call it once a frame. */
  update({ views = [], bodies = [] }: TileNeeds = {}): void {
    const { heap } = this.world;
    const { SIZE } = c.sp_lod_view;
    const eyes = heap.scratch('eyes', views.length * SIZE);
    views.forEach((view, i) => {
      const { at } = makeLodView(makeView(heap, view), view.pixelError);
      heap.u8.copyWithin(eyes + i * SIZE, at, at + SIZE);
    });
    this.updateFor(eyes, views.length, bodies);
  }

  /** Updates until all that is needed has arrived. Rejects if a tile cannot be had. */
  async settle(needs: TileNeeds): Promise<void> {
    for (this.update(needs); this.loads.size > 0; this.update(needs)) await Promise.race(this.loads);
    for (const { error } of this.missingCount > 0 ? this.failures.values() : []) throw error;
  }

  /** @internal */
  keep(owner: object, box: Box): void {
    this.kept.set(owner, { time: performance.now(), box });
  }

  /** @internal `eyes` is an array of sp_lod_view. */
  updateFor(eyes: number, eyeCount: number, bodies: Box[]): void {
    if (this.aborter.signal.aborted) throw new ScenepackError('disposed', 'the pack has been disposed of');
    const { world, stream } = this;
    const { heap } = world;
    const now = performance.now();
    for (const [owner, { time }] of this.kept) if (now - time > KEEP_TIME) this.kept.delete(owner);
    for (const [number, { time }] of this.failures) {
      if (now - time > RETRY_DELAY && this.failures.delete(number)) heap.api.sp_stream_attach(stream, number, 0);
    }

    const boxes = [...bodies, ...Array.from(this.kept.values(), ({ box }) => box)];
    const first = heap.scratch('bodies', boxes.length * c.sp_box.SIZE);
    boxes.forEach(({ low, high }, i) => Object.assign(new c.sp_box(heap, first + i * c.sp_box.SIZE), { low, high }));
    const options = Object.assign(heap.get(c.sp_stream_options, heap.api.sp_stream_defaults), {
      budget: Math.floor(Math.min(this.budget, Number.MAX_SAFE_INTEGER)),
      eyes,
      eye_count: eyeCount,
      bodies: first,
      body_count: boxes.length,
    });
    heap.check(heap.api.sp_stream_update(stream, options.at));

    const next = heap.scratch('tile', 4);
    while (heap.api.sp_stream_next_unload(stream, next)) this.unload(heap.u32[next >> 2]);
    while (this.loads.size < MAX_LOADS && heap.api.sp_stream_next_load(stream, next)) {
      const load: Promise<void> = this.load(heap.u32[next >> 2]).finally(() => this.loads.delete(load));
      this.loads.add(load);
    }
  }

  private unload(number: number): void {
    const part = this.attached.get(number);
    if (!part) return;
    this.attached.delete(number);
    this.world.drop(part);
    part.dispose();
  }

  private async load(number: number): Promise<void> {
    const { heap, main } = this.world;
    const { loadTile, maxBytes, verify } = this.options;
    const { signal } = this.aborter;
    const tile = heap.get(c.sp_tile, (out) => heap.api.sp_tile_get(main.compiled, number, out));
    const isLibrary = tile.kind === c.SP_TILE_LIBRARY;
    const wholeSize = tile.file_size === tile.size ? 0 : Number(tile.size);
    const name = heap.readText(tile.name.byteOffset) + this.suffix;
    const arrival = new Arrival(heap, maxBytes);
    try {
      if (!loadTile) {
        throw new ScenepackError('missing', "this pack is a tiled world's index; fetch it by URL, or give loadTile");
      }
      await arrival.add(new Uint8Array(await loadTile(name, signal)));
      if (signal.aborted) return;
      const file = arrival.finish();
      this.attach(number, new Part(heap, wholeSize > 0 ? this.assemble(file, wholeSize) : file, verify), isLibrary);
    } catch (cause) {
      if (signal.aborted) return;
      const error = inFile(`tile ${name}`, cause);
      this.failures.set(number, { time: performance.now(), error });
      return this.onError?.(error);
    } finally {
      arrival.dispose();
    }
    this.onLoad?.();
  }

  /** Gives a thin tile its meshes, from the library. Frees `file`. */
  private assemble(file: Image, size: number): Image {
    const { heap } = this.world;
    const thin = new Part(heap, file, false);
    try {
      if (size > this.options.maxBytes) throw new ScenepackError('too-large', `it needs ${size} bytes, more than maxBytes`);
      const at = heap.allocate(size);
      if (heap.api.sp_tile_assemble(thin.compiled, this.attached.get(0)?.compiled ?? 0, at, size) === c.SP_OK) {
        return { at, size };
      }
      heap.blocks.free(at);
      throw new ScenepackError('corrupt', 'it does not fit the library of this world; export all of it again');
    } finally {
      thin.dispose();
    }
  }

  private attach(number: number, part: Part, isLibrary: boolean): void {
    const { heap } = this.world;
    if (heap.api.sp_stream_attach(this.stream, number, part.compiled) !== c.SP_OK) {
      part.dispose();
      throw new ScenepackError('corrupt', 'it belongs to another build of the world; export all of it again');
    }
    this.attached.set(number, part);
    if (isLibrary) return;
    heap.api.sp_stream_placement(part.placement, this.stream, number);
    part.animate();
    this.world.adopt(part);
  }

  /** @internal */
  dispose(): void {
    this.aborter.abort();
  }
}
