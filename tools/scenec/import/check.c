/* The last look at one file's scene, whichever way it was read. After it, every number is finite
 * and in range, every mesh has triangles, and every mesh, material and texture is used. */
#include "runtime/core/base/vec.h"
#include "tools/common/model/world_matrices.h"
#include "tools/scenec/import/importer.h"

/* A model outside these widths, in metres, is more likely in the wrong unit than not. A room drawn
 * in millimetres is above the upper one, and a large outdoor level is below it. */
#define SUSPECT_NARROW 0.002
#define SUSPECT_WIDE 2500.0

/* The brightest emission kept, in nits: above the sun's disc, and far from overflowing a sum. */
#define MAX_EMISSION 1e10f

/* ---- Dropping what is not used ---- */

/* Closes the gaps between the items that are marked in `indices`, and replaces each mark with the
 * item's new index. Returns how many are left. */
static size_t compact(void *items, size_t count, size_t size, uint32_t *indices)
{
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (indices[i]) {
            memmove((char *)items + kept * size, (char *)items + i * size, size);
            indices[i] = kept++;
        }
    }
    return kept;
}
#define COMPACT(list, indices)                                                                     \
    ((list).count = compact((list).items, (list).count, sizeof *(list).items, indices))

static void drop_unused_meshes(sp_arena *arena, sp_source *scene)
{
    uint32_t *indices = SP_NEW(arena, uint32_t, scene->meshes.count);
    for (size_t i = 0; i < scene->nodes.count; i++) {
        sp_source_node *node = &scene->nodes.items[i];
        uint32_t kept = 0;
        for (uint32_t part = 0; part < node->part_count; part++) {
            uint32_t mesh = node->parts[part].mesh;
            indices[mesh] = scene->meshes.items[mesh].triangle_count > 0;
            if (indices[mesh])
                node->parts[kept++] = node->parts[part];
        }
        node->part_count = kept;
    }
    COMPACT(scene->meshes, indices);
    for (size_t i = 0; i < scene->nodes.count; i++) {
        sp_source_node *node = &scene->nodes.items[i];
        for (uint32_t part = 0; part < node->part_count; part++)
            node->parts[part].mesh = indices[node->parts[part].mesh];
    }
}

static void drop_unused_materials(sp_arena *arena, sp_source *scene)
{
    uint32_t *indices = SP_NEW(arena, uint32_t, scene->materials.count);
    for (size_t i = 0; i < scene->meshes.count; i++)
        indices[scene->meshes.items[i].material] = 1;
    COMPACT(scene->materials, indices);
    for (size_t i = 0; i < scene->meshes.count; i++)
        scene->meshes.items[i].material = indices[scene->meshes.items[i].material];
}

static void drop_unused_textures(sp_arena *arena, sp_source *scene)
{
    uint32_t *indices = SP_NEW(arena, uint32_t, scene->textures.count);
    SP_LIST(uint32_t *) uses = {0};
    for (size_t i = 0; i < scene->materials.count; i++) {
        for (uint32_t map = 0; map < SP_DISK_MAP_COUNT; map++) {
            uint32_t *texture = &scene->materials.items[i].record.maps[map].texture;
            if (*texture != SP_NONE) {
                indices[*texture] = 1;
                *SP_PUSH(arena, uses) = texture;
            }
        }
    }
    COMPACT(scene->textures, indices);
    for (size_t i = 0; i < uses.count; i++)
        *uses.items[i] = indices[*uses.items[i]];
}

/* ---- Ranges ---- */

static void clamp_all(float *values, size_t count, float low, float high)
{
    for (size_t i = 0; i < count; i++)
        values[i] = sp_clamp(values[i], low, high);
}

/* Vertex colours multiply the material's, so they show as they are only over white. */
static void whiten_under_vertex_colors(sp_source *scene)
{
    for (size_t i = 0; i < scene->meshes.count; i++) {
        sp_source_material *material = &scene->materials.items[scene->meshes.items[i].material];
        if (scene->meshes.items[i].colors && material->name == sp_default_material_name)
            sp_v3_store(material->record.color, sp_v3_splat(1));
    }
}

static void clamp_records(sp_source *scene)
{
    const float huge = (float)SP_IMPORT_MAX_COORDINATE;
    for (size_t i = 0; i < scene->materials.count; i++) {
        sp_disk_material *material = &scene->materials.items[i].record;
        clamp_all(material->color, 4, 0, 1);
        clamp_all(material->emission, 3, 0, MAX_EMISSION);
        clamp_all(&material->alpha_cutoff, 1, 0, huge);
        clamp_all(&material->metallic, 1, 0, 1);
        clamp_all(&material->roughness, 1, 0, 1);
        clamp_all(&material->normal_scale, 1, -huge, huge);
        clamp_all(&material->occlusion_strength, 1, 0, 1);
        sp_disk_finish *finish = &scene->materials.items[i].finish;
        clamp_all(&finish->specular, 1, 0, 1);
        clamp_all(finish->f0, 3, 0, 1);
        clamp_all(&finish->clearcoat, 1, 0, 1);
        clamp_all(&finish->clearcoat_roughness, 1, 0, 1);
        for (uint32_t map = 0; map < SP_DISK_MAP_COUNT; map++)
            clamp_all(material->maps[map].transform, 6, -huge, huge);
    }
    for (size_t i = 0; i < scene->cameras.count; i++) {
        sp_disk_camera *camera = &scene->cameras.items[i].record;
        clamp_all(&camera->fov, 1, 0, 179);
        clamp_all(&camera->height, 1, 0, huge);
        clamp_all(&camera->aspect, 1, 0, huge);
        clamp_all(&camera->near_distance, 1, 0, huge);
        clamp_all(&camera->far_distance, 1, 0, huge);
    }
}

