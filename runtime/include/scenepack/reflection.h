/* What surfaces reflect: their finishes, and the reflection probes that show them their room.
 *
 * docs/reflections.md has the shader that goes with this data. */
#ifndef SCENEPACK_REFLECTION_H
#define SCENEPACK_REFLECTION_H

#include "scenepack/pack.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Finishes ---- */

/* Some of it is metal, or smoother than roughness 0.7. Other surfaces ask for no probes, and take
 * their faint reflection from the baked light. */
#define SP_FINISH_GLOSSY 1u
/* It is blended, but its alpha weakens only its own colour and not what it reflects. */
#define SP_FINISH_GLASS 2u

/* What glTF's extensions add to an sp_material. */
typedef struct sp_finish {
    float specular; /* scales what the part that is not metal reflects; 0 is matte */
    float f0[3];    /* what that part reflects head on, before `specular`; usually 0.04 */
    float clearcoat;
    float clearcoat_roughness;
    float min_roughness; /* the least anywhere on it, with its map and its coat */
    uint32_t flags;      /* SP_FINISH_* */
    uint32_t reserved[24];
} sp_finish;

/* A pack that stores no finishes gives glTF's defaults. */
SP_API sp_status sp_finish_get(const sp_pack *pack, uint32_t material, sp_finish *finish);

/* ---- Probes ---- */

#define SP_MAX_REFLECTION_PROBES 192u
#define SP_MAX_REFLECTION_MIPS 8u

/* An array texture with a layer for each probe: an octahedral map of the radiance around it. Its
 * mips are filtered for ever rougher surfaces, and the last is 8 texels wide. */
typedef struct sp_reflections {
    /* HDR texels, layer after layer; times its probe's scale, each is radiance. */
    const uint32_t *mips[SP_MAX_REFLECTION_MIPS];
    uint32_t mip_count;
    uint32_t side; /* of mip 0; each further one has half */
    uint32_t probe_count;
    uint32_t probe_texel_count; /* of one probe, over all mips */
    uint32_t reserved[8];
} sp_reflections;

/* SP_ERR_MISSING if the pack has no reflection probes. */
SP_API sp_status sp_reflections_get(const sp_pack *pack, sp_reflections *reflections);

/* Eighty bytes that can go into a std140 uniform block as they are. */
typedef struct sp_reflection_probe {
    sp_vec3 position;
    float scale;    /* nits for a texel value of 1, as compiled */
    sp_vec3 axis_x; /* of the box that is fitted to its room; the third is axis_x x axis_y */
    float bias;     /* added to its cost where probes are blended, so that smaller rooms win */
    sp_vec3 axis_y;
    uint32_t flags; /* SP_REFLECTION_PROBE_* */
    sp_vec3 low;    /* the box's corners, along its axes from `position` */
    uint32_t reserved;
    sp_vec3 high; /* an open side is SP_REFLECTION_OPEN_SIDE away */
    uint32_t reserved_end;
} sp_reflection_probe;

#define SP_REFLECTION_PROBE_PLACED 1u /* by an artist */
#define SP_REFLECTION_OPEN_SIDE 1e5f

SP_API sp_status sp_reflection_probe_get(const sp_pack *pack, uint32_t index,
                                         sp_reflection_probe *probe);

/* ---- Following light groups and doors ----
 * Give these the pack of an sp_lighting. */

/* 0 while the probe's light is as compiled. Otherwise a number that changes whenever that light
 * does, so relight the probe when it is not the one that you saw last. */
SP_API uint32_t sp_reflection_probe_revision(const sp_pack *pack, uint32_t probe);

/* Writes the probe's texels as they should now be, mip after mip, and the scale that goes with
 * them. `count` must be sp_reflections.probe_texel_count. Takes time in proportion to that, and
 * about 25 KB of stack. */
SP_API sp_status sp_reflection_probe_relight(const sp_pack *pack, uint32_t probe, uint32_t *texels,
                                             size_t count, float *scale);

/* ---- Which probes a surface takes ---- */

#define SP_NO_REFLECTION_PROBE 255u

/* Probes in ascending order, and then SP_NO_REFLECTION_PROBE. A shader blends them by position. */
typedef struct sp_reflection_set {
    uint8_t probes[4];
} sp_reflection_set;

/* The probes for a moving object at `point`: the nearest of those whose rooms are in its sight.
 * Walls and glass hide a room. What moves does not, nor does `skip_instance`, which is the object
 * itself or SP_NONE. Casts a few rays, so keep the answer until the object moves. The set is empty
 * in a pack without probes. */
SP_API sp_status sp_reflection_set_at(const sp_pack *pack, sp_vec3 point, uint32_t skip_instance,
                                      sp_reflection_set *set);

/* Writes the set for each texel of one page of the lightmap, ready to upload as four bytes a texel
 * and to fetch without filtering. `count` must be the page's width times its height. Only the
 * texels of glossy surfaces mean anything. */
SP_API sp_status sp_reflection_page_fill(const sp_pack *pack, uint32_t page,
                                         sp_reflection_set *sets, size_t count);

#ifdef __cplusplus
}
#endif

#endif
