/* Statistics of the octree, the solids, and the sorted and volume trees; the questions `inside`,
 * `near` and `pairs`. */
#include "runtime/core/base/vec.h"
#include "scenepack/spatial.h"
#include "tools/common/base/text.h"
#include "tools/scenedump/question_tiles.h"
#include "tools/scenedump/question_world.h"

/* ---- Statistics ---- */

typedef struct tree_facts {
    uint32_t octree_leaves, octree_depth;
    uint32_t solids, solid_trees;
    uint32_t sorted_trees, sorted_depth;
    uint32_t blended;  /* triangles before they were split */
    uint32_t unsorted; /* triangles in leaves where the budget ran out */
    uint32_t volume_trees[SP_DISK_VOLUME_KINDS];
} tree_facts;

static void measure_octree(const sp_pack *pack, tree_facts *facts)
{
    uint32_t ends[SP_DISK_MAX_OCTREE_DEPTH + 1] = {SP_NONE};
    uint32_t depth = 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, OCTREE); i++) {
        while (i >= ends[depth])
            depth--;
        facts->octree_depth = sp_max_u32(facts->octree_depth, depth);
        ends[++depth] = SP_ARRAY(pack, OCTREE)[i].end;
        facts->octree_leaves += ends[depth] == i + 1;
    }
}

static void measure_sorted(sp_dump *dump, tree_facts *facts)
{
    const sp_pack *pack = dump->pack;
    uint32_t count = SP_COUNT(pack, SORTED_NODES);
    uint32_t *depths = SP_NEW(&dump->build->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const sp_disk_sorted_node *node = &SP_ARRAY(pack, SORTED_NODES)[i];
        facts->sorted_trees += depths[i] == 0;
        facts->sorted_depth = sp_max_u32(facts->sorted_depth, depths[i]);
        for (int side = 0; side < 2; side++)
            if (node->child[side] < count)
                depths[node->child[side]] = depths[i] + 1;
        for (uint32_t k = 0; k < node->run_count && sp_v3_length(sp_v3_load(node->plane)) == 0; k++)
            facts->unsorted += SP_ARRAY(pack, SORTED_RUNS)[node->first_run + k].triangle_count;
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, SPANS); i++) {
        const sp_disk_span *span = &SP_ARRAY(pack, SPANS)[i];
        uint32_t flags = SP_ARRAY(pack, TRAITS)[span->traits].flags;
        if ((flags & SP_DISK_TRAIT_BLENDED) && (flags & SP_DISK_TRAIT_DRAW))
            facts->blended += span->triangle_count;
    }
}

static tree_facts measure(sp_dump *dump)
{
    tree_facts facts = {0};
    measure_octree(dump->pack, &facts);
    measure_sorted(dump, &facts);
    for (uint32_t i = 0; i < SP_COUNT(dump->pack, OBJECTS); i++) {
        facts.solids += SP_ARRAY(dump->pack, OBJECTS)[i].seed_count > 0;
        facts.solid_trees += SP_ARRAY(dump->pack, OBJECTS)[i].solid_root != SP_NONE;
    }
    for (uint32_t i = 0; i < SP_COUNT(dump->pack, VOLUME_TREES); i++)
        facts.volume_trees[SP_ARRAY(dump->pack, VOLUME_TREES)[i].kind]++;
    return facts;
}

static void summarize(sp_dump *dump)
{
    const sp_pack *pack = dump->pack;
    if (SP_COUNT(pack, OCTREE) == 0)
        return;
    tree_facts facts = measure(dump);
    sp_dump_line(dump, "octree", "%u nodes, %u leaves, depth %u; %u clusters and instances",
                 SP_COUNT(pack, OCTREE), facts.octree_leaves, facts.octree_depth,
                 SP_COUNT(pack, OCTREE_ENTRIES));
    sp_dump_line(dump, "solids", "%u of %u objects are closed; %u have BSP trees, with %u nodes",
                 facts.solids, SP_COUNT(pack, OBJECTS), facts.solid_trees,
                 SP_COUNT(pack, SOLID_NODES));
    if (SP_COUNT(pack, VOLUME_TREES))
        sp_dump_line(dump, "volume trees", "%u of spheres, %u of oriented boxes, %u of k-DOPs; %s",
                     facts.volume_trees[SP_DISK_VOLUME_SPHERE],
                     facts.volume_trees[SP_DISK_VOLUME_OBB],
                     facts.volume_trees[SP_DISK_VOLUME_KDOP],
                     sp_dump_size(dump, SP_COUNT(pack, TREE_VOLUMES) * (uint64_t)sizeof(float)));
    if (facts.sorted_trees)
        sp_dump_line(dump, "blend order",
                     "%u triangles cut into %u, %u left unsorted; %u BSP nodes, depth %u",
                     facts.blended, SP_COUNT(pack, SORTED_CORNERS), facts.unsorted,
                     SP_COUNT(pack, SORTED_NODES), facts.sorted_depth);
}

