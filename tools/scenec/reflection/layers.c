/* Looks round once from each probe, coarsely, and lights what it sees with one group on at a time,
 * and then with one door closed at a time. The runtime's own lighting gives each of those states.
 */
#include "tools/scenec/reflection/layers.h"

#include "runtime/core/light/layers.h"
#include "tools/common/base/sort.h"
#include "tools/common/model/hdr.h"
#include "tools/scenec/reflection/octahedral.h"

/* A layer is the filtered levels of a map that is twice as wide. */
enum { SIDE = 2 * SP_DISK_REFLECTION_LAYER_SIDE, VIEW_TEXELS = SIDE * SIDE };

/* A layer is left out if it has less than this share of its own group's light in the probe where
 * that is brightest, or for a door, of the probe's light. */
#define MIN_SHARE 0.005f

typedef struct layer {
    sp_disk_reflection_layer record;
    const uint32_t *texels;
    float brightness;
    float rank; /* among the probe's layers, from 0 for the brightest */
} layer;

typedef struct layer_maker {
    sp_build *build;
    sp_arena arena;
    sp_surfaces surfaces; /* whose pack is the lighting's */
    sp_lighting *lighting;
    uint32_t probe_count;
    sp_probe_view *views;
    const sp_vec3 *sky;
    sp_vec3 *references; /* for each probe, the map that a layer is the difference from */
    sp_vec3 *maps;       /* for each probe, its map in the present state and then that difference */
    float *brightnesses; /* of those */
    layer *made;         /* for each probe; without texels if it needs none */
    SP_LIST(layer) layers;
} layer_maker;

static float brightness_of(const sp_vec3 *map)
{
    float sum = 0;
    for (uint32_t i = 0; i < VIEW_TEXELS; i++)
        sum += sp_v3_largest(map[i]);
    return sum;
}

static void look(void *context, size_t probe, sp_worker *worker)
{
    const layer_maker *m = context;
    const sp_pack *pack = m->surfaces.pack;
    sp_probe_view *view = &m->views[probe];
    *view = sp_view_begin(&worker->results, pack, probe, SIDE);
    for (uint32_t row = 0; row < SIDE; row++)
        for (uint32_t column = 0; column < SIDE; column++)
            sp_view_look(&worker->results, &m->surfaces, view, row * SIDE + column,
                         sp_octahedral_direction(SIDE, (float)column, (float)row), 1);
}

/* Groups add light to the reference and closed doors take it away, so the sign is dropped. */
static void light(void *context, size_t probe, sp_worker *worker)
{
    (void)worker;
    const layer_maker *m = context;
    sp_vec3 *map = memset(&m->maps[probe * VIEW_TEXELS], 0, VIEW_TEXELS * sizeof *map);
    sp_view_light(&m->surfaces, &m->views[probe], map);
    sp_view_add_sky(&m->views[probe], m->sky, SIDE, map);
    for (size_t i = 0; i < VIEW_TEXELS; i++)
        map[i] = sp_v3_abs(sp_v3_sub(map[i], m->references[probe * VIEW_TEXELS + i]));
    m->brightnesses[probe] = brightness_of(map);
}

static void light_views(layer_maker *m)
{
    uint64_t sky_revision = sp_lighting_get_revisions(m->lighting).sky;
    sp_lighting_update(m->lighting, NULL);
    if (!m->sky || sp_lighting_get_revisions(m->lighting).sky != sky_revision)
        m->sky = sp_sky_map(m->build, &m->arena, m->surfaces.pack, SIDE);
    sp_jobs_run(m->build, NULL, m->probe_count, light, m, NULL);
}

/* Makes the present state's maps the reference. */
static void take_reference(layer_maker *m)
{
    size_t size = (size_t)m->probe_count * VIEW_TEXELS * sizeof *m->maps;
    memset(m->references, 0, size);
    light_views(m);
    memcpy(m->references, m->maps, size);
}

static void filter(void *context, size_t probe, sp_worker *worker)
{
    const layer_maker *m = context;
    layer *made = &m->made[probe];
    if (made->brightness == 0)
        return;
    size_t count = sp_reflection_texel_count(SP_DISK_REFLECTION_LAYER_SIDE);
    sp_vec3 *levels = SP_NEW(&worker->scratch, sp_vec3, count);
    uint32_t *texels = SP_NEW(&worker->results, uint32_t, count);
    sp_prefilter(&worker->scratch, &m->maps[probe * VIEW_TEXELS], SIDE, levels);
    made->record.scale = sp_hdr_encode(levels, count, texels);
    made->texels = texels;
}

/* Turns the present maps into layers, where they are bright enough. */
static void add_layers(layer_maker *m, uint32_t group, uint32_t door, sp_vec3 factor)
{
    float brightest = 0;
    for (uint32_t i = 0; i < m->probe_count && group != SP_NONE; i++)
        brightest = sp_max(brightest, m->brightnesses[i]);
    for (uint32_t i = 0; i < m->probe_count; i++) {
        float whole =
            door == SP_NONE ? brightest : brightness_of(&m->references[(size_t)i * VIEW_TEXELS]);
        m->made[i] =
            (layer){.record = {.probe = i, .group = group, .door = door},
                    .brightness = m->brightnesses[i] > MIN_SHARE * whole ? m->brightnesses[i] : 0};
        sp_v3_store(m->made[i].record.factor, factor);
    }
    sp_jobs_run(m->build, NULL, m->probe_count, filter, m, &m->arena);
    for (uint32_t i = 0; i < m->probe_count; i++)
        if (m->made[i].texels)
            *SP_PUSH(&m->arena, m->layers) = m->made[i];
}

