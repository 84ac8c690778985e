/* Writes the scene as binary glTF, with the pack's node tree. Merged triangles go back to their
 * nodes, instances share their mesh, and cameras hang from nodes of their own.
 *
 * Lights are listed in the document's extras, as --json gives them, and nothing of ours is nested
 * in a node: Assimp 5 aborts when it converts a file with an object there, which rules out
 * KHR_lights_punctual. Their light is in the lightmaps, and a renderer should not add it again. */
#include "tools/scenedump/gltf.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/output.h"
#include "tools/common/base/path.h"
#include "tools/common/base/string_map.h"

/* ---- The document ---- */

cJSON *sp_gltf_out_member(cJSON *parent, const char *key, cJSON *(*create)(void))
{
    cJSON *found = cJSON_GetObjectItemCaseSensitive(parent, key);
    return found ? found : sp_json_add(parent, key, create());
}

static cJSON *create_zero(void)
{
    return cJSON_CreateNumber(0);
}

cJSON *sp_gltf_out_add(sp_gltf_out *gltf, const char *array, uint32_t *index)
{
    cJSON *count = sp_gltf_out_member(gltf->counts, array, create_zero);
    if (!count)
        sp_arena_run_out(gltf->arena, sizeof *count);
    if (index)
        *index = (uint32_t)count->valuedouble;
    cJSON_SetNumberHelper(count, count->valuedouble + 1);
    return sp_json_add(sp_gltf_out_member(gltf->root, array, cJSON_CreateArray), NULL,
                       cJSON_CreateObject());
}

static size_t padded(size_t size)
{
    return (size + 3) / 4 * 4;
}

uint32_t sp_gltf_out_view(sp_gltf_out *gltf, sp_bytes bytes, uint32_t stride, uint32_t target)
{
    uint32_t index = 0;
    cJSON *view = sp_gltf_out_add(gltf, "bufferViews", &index);
    cJSON_AddNumberToObject(view, "buffer", 0);
    cJSON_AddNumberToObject(view, "byteOffset", (double)gltf->binary_size);
    cJSON_AddNumberToObject(view, "byteLength", (double)bytes.size);
    if (stride != 0)
        cJSON_AddNumberToObject(view, "byteStride", stride);
    if (target != 0)
        cJSON_AddNumberToObject(view, "target", target);
    *SP_PUSH(gltf->arena, gltf->views) = bytes;
    gltf->binary_size += padded(bytes.size);
    return index;
}

cJSON *sp_gltf_out_extension(sp_gltf_out *gltf, cJSON *parent, const char *name)
{
    if (!cJSON_HasObjectItem(gltf->counts, name)) {
        cJSON_AddNullToObject(gltf->counts, name);
        sp_json_add_name(sp_gltf_out_member(gltf->root, "extensionsUsed", cJSON_CreateArray), NULL,
                         name);
    }
    return sp_gltf_out_member(sp_gltf_out_member(parent, "extensions", cJSON_CreateObject), name,
                              cJSON_CreateObject);
}

/* ---- Nodes ---- */

static cJSON *add_named_node(sp_gltf_out *gltf, cJSON *siblings, const char *name)
{
    uint32_t index = 0;
    cJSON *node = sp_gltf_out_add(gltf, "nodes", &index);
    sp_json_add_name(node, "name", name);
    sp_json_add(siblings, NULL, cJSON_CreateNumber(index));
    return node;
}

cJSON *sp_gltf_out_child(sp_gltf_out *gltf, cJSON *parent, const char *name)
{
    return add_named_node(gltf, sp_gltf_out_member(parent, "children", cJSON_CreateArray), name);
}

