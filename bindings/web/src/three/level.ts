import {
  BufferAttribute, BufferGeometry, type Camera, Group, type Intersection, LOD, Matrix4, Mesh, type Object3D,
  type Object3DEventMap, type Raycaster, ShaderMaterial, Vector3, Vector4, type WebGLRenderer,
} from 'three';

import { batchesOf, cull, instanceOf, makeCullOptions, makeLodView } from '../cull.js';
import { ScenepackError } from '../error.js';
import * as c from '../native.js';
import type { Pack } from '../pack.js';
import type { Part } from '../part.js';
import type { Hit } from '../types.js';
import type { World } from '../world.js';
import { Atmosphere } from './atmosphere.js';
import { Lamps } from './lamps.js';
import type { Surroundings } from './materials.js';
import { firstExposure, meter, TYPICAL_WHITE } from './meter.js';
import { lightMeshes } from './movers.js';
import { PartView } from './part-view.js';
import { SKY_SHADER } from './shading.js';
import { Textures } from './textures.js';
import { viewOf } from './view.js';

export interface LevelEventMap extends Object3DEventMap {
  /** The next frame will differ though nothing is touched: something has arrived, or is fading. */
  change: object;
  /** A tile could not be had. */
  error: { error: unknown };
}

/** What three.js's Raycaster gives for a level. */
export interface LevelIntersection extends Intersection {
  hit: Hit;
}

/** The time, in seconds, in which the exposure covers most of a change. */
const ADAPTATION_TIME = 0.4;
/** No step in time counts for more, so that a fade is seen even after a pause. */
const MAX_STEP = 0.25;
/** Cameras take these in turn. It is enough for a view, and a cube map's six within it. */
const LANE_COUNT = 8;

/** A pack as an object in a three.js scene. It is an LOD so that the renderer calls `update` for each camera. */
export class Level extends LOD<LevelEventMap> {
  /** Follow the light in view, as an eye does. Setting `exposure` turns this off. */
  autoExposure = true;
  /** The error that a level of detail may show, in pixels. 0 is full detail. */
  pixelError = 1;
  /** The length of a cross-fade between levels of detail. 0 switches at once. */
  fadeSeconds = 0.3;
  /** Seconds, for a sky that turns. */
  time = 0;
  /** With mirrors or other further cameras: the one that exposure, fades, tiles and visibility follow. */
  mainCamera: Camera | null = null;
  /** Hide it to show the scene's own background. */
  readonly sky: Mesh<BufferGeometry, ShaderMaterial>;
  /** In the last frame, with instances expanded. */
  triangleCount = 0;
  /** @internal */
  isDisposed = false;

  private current: Pack | null = null;
  private readonly surroundings: Surroundings;
  private readonly views = new Map<Part, PartView>();
  private readonly drawn = new Group();
  private readonly lamps = new Lamps();
  private readonly packFromWorld = new Matrix4();
  private readonly lanes = new WeakMap<Camera, number>();
  private cameraCount = 0;
  private lampRevision = -1;
  private metered: { exposure: number; view: Matrix4; revision: number; isReading: boolean } | null = null;
  private lastTime = 0;

  /** It takes over `pack`, and disposes of it. */
  constructor(private readonly renderer: WebGLRenderer, pack?: Pack) {
    super();
    const atmosphere = new Atmosphere();
    const multisampled = renderer.getContext().getContextAttributes()?.antialias ?? false;
    this.surroundings = { atmosphere, multisampled, textures: new Textures(renderer) };

    const corners = new BufferAttribute(new Float32Array([-1, -1, 0, 3, -1, 0, -1, 3, 0]), 3);
    this.sky = new Mesh(
      new BufferGeometry().setAttribute('position', corners),
      new ShaderMaterial({ ...SKY_SHADER, uniforms: atmosphere.uniforms, depthTest: false, depthWrite: false }));
    this.sky.material.visible = this.sky.frustumCulled = false;
    this.sky.renderOrder = -Number.MAX_VALUE;
    this.sky.onBeforeRender = this.followCamera;
    this.add(this.sky, this.drawn, this.lamps);
    if (pack) this.pack = pack;
  }

  /** Whether there is a pack yet, if only a preview. */
  get hasPack(): boolean {
    return this.current !== null;
  }

