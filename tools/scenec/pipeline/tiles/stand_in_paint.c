/* Transfers colour and light from the originals to a stand-in's texels, as a normal map is baked:
 * by short rays that come in along the normal. So the topmost layer wins, and what was too small to
 * keep is painted on what it stood on. Nothing is lit afresh, so the swap shows no change of light.
 *
 * A cut-out looks only at cut-outs, and has a hole where its rays find none. */
#include "tools/scenec/pipeline/tiles/stand_in.h"

#include "tools/common/base/jobs.h"
#include "tools/common/geometry/footprint.h"

/* Emission is stored as light, which needs some albedo to show on. */
#define MIN_GLOWING_ALBEDO 0.05f

#define DILATION_RINGS 3

/* The nearest triangle to a texel's centre. */
typedef struct texel_claim {
    uint32_t triangle; /* plus 1; 0 for none */
    bool back;
    uint8_t corner; /* if it is lit by vertex */
    float distance;
} texel_claim;

typedef struct painter {
    const sp_stand_in_job *job;
    const sp_pack *pack;
    uint32_t width, height;
    float reach;
    texel_claim *claims;
    uint8_t *rings; /* 1 for a texel that found something, then 2 and up; 0 for an empty one */
    sp_stand_in_paint paint;
} painter;

/* Returns the triangle's SP_DISK_LIT_BY_*. */
static uint32_t place_triangle(const sp_pack *pack, uint32_t triangle, bool back, sp_vec2 flat[3])
{
    const sp_disk_light_vertex *light = NULL;
    for (int i = 0; i < 3; i++) {
        light = &SP_ARRAY(pack, LIGHT_VERTICES)[SP_ARRAY(pack, CORNERS)[triangle].vertex[i]];
        sp_atlas_point point = sp_atlas_locate(SP_ARRAY(pack, LIGHT_REGIONS), light, back);
        flat[i] = (sp_vec2){point.x, point.y};
    }
    return light->mode;
}

static void offer(painter *self, uint32_t x, uint32_t y, texel_claim claim)
{
    texel_claim *held = &self->claims[(size_t)y * self->width + x];
    if (held->triangle == 0 || claim.distance < held->distance)
        *held = claim;
}

static void claim_texels(painter *self, uint32_t triangle, bool back)
{
    sp_vec2 flat[3];
    if (place_triangle(self->pack, triangle, back, flat) == SP_DISK_LIT_BY_VERTEX) {
        for (uint8_t i = 0; i < 3; i++)
            offer(self, (uint32_t)flat[i].x, (uint32_t)flat[i].y,
                  (texel_claim){triangle + 1, back, i, 0});
        return;
    }
    sp_interval rows = sp_footprint_rows(flat, self->height);
    for (uint32_t y = rows.first; y < rows.end; y++) {
        sp_interval columns = sp_footprint_columns(flat, y, self->width);
        for (uint32_t x = columns.first; x < columns.end; x++) {
            float weights[3];
            float distance =
                sp_flat_nearest(flat, (sp_vec2){(float)x + 0.5f, (float)y + 0.5f}, weights);
            offer(self, x, y, (texel_claim){triangle + 1, back, 0, distance});
        }
    }
}

/* ---- Looking up ---- */

static bool is_solid_there(void *context, const sp_hit *hit)
{
    return !(hit->traits & (SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED)) ||
           sp_surface_color_at(context, sp_surface_point_of(hit)).alpha >= 0.5f;
}

static bool is_cut_out_there(void *context, const sp_hit *hit)
{
    return hit->traits & (SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED) && is_solid_there(context, hit);
}

