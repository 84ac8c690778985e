/* Gives each lightmap texel of a glossy surface the probes that it reaches.
 *
 * The lightmap is the place for this because faces are cut along the walls that stand on them,
 * every instance has texels of its own, and every level of detail knows its place there. Most
 * texels belong to no glossy surface and may hold anything, so the result is stored as long runs.
 */
#include "tools/scenec/reflection/demand.h"

#include "tools/common/base/dedupe.h"
#include "tools/common/geometry/surfaces.h"
#include "tools/common/geometry/warps.h"
#include "tools/scenec/reflection/box_fit.h"

enum {
    BURIAL_RAYS = 8,
    SKY_RAYS = 12,
    BAND_ROWS = 32, /* of a page, in one item of work */
    STRIDE = 4      /* texels between those that are asked first */
};

/* In texels. A sample keeps this far from its triangle's edges, where a wall may stand. */
#define INSET 0.1f
/* Metres. Texels this near to each other that agree stand for those between them. */
#define MAX_SPAN 0.5f
/* Metres. A back that is further off is no sign of being inside a solid. */
#define SOLID_DEPTH 2.0f
/* Metres. A texel that is this far outside a probe's box is beyond its walls. */
#define BEYOND_WALLS 0.05f
/* Metres from an outdoor texel, at which no room's probe is likely to be chosen. */
#define OPEN_AIR 4.0f
#define EAVES 1.5f /* metres */
/* In texels. In an enlarged region a vertex may lie between texels, and takes all that are this
 * near. */
#define VERTEX_REACH 0.25f

/* One side of a placed triangle. */
typedef struct face {
    uint32_t instance, triangle;
    bool back;
} face;

typedef SP_LIST(face) face_list;

typedef struct assigner {
    sp_pack pack;
    sp_disk_light_atlas atlas;
    uint32_t bands_per_page;
    face_list *bands; /* the faces that touch each */
} assigner;

typedef struct texel {
    sp_vec3 point, normal;
    float miss; /* the square of the texels from its centre to its triangle */
    enum { UNUSED, CLAIMED, SERVED } state;
    sp_reflection_set set;
} texel;

/* Where a face's corners lie in the atlas. Returns their mode. */
static uint32_t locate_face(const sp_pack *pack, face of, sp_atlas_point corners[3])
{
    const sp_disk_light_vertex *vertex = NULL;
    for (int i = 0; i < 3; i++) {
        vertex = &SP_ARRAY(pack, LIGHT_VERTICES)[SP_ARRAY(pack, CORNERS)[of.triangle].vertex[i]];
        corners[i] = sp_atlas_locate(sp_light_region_of(pack, of.instance), vertex, of.back);
    }
    return vertex->mode;
}

static void flatten(const sp_atlas_point corners[3], sp_vec2 flat[3])
{
    for (int i = 0; i < 3; i++)
        flat[i] = (sp_vec2){corners[i].x, corners[i].y};
}

/* ---- Sorting faces into bands ---- */

static void add_to_bands(sp_arena *arena, assigner *a, face added, uint32_t page, sp_interval rows)
{
    for (uint32_t band = rows.first / BAND_ROWS; band * BAND_ROWS < rows.end; band++)
        *SP_PUSH(arena, a->bands[page * a->bands_per_page + band]) = added;
}

static void sort_face(sp_arena *arena, assigner *a, face sorted)
{
    sp_atlas_point corners[3];
    uint32_t mode = locate_face(&a->pack, sorted, corners);
    sp_vec2 flat[3];
    flatten(corners, flat);
    if (mode == SP_DISK_LIT_BY_TEXEL)
        add_to_bands(arena, a, sorted, corners[0].page, sp_footprint_rows(flat, a->atlas.height));
    for (int i = 0; i < 3 && mode == SP_DISK_LIT_BY_VERTEX; i++) {
        sp_interval rows = {(uint32_t)(corners[i].y - VERTEX_REACH),
                            (uint32_t)(corners[i].y + VERTEX_REACH) + 1};
        add_to_bands(arena, a, sorted, corners[i].page, rows);
    }
}

typedef SP_LIST(uint32_t) triangle_list;

