/* Sends the directory and the small sections, then what each preview lacks, and then the rest.
 *
 * No section is sent twice. Each is sent after those that it is copied from, since within a preview
 * they go in order of kind, but for the BVH's nodes and leaves, which go last. */
#include "tools/scenedump/download/schedule.h"

#include "runtime/download/predict.h"
#include "runtime/download/split_bvh.h"
#include "tools/scenedump/download/preview.h"
#include "tools/scenedump/download/repeats.h"
#include "tools/scenedump/download/textures.h"

enum {
    SMALL_SECTION_SIZE = 1024, /* such sections share blocks, which cost some 50 bytes each */
    MAX_FILTERED_STRIDE = 4096,
    PATCH_SIDE = 8,
    STREAM_COUNT = SP_SECTION_LIGHT_VERTICES - SP_SECTION_CORNERS + 1
};

typedef struct scheduler {
    sp_build *build;
    const sp_pack *pack; /* with all its sections, even if it is a thin tile */
    sp_schedule made;
    SP_LIST(sp_model_section) sent; /* their offsets are in the image */
} scheduler;

static uint64_t size_of(const sp_model_section *section)
{
    return section->entry.count * section->entry.stride;
}

static uint64_t aligned(uint64_t offset)
{
    return (offset + SP_DISK_ALIGNMENT - 1) / SP_DISK_ALIGNMENT * SP_DISK_ALIGNMENT;
}

static sp_block_job *add_job(scheduler *self, uint8_t type, uint64_t offset, uint64_t size)
{
    sp_block_job *job = SP_PUSH(&self->build->arena, self->made.jobs);
    job->block =
        (sp_spkz_block){.type = type, .offset = offset, .size = (uint32_t)size, .stride = 1};
    return job;
}

/* Bytes of the pack as they stand. */
static void send_range(scheduler *self, uint64_t offset, uint64_t end)
{
    for (; offset < end; offset += SP_BLOCK_SIZE) {
        uint64_t size = end - offset < SP_BLOCK_SIZE ? end - offset : SP_BLOCK_SIZE;
        add_job(self, SP_SPKZ_BLOCK_RECORDS, offset, size)->data =
            (const uint8_t *)self->pack->private_bytes + offset;
    }
}

/* ---- Records ---- */

/* The width of a section that may be a picture, or 0. */
static uint32_t row_of(const sp_pack *pack, const sp_disk_section *entry)
{
    const sp_disk_light_atlas *atlas = SP_AT(pack, LIGHT_ATLAS, 0);
    if (entry->kind == SP_SECTION_PATCH_ROWS)
        return PATCH_SIDE;
    if (entry->kind == SP_SECTION_TERRAIN_HEIGHTS && SP_COUNT(pack, TERRAIN) > 0)
        return SP_ARRAY(pack, TERRAIN)->columns;
    if ((entry->kind == SP_SECTION_SKY_TEXELS || entry->kind == SP_SECTION_SKY_LAYER_TEXELS) &&
        SP_COUNT(pack, SKY) > 0)
        return SP_ARRAY(pack, SKY)->side;
    if (entry->kind == SP_SECTION_REFLECTION_TEXELS && SP_COUNT(pack, REFLECTIONS) > 0)
        return SP_ARRAY(pack, REFLECTIONS)->side;
    uint64_t page_size = atlas ? (uint64_t)atlas->width * atlas->height : 0;
    if (page_size == 0 || entry->count % page_size != 0)
        return 0;
    /* Bytes may be several to a texel, as in shadow masks. */
    uint64_t per_texel = entry->stride == 1 ? entry->count / page_size / atlas->page_count : 1;
    return (uint32_t)(atlas->width * per_texel);
}

/* The same for a stream of any set of geometry, and otherwise the kind. */
static uint32_t role_of(uint32_t kind)
{
    static const uint32_t sets[] = {SP_SECTION_SORTED_CORNERS, SP_SECTION_LOD_CORNERS};
    for (size_t i = 0; i < SP_LENGTH(sets); i++)
        if (kind - sets[i] < STREAM_COUNT)
            return kind - sets[i] + SP_SECTION_CORNERS;
    return kind;
}

