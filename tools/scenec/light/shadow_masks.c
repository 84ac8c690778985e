/* Decides whether a scene gets shadow masks, and writes their pages.
 *
 * A lookup filters the masks linearly but takes the nearest texel's set. That is exact because of
 * one invariant: in each channel, every texel beside a texel is either zero or holds the same beam
 * as it does. Texels that belong to vertices stand alone. */
#include "tools/scenec/light/shadow_beams.h"

#include "scenepack/reflection.h"
#include "tools/common/base/dedupe.h"
#include "tools/scenec/light/effort.h"
#include "tools/scenec/light/sun_edges.h"

/* As for the lightmap's own pages. */
#define DILATION_RINGS 4
#define UNFILLED UINT8_MAX

/* ---- Whether they are needed ---- */

static bool calls_for_masks(const sp_pack *pack)
{
    for (uint32_t i = 0; i < SP_COUNT(pack, TRAITS); i++) {
        const sp_disk_traits *traits = &SP_ARRAY(pack, TRAITS)[i];
        sp_finish finish;
        if ((traits->flags & SP_TRAIT_LIGHTMAP) &&
            sp_finish_get(pack, traits->material, &finish) == SP_OK &&
            (finish.flags & SP_FINISH_GLOSSY))
            return true;
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[i];
        if ((instance->flags & SP_DISK_INSTANCE_MOVABLE) &&
            (SP_ARRAY(pack, MESHES)[instance->mesh].flags & SP_TRAIT_DRAW))
            return true;
    }
    return false;
}

static bool has_baked_lamps(const sp_pack *pack)
{
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHTS); i++)
        if (SP_ARRAY(pack, LIGHTS)[i].bake == SP_DISK_BAKE_ALL)
            return true;
    return false;
}

/* ---- The edges of sunlight ---- */

static bool is_sunlit(const sp_pack *pack, const sp_mask_channels *channels, sp_mask_value value)
{
    return value.visibility > 0 &&
           SP_ARRAY(pack, LIGHTS)[channels->beams.items[value.beam].path.light].type ==
               SP_DISK_LIGHT_SUN;
}

