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

static const char *reason_for_tiles(sp_arena *arena, const sp_settings *settings,
                                    const sp_model *model)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    sp_box bounds = sp_box_empty();
    for (uint32_t i = 0; i < SP_COUNT(&pack, INSTANCES); i++)
        bounds = sp_box_union(bounds, sp_box_load(&SP_ARRAY(&pack, INSTANCES)[i].bounds));
    float width =
        sp_box_is_empty(bounds) ? 0 : sp_max(sp_box_extent(bounds).x, sp_box_extent(bounds).z);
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
        sp_note(build, "try-tiles",
                "tiles: %s; --set world.tile=100 builds and streams it in tiles", reason);
}
