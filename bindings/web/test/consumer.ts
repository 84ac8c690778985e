// The manual's program, which must compile against the installed package's types.

import { openPack, ScenepackError } from 'scenepack';
import { ScenepackLoader, WalkControls } from 'scenepack/three';
import * as THREE from 'three';

export async function main(renderer: THREE.WebGLRenderer, camera: THREE.Camera, bytes: Uint8Array): Promise<string> {
  const level = await new ScenepackLoader(renderer).loadAsync('level.spkz');
  new THREE.Scene().add(level);
  new WalkControls(camera, renderer.domElement, level).addEventListener('tick', ({ report }) => report.entered.length);
  level.pack.setLightGroup('kitchen', [1, 0.8, 0.6]);
  try {
    return (await openPack(bytes)).raycast(camera.position, [0, -1, 0])?.node ?? '';
  } catch (error) {
    return error instanceof ScenepackError ? error.code : '';
  }
}
