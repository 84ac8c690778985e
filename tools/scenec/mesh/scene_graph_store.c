/* Turns the arranged graph, with its lights and cameras, into sections. */
#include "tools/scenec/mesh/scene_graph.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/name_index.h"

static bool is_identity(const sp_matrix *matrix)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            if (matrix->m[row][column] != (row == column))
                return false;
    return true;
}

static uint16_t kind_of(const sp_graph_node *node)
{
    if (node->source->rules.is_switch)
        return SP_DISK_NODE_SWITCH;
    if (node->is_lod_group)
        return SP_DISK_NODE_LOD;
    if (node->instance != SP_NONE)
        return SP_DISK_NODE_GEOMETRY;
    if (is_identity(&node->local))
        return SP_DISK_NODE_GROUP;
    return SP_DISK_NODE_TRANSFORM;
}

static uint16_t flags_of(const sp_graph_node *node)
{
    const sp_node_rules *rules = &node->source->rules;
    return (uint16_t)((node->movable ? SP_DISK_NODE_MOVABLE : 0) |
                      (node->instance == 0 ? SP_DISK_NODE_MERGED : 0) |
                      (rules->door ? SP_DISK_NODE_DOOR : 0) |
                      (rules->billboard == SP_BILLBOARD_CAMERA ? SP_DISK_NODE_BILLBOARD : 0) |
                      (rules->billboard == SP_BILLBOARD_AXIS ? SP_DISK_NODE_BILLBOARD_AXIS : 0));
}

static sp_disk_node *store_nodes(sp_build *build, const sp_graph *graph, sp_interned *strings,
                                 sp_model *model)
{
    sp_disk_node *records = SP_NEW(&build->arena, sp_disk_node, graph->node_count);
    SP_LIST(sp_disk_property) properties = {0};
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const sp_graph_node *node = &graph->nodes[i];
        records[i] = (sp_disk_node){
            .name = sp_intern_text(strings, node->source->name),
            .parent = node->parent,
            .end = node->end,
            .kind = kind_of(node),
            .flags = flags_of(node),
            .instance = node->instance,
            .first_property = (uint32_t)properties.count,
            .property_count = node->source->property_count,
        };
        memcpy(records[i].local, sp_matrix_round(&node->local).m, sizeof records[i].local);
        memcpy(records[i].world, sp_matrix_round(&node->world).m, sizeof records[i].world);
        for (uint32_t k = 0; k < node->source->property_count; k++) {
            const sp_source_property *from = &node->source->properties[k];
            sp_disk_property *to = SP_PUSH(&build->arena, properties);
            to->number = from->number;
            to->type = from->type;
            to->name = sp_intern_text(strings, from->name);
            to->text = sp_intern_text(strings, from->text);
        }
    }
    SP_PUT(build, model, NODES, records, graph->node_count);
    SP_PUT(build, model, PROPERTIES, properties.items, properties.count);
    return records;
}

static void store_name_index(sp_build *build, const sp_graph *graph, sp_model *model)
{
    sp_name_entry *entries = SP_NEW(&build->scratch, sp_name_entry, graph->node_count);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const char *name = graph->nodes[i].source->name;
        entries[i] = (sp_name_entry){name ? name : "", i};
    }
    sp_name_index_sort(entries, graph->node_count);
    uint32_t *order = SP_NEW(&build->arena, uint32_t, graph->node_count);
    for (uint32_t i = 0; i < graph->node_count; i++)
        order[i] = entries[i].index;
    SP_PUT(build, model, NODES_BY_NAME, order, graph->node_count);
}

/* Renumbers the `node` of a light or a camera, names that node's kind after it, and gives the way
 * from its space to the pack's. False if the node is skipped. */
static bool attach(const sp_graph *graph, sp_disk_node *records, uint16_t kind, uint32_t *node,
                   sp_matrix *world)
{
    if (*node == SP_NONE) {
        *world = sp_matrix_identity();
        for (int axis = 0; axis < 3; axis++)
            world->m[axis][3] = -graph->origin[axis];
        return true;
    }
    *node = graph->node_of_source[*node];
    if (*node == SP_NONE || graph->nodes[*node].source->rules.skip)
        return false;
    *world = graph->nodes[*node].world;
    if (records[*node].kind <= SP_DISK_NODE_TRANSFORM)
        records[*node].kind = kind;
    return true;
}

static void place_point(const sp_matrix *world, const double point[3], float placed[3])
{
    double exact[3];
    sp_matrix_apply(world, point, 1, exact);
    for (int axis = 0; axis < 3; axis++)
        placed[axis] = (float)exact[axis];
}

/* Leaves `forward` and `side` of unit length and at right angles, whatever `world` does to them. */
static void place_frame(const sp_matrix *world, float forward[3], float side[3])
{
    sp_transform turn = sp_matrix_round(world);
    sp_vec3 ahead = sp_v3_normalize(sp_transform_vector(&turn, sp_v3_load(forward)));
    if (sp_v3_dot(ahead, ahead) == 0)
        ahead = sp_v3(0, 0, -1);
    sp_vec3 across = sp_v3_normalize(sp_transform_vector(&turn, sp_v3_load(side)));
    across = sp_v3_add_scaled(across, ahead, -sp_v3_dot(across, ahead));
    bool parallel = sp_v3_length(across) < 0.01f; /* within about half a degree */
    sp_v3_store(forward, ahead);
    sp_v3_store(side, parallel ? sp_v3_perpendicular(ahead) : sp_v3_normalize(across));
}

