/* What the benchmarks share: scenes, packs, clocks and the table that they print.
 *
 * A benchmark is a program that takes scene files as its arguments. It measures processor time on
 * one thread, beside a peer where there is one, and checks its answers. A figure that misses its
 * target is marked; only a wrong answer or an error makes the program fail. */
#ifndef SP_BENCH_HARNESS_H
#define SP_BENCH_HARNESS_H

#include "runtime/core/base/vec.h"
#include "tools/common/model/model.h"

typedef struct bench {
    sp_arena arena;       /* rewound after each scene */
    const char *folder;   /* of the program; packs and generated scenes are written there */
    const char *compiler; /* NULL for this build's own */
    uint64_t random;      /* the same at the start of each scene */
    bool failed;
} bench;

typedef void bench_measure(bench *self, const char *scene);

bench bench_begin(const char *program, const char *title);

/* Measures one scene under a heading of its own. */
void bench_scene(bench *self, const char *scene, bench_measure *measure);

/* Returns the exit status. */
int bench_end(bench *self);

/* A whole main: measures each argument, or with none a generated scene of 20,000 triangles. */
int bench_main(int argc, char **argv, const char *title, bench_measure *measure);

/* ---- Scenes and packs ---- */

/* Writes a .glb of about that many triangles, a hall of rough ground and boulders, and gives its
 * path. The hall is the same at any count, which sets only how finely it is divided. */
const char *bench_generate(bench *self, uint32_t triangle_count);

#define BENCH_GEOMETRY_ONLY "--no-light --no-vis --no-lod"

typedef struct bench_pack {
    const char *path;
    sp_pack pack;   /* mapped; the caller unmaps it */
    double seconds; /* that the compiler took, with its child processes */
    double memory;  /* the most that one of them held, in bytes */
} bench_pack;

/* Runs `scenec -j 1` with `flags`, which are separated by spaces, and maps the result. A scene that
 * is already a pack is only mapped. A failure is reported, and returns false. */
bool bench_compile(bench *self, const char *scene, const char *flags, bench_pack *out);

/* The triangles that have all of `traits`, in world space, with instances expanded. */
typedef struct bench_soup {
    sp_vec3 (*triangles)[3];
    double *area_through; /* the area of each triangle and all before it */
    uint32_t count;
} bench_soup;

/* False, with a remark, if there are none, or too many for a peer to hold. */
bool bench_expand(bench *self, const sp_pack *pack, uint32_t traits, bench_soup *soup);

/* ---- Random numbers ---- */

float bench_uniform(bench *self, float low, float high);
sp_vec3 bench_direction(bench *self);

/* A point spread evenly over the soup's area. `normal` gets the front of its triangle. */
sp_vec3 bench_surface_point(bench *self, const bench_soup *soup, sp_vec3 *normal);

/* ---- Measuring and reporting ---- */

/* The calling thread's processor time. */
double bench_seconds(void);

typedef struct bench_runner {
    void (*run)(void *context);
    void *context;
    double seconds; /* the median of its rounds */
} bench_runner;

/* Runs each in turn, `rounds` times over, so that a busy machine slows them all alike. */
void bench_race(bench_runner *runners, size_t count, int rounds);

/* One row of the table. */
void bench_figure(const char *label, double value, const char *unit);
void bench_at_least(const char *label, double value, const char *unit, double target);
void bench_at_most(const char *label, double value, const char *unit, double target);
SP_PRINTF(1, 2) void bench_remark(const char *format, ...);

/* Reports a wrong answer, or an error, and makes the program fail. */
SP_PRINTF(2, 3) void bench_fail(bench *self, const char *format, ...);

#endif
