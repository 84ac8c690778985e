/* The blend BSP: a tree over each mesh's blended triangles, and a copy of them cut to fit it.
 *
 * A corner that survives keeps its vertex, shared as before. One that a cut makes gets a new
 * vertex, interpolated from its triangle's three, so the copy looks just like the original. */
#include "tools/scenec/spatial/blend_bsp.h"

#include "tools/common/base/jobs.h"
#include "tools/common/geometry/corners.h"
#include "tools/scenec/spatial/bsp.h"

#define SORTED_TRAITS (SP_DISK_TRAIT_DRAW | SP_DISK_TRAIT_BLENDED)

/* Cuts may add a triangle for each so many that a mesh has, and one for each so many nodes that it
 * is allowed. The second lets a few crossing panes be exact. */
#define TRIANGLES_PER_CUT 5u
#define NODES_PER_CUT 4u

/* How to make one vertex of the copy from level 0's. */
typedef struct cut_vertex {
    sp_vec3 position;
    uint32_t vertex[3];
    float weight[3];
} cut_vertex;

typedef struct builder {
    sp_arena *arena, *scratch;
    const sp_pack *pack;
    uint32_t *copies; /* for each level-0 vertex, its copy plus 1 */
    SP_LIST(cut_vertex) vertices;
    SP_LIST(sp_disk_corners) corners;
    SP_LIST(sp_disk_sorted_run) runs;
    SP_LIST(sp_disk_sorted_node) nodes;
} builder;

/* ---- Trees and triangles ---- */

static uint32_t add_vertex(builder *b, uint32_t triangle, sp_vec3 position)
{
    const uint32_t *vertex = SP_ARRAY(b->pack, CORNERS)[triangle].vertex;
    sp_vec3 corners[3] = {{0, 0, 0}};
    sp_pack_triangle_corners(b->pack, triangle, corners);
    cut_vertex made = {position, {vertex[0], vertex[1], vertex[2]}, {0}};
    for (int i = 0; i < 3; i++) {
        if (!sp_v3_equal(corners[i], position))
            continue;
        if (!b->copies[vertex[i]]) {
            made.weight[i] = 1;
            *SP_PUSH(b->scratch, b->vertices) = made;
            b->copies[vertex[i]] = (uint32_t)b->vertices.count;
        }
        return b->copies[vertex[i]] - 1;
    }
    sp_nearest_weights(corners, position, made.weight);
    *SP_PUSH(b->scratch, b->vertices) = made;
    return (uint32_t)b->vertices.count - 1;
}

static void add_node(builder *b, const sp_bsp *tree, const sp_bsp_node *source, uint32_t root)
{
    sp_disk_sorted_node node = {.first_run = (uint32_t)b->runs.count};
    sp_v3_store(node.plane, source->plane.normal);
    node.plane[3] = source->plane.offset;
    for (int side = 0; side < 2; side++)
        node.child[side] = source->child[side] == SP_NONE ? SP_NONE : root + source->child[side];

    sp_box bounds = sp_box_empty();
    for (uint32_t i = 0; i < source->fragment_count; i++) {
        const sp_fragment *fragment = &tree->fragments.items[source->first_fragment + i];
        uint32_t cluster = SP_ARRAY(b->pack, TRIANGLES)[fragment->triangle].cluster;
        if (i == 0 || b->runs.items[b->runs.count - 1].cluster != cluster)
            *SP_PUSH(b->arena, b->runs) =
                (sp_disk_sorted_run){(uint32_t)b->corners.count, 0, cluster};
        b->runs.items[b->runs.count - 1].triangle_count++;
        sp_disk_corners *corners = SP_PUSH(b->arena, b->corners);
        for (int k = 0; k < 3; k++)
            corners->vertex[k] = add_vertex(b, fragment->triangle, fragment->corners[k]);
        bounds = sp_box_union(bounds, sp_triangle_box(fragment->corners));
    }
    node.bounds = sp_box_pack(bounds);
    node.run_count = (uint32_t)b->runs.count - node.first_run;
    *SP_PUSH(b->arena, b->nodes) = node;
}

static sp_disk_sorted_tree add_tree(builder *b, const sp_bsp *tree)
{
    uint32_t root = (uint32_t)b->nodes.count;
    for (size_t i = 0; i < tree->nodes.count; i++)
        add_node(b, tree, &tree->nodes.items[i], root);
    for (size_t i = tree->nodes.count; i-- > 1;) {
        sp_disk_box *above = &b->nodes.items[root + tree->nodes.items[i].parent].bounds;
        *above = sp_box_pack(
            sp_box_union(sp_box_load(above), sp_box_load(&b->nodes.items[root + i].bounds)));
    }
    return (sp_disk_sorted_tree){root, (uint32_t)tree->nodes.count};
}

/* ---- Vertices ---- */

static sp_disk_direction interpolate_direction(const sp_disk_direction *from, const cut_vertex *mix)
{
    sp_vec3 sum = sp_v3_splat(0);
    for (int i = 0; i < 3; i++) {
        if (mix->weight[i] == 1)
            return from[mix->vertex[i]];
        sum = sp_v3_add_scaled(sum, sp_direction_load(&from[mix->vertex[i]]), mix->weight[i]);
    }
    sp_disk_direction made = sp_direction_pack(sp_v3_normalize(sum), 0);
    made.xyzw[3] = from[mix->vertex[0]].xyzw[3];
    return made;
}

static sp_disk_uv interpolate_uv(const sp_disk_uv *from, const cut_vertex *mix)
{
    sp_disk_uv made = {{0}};
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 2; k++)
            made.uv[k] += from[mix->vertex[i]].uv[k] * mix->weight[i];
    return made;
}

