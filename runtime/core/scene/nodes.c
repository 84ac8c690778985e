/* Typed access to nodes, their properties, lights and cameras, and look-up by name. */
#include "scenepack/nodes.h"
#include "runtime/core/base/vec.h"
#include "runtime/core/pack/pack.h"

_Static_assert(SP_NODE_CAMERA == SP_DISK_NODE_CAMERA && SP_PROPERTY_JSON == SP_DISK_PROPERTY_JSON &&
                   SP_NODE_BILLBOARD_AXIS == SP_DISK_NODE_BILLBOARD_AXIS &&
                   SP_LIGHT_AREA == SP_DISK_LIGHT_AREA && SP_BAKE_NONE == SP_DISK_BAKE_NONE,
               "values are handed out as stored");

sp_status sp_node_get(const sp_pack *pack, uint32_t index, sp_node *node)
{
    const sp_disk_node *record = SP_AT(pack, NODES, index);
    *node = (sp_node){.name = "",
                      .parent = SP_NONE,
                      .first_child = SP_NONE,
                      .next_sibling = SP_NONE,
                      .instance = SP_NONE};
    if (!record)
        return SP_ERR_ARGUMENT;
    /* With these, parents lead backward and children and siblings forward: no walk can loop. */
    if ((record->parent != SP_NONE && record->parent >= index) || record->end <= index ||
        record->end > SP_COUNT(pack, NODES) || record->kind > SP_DISK_NODE_CAMERA ||
        !SP_HOLDS_OR_NONE(pack, INSTANCES, record->instance) ||
        !SP_HOLDS(pack, PROPERTIES, record->first_property, record->property_count))
        return SP_ERR_CORRUPT;
    const sp_disk_node *following = SP_AT(pack, NODES, record->end);
    *node = (sp_node){
        .name = sp_pack_string(pack, record->name),
        .local = sp_transform_load(record->local),
        .world = sp_transform_load(record->world),
        .kind = record->kind,
        .flags = record->flags,
        .parent = record->parent,
        .first_child = record->end > index + 1 ? index + 1 : SP_NONE,
        .next_sibling = following && following->parent == record->parent ? record->end : SP_NONE,
        .instance = record->instance,
        .property_count = record->property_count,
    };
    return SP_OK;
}

static int compare_node_name(const sp_pack *pack, uint32_t node, const char *name)
{
    const sp_disk_node *record = SP_AT(pack, NODES, node);
    return record ? strcmp(sp_pack_string(pack, record->name), name) : 1;
}

uint32_t sp_node_find(const sp_pack *pack, const char *name, uint32_t start)
{
    const uint32_t *order = SP_ARRAY(pack, NODES_BY_NAME);
    uint32_t count = name ? SP_COUNT(pack, NODES_BY_NAME) : 0;
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        int sign = compare_node_name(pack, order[middle], name);
        if (sign < 0 || (sign == 0 && order[middle] < start))
            low = middle + 1;
        else
            high = middle;
    }
    bool found =
        low < count && order[low] >= start && compare_node_name(pack, order[low], name) == 0;
    return found ? order[low] : SP_NONE;
}

sp_status sp_property_get(const sp_pack *pack, uint32_t node, uint32_t index, sp_property *property)
{
    const sp_disk_node *owner = SP_AT(pack, NODES, node);
    *property = (sp_property){.name = "", .text = ""};
    if (!owner || index >= owner->property_count)
        return SP_ERR_ARGUMENT;
    const sp_disk_property *record =
        SP_AT(pack, PROPERTIES, (uint64_t)owner->first_property + index);
    if (!record || record->type > SP_DISK_PROPERTY_JSON)
        return SP_ERR_CORRUPT;
    property->number = record->number;
    property->name = sp_pack_string(pack, record->name);
    property->text = sp_pack_string(pack, record->text);
    property->type = record->type;
    return SP_OK;
}

sp_status sp_property_find(const sp_pack *pack, uint32_t node, const char *name,
                           sp_property *property)
{
    const sp_disk_node *owner = SP_AT(pack, NODES, node);
    for (uint32_t i = 0; owner && name && i < owner->property_count; i++) {
        sp_status status = sp_property_get(pack, node, i, property);
        if (status != SP_OK || strcmp(property->name, name) == 0)
            return status;
    }
    *property = (sp_property){.name = "", .text = ""};
    return owner && name ? SP_ERR_MISSING : SP_ERR_ARGUMENT;
}

sp_status sp_light_get(const sp_pack *pack, uint32_t index, sp_light *light)
{
    const sp_disk_light *record = SP_AT(pack, LIGHTS, index);
    *light = (sp_light){.name = "", .node = SP_NONE};
    if (!record)
        return SP_ERR_ARGUMENT;
    if (!SP_HOLDS_OR_NONE(pack, NODES, record->node) || record->type > SP_DISK_LIGHT_AREA ||
        record->bake > SP_DISK_BAKE_NONE)
        return SP_ERR_CORRUPT;
    const float *range = SP_AT(pack, LIGHT_RANGES, index);
    *light = (sp_light){
        .name = sp_pack_string(pack, record->name),
        .node = record->node,
        .type = record->type,
        .bake = record->bake,
        .position = sp_v3_load(record->position),
        .direction = sp_v3_load(record->direction),
        .right = sp_v3_load(record->right),
        .color = {record->color[0], record->color[1], record->color[2]},
        .intensity = record->intensity,
        .inner = record->inner,
        .outer = record->outer,
        .radius = record->radius,
        .size = {record->size[0], record->size[1]},
        .range = range ? *range : 0,
    };
    return SP_OK;
}

sp_status sp_camera_get(const sp_pack *pack, uint32_t index, sp_camera *camera)
{
    const sp_disk_camera *record = SP_AT(pack, CAMERAS, index);
    *camera = (sp_camera){.name = "", .node = SP_NONE};
    if (!record)
        return SP_ERR_ARGUMENT;
    if (!SP_HOLDS_OR_NONE(pack, NODES, record->node))
        return SP_ERR_CORRUPT;
    *camera = (sp_camera){
        .name = sp_pack_string(pack, record->name),
        .node = record->node,
        .position = sp_v3_load(record->position),
        .direction = sp_v3_load(record->direction),
        .up = sp_v3_load(record->up),
        .fov = record->fov,
        .height = record->height,
        .aspect = record->aspect,
        .near_distance = record->near_distance,
        .far_distance = record->far_distance,
    };
    return SP_OK;
}
