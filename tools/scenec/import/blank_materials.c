/* Some exporters write 0 where they have no value: for every opacity, or for the colour of a shader
 * that the format cannot hold. An artist may hide or blacken a few faces in that way, but not most
 * of a model.
 */
#include "tools/scenec/import/blank_materials.h"

#include "runtime/core/base/vec.h"

#define MIN_BLANK_SHARE (2.0 / 3)

static bool is_painted_but_invisible(const sp_source_material *material)
{
    const sp_disk_material *record = &material->record;
    return record->alpha != SP_DISK_ALPHA_OPAQUE && record->color[3] == 0 &&
           record->maps[SP_DISK_MAP_COLOR].texture != SP_NONE;
}

static bool is_plain_black(const sp_source_material *material)
{
    const sp_disk_material *record = &material->record;
    return record->alpha == SP_DISK_ALPHA_OPAQUE && material->finish.specular == 0 &&
           sp_v3_largest(sp_v3_load(record->color)) == 0 &&
           sp_v3_largest(sp_v3_load(record->emission)) == 0;
}

static bool is_mostly(const sp_source *scene, bool (*is_blank)(const sp_source_material *))
{
    double count = 0;
    double blank_count = 0;
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const sp_source_mesh *mesh = &scene->meshes.items[i];
        count += mesh->triangle_count;
        if (is_blank(&scene->materials.items[mesh->material]))
            blank_count += mesh->triangle_count;
    }
    return blank_count > MIN_BLANK_SHARE * count;
}

void sp_mend_blank_materials(sp_importer *importer)
{
    sp_source *scene = &importer->scene;
    if (is_mostly(scene, is_painted_but_invisible)) {
        for (size_t i = 0; i < scene->materials.count; i++)
            if (is_painted_but_invisible(&scene->materials.items[i]))
                scene->materials.items[i].record.color[3] = 1;
        sp_note(importer->build, "zero-alpha",
                "materials: an opacity of 0 would hide most of the model, so it is taken for 1");
    }
    if (importer->is_maya_obj && is_mostly(scene, is_plain_black)) {
        for (size_t i = 0; i < scene->materials.count; i++)
            if (is_plain_black(&scene->materials.items[i]))
                sp_v3_store(scene->materials.items[i].record.color, sp_v3_splat(SP_IMPORT_GREY));
        sp_note(importer->build, "zero-color",
                "materials: Maya writes black for shaders that an MTL cannot hold, so most of the "
                "model is grey; export FBX to keep them");
    }
}
