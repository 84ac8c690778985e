// One instance of the runtime, and its memory. Each open pack has its own, so the garbage collector
// frees a pack whole, and one pack's size never limits another's.
//
// The runtime never allocates, so memory grows only in `allocate`. That detaches every typed array:
// hold addresses across it, never views.

import { Allocator } from './allocator.js';
import type * as Codecs from './codecs.js';
import { type ErrorCode, ScenepackError } from './error.js';
import * as c from './native.js';
import base64 from './scenepack.wasm';
import type { StructType } from './struct.js';
import type { Vec3, VectorLike } from './types.js';

interface Exports extends c.Functions {
  memory: WebAssembly.Memory;
}

const PAGE_SIZE = 65536;
/** The memory grows by at least this much at a time. */
const GROWTH = 16 * PAGE_SIZE;
/** Below 2 GiB an address is the same as a signed and an unsigned number. */
const MAX_SIZE = 2 ** 31 - 2 * GROWTH;

const FAILURES: Partial<Record<number, [ErrorCode, string]>> = {
  [c.SP_ERR_NOT_A_PACK]: ['not-a-pack', 'this is neither a .spk nor a .spkz; make one with scenec'],
  [c.SP_ERR_TEXT_MODE]: ['corrupt', "the pack's line ends were converted; copy it again as binary"],
  [c.SP_ERR_TRUNCATED]: ['truncated', 'the pack is cut short; copy or download it again'],
  [c.SP_ERR_CORRUPT]: ['corrupt', 'the pack is damaged; copy or compile it again'],
  [c.SP_ERR_UNSUPPORTED]: ['unsupported', 'a newer Scenepack made this pack; update the scenepack package'],
  [c.SP_ERR_MISSING]: ['missing', 'the pack does not have what this call needs'],
  [c.SP_ERR_NOT_LOADED]: ['not-loaded', 'the answer lies in a tile that is not loaded; see tiles.settle'],
};

const utf8 = new TextDecoder();
let compiled: Promise<WebAssembly.Module> | undefined;

function tooLarge(): ScenepackError {
  return new ScenepackError('too-large', 'the pack does not fit in memory; build it in tiles');
}

function compile(): Promise<WebAssembly.Module> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return WebAssembly.compile(bytes);
}

export class Heap {
  api!: Exports;
  blocks!: Allocator;
  u8!: Uint8Array;
  i16!: Int16Array;
  u16!: Uint16Array;
  u32!: Uint32Array;
  u64!: BigUint64Array;
  f32!: Float32Array;
  f64!: Float64Array;

  private codecs!: typeof Codecs;
  private readonly slots = new Map<object, unknown>();
  private readonly buffers = new Map<string, { at: number; size: number }>();

  static async create(): Promise<Heap> {
    const heap = new Heap();
    const env = {
      sp_codec_zstd: (at: number, size: number, out: number, capacity: number, written: number) =>
        heap.decode(() => {
          heap.u32[written >> 2] = heap.codecs.decodeZstd(heap.bytes(at, size), heap.bytes(out, capacity));
        }),
      sp_codec_vertices: (at: number, size: number, out: number, count: number, stride: number) =>
        heap.decode(() => {
          heap.codecs.decodeVertices(heap.bytes(at, size), heap.bytes(out, count * stride), stride);
        }),
      sp_codec_triangles: (at: number, size: number, out: number, count: number) =>
        heap.decode(() => heap.codecs.decodeTriangles(heap.bytes(at, size), heap.bytes(out, 12 * count))),
    };
    const instance = await WebAssembly.instantiate(await (compiled ??= compile()), { env });
    heap.api = instance.exports as unknown as Exports;
    heap.makeViews();
    heap.blocks = new Allocator(heap.u8.length, MAX_SIZE);
    return heap;
  }

  /** Must have finished before a download is fed. A page that opens only plain packs never loads them. */
  async loadCodecs(): Promise<void> {
    this.codecs = await import('./codecs.js');
    await this.codecs.ready;
  }

  private decode(work: () => void): boolean {
    try {
      work();
      return true;
    } catch {
      return false;
    }
  }

  private makeViews(): void {
    const { buffer } = this.api.memory;
    this.u8 = new Uint8Array(buffer);
    this.i16 = new Int16Array(buffer);
    this.u16 = new Uint16Array(buffer);
    this.u32 = new Uint32Array(buffer);
    this.u64 = new BigUint64Array(buffer);
    this.f32 = new Float32Array(buffer);
    this.f64 = new Float64Array(buffer);
  }

  // ---- Memory ----

