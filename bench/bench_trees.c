/* Mesh against mesh with each kind of volume tree, and the broad phase with and without its grid.
 * It makes its own scenes. Every kind must find as many pairs as the boxes do. */
#include "bench/harness.h"
#include "scenepack/nodes.h"
#include "scenepack/spatial.h"
#include "scenepack/state.h"

#include <stdio.h>

#define POSES 12
#define ROUNDS 5
#define CROWD 10000

static const char *const volumes[] = {"box", "sphere", "obb", "kdop", "auto"};
enum { VOLUME_COUNT = SP_LENGTH(volumes), AUTO = VOLUME_COUNT - 1 };

/* Tubes along a diagonal, side by side on a square lattice. */
typedef struct bundle {
    const char *name;
    int across, sides, rings;
    float length, radius, spacing;
    bool is_round; /* it narrows to its ends, as a ball does */
} bundle;

static const bundle bundles[] = {{"pipes", 4, 8, 8, 4, 0.04f, 0.25f, false},
                                 {"girders", 6, 4, 2, 4, 0.04f, 0.25f, false},
                                 {"balls", 2, 24, 12, 1, 0.5f, 1.5f, true}};

static const sp_vec3 along = {0.6667f, 0.6667f, 0.3333f};
static const sp_vec3 right = {-0.6667f, 0.3333f, 0.6667f};
static const sp_vec3 up = {0.3333f, -0.6667f, 0.6667f};

static void write_tube(FILE *file, const bundle *of, sp_vec3 center)
{
    for (int ring = 0; ring <= of->rings; ring++) {
        float share = (float)ring / (float)of->rings;
        float radius = of->radius * (of->is_round ? sinf(SP_PI * share) : 1);
        float height = of->length * (of->is_round ? -cosf(SP_PI * share) / 2 : share - 0.5f);
        for (int side = 0; side <= of->sides; side++) {
            float angle = 2 * SP_PI * (float)(side % of->sides) / (float)of->sides;
            sp_vec3 point = sp_v3_add_scaled(center, along, height);
            point = sp_v3_add_scaled(point, right, radius * cosf(angle));
            point = sp_v3_add_scaled(point, up, radius * sinf(angle));
            fprintf(file, "v %f %f %f\n", point.x, point.y, point.z);
            if (ring > 0 && side > 0)
                fprintf(file, "f -1 -2 %d %d\n", -3 - of->sides, -2 - of->sides);
        }
    }
}

static bool write_bundles(const char *path, const bundle *of)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    for (int copy = 0; copy < 2; copy++) {
        fprintf(file, "o %c-dyn\n", 'A' + copy);
        float middle = (float)(of->across - 1) / 2;
        for (int row = 0; row < of->across; row++)
            for (int column = 0; column < of->across; column++)
                write_tube(file, of,
                           sp_v3_add_scaled(sp_v3_scale(up, ((float)row - middle) * of->spacing),
                                            right, ((float)column - middle) * of->spacing));
    }
    return fclose(file) == 0;
}

/* Close: all but parallel, with each tube beside one of the other's. Distant: turned any way, with
 * only their edges among each other. */
static sp_transform random_pose(bench *self, const bundle *of, bool is_close)
{
    sp_vec3 x = sp_v3_normalize(
        sp_v3_add_scaled(sp_v3(1, 0, 0), bench_direction(self), is_close ? 0.02f : 9));
    sp_vec3 z = sp_v3_normalize(sp_v3_cross(x, is_close ? sp_v3(0, 1, 0) : bench_direction(self)));
    sp_vec3 y = sp_v3_cross(z, x);
    sp_vec3 shift = is_close ? sp_v3_scale(sp_v3_add(right, up), of->spacing * 0.4f)
                             : sp_v3_scale(bench_direction(self),
                                           of->is_round ? 2 : (float)of->across * of->spacing);
    return (sp_transform){
        {{x.x, y.x, z.x, shift.x}, {x.y, y.y, z.y, shift.y}, {x.z, y.z, z.z, shift.z}}};
}

typedef struct contest {
    bench_pack compiled;
    sp_state *states[POSES];
    uint32_t a, b;
    uint64_t pair_count;
} contest;

static void run_pairs(void *context)
{
    contest *self = context;
    sp_query_options options = sp_query_defaults();
    self->pair_count = 0;
    for (int i = 0; i < POSES; i++) {
        uint32_t count;
        options.state = self->states[i];
        sp_mesh_pairs(&self->compiled.pack, self->a, self->b, &options, NULL, 0, &count);
        self->pair_count += count;
    }
}

