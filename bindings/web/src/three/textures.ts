// The materials' textures. Tiles share those of their world's library, so they are counted by use.

import {
  ClampToEdgeWrapping, CompressedTexture, DataTexture, LinearFilter, LinearMipmapLinearFilter,
  MirroredRepeatWrapping, NearestFilter, NoColorSpace, RED_GREEN_RGTC2_Format, RepeatWrapping, RGB_S3TC_DXT1_Format,
  RGBA_S3TC_DXT5_Format, RGFormat, SRGBColorSpace, type Texture, type WebGLRenderer,
} from 'three';

import * as c from '../native.js';
import type { Part } from '../part.js';

const WRAPS = [RepeatWrapping, ClampToEdgeWrapping, MirroredRepeatWrapping];
const ANISOTROPY = 8;
const BLOCK_SIDE = 4;

interface Image {
  /** Never drawn. The variants are clones of it, which share its texels. */
  original: Texture;
  variants: Map<string, Texture>;
  users: Set<Part>;
}

/** For a device without the format, as most phones are. */
function decode(format: number, mip: c.sp_mip): Uint8Array {
  const { heap, size, width, height } = mip;
  if (format === c.SP_TEXTURE_RGBA8) return new Uint8Array(heap.copy(mip.data, size));
  const rgba = heap.scratch('texels', 4 * width * height);
  if (format !== c.SP_TEXTURE_BC5) {
    heap.api.sp_gl_decode_s3tc(format, mip.at, rgba);
    return new Uint8Array(heap.copy(rgba, 4 * width * height));
  }
  // Each half of a BC5 block is coded as the alpha of a BC3 block is.
  const channels = new Uint8Array(2 * width * height);
  const padded = heap.scratch('blocks', size + 8);
  heap.u8.copyWithin(padded, mip.data, mip.data + size);
  for (const channel of [0, 1]) {
    const half = Object.assign(heap.slot(c.sp_mip), { data: padded + 8 * channel, size, width, height });
    heap.api.sp_gl_decode_s3tc(c.SP_TEXTURE_BC3, half.at, rgba);
    for (let i = 0; i < width * height; i++) channels[2 * i + channel] = heap.u8[rgba + 4 * i + 3];
  }
  return channels;
}

export class Textures {
  /** By the address of their texels. */
  private readonly images = new Map<number, Image>();

  constructor(private readonly renderer: WebGLRenderer) {}

  private hasFormat({ format, flags }: c.sp_texture): boolean {
    const s3tc = flags & c.SP_TEXTURE_SRGB ? 'WEBGL_compressed_texture_s3tc_srgb' : 'WEBGL_compressed_texture_s3tc';
    const extension = format === c.SP_TEXTURE_BC5 ? 'EXT_texture_compression_rgtc' : s3tc;
    return format !== c.SP_TEXTURE_RGBA8 && this.renderer.extensions.has(extension);
  }

  /** Mips that are too large for the device are left out. */
  private upload(source: c.sp_texture): Texture {
    const { heap, format } = source;
    const mips = Array.from({ length: source.mip_count }, (_, i) => source.mips(i))
      .filter((mip, i) => i === source.mip_count - 1 ||
        Math.max(mip.width, mip.height) <= this.renderer.capabilities.maxTextureSize);
    const { width, height } = mips[0];
    const compressed = this.hasFormat(source) && width % BLOCK_SIDE === 0 && height % BLOCK_SIDE === 0;
    const mipmaps = mips.map((mip) => ({
      data: compressed ? new Uint8Array(heap.copy(mip.data, mip.size)) : decode(format, mip),
      width: mip.width,
      height: mip.height,
    }));
    let texture: Texture;
    if (compressed) {
      const s3tc = format === c.SP_TEXTURE_BC1 ? RGB_S3TC_DXT1_Format : RGBA_S3TC_DXT5_Format;
      texture = new CompressedTexture(mipmaps, width, height, format === c.SP_TEXTURE_BC5 ? RED_GREEN_RGTC2_Format : s3tc);
    } else {
      texture = new DataTexture(mipmaps[0].data, width, height, format === c.SP_TEXTURE_BC5 ? RGFormat : undefined);
      texture.mipmaps = mipmaps;
    }
    texture.name = heap.readText(source.name);
    texture.colorSpace = source.flags & c.SP_TEXTURE_SRGB ? SRGBColorSpace : NoColorSpace;
    texture.minFilter = LinearMipmapLinearFilter;
    texture.anisotropy = ANISOTROPY;
    return texture;
  }

  /** Null for an empty slot, and for a texture that the pack only names. */
  get(part: Part, map: c.sp_map): Texture | null {
    if (map.texture === c.SP_NONE) return null;
    const { heap } = part;
    const source = heap.get(c.sp_texture, (out) => heap.api.sp_texture_get(part.pack, map.texture, out));
    if (source.mip_count === 0 || source.format > c.SP_TEXTURE_BC5) return null;
    const address = source.mips(0).data;
    const image: Image = this.images.get(address) ??
      { original: this.upload(source), variants: new Map(), users: new Set() };
    this.images.set(address, image);
    image.users.add(part);

    const key = [map.uv_set, map.nearest, ...map.wrap, ...map.transform].join();
    let texture = image.variants.get(key);
    if (!texture) {
      const [a, b, u, d, e, v] = map.transform;
      texture = image.original.clone();
      texture.channel = map.uv_set;
      texture.wrapS = WRAPS[map.wrap[0]];
      texture.wrapT = WRAPS[map.wrap[1]];
      texture.magFilter = map.nearest ? NearestFilter : LinearFilter;
      texture.matrixAutoUpdate = false;
      texture.matrix.set(a, b, u, d, e, v, 0, 0, 1);
      image.variants.set(key, texture);
    }
    return texture;
  }

  release(part: Part): void {
    for (const [address, image] of this.images) {
      if (!image.users.delete(part) || image.users.size > 0) continue;
      for (const texture of image.variants.values()) texture.dispose();
      this.images.delete(address);
    }
  }
}
