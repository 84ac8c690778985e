/* Faces are laid out as in OpenGL. */
#include "tools/common/geometry/cube_map.h"

sp_vec3 sp_cube_direction(sp_cube_point point)
{
    float sign = point.face % 2 ? -1 : 1;
    float right = 2 * point.s - 1;
    float down = 2 * point.t - 1;
    if (point.face / 2 == 0)
        return sp_v3(sign, -down, -sign * right);
    if (point.face / 2 == 1)
        return sp_v3(right, sign, sign * down);
    return sp_v3(sign * right, -down, sign);
}

sp_cube_point sp_cube_texel(uint32_t side, uint32_t texel)
{
    uint32_t row = texel / side;
    return (sp_cube_point){row / side, ((float)(texel % side) + 0.5f) / (float)side,
                           ((float)(row % side) + 0.5f) / (float)side};
}

float sp_cube_solid_angle(uint32_t side, uint32_t texel)
{
    if (side == 1)
        return 4 * SP_PI / 6;
    float reach = sp_v3_length(sp_cube_direction(sp_cube_texel(side, texel)));
    return 4 / ((float)(side * side) * reach * reach * reach);
}
