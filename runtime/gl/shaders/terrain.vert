// Places a vertex of a terrain patch, step for step as sp_terrain_patch_vertex does. Until it is
// scaled every value is exact, so patches that share an edge agree about it to the last bit.
//
// `first_instance` is the texel of the first patch. A patch has two: its column, row, level and the
// terrain's record; and the detail at its corners.

const int CELLS = 16;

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

vec3 morph(vec3 before, vec3 own, vec3 after, float detail)
{
    vec3 middle = before + (after - before) * 0.5;
    return detail > 0.0 ? middle + (own - middle) * detail : before;
}

void main()
{
    ivec4 header = ivec4(texelFetch(instances, first_instance + 2 * gl_InstanceID));
    vec4 corners = texelFetch(instances, first_instance + 2 * gl_InstanceID + 1);
    Instance terrain = fetch_instance(header.w);
    vec3 scale = vec3(terrain.model[0].x, terrain.model[1].y, terrain.model[2].z);

    ivec2 grid = ivec2(gl_VertexID % (CELLS + 1), gl_VertexID / (CELLS + 1));
    ivec2 at = header.xy + (grid << header.z);
    ivec2 aside = (grid & 1) << header.z;
    vec2 share = vec2(grid) / float(CELLS);
    vec2 rows = corners.xz + (corners.yw - corners.xz) * share.x;
    float detail = rows.x + (rows.y - rows.x) * share.y;

    vec3 point = morph(sample_at(at - aside), sample_at(at), sample_at(at + aside), detail);
    emit_position(point * scale + (terrain.model[3] - frame.eye));
    v_normal = normalize(morph(normal_at(at - aside, scale), normal_at(at, scale),
                               normal_at(at + aside, scale), detail));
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
