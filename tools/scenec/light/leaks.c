/* A face that is thinner than a texel can stand between two texels, and a lookup on either side
 * then blends both. If the dark one is in a hollow that nobody sees, it takes the light of the
 * other. If both are in the open, no value is right for both sides. A glow at the foot of a dark
 * wall is a plain fault, while a shadow at the foot of a lit one looks natural, so the darker
 * value wins. */
#include "tools/scenec/light/estimate.h"

/* Texels on the two sides of a face are left alone unless one is this many times brighter. */
#define LEAK_CONTRAST 3.0f

typedef struct mender {
    const sp_sites *sites;
    const bool *cramped;
    const sp_estimate *light;
    uint32_t *donors; /* for each site, the darkest that has been offered to it, or SP_NONE */
} mender;

/* Called both ways round for two sites that a lookup blends and a face parts. */
typedef void parted_visitor(mender *m, uint32_t site, uint32_t other);

static float luminance_of(const mender *m, uint32_t site)
{
    return sp_luminance(m->light[site].color);
}

static bool outshines(const mender *m, uint32_t site, uint32_t other)
{
    return luminance_of(m, site) > LEAK_CONTRAST * luminance_of(m, other);
}

static void offer(mender *m, uint32_t site, uint32_t donor)
{
    if (m->donors[site] == SP_NONE || luminance_of(m, donor) < luminance_of(m, m->donors[site]))
        m->donors[site] = donor;
}

/* A hollow between a lit room and a dark one takes the dark one's light. */
static void fill_hollow(mender *m, uint32_t site, uint32_t other)
{
    if (m->cramped[site] && (!m->cramped[other] || outshines(m, other, site)))
        offer(m, site, other);
}

/* Where the other site lay in a solid or a hollow, nobody sees the lookups around it. Round a
 * tight curve the light differs for a reason of its own. */
static void darken_leak(mender *m, uint32_t site, uint32_t other)
{
    const sp_site *sites = m->sites->list.items;
    if (!m->cramped[other] && !(sites[other].flags & SP_SITE_MOVED) && outshines(m, site, other) &&
        sp_v3_dot(sites[site].normal, sites[other].normal) > SP_SAME_SURFACE_COSINE)
        offer(m, site, other);
}

/* `cell` holds the sites of four texels that a lookup blends, in order round it from the low
 * corner, so that way i leads from site i to the next. */
static void visit_cell(mender *m, const uint32_t cell[4], parted_visitor *visit)
{
    bool open[4];
    uint32_t open_count = 0;
    for (uint32_t i = 0; i < 4; i++) {
        if (cell[i] != SP_NONE && (m->sites->list.items[cell[i]].flags & SP_SITE_LONE))
            return;
        open[i] = cell[i] != SP_NONE && m->sites->links[cell[i]].next[i] / 4 == cell[(i + 1) % 4];
        open_count += open[i];
    }
    /* One broken link is a post or a corner, which light gets round. */
    for (uint32_t i = 0; open_count < 3 && i < 4; i++) {
        bool ahead = open[i];
        bool behind = open[(i + 3) % 4];
        bool opposite = (ahead && open[(i + 1) % 4]) || (behind && open[(i + 2) % 4]);
        const bool joined[3] = {ahead, opposite, behind};
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t other = cell[(i + 1 + k) % 4];
            if (!joined[k] && cell[i] != SP_NONE && other != SP_NONE)
                visit(m, cell[i], other);
        }
    }
}

static void find_donors(mender *m, parted_visitor *visit)
{
    memset(m->donors, 0xFF, m->sites->list.count * sizeof *m->donors);
    uint32_t width = m->sites->width;
    for (size_t row = 0; row < sp_sites_row_count(m->sites); row++) {
        const uint32_t *at = m->sites->texels + row * width;
        for (uint32_t x = 0; (row + 1) % m->sites->height != 0 && x + 1 < width; x++)
            visit_cell(m, (uint32_t[]){at[x], at[x + 1], at[x + 1 + width], at[x + width]}, visit);
    }
}

/* A few paths can misjudge a site, so its neighbours have a say. */
static bool *vote_on_cramped(sp_arena *arena, const sp_sites *sites, const bool *cramped)
{
    bool *verdicts = SP_NEW(arena, bool, sites->list.count);
    for (uint32_t i = 0; i < sites->list.count; i++) {
        int lead = cramped[i] ? 1 : -1;
        for (int way = 0; way < 4; way++) {
            uint32_t other = sites->links[i].next[way] / 4;
            if (other != i)
                lead += cramped[other] ? 1 : -1;
        }
        verdicts[i] = lead >= 0;
    }
    return verdicts;
}

void sp_stop_leaks(sp_build *build, const sp_sites *sites, const bool *cramped, sp_estimate *light,
                   bool *changed)
{
    size_t count = sites->list.count;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    mender m = {sites, vote_on_cramped(&build->scratch, sites, cramped),
                sp_arena_copy(&build->scratch, light, count, sizeof *light),
                SP_NEW(&build->scratch, uint32_t, count)};
    find_donors(&m, fill_hollow);
    for (uint32_t i = 0; i < count; i++) {
        changed[i] = m.donors[i] != SP_NONE && outshines(&m, m.donors[i], i);
        if (changed[i])
            light[i] = m.light[m.donors[i]];
    }
    find_donors(&m, darken_leak);
    for (uint32_t i = 0; i < count; i++) {
        if (m.donors[i] != SP_NONE) {
            light[i] = m.light[m.donors[i]];
            changed[i] = true;
        }
    }
    sp_arena_rewind(&build->scratch, mark);
}
