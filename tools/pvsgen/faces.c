/* Expands instances into faces, within a budget.
 *
 * Instances can multiply a few triangles into millions. When there are too many, the items with the
 * finest triangles, which are props rather than walls, are each replaced by a box that can be seen
 * but hides nothing. */
#include "tools/pvsgen/faces.h"

#include "runtime/core/vis/vis.h"

/* Faces beyond one for each stored triangle. */
#define EXTRA_FACE_BUDGET 1500000u

/* Items are ranked by the binary exponent of their triangles' mean area, offset by half of this. */
#define GRADE_COUNT 128

static int grade_of(const sp_item *item)
{
    sp_vec3 extent = sp_box_extent(item->bounds);
    float area = extent.x * extent.y + extent.y * extent.z + extent.z * extent.x;
    int exponent = 0;
    (void)frexpf(sp_clamp(area / (float)item->triangle_count, 1e-18f, 1e18f), &exponent);
    return exponent + GRADE_COUNT / 2;
}

/* The lowest grade whose items keep their triangles. */
static int finest_grade(const sp_pack *pack, const sp_vis_faces *faces)
{
    uint64_t counts[GRADE_COUNT] = {0};
    for (uint32_t i = 0; i < faces->item_count; i++)
        if (faces->items[i].triangle_count > 0)
            counts[grade_of(&faces->items[i])] += faces->items[i].triangle_count;
    uint64_t budget = (uint64_t)SP_COUNT(pack, TRIANGLES) + EXTRA_FACE_BUDGET;
    int grade = GRADE_COUNT;
    for (; grade > 0 && counts[grade - 1] <= budget; grade--)
        budget -= counts[grade - 1];
    return grade;
}

static void add_face(sp_arena *arena, sp_vis_faces *faces, const sp_vis_face *face)
{
    *SP_PUSH(arena, faces->list) = *face;
    faces->bounds = sp_box_union(faces->bounds, sp_triangle_box(face->corners));
    faces->blocker_count += face->flags & SP_VIS_FACE_BLOCKS;
}

/* Adds the triangles that have the trait `needed`. */
static void add_clusters(const sp_pack *pack, const sp_item *source, uint32_t needed,
                         sp_vis_face face, sp_arena *arena, sp_vis_faces *faces)
{
    const sp_disk_instance *placed = &SP_ARRAY(pack, INSTANCES)[source->instance];
    sp_transform transform = sp_transform_load(placed->transform);
    bool mirrored = placed->flags & SP_DISK_INSTANCE_MIRRORED;
    for (uint32_t i = source->first_cluster; i < source->first_cluster + source->cluster_count;
         i++) {
        const sp_disk_cluster *cluster = &SP_ARRAY(pack, CLUSTERS)[i];
        uint32_t traits = SP_ARRAY(pack, TRAITS)[cluster->traits].flags;
        face.flags = (traits & SP_DISK_TRAIT_OCCLUDE ? SP_VIS_FACE_BLOCKS : 0) |
                     (traits & SP_DISK_TRAIT_TWO_SIDED ? SP_VIS_FACE_TWO_SIDED : 0);
        for (uint32_t k = 0; k < cluster->triangle_count && (traits & needed); k++) {
            sp_vec3 local[3] = {{0}};
            sp_pack_triangle_corners(pack, cluster->first_triangle + k, local);
            for (int c = 0; c < 3; c++)
                face.corners[mirrored ? 2 - c : c] = sp_transform_point(&transform, local[c]);
            add_face(arena, faces, &face);
        }
    }
}

/* A door that does not fit in the budget is left out, and so never closes. */
static void add_doors(const sp_pack *pack, sp_arena *arena, sp_vis_faces *faces)
{
    uint32_t budget = EXTRA_FACE_BUDGET;
    for (uint32_t i = 1; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *placed = &SP_ARRAY(pack, INSTANCES)[i];
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[placed->mesh];
        if (placed->door == SP_DISK_NONE || placed->lod_level > 0 ||
            (placed->flags & SP_DISK_INSTANCE_OFF) || mesh->triangle_count > budget)
            continue;
        budget -= mesh->triangle_count;
        sp_item whole = {.instance = i,
                         .first_cluster = mesh->first_cluster,
                         .cluster_count = mesh->cluster_count};
        add_clusters(pack, &whole, SP_DISK_TRAIT_OCCLUDE,
                     (sp_vis_face){.item = SP_NONE, .door = placed->door}, arena, faces);
    }
}

void sp_vis_faces_gather(const sp_pack *pack, sp_arena *arena, sp_vis_faces *faces)
{
    *faces = (sp_vis_faces){.items = sp_items_gather(pack, arena),
                            .item_count = sp_pack_item_count(pack),
                            .bounds = sp_box_empty(),
                            .effort = 1};
    int finest = finest_grade(pack, faces);
    for (uint32_t i = 0; i < faces->item_count; i++) {
        const sp_item *item = &faces->items[i];
        if (item->triangle_count == 0)
            continue;
        faces->drawn_item_count++;
        sp_vis_face face = {
            {item->bounds.low, item->bounds.high, item->bounds.high}, i, SP_NONE, SP_VIS_FACE_BOX};
        if (grade_of(item) >= finest)
            add_clusters(pack, item, SP_DISK_TRAIT_DRAW, face, arena, faces);
        else
            add_face(arena, faces, &face);
    }
    add_doors(pack, arena, faces);
}

sp_query_options sp_blocker_query(const sp_state *state, uint32_t flags)
{
    sp_query_options options = sp_query_defaults();
    options.flags = flags | SP_QUERY_BRIEF;
    options.traits = SP_TRAIT_OCCLUDE;
    options.state = state;
    return options;
}

uint32_t sp_item_of_hit(const sp_pack *pack, const sp_hit *hit)
{
    const sp_disk_instance *placed = SP_AT(pack, INSTANCES, hit->instance);
    const sp_disk_triangle *triangle = SP_AT(pack, TRIANGLES, hit->triangle);
    if (!placed || !triangle || !sp_instance_is_still(placed))
        return SP_NONE;
    return sp_item_of_cluster(placed, hit->instance, &SP_ARRAY(pack, MESHES)[placed->mesh],
                              triangle->cluster, &SP_ARRAY(pack, CLUSTERS)[triangle->cluster]);
}

void **sp_memory_for_workers(const sp_build *build, size_t size, sp_arena *arena)
{
    uint32_t count = sp_jobs_worker_count(build);
    void **blocks = SP_NEW(arena, void *, count);
    for (uint32_t i = 0; i < count; i++)
        blocks[i] = sp_arena_alloc(arena, size, 1);
    return blocks;
}