/* With a `normal`, the first surface on the way in; without, the nearest. Gives its original. */
static const sp_original *find_surface(const painter *self, sp_vec3 point, const sp_vec3 *normal,
                                       bool is_cut_out, sp_hit *nearest)
{
    const sp_original *found = NULL;
    for (uint32_t i = 0; i < self->job->district->child_count; i++) {
        const sp_original *original = &self->job->originals[i];
        if (sp_box_distance(original->bounds, point) > 2 * self->reach)
            continue;
        sp_query_options drawn = sp_query_defaults();
        drawn.flags = normal ? SP_QUERY_AS_DRAWN : 0;
        drawn.traits = SP_TRAIT_DRAW;
        drawn.skip_traits = SP_TRAIT_SKY;
        if (is_cut_out || original->surfaces.flags & (SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED)) {
            drawn.filter = is_cut_out ? is_cut_out_there : is_solid_there;
            drawn.filter_context = (void *)&original->surfaces;
        }
        sp_vec3 start = sp_v3_add(point, original->shift);
        float limit = found ? nearest->distance : 2 * self->reach;
        sp_hit hit;
        sp_status status = normal
                               ? sp_raycast(&original->pack,
                                            &(sp_ray){sp_v3_add_scaled(start, *normal, self->reach),
                                                      sp_v3_negate(*normal), limit, 0},
                                            &drawn, &hit)
                               : sp_closest_point(&original->pack, start, limit, &drawn, &hit);
        if (status == SP_OK && hit.triangle != SP_NONE) {
            *nearest = hit;
            found = original;
        }
    }
    return found;
}

typedef struct texel_sums {
    sp_vec3 albedo;
    sp_vec3 exitance; /* pi times the radiance that is seen */
    sp_vec3 emission;
    float count;
    uint32_t miss_count; /* of a cut-out's four rays */
} texel_sums;

static void add_hit(const sp_original *original, sp_hit *hit, texel_sums *sums)
{
    hit->back = hit->back && (hit->traits & SP_TRAIT_TWO_SIDED);
    sp_surface_point point = sp_surface_point_of(hit);
    sp_vec3 albedo = sp_surface_color_at(&original->surfaces, point).albedo;
    sp_vec3 emission = sp_surface_emission(&original->surfaces, point);
    float irradiance[3];
    (void)sp_light_on_surface(&original->pack, hit, irradiance);
    sums->albedo = sp_v3_add(sums->albedo, albedo);
    sums->emission = sp_v3_add(sums->emission, emission);
    sums->exitance = sp_v3_add(sums->exitance, sp_v3_mul(albedo, sp_v3_load(irradiance)));
    sums->exitance = sp_v3_add_scaled(sums->exitance, emission, SP_PI);
    sums->count++;
}

static texel_sums sample_texel(const painter *self, const texel_claim *claim, sp_vec2 center)
{
    /* A rotated grid, which keeps the samples off the edges that texel centres lie on. */
    static const sp_vec2 offsets[4] = {
        {-0.125f, -0.375f}, {0.375f, -0.125f}, {0.125f, 0.375f}, {-0.375f, 0.125f}};
    const float inset = 0.02f; /* of the way to the triangle's middle */
    sp_vec2 flat[3];
    sp_vec3 corners[3];
    bool by_texel =
        place_triangle(self->pack, claim->triangle - 1, claim->back, flat) == SP_DISK_LIT_BY_TEXEL;
    sp_vec3 normal =
        sp_v3_normalize(sp_surface_corners(self->pack, 0, claim->triangle - 1, corners));
    normal = claim->back ? sp_v3_negate(normal) : normal;
    bool is_cut_out =
        sp_pack_triangle_traits(self->pack, claim->triangle - 1)->flags & SP_TRAIT_CUT_OUT;
    texel_sums sums = {0};
    sp_vec3 point = {0};
    sp_hit hit;
    for (uint32_t i = 0; i < 4; i++) {
        float weights[3] = {0};
        if (by_texel) {
            sp_flat_nearest(flat, (sp_vec2){center.x + offsets[i].x, center.y + offsets[i].y},
                            weights);
        } else {
            weights[claim->corner] = 0.75f;
            weights[i % 3] += 0.25f;
        }
        point = sp_v3_lerp(sp_v3_blend(corners, weights),
                           sp_v3_blend(corners, (const float[3]){1 / 3.0f, 1 / 3.0f, 1 / 3.0f}),
                           sp_min(inset, self->reach / 8 / sp_triangle_perimeter(corners)));
        const sp_original *original = find_surface(self, point, &normal, is_cut_out, &hit);
        if (original)
            add_hit(original, &hit, &sums);
        sums.miss_count += is_cut_out && !original;
    }
    const sp_original *original =
        sums.count == 0 ? find_surface(self, point, NULL, is_cut_out, &hit) : NULL;
    if (original) {
        hit.back = sp_v3_dot(hit.normal, normal) < 0;
        add_hit(original, &hit, &sums);
    }
    return sums;
}

