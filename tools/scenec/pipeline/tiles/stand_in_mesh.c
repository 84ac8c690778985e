/* Vertex clustering (Rossignac and Borrel 1993, "Multi-resolution 3D approximations for rendering
 * complex scenes"), followed by the edge collapses that make the levels of detail.
 *
 * Clustering fuses what lies together, whatever it belongs to, so a wall of bricks becomes a wall
 * where collapses alone would lose one brick after another. Collapses then thin out what is flat.
 *
 * A vertex that touches a tile outside the district is pinned through both steps. So a stand-in
 * meets its neighbours without a crack, whichever of their levels are drawn. */
#include "tools/scenec/pipeline/tiles/stand_in.h"

#include "tools/common/geometry/corners.h"
#include "tools/lodgen/collapse.h"
#include "tools/scenec/pipeline/tiles/surroundings.h"

#define MAX_TRIANGLES 65536u
#define MAX_ROUNDS 4

/* In cells. It keeps the cells' faces off the round coordinates where borders and floors lie. */
#define GRID_OFFSET 0.37f

/* Pinned vertices are clustered this much more finely, which only joins copies of one. */
#define PIN_FINENESS 256.0f

/* A blended surface with less alpha than this is left out. The rest become cut-outs. */
#define MIN_ALPHA 0.5f

/* ---- A set of keys of four words, each with a number ---- */

typedef struct key4 {
    uint32_t words[4];
} key4;

typedef struct key_set {
    SP_LIST(key4) keys;
    uint32_t *slots; /* a key's number plus 1, or 0 */
    size_t slot_count;
} key_set;

static uint32_t *slot_for(const key_set *set, const key4 *key)
{
    uint64_t hash = 0;
    for (int i = 0; i < 4; i++)
        hash = (hash ^ key->words[i]) * 0x9E3779B97F4A7C15u + (hash >> 29);
    for (size_t at = (size_t)(hash >> 32);; at++) {
        uint32_t *slot = &set->slots[at & (set->slot_count - 1)];
        if (*slot == 0 || memcmp(&set->keys.items[*slot - 1], key, sizeof *key) == 0)
            return slot;
    }
}

/* Numbers count up in order of first appearance. */
static uint32_t number_key(sp_arena *arena, key_set *set, key4 key)
{
    if (2 * set->keys.count >= set->slot_count) {
        set->slot_count = set->slot_count ? 2 * set->slot_count : 1024;
        set->slots = SP_NEW(arena, uint32_t, set->slot_count);
        for (uint32_t i = 0; i < set->keys.count; i++)
            *slot_for(set, &set->keys.items[i]) = i + 1;
    }
    uint32_t *slot = slot_for(set, &key);
    if (*slot == 0) {
        *SP_PUSH(arena, set->keys) = key;
        *slot = (uint32_t)set->keys.count;
    }
    return *slot - 1;
}

/* ---- Clustering ---- */

typedef struct cluster {
    sp_vec3 mean;
    uint32_t count;
} cluster;

typedef struct neighbour {
    sp_pack pack;
    sp_vec3 shift;
    sp_box bounds;
} neighbour;

typedef struct clusterer {
    sp_arena *arena;
    float cell_size;
    float touch_distance;
    neighbour *neighbours;
    sp_box_tree neighbour_tree;
    key_set cells; /* three coordinates, and whether it is pinned */
    SP_LIST(cluster) clusters;
    key_set triangles; /* three clusters, and its kind */
} clusterer;

static void open_neighbours(const sp_stand_in_job *job, clusterer *self)
{
    const sp_district *district = job->district;
    self->touch_distance =
        sp_max(SP_TOUCH_DISTANCE, 8 * FLT_EPSILON * (float)sp_dbox_diagonal(&district->bounds));
    self->neighbours = SP_NEW(self->arena, neighbour, job->outside.count);
    sp_box_item *items = SP_NEW(self->arena, sp_box_item, job->outside.count);
    for (uint32_t i = 0; i < job->outside.count; i++) {
        const sp_tiling_tile *tile = &job->world->tiles.items[job->outside.items[i]];
        neighbour *other = &self->neighbours[i];
        other->pack = sp_tile_file_open(&tile->file);
        other->shift = sp_origin_shift(district->origin, other->pack.private_origin);
        items[i] =
            (sp_box_item){sp_dbox_about(&tile->bounds, district->origin, self->touch_distance), i};
    }
    self->neighbour_tree = sp_box_tree_make(self->arena, items, job->outside.count);
}

