/* Opens a pack: checks the header and the directory, and notes where each known section lies.
 * No payload byte is read, so opening costs the same for any size of pack. */
#include "runtime/core/pack/pack.h"

#include <string.h>

/* Newer glibc has already asked the processor; the compiler's own way adds 5 KB to a program. */
#if defined(__x86_64__) && defined(__GLIBC__)
#if __GLIBC_PREREQ(2, 34)
#include <sys/platform/x86.h>
#endif
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "packs are used in place, which takes a little-endian processor"
#endif

const char *sp_version(void)
{
    return SP_VERSION;
}

const char *sp_status_text(sp_status status)
{
    switch (status) {
    case SP_OK:
        return "no error";
    case SP_ERR_ARGUMENT:
        return "an argument is out of range or not finite, or memory is short or misaligned";
    case SP_ERR_IO:
        return "the file cannot be opened or mapped";
    case SP_ERR_NOT_A_PACK:
        return "this is not a pack";
    case SP_ERR_TEXT_MODE:
        return "the pack was copied as text, which changed its bytes";
    case SP_ERR_TRUNCATED:
        return "the pack is cut short";
    case SP_ERR_CORRUPT:
        return "the pack is damaged";
    case SP_ERR_UNSUPPORTED:
        return "the pack needs a newer release of Scenepack";
    case SP_ERR_FULL:
        return "the array is too short for the results";
    case SP_ERR_MISSING:
        return "the pack does not hold what was asked for";
    case SP_ERR_GRAPHICS:
        return "the OpenGL context cannot do what the renderer needs";
    case SP_ERR_NOT_LOADED:
        return "the query reaches a placement whose pack is not loaded";
    case SP_ERR_WORLD_FULL:
        return "the world has no room for another placement";
    case SP_ERR_PLACEMENT:
        return "the placement was removed, or its id was never set";
    case SP_ERR_NODE:
        return "the node is not in the pack (was its name found?), or is merged into the static "
               "geometry (tag it -dyn)";
    case SP_ERR_TRANSFORM:
        return "the position or the transform is not finite, or flattens space";
    case SP_ERR_WRONG_STATE:
        return "the state belongs to another pack";
    case SP_ERR_NOT_UPDATED:
        return "a state has changed and has not been updated";
    case SP_ERR_OPTIONS:
        return "the options did not start from their defaults call, or set a field that does not "
               "apply here";
    case SP_ERR_RAY:
        return "the ray is not finite, has no direction, or has a negative min_distance";
    case SP_ERR_MAX_DISTANCE:
        return "max_distance is not above 0; INFINITY is no limit";
    case SP_ERR_SHAPE:
        return "the point, box, shape or move is not finite, or has a negative size";
    case SP_ERR_VIEW:
        return "the view is not finite, or has no direction or no area";
    case SP_ERR_MEMORY:
        return "the memory is NULL, too small or not aligned to 8";
    }
    return "unknown status";
}

uint32_t sp_section_stride(uint32_t kind)
{
    static const uint16_t strides[SP_KIND_LIMIT] = {
#define STRIDE_OF(name, kind, record, stage) [kind] = sizeof(record),
        SP_SECTIONS(STRIDE_OF)
#undef STRIDE_OF
    };
    return kind < SP_KIND_LIMIT ? strides[kind] : 0;
}

const char *sp_section_name(uint32_t kind)
{
    switch (kind) {
#define NAME_OF(name, kind, record, stage)                                                         \
    case kind:                                                                                     \
        return #name;
        SP_SECTIONS(NAME_OF)
#undef NAME_OF
    default:
        return NULL;
    }
}

static uint32_t processor_features(void)
{
#if defined(__x86_64__) && defined(CPU_FEATURE_ACTIVE)
    bool avx2 = CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(BMI2);
    return SP_FEATURE_SIMD4 | (avx2 ? SP_FEATURE_AVX2 : 0);
#elif defined(__x86_64__) && defined(__GNUC__)
    __builtin_cpu_init(); /* we may be called before the constructors have run */
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    return SP_FEATURE_SIMD4 | (avx2 ? SP_FEATURE_AVX2 : 0);
#elif defined(_M_X64) || defined(__SSE2__) || defined(__aarch64__) || defined(__wasm_simd128__)
    return SP_FEATURE_SIMD4;
#else
    return 0;
#endif
}

void sp_pack_clear(sp_pack *pack)
{
    *pack = (sp_pack){.private_features = processor_features()};
}

