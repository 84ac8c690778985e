/* Each mesh picks a few of a texel's vertices, by stratified sampling of their area. Each instance
 * then keeps those that are most in the open where it stands, as those are what a viewer sees. */
#include "tools/scenec/light/pooled_samples.h"

#include "tools/common/base/dedupe.h"
#include "tools/common/base/jobs.h"
#include "tools/common/geometry/corners.h"
#include "tools/scenec/light/atlas.h"

/* One point serves vertices that lie within a box of this many texels, if their unit normals lie
 * within one of this size. */
#define MAX_PLAIN_SIZE 3.0f
#define MAX_PLAIN_BEND 0.5f

/* A texel with more corners than this is claimed only by those that were picked. */
#define MAX_CLAIMANTS 32u

/* The weight of a corner at its start, which keeps clear of whatever the vertex touches. */
#define CORNER_WEIGHT 0.8f

typedef struct sp_texel_pool {
    uint32_t corners[SP_POOL_STARTS]; /* each is a triangle times 3, plus a corner */
    uint32_t corner_count;            /* of all its corners */
    uint32_t picked_count;
    sp_box bounds, normals; /* in the mesh's space, like the areas */
    double area, area_passed;
} texel_pool;

typedef struct pooler {
    const sp_pack *pack;
    sp_mesh_pools *meshes;
    sp_texel_samples *samples;
    SP_LIST(struct pooled_texel) texels;
} pooler;

/* ---- For each mesh ---- */

static const sp_disk_light_vertex *light_at(const sp_pack *pack, uint32_t corner)
{
    return &SP_ARRAY(pack, LIGHT_VERTICES)[SP_ARRAY(pack, CORNERS)[corner / 3].vertex[corner % 3]];
}

static double area_at(const sp_pack *pack, uint32_t corner, sp_vec3 *position)
{
    sp_vec3 corners[3];
    double area = sp_v3_length(sp_surface_corners(pack, 0, corner / 3, corners));
    *position = corners[corner % 3];
    return area + FLT_MIN;
}

/* Returns the number of each corner's pool. */
static const uint32_t *pick_corners(sp_worker *worker, const sp_pack *pack, const uint32_t *corners,
                                    size_t count, sp_mesh_pools *mesh)
{
    sp_vec2 *texels = SP_NEW(&worker->scratch, sp_vec2, count);
    for (size_t i = 0; i < count; i++)
        memcpy(&texels[i], light_at(pack, corners[i])->texel, sizeof *texels);
    sp_deduped groups = SP_DEDUPE(&worker->scratch, texels, count);
    texel_pool *pools = SP_EXTEND(&worker->results, mesh->list, groups.count);
    for (uint32_t i = 0; i < groups.count; i++)
        pools[i] = (texel_pool){.bounds = sp_box_empty(), .normals = sp_box_empty()};
    sp_vec3 position;
    for (size_t i = 0; i < count; i++) {
        texel_pool *pool = &pools[groups.numbers[i]];
        pool->area += area_at(pack, corners[i], &position);
        pool->bounds = sp_box_add_point(pool->bounds, position);
        uint32_t vertex = SP_ARRAY(pack, CORNERS)[corners[i] / 3].vertex[corners[i] % 3];
        pool->normals =
            sp_box_add_point(pool->normals, sp_direction_load(&SP_ARRAY(pack, NORMALS)[vertex]));
        pool->corner_count++;
    }
    for (size_t i = 0; i < count; i++) {
        texel_pool *pool = &pools[groups.numbers[i]];
        pool->area_passed += area_at(pack, corners[i], &position);
        while (pool->picked_count < SP_POOL_STARTS &&
               pool->area_passed * SP_POOL_STARTS >= pool->area * (pool->picked_count + 0.5))
            pool->corners[pool->picked_count++] = corners[i];
    }
    return groups.numbers;
}

