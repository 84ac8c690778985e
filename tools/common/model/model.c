/* Keeps a model's sections, and moves them to and from a pack file. */
#include "tools/common/model/model.h"

#include "tools/common/base/output.h"
#include "tools/common/model/unpack.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

uint32_t sp_section_family(uint32_t kind)
{
    static const uint32_t stages[SP_KIND_LIMIT] = {
#define STAGE_OF(name, kind, record, stage) [kind] = SP_DISK_STAGE_##stage,
        SP_SECTIONS(STAGE_OF)
#undef STAGE_OF
    };
    return stages[kind];
}

static void remove_section(sp_model *model, size_t index)
{
    sp_model_section *at = model->sections.items + index;
    memmove(at, at + 1, (--model->sections.count - index) * sizeof *at);
}

void sp_model_put_section(sp_build *build, sp_model *model, const sp_model_section *section)
{
    sp_model_section added = *section;
    size_t index = 0;
    while (index < model->sections.count &&
           model->sections.items[index].entry.kind < added.entry.kind)
        index++;
    if (index < model->sections.count &&
        model->sections.items[index].entry.kind == added.entry.kind)
        remove_section(model, index);
    if (added.entry.count == 0)
        return;
    size_t later_count = model->sections.count - index;
    sp_model_section *at = SP_PUSH(&build->arena, model->sections) - later_count;
    memmove(at + 1, at, later_count * sizeof *at);
    *at = added;
}

/* A reader can do without anything but the scene's surfaces. */
static bool is_required(uint32_t kind)
{
    uint32_t stage = sp_section_family(kind);
    bool is_about_groups = kind >= SP_SECTION_LIGHT_GROUPS && kind <= SP_SECTION_SKY_LAYER_TEXELS;
    return (stage == SP_DISK_STAGE_GEOMETRY || stage == SP_DISK_STAGE_TERRAIN) &&
           !is_about_groups && kind != SP_SECTION_LIGHT_RANGES &&
           kind != SP_SECTION_MATERIAL_FINISHES;
}

void sp_model_put(sp_build *build, sp_model *model, uint32_t kind, const void *records,
                  size_t count)
{
    assert(sp_section_stride(kind) != 0);
    uint32_t stage = sp_section_family(kind);
    sp_disk_section entry = {
        .kind = kind,
        .flags = is_required(kind) ? SP_DISK_SECTION_REQUIRED : 0,
        .count = count,
        .stride = sp_section_stride(kind),
        .stage = stage,
    };
    sp_model_put_section(build, model, &(sp_model_section){entry, records});
}

const sp_model_section *sp_model_find(const sp_model *model, uint32_t kind)
{
    for (size_t i = 0; i < model->sections.count; i++)
        if (model->sections.items[i].entry.kind == kind)
            return &model->sections.items[i];
    return NULL;
}

void sp_model_view(const sp_model *model, sp_pack *pack)
{
    sp_pack_clear(pack);
    memcpy(pack->private_origin, model->origin, sizeof model->origin);
    for (size_t i = 0; i < model->sections.count; i++) {
        const sp_model_section *section = &model->sections.items[i];
        if (sp_section_stride(section->entry.kind) != 0) {
            pack->private_data[section->entry.kind] = section->data;
            pack->private_count[section->entry.kind] = section->entry.count;
        }
    }
}

void sp_model_drop_stage(sp_build *build, sp_model *model, uint32_t stage)
{
    for (size_t i = model->sections.count; i-- > 0;) {
        const sp_disk_section *entry = &model->sections.items[i].entry;
        bool remade = entry->stage == stage && sp_section_stride(entry->kind) != 0;
        if (!remade && !((entry->stage | entry->depends) & stage))
            continue;
        if (!remade)
            sp_warn(build, "stale-section",
                    "section %" PRIu32 " depends on what is being redone and is dropped; use the "
                    "release that wrote this pack to keep it",
                    entry->kind);
        remove_section(model, i);
    }
}

/* ---- Writing ---- */

static uint64_t align_up(uint64_t offset)
{
    return (offset + SP_DISK_ALIGNMENT - 1) / SP_DISK_ALIGNMENT * SP_DISK_ALIGNMENT;
}

