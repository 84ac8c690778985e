/* Every sky becomes a cube map. Each of its texels averages several filtered lookups in the source,
 * enough that a sun only a few pixels wide keeps its energy. */
#include "tools/scenec/light/sky.h"

#include "runtime/core/base/elementary.h"
#include "tools/common/base/jobs.h"
#include "tools/common/model/image.h"
#include "tools/scenec/light/compose.h"
#include "tools/scenec/light/encode.h"

#define MAX_SIDE 1024u
#define MIN_SIDE 32u

/* Where skies can change, a game sums their texels each time that they do. */
#define MAX_LAYER_SIDE 512u

/* A clear day, in nits. */
static sp_vec3 clear_sky(float height)
{
    const sp_vec3 zenith = {2400, 3800, 7200};
    const sp_vec3 horizon = {7200, 7900, 8800};
    const sp_vec3 ground = {3000, 2800, 2500};
    float haze = 1 - sp_min(height > 0 ? height : -4 * height, 1);
    return sp_v3_lerp(height > 0 ? zenith : ground, horizon, haze * haze * haze);
}

/* ---- Images ---- */

static sp_result load_picture(sp_build *build, const char *path, sp_linear_image *image)
{
    sp_bytes file = {0};
    SP_TRY(sp_read_input(build, &build->scratch, path, &file));
    const char *problem = sp_image_decode_linear(&build->scratch, file, image);
    if (problem)
        return sp_fail(build, SP_BAD_INPUT, "bad-sky",
                       "cannot use '%s' as light.sky: %s; save it as .hdr, EXR, PNG or JPEG", path,
                       problem);
    return SP_DONE;
}

static sp_vec3 look_up(const sp_linear_image *image, float s, float t)
{
    sp_bilinear taps = sp_bilinear_at(image->width, image->height, s * (float)image->width,
                                      t * (float)image->height);
    sp_vec3 sum = {0};
    for (int i = 0; i < 4; i++)
        sum = sp_v3_add_scaled(sum, image->pixels[taps.texels[i]], taps.weights[i]);
    return sum;
}

/* The middle of a panorama is seen when looking along -Z, with +X to its right. */
static sp_vec3 look_up_panorama(const sp_linear_image *image, sp_vec3 direction)
{
    double round = sp_atan2((double)direction.x, -(double)direction.z);
    double down = sp_atan2(
        sqrt((double)direction.x * direction.x + (double)direction.z * direction.z), direction.y);
    return look_up(image, (float)(round / (2 * SP_PI) + 0.5), (float)(down / SP_PI));
}

/* One sky of the scene file's, on its way into a cube map. */
typedef struct resampler {
    const sp_sky_source *source;
    sp_linear_image images[6];
    bool panorama;
    uint32_t detail; /* the images' pixels across a quarter turn */
    uint32_t side;
    uint32_t taps; /* along each side of a texel */
    sp_vec3 *radiance;
} resampler;

static void resample_row(void *context, size_t row, sp_worker *worker)
{
    (void)worker;
    const resampler *r = context;
    float step = 1 / (float)(r->side * r->taps);
    float middle = (float)(r->taps - 1) / 2;
    for (uint32_t texel = (uint32_t)row * r->side; texel < (row + 1) * r->side; texel++) {
        sp_cube_point center = sp_cube_texel(r->side, texel);
        sp_vec3 sum = {0};
        for (uint32_t y = 0; y < r->taps; y++) {
            for (uint32_t x = 0; x < r->taps; x++) {
                sp_cube_point tap = {center.face, center.s + ((float)x - middle) * step,
                                     center.t + ((float)y - middle) * step};
                sum =
                    sp_v3_add(sum, r->panorama ? look_up_panorama(r->images, sp_cube_direction(tap))
                                               : look_up(&r->images[tap.face], tap.s, tap.t));
            }
        }
        r->radiance[texel] =
            sp_v3_add_scaled(r->radiance[texel], sum,
                             (float)r->source->settings->intensity / (float)(r->taps * r->taps));
    }
}

/* Reads its images, and finds the side that it deserves. */
static sp_result open_sky(sp_build *build, const sp_sky_source *source, resampler *r)
{
    *r = (resampler){.source = source, .side = sp_max_u32(source->clear_side, 1)};
    size_t count = source->clear_side > 0 ? 0 : source->settings->images.count;
    r->panorama = count == 1;
    if (count > 1 && count != 6)
        return sp_fail(build, SP_BAD_USAGE, "bad-sky",
                       "light.sky names %zu images; give one panorama or six faces", count);
    for (size_t i = 0; i < count; i++) {
        sp_linear_image *image = &r->images[i];
        SP_TRY(load_picture(build, source->settings->images.items[i], image));
        uint32_t across = r->panorama ? sp_max_u32(image->width / 4, image->height / 2)
                                      : sp_max_u32(image->width, image->height);
        r->detail = sp_max_u32(r->detail, sp_max_u32(across, 1));
        r->side = sp_min_u32(sp_max_u32(r->detail, MIN_SIDE), MAX_SIDE);
    }
    return SP_DONE;
}

