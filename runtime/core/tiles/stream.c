/* Chooses a cut through the tree of stand-ins by best-first refinement: the stand-in whose error
 * covers the most pixels is replaced by its children, until all are fine enough or the budget is
 * spent (compare Funkhouser and Sequin 1993, "Adaptive Display Algorithm for Interactive Frame
 * Rates During Visualization of Complex Virtual Environments").
 *
 * What is above the cut stays needed, which adds about a third. So there is always something to
 * draw, and going back to a coarser stand-in never waits for a load. */
#include "runtime/core/tiles/tiles.h"

#include "runtime/core/base/argument_checks.h"
#include "runtime/core/base/vec.h"
#include "scenepack/tiles.h"

/* In metres. A world without stand-ins has endless errors; this leaves them ordered by distance. */
#define MAX_STREAM_ERROR 1e20f
#define MIN_STREAM_DISTANCE 1e-3f

typedef struct stream_entry {
    sp_placement_id id;
    float urgency; /* its error over what an eye allows, while it is in the heap */
    bool is_needed, is_refined, was_refined;
    bool is_asked_for, is_attached, is_drawn;
} stream_entry;

struct sp_stream {
    const sp_pack *index;
    const sp_disk_tile *tiles;
    sp_world *world;
    stream_entry *entries;
    uint32_t *needed; /* the most urgent first */
    uint32_t *heap;
    uint32_t count, needed_count, heap_count;
    uint32_t load_cursor, unload_cursor;
    uint64_t needed_size;
    bool over_budget;
    sp_pack library; /* empty until it is attached; the tiles point here */
};

size_t sp_stream_size(const sp_pack *index)
{
    return sizeof(sp_stream) +
           SP_COUNT(index, TILES) * (sizeof(stream_entry) + 2 * sizeof(uint32_t));
}

sp_stream_options sp_stream_defaults(void)
{
    return (sp_stream_options){.size = sizeof(sp_stream_options),
                               .hysteresis = 0.25f,
                               .budget = 512000000,
                               .max_distance = INFINITY};
}

/* ---- Placements ---- */

/* Gives an entry its pack, or for NULL a place to wait for one. */
static sp_status place_entry(sp_stream *stream, uint32_t number, const sp_pack *pack)
{
    const sp_disk_tile *tile = &stream->tiles[number];
    stream_entry *entry = &stream->entries[number];
    sp_placement placement = sp_placement_defaults(pack);
    sp_placement old;
    bool exists = sp_world_get(stream->world, entry->id, &old) == SP_OK;
    if (exists) {
        placement.traits = old.traits;
        placement.user_data = old.user_data;
    }
    if (tile->kind == SP_DISK_TILE_STAND_IN)
        placement.traits = SP_TRAIT_LIGHTMAP;
    if (!pack) {
        memcpy(placement.position, tile->origin, sizeof placement.position);
        placement.bounds = sp_box_load(&tile->bounds);
        if (sp_box_is_empty(placement.bounds))
            placement.bounds = (sp_box){0};
    }
    return exists ? sp_world_set(stream->world, entry->id, &placement)
                  : sp_world_place(stream->world, &placement, &entry->id);
}

sp_status sp_stream_init(const sp_pack *index, sp_world *world, void *memory, size_t size,
                         sp_stream **stream)
{
    *stream = NULL;
    uint32_t count = SP_COUNT(index, TILES);
    sp_fault fault;
    if (count == 0)
        return SP_ERR_MISSING;
    if (!sp_memory_suits(memory, size, sp_stream_size(index)))
        return SP_ERR_MEMORY;
    if (!sp_verify_tiles(index, &fault))
        return SP_ERR_CORRUPT;
    sp_stream *made = memset(memory, 0, sp_stream_size(index));
    made->index = index;
    made->tiles = SP_ARRAY(index, TILES);
    made->world = world;
    made->count = made->unload_cursor = count;
    made->entries = (stream_entry *)(made + 1);
    made->needed = (uint32_t *)(made->entries + count);
    made->heap = made->needed + count;

    sp_status status = SP_OK;
    for (uint32_t i = 0; i < count && status == SP_OK; i++) {
        made->entries[i].is_drawn = made->tiles[i].kind == SP_DISK_TILE_WHOLE;
        status = made->entries[i].is_drawn ? place_entry(made, i, NULL) : SP_OK;
    }
    for (uint32_t i = 0; i < count && status != SP_OK; i++)
        (void)sp_world_remove(world, made->entries[i].id);
    *stream = status == SP_OK ? made : NULL;
    return status == SP_OK || status == SP_ERR_WORLD_FULL ? status : SP_ERR_CORRUPT;
}

