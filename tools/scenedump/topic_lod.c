/* What scenedump says about the levels of detail: the whole scene at each level, with instances
 * expanded and errors in metres. */
#include "runtime/core/base/vec.h"
#include "runtime/core/lod/lod.h"
#include "tools/common/base/text.h"
#include "tools/scenedump/dump.h"

typedef struct scene_level {
    uint64_t triangle_count;
    float surface_error;
    float visible_error;
} scene_level;

typedef struct scene_levels {
    uint32_t count;
    scene_level levels[SP_DISK_MAX_LEVELS];
} scene_levels;

/* An instance with shorter chains stays at its coarsest. */
static void add_instance(const sp_pack *pack, uint32_t instance, const sp_disk_mesh *mesh,
                         float stretch, scene_levels *scene)
{
    uint32_t count = sp_lod_level_count(pack, instance, mesh->first_chunk);
    for (; scene->count < count; scene->count++)
        scene->levels[scene->count] = scene->levels[scene->count - 1];
    for (uint32_t i = 0; i < scene->count; i++) {
        for (sp_lod_walk walk = {.instance = instance, .level = i};
             sp_lod_walk_next(pack, &walk);) {
            sp_lod_level level;
            sp_lod_level_get(pack, instance, walk.chunk, walk.level, &level);
            scene_level *sum = &scene->levels[i];
            sum->triangle_count += level.triangle_count;
            sum->surface_error = sp_max(level.surface_error * stretch, sum->surface_error);
            sum->visible_error = sp_max(level.visible_error * stretch, sum->visible_error);
        }
    }
}

static scene_levels add_up(const sp_pack *pack)
{
    scene_levels scene = {.count = 1};
    sp_terrain terrain; /* it has no levels of this kind, and counts in full at each */
    scene.levels[0].triangle_count = sp_dump_drawn_terrain(pack, &terrain);
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = SP_ARRAY(pack, INSTANCES) + i;
        if (!sp_instance_is_shown(instance))
            continue;
        const sp_disk_mesh *mesh = SP_ARRAY(pack, MESHES) + instance->mesh;
        sp_transform transform = sp_transform_load(instance->transform);
        add_instance(pack, i, mesh, sp_transform_stretch(&transform), &scene);
    }
    return scene;
}

static uint32_t count_parents(const sp_pack *pack)
{
    uint32_t linked = SP_COUNT(pack, LOD_PARENTS);
    return linked - sp_min_u32(SP_COUNT(pack, CHUNKS), linked);
}

/* Of the parents that have none themselves, at their coarsest. They count once for each mesh. */
static uint64_t count_far_triangles(const sp_pack *pack)
{
    uint64_t count = 0;
    for (uint32_t i = SP_COUNT(pack, CHUNKS); i < SP_COUNT(pack, LOD_PARENTS); i++) {
        sp_lod_level level;
        sp_lod_level_get(pack, 0, i, SP_DISK_MAX_LEVELS, &level);
        count += sp_lod_parent(pack, i) == SP_NONE ? level.triangle_count : 0;
    }
    return count;
}

static void summarize(sp_dump *dump)
{
    sp_arena *scratch = &dump->build->scratch;
    scene_levels scene = add_up(dump->pack);
    if (scene.count == 1)
        sp_dump_line(dump, "levels", "none");
    float pixel_scale = sp_lod_view_defaults().pixel_scale;
    for (uint32_t i = 1; i < scene.count; i++) {
        const scene_level *level = &scene.levels[i];
        double full = fmax((double)scene.levels[0].triangle_count, 1);
        sp_dump_line(dump, sp_arena_format(scratch, "level %u", i),
                     "%s triangles (%.1f%%), error %.3g m, within a pixel from %.1f m at 1080p",
                     sp_text_count(scratch, level->triangle_count),
                     100 * (double)level->triangle_count / full, level->surface_error,
                     level->visible_error * pixel_scale);
    }
    if (count_parents(dump->pack) > 0)
        sp_dump_line(dump, "parents", "%s, which take their chunks down to %s triangles",
                     sp_text_count(scratch, count_parents(dump->pack)),
                     sp_text_count(scratch, count_far_triangles(dump->pack)));
    uint32_t mesh_count = SP_COUNT(dump->pack, PROGRESSIVE_MESHES);
    if (mesh_count > 0)
        sp_dump_line(dump, "progressive", "%s vertex splits in %s of %s chunks",
                     sp_text_count(scratch, SP_COUNT(dump->pack, PROGRESSIVE_STEPS) - mesh_count),
                     sp_text_count(scratch, mesh_count),
                     sp_text_count(scratch, SP_COUNT(dump->pack, CHUNKS)));
}

static void describe(sp_dump *dump, cJSON *facts)
{
    scene_levels scene = add_up(dump->pack);
    cJSON *levels = cJSON_AddArrayToObject(facts, "lods");
    for (uint32_t i = 0; i < scene.count; i++) {
        cJSON *level = cJSON_CreateObject();
        cJSON_AddItemToArray(levels, level);
        cJSON_AddNumberToObject(level, "triangles", (double)scene.levels[i].triangle_count);
        sp_json_add_float(level, "error", scene.levels[i].surface_error);
        sp_json_add_float(level, "visible_error", scene.levels[i].visible_error);
    }
    cJSON_AddNumberToObject(facts, "lod_parents", count_parents(dump->pack));
    cJSON_AddBoolToObject(facts, "progressive", SP_COUNT(dump->pack, PROGRESSIVE_MESHES) > 0);
}

const sp_topic sp_topic_lod = {.summarize = summarize, .describe = describe};