/* Does to one channel what was done to the lightmap. Where a lamp holds it, the lamp stays. */
static void smooth_sun_edges(sp_build *build, const sp_texel_samples *samples,
                             const sp_mask_channels *channels, sp_mask_value *values)
{
    const sp_pack *pack = samples->tracer->pack;
    size_t count = samples->list.count;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_vec3 *sunlight = SP_NEW(&build->scratch, sp_vec3, count);
    for (size_t i = 0; i < count; i++)
        sunlight[i] = sp_v3_splat(is_sunlit(pack, channels, values[i]) ? values[i].visibility : 0);
    sp_smooth_sun_edges(build, samples, sunlight);
    for (int ring = 0; ring < SP_SUN_EDGE_REACH; ring++) {
        for (size_t i = 0; i < count; i++) {
            for (uint32_t side = 0; side < 4 && sunlight[i].x > 0 && values[i].visibility == 0;
                 side++) {
                sp_mask_value other = values[samples->links[i].next[side] / 4];
                if (is_sunlit(pack, channels, other))
                    values[i] = other;
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (is_sunlit(pack, channels, values[i]))
            values[i].visibility = sp_min(sunlight[i].x, 1);
    }
    sp_arena_rewind(&build->scratch, mark);
}

/* ---- One channel of one page ---- */

typedef struct mask_canvas {
    const sp_texel_samples *samples;
    const uint32_t *texels; /* the page's samples */
    sp_mask_value *values;
    uint8_t *rings; /* 0 for a texel that was traced */
} mask_canvas;

/* Lists the texels of the square of nine about (x, y) that are on the page. */
static uint32_t texels_around(const mask_canvas *c, uint32_t x, uint32_t y, size_t around[9])
{
    uint32_t width = c->samples->width;
    uint32_t count = 0;
    for (uint32_t row = sp_max_u32(y, 1) - 1; row < sp_min_u32(y + 2, c->samples->height); row++)
        for (uint32_t column = sp_max_u32(x, 1) - 1; column < sp_min_u32(x + 2, width); column++)
            around[count++] = (size_t)row * width + column;
    return count;
}

static void fill_mask_texel(mask_canvas *c, uint32_t x, uint32_t y, uint8_t ring)
{
    size_t around[9];
    uint32_t count = texels_around(c, x, y, around);
    sp_mask_value most = {SP_NONE, 0};
    uint32_t filled = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (c->rings[around[i]] >= ring)
            continue;
        around[filled++] = around[i];
        if (c->values[around[i]].visibility > most.visibility)
            most = c->values[around[i]];
    }
    if (filled == 0)
        return;
    float sum = 0;
    for (uint32_t i = 0; i < filled; i++)
        sum += c->values[around[i]].beam == most.beam ? c->values[around[i]].visibility : 0;
    size_t texel = (size_t)y * c->samples->width + x;
    c->values[texel] = (sp_mask_value){most.beam, sum / (float)filled};
    c->rings[texel] = ring;
}

static bool is_filtered(const mask_canvas *c, size_t texel)
{
    return c->texels[texel] != SP_NONE &&
           !(c->samples->list.items[c->texels[texel]].flags & SP_SAMPLE_VERTEX);
}

/* Makes the invariant hold at one texel. Later calls only clear masks, so it goes on holding. */
static void settle_texel(mask_canvas *c, uint32_t x, uint32_t y)
{
    size_t around[9];
    uint32_t count = texels_around(c, x, y, around);
    sp_mask_value *own = &c->values[(size_t)y * c->samples->width + x];
    bool named = own->visibility > 0;
    for (uint32_t i = 0; i < count; i++) {
        sp_mask_value *other = &c->values[around[i]];
        if (other->visibility == 0 || (named && other->beam == own->beam) ||
            !is_filtered(c, around[i]))
            continue;
        if (named)
            other->visibility = 0;
        else
            own->beam = other->beam;
        named = true;
    }
}

static void paint_channel(mask_canvas *c, const sp_mask_value *of_samples, bool is_shared)
{
    uint32_t width = c->samples->width;
    uint32_t height = c->samples->height;
    for (size_t i = 0; i < (size_t)width * height; i++) {
        uint32_t sample = c->texels[i];
        bool traced =
            sample != SP_NONE && !(c->samples->list.items[sample].flags & SP_SAMPLE_BURIED);
        c->values[i] = traced ? of_samples[sample] : (sp_mask_value){SP_NONE, 0};
        c->rings[i] = traced ? 0 : UNFILLED;
    }
    for (uint8_t ring = 1; ring <= DILATION_RINGS; ring++)
        for (uint32_t y = 0; y < height; y++)
            for (uint32_t x = 0; x < width; x++)
                if (c->rings[(size_t)y * width + x] == UNFILLED)
                    fill_mask_texel(c, x, y, ring);
    for (uint32_t y = 0; is_shared && y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            if (is_filtered(c, (size_t)y * width + x))
                settle_texel(c, x, y);
}

/* ---- The sections ---- */

typedef struct beam_set {
    uint32_t beams[SP_DISK_MAX_SHADOW_CHANNELS];
} beam_set;

typedef struct mask_painter {
    const sp_texel_samples *samples;
    const sp_mask_channels *channels;
    uint8_t *masks;
    beam_set *sets; /* for each texel; NULL if every beam has a channel to itself */
} mask_painter;

static void paint_page_channel(void *context, size_t index, sp_worker *worker)
{
    const mask_painter *p = context;
    uint32_t channel = (uint32_t)(index % p->channels->count);
    size_t count = (size_t)p->samples->width * p->samples->height;
    size_t first = index / p->channels->count * count;
    mask_canvas c = {p->samples, p->samples->texels + first,
                     SP_NEW(&worker->scratch, sp_mask_value, count),
                     SP_NEW(&worker->scratch, uint8_t, count)};
    paint_channel(&c, p->channels->values[channel], p->sets != NULL);
    for (size_t i = 0; i < count; i++) {
        p->masks[(first + i) * p->channels->count + channel] =
            (uint8_t)(c.values[i].visibility * UINT8_MAX + 0.5f);
        if (p->sets)
            p->sets[first + i].beams[channel] = c.values[i].beam;
    }
}

static void put_sets(sp_build *build, sp_model *model, const sp_mask_channels *channels,
                     const beam_set *sets, size_t set_count)
{
    size_t count = set_count * channels->count;
    sp_disk_shadow_channel *records = SP_NEW(&build->arena, sp_disk_shadow_channel, count);
    sp_disk_shadow_tint *tints = SP_NEW(&build->arena, sp_disk_shadow_tint, count);
    bool tinted = false;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = sets[i / channels->count].beams[i % channels->count];
        sp_beam beam = index == SP_NONE ? sp_beam_of(SP_DISK_NONE) : channels->beams.items[index];
        records[i] = beam.path;
        tints[i] = beam.tint;
        tinted |= (beam.tint.rgb[0] & beam.tint.rgb[1] & beam.tint.rgb[2]) != UINT8_MAX;
    }
    SP_PUT(build, model, SHADOW_CHANNELS, records, count);
    SP_PUT(build, model, SHADOW_TINTS, tints, tinted ? count : 0);
}

static void put_indexed_sets(sp_build *build, sp_arena *arena, sp_model *model,
                             const mask_painter *p, size_t texel_count)
{
    sp_deduped found = SP_DEDUPE(arena, p->sets, texel_count);
    beam_set *distinct = SP_NEW(arena, beam_set, found.count);
    for (uint32_t i = 0; i < found.count; i++)
        distinct[i] = p->sets[found.firsts[i]];
    put_sets(build, model, p->channels, distinct, found.count);
    size_t size = found.count <= 1u << 8 ? 1 : found.count <= 1u << 16 ? 2 : 4;
    uint8_t *bytes = SP_NEW(&build->arena, uint8_t, texel_count * size);
    for (size_t i = 0; i < texel_count * size; i++)
        bytes[i] = (uint8_t)(found.numbers[i / size] >> 8 * (i % size));
    SP_PUT(build, model, SHADOW_SET_INDICES, bytes, texel_count * size);
}

static void put_masks(sp_build *build, sp_arena *arena, const sp_texel_samples *samples,
                      const sp_mask_channels *channels, sp_model *model)
{
    size_t texel_count = sp_samples_row_count(samples) * samples->width;
    mask_painter p = {samples, channels,
                      SP_NEW(&build->arena, uint8_t, texel_count * channels->count), NULL};
    if (channels->beams.count > channels->count)
        p.sets = SP_NEW(arena, beam_set, texel_count);
    sp_jobs_run(build, NULL, (size_t)samples->page_count * channels->count, paint_page_channel, &p,
                NULL);
    SP_PUT(build, model, SHADOW_MASKS, p.masks, texel_count * channels->count);
    if (p.sets)
        put_indexed_sets(build, arena, model, &p, texel_count);
    else
        put_sets(build, model, channels, &(beam_set){{0, 1, 2, 3}}, 1);
}

void sp_shadow_masks_bake(sp_build *build, const sp_light_settings *settings,
                          const sp_texel_samples *samples, const sp_work_store *store,
                          sp_model *model)
{
    const sp_pack *pack = samples->tracer->pack;
    bool wanted = settings->shadow_masks == SP_SWITCH_AUTO ? calls_for_masks(pack)
                                                           : settings->shadow_masks == SP_SWITCH_ON;
    if (!wanted || samples->list.count == 0 || !has_baked_lamps(pack))
        return;
    sp_arena arena = {.policy = build->arena.policy};
    sp_beam_runs runs = {0};
    if (sp_beams_trace(build, &arena, samples, sp_quality_of(settings->samples), store, &runs) &&
        runs.count > 0) {
        sp_mask_channels channels = sp_beams_assign(&arena, samples, runs);
        for (uint32_t i = 0; i < channels.count && settings->denoise; i++)
            smooth_sun_edges(build, samples, &channels, channels.values[i]);
        put_masks(build, &arena, samples, &channels, model);
    }
    sp_arena_free(&arena);
}