/* A root's transform gets the pack's origin back. */
static cJSON *add_node(sp_gltf_out *gltf, const char *name, uint32_t parent,
                       const sp_transform *local)
{
    const double *origin = gltf->export->dump->info.origin;
    double matrix[16] = {[15] = 1};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            matrix[4 * column + row] = local->m[row][column];
        matrix[12 + row] += parent == SP_NONE ? origin[row] : 0;
    }
    cJSON *node = parent == SP_NONE ? add_named_node(gltf, gltf->roots, name)
                                    : sp_gltf_out_child(gltf, gltf->nodes[parent], name);
    sp_json_add(node, "matrix", cJSON_CreateDoubleArray(matrix, 16));
    return node;
}

void sp_gltf_out_attach(sp_gltf_out *gltf, cJSON *node, uint32_t mesh, uint32_t instance)
{
    cJSON_AddNumberToObject(node, "mesh", mesh);
    sp_light_region region;
    if (gltf->lightmap.page_count == 0 ||
        sp_light_region_get(gltf->export->dump->pack, instance, &region) != SP_OK ||
        region.page == SP_NONE)
        return;
    const float offset[2] = {region.offset[0] / (float)gltf->lightmap.width,
                             region.offset[1] / (float)gltf->lightmap.height};
    if (region.page == 0 && region.scale == 1 && offset[0] == 0 && offset[1] == 0)
        return;
    cJSON *extras = sp_gltf_out_member(node, "extras", cJSON_CreateObject);
    cJSON_AddNumberToObject(extras, "lightmap_region_page", region.page);
    sp_json_add_float(extras, "lightmap_region_scale", region.scale);
    sp_json_add_float(extras, "lightmap_region_u", offset[0]);
    sp_json_add_float(extras, "lightmap_region_v", offset[1]);
}

/* Triangles whose node is unknown, or cannot be undone, go under a new root in world space. */
sp_gltf_holder sp_gltf_out_holder(sp_gltf_out *gltf, uint32_t instance, uint32_t source)
{
    const sp_pack *pack = gltf->export->dump->pack;
    const sp_transform identity = sp_transform_identity();
    uint32_t index = instance == 0 ? source : SP_ARRAY(pack, INSTANCES)[instance].node;
    sp_node from;
    if (sp_node_get(pack, index, &from) != SP_OK)
        return (sp_gltf_holder){add_node(gltf, "merged", SP_NONE, &identity), "merged", identity,
                                identity, false};
    sp_gltf_holder holder = {gltf->nodes[index], gltf->names[index], identity, identity, false};
    sp_transform inverse;
    if (instance != 0)
        return holder;
    if (sp_transform_invert(&from.world, &inverse)) {
        holder.merged = from.world;
        holder.inverse = inverse;
        holder.mirrored = sp_transform_determinant(&from.world) < 0;
    } else {
        holder.node = add_node(gltf, from.name, SP_NONE, &identity);
    }
    return holder;
}

static void add_geometry(sp_gltf_out *gltf)
{
    const sp_export *export = gltf->export;
    sp_arena *scratch = &export->dump->build->scratch;
    uint32_t *meshes_plus_one = SP_NEW(gltf->arena, uint32_t, export->dump->info.mesh_count);
    for (uint32_t i = 0; i < export->dump->info.instance_count; i++) {
        const sp_disk_instance *instance = &SP_ARRAY(export->dump->pack, INSTANCES)[i];
        uint32_t *shared = &meshes_plus_one[instance->mesh];
        if (!sp_instance_is_shown(instance))
            continue;
        if (*shared != 0) {
            sp_gltf_out_attach(gltf, sp_gltf_out_holder(gltf, i, SP_NONE).node, *shared - 1, i);
            continue;
        }
        sp_arena_mark mark = sp_arena_save(scratch);
        for (sp_export_triangles rest = sp_export_collect(export, scratch, i); rest.count > 0;) {
            uint32_t source = rest.items->node;
            sp_gltf_holder holder = sp_gltf_out_holder(gltf, i, source);
            uint32_t mesh =
                sp_gltf_out_mesh(gltf, holder.name, sp_export_take_node(&rest, source), &holder);
            sp_gltf_out_attach(gltf, holder.node, mesh, i);
            *shared = i == 0 ? 0 : mesh + 1;
        }
        sp_arena_rewind(scratch, mark);
    }
}