/* Each baked lamp that can leave its place has layers of its own, so there is a limit to them. */
#define MAX_MOVABLE_BAKED_LAMPS 256u

typedef SP_LIST(sp_disk_light_member) member_list;

static void add_light_member(sp_arena *arena, const sp_disk_light *light, uint32_t index,
                             uint32_t group, bool can_leave, member_list *members)
{
    if (group == SP_NONE && !can_leave)
        return;
    sp_disk_light_member *member = SP_PUSH(arena, *members);
    *member = (sp_disk_light_member){.kind = SP_DISK_MEMBER_LIGHT,
                                     .bake = light->bake,
                                     .index = index,
                                     .group = group,
                                     .node = can_leave ? light->node : SP_NONE,
                                     .intensity = light->intensity};
    memcpy(member->color, light->color, sizeof member->color);
}

/* Every factor stays 1 until the last pass. `members` already has the lights. */
static void store_light_groups(sp_build *build, const sp_source *source, member_list *members,
                               sp_interned *strings, sp_model *model)
{
    for (uint32_t i = 0; i < source->materials.count; i++) {
        const sp_source_material *material = &source->materials.items[i];
        sp_disk_light_member member = {
            .kind = SP_DISK_MEMBER_MATERIAL,
            .index = i,
            .group = sp_source_find_light_group(source, material->light_group),
            .node = SP_NONE};
        memcpy(member.color, material->record.emission, sizeof member.color);
        if (member.group != SP_NONE)
            *SP_PUSH(&build->arena, *members) = member;
    }
    size_t count = source->light_groups.count;
    sp_disk_light_group *groups = SP_NEW(&build->arena, sp_disk_light_group, count);
    for (size_t i = 0; i < count; i++) {
        const sp_source_light_group *group = &source->light_groups.items[i];
        groups[i] = (sp_disk_light_group){.name = sp_intern_text(strings, group->name),
                                          .factor = {1, 1, 1}};
        memcpy(groups[i].quarter_hours, group->quarter_hours, sizeof group->quarter_hours);
    }
    SP_PUT(build, model, LIGHT_GROUPS, groups, count);
    SP_PUT(build, model, LIGHT_MEMBERS, members->items, members->count);
}

static void store_lights(sp_build *build, const sp_source *source, const sp_graph *graph,
                         sp_disk_node *records, sp_interned *strings, sp_model *model)
{
    SP_LIST(sp_disk_light) lights = {0};
    float *ranges = SP_NEW(&build->arena, float, source->lights.count);
    bool any_range = false;
    member_list members = {0};
    uint32_t movable_count = 0;
    for (size_t i = 0; i < source->lights.count; i++) {
        sp_disk_light light = source->lights.items[i].record;
        sp_matrix world;
        if (!attach(graph, records, SP_DISK_NODE_LIGHT, &light.node, &world))
            continue;
        light.name = sp_intern_text(strings, source->lights.items[i].name);
        place_point(&world, source->lights.items[i].position, light.position);
        place_frame(&world, light.direction, light.right);
        bool can_leave = light.node != SP_NONE && graph->nodes[light.node].movable &&
                         light.bake != SP_DISK_BAKE_NONE;
        if (can_leave && ++movable_count > MAX_MOVABLE_BAKED_LAMPS) {
            light.bake = SP_DISK_BAKE_NONE;
            can_leave = false;
        }
        add_light_member(&build->arena, &light, (uint32_t)lights.count,
                         sp_source_find_light_group(source, source->lights.items[i].group),
                         can_leave, &members);
        ranges[lights.count] = source->lights.items[i].range;
        any_range |= ranges[lights.count] > 0;
        *SP_PUSH(&build->arena, lights) = light;
    }
    SP_PUT(build, model, LIGHTS, lights.items, lights.count);
    SP_PUT(build, model, LIGHT_RANGES, ranges, any_range ? lights.count : 0);
    store_light_groups(build, source, &members, strings, model);
    if (movable_count > MAX_MOVABLE_BAKED_LAMPS)
        sp_warn(build, "too-many-movable-lamps",
                "%u lamps are on movable nodes, and only the first %u are baked; give those that "
                "do move the rule \"bake\": \"none\", or take the rest off their movable nodes",
                movable_count, MAX_MOVABLE_BAKED_LAMPS);
}

static void store_cameras(sp_build *build, const sp_source *source, const sp_graph *graph,
                          sp_disk_node *records, sp_interned *strings, sp_model *model)
{
    SP_LIST(sp_disk_camera) cameras = {0};
    for (size_t i = 0; i < source->cameras.count; i++) {
        sp_disk_camera camera = source->cameras.items[i].record;
        const double position[3] = {camera.position[0], camera.position[1], camera.position[2]};
        sp_matrix world;
        if (!attach(graph, records, SP_DISK_NODE_CAMERA, &camera.node, &world))
            continue;
        camera.name = sp_intern_text(strings, source->cameras.items[i].name);
        place_point(&world, position, camera.position);
        place_frame(&world, camera.direction, camera.up);
        *SP_PUSH(&build->arena, cameras) = camera;
    }
    SP_PUT(build, model, CAMERAS, cameras.items, cameras.count);
}

void sp_graph_store(sp_build *build, const sp_source *source, const sp_graph *graph,
                    sp_interned *strings, sp_model *model)
{
    sp_disk_node *records = store_nodes(build, graph, strings, model);
    store_name_index(build, graph, model);
    store_cameras(build, source, graph, records, strings, model);
    store_lights(build, source, graph, records, strings, model);
}