/* ---- Nodes and size ---- */

static bool within_limit(const sp_matrix *matrix)
{
    return sp_within_reach(matrix->m[0], 4) && sp_within_reach(matrix->m[1], 4) &&
           sp_within_reach(matrix->m[2], 4);
}

/* Adds the corners of `box`. False if one lies beyond the limit. */
static bool add_box(sp_extent *extent, const sp_matrix *world, sp_box box)
{
    for (int corner = 0; corner < 8; corner++) {
        sp_matrix moved = sp_matrix_identity();
        for (int axis = 0; axis < 3; axis++)
            moved.m[axis][3] = sp_v3_axis(corner >> axis & 1 ? box.high : box.low, axis);
        moved = sp_matrix_multiply(world, &moved);
        if (!within_limit(&moved))
            return false;
        sp_extent_add(extent, (const double[]){moved.m[0][3], moved.m[1][3], moved.m[2][3]});
    }
    return true;
}

static sp_result measure_nodes(sp_build *build, const sp_source *scene, sp_extent *extent)
{
    sp_box *boxes = SP_NEW(&build->scratch, sp_box, scene->meshes.count);
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const sp_source_mesh *mesh = &scene->meshes.items[i];
        boxes[i] = sp_box_empty();
        for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
            boxes[i] = sp_box_add_point(boxes[i], sp_v3_load(mesh->positions + 3 * vertex));
    }
    const sp_matrix *worlds = sp_source_world_matrices(&build->scratch, scene);
    uint32_t *depths = SP_NEW(&build->scratch, uint32_t, scene->nodes.count);
    for (size_t i = 0; i < scene->nodes.count; i++) {
        const sp_source_node *node = &scene->nodes.items[i];
        bool is_top = node->parent == SP_NONE;
        depths[i] = is_top ? 1 : depths[node->parent] + 1;
        if (depths[i] > SP_IMPORT_MAX_DEPTH)
            return sp_fail(build, SP_BAD_INPUT, "import-limit",
                           "node '%s' is nested more than %u deep; flatten the hierarchy",
                           node->name, SP_IMPORT_MAX_DEPTH);
        bool sound = within_limit(&node->local) && within_limit(&worlds[i]);
        for (uint32_t part = 0; sound && part < node->part_count; part++)
            sound = add_box(extent, &worlds[i], boxes[node->parts[part].mesh]);
        if (!sound)
            return sp_fail(build, SP_BAD_INPUT, "bad-transform",
                           "the transform of node '%s' is not finite, or reaches beyond %g m; "
                           "reset it",
                           node->name, SP_IMPORT_MAX_COORDINATE);
    }
    return SP_DONE;
}

static void warn_of_losses(sp_build *build, const sp_losses *losses)
{
    if (losses->lines_and_points > 0)
        sp_warn(build, "lines-and-points",
                "%zu lines and points are left out; delete them, or convert them to a mesh",
                losses->lines_and_points);
    if (losses->not_finite > 0)
        sp_warn(build, "not-finite",
                "%zu triangles are left out because a corner is NaN, infinite or beyond %g; "
                "repair the mesh",
                losses->not_finite, SP_IMPORT_MAX_COORDINATE);
    if (losses->skins)
        sp_warn(
            build, "dropped-skin",
            "skinned meshes are kept in their stored pose, without bones; apply the pose before "
            "exporting");
    if (losses->animation)
        sp_warn(build, "dropped-animation",
                "animation is left out, and morph targets stay at their stored weights; export "
                "without them");
    if (losses->subdivision)
        sp_note(build, "subdivision",
                "import: subdivision surfaces are kept as their control meshes; for the smooth "
                "shape, apply the subdivision before exporting");
}

sp_result sp_check_scene(sp_importer *importer)
{
    sp_build *build = importer->build;
    sp_source *scene = &importer->scene;
    sp_extent extent = {0};
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    drop_unused_meshes(&build->scratch, scene);
    drop_unused_materials(&build->scratch, scene);
    drop_unused_textures(&build->scratch, scene);
    whiten_under_vertex_colors(scene);
    clamp_records(scene);
    sp_result result = measure_nodes(build, scene, &extent);
    sp_arena_rewind(&build->scratch, mark);
    SP_TRY(result);

    warn_of_losses(build, &importer->losses);
    if (scene->nodes.count == 0)
        return sp_fail(build, SP_BAD_INPUT, "no-triangles",
                       "it has no faces, lights or nodes; check what was selected for export");
    double width = sp_extent_width(&extent);
    if (scene->meshes.count == 0)
        sp_warn(build, "no-triangles", "it has no faces; check what was selected for export");
    else if (!importer->resized && (width > SUSPECT_WIDE || (width > 0 && width < SUSPECT_NARROW)))
        sp_warn(build, "suspect-size",
                "the model is %g m across; if its unit is wrong, set import.scale (%s)", width,
                width > 1 ? "0.001 for millimetres, 0.01 for centimetres" : "100 or 1000, perhaps");
    return SP_DONE;
}
