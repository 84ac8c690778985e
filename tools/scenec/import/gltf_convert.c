/* Restates two glTF extensions as the metallic-roughness material with alpha that a pack holds.
 *
 * Specular-glossiness is converted by solving for the metalness that gives the same diffuse and
 * specular brightness. Transmission becomes blending. Where maps take part this is done for each
 * texel, into a new image; a map that is laid out differently from that image gives its mean. */
#include "tools/scenec/import/gltf_material.h"

#include "runtime/core/base/vec.h"
#include "runtime/core/light/light.h"

/* What a surface that is not metal reflects, head on. */
#define DIELECTRIC_SPECULAR 0.04f

/* Below this metalness, the base colour is within about 5% of the diffuse one, which then serves.
 */
#define MIN_METALLIC 0.02f

/* New images are held uncompressed until the texture stage, so their sides are limited. */
#define MAX_COLOR_SIDE 2048u
#define MAX_DATA_SIDE 1024u

/* ---- Decoded maps ---- */

typedef struct layer {
    const sp_gltf_map *map;
    sp_image image;    /* without pixels if the map is absent or unusable */
    float linear[256]; /* of a colour channel's byte */
    float mean[4];     /* white without pixels */
} layer;

static layer decode_layer(sp_gltf *gltf, const sp_gltf_map *map, sp_texture_use use)
{
    layer made = {.map = map, .mean = {1, 1, 1, 1}};
    if (map->image.file.size == 0)
        return made;
    const char *fault = sp_image_decode_as(gltf->scratch, map->image.file, use, &made.image);
    if (fault) {
        sp_warn(gltf->importer->build, "unreadable-texture",
                "texture '%s' is left out (%s); export it again", map->image.name, fault);
        made.image = (sp_image){0};
        return made;
    }
    for (int i = 0; i < 256; i++)
        made.linear[i] = use == SP_USE_COLOR ? sp_srgb_to_linear((float)i / 255) : (float)i / 255;
    size_t count = (size_t)made.image.width * made.image.height;
    for (size_t c = 0; c < 4; c++) {
        double sum = 0;
        for (const uint8_t *at = made.image.pixels + c; at < made.image.pixels + 4 * count; at += 4)
            sum += c < 3 ? made.linear[*at] : *at / 255.0;
        made.mean[c] = (float)(sum / (double)count);
    }
    return made;
}

void sp_gltf_map_mean(sp_gltf *gltf, const sp_gltf_map *map, sp_texture_use use, float rgba[4])
{
    sp_arena_mark mark = sp_arena_save(gltf->scratch);
    layer decoded = decode_layer(gltf, map, use);
    memcpy(rgba, decoded.mean, sizeof decoded.mean);
    sp_arena_rewind(gltf->scratch, mark);
}

/* A new image, and the placement that it takes over. */
typedef struct canvas {
    sp_image image;
    const sp_gltf_map *like;
} canvas;

static bool lines_up(const layer *source, const canvas *target)
{
    const sp_disk_map *a = &source->map->placement;
    const sp_disk_map *b = &target->like->placement;
    bool same = source->image.pixels && a->uv_set == b->uv_set;
    for (int i = 0; i < 6; i++)
        same = same && a->transform[i] == b->transform[i];
    return same;
}

/* Placed like `first` if that has pixels, and as fine as the layers that line up with it. */
static canvas make_canvas(sp_gltf *gltf, const layer *first, const layer *second, uint32_t max_side)
{
    const layer *model = first->image.pixels ? first : second;
    canvas made = {model->image, model->map};
    if (lines_up(second, &made)) {
        made.image.width = sp_max_u32(made.image.width, second->image.width);
        made.image.height = sp_max_u32(made.image.height, second->image.height);
    }
    made.image.width = sp_min_u32(made.image.width, max_side);
    made.image.height = sp_min_u32(made.image.height, max_side);
    made.image.pixels =
        sp_arena_alloc(gltf->scratch, (size_t)made.image.width * made.image.height, 4);
    return made;
}

static size_t texel_count(const canvas *target)
{
    return (size_t)target->image.width * target->image.height;
}

