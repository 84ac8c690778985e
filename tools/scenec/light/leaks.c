/* Repairs the texels that a wall still passes between: where no cut was made, because the wall is
 * small, or stands on terrain or on a mesh that its instances must share.
 *
 * A lookup on either side then blends both. A sample that is buried, or dark in a hollow that
 * nobody sees, takes the light of the other. If both are in the open, no value is right for both
 * sides. In a room, a glow at the foot of a wall is a plain fault, so the darker value wins. A tent
 * or a plank is seen from outside, where a black patch is the worse fault. So there the darker is
 * raised until the lit foot has no more than a contact shadow. */
#include "tools/scenec/light/finish.h"

#include "tools/scenec/light/shelters.h"

/* Texels on the two sides of a face are left alone unless one is this many times brighter. */
#define LEAK_CONTRAST 3.0f

/* The same for texels that are wider than rooms, which whole houses stand between. It is more than
 * that of sunlight and shade. */
#define INDOOR_CONTRAST 20.0f

/* Of two roomy shells side by side, one that is this many times darker is a solid. */
#define SOLID_CONTRAST 100.0f

/* In metres. A wall that ends lower than this above a floor was meant to stand on it. */
#define MIN_GAP 0.02f

/* A sample with less headroom than both of these, in texels and in metres, lies in a crevice. Such
 * a one may still be the edge of a room that is this many links away. */
#define CREVICE_TEXELS 1.5f
#define CREVICE_METRES 0.2f
#define LINKS_TO_A_ROOM 3

/* The most of the step between the two sides that may show at the lit foot of a shelter. */
#define CONTACT_SHADOW 0.35f

/* In metres. With texels this small, the darker side's light passes for a contact shadow. */
#define FINE_TEXEL 0.05f

typedef struct leak_search {
    const sp_texel_samples *samples;
    const bool *enclosed;
    const sp_estimate *light;
    uint32_t *donors; /* for each sample, the darkest that has been offered to it, or SP_NONE */
    float *shares;    /* of the donor's light that it takes */
    uint8_t *spaces;
} leak_search;

/* Two samples that a lookup blends and a face parts. Each pair is listed both ways round. */
typedef struct sp_split {
    uint32_t sample, other;
    bool has_gap; /* the face hangs clear of the surface, and lets light under it */
} sp_split;

static float luminance_of(const leak_search *m, uint32_t sample)
{
    return sp_luminance(m->light[sample].color);
}

static bool outshines(const leak_search *m, uint32_t sample, uint32_t other)
{
    return luminance_of(m, sample) > LEAK_CONTRAST * luminance_of(m, other);
}

static void offer(leak_search *m, uint32_t sample, uint32_t donor)
{
    if (m->donors[sample] == SP_NONE ||
        luminance_of(m, donor) < luminance_of(m, m->donors[sample])) {
        m->donors[sample] = donor;
        m->shares[sample] = 1;
    }
}

static bool is_buried_sample(const leak_search *m, uint32_t sample)
{
    return m->samples->list.items[sample].flags & SP_SAMPLE_BURIED;
}

static bool is_hidden_sample(const leak_search *m, uint32_t sample)
{
    return m->samples->list.items[sample].flags & (SP_SAMPLE_BURIED | SP_SAMPLE_HOLLOW);
}

/* A sealed shell of two-sided faces passes for a solid. But if it is roomy and lit, it is a cube
 * that serves as a room. */
static bool is_lit_shell_beside(const leak_search *m, uint32_t shell, uint32_t sample)
{
    const sp_texel_sample *samples = m->samples->list.items;
    float contrast = samples[sample].flags & SP_SAMPLE_IN_SHELL ? SOLID_CONTRAST : LEAK_CONTRAST;
    return (samples[shell].flags & SP_SAMPLE_IN_SHELL) && is_hidden_sample(m, sample) &&
           luminance_of(m, shell) > contrast * luminance_of(m, sample);
}

