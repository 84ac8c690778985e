/* A world of 10,000 placements: rays beside Embree's instancing, moves, spawns and culls; and what
 * a world of one pack adds to that pack's queries. Rays are checked against Embree's. */
#include "bench/harness.h"
#include "bench/peers.h"

#include <stdio.h>

enum { PLACEMENTS = 10000, MOVED = 1000, RAYS = 40000, SWEEPS = 4000, VIEWS = 20, ROUNDS = 7 };
enum { ROCK_RINGS = 16, LIST_ROOM = 1 << 17 };

/* A rock's radius, as a share of the level's width. */
#define ROCK_SIZE 0.002f

typedef struct trial {
    bench *owner;
    const sp_pack *level, *rock;
    sp_world *world;
    sp_placement_id ids[PLACEMENTS];
    sp_transform transforms[PLACEMENTS]; /* the first is the level's */
    sp_vec3 steps[MOVED];
    embree_scene *embree;
    sp_ray rays[RAYS];
    float distances[2][RAYS]; /* ours, and the peer's */
    sp_view views[VIEWS];
    void *scratch;
    sp_draw_list list;
    uint64_t drawn;
} trial;

/* A lumpy ball of about 500 triangles. */
static const char *write_rock(bench *self)
{
    const char *path = sp_arena_format(&self->arena, "%s/rock.obj", self->folder);
    FILE *file = fopen(path, "w");
    if (!file)
        return path;
    for (int ring = 0; ring <= ROCK_RINGS; ring++)
        for (int i = 0; i < ROCK_RINGS; i++) {
            double down = SP_PI * (double)ring / ROCK_RINGS;
            double round = 2 * SP_PI * (double)i / ROCK_RINGS;
            double radius = sin(down) * (1 + 0.15 * sin(3 * round + 2 * down));
            fprintf(file, "v %f %f %f\n", radius * cos(round), cos(down), radius * sin(round));
        }
    for (int i = 0; i < ROCK_RINGS * ROCK_RINGS; i++) {
        int next = i - i % ROCK_RINGS + (i + 1) % ROCK_RINGS;
        fprintf(file, "f %d %d %d %d\n", i + 1, next + 1, next + ROCK_RINGS + 1,
                i + ROCK_RINGS + 1);
    }
    fclose(file);
    return path;
}

/* ---- Runners ---- */

static void fill_world(trial *t, uint32_t count)
{
    double origin[3];
    memcpy(origin, t->level->private_origin, sizeof origin);
    sp_world_init(PLACEMENTS, t->world, sp_world_size(PLACEMENTS), &t->world);
    sp_world_set_origin(t->world, origin);
    for (uint32_t i = 0; i < count; i++) {
        sp_placement placement = sp_placement_defaults(i ? t->rock : t->level);
        if (i)
            memcpy(placement.position, origin, sizeof origin);
        placement.transform = t->transforms[i];
        sp_world_place(t->world, &placement, &t->ids[i]);
    }
}

static void run_spawns(void *context)
{
    fill_world(context, PLACEMENTS);
}

static void run_moves(void *context)
{
    trial *t = context;
    for (uint32_t i = 0; i < MOVED; i++) {
        uint32_t index = 1 + i * (PLACEMENTS / MOVED);
        for (int axis = 0; axis < 3; axis++)
            t->transforms[index].m[axis][3] += sp_v3_axis(t->steps[i], axis);
        sp_world_move(t->world, t->ids[index], NULL, &t->transforms[index]);
    }
    sp_world_update(t->world);
}

static void run_world_rays(void *context)
{
    trial *t = context;
    for (uint32_t i = 0; i < RAYS; i++) {
        sp_hit hit;
        sp_world_raycast(t->world, &t->rays[i], NULL, &hit);
        t->distances[0][i] = hit.triangle == SP_NONE ? INFINITY : hit.distance;
    }
}

static void run_pack_rays(void *context)
{
    trial *t = context;
    for (uint32_t i = 0; i < RAYS; i++) {
        sp_hit hit;
        sp_raycast(t->level, &t->rays[i], NULL, &hit);
        t->distances[1][i] = hit.triangle == SP_NONE ? INFINITY : hit.distance;
    }
}

