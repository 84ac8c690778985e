/* Every kind of tree in a pack, made by hand to go round, to run too deep, or to share children so
 * that a naive walk takes 2^60 steps. Verification refuses them, and without it every call ends. */
#include "tests/golden/api_walk.h"
#include "tests/support/scene.h"

#include <unistd.h>

enum { TOO_DEEP = 3000, DEEP_BUT_ALLOWED = 60, HANG_SECONDS = 120 };

typedef struct fixture {
    sp_pack mapped, pack;
    sp_arena arena;
} fixture;

static const sp_disk_box everywhere = {{-99, -99, -99}, {99, 99, 99}};

static int open_house(void **state)
{
    fixture *f = *state = test_calloc(1, sizeof *f);
    alarm(HANG_SECONDS);
    sp_status status = sp_pack_map(&f->mapped, "tests/golden/house.spk");
    f->pack = f->mapped;
    f->pack.private_bytes = NULL; /* so that verification skips the checksums */
    return status == SP_OK && sp_pack_verify(&f->pack, NULL) == SP_OK ? 0 : -1;
}

static int close_house(void **state)
{
    fixture *f = *state;
    sp_arena_free(&f->arena);
    sp_pack_unmap(&f->mapped);
    test_free(f);
    return 0;
}

/* Gives a section `count` records that may be changed: the original ones, over and over. */
static void *rewrite(fixture *f, uint32_t kind, uint32_t count)
{
    size_t stride = sp_section_stride(kind);
    char *records = sp_arena_alloc(&f->arena, count, stride);
    for (uint32_t i = 0; i < count; i++)
        memcpy(records + i * stride,
               sp_pack_record(&f->mapped, kind, i % f->mapped.private_count[kind], stride), stride);
    f->pack.private_data[kind] = records;
    f->pack.private_count[kind] = count;
    return records;
}
#define REWRITE(f, name, count) ((sp_record_##name *)rewrite(f, SP_SECTION_##name, count))
#define EDIT(f, name) REWRITE(f, name, SP_COUNT(&(f)->mapped, name))

/* Returns how many calls reported the damage. */
static uint32_t survive(const fixture *f)
{
    api_walk t = {.pack = &f->pack, .rounds = 4};
    api_walk_run(&t);
    return t.corrupt_count;
}

static uint32_t refuse_and_survive(const fixture *f)
{
    assert_int_equal(sp_pack_verify(&f->pack, NULL), SP_ERR_CORRUPT);
    return survive(f);
}

/* Every child of a node is the next node. The last one's are the first node, or else leaves. */
typedef struct ladder {
    uint32_t length;
    bool round;
} ladder;

static const ladder ladders[] = {
    {1, true}, {3, true}, {DEEP_BUT_ALLOWED, false}, {TOO_DEEP, false}};

static uint32_t next_rung(ladder shape, uint32_t index, uint32_t end)
{
    return index + 1 < shape.length ? index + 1 : shape.round ? 0 : end;
}

static void bvh_ladders_are_refused(void **state)
{
    fixture *f = *state;
    sp_disk_bvh_tree *trees = EDIT(f, BVH_TREES);
    for (const ladder *shape = ladders; shape < ladders + SP_LENGTH(ladders); shape++) {
        for (uint32_t i = 0; i < SP_COUNT(&f->pack, BVH_TREES); i++)
            trees[i] = (sp_disk_bvh_tree){everywhere, 0, shape->length};
        sp_disk_bvh_node *nodes = REWRITE(f, BVH_NODES, shape->length);
        for (uint32_t i = 0; i < shape->length; i++)
            for (uint32_t child = 0; child < SP_DISK_BVH_WIDTH; child++) {
                for (int axis = 0; axis < 3; axis++) {
                    nodes[i].bounds[axis][0][child] = everywhere.low[axis];
                    nodes[i].bounds[axis][1][child] = everywhere.high[axis];
                }
                nodes[i].links[child] = next_rung(*shape, i, SP_DISK_BVH_LEAF | 1);
                nodes[i].traits[child] = ~0u;
            }
        assert_true(refuse_and_survive(f) > 0);
    }
}

static void solid_bsp_ladders_are_refused_or_given_up_on(void **state)
{
    fixture *f = *state;
    sp_disk_object *objects = EDIT(f, OBJECTS);
    for (uint32_t i = 0; i < SP_COUNT(&f->pack, OBJECTS); i++)
        objects[i].solid_root = 0;
    for (const ladder *shape = ladders; shape < ladders + SP_LENGTH(ladders); shape++) {
        sp_disk_solid_node *nodes = REWRITE(f, SOLID_NODES, shape->length);
        for (uint32_t i = 0; i < shape->length; i++)
            nodes[i].child[0] = nodes[i].child[1] = next_rung(*shape, i, SP_DISK_SOLID_INSIDE);
        /* Any forward links will do here: a walk that gives up counts crossings instead. */
        if (shape->round)
            refuse_and_survive(f);
        else
            assert_int_equal(survive(f), 0);
    }
}

