/* Systematic sampling of clusters, and then of their triangles by area.
 *
 * Half of the points go by area, and half by the root of each cluster's area. The second half
 * favours what is small or finely modelled, such as a tap, which is looked at more than its area
 * says. */
#include "tools/scenec/reflection/demand.h"

#include "tools/common/geometry/surfaces.h"
#include "tools/common/geometry/warps.h"

/* The cosine of the steepest slope that counts as a floor. */
#define FLOOR_COSINE 0.7f
/* What a square metre of matte floor counts for, since something may or may not come to be there.
 */
#define FLOOR_INTEREST 0.25f

typedef struct placed_cluster {
    uint32_t instance, cluster;
    float area; /* that counts, times its interest */
} placed_cluster;

typedef struct sampler {
    const sp_pack *pack;
    bool wants_floors;
    bool *glossy; /* for each traits record */
    SP_LIST(placed_cluster) clusters;
    sp_random random;
} sampler;

/* The surroundings of a tile have no bounds, and are served by their own tiles. */
static bool is_served(const sp_disk_instance *instance)
{
    return instance->lod_level == 0 && !sp_box_is_empty(sp_box_load(&instance->bounds));
}

static bool has_glossy_mover(const sampler *s)
{
    for (uint32_t i = 0; i < SP_COUNT(s->pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(s->pack, INSTANCES)[i];
        if (!(instance->flags & SP_DISK_INSTANCE_MOVABLE) || instance->door != SP_NONE)
            continue;
        const sp_disk_mesh *mesh = &SP_ARRAY(s->pack, MESHES)[instance->mesh];
        for (uint32_t k = 0; k < mesh->cluster_count; k++)
            if (s->glossy[SP_ARRAY(s->pack, CLUSTERS)[mesh->first_cluster + k].traits])
                return true;
    }
    return false;
}

/* The area that a triangle counts for. `cross` is twice its area along its normal. */
static float counted_area(const sampler *s, const sp_disk_cluster *cluster, sp_vec3 cross)
{
    float area = sp_v3_length(cross) / 2;
    if (s->glossy[cluster->traits])
        return area;
    return cross.y > 2 * area * FLOOR_COSINE ? area * FLOOR_INTEREST : 0;
}

static float cluster_area(const sampler *s, uint32_t instance, const sp_disk_cluster *cluster)
{
    uint32_t flags = SP_ARRAY(s->pack, TRAITS)[cluster->traits].flags;
    bool may_be_floor = (flags & (SP_TRAIT_DRAW | SP_TRAIT_SKY)) == SP_TRAIT_DRAW;
    if (!s->glossy[cluster->traits] && !(s->wants_floors && may_be_floor))
        return 0;
    float area = 0;
    sp_vec3 corners[3];
    for (uint32_t i = 0; i < cluster->triangle_count; i++)
        area += counted_area(
            s, cluster,
            sp_surface_corners(s->pack, instance, cluster->first_triangle + i, corners));
    return area;
}

/* Each mesh is measured once, where it is first placed, and then scaled for its other instances. */
static void list_clusters(sp_arena *arena, sampler *s)
{
    const sp_pack *pack = s->pack;
    float *unit_areas = SP_NEW(arena, float, SP_COUNT(pack, CLUSTERS));
    bool *measured = SP_NEW(arena, bool, SP_COUNT(pack, MESHES));
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[i];
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[instance->mesh];
        sp_transform transform = sp_transform_load(instance->transform);
        float stretch = sp_transform_stretch(&transform);
        if (!is_served(instance) || !(stretch * stretch > 0))
            continue;
        for (uint32_t k = mesh->first_cluster; k < mesh->first_cluster + mesh->cluster_count; k++) {
            if (!measured[instance->mesh])
                unit_areas[k] =
                    cluster_area(s, i, &SP_ARRAY(pack, CLUSTERS)[k]) / (stretch * stretch);
            if (unit_areas[k] > 0)
                *SP_PUSH(arena, s->clusters) =
                    (placed_cluster){i, k, unit_areas[k] * stretch * stretch};
        }
        measured[instance->mesh] = true;
    }
}

/* False if none of its triangles counts as this instance has them. */
static bool sample_cluster(sampler *s, placed_cluster placed, sp_demand_point *point)
{
    const sp_disk_cluster *cluster = &SP_ARRAY(s->pack, CLUSTERS)[placed.cluster];
    bool has_back = s->glossy[cluster->traits] &&
                    SP_ARRAY(s->pack, TRAITS)[cluster->traits].flags & SP_TRAIT_TWO_SIDED;
    float total = 0;
    for (uint32_t i = 0; i < cluster->triangle_count; i++) {
        sp_vec3 corners[3];
        sp_vec3 cross =
            sp_surface_corners(s->pack, placed.instance, cluster->first_triangle + i, corners);
        float area = counted_area(s, cluster, cross);
        total += area;
        if (area == 0 || sp_random_unit(&s->random) * total > area)
            continue;
        float first = sp_random_unit(&s->random);
        sp_vec2 at = sp_on_triangle((sp_vec2){first, sp_random_unit(&s->random)});
        bool back = has_back && sp_random_bits(&s->random) & 1;
        point->normal = sp_v3_normalize(back ? sp_v3_negate(cross) : cross);
        point->position = sp_lift_off(sp_v3_blend(corners, (float[]){1 - at.x - at.y, at.x, at.y}),
                                      point->normal);
    }
    return total > 0;
}

sp_demand sp_sample_demand(sp_arena *arena, const sp_pack *pack, bool everywhere, uint32_t count)
{
    sampler s = {.pack = pack, .glossy = SP_NEW(arena, bool, SP_COUNT(pack, TRAITS))};
    sp_finish finish;
    for (uint32_t i = 0; i < SP_COUNT(pack, TRAITS); i++)
        s.glossy[i] = sp_traits_reflect(pack, &SP_ARRAY(pack, TRAITS)[i], &finish);
    s.wants_floors = everywhere || has_glossy_mover(&s);
    list_clusters(arena, &s);

    double areas = 0;
    double roots = 0;
    for (size_t i = 0; i < s.clusters.count; i++) {
        areas += s.clusters.items[i].area;
        roots += sqrtf(s.clusters.items[i].area);
    }
    sp_demand demand = {0};
    double owed = 0.5;
    for (size_t i = 0; i < s.clusters.count; i++) {
        float area = s.clusters.items[i].area;
        owed += count * (area / areas + sqrtf(area) / roots) / 2;
        sp_demand_point point;
        while (owed >= 1) {
            owed -= 1;
            if (sample_cluster(&s, s.clusters.items[i], &point))
                *SP_PUSH(arena, demand) = point;
        }
    }
    return demand;
}
