/* A flat export's images, materials and meshes. Each side is a one-sided triangle.
 *
 * glTF's vertex colours end at 1, so they can only darken a texture. One that is kept, for sides
 * outside the atlas, is therefore brightened to suit the light on them. */
#include "tools/scenedump/flat/flat.h"

#include "tools/common/base/sort.h"
#include "tools/common/base/text.h"

#include <stb/stb_image_write.h>

#define JPEG_QUALITY 92    /* above 90, colour is not subsampled */
#define KEPT_SHARE 0.5     /* of the budget, the most that kept textures take from an atlas */
#define HEADROOM 1.25f     /* over the mean light on a kept texture */
#define DARKEST_MEAN 1e-4f /* keeps a black texture from dividing by zero */

/* The colour map of a material that has sides outside the atlas. */
typedef struct kept_texture {
    bool used;
    uint32_t image;
    sp_vec3 mean, brightened_mean;
    double shown_sum, area;
} kept_texture;

typedef struct writer {
    sp_gltf_out *gltf;
    sp_flat *flat;
    kept_texture *kept; /* for each material */
    float kept_ratio;   /* how many times smaller they are than in the pack */
    /* For each material, its glTF material plus one for each sheet, and then for no sheet. */
    uint32_t *materials;
} writer;

/* ---- Images ---- */

typedef struct jpeg {
    sp_arena *arena;
    SP_LIST(uint8_t) bytes;
} jpeg;

static void keep_jpeg(void *context, void *data, int size)
{
    jpeg *file = context;
    memcpy(SP_EXTEND(file->arena, file->bytes, (size_t)size), data, (size_t)size);
}

static uint32_t add_image(sp_gltf_out *gltf, const sp_image *image, bool photographic)
{
    jpeg file = {.arena = gltf->arena};
    if (photographic)
        stbi_write_jpg_to_func(keep_jpeg, &file, (int)image->width, (int)image->height, 4,
                               image->pixels, JPEG_QUALITY);
    sp_bytes bytes = photographic ? (sp_bytes){file.bytes.items, file.bytes.count}
                                  : sp_image_encode_png(gltf->arena, image);
    uint32_t index = 0;
    cJSON *object = sp_gltf_out_add(gltf, "images", &index);
    cJSON_AddStringToObject(object, "mimeType", photographic ? "image/jpeg" : "image/png");
    cJSON_AddNumberToObject(object, "bufferView", sp_gltf_out_view(gltf, bytes, 0, 0));
    return index;
}

static const sp_image *kept_mip(writer *self, uint32_t material)
{
    return sp_flat_mip(self->flat, self->flat->materials[material].maps[SP_MAP_COLOR].texture,
                       self->kept_ratio);
}

/* Chooses the textures to keep and their mips, and returns the texels in them. */
static double choose_kept(writer *self, double budget)
{
    const sp_flat *flat = self->flat;
    bool has_atlas = false;
    for (size_t i = 0; i < flat->sides.count; i++) {
        const sp_flat_side *side = &flat->sides.items[i];
        bool painted = sp_flat_is_painted(flat, side);
        has_atlas |= painted;
        self->kept[side->triangle.material].used |=
            !painted &&
            flat->materials[side->triangle.material].maps[SP_MAP_COLOR].texture != SP_NONE;
    }
    double total = 0;
    for (uint32_t level = 0; level < SP_MAX_MIPS; level++) {
        self->kept_ratio = (float)(1u << level);
        total = 0;
        for (uint32_t i = 0; i < flat->export->dump->info.material_count; i++) {
            if (!self->kept[i].used)
                continue;
            const sp_texture *texture =
                &flat->textures[flat->materials[i].maps[SP_MAP_COLOR].texture].stored;
            const sp_mip *mip = &texture->mips[sp_min_u32(level, texture->mip_count - 1)];
            total += (double)mip->width * mip->height;
        }
        if (total <= budget * (has_atlas ? KEPT_SHARE : 1))
            break;
    }
    return total;
}

static sp_vec3 mean_color(const sp_flat *flat, const sp_image *image, bool opaque)
{
    double sums[3] = {0};
    double total = DBL_MIN;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        double weight = opaque ? 1 : image->pixels[4 * i + 3];
        for (size_t c = 0; c < 3; c++)
            sums[c] += weight * flat->from_srgb[image->pixels[4 * i + c]];
        total += weight;
    }
    return sp_v3_max(
        sp_v3((float)(sums[0] / total), (float)(sums[1] / total), (float)(sums[2] / total)),
        sp_v3_splat(DARKEST_MEAN));
}

/* What a corner outside the atlas shows where its texture has its mean colour. */
static sp_flat_color shade_corner(const writer *self, const sp_flat_side *side, int corner)
{
    static const sp_image *const no_maps[SP_MAP_COUNT] = {NULL};
    const kept_texture *kept = &self->kept[side->triangle.material];
    float weights[3] = {0};
    weights[corner] = 1;
    return sp_flat_shade(self->flat, side, weights, no_maps,
                         kept->used ? kept->mean : sp_v3_splat(1));
}

