/* Questions about whole nodes: which triangles of two touch, which solid holds a point, and how
 * two solids lie.
 *
 * Two meshes are first put to their bounding volumes, and then their BVHs are descended together.
 * Two solids that the BSP trees cannot place outright, and whose surfaces do not touch, have each
 * piece wholly inside the other or wholly outside it; so one corner of each piece decides. */
#include "runtime/core/collide/volume_trees.h"
#include "runtime/core/spatial/octree.h"
#include "runtime/core/spatial/range.h"
#include "runtime/core/spatial/separating_axes.h"
#include "runtime/core/spatial/solid.h"
#include "scenepack/spatial.h"
#include "scenepack/terrain.h"

/* A node's triangles where the state has them. */
typedef struct placed_object {
    const sp_disk_object *object; /* NULL for all of mesh 0, or the terrain */
    uint32_t node;
    sp_posed_mesh posed;
    sp_volumes volumes;
    bool on;
} placed_object;

static sp_status place_object(const sp_pack *pack, const sp_state *state, uint32_t node,
                              placed_object *placed)
{
    *placed = (placed_object){.node = node};
    sp_status status = sp_volumes_get(pack, state, node, &placed->volumes);
    if (status != SP_OK)
        return status;
    const sp_disk_node *record = SP_AT(pack, NODES, node);
    const sp_disk_instance *instance =
        record ? sp_state_instance(pack, state, record->instance) : NULL;
    if (!instance)
        return SP_ERR_CORRUPT;
    placed->object = &SP_ARRAY(pack, OBJECTS)[SP_ARRAY(pack, SUBTREES)[node].object];
    placed->posed = (sp_posed_mesh){instance->mesh, sp_transform_load(instance->transform),
                                    sp_transform_load(instance->inverse)};
    placed->on = sp_instance_is_on(instance);
    return SP_OK;
}

/* ---- Mesh against mesh ---- */

typedef struct pair_search {
    const sp_pack *pack;
    const sp_query_options *options;
    const placed_object *of[2];
    const sp_face *outer; /* while one face of the second is put to the first */
    sp_status status;
    bool first_only;
    int64_t work; /* what is left; below zero if the search was cut short */
    sp_pair *pairs;
    uint32_t capacity, count;
} pair_search;

/* Mesh 0 holds other nodes' triangles too. All of it, as the second, leaves out the first's. */
static bool face_belongs(const pair_search *search, int side, const sp_face *face)
{
    const placed_object *of = search->of[side];
    if (!of->object)
        return face->node != search->of[0]->node;
    return of->posed.mesh != 0 || face->node == of->node;
}

static bool try_face_pair(void *context, const sp_face *a, const sp_face *b)
{
    pair_search *search = context;
    if (!face_belongs(search, 0, a) || !face_belongs(search, 1, b) ||
        !sp_triangles_touch(a->corners, b->corners))
        return true;
    if (search->count < search->capacity)
        search->pairs[search->count] = (sp_pair){a->triangle, b->triangle};
    search->count += search->count < UINT32_MAX;
    return !search->first_only;
}

static bool try_against_outer(void *context, const sp_face *face)
{
    pair_search *search = context;
    return sp_spend_work(&search->work, SP_WORK_TRIANGLES) &&
           try_face_pair(search, face, search->outer);
}

static bool search_around_face(void *context, const sp_face *face)
{
    pair_search *search = context;
    if (!sp_spend_work(&search->work, SP_WORK_LEAVES))
        return false;
    if (!face_belongs(search, 1, face))
        return true;
    search->outer = face;
    search->status = sp_traverse_mesh(search->pack, search->options, &search->of[0]->posed,
                                      sp_triangle_box(face->corners), try_against_outer, search);
    return search->status == SP_OK && !(search->first_only && search->count);
}

