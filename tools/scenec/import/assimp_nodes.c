/* Copies Assimp's node tree and the custom properties on it. */
#include "tools/scenec/import/assimp.h"
#include "tools/scenec/import/files.h"
#include "tools/scenec/import/scan.h"

typedef SP_LIST(sp_source_property) property_list;

sp_matrix sp_assimp_matrix(const struct aiMatrix4x4 *from)
{
    return (sp_matrix){{{from->a1, from->a2, from->a3, from->a4},
                        {from->b1, from->b2, from->b3, from->b4},
                        {from->c1, from->c2, from->c3, from->c4}}};
}

/* ---- Properties ---- */

/* False if the entry is not a number or a boolean. */
static bool read_number(const struct aiMetadataEntry *entry, double *number)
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
        *number = sp_as_typed(*(const float *)entry->mData);
    else if (entry->mType == AI_DOUBLE)
        *number = *(const double *)entry->mData;
    else
        return false;
    return isfinite(*number);
}

static void add_property(sp_importer *importer, const char *name,
                         const struct aiMetadataEntry *entry, property_list *list)
{
    sp_arena *arena = &importer->build->arena;
    sp_source_property property = {.name = name, .text = ""};
    if (entry->mType == AI_AISTRING) {
        property.type = SP_DISK_PROPERTY_STRING;
        property.text = sp_assimp_string(importer, entry->mData);
    } else if (entry->mType == AI_AIVECTOR3D) {
        sp_vec3 v = sp_assimp_vector(*(const struct aiVector3D *)entry->mData);
        if (!sp_v3_finite(v))
            return;
        property.type = SP_DISK_PROPERTY_JSON;
        property.text = sp_arena_format(arena, "[%.9g,%.9g,%.9g]", sp_as_typed(v.x),
                                        sp_as_typed(v.y), sp_as_typed(v.z));
    } else if (read_number(entry, &property.number)) {
        property.type =
            entry->mType == AI_BOOL ? SP_DISK_PROPERTY_BOOLEAN : SP_DISK_PROPERTY_NUMBER;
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
        if (data->mValues[i].mData && !sp_text_starts_with(data->mKeys[i].data, "Collada_"))
            add_property(importer, sp_assimp_string(importer, &data->mKeys[i]), &data->mValues[i],
                         &list);
    node->properties = list.items;
    node->property_count = (uint32_t)list.count;
}

/* ---- The tree ---- */

typedef struct visit {
    const struct aiNode *node;
    uint32_t parent;
    sp_matrix local; /* within its parent */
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

/* Assimp puts one root over all the file's top nodes. */
static bool is_bare_root(const struct aiNode *node)
{
    return !node->mParent && node->mNumMeshes == 0 && node->mNumChildren > 0;
}

sp_result sp_assimp_nodes(sp_importer *importer, const struct aiScene *from)
{
    sp_arena *arena = &importer->build->arena;
    SP_LIST(visit) stack = {0};
    *SP_PUSH(arena, stack) = (visit){from->mRootNode, SP_NONE, sp_matrix_identity()};
    while (stack.count > 0) {
        SP_TRY(sp_room_for_nodes(importer, 1));
        visit next = stack.items[--stack.count];
        uint32_t index = is_bare_root(next.node) ? SP_NONE : copy_node(importer, from, &next);
        for (unsigned i = next.node->mNumChildren; i-- > 0;) {
            const struct aiNode *child = next.node->mChildren[i];
            *SP_PUSH(arena, stack) =
                (visit){child, index, sp_assimp_matrix(&child->mTransformation)};
        }
    }
    return SP_DONE;
}
