/* Automatic exposure, from an incident and a reflected light reading.
 *
 * Incident metering keeps snow white and coal black, but misses whatever glows. Reflected metering
 * turns everything grey. The exposure is the geometric mean of the two, lowered if much of the
 * picture would still burn out. */
#include "tools/sceneview/exposure.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

enum { SIDE = 40, PIXEL_COUNT = SIDE * SIDE };

/* What the typical values come to after exposure. */
#define GREY 0.18          /* of the picture */
#define WHITE_SURFACE 0.55 /* of a white surface under the typical light */
#define HIGHLIGHT 2.0      /* of the brightest tenth, at most */
/* Shadows darker than this share of the bright parts count as no darker. */
#define DEEPEST_SHADOW (1.0 / 16)

typedef struct reading {
    double typical, bright; /* both 0 for a black picture */
} reading;

static int compare_floats(const void *a, const void *b)
{
    return SP_COMPARE(*(const float *)a, *(const float *)b);
}

/* The geometric mean and the ninth decile of the pixels that are not black. */
static reading summarise(const float *pixels)
{
    float values[PIXEL_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < PIXEL_COUNT; i++) {
        float luminance = sp_v3_dot(sp_v3_load(&pixels[4 * i]), sp_v3(0.2126f, 0.7152f, 0.0722f));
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

static sp_result measure(sp_device *device, const sp_pack_set *set, const sp_frame *frame,
                         sp_gl_mode mode, reading *result)
{
    sp_target_format format = {.width = SIDE, .height = SIDE, .samples = 1, .linear = true};
    SP_TRY(sp_device_begin(set->build, device, &device->meter, format));
    sp_frame small = {.area = {0, 0, SIDE, SIDE},
                      .view = frame->view,
                      .settings = {.mode = mode,
                                   .culling = SP_CULLING_ALL,
                                   .lod_error = 1,
                                   .lod = -1,
                                   .progressive = -1,
                                   .seconds = frame->settings.seconds},
                      .linear = true};
    small.view.pixel_height = SIDE;
    small.culling_view = small.view;
    SP_TRY(sp_render_frame(device, set, &small));

    float pixels[4 * PIXEL_COUNT];
    sp_target_read(&device->gl, &device->meter, pixels);
    *result = summarise(pixels);
    return SP_DONE;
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
    return SP_DONE;
}