static triangle_list glossy_triangles(sp_arena *arena, const sp_pack *pack,
                                      const sp_disk_mesh *mesh)
{
    triangle_list list = {0};
    for (uint32_t i = 0; i < mesh->cluster_count; i++) {
        const sp_disk_cluster *cluster = &SP_ARRAY(pack, CLUSTERS)[mesh->first_cluster + i];
        sp_finish finish;
        if (!sp_traits_reflect(pack, &SP_ARRAY(pack, TRAITS)[cluster->traits], &finish))
            continue;
        for (uint32_t k = 0; k < cluster->triangle_count; k++)
            *SP_PUSH(arena, list) = cluster->first_triangle + k;
    }
    return list;
}

static float doubled_area(const sp_pack *pack, uint32_t triangle)
{
    sp_vec3 corners[3];
    return sp_v3_length(sp_surface_corners(pack, 0, triangle, corners));
}

/* A vertex's texel goes to its largest triangle, so the others need not be tried for each instance.
 */
static void drop_losers(sp_arena *arena, const sp_pack *pack, triangle_list *list)
{
    if (list->count == 0)
        return;
    sp_arena_mark mark = sp_arena_save(arena);
    sp_disk_light_vertex *places = SP_NEW(arena, sp_disk_light_vertex, 3 * list->count);
    for (size_t i = 0; i < 3 * list->count; i++)
        places[i] = SP_ARRAY(
            pack, LIGHT_VERTICES)[SP_ARRAY(pack, CORNERS)[list->items[i / 3]].vertex[i % 3]];
    sp_deduped texels = SP_DEDUPE(arena, places, 3 * list->count);
    uint32_t *winners = texels.firsts;
    for (uint32_t i = 0; i < 3 * list->count; i++) {
        uint32_t *winner = &winners[texels.numbers[i]];
        if (places[i].mode == SP_DISK_LIT_BY_VERTEX &&
            doubled_area(pack, list->items[i / 3]) > doubled_area(pack, list->items[*winner / 3]))
            *winner = i;
    }
    size_t kept_count = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        bool wins = places[3 * (size_t)i].mode == SP_DISK_LIT_BY_TEXEL;
        for (uint32_t k = 0; k < 3; k++)
            wins |= winners[texels.numbers[3 * i + k]] / 3 == i;
        if (wins)
            list->items[kept_count++] = list->items[i];
    }
    list->count = kept_count;
    sp_arena_rewind(arena, mark);
}

static void sort_instances(sp_arena *arena, assigner *a)
{
    const sp_pack *pack = &a->pack;
    triangle_list *lists = SP_NEW(arena, triangle_list, SP_COUNT(pack, MESHES));
    for (uint32_t i = 0; i < SP_COUNT(pack, MESHES); i++) {
        lists[i] = glossy_triangles(arena, pack, &SP_ARRAY(pack, MESHES)[i]);
        if (i > 0)
            drop_losers(arena, pack, &lists[i]);
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++) {
        const triangle_list *list = &lists[SP_ARRAY(pack, INSTANCES)[i].mesh];
        for (size_t k = 0; k < list->count && sp_light_region_of(pack, i); k++) {
            sort_face(arena, a, (face){i, list->items[k], false});
            if (sp_pack_triangle_traits(pack, list->items[k])->flags & SP_TRAIT_TWO_SIDED)
                sort_face(arena, a, (face){i, list->items[k], true});
        }
    }
}

/* ---- One band ---- */

typedef struct band {
    const assigner *a;
    uint32_t page;
    sp_interval rows;
    texel *texels;
} band;

static texel *texel_at(const band *b, uint32_t x, uint32_t y)
{
    return &b->texels[(size_t)(y - b->rows.first) * b->a->atlas.width + x];
}

/* The texel goes to the triangle that is nearest to its centre. `inset` draws the sample that share
 * of the way to the triangle's middle. */
static void offer(texel *to, const sp_vec3 corners[3], sp_vec3 normal, float weights[3],
                  float inset, float miss)
{
    if (to->state == CLAIMED && to->miss <= miss)
        return;
    for (int i = 0; i < 3; i++)
        weights[i] += (1.0f / 3 - weights[i]) * inset;
    *to = (texel){.normal = normal,
                  .point = sp_lift_off(sp_v3_blend(corners, weights), normal),
                  .miss = miss,
                  .state = CLAIMED};
}

