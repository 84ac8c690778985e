/* One pass over the tiles finds the pieces that several have, and a second takes those out. A tile
 * names a piece by the hash of its content, so its file stays the same when the library changes. */
#include "tools/common/model/tile_sharing.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/sort.h"
#include "tools/common/base/string_map.h"
#include "tools/common/model/mesh_pieces.h"

#include <inttypes.h>
#include <string.h>

/* A thin tile must be copied where a whole one is mapped, so it has to save this share of its size,
 * and more bytes than its directory and runs take. */
#define MIN_SAVED_SHARE (1.0 / 32)
#define MIN_SAVED_SIZE 16384u

typedef struct known_piece {
    uint64_t key;
    uint32_t kind;
    uint32_t first_tile;
    bool is_repeated;      /* in a later tile */
    sp_bytes bytes, marks; /* in the spill, once a tile borrows it */
} known_piece;

typedef struct sharer {
    sp_build *build;
    sp_spill *spill;
    sp_arena arena;
    SP_LIST(known_piece) pieces;
    sp_string_map numbers; /* of those, by key */
} sharer;

static sp_pack open_tile(const sp_listed_tile *tile)
{
    sp_pack pack;
    (void)sp_pack_open(&pack, tile->file.data, tile->file.size);
    return pack;
}

/* It is good until the next call. */
static known_piece *meet_piece(sharer *self, uint32_t tile, uint32_t kind, uint64_t key)
{
    char name[2 * sizeof key + 1];
    snprintf(name, sizeof name, "%" PRIx64, key);
    uint32_t number = sp_string_map_get(&self->numbers, name);
    if (number >= self->pieces.count) {
        number = (uint32_t)self->pieces.count;
        *SP_PUSH(&self->arena, self->pieces) =
            (known_piece){.key = key, .kind = kind, .first_tile = tile};
        sp_string_map_set(&self->arena, &self->numbers,
                          sp_arena_string(&self->arena, name, strlen(name)), number);
    }
    known_piece *piece = &self->pieces.items[number];
    piece->is_repeated |= piece->first_tile != tile;
    return piece;
}

/* Counts a tile's pieces, and gives those that another tile is known to have. */
static sp_mesh_pieces find_repeated(sharer *self, sp_build *work, const sp_pack *pack,
                                    uint32_t tile)
{
    sp_mesh_pieces all = sp_find_mesh_pieces(&work->arena, pack);
    sp_mesh_pieces repeated = {0};
    for (size_t i = 0; i < all.count; i++) {
        sp_arena_mark mark = sp_arena_save(&work->scratch);
        uint64_t key = sp_lift_piece(&work->scratch, pack, all.items[i]).key;
        sp_arena_rewind(&work->scratch, mark);
        if (meet_piece(self, tile, all.items[i].kind, key)->is_repeated)
            *SP_PUSH(&work->arena, repeated) = all.items[i];
    }
    return repeated;
}

/* ---- A thin tile ---- */

typedef struct thinner {
    sp_build *work;
    sp_model model;
    SP_LIST(sp_disk_tile_run) runs;
    SP_LIST(uint32_t) kinds; /* of each run. Until the end, its offset is within that section */
} thinner;

static void add_run(thinner *thin, uint32_t kind, sp_disk_tile_run run)
{
    if (run.size == 0)
        return;
    *SP_PUSH(&thin->work->arena, thin->runs) = run;
    *SP_PUSH(&thin->work->arena, thin->kinds) = kind;
}

