/* Reads the inputs of an FBX material, whichever shader it was made with.
 *
 * FBX itself knows only Lambert and Phong. Blender writes its Principled BSDF into Phong's
 * properties, and Maya and 3ds Max add their own under a prefix. */
#include "tools/scenec/import/fbx/material.h"

#include "tools/scenec/import/metallic_roughness.h"

#include <string.h>

/* The names of an input's properties, after the shader's prefix. */
typedef struct input_names {
    const char *value;
    const char *texture; /* NULL if that is the same */
    const char *enabled; /* what switches the texture on; NULL for its name and "_on" */
} input_names;

typedef struct shader {
    const char *prefix;
    const char *marker; /* a property that tells it from the shaders after it */
    input_names inputs[SP_FBX_INPUT_COUNT];
    const char *luminance;  /* of the emission, in nits */
    const char *glossiness; /* is 1 if the roughness is its opposite */
    void (*finish)(const sp_fbx_object *material, sp_fbx_surface *surface);
} shader;

static const sp_fbx_object *texture_on(const sp_fbx_object *material, const char *property)
{
    for (size_t i = 0; i < material->links.count; i++) {
        const sp_fbx_link *link = &material->links.items[i];
        if (sp_scan_is(link->property, property) &&
            (sp_fbx_is_class(link->object, "Texture") ||
             sp_fbx_is_class(link->object, "LayeredTexture")))
            return link->object;
    }
    return NULL;
}

/* ---- What the table cannot say ---- */

static void finish_stingray(const sp_fbx_object *material, sp_fbx_surface *surface)
{
    const sp_fbx_record *scale = sp_fbx_property(material, "Maya|uv_scale");
    const sp_fbx_record *offset = sp_fbx_property(material, "Maya|uv_offset");
    for (size_t axis = 0; axis < 2; axis++) {
        if (scale && axis < scale->numbers.count)
            surface->uv_transform.m[axis][axis] = scale->numbers.items[axis];
        if (offset && axis < offset->numbers.count)
            surface->uv_transform.m[axis][3] = offset->numbers.items[axis];
    }
    surface->uses_color_alpha = sp_fbx_number(material, "Maya|use_opacity_map", 0) != 0;
    surface->is_blended = !sp_fbx_property(material, "Maya|mask_threshold");
    surface->alpha_cutoff = sp_fbx_number(material, "Maya|mask_threshold", surface->alpha_cutoff);
}

static void finish_max_gltf(const sp_fbx_object *material, sp_fbx_surface *surface)
{
    enum { MODE_OPAQUE = 1, MODE_MASK, MODE_BLEND };
    double mode = sp_fbx_number(material, "3dsMax|main|alphaMode", MODE_OPAQUE);
    const sp_fbx_record *color = sp_fbx_property(material, "3dsMax|main|baseColor");
    if (mode == MODE_OPAQUE)
        surface->textures[SP_FBX_OPACITY] = NULL;
    if (mode == MODE_BLEND && !surface->textures[SP_FBX_OPACITY] && color &&
        color->numbers.count > 3)
        surface->opacity = color->numbers.items[3];
    surface->is_blended = mode == MODE_BLEND;
    surface->alpha_cutoff = sp_fbx_number(material, "3dsMax|main|alphaCutoff", 0.5);
    surface->is_two_sided = sp_fbx_number(material, "3dsMax|main|DoubleSided", 0) != 0;
    surface->is_unlit = sp_fbx_number(material, "3dsMax|extension|unlit", 0) != 0;
    if (sp_fbx_number(material, "3dsMax|extension|enableTransmission", 0) != 0) {
        surface->transmission = sp_fbx_number(material, "3dsMax|extension|transmission", 0);
        surface->textures[SP_FBX_TRANSMISSION] =
            texture_on(material, "3dsMax|extension|transmissionMap");
    }
}