/* Tries each earlier section of the same role as the source, the earliest winning a tie. */
static sp_repeats best_repeats(scheduler *self, const sp_model_section *section, size_t block_count,
                               uint64_t *source)
{
    sp_repeats best = {0};
    for (size_t i = 0; i < self->sent.count; i++) {
        const sp_model_section *earlier = &self->sent.items[i];
        if (role_of(earlier->entry.kind) != role_of(section->entry.kind) ||
            earlier->entry.count == 0 || (best.codes && best.fresh_count == 0))
            continue;
        sp_repeats found = sp_find_repeats(self->build, section, earlier, block_count);
        if (!best.codes || found.fresh_count < best.fresh_count) {
            best = found;
            *source = earlier->entry.offset;
        }
    }
    return best.codes ? best : sp_find_repeats(self->build, section, NULL, block_count);
}

static void send_records(scheduler *self, const sp_model_section *section)
{
    enum { WORTHWHILE_SHARE = 16 }; /* one record in so many must be a repeat */
    size_t stride = section->entry.stride <= MAX_FILTERED_STRIDE ? section->entry.stride : 1;
    size_t count = (size_t)size_of(section) / stride;
    size_t block_count = SP_BLOCK_SIZE / stride;
    uint64_t source = 0;
    sp_repeats repeats = best_repeats(self, section, block_count, &source);
    bool has_repeats = repeats.codes && repeats.fresh_count < count - count / WORTHWHILE_SHARE;
    for (size_t first = 0; first < count; first += block_count) {
        size_t taken = count - first < block_count ? count - first : block_count;
        sp_block_job *job = add_job(self, SP_SPKZ_BLOCK_RECORDS,
                                    section->entry.offset + first * stride, taken * stride);
        job->block.stride = (uint16_t)stride;
        job->block.row = row_of(self->pack, &section->entry);
        job->block.source = source;
        job->data = (const uint8_t *)section->data + first * stride;
        job->codes = has_repeats ? repeats.codes + first : NULL;
        job->count = taken;
    }
}

/* Each format wants its own filter, so a long run of textures of one format gets its own blocks. */
static void send_texels(scheduler *self, sp_model_section section)
{
    enum { MIN_RUN_SIZE = 65536 };
    const sp_disk_texture *textures = SP_ARRAY(self->pack, TEXTURES);
    uint64_t start = 0;
    for (uint32_t i = 1; i < SP_COUNT(self->pack, TEXTURES); i++) {
        uint64_t size = textures[i].offset - start;
        if (textures[i].format == textures[i - 1].format || size < MIN_RUN_SIZE ||
            size >= section.entry.count)
            continue;
        sp_model_section run = section;
        run.entry.count = size;
        send_records(self, &run);
        section.data = (const uint8_t *)section.data + size;
        section.entry.offset += size;
        section.entry.count -= size;
        start += size;
    }
    send_records(self, &section);
}

/* A library's pieces lie in order of kind, and those of each are sent as such a section is. */
static void send_pieces(scheduler *self, sp_model_section section)
{
    uint64_t sizes[SP_KIND_LIMIT] = {0};
    for (uint32_t i = 0; i < SP_COUNT(self->pack, PIECES); i++) {
        const sp_disk_piece *piece = &SP_ARRAY(self->pack, PIECES)[i];
        sizes[sp_section_stride(piece->kind) ? piece->kind : 0] += piece->size;
    }
    for (uint32_t kind = 1; kind < SP_KIND_LIMIT; kind++) {
        if (sizes[kind] == 0 || sizes[kind] > section.entry.count)
            continue;
        sp_model_section run = section;
        run.entry.kind = kind;
        run.entry.stride = sp_section_stride(kind);
        run.entry.count = sizes[kind] / run.entry.stride;
        send_records(self, &run);
        *SP_PUSH(&self->build->arena, self->sent) = run;
        section.data = (const uint8_t *)section.data + size_of(&run);
        section.entry.offset += size_of(&run);
        section.entry.count -= size_of(&run);
    }
    if (section.entry.count > 0)
        send_records(self, &section);
}