static bool touches_outside(const clusterer *self, sp_vec3 point)
{
    sp_box_query query = sp_box_overlap(&self->neighbour_tree, (sp_box){point, point});
    for (uint32_t id; sp_box_query_next(&query, &id);) {
        sp_query_options drawn = sp_query_defaults();
        drawn.flags = SP_QUERY_BRIEF;
        drawn.traits = SP_TRAIT_DRAW;
        sp_hit hit;
        const neighbour *other = &self->neighbours[id];
        if (sp_closest_point(&other->pack, sp_v3_add(point, other->shift), self->touch_distance,
                             &drawn, &hit) == SP_OK &&
            hit.triangle != SP_NONE)
            return true;
    }
    return false;
}

static key4 cell_of(const clusterer *self, sp_vec3 point, bool is_pinned)
{
    key4 cell = {{[3] = is_pinned}};
    float per_metre = (is_pinned ? PIN_FINENESS : 1) / self->cell_size;
    for (int axis = 0; axis < 3; axis++)
        cell.words[axis] = (uint32_t)(int32_t)sp_clamp(
            floorf(sp_v3_axis(point, axis) * per_metre + GRID_OFFSET), -0x1p30f, 0x1p30f);
    return cell;
}

static uint32_t add_vertex(clusterer *self, sp_vec3 point)
{
    bool is_pinned = touches_outside(self, point);
    uint32_t number = number_key(self->arena, &self->cells, cell_of(self, point, is_pinned));
    if (number >= self->clusters.count)
        *SP_PUSH(self->arena, self->clusters) = (cluster){point, 1};
    else if (!is_pinned) {
        cluster *old = &self->clusters.items[number];
        old->mean = sp_v3_lerp(old->mean, point, 1 / (float)++old->count);
    }
    return number;
}

static uint32_t kind_of(const sp_disk_traits *traits)
{
    return (traits->flags & SP_TRAIT_TWO_SIDED ? SP_STAND_IN_TWO_SIDED : 0) |
           (traits->flags & (SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED) ? SP_STAND_IN_CUT_OUT : 0);
}

static void add_triangle(clusterer *self, uint32_t a, uint32_t b, uint32_t c, uint32_t kind)
{
    if (a == b || b == c || c == a)
        return;
    key4 key = a < b && a < c ? (key4){{a, b, c}} : b < c ? (key4){{b, c, a}} : (key4){{c, a, b}};
    if (kind & SP_STAND_IN_TWO_SIDED)
        key = (key4){{key.words[0], sp_min_u32(key.words[1], key.words[2]),
                      sp_max_u32(key.words[1], key.words[2])}};
    key.words[3] = kind;
    (void)number_key(self->arena, &self->triangles, key);
}

static bool is_kept(const sp_original *original, const sp_disk_traits *traits)
{
    float alpha = SP_ARRAY(&original->pack, MATERIALS)[traits->material].color[3];
    return (traits->flags & (SP_TRAIT_DRAW | SP_TRAIT_SKY)) == SP_TRAIT_DRAW &&
           (!(traits->flags & SP_TRAIT_BLENDED) || alpha >= MIN_ALPHA);
}

static void add_instance(clusterer *self, const sp_original *original,
                         const sp_disk_instance *instance, sp_arena *scratch)
{
    const sp_welded_mesh *mesh = &original->welded.meshes[instance->mesh];
    sp_transform transform = sp_transform_load(instance->transform);
    bool mirrored = instance->flags & SP_DISK_INSTANCE_MIRRORED;
    sp_arena_mark mark = sp_arena_save(scratch);
    uint32_t *numbers = SP_NEW(scratch, uint32_t, mesh->vertex_count); /* plus 1 */
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const sp_disk_traits *traits = &original->welded.traits[mesh->triangles[t].traits];
        const uint32_t *corners = mesh->triangles[t].vertex;
        if (!is_kept(original, traits))
            continue;
        for (int k = 0; k < 3; k++) {
            if (numbers[corners[k]] != 0)
                continue;
            sp_vec3 point = sp_v3_load(mesh->vertices[corners[k]].position.xyz);
            point = sp_v3_sub(sp_transform_point(&transform, point), original->shift);
            numbers[corners[k]] = add_vertex(self, point) + 1;
        }
        add_triangle(self, numbers[corners[0]] - 1, numbers[corners[mirrored ? 2 : 1]] - 1,
                     numbers[corners[mirrored ? 1 : 2]] - 1, kind_of(traits));
    }
    sp_arena_rewind(scratch, mark);
}