static size_t byte_size(const sp_disk_section *entry)
{
    return (size_t)entry->count * entry->stride;
}

static size_t head_size(const sp_model *model)
{
    return sizeof(sp_disk_header) + model->sections.count * sizeof(sp_disk_section);
}

uint64_t sp_model_size(const sp_model *model)
{
    uint64_t size = head_size(model);
    for (size_t i = 0; i < model->sections.count; i++)
        size = align_up(size) + byte_size(&model->sections.items[i].entry);
    return size;
}

const sp_disk_section *sp_model_encode_head(const sp_model *model, uint8_t *head)
{
    sp_disk_header *header = (sp_disk_header *)head;
    sp_disk_section *directory = (sp_disk_section *)(header + 1);
    uint64_t end = head_size(model);
    for (size_t i = 0; i < model->sections.count; i++) {
        const sp_model_section *section = &model->sections.items[i];
        directory[i] = section->entry;
        directory[i].offset = align_up(end);
        directory[i].checksum = sp_checksum(section->data, byte_size(&section->entry));
        end = directory[i].offset + byte_size(&section->entry);
    }
    memcpy(header->signature, SP_DISK_SIGNATURE, sizeof header->signature);
    memcpy(header->origin, model->origin, sizeof header->origin);
    header->version = SP_DISK_VERSION;
    header->file_size = end;
    header->section_count = (uint32_t)model->sections.count;
    header->checksum = sp_head_checksum(header);
    return directory;
}

void sp_model_encode_into(const sp_model *model, uint8_t *file)
{
    const sp_disk_section *directory = sp_model_encode_head(model, file);
    for (size_t i = 0; i < model->sections.count; i++)
        memcpy(file + directory[i].offset, model->sections.items[i].data, byte_size(&directory[i]));
}

sp_bytes sp_model_encode(const sp_model *model, sp_arena *arena)
{
    sp_bytes file = {.size = (size_t)sp_model_size(model)};
    file.data = sp_arena_alloc(arena, file.size / SP_DISK_ALIGNMENT + 1, SP_DISK_ALIGNMENT);
    sp_model_encode_into(model, file.data);
    return file;
}

sp_result sp_model_write_uncommitted(sp_build *build, const sp_model *model, const char *path,
                                     sp_output *output)
{
    static const uint8_t padding[SP_DISK_ALIGNMENT] = {0};
    uint8_t *head = sp_arena_alloc(&build->arena, head_size(model), 1);
    const sp_disk_section *directory = sp_model_encode_head(model, head);
    SP_TRY(sp_open_output(build, path, SP_TYPE_PACK, output));

    size_t end = fwrite(head, 1, head_size(model), output->stream);
    for (size_t i = 0; i < model->sections.count && !ferror(output->stream); i++) {
        end += fwrite(padding, 1, (size_t)directory[i].offset - end, output->stream);
        end += fwrite(model->sections.items[i].data, 1, byte_size(&directory[i]), output->stream);
    }
    const char *reason = sp_os_output_flush(output);
    if (reason)
        sp_os_output_discard(output);
    return reason ? sp_fail_output(build, path, reason) : SP_DONE;
}

sp_result sp_model_write(sp_build *build, const sp_model *model, const char *path)
{
    sp_output output;
    SP_TRY(sp_model_write_uncommitted(build, model, path, &output));
    return sp_commit_output(build, path, &output);
}

/* ---- Reading ---- */

