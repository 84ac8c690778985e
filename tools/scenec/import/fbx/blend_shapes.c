/* Applies an FBX mesh's blend shapes (morph targets) at their stored weights.
 *
 * A channel has a weight in percent, and a shape for each of its full weights. It is interpolated
 * between the two nearest of those, where the bare mesh counts as a shape at 0. */
#include "tools/scenec/import/fbx/geometry.h"

/* `percents` is empty, or scales each of the shape's offsets. */
static void add_shape(sp_fbx_geometry *geometry, const sp_fbx_record *shape, double weight,
                      sp_fbx_array percents)
{
    sp_fbx_array vertices = sp_fbx_child_numbers(shape, "Indexes");
    sp_fbx_array offsets = sp_fbx_child_numbers(shape, "Vertices");
    sp_fbx_array normals = sp_fbx_child_numbers(shape, "Normals");
    if (weight == 0)
        return;
    if (!geometry->normal_offsets)
        geometry->normal_offsets = SP_NEW(geometry->arena, sp_dvec3, geometry->vertex_count);
    for (size_t i = 0; i < offsets.count / 3; i++) {
        uint32_t vertex = sp_fbx_index(vertices, i, geometry->vertex_count);
        double share = i < percents.count ? weight * percents.items[i] / 100 : weight;
        if (vertex == SP_NONE)
            continue;
        geometry->positions[vertex] = sp_dv3_add_scaled(geometry->positions[vertex],
                                                        sp_dv3_load(offsets.items + 3 * i), share);
        if (i < normals.count / 3)
            geometry->normal_offsets[vertex] = sp_dv3_add_scaled(
                geometry->normal_offsets[vertex], sp_dv3_load(normals.items + 3 * i), share);
    }
}

typedef struct shape_key {
    const sp_fbx_record *shape; /* NULL for the bare mesh */
    double percent;
} shape_key;

static void apply_channel(const sp_fbx *fbx, sp_fbx_geometry *geometry,
                          const sp_fbx_object *channel)
{
    double percent =
        sp_fbx_number(channel, "DeformPercent",
                      sp_fbx_first_number(sp_fbx_child(channel->record, "DeformPercent"), 0));
    sp_fbx_array full = sp_fbx_child_numbers(channel->record, "FullWeights");
    sp_fbx_array percents = {0};
    if (sp_fbx_is_from_blender(fbx)) {
        percents = full; /* Blender keeps a shape's vertex group there */
        full.count = 0;
    }

    /* The keys stay in order as each is inserted. */
    shape_key *keys = SP_NEW(geometry->arena, shape_key, channel->links.count + 1);
    size_t count = 1;
    for (size_t i = 0; i < channel->links.count; i++) {
        const sp_fbx_object *shape = channel->links.items[i].object;
        if (!sp_fbx_is(shape->type, "Shape"))
            continue;
        shape_key key = {shape->record, count <= full.count ? full.items[count - 1] : 100};
        size_t at = count++;
        for (; at > 0 && keys[at - 1].percent > key.percent; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
    size_t low = 0;
    while (low + 2 < count && keys[low + 1].percent <= percent)
        low++;
    if (count < 2 || keys[low].percent == keys[low + 1].percent)
        return;
    double along = (percent - keys[low].percent) / (keys[low + 1].percent - keys[low].percent);
    add_shape(geometry, keys[low].shape, keys[low].shape ? 1 - along : 0, percents);
    add_shape(geometry, keys[low + 1].shape, keys[low + 1].shape ? along : 0, percents);
}

void sp_fbx_apply_blend_shapes(sp_fbx *fbx, const sp_fbx_object *model, sp_fbx_geometry *geometry)
{
    const sp_fbx_object *object = geometry->object;
    for (size_t i = 0; i < object->links.count; i++) {
        const sp_fbx_object *deformer = object->links.items[i].object;
        if (!sp_fbx_is(deformer->type, "BlendShape"))
            continue;
        fbx->importer->losses.animation = true;
        for (size_t k = 0; k < deformer->links.count; k++)
            apply_channel(fbx, geometry, deformer->links.items[k].object);
    }
    /* Up to version 7.1 a shape is inside the mesh, and its weight is a property of its name. */
    SP_FBX_EACH (shape, object->record, "Shape") {
        const char *name = sp_scan_copy(geometry->arena, sp_fbx_string(shape, 0));
        double percent = sp_fbx_number(object, name, sp_fbx_number(model, name, 0));
        fbx->importer->losses.animation = true;
        add_shape(geometry, shape, percent / 100, (sp_fbx_array){0});
    }
}