static void claim_texels(const band *b, face of)
{
    sp_atlas_point places[3];
    uint32_t mode = locate_face(&b->a->pack, of, places);
    sp_vec3 corners[3];
    sp_vec3 cross = sp_surface_corners(&b->a->pack, of.instance, of.triangle, corners);
    sp_vec3 normal = sp_v3_normalize(of.back ? sp_v3_negate(cross) : cross);
    /* A corner may lie in a wall, so a vertex looks from the middle of its largest triangle. */
    if (mode == SP_DISK_LIT_BY_VERTEX) {
        for (int i = 0; i < 3 * 4; i++) {
            sp_atlas_point place = places[i / 4];
            uint32_t x = (uint32_t)(place.x + (i & 1 ? VERTEX_REACH : -VERTEX_REACH));
            uint32_t y = (uint32_t)(place.y + (i & 2 ? VERTEX_REACH : -VERTEX_REACH));
            float weights[3] = {0};
            if (place.page == b->page && y >= b->rows.first && y < b->rows.end)
                offer(texel_at(b, x, y), corners, normal, weights, 1, -sp_v3_length(cross));
        }
        return;
    }
    sp_vec2 flat[3];
    flatten(places, flat);
    float size = sqrtf(fabsf(sp_flat_cross(flat[0], flat[1], flat[2])));
    float inset = 3 * INSET / sp_max(size, 3 * INSET);
    sp_interval rows = sp_footprint_rows(flat, b->a->atlas.height);
    for (uint32_t y = sp_max_u32(rows.first, b->rows.first); y < sp_min_u32(rows.end, b->rows.end);
         y++) {
        sp_interval columns = sp_footprint_columns(flat, y, b->a->atlas.width);
        for (uint32_t x = columns.first; x < columns.end; x++) {
            float weights[3];
            float miss =
                sp_flat_nearest(flat, (sp_vec2){(float)x + 0.5f, (float)y + 0.5f}, weights);
            offer(texel_at(b, x, y), corners, normal, weights, inset, miss);
        }
    }
}

static bool same_set(sp_reflection_set a, sp_reflection_set b)
{
    return memcmp(a.probes, b.probes, sizeof a.probes) == 0;
}

static bool soon_meets_a_back(const sp_pack *pack, sp_vec3 point, sp_vec3 direction)
{
    sp_query_options walls = sp_reflection_walls();
    walls.flags = SP_QUERY_BRIEF;
    sp_hit hit;
    sp_raycast(pack, &(sp_ray){point, direction, SOLID_DEPTH, 0}, &walls, &hit);
    return hit.triangle != SP_NONE && hit.back &&
           (!(hit.traits & SP_TRAIT_TWO_SIDED) || hit.distance < SP_TWO_SIDED_DEPTH);
}

/* Most samples see their probe and have nothing in front of them, and are not asked further. */
static bool is_buried(const sp_pack *pack, const texel *sample,
                      const sp_disk_reflection_probe *probe)
{
    if (!soon_meets_a_back(pack, sample->point, sample->normal) &&
        sp_reflection_reach(pack, probe, sample->point, SP_NONE) == 2)
        return false;
    sp_frame frame = sp_frame_around(sample->normal);
    uint32_t backs = 0;
    for (uint32_t i = 0; i < BURIAL_RAYS; i++)
        backs += soon_meets_a_back(pack, sample->point,
                                   sp_on_hemisphere(&frame, sp_fibonacci_point(i, BURIAL_RAYS)));
    return 3 * backs > BURIAL_RAYS;
}

static bool is_open(const sp_pack *pack, sp_vec3 point, sp_vec3 direction)
{
    return sp_clear_distance(pack, point, direction, FLT_MAX) == FLT_MAX;
}

/* How many of SKY_RAYS about `normal` meet nothing. */
static uint32_t count_open(const sp_pack *pack, sp_vec3 point, sp_vec3 normal)
{
    sp_frame frame = sp_frame_around(normal);
    uint32_t count = 0;
    for (uint32_t i = 0; i < SKY_RAYS; i++)
        count += is_open(pack, point, sp_on_hemisphere(&frame, sp_fibonacci_point(i, SKY_RAYS)));
    return count;
}

static uint8_t find_sky_probe(const sp_pack *pack)
{
    for (uint32_t i = 0; i < SP_COUNT(pack, REFLECTION_PROBES); i++)
        if (sp_probe_is_in_the_open(&SP_ARRAY(pack, REFLECTION_PROBES)[i]))
            return (uint8_t)i;
    return SP_NO_REFLECTION_PROBE;
}

