import { Loader, type LoadingManager, type WebGLRenderer } from 'three';

import { ScenepackError } from '../error.js';
import { fetchPack, type OpenOptions, openPack } from '../open.js';
import { Level } from './level.js';

export class ScenepackLoader extends Loader<Level> {
  private readonly loading = new Set<AbortController>();

  constructor(private readonly renderer: WebGLRenderer, manager?: LoadingManager, public options: OpenOptions = {}) {
    super(manager);
    if (!(renderer as Partial<WebGLRenderer> | undefined)?.extensions) {
      throw new ScenepackError('argument', 'new ScenepackLoader(renderer) needs the WebGLRenderer that will draw');
    }
  }

  /** Returns the level at once, to add to a scene. It shows coarse previews while a .spkz arrives. */
  override load(
    url: string,
    onLoad?: (level: Level) => void,
    onProgress?: (event: ProgressEvent) => void,
    onError: (error: unknown) => void = console.error,
  ): Level {
    const level = new Level(this.renderer);
    level.addEventListener('error', ({ error }) => onError(error));
    this.fill(level, url, onProgress, true).then(onLoad, (error) => {
      if (!level.isDisposed) onError(error);
    });
    return level;
  }

  /** Resolves once the whole pack is there, or a tiled world's index. */
  override loadAsync(url: string, onProgress?: (event: ProgressEvent) => void): Promise<Level> {
    return this.fill(new Level(this.renderer), url, onProgress, false);
  }

  /** For bytes that you already have, such as those of a dropped file. */
  async parseAsync(bytes: ArrayBuffer | ArrayBufferView): Promise<Level> {
    return new Level(this.renderer, await openPack(bytes, this.options));
  }

  override abort(): this {
    for (const aborter of this.loading) aborter.abort();
    return this;
  }

  private async fill(
    level: Level,
    url: string,
    onProgress: ((event: ProgressEvent) => void) | undefined,
    showsPreviews: boolean,
  ): Promise<Level> {
    const address = this.manager.resolveURL(this.path + url);
    const aborter = new AbortController();
    level.addEventListener('dispose', () => aborter.abort());
    this.loading.add(aborter);
    this.manager.itemStart(address);
    try {
      const pack = await fetchPack(address, {
        ...this.options,
        request: {
          headers: this.requestHeader,
          credentials: this.withCredentials ? 'include' : 'same-origin',
          signal: aborter.signal,
        },
        onProgress: (loaded, total) =>
          onProgress?.(new ProgressEvent('progress', { lengthComputable: total > 0, loaded, total })),
        onPreview: showsPreviews ? (preview) => (level.pack = preview) : undefined,
      });
      aborter.signal.throwIfAborted();
      level.pack = pack;
      return level;
    } catch (error) {
      if (!aborter.signal.aborted) this.manager.itemError(address);
      throw error;
    } finally {
      this.loading.delete(aborter);
      this.manager.itemEnd(address);
    }
  }
}
