/* Places the probes and measures their light. */
#ifndef SP_LIGHT_PROBES_H
#define SP_LIGHT_PROBES_H

#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"
#include "tools/scenec/light/irradiance_cache.h"

typedef struct sp_probe_plan {
    sp_disk_probe_lattice lattice;
    uint64_t *keys; /* ascending */
    size_t count;
} sp_probe_plan;

/* The keys are allocated from build->arena. A scene with nothing in it gets none. */
sp_result sp_probes_plan(sp_build *build, const sp_light_settings *settings,
                         const sp_tracer *tracer, sp_probe_plan *plan);

/* Finds a clear place for a probe, and sets `offset` as it is stored. False if it is buried. */
bool sp_probe_settle(const sp_tracer *tracer, const sp_disk_probe_lattice *lattice, uint64_t key,
                     int16_t offset[3]);

sp_shading_point sp_probe_point(const sp_disk_probe_lattice *lattice, uint64_t key,
                                const int16_t offset[3]);

/* Fills an entry of `probes` for each of `range`. They depend on nothing but the scene, the plan
 * and the range. */
void sp_probes_trace(const sp_irradiance_cache *cache, const sp_probe_plan *plan, sp_interval range,
                     sp_arena *scratch, sp_disk_packed_probe *probes);

/* `probes` is in build->arena. */
void sp_probes_put(sp_build *build, const sp_probe_plan *plan, const sp_disk_packed_probe *probes,
                   sp_model *model);

#endif