/* A floor or a ceiling there may see much sky through an open side, but is part of its room. A wall
 * is asked about from beyond its eaves. */
static bool is_under_a_roof(const sp_pack *pack, const texel *sample)
{
    const sp_vec3 up = {0, 1, 0};
    float clear = sp_clear_distance(pack, sample->point, sample->normal, 2 * EAVES);
    return !is_open(pack, sp_v3_add_scaled(sample->point, sample->normal, clear / 2), up);
}

/* Whether a probe would show an outdoor texel the wrong place: a room that the texel is outside
 * of, or the back of the very thing that it lies on. */
static bool misleads(const sp_pack *pack, const sp_disk_reflection_probe *probe,
                     const texel *sample)
{
    sp_vec3 position = sp_v3_load(probe->position);
    if (sp_probe_is_in_the_open(probe))
        return false;
    if (sp_reflection_box_distance(probe, sample->point) >= BEYOND_WALLS &&
        !is_open(pack, position, sp_v3(0, 1, 0)) && !is_under_a_roof(pack, sample))
        return true;
    return sp_v3_dot(sp_v3_sub(position, sample->point), sample->normal) < 0 &&
           (find_sky_probe(pack) != SP_NO_REFLECTION_PROBE ||
            2 * count_open(pack, position, sample->normal) < SKY_RAYS);
}

static sp_reflection_set without_misleading(const sp_pack *pack, sp_reflection_set set,
                                            const texel *sample)
{
    sp_reflection_set kept;
    memset(&kept, SP_NO_REFLECTION_PROBE, sizeof kept);
    for (size_t i = 0, count = 0; i < sizeof set.probes; i++) {
        const sp_disk_reflection_probe *probe = SP_AT(pack, REFLECTION_PROBES, set.probes[i]);
        if (probe && !misleads(pack, probe, sample))
            kept.probes[count++] = set.probes[i];
    }
    return kept;
}

/* The ground before a house sees a room's probe through the door, and that one is the nearest; and
 * the back of the house may see none. */
static void correct_outdoors(const sp_pack *pack, texel *served)
{
    sp_reflection_set set = without_misleading(pack, served->set, served);
    bool is_empty = set.probes[0] == SP_NO_REFLECTION_PROBE;
    if ((same_set(set, served->set) && !is_empty) ||
        4 * count_open(pack, served->point, served->normal) < SKY_RAYS)
        return;
    if (is_empty) {
        float clear = sp_clear_distance(pack, served->point, served->normal, 2 * OPEN_AIR);
        sp_reflection_set_at(pack, sp_v3_add_scaled(served->point, served->normal, clear / 2),
                             SP_NONE, &set);
        set = without_misleading(pack, set, served);
    }
    if (set.probes[0] == SP_NO_REFLECTION_PROBE)
        set.probes[0] = find_sky_probe(pack);
    served->set = set;
}

/* A texel that shows may have its sample inside a piece that overlaps it. Such pieces are often
 * open at the bottom, and from inside them the outposts of some other place are in sight. */
static void serve(const sp_pack *pack, texel *served)
{
    if (served->state != CLAIMED)
        return;
    served->state = SERVED;
    sp_reflection_set_at(pack, served->point, SP_NONE, &served->set);
    const sp_disk_reflection_probe *first = SP_AT(pack, REFLECTION_PROBES, served->set.probes[0]);
    if (first && is_buried(pack, served, first))
        memset(&served->set, SP_NO_REFLECTION_PROBE, sizeof served->set);
    else
        correct_outdoors(pack, served);
}

/* Whether `between` lies on the way from one texel's point to another's, as it does within a chart.
 */
static bool lies_between(const texel *first, const texel *between, const texel *last)
{
    const float max_detour = 1.05f;
    float span = sp_v3_distance(first->point, last->point);
    return span <= MAX_SPAN && sp_v3_distance(first->point, between->point) +
                                       sp_v3_distance(between->point, last->point) <=
                                   max_detour * span;
}

static void serve_row(const sp_pack *pack, texel *row, uint32_t width)
{
    for (uint32_t x = 0; x < width; x += STRIDE) {
        texel *first = &row[x];
        texel *last = &row[sp_min_u32(x + STRIDE, width - 1)];
        serve(pack, first);
        serve(pack, last);
        bool agree =
            first->state == SERVED && last->state == SERVED && same_set(first->set, last->set);
        for (texel *between = first + 1; between < last; between++) {
            if (between->state == CLAIMED && agree && lies_between(first, between, last)) {
                between->set = first->set;
                between->state = SERVED;
            }
            serve(pack, between);
        }
    }
}

