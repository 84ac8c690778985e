/* Chooses the shader for a surface, and draws a list's batches.
 *
 * A surface has many features, and a mode needs few of them. Only those go into the shader, which
 * keeps the variants few and each one short; software rasterisers run both sides of a branch. */
#include "runtime/gl/frame.h"

#include "runtime/core/base/vec.h"

static const char mesh_source[] = {
#include "shaders/mesh.vert.inc"
};
static const char surface_source[] = {
#include "shaders/surface.frag.inc"
};

#define ALBEDO (SP_GL_HAS(VERTEX_COLOR) | SP_GL_HAS(COLOR_MAP))
#define ANY_LIGHTMAP (SP_GL_HAS(LIGHTMAP) | SP_GL_HAS(LIGHT_TILES) | SP_GL_HAS(VERTEX_LIGHTMAP))
#define SHADOWS                                                                                    \
    (SP_GL_HAS(MASKS) | SP_GL_HAS(MASK_SETS) | SP_GL_HAS(MASK_TINTS) | SP_GL_HAS(UNMASKED) |       \
     SP_GL_MOVER_SHADOWS | SP_GL_HAS(ADDED_SUNS) | SP_GL_HAS(ADDED_CUBES) | SP_GL_HAS(ONE_SUN))
#define IRRADIANCE                                                                                 \
    (ANY_LIGHTMAP | SHADOWS | SP_GL_HAS(DIRECTIONS) | SP_GL_HAS(HARMONICS) |                       \
     SP_GL_HAS(LIGHT_GRID) | SP_GL_HAS(VERTEX_PROBES) | SP_GL_HAS(LAMPS) | SP_GL_HAS(ONE_LAMP) |   \
     SP_GL_HAS(NORMAL_MAP) | SP_GL_HAS(TWO_SIDED))
#define FINISH                                                                                     \
    (SP_GL_HAS(METALLIC_ROUGHNESS_MAP) | SP_GL_HAS(OCCLUSION_MAP) | SP_GL_HAS(SPECULAR) |          \
     SP_GL_HAS(GLOSSY) | SP_GL_HAS(CLEARCOAT) | SP_GL_HAS(GLASS))
#define REFLECTIONS                                                                                \
    (SP_GL_HAS(REFLECTION_PROBES) | SP_GL_HAS(REFLECTION_SETS) | SP_GL_HAS(SKY_REFLECTION) |       \
     SP_GL_HAS(VERTEX_CHOICES))
#define REFLECTED (ALBEDO | FINISH | REFLECTIONS | IRRADIANCE | SP_GL_HAS(FILL))
#define DISCARDS (SP_GL_HAS(CUT_OUT) | SP_GL_HAS(COVERAGE) | SP_GL_HAS(FADE) | SP_GL_HAS(CLIP))
#define COLOR_OUTPUT (SP_GL_HAS(BLENDED) | SP_GL_HAS(ENCODE_SRGB))
#define RADIANCE_OUTPUT (COLOR_OUTPUT | SP_GL_HAS(TONE_MAP) | SP_GL_ANY_FOG | SP_GL_HAS(HAZE_MAP))

enum { RANGES_AT_ONCE = 256 };

/* One way to shade: the feature that selects it, and the others that it has a use for. */
typedef struct shading {
    sp_gl_features show, uses;
} shading;

static const shading by_mode[] = {
    [SP_GL_LIT] = {0, REFLECTED | SP_GL_HAS(EMISSION_MAP) | RADIANCE_OUTPUT},
    [SP_GL_ALBEDO] = {SP_GL_HAS(SHOW_ALBEDO), ALBEDO | COLOR_OUTPUT},
    [SP_GL_LIGHT] = {SP_GL_HAS(SHOW_LIGHT), IRRADIANCE | COLOR_OUTPUT | SP_GL_HAS(TONE_MAP)},
    [SP_GL_DEPTH] = {SP_GL_HAS(SHOW_DEPTH), SP_GL_HAS(TONE_MAP) | SP_GL_HAS(ENCODE_SRGB)},
    [SP_GL_NORMALS] = {SP_GL_HAS(SHOW_NORMALS),
                       SP_GL_HAS(NORMAL_MAP) | SP_GL_HAS(TWO_SIDED) | COLOR_OUTPUT},
    [SP_GL_TEXELS] = {SP_GL_HAS(SHOW_TEXELS), SP_GL_HAS(LIGHTMAP) | SP_GL_HAS(LIGHT_TILES) |
                                                  SP_GL_HAS(TWO_SIDED) | COLOR_OUTPUT},
    [SP_GL_LEVELS] = {SP_GL_HAS(SHOW_TINT) | SP_GL_HAS(FILL), COLOR_OUTPUT},
    [SP_GL_OVERDRAW] = {SP_GL_HAS(SHOW_TINT), 0},
    [SP_GL_SPECULAR] = {SP_GL_HAS(SHOW_SPECULAR), REFLECTED | COLOR_OUTPUT | SP_GL_HAS(TONE_MAP)},
};

