/* Chooses a block's filter by trial, and compresses it. Nothing here knows a section's kind, so one
 * from a later release is treated as well as any: each filter that fits the stride is tried at a
 * quick level of zstd, and the winner is compressed thoroughly. */
#include "tools/scenedump/download/block.h"

#include "runtime/download/hdr.h"
#include "tools/scenedump/download/filter.h"

#include <zstd.h>

enum {
    TRIAL_LEVEL = 2,
    FINAL_LEVEL = 17,
    WINDOW_BITS = 22,    /* a whole block */
    MIN_PLANE_SIZE = 400 /* below it, a plane does not repay a Huffman table of its own */
};

typedef struct compressor {
    ZSTD_CCtx *zstd;
    sp_arena *arena;
} compressor;

/* One way to store a block. */
typedef struct candidate {
    sp_spkz_block block;
    const uint8_t *records; /* those that the filter is applied to */
    size_t count;
    size_t trial_size;
} candidate;

/* Content whose statistics change at known places. */
typedef struct content {
    sp_bytes bytes;
    SP_LIST(size_t) plane_ends; /* none is at the end of the bytes */
} content;

/* One frame, in which each plane starts a new block of zstd's and so gets its own tables. */
static sp_bytes compress(compressor *self, content in, int level)
{
    enum { FLUSH_OVERHEAD_SHARE = 64 };
    size_t capacity = ZSTD_compressBound(in.bytes.size) + in.bytes.size / FLUSH_OVERHEAD_SHARE;
    ZSTD_outBuffer out = {sp_arena_alloc(self->arena, capacity, 1), capacity, 0};
    ZSTD_CCtx_reset(self->zstd, ZSTD_reset_session_and_parameters);
    ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_windowLog, WINDOW_BITS);
    ZSTD_CCtx_setPledgedSrcSize(self->zstd, in.bytes.size);
    ZSTD_inBuffer piece = {in.bytes.data, 0, 0};
    for (size_t i = 0; i <= in.plane_ends.count; i++) {
        bool is_last = i == in.plane_ends.count;
        piece.size = is_last ? in.bytes.size : in.plane_ends.items[i];
        ZSTD_EndDirective end = is_last ? ZSTD_e_end : ZSTD_e_flush;
        if (ZSTD_compressStream2(self->zstd, &out, &piece, end) != 0) {
            ZSTD_freeCCtx(self->zstd); /* the output has room, so only memory can be short */
            sp_arena_run_out(self->arena, in.bytes.size);
        }
    }
    return (sp_bytes){out.dst, out.pos};
}

/* Notes `count` planes from `start` on, and returns where they end. */
static size_t add_planes(sp_arena *arena, content *made, size_t start, size_t count, size_t size)
{
    for (size_t i = 1; i <= count; i++)
        if ((size >= MIN_PLANE_SIZE || (i == count && count * size >= MIN_PLANE_SIZE)) &&
            start + i * size < made->bytes.size)
            *SP_PUSH(arena, made->plane_ends) = start + i * size;
    return start + count * size;
}

static content content_of(sp_arena *arena, const sp_block_job *job, const candidate *way)
{
    uint32_t filter = way->block.filter;
    size_t stride = way->block.stride;
    size_t code_count = way->block.type == SP_SPKZ_BLOCK_RECORDS ? 0 : job->count;
    content made = {.bytes = sp_filter_records(arena, &way->block, way->records, way->count,
                                               code_count * sizeof *job->codes)};
    if (!made.bytes.data)
        return made;
    if (code_count > 0)
        sp_split_planes(job->codes, code_count, sizeof *job->codes, 1, made.bytes.data);
    size_t at = add_planes(arena, &made, 0, sizeof *job->codes, code_count);

    if (filter == SP_SPKZ_FILTER_COLUMNS) {
        add_planes(arena, &made, at, stride / 4, 4 * way->count);
    } else if (filter == SP_SPKZ_FILTER_HDR) {
        size_t counts[SP_HDR_CLASS_COUNT];
        (void)sp_hdr_count_classes(made.bytes.data + at, way->count, counts);
        at = add_planes(arena, &made, at, 1, way->count);
        for (size_t rank = 0; rank < SP_HDR_CLASS_COUNT; rank++)
            at = add_planes(arena, &made, at, sp_hdr_plane_count(rank), counts[rank]);
    } else if (filter == SP_SPKZ_FILTER_TAPS) {
        add_planes(arena, &made, at + stride * sizeof(sp_spkz_taps), stride, way->count);
    } else if (filter != SP_SPKZ_FILTER_NONE && filter < SP_SPKZ_FILTER_HDR) {
        add_planes(arena, &made, at, stride, way->count);
    }
    return made;
}