static void run_embree_rays(void *context)
{
    trial *t = context;
    for (uint32_t i = 0; i < RAYS; i++)
        t->distances[1][i] = embree_raycast(t->embree, &t->rays[i]);
}

static void sweep_all(trial *t, bool in_world)
{
    for (uint32_t i = 0; i < SWEEPS; i++) {
        sp_shape ball = sp_shape_sphere(t->rays[i].origin, 0.3f);
        sp_contact contact;
        if (in_world)
            sp_world_sweep(t->world, &ball, t->rays[i].direction, NULL, &contact);
        else
            sp_sweep(t->level, &ball, t->rays[i].direction, NULL, &contact);
    }
}

static void run_world_sweeps(void *context)
{
    sweep_all(context, true);
}

static void run_pack_sweeps(void *context)
{
    sweep_all(context, false);
}

static void run_culls(void *context)
{
    trial *t = context;
    t->drawn = 0;
    for (uint32_t i = 0; i < VIEWS; i++) {
        sp_lod_view lod = sp_view_lod(&t->views[i]);
        sp_cull_options options = sp_cull_defaults();
        options.lod = &lod;
        if (sp_world_cull(t->world, &t->views[i], &options, t->scratch,
                          sp_world_cull_scratch_size(t->world), &t->list) != SP_OK)
            bench_fail(t->owner, "a cull failed");
        t->drawn += t->list.instance_count;
    }
}

/* ---- Figures ---- */

static double time_alone(void (*run)(void *), trial *t, int rounds)
{
    bench_runner runner = {.run = run, .context = t};
    bench_race(&runner, 1, rounds);
    return runner.seconds;
}

/* Returns our time over the other's. */
static double race(void (*ours)(void *), void (*other)(void *), trial *t, double *seconds)
{
    bench_runner runners[2] = {{.run = ours, .context = t}, {.run = other, .context = t}};
    bench_race(runners, 2, ROUNDS);
    *seconds = runners[0].seconds;
    return runners[0].seconds / runners[1].seconds;
}

static void check_distances(trial *t, float width)
{
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < RAYS; i++)
        wrong += fabsf(t->distances[0][i] - t->distances[1][i]) > 1e-4f * width;
    if (wrong > RAYS / 500)
        bench_fail(t->owner, "%u of %d rays differ", wrong, RAYS);
}

static void measure_rays(trial *t, const bench_soup soups[2], float width, const char *label)
{
    const embree_mesh meshes[2] = {{soups[0].triangles[0], soups[0].count, 1},
                                   {soups[1].triangles[0], soups[1].count, PLACEMENTS - 1}};
    t->embree = embree_from_instances(meshes, 2, t->transforms, EMBREE_HIGH_QUALITY_ROBUST);
    double seconds;
    double ratio = race(run_world_rays, run_embree_rays, t, &seconds);
    check_distances(t, width);
    bench_figure(label, RAYS / seconds / 1e6, "M/s");
    bench_at_least("  over Embree's robust instancing", 1 / ratio, "x", 0.8);
    embree_free(t->embree);
}

static void measure_culls(trial *t, sp_box bounds)
{
    sp_arena *arena = &t->owner->arena;
    t->scratch = sp_arena_alloc(arena, sp_world_cull_scratch_size(t->world), 1);
    t->list = (sp_draw_list){.batches = SP_NEW(arena, sp_batch, LIST_ROOM),
                             .ranges = SP_NEW(arena, sp_draw_range, LIST_ROOM),
                             .instances = SP_NEW(arena, sp_draw_instance, LIST_ROOM),
                             .batch_capacity = LIST_ROOM,
                             .range_capacity = LIST_ROOM,
                             .instance_capacity = LIST_ROOM};
    for (int across = 0; across < 2; across++) {
        for (uint32_t i = 0; i < VIEWS; i++) {
            const sp_ray *ray = &t->rays[i];
            sp_vec3 ahead = sp_v3_add(ray->origin, sp_v3(ray->direction.x, 0, ray->direction.z));
            t->views[i] = sp_view_perspective(ray->origin, across ? sp_box_center(bounds) : ahead,
                                              sp_v3(0, 1, 0), 60, 1920, 1080);
        }
        bench_at_most(across ? "cull, from a side to the middle" : "cull, with a level gaze",
                      time_alone(run_culls, t, ROUNDS) / VIEWS * 1e3, "ms", 1);
        bench_figure("  instances kept", (double)t->drawn / VIEWS, "");
    }
}