/* A hollow between a lit room and a dark one takes the dark one's light. */
static void fill_hollow(leak_search *m, uint32_t sample, uint32_t other)
{
    if (is_hidden_sample(m, other) && !is_lit_shell_beside(m, other, sample))
        return;
    if (is_buried_sample(m, sample) ||
        (m->enclosed[sample] && (!m->enclosed[other] || outshines(m, other, sample))))
        offer(m, sample, other);
}

/* Whether two samples are within four links of each other, as they are round a corner. */
static bool is_round_a_corner(const leak_search *m, uint32_t sample, uint32_t other)
{
    const sp_links *links = m->samples->links;
    for (uint32_t i = 0; i < 16; i++) {
        uint32_t middle = links[links[sample].next[i / 4] / 4].next[i % 4] / 4;
        for (uint32_t k = 0; k < 4; k++) {
            uint32_t near = links[other].next[k] / 4;
            for (uint32_t side = 0; side < 4; side++) {
                if (near == middle || links[near].next[side] / 4 == middle)
                    return true;
            }
        }
    }
    return false;
}

static bool has_headroom(const leak_search *m, uint32_t index)
{
    const sp_texel_sample *sample = &m->samples->list.items[index];
    float height = sp_min(CREVICE_TEXELS * sp_sample_size(sample), CREVICE_METRES);
    return height < sample->eye_height ||
           sp_is_in_sight(m->samples->tracer, sp_sample_eye(sample),
                          sp_v3_add_scaled(sample->position, sample->face, height));
}

/* Whether the darkness at `other` goes on into a place with some headroom. Under the curve of a log
 * or the lip of a rock it does not, and there is no room for the light of `sample` to glow in. */
static bool leads_to_a_dark_room(const leak_search *m, uint32_t sample, uint32_t other)
{
    for (uint32_t route = 0; route < 1u << 2 * LINKS_TO_A_ROOM; route++) {
        uint32_t at = other;
        for (uint32_t step = 0; step <= LINKS_TO_A_ROOM && outshines(m, sample, at); step++) {
            if (has_headroom(m, at))
                return true;
            at = m->samples->links[at].next[route >> 2 * step & 3] / 4;
        }
    }
    return false;
}

static sp_space space_of(const leak_search *m, uint32_t sample)
{
    if (m->spaces[sample] == SP_SPACE_UNKNOWN)
        m->spaces[sample] =
            (uint8_t)sp_space_around(m->samples->tracer, &m->samples->list.items[sample]);
    return m->spaces[sample];
}

/* Whether a little of the light of `sample` would do no harm at `other`. A corner of a room can
 * pass for a shelter, so the neighbours must agree. */
static bool may_glow(const leak_search *m, uint32_t sample, uint32_t other)
{
    const sp_texel_sample *samples = m->samples->list.items;
    /* The floor of a two-sided room has been cut under its walls, so this is a piece of furniture.
     */
    if ((samples[other].flags & (SP_SAMPLE_IN_SHELL | SP_SAMPLE_TERRAIN)) == SP_SAMPLE_IN_SHELL)
        return true;
    if (sp_sample_size(&samples[other]) <= FINE_TEXEL)
        return false;
    bool is_mild = luminance_of(m, sample) < INDOOR_CONTRAST * luminance_of(m, other);
    if (is_mild && space_of(m, other) == SP_SPACE_SKYLIT)
        return true;
    if (sp_is_parted_by_a_tall_wall(m->samples->tracer, &samples[sample], &samples[other]))
        return false;
    for (uint32_t side = 0; side < 4; side++) {
        if (space_of(m, m->samples->links[other].next[side] / 4) == SP_SPACE_ROOM)
            return false;
    }
    return space_of(m, other) != SP_SPACE_ROOM;
}

/* Where the other sample lay in a solid or a hollow, nobody sees the lookups around it. Round a
 * tight curve the light differs for a reason of its own. */
