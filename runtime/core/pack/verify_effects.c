/* Verifies the fog and the emitters. */
#include "runtime/core/pack/verify.h"
#include "scenepack/effects.h"

#include <math.h>

bool sp_verify_effects(const sp_pack *pack, sp_fault *fault)
{
    sp_atmosphere atmosphere;
    SP_REQUIRE(fault, sp_atmosphere_get(pack, &atmosphere) == SP_OK, ATMOSPHERE, 0,
               "the fog has a bad type or range");
    const sp_disk_fog_row *rows = SP_ARRAY(pack, FOG_TABLE);
    for (uint32_t i = 0; i < SP_COUNT(pack, FOG_TABLE); i++)
        SP_REQUIRE(fault,
                   i < SP_DISK_MAX_FOG_ROWS && rows[i].share >= 0 && rows[i].share <= 1 &&
                       isfinite(rows[i].distance) &&
                       (i == 0 || rows[i].distance > rows[i - 1].distance),
                   FOG_TABLE, i, "a row of fog is out of range or order");
    for (uint32_t i = 0; i < SP_COUNT(pack, FOG_VOLUMES); i++) {
        sp_fog_volume volume;
        SP_REQUIRE(fault, sp_fog_volume_get(pack, i, &volume) == SP_OK, FOG_VOLUMES, i,
                   "a fog volume has a bad box, density or texture");
    }
    for (uint32_t i = 0; i < sp_emitter_count(pack); i++) {
        sp_emitter emitter;
        SP_REQUIRE(fault, sp_emitter_get(pack, NULL, i, &emitter) == SP_OK, EMITTERS, i,
                   "an emitter has a bad index or rate");
    }
    return true;
}
