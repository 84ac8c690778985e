/* Another build of Scenepack, whose build folder is named by BASELINE in the environment. */
#ifndef SP_BENCH_PEER_BASELINE_H
#define SP_BENCH_PEER_BASELINE_H

#include "bench/harness.h"
#include "scenepack/character.h"

/* The calls that are compared, of either build. */
typedef struct runtime_calls {
    sp_status (*sweep)(const sp_pack *, const sp_shape *, sp_vec3, const sp_query_options *,
                       sp_contact *);
    sp_status (*overlap)(const sp_pack *, const sp_shape *, const sp_query_options *, sp_contact *,
                         uint32_t, uint32_t *);
    sp_status (*character_move)(const sp_pack *, sp_character *, sp_vec3, float,
                                const sp_character_options *);
} runtime_calls;

/* Compiles the scene's geometry with the baseline. False if there is none, or if it fails, which is
 * reported. The caller unmaps the pack. */
bool baseline_compile(bench *self, const char *scene, bench_pack *out);

/* The same, and also finds the baseline's calls. */
bool baseline_open(bench *self, const char *scene, runtime_calls *calls, bench_pack *out);

#endif