/* clang-format off */
static const shader shaders[] = {
    /* Maya's Standard Surface, and Arnold's */
    {"Maya|", "baseColor", {
        [SP_FBX_COLOR] = {.value = "baseColor"},
        [SP_FBX_COLOR_WEIGHT] = {.value = "base"},
        [SP_FBX_METALLIC] = {.value = "metalness"},
        [SP_FBX_ROUGHNESS] = {.value = "specularRoughness"},
        [SP_FBX_EMISSION] = {.value = "emissionColor"},
        [SP_FBX_EMISSION_WEIGHT] = {.value = "emission"},
        [SP_FBX_OPACITY] = {.value = "opacity"},
        [SP_FBX_TRANSMISSION] = {.value = "transmission"},
        [SP_FBX_NORMAL] = {.texture = "normalCamera"}},
     .finish = NULL},
    /* Maya's Stingray PBS */
    {"Maya|", "use_color_map", {
        [SP_FBX_COLOR] = {"base_color", "TEX_color_map", "use_color_map"},
        [SP_FBX_METALLIC] = {"metallic", "TEX_metallic_map", "use_metallic_map"},
        [SP_FBX_ROUGHNESS] = {"roughness", "TEX_roughness_map", "use_roughness_map"},
        [SP_FBX_EMISSION] = {"emissive", "TEX_emissive_map", "use_emissive_map"},
        [SP_FBX_EMISSION_WEIGHT] = {.value = "emissive_intensity"},
        [SP_FBX_OPACITY] = {.value = "opacity"},
        [SP_FBX_NORMAL] = {NULL, "TEX_normal_map", "use_normal_map"},
        [SP_FBX_OCCLUSION] = {NULL, "TEX_ao_map", "use_ao_map"}},
     .finish = finish_stingray},
    /* 3ds Max's Physical Material */
    {"3dsMax|Parameters|", "emit_luminance", {
        [SP_FBX_COLOR] = {"base_color", .texture = "base_color_map"},
        [SP_FBX_COLOR_WEIGHT] = {.value = "base_weight"},
        [SP_FBX_METALLIC] = {"metalness", .texture = "metalness_map"},
        [SP_FBX_ROUGHNESS] = {"roughness", .texture = "roughness_map"},
        [SP_FBX_EMISSION] = {"emit_color", .texture = "emit_color_map"},
        [SP_FBX_EMISSION_WEIGHT] = {"emission", .texture = "emission_map"},
        [SP_FBX_OPACITY] = {.texture = "cutout_map"},
        [SP_FBX_TRANSMISSION] = {"transparency", .texture = "transparency_map"},
        [SP_FBX_NORMAL] = {.texture = "bump_map"}},
     .luminance = "emit_luminance", .glossiness = "roughness_inv"},
    /* 3ds Max's OpenPBR */
    {"3dsMax|Parameters|", "emission_luminance", {
        [SP_FBX_COLOR] = {"base_color", .texture = "base_color_map"},
        [SP_FBX_COLOR_WEIGHT] = {.value = "base_weight"},
        [SP_FBX_METALLIC] = {"base_metalness", .texture = "base_metalness_map"},
        [SP_FBX_ROUGHNESS] = {"specular_roughness", .texture = "specular_roughness_map"},
        [SP_FBX_EMISSION] = {"emission_color", .texture = "emission_color_map"},
        [SP_FBX_EMISSION_WEIGHT] = {"emission_weight", .texture = "emission_weight_map"},
        [SP_FBX_OPACITY] = {"geometry_opacity", .texture = "geometry_opacity_map"},
        [SP_FBX_TRANSMISSION] = {"transmission_weight", .texture = "transmission_weight_map"},
        [SP_FBX_NORMAL] = {.texture = "bump_map"}},
     .luminance = "emission_luminance"},
    /* 3ds Max's glTF Material */
    {"3dsMax|main|", "alphaMode", {
        [SP_FBX_COLOR] = {"baseColor", .texture = "baseColorMap"},
        [SP_FBX_METALLIC] = {"metalness", .texture = "metalnessMap"},
        [SP_FBX_ROUGHNESS] = {"roughness", .texture = "roughnessMap"},
        [SP_FBX_EMISSION] = {"emissionColor", .texture = "emissionMap"},
        [SP_FBX_OPACITY] = {.texture = "AlphaMap"},
        [SP_FBX_NORMAL] = {"normal", .texture = "normalMap"},
        [SP_FBX_OCCLUSION] = {"ambientOcclusion", .texture = "ambientOcclusionMap"}},
     .finish = finish_max_gltf},
    /* 3ds Max's PBR Material (Spec/Gloss) */
    {"3dsMax|main|", "glossiness", {
        [SP_FBX_COLOR] = {"baseColor", .texture = "base_color_map"},
        [SP_FBX_ROUGHNESS] = {"glossiness", .texture = "glossiness_map"},
        [SP_FBX_EMISSION] = {"emit_color", .texture = "emit_color_map"},
        [SP_FBX_OPACITY] = {.texture = "opacity_map"},
        [SP_FBX_NORMAL] = {"bump_map_amt", .texture = "norm_map"},
        [SP_FBX_OCCLUSION] = {.texture = "ao_map"}},
     .glossiness = "useGlossiness"},
    /* 3ds Max's PBR Material (Metal/Rough) */
    {"3dsMax|main|", "useGlossiness", {
        [SP_FBX_COLOR] = {"baseColor", .texture = "base_color_map"},
        [SP_FBX_METALLIC] = {"metalness", .texture = "metalness_map"},
        [SP_FBX_ROUGHNESS] = {"roughness", .texture = "roughness_map"},
        [SP_FBX_EMISSION] = {"emit_color", .texture = "emit_color_map"},
        [SP_FBX_OPACITY] = {.texture = "opacity_map"},
        [SP_FBX_NORMAL] = {"bump_map_amt", .texture = "norm_map"},
        [SP_FBX_OCCLUSION] = {.texture = "ao_map"}},
     .glossiness = "useGlossiness"}};
