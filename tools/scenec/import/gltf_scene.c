/* glTF's nodes, with their instances, lights and cameras. Transforms stay in doubles. */
#include "runtime/core/base/vec.h"
#include "tools/scenec/import/gltf.h"

static sp_matrix read_transform(sp_gltf *gltf, const cJSON *json)
{
    if (sp_gltf_member(json, "matrix")) {
        double columns[16] = {0};
        sp_gltf_doubles(gltf, json, "matrix", columns, 16);
        sp_matrix matrix;
        for (int i = 0; i < 12; i++)
            matrix.m[i / 4][i % 4] = columns[4 * (i % 4) + i / 4];
        return matrix;
    }
    double position[3] = {0, 0, 0};
    double rotation[4] = {0, 0, 0, 1};
    double scale[3] = {1, 1, 1};
    sp_gltf_doubles(gltf, json, "translation", position, 3);
    sp_gltf_doubles(gltf, json, "rotation", rotation, 4);
    sp_gltf_doubles(gltf, json, "scale", scale, 3);
    return sp_matrix_from_pose(position, rotation, scale);
}

static void add_light(sp_gltf *gltf, const cJSON *json, const char *name, uint32_t node)
{
    sp_source_light light = {
        .name = name,
        .record = {.node = node, .direction = {0, 0, -1}, .right = {1, 0, 0}, .color = {1, 1, 1}}};
    sp_disk_light *record = &light.record;
    sp_gltf_floats(gltf, json, "color", record->color, 3);
    record->intensity = sp_gltf_float(gltf, json, "intensity", 1);
    const char *type = sp_gltf_string(json, "type", "");
    if (sp_text_same(type, "directional")) {
        record->type = SP_DISK_LIGHT_SUN;
    } else if (sp_text_same(type, "spot")) {
        const cJSON *spot = sp_gltf_member(json, "spot");
        record->type = SP_DISK_LIGHT_SPOT;
        record->inner = sp_degrees(sp_gltf_float(gltf, spot, "innerConeAngle", 0));
        record->outer = sp_degrees(sp_gltf_float(gltf, spot, "outerConeAngle", SP_PI / 4));
    } else if (!sp_text_same(type, "point")) {
        sp_warn(gltf->importer->build, "dropped-light",
                "light '%s' is left out because its type is '%s'; use point, spot or directional",
                name, type);
        return;
    }
    sp_add_light(gltf->importer, light);
}

static void add_camera(sp_gltf *gltf, const cJSON *json, const char *name, uint32_t node)
{
    sp_disk_camera camera = {.node = node, .direction = {0, 0, -1}, .up = {0, 1, 0}};
    bool flat = sp_text_same(sp_gltf_string(json, "type", ""), "orthographic");
    const cJSON *lens = sp_gltf_member(json, flat ? "orthographic" : "perspective");
    if (flat) {
        camera.height = 2 * fabsf(sp_gltf_float(gltf, lens, "ymag", 1));
        camera.aspect = 2 * fabsf(sp_gltf_float(gltf, lens, "xmag", 1)) / camera.height;
    } else {
        camera.fov = sp_degrees(sp_gltf_float(gltf, lens, "yfov", 1));
        camera.aspect = sp_gltf_float(gltf, lens, "aspectRatio", 0);
    }
    camera.near_distance = sp_gltf_float(gltf, lens, "znear", 0);
    camera.far_distance = sp_gltf_float(gltf, lens, "zfar", 0);
    *SP_PUSH(gltf->arena, gltf->importer->scene.cameras) = (sp_source_camera){name, camera};
}

static bool has_room(sp_gltf *gltf, size_t node_count)
{
    if (gltf->result == SP_DONE)
        gltf->result = sp_room_for_nodes(gltf->importer, node_count);
    return gltf->result == SP_DONE;
}