static void darken_leak(leak_search *m, uint32_t sample, uint32_t other)
{
    const sp_texel_sample *samples = m->samples->list.items;
    if (sp_is_wider_than_rooms(m->samples->tracer, &samples[sample]) &&
        luminance_of(m, sample) < INDOOR_CONTRAST * luminance_of(m, other))
        return;
    if (!m->enclosed[other] && !(samples[other].flags & (SP_SAMPLE_MOVED | SP_SAMPLE_BURIED)) &&
        outshines(m, sample, other) &&
        sp_v3_dot(samples[sample].normal, samples[other].normal) > SP_SAME_SURFACE_COSINE &&
        !is_round_a_corner(m, sample, other) && leads_to_a_dark_room(m, sample, other) &&
        !may_glow(m, sample, other))
        offer(m, sample, other);
}

/* The nearer the face stands to the dark sample, the more of the lit side that sample covers. */
static void lighten_shelter(leak_search *m, uint32_t sample, uint32_t other)
{
    const sp_texel_sample *dark = &m->samples->list.items[sample];
    const sp_texel_sample *lit = &m->samples->list.items[other];
    if (((dark->flags | lit->flags) & (SP_SAMPLE_BURIED | SP_SAMPLE_HOLLOW)) ||
        (dark->flags & SP_SAMPLE_MOVED) || !outshines(m, other, sample) ||
        sp_v3_dot(dark->normal, lit->normal) <= SP_SAME_SURFACE_COSINE ||
        !may_glow(m, other, sample))
        return;
    sp_vec3 between = sp_v3_sub(sp_sample_eye(dark), sp_sample_eye(lit));
    float length = sp_v3_length(between);
    sp_hit hit =
        sp_find_solid(m->samples->tracer, sp_sample_eye(lit), sp_v3_normalize(between), length);
    if (hit.triangle == SP_NONE || hit.distance <= CONTACT_SHADOW * length)
        return;
    float share = 1 - CONTACT_SHADOW * length / hit.distance;
    if (m->donors[sample] == SP_NONE ||
        share * luminance_of(m, other) > m->shares[sample] * luminance_of(m, m->donors[sample])) {
        m->donors[sample] = other;
        m->shares[sample] = share;
    }
}

static sp_split split_of(const sp_texel_samples *samples, uint32_t sample, uint32_t other)
{
    const sp_texel_sample *a = &samples->list.items[sample];
    const sp_texel_sample *b = &samples->list.items[other];
    bool has_gap = sp_min(a->eye_height, b->eye_height) > MIN_GAP &&
                   !((a->flags | b->flags) & SP_SAMPLE_BURIED) &&
                   sp_is_in_sight(samples->tracer, sp_v3_add_scaled(a->position, a->face, MIN_GAP),
                                  sp_v3_add_scaled(b->position, b->face, MIN_GAP));
    return (sp_split){sample, other, has_gap};
}

/* `cell` holds the samples of four texels that a lookup blends, in order round it from the low
 * corner, so that side i leads from sample i to the next. */
static void add_splits(sp_arena *arena, const uint32_t cell[4], sp_leaks *m)
{
    bool open[4];
    uint32_t open_count = 0;
    for (uint32_t i = 0; i < 4; i++) {
        if (cell[i] != SP_NONE && (m->samples->list.items[cell[i]].flags & SP_SAMPLE_VERTEX))
            return;
        open[i] = cell[i] != SP_NONE && m->samples->links[cell[i]].next[i] / 4 == cell[(i + 1) % 4];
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
                *SP_PUSH(arena, m->splits) = split_of(m->samples, cell[i], other);
        }
    }
}

/* A few paths can misjudge a sample, so its neighbours have a say. The corner of a room is enclosed
 * too, but lies within two links of the open floor. */
