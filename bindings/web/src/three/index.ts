// Packs in three.js. docs/web.md is the manual.

export { Level, type LevelEventMap, type LevelIntersection } from './level.js';
export { ScenepackLoader } from './loader.js';
export { useSceneviewToneMapping } from './shading.js';
export { WalkControls, type WalkControlsEventMap } from './walk-controls.js';
