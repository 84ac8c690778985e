// The camera, and the two ways to move it.

import { Box3, MathUtils, PerspectiveCamera, Sphere, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

import type { Pack } from '../src/index.js';
import { type Level, WalkControls } from '../src/three/index.js';

const FOV = 60;
/** Game levels have taller steps than houses. */
const STEP_HEIGHT = 0.5;

export class Rig {
  readonly camera = new PerspectiveCamera(FOV);
  readonly walk: WalkControls;
  private readonly orbit: OrbitControls;
  private radius = 1;
  private isTouched = false;

  constructor(canvas: HTMLCanvasElement, level: Level, onChange: () => void) {
    this.orbit = new OrbitControls(this.camera, canvas);
    this.orbit.listenToKeyEvents(canvas);
    this.orbit.zoomToCursor = true;
    this.orbit.addEventListener('change', onChange);
    this.orbit.addEventListener('start', () => (this.isTouched = true));
    this.walk = new WalkControls(this.camera, canvas, level, { stepHeight: STEP_HEIGHT });
    this.walk.enabled = false;
    this.walk.addEventListener('change', onChange);
  }

  /** A new scene gets its first view even if the last one was moved about in. */
  restart(level: Level): void {
    this.walk.level = level;
    this.isTouched = false;
  }

  /** Through the pack's first camera, or else from outside. It leaves alone a view that the user has taken over. */
  frame(pack: Pack): void {
    const { camera } = this;
    const box = new Box3(new Vector3(...pack.bounds.low), new Vector3(...pack.bounds.high));
    const { center, radius } = box.isEmpty() ? new Sphere(new Vector3(), 1) : box.getBoundingSphere(new Sphere());
    this.radius = radius || 1;
    this.orbit.maxDistance = 20 * this.radius;
    if (this.isTouched) return;

    const given = pack.cameras.find(({ fov }) => fov > 0);
    camera.fov = given?.fov ?? FOV;
    if (given) {
      camera.position.set(...given.position);
      camera.lookAt(new Vector3(...given.direction).add(camera.position));
      this.pivotAhead(pack);
    } else {
      const distance = (0.8 * this.radius) / Math.sin(MathUtils.degToRad(FOV / 2)) / Math.min(camera.aspect, 1);
      camera.position.set(0.55, 0.5, 0.67).multiplyScalar(distance).add(center);
      this.orbit.target.copy(center);
      this.orbit.update();
    }
    this.walk.reset();
  }

  /** Orbits about a point halfway to what is straight ahead. */
  private pivotAhead(pack: Pack): void {
    const { camera } = this;
    const forward = camera.getWorldDirection(new Vector3());
    const hit = pack.isPreview || pack.tiles ? null : pack.raycast(camera.position, forward, { drawn: true });
    this.orbit.target.copy(camera.position).addScaledVector(forward, (hit?.distance ?? Math.min(this.radius, 20)) / 2);
    this.orbit.update();
  }

  setWalking(isWalking: boolean): void {
    const { level } = this.walk;
    this.walk.enabled = isWalking;
    this.orbit.enabled = !isWalking;
    this.walk.reset();
    if (isWalking) this.camera.rotation.reorder('YXZ').x = 0;
    else if (level.hasPack) this.pivotAhead(level.pack);
  }

  /** The near plane follows the scale of the view, since a depth buffer has few bits to spare. */
  updateProjection(aspect: number): void {
    const { camera } = this;
    const near = this.walk.enabled ? 0.1 : camera.position.distanceTo(this.orbit.target) / 50;
    Object.assign(camera, { aspect, near: Math.max(near, 1e-5 * this.radius), far: 100 * this.radius });
    camera.updateProjectionMatrix();
  }
}