static void add_kept(writer *self, uint32_t material)
{
    const sp_flat *flat = self->flat;
    kept_texture *kept = &self->kept[material];
    const sp_material *source = &flat->materials[material];
    bool opaque = source->alpha == SP_ALPHA_OPAQUE;
    float needed = (float)(kept->shown_sum / fmax(kept->area, DBL_MIN)) / sp_v3_largest(kept->mean);
    float gain = source->flags & SP_MATERIAL_UNLIT ? 1 : sp_max(HEADROOM * needed, 1);
    sp_image image = *kept_mip(self, material);
    size_t count = (size_t)image.width * image.height;
    image.pixels = sp_arena_copy(flat->arena, image.pixels, count, 4);
    for (size_t i = 0; i < 4 * count; i++)
        if (i % 4 != 3)
            image.pixels[i] = sp_flat_encode(flat, gain * flat->from_srgb[image.pixels[i]]);
    kept->brightened_mean = mean_color(flat, &image, opaque);
    /* A small image may be a palette, whose neighbours JPEG would mix. */
    kept->image =
        add_image(self->gltf, &image,
                  opaque && count > (size_t)256 * 256 && !source->maps[SP_MAP_COLOR].nearest);
}

/* The sheets come first, under their own indices. */
static void add_images(writer *self)
{
    const sp_flat *flat = self->flat;
    uint32_t material_count = flat->export->dump->info.material_count;
    for (size_t i = 0; i < flat->sheets.count; i++)
        add_image(self->gltf, &flat->sheets.items[i].image, flat->sheets.items[i].photographic);
    for (uint32_t i = 0; i < material_count; i++)
        if (self->kept[i].used)
            self->kept[i].mean =
                mean_color(flat, kept_mip(self, i), flat->materials[i].alpha == SP_ALPHA_OPAQUE);
    for (size_t i = 0; i < flat->sides.count; i++) {
        const sp_flat_side *side = &flat->sides.items[i];
        kept_texture *kept = &self->kept[side->triangle.material];
        if (kept->used && side->chart == SP_NONE) {
            double area = sp_flat_area(flat, side);
            kept->shown_sum += area * sp_v3_largest(shade_corner(self, side, 0).rgb);
            kept->area += area;
        }
    }
    for (uint32_t i = 0; i < material_count; i++)
        if (self->kept[i].used)
            add_kept(self, i);
}

/* ---- Materials and meshes ---- */

static uint32_t material_for(writer *self, const sp_flat_side *side)
{
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND"};
    const sp_flat *flat = self->flat;
    const sp_material *source = &flat->materials[side->triangle.material];
    const kept_texture *kept = &self->kept[side->triangle.material];
    size_t sheet =
        side->chart == SP_NONE ? flat->sheets.count : flat->charts.items[side->chart].sheet;
    uint32_t *known = &self->materials[side->triangle.material * (flat->sheets.count + 1) + sheet];
    if (*known != 0)
        return *known - 1;
    uint32_t index = 0;
    cJSON *object = sp_gltf_out_add(self->gltf, "materials", &index);
    *known = index + 1;
    sp_json_add_name(object, "name", source->name);
    sp_gltf_out_extension(self->gltf, object, "KHR_materials_unlit");
    cJSON_AddStringToObject(object, "alphaMode", modes[source->alpha]);
    if (source->alpha == SP_ALPHA_MASK)
        sp_json_add_float(object, "alphaCutoff", source->alpha_cutoff);
    cJSON *pbr = cJSON_AddObjectToObject(object, "pbrMetallicRoughness");
    cJSON_AddNumberToObject(pbr, "metallicFactor", 0); /* for viewers that ignore the extension */
    sp_map map = source->maps[SP_MAP_COLOR];
    map.texture = kept->used ? kept->image : SP_NONE;
    map.uv_set = 0;
    if (side->chart != SP_NONE)
        map = (sp_map){.texture = (uint32_t)sheet,
                       .wrap = {SP_WRAP_CLAMP, SP_WRAP_CLAMP},
                       .transform = {{1, 0, 0}, {0, 1, 0}}};
    sp_gltf_out_map(self->gltf, pbr, "baseColorTexture", &map,
                    side->chart == SP_NONE || flat->sheets.items[sheet].photographic);
    return index;
}

/* Writes a corner's floats, and returns their end. */
static float *write_corner(const writer *self, const sp_flat_side *side, int corner,
                           const sp_gltf_holder *holder, float *out)
{
    const sp_flat *flat = self->flat;
    sp_v3_store(out, sp_transform_point(&holder->inverse,
                                        sp_export_position(flat->export, &side->triangle, corner)));
    if (side->chart != SP_NONE) {
        const sp_flat_chart *chart = &flat->charts.items[side->chart];
        const sp_image *sheet = &flat->sheets.items[chart->sheet].image;
        sp_vec3 place = sp_flat_place(chart, side, corner);
        out[3] = ((float)chart->x + place.x) / (float)sheet->width;
        out[4] = ((float)chart->y + place.y) / (float)sheet->height;
        return out + 5;
    }
    const kept_texture *kept = &self->kept[side->triangle.material];
    sp_flat_color color = shade_corner(self, side, corner);
    for (int c = 0; c < 3; c++)
        out[3 + c] = sp_clamp(sp_v3_axis(color.rgb, c) /
                                  (kept->used ? sp_v3_axis(kept->brightened_mean, c) : 1),
                              0, 1);
    out[6] = sp_clamp(color.alpha, 0, 1);
    if (!kept->used)
        return out + 7;
    sp_flat_uv(flat, side, corner, &flat->materials[side->triangle.material].maps[SP_MAP_COLOR],
               out + 7);
    return out + 9;
}

