/* Writes the GLB that Assimp reads: a mesh for each primitive, named for its number in the scene,
 * with packed float attributes and indices that are known to be in range. */
#include "tools/scenec/import/gltf.h"

#include <string.h>

enum { MODE_POINTS, MODE_LINES, MODE_TRIANGLES = 4, MODE_FAN = 6 };

/* POSITION comes first, since the others are held to its count. */
static const struct attribute {
    const char *name;
    uint32_t width; /* 0 for a colour, which has 3 or 4 */
} attributes[] = {{"POSITION", 3},   {"NORMAL", 3},     {"TANGENT", 4},
                  {"TEXCOORD_0", 2}, {"TEXCOORD_1", 2}, {"COLOR_0", 0}};

static const char *comma(const sp_text *list)
{
    return list->count > 0 ? "," : "";
}

static void pad_to_word(sp_arena *arena, sp_text *text)
{
    sp_text_add(arena, text, "   ", (4 - text->count % 4) % 4);
}

static uint32_t put_view(sp_gltf *gltf, const void *data, size_t size)
{
    sp_gltf_output *out = &gltf->output;
    sp_text_format(gltf->arena, &out->views,
                   "%s{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu}", comma(&out->views),
                   out->binary.count, size);
    if (out->binary.count + size > SP_IMPORT_MAX_FILE_SIZE)
        sp_gltf_fail(gltf, "import-limit", "its meshes unpack to more than %zu MB; split it",
                     SP_IMPORT_MAX_FILE_SIZE >> 20);
    else if (size > 0)
        sp_text_add(gltf->arena, &out->binary, data, size);
    pad_to_word(gltf->arena, &out->binary);
    return out->view_count++;
}