static void describe(sp_dump *dump, cJSON *all_facts)
{
    const sp_pack *pack = dump->pack;
    tree_facts facts = measure(dump);
    cJSON *octree = cJSON_AddObjectToObject(all_facts, "octree");
    cJSON_AddNumberToObject(octree, "nodes", SP_COUNT(pack, OCTREE));
    cJSON_AddNumberToObject(octree, "leaves", facts.octree_leaves);
    cJSON_AddNumberToObject(octree, "depth", facts.octree_depth);
    cJSON_AddNumberToObject(octree, "entries", SP_COUNT(pack, OCTREE_ENTRIES));

    cJSON *solids = cJSON_AddObjectToObject(all_facts, "solids");
    cJSON_AddNumberToObject(solids, "objects", SP_COUNT(pack, OBJECTS));
    cJSON_AddNumberToObject(solids, "closed", facts.solids);
    cJSON_AddNumberToObject(solids, "trees", facts.solid_trees);
    cJSON_AddNumberToObject(solids, "nodes", SP_COUNT(pack, SOLID_NODES));

    cJSON *volumes = cJSON_AddObjectToObject(all_facts, "volume_trees");
    cJSON_AddNumberToObject(volumes, "sphere", facts.volume_trees[SP_DISK_VOLUME_SPHERE]);
    cJSON_AddNumberToObject(volumes, "obb", facts.volume_trees[SP_DISK_VOLUME_OBB]);
    cJSON_AddNumberToObject(volumes, "kdop", facts.volume_trees[SP_DISK_VOLUME_KDOP]);

    cJSON *order = cJSON_AddObjectToObject(all_facts, "blend_order");
    cJSON_AddNumberToObject(order, "trees", facts.sorted_trees);
    cJSON_AddNumberToObject(order, "nodes", SP_COUNT(pack, SORTED_NODES));
    cJSON_AddNumberToObject(order, "depth", facts.sorted_depth);
    cJSON_AddNumberToObject(order, "source_triangles", facts.blended);
    cJSON_AddNumberToObject(order, "triangles", SP_COUNT(pack, SORTED_CORNERS));
    cJSON_AddNumberToObject(order, "unsorted", facts.unsorted);
}

/* ---- Questions ---- */

static sp_result answer_inside(sp_dump *dump, const cJSON *question, cJSON *answer)
{
    sp_vec3 point;
    SP_TRY(sp_question_point(dump, question, "point", &point));
    sp_placement_id placement;
    uint32_t index;
    SP_TRY(sp_dump_check(dump, sp_world_solid_at(dump->world, point, NULL, &placement, &index)));
    cJSON_AddBoolToObject(answer, "inside", index != SP_NONE);
    if (index != SP_NONE)
        sp_answer_add_node(dump, placement, index, answer);
    return SP_DONE;
}

static sp_result answer_near(sp_dump *dump, const cJSON *question, cJSON *answer)
{
    sp_vec3 point;
    float radius;
    SP_TRY(sp_question_point(dump, question, "point", &point));
    SP_TRY(sp_question_length(dump, question, "radius", &radius));
    uint32_t count;
    sp_status status = sp_world_range_sphere(dump->world, point, radius, NULL, NULL, 0, &count);
    SP_TRY(sp_dump_check(dump, status == SP_ERR_FULL ? SP_OK : status));
    cJSON_AddNumberToObject(answer, "triangles", count);
    return SP_DONE;
}

/* Finds the first node with triangles that has the name under `key`, in whichever level has one. */
static sp_result find_mesh_node(sp_dump *dump, const cJSON *question, const char *key,
                                const sp_question_level **level, uint32_t *node)
{
    sp_arena *scratch = &dump->build->scratch;
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(question, key));
    if (!name)
        return sp_question_fail(dump, "give '%s' as the name of a node", key);
    sp_names names = {0};
    for (size_t i = 0; i < dump->levels.count; i++) {
        *level = dump->levels.items[i];
        const sp_pack *pack = (*level)->pack;
        for (*node = 0; *node < SP_COUNT(pack, NODES); ++*node) {
            const sp_disk_node *record = &SP_ARRAY(pack, NODES)[*node];
            if (record->instance == SP_NONE)
                continue;
            *SP_PUSH(scratch, names) = sp_pack_string(pack, record->name);
            if (strcmp(names.items[names.count - 1], name) == 0)
                return SP_DONE;
        }
    }
    if (sp_question_tiles_are_missing(dump))
        return SP_CANCELLED;
    return sp_question_fail(
        dump, "no node with triangles is called '%s'; %s", name,
        sp_text_remedy(scratch, name, names.items, names.count, "--json lists the nodes"));
}

static sp_result answer_pairs(sp_dump *dump, const cJSON *question, cJSON *answer)
{
    const sp_question_level *levels[2] = {NULL, NULL};
    uint32_t nodes[2] = {0, 0};
    SP_TRY(find_mesh_node(dump, question, "a", &levels[0], &nodes[0]));
    SP_TRY(find_mesh_node(dump, question, "b", &levels[1], &nodes[1]));
    if (!levels[0] || levels[0] != levels[1] || nodes[0] == nodes[1])
        return sp_question_fail(dump,
                                "give 'a' and 'b' as two different nodes of one pack or tile");
    sp_query_options options = sp_query_defaults();
    options.state = levels[0]->state;
    uint32_t count;
    sp_status status =
        sp_mesh_pairs(levels[0]->pack, nodes[0], nodes[1], &options, NULL, 0, &count);
    SP_TRY(sp_dump_check(dump, status == SP_ERR_FULL ? SP_OK : status));
    cJSON_AddNumberToObject(answer, "pairs", count);
    return SP_DONE;
}

static const sp_question questions[] = {{"inside", "point", answer_inside},
                                        {"near", "point radius", answer_near},
                                        {"pairs", "a b", answer_pairs},
                                        {0}};

const sp_topic sp_topic_spatial = {summarize, describe, questions};
