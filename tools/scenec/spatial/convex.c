/* Turns UCX_ nodes into hulls, and hands them the collision of the nodes that they are named after.
 *
 * Each connected component of a stand-in becomes one hull. A stand-in is often exported beside its
 * target rather than under it; if such a target can move, the hulls join the target's own parts, so
 * that they move with it. */
#include "tools/scenec/spatial/convex.h"

#include "runtime/core/base/radix_sort.h"
#include "tools/common/base/name_index.h"
#include "tools/common/model/tags.h"
#include "tools/common/model/world_matrices.h"
#include "tools/scenec/spatial/hull.h"
#include "tools/scenec/spatial/watertight.h"

typedef struct replacer {
    sp_build *build;
    sp_source *source;
    sp_matrix *worlds;
    bool *movable;
    bool *replaced;       /* for each node: a stand-in collides for it */
    sp_name_entry *names; /* sorted */
    sp_name_entry *stems; /* the same without their tags; coarse levels keep theirs */
    uint32_t *hulls;      /* for each of the artist's meshes, the mesh of its hulls plus 1 */
} replacer;

/* ---- Hulls ---- */

static sp_topology weld_parts(sp_arena *arena, const sp_source *source, const sp_source_node *node)
{
    size_t vertex_count = 0;
    size_t triangle_count = 0;
    for (uint32_t i = 0; i < node->part_count; i++) {
        vertex_count += source->meshes.items[node->parts[i].mesh].vertex_count;
        triangle_count += source->meshes.items[node->parts[i].mesh].triangle_count;
    }
    sp_topology topology = sp_topology_make(arena, vertex_count, triangle_count);
    for (uint32_t i = 0; i < node->part_count; i++) {
        const sp_source_mesh *mesh = &source->meshes.items[node->parts[i].mesh];
        for (size_t t = 0; t < mesh->triangle_count; t++) {
            sp_vec3 corners[3];
            for (size_t k = 0; k < 3; k++)
                corners[k] = sp_v3_load(mesh->positions + 3 * (size_t)mesh->indices[3 * t + k]);
            sp_topology_add_triangle(&topology, corners);
        }
    }
    return topology;
}

/* Replaces the topology's triangles with its components' hulls. A flat one keeps its own. */
static sp_source_mesh wrap_components(sp_build *build, const sp_topology *topology,
                                      const char *name)
{
    sp_arena *scratch = &build->scratch;
    uint32_t count = topology->point_count;
    uint32_t *components = sp_topology_components(topology, scratch);
    sp_sort_pair *order = SP_NEW(scratch, sp_sort_pair, 2 * (size_t)count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (sp_sort_pair){components[i], i};
    sp_sort_pairs(order, order + count, count);
    sp_vec3 *points = SP_NEW(scratch, sp_vec3, count);
    for (uint32_t i = 0; i < count; i++)
        points[i] = topology->points[order[i].value];

    SP_LIST(uint32_t) indices = {0};
    bool *is_flat = SP_NEW(scratch, bool, count);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order[end].key == order[first].key)
            end++;
        sp_arena_mark mark = sp_arena_save(scratch);
        sp_hull hull;
        is_flat[order[first].key] = !sp_hull_build(scratch, points + first, end - first, &hull);
        for (size_t i = 0; i < 3 * (size_t)hull.face_count; i++)
            *SP_PUSH(&build->arena, indices) =
                order[first + hull.faces[i / 3].corners[i % 3]].value;
        sp_arena_rewind(scratch, mark);
    }
    size_t hull_index_count = indices.count;
    for (size_t i = 0; i < 3 * (size_t)topology->triangle_count; i++)
        if (is_flat[components[topology->corners[i]]])
            *SP_PUSH(&build->arena, indices) = topology->corners[i];
    if (indices.count > hull_index_count)
        sp_warn(build, "flat-stand-in",
                "a piece of '%s' is flat, so it collides as a sheet; give it some thickness", name);

    return (sp_source_mesh){
        .vertex_count = count,
        .triangle_count = (uint32_t)(indices.count / 3),
        .indices = indices.items,
        .positions = sp_arena_copy(&build->arena, topology->points, count, sizeof(sp_vec3))};
}

