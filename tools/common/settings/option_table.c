/* Every setting: its place in sp_settings, its meaning, its default and its range. After a change,
 * `make scene-docs` brings the JSON Schema and the reference page up to date. */
#include "tools/common/settings/option.h"

/* Metres: beyond any planet's coordinates, and well within a float. */
#define FAR 1e9
/* Nits, lux or candela: a thousand suns. */
#define BRIGHT 1e12

#define AT(key, record, member) key, offsetof(record, member), sizeof(((record *)0)->member)
#define FIELD(record, member) AT(#member, record, member)
#define ITEM(record) "", 0, sizeof(record)

#define BOOLEAN SP_OPTION_BOOLEAN
#define TEXT SP_OPTION_TEXT
#define PATH SP_OPTION_PATH
#define CHOICE SP_OPTION_CHOICE
#define INTEGER SP_OPTION_INTEGER
#define NUMBER SP_OPTION_NUMBER
#define OBJECT SP_OPTION_OBJECT
#define LIST SP_OPTION_LIST

#define RANGE(from, to) .low = (from), .high = (to)
#define POSITIVE(to) RANGE(0, to), .flags = SP_OPTION_ABOVE
#define POSITIVE_OR_AUTO(to) RANGE(0, to), .flags = SP_OPTION_ABOVE | SP_OPTION_AUTO
#define VECTOR RANGE(-FAR, FAR), .count = 3
#define SWITCH "\"auto\"", .choices = "off|on|auto", .flags = SP_OPTION_SHORT
#define END                                                                                        \
    {                                                                                              \
        .name = NULL                                                                               \
    }

/* ---- Checks that span several values ---- */

static sp_result finish_scale(sp_option_source *source, const sp_jsonc *json, void *value)
{
    const double *scale = value;
    if (scale[0] * scale[1] * scale[2] == 0)
        return sp_option_refuse(source, json->place, "bad-value",
                                "a scale of 0 would flatten the model; use 1 to keep its size");
    return SP_DONE;
}

static sp_result finish_ratios(sp_option_source *source, const sp_jsonc *json, void *value)
{
    const SP_LIST(double) *ratios = value;
    if (ratios->count > SP_MAX_LOD_RATIOS)
        return sp_option_refuse(source, json->place, "bad-value",
                                "lod.ratios has %zu levels; keep at most %d", ratios->count,
                                SP_MAX_LOD_RATIOS);
    for (size_t i = 1; i < ratios->count; i++)
        if (ratios->items[i] >= ratios->items[i - 1])
            return sp_option_refuse(source, json->place, "bad-value",
                                    "lod.ratios must fall from one level to the next, as in "
                                    "[0.5, 0.25], but %g follows %g",
                                    ratios->items[i], ratios->items[i - 1]);
    return SP_DONE;
}

static sp_result finish_light(sp_option_source *source, const sp_jsonc *json, void *value)
{
    sp_disk_light *light = &((sp_source_light *)value)->record;
    light->node = SP_NONE;
    bool is_sun = light->type == SP_DISK_LIGHT_SUN;
    const char *unit = is_sun ? "lux" : "candela";
    const char *wrong_unit = is_sun ? "candela" : "lux";
    const char *type = sp_jsonc_member(json, "type")->text;
    if (!sp_jsonc_member(json, unit) || sp_jsonc_member(json, wrong_unit))
        return sp_option_refuse(source, json->place, "missing-key",
                                "a light of type '%s' needs its strength in '%s', not '%s'", type,
                                unit, wrong_unit);
    if (!is_sun && !sp_jsonc_member(json, "position"))
        return sp_option_refuse(source, json->place, "missing-key",
                                "a light of type '%s' needs a 'position'", type);
    if (light->type != SP_DISK_LIGHT_POINT && light->direction[0] == 0 &&
        light->direction[1] == 0 && light->direction[2] == 0)
        return sp_option_refuse(source, json->place, "bad-value",
                                "this light's direction is zero; [0, -1, 0] shines down");
    if (light->type == SP_DISK_LIGHT_SPOT && light->inner > light->outer)
        return sp_option_refuse(source, json->place, "bad-value",
                                "this spot's inner angle (%g) is wider than its outer one (%g)",
                                (double)light->inner, (double)light->outer);
    return SP_DONE;
}

static sp_result finish_group(sp_option_source *source, const sp_jsonc *json, void *value)
{
    sp_group_settings *group = value;
    group->file = source->file;
    group->place = sp_option_place(source, json->key_place);
    return SP_DONE;
}

static sp_result finish_hour(sp_option_source *source, const sp_jsonc *json, void *value)
{
    double hour = *(const double *)value;
    if (4 * hour != (double)(int)(4 * hour))
        return sp_option_refuse(source, json->place, "bad-value",
                                "light.hours takes whole quarters of an hour, not %g; half past "
                                "six is 6.5",
                                hour);
    return SP_DONE;
}

