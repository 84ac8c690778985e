/* The filter for zipped COLLADA. Assimp finds the images in the archive, so it must still get one.
 *
 * The archive is copied as it is. Each document in it is filtered and added after that, without
 * compression, and a new central directory points to the additions. The format is PKWARE's APPNOTE,
 * without ZIP64, which only archives beyond our limit on a file's size need. */
#include "tools/common/base/text.h"
#include "tools/scenec/import/importer.h"
#include "tools/scenec/import/scan.h"

#include <string.h>
#include <zlib.h>

/* The fixed sizes of the records, and where their fields are. */
enum { END_SIZE = 22, END_DIRECTORY = 16 };
enum { ENTRY_SIZE = 46, ENTRY_SHARED = 6, ENTRY_LENGTHS = 28, ENTRY_HEADER = 42 };
enum { HEADER_SIZE = 30, HEADER_SHARED = 4, HEADER_LENGTHS = 26 };
/* The fields that a directory entry and a local header share, up to the length of the name. */
enum { SHARED_SIZE = 24, FLAGS = 2, METHOD = 4, CRC = 10, STORED_SIZE = 14, FULL_SIZE = 18 };

enum { STORED = 0, DEFLATED = 8, MAX_DEFLATE_RATIO = 1032 };

static size_t get(const uint8_t *bytes, size_t size)
{
    return (size_t)sp_little_endian(bytes, size);
}

static void put(uint8_t *bytes, size_t size, size_t value)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> (8 * i));
}

static bool holds(sp_bytes file, size_t offset, size_t size, const char signature[4])
{
    return offset <= file.size && size <= file.size - offset &&
           memcmp(file.data + offset, signature, 4) == 0;
}

static bool inflate_raw(sp_arena *arena, sp_bytes from, uint8_t *to, size_t size)
{
    z_stream stream = {.next_in = (Bytef *)from.data,
                       .avail_in = (uInt)from.size,
                       .next_out = to,
                       .avail_out = (uInt)size};
    int status = inflateInit2(&stream, -MAX_WBITS);
    if (status == Z_OK) {
        status = inflate(&stream, Z_FINISH);
        inflateEnd(&stream);
    }
    if (status == Z_MEM_ERROR)
        sp_arena_run_out(arena, size);
    return status == Z_STREAM_END && stream.avail_out == 0;
}

/* The entry's contents with a NUL after them. `room` is what the documents may still add up to. */
static bool unpack(sp_arena *arena, sp_bytes file, const uint8_t *entry, size_t *room,
                   sp_bytes *contents)
{
    const uint8_t *shared = entry + ENTRY_SHARED;
    size_t start = get(entry + ENTRY_HEADER, 4);
    if (!holds(file, start, HEADER_SIZE, "PK\3\4"))
        return false;
    const uint8_t *lengths = file.data + start + HEADER_LENGTHS;
    start += HEADER_SIZE + get(lengths, 2) + get(lengths + 2, 2);
    size_t stored_size = get(shared + STORED_SIZE, 4), size = get(shared + FULL_SIZE, 4);
    size_t method = get(shared + METHOD, 2);
    if (start > file.size || stored_size > file.size - start || size > *room ||
        (method == STORED ? size != stored_size : method != DEFLATED))
        return false;
    *room -= size;
    uint8_t *bytes = SP_NEW(arena, uint8_t, size + 1);
    *contents = (sp_bytes){bytes, size};
    if (method == STORED)
        memcpy(bytes, file.data + start, size);
    return method == STORED ||
           inflate_raw(arena, (sp_bytes){file.data + start, stored_size}, bytes, size);
}

/* Adds a local header and the document, and makes the directory's entry describe them. */
static void append(sp_arena *arena, sp_text *archive, uint8_t *entry, sp_bytes document)
{
    uint8_t *shared = entry + ENTRY_SHARED;
    put(shared + FLAGS, 1, 0); /* the sizes no longer follow the data */
    put(shared + METHOD, 2, STORED);
    put(shared + CRC, 4, crc32(0, document.data, (uInt)document.size));
    put(shared + STORED_SIZE, 4, document.size);
    put(shared + FULL_SIZE, 4, document.size);
    put(entry + ENTRY_HEADER, 4, archive->count);
    char header[HEADER_SIZE] = "PK\3\4";
    memcpy(header + HEADER_SHARED, shared, SHARED_SIZE);
    sp_text_add(arena, archive, header, sizeof header);
    sp_text_add(arena, archive, (const char *)entry + ENTRY_SIZE, get(entry + ENTRY_LENGTHS, 2));
    sp_text_add(arena, archive, (const char *)document.data, document.size);
}

static bool is_document(const uint8_t *entry)
{
    const char *name = (const char *)entry + ENTRY_SIZE;
    size_t length = get(entry + ENTRY_LENGTHS, 2);
    return length > strlen(".dae") && !sp_text_starts_with(name, "__MACOSX/") &&
           sp_scan_is((sp_scan){name + length - strlen(".dae"), name + length}, ".dae");
}

static sp_result refuse(sp_importer *importer)
{
    return sp_fail(importer->build, SP_BAD_INPUT, "bad-model",
                   "its archive is cut short, damaged or locked; unzip it and give the .dae");
}

sp_result sp_filter_zae(sp_importer *importer, sp_bytes file, sp_bytes *filtered)
{
    sp_arena *arena = &importer->build->arena;
    if (!holds(file, 0, HEADER_SIZE, "PK\3\4"))
        return sp_filter_dae(importer, file, filtered);
    size_t end = file.size - END_SIZE;
    while (end > 0 && !holds(file, end, END_SIZE, "PK\5\6"))
        end--;
    size_t start = get(file.data + end + END_DIRECTORY, 4);
    if (start >= end)
        return refuse(importer);

    sp_text archive = {0};
    sp_text_add(arena, &archive, (const char *)file.data, start);
    uint8_t *directory = sp_arena_copy(arena, file.data + start, file.size - start + 1, 1);
    const sp_bytes entries = {directory, end - start};
    size_t room = file.size < SP_IMPORT_MAX_FILE_SIZE / MAX_DEFLATE_RATIO
                      ? file.size * MAX_DEFLATE_RATIO
                      : SP_IMPORT_MAX_FILE_SIZE;
    for (size_t at = 0; holds(entries, at, ENTRY_SIZE, "PK\1\2");) {
        uint8_t *entry = directory + at;
        const uint8_t *lengths = entry + ENTRY_LENGTHS; /* of its name, extra field and comment */
        at += ENTRY_SIZE + get(lengths, 2) + get(lengths + 2, 2) + get(lengths + 4, 2);
        if (at > entries.size)
            return refuse(importer);
        if (!is_document(entry))
            continue;
        sp_bytes document;
        if (!unpack(arena, file, entry, &room, &document))
            return refuse(importer);
        SP_TRY(sp_filter_dae(importer, document, &document));
        append(arena, &archive, entry, document);
    }
    put(directory + entries.size + END_DIRECTORY, 4, archive.count);
    sp_text_add(arena, &archive, (const char *)directory, file.size - start);
    *filtered = sp_text_bytes(&archive);
    return SP_DONE;
}
