/* glTF's nodes, with their instances, lights and cameras. Transforms stay in doubles. */
#include "runtime/core/base/vec.h"
#include "tools/scenec/import/gltf.h"

/* What is known of a node from those above it. */
typedef struct sp_gltf_node {
    uint32_t parent; /* among glTF's nodes, or SP_NONE */
    bool hidden;
    const sp_matrix *world; /* once a skin has needed it */
} sp_gltf_node;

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

sp_matrix sp_gltf_world(sp_gltf *gltf, const sp_gltf_item *node)
{
    /* A longer chain, or a loop, is refused elsewhere if it is in the scene. */
    uint32_t chain[SP_IMPORT_MAX_DEPTH];
    size_t length = 0;
    uint32_t at = node->index;
    for (; at != SP_NONE && !gltf->nodes[at].world && length < SP_LENGTH(chain);
         at = gltf->nodes[at].parent)
        chain[length++] = at;
    sp_matrix world =
        at != SP_NONE && gltf->nodes[at].world ? *gltf->nodes[at].world : sp_matrix_identity();
    while (length > 0) {
        at = chain[--length];
        sp_matrix local = read_transform(gltf, gltf->arrays[SP_GLTF_NODES].items[at].json);
        world = sp_matrix_multiply(&world, &local);
        gltf->nodes[at].world = sp_arena_copy(gltf->arena, &world, 1, sizeof world);
    }
    return world;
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
    if (record->type != SP_DISK_LIGHT_SUN)
        light.range =
            sp_clamp(sp_gltf_float(gltf, json, "range", 0), 0, (float)SP_IMPORT_MAX_COORDINATE);
    sp_add_light(gltf->importer, light);
    uint32_t count = 0;
    const sp_source_property *properties = sp_gltf_properties(gltf, json, &count);
    sp_adopt_properties(gltf->importer, node, properties, count);
}

static void add_camera(sp_gltf *gltf, const cJSON *json, const char *name, uint32_t node)
{
    sp_disk_camera camera = {.node = node, .direction = {0, 0, -1}, .up = {0, 1, 0}};
    bool orthographic = sp_text_same(sp_gltf_string(json, "type", ""), "orthographic");
    const cJSON *lens = sp_gltf_member(json, orthographic ? "orthographic" : "perspective");
    if (orthographic) {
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

/* Gives the node that is to hold the skinned mesh: its own, unless that is flattened by a scale of
 * 0, which skinning ignores. */
static uint32_t pose_skin(sp_gltf *gltf, const sp_gltf_item *item, const cJSON *skin, uint32_t node,
                          sp_gltf_pose *pose)
{
    gltf->importer->losses.skins = true;
    sp_matrix world = sp_gltf_world(gltf, item);
    if (sp_matrix_determinant(&world) == 0 && has_room(gltf, 1)) {
        sp_source_node own = gltf->importer->scene.nodes.items[node];
        node = sp_add_node(gltf->importer, own.name, SP_NONE);
        gltf->importer->scene.nodes.items[node].properties = own.properties;
        gltf->importer->scene.nodes.items[node].property_count = own.property_count;
        world = sp_matrix_identity();
    }
    pose->joints = sp_gltf_pose_joints(gltf, skin, &world);
    return node;
}

static void add_mesh(sp_gltf *gltf, const sp_gltf_item *item, sp_gltf_item *mesh, const char *name,
                     uint32_t node)
{
    const cJSON *json = item->json;
    sp_gltf_pose pose = {.weights = sp_gltf_first(json, "weights")};
    const sp_gltf_item *skin = sp_gltf_link(gltf, json, "skin", SP_GLTF_SKINS);
    sp_arena_mark mark = sp_arena_save(gltf->scratch);
    if (skin)
        node = pose_skin(gltf, item, skin->json, node, &pose);
    sp_gltf_mesh(gltf, mesh, &pose);
    sp_arena_rewind(gltf->scratch, mark);

    const cJSON *instancing = sp_gltf_extension(json, "EXT_mesh_gpu_instancing");
    if (instancing)
        add_instances(gltf, sp_gltf_member(instancing, "attributes"), mesh, name, node);
    else
        sp_set_parts(gltf->importer, node, mesh->result, mesh->count);
}

/* As in other formats, a hidden node gets the property `draw: false`, so it still collides. */
static void hide(sp_arena *arena, sp_source_node *node)
{
    sp_source_property *all = SP_NEW(arena, sp_source_property, node->property_count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < node->property_count; i++)
        if (!sp_text_same(node->properties[i].name, "draw"))
            all[count++] = node->properties[i];
    all[count++] = (sp_source_property){"draw", SP_DISK_PROPERTY_BOOLEAN, false, ""};
    node->properties = all;
    node->property_count = count;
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
    sp_gltf_node *state = &gltf->nodes[item->index];
    state->hidden =
        cJSON_IsFalse(sp_gltf_member(sp_gltf_extension(json, "KHR_node_visibility"), "visible")) ||
        (state->parent != SP_NONE && gltf->nodes[state->parent].hidden);
    if (state->hidden)
        hide(gltf->arena, node);

    if (mesh)
        add_mesh(gltf, item, mesh, name, index);
    const sp_gltf_item *light =
        sp_gltf_link(gltf, sp_gltf_extension(json, "KHR_lights_punctual"), "light", SP_GLTF_LIGHTS);
    if (light && !state->hidden)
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

static void find_parents(sp_gltf *gltf)
{
    const sp_gltf_item *items = gltf->arrays[SP_GLTF_NODES].items;
    size_t count = gltf->arrays[SP_GLTF_NODES].count;
    gltf->nodes = SP_NEW(gltf->arena, sp_gltf_node, count);
    for (size_t i = 0; i < count; i++)
        gltf->nodes[i].parent = SP_NONE;
    for (uint32_t i = 0; i < count; i++) {
        for (const cJSON *link = sp_gltf_first(items[i].json, "children"); link;
             link = link->next) {
            const sp_gltf_item *child = sp_gltf_follow(gltf, link, SP_GLTF_NODES);
            if (child)
                gltf->nodes[child->index].parent = i;
        }
    }
}

void sp_gltf_scene(sp_gltf *gltf)
{
    gltf->importer->losses.animation |= sp_gltf_first(gltf->root, "animations") != NULL;
    find_parents(gltf);
    if (gltf->arrays[SP_GLTF_SCENES].count == 0) {
        /* A file without scenes is a library; all that has no parent is taken. */
        for (size_t i = 0; i < gltf->arrays[SP_GLTF_NODES].count; i++)
            if (gltf->nodes[i].parent == SP_NONE)
                add_tree(gltf, &gltf->arrays[SP_GLTF_NODES].items[i]);
        return;
    }
    const sp_gltf_item *scene = sp_gltf_link(gltf, gltf->root, "scene", SP_GLTF_SCENES);
    scene = scene ? scene : gltf->arrays[SP_GLTF_SCENES].items;
    for (const cJSON *link = sp_gltf_first(scene->json, "nodes"); link; link = link->next)
        add_tree(gltf, sp_gltf_follow(gltf, link, SP_GLTF_NODES));
}
