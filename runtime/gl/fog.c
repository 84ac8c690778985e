/* Gives shaders/fog.glsl the fog's table and volumes. A lit volume has a small grid of probe light,
 * which is looked up again only when the probes change. */
#include "runtime/gl/frame.h"
#include "runtime/gl/world.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

enum { MAX_ROWS = 64, MAX_VOLUMES = 32, LIGHT_SIDE = 8 };

/* Metres. Probes are seldom closer than this. */
#define MIN_LIGHT_SPACING 0.5f

/* A volume's part of a 3D texture, whose layers run up the volume. */
typedef struct fog_part {
    float size[3]; /* 0 if it has none */
    float first_layer;
} fog_part;

/* These two are as in shaders/fog.glsl, by the std140 rules. */
typedef struct fog_volume {
    sp_vec3 low;
    float density;
    sp_vec3 extent;
    float mean_density;
    sp_vec3 color;
    float has_color;
    fog_part texels, light;
} fog_volume;

struct sp_gl_fog_block {
    float axes[3][4];
    uint32_t row_count, volume_count, padding[2];
    float rows[MAX_ROWS][4];
    fog_volume volumes[MAX_VOLUMES];
};

static fog_volume describe_volume(const sp_fog_volume *source)
{
    fog_volume volume = {.low = source->bounds.low,
                         .density = source->density,
                         .extent = sp_box_extent(source->bounds),
                         .mean_density = source->density,
                         .color = sp_v3_load(source->color),
                         .has_color = source->flags & (SP_FOG_OWN_COLOR | SP_FOG_LIT) ? 1 : 0};
    for (int axis = 0; axis < 3; axis++) {
        float cells = ceilf(sp_v3_axis(volume.extent, axis) / MIN_LIGHT_SPACING);
        volume.light.size[axis] = source->flags & SP_FOG_LIT ? sp_clamp(cells, 1, LIGHT_SIDE) : 0;
        volume.texels.size[axis] = (float)source->counts[axis];
    }
    size_t count = (size_t)source->counts[0] * source->counts[1] * source->counts[2];
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += source->texels[i];
    if (count > 0)
        volume.mean_density *= (float)sum / (float)count / UINT8_MAX;
    return volume;
}

static sp_status upload_texels(sp_gl_scene *scene, const uint32_t size[3])
{
    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_fog *fog = &scene->fog;
    GLint max_side = 0;
    gl->GetIntegerv(GL_MAX_3D_TEXTURE_SIZE, &max_side);
    if (size[1] > (uint32_t)max_side)
        return sp_gl_fail(scene->renderer, "the fog volumes have too many slices for the driver");
    fog->features |= SP_GL_HAS(FOG_TEXELS);
    fog->texels = sp_gl_make_texture(gl, SP_GL_UNIT_FOG_TEXELS);
    gl->TexImage3D(GL_TEXTURE_3D, 0, GL_R8, (GLsizei)size[0], (GLsizei)size[2], (GLsizei)size[1], 0,
                   GL_RED, GL_UNSIGNED_BYTE, NULL);
    sp_fog_volume volume;
    for (uint32_t i = 0; sp_fog_volume_get(scene->pack, i, &volume) == SP_OK; i++)
        if (volume.texels)
            gl->TexSubImage3D(GL_TEXTURE_3D, 0, 0, 0,
                              (GLint)fog->block->volumes[i].texels.first_layer,
                              (GLsizei)volume.counts[0], (GLsizei)volume.counts[2],
                              (GLsizei)volume.counts[1], GL_RED, GL_UNSIGNED_BYTE, volume.texels);
    return SP_OK;
}

static sp_status upload_volumes(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_fog *fog = &scene->fog;
    uint32_t size[3] = {0};
    uint32_t light_layers = 0;
    for (uint32_t i = 0; i < fog->block->volume_count; i++) {
        sp_fog_volume source;
        sp_status status = sp_fog_volume_get(scene->pack, i, &source);
        if (status != SP_OK)
            return status;
        fog_volume *volume = &fog->block->volumes[i];
        *volume = describe_volume(&source);
        volume->texels.first_layer = (float)size[1];
        volume->light.first_layer = (float)light_layers;
        size[0] = sp_max_u32(size[0], source.counts[0]);
        size[1] += source.counts[1];
        size[2] = sp_max_u32(size[2], source.counts[2]);
        light_layers += source.flags & SP_FOG_LIT ? LIGHT_SIDE : 0;
        fog->features |= SP_GL_HAS(FOG_VOLUMES);
    }
    if (light_layers > 0) {
        fog->features |= SP_GL_HAS(FOG_LIGHT);
        fog->light = sp_gl_make_texture(gl, SP_GL_UNIT_FOG_LIGHT);
        gl->TexImage3D(GL_TEXTURE_3D, 0, GL_RGB32F, LIGHT_SIDE, LIGHT_SIDE, (GLsizei)light_layers,
                       0, GL_RGB, GL_FLOAT, NULL);
    }
    return size[1] > 0 ? upload_texels(scene, size) : SP_OK;
}

