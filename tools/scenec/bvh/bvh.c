/* Builds the pack's split BVH: numbers the triangles by their parts, makes a reference for each
 * triangle and instance, and has those grown into trees and encoded. tree.h has the steps. */
#include "tools/scenec/bvh/bvh.h"

#include "tools/scenec/bvh/tree.h"

/* Metres. Within it, the areas that the builder compares cannot overflow. */
#define MAX_COORDINATE 1e12f

/* Spatial splits add at most this many references for each triangle. */
#define MAX_ADDED_REFERENCES 0.3f

/* To be worth its memory, a reference must save this many times the area of a typical triangle. On
 * game levels that costs 1% of the speed, and saves 5 bytes a triangle. */
#define REFERENCE_PRICE 20.0f

const uint32_t sp_bvh_reads[] = {
    SP_SECTION_MESHES,    SP_SECTION_INSTANCES, SP_SECTION_TRAITS,    SP_SECTION_CLUSTERS,
    SP_SECTION_TRIANGLES, SP_SECTION_CORNERS,   SP_SECTION_POSITIONS, 0};

typedef struct bvh_builder {
    sp_build *build;
    sp_arena scratch;
    sp_pack pack;
    bool spatial_splits;
    uint32_t *keys;
    SP_LIST(sp_disk_sbvh_part) parts;
} bvh_builder;

static bool within_limits(sp_box box)
{
    return sp_box_holds(sp_box_grow((sp_box){0}, MAX_COORDINATE), box.low) &&
           sp_box_holds(sp_box_grow((sp_box){0}, MAX_COORDINATE), box.high);
}

static sp_result fail_too_far(sp_build *build)
{
    return sp_fail(build, SP_BAD_INPUT, "too-far",
                   "some geometry lies more than %g m from the rest; remove the stray vertices or "
                   "correct import.scale",
                   (double)MAX_COORDINATE);
}

static sp_result fail_too_large(sp_build *build)
{
    return sp_fail(
        build, SP_BAD_INPUT, "too-large",
        "the scene is too large for one pack, which holds fewer than %u stored triangles "
        "or instances and 8 GB of BVH leaves; split it into several",
        SP_DISK_BVH_FIRST);
}

/* Cuts the triangles into parts, and gives each its key. */
static sp_result assign_keys(bvh_builder *builder)
{
    const sp_pack *pack = &builder->pack;
    builder->keys = SP_NEW(&builder->scratch, uint32_t, SP_COUNT(pack, TRIANGLES));
    const sp_disk_sbvh_part *last = NULL;
    const sp_disk_mesh *mesh = SP_ARRAY(pack, MESHES);
    for (uint32_t i = 0; i < SP_COUNT(pack, TRIANGLES); i++) {
        sp_vec3 corners[3];
        if (!sp_pack_triangle_traits(pack, i) || !sp_pack_triangle_corners(pack, i, corners))
            return sp_fail(builder->build, SP_BUG, "bad-model", "triangle %u has a bad index", i);
        if (!within_limits(sp_triangle_box(corners)))
            return fail_too_far(builder->build);
        for (; i >= mesh->first_triangle + mesh->triangle_count; mesh++)
            last = NULL; /* so a mesh's leaves do not depend on the one before */
        const sp_disk_triangle *record = &SP_ARRAY(pack, TRIANGLES)[i];
        sp_disk_sbvh_part part = {i, record->node,
                                  SP_ARRAY(pack, CLUSTERS)[record->cluster].traits};
        if (!last || last->node != part.node || last->traits != part.traits ||
            i - last->first_triangle == SP_DISK_SBVH_PART_TRIANGLES) {
            if (builder->parts.count > UINT32_MAX / SP_DISK_SBVH_PART_TRIANGLES)
                return fail_too_large(builder->build);
            *SP_PUSH(&builder->build->arena, builder->parts) = part;
            last = &builder->parts.items[builder->parts.count - 1];
        }
        builder->keys[i] = (uint32_t)(builder->parts.count - 1) * SP_DISK_SBVH_PART_TRIANGLES +
                           (i - last->first_triangle);
    }
    return SP_DONE;
}

static sp_bvh_node root_of_mesh(bvh_builder *builder, const sp_disk_mesh *mesh)
{
    sp_bvh_node root = {.count = mesh->triangle_count};
    if (builder->spatial_splits)
        root.spare = (uint32_t)(MAX_ADDED_REFERENCES * (float)root.count);
    root.references = SP_NEW(&builder->scratch, sp_bvh_reference, (size_t)root.count + root.spare);
    double size_sum = 0;
    for (uint32_t i = 0; i < root.count; i++) {
        sp_vec3 corners[3] = {{0}};
        sp_pack_triangle_corners(&builder->pack, mesh->first_triangle + i, corners);
        sp_box box = sp_triangle_box(corners);
        root.references[i] = (sp_bvh_reference){box.low, mesh->first_triangle + i, box.high,
                                                SP_DISK_SBVH_MAX_PIECES};
        size_sum += sqrtf(sp_v3_length(sp_triangle_cross(corners)) / 2);
    }
    /* Unlike the mean area, the mean size is little moved by a backdrop or a sky box. */
    float size = (float)(size_sum / sp_max_u32(root.count, 1));
    root.split_price = REFERENCE_PRICE * size * size;
    return root;
}

static sp_result root_of_instances(bvh_builder *builder, sp_bvh_node *root)
{
    const sp_pack *pack = &builder->pack;
    root->references = SP_NEW(&builder->scratch, sp_bvh_reference, SP_COUNT(pack, INSTANCES));
    root->of_instances = true;
    for (uint32_t i = 1; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[i];
        sp_box box = sp_box_load(&instance->bounds);
        if (instance->lod_level > 0 || sp_box_is_empty(box))
            continue;
        if (!within_limits(box))
            return fail_too_far(builder->build);
        root->references[root->count++] = (sp_bvh_reference){box.low, i, box.high, 1};
    }
    return SP_DONE;
}

static sp_result build_trees(bvh_builder *builder, sp_model *model)
{
    sp_build *build = builder->build;
    const sp_pack *pack = &builder->pack;
    if (sp_max_u32(SP_COUNT(pack, TRIANGLES), SP_COUNT(pack, INSTANCES)) >= SP_DISK_BVH_FIRST)
        return fail_too_large(build);
    SP_TRY(assign_keys(builder));

    size_t mesh_count = SP_COUNT(pack, MESHES);
    sp_bvh_node *roots = SP_NEW(&builder->scratch, sp_bvh_node, mesh_count + 1);
    for (size_t i = 0; i < mesh_count; i++)
        roots[i] = root_of_mesh(builder, &SP_ARRAY(pack, MESHES)[i]);
    SP_TRY(root_of_instances(builder, &roots[mesh_count]));

    const sp_bvh_input input = {pack, builder->keys, builder->parts.items};
    sp_bvh_grow(build, &builder->scratch, &input, roots, mesh_count + 1);
    if (!sp_bvh_encode(build, &builder->scratch, &input, roots, mesh_count + 1, model))
        return fail_too_large(build);
    SP_PUT(build, model, SBVH_PARTS, builder->parts.items, builder->parts.count);
    return SP_DONE;
}

sp_result sp_bvh_stage(sp_build *build, const sp_tree_settings *settings, sp_model *model)
{
    bvh_builder builder = {.build = build,
                           .scratch.policy = build->arena.policy,
                           .spatial_splits = settings->spatial_splits};
    sp_model_view(model, &builder.pack);
    sp_result result = build_trees(&builder, model);
    sp_arena_free(&builder.scratch);
    return result;
}