static void find_pools(void *context, size_t index, sp_worker *worker)
{
    const pooler *p = context;
    const sp_disk_mesh *record = &SP_ARRAY(p->pack, MESHES)[index];
    sp_mesh_pools *mesh = &p->meshes[index];
    bool *claims = SP_NEW(&worker->scratch, bool, record->triangle_count);
    SP_LIST(uint32_t) corners = {0};
    for (uint32_t i = 0; i < 3 * record->triangle_count; i++) {
        uint32_t corner = 3 * record->first_triangle + i;
        uint32_t mode = light_at(p->pack, corner)->mode;
        if (index > 0 && mode == SP_DISK_LIT_BY_VERTEX)
            *SP_PUSH(&worker->scratch, corners) = corner;
        else
            claims[i / 3] = mode != SP_DISK_LIT_BY_PROBES;
    }
    const uint32_t *numbers =
        corners.count > 0 ? pick_corners(worker, p->pack, corners.items, corners.count, mesh)
                          : NULL;
    for (size_t i = 0; i < corners.count; i++)
        claims[corners.items[i] / 3 - record->first_triangle] |=
            mesh->list.items[numbers[i]].corner_count <= MAX_CLAIMANTS;
    for (size_t i = 0; i < SP_POOL_STARTS * mesh->list.count; i++)
        claims[mesh->list.items[i / SP_POOL_STARTS].corners[i % SP_POOL_STARTS] / 3 -
               record->first_triangle] = true;
    for (uint32_t i = 0; i < record->triangle_count; i++) {
        if (claims[i])
            *SP_PUSH(&worker->results, mesh->claimants) = record->first_triangle + i;
    }
}

sp_mesh_pools *sp_mesh_pools_find(sp_build *build, sp_arena *arena, const sp_pack *pack)
{
    pooler p = {.pack = pack, .meshes = SP_NEW(arena, sp_mesh_pools, SP_COUNT(pack, MESHES))};
    if (SP_COUNT(pack, LIGHT_VERTICES) > 0)
        sp_jobs_run(build, NULL, SP_COUNT(pack, MESHES), find_pools, &p, arena);
    return p.meshes;
}

/* ---- For each instance ---- */

typedef struct pooled_texel {
    const texel_pool *pool;
    uint32_t instance, sample;
    bool back;
} pooled_texel;

typedef enum exposure { IN_A_SOLID, SHELTERED, IN_THE_OPEN } exposure;

/* Sets `start`, and says what lies within `reach` of it along its normal. */
static exposure place_start(const sp_tracer *tracer, const pooled_texel *texel, uint32_t corner,
                            float reach, sp_pool_start *start)
{
    const float rest = (1 - CORNER_WEIGHT) / 2;
    sp_face_point point = {{texel->instance, corner / 3, texel->back}, {rest, rest, rest}};
    point.weights[corner % 3] = CORNER_WEIGHT;
    sp_vec3 corners[3];
    sp_vec3 face =
        sp_v3_normalize(sp_surface_corners(tracer->pack, texel->instance, corner / 3, corners));
    face = texel->back ? sp_v3_negate(face) : face;
    sp_vec3 position = sp_v3_blend(corners, point.weights);
    sp_vec3 normal = sp_atlas_normal(tracer->pack, &point);
    *start = (sp_pool_start){
        sp_v3_add_scaled(position, face, 2 * sp_ray_offset(&tracer->surfaces, position)),
        sp_v3_dot(normal, face) > SP_MIN_NORMAL_COSINE ? normal : face};
    if (sp_v3_dot(face, face) == 0)
        return IN_A_SOLID;
    sp_hit hit = sp_find_solid(tracer, start->position, face, reach);
    if (hit.triangle == SP_NONE)
        return IN_THE_OPEN;
    return hit.back && !(hit.traits & SP_TRAIT_TWO_SIDED) ? IN_A_SOLID : SHELTERED;
}