/* ---- What is needed ---- */

static sp_box bounds_about(const sp_disk_tile *tile, const double origin[3])
{
    sp_box box = sp_box_load(&tile->bounds);
    sp_vec3 shift =
        sp_v3((float)(tile->origin[0] - origin[0]), (float)(tile->origin[1] - origin[1]),
              (float)(tile->origin[2] - origin[2]));
    return (sp_box){sp_v3_add(box.low, shift), sp_v3_add(box.high, shift)};
}

static void need_entry(sp_stream *stream, uint32_t number)
{
    if (stream->entries[number].is_needed)
        return;
    stream->entries[number].is_needed = true;
    stream->needed[stream->needed_count++] = number;
    stream->needed_size += stream->tiles[number].size;
}

/* A tile that is there already is kept within `margin` of the body. */
static void need_for_body(sp_stream *stream, const double origin[3], sp_box body, float margin)
{
    for (uint32_t i = 0; i < stream->count;) {
        const sp_disk_tile *tile = &stream->tiles[i];
        sp_box bounds = bounds_about(tile, origin);
        bool is_near = sp_box_overlaps(bounds, sp_box_grow(body, margin));
        if (is_near && tile->kind == SP_DISK_TILE_WHOLE &&
            (stream->entries[i].is_attached || sp_box_overlaps(bounds, body)))
            need_entry(stream, i);
        i = is_near ? i + 1 : tile->end;
    }
}

static float urgency_of(const sp_stream *stream, const sp_stream_options *options,
                        const double origin[3], uint32_t number)
{
    const sp_disk_tile *tile = &stream->tiles[number];
    sp_box bounds = bounds_about(tile, origin);
    float slack = stream->entries[number].was_refined ? 1 + options->hysteresis : 1;
    float urgency = 0;
    for (uint32_t i = 0; i < options->eye_count && !sp_box_is_empty(bounds); i++) {
        const sp_lod_view *eye = &options->eyes[i];
        float distance = sp_max(sp_box_distance(bounds, eye->eye), MIN_STREAM_DISTANCE);
        float pixels = slack * sp_min(tile->error, MAX_STREAM_ERROR) * eye->pixel_scale /
                       (eye->orthographic ? 1 : distance);
        if (distance <= slack * options->max_distance)
            urgency = sp_max(pixels / sp_max(eye->pixel_error, 1e-6f), urgency);
    }
    return urgency;
}

static float heap_urgency(const sp_stream *stream, uint32_t place)
{
    return stream->entries[stream->heap[place]].urgency;
}

/* Needs an entry, and queues it if it is too coarse. */
static void consider_entry(sp_stream *stream, const sp_stream_options *options,
                           const double origin[3], uint32_t number)
{
    need_entry(stream, number);
    float urgency = stream->entries[number].urgency = urgency_of(stream, options, origin, number);
    if (!(urgency > 1) || stream->tiles[number].kind != SP_DISK_TILE_STAND_IN)
        return;
    uint32_t place = stream->heap_count++;
    for (; place > 0 && heap_urgency(stream, (place - 1) / 2) < urgency; place = (place - 1) / 2)
        stream->heap[place] = stream->heap[(place - 1) / 2];
    stream->heap[place] = number;
}

static uint32_t pop_most_urgent(sp_stream *stream)
{
    uint32_t top = stream->heap[0];
    uint32_t last = --stream->heap_count;
    uint32_t place = 0;
    for (uint32_t child = 1; child < last; child = 2 * place + 1) {
        child += child + 1 < last && heap_urgency(stream, child + 1) > heap_urgency(stream, child);
        if (heap_urgency(stream, child) <= heap_urgency(stream, last))
            break;
        stream->heap[place] = stream->heap[child];
        place = child;
    }
    stream->heap[place] = stream->heap[last];
    return top;
}