/* Each of EXT_mesh_gpu_instancing's copies becomes a child, which shares the meshes. */
static void add_instances(sp_gltf *gltf, const cJSON *attributes, const sp_gltf_item *mesh,
                          const char *name, uint32_t parent)
{
    static const char *const keys[3] = {"TRANSLATION", "ROTATION", "SCALE"};
    static const uint32_t widths[3] = {3, 4, 3};
    const float *columns[3] = {0};
    uint32_t count = SP_NONE;
    for (int i = 0; i < 3; i++) {
        sp_gltf_item *accessor = sp_gltf_link(gltf, attributes, keys[i], SP_GLTF_ACCESSORS);
        if (!accessor)
            continue;
        columns[i] = sp_gltf_read_floats(gltf, accessor, widths[i]);
        uint32_t rows = accessor->count;
        if (count != SP_NONE && rows != count)
            sp_gltf_fail(gltf, "bad-model",
                         "the instances of node '%s' have %u of %s, not %u; export the model again",
                         name, rows, keys[i], count);
        count = rows;
    }
    count = count == SP_NONE ? 1 : count;
    if (!has_room(gltf, count))
        return;
    for (uint32_t copy = 0; copy < count; copy++) {
        double pose[3][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (int i = 0; i < 3; i++)
            for (uint32_t part = 0; columns[i] && part < widths[i]; part++)
                pose[i][part] = columns[i][copy * widths[i] + part];
        uint32_t node =
            sp_add_node(gltf->importer, sp_arena_format(gltf->arena, "%s#%u", name, copy), parent);
        gltf->importer->scene.nodes.items[node].local =
            sp_matrix_from_pose(pose[0], pose[1], pose[2]);
        sp_set_parts(gltf->importer, node, mesh->result, mesh->count);
    }
}

static void add_mesh(sp_gltf *gltf, const cJSON *json, sp_gltf_item *mesh, const char *name,
                     uint32_t node)
{
    sp_gltf_mesh(gltf, mesh);
    gltf->importer->losses.skins |= sp_gltf_member(json, "skin") != NULL;
    const cJSON *instancing = sp_gltf_extension(json, "EXT_mesh_gpu_instancing");
    if (instancing)
        add_instances(gltf, sp_gltf_member(instancing, "attributes"), mesh, name, node);
    else
        sp_set_parts(gltf->importer, node, mesh->result, mesh->count);
}

static uint32_t add_node(sp_gltf *gltf, const sp_gltf_item *item, uint32_t parent)
{
    const cJSON *json = item->json;
    sp_gltf_item *mesh = sp_gltf_link(gltf, json, "mesh", SP_GLTF_MESHES);
    bool named_by_mesh =
        mesh && !*sp_gltf_string(json, "name", "") && *sp_gltf_string(mesh->json, "name", "");
    const char *name = sp_gltf_name(gltf, named_by_mesh ? mesh : item, "node");
    uint32_t index = sp_add_node(gltf->importer, name, parent);
    sp_source_node *node = &gltf->importer->scene.nodes.items[index];
    node->local = read_transform(gltf, json);
    node->properties = sp_gltf_properties(gltf, json, &node->property_count);

    if (mesh)
        add_mesh(gltf, json, mesh, name, index);
    const sp_gltf_item *light =
        sp_gltf_link(gltf, sp_gltf_extension(json, "KHR_lights_punctual"), "light", SP_GLTF_LIGHTS);
    if (light)
        add_light(gltf, light->json, name, index);
    const sp_gltf_item *camera = sp_gltf_link(gltf, json, "camera", SP_GLTF_CAMERAS);
    if (camera)
        add_camera(gltf, camera->json, name, index);
    return index;
}

/* The rest of a list of sibling nodes. */
typedef struct siblings {
    const cJSON *next;
    uint32_t parent;
} siblings;

static void add_tree(sp_gltf *gltf, sp_gltf_item *item)
{
    SP_LIST(siblings) stack = {0};
    uint32_t parent = SP_NONE;
    while (item && has_room(gltf, 1)) {
        if (item->done) {
            sp_gltf_fail(gltf, "bad-model",
                         "node '%s' has two parents or is its own ancestor; export the model again",
                         sp_gltf_name(gltf, item, "node"));
            return;
        }
        item->done = true;
        siblings children = {sp_gltf_first(item->json, "children"), add_node(gltf, item, parent)};
        if (children.next)
            *SP_PUSH(gltf->arena, stack) = children;
        if (stack.count == 0)
            return;
        siblings *top = &stack.items[stack.count - 1];
        item = sp_gltf_follow(gltf, top->next, SP_GLTF_NODES);
        parent = top->parent;
        top->next = top->next->next;
        stack.count -= !top->next;
    }
}

/* A file without scenes is a library; all that has no parent is taken. */
static void add_all_trees(sp_gltf *gltf)
{
    sp_gltf_item *nodes = gltf->arrays[SP_GLTF_NODES].items;
    size_t count = gltf->arrays[SP_GLTF_NODES].count;
    bool *has_parent = SP_NEW(gltf->arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        for (const cJSON *link = sp_gltf_first(nodes[i].json, "children"); link;
             link = link->next) {
            const sp_gltf_item *child = sp_gltf_follow(gltf, link, SP_GLTF_NODES);
            if (child)
                has_parent[child->index] = true;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (!has_parent[i])
            add_tree(gltf, &nodes[i]);
}

void sp_gltf_scene(sp_gltf *gltf)
{
    gltf->importer->losses.animation |= sp_gltf_first(gltf->root, "animations") != NULL;
    if (gltf->arrays[SP_GLTF_SCENES].count == 0) {
        add_all_trees(gltf);
        return;
    }
    const sp_gltf_item *scene = sp_gltf_link(gltf, gltf->root, "scene", SP_GLTF_SCENES);
    scene = scene ? scene : gltf->arrays[SP_GLTF_SCENES].items;
    for (const cJSON *link = sp_gltf_first(scene->json, "nodes"); link; link = link->next)
        add_tree(gltf, sp_gltf_follow(gltf, link, SP_GLTF_NODES));
}