static sp_status search_pairs(pair_search *search)
{
    const placed_object *a = search->of[0];
    const placed_object *b = search->of[1];
    if (!a->on || !b->on || (b->object && sp_volumes_separate(&a->volumes, &b->volumes)))
        return SP_OK;
    if (b->node != SP_TERRAIN && (a->posed.mesh != 0 || b->posed.mesh != 0))
        return sp_traverse_pairs(search->pack, search->options, &a->posed, &b->posed, &search->work,
                                 try_face_pair, search);

    /* The terrain has no BVH, and mesh 0's descended against itself would visit the whole level. */
    sp_box box = sp_transform_box(&a->posed.transform, a->volumes.box);
    if (b->object)
        box = (sp_box){sp_v3_max(box.low, b->volumes.box.low),
                       sp_v3_min(box.high, b->volumes.box.high)};
    sp_status status =
        b->node == SP_TERRAIN
            ? sp_range_terrain(search->pack, search->options, box, search_around_face, search)
            : sp_traverse_mesh(search->pack, search->options, &b->posed, box, search_around_face,
                               search);
    return status != SP_OK ? status : search->status;
}

static sp_status search_node_pairs(pair_search *search, uint32_t a, uint32_t b)
{
    search->options = sp_query_resolve(search->options);
    if (!search->options || a == b)
        return SP_ERR_ARGUMENT;
    placed_object first;
    placed_object second = {
        .node = b, .posed = {0, sp_transform_identity(), sp_transform_identity()}, .on = true};
    sp_status status = place_object(search->pack, search->options->state, a, &first);
    if (status == SP_OK && b != SP_NONE && b != SP_TERRAIN)
        status = place_object(search->pack, search->options->state, b, &second);
    search->of[0] = &first;
    search->of[1] = &second;
    if (status == SP_OK)
        status = search_pairs(search);
    search->of[0] = search->of[1] = NULL;
    return status;
}

sp_status sp_mesh_pairs(const sp_pack *pack, uint32_t a, uint32_t b,
                        const sp_query_options *options, sp_pair *pairs, uint32_t capacity,
                        uint32_t *count)
{
    pair_search search = {
        .pack = pack, .options = options, .work = INT64_MAX, .pairs = pairs, .capacity = capacity};
    sp_status status = search_node_pairs(&search, a, b);
    *count = search.count;
    return status == SP_OK && *count > capacity ? SP_ERR_FULL : status;
}

sp_status sp_mesh_touches(const sp_pack *pack, uint32_t a, uint32_t b,
                          const sp_query_options *options, bool *touching)
{
    pair_search search = {.pack = pack, .options = options, .first_only = true, .work = INT64_MAX};
    sp_status status = search_node_pairs(&search, a, b);
    *touching = search.count > 0;
    return status;
}

sp_status sp_mesh_touches_on_budget(const sp_pack *pack, uint32_t a, uint32_t b,
                                    const sp_query_options *options, uint32_t *budget,
                                    sp_touching *touching)
{
    pair_search search = {.pack = pack, .options = options, .first_only = true, .work = *budget};
    sp_status status = search_node_pairs(&search, a, b);
    *touching = search.count      ? SP_TOUCHING_YES
                : search.work < 0 ? SP_TOUCHING_PERHAPS
                                  : SP_TOUCHING_NO;
    *budget = search.work < 0 ? 0 : (uint32_t)search.work;
    return status;
}

/* ---- Solids ---- */

sp_status sp_solid_among(const sp_pack *pack, sp_vec3 point, const sp_query_options *options,
                         uint32_t first_node, uint32_t end_node, uint32_t *node)
{
    *node = SP_NONE;
    options = sp_query_resolve(options);
    if (!options || !sp_v3_finite(point))
        return SP_ERR_ARGUMENT;
    sp_octree_iterator iterator = {.pack = pack,
                                   .state = options->state,
                                   .box = {point, point},
                                   .skip_instance = options->skip_instance,
                                   .solids = true};
    for (sp_octree_item item; sp_octree_next(&iterator, &item);) {
        const sp_disk_subtree *subtree = SP_AT(pack, SUBTREES, item.placed->node);
        const sp_disk_object *object = SP_AT(pack, OBJECTS, subtree ? subtree->object : item.first);
        if (!object || (options->layers != UINT32_MAX && !(object->layers & options->layers)))
            continue;
        uint32_t owner = subtree ? item.placed->node : object->node;
        if (owner < first_node || owner >= end_node)
            continue;
        sp_transform inverse = sp_transform_load(item.placed->inverse);
        bool inside = false;
        iterator.status =
            sp_solid_holds(pack, object, sp_transform_point(&inverse, point), &inside);
        if (inside) {
            *node = owner;
            break;
        }
    }
    return iterator.status;
}

