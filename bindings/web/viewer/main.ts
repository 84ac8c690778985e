// The web viewer. It draws only while something changes.

import { Scene, WebGLRenderer } from 'three';

import type { Pack } from '../src/index.js';
import { Level, ScenepackLoader, useSceneviewToneMapping } from '../src/three/index.js';
import { element, say, Switches } from './panel.js';
import { Rig } from './rig.js';

const HELP = {
  orbit: ['Drag to turn, scroll to zoom, and pan with the right button or the arrows.', 'Drag to turn. Two fingers zoom and pan.'],
  walk: ['W A S D or the arrows walk, Shift runs, Space jumps. Drag to look.', 'The left half walks, and the right half looks.'],
};
const MAX_PIXEL_RATIO = 2;

function report(error: unknown): void {
  element('progress').hidden = true;
  say(error instanceof Error ? error.message : String(error));
}

class Viewer {
  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly loader: ScenepackLoader;
  private readonly rig: Rig;
  private level: Level;
  private shown: Pack | null = null;
  private switches: Switches | null = null;
  /** Tiles that were missing in the last frame. When there are fewer, there may be more switches. */
  private missingCount = 0;
  private isStale = true;

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    useSceneviewToneMapping(this.renderer);
    this.loader = new ScenepackLoader(this.renderer);
    this.level = new Level(this.renderer);
    this.rig = new Rig(canvas, this.level, this.redraw);
    this.listen();
    this.setMode('orbit');
    this.renderer.setAnimationLoop(() => this.frame());
  }

  private readonly redraw = (): void => {
    this.isStale = true;
  };

  private listen(): void {
    for (const mode of ['orbit', 'walk'] as const) element(mode).addEventListener('change', () => this.setMode(mode));
    const stops = element<HTMLInputElement>('stops');
    stops.addEventListener('input', () => {
      this.renderer.toneMappingExposure = 2 ** stops.valueAsNumber;
      this.redraw();
    });
    // After a click the keys go back to the scene. One who came by Tab keeps the focus.
    element('panel').addEventListener('pointerup', () => setTimeout(() => this.canvas.focus()));
    element('message').addEventListener('click', () => say(null));

    const chooser = element<HTMLInputElement>('file');
    chooser.addEventListener('change', () => this.openFile(chooser.files?.[0]));
    document.addEventListener('dragover', (event) => event.preventDefault());
    document.addEventListener('drop', (event) => {
      event.preventDefault();
      this.openFile(event.dataTransfer?.files[0]);
    });
    window.addEventListener('resize', () => this.resize());
    this.canvas.addEventListener('webglcontextrestored', this.redraw);
    this.resize();
  }

  private resize(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    this.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, MAX_PIXEL_RATIO));
    this.rig.camera.aspect = width / height;
    this.redraw();
  }

  private setMode(mode: 'orbit' | 'walk'): void {
    element<HTMLInputElement>(mode).checked = true;
    element('help').textContent = HELP[mode][Number(matchMedia('(pointer: coarse)').matches)];
    this.rig.setWalking(mode === 'walk');
    this.redraw();
  }

  private show(level: Level, name: string): void {
    this.scene.remove(this.level).add(level);
    this.level.dispose();
    this.level = level;
    level.addEventListener('change', this.redraw);
    this.rig.restart(level);
    document.title = element('name').textContent = name;
    element('progress').hidden = true;
    say(null);
    this.redraw();
  }

  openUrl(url: string): void {
    const progress = element<HTMLProgressElement>('progress');
    const onProgress = ({ loaded, total }: ProgressEvent) => Object.assign(progress, { value: loaded, max: total });
    this.show(this.loader.load(url, () => (progress.hidden = true), onProgress, report), decodeURIComponent(url));
    progress.hidden = false;
  }

  /** A file that cannot be opened leaves the scene as it is. */
  private openFile(file: File | undefined): void {
    file?.arrayBuffer().then((bytes) => this.loader.parseAsync(bytes)).then((level) => {
      if (!level.pack.tiles) return this.show(level, file.name);
      level.dispose();
      throw new Error('this is the index of a tiled world; export a page of it with scenedump, and serve that');
    }).catch((error: Error) => say(`${file.name}: ${error.message}`));
  }

  private frame(): void {
    const { level, rig } = this;
    if (!level.hasPack) return;
    const { pack } = level;
    if (pack !== this.shown) {
      this.shown = pack;
      this.switches = pack.isPreview ? null : new Switches(pack, this.redraw);
      rig.frame(pack);
    }
    rig.walk.update();
    if (rig.walk.enabled && !rig.walk.character && !pack.isPreview && !pack.tiles) {
      say('There is no floor to walk on.');
      this.setMode('orbit');
    }
    // A tiled world asks for its tiles as it is drawn.
    const missingCount = pack.tiles?.missingCount ?? 0;
    if (missingCount < this.missingCount) this.switches?.update();
    this.missingCount = missingCount;
    if (!this.isStale && missingCount === 0 && !(pack.tiles && rig.walk.enabled)) return;
    this.isStale = false;
    rig.updateProjection(rig.camera.aspect);
    this.renderer.render(this.scene, rig.camera);
  }
}

window.addEventListener('error', ({ message }) => say(message));
element<HTMLDetailsElement>('panel').open = innerWidth > 700;
const viewer = new Viewer(document.querySelector('canvas')!);
const url = document.querySelector<HTMLMetaElement>('meta[name=scenepack]')!.content;
if (location.protocol === 'file:') {
  say(`A page on disk may not fetch its pack. Drop ${decodeURIComponent(url)} here, or put the folder on a web server.`);
} else {
  viewer.openUrl(url);
}
