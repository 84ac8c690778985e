/* Reads and verifies an index, and links a tile to the library. */
#include "runtime/core/tiles/tiles.h"

#include "runtime/core/base/vec.h"
#include "runtime/core/pack/verify.h"
#include "scenepack/tiles.h"

_Static_assert(SP_TILE_STAND_IN == SP_DISK_TILE_STAND_IN && SP_TILE_LIBRARY == SP_DISK_TILE_LIBRARY,
               "values are handed out as stored");

uint32_t sp_tile_count(const sp_pack *index)
{
    return SP_COUNT(index, TILES);
}

double sp_tile_side(const sp_pack *index)
{
    return SP_COUNT(index, TILE_GRID) > 0 ? SP_ARRAY(index, TILE_GRID)->side : 0;
}

uint64_t sp_tile_file_size(const sp_pack *index, uint32_t number)
{
    const uint64_t *size = SP_AT(index, TILE_FILE_SIZES, number);
    return size ? *size : SP_ARRAY(index, TILES)[number].size;
}

sp_status sp_tile_get(const sp_pack *index, uint32_t number, sp_tile *tile)
{
    const sp_disk_tile *record = SP_AT(index, TILES, number);
    *tile = (sp_tile){0};
    if (!record)
        return SP_ERR_ARGUMENT;
    memcpy(tile->origin, record->origin, sizeof tile->origin);
    tile->size = record->size;
    tile->file_size = sp_tile_file_size(index, number);
    tile->triangle_count = record->triangle_count;
    tile->bounds = sp_box_load(&record->bounds);
    tile->kind = record->kind;
    tile->level = record->level;
    tile->end = record->end;
    tile->error = record->error;
    if (record->size > 0) {
        for (size_t i = 0; i < 2 * sizeof record->name; i++)
            tile->name[i] = "0123456789abcdef"[record->name[i / 2] >> (i % 2 ? 0 : 4) & 15];
        memcpy(tile->name + 2 * sizeof record->name, ".spk", sizeof ".spk");
    }
    return SP_OK;
}

sp_status sp_tile_link(const sp_pack *index, uint32_t number, sp_pack *pack, const sp_pack *library)
{
    const sp_disk_tile *record = SP_AT(index, TILES, number);
    const sp_disk_header *header = sp_pack_header(pack);
    if (!record || !header || header->file_size != record->size ||
        header->checksum != record->checksum)
        return SP_ERR_ARGUMENT;
    pack->private_data[SP_LIBRARY_SLOT] = library;
    return SP_OK;
}

uint32_t sp_find_key(const uint64_t *keys, uint32_t count, uint64_t key)
{
    for (uint32_t first = 0, end = count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (keys[middle] == key)
            return middle;
        *(keys[middle] < key ? &first : &end) = middle + (keys[middle] < key);
    }
    return SP_NONE;
}

void sp_follow_texture(const sp_pack **pack, uint32_t *texture)
{
    const sp_pack *library = (*pack)->private_data[SP_LIBRARY_SLOT];
    const uint64_t *key = SP_AT(*pack, TEXTURE_KEYS, *texture);
    if (!library || !key)
        return;
    uint32_t found =
        sp_find_key(SP_ARRAY(library, TEXTURE_KEYS), SP_COUNT(library, TEXTURE_KEYS), *key);
    if (found != SP_NONE) {
        *pack = library;
        *texture = found;
    }
}

bool sp_piece_is_sound(const sp_pack *library, const sp_disk_piece *piece)
{
    return piece->size > 0 && SP_HOLDS(library, PIECE_BYTES, piece->offset, piece->size) &&
           SP_HOLDS(library, PIECE_MARKS, piece->first_mark, piece->mark_count);
}

bool sp_verify_tiles(const sp_pack *pack, sp_fault *fault)
{
    const sp_disk_tile *tiles = SP_ARRAY(pack, TILES);
    uint32_t count = SP_COUNT(pack, TILES);
    double side = sp_tile_side(pack);
    SP_REQUIRE(fault, count == 0 || (side > 0 && side <= FLT_MAX), TILE_GRID, 0, "bad side");
    uint32_t above[SP_DISK_MAX_TILE_LEVEL + 1]; /* levels fall on the way down, which bounds it */
    for (uint32_t i = 0, depth = 0; i < count; i++) {
        while (depth > 0 && tiles[above[depth - 1]].end <= i)
            depth--;
        const sp_disk_tile *parent = depth > 0 ? &tiles[above[depth - 1]] : NULL;
        bool is_stand_in = tiles[i].kind == SP_DISK_TILE_STAND_IN;
        SP_REQUIRE(fault,
                   tiles[i].kind <= (i == 0 ? SP_DISK_TILE_LIBRARY : SP_DISK_TILE_STAND_IN) &&
                       tiles[i].end > i && tiles[i].end <= (parent ? parent->end : count) &&
                       tiles[i].level < (parent ? parent->level : SP_DISK_MAX_TILE_LEVEL + 1) &&
                       (is_stand_in || (tiles[i].end == i + 1 && tiles[i].size > 0)) &&
                       tiles[i].error >= 0,
                   TILES, i, "bad kind, level, size or subtree");
        above[depth++] = i;
    }
    SP_REQUIRE(fault,
               SP_COUNT(pack, TILE_FILE_SIZES) == 0 || (SP_COUNT(pack, TILE_FILE_SIZES) == count &&
                                                        tiles->kind == SP_DISK_TILE_LIBRARY &&
                                                        tiles->size == sp_tile_file_size(pack, 0)),
               TILE_FILE_SIZES, 0, "bad count, or no library");
    SP_REQUIRE(fault, SP_COUNT(pack, TEXTURE_KEYS) <= SP_COUNT(pack, TEXTURES), TEXTURE_KEYS, 0,
               "bad count");
    for (uint32_t i = 0; i < SP_COUNT(pack, PINNED_VERTICES); i++)
        SP_REQUIRE(fault, SP_ARRAY(pack, PINNED_VERTICES)[i] < SP_COUNT(pack, POSITIONS),
                   PINNED_VERTICES, i, "bad index");
    for (uint32_t i = 0; i < SP_COUNT(pack, SHARED_MESHES); i++)
        SP_REQUIRE(fault, SP_ARRAY(pack, SHARED_MESHES)[i] < SP_COUNT(pack, MESHES), SHARED_MESHES,
                   i, "bad index");
    for (uint32_t i = 0; i < SP_COUNT(pack, PIECES); i++) {
        const sp_disk_piece *piece = &SP_ARRAY(pack, PIECES)[i];
        SP_REQUIRE(fault, sp_piece_is_sound(pack, piece), PIECES, i, "bad range");
    }
    return true;
}
