/* What the child process hands back: its result, messages, the files it read, and the scene. */
#ifndef SP_IMPORT_REPLY_H
#define SP_IMPORT_REPLY_H

#include "tools/common/model/source.h"

typedef struct sp_reply {
    sp_result result;
    sp_message *messages;
    size_t message_count;
    const char **files;
    size_t file_count;
    sp_source scene;
} sp_reply;

sp_bytes sp_reply_write(sp_arena *arena, sp_reply *reply);

/* `reply` then points into `bytes`, which are aligned to 16. False if they are incomplete. */
bool sp_reply_read(sp_bytes bytes, sp_reply *reply);

#endif