sp_status sp_gl_fog_upload(sp_gl_scene *scene)
{
    sp_gl_fog *fog = &scene->fog;
    const sp_fog_row *rows;
    uint32_t row_count;
    sp_fog_table_get(scene->pack, &rows, &row_count);
    fog->features = (scene->sky.atmosphere.fog != SP_FOG_NONE ? SP_GL_HAS(FOG) : 0) |
                    (row_count > 0 ? SP_GL_HAS(FOG_TABLE) : 0);
    if (row_count == 0 && sp_fog_volume_count(scene->pack) == 0)
        return SP_OK;
    fog->block = sp_gl_allocate(scene->renderer, 1, sizeof *fog->block);
    if (!fog->block)
        return SP_ERR_GRAPHICS;
    scene->renderer->gl.GenBuffers(1, &fog->buffer);
    fog->block->row_count = row_count;
    fog->block->volume_count = sp_fog_volume_count(scene->pack);
    for (uint32_t i = 0; i < row_count; i++)
        memcpy(fog->block->rows[i], &rows[i], sizeof *rows);
    return upload_volumes(scene);
}

void sp_gl_fog_free(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    gl->DeleteBuffers(1, &scene->fog.buffer);
    gl->DeleteTextures(1, &scene->fog.texels);
    gl->DeleteTextures(1, &scene->fog.light);
    free(scene->fog.block);
}

/* What white fog shows at a point of the scene: the mean irradiance there, over pi. */
static sp_vec3 white_fog_at(const sp_gl_scene *scene, const sp_gl_world *world, sp_vec3 point)
{
    if (world) {
        sp_vec3 in_world = sp_transform_point(&world->placed[world->sky].to_world, point);
        uint32_t index = sp_world_level_at(world->world, in_world).index;
        if (index < world->placed_count && world->placed[index].is_level) {
            scene = world->placed[index].scene;
            point = sp_transform_point(&world->placed[index].to_pack, in_world);
        }
    }
    sp_harmonics light = {0};
    sp_light_at_point(scene->pack, point, SP_NONE, &light);
    return sp_v3_scale(sp_v3_load(light.terms[0]), 1 / SP_PI);
}

static void light_volume(const sp_gl_scene *scene, const sp_gl_world *world,
                         const fog_volume *volume)
{
    sp_vec3 light[LIGHT_SIDE * LIGHT_SIDE * LIGHT_SIDE] = {0};
    const float *size = volume->light.size;
    for (uint32_t i = 0; i < sizeof light / sizeof *light; i++) {
        const uint32_t cell[3] = {i % LIGHT_SIDE, i / LIGHT_SIDE / LIGHT_SIDE,
                                  i / LIGHT_SIDE % LIGHT_SIDE};
        float place[3];
        for (int axis = 0; axis < 3; axis++)
            place[axis] = ((float)cell[axis] + 0.5f) / size[axis];
        if (sp_v3_largest(sp_v3_load(place)) < 1)
            light[i] = white_fog_at(
                scene, world, sp_v3_add(volume->low, sp_v3_mul(sp_v3_load(place), volume->extent)));
    }
    scene->renderer->gl.TexSubImage3D(GL_TEXTURE_3D, 0, 0, 0, (GLint)volume->light.first_layer,
                                      LIGHT_SIDE, LIGHT_SIDE, LIGHT_SIDE, GL_RGB, GL_FLOAT, light);
}

void sp_gl_fog_relight(sp_gl_scene *scene, const sp_gl_world *world)
{
    sp_gl_fog *fog = &scene->fog;
    if (!fog->light)
        return;
    uint64_t revision = scene->lighting.probe_revision;
    for (uint32_t i = 0; world && i < world->placed_count; i++)
        if (world->placed[i].is_level)
            revision = revision * 31 + world->placed[i].scene->lighting.probe_revision;
    if (revision == fog->light_revision)
        return;
    fog->light_revision = revision;
    sp_gl_bind_texture(&scene->renderer->gl, SP_GL_UNIT_FOG_LIGHT, fog->light);
    for (uint32_t i = 0; i < fog->block->volume_count; i++)
        if (fog->block->volumes[i].light.size[0] > 0)
            light_volume(scene, world, &fog->block->volumes[i]);
}

void sp_gl_bind_fog(const sp_gl_frame *frame)
{
    const GladGLContext *gl = frame->gl;
    const sp_gl_fog *fog = &frame->sky->fog;
    if (!fog->block)
        return;
    sp_gl_fog_block block = *fog->block;
    sp_transform from_host = sp_transform_multiply(&frame->to_sky, &frame->to_world);
    for (int axis = 0; axis < 3; axis++)
        sp_v3_store(block.axes[axis], sp_transform_column(&from_host, axis));
    sp_vec3 eye = sp_transform_point(&frame->to_sky, frame->world_view->eye);
    for (uint32_t i = 0; i < block.volume_count; i++)
        block.volumes[i].low = sp_v3_sub(block.volumes[i].low, eye);
    gl->BindBufferBase(GL_UNIFORM_BUFFER, SP_GL_BLOCK_FOG, fog->buffer);
    gl->BufferData(GL_UNIFORM_BUFFER, sizeof block, &block, GL_STREAM_DRAW);
    sp_gl_bind_texture(gl, SP_GL_UNIT_FOG_TEXELS, fog->texels);
    sp_gl_bind_texture(gl, SP_GL_UNIT_FOG_LIGHT, fog->light);
}
