// Makes three.js materials from a part's, one for each way that batches draw them.

import {
  DoubleSide, FrontSide, type Material, MeshBasicMaterial, MeshPhysicalMaterial, MeshStandardMaterial, ShaderMaterial,
} from 'three';

import * as c from '../native.js';
import type { Part } from '../part.js';
import type { Atmosphere } from './atmosphere.js';
import type { PartLight } from './part-light.js';
import { patchSurface, SKY_SHADER, type Uniforms } from './shading.js';
import type { Textures } from './textures.js';

/** What all the parts of a level share. */
export interface Surroundings {
  textures: Textures;
  atmosphere: Atmosphere;
  /** Whether cut-outs can have smooth edges. */
  multisampled: boolean;
}

export interface Usage {
  material: number;
  traits: number;
  mirrored: boolean;
  fades: boolean;
  hasColors: boolean;
  /** For the terrain: its own uniforms and defines. */
  terrain?: { uniforms: Uniforms; defines: Record<string, boolean> };
}

/** What three.js and glTF take a dielectric to reflect head on. */
const USUAL_F0 = 0.04;
const DRAWN_TRAITS =
  c.SP_TRAIT_SKY | c.SP_TRAIT_TWO_SIDED | c.SP_TRAIT_CUT_OUT | c.SP_TRAIT_BLENDED | c.SP_TRAIT_NO_REFLECTIONS;

export class Materials {
  private readonly made = new Map<string, { material: Material; index: number }>();
  private revision = 0;

  constructor(
    private readonly part: Part,
    private readonly light: PartLight,
    private readonly uniforms: Uniforms,
    private readonly surroundings: Surroundings,
  ) {}

  get(usage: Usage): Material {
    const { material: index, traits, mirrored, fades, hasColors, terrain } = usage;
    const key = [index, traits & DRAWN_TRAITS, mirrored, fades, hasColors, !terrain].join();
    let entry = this.made.get(key);
    if (!entry) this.made.set(key, (entry = { material: this.make(usage), index }));
    return entry.material;
  }

  private makeLit(source: c.sp_material, finish: c.sp_finish, usage: Usage): MeshStandardMaterial {
    const map = (slot: number) => this.surroundings.textures.get(this.part, source.maps(slot));
    const isPlain = finish.specular === 1 && finish.clearcoat === 0 &&
      finish.f0.every((f0) => Math.abs(f0 - USUAL_F0) < 1e-4);
    const material = isPlain ? new MeshStandardMaterial() : new MeshPhysicalMaterial({
      specularIntensity: finish.specular,
      clearcoat: finish.clearcoat,
      clearcoatRoughness: finish.clearcoat_roughness,
    });
    if (material instanceof MeshPhysicalMaterial) material.specularColor.fromArray(finish.f0).multiplyScalar(1 / USUAL_F0);
    material.metalness = source.metallic;
    material.roughness = source.roughness;
    material.roughnessMap = map(c.SP_MAP_METALLIC_ROUGHNESS);
    material.metalnessMap = source.metallic > 0 ? material.roughnessMap : null;
    material.emissive.fromArray(source.emission);
    material.emissiveMap = map(c.SP_MAP_EMISSION);
    material.aoMap = map(c.SP_MAP_OCCLUSION);
    material.aoMapIntensity = source.occlusion_strength;
    material.normalMap = map(c.SP_MAP_NORMAL);
    // A mirror turns the bitangent round. So does the way that three.js makes one up, as it must for terrain.
    material.normalScale.set(1, usage.mirrored || usage.terrain ? -1 : 1).multiplyScalar(source.normal_scale);
    return material;
  }

  private make(usage: Usage): Material {
    const { part, light } = this;
    const { heap } = part;
    const { textures, atmosphere, multisampled } = this.surroundings;
    const has = (trait: number) => (usage.traits & trait) !== 0;
    const side = has(c.SP_TRAIT_TWO_SIDED) ? DoubleSide : FrontSide;
    if (has(c.SP_TRAIT_SKY)) return new ShaderMaterial({ ...SKY_SHADER, uniforms: atmosphere.uniforms, side });

    const source = part.material(usage.material);
    const finish = heap.get(c.sp_finish, (out) => heap.api.sp_finish_get(part.pack, usage.material, out));
    const isLit = !(source.flags & c.SP_MATERIAL_UNLIT);
    const isGlossy = isLit && (finish.flags & c.SP_FINISH_GLOSSY) !== 0;
    const reflects = isGlossy && !has(c.SP_TRAIT_NO_REFLECTIONS) && light.hasReflections;
    const material = isLit ? this.makeLit(source, finish, usage) : new MeshBasicMaterial({ toneMapped: false });
    material.name = part.materialName(usage.material);
    material.color.fromArray(source.color);
    material.opacity = source.color[3];
    material.map = textures.get(part, source.maps(c.SP_MAP_COLOR));
    material.vertexColors = usage.hasColors;
    material.side = side;
    material.forceSinglePass = true;
    material.transparent = has(c.SP_TRAIT_BLENDED);
    material.depthWrite = !material.transparent;
    material.alphaTest = has(c.SP_TRAIT_CUT_OUT) ? source.alpha_cutoff : 0;
    material.alphaToCoverage = has(c.SP_TRAIT_CUT_OUT) && multisampled;

    const defines = Object.entries({
      SP_SURFACE: true,
      SP_FADE: usage.fades,
      SP_FOG: isLit && atmosphere.hasFog,
      SP_GLASS: isLit && material.transparent && (finish.flags & c.SP_FINISH_GLASS) !== 0,
      SP_DIRECTIONS: light.hasDirections,
      SP_REFLECTIONS: reflects,
      SP_REFLECTION_SETS: reflects && light.prepareReflectionSets(),
      SP_MASKS: isGlossy && light.prepareMasks(),
      ...usage.terrain?.defines,
    });
    material.defines = { ...material.defines, ...Object.fromEntries(defines.filter(([, isSet]) => isSet)) };
    const uniforms = { ...atmosphere.uniforms, ...light.uniforms, ...this.uniforms, ...usage.terrain?.uniforms };
    material.onBeforeCompile = (shader) => patchSurface(shader, uniforms);
    return material;
  }

  /** Light groups change what materials emit. */
  relight(): void {
    const revision = this.part.revisions.materials;
    if (revision === this.revision) return;
    this.revision = revision;
    for (const { material, index } of this.made.values()) {
      if (material instanceof MeshStandardMaterial) material.emissive.fromArray(this.part.material(index).emission);
    }
  }

  dispose(): void {
    for (const { material } of this.made.values()) material.dispose();
    this.surroundings.textures.release(this.part);
  }
}
