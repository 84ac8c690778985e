/* The texel that a material's map shows at a point of a source mesh. */
#ifndef SP_COMMON_MAP_TEXEL_H
#define SP_COMMON_MAP_TEXEL_H

#include "runtime/core/base/vec.h"
#include "tools/common/model/image.h"

typedef struct sp_map_texel {
    uint32_t x, y;
} sp_map_texel;

static inline uint32_t sp_wrapped_texel(float coordinate, uint8_t wrap, uint32_t size)
{
    if (wrap == SP_DISK_WRAP_REPEAT)
        coordinate -= floorf(coordinate);
    else if (wrap == SP_DISK_WRAP_MIRROR)
        coordinate = fabsf(coordinate - 2 * roundf(coordinate / 2));
    return (uint32_t)sp_clamp(coordinate * (float)size, 0, (float)(size - 1));
}

/* The point has these `weights` of the three vertices in `corners`. */
static inline sp_map_texel sp_map_texel_at(const sp_disk_map *map, const sp_image *image,
                                           const sp_source_mesh *mesh, const uint32_t corners[3],
                                           const float weights[3])
{
    const float *uvs = mesh->uvs[map->uv_set] ? mesh->uvs[map->uv_set] : mesh->uvs[0];
    sp_vec3 uv = {0, 0, 1};
    for (int k = 0; k < 3 && uvs; k++) {
        uv.x += weights[k] * uvs[2 * (size_t)corners[k]];
        uv.y += weights[k] * uvs[2 * (size_t)corners[k] + 1];
    }
    float u = sp_v3_dot(sp_v3_load(map->transform), uv);
    float v = sp_v3_dot(sp_v3_load(map->transform + 3), uv);
    return (sp_map_texel){sp_wrapped_texel(u, map->wrap[0], image->width),
                          sp_wrapped_texel(v, map->wrap[1], image->height)};
}

static inline uint32_t sp_alpha_at(const sp_image *image, uint32_t x, uint32_t y)
{
    return image->pixels[4 * ((size_t)y * image->width + x) + 3];
}

#endif
