/* An element is the samples of a 4 x 4 square of texels that are linked to each other. A sample
 * interpolates the elements by how much of a window of that size, laid along its links, each
 * covers. On an open face that is bilinear filtering; it also crosses seams, and never a wall. */
#include "tools/scenec/light/elements.h"

#include "tools/common/base/jobs.h"
#include "tools/common/base/union_find.h"

#define ELEMENT_SIDE 4u

/* More distinct elements than this are seldom near one sample or element, and are left out. */
#define MAX_NEIGHBOURS 24u

/* Texels so wide that an element could hold a room stay apart, unless nothing stands near them. */
static bool belong_together(const sp_texel_samples *samples, uint32_t index, uint32_t other,
                            uint32_t side)
{
    if (other == SP_NONE || samples->links[index].next[side] / 4 != other)
        return false;
    const sp_texel_sample *a = &samples->list.items[index];
    const sp_texel_sample *b = &samples->list.items[other];
    return sp_v3_dot(a->normal, b->normal) > SP_SAME_SURFACE_COSINE &&
           (sp_sample_size(a) < samples->tracer->room_size / 2 ||
            (a->flags & b->flags & SP_SAMPLE_CLEAR));
}

static uint32_t number_elements(const sp_texel_samples *samples, uint32_t *sets)
{
    uint32_t width = samples->width;
    sp_union_find_init(sets, (uint32_t)samples->list.count);
    for (size_t row = 0; row < sp_samples_row_count(samples); row++) {
        const uint32_t *at = samples->texels + row * width;
        bool has_next_row = (row + 1) % ELEMENT_SIDE != 0 && (row + 1) % samples->height != 0;
        for (uint32_t x = 0; x < width; x++) {
            if (at[x] == SP_NONE)
                continue;
            if ((x + 1) % ELEMENT_SIDE != 0 && x + 1 < width &&
                belong_together(samples, at[x], at[x + 1], 0))
                sp_union_find_join(sets, at[x], at[x + 1]);
            if (has_next_row && belong_together(samples, at[x], at[x + width], 1))
                sp_union_find_join(sets, at[x], at[x + width]);
        }
    }
    /* Each sample points at a lower one of its set, which has its number by then. */
    uint32_t count = 0;
    for (uint32_t i = 0; i < samples->list.count; i++)
        sets[i] = sets[i] == i ? count++ : sets[sets[i]];
    return count;
}

static void list_members(sp_arena *arena, sp_elements *elements)
{
    uint32_t sample_count = (uint32_t)elements->samples->list.count;
    uint32_t *starts = SP_NEW(arena, uint32_t, elements->count + 2);
    for (uint32_t i = 0; i < sample_count; i++)
        starts[elements->of_samples[i] + 2]++;
    for (uint32_t i = 0; i < elements->count; i++)
        starts[i + 2] += starts[i + 1];
    elements->members = SP_NEW(arena, uint32_t, sample_count);
    for (uint32_t i = 0; i < sample_count; i++)
        elements->members[starts[elements->of_samples[i] + 1]++] = i;
    elements->member_starts = starts;
}

static sp_texel_sample door_face(const sp_tracer *tracer, const sp_disk_light_door *door,
                                 bool front)
{
    sp_vec3 normal = sp_v3_scale(sp_door_normal(door), front ? 1 : -1);
    sp_vec3 center = sp_v3_load(door->center);
    return (sp_texel_sample){
        .position = center,
        .face = normal,
        .normal = normal,
        .steps = {sp_v3_load(door->half_axes[0]), sp_v3_load(door->half_axes[1])},
        .rise = door->half_thickness + 2 * sp_ray_offset(&tracer->surfaces, center),
        .jitter = 0.9f};
}

/* ---- Interpolation ---- */

typedef struct tap_sum {
    sp_tap taps[MAX_NEIGHBOURS];
    uint32_t count;
} tap_sum;

static void add_tap(tap_sum *sum, uint32_t element, float weight)
{
    uint32_t i = 0;
    while (i < sum->count && sum->taps[i].element != element)
        i++;
    if (i == sum->count && i < MAX_NEIGHBOURS)
        sum->taps[sum->count++] = (sp_tap){element, 0};
    if (i < sum->count)
        sum->taps[i].weight += weight;
}

