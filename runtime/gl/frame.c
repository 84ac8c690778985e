/* What is the same for every draw of a frame: the projection and the Frame uniform block. */
#include "runtime/gl/frame.h"

#include "runtime/core/base/vec.h"

/* Metres. A parallel projection must end somewhere. */
#define ORTHOGRAPHIC_LIMIT 10000.0f
/* Keeps the depth of an infinitely far point a few rounding errors short of the far plane. */
#define INFINITY_MARGIN 2.4e-7f

/* The share of the fill light that is left when lamps do most of the work. */
#define FILL_BESIDE_LAMPS 0.15f

/* As in shaders/common.glsl, by the std140 rules. */
typedef struct frame_block {
    float clip_from_relative[16];
    sp_vec3 eye;
    float exposure;
    sp_vec3 forward;
    float orthographic;
    sp_vec3 right;
    float far_depth;
    sp_vec3 up;
    int32_t lamp_count;
    float edges[4];
    sp_vec3 sky_color; /* of a plain sky, or else the scale of its map */
    int32_t clip_plane_count;
    float sky_rotation[2];
    float texel_size[2];
    sp_vec3 fog_color;
    uint32_t fog_kind;
    float fog_start, fog_end, fog_density, fog_thinning, fog_depth;
    float fill; /* in lux */
    float terrain_light_offset[2];
    uint32_t terrain_light_size[4];
    sp_plane clip_planes[SP_MAX_CLIP_PLANES];
    float page_scales[SP_GL_MAX_PAGES];
    sp_gl_lamp lamps[SP_GL_MAX_LAMPS];
} frame_block;

/* Clip z is scale * distance + offset. */
static void depth_terms(const sp_view *view, bool reversed, float *scale, float *offset)
{
    float near = view->near_distance;
    float far = view->far_distance;
    if (view->orthographic) {
        far = far > 0 ? far : ORTHOGRAPHIC_LIMIT;
        *scale = (reversed ? -1.0f : 2.0f) / (far - near);
        *offset = (reversed ? far : -far - near) / (far - near);
    } else if (reversed) {
        *scale = far > 0 ? -near / (far - near) : 0;
        *offset = near * (1 - *scale);
    } else {
        *scale = far > 0 ? (far + near) / (far - near) : 1 - INFINITY_MARGIN;
        *offset = -near * (1 + *scale);
    }
}

void sp_gl_view_matrix(const sp_view *view, uint32_t flags, float matrix[16])
{
    const sp_vec3 axes[2] = {sp_v3_cross(view->forward, view->up), view->up};
    const float low[2] = {view->left, view->bottom};
    const float high[2] = {view->right, view->top};

    /* Each row is a plane about the eye. */
    sp_plane rows[4] = {[3] = {view->forward, 0}};
    if (view->orthographic)
        rows[3] = (sp_plane){sp_v3_splat(0), 1};
    for (int i = 0; i < 2; i++) {
        float shift = -(high[i] + low[i]) / (high[i] - low[i]);
        rows[i].normal =
            sp_v3_add_scaled(sp_v3_scale(axes[i], 2 / (high[i] - low[i])), rows[3].normal, shift);
        rows[i].offset = rows[3].offset * shift;
    }
    float scale;
    depth_terms(view, flags & SP_GL_REVERSED_DEPTH, &scale, &rows[2].offset);
    rows[2].normal = sp_v3_scale(view->forward, scale);

    for (int i = 0; i < 4; i++) {
        matrix[i] = rows[i].normal.x;
        matrix[4 + i] = rows[i].normal.y;
        matrix[8 + i] = rows[i].normal.z;
        matrix[12 + i] = rows[i].offset - sp_v3_dot(rows[i].normal, view->eye);
    }
}

/* A plane's normal, from the world's space to the host's. */
static sp_vec3 normal_in_host(const sp_gl_frame *frame, sp_vec3 normal)
{
    return sp_transform_normal(&frame->to_world, normal);
}

/* Positions are in the host's space, but are projected and clipped as the world's would be. */
static void describe_view(const sp_gl_frame *frame, frame_block *block)
{
    sp_view view = *frame->world_view;
    block->eye = frame->view->eye;
    block->forward = normal_in_host(frame, view.forward);
    block->right = sp_v3_normalize(normal_in_host(frame, sp_v3_cross(view.forward, view.up)));
    block->up = sp_v3_normalize(normal_in_host(frame, view.up));
    block->orthographic = view.orthographic ? 1 : 0;
    block->far_depth = frame->options.flags & SP_GL_REVERSED_DEPTH ? 0 : 1;
    const float edges[4] = {view.left, view.bottom, view.right, view.top};
    for (int i = 0; i < 4; i++)
        block->edges[i] = edges[i] * sp_v3_length(block->forward);

    const sp_gl_prepared *prepared = &frame->scene->prepared;
    block->clip_plane_count = (int32_t)prepared->clip_plane_count;
    for (uint32_t i = 0; i < prepared->clip_plane_count; i++) {
        sp_plane plane = prepared->clip_planes[i];
        block->clip_planes[i] = (sp_plane){normal_in_host(frame, plane.normal),
                                           plane.offset + sp_v3_dot(plane.normal, view.eye)};
    }
    view.eye = sp_v3_splat(0);
    float *matrix = block->clip_from_relative;
    sp_gl_view_matrix(&view, frame->options.flags, matrix);
    for (int row = 0; row < 4; row++) {
        sp_vec3 normal =
            normal_in_host(frame, sp_v3(matrix[row], matrix[4 + row], matrix[8 + row]));
        for (int axis = 0; axis < 3; axis++)
            matrix[4 * axis + row] = sp_v3_axis(normal, axis);
    }
}

