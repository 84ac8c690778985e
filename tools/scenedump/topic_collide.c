/* The BVH's statistics, and the questions `ray`, `closest` and `sweep`. */
#include "runtime/core/collide/bvh.h"
#include "runtime/core/collide/query.h"
#include "scenepack/material.h"
#include "tools/scenedump/question_world.h"

/* ---- Statistics ---- */

typedef struct bvh_facts {
    uint64_t size;
    uint64_t children; /* in use, in all nodes */
    uint32_t nodes;
    uint32_t leaves; /* of triangles */
    uint32_t triangles;
    uint32_t references; /* to triangles from leaves: more than them, where some are split */
    uint32_t depth;      /* the most nodes on the way to a leaf, within one tree */
} bvh_facts;

static uint32_t tree_depth(const sp_bvh *bvh, const sp_disk_bvh_tree *tree)
{
    struct {
        uint32_t link, depth;
    } stack[SP_BVH_STACK] = {{tree->root, 1}};
    uint32_t deepest = 0;
    for (uint32_t height = 1; height > 0;) {
        uint32_t link = stack[--height].link;
        uint32_t depth = stack[height].depth;
        if (link & SP_DISK_BVH_LEAF)
            continue;
        deepest = sp_max_u32(deepest, depth);
        for (uint32_t i = 0; i < SP_DISK_BVH_WIDTH; i++) {
            stack[height].link = bvh->nodes[link].links[i];
            stack[height++].depth = depth + 1;
        }
    }
    return deepest;
}

static bvh_facts measure(const sp_pack *pack)
{
    const sp_bvh bvh = sp_bvh_of(pack);
    bvh_facts facts = {.triangles = bvh.tree_count ? SP_COUNT(pack, TRIANGLES) : 0};
#define ADD_SIZE(name, kind, record, stage)                                                        \
    facts.size += SP_COUNT(pack, name) * (uint64_t)sizeof(record);
    SP_BVH_SECTIONS(ADD_SIZE)
#undef ADD_SIZE
    for (uint32_t i = 0; i < bvh.tree_count; i++) {
        const sp_disk_bvh_tree *tree = &bvh.trees[i];
        facts.depth = sp_max_u32(facts.depth, tree_depth(&bvh, tree));
        for (uint32_t end = facts.nodes + tree->node_count; facts.nodes < end; facts.nodes++) {
            for (uint32_t child = 0; child < SP_DISK_BVH_WIDTH; child++) {
                uint32_t link = bvh.nodes[facts.nodes].links[child];
                facts.children += link != SP_DISK_NONE;
                sp_leaf leaf;
                if (link != SP_DISK_NONE && (link & SP_DISK_BVH_LEAF) &&
                    i < SP_COUNT(pack, MESHES) && sp_leaf_open(pack, link, &leaf)) {
                    facts.leaves++;
                    facts.references += leaf.count;
                }
            }
        }
    }
    return facts;
}

static const char *ray_path(const sp_pack *pack)
{
    if (pack->private_features & SP_FEATURE_AVX2)
        return "avx2";
    return pack->private_features & SP_FEATURE_SIMD4 ? "simd4" : "scalar";
}

static void summarize(sp_dump *dump)
{
    bvh_facts facts = measure(dump->pack);
    if (facts.triangles == 0)
        return;
    sp_dump_line(dump, "bvh", "%u nodes of %.1f children, %u leaves of %.1f triangles, depth %u",
                 facts.nodes, (double)facts.children / facts.nodes, facts.leaves,
                 (double)facts.references / facts.leaves, facts.depth);
    if (facts.references > facts.triangles)
        sp_dump_line(dump, "", "spatial splits put a triangle in %.2f leaves on average",
                     (double)facts.references / facts.triangles);
    sp_dump_line(dump, "", "%s, %.1f bytes a triangle; rays take the %s path here",
                 sp_dump_size(dump, facts.size), (double)facts.size / facts.triangles,
                 ray_path(dump->pack));
}

