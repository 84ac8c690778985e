// The baked light at a pixel, as docs/lighting.md describes it.

uniform float spFill; // a light at the eye, for a pack that has no other

#ifdef SP_SURFACE

uniform highp sampler2DArray spDirections;

#ifdef DOUBLE_SIDED
#define SP_FRONT gl_FrontFacing
#else
#define SP_FRONT true
#endif

#ifdef SP_LIGHT_TILES
uniform highp usampler2D spLightTiles;
uniform ivec4 spLightTileSize; // columns, rows, depth, nodes
uniform vec2 spLightTileOffset;

uint spTileNode(int index)
{
    index = min(index, spLightTileSize.w - 1);
    return texelFetch(spLightTiles, ivec2(index % SP_TABLE_WIDTH, index / SP_TABLE_WIDTH), 0).r;
}

// From the terrain's coarse map to the finest tile at the same place.
vec2 spRefine(vec2 coarse)
{
    const uint TILE = 0x80000000u, NONE = 0xFFFFFFFFu;
    const float CELLS = float(SP_TERRAIN_LIGHT_CELLS);
    vec2 size = vec2(textureSize(spLightmap, 0));
    vec2 point = (coarse * size - spLightTileOffset) / CELLS;
    vec2 cell = clamp(floor(point), vec2(0.0), vec2(spLightTileSize.xy - 1));
    uint node = spTileNode(int(cell.y) * spLightTileSize.x + int(cell.x));
    point = clamp(point - cell, 0.0, 1.0);
    for (int level = 0; level < spLightTileSize.z && node < TILE; level++) {
        cell = step(0.5, point);
        point = 2.0 * point - cell;
        node = spTileNode(int(node) + int(cell.x + 2.0 * cell.y));
    }
    vec2 first = vec2(node & 4095u, (node >> 12) & 4095u) + spLightTileOffset;
    return node < TILE || node == NONE ? coarse : (first + point * CELLS) / size;
}
#endif

// Coordinates, a page, and the page's scale, which is 0 unless the surface is lit by texel.
vec4 spLightmapPlace()
{
    vec4 place = SP_FRONT ? vec4(spTexel.xy, spPage.xy) : vec4(spTexel.zw, spPage.zw);
#ifdef SP_LIGHT_TILES
    place.xy = spRefine(place.xy);
#endif
    return place;
}

// It is stored for the smooth normal. A normal map changes it to first order.
vec3 spBakedLight(vec4 place, vec3 n, vec3 smoothNormal)
{
    vec3 light = max(SP_FRONT ? spFront : spBack, 0.0);
    vec3 mapped = textureLod(spLightmap, place.xyz, 0.0).rgb * place.w;
#ifdef USE_NORMALMAP
    light *= clamp(1.0 + dot(spSlope, n - smoothNormal) / max(dot(light, SP_LUMINANCE), 1e-20), 0.25, 4.0);
#ifdef SP_DIRECTIONS
    vec3 whence = textureLod(spDirections, place.xyz, 0.0).xyz;
    float cosine = max(dot(whence, smoothNormal), 0.25);
    mapped *= clamp(1.0 + dot(whence, n - smoothNormal) / cosine, max(0.8 - cosine, 0.25), 4.0);
#endif
#endif
    return light + mapped;
}

// The sets of the four texels around the pixel, and their bilinear weights.
uvec4 spNearbySets(vec4 place, out vec4 weights)
{
    weights = vec4(1.0, 0.0, 0.0, 0.0);
#ifdef SP_REFLECTION_SETS
    if (place.w > 0.0) {
        ivec2 size = textureSize(spReflectionSets, 0).xy;
        vec2 point = clamp(place.xy * vec2(size) - 0.5, vec2(0.0), vec2(size - 1));
        ivec2 low = ivec2(point), high = min(low + 1, size - 1);
        int page = int(place.z + 0.5);
        vec4 shares = vec4(1.0 - fract(point), fract(point));
        weights = shares.xzxz * shares.yyww;
        return uvec4(texelFetch(spReflectionSets, ivec3(low, page), 0).r,
                     texelFetch(spReflectionSets, ivec3(high.x, low.y, page), 0).r,
                     texelFetch(spReflectionSets, ivec3(low.x, high.y, page), 0).r,
                     texelFetch(spReflectionSets, ivec3(high, page), 0).r);
    }
#endif
    return uvec4(SP_FRONT ? spSets.x : spSets.y);
}

// Two levels of detail that are crossing share the pixels, by interleaved gradient noise.
bool spIsFadedOut()
{
    float dither = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
    return spFade >= 0.0 ? dither >= spFade : dither < -spFade;
}

#else // one of the application's own meshes

uniform bool spIsLit;
uniform vec3 spHarmonics[9];
uniform uint spSet;

vec4 spLightmapPlace()
{
    return vec4(0.0);
}

vec3 spBakedLight(vec4 place, vec3 n, vec3 smoothNormal)
{
    return max(spEvenLight(spHarmonics, n) + spLinearLight(spHarmonics) * n, 0.0);
}

uvec4 spNearbySets(vec4 place, out vec4 weights)
{
    weights = vec4(1.0, 0.0, 0.0, 0.0);
    return uvec4(spSet);
}

#endif
