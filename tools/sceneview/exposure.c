/* Automatic exposure, from an incident and a reflected light reading.
 *
 * Incident metering keeps snow white and coal black, but misses whatever glows. Reflected metering
 * turns everything grey. The exposure is the geometric mean of the two, lowered if much of the
 * picture would still burn out. Like an eye, it makes up only in part for light that has been
 * switched off, or a room would look the same with its lamp out. */
#include "tools/sceneview/exposure.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

enum { SIDE = 40, PIXEL_COUNT = SIDE * SIDE };

/* In pixels of the real picture. The levels that would suit the meter's own may be darker. */
#define LOD_ERROR 3.0f

/* What the typical values come to after exposure. */
#define GREY 0.18          /* of the picture */
#define WHITE_SURFACE 0.55 /* of a white surface under the typical light */
#define HIGHLIGHT 2.0      /* of the brightest tenth, at most */
/* Shadows darker than this share of the bright parts count as no darker. */
#define DEEPEST_SHADOW (1.0 / 16)

/* Of the stops by which switching has dimmed a view, this share is left to be seen. */
#define UNADAPTED_SHARE 0.25
#define MIN_SWITCHED_RATIO 1e-6
enum { SWITCHED_SIDE = 10 }; /* of the grid of rays that measures that */

typedef struct reading {
    double typical, bright; /* both 0 for a black picture */
} reading;

static int compare_floats(const void *a, const void *b)
{
    return SP_COMPARE(*(const float *)a, *(const float *)b);
}

static float luminance_of(const float color[3])
{
    return sp_v3_dot(sp_v3_load(color), sp_v3(0.2126f, 0.7152f, 0.0722f));
}

/* The geometric mean and the ninth decile of the pixels that are not black. */
static reading summarise(const float *pixels)
{
    float values[PIXEL_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < PIXEL_COUNT; i++) {
        float luminance = luminance_of(&pixels[4 * i]);
        if (luminance > FLT_MIN && luminance <= FLT_MAX)
            values[count++] = luminance;
    }
    if (count == 0)
        return (reading){0};
    qsort(values, count, sizeof *values, compare_floats);

    double bright = values[count * 9 / 10];
    double darkest = values[count * 3 / 4] * DEEPEST_SHADOW;
    double logarithms = 0;
    for (size_t i = 0; i < count; i++)
        logarithms += log(fmin(fmax(values[i], darkest), bright));
    return (reading){exp(logarithms / (double)count), bright};
}

static sp_result draw_small(sp_device *device, const sp_pack_set *set, const sp_frame *frame,
                            sp_gl_mode mode, float pixels[4 * PIXEL_COUNT])
{
    sp_target_format format = {.width = SIDE, .height = SIDE, .samples = 1, .linear = true};
    SP_TRY(sp_device_begin(set->build, device, &device->meter, format));
    sp_frame small = {
        .area = {0, 0, SIDE, SIDE},
        .view = frame->view,
        .settings = {.mode = mode,
                     .culling = SP_CULLING_ALL,
                     .lod_error = sp_min(LOD_ERROR * SIDE / frame->view.pixel_height, 1),
                     .lod = -1,
                     .progressive = -1,
                     .seconds = frame->settings.seconds},
        .linear = true};
    small.view.pixel_height = SIDE;
    small.culling_view = small.view;
    SP_TRY(sp_render_frame(device, set, &small));
    sp_target_read(&device->gl, &device->meter, pixels);
    return SP_DONE;
}

static bool any_is_unlit(const sp_pack_set *set)
{
    sp_material material;
    for (size_t i = 0; i < set->pack_count; i++)
        for (uint32_t k = 0; sp_material_get(set->packs[i].pack, k, &material) == SP_OK; k++)
            if (material.flags & SP_MATERIAL_UNLIT)
                return true;
    return false;
}