static sp_result finish_view_volume(sp_option_source *source, const sp_jsonc *json, void *value)
{
    const sp_view_volume *volume = value;
    for (int axis = 0; axis < 3; axis++)
        if (volume->low[axis] > volume->high[axis])
            return sp_option_refuse(source, json->place, "bad-value",
                                    "this view volume's 'low' is above its 'high' in %c; swap them",
                                    'x' + axis);
    return SP_DONE;
}

static sp_result finish_fog_table(sp_option_source *source, const sp_jsonc *json, void *value)
{
    const SP_LIST(sp_fog_row_settings) *table = value;
    if (table->count > SP_DISK_MAX_FOG_ROWS)
        return sp_option_refuse(source, json->place, "bad-value",
                                "effects.fog.table has %zu rows; keep at most %u", table->count,
                                SP_DISK_MAX_FOG_ROWS);
    for (size_t i = 0; i < table->count; i++) {
        const sp_fog_row_settings *row = &table->items[i];
        if (row->share > 1)
            return sp_option_refuse(source, json->place, "bad-value",
                                    "effects.fog.table[%zu] has a share of %g; give a distance, "
                                    "then the share that arrives from 0 to 1, as in [20, 0.3]",
                                    i, row->share);
        if (i > 0 && (float)row->distance <= (float)row[-1].distance)
            return sp_option_refuse(source, json->place, "bad-value",
                                    "the distances in effects.fog.table must rise from one row to "
                                    "the next, but %g follows %g",
                                    row->distance, row[-1].distance);
    }
    return SP_DONE;
}

static sp_result finish_fog_volume(sp_option_source *source, const sp_jsonc *json, void *value)
{
    const sp_fog_volume_settings *volume = value;
    for (int axis = 0; axis < 3; axis++) {
        if (volume->low[axis] >= volume->high[axis])
            return sp_option_refuse(source, json->place, "bad-value",
                                    "this fog volume's 'high' must be above its 'low' in %c",
                                    'x' + axis);
        if (volume->lit && volume->color[axis] > 1)
            return sp_option_refuse(source, json->place, "bad-value",
                                    "a lit fog volume's color is the share of light that it "
                                    "scatters; keep each part from 0 to 1");
    }
    if (volume->slices > 1 && !volume->texture)
        return sp_option_refuse(source, json->place, "missing-key",
                                "a fog volume with 'slices' needs a 'texture'");
    return SP_DONE;
}

static sp_result finish_curve(sp_option_source *source, const sp_jsonc *json, void *value)
{
    if (((const sp_any_list *)value)->count == 0)
        return sp_option_refuse(source, json->place, "bad-value", "this list needs a value");
    return SP_DONE;
}

/* The list is read as colours, and used as numbers. */
static sp_result finish_color_curve(sp_option_source *source, const sp_jsonc *json, void *value)
{
    sp_any_list *list = value;
    list->count *= 4;
    list->capacity *= 4;
    return finish_curve(source, json, value);
}

static sp_result finish_rule(sp_option_source *source, const sp_jsonc *json, void *value)
{
    sp_rule *rule = value;
    rule->file = source->file;
    rule->place = sp_option_place(source, json->place);
    rule->shared = source->shared;
    if (!rule->node && !rule->material)
        return sp_option_refuse(source, json->place, "missing-key",
                                "a rule needs a 'node' or a 'material' to match; \"node\": \"*\" "
                                "matches everything");
    return SP_DONE;
}

/* ---- The table ---- */

/* clang-format off */
static const sp_option path_item = {ITEM(const char *), PATH, .help = ""};

static const sp_option input_fields[] = {
    {FIELD(sp_input_settings, path), PATH, "the model", .flags = SP_OPTION_REQUIRED},
    {FIELD(sp_input_settings, name), TEXT, .help = "the name of a new node that holds it"},
    {FIELD(sp_input_settings, position), NUMBER, "where its origin goes", "[0, 0, 0]", VECTOR},
    {FIELD(sp_input_settings, rotation), SP_OPTION_ROTATION,
     "degrees about the world's X, then Y, then Z; or a quaternion, x, y, z, w", "[0, 0, 0]", VECTOR},
    {FIELD(sp_input_settings, scale), NUMBER, "applied before the rotation; negative mirrors", "1",
     VECTOR, .flags = SP_OPTION_SHORT, .finish = finish_scale},
    END};
static const sp_option input_item = {
    ITEM(sp_input_settings), OBJECT, .flags = SP_OPTION_SHORT, .fields = input_fields};

