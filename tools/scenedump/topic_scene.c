/* What scenedump says about the geometry, nodes, materials, textures, lights and cameras. */
#include "scenepack/reflection.h"
#include "tools/scenedump/dump.h"

#include "runtime/core/base/vec.h"
#include "scenepack/material.h"
#include "scenepack/tiles.h"
#include "tools/common/base/text.h"

static const char *const format_names[] = {"reference", "rgba8", "bc1", "bc3", "bc5"};

/* Of what is drawn at level 0, with instances expanded. */
typedef struct totals {
    uint64_t triangle_count;
    sp_box bounds;
} totals;

static void add_cluster(const sp_pack *pack, const sp_disk_cluster *cluster,
                        const sp_transform *transform, totals *sum)
{
    sum->triangle_count += cluster->triangle_count;
    sp_box box = sp_transform_box(transform, sp_box_load(&cluster->bounds));
    if (sp_box_holds(sum->bounds, box.low) && sp_box_holds(sum->bounds, box.high))
        return;
    for (uint32_t i = 0; i < cluster->triangle_count; i++) {
        sp_vec3 corners[3] = {{0, 0, 0}};
        sp_pack_triangle_corners(pack, cluster->first_triangle + i, corners);
        for (int k = 0; k < 3; k++)
            sum->bounds = sp_box_add_point(sum->bounds, sp_transform_point(transform, corners[k]));
    }
}

static totals count_drawn(const sp_pack *pack)
{
    sp_terrain terrain;
    totals sum = {.triangle_count = sp_dump_drawn_terrain(pack, &terrain)};
    sum.bounds = sum.triangle_count > 0 ? terrain.bounds : sp_box_empty();
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[i];
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[instance->mesh];
        sp_transform transform = sp_transform_load(instance->transform);
        for (uint32_t k = 0; k < mesh->cluster_count && sp_instance_is_shown(instance); k++) {
            const sp_disk_cluster *cluster = &SP_ARRAY(pack, CLUSTERS)[mesh->first_cluster + k];
            if (SP_ARRAY(pack, TRAITS)[cluster->traits].flags & SP_DISK_TRAIT_DRAW)
                add_cluster(pack, cluster, &transform, &sum);
        }
    }
    return sum;
}

static const char *count_text(sp_dump *dump, uint64_t count)
{
    return sp_text_count(&dump->build->scratch, count);
}

static void summarize_textures(sp_dump *dump)
{
    sp_text formats = {0};
    for (uint32_t format = 0; format < SP_LENGTH(format_names); format++) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < dump->info.texture_count; i++)
            count += SP_ARRAY(dump->pack, TEXTURES)[i].format == format;
        if (count > 0)
            sp_text_format(&dump->build->scratch, &formats, ", %u %s", count, format_names[format]);
    }
    if (formats.count > 0)
        sp_dump_line(dump, "textures", "%s%s",
                     sp_dump_size(dump, SP_BYTE_COUNT(dump->pack, TEXELS)),
                     sp_text_string(&formats));
}

static void summarize(sp_dump *dump)
{
    const sp_pack_info *info = &dump->info;
    totals drawn = count_drawn(dump->pack);
    sp_dump_line(dump, "pack", "%s, format %u", sp_dump_size(dump, info->size), info->version);
    if (sp_tile_count(dump->pack) > 0) /* an index has no geometry of its own */
        return;
    sp_dump_line(dump, "triangles", "%s drawn, %s stored, on %s vertices",
                 count_text(dump, drawn.triangle_count), count_text(dump, info->triangle_count),
                 count_text(dump, SP_COUNT(dump->pack, POSITIONS)));
    sp_dump_bounds(dump, drawn.bounds);
    sp_dump_line(dump, "meshes", "%s in %s instances; %s chunks, %s clusters",
                 count_text(dump, info->mesh_count), count_text(dump, info->instance_count),
                 count_text(dump, info->chunk_count), count_text(dump, info->cluster_count));
    sp_dump_line(dump, "scene", "%s nodes, %s materials, %s lights, %s cameras",
                 count_text(dump, info->node_count), count_text(dump, info->material_count),
                 count_text(dump, info->light_count), count_text(dump, info->camera_count));
    summarize_textures(dump);
}