static shading choose_shading(const sp_gl_frame *frame, const sp_gl_surface *surface)
{
    uint32_t mode = frame->options.mode;
    if (frame->outlining)
        return by_mode[SP_GL_OVERDRAW];
    if (mode == SP_GL_LIT && surface->traits & SP_TRAIT_SKY)
        return (shading){SP_GL_HAS(SHOW_SKY), SP_GL_HAS(SKY_MAP) | RADIANCE_OUTPUT};
    if (mode == SP_GL_LIT && frame->scene->materials.items[surface->material].unlit)
        return by_mode[SP_GL_ALBEDO];
    return by_mode[mode];
}

/* Masks are read only for highlights and for movers' shadows. */
static sp_gl_features shadow_features(const sp_gl_frame *frame, const sp_gl_surface *surface,
                                      sp_gl_features others)
{
    const sp_gl_masks *masks = &frame->scene->masks;
    sp_gl_features features = frame->host->shadows.features;
    if (surface->out_of_reach)
        features &= ~SP_GL_MOVER_SHADOWS;
    bool has_highlights = others & SP_GL_HAS(GLOSSY) && frame->options.mode != SP_GL_LIGHT;
    if (masks->texture && !frame->scene->prepared.props_of && others & ANY_LIGHTMAP &&
        (has_highlights || features & SP_GL_MOVER_SHADOWS))
        features |= SP_GL_HAS(MASKS) | (masks->set_indices ? SP_GL_HAS(MASK_SETS) : 0) |
                    (masks->source.has_tints ? SP_GL_HAS(MASK_TINTS) : 0);
    if (features & SP_GL_MOVER_SHADOWS &&
        (others & SP_GL_PROBE_LIT || !(features & SP_GL_HAS(MASKS))))
        features |= SP_GL_HAS(UNMASKED);
    return features;
}

static sp_gl_features reflection_features(const sp_gl_frame *frame, const sp_gl_surface *surface)
{
    const sp_gl_reflections *host = &frame->host->reflections;
    sp_traits traits = {.material = surface->material, .flags = surface->traits};
    if (!sp_gl_reflects(frame->scene, &traits))
        return 0;
    bool at_home = !frame->scene->prepared.props_of;
    sp_gl_features features = at_home ? surface->features & SP_GL_HAS(VERTEX_CHOICES) : 0;
    if (!host->probes)
        return frame->sky->sky.source.side > 0 ? features | SP_GL_HAS(SKY_REFLECTION) : 0;
    bool has_sets = at_home && host->sets && surface->features & ANY_LIGHTMAP;
    return features | SP_GL_HAS(REFLECTION_PROBES) | (has_sets ? SP_GL_HAS(REFLECTION_SETS) : 0);
}