/* `words` is NULL for an accessor that Draco fills. */
static uint32_t put_accessor(sp_gltf *gltf, uint32_t type, uint32_t width, uint32_t count,
                             const void *words)
{
    static const char *const shapes[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    sp_gltf_output *out = &gltf->output;
    sp_text_format(gltf->arena, &out->accessors,
                   "%s{\"componentType\":%u,\"type\":\"%s\",\"count\":%u", comma(&out->accessors),
                   type, shapes[width - 1], count);
    if (words)
        sp_text_format(gltf->arena, &out->accessors, ",\"bufferView\":%u",
                       put_view(gltf, words, sizeof(uint32_t) * width * count));
    sp_text_add(gltf->arena, &out->accessors, "}", 1);
    return out->accessor_count++;
}

/* Sets the accessor's `result` and `count`. */
static void put_attribute(sp_gltf *gltf, const struct attribute *attribute, sp_gltf_item *accessor,
                          bool in_draco)
{
    uint32_t width = attribute->width ? attribute->width : 3 + (sp_gltf_width(accessor) == 4);
    if (in_draco) {
        uint32_t type = sp_gltf_whole(gltf, accessor->json, "componentType", 0);
        if (type != SP_GLTF_FLOAT && attribute->width)
            sp_gltf_fail(gltf, "unknown-extension",
                         "%s is both quantised and Draco-compressed; export with only one of them",
                         attribute->name);
        accessor->count = sp_gltf_whole(gltf, accessor->json, "count", 0);
        accessor->result = put_accessor(gltf, type, width, accessor->count, NULL);
    } else if (!accessor->done || sp_gltf_width(accessor) != width) {
        const void *values = sp_gltf_read(gltf, accessor, width, &accessor->count);
        accessor->result = put_accessor(gltf, SP_GLTF_FLOAT, width, accessor->count, values);
    }
    accessor->done = !in_draco;
}

/* Adds the "attributes" member, and returns how many vertices there are. */
static uint32_t put_attributes(sp_gltf *gltf, const char *mesh_name, const cJSON *primitive,
                               const cJSON *draco, sp_text *json)
{
    sp_text plain = {0};
    sp_text packed = {0};
    uint32_t vertex_count = 0;
    for (size_t i = 0; i < SP_LENGTH(attributes); i++) {
        const char *name = attributes[i].name;
        sp_gltf_item *accessor =
            sp_gltf_link(gltf, sp_gltf_member(primitive, "attributes"), name, SP_GLTF_ACCESSORS);
        if (!accessor)
            continue;
        uint32_t draco_id = sp_gltf_whole(gltf, sp_gltf_member(draco, "attributes"), name, SP_NONE);
        put_attribute(gltf, &attributes[i], accessor, draco_id != SP_NONE);
        if (i == 0)
            vertex_count = accessor->count;
        if (accessor->count != vertex_count)
            sp_gltf_fail(gltf, "bad-model",
                         "mesh '%s' has %u of %s for %u positions; export the model again",
                         mesh_name, accessor->count, name, vertex_count);
        sp_text_format(gltf->arena, &plain, "%s\"%s\":%u", comma(&plain), name, accessor->result);
        if (draco_id != SP_NONE)
            sp_text_format(gltf->arena, &packed, "%s\"%s\":%u", comma(&packed), name, draco_id);
    }
    sp_text_format(gltf->arena, json, "\"attributes\":{%s}", sp_text_string(&plain));
    if (draco) {
        sp_bytes data = sp_gltf_view(gltf, sp_gltf_link(gltf, draco, "bufferView", SP_GLTF_VIEWS));
        sp_text_format(gltf->arena, json,
                       ",\"extensions\":{\"KHR_draco_mesh_compression\":"
                       "{\"bufferView\":%u,\"attributes\":{%s}}}",
                       put_view(gltf, data.data, data.size), sp_text_string(&packed));
        gltf->output.has_draco = true;
    }
    return vertex_count;
}

static uint32_t put_indices(sp_gltf *gltf, const char *mesh_name, const sp_gltf_item *accessor,
                            uint32_t vertex_count)
{
    uint32_t count;
    const uint32_t *indices = sp_gltf_read(gltf, accessor, 1, &count);
    for (uint32_t i = 0; i < count && gltf->result == SP_DONE; i++)
        if (indices[i] >= vertex_count)
            sp_gltf_fail(gltf, "bad-index",
                         "index %u of mesh '%s' is %u, but it has %u vertices; export the model "
                         "again",
                         i, mesh_name, indices[i], vertex_count);
    return put_accessor(gltf, SP_GLTF_UINT32, 1, count, indices);
}

/* False if it has no triangles. */
static bool put_primitive(sp_gltf *gltf, const char *mesh_name, const cJSON *primitive)
{
    const sp_gltf_item *positions =
        sp_gltf_link(gltf, sp_gltf_member(primitive, "attributes"), "POSITION", SP_GLTF_ACCESSORS);
    const sp_gltf_item *indices = sp_gltf_link(gltf, primitive, "indices", SP_GLTF_ACCESSORS);
    if (!positions)
        return false;
    uint32_t corner_count = sp_gltf_whole(gltf, (indices ? indices : positions)->json, "count", 0);
    uint32_t mode = sp_gltf_whole(gltf, primitive, "mode", MODE_TRIANGLES);
    if (mode > MODE_FAN || (mode == MODE_TRIANGLES && corner_count % 3 != 0))
        sp_gltf_fail(gltf, "bad-model",
                     "mesh '%s' has %u corners in mode %u, which makes no whole triangles; export "
                     "the model again",
                     mesh_name, corner_count, mode);
    if (mode < MODE_TRIANGLES || corner_count < 3) {
        gltf->importer->losses.lines_and_points += corner_count >> (mode == MODE_LINES);
        return false;
    }
    gltf->importer->losses.animation |= sp_gltf_member(primitive, "targets") != NULL;

    uint32_t material =
        sp_gltf_material(gltf, sp_gltf_link(gltf, primitive, "material", SP_GLTF_MATERIALS));
    const cJSON *draco = sp_gltf_extension(primitive, "KHR_draco_mesh_compression");
    sp_text *json = &gltf->output.meshes;
    sp_text_format(gltf->arena, json, "%s{\"name\":\"%u\",\"primitives\":[{\"mode\":%u,",
                   comma(json), sp_add_empty_mesh(gltf->importer, material), mode);
    uint32_t vertex_count = put_attributes(gltf, mesh_name, primitive, draco, json);
    /* Assimp 5.2 loses the indices that it decodes from Draco if they have 32 bits. */
    uint32_t draco_type = vertex_count <= UINT16_MAX + 1 ? SP_GLTF_UINT16 : SP_GLTF_UINT32;
    if (indices)
        sp_text_format(gltf->arena, json, ",\"indices\":%u",
                       draco ? put_accessor(gltf, draco_type, 1, corner_count, NULL)
                             : put_indices(gltf, mesh_name, indices, vertex_count));
    sp_text_add(gltf->arena, json, "}]}", 3);
    return true;
}

void sp_gltf_mesh(sp_gltf *gltf, sp_gltf_item *mesh)
{
    if (mesh->done)
        return;
    mesh->done = true;
    mesh->result = (uint32_t)gltf->importer->scene.meshes.count;
    const char *name = sp_gltf_name(gltf, mesh, "mesh");
    sp_arena *scratch = &gltf->importer->build->scratch;
    const cJSON *primitive;
    cJSON_ArrayForEach(primitive, sp_gltf_member(mesh->json, "primitives"))
    {
        sp_arena_mark mark = sp_arena_save(scratch);
        mesh->count += put_primitive(gltf, name, primitive);
        sp_arena_rewind(scratch, mark);
    }
}

static sp_text write_json(sp_gltf *gltf)
{
    const sp_gltf_output *out = &gltf->output;
    sp_text nodes = {0};
    sp_text roots = {0};
    for (size_t i = 0; i < gltf->importer->scene.meshes.count; i++) {
        sp_text_format(gltf->arena, &nodes, "%s{\"mesh\":%zu}", comma(&nodes), i);
        sp_text_format(gltf->arena, &roots, "%s%zu", comma(&roots), i);
    }
    const char *draco = out->has_draco ? "\"KHR_draco_mesh_compression\"" : "";
    sp_text json = {0};
    sp_text_format(gltf->arena, &json,
                   "{\"asset\":{\"version\":\"2.0\"},\"extensionsUsed\":[%s],"
                   "\"extensionsRequired\":[%s],\"scene\":0,\"scenes\":[{\"nodes\":[%s]}],"
                   "\"nodes\":[%s],\"meshes\":[%s],\"accessors\":[%s],\"bufferViews\":[%s],"
                   "\"buffers\":[{\"byteLength\":%zu}]}",
                   draco, draco, roots.items, nodes.items, out->meshes.items, out->accessors.items,
                   sp_text_string(&out->views), out->binary.count);
    pad_to_word(gltf->arena, &json);
    return json;
}

sp_bytes sp_gltf_write(sp_gltf *gltf)
{
    if (gltf->result != SP_DONE || gltf->importer->scene.meshes.count == 0)
        return (sp_bytes){0};
    sp_text json = write_json(gltf);
    const sp_text *binary = &gltf->output.binary;
    uint32_t head[5] = {0x46546C67 /* glTF */, 2, 0, (uint32_t)json.count, 0x4E4F534A /* JSON */};
    const uint32_t binary_head[2] = {(uint32_t)binary->count, 0x004E4942 /* BIN */};
    head[2] = (uint32_t)(sizeof head + json.count + sizeof binary_head + binary->count);
    sp_text file = {0};
    sp_text_add(gltf->arena, &file, (const char *)head, sizeof head);
    sp_text_add(gltf->arena, &file, json.items, json.count);
    sp_text_add(gltf->arena, &file, (const char *)binary_head, sizeof binary_head);
    sp_text_add(gltf->arena, &file, sp_text_string(binary), binary->count);
    return sp_text_bytes(&file);
}