/* A root that looks along `forward`, as glTF's cameras do along their -Z. */
static cJSON *add_aimed_node(sp_gltf_out *gltf, const char *name, sp_vec3 position, sp_vec3 forward,
                             sp_vec3 up)
{
    const sp_vec3 columns[4] = {sp_v3_cross(forward, up), up, sp_v3_negate(forward), position};
    sp_transform pose;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            pose.m[row][column] = sp_v3_axis(columns[column], row);
    return add_node(gltf, name, SP_NONE, &pose);
}

static void add_cameras(sp_gltf_out *gltf)
{
    const float least_near = 1e-3f; /* metres; a perspective camera's must be above 0 */
    const float far_enough = 1e5f;  /* metres; an orthographic camera must have a far plane */
    sp_camera camera;
    for (uint32_t i = 0; sp_camera_get(gltf->export->dump->pack, i, &camera) == SP_OK; i++) {
        const char *type = camera.fov > 0 ? "perspective" : "orthographic";
        cJSON *object = sp_gltf_out_add(gltf, "cameras", NULL);
        cJSON_AddStringToObject(object, "type", type);
        cJSON *lens = cJSON_AddObjectToObject(object, type);
        sp_json_add_float(lens, "znear", sp_max(camera.near_distance, least_near));
        sp_json_add_float(lens, "zfar", camera.far_distance > 0 ? camera.far_distance : far_enough);
        if (camera.fov > 0) {
            sp_json_add_float(lens, "yfov", sp_radians(camera.fov));
            if (camera.aspect > 0)
                sp_json_add_float(lens, "aspectRatio", camera.aspect);
        } else {
            sp_json_add_float(lens, "xmag",
                              camera.height / 2 * (camera.aspect > 0 ? camera.aspect : 1));
            sp_json_add_float(lens, "ymag", camera.height / 2);
        }
        cJSON_AddNumberToObject(
            add_aimed_node(gltf, camera.name, camera.position, camera.direction, camera.up),
            "camera", i);
    }
}

static void add_nodes(sp_gltf_out *gltf)
{
    sp_dump *dump = gltf->export->dump;
    cJSON_AddNumberToObject(gltf->root, "scene", 0);
    gltf->nodes = SP_NEW(gltf->arena, cJSON *, dump->info.node_count);
    gltf->names = SP_NEW(gltf->arena, const char *, dump->info.node_count);
    gltf->roots = cJSON_AddArrayToObject(sp_gltf_out_add(gltf, "scenes", NULL), "nodes");
    sp_string_map taken = {0};
    sp_node node;
    for (uint32_t i = 0; sp_node_get(dump->pack, i, &node) == SP_OK; i++) {
        gltf->nodes[i] = add_node(gltf, node.name, node.parent, &node.local);
        if (node.property_count > 0)
            sp_json_add_properties(&dump->build->scratch, dump->pack,
                                   cJSON_AddObjectToObject(gltf->nodes[i], "extras"), i);
        const char *name = node.name;
        while (sp_string_map_get(&taken, name) != SP_NONE)
            name = sp_arena_format(gltf->arena, "%s_%u", name, i);
        sp_string_map_set(gltf->arena, &taken, name, i);
        gltf->names[i] = name;
    }
}

static sp_result add_scene(sp_gltf_out *gltf)
{
    const sp_glb_options *options = &gltf->export->glb;
    add_nodes(gltf);
    if (options->flat) {
        SP_TRY(sp_gltf_out_flat(gltf));
    } else {
        sp_gltf_out_materials(gltf);
        sp_gltf_out_probes(gltf);
    }
    if (options->engine != SP_ENGINE_ANY)
        sp_gltf_out_for_engine(gltf);
    else if (!options->flat)
        add_geometry(gltf);
    add_cameras(gltf);
    return SP_DONE;
}