static sp_gl_features available_features(const sp_gl_frame *frame, const sp_gl_surface *surface)
{
    const sp_gl_scene *scene = frame->scene;
    sp_gl_features maps = scene->materials.items[surface->material].features;
    sp_gl_features features = (surface->features | maps) & ~SP_GL_HAS(NORMAL_MAP);
    features |= surface->features & maps & SP_GL_HAS(NORMAL_MAP);
    features |= sp_gl_radiance_features(frame);

    if (surface->traits & SP_TRAIT_TWO_SIDED)
        features |= SP_GL_HAS(TWO_SIDED);
    if (surface->traits & SP_TRAIT_BLENDED)
        features |= SP_GL_HAS(BLENDED);
    else
        features &= ~SP_GL_HAS(GLASS);
    if (surface->traits & SP_TRAIT_SKY)
        features &= ~FINISH;
    features = (features & ~REFLECTIONS) | reflection_features(frame, surface);
    if (surface->traits & SP_TRAIT_CUT_OUT)
        features |= SP_GL_HAS(CUT_OUT) | (frame->multisampled ? SP_GL_HAS(COVERAGE) : 0u);
    if (features & SP_GL_HAS(NORMAL_MAP) && features & SP_GL_HAS(LIGHTMAP) &&
        scene->lighting.directions && !scene->prepared.props_of)
        features |= SP_GL_HAS(DIRECTIONS);
    const sp_gl_lighting *host = &frame->host->lighting;
    if (host->lamp_count > 0)
        features |= SP_GL_HAS(LAMPS) | (host->lamp_count == 1 ? SP_GL_HAS(ONE_LAMP) : 0u);
    if (frame->options.fill > 0 && !scene->lighting.baked && !host->baked &&
        frame->host->sky.source.side == 0)
        features |= SP_GL_HAS(FILL);
    if (scene->prepared.clip_plane_count > 0)
        features |= SP_GL_HAS(CLIP);
    return features | shadow_features(frame, surface, features);
}

/* The flat colour of an outline, a layer of overdraw, or a level of detail. */
static const float *tint_of(const sp_gl_frame *frame, uint32_t level)
{
    static const float outline[4] = {0.0f, 0.9f, 0.35f, 0.8f};
    static const float layer[4] = {0.1f, 0.022f, 0.006f, 1};
    static const float levels[][4] = {
        {0.75f, 0.75f, 0.75f, 1}, {0.1f, 0.7f, 0.1f, 1},  {0.9f, 0.75f, 0.05f, 1},
        {0.95f, 0.25f, 0.02f, 1}, {0.8f, 0.03f, 0.4f, 1}, {0.1f, 0.2f, 0.9f, 1},
    };
    if (frame->outlining)
        return outline;
    if (frame->options.mode == SP_GL_OVERDRAW)
        return layer;
    return levels[level % (sizeof levels / sizeof *levels)];
}

const sp_gl_program *sp_gl_use_surface(const sp_gl_frame *frame, const sp_gl_surface *surface)
{
    const GladGLContext *gl = frame->gl;
    shading chosen = choose_shading(frame, surface);
    sp_gl_features available = available_features(frame, surface);
    sp_gl_features uses =
        chosen.uses | (chosen.show == SP_GL_HAS(SHOW_TINT) ? SP_GL_HAS(CLIP) : DISCARDS);
    if (available & uses & (SP_GL_HAS(CUT_OUT) | SP_GL_HAS(BLENDED)))
        uses |= ALBEDO;
    if (available & uses & SP_GL_HAS(SKY_REFLECTION))
        uses |= SP_GL_HAS(SKY_MAP);
    uses |= SP_GL_HAS(TERRAIN) | SP_GL_HAS(TERRAIN_RAYS);
    if (available & SP_GL_HAS(TERRAIN_RAYS)) /* a ray culls back faces for itself */
        uses |= SP_GL_HAS(TWO_SIDED);
    sp_gl_features features = chosen.show | (available & uses);

    const sp_gl_program *program =
        sp_gl_use_program(frame->scene->renderer, surface->vertex, surface_source, features);
    if (!program)
        return NULL;
    if (program->tint >= 0)
        gl->Uniform4fv(program->tint, 1, tint_of(frame, surface->level));
    sp_gl_material_bind(frame->scene, surface->material, features);
    if (features & SP_GL_HAS(SKY_REFLECTION))
        sp_gl_bind_sky_reflection(frame->sky);
    sp_gl_set_enabled(gl, GL_CULL_FACE, !(surface->traits & SP_TRAIT_TWO_SIDED));
    sp_gl_set_enabled(gl, GL_SAMPLE_ALPHA_TO_COVERAGE, features & SP_GL_HAS(COVERAGE));
    gl->FrontFace(surface->mirrored ? GL_CW : GL_CCW);
    return program;
}

/* ---- Batches ---- */

