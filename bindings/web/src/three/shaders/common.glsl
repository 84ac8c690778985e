// What both stages share. Light is worked out in the pack's space, as runtime/gl does it, and
// multiplied by spExposure before three.js sees it.

const vec3 SP_LUMINANCE = vec3(0.2126, 0.7152, 0.0722);

uniform mat4 spPackFromView;
uniform float spExposure;
uniform vec3 spOffset;           // of a tile within its world
uniform highp sampler2D spTable; // as part-light.ts lays it out

vec4 spFetch(highp sampler2D table, int index)
{
    return texelFetch(table, ivec2(index % SP_TABLE_WIDTH, index / SP_TABLE_WIDTH), 0);
}

vec3 spToPack(vec3 viewDirection)
{
    return normalize(mat3(spPackFromView) * viewDirection);
}

// The two halves of an sp_harmonics: what a normal shares with its opposite, and the rest.
vec3 spEvenLight(vec3 terms[9], vec3 n)
{
    return terms[0] + terms[4] * (n.x * n.y) + terms[5] * (n.y * n.z) + terms[6] * (n.z * n.x) +
           terms[7] * (n.x * n.x - n.z * n.z) + terms[8] * (3.0 * n.y * n.y - 1.0);
}

mat3 spLinearLight(vec3 terms[9])
{
    return mat3(terms[1], terms[2], terms[3]);
}

#ifdef SP_SURFACE
uniform highp sampler2DArray spLightmap;
uniform highp usampler2DArray spReflectionSets;

centroid varying vec4 spTexel; // lightmap coordinates of the front, then of the back
flat varying vec4 spPage;      // for each side, the page and the lux of a texel of 1
centroid varying vec3 spFront, spBack; // light that was found at the vertices
varying vec3 spSlope;          // how that light changes as the normal tilts
flat varying uvec2 spSets;     // each side's reflection probes, a byte each
flat varying float spFade;
#endif