/* ---- Light layers ---- */

/* The rows of patches are pictures of two sorts, mixed. Each sort is gathered beyond the pack,
 * where it can have a filter of its own, and repeats then copy the rows to their places. */
static void send_patch_rows(scheduler *self, const sp_model_section *section)
{
    enum { HDR_ROWS = 4, ROW_SIZE = sizeof(sp_disk_patch_row) };
    sp_arena *arena = &self->build->arena;
    size_t count = (size_t)section->entry.count;
    bool *is_hdr = SP_NEW(arena, bool, count);
    for (uint32_t i = 0; i < SP_COUNT(self->pack, LAYER_PATCHES); i++) {
        const sp_disk_layer_patch *patch = &SP_ARRAY(self->pack, LAYER_PATCHES)[i];
        if (patch->format == SP_DISK_PATCH_HDR &&
            sp_range_within(patch->first_row, HDR_ROWS, count))
            memset(is_hdr + patch->first_row, true, HDR_ROWS);
    }

    uint64_t source = aligned(self->made.image_size);
    self->made.image_size = source + size_of(section);
    sp_disk_patch_row *gathered = SP_NEW(arena, sp_disk_patch_row, count);
    uint32_t *places = SP_NEW(arena, uint32_t, count);
    for (uint32_t hdr = 0, end = 0; hdr < 2; hdr++) {
        sp_model_section sort = {section->entry, gathered + end};
        sort.entry.offset = source + (uint64_t)end * ROW_SIZE;
        sort.entry.stride = hdr ? sizeof(uint32_t) : 1;
        sort.entry.count = 0;
        for (size_t i = 0; i < count; i++) {
            if (is_hdr[i] != hdr)
                continue;
            gathered[places[i] = end++] = ((const sp_disk_patch_row *)section->data)[i];
            sort.entry.count += ROW_SIZE / sort.entry.stride;
        }
        send_records(self, &sort);
    }

    const size_t block_count = SP_BLOCK_SIZE / ROW_SIZE;
    for (size_t first = 0; first < count; first += block_count) {
        size_t taken = count - first < block_count ? count - first : block_count;
        sp_block_job *job = add_job(self, SP_SPKZ_BLOCK_REPEATS,
                                    section->entry.offset + first * ROW_SIZE, taken * ROW_SIZE);
        job->block.stride = ROW_SIZE;
        job->block.source = source;
        job->codes = sp_codes_of_copies(arena, places + first, taken);
        job->count = taken;
    }
}

/* ---- The split BVH ---- */

/* Gives the codes of the leaf at word `at`, and moves `key` to its last. Returns its count of
 * words, or 0 if a reader would make something else of them. */
static uint32_t code_leaf(const sp_bvh_sections *bvh, size_t at, uint32_t *key,
                          uint32_t codes[SP_DISK_BVH_WIDTH], uint32_t *count)
{
    if (bvh->leaf_word_count - at <= SP_DISK_SBVH_LEAF_WORDS)
        return 0;
    const uint32_t *leaf = bvh->leaves + at;
    uint32_t keys[SP_DISK_BVH_WIDTH];
    uint32_t splits = 0;
    *count = leaf[0] % SP_DISK_BVH_WIDTH + 1;
    for (uint32_t i = 0; i < *count; i++) {
        keys[i] = (leaf[0] & SP_DISK_SBVH_BASE) + (leaf[1 + i] >> SP_DISK_SBVH_OFFSET_SHIFT);
        uint32_t step = sp_zigzag(keys[i] - *key, 32);
        if (step > UINT32_MAX >> SP_SPKZ_LEAF_STEP_SHIFT)
            return 0;
        bool is_split = leaf[1 + i] & SP_DISK_SBVH_SPLIT;
        splits |= (uint32_t)is_split << i;
        codes[i] = step << SP_SPKZ_LEAF_STEP_SHIFT | (is_split ? SP_SPKZ_LEAF_SPLIT : 0) |
                   (i + 1 == *count ? SP_SPKZ_LEAF_LAST : 0);
        *key = keys[i];
    }
    uint32_t words[SP_DISK_SBVH_LEAF_WORDS];
    uint32_t length = sp_leaf_from_keys(bvh, keys, *count, splits, words);
    return memcmp(words, leaf, length * sizeof *words) == 0 ? length : 0;
}