static void race_volumes(bench *self, const bundle *of, contest *contests, bool is_close)
{
    bench_runner runners[VOLUME_COUNT];
    for (int pose = 0; pose < POSES; pose++) {
        sp_transform transform = random_pose(self, of, is_close);
        for (int i = 0; i < VOLUME_COUNT; i++) {
            const sp_pack *pack = &contests[i].compiled.pack;
            sp_state **state = &contests[i].states[pose];
            size_t size = sp_state_size(pack);
            if (sp_state_init(pack, sp_arena_alloc(&self->arena, size, 1), size, state) != SP_OK ||
                sp_state_set_transform(pack, *state, contests[i].b, &transform) != SP_OK ||
                sp_state_update(pack, *state) != SP_OK)
                bench_fail(self, "a node did not move");
            runners[i] = (bench_runner){run_pairs, &contests[i], 0};
        }
    }
    bench_race(runners, VOLUME_COUNT, ROUNDS);
    double best = INFINITY;
    for (int i = 0; i < VOLUME_COUNT; i++) {
        bench_figure(sp_arena_format(&self->arena, "%s, %s: %s", of->name,
                                     is_close ? "close" : "distant", volumes[i]),
                     runners[i].seconds / POSES * 1e6, "us");
        best = i == AUTO ? best : fmin(best, runners[i].seconds);
        if (contests[i].pair_count != contests[0].pair_count)
            bench_fail(self, "%s and box find different pairs", volumes[i]);
    }
    bench_at_most("  auto, over the best", runners[AUTO].seconds / best, "x", 1.2);
}

static void measure_bundle(bench *self, const bundle *of)
{
    contest contests[VOLUME_COUNT];
    const char *path = sp_arena_format(&self->arena, "%s/%s.obj", self->folder, of->name);
    int made = 0;
    if (!write_bundles(path, of))
        bench_fail(self, "%s cannot be written", path);
    for (; made < VOLUME_COUNT; made++) {
        contest *entry = &contests[made];
        const char *flags = sp_arena_format(&self->arena, "%s --set trees.volume=%s",
                                            BENCH_GEOMETRY_ONLY, volumes[made]);
        if (!bench_compile(self, path, flags, &entry->compiled))
            break;
        entry->a = sp_node_find(&entry->compiled.pack, "A-dyn", 0);
        entry->b = sp_node_find(&entry->compiled.pack, "B-dyn", 0);
    }
    if (made == VOLUME_COUNT) {
        race_volumes(self, of, contests, true);
        race_volumes(self, of, contests, false);
    }
    while (made > 0)
        sp_pack_unmap(&contests[--made].compiled.pack);
}

typedef struct crowd {
    sp_box boxes[CROWD];
    void *scratch;
    uint32_t pair_count;
} crowd;

static void run_broad_phase(void *context)
{
    crowd *self = context;
    sp_broad_phase(self->boxes, CROWD, self->scratch, sp_broad_phase_scratch_size(CROWD), NULL, 0,
                   &self->pair_count);
}

/* One long box, clear of the rest, makes the broad phase take its tree. */
static void measure_broad_phase(bench *self)
{
    crowd *crowds = SP_NEW(&self->arena, crowd, 2);
    for (int i = 1; i < CROWD; i++) {
        sp_vec3 center = {bench_uniform(self, 0, 100), bench_uniform(self, 0, 4),
                          bench_uniform(self, 0, 100)};
        crowds[0].boxes[i] = crowds[1].boxes[i] =
            sp_box_grow((sp_box){center, center}, bench_uniform(self, 0.2f, 0.8f));
    }
    crowds[0].boxes[0] = sp_box_empty();
    crowds[1].boxes[0] = (sp_box){{0, -3, 0}, {100, -2, 100}};
    bench_runner runners[2];
    for (int i = 0; i < 2; i++) {
        crowds[i].scratch = sp_arena_alloc(&self->arena, sp_broad_phase_scratch_size(CROWD), 1);
        runners[i] = (bench_runner){run_broad_phase, &crowds[i], 0};
    }
    bench_race(runners, 2, 3 * ROUNDS);
    bench_figure("10,000 like boxes: grid", runners[0].seconds * 1e3, "ms");
    bench_figure("with one large box: tree", runners[1].seconds * 1e3, "ms");
    bench_at_least("  the grid's gain", runners[1].seconds / runners[0].seconds, "x", 2);
    if (crowds[0].pair_count != crowds[1].pair_count)
        bench_fail(self, "the grid and the tree find different pairs");
}

int main(int argc, char **argv)
{
    (void)argc;
    bench self = bench_begin(argv[0], "Mesh against mesh, and the broad phase");
    for (size_t i = 0; i < SP_LENGTH(bundles); i++)
        measure_bundle(&self, &bundles[i]);
    measure_broad_phase(&self);
    return bench_end(&self);
}