/* Keeps of a section what lies between some pieces, and gives it the runs that put it together. */
static sp_result thin_section(sharer *self, thinner *thin, const sp_pack *pack, uint32_t tile,
                              sp_model_section section, const sp_mesh_piece *pieces, size_t count)
{
    const uint32_t kind = section.entry.kind;
    const uint8_t *whole = section.data;
    size_t size = (size_t)section.entry.count * section.entry.stride;
    uint8_t *kept = SP_NEW(&thin->work->arena, uint8_t, size);
    size_t kept_size = 0;
    for (size_t i = 0, first = 0;; i++) {
        size_t own_size = (i < count ? pieces[i].offset : size) - first;
        memcpy(kept + kept_size, whole + first, own_size);
        add_run(thin, kind, (sp_disk_tile_run){.offset = kept_size, .size = own_size});
        kept_size += own_size;
        if (i == count)
            break;
        first = pieces[i].offset + pieces[i].size;

        sp_arena_mark mark = sp_arena_save(&thin->work->scratch);
        sp_lifted_piece lifted = sp_lift_piece(&thin->work->scratch, pack, pieces[i]);
        add_run(thin, kind,
                (sp_disk_tile_run){.key = lifted.key,
                                   .size = lifted.bytes.size,
                                   .addends = {lifted.addends[0], lifted.addends[1]}});
        known_piece *known = meet_piece(self, tile, kind, lifted.key);
        if (!known->bytes.data) {
            known->bytes = lifted.bytes;
            known->marks = lifted.marks;
            SP_TRY(sp_spill_move(self->build, self->spill, &known->bytes));
            SP_TRY(sp_spill_move(self->build, self->spill, &known->marks));
        }
        sp_arena_rewind(&thin->work->scratch, mark);
    }
    section.data = kept;
    section.entry.count = kept_size / section.entry.stride;
    sp_model_put_section(thin->work, &thin->model, &section);
    return SP_DONE;
}

/* The runs are in the file that they point into, so its layout is needed first. */
static sp_bytes encode_thin(thinner *thin)
{
    sp_arena *arena = &thin->work->arena;
    SP_PUT(thin->work, &thin->model, TILE_RUNS, thin->runs.items, thin->runs.count);
    uint8_t *head = sp_arena_alloc(arena, thin->model.sections.count + 2, sizeof(sp_disk_section));
    const sp_disk_section *entry = sp_model_encode_head(&thin->model, head);
    for (size_t i = 0; i < thin->runs.count; i++)
        if (thin->runs.items[i].key == 0)
            thin->runs.items[i].offset += entry[sp_model_find(&thin->model, thin->kinds.items[i]) -
                                                thin->model.sections.items]
                                              .offset;
    return sp_model_encode(&thin->model, arena);
}

static sp_result thin_tile(sharer *self, sp_build *work, sp_listed_tile *tile, uint32_t number)
{
    sp_pack pack = open_tile(tile);
    sp_mesh_pieces pieces = find_repeated(self, work, &pack, number);
    size_t saved = 0;
    for (size_t i = 0; i < pieces.count; i++)
        saved += pieces.items[i].size;
    if (!pieces.items || saved < MIN_SAVED_SIZE ||
        (double)saved < MIN_SAVED_SHARE * (double)tile->file.size)
        return SP_DONE;

    thinner thin = {.work = work};
    const sp_disk_header *header = sp_pack_header(&pack);
    memcpy(thin.model.origin, header->origin, sizeof header->origin);
    size_t end = sizeof *header + header->section_count * sizeof(sp_disk_section);
    SP_PUT(work, &thin.model, TILE_HEAD, tile->file.data, end);
    add_run(&thin, SP_SECTION_TILE_HEAD, (sp_disk_tile_run){.size = end});
    for (size_t i = 0, first = 0, next = 0; i < header->section_count; i++, first = next) {
        const sp_disk_section *entry = &sp_pack_directory(&pack)[i];
        while (next < pieces.count && pieces.items[next].kind == entry->kind)
            next++;
        thin.runs.items[thin.runs.count - 1].padding = (uint32_t)(entry->offset - end);
        end = (size_t)(entry->offset + entry->count * entry->stride);
        SP_TRY(thin_section(self, &thin, &pack, number,
                            (sp_model_section){*entry, tile->file.data + entry->offset},
                            pieces.items + first, next - first));
    }
    sp_bytes file = encode_thin(&thin);
    if (file.size < tile->file.size)
        tile->file = (sp_bytes){memcpy(tile->file.data, file.data, file.size), file.size};
    return SP_DONE;
}

/* ---- The library ---- */

static int compare_keys(const void *left, const void *right)
{
    return SP_COMPARE(((const known_piece *)left)->key, ((const known_piece *)right)->key);
}

static sp_listed_tile *add_library(sp_build *build, sp_tile_list *tiles)
{
    (void)SP_PUSH(&build->arena, *tiles);
    for (size_t i = tiles->count - 1; i > 0; i--) {
        tiles->items[i] = tiles->items[i - 1];
        tiles->items[i].record.end++;
    }
    tiles->items[0] = (sp_listed_tile){
        .record = {.bounds = sp_box_pack(sp_box_empty()), .end = 1, .kind = SP_DISK_TILE_LIBRARY}};
    return tiles->items;
}