static sp_disk_color interpolate_color(const sp_disk_color *from, const cut_vertex *mix)
{
    sp_disk_color made;
    for (int k = 0; k < 4; k++) {
        float sum = 0.5f;
        for (int i = 0; i < 3; i++)
            sum += (float)from[mix->vertex[i]].rgba[k] * mix->weight[i];
        made.rgba[k] = (uint16_t)sp_clamp(sum, 0, UINT16_MAX);
    }
    return made;
}

static sp_disk_light_vertex interpolate_light(const sp_disk_light_vertex *from,
                                              const cut_vertex *mix)
{
    const sp_disk_light_vertex corners[3] = {from[mix->vertex[0]], from[mix->vertex[1]],
                                             from[mix->vertex[2]]};
    return sp_light_vertex_blend(corners, mix->weight);
}

static sp_disk_position interpolate_position(const sp_disk_position *from, const cut_vertex *mix)
{
    (void)from;
    return (sp_disk_position){{mix->position.x, mix->position.y, mix->position.z}};
}

/* Adds the copy of one of level 0's streams, if it has that stream. */
#define PUT_STREAM(name, interpolate)                                                              \
    do {                                                                                           \
        size_t count = SP_COUNT(b->pack, name) ? b->vertices.count : 0;                            \
        sp_record_##name *records = SP_NEW(b->arena, sp_record_##name, count);                     \
        for (size_t i = 0; i < count; i++)                                                         \
            records[i] = interpolate(SP_ARRAY(b->pack, name), &b->vertices.items[i]);              \
        SP_PUT(build, model, SORTED_##name, records, count);                                       \
    } while (0)

static void put_streams(sp_build *build, const builder *b, sp_model *model)
{
    PUT_STREAM(POSITIONS, interpolate_position);
    PUT_STREAM(NORMALS, interpolate_direction);
    PUT_STREAM(TANGENTS, interpolate_direction);
    PUT_STREAM(UVS0, interpolate_uv);
    PUT_STREAM(UVS1, interpolate_uv);
    PUT_STREAM(COLORS, interpolate_color);
    PUT_STREAM(LIGHT_VERTICES, interpolate_light);
}

/* ---- The meshes ---- */

typedef struct partition {
    const sp_pack *pack;
    uint32_t node_limit;
    sp_bsp *trees; /* one for each mesh */
} partition;

static void partition_mesh(void *context, size_t index, sp_worker *worker)
{
    const partition *work = context;
    const sp_disk_mesh *mesh = &SP_ARRAY(work->pack, MESHES)[index];
    if ((mesh->flags & SORTED_TRAITS) != SORTED_TRAITS)
        return;
    SP_LIST(uint32_t) triangles = {0};
    for (uint32_t i = mesh->first_triangle; i < mesh->first_triangle + mesh->triangle_count; i++)
        if ((sp_pack_triangle_traits(work->pack, i)->flags & SORTED_TRAITS) == SORTED_TRAITS)
            *SP_PUSH(&worker->scratch, triangles) = i;
    if (triangles.count == 0)
        return;

    size_t cut_limit = triangles.count / TRIANGLES_PER_CUT + work->node_limit / NODES_PER_CUT;
    sp_bsp tree = sp_bsp_build_bounded(&worker->scratch, work->pack, triangles.items,
                                       (uint32_t)triangles.count, work->node_limit, cut_limit);
    tree.nodes.items =
        sp_arena_copy(&worker->results, tree.nodes.items, tree.nodes.count, sizeof(sp_bsp_node));
    tree.fragments.items = sp_arena_copy(&worker->results, tree.fragments.items,
                                         tree.fragments.count, sizeof(sp_fragment));
    work->trees[index] = tree;
}

void sp_blend_bsp_build(sp_build *build, const sp_pack *pack, uint32_t node_limit, sp_model *model)
{
    sp_arena scratch = {.policy = build->scratch.policy};
    uint32_t mesh_count = SP_COUNT(pack, MESHES);
    partition work = {pack, node_limit, SP_NEW(&scratch, sp_bsp, mesh_count)};
    sp_jobs_run(build, NULL, mesh_count, partition_mesh, &work, &scratch);

    builder b = {.arena = &build->arena, .scratch = &scratch, .pack = pack};
    sp_disk_sorted_tree *trees = SP_NEW(&build->arena, sp_disk_sorted_tree, mesh_count);
    size_t unsorted_count = 0;
    for (uint32_t mesh = 0; mesh < mesh_count; mesh++) {
        if (work.trees[mesh].nodes.count == 0)
            continue;
        if (!b.copies)
            b.copies = SP_NEW(&scratch, uint32_t, SP_COUNT(pack, POSITIONS));
        trees[mesh] = add_tree(&b, &work.trees[mesh]);
        unsorted_count += work.trees[mesh].unsorted_count;
    }
    if (unsorted_count)
        sp_note(build, "blend-order",
                "%zu of %zu blended triangles are only roughly in order; raise trees.bsp_nodes if "
                "they blend wrongly",
                unsorted_count, b.corners.count);

    SP_PUT(build, model, SORTED_TREES, trees, b.nodes.count ? mesh_count : 0);
    SP_PUT(build, model, SORTED_NODES, b.nodes.items, b.nodes.count);
    SP_PUT(build, model, SORTED_RUNS, b.runs.items, b.runs.count);
    SP_PUT(build, model, SORTED_CORNERS, b.corners.items, b.corners.count);
    put_streams(build, &b, model);
    sp_arena_free(&scratch);
}