static void paint_row(void *context, size_t y, sp_worker *worker)
{
    (void)worker;
    const painter *self = context;
    for (uint32_t x = 0; x < self->width; x++) {
        size_t texel = y * self->width + x;
        if (self->claims[texel].triangle == 0)
            continue;
        texel_sums sums =
            sample_texel(self, &self->claims[texel], (sp_vec2){(float)x + 0.5f, (float)y + 0.5f});
        /* An ordered dither, so that thin foliage is thinned and does not vanish. */
        static const uint8_t thresholds[2][2] = {{0, 2}, {3, 1}};
        self->paint.holes[texel] = sums.miss_count > thresholds[y % 2][x % 2];
        if (sums.count == 0)
            continue;
        float least = sp_v3_largest(sums.emission) > 0 ? MIN_GLOWING_ALBEDO : 1e-3f;
        self->paint.albedos[texel] =
            sp_v3_max(sp_v3_scale(sums.albedo, 1 / sums.count), sp_v3_splat(least));
        self->paint.exitances[texel] = sp_v3_scale(sums.exitance, 1 / sums.count);
        self->rings[texel] = 1;
    }
}

/* Gives an empty texel the values of a neighbour of an earlier ring. */
static void dilate(const painter *self, uint8_t ring)
{
    size_t count = (size_t)self->width * self->height;
    for (size_t texel = 0; texel < count; texel++) {
        const size_t beside[4] = {texel % self->width > 0 ? texel - 1 : texel,
                                  (texel + 1) % self->width > 0 ? texel + 1 : texel,
                                  texel - self->width, texel + self->width};
        for (int i = 0; i < 4 && self->rings[texel] == 0; i++) {
            if (beside[i] < count && self->rings[beside[i]] != 0 && self->rings[beside[i]] < ring) {
                self->paint.albedos[texel] = self->paint.albedos[beside[i]];
                self->paint.exitances[texel] = self->paint.exitances[beside[i]];
                if (self->claims[texel].triangle == 0)
                    self->paint.holes[texel] = self->paint.holes[beside[i]];
                self->rings[texel] = ring;
            }
        }
    }
}

sp_stand_in_paint sp_stand_in_look_up(const sp_stand_in_job *job, sp_arena *arena,
                                      const sp_pack *pack, float reach)
{
    sp_build *build = job->build;
    const sp_disk_light_atlas *atlas = SP_ARRAY(pack, LIGHT_ATLAS);
    size_t count = (size_t)atlas->width * atlas->height;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    painter self = {
        job,
        pack,
        atlas->width,
        atlas->height,
        reach,
        SP_NEW(&build->scratch, texel_claim, count),
        SP_NEW(&build->scratch, uint8_t, count),
        {SP_NEW(arena, sp_vec3, count), SP_NEW(arena, sp_vec3, count), SP_NEW(arena, bool, count)}};
    for (uint32_t i = 0; i < SP_COUNT(pack, CORNERS); i++) {
        claim_texels(&self, i, false);
        if (sp_pack_triangle_traits(pack, i)->flags & SP_TRAIT_TWO_SIDED)
            claim_texels(&self, i, true);
    }
    sp_jobs_run(build, NULL, self.height, paint_row, &self, NULL);
    for (uint8_t ring = 2; ring < 2 + DILATION_RINGS; ring++)
        dilate(&self, ring);
    sp_arena_rewind(&build->scratch, mark);
    return self.paint;
}