static void sorted_bsp_ladders_are_refused(void **state)
{
    fixture *f = *state;
    sp_disk_sorted_tree *trees = EDIT(f, SORTED_TREES);
    for (const ladder *shape = ladders; shape < ladders + SP_LENGTH(ladders); shape++) {
        for (uint32_t i = 0; i < SP_COUNT(&f->pack, SORTED_TREES); i++)
            trees[i] = (sp_disk_sorted_tree){0, shape->length};
        sp_disk_sorted_node *nodes = REWRITE(f, SORTED_NODES, shape->length);
        for (uint32_t i = 0; i < shape->length; i++) {
            nodes[i].bounds = everywhere;
            nodes[i].child[0] = nodes[i].child[1] = next_rung(*shape, i, SP_NONE);
        }
        refuse_and_survive(f);
    }
}

static void visibility_tree_ladders_are_refused(void **state)
{
    fixture *f = *state;
    sp_disk_vis_grid *grid = EDIT(f, VIS_GRID);
    grid->root = 0;
    for (const ladder *shape = ladders; shape < ladders + SP_LENGTH(ladders); shape++) {
        grid->depth = shape->round ? SP_DISK_VIS_MAX_DEPTH : shape->length;
        sp_disk_vis_node *nodes = REWRITE(f, VIS_NODES, shape->length);
        for (uint32_t i = 0; i < shape->length; i++)
            for (size_t child = 0; child < SP_LENGTH(nodes->children); child++)
                nodes[i].children[child] = next_rung(*shape, i, SP_DISK_VIS_LEAF);
        refuse_and_survive(f);
    }
}

/* A subtree ends before it starts, where it starts, or holds all the rest. */
static void backward_and_too_deep_octrees_are_refused(void **state)
{
    fixture *f = *state;
    const uint32_t kinds[] = {SP_SECTION_OCTREE, SP_SECTION_SOLID_OCTREE};
    for (uint32_t trial = 0; trial < 3 * SP_LENGTH(kinds); trial++) {
        sp_pack sound = f->pack;
        sp_disk_octree_node *nodes = rewrite(f, kinds[trial / 3], TOO_DEEP);
        for (uint32_t i = 0; i < TOO_DEEP; i++) {
            const uint32_t ends[3] = {0, i, TOO_DEEP};
            nodes[i].end = i > 0 ? ends[trial % 3] : TOO_DEEP;
            if (ends[trial % 3] == TOO_DEEP)
                nodes[i].bounds = everywhere;
        }
        refuse_and_survive(f);
        f->pack = sound;
    }
}

static void no_node_is_its_own_ancestor(void **state)
{
    fixture *f = *state;
    uint32_t count = SP_COUNT(&f->pack, NODES);
    for (uint32_t trial = 0; trial < 3 * 4; trial++) {
        sp_disk_node *nodes = EDIT(f, NODES);
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t parents[3] = {i, (i + 1) % count, (i + count - 1) % count};
            const uint32_t ends[4] = {0, i, count, nodes[i].end};
            nodes[i].parent = parents[trial % 3];
            nodes[i].end = ends[trial / 3];
            nodes[i].flags |= SP_DISK_NODE_MOVABLE;
        }
        refuse_and_survive(f);
    }
}

static void no_vertex_splits_from_itself(void **state)
{
    fixture *f = *state;
    uint32_t count = SP_COUNT(&f->pack, PROGRESSIVE_PARENTS);
    uint32_t *parents = EDIT(f, PROGRESSIVE_PARENTS);
    for (uint32_t hop = 0; hop < 2; hop++) {
        for (uint32_t i = 0; i < count; i++)
            parents[i] = SP_ARRAY(&f->pack, PROGRESSIVE_MESHES)->first_vertex + (i ^ hop);
        refuse_and_survive(f);
    }
}

static void a_probe_lattice_of_too_many_levels_is_refused(void **state)
{
    fixture *f = *state;
    EDIT(f, PROBE_LATTICE)->level_count = TOO_DEEP;
    refuse_and_survive(f);
}

/* The terrain's quadtree has no links: its depth follows from the size of the map. */
static void a_terrain_deeper_than_its_nodes_is_refused(void **state)
{
    fixture *f = *state;
    sp_pack_unmap(&f->mapped);
    assert_int_equal(sp_pack_map(&f->mapped, "tests/golden/hills.spk"), SP_OK);
    f->pack = f->mapped;
    f->pack.private_bytes = NULL;
    const uint32_t widths[] = {SP_DISK_MAX_TERRAIN_SIDE, 4 * SP_DISK_MAX_TERRAIN_SIDE};
    for (size_t i = 0; i < SP_LENGTH(widths); i++) {
        sp_disk_terrain *terrain = EDIT(f, TERRAIN);
        terrain->columns = widths[i];
        terrain->rows = 2;
        REWRITE(f, TERRAIN_HEIGHTS, 2 * widths[i]);
        assert_true(refuse_and_survive(f) > 0);
    }
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, open_house, close_house)
    const struct CMUnitTest tests[] = {
        TEST(bvh_ladders_are_refused),
        TEST(solid_bsp_ladders_are_refused_or_given_up_on),
        TEST(sorted_bsp_ladders_are_refused),
        TEST(visibility_tree_ladders_are_refused),
        TEST(backward_and_too_deep_octrees_are_refused),
        TEST(no_node_is_its_own_ancestor),
        TEST(no_vertex_splits_from_itself),
        TEST(a_probe_lattice_of_too_many_levels_is_refused),
        TEST(a_terrain_deeper_than_its_nodes_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