/* clang-format on */

/* ---- Shaders of the table ---- */

typedef struct shader_reader {
    sp_arena *arena;
    const sp_fbx_object *material;
    const shader *kind;
} shader_reader;

static const char *full_name(const shader_reader *in, const char *name)
{
    return sp_arena_format(in->arena, "%s%s", in->kind->prefix, name);
}

/* These two leave their result alone if there is no such property. A colour counts as its mean. */
static void read_number(const shader_reader *in, const char *name, double *number)
{
    double parts[3];
    if (name && sp_fbx_vector(in->material, full_name(in, name), 0, parts))
        *number = (parts[0] + parts[1] + parts[2]) / 3;
    else if (name)
        *number = sp_fbx_number(in->material, full_name(in, name), *number);
}

static void read_color(const shader_reader *in, const char *name, double color[3])
{
    double parts[3];
    if (sp_fbx_vector(in->material, full_name(in, name), 0, parts))
        memcpy(color, parts, sizeof parts);
}

static const sp_fbx_object *read_texture(const shader_reader *in, const input_names *names)
{
    const char *name = names->texture ? names->texture : names->value;
    if (!name)
        return NULL;
    double enabled = 1;
    read_number(in, names->enabled ? names->enabled : sp_arena_format(in->arena, "%s_on", name),
                &enabled);
    return enabled != 0 ? texture_on(in->material, full_name(in, name)) : NULL;
}

static void read_shader(const shader_reader *in, sp_fbx_surface *surface)
{
    const input_names *inputs = in->kind->inputs;
    read_color(in, inputs[SP_FBX_COLOR].value, surface->color);
    read_color(in, inputs[SP_FBX_EMISSION].value, surface->emission);
    read_number(in, inputs[SP_FBX_COLOR_WEIGHT].value, &surface->color_weight);
    read_number(in, inputs[SP_FBX_METALLIC].value, &surface->metallic);
    read_number(in, inputs[SP_FBX_ROUGHNESS].value, &surface->roughness);
    read_number(in, inputs[SP_FBX_EMISSION_WEIGHT].value, &surface->emission_weight);
    read_number(in, inputs[SP_FBX_OPACITY].value, &surface->opacity);
    read_number(in, inputs[SP_FBX_TRANSMISSION].value, &surface->transmission);
    read_number(in, inputs[SP_FBX_NORMAL].value, &surface->normal_scale);
    read_number(in, inputs[SP_FBX_OCCLUSION].value, &surface->occlusion_strength);
    for (int i = 0; i < SP_FBX_INPUT_COUNT; i++)
        surface->textures[i] = read_texture(in, &inputs[i]);

    double luminance = 1;
    double glossiness = 0;
    read_number(in, in->kind->luminance, &luminance);
    read_number(in, in->kind->glossiness, &glossiness);
    if (surface->textures[SP_FBX_EMISSION_WEIGHT])
        surface->emission_weight = 1;
    surface->emission_weight *= luminance;
    surface->is_glossiness = glossiness == 1;
    if (surface->is_glossiness)
        surface->roughness = 1 - surface->roughness;
    if (in->kind->finish)
        in->kind->finish(in->material, surface);
}

/* ---- Lambert and Phong ---- */

static const sp_fbx_object *texture_on_either(const sp_fbx_object *material, const char *first,
                                              const char *second)
{
    const sp_fbx_object *texture = texture_on(material, first);
    return texture ? texture : texture_on(material, second);
}

/* A colour has a factor beside it. Old files have only their product, under a shorter name. */
static void read_factored(const sp_fbx_object *material, const char *const names[3],
                          double color[3], double *factor)
{
    double parts[3];
    bool has_product =
        !sp_fbx_own_property(material, names[0]) && sp_fbx_own_property(material, names[2]);
    if (sp_fbx_vector(material, names[has_product ? 2 : 0], 0, parts))
        memcpy(color, parts, sizeof parts);
    *factor = has_product ? 1 : sp_fbx_number(material, names[1], 1);
}