static void add_sky(sp_build *build, resampler *r, uint32_t side, sp_vec3 *radiance)
{
    if (r->detail > 0) {
        r->side = side;
        r->taps = (r->detail + side - 1) / side + r->panorama;
        r->radiance = radiance;
        sp_jobs_run(build, NULL, 6 * (size_t)side, resample_row, r, NULL);
        return;
    }
    const double *rgb = r->source->settings->radiance;
    for (uint32_t i = 0; i < 6 * side * side; i++) {
        sp_vec3 color =
            r->source->clear_side > 0
                ? clear_sky(sp_v3_normalize(sp_cube_direction(sp_cube_texel(side, i))).y)
                : sp_v3((float)rgb[0], (float)rgb[1], (float)rgb[2]);
        radiance[i] = sp_v3_add(radiance[i], color);
    }
}

/* ---- Storing ---- */

static sp_harmonics light_of(const sp_vec3 *radiance, uint32_t side)
{
    sp_harmonics light = {0};
    /* Summed a row at a time, so that rounding does not swallow the last of millions of texels. */
    for (uint32_t row = 0; row < 6 * side * side; row += side) {
        sp_harmonics part = {0};
        for (uint32_t i = row; i < row + side; i++)
            sp_harmonics_receive(&part, sp_v3_normalize(sp_cube_direction(sp_cube_texel(side, i))),
                                 sp_v3_scale(radiance[i], sp_cube_solid_angle(side, i)));
        for (int i = 0; i < 3 * SP_HARMONIC_TERMS; i++)
            light.terms[i / 3][i % 3] += part.terms[i / 3][i % 3];
    }
    return light;
}

typedef struct sky_stack {
    resampler *skies;
    size_t count;
    uint32_t side; /* of every layer that is not a plain colour */
    SP_LIST(sp_disk_sky_layer) layers;
    SP_LIST(uint32_t) texels;
} sky_stack;

/* Sums the skies of one group, unless that is black. */
static void add_layer(sp_build *build, sky_stack *stack, uint32_t group)
{
    uint32_t side = 1;
    for (size_t i = 0; i < stack->count; i++)
        side =
            stack->skies[i].source->group == group && stack->skies[i].side > 1 ? stack->side : side;
    uint32_t count = 6 * side * side;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_vec3 *radiance = SP_NEW(&build->scratch, sp_vec3, count);
    for (size_t i = 0; i < stack->count; i++) {
        if (stack->skies[i].source->group == group)
            add_sky(build, &stack->skies[i], side, radiance);
    }
    sp_harmonics light = light_of(radiance, side);
    if (sp_v3_largest(sp_v3_load(light.terms[0])) > 0) {
        sp_disk_sky_layer *layer = SP_PUSH(&build->arena, stack->layers);
        *layer = (sp_disk_sky_layer){.sky = {.side = side, .light = sp_harmonics_encode(&light)},
                                     .group = group,
                                     .first_texel = (uint32_t)stack->texels.count};
        layer->sky.scale =
            sp_hdr_encode(radiance, count, SP_EXTEND(&build->arena, stack->texels, count));
    }
    sp_arena_rewind(&build->scratch, mark);
}

static void put_skies(sp_build *build, const sky_stack *stack, sp_model *model)
{
    if (stack->layers.count == 0)
        return;
    const sp_disk_sky_layer *largest = stack->layers.items;
    for (size_t i = 1; i < stack->layers.count; i++)
        largest = stack->layers.items[i].sky.side > 1 ? &stack->layers.items[i] : largest;
    SP_PUT(build, model, SKY, &largest->sky, 1);
    SP_PUT(build, model, SKY_TEXELS, stack->texels.items + largest->first_texel,
           6 * (size_t)largest->sky.side * largest->sky.side);
    if (stack->layers.count == 1 && largest->group == SP_NONE)
        return;
    SP_PUT(build, model, SKY_LAYERS, stack->layers.items, stack->layers.count);
    SP_PUT(build, model, SKY_LAYER_TEXELS, stack->texels.items, stack->texels.count);
    /* The groups are stored later, and until then the runtime takes their factors for 1. */
    sp_compose_model_sky(build, model);
}

static sp_result load_skies(sp_build *build, const sp_sky_source *sources, size_t count,
                            sp_model *model)
{
    sky_stack stack = {.skies = SP_NEW(&build->scratch, resampler, count), .count = count};
    uint32_t most = MAX_SIDE;
    for (size_t i = 0; i < count; i++) {
        SP_TRY(open_sky(build, &sources[i], &stack.skies[i]));
        stack.side = sp_max_u32(stack.side, stack.skies[i].side);
        most = sources[i].group != SP_NONE ? MAX_LAYER_SIDE : most;
    }
    stack.side = sp_min_u32(stack.side, most);
    for (uint32_t group = 0; group <= SP_DISK_MAX_LIGHT_GROUPS; group++)
        add_layer(build, &stack, group - 1);
    put_skies(build, &stack, model);
    return SP_DONE;
}

sp_result sp_skies_load(sp_build *build, const sp_sky_source *sources, size_t count,
                        sp_model *model)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_result result = load_skies(build, sources, count, model);
    sp_arena_rewind(&build->scratch, mark);
    return result;
}
