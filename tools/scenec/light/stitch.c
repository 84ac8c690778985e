/* Least-squares seam stitching. Where two charts meet, their texels lie on different grids, and the
 * filtered light steps from one to the other. Along each chart's border a short ray finds the
 * surface beyond, so seams at T-junctions and between instances are found too. Each such pair of
 * lookups should be equal, and Kaczmarz's method (1937) finds the least change of the texels that
 * nearly makes them so. A texel gives way in proportion to its brightness, which keeps a shadow
 * dark. None becomes brighter than all the texels that it is stitched to, or a step that the grids
 * cannot follow would leave a pale line. */
#include "tools/scenec/light/finish.h"

#include "tools/common/base/jobs.h"
#include "tools/scenec/light/atlas.h"

#include <meshoptimizer.h>

#define PAIRS_PER_TEXEL 2.0f
#define EDGES_PER_JOB 256u
#define SWEEP_COUNT 16

/* How little it matters that a texel changes, beside a step that is left. */
#define SLACK 0.03f

/* In texels: how far beyond a border, and how far above and below it, the ray looks. */
#define OVERSTEP 0.03f
#define PROJECTION_HEIGHT 0.1f

/* Shading normals further apart than this, the cosine of 8 degrees, are meant to differ. */
#define SMOOTH_COSINE 0.99f

/* Sides that differ by more than this factor are in different light, and are left alone. */
#define MAX_CONTRAST 6.0f

/* Of a pair's total of 2. Texels of less weight could close a step only by becoming specks. */
#define MIN_FREE_WEIGHT 0.9f

/* Two lookups. The second's weights are negative, so that the weighted sum is the step. */
typedef struct pair {
    uint32_t samples[8];
    float weights[8];
} pair;

/* A pair that is being stitched. */
typedef struct stitch {
    const pair *pair;
    float yields[8]; /* how readily each sample changes */
    float give;
    sp_vec3 pull; /* what has been applied so far */
} stitch;

typedef SP_LIST(uint32_t) edge_list; /* each is a triangle times 3, plus the corner it starts at */

typedef struct sp_border_job {
    uint32_t instance;
    const uint32_t *edges;
    size_t edge_count;
    SP_LIST(pair) pairs;
} border_job;

typedef struct stitcher {
    const sp_texel_samples *samples;
    const sp_pack *pack;
    sp_seams *seams;
} stitcher;

/* The edges of a mesh that have no triangle beyond them in the atlas. */
static edge_list find_borders(sp_arena *arena, const sp_pack *pack, const sp_disk_mesh *mesh)
{
    edge_list edges = {0};
    if (mesh->triangle_count == 0)
        return edges;
    const sp_disk_chunk *chunks = &SP_ARRAY(pack, CHUNKS)[mesh->first_chunk];
    const sp_disk_chunk *last = &chunks[mesh->chunk_count - 1];
    const sp_disk_light_vertex *vertices = &SP_ARRAY(pack, LIGHT_VERTICES)[chunks->first_vertex];
    sp_arena temporary = {.policy = arena->policy};
    size_t count = 3 * (size_t)mesh->triangle_count;
    uint32_t *indices = SP_NEW(&temporary, uint32_t, count);
    uint32_t *adjacent = SP_NEW(&temporary, uint32_t, 2 * count);
    for (size_t i = 0; i < count; i++)
        indices[i] = SP_ARRAY(pack, CORNERS)[mesh->first_triangle + i / 3].vertex[i % 3] -
                     chunks->first_vertex;
    /* The first 12 bytes of a light vertex serve as its position. */
    meshopt_generateAdjacencyIndexBuffer(
        adjacent, indices, count, vertices->texel,
        last->first_vertex + last->vertex_count - chunks->first_vertex, sizeof *vertices);
    for (uint32_t i = 0; i < count; i++) {
        if (adjacent[2 * i + 1] == indices[i] && vertices[indices[i]].mode == SP_DISK_LIT_BY_TEXEL)
            *SP_PUSH(arena, edges) = 3 * mesh->first_triangle + i;
    }
    sp_arena_free(&temporary);
    return edges;
}

/* Fills half of a pair, unless the lookup has no sample. */
static bool describe_lookup(const stitcher *s, sp_atlas_point point, pair *p, int half)
{
    sp_bilinear taps = sp_bilinear_at(s->samples->width, s->samples->height, point.x, point.y);
    const uint32_t *page =
        s->samples->texels + (size_t)point.page * s->samples->width * s->samples->height;
    uint32_t nearest = sp_atlas_sample(s->samples, point);
    if (nearest == SP_NONE)
        return false;
    for (int i = 0; i < 4; i++) {
        uint32_t sample = page[taps.texels[i]] == SP_NONE ? nearest : page[taps.texels[i]];

        p->samples[4 * half + i] = sample;
        p->weights[4 * half + i] = half ? -taps.weights[i] : taps.weights[i];
    }
    return true;
}