/* ---- JSON ---- */

static cJSON *add_named(cJSON *array, const char *name)
{
    cJSON *object = sp_json_add(array, NULL, cJSON_CreateObject());
    sp_json_add_name(object, "name", name);
    return object;
}

static void add_index(cJSON *object, const char *key, uint32_t index)
{
    sp_json_add(object, key, index == SP_NONE ? cJSON_CreateNull() : cJSON_CreateNumber(index));
}

static void describe_nodes(sp_dump *dump, cJSON *array)
{
    static const char *const kinds[] = {"group", "transform", "geometry", "switch",
                                        "lod",   "light",     "camera"};
    sp_node node;
    for (uint32_t i = 0; sp_node_get(dump->pack, i, &node) == SP_OK; i++) {
        cJSON *object = add_named(array, node.name);
        cJSON_AddStringToObject(object, "kind", kinds[node.kind]);
        add_index(object, "parent", node.parent);
        sp_json_add_point(dump->info.origin, object, "position",
                          sp_transform_column(&node.world, 3));
        cJSON_AddBoolToObject(object, "movable", (node.flags & SP_NODE_MOVABLE) != 0);
        cJSON_AddBoolToObject(object, "door", (node.flags & SP_NODE_DOOR) != 0);
        sp_json_add_properties(&dump->build->scratch, dump->pack,
                               cJSON_AddObjectToObject(object, "properties"), i);
    }
}

static void describe_materials(sp_dump *dump, cJSON *array)
{
    static const char *const alphas[] = {"opaque", "mask", "blend"};
    static const char *const slots[SP_MAP_COUNT] = {"color", "normal", "metallic_roughness",
                                                    "emission", "occlusion"};
    sp_material material;
    for (uint32_t i = 0; sp_material_get(dump->pack, i, &material) == SP_OK; i++) {
        cJSON *object = add_named(array, material.name);
        sp_json_add_floats(object, "color", material.color, 4);
        sp_json_add_floats(object, "emission", material.emission, 3);
        cJSON_AddStringToObject(object, "alpha", alphas[material.alpha]);
        sp_json_add_float(object, "metallic", material.metallic);
        sp_json_add_float(object, "roughness", material.roughness);
        sp_finish finish;
        sp_finish_get(dump->pack, i, &finish);
        sp_json_add_float(object, "specular", finish.specular);
        sp_json_add_floats(object, "f0", finish.f0, 3);
        sp_json_add_float(object, "clearcoat", finish.clearcoat);
        sp_json_add_float(object, "clearcoat_roughness", finish.clearcoat_roughness);
        cJSON_AddBoolToObject(object, "glossy", (finish.flags & SP_FINISH_GLOSSY) != 0);
        cJSON_AddBoolToObject(object, "glass", (finish.flags & SP_FINISH_GLASS) != 0);
        cJSON_AddBoolToObject(object, "two_sided", (material.flags & SP_MATERIAL_TWO_SIDED) != 0);
        cJSON *maps = cJSON_AddObjectToObject(object, "maps");
        for (uint32_t slot = 0; slot < SP_MAP_COUNT; slot++)
            if (material.maps[slot].texture != SP_NONE)
                add_index(maps, slots[slot], material.maps[slot].texture);
    }
}

static void describe_textures(sp_dump *dump, cJSON *array)
{
    sp_texture texture;
    for (uint32_t i = 0; sp_texture_get(dump->pack, i, &texture) == SP_OK; i++) {
        cJSON *object = add_named(array, texture.name);
        cJSON_AddStringToObject(object, "format", format_names[texture.format]);
        cJSON_AddNumberToObject(object, "width", texture.width);
        cJSON_AddNumberToObject(object, "height", texture.height);
        cJSON_AddNumberToObject(object, "mips", texture.mip_count);
    }
}

