// Finds a vertex's baked light, and places the terrain's.

uniform highp sampler2D spRecords; // as instance-light.ts lays them out

#ifdef SP_TERRAIN

uniform highp usampler2D spHeights;
uniform vec3 spTerrainCorner, spTerrainScale;
uniform int spTerrainRecord;
attribute uvec4 spPatch; // an sp_terrain_patch
attribute uvec4 spDetail;

// (column, value, row), with a sample beyond the edge taken as the one on it.
vec3 spSample(ivec2 at)
{
    at = clamp(at, ivec2(0), textureSize(spHeights, 0) - 1);
    return vec3(at.x, texelFetch(spHeights, at, 0).r, at.y);
}

vec3 spNormalAt(ivec2 at)
{
    at = min(at, textureSize(spHeights, 0) - 1);
    vec3 across = (spSample(at + ivec2(1, 0)) - spSample(at - ivec2(1, 0))) * spTerrainScale;
    vec3 down = (spSample(at + ivec2(0, 1)) - spSample(at - ivec2(0, 1))) * spTerrainScale;
    return vec3(-across.y / across.x, 1.0, -down.y / down.z);
}

vec3 spMorph(vec3 before, vec3 own, vec3 after, float detail)
{
    vec3 middle = before + (after - before) * 0.5;
    return detail > 0.0 ? middle + (own - middle) * detail : before;
}

// Step for step as sp_terrain_patch_vertex, so that patches agree about their edges.
void spPlaceTerrain(ivec2 grid, out vec3 place, out vec3 smoothNormal, out vec2 mapUv)
{
    ivec2 at = ivec2(spPatch.xy) + (grid << int(spPatch.z));
    ivec2 aside = (grid & 1) << int(spPatch.z);
    vec4 corners = uintBitsToFloat(spDetail);
    vec2 share = vec2(grid) / float(SP_TERRAIN_PATCH_CELLS);
    vec2 rows = corners.xz + (corners.yw - corners.xz) * share.x;
    float detail = rows.x + (rows.y - rows.x) * share.y;

    vec3 point = spMorph(spSample(at - aside), spSample(at), spSample(at + aside), detail);
    place = point * spTerrainScale + spTerrainCorner;
    smoothNormal = normalize(spMorph(spNormalAt(at - aside), spNormalAt(at), spNormalAt(at + aside), detail));
    mapUv = point.xz / vec2(textureSize(spHeights, 0) - 1);
}

#else

attribute uvec4 spLight;   // an sp_light_vertex
attribute uvec4 spProbes;  // RGBE light for the front and the back, then their reflection probes
attribute vec2 spInstance; // its record, and its fade

#endif

vec3 spDecodeRgbe(uint word)
{
    return vec3(uvec3(word, word >> 8, word >> 16) & 255u) * exp2(float(word >> 24) - 128.0);
}

void spFindLight(vec3 place, vec3 n)
{
#ifdef SP_TERRAIN
    int record = SP_RECORD_TEXELS * spTerrainRecord;
    vec4 texel = (place - spTerrainCorner).xzxz;
    uvec3 pages = uvec3(0, 0, SP_LIT_BY_TEXEL);
    uvec4 stored = uvec4(0);
#else
    int record = SP_RECORD_TEXELS * int(spInstance.x);
    ivec2 shift = ivec2(spLight.z << 16, spLight.z) >> 16;
    vec4 texel = uintBitsToFloat(spLight.xyxy) + vec4(0, 0, shift);
    uvec3 pages = uvec3(spLight.w, spLight.w >> 8, spLight.w >> 16) & 255u;
    uvec4 stored = spProbes;
#endif
    vec4 region = spFetch(spRecords, record);
    vec4 choice = spFetch(spRecords, record + 1);
    int mode = region.w < 0.0 ? SP_LIT_BY_PROBES : int(pages.z);

    spTexel = (texel * region.x + region.yzyz) / vec2(textureSize(spLightmap, 0)).xyxy;
    vec2 page = clamp(vec2(pages.xy) + region.w, 0.0, float(SP_TABLE_PROBES - 1));
    vec2 scale = vec2(spFetch(spTable, int(page.x)).x, spFetch(spTable, int(page.y)).x);
    spPage = vec4(page, mode == SP_LIT_BY_TEXEL ? scale : vec2(0.0)).xzyw;
    spFront = spBack = spSlope = vec3(0.0);
    spSets = uvec2(uint(choice.x) | uint(choice.y) << 16);

    if (mode == SP_LIT_BY_VERTEX) {
        vec3 front = vec3(spTexel.xy, page.x), back = vec3(spTexel.zw, page.y);
        spFront = textureLod(spLightmap, front, 0.0).rgb * scale.x;
        spBack = textureLod(spLightmap, back, 0.0).rgb * scale.y;
#ifdef SP_REFLECTION_SETS
        spSets = uvec2(textureLod(spReflectionSets, front, 0.0).r, textureLod(spReflectionSets, back, 0.0).r);
#endif
    } else if (mode == SP_LIT_BY_PROBES && choice.z > 0.0) {
        spFront = spDecodeRgbe(stored.x);
        spBack = spDecodeRgbe(stored.y);
        spSets = stored.zw;
    } else if (mode == SP_LIT_BY_PROBES) {
        vec3 terms[9];
        for (int i = 0; i < 9; i++)
            terms[i] = spFetch(spRecords, record + 2 + i).rgb;
        vec3 even = spEvenLight(terms, n);
        mat3 linear = spLinearLight(terms);
        spFront = max(even + linear * n, 0.0);
        spBack = max(even - linear * n, 0.0);
        spSlope = SP_LUMINANCE * linear;
    }
}