static void need_for_eyes(sp_stream *stream, const sp_stream_options *options,
                          const double origin[3])
{
    const sp_disk_tile *tiles = stream->tiles;
    for (uint32_t i = 0; i < stream->count; i = tiles[i].end)
        consider_entry(stream, options, origin, i);
    while (stream->heap_count > 0) {
        uint32_t parent = pop_most_urgent(stream);
        uint64_t size = stream->needed_size;
        for (uint32_t i = parent + 1; i < tiles[parent].end; i = tiles[i].end)
            size += stream->entries[i].is_needed ? 0 : tiles[i].size;
        /* What costs nothing more, such as tiles that a body needs, is still refined. */
        if (size > stream->needed_size && (stream->over_budget || size > options->budget)) {
            stream->over_budget = true;
            continue;
        }
        stream->entries[parent].is_refined = true;
        for (uint32_t i = parent + 1; i < tiles[parent].end; i = tiles[i].end)
            consider_entry(stream, options, origin, i);
    }
}

/* ---- What is drawn ---- */

static bool is_ready(const sp_stream *stream, uint32_t number)
{
    const sp_disk_tile *tiles = stream->tiles;
    bool lacks_textures = tiles[number].kind == SP_DISK_TILE_WHOLE &&
                          tiles->kind == SP_DISK_TILE_LIBRARY && !stream->entries->is_attached;
    return tiles[number].size == 0 || (stream->entries[number].is_attached && !lacks_textures);
}

static bool stands_in(const sp_stream *stream, uint32_t number)
{
    const sp_disk_tile *tiles = stream->tiles;
    const stream_entry *entry = &stream->entries[number];
    if (!entry->is_attached || !entry->is_needed)
        return false;
    bool is_replaced = entry->is_refined;
    for (uint32_t i = number + 1; i < tiles[number].end && is_replaced; i = tiles[i].end)
        is_replaced = is_ready(stream, i);
    return !is_replaced;
}

static void choose_drawn(sp_stream *stream, bool has_eyes)
{
    for (uint32_t i = 0, covered_end = 0; i < stream->count; i++) {
        stream_entry *entry = &stream->entries[i];
        bool is_drawn = i >= covered_end;
        if (stream->tiles[i].kind == SP_DISK_TILE_STAND_IN)
            is_drawn = is_drawn && stands_in(stream, i);
        else if (has_eyes && entry->is_attached)
            is_drawn = is_drawn && is_ready(stream, i);
        covered_end = is_drawn ? stream->tiles[i].end : covered_end;
        sp_placement placement;
        if (is_drawn != entry->is_drawn &&
            sp_world_get(stream->world, entry->id, &placement) == SP_OK) {
            placement.traits = (placement.traits & ~SP_TRAIT_DRAW) | (is_drawn ? SP_TRAIT_DRAW : 0);
            entry->is_drawn =
                sp_world_set(stream->world, entry->id, &placement) == SP_OK ? is_drawn : !is_drawn;
        }
    }
}

sp_status sp_stream_update(sp_stream *stream, const sp_stream_options *options)
{
    if (!options || !SP_OPTIONS_SUIT(options) || !(options->hysteresis >= 0) ||
        (options->eye_count > 0 && !options->eyes) || (options->body_count > 0 && !options->bodies))
        return SP_ERR_OPTIONS;
    for (stream_entry *entry = stream->entries; entry < stream->entries + stream->count; entry++) {
        entry->was_refined = entry->is_refined;
        entry->is_needed = entry->is_refined = false;
    }
    stream->needed_count = stream->load_cursor = stream->unload_cursor = 0;
    stream->needed_size = 0;
    stream->over_budget = false;
    sp_world_info world = sp_world_get_info(stream->world);
    /* The library comes before any tile that would be drawn without it, or that borrows from it. */
    if (options->eye_count > 0 || SP_COUNT(stream->index, TILE_FILE_SIZES) > 0)
        need_entry(stream, 0);
    for (uint32_t i = 0; i < options->body_count; i++)
        need_for_body(stream, world.origin, options->bodies[i],
                      options->hysteresis * (float)sp_tile_side(stream->index));
    if (options->eye_count > 0)
        need_for_eyes(stream, options, world.origin);
    choose_drawn(stream, options->eye_count > 0);
    return SP_OK;
}