static void try_one(compressor *self, const sp_block_job *job, candidate way, candidate *best)
{
    sp_arena_mark mark = sp_arena_save(self->arena);
    content made = content_of(self->arena, job, &way);
    /* A reader's budget counts on content that is at most twice what it fills. */
    if (made.bytes.data && made.bytes.size <= 2 * (size_t)way.block.size) {
        way.trial_size = compress(self, made, TRIAL_LEVEL).size;
        if (way.trial_size < best->trial_size)
            *best = way;
    }
    sp_arena_rewind(self->arena, mark);
}

static void try_filters(compressor *self, const sp_block_job *job, candidate way, candidate *best)
{
    for (uint8_t filter = 0; filter < SP_SPKZ_FILTER_COUNT; filter++) {
        if (!sp_filter_fits(filter, way.block.stride))
            continue;
        bool predicts = (filter >= SP_SPKZ_FILTER_DELTA8 && filter <= SP_SPKZ_FILTER_HDR) ||
                        filter == SP_SPKZ_FILTER_TAPS;
        candidate flat = way;
        flat.block.filter = way.block.filter = filter;
        flat.block.row = 0;
        try_one(self, job, flat, best);
        if (predicts && way.block.row > 0)
            try_one(self, job, way, best);
    }
}

static candidate without_repeats(sp_arena *arena, const sp_block_job *job)
{
    size_t stride = job->block.stride;
    uint8_t *fresh = sp_arena_alloc(arena, job->count, stride);
    candidate way = {.block = job->block, .records = fresh};
    way.block.type = SP_SPKZ_BLOCK_REPEATS;
    way.block.row = 0;
    for (size_t i = 0; i < job->count; i++)
        if (job->codes[i] == 0)
            memcpy(fresh + stride * way.count++, job->data + stride * i, stride);
    return way;
}

static candidate choose(compressor *self, const sp_block_job *job, candidate plain)
{
    candidate best = plain;
    try_filters(self, job, plain, &best);
    if (job->codes)
        try_filters(self, job, without_repeats(self->arena, job), &best);
    /* Bytes are often texels, or blocks of them. */
    for (uint16_t stride = 4; job->block.stride == 1 && stride <= 16; stride *= 2) {
        candidate wider = plain;
        wider.block.stride = stride;
        wider.count = plain.count / stride;
        if (plain.count % stride == 0)
            try_filters(self, job, wider, &best);
    }
    return best;
}

static void keep_if_smaller(compressor *self, sp_block_job *job, sp_spkz_block block, content in)
{
    sp_bytes payload = compress(self, in, FINAL_LEVEL);
    if (job->payload.data && payload.size >= job->payload.size)
        return;
    job->block = block;
    job->payload = payload;
    job->content_size = in.bytes.size;
}

static void compress_records(compressor *self, sp_block_job *job)
{
    candidate plain = {job->block, job->data, job->block.size / job->block.stride, SIZE_MAX};
    candidate pictured = plain;
    plain.block.row = 0;
    try_one(self, job, plain, &plain);
    bool is_blank = plain.trial_size < job->block.size / SP_SPKZ_MAX_RATIO;
    candidate best = is_blank ? plain : choose(self, job, pictured);
    keep_if_smaller(self, job, best.block, content_of(self->arena, job, &best));

    /* Far matches are what a quick level misses, so unfiltered records get a second chance. */
    bool is_plain = best.block.type == SP_SPKZ_BLOCK_RECORDS && best.block.filter == 0;
    if (!is_plain && plain.trial_size < best.trial_size + best.trial_size / 2)
        keep_if_smaller(self, job, plain.block, content_of(self->arena, job, &plain));
}

void sp_compress_block(void *jobs, size_t index, sp_worker *worker)
{
    sp_block_job *job = (sp_block_job *)jobs + index;
    if (job->block.type == SP_SPKZ_BLOCK_BOUNDS)
        return;
    compressor self = {ZSTD_createCCtx(), &worker->scratch};
    if (!self.zstd)
        sp_arena_run_out(self.arena, job->block.size);
    if (job->block.type == SP_SPKZ_BLOCK_RECORDS) {
        compress_records(&self, job);
    } else if (job->codes) {
        candidate only_codes = {.block = job->block};
        keep_if_smaller(&self, job, job->block, content_of(self.arena, job, &only_codes));
    } else {
        content whole = {.bytes = {(uint8_t *)job->data, job->count}};
        keep_if_smaller(&self, job, job->block, whole);
    }
    ZSTD_freeCCtx(self.zstd);
    job->payload.data = sp_arena_copy(&worker->results, job->payload.data, job->payload.size, 1);
}
