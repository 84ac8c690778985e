/* A generated town in tiles: what a draft costs, how that grows, and a flight across it.
 *
 * Each block is 100 m square, has 31,000 triangles, and is an input of its own. The town is 10
 * tiles each way, and is compared with one of 3, the least that has an inner tile. The
 * environment's TILE is their side in metres. 400, which the compiler suggests for such a town,
 * gives 16 square kilometres and 49 million triangles, and takes 20 minutes. */
#include "bench/harness.h"
#include "tools/common/base/os.h"
#include "tools/common/base/text.h"
#include "tools/common/cli/spawn.h"
#include "tools/common/model/tile_set.h"

#include <stdlib.h>

enum {
    SMALL_TILES = 3, /* each way */
    LARGE_TILES = 10,
    BLOCK_SIDE = 100,
    BLOCK_KINDS = 4,
    GROUND_CELLS = 60,
    TOWERS = 4, /* each way in a block */
    TOWER_SIDES = 24,
    TOWER_RINGS = 31,
    FLIGHT_FRAMES = 2000
};

#define FLIGHT_HEIGHT 70.0f

/* ---- The town ---- */

/* Joins the last (rows + 1) * (columns + 1) vertices. */
static void add_faces(sp_arena *arena, sp_text *obj, int rows, int columns)
{
    for (int i = 0; i < rows * columns; i++) {
        int near = i + i / columns - (rows + 1) * (columns + 1);
        int far = near + columns + 1;
        sp_text_format(arena, obj, "f %d %d %d %d\n", near, far, far + 1, near + 1);
    }
}

/* Its edges are level, so that any two blocks meet. */
static void add_ground(sp_arena *arena, sp_text *obj)
{
    sp_text_format(arena, obj, "o Ground\n");
    for (int row = 0; row <= GROUND_CELLS; row++) {
        for (int column = 0; column <= GROUND_CELLS; column++) {
            float x = (float)column / GROUND_CELLS;
            float z = (float)row / GROUND_CELLS;
            sp_text_format(arena, obj, "v %.3f %.3f %.3f\n", BLOCK_SIDE * x,
                           0.4f * sinf(6 * SP_PI * x) * sinf(8 * SP_PI * z), BLOCK_SIDE * z);
        }
    }
    add_faces(arena, obj, GROUND_CELLS, GROUND_CELLS);
}

/* Round, with a ledge at each storey. */
static void add_tower(bench *self, sp_text *obj, int column, int row)
{
    float width = bench_uniform(self, 5, 9);
    float height = bench_uniform(self, 8, 40);
    sp_text_format(&self->arena, obj, "o Tower%d_%d\n", column, row);
    for (int ring = 0; ring <= TOWER_RINGS; ring++) {
        float radius = ring == TOWER_RINGS ? 0 : width + (ring % 4 < 2 ? 0 : 0.3f);
        float y = height * (float)(ring - (ring == TOWER_RINGS)) / TOWER_RINGS - 1;
        for (int side = 0; side <= TOWER_SIDES; side++) {
            float angle = 2 * SP_PI * (float)(side % TOWER_SIDES) / TOWER_SIDES;
            sp_text_format(&self->arena, obj, "v %.3f %.3f %.3f\n",
                           ((float)column + 0.5f) * BLOCK_SIDE / TOWERS + radius * cosf(angle), y,
                           ((float)row + 0.5f) * BLOCK_SIDE / TOWERS + radius * sinf(angle));
        }
    }
    add_faces(&self->arena, obj, TOWER_RINGS, TOWER_SIDES);
}

static const char *write_text(bench *self, const char *name, const sp_text *text)
{
    const char *path = sp_arena_format(&self->arena, "%s/%s", self->folder, name);
    FILE *file = fopen(path, "w");
    bool is_written = file && fputs(sp_text_string(text), file) >= 0;
    if ((file && fclose(file) != 0) || !is_written)
        bench_fail(self, "cannot write %s", path);
    return path;
}

static void write_blocks(bench *self)
{
    for (int kind = 0; kind < BLOCK_KINDS; kind++) {
        sp_text obj = {0};
        add_ground(&self->arena, &obj);
        for (int i = 0; i < TOWERS * TOWERS; i++)
            add_tower(self, &obj, i % TOWERS, i / TOWERS);
        write_text(self, sp_arena_format(&self->arena, "block%d.obj", kind), &obj);
    }
}

static bool compile_town(bench *self, int tile, int blocks, bench_pack *out)
{
    sp_text scene = {0};
    sp_text_format(&self->arena, &scene, "{\"world\": {\"tile\": %d}, \"inputs\": [\n", tile);
    for (int i = 0; i < blocks * blocks; i++)
        sp_text_format(
            &self->arena, &scene, "{\"path\": \"block%d.obj\", \"position\": [%d, 0, %d]},\n",
            (i + i / blocks) % BLOCK_KINDS, i % blocks * BLOCK_SIDE, i / blocks * BLOCK_SIDE);
    sp_text_format(&self->arena, &scene, "]}\n");
    return bench_compile(self, write_text(self, "town.json", &scene), "--preset draft", out);
}

/* ---- The flight ---- */

