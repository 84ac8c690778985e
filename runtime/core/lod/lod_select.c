/* Choosing a chunk's level by screen-space error, with hysteresis and dithered cross-fades.
 *
 * With a history, a chunk refines as soon as its error is too large but coarsens only with a
 * margin, and each change is a timed cross-fade: the two levels share the screen's pixels through
 * complementary ranges of one dither pattern. A chunk that was out of sight changes at once. */
#include "runtime/core/lod/lod.h"

#include "runtime/core/base/argument_checks.h"
#include "runtime/core/base/elementary.h"
#include "runtime/core/base/vec.h"

/* What a view remembers about one placed chunk, or parent. */
typedef struct lod_memory {
    uint32_t frame;      /* the last in which it was asked for; 0 if never */
    uint32_t fade_start; /* on the history's clock */
    uint16_t level;
    uint16_t old_level; /* the same as `level` unless it is fading */
} lod_memory;

struct sp_lod_history {
    uint32_t frame;
    uint32_t clock; /* wraps round; only differences matter */
    uint32_t count;
    lod_memory chunks[];
};

/* The clock's ticks in a second: fine enough for any frame rate, and five days before it wraps. */
#define LOD_TICKS 10000.0f
#define LOD_LONGEST_FADE 60.0f /* seconds */

/* Placed chunks are numbered as culling's items are, but with mesh 0's clusters replaced by its
 * chunks. Gives what to subtract from an item's number. */
static uint32_t lod_item_shift(const sp_pack *pack)
{
    const sp_disk_mesh *merged = SP_AT(pack, MESHES, 0);
    return merged ? merged->cluster_count - merged->chunk_count : 0;
}

/* Each placed chunk has one for itself, and one that a parent may use. */
static uint32_t lod_memory_count(const sp_pack *pack)
{
    uint32_t items = sp_pack_item_count(pack);
    return 2 * (items - sp_min_u32(lod_item_shift(pack), items));
}

size_t sp_lod_history_size(const sp_pack *pack)
{
    uint64_t size = sizeof(sp_lod_history) + (uint64_t)lod_memory_count(pack) * sizeof(lod_memory);
    return size < SIZE_MAX ? (size_t)size : SIZE_MAX;
}

sp_status sp_lod_history_init(const sp_pack *pack, void *memory, size_t size,
                              sp_lod_history **history)
{
    *history = NULL;
    size_t needed = sp_lod_history_size(pack);
    if (!sp_memory_suits(memory, size, needed))
        return SP_ERR_ARGUMENT;
    *history = memset(memory, 0, needed);
    (*history)->frame = 2; /* so that 0 is not the frame before */
    (*history)->count = lod_memory_count(pack);
    return SP_OK;
}

bool sp_lod_history_advance(sp_lod_history *history, float seconds)
{
    bool fading = false;
    for (uint32_t i = 0; i < history->count && !fading; i++) {
        const lod_memory *memory = &history->chunks[i];
        fading = memory->frame == history->frame && memory->level != memory->old_level;
    }
    history->frame++;
    history->clock += (uint32_t)(sp_clamp(seconds, 0, LOD_LONGEST_FADE) * LOD_TICKS + 0.5f);
    return fading;
}

sp_lod_view sp_lod_view_defaults(void)
{
    return (sp_lod_view){.size = sizeof(sp_lod_view),
                         .pixel_scale = 1080 / (2 * sp_tanf(sp_radians(60) / 2)),
                         .pixel_error = 1,
                         .hysteresis = 0.2f,
                         .fade_seconds = 0.3f,
                         .forced_level = SP_NONE};
}

sp_lod_view sp_lod_view_resolve(const sp_lod_view *view)
{
    sp_lod_view resolved = view ? *view : sp_lod_view_defaults();
    if (!view || !(resolved.pixel_error > 0) || !(resolved.pixel_scale > 0))
        resolved.pixel_error = 0;
    resolved.hysteresis = sp_clamp(resolved.hysteresis, 0, 1);
    resolved.fade_seconds = sp_clamp(resolved.fade_seconds, 0, LOD_LONGEST_FADE);
    return resolved;
}

/* The length, in the space that `transform` starts from, that covers one pixel at the nearest
 * point of `bounds`. */
static float lod_pixel_length(const sp_lod_view *view, const sp_disk_box *bounds,
                              const sp_transform *transform, float stretch)
{
    float distance = 1;
    if (!view->orthographic)
        distance = sp_box_distance(sp_transform_box(transform, sp_box_load(bounds)), view->eye);
    return distance / (view->pixel_scale * stretch);
}

/* How much of something `pixels` wide is drawn, from 0 to 1. */
static float lod_opacity(const sp_lod_view *view, float pixels)
{
    if (pixels < view->hide_pixels)
        return 0;
    if (pixels < view->show_pixels)
        return (pixels - view->hide_pixels) / (view->show_pixels - view->hide_pixels);
    return 1;
}

/* The finest level that has the same triangles as `level`. */
static uint32_t lod_finest_equal(const sp_disk_lod_level *levels, uint32_t level)
{
    return level ? sp_min_u32(levels[level - 1].same_as, level) : 0;
}

static uint32_t lod_coarsest_within(const sp_disk_lod_level *levels, uint32_t count, float error)
{
    uint32_t level = 0;
    while (level < count && levels[level].visible_error < error)
        level++;
    return lod_finest_equal(levels, level);
}

