/* Renders each probe from the baked light, filters it and stores it, as large as the budget allows.
 *
 * A texel gets one ray, and four more where it differs much from a neighbour. */
#include "tools/scenec/reflection/layers.h"

#include "scenepack/light.h"
#include "tools/common/model/hdr.h"
#include "tools/scenec/reflection/octahedral.h"

/* The probes may have this many texels for each thing that the rest of the build pays for, which
 * keeps them a small part of it; and these for nothing. */
#define TEXELS_PER_LIGHTMAP_TEXEL 2u
#define TEXELS_PER_LIGHT_PROBE 64u
#define TEXELS_PER_TRIANGLE 4u
#define FREE_TEXELS 16384u
/* What a prop that the game spawns, or a probe that an artist placed, is taken to need. */
#define UNKNOWN_ROUGHNESS 0.15f
/* Each level's roughness over that of the next: 2 to the power of -0.75. */
#define ROUGHNESS_STEP 0.59460356f
/* The share of the bytes that layers may take. */
#define LAYER_SHARE 0.4
/* A texel is an edge if it is this many times as bright or as dark as a neighbour. */
#define EDGE_CONTRAST 1.5f

typedef struct capturer {
    sp_pack pack;
    sp_surfaces surfaces;
    uint32_t side;
    const sp_vec3 *sky;
} capturer;

static float least_roughness(const sp_pack *pack, bool everywhere)
{
    float least = everywhere ? UNKNOWN_ROUGHNESS : FLT_MAX;
    sp_finish finish;
    for (uint32_t i = 0; i < SP_COUNT(pack, TRAITS); i++)
        if (sp_traits_reflect(pack, &SP_ARRAY(pack, TRAITS)[i], &finish))
            least = sp_min(least, finish.min_roughness);
    return least <= 1 ? least : UNKNOWN_ROUGHNESS;
}

/* Level 0 is not filtered, so it is enough for the smoothest surface to use level 1. */
static uint32_t choose_side(const sp_pack *pack, const sp_reflection_settings *settings,
                            double size)
{
    uint64_t count = SP_COUNT(pack, REFLECTION_PROBES);
    uint64_t max_texels = FREE_TEXELS + TEXELS_PER_LIGHTMAP_TEXEL * sp_lightmap_texel_count(pack) +
                          TEXELS_PER_LIGHT_PROBE * (uint64_t)sp_probe_count(pack) +
                          TEXELS_PER_TRIANGLE * (uint64_t)SP_COUNT(pack, TRIANGLES);
    float wanted = least_roughness(pack, settings->everywhere);
    uint32_t side = SP_DISK_REFLECTION_LAYER_SIDE;
    float roughness = ROUGHNESS_STEP; /* of level 1 */
    while (roughness > wanted && 2 * side <= settings->max_size &&
           count * 4 * side * side <= max_texels &&
           (double)(count * sp_reflection_texel_count(2 * side) * sizeof(uint32_t)) <= size) {
        side *= 2;
        roughness *= ROUGHNESS_STEP;
    }
    return side;
}

static bool differ(sp_vec3 a, sp_vec3 b)
{
    return sp_luminance(a) > EDGE_CONTRAST * sp_luminance(b) ||
           sp_luminance(b) > EDGE_CONTRAST * sp_luminance(a);
}

/* Texels that show only sky are means already. */
static bool *find_edges(sp_arena *arena, const sp_vec3 *map, const float *sky, uint32_t side)
{
    bool *edges = SP_NEW(arena, bool, (size_t)side *side);
    for (uint32_t i = 0; i < side * side; i++) {
        const uint32_t neighbours[2] = {i % side > 0 ? i - 1 : i, i >= side ? i - side : i};
        for (int k = 0; k < 2; k++)
            if (sky[i] + sky[neighbours[k]] < 2 && differ(map[i], map[neighbours[k]]))
                edges[i] = edges[neighbours[k]] = true;
    }
    return edges;
}