static bool follow_stream(sp_build *build, sp_tile_set *tiles, uint32_t *load_count)
{
    uint32_t number;
    while (sp_stream_next_unload(tiles->stream, &number))
        sp_tile_set_unload(tiles, number);
    for (; sp_stream_next_load(tiles->stream, &number); ++*load_count)
        if (sp_tile_set_load(build, tiles, number, false) != SP_DONE)
            return false;
    return true;
}

/* From corner to corner, at 1080p, with a body on the ground below. */
static void fly(bench *self, sp_build *build, sp_tile_set *tiles, const sp_world *world, float side)
{
    uint64_t most_bytes = 0;
    uint32_t load_count = 0;
    double seconds = 0;
    for (int frame = 0; frame < FLIGHT_FRAMES; frame++) {
        float along = side * ((float)frame + 0.5f) / FLIGHT_FRAMES;
        sp_vec3 eye = sp_v3(along, FLIGHT_HEIGHT, along);
        sp_view view =
            sp_view_perspective(eye, sp_v3(2 * side, 0, 2 * side), sp_v3(0, 1, 0), 60, 1920, 1080);
        sp_lod_view lod = sp_view_lod(&view);
        sp_box body = sp_box_grow((sp_box){sp_v3(along, 0, along), sp_v3(along, 2, along)}, 5);
        sp_stream_options options = sp_stream_defaults();
        options.eyes = &lod;
        options.bodies = &body;
        options.eye_count = options.body_count = 1;
        double started = bench_seconds();
        sp_stream_update(tiles->stream, &options);
        seconds += bench_seconds() - started;

        sp_hit hit;
        sp_ray down = {eye, sp_v3(0, -1, 0), INFINITY, 0};
        if (!follow_stream(build, tiles, &load_count) ||
            sp_world_raycast(world, &down, NULL, &hit) != SP_OK || hit.triangle == SP_NONE) {
            bench_fail(self, "there is no ground at %g m", along);
            return;
        }
        uint64_t bytes = sp_stream_get_info(tiles->stream).attached_size;
        most_bytes = bytes > most_bytes ? bytes : most_bytes;
    }
    bench_at_most("a flight across it: the most mapped", (double)most_bytes / 1e6, "MB", 512);
    bench_figure("  packs loaded", load_count, "");
    bench_figure("  choosing them, each frame", seconds / FLIGHT_FRAMES * 1e6, "us");
}

static void measure_flight(bench *self, const bench_pack *index, float side)
{
    sp_build build = {.arena.policy = self->arena.policy, .scratch.policy = self->arena.policy};
    sp_world *world = sp_new_world(&self->arena, (double[3]){0}, sp_tile_count(&index->pack));
    sp_tile_set tiles = {0};
    if (sp_tile_set_open(&build, &self->arena, index->path, &index->pack, world, &tiles) == SP_DONE)
        fly(self, &build, &tiles, world, side);
    else
        bench_fail(self, "the index cannot be streamed");
    sp_tile_set_close(&tiles);
    sp_build_free(&build);
}

static void report_size(const sp_pack *index, int blocks)
{
    uint64_t triangles = 0;
    uint64_t bytes[2] = {0};
    sp_tile tile;
    for (uint32_t i = 0; sp_tile_get(index, i, &tile) == SP_OK; i++) {
        triangles += tile.kind == SP_TILE_WHOLE ? tile.triangle_count : 0;
        bytes[tile.kind == SP_TILE_STAND_IN] += tile.file_size;
    }
    bench_figure("the town", blocks * blocks * (BLOCK_SIDE * BLOCK_SIDE / 1e6), "square km");
    bench_figure("  triangles", (double)triangles / 1e6, "million");
    bench_figure("  tiles", (double)bytes[0] / 1e6, "MB");
    bench_figure("  stand-ins", (double)bytes[1] / 1e6, "MB");
}

int main(int argc, char **argv)
{
    (void)argc;
    bench self = bench_begin(argv[0], "Tiles");
    const char *wanted = getenv("TILE");
    int tile = (int)fmin(fmax(wanted ? strtod(wanted, NULL) : BLOCK_SIDE, BLOCK_SIDE), 2000);
    int blocks = LARGE_TILES * tile / BLOCK_SIDE;
    int fewer = SMALL_TILES * tile / BLOCK_SIDE;
    write_blocks(&self);
    bench_pack small;
    bench_pack large;
    if (self.failed || !compile_town(&self, tile, fewer, &small))
        return bench_end(&self);
    sp_pack_unmap(&small.pack);
    if (!compile_town(&self, tile, blocks, &large))
        return bench_end(&self);

    report_size(&large.pack, blocks);
    bench_figure("a draft: time", large.seconds, "s");
    bench_at_most("  memory", large.memory / 1e6, "MB", 4000);
    double to_tenfold = 10.0 * fewer * fewer / (blocks * blocks);
    bench_at_most("ten times the area: time", large.seconds / small.seconds * to_tenfold, "times",
                  13);
    bench_figure("  memory", large.memory / small.memory, "times");
    measure_flight(&self, &large, (float)(blocks * BLOCK_SIDE));
    sp_pack_unmap(&large.pack);
    return bench_end(&self);
}