/* Leaves the node one part, which is its hulls. Nodes that shared a mesh share its hulls. */
static void wrap_node(replacer *r, sp_source_node *node)
{
    uint32_t original = node->parts[0].mesh;
    uint32_t known = node->part_count == 1 ? r->hulls[original] : 0;
    if (!known) {
        sp_arena_mark mark = sp_arena_save(&r->build->scratch);
        sp_topology topology = weld_parts(&r->build->scratch, r->source, node);
        sp_source_mesh mesh = wrap_components(r->build, &topology, node->name);
        sp_arena_rewind(&r->build->scratch, mark);
        mesh.material = r->source->meshes.items[original].material;
        *SP_PUSH(&r->build->arena, r->source->meshes) = mesh;
        known = (uint32_t)r->source->meshes.count;
        if (node->part_count == 1)
            r->hulls[original] = known;
    }
    node->part_count = 1;
    node->parts[0].mesh = known - 1;
    node->parts[0].flags = SP_DISK_TRAIT_COLLIDE | SP_DISK_TRAIT_CONVEX;
}

/* Moves a stand-in's part to `target`, staying where it is in the world. */
static void attach_to_target(replacer *r, uint32_t stand_in, uint32_t target)
{
    sp_transform from;
    sp_transform to;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            double origin = column == 3 ? r->worlds[target].m[row][3] : 0;
            from.m[row][column] = (float)(r->worlds[stand_in].m[row][column] - origin);
            to.m[row][column] = (float)(r->worlds[target].m[row][column] - origin);
        }
    }
    sp_transform inverse;
    if (!sp_transform_invert(&to, &inverse))
        return;
    sp_transform relative = sp_transform_multiply(&inverse, &from);

    sp_arena *arena = &r->build->arena;
    sp_source_part part = r->source->nodes.items[stand_in].parts[0];
    sp_source_mesh mesh = r->source->meshes.items[part.mesh];
    const sp_source_mesh *old = &r->source->meshes.items[part.mesh];
    mesh.positions = SP_NEW(arena, float, 3 * (size_t)mesh.vertex_count);
    mesh.indices = SP_NEW(arena, uint32_t, 3 * (size_t)mesh.triangle_count);
    for (size_t i = 0; i < mesh.vertex_count; i++)
        sp_v3_store(mesh.positions + 3 * i,
                    sp_transform_point(&relative, sp_v3_load(old->positions + 3 * i)));
    bool mirrored = sp_transform_determinant(&relative) < 0;
    for (size_t i = 0; i < 3 * (size_t)mesh.triangle_count; i++)
        mesh.indices[i] = old->indices[mirrored ? i - i % 3 + (2 - i % 3) : i];
    part.mesh = (uint32_t)r->source->meshes.count;
    *SP_PUSH(arena, r->source->meshes) = mesh;

    sp_source_node *node = &r->source->nodes.items[target];
    sp_source_part *parts = SP_NEW(arena, sp_source_part, (size_t)node->part_count + 1);
    for (uint32_t i = 0; i < node->part_count; i++)
        parts[i] = node->parts[i];
    parts[node->part_count++] = part;
    node->parts = parts;
    r->source->nodes.items[stand_in].part_count = 0;
}

/* ---- Targets ---- */

/* The node called `name`. Of several, as when a file is placed twice, it is the stand-in's parent
 * or sibling, or else the one that comes last before it. */
static uint32_t find_named(const replacer *r, const sp_name_entry *names, const char *name,
                           uint32_t stand_in)
{
    const sp_source_node *nodes = r->source->nodes.items;
    size_t after =
        sp_name_index_rank(names, r->source->nodes.count, (sp_name_entry){name, stand_in});
    uint32_t found = SP_NONE;
    for (size_t i = after ? after - 1 : 0; i <= after && i < r->source->nodes.count; i++) {
        uint32_t node = names[i].index;
        if (strcmp(names[i].name, name) != 0)
            continue;
        if (node == nodes[stand_in].parent || nodes[node].parent == nodes[stand_in].parent)
            return node;
        if (found == SP_NONE)
            found = node;
    }
    return found;
}

/* How many of the first `length` bytes are left without a number that ends them after `mark`. */
static int without_number(const char *name, int length, char mark)
{
    int start = length;
    while (start > 0 && name[start - 1] >= '0' && name[start - 1] <= '9')
        start--;
    return start > 1 && start < length && name[start - 1] == mark ? start - 1 : length;
}

/* UCX_Rock_01.002 stands in for Rock_01.002, Rock.002, Rock_01 or Rock: the first that exists, as
 * it is or with tags such as -dyn or _LOD0. */
