/* Flattens arrays and strings into bytes and back, for the cache and for other processes of the
 * same program. Every field starts on a multiple of 16, so the reader uses it where it lies. */
#ifndef SP_COMMON_SERIALISE_H
#define SP_COMMON_SERIALISE_H

#include "tools/common/base/os.h"

typedef struct sp_serialiser {
    sp_arena *arena;
    SP_LIST(uint8_t) bytes;
} sp_serialiser;

void sp_serialise(sp_serialiser *writer, const void *data, size_t size);
void sp_serialise_text(sp_serialiser *writer, const char *text); /* which may be NULL */
void sp_serialise_number(sp_serialiser *writer, uint64_t number);
sp_bytes sp_serialised_bytes(const sp_serialiser *writer);

void sp_serialise_messages(sp_serialiser *writer, const sp_message *messages, size_t count);

void sp_serialise_names(sp_serialiser *writer, const sp_names *names);
void sp_serialise_inputs(sp_serialiser *writer, const sp_input_files *inputs);

/* After a missing or misshapen field, `failed` is set and every field is empty. */
typedef struct sp_deserialiser {
    sp_bytes rest;
    bool failed;
} sp_deserialiser;

sp_bytes sp_deserialise(sp_deserialiser *reader);
void sp_deserialise_into(sp_deserialiser *reader, void *record, size_t size); /* zero if it fails */
const char *sp_deserialise_text(sp_deserialiser *reader);
uint64_t sp_deserialise_number(sp_deserialiser *reader);

/* The lists are in `arena`, and their strings stay where they lie. */
sp_names sp_deserialise_names(sp_deserialiser *reader, sp_arena *arena);
sp_input_files sp_deserialise_inputs(sp_deserialiser *reader, sp_arena *arena);

/* Says each of the messages again. One whose file was put as "" is about build->file. */
void sp_deserialise_messages(sp_deserialiser *reader, sp_build *build);

#endif