/* Keeps at most `most` of the heaviest, and makes their weights total 1. */
static void settle_taps(tap_sum *sum, uint32_t most)
{
    while (sum->count > most) {
        uint32_t lightest = 0;
        for (uint32_t i = 1; i < sum->count; i++)
            lightest = sum->taps[i].weight < sum->taps[lightest].weight ? i : lightest;
        sum->taps[lightest] = sum->taps[--sum->count];
    }
    float total = 0;
    for (uint32_t i = 0; i < sum->count; i++)
        total += sum->taps[i].weight;
    for (uint32_t i = 0; i < sum->count; i++)
        sum->taps[i].weight /= total;
}

/* Adds a row of the window. `link` is its middle sample times 4, plus a side along it. */
static void add_window_row(const sp_elements *elements, uint32_t link, float weight, tap_sum *sum)
{
    const sp_links *links = elements->samples->links;
    add_tap(sum, elements->of_samples[link / 4], weight);
    for (uint32_t turn = 0; turn < 4; turn += 2) {
        uint32_t near = links[link / 4].next[(link + turn) % 4];
        add_tap(sum, elements->of_samples[near / 4], weight);
        add_tap(sum, elements->of_samples[links[near / 4].next[near % 4] / 4], weight / 2);
    }
}

static void find_taps(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const sp_elements *elements = context;
    const sp_links *links = elements->samples->links;
    sp_interval range = sp_samples_block(elements->samples, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        tap_sum sum;
        sum.count = 0;
        add_window_row(elements, 4 * i, 1, &sum);
        for (uint32_t side = 1; side < 4; side += 2) {
            uint32_t near = links[i].next[side];
            add_window_row(elements, near ^ 1, 1, &sum);
            add_window_row(elements, links[near / 4].next[near % 4] ^ 1, 0.5f, &sum);
        }
        settle_taps(&sum, SP_ELEMENT_TAPS);
        for (uint32_t k = 0; k < SP_ELEMENT_TAPS; k++)
            elements->taps[i].taps[k] =
                k < sum.count ? sum.taps[k] : (sp_tap){elements->of_samples[i], 0};
    }
}

static void list_neighbours(sp_arena *arena, sp_elements *elements)
{
    SP_LIST(sp_tap) neighbours = {0};
    elements->neighbour_starts = SP_NEW(arena, uint32_t, elements->count + 1);
    for (uint32_t e = 0; e < elements->count; e++) {
        tap_sum sum = {.taps = {{e, FLT_EPSILON}}, .count = 1};
        for (uint32_t i = elements->member_starts[e]; i < elements->member_starts[e + 1]; i++) {
            const sp_tap *taps = elements->taps[elements->members[i]].taps;
            for (uint32_t k = 0; k < SP_ELEMENT_TAPS; k++)
                add_tap(&sum, taps[k].element, taps[k].weight);
        }
        settle_taps(&sum, MAX_NEIGHBOURS);
        memcpy(SP_EXTEND(arena, neighbours, sum.count), sum.taps, sum.count * sizeof(sp_tap));
        elements->neighbour_starts[e + 1] = (uint32_t)neighbours.count;
    }
    elements->neighbours = neighbours.items;
}

sp_elements sp_elements_make(sp_build *build, sp_arena *arena, const sp_texel_samples *samples,
                             const sp_doors *doors)
{
    sp_elements elements = {.samples = samples,
                            .of_samples = SP_NEW(arena, uint32_t, samples->list.count),
                            .taps = SP_NEW(arena, sp_taps, samples->list.count),
                            .door_faces = SP_NEW(arena, sp_texel_sample, 2 * doors->list.count)};
    elements.first_door = number_elements(samples, elements.of_samples);
    elements.count = elements.first_door + 2 * (uint32_t)doors->list.count;
    for (size_t i = 0; i < 2 * doors->list.count; i++)
        elements.door_faces[i] = door_face(samples->tracer, &doors->list.items[i / 2], i % 2);
    list_members(arena, &elements);
    sp_jobs_run(build, NULL, sp_samples_block_count(samples), find_taps, &elements, NULL);
    list_neighbours(arena, &elements);
    return elements;
}
