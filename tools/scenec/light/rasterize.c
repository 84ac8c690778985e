/* Rasterizes the models into the atlas, conservatively: each triangle claims the texels that a
 * lookup within it can touch. A texel goes to the triangle nearest to its centre, and its sample is
 * that triangle's nearest point. So a texel just outside a chart is sampled on the chart's edge,
 * and not guessed from its neighbours. */
#include "tools/scenec/light/atlas.h"

#include "tools/common/base/jobs.h"
#include "tools/scenec/light/backface_test.h"
#include "tools/scenec/light/pooled_samples.h"

/* In texels. A sample keeps this far from its triangle's edges, where a wall may stand. */
#define EDGE_MARGIN 0.04f

/* In texels. Modular walls and floors cross each other exactly on texel centres, where a sample
 * would be on neither side. So every sample is this far off its centre. */
#define OFF_GRID 0.011f

/* In texels. The tip of a sliver is far from any such place; a sample moves no further than this.
 */
#define MAX_INSET 0.25f

/* In texels. The most that paths start above a faceted surface that is shaded as a curve. */
#define MAX_RISE 1.5f
/* In square texels. Triangles whose distances from a texel differ by less are equally near. */
#define TIE_BREAK 1e-4f

/* A triangle is flat if its normals are within a degree of each other. */
#define FLAT_COSINE 0.99985f

/* As a share of a triangle's perimeter: how far above it a vertex's places look around. */
#define VERTEX_EYE_HEIGHT 0.002f

/* ---- Claiming texels ---- */

typedef struct claim {
    sp_atlas_face face;
    bool taken;
    uint8_t corner; /* of a triangle that is lit by vertex */
    float rank;     /* the least wins */
    /* Corners that lost a vertex's texel to it, in case it proves hidden: the first and the latest.
     * Each is a triangle times 3 plus a corner, plus 1; or 0. */
    uint32_t losers[2];
} claim;

typedef struct claimer {
    const sp_pack *pack;
    sp_texel_samples *samples;
    claim *claims; /* for each texel */
    const sp_mesh_pools *meshes;
} claimer;

static void offer(claimer *c, uint32_t x, uint32_t y, uint32_t page, claim offered)
{
    claim *held = &c->claims[((size_t)page * c->samples->height + y) * c->samples->width + x];
    if (!held->taken) {
        *held = offered;
        return;
    }
    claim winner = offered.rank < held->rank ? offered : *held;
    claim loser = offered.rank < held->rank ? *held : offered;
    memcpy(winner.losers, held->losers, sizeof winner.losers);
    winner.losers[winner.losers[0] != 0] = 3 * loser.face.triangle + loser.corner + 1;
    *held = winner;
}

static void claim_footprint(claimer *c, sp_atlas_face face)
{
    sp_vec2 corners[3];
    uint32_t page = sp_atlas_corners(c->pack, face, corners);
    /* Of triangles that are equally near, the larger has the more trustworthy normal. */
    float tie_break = TIE_BREAK / (1 + fabsf(sp_flat_cross(corners[0], corners[1], corners[2])));
    sp_interval rows = sp_footprint_rows(corners, c->samples->height);
    for (uint32_t y = rows.first; y < rows.end; y++) {
        sp_interval columns = sp_footprint_columns(corners, y, c->samples->width);
        for (uint32_t x = columns.first; x < columns.end; x++) {
            float weights[3];
            sp_vec2 center = {(float)x + 0.5f, (float)y + 0.5f};
            float distance = sp_flat_nearest(corners, center, weights);
            offer(c, x, y, page, (claim){face, true, 0, distance + tie_break, {0}});
        }
    }
}