static const sp_option import_fields[] = {
    {FIELD(sp_import_settings, scale), NUMBER,
     "multiplies lengths on top of the file's own unit: 0.01 for centimetres", "1", POSITIVE(FAR)},
    {FIELD(sp_import_settings, up), CHOICE,
     "the model's up axis; auto is what the file says, or else y", "\"auto\"",
     .choices = "auto|y|z"},
    {FIELD(sp_import_settings, texture_paths), LIST, "more folders that models may use", "[]",
     .flags = SP_OPTION_UNSTORED, .fields = &path_item},
    {FIELD(sp_import_settings, time_limit), INTEGER, "seconds allowed for reading one model", "300",
     RANGE(1, 1e6), .flags = SP_OPTION_UNSTORED},
    {FIELD(sp_import_settings, memory_limit), INTEGER, "megabytes allowed for reading one model",
     "8192", RANGE(64, 1e7), .flags = SP_OPTION_UNSTORED},
    END};

static const sp_option mesh_fields[] = {
    {FIELD(sp_mesh_settings, smooth_angle), NUMBER,
     "where normals must be made, edges up to this angle are smooth", "40", RANGE(0, 180)},
    END};

static const sp_option texture_fields[] = {
    {FIELD(sp_texture_settings, storage), CHOICE,
     "BC-compressed, RGBA8, or only each image file's name and size", "\"compressed\"",
     .choices = "compressed|uncompressed|reference"},
    {FIELD(sp_texture_settings, max_size), INTEGER, "larger images are halved until they fit",
     "4096", RANGE(1, SP_DISK_MAX_TEXTURE_SIDE)},
    END};

static const sp_option tree_fields[] = {
    {FIELD(sp_tree_settings, octree_leaf_triangles), INTEGER,
     "an octree node with more triangles is split", "512", RANGE(1, 1e9)},
    {FIELD(sp_tree_settings, octree_depth), INTEGER, "the most levels in the octree", "12",
     RANGE(1, 20)},
    {FIELD(sp_tree_settings, octree_nodes), INTEGER, "the most nodes in the octree", "262144",
     RANGE(1, 1e8)},
    {FIELD(sp_tree_settings, bsp_nodes), INTEGER,
     "the most nodes in one BSP tree; a mesh that needs more uses its BVH", "2048", RANGE(0, 1e7)},
    {FIELD(sp_tree_settings, spatial_splits), BOOLEAN,
     "let the BVH cut large triangles: quicker rays, and a slower build", .initial = "true"},
    {FIELD(sp_tree_settings, volume), CHOICE,
     "what bounds a movable mesh's parts, for mesh against mesh; auto tries each", "\"auto\"",
     .choices = "box|sphere|obb|kdop|auto"},
    END};

static const sp_option lamp_fields[] = {
    {AT("type", sp_source_light, record.type), CHOICE, "the kind of light",
     .flags = SP_OPTION_REQUIRED, .choices = "point|spot|sun|area"},
    {FIELD(sp_source_light, name), TEXT, "a name to find it by", .initial = "\"\""},
    {FIELD(sp_source_light, position), NUMBER, "where it is; needed by all but a sun", VECTOR},
    {AT("direction", sp_source_light, record.direction), NUMBER, "the way it shines", "[0, -1, 0]",
     VECTOR},
    {AT("color", sp_source_light, record.color), NUMBER, "linear RGB", "[1, 1, 1]",
     RANGE(0, 1e6), 3},
    {AT("candela", sp_source_light, record.intensity), NUMBER,
     "the strength of a point, spot or area light", RANGE(0, BRIGHT)},
    {AT("lux", sp_source_light, record.intensity), NUMBER, "the strength of a sun",
     RANGE(0, BRIGHT)},
    {AT("inner", sp_source_light, record.inner), NUMBER,
     "the angle from a spot's axis where it starts to fade", "0", RANGE(0, 180)},
    {AT("outer", sp_source_light, record.outer), NUMBER, "the angle from a spot's axis where it ends",
     "45", POSITIVE(180)},
    {AT("radius", sp_source_light, record.radius), NUMBER,
     "of the source, for soft shadows; degrees for a sun", "0", RANGE(0, FAR)},
    {AT("size", sp_source_light, record.size), NUMBER, "an area light's width and height", "[1, 1]",
     POSITIVE(FAR), .count = 2},
    {AT("right", sp_source_light, record.right), NUMBER,
     "the direction of an area light's width; level if left out", VECTOR},
    {AT("bake", sp_source_light, record.bake), CHOICE,
     "what is baked; the renderer adds the rest", "\"all\"", .choices = "all|indirect|none"},
    {FIELD(sp_source_light, group), TEXT, .help = "its light group, which a game can dim and colour"},
    END};
static const sp_option lamp_item = {
    ITEM(sp_source_light), OBJECT, .fields = lamp_fields, .finish = finish_light};

static const sp_option sky_fields[] = {
    {"sky", 0, sizeof(sp_sky_settings), SP_OPTION_SKY, "as light.sky", RANGE(0, BRIGHT), 3,
     .flags = SP_OPTION_REQUIRED},
    {AT("sky_intensity", sp_sky_settings, intensity), NUMBER, "as light.sky_intensity", "1",
     RANGE(0, BRIGHT)},
    {FIELD(sp_sky_settings, group), TEXT, .help = "its light group"},
    END};