sp_result sp_fail_pack(sp_build *build, const char *path, sp_status status)
{
    if (status == SP_ERR_UNSUPPORTED)
        return sp_fail_on(build, path, SP_BAD_INPUT, "newer-pack",
                          "a newer release wrote this pack; upgrade, or compile it again");
    if (status == SP_ERR_IO)
        return sp_fail_on(build, path, SP_BAD_INPUT, "unreadable",
                          "cannot open it; check the path and its permissions");
    if (status == SP_ERR_NOT_A_PACK)
        return sp_fail_on(build, path, SP_BAD_INPUT, "not-a-pack",
                          "this is not a pack; make one from a model with scenec");
    if (status == SP_ERR_TRUNCATED && sp_file_is_download(path))
        return sp_fail_on(build, path, SP_BAD_INPUT, "cut-download",
                          "the download is cut short; fetch the rest, or let scenedump --partial "
                          "make a coarse pack of what is there");
    if (status == SP_ERR_CORRUPT && sp_file_is_download(path))
        return sp_fail_on(build, path, SP_BAD_INPUT, "damaged-pack",
                          "the download is damaged, or claims a size that it cannot hold; fetch "
                          "it afresh, or export it again");
    return sp_fail_on(build, path, SP_BAD_INPUT, "damaged-pack",
                      "%s; copy it afresh, or compile it again", sp_status_text(status));
}

sp_result sp_check_opened(sp_build *build, const char *path, sp_status status, bool verify,
                          const sp_pack *pack)
{
    if (status != SP_OK)
        return sp_fail_pack(build, path, status);

    sp_fault fault;
    if (!verify || sp_pack_verify(pack, &fault) == SP_OK)
        return SP_DONE;
    const char *name = sp_section_name(fault.section);
    return sp_fail_on(build, path, SP_BAD_INPUT, "damaged-pack",
                      "%s (section %" PRIu32 " %s, record %" PRIu64
                      "); copy it afresh, or compile it again",
                      fault.what, fault.section, name ? name : "-", fault.record);
}

static sp_result read_file(sp_build *build, const char *path, bool partial, sp_pack *pack)
{
    sp_bytes file;
    SP_TRY(sp_read_input(build, &build->arena, path, &file));
    sp_status status = sp_open_pack_or_download(&build->arena, file, partial, pack);
    if (status == SP_ERR_TRUNCATED && partial && sp_file_is_download(path))
        return sp_fail_on(build, path, SP_BAD_INPUT, "cut-download",
                          "its %zu bytes hold no coarse pack yet; fetch more of it", file.size);
    return sp_check_opened(build, path, status, true, pack);
}

sp_result sp_map_as_stored(sp_build *build, const char *path, bool verify, sp_pack *pack)
{
    if (sp_file_is_download(path))
        return read_file(build, path, false, pack);
    sp_record_input(build, path);
    sp_result result = sp_check_opened(build, path, sp_pack_map(pack, path), verify, pack);
    if (result != SP_DONE)
        sp_pack_unmap(pack);
    return result;
}

static sp_result refuse_thin_tile(sp_build *build, const char *path, sp_pack *pack)
{
    if (SP_COUNT(pack, TILE_RUNS) == 0)
        return SP_DONE;
    sp_pack_unmap(pack);
    return sp_fail_on(build, path, SP_BAD_INPUT, "thin-tile",
                      "this tile keeps some of its meshes in its world's library; open the index, "
                      "which is named as its folder is but for \".tiles\"");
}

sp_result sp_read_pack(sp_build *build, const char *path, bool partial, sp_pack *pack)
{
    SP_TRY(read_file(build, path, partial, pack));
    return refuse_thin_tile(build, path, pack);
}

sp_result sp_map_input(sp_build *build, const char *path, bool verify, sp_pack *pack)
{
    SP_TRY(sp_map_as_stored(build, path, verify, pack));
    return refuse_thin_tile(build, path, pack);
}

void sp_model_of_pack(sp_build *build, const sp_pack *pack, sp_model *model)
{
    const sp_disk_header *header = sp_pack_header(pack);
    const sp_disk_section *directory = sp_pack_directory(pack);
    *model = (sp_model){0};
    memcpy(model->origin, header->origin, sizeof model->origin);
    for (uint32_t i = 0; i < header->section_count; i++)
        sp_model_put_section(
            build, model,
            &(sp_model_section){directory[i], (const uint8_t *)header + directory[i].offset});
}

sp_result sp_model_load(sp_build *build, const char *path, sp_model *model)
{
    sp_pack pack;
    SP_TRY(sp_read_pack(build, path, false, &pack));
    sp_model_of_pack(build, &pack, model);
    return SP_DONE;
}
