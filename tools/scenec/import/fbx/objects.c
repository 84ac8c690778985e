/* Finds an FBX file's objects and the connections between them.
 *
 * From version 7 an object is known by a number, and before that by its class and name. */
#include "tools/scenec/import/fbx/fbx.h"

#include <inttypes.h>
#include <string.h>

char *sp_fbx_text(sp_fbx *fbx, sp_scan string)
{
    return sp_utf8_name(fbx->arena, sp_scan_copy(fbx->arena, string));
}

bool sp_fbx_is_class(const sp_fbx_object *object, const char *name)
{
    return sp_fbx_is(object->record->name, name);
}

sp_fbx_object *sp_fbx_linked(const sp_fbx_object *object, const char *class_name)
{
    for (size_t i = 0; i < object->links.count; i++)
        if (sp_fbx_is_class(object->links.items[i].object, class_name))
            return object->links.items[i].object;
    return NULL;
}

const sp_fbx_object *sp_fbx_attribute(const sp_fbx_object *model, const char *type)
{
    for (size_t i = 0; i < model->links.count; i++) {
        const sp_fbx_object *linked = model->links.items[i].object;
        if (sp_fbx_is(linked->type, type) && !sp_fbx_is_class(linked, "Model"))
            return linked;
    }
    bool is_own = strcmp(type, "Mesh") == 0 ? sp_fbx_child(model->record, "Vertices") != NULL
                                            : sp_fbx_is(model->type, type);
    return is_own && model->record->numbers.count == 0 ? model : NULL;
}

/* ---- Names and ids ---- */

/* Text has "Class::name", and binary has the name, the bytes 0 and 1, and the class. */
static const char *name_without_class(sp_fbx *fbx, sp_scan string)
{
    const char *name = sp_fbx_text(fbx, string);
    const char *colons = strstr(name, "::");
    bool is_binary = memchr(string.at, 0, (size_t)(string.end - string.at)) != NULL;
    return colons && !is_binary ? colons + 2 : name;
}

static const char *key_of_name(sp_fbx *fbx, sp_scan name)
{
    char *key = SP_NEW(fbx->arena, char, (size_t)(name.end - name.at) + 1);
    for (char *out = key; name.at < name.end; name.at++)
        if (*name.at)
            *out++ = *name.at;
    return key;
}

static const char *key_of_id(sp_fbx *fbx, int64_t id)
{
    return sp_arena_format(fbx->arena, "%" PRId64, id);
}

static sp_fbx_object *object_at(const sp_fbx *fbx, const char *key)
{
    uint32_t index = sp_string_map_get(&fbx->ids, key);
    return index == SP_NONE ? NULL : fbx->objects.items[index];
}

sp_fbx_object *sp_fbx_object_named(sp_fbx *fbx, sp_scan name)
{
    return object_at(fbx, key_of_name(fbx, name));
}

/* ---- Objects ---- */

static const sp_fbx_record *properties_in(const sp_fbx_record *record)
{
    const sp_fbx_record *properties = sp_fbx_child(record, "Properties70");
    return properties ? properties : sp_fbx_child(record, "Properties60");
}

sp_fbx_object *sp_fbx_add_object(sp_fbx *fbx, const sp_fbx_record *record)
{
    sp_fbx_object *object = SP_NEW(fbx->arena, sp_fbx_object, 1);
    *object = (sp_fbx_object){.record = record,
                              .name = name_without_class(fbx, sp_fbx_string(record, 0)),
                              .type = sp_fbx_string(record, 1),
                              .properties = properties_in(record),
                              .node = SP_NONE};
    const char *key = record->numbers.count > 0 ? key_of_id(fbx, record->ids[0])
                                                : key_of_name(fbx, sp_fbx_string(record, 0));
    if (!object_at(fbx, key))
        sp_string_map_set(fbx->arena, &fbx->ids, key, (uint32_t)fbx->objects.count);
    *SP_PUSH(fbx->arena, fbx->objects) = object;
    return object;
}

/* A file has one template for a class. That of node attributes is of no use, since it suits only
 * one of their types: a light would get the colour of a camera's icon. */
static void find_defaults(sp_fbx *fbx)
{
    static const char *const classes[] = {"Model", "Material", "Texture"};
    for (size_t i = 0; i < SP_LENGTH(classes); i++) {
        const sp_fbx_record *defaults = NULL;
        SP_FBX_EACH (type, sp_fbx_child(fbx->root, "Definitions"), "ObjectType")
            if (sp_fbx_is(sp_fbx_string(type, 0), classes[i]))
                defaults = properties_in(sp_fbx_child(type, "PropertyTemplate"));
        for (size_t at = 0; at < fbx->objects.count; at++)
            if (sp_fbx_is_class(fbx->objects.items[at], classes[i]))
                fbx->objects.items[at]->defaults = defaults;
    }
}

/* ---- Connections ---- */

void sp_fbx_connect(sp_fbx *fbx, sp_fbx_object *from, sp_fbx_object *to, sp_scan property)
{
    if (!from || !to)
        return;
    if (sp_fbx_is_class(from, "Model") && sp_scan_is_empty(property)) {
        if (sp_fbx_is_class(to, "Model") && !from->parent)
            from->parent = to;
        else if (sp_fbx_is(to->type, "DisplayLayer"))
            from->is_on_hidden_layer = sp_fbx_number(to, "Show", 1) == 0;
    }
    from->user_count++;
    *SP_PUSH(fbx->arena, to->links) = (sp_fbx_link){from, property};
}

/* "OO" joins an object to an object, and "OP" to a property of one. */
static void read_connection(sp_fbx *fbx, const sp_fbx_record *record)
{
    sp_scan kind = sp_fbx_string(record, 0);
    if (!sp_fbx_is(kind, "OO") && !sp_fbx_is(kind, "OP"))
        return;
    if (record->numbers.count >= 2)
        sp_fbx_connect(fbx, object_at(fbx, key_of_id(fbx, record->ids[0])),
                       object_at(fbx, key_of_id(fbx, record->ids[1])), sp_fbx_string(record, 1));
    else
        sp_fbx_connect(fbx, sp_fbx_object_named(fbx, sp_fbx_string(record, 1)),
                       sp_fbx_object_named(fbx, sp_fbx_string(record, 2)),
                       sp_fbx_string(record, 3));
}

sp_result sp_fbx_read_objects(sp_fbx *fbx)
{
    const sp_fbx_record *objects = sp_fbx_child(fbx->root, "Objects");
    const sp_fbx_record *connections = sp_fbx_child(fbx->root, "Connections");
    /* Text has no mark at its end, so a cut between two sections shows only by what is missing. */
    if (fbx->is_text && (!objects || (!connections && sp_fbx_child(objects, "Model"))))
        return sp_fail(fbx->importer->build, SP_BAD_INPUT, "cut-short",
                       "it ends before its %s; copy or export it again",
                       objects ? "connections" : "objects");
    for (const sp_fbx_record *record = objects ? objects->children : NULL; record;
         record = record->next)
        sp_fbx_add_object(fbx, record);
    find_defaults(fbx);
    for (const sp_fbx_record *record = connections ? connections->children : NULL; record;
         record = record->next)
        read_connection(fbx, record);
    return SP_DONE;
}
