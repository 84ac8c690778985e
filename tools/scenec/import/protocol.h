/* What the compiler and the importer's process send each other. */
#ifndef SP_IMPORT_PROTOCOL_H
#define SP_IMPORT_PROTOCOL_H

#include "tools/common/settings/settings.h"

typedef struct sp_import_request {
    const char *path;
    bool resized; /* as in sp_importer */
    sp_import_settings settings;
} sp_import_request;

typedef struct sp_import_reply {
    sp_result result;
    sp_message *messages;
    size_t message_count;
    sp_input_files inputs;
    sp_source scene;
} sp_import_reply;

sp_bytes sp_import_request_write(sp_arena *arena, sp_import_request *request);
sp_bytes sp_import_reply_write(sp_arena *arena, sp_import_reply *reply);

/* The result points into `bytes`, which are aligned to 16. False if they are incomplete. */
bool sp_import_request_read(sp_bytes bytes, sp_import_request *request);
bool sp_import_reply_read(sp_bytes bytes, sp_import_reply *reply);

#endif
