/* What queries share: their options, faces and hits, and the traversal by box. */
#include "runtime/core/base/argument_checks.h"
#include "runtime/core/base/triangle.h"
#include "runtime/core/collide/traversal.h"

static const sp_query_options default_query = {.size = sizeof(sp_query_options),
                                               .traits = SP_TRAIT_COLLIDE,
                                               .layers = UINT32_MAX,
                                               .skip_instance = SP_NONE};

sp_query_options sp_query_defaults(void)
{
    return default_query;
}

const sp_query_options *sp_query_resolve(const sp_query_options *options)
{
    if (!options)
        return &default_query;
    return SP_OPTIONS_SUIT(options) ? options : NULL;
}

/* ---- Faces and hits ---- */

bool sp_traversal_face(sp_traversal *traversal, sp_leaf leaf, uint32_t lane, sp_face *face)
{
    sp_traversal_corners(traversal, leaf, lane, face->corners);
    return sp_traversal_identify(traversal, leaf, lane, face);
}

sp_hit sp_hit_none(void)
{
    return (sp_hit){.triangle = SP_NONE,
                    .instance = SP_NONE,
                    .node = SP_NONE,
                    .material = SP_NONE,
                    .surface = ""};
}

sp_hit sp_hit_nearest(const sp_pack *pack, const sp_face *face, sp_vec3 point)
{
    sp_hit hit;
    sp_hit_identify(pack, face, &hit);
    float weights[2];
    hit.position = sp_triangle_closest(face->corners, point, weights);
    hit.u = weights[0];
    hit.v = weights[1];
    hit.normal = sp_v3_scale(sp_triangle_normal(face->corners), face->mirrored ? -1 : 1);
    hit.distance = sp_v3_distance(point, hit.position);
    hit.back = sp_v3_dot(sp_v3_sub(point, hit.position), hit.normal) < 0;
    return hit;
}

/* ---- By box ---- */

typedef struct box_traversal {
    sp_traversal traversal;
    sp_box box;
    sp_face_visitor *visit;
    void *context;
} box_traversal;

static bool visit_faces_in_box(sp_traversal *traversal, sp_leaf leaf, uint32_t lanes)
{
    const box_traversal *state = (const box_traversal *)traversal;
    for (; lanes; lanes &= lanes - 1) {
        sp_face face;
        if (sp_traversal_face(traversal, leaf, sp_lowest_bit(lanes), &face) &&
            sp_box_overlaps(state->box, sp_triangle_box(face.corners)) &&
            !state->visit(state->context, &face))
            return false;
    }
    return true;
}

static bool corner_is_nan(sp_vec3 corner)
{
    return isnan(corner.x) || isnan(corner.y) || isnan(corner.z);
}

static sp_status traverse_by_box(const sp_pack *pack, sp_scope *scope,
                                 const sp_query_options *options, const sp_posed_mesh *mesh,
                                 sp_box box, sp_face_visitor *visit, void *context)
{
    options = sp_query_resolve(options);
    if (!options || corner_is_nan(box.low) || corner_is_nan(box.high))
        return SP_ERR_ARGUMENT;
    /* Metres: beyond any scene, yet small enough that an endless box's size does not overflow. */
    const sp_vec3 limit = sp_v3_splat(1e18f);
    box = (sp_box){sp_v3_max(box.low, sp_v3_negate(limit)), sp_v3_min(box.high, limit)};
    if (sp_box_is_empty(box))
        return SP_OK;
    box_traversal state = {.traversal = {.pack = pack,
                                         .scope = scope,
                                         .options = options,
                                         .visit = visit_faces_in_box,
                                         .cull = sp_cull_leaf_for_shape,
                                         .path.origin = sp_box_center(box),
                                         .path.margin = sp_v3_scale(sp_box_extent(box), 0.5f),
                                         .any_order = true},
                           .box = box,
                           .visit = visit,
                           .context = context};
    if (!mesh)
        return sp_traverse_scene(&state.traversal);
    state.traversal.frame = sp_frame_of_posed_mesh(mesh);
    sp_traverse_placed(&state.traversal, mesh->mesh);
    return state.traversal.status;
}

sp_status sp_traverse_mesh(const sp_pack *pack, const sp_query_options *options,
                           const sp_posed_mesh *mesh, sp_box box, sp_face_visitor *visit,
                           void *context)
{
    return traverse_by_box(pack, NULL, options, mesh, box, visit, context);
}

sp_status sp_traverse_scope(sp_scope *scope, const sp_query_options *options, sp_box box,
                            sp_face_visitor *visit, void *context)
{
    return traverse_by_box(NULL, scope, options, NULL, box, visit, context);
}

sp_status sp_traverse_box(const sp_pack *pack, const sp_query_options *options, sp_box box,
                          sp_face_visitor *visit, void *context)
{
    return sp_traverse_mesh(pack, options, NULL, box, visit, context);
}

/* ---- Triangles for other physics ---- */

sp_triangle sp_face_triangle(const sp_pack *pack, const sp_face *face)
{
    return (sp_triangle){.corners = {face->corners[0], face->corners[face->mirrored ? 2 : 1],
                                     face->corners[face->mirrored ? 1 : 2]},
                         .triangle = face->triangle,
                         .instance = face->instance,
                         .node = face->node,
                         .material = face->traits->material,
                         .traits = face->traits->flags,
                         .layers = face->traits->layers,
                         .mirrored = face->mirrored,
                         .placement = face->placement,
                         .surface = sp_pack_string(pack, face->traits->surface)};
}

typedef struct triangle_list {
    const sp_pack *pack;
    sp_triangle *items;
    uint32_t capacity, count;
} triangle_list;

static bool collect_triangle(void *context, const sp_face *face)
{
    triangle_list *list = context;
    if (list->count < list->capacity)
        list->items[list->count] = sp_face_triangle(list->pack, face);
    return ++list->count < UINT32_MAX;
}

sp_status sp_collect_triangles(const sp_pack *pack, sp_box box, const sp_query_options *options,
                               sp_triangle *triangles, uint32_t capacity, uint32_t *count)
{
    triangle_list list = {.pack = pack, .items = triangles, .capacity = capacity};
    sp_status status = sp_traverse_box(pack, options, box, collect_triangle, &list);
    *count = list.count;
    return status == SP_OK && list.count > capacity ? SP_ERR_FULL : status;
}
