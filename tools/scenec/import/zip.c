/* An archive ends with a record that points to its central directory, whose entries point to the
 * local header before each file. Some writers put every size into ZIP64's 64-bit fields, however
 * small it is. */
#include "tools/scenec/import/zip.h"

#include "tools/common/base/text.h"

#include <string.h>
#include <zlib.h>

/* The fixed sizes of the records, and where their fields are. */
enum { END_SIZE = 22, END_COUNTS = 8, END_DIRECTORY_SIZE = 12, END_DIRECTORY = 16 };
enum { LOCATOR_SIZE = 20, LOCATOR_END = 8, END64_SIZE = 56, END64_DIRECTORY = 48 };
enum { ENTRY_SIZE = 46, ENTRY_SHARED = 6, ENTRY_LENGTHS = 28, ENTRY_HEADER = 42 };
enum { HEADER_SIZE = 30, HEADER_SHARED = 4, HEADER_LENGTHS = 26 };
/* The fields that a directory entry and a local header share. */
enum {
    SHARED_SIZE = 26,
    FLAGS = 2,
    METHOD = 4,
    CRC = 10,
    STORED_SIZE = 14,
    FULL_SIZE = 18,
    NAME_LENGTH = 22
};

enum { LOCKED = 1, STORED = 0, DEFLATED = 8, ZIP64_FIELD = 1, MAX_DEFLATE_RATIO = 1032 };

static size_t get(const uint8_t *bytes, size_t size)
{
    return (size_t)sp_little_endian(bytes, size);
}

static bool holds(sp_bytes file, size_t offset, size_t size, const char signature[4])
{
    return offset <= file.size && size <= file.size - offset &&
           memcmp(file.data + offset, signature, 4) == 0;
}

bool sp_is_zip(sp_bytes file)
{
    return holds(file, 0, HEADER_SIZE, "PK\3\4");
}

static sp_result refuse(sp_build *build)
{
    return sp_fail(build, SP_BAD_INPUT, "bad-model",
                   "its zip archive is cut short, damaged or locked; copy or export it again");
}

/* ---- Reading ---- */

/* Beyond the file if there is none. */
static size_t find_directory(sp_bytes file)
{
    size_t end = file.size - END_SIZE;
    while (end > 0 && !holds(file, end, END_SIZE, "PK\5\6"))
        end--;
    if (end < LOCATOR_SIZE)
        return SIZE_MAX;
    if (!holds(file, end - LOCATOR_SIZE, LOCATOR_SIZE, "PK\6\7"))
        return get(file.data + end + END_DIRECTORY, 4);
    end = get(file.data + end - LOCATOR_SIZE + LOCATOR_END, 8);
    return holds(file, end, END64_SIZE, "PK\6\6") ? get(file.data + end + END64_DIRECTORY, 8)
                                                  : SIZE_MAX;
}

/* Replaces each of the three values that is all ones with the next of ZIP64's extra field. */
static void widen(const uint8_t *extra, size_t size, size_t values[3])
{
    size_t at = 0;
    while (at + 4 <= size && get(extra + at, 2) != ZIP64_FIELD)
        at += 4 + get(extra + at + 2, 2);
    at += 4;
    for (int i = 0; i < 3 && at + 8 <= size; i++) {
        if (values[i] == UINT32_MAX) {
            values[i] = get(extra + at, 8);
            at += 8;
        }
    }
}

static bool read_entry(sp_bytes file, const uint8_t *record, sp_zip_entry *entry)
{
    const uint8_t *shared = record + ENTRY_SHARED;
    const char *name = (const char *)record + ENTRY_SIZE;
    size_t name_length = get(shared + NAME_LENGTH, 2);
    size_t values[3] = {get(shared + FULL_SIZE, 4), get(shared + STORED_SIZE, 4),
                        get(record + ENTRY_HEADER, 4)};
    widen(record + ENTRY_SIZE + name_length, get(record + ENTRY_LENGTHS + 2, 2), values);
    size_t start = values[2];
    if (!holds(file, start, HEADER_SIZE, "PK\3\4") || (shared[FLAGS] & LOCKED))
        return false;
    const uint8_t *lengths = file.data + start + HEADER_LENGTHS;
    start += HEADER_SIZE + get(lengths, 2) + get(lengths + 2, 2);
    if (start > file.size || values[1] > file.size - start)
        return false;
    size_t method = get(shared + METHOD, 2);
    *entry = (sp_zip_entry){
        {name, name + name_length}, file.data + start, values[1], values[0], method == DEFLATED};
    return entry->is_deflated || (method == STORED && entry->size == entry->stored_size);
}

