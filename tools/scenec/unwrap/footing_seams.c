/* Extends the edges that lie under walls into closed seams. A chart could otherwise grow through a
 * doorway, or round a wall's end, and hold both sides of the wall after all.
 *
 * This is Kruskal's algorithm with cannot-link constraints, also known as the mutex watershed (Wolf
 * et al. 2018). Faces merge across their edges in order, unless that would join the two faces of a
 * footing edge. Edges near a wall come first, so that each side is whole before the two can meet.
 * The rest go from long to short, and doorways come last, which leaves the seams in narrow places.
 */
#include "tools/scenec/unwrap/face_adjacency.h"

#include "runtime/core/base/radix_sort.h"
#include "tools/common/base/union_find.h"
#include "tools/common/geometry/box_tree.h"

/* In texels. Faces further than this from a wall share no texel with its other side. */
#define WALL_REACH 3.0f

/* As a share of that: an edge this near touches the wall. */
#define TOUCHING_SHARE 0.01f

/* An edge under this share of its face's perimeter is a neck. */
#define NECK_SHARE 0.02f

/* The cosine of 3 degrees. */
#define STRAIGHT_COSINE 0.9986f

/* An entry in a set's list of the faces that it must never hold. */
typedef struct rival {
    uint32_t face;
    uint32_t next;
} rival;

typedef struct rival_list {
    uint32_t first, last, count;
} rival_list;

typedef struct seam_finder {
    sp_face_adjacency *faces;
    uint32_t *sets;
    rival_list *lists; /* for each set's root */
    SP_LIST(rival) rivals;
} seam_finder;

static uint32_t neighbour_at(const sp_face_adjacency *faces, uint32_t edge)
{
    return faces->items[edge / 3].neighbours[edge % 3];
}

static void edge_ends(const sp_face_adjacency *faces, uint32_t edge, sp_vec3 ends[2])
{
    ends[0] = faces->items[edge / 3].corners[edge % 3];
    ends[1] = faces->items[edge / 3].corners[(edge + 1) % 3];
}

static sp_box edge_box(const sp_face_adjacency *faces, uint32_t edge)
{
    sp_vec3 ends[2];
    edge_ends(faces, edge, ends);
    return sp_box_add_point((sp_box){ends[0], ends[0]}, ends[1]);
}

static void append_rivals(seam_finder *finder, rival_list *list, rival_list more)
{
    if (list->count == 0) {
        *list = more;
    } else if (more.count > 0) {
        finder->rivals.items[list->last].next = more.first;
        *list = (rival_list){list->first, more.last, list->count + more.count};
    }
}

static void add_rival(sp_arena *scratch, seam_finder *finder, uint32_t face, uint32_t other)
{
    uint32_t index = (uint32_t)finder->rivals.count;
    *SP_PUSH(scratch, finder->rivals) = (rival){other, SP_NONE};
    append_rivals(finder, &finder->lists[face], (rival_list){index, index, 1});
    finder->faces->items[face].at_footing = true;
}

static void merge_unless_rivals(seam_finder *finder, uint32_t a, uint32_t b)
{
    a = sp_union_find_root(finder->sets, a);
    b = sp_union_find_root(finder->sets, b);
    if (a == b)
        return;
    bool a_is_shorter = finder->lists[a].count < finder->lists[b].count;
    rival_list list = finder->lists[a_is_shorter ? a : b];
    for (uint32_t i = 0, at = list.first; i < list.count; i++, at = finder->rivals.items[at].next) {
        if (sp_union_find_root(finder->sets, finder->rivals.items[at].face) ==
            (a_is_shorter ? b : a))
            return;
    }
    sp_union_find_join(finder->sets, a, b);
    append_rivals(finder, &finder->lists[sp_min_u32(a, b)], finder->lists[sp_max_u32(a, b)]);
}

/* The distance from `point` to the nearest footing edge, or `reach` if that is less. */
static float distance_to_walls(const sp_face_adjacency *faces, const sp_box_tree *walls,
                               sp_vec3 point, float reach)
{
    sp_box_query query = sp_box_overlap(walls, sp_box_grow((sp_box){point, point}, reach));
    for (uint32_t edge; reach > 0 && sp_box_query_next(&query, &edge);) {
        sp_vec3 ends[2];
        edge_ends(faces, edge, ends);
        sp_vec3 along = sp_v3_sub(ends[1], ends[0]);
        float share = sp_v3_dot(sp_v3_sub(point, ends[0]), along) / sp_v3_dot(along, along);
        reach = sp_min(reach,
                       sp_v3_distance(point, sp_v3_lerp(ends[0], ends[1], sp_clamp(share, 0, 1))));
    }
    return reach;
}

/* Whether an edge that touches a wall is where a seam should close: it carries straight on from the
 * wall, as across a doorway, or it is a neck between far larger faces. */
