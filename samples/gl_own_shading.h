/* The shading of gl_own_renderer.c: baked light and reflection probes, as docs/lighting.md and
 * docs/reflections.md describe them. To stay short it has no textures, coats or lamps, and lights
 * the back of a face as its front. */
#ifndef SAMPLES_GL_OWN_SHADING_H
#define SAMPLES_GL_OWN_SHADING_H

#include "gl_window.h"

static const char vertex_shader[] =
    "layout(location = 0) in vec3 position;\n"
    "layout(location = 1) in vec3 normal;\n"
    "layout(location = 2) in vec2 texel;\n"
    "layout(location = 3) in vec3 pages; // the front's, the back's, and the mode\n"
    "uniform mat4 matrix;\n"
    "uniform mat4x3 model;\n"
    "uniform vec4 region; // a scale, an offset, and a page or -1\n"
    "uniform vec3 probe_light[4];\n"
    "uniform float page_scales[256];\n"
    "uniform sampler2DArray lightmap;\n"
    "out vec3 point, facing, place, vertex_light;\n"
    "flat out vec4 corner; // a place, and the mode\n"
    "void main() {\n"
    "    point = model * vec4(position, 1);\n"
    "    facing = normalize(transpose(inverse(mat3(model))) * normal);\n"
    "    place = vec3((texel * region.x + region.yz) / textureSize(lightmap, 0).xy,\n"
    "                 pages.x + max(region.w, 0));\n"
    "    corner = vec4(place, region.w < 0 ? 0 : pages.z);\n"
    "    mat3 slope = mat3(probe_light[1], probe_light[2], probe_light[3]);\n"
    "    vertex_light = max(probe_light[0] + slope * facing, 0);\n"
    "    if (corner.w == 2)\n"
    "        vertex_light = textureLod(lightmap, place, 0).rgb * page_scales[int(place.z)];\n"
    "    gl_Position = matrix * vec4(point, 1);\n"
    "}\n";

static const char fragment_shader[] =
    "struct Probe { vec3 position; float scale; vec3 x; float bias; vec3 y, low, high; };\n"
    "layout(std140) uniform Probes { Probe probes[192]; };\n"
    "uniform sampler2DArray lightmap, maps;\n"
    "uniform usampler2DArray sets;\n"
    "uniform float page_scales[256], last_level, exposure;\n"
    "uniform uvec4 instance_set;\n"
    "uniform vec4 color, finish; // metallic, roughness, specular, and 1 if it is glossy\n"
    "uniform vec3 eye;\n"
    "in vec3 point, facing, place, vertex_light;\n"
    "flat in vec4 corner;\n"
    "out vec4 pixel;\n"
    "vec3 look(uint i, vec3 d, float level) {\n"
    "    d /= dot(abs(d), vec3(1));\n"
    "    vec2 p = d.y >= 0 ? d.xz : (1 - abs(d.zx)) * (2 * step(0, d.xz) - 1);\n"
    "    p *= 0.5 - 0.5 * exp2(level - last_level) / 8;\n"
    "    return textureLod(maps, vec3(p + 0.5, i), level).rgb * probes[i].scale;\n"
    "}\n"
    "vec3 reflection(uvec4 set, vec3 n, vec3 v, float a, vec3 light) {\n"
    "    vec3 way = normalize(mix(n, reflect(-v, n), 1 - a * a));\n"
    "    vec3 sum = vec3(0), there = vec3(0);\n"
    "    float total = 0, first_cost = 0;\n"
    "    for (int k = 0; k < 4 && set[k] != 255u; k++) {\n"
    "        Probe probe = probes[set[k]];\n"
    "        mat3 axes = mat3(probe.x, probe.y, cross(probe.x, probe.y));\n"
    "        vec3 p = (point - probe.position) * axes, d = way * axes;\n"
    "        float outside = distance(p, clamp(p, probe.low, probe.high));\n"
    "        float cost = probe.bias + 20 * outside + 8 * log2(1 + length(p));\n"
    "        first_cost = k == 0 ? cost : first_cost;\n"
    "        float weight = exp2(min(first_cost - cost, 40));\n"
    "        vec3 gaps = max(mix(p - probe.low, probe.high - p, step(0, d)), 2 * outside);\n"
    "        vec3 exits = gaps / max(abs(d), 1e-6);\n"
    "        float t = min(exits.x, min(exits.y, exits.z));\n"
    "        vec3 hit = axes * (p + t * d);\n"
    "        float level = clamp(last_level + log2(a * t / length(hit) + 1e-6) / 1.5, 0, "
    "last_level);\n"
    "        sum += weight * mix(look(set[k], hit, floor(level)), look(set[k], hit, ceil(level)),\n"
    "                            fract(level));\n"
    "        there += weight * 3.1416 * look(set[k], n, last_level);\n"
    "        total += weight;\n"
    "    }\n"
    "    if (total == 0)\n"
    "        return light / 3.1416;\n"
    "    float expected = there.g / total * clamp(3 * a, 0.0625, 1);\n"
    "    sum *= light.g >= expected ? 1 : light.g / expected;\n"
    "    return mix(sum / total, light / 3.1416, smoothstep(0.2, 1, sqrt(a)));\n"
    "}\n"
    "void main() {\n"
    "    vec3 light = vertex_light;\n"
    "    if (corner.w == 1)\n"
    "        light = textureLod(lightmap, place, 0).rgb * page_scales[int(corner.z)];\n"
    "    uvec4 set = corner.w == 0 ? instance_set\n"
    "                              : textureLod(sets, corner.w == 1 ? place : corner.xyz, 0);\n"
    "    vec3 n = normalize(gl_FrontFacing ? facing : -facing), v = normalize(eye - point);\n"
    "    vec3 seen = reflection(finish.w == 1 ? set : uvec4(255), n, v, finish.y * finish.y, "
    "light);\n"
    "    float edge = pow(1 - clamp(dot(n, v), 0, 1), 5) * (1 - finish.y);\n"
    "    float sheen = finish.z * mix(0.04, 1, edge);\n"
    "    vec3 plastic = mix(color.rgb * light / 3.1416, seen, sheen);\n"
    "    vec3 radiance = mix(plastic, mix(color.rgb, vec3(1), edge) * seen, finish.x);\n"
    "    pixel = vec4(pow(radiance * exposure, vec3(1 / 2.2)), color.a);\n"
    "}\n";

