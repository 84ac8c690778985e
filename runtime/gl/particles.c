/* Draws the emitters' particles. The core says where they are at the frame's time; here they are
 * lit, sorted from back to front all together, and drawn in runs that share a texture. */
#include "runtime/gl/world.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

static const char vertex_source[] = {
#include "shaders/particle.vert.inc"
};
static const char fragment_source[] = {
#include "shaders/particle.frag.inc"
};

/* An emitter with more particles than this is behind glass as a whole, or not at all. */
#define MAX_GLASS_RAYS 1024

/* Three texels, as shaders/particle.vert reads them. */
struct sp_gl_sprite {
    sp_vec3 position;
    float size;
    sp_vec3 radiance;
    float alpha;
    float angle;    /* in radians */
    float occludes; /* 0 if it only adds light, and 1 if it also covers what is behind it */
    float distance; /* along the view's axis */
    GLuint texture; /* 0 for a soft disc */
};

sp_status sp_gl_particles_upload(sp_gl_scene *scene)
{
    sp_gl_particles *particles = &scene->particles;
    sp_status status = SP_OK;
    for (uint32_t i = 0; i < sp_emitter_count(scene->pack) && status == SP_OK; i++) {
        sp_emitter emitter;
        status = sp_emitter_get(scene->pack, NULL, i, &emitter);
        if (status == SP_OK && emitter.texture != SP_NONE)
            status = sp_gl_texture_upload(scene, emitter.texture);
    }
    sp_gl_texel_buffer_init(&scene->renderer->gl, &particles->buffer);
    return status;
}

void sp_gl_particles_free(sp_gl_scene *scene)
{
    sp_gl_texel_buffer_free(&scene->renderer->gl, &scene->particles.buffer);
    free(scene->particles.simulated);
    free(scene->particles.sprites);
}

/* Whether a box is wholly beyond one of the picture's four edges. */
static bool outside_frustum(const sp_view *view, sp_box box)
{
    float matrix[16];
    sp_gl_view_matrix(view, 0, matrix);
    sp_vec3 center = sp_box_center(box);
    sp_vec3 half = sp_v3_scale(sp_box_extent(box), 0.5f);
    for (int edge = 0; edge < 4; edge++) {
        float plane[4];
        for (int i = 0; i < 4; i++)
            plane[i] = matrix[4 * i + 3] + matrix[4 * i + edge / 2] * (edge % 2 ? 1.0f : -1.0f);
        sp_vec3 normal = sp_v3_load(plane);
        if (sp_v3_dot(normal, center) + sp_v3_dot(sp_v3_abs(normal), half) + plane[3] < 0)
            return true;
    }
    return false;
}

/* What a white puff shows: the irradiance at the point, averaged over every direction, over pi. */
static sp_vec3 white_radiance_at(const sp_gl_scene *scene, sp_vec3 point)
{
    sp_harmonics baked = {0};
    sp_light_at_point(scene->pack, point, SP_NONE, &baked);
    sp_vec3 lux = sp_v3_load(baked.terms[0]);
    for (uint32_t i = 0; i < sp_gl_lamp_count(scene); i++) {
        sp_light light;
        if (sp_gl_lamp_get(scene, scene->prepared.state, i, &light))
            lux = sp_v3_add_scaled(lux, sp_v3_load(sp_light_incident(&light, point).irradiance),
                                   0.25f);
    }
    return sp_v3_scale(lux, 1 / SP_PI);
}

/* Only the host's own blended surfaces count. */
static bool is_in_layer(const sp_gl_frame *frame, sp_gl_particle_layer layer, sp_vec3 point)
{
    if (layer == SP_GL_ALL_PARTICLES)
        return true;
    const sp_view *view = frame->view;
    float depth = sp_v3_dot(sp_v3_sub(point, view->eye), view->forward);
    sp_vec3 eye = view->orthographic ? sp_v3_add_scaled(point, view->forward, -depth) : view->eye;
    sp_ray ray = sp_ray_between(eye, point);
    sp_query_options options = sp_query_defaults();
    options.flags = SP_QUERY_AS_DRAWN;
    options.traits = SP_TRAIT_DRAW | SP_TRAIT_BLENDED;
    options.state = frame->host->prepared.state;
    bool blocked = false;
    sp_raycast_any(frame->host->pack, &ray, &options, &blocked);
    return blocked == (layer == SP_GL_PARTICLES_BEHIND_GLASS);
}

/* Whose emitters are drawn. */
typedef struct emitter_source {
    sp_gl_scene *scene;
    const sp_state *state;
    const sp_gl_placed *prop; /* or NULL */
    sp_transform to_host;
} emitter_source;