/* By their keys as far as that gives them back, which is up to the spare words at the end. */
static void send_leaves(scheduler *self, const sp_bvh_sections *bvh, sp_model_section section)
{
    const size_t max_length = SP_BLOCK_SIZE / sizeof(uint32_t) - SP_DISK_SBVH_LEAF_WORDS;
    size_t at = 0;
    uint32_t key = 0;
    for (uint32_t length = 1; length > 0;) {
        SP_LIST(uint32_t) codes = {0};
        size_t first = at;
        uint32_t first_key = key;
        uint32_t leaf_codes[SP_DISK_BVH_WIDTH];
        uint32_t count;
        while (at - first <= max_length &&
               (length = code_leaf(bvh, at, &key, leaf_codes, &count))) {
            memcpy(SP_EXTEND(&self->build->arena, codes, count), leaf_codes,
                   count * sizeof *leaf_codes);
            at += length;
        }
        if (at == first)
            break;
        sp_block_job *job =
            add_job(self, SP_SPKZ_BLOCK_LEAVES, section.entry.offset + 4 * first, 4 * (at - first));
        job->block.row = first_key;
        job->codes = codes.items;
        job->count = codes.count;
    }
    section.entry.offset += 4 * at;
    section.entry.count -= at;
    section.data = bvh->leaves + at;
    send_records(self, &section);
}

static void send_nodes(scheduler *self, const sp_bvh_sections *bvh, sp_model_section section)
{
    sp_disk_bvh_node *stored =
        sp_arena_copy(&self->build->arena, bvh->nodes, bvh->node_count, sizeof *stored);
    for (size_t i = 0; i < bvh->node_count; i++)
        sp_convert_node(bvh, i, false, &stored[i]);
    section.data = stored;
    send_records(self, &section);
}

/* ---- Sections ---- */

static const sp_model_section *find_sent(const scheduler *self, const sp_model_section *section)
{
    for (size_t i = 0; i < self->sent.count; i++)
        if (self->sent.items[i].data == section->data &&
            size_of(&self->sent.items[i]) == size_of(section))
            return &self->sent.items[i];
    return NULL;
}

static void send_section(scheduler *self, sp_model_section section)
{
    if (find_sent(self, &section))
        return;
    const sp_disk_header *header = sp_pack_header(self->pack);
    bool is_in_pack = section.entry.offset != 0;
    if (!is_in_pack) {
        section.entry.offset = aligned(self->made.image_size);
        self->made.image_size = section.entry.offset + size_of(&section);
    }
    sp_bvh_sections bvh = sp_bvh_sections_find((const uint8_t *)header, (size_t)header->file_size);
    sp_mip_chains chains = {0};
    sp_model_section stored = section;
    if (section.entry.kind == SP_SECTION_TEXELS && is_in_pack)
        chains = sp_predict_mips(self->build, self->pack, &stored);

    if (section.entry.kind == SP_SECTION_SBVH_LEAVES)
        send_leaves(self, &bvh, section);
    else if (section.entry.kind == SP_SECTION_SBVH_NODES)
        send_nodes(self, &bvh, section);
    else if (section.entry.kind == SP_SECTION_TEXELS && is_in_pack)
        send_texels(self, stored);
    else if (section.entry.kind == SP_SECTION_PATCH_ROWS)
        send_patch_rows(self, &section);
    else if (section.entry.kind == SP_SECTION_PIECE_BYTES)
        send_pieces(self, section);
    else
        send_records(self, &section);

    uint64_t end = section.entry.offset + size_of(&section);
    if (is_in_pack && end < header->file_size)
        self->made.jobs.items[self->made.jobs.count - 1].block.padding =
            (uint8_t)(aligned(end) - end);
    if (section.entry.kind == SP_SECTION_SBVH_NODES)
        add_job(self, SP_SPKZ_BLOCK_BOUNDS, 0, 0);
    const size_t block_count = SP_BLOCK_SIZE / sizeof *chains.items;
    for (size_t first = 0; first < chains.count; first += block_count) {
        sp_block_job *job = add_job(self, SP_SPKZ_BLOCK_MIPS, 0, 0);
        job->data = (const uint8_t *)(chains.items + first);
        job->count = (chains.count - first < block_count ? chains.count - first : block_count) *
                     sizeof *chains.items;
    }
    *SP_PUSH(&self->build->arena, self->sent) = section;
}