static const sp_option sky_item = {ITEM(sp_sky_settings), OBJECT, .fields = sky_fields};

static const sp_option group_factor = {
    FIELD(sp_group_settings, factor), NUMBER, RANGE(0, 1e6), 3, .flags = SP_OPTION_SHORT};
static const sp_option group_item = {
    ITEM(sp_group_settings), OBJECT, .fields = &group_factor, .finish = finish_group};

static const sp_option hour_item = {ITEM(double), NUMBER, RANGE(0, 24), .finish = finish_hour};
static const sp_option group_hours = {FIELD(sp_group_settings, hours), LIST, .fields = &hour_item};
static const sp_option hours_item = {
    ITEM(sp_group_settings), OBJECT, .fields = &group_hours, .finish = finish_group};

static const sp_option light_fields[] = {
    {FIELD(sp_light_settings, enabled), BOOLEAN, "bake lightmaps and probes", .initial = "true"},
    {FIELD(sp_light_settings, texels_per_metre), NUMBER,
     "lightmap density; auto fits the texel budget", "\"auto\"", POSITIVE_OR_AUTO(1e6)},
    {FIELD(sp_light_settings, texel_budget), INTEGER, "the most lightmap texels that auto may spend; a smaller scene takes a share",
     "6000000", RANGE(1024, 1e9)},
    {FIELD(sp_light_settings, samples), INTEGER, "the paths that a hard texel may take; easy ones take far fewer", "128",
     RANGE(1, 65536)},
    {FIELD(sp_light_settings, bounces), INTEGER, "0 is light straight from lights, emitters and sky",
     "4", RANGE(0, 64)},
    {FIELD(sp_light_settings, denoise), BOOLEAN, "smooth the noise that sampling leaves",
     .initial = "true"},
    {FIELD(sp_light_settings, directional), CHOICE,
     "also store the light's main direction; auto does if the scene has normal maps", SWITCH},
    {FIELD(sp_light_settings, shadow_masks), CHOICE,
     "also store which lamps reach each texel; auto does if anything is glossy or moves", SWITCH},
    {FIELD(sp_light_settings, daylight), CHOICE,
     "add a sun and a clear sky; auto does if nothing else lights the scene", SWITCH},
    {FIELD(sp_light_settings, probe_spacing), NUMBER,
     "the distance between light probes; auto fits the probe budget", "\"auto\"",
     POSITIVE_OR_AUTO(FAR)},
    {FIELD(sp_light_settings, probe_budget), INTEGER, "the probes that auto may spend", "32768",
     RANGE(8, 1e7)},
    {FIELD(sp_light_settings, sky), SP_OPTION_SKY,
     "radiance in nits, a panorama, or six faces: +X, -X, +Y, -Y, +Z, -Z", RANGE(0, BRIGHT), 3,
     .flags = SP_OPTION_UNSTORED},
    {AT("sky_intensity", sp_light_settings, sky.intensity), NUMBER,
     "the nits that a value of 1 stands for in the sky's images", "1", RANGE(0, BRIGHT)},
    {AT("sky_group", sp_light_settings, sky.group), TEXT,
     "the light group of the sky, and of the sun that daylight adds", .flags = SP_OPTION_UNSTORED},
    {FIELD(sp_light_settings, skies), LIST, "more skies, which add up", "[]",
     .flags = SP_OPTION_UNSTORED, .fields = &sky_item},
    {FIELD(sp_light_settings, lights), LIST, "lights to add to the models' own", "[]",
     .flags = SP_OPTION_UNSTORED, .fields = &lamp_item},
    {FIELD(sp_light_settings, groups), SP_OPTION_MAP,
     "by name, the factor that a light group is compiled with; otherwise 1", "{}",
     .high = SP_SOURCE_MAX_LIGHT_GROUPS, .flags = SP_OPTION_UNSTORED, .fields = &group_item},
    {FIELD(sp_light_settings, hours), SP_OPTION_MAP,
     "by name, the times of day at which a light group is fully on", "{}",
     .high = SP_SOURCE_MAX_LIGHT_GROUPS, .flags = SP_OPTION_UNSTORED, .fields = &hours_item},
    {FIELD(sp_light_settings, hour), NUMBER,
     "the time of day that groups with hours are compiled at", "12", RANGE(0, 24),
     .flags = SP_OPTION_UNSTORED},
    END};

static const sp_option ratio_item = {
    ITEM(double), NUMBER, RANGE(0, 1), .flags = SP_OPTION_ABOVE | SP_OPTION_BELOW};

static const sp_option lod_fields[] = {
    {FIELD(sp_lod_settings, enabled), BOOLEAN, "make levels of detail", .initial = "true"},
    {FIELD(sp_lod_settings, ratios), LIST, "each level's share of the triangles of level 0",
     "[0.5, 0.25, 0.1]", .fields = &ratio_item, .finish = finish_ratios},
    {FIELD(sp_lod_settings, progressive), BOOLEAN, "also store progressive meshes",
     .initial = "false"},
    END};