/* ---- The files ---- */

static void write_padded(FILE *stream, sp_bytes bytes, char padding)
{
    fwrite(bytes.data, 1, bytes.size, stream);
    for (size_t i = bytes.size; i < padded(bytes.size); i++)
        fputc(padding, stream);
}

static sp_result write_container(sp_gltf_out *gltf)
{
    enum { MAGIC = 0x46546C67, JSON_CHUNK = 0x4E4F534A, BINARY_CHUNK = 0x004E4942 };
    sp_build *build = gltf->export->dump->build;
    const char *path = gltf->export->path;
    if (gltf->binary_size > 0)
        cJSON_AddNumberToObject(sp_gltf_out_add(gltf, "buffers", NULL), "byteLength",
                                (double)gltf->binary_size);
    const char *text = sp_json_text(gltf->arena, gltf->root, false);
    sp_bytes json = {(uint8_t *)text, strlen(text)};
    uint64_t size =
        20 + padded(json.size) + (gltf->binary_size > 0 ? 8 + (uint64_t)gltf->binary_size : 0);
    if (size > UINT32_MAX)
        return sp_fail_on(build, path, SP_BAD_OUTPUT, "too-large",
                          "a .glb cannot pass 4 GB; export a coarser --lod, or an .obj");

    sp_output output;
    SP_TRY(sp_open_output(build, path, SP_TYPE_EXPORT, &output));
    fwrite((const uint32_t[5]){MAGIC, 2, (uint32_t)size, (uint32_t)padded(json.size), JSON_CHUNK},
           4, 5, output.stream);
    write_padded(output.stream, json, ' ');
    if (gltf->binary_size > 0)
        fwrite((const uint32_t[2]){(uint32_t)gltf->binary_size, BINARY_CHUNK}, 4, 2, output.stream);
    for (size_t i = 0; i < gltf->views.count; i++)
        write_padded(output.stream, gltf->views.items[i], '\0');
    return sp_commit_output(build, path, &output);
}

static const char *page_path(const sp_gltf_out *gltf, uint32_t page)
{
    return sp_arena_format(gltf->arena, "%s.lightmap%u.hdr",
                           sp_path_without_extension(gltf->arena, gltf->export->path), page);
}

sp_result sp_export_glb(const sp_export *export)
{
    sp_gltf_out gltf = {.export = export,
                        .arena = &export->dump->build->arena,
                        .root = cJSON_CreateObject(),
                        .counts = cJSON_CreateObject()};
    if (export->glb.flat || sp_lightmap_get(export->dump->pack, &gltf.lightmap) != SP_OK)
        gltf.lightmap.page_count = 0;
    cJSON *asset = cJSON_AddObjectToObject(gltf.root, "asset");
    cJSON_AddStringToObject(asset, "version", "2.0");
    cJSON_AddStringToObject(asset, "generator", SP_EXPORT_MARK SP_VERSION);
    for (uint32_t page = 0; page < gltf.lightmap.page_count; page++)
        sp_json_add_name(
            sp_gltf_out_member(sp_gltf_out_member(gltf.root, "extras", cJSON_CreateObject),
                               "lightmaps", cJSON_CreateArray),
            NULL, sp_path_name(page_path(&gltf, page)));
    sp_dump_lights(export->dump,
                   cJSON_AddArrayToObject(
                       sp_gltf_out_member(gltf.root, "extras", cJSON_CreateObject), "lights"));

    sp_result result = add_scene(&gltf);
    if (result == SP_DONE)
        result = write_container(&gltf);
    for (uint32_t page = 0; page < gltf.lightmap.page_count && result == SP_DONE; page++)
        result = sp_export_lightmap(export->dump, page, page_path(&gltf, page));
    cJSON_Delete(gltf.root);
    cJSON_Delete(gltf.counts);
    return result;
}
