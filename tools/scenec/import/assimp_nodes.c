/* Copies Assimp's node tree and the custom properties on it.
 *
 * Assimp spells out an FBX node's pivots as a chain of helper nodes. They are multiplied back into
 * the node below them, so that the tree is the one that the artist made. */
#include "tools/scenec/import/assimp.h"
#include "tools/scenec/import/files.h"
#include "tools/scenec/import/scan.h"

#include <stdio.h>
#include <stdlib.h>

typedef SP_LIST(sp_source_property) property_list;

sp_matrix sp_assimp_matrix(const struct aiMatrix4x4 *from)
{
    return (sp_matrix){{{from->a1, from->a2, from->a3, from->a4},
                        {from->b1, from->b2, from->b3, from->b4},
                        {from->c1, from->c2, from->c3, from->c4}}};
}

/* ---- Properties ---- */

/* The number that was typed, such as 0.1, and not the float nearest to it. */
static double as_typed(float value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.7g", (double)value);
    return strtof(digits, NULL) == value ? strtod(digits, NULL) : value;
}

bool sp_assimp_number(const struct aiMetadataEntry *entry, double *number)
{
    if (!entry->mData)
        return false;
    if (entry->mType == AI_BOOL)
        *number = *(const bool *)entry->mData;
    else if (entry->mType == AI_INT32)
        *number = *(const int32_t *)entry->mData;
    else if (entry->mType == AI_UINT64)
        *number = (double)*(const uint64_t *)entry->mData;
    else if (entry->mType == AI_FLOAT)
        *number = as_typed(*(const float *)entry->mData);
    else if (entry->mType == AI_DOUBLE)
        *number = *(const double *)entry->mData;
    else
        return false;
    return isfinite(*number);
}

