/* Presents an FBX file before version 6 as the objects and properties of a later one.
 *
 * There a model holds its materials and skin weights, and names its children. Its settings are
 * plain records, and its transform is the default value of its animation channels. */
#include "tools/scenec/import/fbx/fbx.h"

#include <string.h>

typedef struct legacy_name {
    const char *then, *now;
} legacy_name;

static const legacy_name settings[] = {{"Diffuse", "DiffuseColor"},
                                       {"Emissive", "EmissiveColor"},
                                       {"Specular", "SpecularColor"},
                                       {"Shininess", "Shininess"},
                                       {"Alpha", "Opacity"},
                                       {"LightType", "LightType"},
                                       {"CastLight", "CastLight"},
                                       {"Color", "Color"},
                                       {"Intensity", "Intensity"},
                                       {"ConeAngle", "OuterAngle"},
                                       {"NearPlane", "NearPlane"},
                                       {"FarPlane", "FarPlane"},
                                       {"Aperture", "FieldOfView"},
                                       {"FocalLength", "FocalLength"},
                                       {"ApertureMode", "ApertureMode"},
                                       {"AspectW", "AspectWidth"},
                                       {"AspectH", "AspectHeight"}};

static const legacy_name transform_channels[] = {
    {"T", "Lcl Translation"}, {"R", "Lcl Rotation"}, {"S", "Lcl Scaling"}};

/* It goes first in the list, so one of that name that is there already still holds. */
static void add_property(sp_fbx *fbx, sp_fbx_object *object, sp_scan name, sp_fbx_array numbers)
{
    sp_fbx_record *records = SP_NEW(fbx->arena, sp_fbx_record, 2);
    records[0].children = &records[1];
    records[1] = (sp_fbx_record){.name = sp_scan_of("P"),
                                 .numbers = numbers,
                                 .strings = sp_arena_copy(fbx->arena, &name, 1, sizeof name),
                                 .string_count = 1,
                                 .next = object->properties ? object->properties->children : NULL};
    object->properties = records;
}

static sp_fbx_object *add_object(sp_fbx *fbx, const sp_fbx_record *record)
{
    sp_fbx_object *object = sp_fbx_add_object(fbx, record);
    object->type = sp_fbx_child_string(record, "Type");
    for (size_t i = 0; i < SP_LENGTH(settings); i++) {
        sp_fbx_array numbers = sp_fbx_child_numbers(record, settings[i].then);
        if (numbers.count > 0)
            add_property(fbx, object, sp_scan_of(settings[i].now), numbers);
    }
    return object;
}

static const sp_fbx_record *channel_named(const sp_fbx_record *parent, const char *name)
{
    SP_FBX_EACH (channel, parent, "Channel")
        if (sp_fbx_is(sp_fbx_string(channel, 0), name))
            return channel;
    return NULL;
}

/* `holder` is the model's own record, or its record in a take. */
static void read_channels(sp_fbx *fbx, sp_fbx_object *model, const sp_fbx_record *holder)
{
    const sp_fbx_record *transform = channel_named(holder, "Transform");
    for (size_t i = 0; i < SP_LENGTH(transform_channels); i++) {
        const sp_fbx_record *vector = channel_named(transform, transform_channels[i].then);
        double *parts = SP_NEW(fbx->arena, double, 3);
        for (int axis = 0; axis < 3; axis++) {
            const sp_fbx_record *part = channel_named(vector, (char[]){"XYZ"[axis], 0});
            parts[axis] = sp_fbx_first_number(sp_fbx_child(part, "Default"),
                                              *transform_channels[i].then == 'S');
        }
        if (vector)
            add_property(fbx, model, sp_scan_of(transform_channels[i].now),
                         (sp_fbx_array){parts, 3});
    }
    /* The others are visibility, and the weights of shapes, as in "Smile (Shape)". */
    SP_FBX_EACH (channel, holder, "Channel") {
        const char *name = sp_scan_copy(fbx->arena, sp_fbx_string(channel, 0));
        const char *suffix = strstr(name, " (Shape)");
        if (suffix || strcmp(name, "Visibility") == 0)
            add_property(fbx, model, suffix ? (sp_scan){name, suffix} : sp_scan_of(name),
                         sp_fbx_child_numbers(channel, "Default"));
    }
}

static void link_contents(sp_fbx *fbx, sp_fbx_object *model)
{
    const sp_scan none = sp_scan_of("");
    const sp_fbx_record *children = sp_fbx_child(model->record, "Children");
    for (size_t i = 0; children && i < children->string_count; i++)
        sp_fbx_connect(fbx, sp_fbx_object_named(fbx, children->strings[i]), model, none);
    SP_FBX_EACH (material, model->record, "Material")
        sp_fbx_connect(fbx, add_object(fbx, material), model, none);

    sp_fbx_object *skin = NULL;
    SP_FBX_EACH (link, model->record, "Link") {
        if (!skin) {
            skin = add_object(fbx, link);
            skin->type = sp_scan_of("Skin");
            sp_fbx_connect(fbx, skin, model, none);
        }
        sp_fbx_object *cluster = add_object(fbx, link);
        sp_fbx_connect(fbx, sp_fbx_object_named(fbx, sp_fbx_string(link, 0)), cluster, none);
        sp_fbx_connect(fbx, cluster, skin, none);
    }
}

void sp_fbx_read_legacy_objects(sp_fbx *fbx)
{
    SP_FBX_EACH (record, fbx->root, "Model")
        read_channels(fbx, add_object(fbx, record), record);
    size_t model_count = fbx->objects.count;
    SP_FBX_EACH (record, sp_fbx_child(sp_fbx_child(fbx->root, "Takes"), "Take"), "Model") {
        sp_fbx_object *model = sp_fbx_object_named(fbx, sp_fbx_string(record, 0));
        if (model)
            read_channels(fbx, model, record);
    }
    for (size_t i = 0; i < model_count; i++)
        link_contents(fbx, fbx->objects.items[i]);
    if (sp_fbx_child(sp_fbx_child(sp_fbx_child(fbx->root, "Media"), "Video"), "Video"))
        sp_warn(fbx->importer->build, "dropped-texture",
                "textures are left out of an FBX before version 6; export it as a newer one");
}