sp_status sp_solid_at(const sp_pack *pack, sp_vec3 point, const sp_query_options *options,
                      uint32_t *node)
{
    return sp_solid_among(pack, point, options, 0, SP_NONE, node);
}

/* Counts the pieces of `inner` whose seed is inside `outer`. */
static sp_status count_seeds_within(const sp_pack *pack, const placed_object *inner,
                                    const placed_object *outer, uint32_t *count)
{
    const sp_disk_object *object = inner->object;
    if (!SP_HOLDS(pack, OBJECT_POINTS, object->first_seed, object->seed_count))
        return SP_ERR_CORRUPT;
    sp_transform into = sp_transform_multiply(&outer->posed.inverse, &inner->posed.transform);
    sp_status status = SP_OK;
    for (uint32_t i = 0; i < object->seed_count && status == SP_OK; i++) {
        sp_vec3 seed = sp_v3_load(SP_ARRAY(pack, OBJECT_POINTS)[object->first_seed + i].xyz);
        bool inside = false;
        status = sp_solid_holds(pack, outer->object, sp_transform_point(&into, seed), &inside);
        *count += inside;
    }
    return status;
}

/* Where the outer's BSP tree puts the inner's oriented box. */
static uint32_t classify_inner(const sp_pack *pack, const placed_object *inner,
                               const placed_object *outer)
{
    sp_transform into = sp_transform_multiply(&outer->posed.inverse, &inner->posed.transform);
    sp_transform box = sp_transform_multiply(&into, &inner->volumes.oriented_box);
    return sp_solid_classify(pack, outer->object, &box);
}

sp_status sp_solids_compare(const sp_pack *pack, const sp_state *state, uint32_t a, uint32_t b,
                            sp_solid_relation *relation)
{
    *relation = SP_SOLIDS_APART;
    placed_object solids[2];
    for (int i = 0; i < 2; i++) {
        sp_status status = place_object(pack, state, i ? b : a, &solids[i]);
        if (status != SP_OK || !solids[i].volumes.is_solid || a == b)
            return status != SP_OK ? status : SP_ERR_ARGUMENT;
    }
    if (!solids[0].on || !solids[1].on ||
        sp_volumes_separate(&solids[0].volumes, &solids[1].volumes))
        return SP_OK;
    for (int i = 0; i < 2; i++) {
        uint32_t label = classify_inner(pack, &solids[i], &solids[1 - i]);
        if (label == SP_DISK_SOLID_INSIDE)
            *relation = i ? SP_SOLIDS_B_IN_A : SP_SOLIDS_A_IN_B;
        if (label != SP_DISK_SOLID_UNSURE)
            return SP_OK;
    }

    pair_search search = {
        .pack = pack, .of = {&solids[0], &solids[1]}, .first_only = true, .work = INT64_MAX};
    sp_status status = search_pairs(&search);
    uint32_t within[2] = {0, 0};
    for (int i = 0; i < 2 && status == SP_OK && search.count == 0; i++)
        status = count_seeds_within(pack, &solids[i], &solids[1 - i], &within[i]);
    if (within[0] == solids[0].object->seed_count && within[1] == 0)
        *relation = SP_SOLIDS_A_IN_B;
    else if (within[1] == solids[1].object->seed_count && within[0] == 0)
        *relation = SP_SOLIDS_B_IN_A;
    else if (search.count || within[0] || within[1])
        *relation = SP_SOLIDS_OVERLAP;
    return status;
}