void sp_dump_lights(sp_dump *dump, cJSON *array)
{
    static const char *const types[] = {"point", "spot", "sun", "area"};
    static const char *const bakes[] = {"all", "indirect", "none"};
    sp_light light;
    for (uint32_t i = 0; sp_light_get(dump->pack, i, &light) == SP_OK; i++) {
        cJSON *object = add_named(array, light.name);
        cJSON_AddStringToObject(object, "type", types[light.type]);
        if (light.type != SP_LIGHT_SUN)
            sp_json_add_point(dump->info.origin, object, "position", light.position);
        if (light.type != SP_LIGHT_POINT)
            sp_json_add_vector(object, "direction", light.direction);
        sp_json_add_float(object, light.type == SP_LIGHT_SUN ? "lux" : "candela", light.intensity);
        sp_json_add_floats(object, "color", light.color, 3);
        if (light.type == SP_LIGHT_SPOT) {
            sp_json_add_float(object, "inner", light.inner);
            sp_json_add_float(object, "outer", light.outer);
        }
        if (light.type == SP_LIGHT_AREA)
            sp_json_add_floats(object, "size", light.size, 2);
        else
            sp_json_add_float(object, "radius", light.radius);
        if (light.range > 0)
            sp_json_add_float(object, "range", light.range);
        cJSON_AddStringToObject(object, "bake", bakes[light.bake]);
    }
}

static void describe_cameras(sp_dump *dump, cJSON *array)
{
    sp_camera camera;
    for (uint32_t i = 0; sp_camera_get(dump->pack, i, &camera) == SP_OK; i++) {
        cJSON *object = add_named(array, camera.name);
        sp_json_add_point(dump->info.origin, object, "position", camera.position);
        sp_json_add_vector(object, "direction", camera.direction);
        sp_json_add_vector(object, "up", camera.up);
        sp_json_add_float(object, "fov", camera.fov);
        if (camera.fov == 0)
            sp_json_add_float(object, "height", camera.height);
    }
}

static void describe_sections(sp_dump *dump, cJSON *array)
{
    sp_section section;
    for (uint32_t i = 0; sp_section_get(dump->pack, i, &section) == SP_OK; i++) {
        cJSON *object = add_named(array, section.name ? section.name : "");
        cJSON_AddNumberToObject(object, "kind", section.kind);
        cJSON_AddNumberToObject(object, "records", (double)section.count);
        cJSON_AddNumberToObject(object, "bytes", (double)(section.count * section.stride));
    }
}

static void describe(sp_dump *dump, cJSON *facts)
{
    totals drawn = count_drawn(dump->pack);
    if (sp_box_is_empty(drawn.bounds))
        drawn.bounds = (sp_box){0};
    cJSON_AddNumberToObject(facts, "format", dump->info.version);
    cJSON_AddNumberToObject(facts, "bytes", (double)dump->info.size);
    cJSON_AddNumberToObject(facts, "triangles", (double)drawn.triangle_count);
    cJSON_AddNumberToObject(facts, "stored_triangles", dump->info.triangle_count);
    cJSON_AddNumberToObject(facts, "instances", dump->info.instance_count);
    cJSON *bounds = cJSON_AddArrayToObject(facts, "bounds");
    sp_json_add_point(dump->info.origin, bounds, NULL, drawn.bounds.low);
    sp_json_add_point(dump->info.origin, bounds, NULL, drawn.bounds.high);
    sp_json_add_point(dump->info.origin, facts, "origin", sp_v3_splat(0));
    describe_nodes(dump, cJSON_AddArrayToObject(facts, "nodes"));
    describe_materials(dump, cJSON_AddArrayToObject(facts, "materials"));
    describe_textures(dump, cJSON_AddArrayToObject(facts, "textures"));
    sp_dump_lights(dump, cJSON_AddArrayToObject(facts, "lights"));
    describe_cameras(dump, cJSON_AddArrayToObject(facts, "cameras"));
    describe_sections(dump, cJSON_AddArrayToObject(facts, "sections"));
    const char *settings = sp_arena_string(&dump->build->scratch, SP_ARRAY(dump->pack, SETTINGS),
                                           SP_COUNT(dump->pack, SETTINGS));
    sp_json_add(facts, "settings", cJSON_Parse(sp_utf8_name(&dump->build->scratch, settings)));
}

const sp_topic sp_topic_scene = {summarize, describe, NULL};
