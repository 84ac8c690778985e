/* How the runtime and the tools reach a pack's sections. Not part of the public API.
 *
 * sp_pack_open has checked that each section lies within the file, has its record's stride and,
 * unless its records are single bytes, fewer than 2^32 of them. What the records say is unchecked:
 * compare every index that comes from the pack with a count before following it. */
#ifndef SP_CORE_PACK_H
#define SP_CORE_PACK_H

#include "formats/spk.h"
#include "scenepack/geometry.h"

#define SP_KIND_LIMIT 192u /* every kind that this runtime knows is below it */

/* SP_ARRAY(pack, NODES) is a `const sp_disk_node *` to SP_COUNT(pack, NODES) records. */
#define SP_ARRAY(pack, name) ((const sp_record_##name *)(pack)->private_data[SP_SECTION_##name])
#define SP_COUNT(pack, name) ((uint32_t)(pack)->private_count[SP_SECTION_##name])

/* The count of a section of bytes, which may pass 2^32. */
#define SP_BYTE_COUNT(pack, name) ((pack)->private_count[SP_SECTION_##name])

/* The record at `index`, or NULL if there is none. */
#define SP_AT(pack, name, index)                                                                   \
    ((const sp_record_##name *)sp_pack_record(pack, SP_SECTION_##name, index,                      \
                                              sizeof(sp_record_##name)))

/* Whether records `first` to `first + count - 1` all exist. */
#define SP_HOLDS(pack, name, first, count)                                                         \
    sp_range_within(first, count, (pack)->private_count[SP_SECTION_##name])

/* Whether `index` is a record or SP_NONE. */
#define SP_HOLDS_OR_NONE(pack, name, index) ((index) == SP_NONE || (index) < SP_COUNT(pack, name))

/* Bits of sp_pack.private_features, set when the pack is opened. Tests clear them to reach the
 * slower paths. */
#define SP_FEATURE_SIMD4 1u /* SSE2 or NEON */
#define SP_FEATURE_AVX2 2u  /* and BMI2, which comes with BMI1, LZCNT and POPCNT */

static inline bool sp_range_within(uint64_t first, uint64_t count, uint64_t limit)
{
    return first <= limit && count <= limit - first;
}

static inline const void *sp_pack_record(const sp_pack *pack, uint32_t kind, uint64_t index,
                                         size_t stride)
{
    if (index >= pack->private_count[kind])
        return NULL;
    return (const char *)pack->private_data[kind] + (size_t)index * stride;
}

/* NULL unless the pack was opened from bytes. */
static inline const sp_disk_header *sp_pack_header(const sp_pack *pack)
{
    return (const sp_disk_header *)pack->private_bytes;
}

/* Only for a pack that has a header. */
static inline const sp_disk_section *sp_pack_directory(const sp_pack *pack)
{
    return (const sp_disk_section *)(sp_pack_header(pack) + 1);
}

/* The string at `offset`, or "" if there is none. */
const char *sp_pack_string(const sp_pack *pack, uint32_t offset);

/* The traits of a level-0 triangle, or NULL if an index on the way is bad. */
static inline const sp_disk_traits *sp_pack_triangle_traits(const sp_pack *pack, uint32_t triangle)
{
    const sp_disk_triangle *record = SP_AT(pack, TRIANGLES, triangle);
    const sp_disk_cluster *cluster = record ? SP_AT(pack, CLUSTERS, record->cluster) : NULL;
    return cluster ? SP_AT(pack, TRAITS, cluster->traits) : NULL;
}

/* A level-0 triangle's corners in its mesh's space. False if an index is bad. */
static inline bool sp_pack_triangle_corners(const sp_pack *pack, uint32_t triangle,
                                            sp_vec3 corners[3])
{
    const sp_disk_corners *record = SP_AT(pack, CORNERS, triangle);
    if (!record)
        return false;
    for (int i = 0; i < 3; i++) {
        const sp_disk_position *position = SP_AT(pack, POSITIONS, record->vertex[i]);
        if (!position)
            return false;
        corners[i] = (sp_vec3){position->xyz[0], position->xyz[1], position->xyz[2]};
    }
    return true;
}

/* The public form of a traits record. */
sp_status sp_pack_traits(const sp_pack *pack, uint32_t index, sp_traits *traits);

/* How many items culling addresses; see sp_disk_instance. 0 if the records are damaged. */
uint32_t sp_pack_item_count(const sp_pack *pack);

/* Makes an empty pack. The tools then point its sections at arrays that are not yet a file. */
void sp_pack_clear(sp_pack *pack);

/* The record size of a known kind, or 0. */
uint32_t sp_section_stride(uint32_t kind);

/* The name of a known kind, or NULL. */
const char *sp_section_name(uint32_t kind);

/* The bytes in one mip of an SP_DISK_TEXTURE_* format. */
size_t sp_mip_size(uint32_t format, uint32_t width, uint32_t height);

/* XXH32 with seed 0. */
uint32_t sp_checksum(const void *bytes, size_t size);

/* What the checksum of `header` should be. The directory follows it in memory. */
uint32_t sp_head_checksum(const sp_disk_header *header);

#endif
