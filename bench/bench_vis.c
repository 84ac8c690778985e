/* Visibility: the bake's time and size, lost pixels, what is kept, and a camera's whole cull.
 *
 * With no arguments it measures a generated maze of 300,000 triangles. If a scene has a .json of
 * the same name that lists "spawns", each with an "eye" and the "pvs_fraction" that q3map's PVS
 * keeps from there, the two are compared. That share is read from the level; q3map is not run. */
#include "bench/harness.h"
#include "runtime/core/vis/vis.h"
#include "tools/common/base/os.h"
#include "tools/pvsgen/check.h"
#include "tools/pvsgen/viewpoints.h"
#include "tools/pvsgen/vis.h"

#include <cjson/cJSON.h>

#define EYE_COUNT 400
#define MAZE_ROOMS 19 /* along each side */
#define ROOM_SIDE 8.0f

/* ---- The maze ---- */

static void write_quad(FILE *file, sp_vec3 corner, sp_vec3 across, sp_vec3 up)
{
    sp_vec3 next = sp_v3_add(corner, across);
    const sp_vec3 corners[4] = {corner, next, sp_v3_add(next, up), sp_v3_add(corner, up)};
    for (int i = 0; i < 4; i++)
        fprintf(file, "v %.4f %.4f %.4f\n", corners[i].x, corners[i].y, corners[i].z);
    fprintf(file, "f -4 -3 -2 -1\n");
}

/* In squares of about a metre. */
static void write_sheet(FILE *file, sp_vec3 corner, sp_vec3 across, sp_vec3 up)
{
    int columns = (int)ceilf(sp_v3_length(across));
    int rows = (int)ceilf(sp_v3_length(up));
    across = sp_v3_scale(across, 1 / (float)columns);
    up = sp_v3_scale(up, 1 / (float)rows);
    for (int row = 0; row < rows; row++) {
        sp_vec3 start = sp_v3_add_scaled(corner, up, (float)row);
        for (int column = 0; column < columns; column++)
            write_quad(file, sp_v3_add_scaled(start, across, (float)column), across, up);
    }
}

/* A slab that runs from `start` along a horizontal axis, between two heights. */
static void write_slab(FILE *file, sp_vec3 start, sp_vec3 along, float low, float high)
{
    sp_vec3 edges[3] = {along, {0, high - low, 0}};
    edges[2] = sp_v3_scale(sp_v3_normalize(sp_v3_cross(edges[0], edges[1])), 0.3f);
    sp_vec3 corner = sp_v3_add_scaled(sp_v3(start.x, low, start.z), edges[2], -0.5f);
    for (int i = 0; i < 3; i++) {
        write_sheet(file, corner, edges[(i + 2) % 3], edges[(i + 1) % 3]);
        write_sheet(file, sp_v3_add(corner, edges[i]), edges[(i + 1) % 3], edges[(i + 2) % 3]);
    }
}

static void write_wall(bench *self, FILE *file, sp_vec3 start, sp_vec3 axis, bool is_inner)
{
    if (!is_inner || bench_uniform(self, 0, 1) < 0.45f) {
        write_slab(file, start, sp_v3_scale(axis, ROOM_SIDE), -0.2f, 4.2f);
        return;
    }
    const float width = 1.4f;
    float at = bench_uniform(self, 1, ROOM_SIDE - width - 1);
    write_slab(file, start, sp_v3_scale(axis, at), -0.2f, 4.2f);
    write_slab(file, sp_v3_add_scaled(start, axis, at), sp_v3_scale(axis, width), 2.3f, 4.2f);
    write_slab(file, sp_v3_add_scaled(start, axis, at + width),
               sp_v3_scale(axis, ROOM_SIDE - at - width), -0.2f, 4.2f);
}

static const char *write_maze(bench *self)
{
    const char *path = sp_arena_format(&self->arena, "%s/maze.obj", self->folder);
    sp_output output;
    if (sp_os_output_open(&self->arena, path, &output))
        return path;
    const float side = MAZE_ROOMS * ROOM_SIDE;
    write_sheet(output.stream, sp_v3(0, 0, 0), sp_v3(0, 0, side), sp_v3(side, 0, 0));
    write_sheet(output.stream, sp_v3(0, 4, 0), sp_v3(side, 0, 0), sp_v3(0, 0, side));
    for (int line = 0; line <= MAZE_ROOMS; line++) {
        for (int room = 0; room < MAZE_ROOMS; room++) {
            float a = (float)line * ROOM_SIDE;
            float b = (float)room * ROOM_SIDE;
            bool is_inner = line > 0 && line < MAZE_ROOMS;
            write_wall(self, output.stream, sp_v3(a, 0, b), sp_v3(0, 0, 1), is_inner);
            write_wall(self, output.stream, sp_v3(b, 0, a), sp_v3(1, 0, 0), is_inner);
        }
    }
    if (sp_os_output_commit(&output))
        bench_fail(self, "cannot write %s", path);
    return path;
}