static void describe_light(const sp_gl_frame *frame, frame_block *block)
{
    const sp_gl_lighting *lighting = &frame->scene->lighting;
    const sp_gl_lighting *host = &frame->host->lighting;
    block->exposure =
        frame->options.exposure > 0 ? frame->options.exposure : frame->sky->lighting.exposure;
    block->fill = frame->options.fill * SP_PI / block->exposure;
    if (host->lamp_count > 0)
        block->fill *= FILL_BESIDE_LAMPS;
    memcpy(block->texel_size, lighting->texel_size, sizeof block->texel_size);
    memcpy(block->page_scales, lighting->page_scales, sizeof block->page_scales);

    const sp_terrain_light *tiles = &frame->scene->terrain.light;
    sp_light_region coarse;
    sp_light_region_get(frame->scene->pack, SP_TERRAIN, &coarse);
    memcpy(block->terrain_light_offset, coarse.offset, sizeof coarse.offset);
    memcpy(block->terrain_light_size,
           (uint32_t[]){tiles->columns, tiles->rows, tiles->depth, tiles->node_count},
           sizeof block->terrain_light_size);

    block->lamp_count = (int32_t)host->lamp_count;
    for (uint32_t i = 0; i < host->lamp_count; i++) {
        sp_gl_lamp lamp = host->lamps[i];
        lamp.position = sp_v3_add_scaled(lamp.position, frame->view->eye, -lamp.is_local);
        block->lamps[i] = lamp;
    }
}

static void describe_atmosphere(const sp_gl_frame *frame, frame_block *block)
{
    const sp_gl_sky *sky = &frame->sky->sky;
    const sp_atmosphere *atmosphere = &sky->atmosphere;
    float plain[3];
    sp_sky_radiance(frame->sky->pack, sp_v3(0, 1, 0), plain);
    block->sky_color = sky->map ? sp_v3_splat(sky->source.scale) : sp_v3_load(plain);
    float angle = sp_radians((float)fmod(atmosphere->sky_rotation * frame->options.seconds, 360));
    block->sky_rotation[0] = cosf(angle);
    block->sky_rotation[1] = sinf(angle);

    block->fog_color = sp_v3_load(atmosphere->flags & SP_FOG_OWN_COLOR ? atmosphere->color : plain);
    block->fog_kind = atmosphere->fog;
    block->fog_start = atmosphere->start;
    block->fog_end = atmosphere->end;
    block->fog_density = atmosphere->density;
    block->fog_thinning = atmosphere->fog == SP_FOG_HEIGHT ? 1 / atmosphere->falloff : 0;
    sp_vec3 eye = sp_transform_point(&frame->to_sky, frame->world_view->eye);
    block->fog_depth = (atmosphere->height - eye.y) * block->fog_thinning;
}

void sp_gl_frame_begin(const sp_gl_frame *frame)
{
    const GladGLContext *gl = frame->gl;
    const sp_gl_scene *scene = frame->scene;
    frame_block block = {0};
    describe_view(frame, &block);
    describe_light(frame, &block);
    describe_atmosphere(frame, &block);
    gl->BindBufferBase(GL_UNIFORM_BUFFER, SP_GL_BLOCK_FRAME, scene->renderer->frame_buffer);
    gl->BufferData(GL_UNIFORM_BUFFER, sizeof block, &block, GL_STREAM_DRAW);

    sp_gl_bind_texture(gl, SP_GL_UNIT_SKY, frame->sky->sky.map);
    sp_gl_bind_texture(gl, SP_GL_UNIT_HAZE, frame->sky->sky.haze);
    sp_gl_bind_texture(gl, SP_GL_UNIT_LIGHTMAP, scene->lighting.lightmap);
    sp_gl_bind_texture(gl, SP_GL_UNIT_DIRECTIONS, scene->lighting.directions);
    sp_gl_bind_texture(gl, SP_GL_UNIT_INSTANCES, scene->prepared.instances.texture);
    sp_gl_bind_reflection_probes(frame->host);
    sp_gl_bind_fog(frame);
    gl->Enable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    gl->DepthFunc(frame->options.flags & SP_GL_REVERSED_DEPTH ? GL_GEQUAL : GL_LEQUAL);
}

sp_gl_features sp_gl_radiance_features(const sp_gl_frame *frame)
{
    const sp_gl_sky *sky = &frame->sky->sky;
    uint32_t flags = frame->options.flags;
    return (flags & SP_GL_TONE_MAP ? SP_GL_HAS(TONE_MAP) : 0u) |
           (flags & SP_GL_ENCODE_SRGB ? SP_GL_HAS(ENCODE_SRGB) : 0u) |
           (sky->map ? SP_GL_HAS(SKY_MAP) : 0u) | (sky->haze ? SP_GL_HAS(HAZE_MAP) : 0u) |
           frame->sky->fog.features;
}

void sp_gl_draw_attributeless(const sp_gl_frame *frame, uint32_t first, uint32_t count)
{
    const GladGLContext *gl = frame->gl;
    gl->Disable(GL_CULL_FACE);
    gl->Disable(GL_SAMPLE_ALPHA_TO_COVERAGE);
    gl->BindVertexArray(frame->scene->renderer->empty_vertex_array);
    gl->DrawArrays(GL_TRIANGLES, (GLint)first, (GLsizei)count);
    frame->scene->prepared.stats.draws++;
}