static const sp_option placed_probe_fields[] = {
    {FIELD(sp_placed_probe, position), NUMBER, "where it stands", VECTOR, SP_OPTION_REQUIRED},
    END};
static const sp_option placed_probe_item = {
    ITEM(sp_placed_probe), OBJECT, .fields = placed_probe_fields};

static const sp_option reflection_fields[] = {
    {FIELD(sp_reflection_settings, enabled), BOOLEAN,
     "bake reflection probes, if light is baked and something is glossy", .initial = "true"},
    {FIELD(sp_reflection_settings, everywhere), BOOLEAN,
     "also serve rooms with nothing glossy, for what the game spawns there", .initial = "false"},
    {FIELD(sp_reflection_settings, max_probes), INTEGER, "the most probes", "64",
     RANGE(1, SP_DISK_MAX_REFLECTION_PROBES)},
    {FIELD(sp_reflection_settings, max_size), INTEGER,
     "the most texels across a probe; a small or rough scene takes fewer", "512",
     RANGE(SP_DISK_REFLECTION_LAYER_SIDE, SP_DISK_MAX_REFLECTION_SIDE)},
    {FIELD(sp_reflection_settings, max_megabytes), NUMBER, "the most that reflections add to the pack", "8",
     RANGE(0.1, 1024)},
    {FIELD(sp_reflection_settings, probes), LIST, "probes to add to the automatic ones", "[]",
     .flags = SP_OPTION_UNSTORED, .fields = &placed_probe_item},
    END};

static const sp_option view_volume_fields[] = {
    {FIELD(sp_view_volume, low), NUMBER, "the box's least corner", VECTOR, SP_OPTION_REQUIRED},
    {FIELD(sp_view_volume, high), NUMBER, "its greatest corner", VECTOR, SP_OPTION_REQUIRED},
    END};
static const sp_option view_volume_item = {
    ITEM(sp_view_volume), OBJECT, .fields = view_volume_fields, .finish = finish_view_volume};

static const sp_option vis_fields[] = {
    {FIELD(sp_vis_settings, enabled), BOOLEAN, "bake cells, portals and the PVS", .initial = "true"},
    {FIELD(sp_vis_settings, smallest_hole), NUMBER,
     "nothing seen through a gap this wide is culled; auto is 5 mm in any scene",
     "\"auto\"", RANGE(0.001, 1000), .flags = SP_OPTION_AUTO},
    {FIELD(sp_vis_settings, view_volumes), LIST,
     "boxes where cameras go; the PVS is baked only there", "[]", .fields = &view_volume_item},
    {FIELD(sp_vis_settings, occluders), INTEGER,
     "the most triangles kept for occlusion culling at run time", "1048576", RANGE(0, 1 << 20)},
    {FIELD(sp_vis_settings, effort), NUMBER,
     "the share of its usual work that the bake may do; less hides less, and loses nothing", "1",
     RANGE(0.01, 1)},
    END};

static const sp_option terrain_fields[] = {
    {FIELD(sp_terrain_settings, heightmap), PATH,
     .help = "a grey image, a .raw (8-bit) or an .r16 (little-endian)"},
    {FIELD(sp_terrain_settings, size), NUMBER, "its extent in x and z; needed", POSITIVE(FAR),
     .count = 2},
    {FIELD(sp_terrain_settings, height), NUMBER,
     "the heights of the value 0 and of the largest, 255 or 65535; needed", RANGE(-FAR, FAR), 2,
     .given = offsetof(sp_terrain_settings, has_height) + 1},
    {FIELD(sp_terrain_settings, samples), INTEGER,
     "the columns and rows of a .raw or .r16 that is not square", RANGE(2, 1e6), 2},
    {FIELD(sp_terrain_settings, position), NUMBER, "where its first sample stands, at height 0",
     "[0, 0, 0]", VECTOR},
    {FIELD(sp_terrain_settings, color), NUMBER, "linear RGB, which multiplies any texture",
     RANGE(0, 1), 3, .given = offsetof(sp_terrain_settings, has_color) + 1},
    {FIELD(sp_terrain_settings, texture), PATH, .help = "an image to lay over it"},
    {FIELD(sp_terrain_settings, tile), NUMBER,
     "the length of one repeat of the texture; 0 stretches it over the map", "0", RANGE(0, FAR)},
    {FIELD(sp_terrain_settings, surface), TEXT, "the surface type that a hit reports",
     .initial = "\"\""},
    END};

static const sp_option fog_row_item = {ITEM(sp_fog_row_settings), NUMBER, RANGE(0, FAR), 2};

