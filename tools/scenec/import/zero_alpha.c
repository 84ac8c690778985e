/* Some exporters write an opacity of 0 for every material, where they mean a transparency of 0 or
 * have no value at all. An artist may hide a few faces in that way, but not most of a painted
 * model.
 */
#include "tools/scenec/import/zero_alpha.h"

#define MIN_INVISIBLE_SHARE (2.0 / 3)

static bool is_painted_but_invisible(const sp_disk_material *material)
{
    return material->alpha != SP_DISK_ALPHA_OPAQUE && material->color[3] == 0 &&
           material->maps[SP_DISK_MAP_COLOR].texture != SP_NONE;
}

void sp_mend_zero_alpha(sp_importer *importer)
{
    sp_source *scene = &importer->scene;
    double count = 0;
    double invisible_count = 0;
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const sp_source_mesh *mesh = &scene->meshes.items[i];
        count += mesh->triangle_count;
        if (is_painted_but_invisible(&scene->materials.items[mesh->material].record))
            invisible_count += mesh->triangle_count;
    }
    if (invisible_count <= MIN_INVISIBLE_SHARE * count)
        return;
    for (size_t i = 0; i < scene->materials.count; i++)
        if (is_painted_but_invisible(&scene->materials.items[i].record))
            scene->materials.items[i].record.color[3] = 1;
    sp_note(importer->build, "zero-alpha",
            "materials: an opacity of 0 would hide most of the model, so it is taken for 1");
}
