/* What scenedump says about the levels of detail: the whole scene at each level, with instances
 * expanded and errors in metres. */
#include "runtime/core/base/vec.h"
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

/* A chunk with a shorter chain stays at its coarsest. */
static void add_chunk(const sp_pack *pack, uint32_t instance, uint32_t chunk, float stretch,
                      scene_levels *scene)
{
    uint32_t count = sp_lod_level_count(pack, instance, chunk);
    for (; scene->count < count; scene->count++)
        scene->levels[scene->count] = scene->levels[scene->count - 1];
    for (uint32_t i = 0; i < scene->count; i++) {
        sp_lod_level level;
        sp_lod_level_get(pack, instance, chunk, i, &level);
        scene_level *sum = &scene->levels[i];
        sum->triangle_count += level.triangle_count;
        sum->surface_error = sp_max(level.surface_error * stretch, sum->surface_error);
        sum->visible_error = sp_max(level.visible_error * stretch, sum->visible_error);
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
        float stretch = sp_transform_stretch(&transform);
        for (uint32_t k = 0; k < mesh->chunk_count; k++)
            add_chunk(pack, i, mesh->first_chunk + k, stretch, &scene);
    }
    return scene;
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
    cJSON_AddBoolToObject(facts, "progressive", SP_COUNT(dump->pack, PROGRESSIVE_MESHES) > 0);
}

const sp_topic sp_topic_lod = {.summarize = summarize, .describe = describe};