/* Whether no wall or door runs along the seam at `position`, which `overstep` crosses. The samples
 * of its two sides then see each other, unless one has moved round a corner. */
static bool is_one_place(const sp_tracer *tracer, const sp_texel_sample *near,
                         const sp_texel_sample *far, sp_vec3 position, sp_vec3 overstep)
{
    if (near->flags & far->flags & SP_SAMPLE_AT_DOOR)
        return false;
    if (!((near->flags | far->flags) & SP_SAMPLE_BURIED) &&
        sp_is_in_sight(tracer, sp_sample_eye(near), sp_sample_eye(far)))
        return true;
    if (!((near->flags | far->flags) & SP_SAMPLE_MOVED))
        return false;
    sp_vec3 eye = sp_v3_add_scaled(position, near->face, sp_min(near->eye_height, far->eye_height));
    sp_vec3 before = sp_v3_sub(eye, overstep);
    sp_vec3 beyond = sp_v3_add(eye, overstep);
    return sp_is_in_sight(tracer, before, beyond) &&
           ((!(near->flags & SP_SAMPLE_BURIED) &&
             sp_is_in_sight(tracer, before, sp_sample_eye(near))) ||
            (!(far->flags & SP_SAMPLE_BURIED) &&
             sp_is_in_sight(tracer, beyond, sp_sample_eye(far))));
}

/* `position` is that of `on_face`, and `outward` leaves its triangle there. */
static bool find_pair(const stitcher *s, const sp_face_point *on_face, sp_vec3 position,
                      sp_vec3 outward, pair *found)
{
    const sp_tracer *tracer = s->samples->tracer;
    sp_atlas_point here = sp_atlas_place(s->pack, on_face);
    if (!describe_lookup(s, here, found, 0))
        return false;
    const sp_texel_sample *sample = &s->samples->list.items[sp_atlas_sample(s->samples, here)];
    float size = sp_sample_size(sample);
    sp_face_point beyond;
    if (!sp_atlas_project(tracer, sp_v3_add_scaled(position, outward, OVERSTEP * size),
                          sample->face, PROJECTION_HEIGHT * size, &beyond) ||
        sp_atlas_mode(s->pack, beyond.face) != SP_DISK_LIT_BY_TEXEL ||
        sp_v3_dot(sp_atlas_normal(s->pack, on_face), sp_atlas_normal(s->pack, &beyond)) <
            SMOOTH_COSINE)
        return false;

    sp_atlas_point there = sp_atlas_place(s->pack, &beyond);
    if (there.page == here.page && fabsf(there.x - here.x) < 1 && fabsf(there.y - here.y) < 1)
        return false;
    return describe_lookup(s, there, found, 1) &&
           is_one_place(tracer, sample, &s->samples->list.items[sp_atlas_sample(s->samples, there)],
                        position, sp_v3_scale(outward, OVERSTEP * size));
}

static void follow_edge(const stitcher *s, border_job *job, sp_arena *arena, sp_atlas_face face,
                        uint32_t start)
{
    uint32_t end = (start + 1) % 3;
    sp_vec2 flat[3];
    sp_atlas_corners(s->pack, face, flat);
    sp_vec3 corners[3];
    sp_surface_corners(s->pack, face.instance, face.triangle, corners);
    sp_vec3 outward = sp_v3_normalize(
        sp_v3_cross(sp_v3_sub(corners[end], corners[start]), sp_triangle_cross(corners)));
    float length = sp_v3_length(sp_v3(flat[end].x - flat[start].x, flat[end].y - flat[start].y, 0));
    uint32_t count = (uint32_t)ceilf(length * PAIRS_PER_TEXEL);
    for (uint32_t i = 0; i < count; i++) {
        sp_face_point on_face = {.face = face};
        on_face.weights[end] = ((float)i + 0.5f) / (float)count;
        on_face.weights[start] = 1 - on_face.weights[end];
        pair found = {0};
        if (find_pair(s, &on_face, sp_v3_blend(corners, on_face.weights), outward, &found))
            *SP_PUSH(arena, job->pairs) = found;
    }
}

static void follow_borders(void *context, size_t index, sp_worker *worker)
{
    const stitcher *s = context;
    border_job *job = &s->seams->jobs.items[index];
    for (size_t i = 0; i < 2 * job->edge_count; i++) {
        sp_atlas_face face = {job->instance, job->edges[i / 2] / 3, i % 2};
        if (sp_atlas_mode(s->pack, face) == SP_DISK_LIT_BY_TEXEL)
            follow_edge(s, job, &worker->scratch, face, job->edges[i / 2] % 3);
    }
    job->pairs.items =
        sp_arena_copy(&worker->results, job->pairs.items, job->pairs.count, sizeof(pair));
}

