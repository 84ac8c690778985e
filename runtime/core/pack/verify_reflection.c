/* Checks the finishes and the reflection probes. */
#include "runtime/core/pack/verify.h"

#include "runtime/core/reflection/reflection.h"

bool sp_verify_reflection(const sp_pack *pack, sp_fault *fault)
{
    uint32_t finish_count = SP_COUNT(pack, MATERIAL_FINISHES);
    SP_REQUIRE(fault, finish_count == 0 || finish_count == SP_COUNT(pack, MATERIALS),
               MATERIAL_FINISHES, 0, "there is not one finish for each material");
    sp_reflections all;
    SP_REQUIRE(fault, sp_reflections_get(pack, &all) != SP_ERR_CORRUPT, REFLECTIONS, 0,
               "the reflection probes do not match their texels");

    const sp_disk_reflection_run *runs = SP_ARRAY(pack, REFLECTION_RUNS);
    for (uint32_t i = 0; i < SP_COUNT(pack, REFLECTION_RUNS); i++) {
        bool sound = i == 0 || runs[i].first_texel > runs[i - 1].first_texel;
        for (size_t k = 0; k < sizeof runs->probes; k++)
            sound &=
                runs[i].probes[k] < all.probe_count || runs[i].probes[k] == SP_NO_REFLECTION_PROBE;
        SP_REQUIRE(fault, sound, REFLECTION_RUNS, i, "a run is out of order or has a bad probe");
    }

    uint32_t layer_count = SP_COUNT(pack, REFLECTION_LAYERS);
    SP_REQUIRE(fault,
               (uint64_t)layer_count * sp_reflection_texel_count(SP_DISK_REFLECTION_LAYER_SIDE) ==
                   SP_COUNT(pack, REFLECTION_LAYER_TEXELS),
               REFLECTION_LAYERS, 0, "the reflection layers do not match their texels");
    for (uint32_t i = 0; i < layer_count; i++)
        SP_REQUIRE(fault, SP_ARRAY(pack, REFLECTION_LAYERS)[i].probe < all.probe_count,
                   REFLECTION_LAYERS, i, "a layer's probe is not there");
    return true;
}