  /** For queries, doors and light groups. Its positions are in this object's own space. */
  get pack(): Pack {
    if (!this.current) throw new ScenepackError('missing', 'the level has no pack; wait until it has loaded');
    return this.current;
  }

  set pack(pack: Pack) {
    if (pack === this.current) return;
    this.release();
    this.current = pack;
    if (pack.tiles) {
      pack.tiles.onLoad = () => this.dispatchEvent({ type: 'change' });
      pack.tiles.onError = (error) => this.dispatchEvent({ type: 'error', error });
    }
    this.dispatchEvent({ type: 'change' });
  }

  /** The factor from the pack's nits to three.js's colours. At 1 they are in physical units. */
  get exposure(): number {
    return this.surroundings.atmosphere.uniforms.spExposure.value;
  }

  set exposure(exposure: number) {
    this.autoExposure = false;
    this.surroundings.atmosphere.uniforms.spExposure.value = exposure;
  }

  /** From now on the meshes at and under `object` take this level's light and reflections, wherever they go. */
  light(object: Object3D): void {
    lightMeshes(object, () => this.current && {
      world: this.current.world,
      packFromWorld: this.packFromWorld,
      uniformsOf: (part) => ({ ...this.surroundings.atmosphere.uniforms, ...this.viewOf(part).light.uniforms }),
    });
  }

  private viewOf(part: Part): PartView {
    let view = this.views.get(part);
    if (!view) this.views.set(part, (view = new PartView(part, this.surroundings)));
    return view;
  }

  // ---- A frame ----

  /** A mesh may be drawn by another camera than the last that updated: an eye of a headset, or the view around a mirror. */
  private readonly followCamera = (_renderer: unknown, _scene: unknown, camera: Camera): Matrix4 =>
    this.surroundings.atmosphere.uniforms.spPackFromView.value.multiplyMatrices(this.packFromWorld, camera.matrixWorld);

  override update(camera: Camera): void {
    if (!this.current) return;
    const { world, tiles } = this.current;
    const isMain = camera === (this.mainCamera ?? camera);
    this.packFromWorld.copy(this.matrixWorld).invert();
    const packFromView = this.followCamera(null, null, camera);
    const view = viewOf(world.heap, camera, packFromView, this.renderer.getCurrentViewport(new Vector4()).w);
    const lod = makeLodView(view, this.pixelError);
    if (isMain) tiles?.updateFor(lod.at, 1, []);

    this.followParts(world);
    if (isMain) {
      const now = performance.now() / 1000;
      const seconds = Math.min(now - this.lastTime, MAX_STEP);
      this.lastTime = now;
      const isFading = this.advanceFades(world, lod, seconds);
      const isAdapting = this.autoExposure && this.adapt(world, view, seconds);
      if (isFading || isAdapting) this.dispatchEvent({ type: 'change' });
    }
    this.lamps.show(new Vector3(...view.eye), this.exposure);
    const options = makeCullOptions(lod);
    // Cones would cut the ranges finer, and in three.js each range is a draw call. A mirror's eye is behind its wall.
    options.methods &= isMain ? ~c.SP_CULL_CONES : c.SP_CULL_FRUSTUM;
    if (!this.lanes.has(camera)) this.lanes.set(camera, this.cameraCount++ % LANE_COUNT);
    this.draw(world, view, options, this.lanes.get(camera)!);
  }

  /** Takes in the tiles that have come and gone, and the light that has changed. */
  private followParts(world: World): void {
    const { atmosphere } = this.surroundings;
    const parts = new Set([world.main, ...world.parts.values()]);
    world.relight();
    for (const [part, view] of this.views) {
      if (parts.has(part)) {
        view.beginFrame();
      } else {
        view.dispose();
        this.views.delete(part);
      }
    }
    if (this.lampRevision !== world.revision) this.lamps.gather(world.parts.values());
    this.lampRevision = world.revision;
    atmosphere.update(world.main, this.time);
    this.sky.material.visible = atmosphere.hasSky || atmosphere.hasFog;
    const isLit = atmosphere.hasSky || [...parts].some((part) => part.isBaked);
    atmosphere.uniforms.spFill.value = isLit ? 0 : TYPICAL_WHITE * Math.PI;
  }