static void plan_jobs(sp_arena *arena, stitcher *s)
{
    edge_list *borders = SP_NEW(arena, edge_list, SP_COUNT(s->pack, MESHES));
    for (uint32_t i = 0; i < SP_COUNT(s->pack, MESHES); i++)
        borders[i] = find_borders(arena, s->pack, &SP_ARRAY(s->pack, MESHES)[i]);
    for (uint32_t i = 0; i < SP_COUNT(s->pack, INSTANCES); i++) {
        const edge_list *edges = &borders[SP_ARRAY(s->pack, INSTANCES)[i].mesh];
        for (uint32_t first = 0; first < edges->count; first += EDGES_PER_JOB)
            *SP_PUSH(arena, s->seams->jobs) = (border_job){
                .instance = i,
                .edges = edges->items + first,
                .edge_count = sp_min_u32((uint32_t)edges->count - first, EDGES_PER_JOB)};
    }
}

sp_seams sp_seams_find(sp_build *build, sp_arena *arena, const sp_texel_samples *samples)
{
    sp_seams seams = {.samples = samples};
    if (SP_COUNT(samples->tracer->pack, LIGHT_VERTICES) == 0)
        return seams;
    stitcher s = {samples, samples->tracer->pack, &seams};
    plan_jobs(arena, &s);
    sp_jobs_run(build, "finding seams", seams.jobs.count, follow_borders, &s, arena);
    return seams;
}

/* ---- Stitching ---- */

/* False if the pair is to be left alone. */
static bool start_stitch(const sp_seams *seams, const bool *fixed, const sp_estimate *light,
                         stitch *s)
{
    const pair *p = s->pair;
    float free_weight = 0;
    for (int i = 0; i < 8; i++)
        free_weight += fixed[p->samples[i]] ? 0 : fabsf(p->weights[i]);
    if (free_weight < MIN_FREE_WEIGHT)
        return false;
    float sides[2] = {0};
    free_weight = 0;
    for (int i = 0; i < 8; i++) {
        uint32_t sample = p->samples[i];
        float luminance = sp_luminance(light[sample].color);
        bool buried = seams->samples->list.items[sample].flags & SP_SAMPLE_BURIED;
        s->yields[i] = fixed[sample] || buried ? 0 : luminance;
        s->give += p->weights[i] * p->weights[i] * s->yields[i];
        free_weight += s->yields[i] > 0 ? fabsf(p->weights[i]) : 0;
        sides[i / 4] += fabsf(p->weights[i]) * luminance;
    }
    return sides[0] * MAX_CONTRAST > sides[1] && sides[1] * MAX_CONTRAST > sides[0] &&
           s->give > FLT_MIN && free_weight >= MIN_FREE_WEIGHT;
}

/* Raises the ceiling of each of the pair's samples to the brightest of them. */
static void raise_ceilings(const pair *p, const sp_estimate *light, sp_vec3 *ceilings)
{
    sp_vec3 brightest = {0};
    for (int i = 0; i < 8; i++)
        brightest = sp_v3_max(brightest, light[p->samples[i]].color);
    for (int i = 0; i < 8; i++)
        ceilings[p->samples[i]] = sp_v3_max(ceilings[p->samples[i]], brightest);
}

static void relax(stitch *s, const sp_vec3 *ceilings, sp_estimate *light)
{
    const pair *p = s->pair;
    sp_vec3 step = {0};
    for (int i = 0; i < 8; i++)
        step = sp_v3_add_scaled(step, light[p->samples[i]].color, p->weights[i]);
    sp_vec3 change =
        sp_v3_scale(sp_v3_add_scaled(step, s->pull, -SLACK * s->give), 1 / (s->give * (1 + SLACK)));
    s->pull = sp_v3_add(s->pull, change);
    for (int i = 0; i < 8; i++) {
        sp_vec3 *color = &light[p->samples[i]].color;
        *color = sp_v3_min(sp_v3_add_scaled(*color, change, -p->weights[i] * s->yields[i]),
                           ceilings[p->samples[i]]);
    }
}

void sp_stitch(sp_build *build, const sp_seams *seams, const bool *fixed, sp_estimate *light)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    SP_LIST(stitch) stitches = {0};
    for (size_t i = 0; i < seams->jobs.count; i++) {
        for (size_t k = 0; k < seams->jobs.items[i].pairs.count; k++) {
            stitch s = {.pair = &seams->jobs.items[i].pairs.items[k]};
            if (start_stitch(seams, fixed, light, &s))
                *SP_PUSH(&build->scratch, stitches) = s;
        }
    }
    sp_vec3 *ceilings = SP_NEW(&build->scratch, sp_vec3, seams->samples->list.count);
    for (size_t i = 0; i < stitches.count; i++)
        raise_ceilings(stitches.items[i].pair, light, ceilings);
    for (int sweep = 0; sweep < SWEEP_COUNT; sweep++) {
        for (size_t i = 0; i < stitches.count; i++)
            relax(&stitches.items[i], ceilings, light);
    }
    sp_arena_rewind(&build->scratch, mark);
}
