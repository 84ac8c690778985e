// What the terrain's patches and its rays share.

#ifdef TERRAIN
uniform usampler2D heights;

// (column, value, row), with a sample beyond the edge taken as the one on it.
vec3 sample_at(ivec2 at)
{
    at = clamp(at, ivec2(0), textureSize(heights, 0) - 1);
    return vec3(at.x, texelFetch(heights, at, 0).r, at.y);
}

// By central differences, and not of unit length.
vec3 normal_at(ivec2 at, vec3 scale)
{
    at = min(at, textureSize(heights, 0) - 1);
    vec3 across = (sample_at(at + ivec2(1, 0)) - sample_at(at - ivec2(1, 0))) * scale;
    vec3 down = (sample_at(at + ivec2(0, 1)) - sample_at(at - ivec2(0, 1))) * scale;
    return vec3(-across.y / across.x, 1.0, -down.y / down.z);
}

vec3 terrain_scale(Instance terrain)
{
    return vec3(terrain.model[0].x, terrain.model[1].y, terrain.model[2].z);
}

// Sets every varying but the position, for a point given as (column, value, row).
void describe_ground(Instance terrain, vec3 point, vec3 normal)
{
    vec3 scale = terrain_scale(terrain);
    v_normal = normalize(normal);
    v_tangent = vec4(normalize(vec3(v_normal.y, -v_normal.x, 0.0)), 1.0);
    vec2 uv = point.xz / vec2(textureSize(heights, 0) - 1);
    set_uvs(uv, uv);

    vec4 region = terrain.region;
    v_texel = ((point.xz * scale.xz * region.x + region.yz) * frame.texel_size).xyxy;
    v_page = vec2(region.w, page_scale(region.w)).xyxy;
    v_mask_sets = ivec2(0);
    v_receiver = 0.0;
    v_sets = uvec2(~0u);
    v_openness = vec4(1.0, 0.0, 1.0, 0.0);
#ifdef HARMONICS
    light_from_harmonics(terrain.harmonics, v_normal);
#endif
}
#endif