  private advanceFades(world: World, lod: c.sp_lod_view, seconds: number): boolean {
    const { heap } = world;
    if (this.fadeSeconds === 0) return false;
    Object.assign(lod, { hysteresis: 0.2, fade_seconds: this.fadeSeconds });
    return [...world.parts.values()].filter((part) => heap.api.sp_lod_history_advance(part.history, seconds)).length > 0;
  }

  /** Returns whether the exposure has yet to settle. The first reading counts at once. */
  private adapt(world: World, view: c.sp_view, seconds: number): boolean {
    const { uniforms, skyLight } = this.surroundings.atmosphere;
    const last = this.metered;
    if (last?.revision !== world.revision || !last.view.equals(uniforms.spPackFromView.value)) {
      const reading = meter(world, view, this.lamps) ?? (last?.isReading ? last.exposure : null);
      const exposure = reading ?? firstExposure(world, skyLight) ?? 1;
      const isReading = reading !== null;
      this.metered = { exposure, isReading, revision: world.revision, view: uniforms.spPackFromView.value.clone() };
    }
    const ratio = this.metered!.exposure / this.exposure;
    const isNear = Math.abs(Math.log(ratio)) < 0.01;
    const isSettled = isNear || !last?.isReading;
    uniforms.spExposure.value *= isSettled ? ratio : ratio ** (1 - Math.exp(-seconds / ADAPTATION_TIME));
    return !isSettled;
  }

  private draw(world: World, view: c.sp_view, options: c.sp_cull_options, lane: number): void {
    const list = cull(world, view, options);
    this.triangleCount = list.counts.drawn;
    const meshes = batchesOf(list).map((batch, i) => {
      const mesh = this.viewOf(world.partOf(instanceOf(list, batch, 0).placement)).draw(list, batch, view.eye, lane);
      // The runtime's order, and all of it before the application's own objects of the same kind.
      mesh.renderOrder = i / list.batch_count - 1;
      return mesh;
    });
    for (const part of world.parts.values()) {
      if (!part.hasTerrain) continue;
      const terrain = this.viewOf(part).terrain(lane);
      this.triangleCount += terrain.select(world, view, options);
      meshes.push(terrain.mesh);
    }
    for (const mesh of meshes) {
      mesh.parent = this.drawn;
      mesh.onBeforeRender = this.followCamera;
      mesh.frustumCulled = mesh.matrixAutoUpdate = false;
      mesh.receiveShadow = this.receiveShadow;
      mesh.layers.mask = this.layers.mask;
      mesh.matrixWorld.multiplyMatrices(this.matrixWorld, mesh.matrix);
    }
    this.drawn.children = meshes;
    this.sky.layers.mask = this.layers.mask;
  }

  /** Meets what is drawn, at full detail and whether or not it is in view. */
  override raycast(raycaster: Raycaster, intersections: Intersection[]): false {
    const ray = raycaster.ray.clone().applyMatrix4(this.matrixWorld.clone().invert());
    let hit: Hit | null = null;
    try {
      hit = this.current?.raycast(ray.origin, ray.direction, { drawn: true }) ?? null;
    } catch (error) {
      if (!(error instanceof ScenepackError && ['missing', 'not-loaded'].includes(error.code))) throw error;
    }
    if (!hit) return false;
    const point = new Vector3(...hit.position).applyMatrix4(this.matrixWorld);
    const distance = point.distanceTo(raycaster.ray.origin);
    const found: LevelIntersection = { distance, point, normal: new Vector3(...hit.normal), object: this, hit };
    if (distance >= raycaster.near && distance <= raycaster.far) intersections.push(found);
    return false;
  }

  private release(): void {
    for (const view of this.views.values()) view.dispose();
    this.views.clear();
    this.drawn.children = [];
    this.lamps.clear();
    this.lampRevision = -1;
    this.surroundings.atmosphere.dispose();
    this.sky.material.visible = false;
    this.current?.dispose();
    this.current = this.metered = null;
  }

  /** Stops any loading, and frees the pack and all that was made from it. */
  override dispose(): void {
    this.isDisposed = true;
    this.release();
    this.sky.geometry.dispose();
    this.sky.material.dispose();
    super.dispose();
  }
}
