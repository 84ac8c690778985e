/* A field is its size in 16 bytes, then its bytes, padded with zeros to a multiple of 16. */
#include "tools/common/base/serialise.h"

#include <string.h>

enum { ALIGNMENT = 16 };

static size_t field_size(size_t size)
{
    return ALIGNMENT + (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

void sp_serialise(sp_serialiser *writer, const void *data, size_t size)
{
    uint8_t *field = SP_EXTEND(writer->arena, writer->bytes, field_size(size));
    memcpy(field, &(uint64_t){size}, sizeof(uint64_t));
    if (size)
        memcpy(field + ALIGNMENT, data, size);
}

void sp_serialise_text(sp_serialiser *writer, const char *text)
{
    sp_serialise(writer, text, text ? strlen(text) + 1 : 0);
}

void sp_serialise_number(sp_serialiser *writer, uint64_t number)
{
    sp_serialise(writer, &number, sizeof number);
}

sp_bytes sp_serialised_bytes(const sp_serialiser *writer)
{
    return (sp_bytes){writer->bytes.items, writer->bytes.count};
}

sp_bytes sp_deserialise(sp_deserialiser *reader)
{
    sp_bytes *rest = &reader->rest;
    uint64_t size = UINT64_MAX;
    if (rest->size >= ALIGNMENT)
        memcpy(&size, rest->data, sizeof size);
    reader->failed = reader->failed || size > rest->size || field_size((size_t)size) > rest->size;
    if (reader->failed)
        return (sp_bytes){0};
    sp_bytes field = {rest->data + ALIGNMENT, (size_t)size};
    rest->data += field_size(field.size);
    rest->size -= field_size(field.size);
    return field;
}

void sp_deserialise_into(sp_deserialiser *reader, void *record, size_t size)
{
    sp_bytes field = sp_deserialise(reader);
    if (field.data && field.size == size) {
        memcpy(record, field.data, size);
        return;
    }
    reader->failed = true;
    memset(record, 0, size);
}

const char *sp_deserialise_text(sp_deserialiser *reader)
{
    sp_bytes field = sp_deserialise(reader);
    if (field.size == 0)
        return NULL;
    reader->failed = field.data[field.size - 1] != '\0';
    return reader->failed ? NULL : (const char *)field.data;
}

uint64_t sp_deserialise_number(sp_deserialiser *reader)
{
    uint64_t number;
    sp_deserialise_into(reader, &number, sizeof number);
    return number;
}

void sp_serialise_messages(sp_serialiser *writer, const sp_message *messages, size_t count)
{
    sp_serialise_number(writer, count);
    for (size_t i = 0; i < count; i++) {
        sp_serialise_number(writer, messages[i].severity);
        sp_serialise_text(writer, messages[i].file);
        sp_serialise_text(writer, messages[i].code);
        sp_serialise_text(writer, messages[i].text);
    }
}

void sp_deserialise_messages(sp_deserialiser *reader, sp_build *build)
{
    for (uint64_t left = sp_deserialise_number(reader); left > 0 && !reader->failed; left--) {
        sp_message message = {.severity = (sp_severity)sp_deserialise_number(reader)};
        message.file = sp_deserialise_text(reader);
        message.code = sp_deserialise_text(reader);
        message.text = sp_deserialise_text(reader);
        if (!message.file || !*message.file)
            message.file = build->file;
        if (!reader->failed)
            sp_say(build, &message);
    }
}

void sp_serialise_names(sp_serialiser *writer, const sp_names *names)
{
    sp_serialise_number(writer, names->count);
    for (size_t i = 0; i < names->count; i++)
        sp_serialise_text(writer, names->items[i]);
}

sp_names sp_deserialise_names(sp_deserialiser *reader, sp_arena *arena)
{
    sp_names names = {0};
    for (uint64_t left = sp_deserialise_number(reader); left > 0 && !reader->failed; left--)
        *SP_PUSH(arena, names) = sp_deserialise_text(reader);
    return names;
}

void sp_serialise_inputs(sp_serialiser *writer, const sp_input_files *inputs)
{
    sp_serialise_number(writer, inputs->count);
    for (size_t i = 0; i < inputs->count; i++) {
        const sp_input_file *file = &inputs->items[i];
        sp_serialise_text(writer, file->path);
        sp_serialise_number(writer, file->state);
        sp_serialise(writer, &file->hash, sizeof file->hash);
    }
}

sp_input_files sp_deserialise_inputs(sp_deserialiser *reader, sp_arena *arena)
{
    sp_input_files inputs = {0};
    for (uint64_t left = sp_deserialise_number(reader); left > 0 && !reader->failed; left--) {
        sp_input_file file = {.path = sp_deserialise_text(reader)};
        file.state = (sp_input_state)sp_deserialise_number(reader);
        sp_deserialise_into(reader, &file.hash, sizeof file.hash);
        if (!reader->failed)
            *SP_PUSH(arena, inputs) = file;
    }
    return inputs;
}