/* An unlit material shows its albedo at any exposure, so its pixels are left out. */
static sp_result measure(sp_device *device, const sp_pack_set *set, const sp_frame *frame,
                         sp_gl_mode mode, reading *result)
{
    float pixels[4 * PIXEL_COUNT];
    SP_TRY(draw_small(device, set, frame, mode, pixels));
    if (mode == SP_GL_LIT && any_is_unlit(set)) {
        float albedos[4 * PIXEL_COUNT];
        SP_TRY(draw_small(device, set, frame, SP_GL_ALBEDO, albedos));
        for (size_t i = 0; i < SP_LENGTH(pixels); i += 4)
            if (sp_v3_equal(sp_v3_load(pixels + i), sp_v3_load(albedos + i)))
                sp_v3_store(pixels + i, sp_v3_splat(0));
    }
    *result = summarise(pixels);
    return SP_DONE;
}

static float luminance_on(const sp_pack *pack, const sp_hit *hit)
{
    float irradiance[3] = {0};
    sp_light_on_surface(pack, hit, irradiance);
    return luminance_of(irradiance);
}

/* The baked light on what a view shows, over that light as it was compiled; at most 1. The frame
 * must have been drawn. */
static double switched_ratio(const sp_pack_set *set, const sp_view *view)
{
    double now = 0;
    double compiled = 0;
    for (int i = 0; i < SWITCHED_SIDE * SWITCHED_SIDE; i++) {
        div_t cell = div(i, SWITCHED_SIDE);
        sp_ray ray = sp_view_ray_at(view, ((float)cell.rem + 0.5f) / SWITCHED_SIDE,
                                    ((float)cell.quot + 0.5f) / SWITCHED_SIDE);
        sp_pack_set_hit met = sp_pack_set_raycast(set, ray, SP_TRAIT_DRAW, SP_QUERY_AS_DRAWN);
        if (!met.pack || !met.pack->placement.generation) /* it takes the level's light */
            continue;
        met.hit.position = sp_v3_sub(met.hit.position, met.pack->offset);
        /* Roots keep one patch of sun from speaking for a whole room. */
        now +=
            sqrtf(luminance_on(sp_lighting_pack(sp_gl_scene_lighting(met.pack->scene)), &met.hit));
        compiled += sqrtf(luminance_on(met.pack->pack, &met.hit));
    }
    return now < compiled ? fmax(pow(now / compiled, 2), MIN_SWITCHED_RATIO) : 1;
}

static bool any_is_switched(const sp_pack_set *set)
{
    for (size_t i = 0; i < set->pack_count; i++)
        if (sp_lighting_get_revisions(sp_gl_scene_lighting(set->packs[i].scene)).latest > 0)
            return true;
    return false;
}

sp_result sp_meter_exposure(sp_device *device, const sp_pack_set *set, const sp_frame *frame,
                            double *exposure)
{
    *exposure = 1;
    /* Reflections are shown as bright as they are in the whole picture. */
    uint32_t mode = frame->settings.mode == SP_GL_SPECULAR ? SP_GL_LIT : frame->settings.mode;
    if (mode != SP_GL_LIT && mode != SP_GL_LIGHT && mode != SP_GL_DEPTH)
        return SP_DONE;
    reading reflected;
    SP_TRY(measure(device, set, frame, mode, &reflected));
    if (reflected.typical == 0)
        return SP_DONE;

    *exposure = (mode == SP_GL_LIGHT ? 2 * GREY : GREY) / reflected.typical;
    if (mode == SP_GL_LIT) {
        reading incident;
        SP_TRY(measure(device, set, frame, SP_GL_LIGHT, &incident));
        if (incident.typical == 0)
            *exposure = HIGHLIGHT / reflected.bright; /* all that shows is what glows, or the sky */
        else
            *exposure = sqrt(*exposure * WHITE_SURFACE * SP_PI / incident.typical);
    }
    *exposure = fmin(*exposure, sqrt(*exposure * HIGHLIGHT / reflected.bright));
    if (mode != SP_GL_DEPTH && any_is_switched(set))
        *exposure *= pow(switched_ratio(set, &frame->view), UNADAPTED_SHARE);
    return SP_DONE;
}
