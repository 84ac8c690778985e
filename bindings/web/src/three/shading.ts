// Patches three.js's own materials, so that its lights, shadows, fog and tone mapping go on working.

import {
  CustomToneMapping, type IUniform, ShaderChunk, type WebGLProgramParametersWithUniforms, type WebGLRenderer,
} from 'three';

import * as c from '../native.js';
import { RECORD_TEXELS, TABLE_LAMPS, TABLE_PROBES } from './layout.js';
import atmosphere from './shaders/atmosphere.glsl';
import baked from './shaders/baked.glsl';
import common from './shaders/common.glsl';
import gloss from './shaders/gloss.glsl';
import light from './shaders/light.glsl';
import vertex from './shaders/vertex.glsl';
import { TABLE_WIDTH } from './table.js';

export type Uniforms = Record<string, IUniform>;
type Shader = WebGLProgramParametersWithUniforms;

const MACROS = Object.entries({
  TABLE_WIDTH,
  TABLE_PROBES,
  TABLE_LAMPS,
  RECORD_TEXELS,
  LIT_BY_PROBES: c.SP_LIT_BY_PROBES,
  LIT_BY_TEXEL: c.SP_LIT_BY_TEXEL,
  LIT_BY_VERTEX: c.SP_LIT_BY_VERTEX,
  FOG_NONE: c.SP_FOG_NONE,
  FOG_LINEAR: c.SP_FOG_LINEAR,
  FOG_HEIGHT: c.SP_FOG_HEIGHT,
  FOG_TABLE: c.SP_FOG_TABLE,
  MAX_REFLECTION_PROBES: c.SP_MAX_REFLECTION_PROBES,
  MAX_SHADOW_CHANNELS: c.SP_MAX_SHADOW_CHANNELS,
  TERRAIN_PATCH_CELLS: c.SP_TERRAIN_PATCH_CELLS,
  TERRAIN_LIGHT_CELLS: c.SP_TERRAIN_LIGHT_CELLS,
}).map(([name, value]) => `#define SP_${name} ${value}`).join('\n');

const MAIN = 'void main() {';

/** Each value takes the place of its key. `$&` in it stands for the key. */
function edit(source: string, edits: Record<string, string>): string {
  return Object.entries(edits).reduce((text, [from, to]) => text.replace(from, `\n${to}\n`), source);
}

/** The terrain has no attributes of its own, so variables with their names hide three.js's. */
const VERTEX_START = `
#ifdef SP_TERRAIN
  ivec2 spGrid = ivec2(position.xz);
  vec3 position, normal;
  vec2 uv;
  spPlaceTerrain(spGrid, position, normal, uv);
  spFade = 1.0;
#else
  spFade = spInstance.y;
#endif`;

/** Glass reflects in full whatever its alpha, and lets that much less through. */
const FRAGMENT_END = `
#ifdef SP_GLASS
  float spMirrored = dot(EnvironmentBRDF(geometryNormal, geometryViewDir, material.specularColor,
                                         material.specularF90, material.roughness), SP_LUMINANCE);
  outgoingLight = (outgoingLight - totalSpecular) * diffuseColor.a + totalSpecular;
  diffuseColor.a = max(1.0 - (1.0 - diffuseColor.a) * (1.0 - spMirrored), 1e-3);
  outgoingLight /= diffuseColor.a;
#endif
#ifdef SP_FOG
  outgoingLight = spFogged(outgoingLight, geometryPosition);
#endif`;

/** For one of the pack's materials, which has SP_SURFACE among its defines. */
export function patchSurface(shader: Shader, uniforms: Uniforms): void {
  Object.assign(shader.uniforms, uniforms);
  shader.vertexShader = edit(shader.vertexShader, {
    [MAIN]: [MACROS, common, vertex, '$&', VERTEX_START].join('\n'),
    '#include <begin_vertex>': '$&\n#ifdef STANDARD\nspFindLight(position, spToPack(transformedNormal));\n#endif',
  });
  shader.fragmentShader = edit(shader.fragmentShader, {
    [MAIN]: [MACROS, common, baked, gloss, atmosphere, '$&'].join('\n'),
    '#include <lights_fragment_maps>': `${light}\ntotalEmissiveRadiance *= spExposure;`,
    '#include <opaque_fragment>': `${FRAGMENT_END}\n#ifdef SP_FADE\nif (spIsFadedOut()) discard;\n#endif\n$&`,
  });
}

/** For one of the application's. It is as it was whenever spIsLit is false. */
export function patchMover(shader: Shader, uniforms: Uniforms): void {
  if (!shader.fragmentShader.includes('#include <lights_fragment_maps>')) return;
  Object.assign(shader.uniforms, uniforms);
  shader.fragmentShader = edit(shader.fragmentShader, {
    [MAIN]: ['#define SP_REFLECTIONS', MACROS, common, baked, gloss, atmosphere, '$&'].join('\n'),
    '#include <lights_fragment_maps>': `if (spIsLit)\n${light}\nelse {\n$&\n}`,
    '#include <opaque_fragment>': 'if (spIsLit) outgoingLight = spFogged(outgoingLight, geometryPosition);\n$&',
  });
}

/** A triangle over the whole picture, or with instances, the surfaces that show the sky. */
export const SKY_SHADER = {
  vertexShader: `
    #include <common>
    #include <logdepthbuf_pars_vertex>
    varying vec3 spView;
    void main() {
    #ifdef USE_INSTANCING
      spView = (modelViewMatrix * instanceMatrix * vec4(position, 1.0)).xyz;
      gl_Position = projectionMatrix * vec4(spView, 1.0);
    #else
      spView = vec3((position.xy + projectionMatrix[2].xy) / vec2(projectionMatrix[0].x, projectionMatrix[1].y), -1.0);
      gl_Position = vec4(position.xy, 0.5, 1.0);
    #endif
      #include <logdepthbuf_vertex>
    }`,
  fragmentShader: `${MACROS}\n${common}\n${atmosphere}
    #include <logdepthbuf_pars_fragment>
    varying vec3 spView;
    void main() {
      #include <logdepthbuf_fragment>
      vec3 direction = spToPack(isOrthographic ? vec3(0.0, 0.0, -1.0) : spView);
      gl_FragColor = vec4(min(spSkyRadiance(direction) * spExposure, 6e4), 1.0); // within a half float
      #include <tonemapping_fragment>
      #include <colorspace_fragment>
    }`,
};

/** Gives a renderer sceneview's tone mapping, which leaves values under 0.5 alone. It becomes three.js's
 * CustomToneMapping. */
export function useSceneviewToneMapping(renderer: WebGLRenderer): void {
  ShaderChunk.tonemapping_pars_fragment = ShaderChunk.tonemapping_pars_fragment.replace(
    /vec3 CustomToneMapping\([^}]*}/,
    `vec3 CustomToneMapping(vec3 color) {
      color *= toneMappingExposure;
      float peak = max(max(color.r, color.g), max(color.b, 0.5));
      float shown = 1.0 - 0.25 / peak;
      return mix(vec3(shown), color * (shown / peak), 1.0 / (1.0 + 0.12 * (peak - shown)));
    }`);
  renderer.toneMapping = CustomToneMapping;
}
