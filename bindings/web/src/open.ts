// Opens a pack from bytes, or from a URL as it arrives.

import { Arrival, type Image } from './arrival.js';
import { inFile, ScenepackError } from './error.js';
import { Heap } from './heap.js';
import { Pack } from './pack.js';
import { Part } from './part.js';
import { Tiles } from './tiles.js';
import { World } from './world.js';

export interface OpenOptions {
  /** Check every checksum and index first; by default true. Without it, queries are still safe on any
   * bytes, but damage may give wrong answers. */
  verify?: boolean;
  /** Refuse a pack that needs more memory than this; by default 1,000 million bytes. */
  maxBytes?: number;
  /** For a tiled world: gives the file of that name in the index's ".tiles" folder. */
  loadTile?: (name: string, signal: AbortSignal) => Promise<ArrayBuffer | Uint8Array>;
}

export interface FetchOptions extends OpenOptions {
  /** For every request, such as headers and credentials. Its signal stops the pack's own. */
  request?: RequestInit;
  /** In bytes. `total` is 0 while it is unknown. */
  onProgress?: (loaded: number, total: number) => void;
  /** Gets ever finer packs while a .spkz arrives. The first ones can only be drawn. */
  onPreview?: (preview: Pack) => void;
}

const DEFAULT_MAX_BYTES = 1e9;
/** Milliseconds before the first preview, and between previews. A quick download needs none. */
const PREVIEW_INTERVAL = 250;

function makePack(heap: Heap, image: Image, options: OpenOptions, form: 'plain' | 'download' | 'preview'): Pack {
  const { verify = true, maxBytes = DEFAULT_MAX_BYTES, loadTile } = options;
  const main = new Part(heap, image, verify);
  const tileCount = form === 'preview' ? 0 : heap.api.sp_tile_count(main.compiled);
  const world = new World(heap, main, Math.max(tileCount, 1));
  if (tileCount === 0) world.placeMain();
  const suffix = form === 'download' ? 'z' : '';
  const tiles = tileCount > 0 ? new Tiles(world, { verify, maxBytes, loadTile }, suffix) : null;
  return new Pack(world, tiles, form === 'preview');
}

function finish(heap: Heap, arrival: Arrival, options: OpenOptions): Pack {
  const form = arrival.info ? 'download' : 'plain';
  return makePack(heap, arrival.finish(), options, form);
}

function toBytes(source: unknown): Uint8Array {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (/ArrayBuffer]$/.test(Object.prototype.toString.call(source))) return new Uint8Array(source as ArrayBuffer);
  throw new ScenepackError('argument', 'openPack takes an ArrayBuffer or a typed array; for a URL, use fetchPack');
}

/** Opens a .spk or a .spkz. The bytes are copied, and are not needed once it has resolved. */
export async function openPack(bytes: ArrayBuffer | ArrayBufferView, options: OpenOptions = {}): Promise<Pack> {
  const heap = await Heap.create();
  const arrival = new Arrival(heap, options.maxBytes ?? DEFAULT_MAX_BYTES);
  await arrival.add(toBytes(bytes));
  return finish(heap, arrival, options);
}

async function overNetwork<T>(work: Promise<T>, { signal }: RequestInit): Promise<T> {
  try {
    return await work;
  } catch (cause) {
    if (signal?.aborted) throw cause;
    throw new ScenepackError('network', 'the request failed; check the address, the connection and CORS', { cause });
  }
}

async function get(url: string, request: RequestInit): Promise<Response> {
  const response = await overNetwork(fetch(url, request), request);
  if (response.ok) return response;
  void response.body?.cancel();
  throw new ScenepackError('network', `the server answered ${response.status} ${response.statusText}`.trim());
}

/** Whether `work` is still going on at `deadline`. */
function outlasts(work: Promise<unknown>, deadline: number): Promise<boolean> {
  return new Promise((resolve) => {
    if (performance.now() >= deadline) resolve(true);
    const timer = setTimeout(() => resolve(true), deadline - performance.now());
    const settled = () => {
      clearTimeout(timer);
      resolve(false);
    };
    work.then(settled, settled);
  });
}

async function receive(response: Response, options: FetchOptions): Promise<Pack> {
  const { request = {}, onProgress, onPreview } = options;
  const heap = await Heap.create();
  const arrival = new Arrival(heap, options.maxBytes ?? DEFAULT_MAX_BYTES);
  const reader = (response.body ?? new Blob().stream()).getReader();
  const length = response.headers.has('content-encoding') ? 0 : Number(response.headers.get('content-length'));
  let shownCount = 0;
  let shownTime = performance.now();
  try {
    for (;;) {
      const next = overNetwork(reader.read(), request);
      const { info } = arrival;
      const count = info && info.received_size < info.file_size ? info.preview_count : 0;
      if (onPreview && count > shownCount && (await outlasts(next, shownTime + PREVIEW_INTERVAL))) {
        const other = await Heap.create();
        request.signal?.throwIfAborted();
        onPreview(makePack(other, arrival.preview(other), options, 'preview'));
        [shownCount, shownTime] = [count, performance.now()];
      }
      const { value } = await next;
      if (!value) return finish(heap, arrival, options);
      await arrival.add(value);
      onProgress?.(arrival.received, arrival.info?.file_size ?? length);
    }
  } finally {
    reader.cancel().catch(() => undefined);
  }
}

/** Fetches a .spk or a .spkz. A tiled world's tiles come from the folder beside it, as they are needed. */
export async function fetchPack(url: string | URL, options: FetchOptions = {}): Promise<Pack> {
  const address = String(url);
  const { request = {} } = options;
  const loadTile = async (name: string, signal: AbortSignal) => {
    const path = address.replace(/^[^?#]*/, (index) => `${index}.tiles/${encodeURIComponent(name)}`);
    return overNetwork((await get(path, { ...request, signal })).arrayBuffer(), { signal });
  };
  try {
    return await receive(await get(address, request), { ...options, loadTile: options.loadTile ?? loadTile });
  } catch (error) {
    throw inFile(address, error);
  }
}