/* A texel in a crack, or just under something, reaches nothing. It takes a neighbour's probes, so
 * that the visible part of it is no blemish. */
static sp_reflection_set set_or_neighbours(const band *b, uint32_t x, uint32_t y)
{
    const texel *own = texel_at(b, x, y);
    sp_reflection_set set = own->set;
    for (uint32_t i = 0; i < 9 && set.probes[0] == SP_NO_REFLECTION_PROBE; i++) {
        uint32_t column = x + i % 3 - 1;
        uint32_t row = y + i / 3 - 1;
        if (column >= b->a->atlas.width || row < b->rows.first || row >= b->rows.end)
            continue;
        const texel *other = texel_at(b, column, row);
        if (other->state == SERVED && sp_v3_distance(other->point, own->point) <= MAX_SPAN / 2)
            set = other->set;
    }
    return set;
}

/* Gives the band's runs. */
static sp_bytes assign_band(void *context, size_t index, sp_worker *worker)
{
    const assigner *a = context;
    uint32_t width = a->atlas.width;
    uint32_t first_row = (uint32_t)(index % a->bands_per_page) * BAND_ROWS;
    band b = {a,
              (uint32_t)(index / a->bands_per_page),
              {first_row, sp_min_u32(first_row + BAND_ROWS, a->atlas.height)},
              SP_NEW(&worker->scratch, texel, (size_t)BAND_ROWS * width)};
    for (size_t i = 0; i < a->bands[index].count; i++)
        claim_texels(&b, a->bands[index].items[i]);
    for (uint32_t y = b.rows.first; y < b.rows.end; y++)
        serve_row(&a->pack, texel_at(&b, 0, y), width);

    SP_LIST(sp_disk_reflection_run) runs = {0};
    sp_reflection_set last = {0};
    for (uint32_t y = b.rows.first; y < b.rows.end; y++)
        for (uint32_t x = 0; x < width; x++) {
            if (texel_at(&b, x, y)->state == UNUSED)
                continue;
            sp_reflection_set set = set_or_neighbours(&b, x, y);
            if (runs.count > 0 && same_set(set, last))
                continue;
            sp_disk_reflection_run *run = SP_PUSH(&worker->scratch, runs);
            run->first_texel = (b.page * a->atlas.height + y) * width + x;
            memcpy(run->probes, set.probes, sizeof set.probes);
            last = set;
        }
    return (sp_bytes){(uint8_t *)runs.items, runs.count * sizeof *runs.items};
}

static void put_runs(sp_build *build, sp_model *model, const sp_bytes *results, size_t count)
{
    SP_LIST(sp_disk_reflection_run) runs = {0};
    for (size_t i = 0; i < count; i++) {
        const sp_disk_reflection_run *run = (const sp_disk_reflection_run *)results[i].data;
        for (size_t k = 0; k < results[i].size / sizeof *run; k++)
            if (runs.count == 0 ||
                memcmp(runs.items[runs.count - 1].probes, run[k].probes, sizeof run->probes) != 0)
                *SP_PUSH(&build->arena, runs) = run[k];
    }
    SP_PUT(build, model, REFLECTION_RUNS, runs.items, runs.count);
}

void sp_assign_probes(const sp_stage_call *call)
{
    sp_build *build = call->build;
    assigner a;
    sp_model_view(call->model, &a.pack);
    if (sp_lightmap_texel_count(&a.pack) == 0 || SP_COUNT(&a.pack, LIGHT_VERTICES) == 0)
        return;
    sp_arena arena = {.policy = build->arena.policy};
    a.atlas = *SP_ARRAY(&a.pack, LIGHT_ATLAS);
    a.bands_per_page = (a.atlas.height + BAND_ROWS - 1) / BAND_ROWS;
    size_t count = (size_t)a.bands_per_page * a.atlas.page_count;
    a.bands = SP_NEW(&arena, face_list, count);
    sort_instances(&arena, &a);

    sp_bytes *results = SP_NEW(&arena, sp_bytes, count);
    if (sp_work_run(build, call->store, "assigning reflections", count, assign_band, &a, &arena,
                    results))
        put_runs(build, call->model, results, count);
    sp_arena_free(&arena);
}
