/* The API walk: it calls every function on one pack, with seeded arguments, and tells a
 * listener each answer. It trusts no pack, so it also serves the fuzzer and the tests of damage.
 *
 * It stands for a user's program. It sees only scenepack.h and is valid as both C and C++. An
 * expression draws at most one random value, since compilers differ in their order of evaluation.
 */
#ifndef TESTS_GOLDEN_API_WALK_H
#define TESTS_GOLDEN_API_WALK_H

#include "scenepack.h"

#define API_WALK_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* The most records of one kind that are visited, whatever count a pack claims. */
#define API_WALK_MAX_RECORDS 48u

typedef struct api_walk_answer {
    const char *label;
    const double *values;
    size_t count;
    bool exact; /* otherwise another maths library may round it differently */
} api_walk_answer;

typedef struct api_walk {
    const sp_pack *pack;
    uint32_t random;
    uint32_t rounds; /* how often each kind of query is asked */
    bool wild;       /* some arguments are huge or not finite, and arrays are only probed */
    void (*listen)(void *context, const api_walk_answer *answer); /* may be NULL */
    void *context;

    /* api_walk_run sets the rest. */
    sp_pack_info info;
    const sp_state *state;
    uint32_t corrupt_count; /* of the calls that gave SP_ERR_CORRUPT */
} api_walk;

void api_walk_run(api_walk *t);

/* After api_walk_run: the queries again, with whatever `state` is now. */
void api_walk_queries(api_walk *t);

/* ---- The parts ---- */

void api_walk_records(api_walk *t);
void api_walk_collide(api_walk *t);
void api_walk_batches(api_walk *t);
void api_walk_spatial(api_walk *t);
void api_walk_sight(api_walk *t);
void api_walk_detail(api_walk *t);
void api_walk_light(api_walk *t);
void api_walk_outdoors(api_walk *t);
void api_walk_terrain_light(api_walk *t);
void api_walk_shadows(api_walk *t);
void api_walk_reflections(api_walk *t);
void api_walk_fog(api_walk *t);
void api_walk_lighting(api_walk *t);
void api_walk_game(api_walk *t);
void api_walk_world(api_walk *t);
void api_walk_tiles(api_walk *t);
void api_walk_trees(api_walk *t);
void api_walk_parents(api_walk *t);

/* ---- Answers ---- */

#define API_WALK_SAY(t, label, exact, ...)                                                         \
    do {                                                                                           \
        const double values[] = {__VA_ARGS__};                                                     \
        api_walk_say(t, label, values, API_WALK_LENGTH(values), exact);                            \
    } while (0)
#define EXACT(t, label, ...) API_WALK_SAY(t, label, true, __VA_ARGS__)
#define CLOSE(t, label, ...) API_WALK_SAY(t, label, false, __VA_ARGS__)
#define XYZ(v) (v).x, (v).y, (v).z
#define RGB(c) (c)[0], (c)[1], (c)[2]
#define BOX(box) XYZ((box).low), XYZ((box).high)
#define ROWS(transform)                                                                            \
    RGB((transform).m[0]), (transform).m[0][3], RGB((transform).m[1]), (transform).m[1][3],        \
        RGB((transform).m[2]), (transform).m[2][3]

void api_walk_say(api_walk *t, const char *label, const double *values, size_t count, bool exact);

/* Whether the call has answered, as it has with SP_ERR_FULL. A failure is itself an answer. */
bool api_walk_did(api_walk *t, const char *label, sp_status status);
#define DID(t, function, ...) api_walk_did(t, #function, function(__VA_ARGS__))

/* Checksums, which read what a call pointed to. `data` may be NULL. */
uint32_t api_walk_bytes(const api_walk *t, const void *data, size_t size);
uint32_t api_walk_text(const char *text);

/* ---- Arguments ---- */

uint32_t api_walk_below(api_walk *t, uint32_t limit);
uint32_t api_walk_index(api_walk *t, uint32_t count); /* now and then out of range */
float api_walk_between(api_walk *t, float low, float high);
sp_vec3 api_walk_offset(api_walk *t, float most);
sp_vec3 api_walk_point(api_walk *t); /* in the scene, and often at a node */
sp_box api_walk_box(api_walk *t);
sp_shape api_walk_shape(api_walk *t);
sp_transform api_walk_transform(api_walk *t);
sp_view api_walk_view(api_walk *t);
sp_query_options api_walk_options(api_walk *t);

/* Exactly `size` bytes, for free(). NULL if a damaged pack asks for too many. */
void *api_walk_memory(size_t size);

static inline uint32_t api_walk_min(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline sp_vec3 api_walk_vec3(float x, float y, float z)
{
    sp_vec3 v = {x, y, z};
    return v;
}

#endif
