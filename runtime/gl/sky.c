/* The sky, and the haze that fog takes its colour from.
 *
 * The haze is a small cube map of the sky's median colour around each direction. Unlike a mean, a
 * median ignores the sun, which would otherwise glow through hills. Below the horizon it
 * fades to the horizon's mean, since fog is lit from above whatever ground the sky's image shows.
 */
#include "runtime/gl/frame.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

static const char vertex_source[] = {
#include "shaders/sky.vert.inc"
};
static const char fragment_source[] = {
#include "shaders/sky.frag.inc"
};

enum { HAZE_SIDE = 12, HAZE_SAMPLES = 25 };

#define HAZE_SPREAD 0.3f  /* the slope, from a texel's direction, of its farthest sample */
#define HAZE_LOWEST 0.03f /* the slope above the horizon that no sample goes under */
#define GOLDEN_ANGLE 2.399963f

/* Through the middle of a texel, in the layout of OpenGL's cube maps. */
static sp_vec3 texel_direction(int face, int column, int row)
{
    float s = 2 * ((float)column + 0.5f) / HAZE_SIDE - 1;
    float t = 2 * ((float)row + 0.5f) / HAZE_SIDE - 1;
    const sp_vec3 directions[6] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t},
                                   {s, -1, -t}, {s, -t, 1},  {-s, -t, -1}};
    return directions[face];
}

static int compare_brightness(const void *a, const void *b)
{
    float first = sp_v3_dot(*(const sp_vec3 *)a, sp_v3_splat(1));
    float second = sp_v3_dot(*(const sp_vec3 *)b, sp_v3_splat(1));
    return (first > second) - (first < second);
}

static sp_vec3 haze_toward(const sp_pack *pack, sp_vec3 direction)
{
    direction.y = sp_max(direction.y, 0);
    direction = sp_v3_normalize(direction);
    sp_vec3 across = sp_v3_perpendicular(direction);
    sp_vec3 along = sp_v3_cross(direction, across);
    sp_vec3 samples[HAZE_SAMPLES];
    for (int i = 0; i < HAZE_SAMPLES; i++) {
        float radius = HAZE_SPREAD * sqrtf((float)i / HAZE_SAMPLES);
        float angle = GOLDEN_ANGLE * (float)i;
        sp_vec3 aside = sp_v3_add_scaled(sp_v3_scale(across, cosf(angle)), along, sinf(angle));
        sp_vec3 sample = sp_v3_add_scaled(direction, aside, radius);
        sample.y = sp_max(sample.y, HAZE_LOWEST);
        float radiance[3];
        sp_sky_radiance(pack, sample, radiance);
        samples[i] = sp_v3_load(radiance);
    }
    /* The mean of the middle half changes more smoothly than the one middle value. */
    qsort(samples, HAZE_SAMPLES, sizeof *samples, compare_brightness);
    enum { SKIPPED = HAZE_SAMPLES / 4, KEPT = HAZE_SAMPLES - 2 * SKIPPED };
    sp_vec3 mean = sp_v3_splat(0);
    for (int i = 0; i < KEPT; i++)
        mean = sp_v3_add_scaled(mean, samples[SKIPPED + i], 1.0f / KEPT);
    return mean;
}

/* Into the bound cube map. */
static void upload_haze(const GladGLContext *gl, const sp_pack *pack)
{
    sp_vec3 below = sp_v3_splat(0);
    for (int i = 0; i < HAZE_SAMPLES; i++) {
        sp_vec3 level = sp_v3(cosf(GOLDEN_ANGLE * (float)i), 0, sinf(GOLDEN_ANGLE * (float)i));
        below = sp_v3_add_scaled(below, haze_toward(pack, level), 1.0f / HAZE_SAMPLES);
    }
    for (int face = 0; face < 6; face++) {
        sp_vec3 texels[HAZE_SIDE][HAZE_SIDE];
        for (int row = 0; row < HAZE_SIDE; row++)
            for (int column = 0; column < HAZE_SIDE; column++) {
                sp_vec3 direction = sp_v3_normalize(texel_direction(face, column, row));
                texels[row][column] = sp_v3_lerp(haze_toward(pack, direction), below,
                                                 sp_clamp(-2 * direction.y, 0, 1));
            }
        gl->TexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum)face, 0, GL_RGB32F, HAZE_SIDE,
                       HAZE_SIDE, 0, GL_RGB, GL_FLOAT, texels);
    }
}

static void upload_maps(const sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    const sp_gl_sky *sky = &scene->sky;
    uint32_t side = sky->source.side;
    sp_gl_bind_texture(gl, SP_GL_UNIT_SKY, sky->map);
    for (GLenum face = 0; sky->map && face < 6; face++)
        gl->TexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGB9_E5, (GLsizei)side,
                       (GLsizei)side, 0, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV,
                       sky->source.texels + (size_t)face * side * side);
    sp_gl_bind_texture(gl, SP_GL_UNIT_HAZE, sky->haze);
    if (sky->haze)
        upload_haze(gl, scene->pack);
}

sp_status sp_gl_sky_upload(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_sky *sky = &scene->sky;
    sp_status status = sp_atmosphere_get(scene->pack, &sky->atmosphere);
    if (sp_sky_get(scene->pack, &sky->source) != SP_OK)
        sky->source = (sp_sky){0};
    uint32_t side = sky->source.side;
    if (side <= 1 || side > (uint32_t)scene->renderer->max_texture_side)
        return status;

    sky->map = sp_gl_make_texture(gl, SP_GL_UNIT_SKY);
    bool has_fog = sky->atmosphere.fog != SP_FOG_NONE || sp_fog_volume_count(scene->pack) > 0;
    if (has_fog && !(sky->atmosphere.flags & SP_FOG_OWN_COLOR))
        sky->haze = sp_gl_make_texture(gl, SP_GL_UNIT_HAZE);
    upload_maps(scene);
    return status;
}

/* A sky that has groups keeps its size. */
void sp_gl_sky_relight(sp_gl_scene *scene)
{
    if (sp_sky_get(scene->pack, &scene->sky.source) == SP_OK)
        upload_maps(scene);
}

void sp_gl_sky_free(sp_gl_scene *scene)
{
    scene->renderer->gl.DeleteTextures(1, &scene->sky.map);
    scene->renderer->gl.DeleteTextures(1, &scene->sky.haze);
}

/* One triangle over the whole picture, at the far plane. */
sp_status sp_gl_draw_sky(const sp_gl_frame *frame)
{
    if (!sp_gl_use_program(frame->scene->renderer, vertex_source, fragment_source,
                           sp_gl_radiance_features(frame)))
        return SP_ERR_GRAPHICS;
    sp_gl_draw_attributeless(frame, 0, 3);
    return SP_OK;
}