static void make_layers(layer_maker *m, const sp_pack *compiled)
{
    const sp_vec3 one = {1, 1, 1};
    const float on[3] = {1, 1, 1};
    const float off[3] = {0};
    uint32_t group_count = sp_light_group_count(compiled);
    uint32_t door_count = SP_COUNT(compiled, LIGHT_DOORS);
    if (door_count > 0)
        take_reference(m);
    for (uint32_t i = 0; i < door_count; i++) {
        sp_progress(m->build, "reflections of doors", i, door_count);
        m->lighting->fractions[i] = 0;
        light_views(m);
        add_layers(m, SP_NONE, SP_ARRAY(compiled, LIGHT_DOORS)[i].node, one);
        m->lighting->fractions[i] = 1;
    }

    for (uint32_t i = 0; i < group_count; i++)
        sp_lighting_set_group(m->lighting, i, off);
    take_reference(m);
    add_layers(m, SP_NONE, SP_NONE, one);
    for (uint32_t i = 0; i < group_count; i++) {
        sp_progress(m->build, "reflections of groups", i, group_count);
        sp_lighting_set_group(m->lighting, i, on);
        light_views(m);
        add_layers(m, i, SP_NONE, sp_group_factor(compiled, i));
        sp_lighting_set_group(m->lighting, i, off);
    }
}

/* ---- The budget ---- */

static int by_probe_then_brightness(const void *a, const void *b)
{
    const layer *first = a;
    const layer *second = b;
    if (first->record.probe != second->record.probe)
        return SP_COMPARE(first->record.probe, second->record.probe);
    return SP_COMPARE(second->brightness, first->brightness);
}

static int by_rank(const void *a, const void *b)
{
    return SP_COMPARE(((const layer *)a)->rank, ((const layer *)b)->rank);
}

/* Every probe keeps its brightest layer before any keeps a second. */
static void keep_brightest(layer *layers, size_t count, size_t kept)
{
    sp_sort(layers, count, sizeof *layers, by_probe_then_brightness);
    for (size_t i = 1; i < count; i++)
        layers[i].rank =
            layers[i].record.probe == layers[i - 1].record.probe ? layers[i - 1].rank + 1 : 0;
    sp_sort(layers, count, sizeof *layers, by_rank);
    sp_sort(layers, kept, sizeof *layers, by_probe_then_brightness);
}

static size_t put_layers(const layer_maker *m, size_t max_size, sp_model *model)
{
    size_t texel_count = sp_reflection_texel_count(SP_DISK_REFLECTION_LAYER_SIDE);
    size_t each = sizeof(sp_disk_reflection_layer) + texel_count * sizeof(uint32_t);
    size_t count = m->layers.count < max_size / each ? m->layers.count : max_size / each;
    keep_brightest(m->layers.items, m->layers.count, count);
    sp_disk_reflection_layer *records = SP_NEW(&m->build->arena, sp_disk_reflection_layer, count);
    uint32_t *texels = SP_NEW(&m->build->arena, uint32_t, count * texel_count);
    for (size_t i = 0; i < count; i++) {
        records[i] = m->layers.items[i].record;
        memcpy(texels + i * texel_count, m->layers.items[i].texels, texel_count * sizeof *texels);
    }
    SP_PUT(m->build, model, REFLECTION_LAYERS, records, count);
    SP_PUT(m->build, model, REFLECTION_LAYER_TEXELS, texels, count * texel_count);
    return count * each;
}

size_t sp_capture_layers(sp_build *build, const sp_surfaces *surfaces, size_t max_size,
                         sp_model *model)
{
    const sp_pack *compiled = surfaces->pack;
    if (sp_light_group_count(compiled) == 0 && SP_COUNT(compiled, LIGHT_DOORS) == 0)
        return 0;
    layer_maker m = {.build = build,
                     .arena = {.policy = build->arena.policy},
                     .surfaces = *surfaces,
                     .probe_count = SP_COUNT(compiled, REFLECTION_PROBES)};
    size_t size = sp_lighting_size(compiled);
    sp_lighting_init(compiled, sp_arena_alloc(&m.arena, size, 1), size, &m.lighting);
    m.surfaces.pack = sp_lighting_pack(m.lighting);
    m.views = SP_NEW(&m.arena, sp_probe_view, m.probe_count);
    m.references = SP_NEW(&m.arena, sp_vec3, (size_t)m.probe_count * VIEW_TEXELS);
    m.maps = SP_NEW(&m.arena, sp_vec3, (size_t)m.probe_count * VIEW_TEXELS);
    m.brightnesses = SP_NEW(&m.arena, float, m.probe_count);
    m.made = SP_NEW(&m.arena, layer, m.probe_count);
    sp_jobs_run(build, NULL, m.probe_count, look, &m, &m.arena);
    make_layers(&m, compiled);
    size = put_layers(&m, max_size, model);
    sp_arena_free(&m.arena);
    return size;
}