static sp_status add_emitter(const sp_gl_frame *frame, sp_gl_particle_layer layer,
                             const emitter_source *source, uint32_t index, uint32_t *sprite_count)
{
    sp_gl_scene *scene = source->scene;
    sp_gl_particles *all = &scene->particles;
    const sp_state *state = source->state;
    sp_emitter emitter;
    sp_status status = sp_emitter_get(scene->pack, state, index, &emitter);
    if (status != SP_OK || (source->prop && !sp_gl_placed_has_node(source->prop, emitter.node)))
        return status;
    emitter.bounds = sp_transform_box(&source->to_host, emitter.bounds);
    if (sp_box_is_empty(emitter.bounds) || outside_frustum(frame->view, emitter.bounds))
        return SP_OK;
    bool is_judged_whole = emitter.max_particles > MAX_GLASS_RAYS;
    if (is_judged_whole && !is_in_layer(frame, layer, sp_box_center(emitter.bounds)))
        return SP_OK;
    if (!SP_GL_RESERVE(scene->renderer, all->simulated, all->simulated_capacity,
                       emitter.max_particles) ||
        !SP_GL_RESERVE(scene->renderer, all->sprites, all->sprite_capacity,
                       (uint64_t)*sprite_count + emitter.max_particles))
        return SP_ERR_GRAPHICS;
    uint32_t count = 0;
    status = sp_emitter_particles(scene->pack, state, index, frame->options.seconds, all->simulated,
                                  emitter.max_particles, &count);

    bool additive = emitter.flags & SP_EMITTER_ADDITIVE;
    sp_vec3 light =
        additive ? sp_v3_splat(1) : white_radiance_at(frame->host, sp_box_center(emitter.bounds));
    float scale = cbrtf(fabsf(sp_transform_determinant(&source->to_host)));
    for (uint32_t i = 0; i < count && status == SP_OK; i++) {
        const sp_particle *particle = &all->simulated[i];
        sp_vec3 position = sp_transform_point(&source->to_host, particle->position);
        if (!is_judged_whole && !is_in_layer(frame, layer, position))
            continue;
        sp_vec3 offset = sp_v3_sub(position, frame->view->eye);
        all->sprites[(*sprite_count)++] = (sp_gl_sprite){
            .position = offset,
            .size = particle->size * scale,
            .radiance = sp_v3_mul(sp_v3_load(particle->color), light),
            .alpha = particle->color[3],
            .angle = sp_radians(particle->angle),
            .occludes = additive ? 0 : 1,
            .distance = sp_v3_dot(offset, frame->view->forward),
            .texture = emitter.texture == SP_NONE ? 0 : scene->materials.textures[emitter.texture]};
    }
    return status;
}

/* Ties go by the sprites' bytes, so that every qsort gives the same picture. */
static int farther_first(const void *a, const void *b)
{
    float first = ((const sp_gl_sprite *)a)->distance;
    float second = ((const sp_gl_sprite *)b)->distance;
    return first > second ? -1 : first < second ? 1 : memcmp(a, b, sizeof(sp_gl_sprite));
}

sp_status sp_gl_draw_particles(const sp_gl_frame *frame, sp_gl_particle_layer layer,
                               const sp_gl_placed *prop, const sp_transform *to_host)
{
    const GladGLContext *gl = frame->gl;
    sp_gl_renderer *renderer = frame->scene->renderer;
    emitter_source source = {frame->host, frame->host->prepared.state, NULL,
                             sp_transform_identity()};
    if (prop)
        source = (emitter_source){prop->scene, prop->state, prop, *to_host};
    const sp_gl_particles *all = &source.scene->particles;
    uint32_t count = 0;
    sp_status status = SP_OK;
    for (uint32_t i = 0; i < sp_emitter_count(source.scene->pack) && status == SP_OK; i++)
        status = add_emitter(frame, layer, &source, i, &count);
    if (status != SP_OK || count == 0)
        return status;

    qsort(all->sprites, count, sizeof *all->sprites, farther_first);
    status =
        sp_gl_texel_buffer_fill(renderer, &all->buffer, all->sprites, count * sizeof *all->sprites);
    sp_gl_bind_texture(gl, SP_GL_UNIT_INSTANCES, all->buffer.texture);
    gl->BindSampler(SP_GL_UNIT_COLOR, renderer->samplers[SP_WRAP_CLAMP][SP_WRAP_CLAMP][0]);
    for (uint32_t first = 0, end = 0; first < count && status == SP_OK; first = end) {
        GLuint texture = all->sprites[first].texture;
        while (end < count && all->sprites[end].texture == texture)
            end++;
        sp_gl_features features =
            sp_gl_radiance_features(frame) | (texture ? SP_GL_HAS(COLOR_MAP) : 0u);
        if (!sp_gl_use_program(renderer, vertex_source, fragment_source, features))
            return SP_ERR_GRAPHICS;
        sp_gl_bind_texture(gl, SP_GL_UNIT_COLOR, texture);
        sp_gl_draw_attributeless(frame, 6 * first, 6 * (end - first));
    }
    return status;
}