/* In an enlarged region a vertex may lie between four texels, and takes them all. */
static void claim_corners(claimer *c, sp_atlas_face face)
{
    sp_vec3 positions[3];
    float area = sp_v3_length(sp_surface_corners(c->pack, 0, face.triangle, positions));
    for (uint8_t i = 0; i < 3; i++) {
        sp_atlas_point point = sp_atlas_corner(c->pack, face, i);
        for (uint32_t y = (uint32_t)(point.y - 0.25f); y <= (uint32_t)(point.y + 0.25f); y++) {
            for (uint32_t x = (uint32_t)(point.x - 0.25f); x <= (uint32_t)(point.x + 0.25f); x++)
                offer(c, x, y, point.page, (claim){face, true, i, -area, {0}});
        }
    }
}

/* No two instances share a texel, so they can claim at the same time. */
static void claim_instance(void *context, size_t index, sp_worker *worker)
{
    (void)worker;
    claimer *c = context;
    if (!sp_light_region_of(c->pack, (uint32_t)index))
        return;
    const sp_mesh_pools *mesh = &c->meshes[SP_ARRAY(c->pack, INSTANCES)[index].mesh];
    for (size_t i = 0; i < 2 * mesh->claimants.count; i++) {
        sp_atlas_face face = {(uint32_t)index, mesh->claimants.items[i / 2], i % 2};
        uint32_t mode = sp_atlas_mode(c->pack, face);
        if (mode == SP_DISK_LIT_BY_TEXEL)
            claim_footprint(c, face);
        else if (mode == SP_DISK_LIT_BY_VERTEX)
            claim_corners(c, face);
    }
}

/* ---- Describing samples ---- */

/* Moves a point towards the centre of the inscribed circle, which takes it equally far from each
 * edge, until it is `margin` from them or has gone `most`. */
static void inset(const sp_vec3 corners[3], float area, float margin, float most, float weights[3])
{
    float sides[3];
    float perimeter = 0;
    float clearance = FLT_MAX;
    for (int i = 0; i < 3; i++) {
        sides[i] = sp_v3_distance(corners[(i + 1) % 3], corners[(i + 2) % 3]);
        perimeter += sides[i];
        clearance = sp_min(weights[i] * 2 * area / sides[i], clearance);
    }
    if (clearance >= margin)
        return;
    const float center[3] = {sides[0] / perimeter, sides[1] / perimeter, sides[2] / perimeter};
    float distance = sp_v3_distance(sp_v3_blend(corners, center), sp_v3_blend(corners, weights));
    float share = sp_clamp(sp_min(margin * perimeter / (2 * area), most / distance), 0, 1);
    for (int i = 0; i < 3; i++)
        weights[i] += (center[i] - weights[i]) * share;
}

/* How far the smooth surface that the normals describe lies above a point of the flat one. Paths
 * that start there are not shadowed by the next facet. This is Hanika's construction. */
static float smooth_rise(const sp_texel_sample *sample, const sp_vec3 corners[3],
                         const sp_vec3 normals[3], const float weights[3])
{
    float rise = 0;
    for (int i = 0; i < 3; i++) {
        float below = sp_v3_dot(sp_v3_sub(corners[i], sample->position), normals[i]);
        rise += weights[i] * sp_max(below, 0) * sp_v3_dot(normals[i], sample->face);
    }
    return sp_clamp(rise, 0, MAX_RISE * sp_sample_size(sample));
}

/* Sets the steps from the triangle's place in the atlas. False if it is too thin there to tell. */
static bool measure_steps(sp_texel_sample *sample, const sp_vec3 corners[3], const sp_vec2 flat[3],
                          float size)
{
    float cross = sp_flat_cross(flat[0], flat[1], flat[2]);
    if (cross == 0)
        return false;
    sp_vec3 a = sp_v3_scale(sp_v3_sub(corners[1], corners[0]), 1 / cross);
    sp_vec3 b = sp_v3_scale(sp_v3_sub(corners[2], corners[0]), 1 / cross);
    sample->steps[0] =
        sp_v3_add_scaled(sp_v3_scale(a, flat[2].y - flat[0].y), b, flat[0].y - flat[1].y);
    sample->steps[1] =
        sp_v3_add_scaled(sp_v3_scale(a, flat[0].x - flat[2].x), b, flat[1].x - flat[0].x);
    const float max_stretch = 4;
    return sp_sample_size(sample) <= max_stretch * size;
}