static uint32_t find_target(const replacer *r, uint32_t stand_in)
{
    sp_arena *scratch = &r->build->scratch;
    const char *name = r->source->nodes.items[stand_in].name + strlen(sp_tag_spellings[SP_TAG_UCX]);
    const char *stem = sp_name_stem(scratch, name);
    int copy = without_number(stem, (int)strlen(stem), '.');
    int piece = without_number(stem, copy, '_');
    const char *const tries[] = {name, stem,
                                 sp_arena_format(scratch, "%.*s%s", piece, stem, stem + copy),
                                 sp_arena_string(scratch, stem, (size_t)copy),
                                 sp_arena_string(scratch, stem, (size_t)piece)};
    uint32_t found = SP_NONE;
    for (size_t i = 0; i < 2 * SP_LENGTH(tries) && found == SP_NONE; i++)
        found = find_named(r, i % 2 ? r->stems : r->names, tries[i / 2], stand_in);
    return found;
}

static bool is_under(const sp_source *source, uint32_t node, uint32_t ancestor)
{
    while (node != SP_NONE && node > ancestor)
        node = source->nodes.items[node].parent;
    return node == ancestor;
}

static void replace_target(replacer *r, uint32_t stand_in)
{
    const sp_source_node *node = &r->source->nodes.items[stand_in];
    uint32_t target = find_target(r, stand_in);
    if (target == SP_NONE) {
        sp_warn(r->build, "stand-in-target",
                "'%s' is named after no node, so it collides as well as the others; name it UCX_ "
                "and the name of the mesh that it stands in for",
                node->name);
        return;
    }
    r->replaced[target] = true;
    if (r->movable[target] && node->part_count && !is_under(r->source, stand_in, target))
        attach_to_target(r, stand_in, target);
}

/* A target that draws nothing itself is a group, and passes the change on to its children. */
static void stop_replaced_colliding(const replacer *r)
{
    bool *passes_on = SP_NEW(&r->build->scratch, bool, r->source->nodes.count);
    for (size_t i = 0; i < r->source->nodes.count; i++) {
        sp_source_node *node = &r->source->nodes.items[i];
        if (!r->replaced[i] && (node->parent == SP_NONE || !passes_on[node->parent]))
            continue;
        bool is_group = true;
        for (uint32_t k = 0; k < node->part_count; k++) {
            if (node->parts[k].flags & SP_DISK_TRAIT_CONVEX)
                continue;
            node->parts[k].flags &= ~SP_DISK_TRAIT_COLLIDE;
            is_group = false;
        }
        passes_on[i] = is_group || !r->replaced[i];
    }
}

static void index_nodes(replacer *r)
{
    sp_arena *scratch = &r->build->scratch;
    size_t count = r->source->nodes.count;
    r->worlds = sp_source_world_matrices(scratch, r->source);
    r->movable = SP_NEW(scratch, bool, count);
    r->replaced = SP_NEW(scratch, bool, count);
    r->names = SP_NEW(scratch, sp_name_entry, count);
    r->stems = SP_NEW(scratch, sp_name_entry, count);
    r->hulls = SP_NEW(scratch, uint32_t, r->source->meshes.count);
    for (uint32_t i = 0; i < count; i++) {
        const sp_source_node *node = &r->source->nodes.items[i];
        bool is_root = node->parent == SP_NONE;
        r->movable[i] = node->rules.dynamic || node->rules.door || node->rules.is_switch ||
                        (!is_root && r->movable[node->parent]);
        r->names[i] = r->stems[i] = (sp_name_entry){node->name, i};
        if (node->rules.lod_level == 0)
            r->stems[i].name = sp_name_stem(scratch, node->name);
    }
    sp_name_index_sort(r->names, count);
    sp_name_index_sort(r->stems, count);
}

static bool is_stand_in(const sp_source_node *node)
{
    return node->rules.convex && !node->rules.skip;
}

sp_result sp_convex_replace(sp_build *build, sp_source *source)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    replacer r = {.build = build, .source = source};
    for (uint32_t i = 0; i < source->nodes.count; i++) {
        sp_source_node *node = &source->nodes.items[i];
        if (!is_stand_in(node))
            continue;
        if (!r.names)
            index_nodes(&r);
        uint32_t kept = 0;
        for (uint32_t k = 0; k < node->part_count; k++)
            if (node->parts[k].flags & SP_DISK_TRAIT_COLLIDE)
                node->parts[kept++] = node->parts[k];
        node->part_count = kept;
        if (kept)
            wrap_node(&r, node);
    }
    for (uint32_t i = 0; r.names && i < source->nodes.count; i++)
        if (is_stand_in(&source->nodes.items[i]) &&
            sp_name_tags(source->nodes.items[i].name).has[SP_TAG_UCX])
            replace_target(&r, i);
    if (r.names)
        stop_replaced_colliding(&r);
    sp_arena_rewind(&build->scratch, mark);
    return SP_DONE;
}