/* Makes an array texture on a unit of its own, for the sampler `name`. */
static void begin_array(GLuint program, const char *name, GLint unit, GLint shrink, GLint enlarge)
{
    GLuint texture;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(GL_TEXTURE_2D_ARRAY, texture);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, shrink);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAG_FILTER, enlarge);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glUniform1i(glGetUniformLocation(program, name), unit);
}

static void upload_hdr(uint32_t level, uint32_t width, uint32_t height, uint32_t layers,
                       const uint32_t *texels)
{
    glTexImage3D(GL_TEXTURE_2D_ARRAY, (GLint)level, GL_RGB9_E5, (GLsizei)width, (GLsizei)height,
                 (GLsizei)layers, 0, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV, texels);
}

/* The lightmap, and beside it the probes that each of its texels takes. Either may be empty. */
static void upload_lightmap(const sp_pack *pack, GLuint program)
{
    sp_lightmap map;
    sp_lightmap_get(pack, &map);
    begin_array(program, "lightmap", 0, GL_LINEAR, GL_LINEAR);
    upload_hdr(0, map.width, map.height, map.page_count, map.texels);
    glUniform1f(glGetUniformLocation(program, "exposure"),
                map.typical > 0 ? 1.5f / map.typical : 1);

    float scales[256] = {0};
    size_t count = (size_t)map.width * map.height;
    sp_reflection_set *sets = calloc(count * map.page_count + 1, sizeof *sets);
    for (uint32_t page = 0; page < map.page_count; page++) {
        scales[page] = sp_lightmap_scale(pack, page);
        require(sp_reflection_page_fill(pack, page, sets + page * count, count),
                "the probes' sets");
    }
    glUniform1fv(glGetUniformLocation(program, "page_scales"), 256, scales);
    begin_array(program, "sets", 1, GL_NEAREST, GL_NEAREST);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA8UI, (GLsizei)map.width, (GLsizei)map.height,
                 (GLsizei)map.page_count, 0, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, sets);
    free(sets);
}

static void upload_reflection_probes(const sp_pack *pack, GLuint program)
{
    sp_reflections all;
    sp_reflections_get(pack, &all);
    begin_array(program, "maps", 2, GL_LINEAR_MIPMAP_NEAREST, GL_LINEAR);
    for (uint32_t level = 0; level < all.mip_count; level++) {
        upload_hdr(level, all.side >> level, all.side >> level, all.probe_count, all.mips[level]);
        glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAX_LEVEL, (GLint)level);
    }
    glUniform1f(glGetUniformLocation(program, "last_level"), (float)all.mip_count - 1);

    sp_reflection_probe probes[SP_MAX_REFLECTION_PROBES] = {0};
    for (uint32_t i = 0; i < all.probe_count; i++)
        require(sp_reflection_probe_get(pack, i, &probes[i]), "a reflection probe");
    GLuint block;
    glGenBuffers(1, &block);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, block);
    glBufferData(GL_UNIFORM_BUFFER, sizeof probes, probes, GL_STATIC_DRAW);
}

static void set_material(const sp_pack *pack, GLuint program, const sp_batch *batch)
{
    sp_material material;
    sp_finish finish;
    require(sp_material_get(pack, batch->material, &material), "a material");
    require(sp_finish_get(pack, batch->material, &finish), "a finish");
    bool reflects = finish.flags & SP_FINISH_GLOSSY && !(batch->traits & SP_TRAIT_NO_REFLECTIONS);
    glUniform4fv(glGetUniformLocation(program, "color"), 1, material.color);
    glUniform4f(glGetUniformLocation(program, "finish"), material.metallic, material.roughness,
                finish.specular, reflects ? 1 : 0);
}

/* What has no place in the lightmap takes the light and the probes at its origin. These lookups
 * cast rays, so a real renderer would keep their answers until the instance moves. */
static void set_instance(const sp_pack *pack, GLuint program, const sp_draw_instance *drawn)
{
    const sp_transform *model = &drawn->transform;
    glUniformMatrix4x3fv(glGetUniformLocation(program, "model"), 1, GL_TRUE, model->m[0]);
    sp_light_region region;
    require(sp_light_region_get(pack, drawn->instance, &region), "a light region");
    glUniform4f(glGetUniformLocation(program, "region"), region.scale, region.offset[0],
                region.offset[1], region.page == SP_NONE ? -1 : (float)region.page);

    sp_vec3 origin = {model->m[0][3], model->m[1][3], model->m[2][3]};
    sp_harmonics light = {.terms = {{2, 2, 2}, {0}, {1, 1, 1}}}; /* for a pack that has none */
    if (sp_probe_count(pack) > 0)
        require(sp_light_at_point(pack, origin, drawn->instance, &light), "probe light");
    glUniform3fv(glGetUniformLocation(program, "probe_light"), 4, light.terms[0]);
    sp_reflection_set set;
    require(sp_reflection_set_at(pack, origin, drawn->instance, &set), "reflection probes");
    glUniform4ui(glGetUniformLocation(program, "instance_set"), set.probes[0], set.probes[1],
                 set.probes[2], set.probes[3]);
}

#endif
