/* The parts of sp_pack_verify. Each checks the indices and sizes in one family of sections, and
 * may rely on the checksums and on the parts above it having passed. */
#ifndef SP_CORE_VERIFY_H
#define SP_CORE_VERIFY_H

#include "runtime/core/pack/pack.h"

/* Unless `condition` holds, describes the fault and returns false from the calling function. */
#define SP_REQUIRE(fault, condition, name, index, phrase)                                          \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return sp_blame(fault, SP_SECTION_##name, index, phrase);                              \
    } while (0)

/* Fills in `fault` and returns false. */
bool sp_blame(sp_fault *fault, uint32_t kind, uint64_t record, const char *what);

/* Nodes, materials, textures, meshes, instances, and the streams of all three sets of geometry. */
bool sp_verify_scene(const sp_pack *pack, sp_fault *fault);
bool sp_verify_collide(const sp_pack *pack, sp_fault *fault);
bool sp_verify_spatial(const sp_pack *pack, sp_fault *fault);
bool sp_verify_terrain(const sp_pack *pack, sp_fault *fault);
bool sp_verify_light(const sp_pack *pack, sp_fault *fault);
bool sp_verify_shadows(const sp_pack *pack, sp_fault *fault);
bool sp_verify_reflection(const sp_pack *pack, sp_fault *fault);
/* This one relies on no other, so that a lighting can use it alone. */
bool sp_verify_layers(const sp_pack *pack, sp_fault *fault);
bool sp_verify_lod(const sp_pack *pack, sp_fault *fault);
bool sp_verify_vis(const sp_pack *pack, sp_fault *fault);
bool sp_verify_effects(const sp_pack *pack, sp_fault *fault);

#endif
