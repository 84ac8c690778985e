// Lights the application's own meshes by a level's probes.
//
// Meshes may share a material, so the patched materials all share one set of uniforms, which each mesh
// fills in just before it is drawn. A mesh that no level lights sees them switched off.

import { Matrix4, type Material, type Mesh, type Object3D, Vector2, Vector3, type WebGLRenderer } from 'three';

import * as c from '../native.js';
import type { Part } from '../part.js';
import type { World } from '../world.js';
import { Atmosphere } from './atmosphere.js';
import { lightAt, lightPoint, NO_REFLECTIONS, reflectionsAt } from './probes.js';
import { patchMover, type Uniforms } from './shading.js';

/** What a level lends to the meshes that it lights. */
export interface LightSource {
  world: World;
  packFromWorld: Matrix4;
  uniformsOf(part: Part): Uniforms;
}

interface Mover {
  source: () => LightSource | null;
  /** What the look-up below was made for. */
  key: { world: World; revision: number; matrix: Matrix4 } | null;
  part: Part | null;
  harmonics: Float32Array;
  set: number;
}

const movers = new WeakMap<Mesh, Mover>();
const patched = new WeakSet<Material>();

function unlitUniforms(): Uniforms {
  return {
    ...new Atmosphere().uniforms,
    spIsLit: { value: false },
    spHarmonics: { value: new Float32Array(27) },
    spSet: { value: NO_REFLECTIONS },
    spOffset: { value: new Vector3() },
    spTable: { value: null },
    spReflections: { value: null },
    spReflectionSize: { value: new Vector2() },
  };
}

const UNLIT = unlitUniforms();
const shared = unlitUniforms();

function setUniforms(renderer: WebGLRenderer, values: Uniforms): void {
  for (const name in shared) shared[name].value = values[name].value as unknown;
  // three.js sends a material's uniforms again only when the material or the program changes.
  renderer.state.useProgram(null as unknown as WebGLProgram);
}

function patch(material: Material): void {
  if (patched.has(material)) return;
  patched.add(material);
  const compile = material.onBeforeCompile.bind(material);
  const key = material.customProgramCacheKey.bind(material);
  const source = material.onBeforeCompile.toString();
  material.onBeforeCompile = (shader, renderer) => {
    compile(shader, renderer);
    patchMover(shader, shared);
  };
  material.customProgramCacheKey = () => `scenepack ${source} ${key()}`;
  material.needsUpdate = true;
}

function lookUp(mesh: Mesh, mover: Mover, { world, packFromWorld }: LightSource): Part {
  const { heap, revision } = world;
  const matrix = packFromWorld.clone().multiply(mesh.matrixWorld);
  const { key } = mover;
  if (mover.part && key?.world === world && key.revision === revision && key.matrix.equals(matrix)) return mover.part;
  mover.key = { world, revision, matrix };

  if (!mesh.geometry.boundingBox) mesh.geometry.computeBoundingBox();
  const bounds = mesh.geometry.boundingBox!;
  const middle = bounds.getCenter(new Vector3()).applyMatrix4(matrix);
  const part = world.partOf(heap.get(c.sp_placement_id, (out) =>
    heap.api.sp_world_level_at(out, world.relight(), heap.vector(middle))));
  const toPart = new Matrix4().makeTranslation(new Vector3(...part.offset).negate());
  const point = lightPoint(part, bounds, toPart.multiply(matrix));
  mover.harmonics.set(lightAt(part, point).terms);
  mover.set = reflectionsAt(part, point);
  return (mover.part = part);
}

function hook(mesh: Mesh, mover: Mover): void {
  const before = mesh.onBeforeRender.bind(mesh);
  const after = mesh.onAfterRender.bind(mesh);
  mesh.onBeforeRender = (renderer, scene, camera, geometry, material, group) => {
    before(renderer, scene, camera, geometry, material, group);
    const source = mover.source();
    if (!source) return;
    patch(material);
    setUniforms(renderer, {
      ...source.uniformsOf(lookUp(mesh, mover, source)),
      spPackFromView: { value: source.packFromWorld.clone().multiply(camera.matrixWorld) },
      spIsLit: { value: true },
      spHarmonics: { value: mover.harmonics },
      spSet: { value: mover.set },
    });
  };
  mesh.onAfterRender = (renderer, ...rest) => {
    setUniforms(renderer, UNLIT);
    after(renderer, ...rest);
  };
}

/** `source` gives null while there is nothing to light them with. */
export function lightMeshes(root: Object3D, source: () => LightSource | null): void {
  root.traverse((object) => {
    if (!('isMesh' in object)) return;
    const mesh = object as Mesh;
    const known = movers.get(mesh);
    if (known) return void (known.source = source);
    const mover: Mover = { source, key: null, part: null, harmonics: new Float32Array(27), set: NO_REFLECTIONS };
    movers.set(mesh, mover);
    hook(mesh, mover);
  });
}
