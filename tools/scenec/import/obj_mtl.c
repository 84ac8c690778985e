/* MTL libraries. Loading one only notes where each definition starts; a material is read when a
 * face first uses it, so that the unused ones in a shared library cost nothing and warn of nothing.
 */
#include "runtime/core/base/vec.h"
#include "tools/common/base/path.h"
#include "tools/scenec/import/metallic_roughness.h"
#include "tools/scenec/import/obj.h"

typedef struct sp_mtl_definition {
    sp_found library;
    sp_statements body;
    uint32_t index; /* in the scene, once it is used */
} definition;

/* ---- Libraries ---- */

/* What two spellings of a material's name have in common, whatever their case and comments. */
static const char *stem_of(sp_arena *arena, const char *name)
{
    return sp_fold_name(arena, sp_scan_copy(arena, sp_name_before_hash(sp_scan_of(name))));
}

void sp_mtl_add(sp_importer *importer, sp_mtl *mtl, const sp_found *library)
{
    sp_arena *arena = &importer->build->arena;
    sp_statements from = {.text = sp_scan_file(arena, library->file)};
    while (sp_next_statement(arena, &from)) {
        if (!sp_scan_is(from.keyword, "newmtl"))
            continue;
        const char *name = sp_scan_copy(arena, sp_scan_trim(from.arguments));
        uint32_t index = (uint32_t)mtl->definitions.count;
        *SP_PUSH(arena, mtl->definitions) = (definition){*library, from, SP_NONE};
        sp_string_map_set(arena, &mtl->exact, name, index);
        sp_string_map_set(
            arena, &mtl->folded,
            sp_fold_name(arena, sp_scan_copy(arena, sp_name_before_comment(from.arguments))),
            index);
        sp_string_map_set(arena, &mtl->stems, stem_of(arena, name), index);
    }
}

/* Some exporters put a backslash before each space of a file's name. */
static const char *file_name(sp_arena *arena, sp_scan text)
{
    char *name = sp_scan_copy(arena, sp_scan_trim(text));
    char *out = name;
    for (const char *at = name; *at; at++)
        if (at[0] != '\\' || at[1] != ' ')
            *out++ = *at;
    *out = '\0';
    return name;
}

/* Takes words up to one that ends in ".mtl": a line may name several files, with spaces in them. */
static const char *take_library_name(sp_arena *arena, sp_scan *names)
{
    const char *start = names->at;
    while (!sp_scan_is_empty(*names)) {
        const char *word = sp_scan_copy(arena, sp_scan_word(names));
        if (sp_text_ends_with(word, ".mtl") || sp_text_ends_with(word, ".mtl\""))
            break;
    }
    return file_name(arena, (sp_scan){start, names->at});
}

sp_result sp_mtl_load(sp_importer *importer, sp_mtl *mtl, sp_scan names)
{
    sp_arena *arena = &importer->build->arena;
    names = sp_name_before_comment(names);
    for (bool is_first = true; !sp_scan_is_empty(names); is_first = false) {
        const char *name = take_library_name(arena, &names);
        if (*name == '#' && !is_first)
            break;
        if (sp_string_map_get(&mtl->libraries, name) != SP_NONE)
            continue;
        sp_string_map_set(arena, &mtl->libraries, name, 0);
        sp_found library;
        if (sp_find_file(importer, NULL, name, &library)) {
            SP_TRY(sp_read_found(importer, &library));
            sp_mtl_add(importer, mtl, &library);
        } else {
            mtl->incomplete = true;
            sp_warn(importer->build, "missing-mtl",
                    "some materials are grey, since material library '%s' %s", name,
                    sp_why_not_found(&library));
        }
    }
    return SP_DONE;
}

/* ---- One material ---- */

typedef struct reader {
    sp_importer *importer;
    const definition *source;
    sp_statements from;
    sp_disk_material *record;
    sp_found color_image, opacity_image, emission_image;
    sp_surface_images surface;
    sp_disk_map opacity_map;
    bool has_color, has_opacity, has_roughness, has_exponent;
    float exponent, specular[3], illumination;
} reader;

/* Takes up to `max_count` numbers, and returns how many there were. */
static int take_numbers(sp_scan *text, float *values, int max_count)
{
    int count = 0;
    double number;
    for (sp_scan rest = *text; count < max_count && sp_scan_number(sp_scan_word(&rest), &number);) {
        values[count++] = (float)number;
        *text = rest;
    }
    return count;
}