/* The records go in order of key, and the bytes in order of kind, which a download makes use of. */
static sp_result put_pieces(sharer *self, const known_piece *pieces, size_t count, sp_model *model)
{
    sp_build *build = self->build;
    uint64_t *keys = SP_NEW(&self->arena, uint64_t, count);
    sp_disk_piece *records = SP_NEW(&self->arena, sp_disk_piece, count);
    sp_bytes bytes = {0};
    sp_bytes marks = {0};
    for (uint32_t kind = 0; kind < SP_KIND_LIMIT; kind++) {
        for (size_t i = 0; i < count; i++) {
            if (pieces[i].kind != kind)
                continue;
            keys[i] = pieces[i].key;
            records[i] = (sp_disk_piece){
                bytes.size, pieces[i].bytes.size, marks.size, pieces[i].marks.size, kind, 0};
            bytes.size += pieces[i].bytes.size;
            marks.size += pieces[i].marks.size;
        }
    }
    SP_TRY(sp_spill_allocate(build, self->spill, &bytes));
    SP_TRY(sp_spill_allocate(build, self->spill, &marks));
    for (size_t i = 0; i < count; i++) {
        memcpy(bytes.data + records[i].offset, pieces[i].bytes.data, pieces[i].bytes.size);
        if (pieces[i].marks.size > 0)
            memcpy(marks.data + records[i].first_mark, pieces[i].marks.data, pieces[i].marks.size);
        sp_spill_touch(self->spill, 2 * pieces[i].bytes.size);
    }
    SP_PUT(build, model, PIECE_KEYS, keys, count);
    SP_PUT(build, model, PIECES, records, count);
    SP_PUT(build, model, PIECE_BYTES, bytes.data, bytes.size);
    SP_PUT(build, model, PIECE_MARKS, marks.data, marks.size);
    return SP_DONE;
}

/* The pieces that a library had before are dropped. */
static sp_result fill_library(sharer *self, sp_tile_list *tiles)
{
    size_t count = 0;
    for (size_t i = 0; i < self->pieces.count; i++)
        if (self->pieces.items[i].bytes.data)
            self->pieces.items[count++] = self->pieces.items[i];
    sp_listed_tile *library = tiles->items;
    bool exists = library->record.kind == SP_DISK_TILE_LIBRARY;
    sp_pack old = open_tile(library);
    if (count == 0 && !(exists && SP_COUNT(&old, PIECES) > 0))
        return SP_DONE;

    sp_model model = {0};
    if (exists)
        sp_model_of_pack(self->build, &old, &model);
    else
        library = add_library(self->build, tiles);
    if (count > 0)
        sp_sort(self->pieces.items, count, sizeof *self->pieces.items, compare_keys);
    SP_TRY(put_pieces(self, self->pieces.items, count, &model));
    sp_bytes file = {.size = (size_t)sp_model_size(&model)};
    SP_TRY(sp_spill_allocate(self->build, self->spill, &file));
    sp_model_encode_into(&model, file.data);
    sp_listed_tile_set(library, file);
    sp_spill_page_out(self->spill);
    return SP_DONE;
}

static sp_result share(sharer *self, sp_tile_list *tiles)
{
    sp_memory_policy *policy = self->arena.policy;
    for (size_t step = 0; step < 2 * tiles->count; step++) {
        sp_progress(self->build, "sharing meshes", step, 2 * tiles->count);
        uint32_t number = (uint32_t)(step < tiles->count ? step : step - tiles->count);
        sp_listed_tile *tile = &tiles->items[number];
        if (tile->record.kind != SP_DISK_TILE_WHOLE)
            continue;
        sp_build work = {.arena.policy = policy, .scratch.policy = policy};
        sp_result result = SP_DONE;
        if (step < tiles->count) {
            sp_pack pack = open_tile(tile);
            (void)find_repeated(self, &work, &pack, number);
        } else {
            result = thin_tile(self, &work, tile, number);
        }
        sp_build_free(&work);
        sp_spill_touch(self->spill, (size_t)tile->record.size);
        SP_TRY(result);
    }
    sp_progress(self->build, "sharing meshes", 2 * tiles->count, 2 * tiles->count);
    return fill_library(self, tiles);
}

sp_result sp_share_meshes(sp_build *build, sp_spill *spill, sp_tile_list *tiles)
{
    sharer self = {.build = build, .spill = spill, .arena.policy = build->arena.policy};
    sp_result result = share(&self, tiles);
    sp_arena_free(&self.arena);
    return result;
}
