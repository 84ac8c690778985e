/* All such nodes share one mesh, which is made when the first needs it. */
#include "tools/scenec/rules/trigger_boxes.h"

static uint32_t add_cube(sp_arena *arena, sp_source *source)
{
    /* The bits of a corner's number say whether its x, y and z are positive. */
    static const uint32_t indices[] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                       2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    sp_source_mesh cube = {.material = (uint32_t)source->materials.count,
                           .vertex_count = 8,
                           .triangle_count = SP_LENGTH(indices) / 3,
                           .indices =
                               sp_arena_copy(arena, indices, SP_LENGTH(indices), sizeof *indices)};
    cube.positions = SP_NEW(arena, float, 3 * (size_t)cube.vertex_count);
    for (uint32_t i = 0; i < 3 * cube.vertex_count; i++)
        cube.positions[i] = i / 3 >> i % 3 & 1 ? 1 : -1;
    *SP_PUSH(arena, source->materials) = sp_source_default_material("trigger");
    *SP_PUSH(arena, source->meshes) = cube;
    return (uint32_t)source->meshes.count - 1;
}

void sp_add_trigger_boxes(sp_build *build, const sp_precedence *precedence,
                          const bool *has_children, sp_source *source)
{
    bool *has_camera = SP_NEW(&build->scratch, bool, source->nodes.count);
    for (size_t i = 0; i < source->cameras.count; i++)
        if (source->cameras.items[i].record.node != SP_NONE)
            has_camera[source->cameras.items[i].record.node] = true;

    uint32_t cube = SP_NONE;
    for (uint32_t i = 0; i < source->nodes.count; i++) {
        sp_source_node *node = &source->nodes.items[i];
        if (node->part_count > 0 || node->rules.skip || has_children[i] || has_camera[i] ||
            precedence->has_lamps[i])
            continue;
        sp_resolved_rules resolved = sp_precedence_resolve(precedence, i, SP_NONE);
        if (!resolved.of[SP_RULE_TRIGGER].value.flag || resolved.of[SP_RULE_TRIGGER].node != i)
            continue;
        if (cube == SP_NONE)
            cube = add_cube(&build->arena, source);
        const sp_source_part part = {.mesh = cube,
                                     .flags = SP_DISK_TRAIT_TRIGGER,
                                     .layers = resolved.of[SP_RULE_LAYERS].value.integer,
                                     .lightmap_scale = 1,
                                     .surface = resolved.of[SP_RULE_SURFACE].value.text};
        node->parts = sp_arena_copy(&build->arena, &part, 1, sizeof part);
        node->part_count = 1;
    }
}