/* Reads `count` numbers, or one that stands for them all. Otherwise it warns, and gives false. */
static bool read_values(reader *in, float *values, int count)
{
    sp_scan text = sp_statement_values(&in->from);
    float given[3];
    int given_count = take_numbers(&text, given, count);
    if (given_count != count && (given_count != 1 || !sp_scan_is_empty(sp_scan_trim(text)))) {
        sp_warn(in->importer->build, "bad-statement",
                "%s, line %zu: '%.*s' is ignored; it needs %d plain number%s",
                in->source->library.name, in->from.line, SP_SCAN_ARGUMENTS(in->from.keyword), count,
                count > 1 ? "s" : "");
        return false;
    }
    for (int i = 0; i < count; i++)
        values[i] = given[i < given_count ? i : 0];
    return true;
}

/* Takes the options that come before a map's file name. */
static void take_options(sp_scan *text, sp_disk_map *map, float *bump_scale)
{
    float scale[3] = {1, 1, 1};
    float offset[3] = {0, 0, 0};
    float ignored[3];
    for (sp_scan rest = *text;; *text = rest) {
        sp_scan option = sp_scan_word(&rest);
        if (sp_scan_is(option, "-s"))
            take_numbers(&rest, scale, 3);
        else if (sp_scan_is(option, "-o"))
            take_numbers(&rest, offset, 3);
        else if (sp_scan_is(option, "-bm"))
            take_numbers(&rest, bump_scale, 1);
        else if (SP_SCAN_IS_ANY(option, "-t", "-mm", "-boost", "-texres"))
            take_numbers(&rest, ignored, 3);
        else if (sp_scan_is(option, "-clamp"))
            memset(map->wrap,
                   sp_scan_is(sp_scan_word(&rest), "on") ? SP_DISK_WRAP_CLAMP : SP_DISK_WRAP_REPEAT,
                   sizeof map->wrap);
        else if (SP_SCAN_IS_ANY(option, "-blendu", "-blendv", "-cc", "-imfchan", "-type",
                                "-colorspace"))
            sp_scan_word(&rest);
        else
            break;
    }
    /* In an MTL, V runs up the image. */
    const float rows[6] = {scale[0], 0, offset[0], 0, scale[1], 1 - scale[1] - offset[1]};
    memcpy(map->transform, rows, sizeof rows);
}

static sp_result read_map(reader *in, sp_disk_map *map, sp_found *image)
{
    sp_arena *arena = &in->importer->build->arena;
    sp_scan text = in->from.arguments;
    take_options(&text, map, &in->record->normal_scale);
    /* A hash starts a comment only once the file's extension has come. */
    const char *name = file_name(arena, sp_name_before_hash(text));
    if (!*sp_path_extension(name))
        name = file_name(arena, text);
    *image = (sp_found){0};
    return *name ? sp_find_image(in->importer, &in->source->library, name, image) : SP_DONE;
}

static sp_result read_map_statement(reader *in)
{
    sp_scan keyword = in->from.keyword;
    sp_disk_map *maps = in->record->maps;
    sp_found image;
    if (sp_scan_is(keyword, "map_Kd"))
        return read_map(in, &maps[SP_DISK_MAP_COLOR], &in->color_image);
    if (sp_scan_is(keyword, "map_d"))
        return read_map(in, &in->opacity_map, &in->opacity_image);
    if (sp_scan_is(keyword, "map_Ke"))
        return read_map(in, &maps[SP_DISK_MAP_EMISSION], &in->emission_image);
    if (SP_SCAN_IS_ANY(keyword, "map_Pr", "map_Pm"))
        return read_map(in, &maps[SP_DISK_MAP_METALLIC_ROUGHNESS],
                        sp_scan_is(keyword, "map_Pr") ? &in->surface.roughness
                                                      : &in->surface.metallic);
    if (SP_SCAN_IS_ANY(keyword, "norm", "map_Kn", "bump", "map_Bump")) {
        SP_TRY(read_map(in, &maps[SP_DISK_MAP_NORMAL], &image));
        sp_set_bump_map(in->importer, in->record, &image);
    }
    return SP_DONE;
}

