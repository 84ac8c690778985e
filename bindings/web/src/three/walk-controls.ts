import { type Camera, Controls, Euler, MathUtils, Vector2, Vector3 } from 'three';

import type { Character, CharacterOptions, TickReport } from '../character.js';
import { ScenepackError } from '../error.js';
import type { Pack } from '../pack.js';
import type { Vec3 } from '../types.js';
import type { Level } from './level.js';

export interface WalkControlsEventMap {
  /** The camera has moved or turned. */
  change: object;
  /** For each step of the character, with the triggers that it entered and left. */
  tick: { report: TickReport };
}

/** By their place on the keyboard: to the right, and ahead. */
const KEYS: Partial<Record<string, [number, number]>> = {
  KeyW: [0, 1], KeyS: [0, -1], KeyA: [-1, 0], KeyD: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1],
};
const TURNING_KEYS: Partial<Record<string, number>> = { ArrowLeft: 1, ArrowRight: -1 };
/** Radians for a pixel of a drag, and for a second of a key. */
const LOOK_RATE = 0.004;
const TURN_RATE = 2;
/** Pixels that a thumb moves for full speed. */
const STICK_REACH = 60;
/** Metres from the crown down to the eyes. */
const EYE_DEPTH = 0.15;
/** Metres. One who has fallen this far below the level is put back. */
const FALL_LIMIT = 20;
const MAX_TICK = 1 / 30;
const MAX_STEP = 0.25;
/** With no floor under the camera, a grid of this many points a side is searched for one. */
const SEARCH_SIDE = 12;

/** Walks a camera through a level. W A S D or the arrows move, Shift runs, Space jumps, and a drag looks
 * around. On a touch screen a thumb on the left half moves. The camera must have no turned or moved parent. */
export class WalkControls extends Controls<WalkControlsEventMap, Camera> {
  /** Metres a second. */
  speed = 2.5;
  jumpSpeed = 4;
  /** Null until the level has loaded, and there is a floor to stand on. */
  character: Character | null = null;

  private readonly held = new Set<string>();
  private readonly pointers = new Map<number, { start: Vector2; last: Vector2; isStick: boolean }>();
  private readonly stick = new Vector2();
  private listeners: AbortController | null = null;
  private pack: Pack | null = null;
  /** Two places where it stood, a metre apart. The earlier is clear of any edge that it then falls over. */
  private footings: Vec3[] = [];
  private lastTime: number | null = null;

  constructor(camera: Camera, element: HTMLElement, public level: Level, private readonly options: CharacterOptions = {}) {
    super(camera, element);
    this.connect(element);
  }

  override connect(element: HTMLElement): void {
    super.connect(element);
    this.listeners = new AbortController();
    const options = { signal: this.listeners.signal };
    const { ownerDocument: document } = element;
    element.style.touchAction = 'none';
    element.addEventListener('pointerdown', (event) => this.press(element, event), options);
    element.addEventListener('pointermove', (event) => this.drag(event), options);
    element.addEventListener('lostpointercapture', ({ pointerId }) => {
      if (this.pointers.get(pointerId)?.isStick) this.stick.set(0, 0);
      this.pointers.delete(pointerId);
    }, options);
    document.addEventListener('keydown', (event) => this.keyDown(event), options);
    document.addEventListener('keyup', ({ code }) => this.held.delete(code), options);
    document.defaultView?.addEventListener('blur', () => this.held.clear(), options);
  }

  override disconnect(): void {
    this.listeners?.abort();
    this.held.clear();
    this.pointers.clear();
    this.stick.set(0, 0);
  }

  override dispose(): void {
    this.disconnect();
  }