static void describe(sp_dump *dump, cJSON *all_facts)
{
    bvh_facts facts = measure(dump->pack);
    cJSON *bvh = cJSON_AddObjectToObject(all_facts, "bvh");
    cJSON_AddNumberToObject(bvh, "nodes", facts.nodes);
    cJSON_AddNumberToObject(bvh, "leaves", facts.leaves);
    cJSON_AddNumberToObject(bvh, "triangles", facts.triangles);
    cJSON_AddNumberToObject(bvh, "references", facts.references);
    cJSON_AddNumberToObject(bvh, "depth", facts.depth);
    cJSON_AddNumberToObject(bvh, "bytes", (double)facts.size);
}

/* ---- Questions ---- */

static sp_result read_limit(sp_dump *dump, const cJSON *question, float *limit)
{
    *limit = INFINITY;
    if (sp_question_has(question, "max"))
        SP_TRY(sp_question_length(dump, question, "max", limit));
    *limit = sp_max(*limit, FLT_MIN); /* a world takes 0 for a limit that was forgotten */
    return SP_DONE;
}

/* Where a hit is and what it is on. */
static void add_place(sp_dump *dump, const sp_hit *hit, cJSON *answer)
{
    sp_material material;
    sp_json_add_point(dump->info.origin, answer, "position", hit->position);
    sp_answer_add_node(dump, hit->placement, hit->node, answer);
    if (sp_material_get(sp_question_pack(dump, hit->placement), hit->material, &material) == SP_OK)
        sp_json_add_name(answer, "material", material.name);
    sp_json_add_name(answer, "surface", hit->surface);
}

static void add_hit(sp_dump *dump, const sp_hit *hit, cJSON *answer)
{
    cJSON_AddBoolToObject(answer, "hit", hit->triangle != SP_NONE);
    if (hit->triangle == SP_NONE)
        return;
    sp_json_add_float(answer, "distance", hit->distance);
    sp_json_add_vector(answer, "normal", hit->normal);
    cJSON_AddBoolToObject(answer, "back", hit->back);
    add_place(dump, hit, answer);
}

static sp_result answer_ray(sp_dump *dump, const cJSON *question, cJSON *answer)
{
    sp_ray ray = {0};
    SP_TRY(sp_question_point(dump, question, "origin", &ray.origin));
    SP_TRY(sp_question_direction(dump, question, "direction", &ray.direction));
    SP_TRY(read_limit(dump, question, &ray.max_distance));
    sp_hit hit;
    SP_TRY(sp_dump_check(dump, sp_world_raycast(dump->world, &ray, NULL, &hit)));
    add_hit(dump, &hit, answer);
    return SP_DONE;
}

static sp_result answer_closest(sp_dump *dump, const cJSON *question, cJSON *answer)
{
    sp_vec3 point;
    float limit;
    SP_TRY(sp_question_point(dump, question, "point", &point));
    SP_TRY(read_limit(dump, question, &limit));
    sp_hit hit;
    SP_TRY(sp_dump_check(dump, sp_world_closest_point(dump->world, point, limit, NULL, &hit)));
    add_hit(dump, &hit, answer);
    return SP_DONE;
}

static sp_result answer_sweep(sp_dump *dump, const cJSON *question, cJSON *answer)
{
    sp_vec3 a;
    sp_vec3 b;
    sp_vec3 move;
    float radius;
    SP_TRY(sp_question_point(dump, question, "a", &a));
    SP_TRY(sp_question_point(dump, question, "b", &b));
    SP_TRY(sp_question_length(dump, question, "radius", &radius));
    SP_TRY(sp_question_vector(dump, question, "move", &move));
    sp_shape capsule = sp_shape_capsule(a, b, radius);
    sp_contact contact;
    SP_TRY(sp_dump_check(dump, sp_world_sweep(dump->world, &capsule, move, NULL, &contact)));
    cJSON_AddBoolToObject(answer, "hit", contact.hit.triangle != SP_NONE);
    sp_json_add_float(answer, "fraction", contact.fraction);
    if (contact.hit.triangle == SP_NONE)
        return SP_DONE;
    sp_json_add_vector(answer, "normal", contact.normal);
    if (contact.depth > 0)
        sp_json_add_float(answer, "depth", contact.depth);
    add_place(dump, &contact.hit, answer);
    return SP_DONE;
}

static const sp_question questions[] = {{"ray", "origin direction max", answer_ray},
                                        {"closest", "point max", answer_closest},
                                        {"sweep", "a b radius move", answer_sweep},
                                        {0}};

const sp_topic sp_topic_collide = {summarize, describe, questions};