/* `pack` is NULL, or has the triangles' traits. */
static void add_mesh(clusterer *self, const sp_source_mesh *mesh, sp_vec3 shift,
                     const sp_pack *pack)
{
    uint32_t *numbers = SP_NEW(self->arena, uint32_t, mesh->vertex_count);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        numbers[i] = add_vertex(self, sp_v3_sub(sp_v3_load(mesh->positions + 3 * i), shift));
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corners = mesh->indices + 3 * (size_t)t;
        add_triangle(self, numbers[corners[0]], numbers[corners[1]], numbers[corners[2]],
                     pack ? kind_of(sp_pack_triangle_traits(pack, t)) : 0);
    }
}

static void add_original(clusterer *self, const sp_original *original, sp_arena *scratch)
{
    const sp_pack *pack = &original->pack;
    for (uint32_t i = 0; i < original->welded.instance_count; i++)
        if (sp_instance_is_shown(&original->welded.instances[i]))
            add_instance(self, original, &original->welded.instances[i], scratch);
    add_mesh(self, &original->terrain, sp_v3_splat(0), NULL);
    if (original->welded.instance_count == 0)
        add_mesh(self,
                 &(sp_source_mesh){.vertex_count = SP_COUNT(pack, POSITIONS),
                                   .triangle_count = SP_COUNT(pack, CORNERS),
                                   .indices = (uint32_t *)SP_ARRAY(pack, CORNERS),
                                   .positions = (float *)SP_ARRAY(pack, POSITIONS)},
                 original->shift, pack);
}

/* ---- Collapsing ---- */

/* One chunk with no attributes, so that it has no seams. */
static sp_result make_chunk(const sp_stand_in_job *job, const clusterer *self, sp_model *model)
{
    static const sp_disk_traits traits[SP_STAND_IN_KINDS] = {
        {.flags = SP_TRAIT_DRAW | SP_TRAIT_SIMPLIFY},
        {.flags = SP_TRAIT_DRAW | SP_TRAIT_SIMPLIFY | SP_TRAIT_TWO_SIDED},
        {.flags = SP_TRAIT_DRAW | SP_TRAIT_SIMPLIFY | SP_TRAIT_CUT_OUT},
        {.flags = SP_TRAIT_DRAW | SP_TRAIT_SIMPLIFY | SP_TRAIT_CUT_OUT | SP_TRAIT_TWO_SIDED}};
    sp_welded_mesh mesh = {.vertices = SP_NEW(self->arena, sp_welded_vertex, self->clusters.count),
                           .triangles =
                               SP_NEW(self->arena, sp_welded_triangle, self->triangles.keys.count),
                           .vertex_count = (uint32_t)self->clusters.count,
                           .keep_whole = true};
    for (size_t i = 0; i < self->clusters.count; i++) {
        sp_v3_store(mesh.vertices[i].position.xyz, self->clusters.items[i].mean);
        mesh.vertices[i].normal = sp_direction_pack(sp_v3(0, 1, 0), 0);
        memset(&mesh.vertices[i].color, 0xFF, sizeof mesh.vertices[i].color);
    }
    sp_box bounds = sp_box_empty();
    for (size_t i = 0; i < self->triangles.keys.count; i++) {
        const uint32_t *words = self->triangles.keys.items[i].words;
        mesh.triangles[mesh.triangle_count] =
            (sp_welded_triangle){{words[0], words[1], words[2]}, words[3], SP_NONE, 1, 0, false};
        sp_vec3 corners[3];
        sp_welded_triangle_points(&mesh, mesh.triangle_count, corners);
        bounds = sp_box_union(bounds, sp_triangle_box(corners));
        mesh.triangle_count += sp_v3_length(sp_triangle_cross(corners)) > 0;
    }
    sp_disk_instance instance = {.bounds = sp_box_pack(bounds)};
    sp_welded welded = {&mesh, 1, &instance, 1, traits, SP_STAND_IN_KINDS, SP_NONE, 0};
    SP_PUT(job->build, model, TRAITS, traits, SP_STAND_IN_KINDS);
    return sp_stage_run_plainly(&sp_stage_cluster, (sp_stage_call){job->build, job->world->settings,
                                                                   NULL, &welded, model, NULL});
}