  private keyDown(event: KeyboardEvent): void {
    const isTyping = (event.target as Partial<Element>).closest?.('input, textarea, select, button, [contenteditable]');
    if (!this.enabled || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    this.held.add(event.code);
    if (event.code === 'Space' || event.code.startsWith('Arrow')) event.preventDefault();
  }

  private press(element: HTMLElement, event: PointerEvent): void {
    if (!this.enabled) return;
    const start = new Vector2(event.clientX, event.clientY);
    const isStick = event.pointerType === 'touch' && event.offsetX < element.clientWidth / 2;
    this.pointers.set(event.pointerId, { start, last: start.clone(), isStick });
    if (!element.ownerDocument.pointerLockElement) element.setPointerCapture(event.pointerId);
  }

  private drag({ pointerId, clientX: x, clientY: y }: PointerEvent): void {
    const pointer = this.pointers.get(pointerId);
    if (!pointer || !this.enabled) return;
    if (pointer.isStick) this.stick.set(x - pointer.start.x, pointer.start.y - y).divideScalar(STICK_REACH);
    else this.turn(LOOK_RATE * (pointer.last.x - x), LOOK_RATE * (pointer.last.y - y));
    pointer.last.set(x, y);
  }

  private turn(left: number, up: number): void {
    if (left === 0 && up === 0) return;
    const { x, y } = new Euler().setFromQuaternion(this.object.quaternion, 'YXZ');
    this.object.quaternion.setFromEuler(new Euler(MathUtils.clamp(x + up, -1.55, 1.55), y + left, 0, 'YXZ'));
    this.dispatchEvent({ type: 'change' });
  }

  /** Stands the character on the floor under the camera, or else the nearest. Call it after moving the camera. */
  reset(): void {
    this.character = this.pack = null;
  }

  private findFooting(pack: Pack, character: Character, eye: Vector3): Vec3 | null {
    const [low, high] = [pack.bounds.low, pack.bounds.high].map((corner) => new Vector3(...corner));
    const grid = pack.tiles ? [] : Array.from({ length: SEARCH_SIDE ** 2 }, (_, i) =>
      new Vector3((i % SEARCH_SIDE) + 0.5, 0, Math.floor(i / SEARCH_SIDE) + 0.5)
        .divideScalar(SEARCH_SIDE).multiply(high.clone().sub(low)).add(low));
    grid.sort((a, b) => a.distanceTo(eye) - b.distanceTo(eye));
    const at = (height: number) => [eye, ...grid].map((point) => point.clone().setY(height));
    const { radius, maxSlope } = character.options;
    const steepest = Math.cos(MathUtils.degToRad(maxSlope));
    // The lowest storey comes before the top, so that one who looks at a room from outside is not put on its roof.
    for (const start of [eye, ...at(low.y + character.options.height), ...at(eye.y), ...at(high.y + 1)]) {
      const hit = pack.raycast(start, [0, -1, 0]);
      const upright = Math.abs(hit?.normal[1] ?? 0);
      if (!hit || upright < steepest) continue;
      const feet: Vec3 = [start.x, hit.position[1] + radius * (1 / upright - 1) + 0.01, start.z];
      if (character.fits(feet)) return feet;
    }
    return null;
  }

  private enter(pack: Pack): void {
    const eye = this.level.worldToLocal(this.object.position.clone());
    const character = pack.createCharacter(eye, this.options);
    let feet: Vec3 | null;
    try {
      feet = this.findFooting(pack, character, eye);
    } catch (error) {
      if (!(error instanceof ScenepackError && error.code === 'not-loaded')) throw error;
      // Ask for the tiles under the camera, and try again in the next frame.
      const { low, high } = pack.bounds;
      return pack.tiles?.keep(this, { low: [eye.x - 1, low[1], eye.z - 1], high: [eye.x + 1, high[1], eye.z + 1] });
    }
    this.pack = pack;
    this.character = feet && character;
    if (!feet) return;
    character.position = feet;
    this.footings = [feet, feet];
  }

  /** Call it once a frame. Without `seconds` it goes by the clock. */
  override update(seconds: number | null = null): void {
    const now = performance.now() / 1000;
    const step = Math.min(seconds ?? now - (this.lastTime ?? now), MAX_STEP);
    this.lastTime = now;
    const { level, held } = this;
    if (!this.enabled || !level.hasPack || level.pack.isPreview) return;
    if (this.pack !== level.pack) this.enter(level.pack);
    const { character } = this;
    if (!character || this.pack !== level.pack) return;

    const wish = this.stick.clone();
    for (const code of held) {
      wish.add(new Vector2(...(KEYS[code] ?? [])));
      this.turn(TURN_RATE * step * (TURNING_KEYS[code] ?? 0), 0);
    }
    const speed = this.speed * (held.has('ShiftLeft') || held.has('ShiftRight') ? 2 : 1);
    const heading = new Euler().setFromQuaternion(this.object.quaternion, 'YXZ').y;
    const velocity = new Vector3(wish.x, 0, -wish.y).applyEuler(new Euler(0, heading, 0))
      .transformDirection(level.matrixWorld.clone().invert()).multiplyScalar(speed * Math.min(wish.length(), 1));
    if (held.has('Space') && character.grounded) character.verticalSpeed = this.jumpSpeed;

    const tickCount = Math.ceil(step / MAX_TICK);
    for (let i = 0; i < tickCount; i++) {
      const report = character.tick(velocity, step / tickCount);
      this.turn(MathUtils.degToRad(report.turned), 0);
      this.dispatchEvent({ type: 'tick', report });
    }
    this.follow(character);
  }

  private follow(character: Character): void {
    if (character.grounded && new Vector3(...character.position).distanceTo(new Vector3(...this.footings[1])) > 1) {
      this.footings = [this.footings[1], character.position];
    } else if (character.position[1] < this.level.pack.bounds.low[1] - FALL_LIMIT) {
      character.position = this.footings[0];
      character.verticalSpeed = 0;
    }
    const eye = new Vector3(...character.position);
    eye.y += character.options.height - EYE_DEPTH;
    if (this.level.localToWorld(eye).distanceTo(this.object.position) < 1e-5) return;
    this.object.position.copy(eye);
    this.dispatchEvent({ type: 'change' });
  }
}