static const sp_option fog_volume_fields[] = {
    {FIELD(sp_fog_volume_settings, low), NUMBER, "the box's least corner", VECTOR,
     SP_OPTION_REQUIRED},
    {FIELD(sp_fog_volume_settings, high), NUMBER, "its greatest corner", VECTOR,
     SP_OPTION_REQUIRED},
    {FIELD(sp_fog_volume_settings, density), NUMBER, "the share of light lost in each metre", "0.1",
     RANGE(0, 1e3)},
    {FIELD(sp_fog_volume_settings, color), NUMBER,
     "its radiance in nits, or its albedo if it is lit; the fog's, or white, if left out",
     RANGE(0, BRIGHT), 3, .given = offsetof(sp_fog_volume_settings, has_color) + 1},
    {FIELD(sp_fog_volume_settings, lit), BOOLEAN, "the probes light it", .initial = "false"},
    {FIELD(sp_fog_volume_settings, texture), PATH,
     .help = "a grey image, seen from above, that multiplies the density"},
    {FIELD(sp_fog_volume_settings, slices), INTEGER,
     "how many heights the image shows, one under another, the lowest first", "1",
     RANGE(1, SP_DISK_MAX_FOG_SIDE)},
    END};
static const sp_option fog_volume_item = {ITEM(sp_fog_volume_settings), OBJECT,
                                          .fields = fog_volume_fields, .finish = finish_fog_volume};

static const sp_option fog_fields[] = {
    {FIELD(sp_fog_settings, type), CHOICE, "how it thickens", "\"none\"",
     .choices = "none|linear|exponential|height|table"},
    {FIELD(sp_fog_settings, color), NUMBER, "its radiance in nits; the sky's if left out",
     RANGE(0, BRIGHT), 3, .given = offsetof(sp_fog_settings, has_color) + 1},
    {FIELD(sp_fog_settings, start), NUMBER, "the distance where linear fog begins", "0",
     RANGE(0, FAR)},
    {FIELD(sp_fog_settings, end), NUMBER, "the distance where linear fog hides everything", "1000",
     POSITIVE(FAR)},
    {FIELD(sp_fog_settings, density), NUMBER,
     "the share of light lost in each metre; for height fog, at `height`", "0.01", RANGE(0, 1e3)},
    {FIELD(sp_fog_settings, height), NUMBER, "where height fog has its stated density", "0",
     RANGE(-FAR, FAR)},
    {FIELD(sp_fog_settings, falloff), NUMBER, "the climb that thins height fog by a factor of e",
     "20", POSITIVE(FAR)},
    {FIELD(sp_fog_settings, table), LIST,
     "for the type `table`: distances, each with the share of light that arrives from there", "[]",
     .fields = &fog_row_item, .finish = finish_fog_table},
    {FIELD(sp_fog_settings, volumes), LIST, "boxes of fog, with any type", "[]",
     .flags = SP_OPTION_UNSTORED, .fields = &fog_volume_item},
    END};

static const sp_option particle_size_item = {ITEM(double), NUMBER, RANGE(0, FAR)};
static const sp_option particle_color_item = {ITEM(double[4]), NUMBER, RANGE(0, BRIGHT), 4};

static const sp_option emitter_fields[] = {
    {FIELD(sp_emitter_settings, node), TEXT, .help = "the name of a node that carries it"},
    {FIELD(sp_emitter_settings, position), NUMBER, "where it is, on its node if it has one",
     "[0, 0, 0]", VECTOR},
    {FIELD(sp_emitter_settings, radius), NUMBER, "of the ball that particles start in", "0",
     RANGE(0, FAR)},
    {FIELD(sp_emitter_settings, rate), NUMBER, "particles a second", "10", POSITIVE(1e6)},
    {FIELD(sp_emitter_settings, lifetime), NUMBER, "seconds that each lasts", "1", POSITIVE(1e6)},
    {FIELD(sp_emitter_settings, velocity), NUMBER, "at birth, in metres a second", "[0, 1, 0]",
     VECTOR},
    {FIELD(sp_emitter_settings, spread), NUMBER, "the most random speed added, in any direction",
     "0", RANGE(0, FAR)},
    {FIELD(sp_emitter_settings, acceleration), NUMBER, "such as gravity or wind", "[0, 0, 0]",
     VECTOR},
    {FIELD(sp_emitter_settings, size), LIST, "widths, evenly spaced over a particle's life", "[0.1]",
     .fields = &particle_size_item, .finish = finish_curve},
    {FIELD(sp_emitter_settings, color), LIST, "RGBA colours, spaced in the same way",
     "[[1, 1, 1, 1]]", .fields = &particle_color_item, .finish = finish_color_curve},
    {FIELD(sp_emitter_settings, additive), BOOLEAN,
     "it glows, with its colour in nits; otherwise the scene lights it", .initial = "false"},
    {FIELD(sp_emitter_settings, texture), PATH, .help = "an image, in place of a soft disc"},
    {FIELD(sp_emitter_settings, seed), INTEGER, "picks its random numbers", "0",
     RANGE(0, UINT32_MAX)},
    END};
static const sp_option emitter_item = {ITEM(sp_emitter_settings), OBJECT, .fields = emitter_fields};

