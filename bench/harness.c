/* The benchmarks' shared parts, except for the generated scene. */
#define _DEFAULT_SOURCE /* for wait4 */

#include "bench/harness.h"

#include "runtime/core/base/triangle.h"
#include "runtime/core/scene/state.h"
#include "tools/common/base/text.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#define MAX_SOUP_TRIANGLES 10000000u

extern char **environ;

bench bench_begin(const char *program, const char *title)
{
    bench self = {.folder = "."};
    const char *slash = strrchr(program, '/');
    if (slash)
        self.folder = sp_arena_string(&self.arena, program, (size_t)(slash - program));
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("\n== %s ==\n", title);
    return self;
}

void bench_scene(bench *self, const char *scene, bench_measure *measure)
{
    sp_arena_mark mark = sp_arena_save(&self->arena);
    printf("%s\n", scene);
    self->random = 0;
    measure(self, scene);
    sp_arena_rewind(&self->arena, mark);
}

int bench_end(bench *self)
{
    sp_arena_free(&self->arena);
    return self->failed;
}

int bench_main(int argc, char **argv, const char *title, bench_measure *measure)
{
    bench self = bench_begin(argv[0], title);
    for (int i = 1; i < argc; i++)
        bench_scene(&self, argv[i], measure);
    if (argc == 1)
        bench_scene(&self, bench_generate(&self, 20000), measure);
    return bench_end(&self);
}

/* ---- Scenes and packs ---- */

static bool run_compiler(bench *self, const char *scene, const char *flags, bench_pack *out)
{
    const char *compiler = self->compiler
                               ? self->compiler
                               : sp_arena_format(&self->arena, "%s/../bin/scenec", self->folder);
    const char *fixed[] = {compiler, scene, "-o", out->path, "--quiet", "-j", "1"};
    sp_names more = sp_text_split(&self->arena, flags, ' ');
    const char **words = SP_NEW(&self->arena, const char *, SP_LENGTH(fixed) + more.count + 1);
    memcpy(words, fixed, sizeof fixed);
    for (size_t i = 0; i < more.count; i++)
        words[SP_LENGTH(fixed) + i] = more.items[i];

    pid_t child;
    int status;
    struct rusage usage;
    if (posix_spawn(&child, compiler, NULL, NULL, (char *const *)words, environ) != 0 ||
        wait4(child, &status, 0, &usage) != child || status != 0)
        return false;
    out->seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    out->memory = (double)usage.ru_maxrss * 1024;
    return true;
}

bool bench_compile(bench *self, const char *scene, const char *flags, bench_pack *out)
{
    *out = (bench_pack){.path = scene};
    if (!sp_text_ends_with(scene, ".spk")) {
        out->path = sp_arena_format(&self->arena, "%s/scene.spk", self->folder);
        if (!run_compiler(self, scene, flags, out)) {
            bench_fail(self, "scenec did not compile it");
            return false;
        }
    }
    sp_status status = sp_pack_map(&out->pack, out->path);
    if (status != SP_OK)
        bench_fail(self, "%s: %s", out->path, sp_status_text(status));
    return status == SP_OK;
}

static void expand_instance(const sp_pack *pack, const sp_disk_instance *instance, uint32_t traits,
                            bench_soup *soup)
{
    const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[instance->mesh];
    sp_transform transform = sp_transform_load(instance->transform);
    bool mirrored = instance->flags & SP_DISK_INSTANCE_MIRRORED;
    for (uint32_t i = mesh->first_triangle; i < mesh->first_triangle + mesh->triangle_count; i++) {
        sp_vec3 corners[3];
        if ((sp_pack_triangle_traits(pack, i)->flags & traits) != traits ||
            !sp_pack_triangle_corners(pack, i, corners))
            continue;
        sp_vec3 *placed = soup->triangles[soup->count];
        for (int k = 0; k < 3; k++)
            placed[mirrored ? 2 - k : k] = sp_transform_point(&transform, corners[k]);
        double before = soup->count ? soup->area_through[soup->count - 1] : 0;
        soup->area_through[soup->count++] = before + sp_v3_length(sp_triangle_cross(placed)) / 2;
    }
}