/* Without `edges`, one ray for every texel. With them, a rotated grid for those texels alone. */
static void render(const capturer *c, sp_arena *arena, sp_probe_view *view, const bool *edges,
                   sp_vec3 *map)
{
    static const float offsets[5][2] = {
        {0, 0}, {-0.4f, -0.2f}, {0.2f, -0.4f}, {0.4f, 0.2f}, {-0.2f, 0.4f}};
    const float share = edges ? 0.2f : 1;
    for (uint32_t row = 0; row < c->side; row++) {
        for (uint32_t column = 0; column < c->side; column++) {
            uint32_t texel = row * c->side + column;
            if (edges && !edges[texel])
                continue;
            map[texel] = sp_v3_scale(map[texel], share);
            for (int i = edges ? 1 : 0; i < (edges ? 5 : 1); i++)
                sp_view_look(arena, &c->surfaces, view, texel,
                             sp_octahedral_direction(c->side, (float)column + offsets[i][0],
                                                     (float)row + offsets[i][1]),
                             share);
        }
        sp_view_light(&c->surfaces, view, map);
        view->surfaces.count = 0;
    }
    sp_view_add_sky(view, c->sky, c->side, map);
}

/* Gives the texels of all the probe's levels, and then their scale. */
static sp_bytes capture_probe(void *context, size_t index, sp_worker *worker)
{
    const capturer *c = context;
    sp_arena *scratch = &worker->scratch;
    size_t count = sp_reflection_texel_count(c->side);
    size_t first_count = (size_t)c->side * c->side;
    sp_vec3 *levels = SP_NEW(scratch, sp_vec3, count);
    sp_probe_view view = sp_view_begin(scratch, &c->pack, index, c->side);
    render(c, scratch, &view, NULL, levels);
    const bool *edges = find_edges(scratch, levels, view.sky, c->side);
    memset(view.sky, 0, first_count * sizeof *view.sky);
    render(c, scratch, &view, edges, levels);
    sp_prefilter(scratch, levels, c->side, levels + first_count);

    uint32_t *words = SP_NEW(scratch, uint32_t, count + 1);
    float scale = sp_hdr_encode(levels, count, words);
    memcpy(&words[count], &scale, sizeof scale);
    return (sp_bytes){(uint8_t *)words, (count + 1) * sizeof *words};
}

static void put_probes(sp_build *build, const capturer *c, const sp_bytes *results, sp_model *model)
{
    size_t count = SP_COUNT(&c->pack, REFLECTION_PROBES);
    size_t texel_count = sp_reflection_texel_count(c->side);
    sp_disk_reflection_probe *probes =
        sp_arena_copy(&build->arena, SP_ARRAY(&c->pack, REFLECTION_PROBES), count, sizeof *probes);
    uint32_t *texels = SP_NEW(&build->arena, uint32_t, count * texel_count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *words = (const uint32_t *)results[i].data;
        size_t first = 0;
        for (size_t side = c->side; side >= SP_DISK_MIN_REFLECTION_SIDE; side /= 2) {
            memcpy(texels + count * first + i * side * side, words + first,
                   side * side * sizeof *words);
            first += side * side;
        }
        memcpy(&probes[i].scale, words + texel_count, sizeof probes[i].scale);
    }
    sp_disk_reflections *header = SP_NEW(&build->arena, sp_disk_reflections, 1);
    header->side = c->side;
    SP_PUT(build, model, REFLECTIONS, header, 1);
    SP_PUT(build, model, REFLECTION_PROBES, probes, count);
    SP_PUT(build, model, REFLECTION_TEXELS, texels, count * texel_count);
}

void sp_capture_probes(const sp_stage_call *call)
{
    sp_build *build = call->build;
    sp_arena arena = {.policy = build->arena.policy};
    capturer c;
    sp_model_view(call->model, &c.pack);
    c.surfaces = sp_surfaces_make(build, &arena, &c.pack, call->source->textures.items);
    uint32_t count = SP_COUNT(&c.pack, REFLECTION_PROBES);

    double size = call->settings->reflections.max_megabytes * 1e6 -
                  (double)(count * sizeof(sp_disk_reflection_probe) +
                           SP_COUNT(&c.pack, REFLECTION_RUNS) * sizeof(sp_disk_reflection_run));
    size -= (double)sp_capture_layers(build, &c.surfaces, (size_t)fmax(size * LAYER_SHARE, 0),
                                      call->model);
    c.side = choose_side(&c.pack, &call->settings->reflections, size);
    c.sky = sp_sky_map(build, &arena, &c.pack, c.side);

    sp_bytes *results = SP_NEW(&arena, sp_bytes, count);
    if (sp_work_run(build, call->store, "capturing reflections", count, capture_probe, &c, &arena,
                    results))
        put_probes(build, &c, results, call->model);
    sp_arena_free(&arena);
}
