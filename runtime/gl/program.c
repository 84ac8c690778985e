/* Compiles shader variants and keeps them in a list. A scene needs about ten, so it is searched. */
#include "runtime/gl/renderer.h"

#include <stdio.h>

static const char common_source[] = {
#include "shaders/common.glsl.inc"
};
static const char light_grid_source[] = {
#include "shaders/light_grid.glsl.inc"
};
static const char vertex_source[] = {
#include "shaders/vertex.glsl.inc"
};
static const char fragment_source[] = {
#include "shaders/fragment.glsl.inc"
};
static const char fog_source[] = {
#include "shaders/fog.glsl.inc"
};
static const char terrain_source[] = {
#include "shaders/terrain.glsl.inc"
};
static const char terrain_rays_source[] = {
#include "shaders/terrain_rays.glsl.inc"
};
static const char brdf_source[] = {
#include "shaders/brdf.glsl.inc"
};
static const char reflection_source[] = {
#include "shaders/reflection.glsl.inc"
};
static const char shadows_source[] = {
#include "shaders/shadows.glsl.inc"
};
static const char lamps_source[] = {
#include "shaders/lamps.glsl.inc"
};

static bool attach(const GladGLContext *gl, GLuint program, GLenum kind, const char *const *parts,
                   char log[SP_GL_LOG_SIZE])
{
    GLsizei part_count = 0;
    while (parts[part_count])
        part_count++;
    GLuint shader = gl->CreateShader(kind);
    gl->ShaderSource(shader, part_count, parts, NULL);
    gl->CompileShader(shader);
    GLint compiled = 0;
    gl->GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled)
        gl->AttachShader(program, shader);
    else
        gl->GetShaderInfoLog(shader, SP_GL_LOG_SIZE, NULL, log);
    gl->DeleteShader(shader);
    return compiled;
}

GLuint sp_gl_link(const GladGLContext *gl, const char *const *vertex, const char *const *fragment,
                  char log[SP_GL_LOG_SIZE])
{
    GLuint program = gl->CreateProgram();
    if (attach(gl, program, GL_VERTEX_SHADER, vertex, log) &&
        attach(gl, program, GL_FRAGMENT_SHADER, fragment, log)) {
        gl->LinkProgram(program);
        GLint linked = 0;
        gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
        if (linked)
            return program;
        gl->GetProgramInfoLog(program, SP_GL_LOG_SIZE, NULL, log);
    }
    gl->DeleteProgram(program);
    return 0;
}

#define DEFINITION(name) "#define " #name "\n",
#define JOINED_DEFINITION(name) "#define " #name "\n"

static GLuint compile(sp_gl_renderer *renderer, const sp_gl_program *program)
{
    static const char *const definitions[] = {SP_GL_FEATURES(DEFINITION)};
    char features[sizeof SP_GL_FEATURES(JOINED_DEFINITION)] = "";
    size_t length = 0;
    for (int i = 0; i < SP_GL_FEATURE_COUNT; i++)
        if (program->features >> i & 1)
            length +=
                (size_t)snprintf(features + length, sizeof features - length, "%s", definitions[i]);

    const char *const vertex[] = {"#version 330 core\n#define VARYING out\n",
                                  features,
                                  common_source,
                                  light_grid_source,
                                  vertex_source,
                                  terrain_source,
                                  program->vertex,
                                  NULL};
    /* For rays the varyings are plain variables, which the fragment shader sets itself. */
    bool by_rays = program->features & SP_GL_HAS(TERRAIN_RAYS);
    const char *const fragment[] = {"#version 330 core\n#define IN_FRAGMENT\n",
                                    by_rays ? "#define VARYING\n#define flat\n#define centroid\n"
                                            : "#define VARYING in\n",
                                    features,
                                    common_source,
                                    light_grid_source,
                                    by_rays ? vertex_source : "",
                                    by_rays ? terrain_source : "",
                                    by_rays ? "#undef flat\n" : "",
                                    by_rays ? terrain_rays_source : "",
                                    fragment_source,
                                    fog_source,
                                    brdf_source,
                                    reflection_source,
                                    shadows_source,
                                    lamps_source,
                                    program->fragment,
                                    NULL};
    return sp_gl_link(&renderer->gl, vertex, fragment, renderer->problem);
}