static sp_status check_signature(const uint8_t *bytes, size_t size)
{
    enum { NAME_SIZE = 4, SIGNATURE_SIZE = 8 };
    if (size < NAME_SIZE || memcmp(bytes + 1, &SP_DISK_SIGNATURE[1], NAME_SIZE - 1) != 0)
        return SP_ERR_NOT_A_PACK;
    size_t compared = size < SIGNATURE_SIZE ? size : SIGNATURE_SIZE;
    return memcmp(bytes, SP_DISK_SIGNATURE, compared) == 0 ? SP_OK : SP_ERR_TEXT_MODE;
}

static sp_status check_header(const sp_disk_header *header, size_t size)
{
    if (size < sizeof *header)
        return SP_ERR_TRUNCATED;
    if (header->version > SP_DISK_VERSION)
        return SP_ERR_UNSUPPORTED;
    if (header->version == 0 || header->section_count > SP_DISK_MAX_SECTIONS)
        return SP_ERR_CORRUPT;
    size_t head_size = sizeof *header + header->section_count * sizeof(sp_disk_section);
    if (size < head_size)
        return SP_ERR_TRUNCATED;
    if (header->checksum != sp_head_checksum(header) || header->file_size < head_size)
        return SP_ERR_CORRUPT;
    return size < header->file_size ? SP_ERR_TRUNCATED : SP_OK;
}

/* Sections lie in the directory's order without overlap, so none is counted twice by a pass over
 * them all. */
static sp_status bind_sections(sp_pack *pack)
{
    const sp_disk_header *header = sp_pack_header(pack);
    const sp_disk_section *directory = sp_pack_directory(pack);
    uint64_t end = sizeof *header + header->section_count * sizeof *directory;
    sp_status status = SP_OK;
    for (uint32_t i = 0; i < header->section_count; i++) {
        const sp_disk_section *entry = &directory[i];
        if (entry->kind <= (i > 0 ? directory[i - 1].kind : 0) || entry->stride == 0 ||
            entry->offset % SP_DISK_ALIGNMENT != 0 || entry->offset < end ||
            entry->offset > header->file_size ||
            entry->count > (header->file_size - entry->offset) / entry->stride)
            return SP_ERR_CORRUPT;
        end = entry->offset + entry->count * entry->stride;

        uint32_t stride = sp_section_stride(entry->kind);
        if (stride == 0) {
            if (entry->flags & SP_DISK_SECTION_REQUIRED)
                status = SP_ERR_UNSUPPORTED;
            continue;
        }
        if (entry->stride != stride || (stride > 1 && entry->count >= SP_NONE))
            return SP_ERR_CORRUPT;
        pack->private_data[entry->kind] = (const uint8_t *)header + entry->offset;
        pack->private_count[entry->kind] = entry->count;
    }
    /* A thin tile's sections have gaps, so it holds nothing until it is assembled. */
    for (uint32_t kind = 0; SP_COUNT(pack, TILE_RUNS) > 0 && kind < SP_KIND_LIMIT; kind++) {
        if (kind != SP_SECTION_TILE_RUNS) {
            pack->private_data[kind] = NULL;
            pack->private_count[kind] = 0;
        }
    }
    return status;
}

sp_status sp_pack_open(sp_pack *pack, const void *bytes, size_t size)
{
    sp_pack_clear(pack);
    if ((!bytes && size > 0) || (uintptr_t)bytes % 8 != 0)
        return SP_ERR_ARGUMENT;
    const sp_disk_header *header = (const sp_disk_header *)bytes;
    sp_status status = check_signature((const uint8_t *)bytes, size);
    if (status == SP_OK)
        status = check_header(header, size);
    if (status != SP_OK)
        return status;

    pack->private_bytes = bytes;
    pack->private_size = size;
    memcpy(pack->private_origin, header->origin, sizeof header->origin);
    status = bind_sections(pack);
    if (status != SP_OK)
        sp_pack_clear(pack);
    return status;
}

const char *sp_pack_string(const sp_pack *pack, uint32_t offset)
{
    const char *strings = SP_ARRAY(pack, STRINGS);
    uint64_t size = SP_BYTE_COUNT(pack, STRINGS);
    return offset < size && strings[size - 1] == '\0' ? strings + offset : "";
}

sp_status sp_section_get(const sp_pack *pack, uint32_t index, sp_section *section)
{
    *section = (sp_section){0};
    if (!sp_pack_header(pack) || index >= sp_pack_header(pack)->section_count)
        return SP_ERR_ARGUMENT;
    const sp_disk_section *entry = &sp_pack_directory(pack)[index];
    section->data = (const uint8_t *)pack->private_bytes + entry->offset;
    section->name = sp_section_name(entry->kind);
    section->count = entry->count;
    section->stride = entry->stride;
    section->kind = entry->kind;
    return SP_OK;
}
