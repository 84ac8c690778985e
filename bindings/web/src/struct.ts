import type { Heap } from './heap.js';

/** A C struct in a heap. generate.py derives a class from this for each one. */
export class Struct {
  constructor(readonly heap: Heap, readonly at: number) {}
}

export interface StructType<T> {
  readonly SIZE: number;
  new (heap: Heap, at: number): T;
}
