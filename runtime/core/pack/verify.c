/* The full pass over a pack: every checksum and every byte of padding, then every index. */
#include "runtime/core/pack/verify.h"

#include "runtime/core/tiles/tiles.h"

bool sp_blame(sp_fault *fault, uint32_t kind, uint64_t record, const char *what)
{
    *fault = (sp_fault){.what = what, .record = record, .section = kind};
    return false;
}

static bool verify_container(const sp_pack *pack, sp_fault *fault)
{
    const sp_disk_header *header = sp_pack_header(pack);
    if (!header)
        return true;
    const uint8_t *bytes = (const uint8_t *)header;
    const sp_disk_section *directory = sp_pack_directory(pack);
    size_t end = sizeof *header + header->section_count * sizeof *directory;
    for (uint32_t i = 0; i < header->section_count; i++) {
        const sp_disk_section *entry = &directory[i];
        for (; end < entry->offset; end++)
            if (bytes[end] != 0)
                return sp_blame(fault, entry->kind, 0, "the padding before a section is not zero");
        size_t size = (size_t)entry->count * entry->stride;
        if (sp_checksum(bytes + end, size) != entry->checksum)
            return sp_blame(fault, entry->kind, 0, "a section does not match its checksum");
        end += size;
    }
    return end == header->file_size || sp_blame(fault, 0, 0, "bytes follow the last section");
}

sp_status sp_pack_verify(const sp_pack *pack, sp_fault *fault)
{
    sp_fault found = {.what = ""};
    bool sound = verify_container(pack, &found) && sp_verify_scene(pack, &found) &&
                 sp_verify_collide(pack, &found) && sp_verify_spatial(pack, &found) &&
                 sp_verify_terrain(pack, &found) && sp_verify_light(pack, &found) &&
                 sp_verify_lod(pack, &found) && sp_verify_vis(pack, &found) &&
                 sp_verify_effects(pack, &found) && sp_verify_reflection(pack, &found) &&
                 sp_verify_layers(pack, &found) && sp_verify_tiles(pack, &found);
    if (fault)
        *fault = found;
    return sound ? SP_OK : SP_ERR_CORRUPT;
}
