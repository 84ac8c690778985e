/* Says when a scene has outgrown one pack. */
#include "tools/scenec/pipeline/tiles/world.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/text.h"
#include "tools/scenec/pipeline/budget.h"

/* In metres. Beyond the first, floats no longer hold millimetres. */
#define MAX_EXACT_WIDTH 16384.0f
#define LARGE_WIDTH 1000.0f

/* A wide scene with fewer triangles is more likely a backdrop than a town. */
#define MANY_TRIANGLES 50000u

#define MIN_TEXELS_PER_METRE 1.5f
#define LARGE_SIZE 1000000000u

/* In metres. A wider tile would get coarse light from the default budget. */
#define MAX_SIDE 400
#define MIN_SIDE 25

/* Such a tile bakes in a few hundred megabytes, and takes tens of them on disk. */
#define MAX_TILE_TRIANGLES 600000.0

static sp_vec3 extent_of(const sp_model *model)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    sp_box bounds = sp_box_empty();
    for (uint32_t i = 0; i < SP_COUNT(&pack, INSTANCES); i++)
        bounds = sp_box_union(bounds, sp_box_load(&SP_ARRAY(&pack, INSTANCES)[i].bounds));
    return sp_box_is_empty(bounds) ? sp_v3_splat(0) : sp_box_extent(bounds);
}

/* Each tile pays for its surroundings, so the largest that are comfortable build fastest. */
static int side_for(const sp_model *model)
{
    sp_vec3 extent = extent_of(model);
    int side = MAX_SIDE;
    for (; side > MIN_SIDE; side /= 2) {
        double count = fmax(extent.x / (float)side, 1) * fmax(extent.z / (float)side, 1);
        if (count >= 4 && (double)sp_drawn_triangle_count(model) <= MAX_TILE_TRIANGLES * count)
            break;
    }
    return side;
}

static const char *reason_for_tiles(sp_arena *arena, const sp_settings *settings,
                                    const sp_model *model)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    sp_vec3 extent = extent_of(model);
    float width = sp_max(extent.x, extent.z);
    const sp_disk_light_atlas *atlas = SP_AT(&pack, LIGHT_ATLAS, 0);
    if (sp_model_size(model) > LARGE_SIZE)
        return sp_arena_format(arena, "the pack takes %s",
                               sp_text_size(arena, sp_model_size(model)));
    if (width > MAX_EXACT_WIDTH)
        return sp_arena_format(arena, "the scene is %.3g km wide, which is too far for millimetres",
                               width / 1000);
    if (width > LARGE_WIDTH && atlas && atlas->texels_per_metre < MIN_TEXELS_PER_METRE &&
        settings->light.texels_per_metre == SP_AUTO &&
        sp_drawn_triangle_count(model) > MANY_TRIANGLES)
        return sp_arena_format(arena, "the scene is %.3g km wide, so its light is coarse",
                               width / 1000);
    return NULL;
}

void sp_tiling_suggest(sp_build *build, const sp_settings *settings, const sp_model *model)
{
    const char *reason = reason_for_tiles(&build->arena, settings, model);
    if (reason)
        sp_note(build, "try-tiles", "tiles: %s; --set world.tile=%d builds and streams it in tiles",
                reason, side_for(model));
}