/* Assimp mixes the exporters' own bookkeeping with the artist's properties. */
static bool is_bookkeeping(const char *key)
{
    /* clang-format off */
    static const char *const prefixes[] = {
        "AspectH", "AspectW", "BackgroundMode", "Collada_", "DefaultAttributeIndex",
        "ForegroundTransparent", "GeometricRotation", "GeometricScaling", "GeometricTranslation",
        "InheritType", "IsNull", "Lcl ", "MaxHandle", "PostRotation", "PreRotation",
        "PreferedAngle", "QuaternionInterpolate", "ResolutionMode", "RotationActive",
        "RotationMax", "RotationMin", "RotationOffset", "RotationOrder", "RotationPivot",
        "ScalingMax", "ScalingMin", "ScalingOffset", "ScalingPivot", "TranslationMax",
        "TranslationMin", "UDP3DSMAX", "ViewFrustum", "currentUVSet", "filmboxTypeID",
        "lockInfluenceWeights", "mr displacement"};
    /* clang-format on */
    for (size_t i = 0; i < SP_LENGTH(prefixes); i++)
        if (strncmp(key, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* 3ds Max keeps its user properties as one text, with a `name = value` or a bare name a line. */
static void add_user_text(sp_arena *arena, char *lines, property_list *list)
{
    /* A text FBX spells the line ends out. */
    for (char *at = strstr(lines, "&cr;&lf;"); at; at = strstr(at, "&cr;&lf;"))
        memset(at, '\n', strlen("&cr;&lf;"));
    sp_scan text = sp_scan_of(lines);
    while (!sp_scan_is_empty(text)) {
        sp_scan line = sp_scan_trim(sp_scan_line(&text));
        const char *equals = memchr(line.at, '=', (size_t)(line.end - line.at));
        sp_scan name = sp_scan_trim((sp_scan){line.at, equals ? equals : line.end});
        sp_scan value = equals ? sp_scan_trim((sp_scan){equals + 1, line.end}) : sp_scan_of("true");
        sp_source_property property = {.name = sp_scan_copy(arena, name), .text = ""};
        if (sp_scan_is(value, "true") || sp_scan_is(value, "false")) {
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

static void add_property(sp_importer *importer, const char *name,
                         const struct aiMetadataEntry *entry, property_list *list)
{
    sp_arena *arena = &importer->build->arena;
    sp_source_property property = {.name = name, .text = ""};
    if (entry->mType == AI_AISTRING) {
        property.type = SP_DISK_PROPERTY_STRING;
        property.text = sp_assimp_string(importer, entry->mData);
        if (strcmp(name, "UserProperties") == 0) {
            add_user_text(arena, sp_utf8_name(arena, property.text), list);
            return;
        }
    } else if (entry->mType == AI_AIVECTOR3D) {
        sp_vec3 v = sp_assimp_vector(*(const struct aiVector3D *)entry->mData);
        if (!sp_v3_finite(v))
            return;
        property.type = SP_DISK_PROPERTY_JSON;
        property.text =
            sp_arena_format(arena, "[%.9g,%.9g,%.9g]", as_typed(v.x), as_typed(v.y), as_typed(v.z));
    } else if (sp_assimp_number(entry, &property.number)) {
        property.type =
            entry->mType == AI_BOOL ? SP_DISK_PROPERTY_BOOLEAN : SP_DISK_PROPERTY_NUMBER;
        if (entry->mType == AI_BOOL && strcmp(name, "Show") == 0) { /* FBX's mark for hiding */
            if (property.number != 0)
                return;
            property.name = "draw";
        }
    } else {
        return;
    }
    *SP_PUSH(arena, *list) = property;
}

static void copy_properties(sp_importer *importer, const struct aiMetadata *data,
                            sp_source_node *node)
{
    property_list list = {0};
    for (unsigned i = 0; data && i < data->mNumProperties; i++)
        if (data->mValues[i].mData && !is_bookkeeping(data->mKeys[i].data))
            add_property(importer, sp_assimp_string(importer, &data->mKeys[i]), &data->mValues[i],
                         &list);
    node->properties = list.items;
    node->property_count = (uint32_t)list.count;
}

/* ---- The tree ---- */

typedef struct visit {
    const struct aiNode *node;
    uint32_t parent;
    sp_matrix local; /* with those of the helpers above it */
} visit;

static uint32_t copy_node(sp_importer *importer, const struct aiScene *from, const visit *next)
{
    /* Assimp's own names for nodes are in angle brackets, or empty. */
    const char *name = sp_assimp_string(importer, &next->node->mName);
    bool invented = !*name || (*name == '<' && name[strlen(name) - 1] == '>');
    uint32_t index = sp_add_node(importer, invented ? sp_model_stem(importer) : name, next->parent);
    sp_source_node *node = &importer->scene.nodes.items[index];
    node->local = next->local;
    node->parts = SP_NEW(&importer->build->arena, sp_source_part, next->node->mNumMeshes);
    for (unsigned i = 0; i < next->node->mNumMeshes; i++)
        if (next->node->mMeshes[i] < from->mNumMeshes)
            node->parts[node->part_count++] = sp_source_default_part(next->node->mMeshes[i]);
    copy_properties(importer, next->node->mMetaData, node);
    return index;
}

static bool is_helper(const struct aiNode *node)
{
    return node->mNumMeshes == 0 &&
           (node->mParent ? strstr(node->mName.data, "_$AssimpFbx$_") != NULL
                          : node->mNumChildren > 0);
}

sp_result sp_assimp_nodes(sp_importer *importer, const struct aiScene *from)
{
    sp_arena *arena = &importer->build->arena;
    SP_LIST(visit) stack = {0};
    *SP_PUSH(arena, stack) = (visit){from->mRootNode, SP_NONE, sp_matrix_identity()};
    while (stack.count > 0) {
        SP_TRY(sp_room_for_nodes(importer, 1));
        visit next = stack.items[--stack.count];
        if (!is_helper(next.node)) {
            next.parent = copy_node(importer, from, &next);
            next.local = sp_matrix_identity();
        }
        for (unsigned i = next.node->mNumChildren; i-- > 0;) {
            const struct aiNode *child = next.node->mChildren[i];
            sp_matrix own = sp_assimp_matrix(&child->mTransformation);
            *SP_PUSH(arena, stack) =
                (visit){child, next.parent, sp_matrix_multiply(&next.local, &own)};
        }
    }
    return SP_DONE;
}