static void read_factor_statement(reader *in)
{
    sp_scan keyword = in->from.keyword;
    sp_disk_material *record = in->record;
    float value;
    if (sp_scan_is(keyword, "Kd")) {
        in->has_color |= read_values(in, record->color, 3);
    } else if (sp_scan_is(keyword, "Ke")) {
        read_values(in, record->emission, 3);
    } else if (sp_scan_is(keyword, "d")) {
        in->has_opacity |= read_values(in, &record->color[3], 1);
    } else if (sp_scan_is(keyword, "Tr")) { /* some exporters write 1 for opaque, as with d */
        if (!in->has_opacity && read_values(in, &value, 1) && value < 1)
            record->color[3] = 1 - value;
    } else if (sp_scan_is(keyword, "Pm")) {
        read_values(in, &record->metallic, 1);
    } else if (sp_scan_is(keyword, "Pr")) {
        in->has_roughness |= read_values(in, &record->roughness, 1);
    } else if (sp_scan_is(keyword, "Ns")) {
        in->has_exponent |= read_values(in, &in->exponent, 1);
    } else if (sp_scan_is(keyword, "Ks")) {
        take_numbers(&in->from.arguments, in->specular, 3);
    } else if (sp_scan_is(keyword, "illum")) {
        take_numbers(&in->from.arguments, &in->illumination, 1);
    }
}

static bool is_from_blender(const sp_found *library)
{
    static const char heading[] = "# Blender";
    return library->file.size >= sizeof heading &&
           memcmp(library->file.data, heading, sizeof heading - 1) == 0;
}

/* A material shines only if it says how. Illumination models 0 and 1 have no highlight. */
static void set_gloss(const reader *in, sp_disk_finish *finish)
{
    const double blender_top = 1000;
    if (in->has_roughness || in->surface.roughness.file.size > 0) {
        finish->specular = 1;
    } else if (in->has_exponent) {
        in->record->roughness = is_from_blender(&in->source->library)
                                    ? (float)sp_roughness_from_blender(in->exponent, blender_top)
                                    : sp_roughness_of_phong(in->exponent);
        if (in->illumination >= 2 && in->exponent > 0)
            finish->specular = sp_specular_of_phong(sp_v3_largest(sp_v3_load(in->specular)));
    }
}

static sp_result read_material(sp_importer *importer, const definition *source,
                               sp_source_material *material)
{
    sp_disk_material *record = &material->record;
    reader in = {importer,
                 source,
                 source->body,
                 record,
                 .opacity_map = record->maps[SP_DISK_MAP_COLOR],
                 .specular = {0.5f},
                 .illumination = 2};
    while (sp_next_statement(&importer->build->arena, &in.from) &&
           !sp_scan_is(in.from.keyword, "newmtl")) {
        read_factor_statement(&in);
        SP_TRY(read_map_statement(&in));
    }
    set_gloss(&in, &material->finish);
    /* Maya writes black beside a map that is meant to replace the colour. */
    if (in.color_image.name && (!in.has_color || sp_v3_largest(sp_v3_load(record->color)) == 0))
        sp_v3_store(record->color, sp_v3_splat(in.color_image.file.size ? 1 : SP_IMPORT_GREY));
    if (record->color[3] < 1)
        record->alpha = SP_DISK_ALPHA_BLEND;
    sp_set_color_map(importer, record, &in.color_image, &in.opacity_image, &in.opacity_map);
    sp_set_metallic_roughness_map(importer, record, &in.surface);
    sp_set_map(importer, record, SP_DISK_MAP_EMISSION, &in.emission_image);
    sp_whiten_mapped_emission(record);
    return SP_DONE;
}

sp_result sp_mtl_use(sp_importer *importer, sp_mtl *mtl, const char *name, uint32_t *index)
{
    sp_arena *arena = &importer->build->arena;
    uint32_t found = sp_string_map_get(&mtl->exact, name);
    name = sp_scan_copy(arena, sp_name_before_comment(sp_scan_of(name)));
    if (found == SP_NONE)
        found = sp_string_map_get(&mtl->folded, sp_fold_name(arena, name));
    if (found == SP_NONE)
        found = sp_string_map_get(&mtl->stems, stem_of(arena, name));
    definition *source = found == SP_NONE ? NULL : &mtl->definitions.items[found];
    *index = source ? source->index : sp_string_map_get(&mtl->undefined, name);
    if (*index != SP_NONE)
        return SP_DONE;
    *index = sp_add_grey_material(importer, *name ? name : sp_default_material_name);
    if (source) {
        source->index = *index;
        return read_material(importer, source, &importer->scene.materials.items[*index]);
    }
    sp_string_map_set(arena, &mtl->undefined, name, *index);
    if (*name && mtl->libraries.count > 0 && !mtl->incomplete)
        sp_warn(importer->build, "missing-material",
                "material '%s' is in none of the MTL files, so it is grey; define it there", name);
    return SP_DONE;
}