static const sp_option effect_fields[] = {
    {FIELD(sp_effect_settings, sky_rotation), NUMBER, "degrees a second that the sky turns about Y",
     "0", RANGE(-360, 360)},
    {FIELD(sp_effect_settings, fog), OBJECT, "haze over distance", .fields = fog_fields},
    {FIELD(sp_effect_settings, emitters), LIST, "sources of particles", "[]",
     .flags = SP_OPTION_UNSTORED, .fields = &emitter_item},
    END};

#define PROPERTY(key, property, member, type, ...)                                                 \
    {AT(key, sp_rule, values[SP_RULE_##property].member), type, __VA_ARGS__,                       \
     .given = offsetof(sp_rule, values[SP_RULE_##property].given) + 1}

const sp_option sp_rule_options[] = {
    PROPERTY("skip", SKIP, flag, BOOLEAN, "leave it out of the pack", "false"),
    PROPERTY("draw", DRAW, flag, BOOLEAN, "draw it; what is not drawn still collides", "true"),
    PROPERTY("collide", COLLIDE, flag, BOOLEAN, "rays, sweeps and characters meet it", "true"),
    PROPERTY("occlude", OCCLUDE, flag, BOOLEAN, "it hides what is behind it, if drawn and opaque",
             "true"),
    PROPERTY("shadow", SHADOW, flag, BOOLEAN, "it casts baked shadows; by default, if it is drawn"),
    PROPERTY("dynamic", DYNAMIC, flag, BOOLEAN, "the game moves it", "false"),
    PROPERTY("door", DOOR, flag, BOOLEAN, "it moves, and while closed it hides what is behind it",
             "false"),
    PROPERTY("trigger", TRIGGER, flag, BOOLEAN,
             "a volume that reports what enters it; not drawn, not solid, and without shadow", "false"),
    PROPERTY("sky", SKY, flag, BOOLEAN, "it is drawn as sky, and lets sky and sun light in", "false"),
    PROPERTY("two_sided", TWO_SIDED, flag, BOOLEAN,
             "draw and light its back too; by default, as its material says"),
    PROPERTY("switch", SWITCH, flag, BOOLEAN, "one child is on at a time; at the start, the first",
             "false"),
    PROPERTY("billboard", BILLBOARD, integer, CHOICE,
             "turn its +Z to the eye, freely or about its own Y", "\"off\"",
             .flags = SP_OPTION_SHORT, .choices = "off|camera|axis"),
    PROPERTY("lod", LOD, flag, BOOLEAN, "it may be simplified at a distance", "true"),
    PROPERTY("lighting", LIGHTING, integer, CHOICE, "where its baked light is kept", "\"lightmap\"",
             .choices = "lightmap|probes"),
    PROPERTY("lightmap_scale", LIGHTMAP_SCALE, number, NUMBER, "multiplies its lightmap density",
             "1", POSITIVE(1000)),
    PROPERTY("surface", SURFACE, text, TEXT, "the surface type that a hit reports, such as \"wood\"",
             "\"\""),
    PROPERTY("layers", LAYERS, integer, SP_OPTION_LAYERS, "the collision layers that it is on", "[0]",
             RANGE(0, 31)),
    PROPERTY("alpha_mode", ALPHA_MODE, integer, CHOICE,
             "replaces its material's; \"auto\" keeps that, but makes cut-outs of blended foliage",
             "\"auto\"", .choices = "auto|opaque|mask|blend"),
    PROPERTY("emission_scale", EMISSION_SCALE, number, NUMBER, "multiplies what its material emits",
             "1", RANGE(0, 1e9)),
    PROPERTY("reflects", REFLECTS, flag, BOOLEAN, "it takes reflection probes, if it is glossy", "true"),
    PROPERTY("reflected", REFLECTED, flag, BOOLEAN, "it shows in reflection probes", "true"),
    PROPERTY("reflection_probe", REFLECTION_PROBE, flag, BOOLEAN,
             "a reflection probe stands at the node's origin", "false"),
    PROPERTY("light_group", LIGHT_GROUP, text, TEXT,
             "the light group of its lamps, and of what its material emits", "\"\""),
    PROPERTY("bake", BAKE, integer, CHOICE, "what is baked of its lamps", "\"all\"",
             .choices = "all|indirect|none"),
    PROPERTY("candela", CANDELA, number, NUMBER, "replaces the strength of its lamps, other than suns",
             RANGE(0, BRIGHT)),
    PROPERTY("lux", LUX, number, NUMBER, "replaces the strength of its suns", RANGE(0, BRIGHT)),
    PROPERTY("light_scale", LIGHT_SCALE, number, NUMBER, "multiplies the strength of its lamps", "1",
             RANGE(0, 1e9)),
    PROPERTY("light_color", LIGHT_COLOR, color, NUMBER, "replaces the colour of its lamps",
             RANGE(0, 1e6), 3),
    PROPERTY("light_radius", LIGHT_RADIUS, number, NUMBER,
             "replaces the radius of its lamps, for soft shadows; degrees for a sun", RANGE(0, FAR)),
    PROPERTY("light_inner", LIGHT_INNER, number, NUMBER, "replaces the inner angle of its spots",
             RANGE(0, 180)),
    PROPERTY("light_outer", LIGHT_OUTER, number, NUMBER, "replaces the outer angle of its spots",
             POSITIVE(180)),
    PROPERTY("light_size", LIGHT_SIZE, pair, NUMBER,
             "replaces the width and height of its area lights", POSITIVE(FAR), .count = 2),
    {FIELD(sp_rule, node), TEXT, .help = "a glob for the names of nodes; their children follow"},
    {FIELD(sp_rule, material), TEXT, .help = "a glob for the names of materials"},
    END};
static const sp_option rule_item = {
    ITEM(sp_rule), OBJECT, .fields = sp_rule_options, .finish = finish_rule};

static const sp_option world_fields[] = {
    {FIELD(sp_world_settings, tile), NUMBER,
     "the side of a tile; the pack is then an index, beside a folder of tiles. 0 makes one pack", "0",
     RANGE(0, 16384)},
    {FIELD(sp_world_settings, effort), NUMBER,
     "the share of the budgets for light and visibility that each tile may spend", "1",
     RANGE(0.01, 1)},
    END};

static const sp_option budget_fields[] = {
    {FIELD(sp_budget_settings, pack_megabytes), NUMBER, "the pack's size, in millions of bytes",
     POSITIVE(1e9)},
    {FIELD(sp_budget_settings, triangles), NUMBER, "drawn at full detail, with instances expanded and without terrain",
     POSITIVE(1e15)},
    {FIELD(sp_budget_settings, visible_triangles), NUMBER,
     "that the PVS keeps from the worst place; without a PVS, all of them", POSITIVE(1e15)},
    END};

static const sp_option root_fields[] = {
    {FIELD(sp_settings, inputs), LIST, "the models of the scene", .flags = SP_OPTION_UNSTORED,
     .fields = &input_item},
    {FIELD(sp_settings, import), OBJECT, "how models are read", .fields = import_fields},
    {FIELD(sp_settings, mesh), OBJECT, "how meshes are prepared", .fields = mesh_fields},
    {FIELD(sp_settings, textures), OBJECT, "how images are stored", .fields = texture_fields},
    {FIELD(sp_settings, trees), OBJECT, "limits on the spatial trees", .fields = tree_fields},
    {FIELD(sp_settings, light), OBJECT, "lights, the sky and the bake", .fields = light_fields},
    {FIELD(sp_settings, reflections), OBJECT, "what glossy surfaces reflect", .fields = reflection_fields},
    {FIELD(sp_settings, lod), OBJECT, "levels of detail", .fields = lod_fields},
    {FIELD(sp_settings, vis), OBJECT, "precomputed visibility", .fields = vis_fields},
    {FIELD(sp_settings, terrain), OBJECT, "ground from a heightmap", .flags = SP_OPTION_UNSTORED,
     .fields = terrain_fields},
    {FIELD(sp_settings, effects), OBJECT, "fog, particles and a turning sky",
     .flags = SP_OPTION_UNSTORED, .fields = effect_fields},
    {FIELD(sp_settings, rules), LIST, "what to do with parts of the scene; later rules win",
     .flags = SP_OPTION_APPEND | SP_OPTION_UNSTORED, .fields = &rule_item},
    {FIELD(sp_settings, world), OBJECT, "a scene that is built and streamed in tiles",
     .flags = SP_OPTION_UNSTORED, .fields = world_fields},
    {FIELD(sp_settings, budgets), OBJECT, "limits that fail the build", .flags = SP_OPTION_UNSTORED,
     .fields = budget_fields},
    END};
const sp_option sp_option_root = {ITEM(sp_settings), OBJECT, .fields = root_fields};

const sp_preset sp_presets[] = {
    {"draft", "a quick look",
     "{\"light\": {\"texel_budget\": 1200000, \"samples\": 16, \"bounces\": 2,"
     " \"probe_budget\": 4096}, \"reflections\": {\"max_size\": 128},"
     " \"lod\": {\"ratios\": [0.25]}, \"world\": {\"effort\": 0.25},"
     " \"textures\": {\"max_size\": 1024}, \"trees\": {\"spatial_splits\": false}}"},
    {"default", "everyday builds", "{}"},
    {"final", "what you ship",
     "{\"light\": {\"texel_budget\": 16000000, \"samples\": 512, \"bounces\": 8,"
     " \"probe_budget\": 131072, \"directional\": true}}"},
    {"prop", "single objects, which the game lights",
     "{\"light\": {\"enabled\": false, \"daylight\": false}, \"vis\": {\"enabled\": false},"
     " \"trees\": {\"spatial_splits\": false}}"}};
/* clang-format on */
