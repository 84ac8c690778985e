// A first-fit allocator of addresses, which keeps its books outside the memory that it hands out. A heap
// has few blocks, most of them large, and libc's allocator would add 5 KB to every download.

/** A cache line, which is what the runtime reads fastest. */
const ALIGNMENT = 64;

const align = (size: number) => ALIGNMENT * Math.ceil(Math.max(size, 1) / ALIGNMENT);

export class Allocator {
  private readonly sizes = new Map<number, number>();
  /** In order of address. No two touch. */
  private readonly gaps: { start: number; end: number }[];

  constructor(start: number, end: number) {
    this.gaps = [{ start: align(start), end }];
  }

  /** Null if there is no room. */
  allocate(size: number): number | null {
    const rounded = align(size);
    const index = this.gaps.findIndex(({ start, end }) => end - start >= rounded);
    if (index < 0) return null;
    const gap = this.gaps[index];
    const at = gap.start;
    gap.start += rounded;
    if (gap.start === gap.end) this.gaps.splice(index, 1);
    this.sizes.set(at, rounded);
    return at;
  }

  /** Gives back all of a block but its first `size` bytes. */
  shrink(at: number, size: number): void {
    const end = at + (this.sizes.get(at) ?? 0);
    if (at + align(size) >= end) return;
    this.sizes.set(at, align(size));
    this.addGap(at + align(size), end);
  }

  /** Harmless on an address that is not in use. */
  free(at: number): void {
    const size = this.sizes.get(at);
    if (size === undefined) return;
    this.sizes.delete(at);
    this.addGap(at, at + size);
  }

  private addGap(start: number, end: number): void {
    const { gaps } = this;
    const first = gaps.filter((gap) => gap.end < start).length;
    const touching = gaps.slice(first, first + 2).filter((gap) => gap.start <= end);
    gaps.splice(first, touching.length, {
      start: Math.min(start, ...touching.map((gap) => gap.start)),
      end: Math.max(end, ...touching.map((gap) => gap.end)),
    });
  }
}
