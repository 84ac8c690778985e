/* Unpacks a download that is all in memory, or as much of it as there is. */
#include "tools/common/model/unpack.h"

#include "formats/spkz.h"
#include "scenepack_download.h"
#include "tools/common/base/os.h"

#include <string.h>

/* A start too short to tell the two apart is a pack's. */
static bool starts_as_download(const void *bytes, size_t size)
{
    size_t memory_size;
    return size >= 4 && sp_download_size(bytes, size, &memory_size) != SP_ERR_NOT_A_PACK;
}

bool sp_file_is_download(const char *path)
{
    uint8_t start[SP_DOWNLOAD_HEADER_SIZE];
    return starts_as_download(start, sp_os_read_start(path, start, sizeof start));
}

static void *allocate(sp_arena *arena, size_t size)
{
    return sp_arena_alloc(arena, size / SP_DISK_ALIGNMENT + 1, SP_DISK_ALIGNMENT);
}

static sp_status open_preview(sp_arena *arena, const sp_download *download, sp_pack *pack)
{
    sp_download_info info = sp_download_get_info(download);
    if (info.preview_count == 0)
        return SP_ERR_TRUNCATED;
    size_t size = (size_t)info.preview_size;
    void *bytes = allocate(arena, size);
    sp_status status = sp_download_preview(download, bytes, size);
    return status == SP_OK ? sp_pack_open(pack, bytes, size) : status;
}

sp_status sp_open_pack_or_download(sp_arena *arena, sp_bytes file, bool partial, sp_pack *pack)
{
    if (!starts_as_download(file.data, file.size))
        return sp_pack_open(pack, file.data, file.size);
    sp_pack_clear(pack);
    size_t size;
    sp_status status = sp_download_size(file.data, file.size, &size);
    if (status != SP_OK)
        return status;
    /* The header's sizes agree with the length that it claims. Hold it to that before taking any
     * memory. */
    sp_spkz_header header;
    memcpy(&header, file.data, sizeof header);
    if (file.size < header.file_size && !partial)
        return SP_ERR_TRUNCATED;

    sp_download *download;
    status = sp_download_init(file.data, file.size, allocate(arena, size), size, &download);
    if (status != SP_OK)
        return status;
    const void *bytes;
    if (sp_download_finish(download, &bytes, &size) != SP_OK)
        return open_preview(arena, download, pack);
    return sp_pack_open(pack, bytes, size);
}
