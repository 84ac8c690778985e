/* Verifies the fog and the emitters. */
#include "runtime/core/pack/verify.h"
#include "scenepack/effects.h"

bool sp_verify_effects(const sp_pack *pack, sp_fault *fault)
{
    sp_atmosphere atmosphere;
    SP_REQUIRE(fault, sp_atmosphere_get(pack, &atmosphere) == SP_OK, ATMOSPHERE, 0,
               "the fog has a bad type or range");
    for (uint32_t i = 0; i < sp_emitter_count(pack); i++) {
        sp_emitter emitter;
        SP_REQUIRE(fault, sp_emitter_get(pack, NULL, i, &emitter) == SP_OK, EMITTERS, i,
                   "an emitter has a bad index or rate");
    }
    return true;
}
