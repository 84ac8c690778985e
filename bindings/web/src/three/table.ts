import { DataTexture, FloatType, RGBAFormat } from 'three';

export const TABLE_WIDTH = 1024;

/** An array of vec4 that a shader reads with spFetch. WebGL has no buffer textures. */
export class Table {
  readonly texture: DataTexture;
  private readonly floats: Float32Array;

  constructor(texelCount: number) {
    const height = Math.max(Math.ceil(texelCount / TABLE_WIDTH), 1);
    this.floats = new Float32Array(4 * TABLE_WIDTH * height);
    this.texture = new DataTexture(this.floats, TABLE_WIDTH, height, RGBAFormat, FloatType);
    this.texture.needsUpdate = true;
  }

  set(texel: number, values: ArrayLike<number>): void {
    this.floats.set(values, 4 * texel);
    this.texture.needsUpdate = true;
  }
}
