/* Flattens arrays and strings into bytes and back, for the cache and for other processes of the
 * same program. Every piece starts on a multiple of 16, so the reader uses it where it lies. */
#ifndef SP_COMMON_SERIALISE_H
#define SP_COMMON_SERIALISE_H

#include "tools/common/base/build.h"

typedef struct sp_wire_writer {
    sp_arena *arena;
    SP_LIST(uint8_t) bytes;
} sp_wire_writer;

void sp_wire_put(sp_wire_writer *writer, const void *data, size_t size);
void sp_wire_put_text(sp_wire_writer *writer, const char *text); /* which may be NULL */
void sp_wire_put_number(sp_wire_writer *writer, uint64_t number);
sp_bytes sp_wire_bytes(const sp_wire_writer *writer);

void sp_wire_put_messages(sp_wire_writer *writer, const sp_message *messages, size_t count);

/* After a missing or misshapen piece, `failed` is set and every piece is empty. */
typedef struct sp_wire_reader {
    sp_bytes rest;
    bool failed;
} sp_wire_reader;

sp_bytes sp_wire_get(sp_wire_reader *reader);
void sp_wire_get_into(sp_wire_reader *reader, void *record, size_t size); /* zero if it fails */
const char *sp_wire_get_text(sp_wire_reader *reader);
uint64_t sp_wire_get_number(sp_wire_reader *reader);

/* Says each of the messages again. One whose file was put as "" is about build->file. */
void sp_wire_say_messages(sp_wire_reader *reader, sp_build *build);

#endif
