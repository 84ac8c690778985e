// Places a vertex of a terrain patch, step for step as sp_terrain_patch_vertex does. Until it is
// scaled every value is exact, so patches that share an edge agree about it to the last bit.
//
// `first_instance` is the texel of the first patch. A patch has two: its column, row, level and the
// terrain's record; and the detail at its corners.

const int CELLS = 16;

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
    vec3 scale = terrain_scale(terrain);

    ivec2 grid = ivec2(gl_VertexID % (CELLS + 1), gl_VertexID / (CELLS + 1));
    ivec2 at = header.xy + (grid << header.z);
    ivec2 aside = (grid & 1) << header.z;
    vec2 share = vec2(grid) / float(CELLS);
    vec2 rows = corners.xz + (corners.yw - corners.xz) * share.x;
    float detail = rows.x + (rows.y - rows.x) * share.y;

    vec3 point = morph(sample_at(at - aside), sample_at(at), sample_at(at + aside), detail);
    emit_position(point * scale + (terrain.model[3] - frame.eye));
    describe_ground(terrain, point, morph(normal_at(at - aside, scale), normal_at(at, scale),
                                          normal_at(at + aside, scale), detail));
}
