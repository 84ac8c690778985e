// Probe light in the instance buffer: one set of harmonics, or a grid of them over a large mover.

uniform samplerBuffer instances;

// Nine RGB terms lie in seven texels. Returns the sum of those that are the same for the back.
vec3 even_harmonics(int first, vec3 n, out mat3 linear)
{
    vec4 t[7];
    for (int i = 0; i < 7; i++)
        t[i] = texelFetch(instances, first + i);
    linear = mat3(t[0].w, t[1], t[2]);
    return t[0].rgb + t[3].xyz * n.x * n.y + vec3(t[3].w, t[4].xy) * n.y * n.z +
           vec3(t[4].zw, t[5].x) * n.z * n.x + t[5].yzw * (n.x * n.x - n.z * n.z) +
           t[6].xyz * (3.0 * n.y * n.y - 1.0);
}

#ifdef LIGHT_GRID
flat VARYING ivec4 v_grid; // the counts of cells, and the first texel of their light; or zero
VARYING vec3 v_grid_place; // in cells, from the first one's centre

// Trilinear. A flat or a long object has only four or two corners to read.
vec3 grid_light(ivec4 grid, vec3 place, vec3 n)
{
    ivec3 wide = min(grid.xyz - 1, 1);
    place = clamp(place, vec3(0.0), vec3(grid.xyz - 1));
    ivec3 low = min(ivec3(place), grid.xyz - 1 - wide);
    vec3 light = vec3(0.0);
    for (int z = 0; z <= wide.z; z++)
        for (int y = 0; y <= wide.y; y++)
            for (int x = 0; x <= wide.x; x++) {
                ivec3 cell = low + ivec3(x, y, z);
                vec3 weights = 1.0 - abs(place - vec3(cell));
                mat3 linear;
                int first = grid.w + 7 * (cell.x + grid.x * (cell.y + grid.y * cell.z));
                vec3 even = even_harmonics(first, n, linear);
                light += (even + linear * n) * (weights.x * weights.y * weights.z);
            }
    return max(light, 0.0);
}
#endif
