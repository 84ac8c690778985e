/* Opening, verifying and describing a pack. */
#ifndef SCENEPACK_PACK_H
#define SCENEPACK_PACK_H

#include "scenepack/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An open pack. Put it anywhere, and leave its fields alone. */
typedef struct sp_pack {
    const void *private_data[192];
    uint64_t private_count[192];
    const void *private_bytes;
    uint64_t private_size;
    double private_origin[3];
    uint32_t private_mapped;
    uint32_t private_features;
    uint64_t private_reserved[26];
} sp_pack;

/* What a game has changed in a pack's scene; see sp_state_init. Wherever one is asked for, NULL
 * stands for the scene as it was compiled. */
typedef struct sp_state sp_state;

/* Opens the pack in `bytes`, which must be aligned to 8 (64 is fastest) and outlive it. Reads the
 * header and the directory and nothing else. There is nothing to close. After a failure `pack` is
 * a valid, empty pack. */
SP_API sp_status sp_pack_open(sp_pack *pack, const void *bytes, size_t size);

/* Maps the file at `path` (UTF-8) read-only and opens it. Replace a mapped file by renaming
 * another over it, as the tools do; writing into it changes the pack under your queries. */
SP_API sp_status sp_pack_map(sp_pack *pack, const char *path);

/* Releases what sp_pack_map mapped and leaves an empty pack. Harmless on any other pack. */
SP_API void sp_pack_unmap(sp_pack *pack);

/* Where sp_pack_verify found damage. */
typedef struct sp_fault {
    const char *what; /* a static phrase */
    uint64_t record;  /* the index within the section */
    uint32_t section; /* its kind, or 0 for the container */
    uint32_t reserved[3];
} sp_fault;

/* Reads the whole pack, checking every checksum, and every index that could lead a query or a draw
 * out of range. A name that is out of range reads as empty. `fault` may be NULL. */
SP_API sp_status sp_pack_verify(const sp_pack *pack, sp_fault *fault);

typedef struct sp_pack_info {
    double origin[3]; /* add it to a position to get the artist's coordinates */
    uint64_t size;    /* of the file, in bytes */
    sp_box bounds;    /* of all geometry, drawn or not, as compiled */
    uint32_t version; /* of the format */
    uint32_t section_count;
    uint32_t node_count;
    uint32_t instance_count;
    uint32_t mesh_count;
    uint32_t chunk_count;
    uint32_t span_count;
    uint32_t cluster_count;
    uint32_t triangle_count; /* stored at level 0: an instanced mesh counts once */
    uint32_t material_count;
    uint32_t texture_count;
    uint32_t light_count;
    uint32_t camera_count;
    uint32_t reserved[17];
} sp_pack_info;

/* Takes time in proportion to the number of instances. */
SP_API sp_status sp_pack_get_info(const sp_pack *pack, sp_pack_info *info);

/* One array of the file, as the format's specification describes it. */
typedef struct sp_section {
    const void *data;
    const char *name; /* NULL if this runtime does not know the kind */
    uint64_t count;
    uint32_t stride;
    uint32_t kind;
    uint32_t reserved[4];
} sp_section;

SP_API sp_status sp_section_get(const sp_pack *pack, uint32_t index, sp_section *section);

#ifdef __cplusplus
}
#endif

#endif
