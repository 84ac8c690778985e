/* One triangle of the scene, by its identity, where a state has it. */
#include "runtime/core/collide/query.h"
#include "runtime/core/scene/state.h"
#include "scenepack/spatial.h"
#include "scenepack/terrain.h"

static sp_status face_of_terrain(const sp_pack *pack, sp_face *face)
{
    sp_heightfield field;
    sp_status status = sp_heightfield_open(pack, &field);
    if (status != SP_OK)
        return status == SP_ERR_MISSING ? SP_ERR_ARGUMENT : status;
    uint32_t row = face->triangle / 2 / field.last_column;
    if (row >= field.last_row)
        return SP_ERR_ARGUMENT;
    sp_terrain_cell cell = sp_heightfield_cell(&field, face->triangle / 2 % field.last_column, row);
    for (int i = 0; i < 3; i++)
        face->corners[i] = cell.corners[face->triangle % 2][i];
    face->node = field.record->node;
    face->traits = SP_AT(pack, TRAITS, field.record->traits);
    return face->traits ? SP_OK : SP_ERR_CORRUPT;
}

static sp_status face_of_instance(const sp_pack *pack, const sp_state *state, sp_face *face)
{
    const sp_disk_instance *instance = sp_state_instance(pack, state, face->instance);
    if (!instance)
        return SP_ERR_ARGUMENT;
    const sp_disk_mesh *mesh = SP_AT(pack, MESHES, instance->mesh);
    if (!mesh)
        return SP_ERR_CORRUPT;
    if (face->triangle - mesh->first_triangle >= mesh->triangle_count)
        return SP_ERR_ARGUMENT;
    face->traits = sp_pack_triangle_traits(pack, face->triangle);
    if (!face->traits || !sp_pack_triangle_corners(pack, face->triangle, face->corners))
        return SP_ERR_CORRUPT;

    sp_transform transform = sp_transform_load(instance->transform);
    for (int i = 0; i < 3; i++)
        face->corners[i] = sp_transform_point(&transform, face->corners[i]);
    face->mirrored = instance->flags & SP_DISK_INSTANCE_MIRRORED;
    face->node = face->instance ? instance->node : SP_ARRAY(pack, TRIANGLES)[face->triangle].node;
    return SP_OK;
}

sp_status sp_triangle_get(const sp_pack *pack, const sp_state *state, sp_triangle_id id,
                          sp_triangle *triangle)
{
    sp_face face = {.instance = id.instance, .triangle = id.triangle};
    sp_status status = sp_state_check(pack, state);
    if (status == SP_OK)
        status = id.instance == SP_TERRAIN ? face_of_terrain(pack, &face)
                                           : face_of_instance(pack, state, &face);
    *triangle = status == SP_OK ? sp_face_triangle(pack, &face) : (sp_triangle){.surface = ""};
    return status;
}