/* The layer's linear value at one of the canvas's texels, times `factor`. */
static void sample(const layer *source, const canvas *target, size_t texel, const float factor[4],
                   float rgba[4])
{
    bool varies = lines_up(source, target);
    for (int c = 0; c < 4; c++)
        rgba[c] = varies ? 0 : factor[c] * source->mean[c];
    if (!varies)
        return;
    const sp_image *from = &source->image;
    size_t column = texel % target->image.width;
    size_t row = texel / target->image.width;
    sp_bilinear taps =
        sp_bilinear_at(from->width, from->height,
                       ((float)column + 0.5f) * (float)from->width / (float)target->image.width,
                       ((float)row + 0.5f) * (float)from->height / (float)target->image.height);
    for (int i = 0; i < 4; i++) {
        const uint8_t *pixel = from->pixels + (size_t)4 * taps.texels[i];
        for (int c = 0; c < 4; c++)
            rgba[c] += factor[c] * taps.weights[i] *
                       (c < 3 ? source->linear[pixel[c]] : (float)pixel[c] / 255);
    }
}

static uint8_t to_byte(float share)
{
    return (uint8_t)(sp_clamp(share, 0, 1) * 255 + 0.5f);
}

static sp_gltf_map finish_canvas(sp_gltf *gltf, const canvas *target, const char *purpose)
{
    const char *name = sp_arena_format(gltf->arena, "%s (%s)", target->like->image.name, purpose);
    return (sp_gltf_map){sp_made_image(gltf->importer, name, &target->image),
                         target->like->placement};
}

/* ---- Specular-glossiness ---- */

static float brightness(const float rgb[3])
{
    return sqrtf(0.299f * rgb[0] * rgb[0] + 0.587f * rgb[1] * rgb[1] + 0.114f * rgb[2] * rgb[2]);
}

/* What scales the diffuse colour to a base colour, if the surface is no metal. */
static float diffuse_gain(const float specular[3])
{
    return (1 - sp_v3_largest(sp_v3_load(specular))) / (1 - DIELECTRIC_SPECULAR);
}

/* With base colour c and metalness m, diffuse * gain = c (1 - m) and specular = 0.04 (1 - m) + c m.
 * Eliminating c leaves a quadratic in m. */
static float solve_metallic(const float diffuse[3], const float specular[3])
{
    const float a = DIELECTRIC_SPECULAR;
    float b = brightness(diffuse) * diffuse_gain(specular) + brightness(specular) - 2 * a;
    float c = a - brightness(specular);
    return c >= 0 ? 0 : sp_clamp((sqrtf(b * b - 4 * a * c) - b) / (2 * a), 0, 1);
}

/* The sum of the two equations above. */
static void solve_color(const float diffuse[4], const float specular[3], float color[4])
{
    float metallic = solve_metallic(diffuse, specular);
    for (int c = 0; c < 3; c++)
        color[c] = metallic < MIN_METALLIC ? diffuse[c]
                                           : diffuse[c] * diffuse_gain(specular) + specular[c] -
                                                 DIELECTRIC_SPECULAR * (1 - metallic);
    color[3] = diffuse[3];
}

static void convert_maps(sp_gltf *gltf, const sp_gltf_specular_glossiness *from,
                         sp_disk_material *material, sp_gltf_map *color,
                         sp_gltf_map *metallic_roughness)
{
    layer diffuse_layer = decode_layer(gltf, &from->diffuse_map, SP_USE_COLOR);
    layer specular_layer = decode_layer(gltf, &from->specular_glossiness_map, SP_USE_COLOR);
    if (!diffuse_layer.image.pixels && !specular_layer.image.pixels)
        return;
    float diffuse[4];
    float specular[4];
    bool any_metal = false;
    canvas data = make_canvas(gltf, &specular_layer, &diffuse_layer, MAX_DATA_SIDE);
    for (size_t i = 0; i < texel_count(&data); i++) {
        sample(&diffuse_layer, &data, i, from->diffuse, diffuse);
        sample(&specular_layer, &data, i, from->specular_glossiness, specular);
        float metallic = solve_metallic(diffuse, specular);
        any_metal |= metallic >= MIN_METALLIC;
        const uint8_t texel[4] = {255, to_byte(1 - specular[3]), to_byte(metallic), 255};
        memcpy(data.image.pixels + 4 * i, texel, 4);
    }
    *metallic_roughness = finish_canvas(gltf, &data, "metallic-roughness");
    material->metallic = material->roughness = 1;
    memcpy(material->color, from->diffuse, sizeof material->color);
    if (!any_metal)
        return;

    canvas base = make_canvas(gltf, &diffuse_layer, &specular_layer, MAX_COLOR_SIDE);
    for (size_t i = 0; i < texel_count(&base); i++) {
        sample(&diffuse_layer, &base, i, from->diffuse, diffuse);
        sample(&specular_layer, &base, i, from->specular_glossiness, specular);
        float solved[4];
        solve_color(diffuse, specular, solved);
        for (size_t c = 0; c < 4; c++)
            base.image.pixels[4 * i + c] =
                to_byte(c < 3 ? sp_linear_to_srgb(solved[c]) : solved[c]);
    }
    *color = finish_canvas(gltf, &base, "base colour");
    for (int c = 0; c < 4; c++)
        material->color[c] = 1;
}