bool bench_expand(bench *self, const sp_pack *pack, uint32_t traits, bench_soup *soup)
{
    const sp_disk_instance *instances = SP_ARRAY(pack, INSTANCES);
    uint64_t most = 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++)
        most += SP_ARRAY(pack, MESHES)[instances[i].mesh].triangle_count;
    if (most > MAX_SOUP_TRIANGLES) {
        bench_remark("skipped: over %u triangles with instances expanded", MAX_SOUP_TRIANGLES);
        return false;
    }
    *soup = (bench_soup){.triangles = sp_arena_alloc(&self->arena, most, sizeof *soup->triangles),
                         .area_through = SP_NEW(&self->arena, double, most)};
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++)
        if (sp_instance_is_on(&instances[i]))
            expand_instance(pack, &instances[i], traits, soup);
    if (soup->count == 0)
        bench_remark("skipped: no triangles to measure");
    return soup->count > 0;
}

/* ---- Random numbers ---- */

/* The high bits of a linear congruential generator with Knuth's MMIX constants. */
static double next_share(bench *self)
{
    self->random = self->random * 6364136223846793005u + 1442695040888963407u;
    return (double)(self->random >> 24) * 0x1p-40;
}

float bench_uniform(bench *self, float low, float high)
{
    return low + (float)next_share(self) * (high - low);
}

sp_vec3 bench_direction(bench *self)
{
    float y = bench_uniform(self, -1, 1);
    float angle = bench_uniform(self, 0, 2 * SP_PI);
    float radius = sqrtf(1 - y * y);
    return sp_v3(radius * cosf(angle), y, radius * sinf(angle));
}

sp_vec3 bench_surface_point(bench *self, const bench_soup *soup, sp_vec3 *normal)
{
    double area = next_share(self) * soup->area_through[soup->count - 1];
    uint32_t low = 0;
    for (uint32_t high = soup->count - 1; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (soup->area_through[middle] > area)
            high = middle;
        else
            low = middle + 1;
    }
    const sp_vec3 *corners = soup->triangles[low];
    *normal = sp_triangle_normal(corners);
    sp_vec3 on_far_edge = sp_v3_lerp(corners[1], corners[2], bench_uniform(self, 0, 1));
    return sp_v3_lerp(corners[0], on_far_edge, sqrtf(bench_uniform(self, 0, 1)));
}

/* ---- Measuring and reporting ---- */

double bench_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int compare_seconds(const void *a, const void *b)
{
    return SP_COMPARE(*(const double *)a, *(const double *)b);
}

void bench_race(bench_runner *runners, size_t count, int rounds)
{
    sp_arena arena = {0};
    const size_t round_count = (size_t)rounds;
    double *seconds = SP_NEW(&arena, double, count *round_count);
    for (size_t round = 0; round < round_count; round++) {
        for (size_t i = 0; i < count; i++) {
            double start = bench_seconds();
            runners[i].run(runners[i].context);
            seconds[i * round_count + round] = bench_seconds() - start;
        }
    }
    for (size_t i = 0; i < count; i++) {
        qsort(seconds + i * round_count, round_count, sizeof *seconds, compare_seconds);
        runners[i].seconds = seconds[i * round_count + (round_count - 1) / 2];
    }
    sp_arena_free(&arena);
}

static void print_value(const char *label, double value)
{
    int decimals = value == floor(value) || fabs(value) >= 100 ? 0 : fabs(value) >= 0.1 ? 2 : 4;
    printf("  %-48s %10.*f ", label, decimals, value);
}

void bench_figure(const char *label, double value, const char *unit)
{
    print_value(label, value);
    printf("%s\n", unit);
}

void bench_at_least(const char *label, double value, const char *unit, double target)
{
    print_value(label, value);
    printf("%-10s at least %g%s\n", unit, target, value >= target ? "" : "  MISSED");
}

void bench_at_most(const char *label, double value, const char *unit, double target)
{
    print_value(label, value);
    printf("%-10s at most %g%s\n", unit, target, value <= target ? "" : "  MISSED");
}

static void print_line(const char *start, const char *format, va_list arguments)
{
    sp_arena arena = {0};
    printf("%s%s\n", start, sp_arena_vformat(&arena, format, arguments));
    sp_arena_free(&arena);
}

void bench_remark(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("  ", format, arguments);
    va_end(arguments);
}

void bench_fail(bench *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("  FAILED: ", format, arguments);
    va_end(arguments);
    self->failed = true;
}
