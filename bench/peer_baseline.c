/* Another build of Scenepack as a peer, such as the last release. Its library is loaded beside
 * ours, and answers from a pack that its own compiler made. */
#include "bench/peer_baseline.h"

#include <dlfcn.h>
#include <stdlib.h>

/* ISO C has no cast from what dlsym gives to a pointer to a function. */
static bool find_function(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

bool baseline_compile(bench *self, const char *scene, bench_pack *out)
{
    const char *folder = getenv("BASELINE");
    if (!folder || !*folder)
        return false;
    self->compiler = sp_arena_format(&self->arena, "%s/bin/scenec", folder);
    bool compiled = bench_compile(self, scene, BENCH_GEOMETRY_ONLY, out);
    self->compiler = NULL;
    return compiled;
}

bool baseline_open(bench *self, const char *scene, runtime_calls *calls, bench_pack *out)
{
    if (!baseline_compile(self, scene, out))
        return false;
    const char *path = sp_arena_format(&self->arena, "%s/lib/libscenepack.so", getenv("BASELINE"));
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library && find_function(library, "sp_sweep", &calls->sweep) &&
        find_function(library, "sp_overlap", &calls->overlap) &&
        find_function(library, "sp_character_move", &calls->character_move))
        return true;
    bench_fail(self, "cannot load %s", path);
    sp_pack_unmap(&out->pack);
    return false;
}
