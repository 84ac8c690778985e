/* The properties of FBX objects, and the custom ones among them.
 *
 *     P: name, type, label, flags, values...     from version 7
 *     Property: name, type, flags, values...     before */
#include "tools/scenec/import/fbx/fbx.h"

#include <math.h>
#include <string.h>

/* Of two with one name, the later holds. */
static const sp_fbx_record *find_in(const sp_fbx_record *properties, const char *name)
{
    ptrdiff_t length = (ptrdiff_t)strlen(name);
    const sp_fbx_record *found = NULL;
    for (const sp_fbx_record *at = properties ? properties->children : NULL; at; at = at->next)
        if (at->string_count > 0 && at->strings->end - at->strings->at == length &&
            sp_scan_is(*at->strings, name))
            found = at;
    return found;
}

const sp_fbx_record *sp_fbx_own_property(const sp_fbx_object *object, const char *name)
{
    return object ? find_in(object->properties, name) : NULL;
}

const sp_fbx_record *sp_fbx_property(const sp_fbx_object *object, const char *name)
{
    const sp_fbx_record *own = sp_fbx_own_property(object, name);
    return own || !object ? own : find_in(object->defaults, name);
}

double sp_fbx_number(const sp_fbx_object *object, const char *name, double otherwise)
{
    return sp_fbx_first_number(sp_fbx_property(object, name), otherwise);
}

bool sp_fbx_vector(const sp_fbx_object *object, const char *name, double otherwise,
                   double vector[3])
{
    const sp_fbx_record *property = sp_fbx_property(object, name);
    bool is_given = property && property->numbers.count >= 3;
    for (int i = 0; i < 3; i++)
        vector[i] = is_given ? property->numbers.items[i] : otherwise;
    return is_given;
}

static size_t flags_index(const sp_fbx_record *property)
{
    return property && sp_fbx_is(property->name, "Property") ? 2 : 3;
}

sp_scan sp_fbx_property_string(const sp_fbx_record *property)
{
    return sp_fbx_string(property, flags_index(property) + 1);
}

/* ---- Custom properties ---- */

/* Exporters flag some of their own bookkeeping as the user's. */
static bool is_custom(const sp_fbx_record *property)
{
    sp_scan flags = sp_fbx_string(property, flags_index(property));
    sp_scan name = sp_fbx_string(property, 0);
    return memchr(flags.at, 'U', (size_t)(flags.end - flags.at)) &&
           !SP_SCAN_IS_ANY(name, "currentUVSet", "filmboxTypeID", "lockInfluenceWeights",
                           "MaxHandle", "IsNull", "Ambient", "Diffuse", "Emissive", "Opacity") &&
           !sp_scan_take(&name, "mr displacement") && !sp_scan_take(&name, "Maya|") &&
           !sp_scan_take(&name, "3dsMax|");
}

/* 3ds Max keeps its user properties as one text, with a `name = value` or a bare name a line. */
static void add_max_user_text(sp_arena *arena, sp_scan text, sp_fbx_property_list *list)
{
    while (!sp_scan_is_empty(text)) {
        sp_scan line = sp_scan_trim(sp_scan_line(&text));
        const char *equals = memchr(line.at, '=', (size_t)(line.end - line.at));
        sp_scan name = sp_scan_trim((sp_scan){line.at, equals ? equals : line.end});
        sp_scan value = equals ? sp_scan_trim((sp_scan){equals + 1, line.end}) : sp_scan_of("true");
        sp_source_property property = {.name = sp_scan_copy(arena, name), .text = ""};
        if (SP_SCAN_IS_ANY(value, "true", "false")) {
            property.type = SP_DISK_PROPERTY_BOOLEAN;
            property.number = sp_scan_is(value, "true");
        } else if (sp_scan_number(value, &property.number) && isfinite(property.number)) {
            property.type = SP_DISK_PROPERTY_NUMBER;
        } else {
            property.type = SP_DISK_PROPERTY_STRING;
            property.number = 0;
            property.text = sp_scan_copy(arena, value);
        }
        if (!sp_scan_is_empty(name))
            *SP_PUSH(arena, *list) = property;
    }
}

/* False if it has no value that a pack can hold. A single number may be followed by its limits. */
static bool read_value(sp_fbx *fbx, const sp_fbx_record *from, sp_source_property *property)
{
    sp_scan type = sp_fbx_string(from, 1);
    const double *numbers = from->numbers.items;
    if (from->numbers.count == 0) {
        property->type = SP_DISK_PROPERTY_STRING;
        property->text = sp_fbx_text(fbx, sp_fbx_property_string(from));
        return from->string_count > flags_index(from) + 1;
    }
    if (from->numbers.count >= 3 &&
        (sp_scan_take(&type, "Vector") || sp_scan_take(&type, "Color"))) {
        property->type = SP_DISK_PROPERTY_JSON;
        property->text = sp_arena_format(fbx->arena, "[%.9g,%.9g,%.9g]", sp_as_typed(numbers[0]),
                                         sp_as_typed(numbers[1]), sp_as_typed(numbers[2]));
        return isfinite(numbers[0] + numbers[1] + numbers[2]);
    }
    bool is_boolean = sp_scan_is(type, "bool");
    property->type = is_boolean ? SP_DISK_PROPERTY_BOOLEAN : SP_DISK_PROPERTY_NUMBER;
    property->number = is_boolean ? numbers[0] != 0 : sp_as_typed(numbers[0]);
    return isfinite(numbers[0]);
}

sp_fbx_property_list sp_fbx_custom_properties(sp_fbx *fbx, const sp_fbx_object *object)
{
    sp_fbx_property_list list = {0};
    for (const sp_fbx_record *at = object->properties ? object->properties->children : NULL; at;
         at = at->next) {
        sp_source_property property = {.text = ""};
        if (!is_custom(at) || !read_value(fbx, at, &property))
            continue;
        property.name = sp_fbx_text(fbx, sp_fbx_string(at, 0));
        if (strcmp(property.name, "UDP3DSMAX") == 0)
            add_max_user_text(fbx->arena, sp_scan_of(property.text), &list);
        else
            *SP_PUSH(fbx->arena, list) = property;
    }
    return list;
}