static sp_gl_features batch_features(const sp_gl_scene *scene, const sp_batch *batch,
                                     const sp_gl_geometry *geometry)
{
    sp_gl_features wanted = SP_GL_HAS(VERTEX_COLOR) | SP_GL_HAS(NORMAL_MAP);
    for (uint32_t i = 0; i < batch->instance_count; i++)
        wanted |= scene->prepared.features[batch->first_instance + i];
    sp_gl_features served =
        geometry->features | SP_GL_HAS(HARMONICS) | SP_GL_HAS(LIGHT_GRID) | SP_GL_HAS(FADE);
    sp_gl_features features = wanted & served;
    if (batch->geometry == SP_GL_PROGRESSIVE_SET || batch->instance_count > 1)
        features &= ~(SP_GL_HAS(VERTEX_PROBES) | SP_GL_HAS(VERTEX_CHOICES));
    if (features & SP_GL_HAS(VERTEX_PROBES))
        features &= ~SP_GL_HAS(HARMONICS);
    return features;
}

/* OpenGL 3.3 draws many ranges at once only for one instance. */
uint32_t sp_gl_draw_ranges(const GladGLContext *gl, const sp_draw_range *ranges,
                           uint32_t range_count, uint32_t instance_count)
{
    GLsizei counts[RANGES_AT_ONCE];
    const void *offsets[RANGES_AT_ONCE];
    uint32_t held = 0;
    uint32_t draws = 0;
    for (uint32_t i = 0; i < range_count; i++) {
        counts[held] = (GLsizei)(3 * ranges[i].triangle_count);
        offsets[held] = sp_gl_offset((size_t)ranges[i].first_triangle * 3 * sizeof(uint32_t));
        held++;
        if (instance_count > 1)
            gl->DrawElementsInstanced(GL_TRIANGLES, counts[0], GL_UNSIGNED_INT, offsets[0],
                                      (GLsizei)instance_count);
        else if (held == RANGES_AT_ONCE || i + 1 == range_count)
            gl->MultiDrawElements(GL_TRIANGLES, counts, GL_UNSIGNED_INT, offsets, (GLsizei)held);
        else
            continue;
        held = 0;
        draws++;
    }
    return draws;
}

static sp_status draw_part(const sp_gl_frame *frame, const sp_batch *batch,
                           const sp_gl_surface *surface, const sp_draw_range *ranges,
                           uint32_t range_count)
{
    if (range_count == 0)
        return SP_OK;
    const sp_gl_program *program = sp_gl_use_surface(frame, surface);
    if (!program)
        return SP_ERR_GRAPHICS;
    frame->gl->Uniform1i(program->first_instance, (GLint)batch->first_instance);
    frame->scene->prepared.stats.draws +=
        sp_gl_draw_ranges(frame->gl, ranges, range_count, batch->instance_count);
    return SP_OK;
}

/* Whether the surface looks the same without movers' shadows, wherever none falls. Other surfaces
 * take those lamps' light or highlights from the same code. */
static bool can_skip_shadows(const sp_gl_frame *frame, const sp_gl_surface *surface)
{
    const sp_gl_scene *scene = frame->scene;
    return frame->host->shadows.reach.bounded &&
           choose_shading(frame, surface).uses & frame->host->shadows.features &
               SP_GL_MOVER_SHADOWS &&
           !(surface->features & SP_GL_PROBE_LIT) &&
           (scene->masks.texture ||
            !(scene->materials.items[surface->material].features & SP_GL_HAS(GLOSSY)));
}

static bool any_instance_in_reach(const sp_gl_frame *frame, const sp_batch *batch)
{
    const sp_gl_scene *scene = frame->scene;
    for (uint32_t i = 0; i < batch->instance_count; i++) {
        const sp_draw_instance *drawn = &scene->prepared.list.instances[batch->first_instance + i];
        sp_instance instance;
        sp_mesh mesh;
        if (sp_instance_get(scene->pack, drawn->instance, &instance) != SP_OK ||
            sp_mesh_get(scene->pack, instance.mesh, &mesh) != SP_OK ||
            sp_gl_reach_meets_box(&frame->host->shadows.reach,
                                  sp_transform_box(&drawn->transform, mesh.bounds)))
            return true;
    }
    return false;
}