/* Rocks lie on the level's surfaces, and rays start a little off them. */
static void measure_worlds(trial *t, const bench_soup soups[2])
{
    bench *self = t->owner;
    sp_pack_info info;
    sp_pack_get_info(t->level, &info);
    float width = sp_v3_length(sp_box_extent(info.bounds));
    sp_vec3 normal;
    t->transforms[0] = sp_transform_identity();
    for (uint32_t i = 1; i < PLACEMENTS; i++) {
        sp_vec3 point = bench_surface_point(self, soups, &normal);
        sp_vec3 axis = bench_direction(self);
        float degrees = bench_uniform(self, 0, 360);
        t->transforms[i] = sp_transform_make(point, axis, degrees,
                                             bench_uniform(self, 0.5f, 1.5f) * ROCK_SIZE * width);
    }
    for (uint32_t i = 0; i < RAYS; i++) {
        sp_vec3 point = bench_surface_point(self, soups, &normal);
        t->rays[i] = (sp_ray){sp_v3_add_scaled(point, normal, 5 * ROCK_SIZE * width),
                              bench_direction(self), INFINITY, 0};
    }

    double seconds;
    fill_world(t, 1);
    bench_at_most("a world of one pack: a ray's cost",
                  race(run_world_rays, run_pack_rays, t, &seconds), "x", 1.1);
    check_distances(t, 0);
    bench_at_most("  a sweep's", race(run_world_sweeps, run_pack_sweeps, t, &seconds), "x", 1.1);

    bench_figure("spawning one of 10,000", time_alone(run_spawns, t, ROUNDS) / PLACEMENTS * 1e6,
                 "us");
    measure_rays(t, soups, width, "closest hits among them");
    measure_culls(t, info.bounds);
    /* A third of its radius in a tick is a rock that has been thrown. */
    for (uint32_t i = 0; i < MOVED; i++)
        t->steps[i] = sp_v3_scale(bench_direction(self), ROCK_SIZE * width / 3);
    bench_at_most("moving 1,000 and updating", time_alone(run_moves, t, 101) * 1e3, "ms", 0.5);
    measure_rays(t, soups, width, "closest hits after 100 such ticks");
    for (uint32_t i = 0; i < MOVED; i++)
        t->steps[i] = sp_v3_scale(t->steps[i], 30);
    bench_figure("teleporting 1,000", time_alone(run_moves, t, ROUNDS) * 1e3, "ms");
}

static void measure(bench *self, const char *scene)
{
    bench_pack level;
    bench_pack rock;
    if (!bench_compile(self, scene, BENCH_GEOMETRY_ONLY, &level))
        return;
    bench_soup soups[2];
    if (bench_compile(self, write_rock(self), "--preset prop", &rock)) {
        trial *t = SP_NEW(&self->arena, trial, 1);
        t->owner = self;
        t->level = &level.pack;
        t->rock = &rock.pack;
        t->world = sp_arena_alloc(&self->arena, sp_world_size(PLACEMENTS), 1);
        if (bench_expand(self, t->level, SP_TRAIT_COLLIDE, &soups[0]) &&
            bench_expand(self, t->rock, SP_TRAIT_COLLIDE, &soups[1]))
            measure_worlds(t, soups);
        sp_pack_unmap(&rock.pack);
    }
    sp_pack_unmap(&level.pack);
}

int main(int argc, char **argv)
{
    return bench_main(argc, argv, "A world of 10,000 placements", measure);
}