static bool *vote_on_enclosure(sp_arena *arena, const sp_texel_samples *samples,
                               const bool *enclosed)
{
    bool *votes = SP_NEW(arena, bool, samples->list.count);
    for (uint32_t i = 0; i < samples->list.count; i++) {
        int lead = enclosed[i] ? 1 : -1;
        for (int side = 0; side < 4; side++) {
            uint32_t other = samples->links[i].next[side] / 4;
            if (other != i)
                lead += enclosed[other] ? 1 : -1;
        }
        votes[i] = lead >= 0;
    }
    bool *hollow = SP_NEW(arena, bool, samples->list.count);
    for (uint32_t i = 0; i < samples->list.count; i++) {
        hollow[i] = votes[i];
        for (uint32_t k = 0; k < 16 && hollow[i]; k++) {
            uint32_t next = samples->links[i].next[k / 4] / 4;
            hollow[i] = votes[next] && votes[samples->links[next].next[k % 4] / 4];
        }
        hollow[i] |= (samples->list.items[i].flags & SP_SAMPLE_HOLLOW) != 0;
    }
    return hollow;
}

sp_leaks sp_leaks_find(sp_arena *arena, const sp_texel_samples *samples, const bool *enclosed)
{
    size_t count = samples->list.count;
    sp_leaks leaks = {.samples = samples,
                      .enclosed = vote_on_enclosure(arena, samples, enclosed),
                      .shares = SP_NEW(arena, float, count),
                      .spaces = SP_NEW(arena, uint8_t, count),
                      .donors =
                          memset(SP_NEW(arena, uint32_t, count), 0xFF, count * sizeof(uint32_t))};
    uint32_t width = samples->width;
    for (size_t row = 0; row < sp_samples_row_count(samples); row++) {
        const uint32_t *at = samples->texels + row * width;
        for (uint32_t x = 0; (row + 1) % samples->height != 0 && x + 1 < width; x++)
            add_splits(arena, (uint32_t[]){at[x], at[x + 1], at[x + 1 + width], at[x + width]},
                       &leaks);
    }
    return leaks;
}

/* Every donor gives the light that it had before any repair, so repairs are listed first. */
void sp_stop_leaks(sp_build *build, const sp_leaks *leaks, sp_estimate *light, bool *changed)
{
    typedef struct repair {
        uint32_t sample;
        sp_estimate light;
    } repair;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    SP_LIST(repair) repairs = {0};
    leak_search m = {leaks->samples, leaks->enclosed, light,
                     leaks->donors,  leaks->shares,   leaks->spaces};
    const sp_split *splits = leaks->splits.items;
    enum { LIGHTEN, FILL, DARKEN }; /* a later repair overrules an earlier */
    for (int pass = LIGHTEN; pass <= DARKEN; pass++) {
        for (size_t i = 0; i < leaks->splits.count; i++) {
            if (pass == FILL)
                fill_hollow(&m, splits[i].sample, splits[i].other);
            else if (pass == LIGHTEN && !splits[i].has_gap)
                lighten_shelter(&m, splits[i].sample, splits[i].other);
            else if (!splits[i].has_gap)
                darken_leak(&m, splits[i].sample, splits[i].other);
        }
        for (size_t i = 0; i < leaks->splits.count; i++) {
            uint32_t sample = splits[i].sample;
            uint32_t donor = m.donors[sample];
            m.donors[sample] = SP_NONE;
            if (donor == SP_NONE ||
                (pass == FILL && !is_buried_sample(&m, sample) && !outshines(&m, donor, sample)))
                continue;
            repair *made = SP_PUSH(&build->scratch, repairs);
            *made = (repair){.sample = sample};
            sp_estimate_add(&made->light, &light[sample], 1 - m.shares[sample]);
            sp_estimate_add(&made->light, &light[donor], m.shares[sample]);
        }
    }
    for (size_t i = 0; i < repairs.count; i++) {
        light[repairs.items[i].sample] = repairs.items[i].light;
        changed[repairs.items[i].sample] = true;
    }
    sp_arena_rewind(&build->scratch, mark);
}