/* GLSL 3.30 cannot name binding points and texture units itself. */
static void connect(const GladGLContext *gl, sp_gl_program *program)
{
    static const char *const blocks[SP_GL_BLOCK_COUNT] = {"Frame", "Material", "Reflections",
                                                          "Shadows", "Fog"};
    static const char *const samplers[SP_GL_UNIT_COUNT] = {
        [SP_GL_UNIT_COLOR] = "color_map",
        [SP_GL_UNIT_NORMAL] = "normal_map",
        [SP_GL_UNIT_EMISSION] = "emission_map",
        [SP_GL_UNIT_METALLIC_ROUGHNESS] = "metallic_roughness_map",
        [SP_GL_UNIT_OCCLUSION] = "occlusion_map",
        [SP_GL_UNIT_HEIGHTS] = "heights",
        [SP_GL_UNIT_HEIGHT_BOUNDS] = "height_bounds",
        [SP_GL_UNIT_FOG_TEXELS] = "fog_texels",
        [SP_GL_UNIT_FOG_LIGHT] = "fog_light",
        [SP_GL_UNIT_SKY] = "sky_map",
        [SP_GL_UNIT_HAZE] = "haze_map",
        [SP_GL_UNIT_SKY_REFLECTION] = "sky_reflection",
        [SP_GL_UNIT_LIGHTMAP] = "lightmap",
        [SP_GL_UNIT_DIRECTIONS] = "directions",
        [SP_GL_UNIT_REFLECTION_PROBES] = "reflection_probes",
        [SP_GL_UNIT_REFLECTION_SETS] = "reflection_sets",
        [SP_GL_UNIT_INSTANCES] = "instances",
        [SP_GL_UNIT_LIGHT_TILES] = "light_tiles",
        [SP_GL_UNIT_MASKS] = "shadow_masks",
        [SP_GL_UNIT_MASK_SETS] = "mask_sets",
        [SP_GL_UNIT_SHADOW_MAPS] = "shadow_maps",
        [SP_GL_UNIT_MASK_TABLE] = "mask_table",
    };
    for (GLuint block = 0; block < SP_GL_BLOCK_COUNT; block++) {
        GLuint index = gl->GetUniformBlockIndex(program->name, blocks[block]);
        if (index != GL_INVALID_INDEX)
            gl->UniformBlockBinding(program->name, index, block);
    }
    for (GLint unit = 0; unit < SP_GL_UNIT_COUNT; unit++)
        gl->Uniform1i(gl->GetUniformLocation(program->name, samplers[unit]), unit);
    program->first_instance = gl->GetUniformLocation(program->name, "first_instance");
    program->tint = gl->GetUniformLocation(program->name, "tint");
}

const sp_gl_program *sp_gl_use_program(sp_gl_renderer *renderer, const char *vertex,
                                       const char *fragment, sp_gl_features features)
{
    const GladGLContext *gl = &renderer->gl;
    for (uint32_t i = 0; i < renderer->program_count; i++) {
        const sp_gl_program *known = &renderer->programs[i];
        if (known->features == features && known->vertex == vertex && known->fragment == fragment) {
            gl->UseProgram(known->name);
            return known;
        }
    }

    if (!SP_GL_RESERVE(renderer, renderer->programs, renderer->program_capacity,
                       renderer->program_count + 1))
        return NULL;
    sp_gl_program *program = &renderer->programs[renderer->program_count];
    *program = (sp_gl_program){.vertex = vertex, .fragment = fragment, .features = features};
    program->name = compile(renderer, program);
    if (!program->name)
        return NULL;
    renderer->program_count++;
    gl->UseProgram(program->name);
    connect(gl, program);
    return program;
}