/* ---- Culling ---- */

typedef struct cull_race {
    const sp_pack *pack;
    const sp_state *state;
    SP_LIST(sp_view) views;
    sp_cull_options options;
    void *scratch;
    sp_draw_list list;
    double kept;
    bool failed;
} cull_race;

static void cull_views(void *context)
{
    cull_race *race = context;
    size_t size = sp_cull_scratch_size(race->pack);
    race->kept = 0;
    for (size_t i = 0; i < race->views.count; i++) {
        race->failed |= sp_cull(race->pack, race->state, &race->views.items[i], &race->options,
                                race->scratch, size, &race->list) != SP_OK;
        race->kept += (double)race->list.counts.kept / (double)race->views.count;
    }
}

/* Level views from the eyes that have a roof over them, or from those that have none. */
static cull_race prepare_race(bench *self, const sp_pack *pack, sp_viewpoints eyes, bool indoors)
{
    const uint32_t capacity = 1u << 18;
    cull_race race = {.pack = pack,
                      .state = sp_state_without_doors(pack, &self->arena),
                      .options = sp_cull_defaults(),
                      .scratch = sp_arena_alloc(&self->arena, sp_cull_scratch_size(pack), 1),
                      .list = {.batches = SP_NEW(&self->arena, sp_batch, capacity),
                               .ranges = SP_NEW(&self->arena, sp_draw_range, capacity),
                               .instances = SP_NEW(&self->arena, sp_draw_instance, capacity),
                               .batch_capacity = capacity,
                               .range_capacity = capacity,
                               .instance_capacity = capacity}};
    sp_query_options walls = sp_blocker_query(NULL, 0);
    for (const sp_vec3 *eye = eyes.items; eye < eyes.items + eyes.count; eye++) {
        bool covered = false;
        sp_raycast_any(pack, &(sp_ray){*eye, {0, 1, 0}, INFINITY, 0}, &walls, &covered);
        sp_vec3 ahead = sp_v3_mul(bench_direction(self), sp_v3(1, 0.2f, 1));
        if (covered == indoors)
            *SP_PUSH(&self->arena, race.views) =
                sp_view_perspective(*eye, sp_v3_add(*eye, ahead), sp_v3(0, 1, 0), 60, 1280, 720);
    }
    return race;
}

static void measure_culling(bench *self, cull_race race, const char *place, double target)
{
    if (race.views.count < EYE_COUNT / 10)
        return;
    static const char *const names[] = {"frustum", "PVS", "portals", "all methods"};
    static const uint32_t methods[] = {0, SP_CULL_PVS, SP_CULL_PORTALS, SP_CULL_ALL};
    for (size_t i = 0; i < SP_LENGTH(methods); i++) {
        race.options.methods = SP_CULL_FRUSTUM | methods[i];
        bench_runner runner = {cull_views, &race, 0};
        bench_race(&runner, 1, 5);
        const char *label = sp_arena_format(&self->arena, "%s, %s, keeping %.0f triangles", place,
                                            names[i], race.kept);
        double milliseconds = 1e3 * runner.seconds / (double)race.views.count;
        if (methods[i] == SP_CULL_ALL && target > 0)
            bench_at_most(label, milliseconds, "ms", target);
        else
            bench_figure(label, milliseconds, "ms");
    }
    if (race.failed)
        bench_fail(self, "sp_cull failed");
}

/* ---- Against another compiler ---- */

static double share_kept(bench *self, const sp_pack *pack, const sp_vis_faces *faces, sp_vec3 eye,
                         uint32_t method)
{
    size_t size = sp_sight_size(pack);
    sp_sight *sight;
    if (sp_sight_from_point(pack, NULL, eye, method, sp_arena_alloc(&self->arena, size, 1), size,
                            &sight) != SP_OK)
        return 1;
    double kept = 0;
    double all = 0;
    for (uint32_t i = 0; i < faces->item_count; i++) {
        all += faces->items[i].triangle_count;
        kept += sp_sight_hides_item(sight, i) ? 0 : faces->items[i].triangle_count;
    }
    return kept / all;
}

