/* Carries requests and replies between two processes of the same program.
 *
 * One walk serves both directions. Each array is sent as it lies in memory. The pointers in it mean
 * nothing to the reader, which replaces each in turn with the place where the next array arrived.
 */
#include "tools/scenec/import/protocol.h"

#include "tools/common/base/serialise.h"

typedef struct channel {
    sp_serialiser *writer; /* NULL when reading */
    sp_deserialiser reader;
} channel;

/* Returns where the array is on this side. */
static void *carry(channel *line, void *data, size_t size)
{
    size = data ? size : 0;
    if (line->writer) {
        sp_serialise(line->writer, data, size);
        return data;
    }
    sp_bytes received = sp_deserialise(&line->reader);
    line->reader.failed |= received.size != size;
    return size > 0 && !line->reader.failed ? received.data : NULL;
}
#define CARRY(line, pointer, count) ((pointer) = carry(line, pointer, (count) * sizeof *(pointer)))

/* For an array that is then walked: one that did not arrive has no items. */
#define CARRY_ITEMS(line, pointer, count) ((count) = CARRY(line, pointer, count) ? (count) : 0)
#define CARRY_LIST(line, list) ((list).capacity = CARRY_ITEMS(line, (list).items, (list).count))

static void carry_string(channel *line, const char **string)
{
    if (line->writer)
        sp_serialise_text(line->writer, *string);
    else
        *string = sp_deserialise_text(&line->reader);
}

static void carry_properties(channel *line, sp_source_property **properties, uint32_t count)
{
    CARRY_ITEMS(line, *properties, count);
    for (uint32_t i = 0; i < count; i++) {
        carry_string(line, &(*properties)[i].name);
        carry_string(line, &(*properties)[i].text);
    }
}

static void carry_mesh(channel *line, sp_source_mesh *mesh)
{
    size_t count = mesh->vertex_count;
    CARRY(line, mesh->indices, (size_t)3 * mesh->triangle_count);
    CARRY(line, mesh->positions, 3 * count);
    CARRY(line, mesh->normals, 3 * count);
    CARRY(line, mesh->tangents, 4 * count);
    CARRY(line, mesh->uvs[0], 2 * count);
    CARRY(line, mesh->uvs[1], 2 * count);
    CARRY(line, mesh->colors, 4 * count);
}

static void carry_scene(channel *line, sp_source *scene)
{
    CARRY_LIST(line, scene->nodes);
    for (size_t i = 0; i < scene->nodes.count; i++) {
        sp_source_node *node = &scene->nodes.items[i];
        carry_string(line, &node->name);
        CARRY(line, node->parts, node->part_count);
        carry_properties(line, &node->properties, node->property_count);
    }
    CARRY_LIST(line, scene->meshes);
    for (size_t i = 0; i < scene->meshes.count; i++)
        carry_mesh(line, &scene->meshes.items[i]);
    CARRY_LIST(line, scene->materials);
    for (size_t i = 0; i < scene->materials.count; i++) {
        sp_source_material *material = &scene->materials.items[i];
        carry_string(line, &material->name);
        carry_string(line, &material->light_group);
        carry_properties(line, &material->properties, material->property_count);
    }
    CARRY_LIST(line, scene->textures);
    for (size_t i = 0; i < scene->textures.count; i++) {
        sp_source_texture *texture = &scene->textures.items[i];
        carry_string(line, &texture->name);
        CARRY(line, texture->file.data, texture->file.size);
        CARRY(line, texture->alpha_file.data, texture->alpha_file.size);
    }
    CARRY_LIST(line, scene->lights);
    for (size_t i = 0; i < scene->lights.count; i++) {
        carry_string(line, &scene->lights.items[i].name);
        carry_string(line, &scene->lights.items[i].group);
    }
    CARRY_LIST(line, scene->cameras);
    for (size_t i = 0; i < scene->cameras.count; i++)
        carry_string(line, &scene->cameras.items[i].name);
}

static void carry_reply(channel *line, sp_import_reply *reply)
{
    const sp_import_reply *head = carry(line, reply, sizeof *reply);
    if (!head)
        return;
    *reply = *head;
    CARRY_ITEMS(line, reply->messages, reply->message_count);
    for (size_t i = 0; i < reply->message_count; i++) {
        carry_string(line, &reply->messages[i].file);
        carry_string(line, &reply->messages[i].code);
        carry_string(line, &reply->messages[i].text);
    }
    CARRY_LIST(line, reply->inputs);
    for (size_t i = 0; i < reply->inputs.count; i++)
        carry_string(line, &reply->inputs.items[i].path);
    carry_scene(line, &reply->scene);
}

static void carry_request(channel *line, sp_import_request *request)
{
    const sp_import_request *head = carry(line, request, sizeof *request);
    if (!head)
        return;
    *request = *head;
    sp_import_settings *settings = &request->settings;
    carry_string(line, &request->path);
    CARRY_LIST(line, settings->texture_paths);
    for (size_t i = 0; i < settings->texture_paths.count; i++)
        carry_string(line, &settings->texture_paths.items[i]);
    CARRY_LIST(line, settings->allowed_folders);
    for (size_t i = 0; i < settings->allowed_folders.count; i++)
        carry_string(line, &settings->allowed_folders.items[i]);
}

sp_bytes sp_import_request_write(sp_arena *arena, sp_import_request *request)
{
    sp_serialiser writer = {.arena = arena};
    carry_request(&(channel){.writer = &writer}, request);
    return sp_serialised_bytes(&writer);
}

bool sp_import_request_read(sp_bytes bytes, sp_import_request *request)
{
    channel line = {.reader.rest = bytes};
    carry_request(&line, request);
    return !line.reader.failed;
}

sp_bytes sp_import_reply_write(sp_arena *arena, sp_import_reply *reply)
{
    sp_serialiser writer = {.arena = arena};
    carry_reply(&(channel){.writer = &writer}, reply);
    return sp_serialised_bytes(&writer);
}

bool sp_import_reply_read(sp_bytes bytes, sp_import_reply *reply)
{
    channel line = {.reader.rest = bytes};
    carry_reply(&line, reply);
    return !line.reader.failed;
}