  allocate(size: number): number {
    const at = this.blocks.allocate(size);
    if (at === null) throw tooLarge();
    const shortfall = at + size - this.u8.length;
    if (shortfall <= 0) return at;
    try {
      this.api.memory.grow(Math.ceil((shortfall + GROWTH) / PAGE_SIZE));
    } catch {
      this.blocks.free(at);
      throw tooLarge();
    }
    this.makeViews();
    return at;
  }

  /** Memory for one call. It is the same each time for a `purpose`, until more is asked for. */
  scratch(purpose: string, size: number): number {
    const kept = this.buffers.get(purpose);
    if (kept && kept.size >= size) return kept.at;
    const at = this.allocate(size);
    if (kept) this.blocks.free(kept.at);
    this.buffers.set(purpose, { at, size });
    return at;
  }

  /** The one struct of its type that is kept for arguments and results. It starts as zero. */
  slot<T>(type: StructType<T>): T {
    let struct = this.slots.get(type) as T | undefined;
    if (!struct) {
      const at = this.allocate(type.SIZE);
      this.bytes(at, type.SIZE).fill(0);
      this.slots.set(type, (struct = new type(this, at)));
    }
    return struct;
  }

  // ---- Calls ----

  check(status: number): void {
    if (status === c.SP_OK) return;
    const [code, message] = FAILURES[status] ?? ['argument', this.readText(this.api.sp_status_text(status))];
    throw new ScenepackError(code, message);
  }

  /** Has `call` fill the slot of a type. It holds the result until that slot's next use. */
  get<T extends { at: number }>(type: StructType<T>, call: (out: number) => number | void): T {
    const struct = this.slot(type);
    this.check(call(struct.at) ?? c.SP_OK);
    return struct;
  }

  /** The same for something that a pack need not have. */
  find<T extends { at: number }>(type: StructType<T>, call: (out: number) => number): T | null {
    const struct = this.slot(type);
    const status = call(struct.at);
    if (status === c.SP_ERR_MISSING) return null;
    this.check(status);
    return struct;
  }

  /** For a call that fills an array, and says how long that must be if it is too short. */
  list<T>(type: StructType<T>, call: (items: number, capacity: number, count: number) => number): T[] {
    const count = this.scratch('count', 4);
    let capacity = Math.floor((this.buffers.get('list')?.size ?? 0) / type.SIZE);
    let status = call(this.scratch('list', capacity * type.SIZE), capacity, count);
    if (status === c.SP_ERR_FULL) {
      capacity = 2 * this.u32[count >> 2];
      status = call(this.scratch('list', capacity * type.SIZE), capacity, count);
    }
    this.check(status);
    const first = this.scratch('list', 0);
    return Array.from({ length: this.u32[count >> 2] }, (_, i) => new type(this, first + i * type.SIZE));
  }

  /** For a call that gives an address or a size through its last argument. */
  word(call: (out: number) => number): number {
    const out = this.scratch('word', 4);
    this.u32[out >> 2] = 0;
    this.check(call(out));
    return this.u32[out >> 2];
  }

  // ---- Values ----

  bytes(at: number, size: number): Uint8Array {
    return this.u8.subarray(at, at + size);
  }

  /** A buffer of its own, which outlasts the memory's growth. */
  copy(at: number, size: number): ArrayBuffer {
    return this.u8.slice(at, at + size).buffer;
  }

  readVector(at: number): Vec3 {
    const { f32 } = this;
    return [f32[at >> 2], f32[(at >> 2) + 1], f32[(at >> 2) + 2]];
  }

  writeVector(at: number, vector: VectorLike): void {
    const { f32 } = this;
    const named = 'x' in vector;
    f32[at >> 2] = named ? vector.x : vector[0];
    f32[(at >> 2) + 1] = named ? vector.y : vector[1];
    f32[(at >> 2) + 2] = named ? vector.z : vector[2];
  }

  /** The address of a vector, as a call's first, second or third such argument. */
  vector(vector: VectorLike, position: 0 | 1 | 2 = 0): number {
    const at = this.scratch('vectors', 3 * c.sp_vec3.SIZE) + position * c.sp_vec3.SIZE;
    this.writeVector(at, vector);
    return at;
  }

  readText(at: number): string {
    return at ? utf8.decode(this.u8.subarray(at, this.u8.indexOf(0, at))) : '';
  }

  text(text: string): number {
    const bytes = new TextEncoder().encode(`${text}\0`);
    const at = this.scratch('text', bytes.length);
    this.u8.set(bytes, at);
    return at;
  }
}