/* ---- Loading and unloading ---- */

bool sp_stream_next_load(sp_stream *stream, uint32_t *number)
{
    while (stream->load_cursor < stream->needed_count) {
        *number = stream->needed[stream->load_cursor++];
        stream_entry *entry = &stream->entries[*number];
        uint64_t size = stream->tiles[*number].size;
        bool must_wait =
            sp_tile_file_size(stream->index, *number) != size && !stream->entries->is_attached;
        if (!entry->is_attached && !entry->is_asked_for && size > 0 && !must_wait)
            return entry->is_asked_for = true;
    }
    *number = SP_NONE;
    return false;
}

sp_status sp_stream_attach(sp_stream *stream, uint32_t number, sp_pack *pack)
{
    if (number >= stream->count || stream->entries[number].is_attached)
        return SP_ERR_ARGUMENT;
    stream_entry *entry = &stream->entries[number];
    bool is_library = stream->tiles[number].kind == SP_DISK_TILE_LIBRARY;
    sp_status status =
        pack ? sp_tile_link(stream->index, number, pack, is_library ? NULL : &stream->library)
             : SP_OK;
    if (pack && status == SP_OK && is_library) {
        stream->library = *pack;
        stream->load_cursor = 0; /* for the thin tiles that were passed over */
    } else if (pack && status == SP_OK) {
        status = place_entry(stream, number, pack);
    }
    if (status == SP_OK) {
        entry->is_attached = pack != NULL;
        entry->is_asked_for = false;
    }
    return status;
}

bool sp_stream_next_unload(sp_stream *stream, uint32_t *number)
{
    while (stream->unload_cursor < stream->count) {
        *number = stream->unload_cursor++;
        stream_entry *entry = &stream->entries[*number];
        uint32_t kind = stream->tiles[*number].kind;
        if (!entry->is_attached || entry->is_needed)
            continue;
        entry->is_attached = false;
        if (kind == SP_DISK_TILE_LIBRARY) {
            sp_pack_clear(&stream->library);
        } else if (kind == SP_DISK_TILE_STAND_IN || place_entry(stream, *number, NULL) != SP_OK) {
            (void)sp_world_remove(stream->world, entry->id);
            entry->id = (sp_placement_id){0};
        }
        return true;
    }
    *number = SP_NONE;
    return false;
}

sp_placement_id sp_stream_placement(const sp_stream *stream, uint32_t number)
{
    return number < stream->count ? stream->entries[number].id : (sp_placement_id){0};
}

uint32_t sp_stream_find(const sp_stream *stream, sp_placement_id placement)
{
    for (uint32_t i = 0; i < stream->count && placement.generation != 0; i++)
        if (stream->entries[i].id.index == placement.index &&
            stream->entries[i].id.generation == placement.generation)
            return i;
    return SP_NONE;
}

sp_stream_info sp_stream_get_info(const sp_stream *stream)
{
    sp_stream_info info = {.needed_size = stream->needed_size, .over_budget = stream->over_budget};
    for (uint32_t i = 0; i < stream->count; i++) {
        const stream_entry *entry = &stream->entries[i];
        const sp_disk_tile *tile = &stream->tiles[i];
        info.missing_count += entry->is_needed && !entry->is_attached && tile->size > 0;
        if (!entry->is_attached)
            continue;
        info.attached_count++;
        info.attached_size += tile->size;
        info.drawn_tile_count += entry->is_drawn && tile->kind == SP_DISK_TILE_WHOLE;
        info.drawn_stand_in_count += entry->is_drawn && tile->kind == SP_DISK_TILE_STAND_IN;
    }
    return info;
}