static void pool_block(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const pooler *p = context;
    size_t first = block * SP_SAMPLE_BLOCK;
    for (size_t i = first; i < first + SP_SAMPLE_BLOCK && i < p->texels.count; i++) {
        const pooled_texel *texel = &p->texels.items[i];
        sp_box bounds = sp_box_load(&SP_ARRAY(p->pack, INSTANCES)[texel->instance].bounds);
        sp_pool_start *starts = p->samples->pool_starts + i * SP_POOL_STARTS;
        exposure best = IN_A_SOLID;
        uint32_t count = 0;
        for (uint32_t k = 0; k < SP_POOL_STARTS; k++) {
            sp_pool_start start;
            /* A triangle that runs into a solid may still show at another corner. */
            exposure found = IN_A_SOLID;
            for (uint32_t turn = 0; turn < 3 && found == IN_A_SOLID; turn++)
                found = place_start(p->samples->tracer, texel,
                                    sp_corner_turn(texel->pool->corners[k], turn),
                                    sp_v3_largest(sp_box_extent(bounds)) / 2, &start);
            if (found < best)
                continue;
            count = found > best ? 0 : count;
            best = found;
            starts[count++] = start;
        }
        for (uint32_t k = count; k < SP_POOL_STARTS; k++)
            starts[k] = starts[k - count];
        sp_texel_sample *sample = &p->samples->list.items[texel->sample];
        sample->position = starts->position;
        sample->face = sample->normal = starts->normal;
        sample->rise = sample->eye_height = 0;
        sample->pool = (uint32_t)i;
    }
}

/* In an enlarged region a vertex may lie between four texels. */
static void list_texels(sp_arena *arena, pooler *p, pooled_texel texel, float size)
{
    uint32_t corner = texel.pool->corners[0];
    sp_atlas_face face = {texel.instance, corner / 3, texel.back};
    if (sp_atlas_mode(p->pack, face) != SP_DISK_LIT_BY_VERTEX)
        return;
    bool is_bent = sp_v3_largest(sp_box_extent(texel.pool->normals)) > MAX_PLAIN_BEND;
    for (int i = 0; i < 4; i++) {
        sp_atlas_point point = sp_atlas_corner(p->pack, face, (int)(corner % 3));
        point.x += i & 1 ? 0.25f : -0.25f;
        point.y += i & 2 ? 0.25f : -0.25f;
        texel.sample = sp_atlas_sample(p->samples, point);
        sp_texel_sample *sample = &p->samples->list.items[texel.sample];
        if (!(sample->flags & SP_SAMPLE_POOLED) &&
            (is_bent || size > MAX_PLAIN_SIZE * sp_sample_size(sample))) {
            sample->flags |= SP_SAMPLE_POOLED;
            *SP_PUSH(arena, p->texels) = texel;
        }
    }
}

void sp_samples_pool(sp_build *build, sp_arena *arena, const sp_mesh_pools *meshes,
                     sp_texel_samples *samples)
{
    pooler p = {.pack = samples->tracer->pack, .samples = samples};
    for (uint32_t i = 1; i < SP_COUNT(p.pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(p.pack, INSTANCES)[i];
        const sp_mesh_pools *mesh = &meshes[instance->mesh];
        sp_transform transform = sp_transform_load(instance->transform);
        float stretch = sp_transform_stretch(&transform);
        for (size_t k = 0; sp_light_region_of(p.pack, i) && k < 2 * mesh->list.count; k++) {
            const texel_pool *pool = &mesh->list.items[k / 2];
            list_texels(&build->scratch, &p, (pooled_texel){pool, i, SP_NONE, k % 2},
                        stretch * sp_v3_largest(sp_box_extent(pool->bounds)));
        }
    }
    samples->pool_starts = SP_NEW(arena, sp_pool_start, p.texels.count * SP_POOL_STARTS);
    sp_jobs_run(build, NULL, (p.texels.count + SP_SAMPLE_BLOCK - 1) / SP_SAMPLE_BLOCK, pool_block,
                &p, NULL);
}