static void compare_at_spawns(bench *self, const char *scene, const sp_pack *pack,
                              const sp_vis_faces *faces)
{
    const char *dot = strrchr(scene, '.');
    sp_bytes text;
    if (!dot ||
        sp_os_read(&self->arena,
                   sp_arena_format(&self->arena, "%.*s.json", (int)(dot - scene), scene), &text))
        return;
    cJSON *facts = cJSON_Parse((const char *)text.data);
    const cJSON *spawns = cJSON_GetObjectItem(facts, "spawns");
    int count = cJSON_GetArraySize(spawns);
    double theirs = 0;
    double pvs = 0;
    double portals = 0;
    for (int i = 0; i < count; i++) {
        const cJSON *spawn = cJSON_GetArrayItem(spawns, i);
        float eye[3];
        for (int k = 0; k < 3; k++)
            eye[k] = (float)cJSON_GetNumberValue(
                cJSON_GetArrayItem(cJSON_GetObjectItem(spawn, "eye"), k));
        theirs += 100 * cJSON_GetNumberValue(cJSON_GetObjectItem(spawn, "pvs_fraction")) / count;
        pvs += 100 * share_kept(self, pack, faces, sp_v3_load(eye), SP_CULL_PVS) / count;
        portals += 100 * share_kept(self, pack, faces, sp_v3_load(eye), SP_CULL_PORTALS) / count;
    }
    cJSON_Delete(facts);
    if (count == 0)
        return;
    /* Only the first two are like for like: the third knows exactly where the eye is. */
    bench_figure("at spawns, q3map's PVS keeps (read from the level, not run)", theirs, "%");
    bench_at_most("at spawns, our precomputed PVS keeps", pvs, "%", theirs);
    bench_figure("at spawns, our portal query for each eye keeps", portals, "%");
}

/* ---- A scene ---- */

static void report_check(const sp_check_report *report)
{
    double mean = 0;
    double worst = 0;
    for (int i = 0; i < SP_CHECK_METHOD_COUNT; i++) {
        mean = fmax(mean, report->scores[i].mean_lost);
        worst = fmax(worst, report->scores[i].worst_lost);
    }
    bench_at_most("lost pixels, on average", mean, "ppm", SP_CHECK_MEAN_LIMIT);
    bench_at_most("lost pixels, at the worst eye", worst, "ppm", SP_CHECK_WORST_LIMIT);
    bench_figure("looking all round, the PVS keeps", 100 * report->scores[SP_CHECK_PVS].kept, "%");
    bench_figure("looking all round, portals keep", 100 * report->scores[SP_CHECK_PORTALS].kept,
                 "%");
}

static void measure_model(bench *self, const char *scene, sp_build *build, sp_model *model)
{
    sp_settings settings;
    sp_settings_defaults(&build->arena, &settings);
    sp_model_drop_stage(build, model, SP_DISK_STAGE_VISIBILITY);
    uint64_t bare_size = sp_model_size(model);
    double start = bench_seconds();
    if (sp_vis_stage(build, &settings.vis, NULL, model) != SP_DONE)
        bench_fail(self, "the bake failed");
    bench_at_most("bake, on one thread", bench_seconds() - start, "s", 20);
    bench_at_most("visibility data", (double)(sp_model_size(model) - bare_size) / 1e6, "MB", 8);
    sp_check_report report = sp_vis_check(build, &settings.vis, model, EYE_COUNT);
    report_check(&report);

    sp_pack pack;
    sp_model_view(model, &pack);
    sp_vis_faces faces;
    sp_vis_faces_gather(&pack, &self->arena, &faces);
    compare_at_spawns(self, scene, &pack, &faces);
    sp_viewpoints eyes = sp_viewpoints_scatter(&pack, &faces, &(sp_view_boxes){0}, 0.25f, EYE_COUNT,
                                               &(sp_random){0}, &self->arena);
    bool is_huge = SP_COUNT(&pack, INSTANCES) > 10000;
    measure_culling(self, prepare_race(self, &pack, eyes, true), "indoors", is_huge ? 1 : 0.3);
    measure_culling(self, prepare_race(self, &pack, eyes, false), "outdoors", 0);
}

static void measure(bench *self, const char *scene)
{
    bench_pack compiled;
    if (!bench_compile(self, scene, BENCH_GEOMETRY_ONLY, &compiled))
        return;
    sp_pack_unmap(&compiled.pack);
    sp_build build = {0};
    sp_model model = {0};
    if (sp_model_load(&build, compiled.path, &model) == SP_DONE)
        measure_model(self, scene, &build, &model);
    else
        bench_fail(self, "cannot load %s", compiled.path);
    sp_build_free(&build);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return bench_main(argc, argv, "Visibility", measure);
    bench self = bench_begin(argv[0], "Visibility");
    bench_scene(&self, write_maze(&self), measure);
    return bench_end(&self);
}