typedef struct placed_side {
    uint32_t material; /* in the document */
    const sp_flat_side *side;
} placed_side;

static int compare_materials(const void *left, const void *right)
{
    return SP_COMPARE(((const placed_side *)left)->material,
                      ((const placed_side *)right)->material);
}

static void add_mesh(writer *self, const sp_flat_side *sides, size_t count)
{
    enum { MAX_WIDTH = 9 };
    static const sp_gltf_attribute painted[] = {{"POSITION", 3}, {"TEXCOORD_0", 2}, {0}};
    static const sp_gltf_attribute plain[] = {{"POSITION", 3}, {"COLOR_0", 4}, {0}};
    static const sp_gltf_attribute textured[] = {
        {"POSITION", 3}, {"COLOR_0", 4}, {"TEXCOORD_0", 2}, {0}};
    sp_arena *scratch = &self->flat->export->dump->build->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    placed_side *order = SP_NEW(scratch, placed_side, count);
    for (size_t i = 0; i < count; i++)
        order[i] = (placed_side){material_for(self, &sides[i]), &sides[i]};
    sp_sort(order, count, sizeof *order, compare_materials);

    sp_gltf_holder holder = sp_gltf_out_holder(self->gltf, sides->instance, sides->triangle.node);
    uint32_t mesh = 0;
    cJSON *primitives = sp_gltf_out_begin_mesh(self->gltf, holder.name, &mesh);
    float *corners = SP_NEW(scratch, float, 3 * count * MAX_WIDTH);
    for (size_t first = 0, end = 0; first < count; first = end) {
        float *out = corners;
        for (; end < count && order[end].material == order[first].material; end++)
            for (size_t i = 0; i < 3; i++)
                out = write_corner(self, order[end].side,
                                   sp_gltf_corner(i, holder.mirrored != order[end].side->back),
                                   &holder, out);
        const sp_flat_side *side = order[first].side;
        const sp_gltf_attribute *unpainted =
            self->kept[side->triangle.material].used ? textured : plain;
        sp_gltf_out_primitive(self->gltf, primitives, corners, 3 * (end - first),
                              side->chart == SP_NONE ? unpainted : painted, order[first].material);
    }
    sp_gltf_out_attach(self->gltf, holder.node, mesh, sides->instance);
    sp_arena_rewind(scratch, mark);
}

static void add_meshes(writer *self)
{
    const sp_flat_side *sides = self->flat->sides.items;
    for (size_t first = 0, end = 0; first < self->flat->sides.count; first = end) {
        while (end < self->flat->sides.count && sides[end].instance == sides[first].instance &&
               sides[end].triangle.node == sides[first].triangle.node)
            end++;
        add_mesh(self, sides + first, end - first);
    }
}

static sp_result write_flat(sp_gltf_out *gltf, sp_arena *arena)
{
    const double million = 1 << 20;
    const sp_export *export = gltf->export;
    uint32_t material_count = export->dump->info.material_count;
    sp_flat *flat = SP_NEW(arena, sp_flat, 1);
    SP_TRY(sp_flat_begin(flat, export, arena));
    writer self = {.gltf = gltf, .flat = flat, .kept = SP_NEW(arena, kept_texture, material_count)};
    double budget = export->glb.megatexels * million;
    double texels = choose_kept(&self, budget);
    if (!sp_flat_lay_out(flat, budget - texels))
        return sp_fail_on(export->dump->build, export->path, SP_BAD_OUTPUT, "too-large",
                          "%zu charts do not fit in %g megatexels; raise --megatexels",
                          flat->charts.count, export->glb.megatexels);
    sp_flat_paint(flat);
    self.materials = SP_NEW(arena, uint32_t, material_count * (flat->sheets.count + 1));
    add_images(&self);
    add_meshes(&self);
    for (size_t i = 0; i < flat->sheets.count; i++)
        texels += (double)flat->sheets.items[i].image.width * flat->sheets.items[i].image.height;
    sp_json_add_float(sp_gltf_out_member(gltf->root, "extras", cJSON_CreateObject), "exposure",
                      flat->exposure);
    if (!export->glb.quiet)
        fprintf(export->dump->out, "%s: exposure %.3g, %.2f megatexels\n",
                sp_text_printable(arena, export->path), (double)flat->exposure, texels / million);
    return SP_DONE;
}

sp_result sp_gltf_out_flat(sp_gltf_out *gltf)
{
    sp_arena arena = {.policy = gltf->arena->policy};
    sp_result result = write_flat(gltf, &arena);
    sp_arena_free(&arena);
    return result;
}
