/* Vector quantization by variance-minimising splits (Wan, Wong and Prusinkiewicz 1988). Vertices
 * are likely to be lit alike if they lie near each other, face the same way, and are equally
 * sheltered by their own mesh. The last keeps the inside of a hut or a crown from its outside. */
#include "tools/scenec/unwrap/light_pools.h"

#include "tools/common/geometry/box_tree.h"
#include "tools/common/geometry/footprint.h"
#include "tools/common/geometry/occluder.h"

/* The mesh's longest side, and full shelter, count as much as these changes of a unit normal. */
#define SIZE_WEIGHT 3.0f
#define SHELTER_WEIGHT 2.0f

/* Of the mesh's longest side: how far off a face its rays start. */
#define RAY_OFFSET 1e-4f

/* A pool that deviates less than this from its mean, in those units, is not worth a split. */
#define MIN_DEVIATION 0.03

enum { POSITION = 0, NORMAL = 3, SHELTER = 6, FEATURE_COUNT = 8 };

typedef struct sp_pool_vertex {
    float features[FEATURE_COUNT];
    float area;
    bool two_sided;
} pool_vertex;

/* ---- Describing the vertices ---- */

static sp_box_tree index_faces(sp_arena *arena, const sp_face_adjacency *faces, sp_box *bounds)
{
    sp_box_item *items = SP_NEW(arena, sp_box_item, faces->count);
    size_t count = 0;
    for (uint32_t i = 0; i < faces->count; i++) {
        if (faces->items[i].scale > 0 || faces->items[i].unmapped) {
            items[count] = (sp_box_item){sp_triangle_box(faces->items[i].corners), i};
            *bounds = sp_box_union(*bounds, items[count++].box);
        }
    }
    return sp_box_tree_make(arena, items, count);
}

static bool is_blocked(const sp_face_adjacency *faces, const sp_box_tree *tree, sp_vec3 origin,
                       sp_vec3 motion)
{
    sp_box_query query = sp_box_sweep(tree, (sp_box){origin, origin}, motion, 1);
    for (uint32_t id; sp_box_query_next(&query, &id);) {
        sp_occluder occluder = sp_occluder_make(faces->items[id].corners);
        if (sp_occluder_distance(&occluder, origin, motion) < 1)
            return true;
    }
    return false;
}

/* From 0 to 1, by three rays that lean 35 degrees from `normal`. */
static float shelter_at(const sp_face_adjacency *faces, const sp_box_tree *tree, sp_vec3 point,
                        sp_vec3 normal, float size)
{
    static const sp_vec2 leans[] = {{0.7f, 0}, {-0.35f, 0.606f}, {-0.35f, -0.606f}};
    sp_vec3 across = sp_v3_perpendicular(normal);
    sp_vec3 along = sp_v3_cross(normal, across);
    sp_vec3 origin = sp_v3_add_scaled(point, normal, RAY_OFFSET * size);
    float share = 0;
    for (size_t i = 0; i < SP_LENGTH(leans); i++) {
        sp_vec3 direction =
            sp_v3_add_scaled(sp_v3_add_scaled(normal, across, leans[i].x), along, leans[i].y);
        share += is_blocked(faces, tree, origin, sp_v3_scale(direction, 2 * size)) ? 1.0f / 3 : 0;
    }
    return share * share;
}

static pool_vertex describe_corner(const sp_face_adjacency *faces, const sp_box_tree *tree,
                                   float size, uint32_t corner)
{
    const sp_unwrap_face *face = &faces->items[corner / 3];
    float weights[3] = {0.1f, 0.1f, 0.1f};
    weights[corner % 3] = 0.8f;
    sp_vec3 point = sp_v3_blend(face->corners, weights);
    pool_vertex vertex = {.two_sided = face->two_sided};
    sp_v3_store(vertex.features + POSITION, sp_v3_scale(point, SIZE_WEIGHT / size));
    bool turned = sp_is_pooled_by_its_back(faces, corner);
    sp_vec3 normal = sp_direction_load(&sp_welded_corner(faces->mesh, corner)->normal);
    sp_v3_store(vertex.features + NORMAL, turned ? sp_v3_negate(normal) : normal);
    for (int side = 0; side <= (int)face->two_sided && face->area > 0; side++)
        vertex.features[SHELTER + side] =
            SHELTER_WEIGHT * shelter_at(faces, tree, point,
                                        side != turned ? sp_v3_negate(face->normal) : face->normal,
                                        size);
    return vertex;
}