static sp_stand_in_mesh read_log(sp_arena *arena, const sp_collapse_log *log)
{
    sp_log_state state = sp_log_start(log, arena);
    sp_log_advance(log, &state, (uint32_t)log->steps.count - 1);
    float *positions = SP_NEW(arena, float, 3 * log->vertices.count);
    for (size_t i = 0; i < log->vertices.count; i++)
        sp_v3_store(positions + 3 * i, log->vertices.items[i].position);
    sp_stand_in_mesh mesh = {0};
    for (uint32_t kind = 0; kind < SP_STAND_IN_KINDS; kind++)
        mesh.parts[kind] =
            (sp_source_mesh){.vertex_count = (uint32_t)log->vertices.count,
                             .indices = SP_NEW(arena, uint32_t, 3 * (size_t)log->triangle_count),
                             .positions = positions};
    for (uint32_t t = 0; t < log->triangle_count; t++) {
        if (state.gone[t])
            continue;
        sp_source_mesh *part = &mesh.parts[log->traits[t]];
        memcpy(part->indices + 3 * (size_t)part->triangle_count++, state.corners + 3 * (size_t)t,
               sizeof(sp_disk_corners));
        sp_vec3 corners[3];
        sp_log_triangle(log, state.corners, t, corners);
        mesh.area += sp_v3_length(sp_triangle_cross(corners)) / 2 *
                     (log->traits[t] & SP_STAND_IN_TWO_SIDED ? 2.0f : 1);
    }
    return mesh;
}

static sp_result collapse(const sp_stand_in_job *job, const clusterer *self, sp_stand_in_mesh *mesh)
{
    sp_build *build = job->build;
    sp_model model = {0};
    sp_pack pack;
    SP_TRY(make_chunk(job, self, &model));
    sp_model_view(&model, &pack);
    *mesh = (sp_stand_in_mesh){0};
    if (SP_COUNT(&pack, CHUNKS) == 0)
        return SP_DONE;
    bool *pinned = SP_NEW(self->arena, bool, SP_COUNT(&pack, POSITIONS));
    for (uint32_t i = 0; i < SP_COUNT(&pack, POSITIONS); i++) {
        key4 cell = cell_of(self, sp_v3_load(SP_ARRAY(&pack, POSITIONS)[i].xyz), true);
        pinned[i] = *slot_for(&self->cells, &cell) != 0;
    }
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_collapse_log log =
        sp_log_load(&pack, SP_ARRAY(&pack, CHUNKS), pinned, self->arena, &build->scratch);
    if (log.free_count > 0)
        sp_simplify(&log, (sp_lod_contacts){0}, SP_VISIBLE_SHARE * self->cell_size,
                    &build->scratch);
    sp_arena_rewind(&build->scratch, mark);
    *mesh = read_log(&build->arena, &log);
    return SP_DONE;
}

sp_result sp_stand_in_simplify(const sp_stand_in_job *job, float *detail, sp_stand_in_mesh *mesh)
{
    for (int round = 1;; round++) {
        sp_arena arena = {.policy = job->build->arena.policy};
        clusterer self = {.arena = &arena, .cell_size = *detail};
        open_neighbours(job, &self);
        for (uint32_t i = 0; i < job->district->child_count; i++)
            add_original(&self, &job->originals[i], &job->build->scratch);
        sp_result result = collapse(job, &self, mesh);
        sp_arena_free(&arena);
        uint32_t count = 0;
        for (uint32_t kind = 0; kind < SP_STAND_IN_KINDS; kind++)
            count += mesh->parts[kind].triangle_count;
        if (result != SP_DONE || count <= MAX_TRIANGLES || round == MAX_ROUNDS)
            return result;
        *detail *= sp_max(sqrtf((float)count / MAX_TRIANGLES), 1.25f);
    }
}
