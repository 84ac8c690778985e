/* The scene model from level 0 on: a pack's sections as arrays in memory.
 *
 * A stage reads a model through sp_model_view, as the runtime reads a file, and adds its own
 * sections. So a stage cannot tell a fresh compile from a loaded pack or a cache hit. */
#ifndef SP_COMMON_MODEL_H
#define SP_COMMON_MODEL_H

#include "runtime/core/pack/pack.h"
#include "tools/common/base/os.h"

typedef struct sp_model_section {
    sp_disk_section entry; /* `offset` and `checksum` are filled in when it is written */
    const void *data;
} sp_model_section;

/* Zero is an empty model. */
typedef struct sp_model {
    double origin[3];
    SP_LIST(sp_model_section) sections; /* in ascending order of kind */
} sp_model;

/* The SP_DISK_STAGE_* that a known kind of section belongs to. */
uint32_t sp_section_family(uint32_t kind);

/* Adds or replaces a section of a known kind; a count of 0 removes it. The records are not copied,
 * so they belong in build->arena. */
#define SP_PUT(build, model, name, records, count)                                                 \
    sp_model_put(build, model, SP_SECTION_##name, (const sp_record_##name *){records}, count)
void sp_model_put(sp_build *build, sp_model *model, uint32_t kind, const void *records,
                  size_t count);

/* Adds or replaces a section of any kind, as it stands. */
void sp_model_put_section(sp_build *build, sp_model *model, const sp_model_section *section);

/* NULL if the model has none of that kind. */
const sp_model_section *sp_model_find(const sp_model *model, uint32_t kind);

/* A pack over the sections that the model has now, for the runtime's queries. */
void sp_model_view(const sp_model *model, sp_pack *pack);

/* Whether it is on as compiled, and not one of an artist's coarse levels. */
static inline bool sp_instance_is_shown(const sp_disk_instance *instance)
{
    return !(instance->flags & SP_DISK_INSTANCE_OFF) && instance->lod_level == 0;
}

/* Removes what an SP_DISK_STAGE_* made, and with a warning whatever else was made from that. */
void sp_model_drop_stage(sp_build *build, sp_model *model, uint32_t stage);

/* The pack's size and bytes. */
uint64_t sp_model_size(const sp_model *model);
sp_bytes sp_model_encode(const sp_model *model, sp_arena *arena);

/* The same into sp_model_size zeros that are aligned to 64. */
void sp_model_encode_into(const sp_model *model, uint8_t *file);

/* Fills `head`, which is zero, with the pack's header and directory. Returns the directory. */
const sp_disk_section *sp_model_encode_head(const sp_model *model, uint8_t *head);

/* Writes the pack whole or not at all. */
sp_result sp_model_write(sp_build *build, const sp_model *model, const char *path);

/* The same but for the last step: after a success, the caller commits `output`. */
sp_result sp_model_write_uncommitted(sp_build *build, const sp_model *model, const char *path,
                                     sp_output *output);

/* The sections of a pack that was opened from bytes, where they lie. */
void sp_model_of_pack(sp_build *build, const sp_pack *pack, sp_model *model);

/* Reads and verifies a pack, keeping sections of unknown kinds. */
sp_result sp_model_load(sp_build *build, const char *path, sp_model *model);

/* The error for a pack that the runtime refused with `status`. */
sp_result sp_fail_pack(sp_build *build, const char *path, sp_status status);

/* For a pack that was opened with `status`: that error, or else with `verify` any damage. */
sp_result sp_check_opened(sp_build *build, const char *path, sp_status status, bool verify,
                          const sp_pack *pack);

/* Reads a pack or a download into build->arena, and verifies it. With `partial`, a download that is
 * cut short gives its latest preview. */
sp_result sp_read_pack(sp_build *build, const char *path, bool partial, sp_pack *pack);

/* Maps a pack, verifying it if asked, or reads a download. A failure is an error about that file.
 */
sp_result sp_map_input(sp_build *build, const char *path, bool verify, sp_pack *pack);

/* The same, but a thin tile is no failure. */
sp_result sp_map_as_stored(sp_build *build, const char *path, bool verify, sp_pack *pack);

#endif