static sp_face_point near_corner(sp_atlas_face face, uint32_t corner, float weight)
{
    sp_face_point point = {face, {(1 - weight) / 2, (1 - weight) / 2, (1 - weight) / 2}};
    point.weights[corner % 3] = weight;
    return point;
}

/* A vertex is sampled a little way into its triangle, clear of whatever it touches. If that is
 * hidden, another part of the triangle serves, or of one that shares the texel. */
static sp_face_point place_vertex_sample(const sp_tracer *tracer, const claim *held)
{
    sp_face_point points[11] = {near_corner(held->face, held->corner, 0.8f),
                                near_corner(held->face, held->corner, 0.34f)};
    size_t count = 2;
    for (uint32_t k = 0; k < 3; k++)
        points[count++] = near_corner(held->face, held->corner + k, 0.94f);
    for (int i = 0; i < 2 && held->losers[i] != 0; i++) {
        sp_atlas_face face = {held->face.instance, (held->losers[i] - 1) / 3, held->face.back};
        for (uint32_t k = 0; k < 3; k++)
            points[count++] = near_corner(face, held->losers[i] - 1 + k, 0.94f);
    }

    sp_viewpoint places[SP_LENGTH(points)];
    for (size_t i = 0; i < count; i++) {
        sp_atlas_face face = points[i].face;
        sp_vec3 corners[3];
        sp_vec3 front = sp_v3_normalize(
            sp_surface_corners(tracer->pack, face.instance, face.triangle, corners));
        float height = VERTEX_EYE_HEIGHT * sp_triangle_perimeter(corners) +
                       sp_ray_offset(&tracer->surfaces, corners[0]);
        places[i].normal = face.back ? sp_v3_negate(front) : front;
        places[i].eye =
            sp_v3_add_scaled(sp_v3_blend(corners, points[i].weights), places[i].normal, height);
    }
    return points[sp_choose_unhidden(tracer, places, count)];
}

/* A texel whose centre lies `beyond` texels off its chart is sampled at the chart's edge. On a
 * curve it must still have the normal of its centre, or lookups along the edge would be too near to
 * their inner texel, and leave a band. */
static void continue_curve(const sp_tracer *tracer, sp_vec2 beyond, sp_texel_sample *sample)
{
    sp_vec3 center = sp_v3_add_scaled(
        sp_v3_add_scaled(sample->position, sample->steps[0], beyond.x), sample->steps[1], beyond.y);
    sp_face_point there;
    if (!sp_atlas_project(tracer, center, sample->face, sp_sample_size(sample) / 2, &there))
        return;
    sp_vec3 normal = sp_atlas_normal(tracer->pack, &there);
    if (sp_v3_dot(normal, sample->normal) > SP_SAME_SURFACE_COSINE)
        sample->normal = normal;
}

