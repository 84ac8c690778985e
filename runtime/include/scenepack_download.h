/* Unpacks a download (.spkz) as its bytes arrive, and gives coarse packs to show meanwhile.
 *
 * This is libscenepack_download, which links zstd and meshoptimizer. The conventions of scenepack.h
 * hold, except that zstd takes and frees about 100 KB during a call that feeds. No bytes make a
 * call read or write out of range, or take longer than the sizes in the header warrant. A download
 * belongs to one thread at a time. */
#ifndef SCENEPACK_DOWNLOAD_H
#define SCENEPACK_DOWNLOAD_H

#include "scenepack.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The bytes that must have arrived before a download can begin. */
#define SP_DOWNLOAD_HEADER_SIZE 64u

typedef struct sp_download sp_download;

typedef struct sp_download_info {
    uint64_t file_size;     /* of the whole .spkz, in bytes */
    uint64_t received_size; /* the pack is ready when this reaches `file_size` */
    uint64_t pack_size;
    uint64_t preview_size;  /* of the latest preview; 0 before the first */
    uint32_t preview_count; /* so far. When it rises, there is a better one to show */
    uint32_t reserved[7];
} sp_download_info;

/* Says how much memory unpacks the download that starts with `bytes`: the pack's size, some of it
 * again for previews, and at most 48 MB more. Refuse what you cannot afford.
 *
 * SP_ERR_NOT_A_PACK means that this is no download, though it may be a plain pack. SP_ERR_TRUNCATED
 * means that the header is not all here, SP_ERR_UNSUPPORTED that a newer release wrote it, and
 * SP_ERR_CORRUPT that it is damaged or claims more than a file of its length can hold.
 * SP_ERR_FULL means that the size does not fit a size_t. */
SP_API sp_status sp_download_size(const void *bytes, size_t size, size_t *memory_size);

/* Begins a download in `memory`, and feeds it `bytes`: the file's header, or more, or all of it.
 * `*download` is NULL after a failure. */
SP_API sp_status sp_download_init(const void *bytes, size_t size, void *memory, size_t memory_size,
                                  sp_download **download);

/* Takes the file's next bytes, in pieces of any size, and unpacks what they complete. They are not
 * needed afterwards, and any beyond the file's end are ignored. SP_ERR_CORRUPT is final, though the
 * latest preview can still be had. */
SP_API sp_status sp_download_feed(sp_download *download, const void *bytes, size_t size);

SP_API sp_download_info sp_download_get_info(const sp_download *download);

/* Copies the latest preview into `memory`, which needs `preview_size` bytes. That is a pack of its
 * own for sp_pack_open, and lasts whatever becomes of the download. Its nodes, instances and
 * materials have the numbers that they have in the whole pack; its triangles may not. Early ones
 * can only be drawn, and their ray casts give SP_ERR_MISSING. So does this call before the first.
 */
SP_API sp_status sp_download_preview(const sp_download *download, void *memory, size_t size);

/* Gives the pack, whose checksum has been checked, or SP_ERR_TRUNCATED while bytes are to come. It
 * lies at the start of the download's memory, and the rest of that may now be given back. */
SP_API sp_status sp_download_finish(const sp_download *download, const void **bytes, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
