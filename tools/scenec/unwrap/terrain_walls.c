/* A heightmap cannot be cut under a wall as a mesh is, so its light is refined there until the wall
 * is thicker than a lookup reaches. This finds where that is needed.
 *
 * Each steep face is visited at *stations* along its foot, where rays measure the wall and look at
 * the ground on its two sides. Most houses need nothing: they have a floor, or no inside. */
#include "tools/scenec/unwrap/terrain_walls.h"

#include "tools/common/base/jobs.h"
#include "tools/scenec/unwrap/wall_section.h"

/* All in metres. Stations lie on a lattice, so a wall has the same ones however it is tessellated.
 */
#define STATION_SPACING 0.5f
#define SECTION_HEIGHT 0.05f /* above the ground, where a wall is measured */
#define MIN_HEIGHT 0.3f      /* light gets over anything lower, */
#define MIN_LENGTH 0.6f      /* and round anything shorter */
#define MIN_HEADROOM 0.5f    /* ground under anything lower is hidden */
#define MIN_ROOM 2.0f        /* a smaller space behind a two-sided face is the inside of a solid */
#define MAX_THICKNESS 2.0f
#define MAX_SIGHT 30.0f
#define MIN_TOLERANCE 0.0005f

/* In texels. A lookup reaches into a wall from each side by at most the diagonal of one. */
#define LOOKUP_REACH 2.83f

/* In metres. Texels this small are not split further, however thin the wall. The dark line that is
 * left at its foot passes for a contact shadow. */
#define MIN_TEXEL 0.025f

#define MAX_STATIONS 4096 /* on one triangle */

/* A mesh whose instances have more triangles than this in all is a forest or a scree. */
#define MAX_REPEATED_TRIANGLES 1000000.0

#define TRIANGLES_PER_JOB 4096u

typedef struct wall_job {
    const sp_static_instance *instance;
    uint32_t first, end;
    sp_ground_footprints found;
} wall_job;

typedef struct wall_finder {
    const sp_terrain *terrain;
    sp_scene_index index;
    SP_LIST(wall_job) jobs;
} wall_finder;

typedef struct station {
    const wall_finder *finder;
    sp_vec3 point;         /* on the face */
    sp_vec3 inward, along; /* level, and of unit length */
    float lean;            /* the metres that the face goes inward for each that it rises */
    float tolerance;       /* metres */
} station;

static const sp_vec3 up = {0, 1, 0};

static sp_face_hit look(const station *at, sp_vec3 origin, sp_vec3 direction, float reach)
{
    return sp_first_opaque_face(&at->finder->index,
                                &(sp_wide_ray){origin, direction, reach, at->tolerance});
}

/* Whether there is still a wall, give or take a bend, at `offset` from the station. */
static bool wall_reaches(const station *at, sp_vec3 offset)
{
    const float bend = MIN_LENGTH / 3;
    sp_vec3 origin = sp_v3_add_scaled(sp_v3_add(at->point, offset), at->inward, -bend);
    return look(at, origin, at->inward, 2 * bend).distance < INFINITY;
}

static bool is_large_wall(const station *at)
{
    /* It is looked for a little higher up, since the ground may rise along it. */
    sp_vec3 rise = sp_v3_scale(sp_v3_add_scaled(up, at->inward, at->lean), MIN_HEIGHT);
    return wall_reaches(at, rise) &&
           (wall_reaches(at, sp_v3_add_scaled(rise, at->along, MIN_LENGTH)) ||
            wall_reaches(at, sp_v3_add_scaled(rise, at->along, -MIN_LENGTH)));
}

/* Whether the ground is seen beside a face, which is `depth` inward of the station. `side` is 1
 * for the ground further inward, and -1 for that outward. */
static bool is_ground_seen(const station *at, float depth, float side)
{
    static const float slopes[] = {0.125f, 1, 8};
    sp_vec3 away = sp_v3_scale(at->inward, side);
    sp_vec3 beside = sp_v3_add_scaled(at->point, at->inward, depth + side * 4 * at->tolerance);
    sp_vec3 ground =
        sp_terrain_ground(at->finder->terrain, sp_v3_add_scaled(beside, away, MIN_HEIGHT), NULL);
    sp_face_hit cover = look(at, sp_v3_add_scaled(ground, up, 2 * at->tolerance), up, MIN_HEADROOM);
    if (cover.distance < INFINITY && fabsf(cover.normal.y) > sqrtf(0.75f))
        return false;

    float room = 0;
    for (size_t i = 0; i < SP_LENGTH(slopes); i++) {
        sp_face_hit hit =
            look(at, beside, sp_v3_normalize(sp_v3_add_scaled(away, up, slopes[i])), MAX_SIGHT);
        if (hit.back && !hit.two_sided)
            return false;
        room = sp_max(room, hit.distance);
    }
    return room >= (depth > 0 || side < 0 ? MIN_HEADROOM : MIN_ROOM);
}

/* The wall's thickness, or a negative number if it needs no finer texels here. */
static float measure_wall(const station *at)
{
    if (!is_large_wall(at))
        return -1;
    sp_face_hit exit = look(at, sp_v3_add_scaled(at->point, at->inward, -at->tolerance), at->inward,
                            MAX_THICKNESS);
    bool is_solid = exit.back && exit.distance > 2 * at->tolerance;
    float thickness = is_solid ? exit.distance - at->tolerance : 0;
    return is_ground_seen(at, thickness, 1) && is_ground_seen(at, 0, -1) ? thickness : -1;
}