static bool is_threshold(const sp_face_adjacency *faces, const sp_box_tree *walls, uint32_t edge)
{
    sp_vec3 ends[2];
    edge_ends(faces, edge, ends);
    sp_vec3 along = sp_v3_sub(ends[1], ends[0]);
    float perimeter =
        sp_max(sp_triangle_perimeter(faces->items[edge / 3].corners),
               sp_triangle_perimeter(faces->items[neighbour_at(faces, edge)].corners));
    if (sp_v3_length(along) < NECK_SHARE * perimeter)
        return true;
    sp_box_query query = sp_box_overlap(walls, edge_box(faces, edge));
    for (uint32_t wall; sp_box_query_next(&query, &wall);) {
        sp_vec3 wall_ends[2];
        edge_ends(faces, wall, wall_ends);
        sp_vec3 wall_along = sp_v3_normalize(sp_v3_sub(wall_ends[1], wall_ends[0]));
        for (int i = 0; i < 4; i++) {
            /* From the point that they share, the two must lead opposite ways. */
            float cosine =
                sp_v3_dot(sp_v3_normalize(along), wall_along) * (i / 2 == i % 2 ? -1.0f : 1.0f);
            if (sp_v3_equal(ends[i / 2], wall_ends[i % 2]) && cosine > STRAIGHT_COSINE)
                return true;
        }
    }
    return false;
}

/* Below 2 for an edge near a wall, from 2 to 3 for one further away, and from 3 to 4 for a
 * threshold. */
static float merge_rank(const sp_face_adjacency *faces, const sp_box_tree *walls, uint32_t edge,
                        float density)
{
    float reach = WALL_REACH / (density * faces->items[edge / 3].scale);
    sp_vec3 ends[2];
    edge_ends(faces, edge, ends);
    float middle = distance_to_walls(faces, walls, sp_v3_lerp(ends[0], ends[1], 0.5f), reach);
    float nearest = distance_to_walls(faces, walls, ends[0], middle);
    nearest = distance_to_walls(faces, walls, ends[1], nearest);
    /* Of the edges that leave a wall's end, the one that leads most directly away comes last. */
    const float middle_weight = 0.01f;
    float shortness = reach / (reach + sp_v3_distance(ends[0], ends[1]));
    if (nearest >= reach)
        return 2 + shortness;
    if (nearest < TOUCHING_SHARE * reach && is_threshold(faces, walls, edge))
        return 3 + shortness;
    return (nearest + middle_weight * middle) / reach;
}

static void merge_faces(sp_arena *scratch, seam_finder *finder, const sp_box_tree *walls,
                        float density)
{
    const sp_face_adjacency *faces = finder->faces;
    sp_sort_pair *order = SP_NEW(scratch, sp_sort_pair, 3 * (size_t)faces->count);
    uint32_t count = 0;
    for (uint32_t edge = 0; edge < 3 * faces->count; edge++) {
        if (neighbour_at(faces, edge) < edge / 3)
            order[count++] =
                (sp_sort_pair){sp_sort_key(merge_rank(faces, walls, edge, density)), edge};
    }
    sp_sort_pairs(order, order + count, count);
    sp_union_find_init(finder->sets, faces->count);
    for (uint32_t i = 0; i < count; i++)
        merge_unless_rivals(finder, order[i].value / 3, neighbour_at(faces, order[i].value));
}

void sp_part_faces_at_footings(sp_arena *scratch, sp_face_adjacency *faces, float density)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    seam_finder finder = {.faces = faces,
                          .sets = SP_NEW(scratch, uint32_t, faces->count),
                          .lists = SP_NEW(scratch, rival_list, faces->count)};
    sp_box_items walls = {0};
    for (uint32_t edge = 0; edge < 3 * faces->count; edge++) {
        uint32_t other = neighbour_at(faces, edge);
        if (other == SP_NONE || !(faces->mesh->triangles[edge / 3].footing_edges >> edge % 3 & 1))
            continue;
        add_rival(scratch, &finder, edge / 3, other);
        add_rival(scratch, &finder, other, edge / 3);
        *SP_PUSH(scratch, walls) = (sp_box_item){edge_box(faces, edge), edge};
    }
    if (walls.count > 0) {
        sp_box_tree tree = sp_box_tree_make(scratch, walls.items, walls.count);
        merge_faces(scratch, &finder, &tree, density);
        for (uint32_t edge = 0; edge < 3 * faces->count; edge++) {
            uint32_t *other = &faces->items[edge / 3].neighbours[edge % 3];
            if (*other != SP_NONE && sp_union_find_root(finder.sets, *other) !=
                                         sp_union_find_root(finder.sets, edge / 3))
                *other = SP_NONE;
        }
    }
    sp_arena_rewind(scratch, mark);
}
