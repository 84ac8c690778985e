/* Defaults, textures and double-precision transforms for the source scene. */
#include "tools/common/model/source.h"

#include "tools/common/base/path.h"
#include "tools/common/model/image.h"

#include <string.h>

sp_matrix sp_matrix_identity(void)
{
    return (sp_matrix){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
}

sp_matrix sp_matrix_multiply(const sp_matrix *a, const sp_matrix *b)
{
    sp_matrix product;
    for (int row = 0; row < 3; row++) {
        const double *left = a->m[row];
        for (int column = 0; column < 4; column++)
            product.m[row][column] =
                left[0] * b->m[0][column] + left[1] * b->m[1][column] + left[2] * b->m[2][column];
        product.m[row][3] += left[3];
    }
    return product;
}

double sp_matrix_determinant(const sp_matrix *matrix)
{
    const double(*m)[4] = matrix->m;
    return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) -
           m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
           m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

sp_source_material sp_source_default_material(const char *name)
{
    sp_source_material material = {
        .name = name,
        .record = {.color = {1, 1, 1, 1},
                   .alpha_cutoff = 0.5f,
                   .roughness = 1,
                   .normal_scale = 1,
                   .occlusion_strength = 1},
        .finish = SP_DISK_DEFAULT_FINISH,
    };
    material.finish.specular = 0;
    for (uint32_t i = 0; i < SP_DISK_MAP_COUNT; i++)
        material.record.maps[i] =
            (sp_disk_map){.texture = SP_NONE, .transform = {1, 0, 0, 0, 1, 0}};
    return material;
}

uint32_t sp_source_find_light_group(const sp_source *source, const char *name)
{
    for (uint32_t i = 0; name && i < source->light_groups.count; i++)
        if (strcmp(source->light_groups.items[i].name, name) == 0)
            return i;
    return SP_NONE;
}

sp_result sp_source_read_texture(sp_build *build, const char *path, sp_source *source,
                                 uint32_t *index)
{
    sp_source_texture texture = {.name = sp_path_name(path), .use = SP_USE_COLOR};
    SP_TRY(sp_read_input(build, &build->arena, path, &texture.file));
    uint32_t width = 0;
    uint32_t height = 0;
    const char *reason = sp_image_measure(texture.file, &width, &height);
    if (reason)
        return sp_fail_on(build, path, SP_BAD_INPUT, "unreadable-texture",
                          "%s; save it as a PNG or a JPEG that is no larger", reason);
    *index = (uint32_t)source->textures.count;
    *SP_PUSH(&build->arena, source->textures) = texture;
    return SP_DONE;
}
