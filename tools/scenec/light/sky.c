/* Every sky becomes a cube map. Each of its texels averages several filtered lookups in the source,
 * enough that a sun only a few pixels wide keeps its energy. */
#include "tools/scenec/light/sky.h"

#include "tools/common/base/jobs.h"
#include "tools/common/model/image.h"
#include "tools/scenec/light/encode.h"

#define MAX_SIDE 1024u
#define MIN_SIDE 32u

static void put_sky(sp_build *build, sp_model *model, const sp_vec3 *radiance, uint32_t side)
{
    uint32_t count = 6 * side * side;
    sp_harmonics light = {0};
    /* Summed a row at a time, so that rounding does not swallow the last of millions of texels. */
    for (uint32_t row = 0; row < count; row += side) {
        sp_harmonics part = {0};
        for (uint32_t i = row; i < row + side; i++)
            sp_harmonics_receive(&part, sp_v3_normalize(sp_cube_direction(sp_cube_texel(side, i))),
                                 sp_v3_scale(radiance[i], sp_cube_solid_angle(side, i)));
        for (int i = 0; i < 3 * SP_HARMONIC_TERMS; i++)
            light.terms[i / 3][i % 3] += part.terms[i / 3][i % 3];
    }
    if (sp_v3_largest(sp_v3_load(light.terms[0])) <= 0)
        return;
    uint32_t *texels = SP_NEW(&build->arena, uint32_t, count);
    sp_disk_sky *sky = SP_NEW(&build->arena, sp_disk_sky, 1);
    sky->side = side;
    sky->scale = sp_hdr_encode(radiance, count, texels);
    sky->light = sp_harmonics_encode(&light);
    SP_PUT(build, model, SKY, sky, 1);
    SP_PUT(build, model, SKY_TEXELS, texels, count);
}

void sp_sky_default(sp_build *build, uint32_t side, sp_model *model)
{
    /* A clear day, in nits. */
    const sp_vec3 zenith = {2400, 3800, 7200};
    const sp_vec3 horizon = {7200, 7900, 8800};
    const sp_vec3 ground = {3000, 2800, 2500};

    sp_arena_mark mark = sp_arena_save(&build->scratch);
    uint32_t count = 6 * side * side;
    sp_vec3 *radiance = SP_NEW(&build->scratch, sp_vec3, count);
    for (uint32_t i = 0; i < count; i++) {
        float height = sp_v3_normalize(sp_cube_direction(sp_cube_texel(side, i))).y;
        float haze = 1 - sp_min(height > 0 ? height : -4 * height, 1);
        radiance[i] = sp_v3_lerp(height > 0 ? zenith : ground, horizon, haze * haze * haze);
    }
    put_sky(build, model, radiance, side);
    sp_arena_rewind(&build->scratch, mark);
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
    double round = atan2((double)direction.x, -(double)direction.z);
    double down = atan2(sqrt((double)direction.x * direction.x + (double)direction.z * direction.z),
                        direction.y);
    return look_up(image, (float)(round / (2 * SP_PI) + 0.5), (float)(down / SP_PI));
}

typedef struct resampler {
    sp_linear_image images[6];
    bool panorama;
    uint32_t side;
    uint32_t taps; /* along each side of a texel */
    float intensity;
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
        r->radiance[texel] = sp_v3_scale(sum, r->intensity / (float)(r->taps * r->taps));
    }
}

static sp_result load_images(sp_build *build, const sp_sky_settings *settings, sp_model *model)
{
    resampler r = {.panorama = settings->images.count == 1,
                   .intensity = (float)settings->intensity};
    if (!r.panorama && settings->images.count != 6)
        return sp_fail(build, SP_BAD_USAGE, "bad-sky",
                       "light.sky names %zu images; give one panorama or six faces",
                       settings->images.count);
    uint32_t detail = 1; /* the source's pixels across a quarter turn */
    for (size_t i = 0; i < settings->images.count; i++) {
        SP_TRY(load_picture(build, settings->images.items[i], &r.images[i]));
        uint32_t across = r.panorama ? sp_max_u32(r.images[i].width / 4, r.images[i].height / 2)
                                     : sp_max_u32(r.images[i].width, r.images[i].height);
        detail = sp_max_u32(detail, across);
    }
    r.side = sp_min_u32(sp_max_u32(detail, MIN_SIDE), MAX_SIDE);
    r.taps = (detail + r.side - 1) / r.side + r.panorama;
    r.radiance = SP_NEW(&build->scratch, sp_vec3, 6 * (size_t)r.side * r.side);
    sp_jobs_run(build, NULL, 6 * (size_t)r.side, resample_row, &r, NULL);
    put_sky(build, model, r.radiance, r.side);
    return SP_DONE;
}

sp_result sp_sky_load(sp_build *build, const sp_sky_settings *settings, sp_model *model)
{
    if (settings->images.count == 0) {
        const double *rgb = settings->radiance;
        sp_vec3 color = sp_v3((float)rgb[0], (float)rgb[1], (float)rgb[2]);
        put_sky(build, model, (sp_vec3[]){color, color, color, color, color, color}, 1);
        return SP_DONE;
    }
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_result result = load_images(build, settings, model);
    sp_arena_rewind(&build->scratch, mark);
    return result;
}