static void read_phong_gloss(const sp_fbx_object *material, double exponent,
                             sp_fbx_surface *surface)
{
    double color[3];
    sp_fbx_vector(material, "SpecularColor", 1, color);
    double strength =
        sp_fbx_number(material, "SpecularFactor", 1) * fmax(color[0], fmax(color[1], color[2]));
    bool is_matte = sp_scan_is(sp_fbx_child_string(material->record, "ShadingModel"), "lambert") ||
                    strength <= 0 || exponent <= 0;
    surface->roughness = is_matte ? 1 : sp_roughness_of_phong((float)exponent);
    surface->specular = is_matte ? 0 : sp_specular_of_phong(strength);
}

static void read_phong(const sp_fbx *fbx, const sp_fbx_object *material, sp_fbx_surface *surface)
{
    const sp_fbx_object **textures = surface->textures;
    read_factored(material, (const char *[]){"DiffuseColor", "DiffuseFactor", "Diffuse"},
                  surface->color, &surface->color_weight);
    read_factored(material, (const char *[]){"EmissiveColor", "EmissiveFactor", "Emissive"},
                  surface->emission, &surface->emission_weight);
    textures[SP_FBX_COLOR] = texture_on(material, "DiffuseColor");
    textures[SP_FBX_EMISSION] = texture_on(material, "EmissiveColor");
    textures[SP_FBX_EMISSION_WEIGHT] = texture_on(material, "EmissiveFactor");
    textures[SP_FBX_OPACITY] =
        texture_on_either(material, "TransparentColor", "TransparencyFactor");

    double transparent[3];
    sp_fbx_vector(material, "TransparentColor", 0, transparent);
    double transparency = sp_fbx_number(material, "TransparencyFactor", 0) *
                          (transparent[0] + transparent[1] + transparent[2]) / 3;
    surface->opacity =
        sp_fbx_first_number(sp_fbx_own_property(material, "Opacity"), 1 - transparency);

    const sp_fbx_record *shininess = sp_fbx_own_property(material, "Shininess");
    double exponent = sp_fbx_first_number(
        sp_fbx_own_property(material, "ShininessExponent"),
        sp_fbx_first_number(shininess, sp_fbx_number(material, "ShininessExponent", 0)));
    if (fbx->exporter != SP_FBX_BLENDER) {
        read_phong_gloss(material, exponent, surface);
        return;
    }
    surface->roughness = sp_roughness_from_blender(exponent, 100);
    /* Blender writes half of its own value, in which 0.5 is ordinary. */
    surface->specular = sp_specular_of_phong(2 * sp_fbx_number(material, "SpecularFactor", 1));
    surface->metallic = sp_fbx_number(material, "ReflectionFactor", 0);
    textures[SP_FBX_ROUGHNESS] = texture_on_either(material, "ShininessExponent", "Shininess");
    textures[SP_FBX_METALLIC] = texture_on(material, "ReflectionFactor");
    if (texture_on(material, "NormalMap"))
        surface->normal_scale = sp_fbx_number(material, "BumpFactor", 1);
}

sp_fbx_surface sp_fbx_read_surface(sp_fbx *fbx, const sp_fbx_object *material)
{
    sp_fbx_surface surface = {.color = {SP_IMPORT_GREY, SP_IMPORT_GREY, SP_IMPORT_GREY},
                              .color_weight = 1,
                              .emission_weight = 1,
                              .roughness = 1,
                              .specular = 1,
                              .opacity = 1,
                              .normal_scale = 1,
                              .occlusion_strength = 1,
                              .alpha_cutoff = 0.5,
                              .uv_transform = sp_matrix_identity()};
    sp_arena *scratch = &fbx->importer->build->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    shader_reader in = {scratch, material, shaders};
    const shader *end = shaders + SP_LENGTH(shaders);
    while (in.kind < end && !sp_fbx_own_property(material, full_name(&in, in.kind->marker)))
        in.kind++;
    if (in.kind < end)
        read_shader(&in, &surface);
    else
        read_phong(fbx, material, &surface);
    sp_arena_rewind(scratch, mark);

    /* A shader's textures may be connected in FBX's own way, and before version 7 always are. */
    const sp_fbx_object **textures = surface.textures;
    if (!textures[SP_FBX_NORMAL])
        textures[SP_FBX_NORMAL] = texture_on_either(material, "NormalMap", "Bump");
    if (!textures[SP_FBX_NORMAL] && in.kind == end)
        textures[SP_FBX_NORMAL] = texture_on(material, "Maya|normalCamera");
    if (!textures[SP_FBX_COLOR] && fbx->version < 7000)
        textures[SP_FBX_COLOR] = texture_on(material, "DiffuseColor");
    return surface;
}