/* Slides the station up or down its face to SECTION_HEIGHT. False if it then misses the face. */
static bool lower_to_ground(const sp_placed_face *face, station *at)
{
    sp_vec3 climb = sp_v3_add_scaled(up, at->inward, at->lean);
    for (int i = 0; i < 3; i++) {
        float ground = sp_terrain_ground(at->finder->terrain, at->point, NULL).y;
        at->point = sp_v3_add_scaled(at->point, climb, ground + SECTION_HEIGHT - at->point.y);
    }
    return sp_v3_distance(sp_triangle_closest(face->corners, at->point, NULL), at->point) <=
           at->tolerance;
}

static void add_station(sp_arena *arena, const station *at, float thickness, wall_job *job)
{
    sp_vec3 middle = sp_v3_add_scaled(sp_v3_sub(at->point, at->finder->terrain->corner), at->inward,
                                      thickness / 2);
    sp_vec3 reach =
        sp_v3_add_scaled(sp_v3_scale(sp_v3_abs(at->along), STATION_SPACING), sp_v3_abs(at->inward),
                         thickness / 2 + fabsf(at->lean) * SECTION_HEIGHT);
    /* A wall's own length is no reason to give it up, but being repeated is. */
    *SP_PUSH(arena, job->found) = (sp_ground_footprint){{middle.x - reach.x, middle.z - reach.z},
                                                        {middle.x + reach.x, middle.z + reach.z},
                                                        sp_max(thickness / LOOKUP_REACH, MIN_TEXEL),
                                                        job->instance->mesh->instance_count};
}

static void search_face(const wall_finder *finder, const sp_placed_face *face, sp_arena *arena,
                        wall_job *job)
{
    sp_vec3 level = sp_v3(face->normal.x, 0, face->normal.z);
    float sine = sp_v3_length(level);
    if (!(sine >= SP_MIN_WALL_SINE))
        return;
    station at = {.finder = finder,
                  .inward = sp_v3_scale(level, -1 / sine),
                  .lean = face->normal.y / sine,
                  .tolerance =
                      sp_max(MIN_TOLERANCE, sp_rounding_near(sp_triangle_box(face->corners)))};
    at.along = sp_v3_cross(up, at.inward);
    float places[3];
    for (int i = 0; i < 3; i++)
        places[i] = sp_v3_dot(face->corners[i], at.along) / STATION_SPACING;
    /* Half a step off the round numbers, where walls end. */
    float first = ceilf(sp_min(places[0], sp_min(places[1], places[2])) - 0.5f) + 0.5f;
    float last = sp_max(places[0], sp_max(places[1], places[2]));
    for (int i = 0; i < MAX_STATIONS && first + (float)i <= last; i++) {
        at.point = sp_v3_add_scaled(face->corners[0], at.along,
                                    (first + (float)i - places[0]) * STATION_SPACING);
        float thickness = lower_to_ground(face, &at) ? measure_wall(&at) : -1;
        if (thickness >= 0)
            add_station(arena, &at, thickness, job);
    }
}

static void search_faces(void *context, size_t index, sp_worker *worker)
{
    const wall_finder *finder = context;
    wall_job *job = &finder->jobs.items[index];
    for (uint32_t i = job->first; i < job->end; i++) {
        sp_placed_face face = {.instance = job->instance, .triangle = i};
        if (!sp_stops_light(sp_placed_face_flags(&finder->index, &face)))
            continue;
        sp_place_face(&face);
        search_face(finder, &face, &worker->scratch, job);
    }
    job->found.items = sp_arena_copy(&worker->results, job->found.items, job->found.count,
                                     sizeof(sp_ground_footprint));
}

sp_ground_footprints sp_find_terrain_walls(sp_build *build, const sp_terrain *terrain,
                                           const sp_welded *welded)
{
    sp_arena *scratch = &build->scratch;
    sp_static_scene scene = sp_static_scene_make(build, welded);
    wall_finder finder = {.terrain = terrain,
                          .index = sp_scene_index_make(build, &scene, MIN_HEIGHT * MIN_HEIGHT / 4)};
    for (size_t i = 0; i < scene.instances.count; i++) {
        const sp_static_instance *instance = &scene.instances.items[i];
        uint32_t count = instance->mesh->geometry.triangle_count;
        if ((double)count * (instance->mesh->instance_count - 1) > MAX_REPEATED_TRIANGLES)
            continue;
        for (uint32_t first = 0; first < count; first += TRIANGLES_PER_JOB)
            *SP_PUSH(scratch, finder.jobs) =
                (wall_job){.instance = instance,
                           .first = first,
                           .end = sp_min_u32(first + TRIANGLES_PER_JOB, count)};
    }
    sp_jobs_run(build, "finding walls", finder.jobs.count, search_faces, &finder, scratch);
    sp_ground_footprints walls = {0};
    for (size_t i = 0; i < finder.jobs.count; i++)
        for (size_t k = 0; k < finder.jobs.items[i].found.count; k++)
            *SP_PUSH(scratch, walls) = finder.jobs.items[i].found.items[k];
    return walls;
}
