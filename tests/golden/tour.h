/* A tour of the public API: it calls every function on one pack, with seeded arguments, and tells a
 * listener each answer. It trusts no pack, so it also serves the fuzzer and the tests of damage.
 *
 * It stands for a user's program. It sees only scenepack.h and is valid as both C and C++. An
 * expression draws at most one random value, since compilers differ in their order of evaluation.
 */
#ifndef TESTS_GOLDEN_TOUR_H
#define TESTS_GOLDEN_TOUR_H

#include "scenepack.h"

#define TOUR_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* The most records of one kind that are visited, whatever count a pack claims. */
#define TOUR_MAX_RECORDS 48u

typedef struct tour_answer {
    const char *label;
    const double *values;
    size_t count;
    bool exact; /* otherwise another maths library may round it differently */
} tour_answer;

typedef struct tour {
    const sp_pack *pack;
    uint32_t random;
    uint32_t rounds; /* how often each kind of query is asked */
    bool wild;       /* some arguments are huge or not finite, and arrays are only probed */
    void (*listen)(void *context, const tour_answer *answer); /* may be NULL */
    void *context;

    /* tour_run sets the rest. */
    sp_pack_info info;
    const sp_state *state;
    uint32_t corrupt_count; /* of the calls that gave SP_ERR_CORRUPT */
} tour;

void tour_run(tour *t);

/* After tour_run: the queries again, with whatever `state` is now. */
void tour_queries(tour *t);

/* ---- The legs ---- */

void tour_records(tour *t);
void tour_collide(tour *t);
void tour_batches(tour *t);
void tour_spatial(tour *t);
void tour_sight(tour *t);
void tour_detail(tour *t);
void tour_light(tour *t);
void tour_outdoors(tour *t);
void tour_terrain_light(tour *t);

/* ---- Answers ---- */

#define TOUR_SAY(t, label, exact, ...)                                                             \
    do {                                                                                           \
        const double values[] = {__VA_ARGS__};                                                     \
        tour_say(t, label, values, TOUR_LENGTH(values), exact);                                    \
    } while (0)
#define EXACT(t, label, ...) TOUR_SAY(t, label, true, __VA_ARGS__)
#define CLOSE(t, label, ...) TOUR_SAY(t, label, false, __VA_ARGS__)
#define XYZ(v) (v).x, (v).y, (v).z
#define RGB(c) (c)[0], (c)[1], (c)[2]
#define BOX(box) XYZ((box).low), XYZ((box).high)
#define ROWS(transform)                                                                            \
    RGB((transform).m[0]), (transform).m[0][3], RGB((transform).m[1]), (transform).m[1][3],        \
        RGB((transform).m[2]), (transform).m[2][3]

void tour_say(tour *t, const char *label, const double *values, size_t count, bool exact);

/* Whether the call has answered, as it has with SP_ERR_FULL. A failure is itself an answer. */
bool tour_did(tour *t, const char *label, sp_status status);
#define DID(t, function, ...) tour_did(t, #function, function(__VA_ARGS__))

/* Checksums, which read what a call pointed to. `data` may be NULL. */
uint32_t tour_bytes(const tour *t, const void *data, size_t size);
uint32_t tour_text(const char *text);

/* ---- Arguments ---- */

uint32_t tour_below(tour *t, uint32_t limit);
uint32_t tour_index(tour *t, uint32_t count); /* now and then out of range */
float tour_between(tour *t, float low, float high);
sp_vec3 tour_offset(tour *t, float most);
sp_vec3 tour_point(tour *t); /* in the scene, and often at a node */
sp_box tour_box(tour *t);
sp_shape tour_shape(tour *t);
sp_transform tour_transform(tour *t);
sp_view tour_view(tour *t);
sp_query_options tour_options(tour *t);

/* Exactly `size` bytes, for free(). NULL if a damaged pack asks for too many. */
void *tour_memory(size_t size);

static inline uint32_t tour_least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline sp_vec3 tour_vec3(float x, float y, float z)
{
    sp_vec3 v = {x, y, z};
    return v;
}

#endif
