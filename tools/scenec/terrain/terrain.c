/* The terrain enters the source as a node called Terrain with a material of the same name, so that
 * rules reach it as they reach any other. Its mesh is empty; the heightfield stands in for that. */
#include "tools/scenec/terrain/terrain.h"

#include "tools/scenec/terrain/heightmap.h"
#include "tools/scenec/terrain/quadtree.h"

static const char terrain_name[] = "Terrain";

static sp_result add_material(sp_build *build, const sp_terrain_settings *settings,
                              sp_source *source)
{
    static const double grass[3] = {0.16, 0.22, 0.09};
    sp_source_material material = sp_source_default_material(terrain_name);
    for (int i = 0; i < 3 && (settings->has_color || !settings->texture); i++)
        material.record.color[i] = (float)(settings->has_color ? settings->color[i] : grass[i]);
    if (settings->texture) {
        sp_disk_map *map = &material.record.maps[SP_DISK_MAP_COLOR];
        SP_TRY(sp_source_read_texture(build, settings->texture, source, &map->texture));
        if (settings->tile > 0) {
            map->transform[0] = (float)(settings->size[0] / settings->tile);
            map->transform[4] = (float)(settings->size[1] / settings->tile);
        } else {
            map->wrap[0] = map->wrap[1] = SP_DISK_WRAP_CLAMP;
        }
    }
    *SP_PUSH(&build->arena, source->materials) = material;
    return SP_DONE;
}

sp_result sp_terrain_gather(sp_build *build, const sp_terrain_settings *settings, sp_source *source)
{
    if (!settings->heightmap)
        return SP_DONE;
    SP_TRY(add_material(build, settings, source));
    sp_source_part *part = SP_NEW(&build->arena, sp_source_part, 1);
    *part = sp_source_default_part((uint32_t)source->meshes.count);
    part->surface = settings->surface;
    sp_box *bounds = SP_NEW(&build->arena, sp_box, 1);
    bounds->low.y = (float)fmin(settings->height[0], settings->height[1]);
    bounds->high =
        sp_v3((float)settings->size[0], (float)fmax(settings->height[0], settings->height[1]),
              (float)settings->size[1]);
    *SP_PUSH(&build->arena, source->meshes) =
        (sp_source_mesh){.material = (uint32_t)source->materials.count - 1, .terrain = bounds};

    sp_source_node node = {.name = terrain_name,
                           .parent = SP_NONE,
                           .local = sp_matrix_identity(),
                           .parts = part,
                           .part_count = 1};
    for (int axis = 0; axis < 3; axis++)
        node.local.m[axis][3] = settings->position[axis];
    *SP_PUSH(&build->arena, source->nodes) = node;
    return SP_DONE;
}

/* The pack wants heights that rise with their values, and a scale above zero. */
static void normalise_heights(const double range[2], sp_heightmap *map, double *lowest,
                              double *scale)
{
    const double min_scale = 1e-12; /* metres; far above where a float's products underflow */
    *lowest = fmin(range[0], range[1]);
    *scale = fmax(fabs(range[1] - range[0]) / UINT16_MAX, min_scale);
    for (size_t i = 0; range[1] <= range[0] && i < (size_t)map->columns * map->rows; i++)
        map->values[i] = range[1] == range[0] ? 0 : UINT16_MAX - map->values[i];
}

sp_result sp_terrain_stage(sp_build *build, const sp_terrain_settings *settings,
                           const sp_welded *welded, sp_model *model)
{
    if (!settings->heightmap || welded->terrain_node == SP_NONE)
        return SP_DONE;
    sp_heightmap map;
    SP_TRY(sp_heightmap_read(build, settings, &map));
    double lowest = 0;
    double scale = 0;
    normalise_heights(settings->height, &map, &lowest, &scale);

    sp_disk_terrain *record = SP_NEW(&build->arena, sp_disk_terrain, 1);
    *record = (sp_disk_terrain){
        .scale = {(float)(settings->size[0] / (map.columns - 1)), (float)scale,
                  (float)(settings->size[1] / (map.rows - 1))},
        .columns = map.columns,
        .rows = map.rows,
        .node = welded->terrain_node,
        .traits = welded->terrain_traits,
    };
    for (int axis = 0; axis < 3; axis++)
        record->corner[axis] =
            (float)(settings->position[axis] + (axis == 1 ? lowest : 0) - model->origin[axis]);
    sp_heightfield field = {.record = record, .heights = map.values};
    sp_heightfield_lay_out(map.columns, map.rows, &field);

    SP_PUT(build, model, TERRAIN, record, 1);
    SP_PUT(build, model, TERRAIN_HEIGHTS, map.values, (size_t)map.columns * map.rows);
    SP_PUT(build, model, TERRAIN_NODES, sp_quadtree_build(build, &field),
           field.first_nodes[field.level_count]);
    sp_note(build, "terrain", "terrain: %u x %u samples, %.4g m apart", map.columns, map.rows,
            (double)record->scale[0]);
    return SP_DONE;
}