sp_result sp_zip_open(sp_build *build, sp_bytes file, sp_zip *zip)
{
    bool is_small = file.size < SP_IMPORT_MAX_FILE_SIZE / MAX_DEFLATE_RATIO;
    *zip = (sp_zip){.room = is_small ? file.size * MAX_DEFLATE_RATIO : SP_IMPORT_MAX_FILE_SIZE};
    if (!sp_is_zip(file))
        return refuse(build);
    for (size_t at = find_directory(file); holds(file, at, ENTRY_SIZE, "PK\1\2");) {
        const uint8_t *record = file.data + at;
        const uint8_t *lengths = record + ENTRY_LENGTHS; /* of its name, extra field and comment */
        at += ENTRY_SIZE + get(lengths, 2) + get(lengths + 2, 2) + get(lengths + 4, 2);
        if (at > file.size || !read_entry(file, record, SP_PUSH(&build->arena, zip->entries)))
            return refuse(build);
    }
    return zip->entries.count > 0 ? SP_DONE : refuse(build);
}

sp_result sp_zip_unpack(sp_build *build, sp_zip *zip, const sp_zip_entry *entry, sp_bytes *contents)
{
    if (entry->size > zip->room)
        return refuse(build);
    zip->room -= entry->size;
    *contents = (sp_bytes){SP_NEW(&build->arena, uint8_t, entry->size + 1), entry->size};
    if (!entry->is_deflated) {
        memcpy(contents->data, entry->stored, entry->size);
        return SP_DONE;
    }
    z_stream stream = {.next_in = (Bytef *)entry->stored,
                       .avail_in = (uInt)entry->stored_size,
                       .next_out = contents->data,
                       .avail_out = (uInt)entry->size};
    int status = inflateInit2(&stream, -MAX_WBITS);
    if (status == Z_OK) {
        status = inflate(&stream, Z_FINISH);
        inflateEnd(&stream);
    }
    if (status == Z_MEM_ERROR)
        sp_arena_run_out(&build->arena, entry->size);
    return status == Z_STREAM_END && stream.avail_out == 0 ? SP_DONE : refuse(build);
}

/* ---- Writing ---- */

static void put(char *bytes, size_t size, size_t value)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)(value >> (8 * i));
}

sp_bytes sp_zip_write(sp_arena *arena, const sp_zip_entry *entries, size_t count)
{
    sp_text archive = {0};
    sp_text directory = {0};
    for (const sp_zip_entry *entry = entries; entry < entries + count; entry++) {
        size_t name_length = (size_t)(entry->name.end - entry->name.at);
        char header[HEADER_SIZE] = "PK\3\4";
        char *shared = header + HEADER_SHARED;
        put(shared + CRC, 4, crc32(0, entry->stored, (uInt)entry->size));
        put(shared + STORED_SIZE, 4, entry->size);
        put(shared + FULL_SIZE, 4, entry->size);
        put(shared + NAME_LENGTH, 2, name_length);
        char record[ENTRY_SIZE] = "PK\1\2";
        memcpy(record + ENTRY_SHARED, shared, SHARED_SIZE);
        put(record + ENTRY_HEADER, 4, archive.count);
        sp_text_add(arena, &directory, record, sizeof record);
        sp_text_add(arena, &directory, entry->name.at, name_length);
        sp_text_add(arena, &archive, header, sizeof header);
        sp_text_add(arena, &archive, entry->name.at, name_length);
        sp_text_add(arena, &archive, (const char *)entry->stored, entry->size);
    }
    char end[END_SIZE] = "PK\5\6";
    put(end + END_COUNTS, 2, count);
    put(end + END_COUNTS + 2, 2, count);
    put(end + END_DIRECTORY_SIZE, 4, directory.count);
    put(end + END_DIRECTORY, 4, archive.count);
    sp_text_add(arena, &archive, sp_text_string(&directory), directory.count);
    sp_text_add(arena, &archive, end, sizeof end);
    return sp_text_bytes(&archive);
}