void sp_gltf_convert_specular_glossiness(sp_gltf *gltf, const sp_gltf_specular_glossiness *from,
                                         sp_disk_material *material, sp_gltf_map *color,
                                         sp_gltf_map *metallic_roughness)
{
    /* Without its map, the usual specular factor of 1 would turn the whole surface into metal. */
    const sp_found *specular_image = &from->specular_glossiness_map.image;
    const float none[4] = {0};
    const float *specular =
        specular_image->name && specular_image->file.size == 0 ? none : from->specular_glossiness;
    solve_color(from->diffuse, specular, material->color);
    material->metallic = solve_metallic(from->diffuse, specular);
    material->roughness = 1 - specular[3];
    *color = from->diffuse_map;
    /* The darkest texel is the most like metal. */
    if (specular_image->file.size > 0 || solve_metallic(none, specular) >= MIN_METALLIC) {
        sp_arena_mark mark = sp_arena_save(gltf->scratch);
        convert_maps(gltf, from, material, color, metallic_roughness);
        sp_arena_rewind(gltf->scratch, mark);
    }
}

/* ---- Transmission ---- */

/* The share of the surface that is there at all, by the material's own alpha mode. */
static float coverage(const sp_disk_material *material, float alpha)
{
    if (material->alpha == SP_DISK_ALPHA_BLEND)
        return alpha;
    return material->alpha == SP_DISK_ALPHA_OPAQUE || alpha >= material->alpha_cutoff ? 1 : 0;
}

void sp_gltf_convert_transmission(sp_gltf *gltf, float factor, const sp_gltf_map *transmission,
                                  const sp_gltf_map *color, sp_disk_material *material)
{
    /* The base colour tints what passes. Each of a pane's two faces takes half of that. */
    float passed =
        sqrtf(sp_clamp((material->color[0] + material->color[1] + material->color[2]) / 3, 0, 1));
    const float clearness[4] = {factor * passed * (1 - SP_CLEAR_GLASS_ALPHA)};
    sp_arena_mark mark = sp_arena_save(gltf->scratch);
    layer color_layer = decode_layer(gltf, color, SP_USE_COLOR);
    layer transmission_layer = decode_layer(gltf, transmission, SP_USE_DATA);
    bool alpha_serves = material->alpha == SP_DISK_ALPHA_BLEND || color_layer.mean[3] == 1;
    if (!transmission_layer.image.pixels && alpha_serves) {
        material->color[3] = coverage(material, material->color[3]) * (1 - clearness[0]);
    } else {
        canvas mask = make_canvas(gltf, &color_layer, &transmission_layer, MAX_COLOR_SIDE);
        for (size_t i = 0; i < texel_count(&mask); i++) {
            float tint[4];
            float clear[4];
            sample(&color_layer, &mask, i, material->color, tint);
            sample(&transmission_layer, &mask, i, clearness, clear);
            memset(mask.image.pixels + 4 * i, to_byte(coverage(material, tint[3]) * (1 - clear[0])),
                   4);
        }
        sp_gltf_map opacity = finish_canvas(gltf, &mask, "opacity");
        material->color[3] = 1;
        sp_set_color_map(gltf->importer, material, &color->image, &opacity.image,
                         &opacity.placement);
    }
    material->alpha = SP_DISK_ALPHA_BLEND;
    sp_arena_rewind(gltf->scratch, mark);
}