static sp_texel_sample describe_sample(const sp_tracer *tracer, const claim *held, sp_vec2 center)
{
    const sp_pack *pack = tracer->pack;
    bool by_texel = sp_atlas_mode(pack, held->face) == SP_DISK_LIT_BY_TEXEL;
    sp_face_point point =
        by_texel ? (sp_face_point){.face = held->face} : place_vertex_sample(tracer, held);
    sp_vec3 corners[3];
    sp_vec3 cross = sp_surface_corners(pack, point.face.instance, point.face.triangle, corners);
    sp_texel_sample sample = {.face =
                                  sp_v3_normalize(point.face.back ? sp_v3_negate(cross) : cross)};
    float size = 1 / (SP_ARRAY(pack, LIGHT_ATLAS)->texels_per_metre *
                      sp_pack_triangle_traits(pack, point.face.triangle)->lightmap_scale);
    float *weights = point.weights;
    bool measured = false;
    sp_vec2 beyond = {0};
    if (by_texel) {
        sp_vec2 flat[3];
        sp_atlas_corners(pack, point.face, flat);
        sp_flat_nearest(flat, center, weights);
        sp_vec2 nearest = sp_flat_blend(flat, weights);
        beyond = (sp_vec2){center.x - nearest.x, center.y - nearest.y};
        const sp_vec3 in_atlas[3] = {
            {flat[0].x, flat[0].y, 0}, {flat[1].x, flat[1].y, 0}, {flat[2].x, flat[2].y, 0}};
        if (sp_triangle_perimeter(in_atlas) > 0)
            size = sp_triangle_perimeter(corners) / sp_triangle_perimeter(in_atlas);
        measured = measure_steps(&sample, corners, flat, size);
        inset(corners, sp_v3_length(cross) / 2, EDGE_MARGIN * size, MAX_INSET * size, weights);
    } else {
        sample.flags = SP_SAMPLE_VERTEX;
    }
    if (!measured) {
        sp_frame frame = sp_frame_around(sample.face);
        sample.steps[0] = sp_v3_scale(frame.across, size);
        sample.steps[1] = sp_v3_scale(frame.along, size);
    }

    sp_vec3 normals[3];
    sp_atlas_corner_normals(pack, point.face, normals);
    sample.position = sp_v3_blend(corners, weights);
    sample.normal = sp_v3_normalize(sp_v3_blend(normals, weights));
    sample.rise = smooth_rise(&sample, corners, normals, weights);
    if (measured && fabsf(beyond.x) + fabsf(beyond.y) > EDGE_MARGIN &&
        sp_min(sp_v3_dot(normals[0], normals[1]), sp_v3_dot(normals[0], normals[2])) < FLAT_COSINE)
        continue_curve(tracer, beyond, &sample);
    /* A normal that points into its own surface would gather nothing but darkness. */
    if (sp_v3_dot(sample.normal, sample.face) <= SP_MIN_NORMAL_COSINE)
        sample.normal = sample.face;
    return sample;
}

static void describe_row(void *context, size_t row, sp_worker *worker)
{
    (void)worker;
    const claimer *c = context;
    for (uint32_t x = 0; x < c->samples->width; x++) {
        size_t texel = row * c->samples->width + x;
        sp_vec2 center = {(float)x + 0.5f + OFF_GRID,
                          (float)(row % c->samples->height) + 0.5f + OFF_GRID / 3};
        if (c->claims[texel].taken)
            c->samples->list.items[c->samples->texels[texel]] =
                describe_sample(c->samples->tracer, &c->claims[texel], center);
    }
}

void sp_rasterize_models(sp_build *build, sp_arena *arena, sp_texel_samples *samples)
{
    const sp_pack *pack = samples->tracer->pack;
    size_t texel_count = sp_samples_row_count(samples) * samples->width;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    claimer c = {pack, samples, SP_NEW(&build->scratch, claim, texel_count),
                 sp_mesh_pools_find(build, &build->scratch, pack)};
    sp_jobs_run(build, NULL, SP_COUNT(pack, INSTANCES), claim_instance, &c, NULL);
    size_t added = 0;
    for (size_t i = 0; i < sp_morton_length(samples); i++) {
        sp_texel texel = sp_morton_texel(samples, i);
        size_t index = (size_t)texel.row * samples->width + texel.x;
        if (texel.x < samples->width && index < texel_count && c.claims[index].taken)
            samples->texels[index] = (uint32_t)(samples->list.count + added++);
    }
    (void)SP_EXTEND(arena, samples->list, added);
    sp_jobs_run(build, NULL, sp_samples_row_count(samples), describe_row, &c, NULL);
    sp_samples_pool(build, arena, c.meshes, samples);
    sp_arena_rewind(&build->scratch, mark);
}
