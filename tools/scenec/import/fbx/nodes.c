/* Turns the models of an FBX file into the scene's nodes, depth first. */
#include "tools/scenec/import/fbx/fbx.h"

#include <string.h>

/* A hidden node gets the property `draw`, so that it still collides. Descendants inherit that, so
 * one that shows must say so. */
static void read_visibility(sp_fbx *fbx, const sp_fbx_node *parent, sp_fbx_node *node,
                            sp_fbx_property_list *properties)
{
    const sp_fbx_object *model = node->model;
    /* Blender claims that visibility is inherited, though in Blender it is not. */
    bool inherits =
        !sp_fbx_is_from_blender(fbx) && sp_fbx_number(model, "Visibility Inheritance", 1) != 0;
    node->hides_children = sp_fbx_number(model, "Visibility", 1) == 0 ||
                           model->is_on_hidden_layer ||
                           (inherits && parent && parent->hides_children);
    node->is_hidden = node->hides_children || sp_fbx_number(model, "Show", 1) == 0;

    bool is_stated = node->is_hidden == (parent && parent->is_hidden);
    for (size_t i = 0; i < properties->count; i++)
        is_stated |= sp_text_same(properties->items[i].name, "draw");
    if (!is_stated)
        *SP_PUSH(fbx->arena, *properties) =
            (sp_source_property){"draw", SP_DISK_PROPERTY_BOOLEAN, !node->is_hidden, ""};
}

static void add_node(sp_fbx *fbx, sp_fbx_object *model)
{
    sp_importer *importer = fbx->importer;
    uint32_t parent_index = model->parent ? model->parent->node : SP_NONE;
    model->node =
        sp_add_node(importer, *model->name ? model->name : sp_model_stem(importer), parent_index);
    sp_source_node *out = &importer->scene.nodes.items[model->node];
    sp_fbx_node *node = SP_PUSH(fbx->arena, fbx->nodes);
    const sp_fbx_node *parent = model->parent ? &fbx->nodes.items[parent_index] : NULL;
    node->model = model;
    out->local = sp_fbx_local_transform(parent, node);
    node->world = parent ? sp_matrix_multiply(&parent->world, &out->local) : out->local;

    sp_fbx_property_list properties = sp_fbx_custom_properties(fbx, model);
    read_visibility(fbx, parent, node, &properties);
    out->properties = properties.items;
    out->property_count = (uint32_t)properties.count;
}

static bool is_child(const sp_fbx_link *link, const sp_fbx_object *model)
{
    return link->object->parent == model && sp_scan_is_empty(link->property);
}

/* The children of a LOD group are its levels, which a scene knows by their names. */
static void name_levels(sp_fbx *fbx, const sp_fbx_object *group)
{
    unsigned level = 0;
    for (size_t i = 0; i < group->links.count; i++) {
        if (!is_child(&group->links.items[i], group))
            continue;
        sp_fbx_object *child = group->links.items[i].object;
        const char *tag = sp_arena_format(fbx->arena, "_LOD%u", level++);
        if (!sp_text_ends_with(child->name, tag))
            child->name = sp_arena_format(fbx->arena, "%s%s", group->name, tag);
    }
}

static sp_result add_tree(sp_fbx *fbx, sp_fbx_object *top)
{
    SP_LIST(sp_fbx_object *) stack = {0};
    for (sp_fbx_object *model = top; model;
         model = stack.count ? stack.items[--stack.count] : NULL) {
        if (model->node != SP_NONE) /* it is connected to its parent twice */
            continue;
        SP_TRY(sp_room_for_nodes(fbx->importer, 1));
        add_node(fbx, model);
        if (sp_fbx_attribute(model, "LodGroup"))
            name_levels(fbx, model);
        for (size_t i = model->links.count; i-- > 0;)
            if (is_child(&model->links.items[i], model))
                *SP_PUSH(fbx->arena, stack) = model->links.items[i].object;
    }
    return SP_DONE;
}

sp_result sp_fbx_add_nodes(sp_fbx *fbx)
{
    for (size_t i = 0; i < fbx->objects.count; i++)
        if (sp_fbx_is_class(fbx->objects.items[i], "Model") && !fbx->objects.items[i]->parent)
            SP_TRY(add_tree(fbx, fbx->objects.items[i]));
    for (size_t i = 0; i < fbx->objects.count; i++) {
        const sp_fbx_object *object = fbx->objects.items[i];
        if (object->parent && object->node == SP_NONE)
            return sp_fail(fbx->importer->build, SP_BAD_INPUT, "bad-model",
                           "the parents of node '%s' form a loop; export the model again",
                           object->name);
    }
    return SP_DONE;
}