/* `whole` lends what the BVH is copied from, whether or not `model` has it. */
static void send_model(scheduler *self, const sp_model *model, const sp_model *whole)
{
    static const uint32_t bvh_kinds[] = {SP_SECTION_CORNERS, SP_SECTION_POSITIONS,
                                         SP_SECTION_SBVH_PARTS, SP_SECTION_SBVH_LEAVES,
                                         SP_SECTION_SBVH_NODES};
    bool has_bvh = false;
    for (size_t i = 0; i < model->sections.count; i++) {
        uint32_t kind = model->sections.items[i].entry.kind;
        if (kind == SP_SECTION_SBVH_LEAVES || kind == SP_SECTION_SBVH_NODES)
            has_bvh = true;
        else
            send_section(self, model->sections.items[i]);
    }
    for (size_t i = 0; has_bvh && i < SP_LENGTH(bvh_kinds); i++)
        if (sp_model_find(whole, bvh_kinds[i]))
            send_section(self, *sp_model_find(whole, bvh_kinds[i]));
}

/* All of the pack but its large sections and the padding after them. */
static void send_small_parts(scheduler *self)
{
    const sp_disk_header *header = sp_pack_header(self->pack);
    uint64_t start = 0;
    for (uint32_t i = 0; i < header->section_count; i++) {
        sp_model_section section = {.entry = sp_pack_directory(self->pack)[i]};
        section.data = (const uint8_t *)header + section.entry.offset;
        if (size_of(&section) < SMALL_SECTION_SIZE) {
            *SP_PUSH(&self->build->arena, self->sent) = section;
            continue;
        }
        send_range(self, start, section.entry.offset);
        start = aligned(section.entry.offset + size_of(&section));
    }
    send_range(self, start, header->file_size);
}

static void announce_preview(scheduler *self, const sp_model *preview)
{
    size_t count = preview->sections.count;
    size_t head_size = sizeof(sp_disk_header) + count * sizeof(sp_disk_section);
    size_t size = head_size + count * sizeof(uint64_t);
    uint8_t *content = sp_arena_alloc(&self->build->arena, size, 1);
    sp_model_encode_head(preview, content);
    uint64_t *sources = (uint64_t *)(content + head_size);
    for (size_t i = 0; i < count; i++)
        sources[i] = find_sent(self, &preview->sections.items[i])->entry.offset;
    sp_block_job *job = add_job(self, SP_SPKZ_BLOCK_PREVIEW, 0, 0);
    job->data = content;
    job->count = size;
}

sp_schedule sp_schedule_download(sp_build *build, const sp_pack *pack)
{
    sp_model whole;
    sp_pack view;
    sp_model_of_pack(build, pack, &whole);
    sp_model_view(&whole, &view);
    view.private_bytes = pack->private_bytes;
    scheduler self = {build, &view, .made.image_size = sp_pack_header(pack)->file_size};
    send_small_parts(&self);
    bool is_shown = SP_COUNT(pack, TILE_RUNS) == 0 && SP_COUNT(pack, PIECES) == 0;
    sp_previews previews = is_shown ? sp_plan_previews(build, &whole) : (sp_previews){0};
    for (size_t i = 0; i < previews.count; i++) {
        send_model(&self, &previews.items[i], &whole);
        announce_preview(&self, &previews.items[i]);
    }
    send_model(&self, &whole, &whole);
    return self.made;
}