static sp_transform clip_rows_of(const sp_gl_frame *frame)
{
    float matrix[16];
    sp_gl_view_matrix(frame->world_view, 0, matrix);
    sp_transform rows;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            rows.m[row][column] = matrix[4 * column + (row < 2 ? row : 3)];
    return sp_transform_multiply(&rows, &frame->to_world);
}

/* A floor may be two triangles, so those within reach are also cut by the scissor. */
static sp_status draw_split(const sp_gl_frame *frame, const sp_batch *batch, sp_gl_surface surface,
                            const sp_geometry *source)
{
    const GladGLContext *gl = frame->gl;
    sp_gl_shadow_reach *reach = &frame->host->shadows.reach;
    reach->clip_rows = clip_rows_of(frame);
    if (!sp_gl_reach_split(frame->scene->renderer, reach, source, &frame->scene->prepared.list,
                           batch))
        return SP_ERR_GRAPHICS;
    sp_gl_surface plain = surface;
    plain.out_of_reach = true;
    sp_status status =
        draw_part(frame, batch, &plain, reach->parts[0].items, reach->parts[0].count);
    const sp_gl_range_list *within = &reach->parts[1];
    sp_gl_scissors scissors;
    if (status != SP_OK || within->count == 0)
        return status;
    if (!sp_gl_reach_scissors(gl, reach, &scissors))
        return draw_part(frame, batch, &surface, within->items, within->count);

    gl->Enable(GL_SCISSOR_TEST);
    for (int i = 0; i <= 4 && status == SP_OK; i++) {
        const GLint *part = i < 4 ? scissors.outer[i] : scissors.inner;
        gl->Scissor(part[0], part[1], part[2], part[3]);
        if (part[2] > 0 && part[3] > 0)
            status =
                draw_part(frame, batch, i < 4 ? &plain : &surface, within->items, within->count);
    }
    gl->Scissor(scissors.host[0], scissors.host[1], scissors.host[2], scissors.host[3]);
    sp_gl_set_enabled(gl, GL_SCISSOR_TEST, scissors.host_enabled);
    return status;
}

/* Blended triangles must keep their order, so they are never sorted by whether shadows reach them.
 */
static sp_status draw_batch(const sp_gl_frame *frame, const sp_batch *batch, sp_gl_surface surface)
{
    sp_gl_scene *scene = frame->scene;
    const sp_draw_list *list = &scene->prepared.list;
    bool can_skip = can_skip_shadows(frame, &surface);
    surface.out_of_reach = can_skip && !any_instance_in_reach(frame, batch);
    sp_geometry source;
    if (!can_skip || surface.out_of_reach || batch->instance_count > 1 ||
        batch->traits & SP_TRAIT_BLENDED || batch->geometry == SP_GL_PROGRESSIVE_SET ||
        sp_geometry_get(scene->pack, batch->geometry, &source) != SP_OK)
        return draw_part(frame, batch, &surface, &list->ranges[batch->first_range],
                         batch->range_count);

    return draw_split(frame, batch, surface, &source);
}

sp_status sp_gl_draw_batches(const sp_gl_frame *frame, uint32_t first, uint32_t end)
{
    const GladGLContext *gl = frame->gl;
    sp_gl_scene *scene = frame->scene;
    const sp_draw_list *list = &scene->prepared.list;
    sp_status status = SP_OK;
    for (uint32_t i = first; i < end && status == SP_OK; i++) {
        const sp_batch *batch = &list->batches[i];
        bool progressive = batch->geometry == SP_GL_PROGRESSIVE_SET;
        const sp_gl_geometry *geometry =
            &scene->sets[progressive ? SP_GEOMETRY_LOD : batch->geometry];
        if (batch->instance_count == 0 || !geometry->vertex_array)
            continue;
        sp_gl_surface surface = {.vertex = mesh_source,
                                 .material = batch->material,
                                 .traits = batch->traits,
                                 .features = batch_features(scene, batch, geometry),
                                 .level = batch->level,
                                 .mirrored = batch->mirrored};
        gl->BindVertexArray(geometry->vertex_array);
        gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER,
                       progressive ? scene->prepared.index_buffer : geometry->indices);
        status = draw_batch(frame, batch, surface);
    }
    return status;
}
