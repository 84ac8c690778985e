/* A wall that is thinner than a texel stands between two texels of the floor, and a lookup on
 * either side blends both. No value is right for both sides. A glow at the foot of a dark wall is a
 * plain fault, while a shadow at the foot of a lit one looks natural, so the darker value wins. */
#include "tools/scenec/light/estimate.h"

/* A texel is darkened only if it is this many times brighter than the one beyond the wall. */
#define LEAK_CONTRAST 3.0f

static bool linked(const sp_sites *sites, uint32_t a, uint32_t b, uint32_t way)
{
    return a != SP_NONE && b != SP_NONE && sites->links[a].next[way] / 4 == b;
}

/* `cell` holds the sites of four texels that a lookup blends, in order round it from the low
 * corner. Each gets in `darkest` the site whose light it should take. */
static void examine_cell(const sp_sites *sites, const uint32_t cell[4], const bool *buried,
                         const sp_estimate *light, uint32_t *darkest)
{
    bool open[4];
    uint32_t open_count = 0;
    for (uint32_t i = 0; i < 4; i++) {
        if (cell[i] != SP_NONE && (sites->list.items[cell[i]].flags & SP_SITE_LONE))
            return;
        open[i] = linked(sites, cell[i], cell[(i + 1) % 4], i);
        open_count += open[i];
    }
    /* One broken link is a post or a corner, which light gets round. */
    if (open_count >= 3)
        return;

    for (uint32_t i = 0; i < 4; i++) {
        const bool joined[4] = {true, open[i],
                                (open[i] && open[(i + 1) % 4]) ||
                                    (open[(i + 3) % 4] && open[(i + 2) % 4]),
                                open[(i + 3) % 4]};
        for (uint32_t k = 1; k < 4 && cell[i] != SP_NONE; k++) {
            uint32_t other = cell[(i + k) % 4];
            /* Where a site lay inside the wall, nobody sees the lookups around it. */
            if (joined[k] || other == SP_NONE || buried[other] ||
                (sites->list.items[other].flags & SP_SITE_MOVED))
                continue;
            float beyond = sp_luminance(light[other].color);
            if (beyond * LEAK_CONTRAST < sp_luminance(light[cell[i]].color) &&
                beyond < sp_luminance(light[darkest[cell[i]]].color))
                darkest[cell[i]] = other;
        }
    }
}

void sp_stop_leaks(sp_build *build, const sp_sites *sites, const bool *buried, sp_estimate *light)
{
    size_t count = sites->list.count;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    const sp_estimate *before = sp_arena_copy(&build->scratch, light, count, sizeof *light);
    uint32_t *darkest = SP_NEW(&build->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        darkest[i] = i;

    const sp_receiver *atlas = &sites->receivers[SP_RECEIVER_ATLAS];
    for (size_t row = 0; row < (size_t)atlas->height * atlas->page_count; row++) {
        const uint32_t *at = atlas->sites + row * atlas->width;
        for (uint32_t x = 0; (row + 1) % atlas->height != 0 && x + 1 < atlas->width; x++) {
            const uint32_t cell[4] = {at[x], at[x + 1], at[x + 1 + atlas->width],
                                      at[x + atlas->width]};
            examine_cell(sites, cell, buried, before, darkest);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        light[i] = before[darkest[i]];
    sp_arena_rewind(&build->scratch, mark);
}