sp_pool_vertices sp_pool_vertices_make(sp_arena *arena, sp_arena *scratch,
                                       const sp_face_adjacency *faces, bool all)
{
    sp_pool_vertices vertices = {.of_corner = SP_NEW(arena, uint32_t, 3 * (size_t)faces->count)};
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_box bounds = sp_box_empty();
    sp_box_tree tree = index_faces(scratch, faces, &bounds);
    float size = sp_v3_largest(sp_box_extent(bounds)) + FLT_EPSILON;
    /* For each of the mesh's vertices, as one-sided and as two-sided: its index, plus 1. */
    uint32_t *known = SP_NEW(scratch, uint32_t, 2 * (size_t)faces->mesh->vertex_count);
    for (uint32_t i = 0; i < 3 * faces->count; i++) {
        const sp_unwrap_face *face = &faces->items[i / 3];
        vertices.of_corner[i] = SP_NONE;
        if (!face->unmapped && !(all && face->scale > 0))
            continue;
        uint32_t *index =
            &known[2 * (size_t)faces->mesh->triangles[i / 3].vertex[i % 3] + face->two_sided];
        if (*index == 0) {
            *SP_PUSH(arena, vertices.list) = describe_corner(faces, &tree, size, i);
            *index = (uint32_t)vertices.list.count;
        }
        vertices.of_corner[i] = *index - 1;
        vertices.list.items[*index - 1].area += face->area;
    }
    sp_arena_rewind(scratch, mark);
    return vertices;
}

/* ---- Splitting ---- */

typedef struct pool {
    uint32_t *members;
    uint32_t count;
    uint32_t feature; /* the one that varies most, */
    float mean;       /* its mean, */
    double error;     /* and its squared error times the area; 0 if the pool stays whole */
} pool;

static pool make_pool(const pool_vertex *vertices, uint32_t *members, uint32_t count)
{
    pool made = {.members = members, .count = count};
    for (uint32_t k = 0; k < FEATURE_COUNT; k++) {
        double area = DBL_MIN;
        double sum = 0;
        double squares = 0;
        for (uint32_t i = 0; i < count; i++) {
            const pool_vertex *vertex = &vertices[members[i]];
            area += vertex->area;
            sum += (double)vertex->area * vertex->features[k];
            squares += (double)vertex->area * vertex->features[k] * vertex->features[k];
        }
        double error = squares - sum * sum / area;
        if (error > made.error && error > MIN_DEVIATION * MIN_DEVIATION * area)
            made = (pool){members, count, k, (float)(sum / area), error};
    }
    return made;
}

/* Leaves the lower part in `whole`, and returns the upper. */
static pool split_pool(const pool_vertex *vertices, pool *whole)
{
    const pool old = *whole;
    uint32_t lower_count = 0;
    for (uint32_t i = 0; i < old.count; i++) {
        uint32_t member = old.members[i];
        if (vertices[member].features[old.feature] < old.mean) {
            old.members[i] = old.members[lower_count];
            old.members[lower_count++] = member;
        }
    }
    *whole = make_pool(vertices, old.members, lower_count);
    return make_pool(vertices, old.members + lower_count, old.count - lower_count);
}

static uint32_t texels_of_pool(const pool_vertex *vertices, const pool *of)
{
    return of->count == 0 ? 0 : vertices[of->members[0]].two_sided ? 2 : 1;
}

sp_light_pools sp_light_pools_make(sp_arena *arena, sp_arena *scratch,
                                   const sp_pool_vertices *vertices, uint32_t max_texels)
{
    const pool_vertex *items = vertices->list.items;
    uint32_t count = (uint32_t)vertices->list.count;
    sp_light_pools made = {.vertices = vertices, .texels = SP_NEW(arena, uint32_t, count)};
    sp_arena_mark mark = sp_arena_save(scratch);
    pool *pools = SP_NEW(scratch, pool, max_texels + 2);
    uint32_t pool_count = 0;
    uint32_t spent = 0;
    for (int two_sided = 0; two_sided < 2; two_sided++) {
        uint32_t *members = SP_NEW(scratch, uint32_t, count);
        uint32_t member_count = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (items[i].two_sided == two_sided)
                members[member_count++] = i;
        }
        pools[pool_count] = make_pool(items, members, member_count);
        spent += texels_of_pool(items, &pools[pool_count++]);
    }
    for (;;) {
        pool *worst = pools;
        for (uint32_t i = 1; i < pool_count; i++)
            worst = pools[i].error > worst->error ? &pools[i] : worst;
        spent += texels_of_pool(items, worst);
        if (worst->error == 0 || spent > max_texels)
            break;
        pools[pool_count++] = split_pool(items, worst);
    }
    for (const pool *next = pools; next < pools + pool_count; next++) {
        for (uint32_t i = 0; i < next->count; i++)
            made.texels[next->members[i]] = made.texel_count;
        made.texel_count += texels_of_pool(items, next);
    }
    sp_arena_rewind(scratch, mark);
    return made;
}
