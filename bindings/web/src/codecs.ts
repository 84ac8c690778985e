// The decoders of runtime/download/codecs.h. Each throws on what is not a valid encoding.

import { decompress } from 'fzstd';
import { MeshoptDecoder } from 'meshoptimizer/decoder';

export const ready: Promise<void> = MeshoptDecoder.ready;

/** The Frame_Content_Size of RFC 8878, which the decoder does not give out. */
function contentSize(frame: Uint8Array): number {
  const singleSegment = (frame[4] >> 5) & 1;
  const length = [singleSegment, 2, 4, 8][frame[4] >> 6];
  const field = frame.subarray(6 - singleSegment, 6 - singleSegment + length);
  return field.reduceRight((size, byte) => 256 * size + byte, 0) + (length === 2 ? 256 : 0);
}

/** Returns the number of bytes written. */
export function decodeZstd(frame: Uint8Array, out: Uint8Array): number {
  const size = contentSize(frame);
  if (size > out.length) throw new RangeError('the frame is larger than its block');
  if (size > 0) decompress(frame, out.subarray(0, size));
  return size;
}

export function decodeVertices(encoded: Uint8Array, out: Uint8Array, stride: number): void {
  MeshoptDecoder.decodeVertexBuffer(out, out.length / stride, stride, encoded);
}

export function decodeTriangles(encoded: Uint8Array, out: Uint8Array): void {
  MeshoptDecoder.decodeIndexBuffer(out, out.length / 4, 4, encoded);
}
