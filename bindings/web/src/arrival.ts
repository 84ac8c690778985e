// Takes a .spk or a .spkz into a heap, in pieces of any size.

import { ScenepackError } from './error.js';
import type { Heap } from './heap.js';
import * as c from './native.js';

/** A plain pack's bytes in a heap. Whoever takes it frees `at`. */
export interface Image {
  at: number;
  size: number;
}

/** A download is fed through a buffer of this size, so that the heap never holds all of it. */
const FEED_SIZE = 1 << 20;

export class Arrival {
  received = 0;
  /** What has come of a plain pack, or of a file that is yet too short to tell. */
  private pieces: Uint8Array[] = [];
  private isPlain = false;
  private memory = 0;
  private download = 0;

  constructor(private readonly heap: Heap, private readonly maxBytes: number) {}

  async add(bytes: Uint8Array): Promise<void> {
    this.received += bytes.length;
    if (this.download) return this.feed(bytes);
    this.pieces.push(bytes);
    if (!this.isPlain && this.received >= c.SP_DOWNLOAD_HEADER_SIZE) await this.begin();
    if (this.isPlain) this.checkSize(this.received);
  }

  private checkSize(size: number): void {
    if (size <= this.maxBytes) return;
    const limit = `${Math.round(this.maxBytes / 1e6)} MB`;
    throw new ScenepackError('too-large', `the pack needs over ${limit}; raise maxBytes, or build in tiles`);
  }

  private gather(at: number, size: number): void {
    let offset = 0;
    for (const piece of this.pieces) {
      const part = piece.subarray(0, size - offset);
      this.heap.u8.set(part, at + offset);
      offset += part.length;
    }
  }

  private async begin(): Promise<void> {
    const { heap } = this;
    const length = c.SP_DOWNLOAD_HEADER_SIZE;
    const header = heap.scratch('header', length);
    const sizeAt = heap.scratch('word', 4);
    this.gather(header, length);
    const status = heap.api.sp_download_size(header, length, sizeAt);
    if (status === c.SP_ERR_NOT_A_PACK) {
      this.isPlain = true;
      const opened = heap.api.sp_pack_open(heap.slot(c.sp_pack).at, header, length);
      if (opened === c.SP_ERR_NOT_A_PACK) heap.check(opened);
      return;
    }
    if (status === c.SP_ERR_FULL) this.checkSize(Infinity);
    heap.check(status);
    const size = heap.u32[sizeAt >> 2];
    this.checkSize(size);
    this.memory = heap.allocate(size);
    this.download = heap.word((out) => heap.api.sp_download_init(header, length, this.memory, size, out));

    await heap.loadCodecs();
    let skipped = 0;
    for (const piece of this.pieces.splice(0)) {
      this.feed(piece.subarray(Math.max(length - skipped, 0)));
      skipped += piece.length;
    }
  }

  private feed(bytes: Uint8Array): void {
    const { heap } = this;
    const buffer = heap.scratch('feed', FEED_SIZE);
    for (let offset = 0; offset < bytes.length; offset += FEED_SIZE) {
      const piece = bytes.subarray(offset, offset + FEED_SIZE);
      heap.u8.set(piece, buffer);
      heap.check(heap.api.sp_download_feed(this.download, buffer, piece.length));
    }
  }

  /** Null unless this is a download. */
  get info(): c.sp_download_info | null {
    const { heap, download } = this;
    return download ? heap.get(c.sp_download_info, (out) => heap.api.sp_download_get_info(out, download)) : null;
  }

  /** Copies the latest preview into another heap. */
  preview(to: Heap): Image {
    const { heap } = this;
    const size = this.info?.preview_size ?? 0;
    const from = heap.scratch('preview', size);
    heap.check(heap.api.sp_download_preview(this.download, from, size));
    const at = to.allocate(size);
    to.u8.set(heap.bytes(from, size), at);
    return { at, size };
  }

  finish(): Image {
    const { heap } = this;
    if (!this.download) {
      if (this.received < c.SP_DOWNLOAD_HEADER_SIZE) {
        throw new ScenepackError('truncated', `the file has only ${this.received} bytes; copy it again`);
      }
      const at = heap.allocate(this.received);
      this.gather(at, this.received);
      return { at, size: this.received };
    }
    const start = heap.scratch('count', 4);
    const size = heap.word((out) => heap.api.sp_download_finish(this.download, start, out));
    const at = this.memory;
    heap.blocks.shrink(at, size);
    this.memory = 0;
    return { at, size };
  }

  /** Frees whatever `finish` has not handed over. */
  dispose(): void {
    this.heap.blocks.free(this.memory);
    this.memory = 0;
  }
}