/* A mesh's chunks are consecutive, and so are its parents, which are fewer. So no two of either
 * have the same remainder. */
static lod_memory *lod_memory_of(const sp_pack *pack, sp_lod_history *history, uint32_t instance,
                                 const sp_disk_mesh *mesh, uint32_t chunk)
{
    uint32_t index = chunk % sp_max_u32(mesh->chunk_count, 1);
    if (instance != 0)
        index += SP_ARRAY(pack, INSTANCES)[instance].first_item - lod_item_shift(pack);
    index = 2 * index + (chunk >= SP_COUNT(pack, CHUNKS));
    return history && index < history->count ? &history->chunks[index] : NULL;
}

/* Moves a chunk to the nearest level from `finest` to `coarsest`, unless a fade is still running.
 * Returns how far the fade has come, from 0 to 1. */
static float lod_remember(const sp_lod_view *view, lod_memory *memory, uint32_t finest,
                          uint32_t coarsest)
{
    const sp_lod_history *history = view->history;
    if (history->frame - memory->frame > 1)
        memory->level = memory->old_level = (uint16_t)coarsest;
    memory->frame = history->frame;

    float length = view->fade_seconds * LOD_TICKS;
    float elapsed = (float)(history->clock - memory->fade_start);
    if (memory->level != memory->old_level && elapsed < length)
        return elapsed / length;

    memory->old_level = memory->level;
    memory->level = (uint16_t)sp_min_u32(sp_max_u32(memory->level, finest), coarsest);
    memory->fade_start = history->clock;
    if (!(length > 0))
        memory->old_level = memory->level;
    return memory->level == memory->old_level ? 1 : 0;
}

static void lod_add_draw(sp_lod_choice *choice, uint32_t level, float fade)
{
    if (fade != 0)
        choice->draws[choice->draw_count++] = (sp_lod_draw){level, fade};
}

void sp_lod_choose(const sp_pack *pack, const sp_lod_view *view, uint32_t instance, uint32_t chunk,
                   const sp_transform *transform, sp_lod_choice *choice)
{
    *choice = (sp_lod_choice){0};
    const sp_disk_instance *placed = SP_AT(pack, INSTANCES, instance);
    const sp_disk_mesh *mesh = placed ? SP_AT(pack, MESHES, placed->mesh) : NULL;
    if (!mesh) {
        lod_add_draw(choice, 0, 1);
        return;
    }

    const sp_disk_lod_chain *chain = sp_lod_chain(pack, instance, chunk);
    bool may_hide = instance != 0 && (view->hide_pixels > 0 || view->show_pixels > 0);
    float opacity = 1;
    if (view->pixel_error > 0 && (chain || may_hide)) {
        sp_transform place = transform ? *transform : sp_transform_load(placed->transform);
        float stretch = sp_transform_stretch(&place);
        if (may_hide) {
            float width = sp_v3_length(sp_box_extent(sp_box_load(&mesh->bounds)));
            float pixel = lod_pixel_length(view, &mesh->bounds, &place, stretch);
            opacity = lod_opacity(view, width / pixel);
        }
        if (chain)
            choice->allowed_error =
                view->pixel_error * lod_pixel_length(view, &chain->bounds, &place, stretch);
    }
    if (!chain || chain->level_count == 0) {
        lod_add_draw(choice, 0, opacity);
        return;
    }

    const sp_disk_lod_level *levels = SP_ARRAY(pack, LOD_LEVELS) + chain->first_level;
    float strict_error = choice->allowed_error * (1 - view->hysteresis);
    uint32_t coarsest = lod_coarsest_within(levels, chain->level_count, choice->allowed_error);
    uint32_t finest = lod_coarsest_within(levels, chain->level_count, strict_error);
    if (view->forced_level != SP_NONE) {
        coarsest = lod_finest_equal(
            levels, sp_min_u32(sp_lod_forced(pack, instance, mesh, view->forced_level),
                               chain->level_count));
        finest = coarsest;
    }

    lod_memory *memory = lod_memory_of(pack, view->history, instance, mesh, chunk);
    if (!memory) {
        lod_add_draw(choice, coarsest, opacity);
        return;
    }
    float fade = lod_remember(view, memory, finest, coarsest);
    if (fade == 1 || opacity < 1) {
        lod_add_draw(choice, memory->level, opacity);
    } else if (fade == 0) {
        lod_add_draw(choice, memory->old_level, 1);
    } else {
        lod_add_draw(choice, memory->level, fade);
        lod_add_draw(choice, memory->old_level, -fade);
    }
}

sp_status sp_lod_select(const sp_pack *pack, const sp_lod_view *view, uint32_t instance,
                        uint32_t chunk, const sp_transform *transform, sp_lod_choice *choice)
{
    *choice = (sp_lod_choice){0};
    if (!SP_OPTIONS_SUIT(view))
        return SP_ERR_ARGUMENT;
    sp_lod_view resolved = view ? sp_lod_view_resolve(view) : sp_lod_view_defaults();
    if (sp_lod_level_count(pack, instance, chunk) == 0 || !sp_v3_finite(resolved.eye))
        return SP_ERR_ARGUMENT;
    sp_lod_choose(pack, &resolved, instance, chunk, transform, choice);
    return SP_OK;
}
