/* Verifies the baked light and the sky. */
#include "runtime/core/pack/verify.h"

#include "runtime/core/light/probe_set.h"

static bool is_light_scale(float scale)
{
    return scale >= 0 && scale <= FLT_MAX;
}

static bool verify_light_atlas(const sp_pack *pack, sp_fault *fault)
{
    const sp_disk_light_atlas *atlas = SP_AT(pack, LIGHT_ATLAS, 0);
    SP_REQUIRE(fault, SP_COUNT(pack, LIGHT_ATLAS) <= 1, LIGHT_ATLAS, 1, "there is a second atlas");
    uint32_t region_count = SP_COUNT(pack, INSTANCES) + SP_COUNT(pack, TERRAIN);
    SP_REQUIRE(fault, SP_COUNT(pack, LIGHT_REGIONS) == (atlas ? region_count : 0), LIGHT_REGIONS, 0,
               "the regions do not match the instances");
    for (uint32_t i = 0; atlas && i < SP_COUNT(pack, LIGHT_REGIONS); i++) {
        const sp_disk_light_region *region = &SP_ARRAY(pack, LIGHT_REGIONS)[i];
        SP_REQUIRE(fault, region->page == SP_DISK_NONE || region->page < atlas->page_count,
                   LIGHT_REGIONS, i, "its page does not exist");
    }

    sp_lightmap lightmap;
    sp_lightmap_get(pack, &lightmap);
    SP_REQUIRE(fault,
               lightmap.page_count == SP_COUNT(pack, LIGHT_PAGES) &&
                   (lightmap.texels ||
                    (SP_COUNT(pack, LIGHT_TEXELS) | SP_COUNT(pack, LIGHT_DIRECTIONS)) == 0),
               LIGHT_TEXELS, 0, "the texels, pages or directions do not match the atlas");
    for (uint32_t i = 0; i < lightmap.page_count; i++)
        SP_REQUIRE(fault, is_light_scale(sp_lightmap_scale(pack, i)), LIGHT_PAGES, i,
                   "its scale is negative or not finite");
    return true;
}

static bool is_sound_probe_lattice(const sp_disk_probe_lattice *lattice)
{
    bool sound = lattice->spacing > 0 && lattice->level_count <= SP_DISK_MAX_PROBE_LEVELS;
    for (int axis = 0; axis < 3; axis++)
        sound &= lattice->cells[axis] > 0 && lattice->cells[axis] < 1u << SP_DISK_PROBE_AXIS_BITS;
    return sound;
}

static bool is_sound_probe_key(const sp_disk_probe_lattice *lattice, const uint64_t *keys,
                               uint32_t i)
{
    return sp_probe_level(keys[i]) < lattice->level_count && (i == 0 || keys[i - 1] < keys[i]);
}

static bool verify_probes(const sp_pack *pack, sp_fault *fault)
{
    uint32_t count = SP_COUNT(pack, PROBES);
    SP_REQUIRE(fault,
               SP_COUNT(pack, PROBE_KEYS) == count && SP_COUNT(pack, PROBE_LATTICE) == (count > 0),
               PROBES, 0, "the probes do not match their keys or their lattice");
    const sp_disk_probe_lattice *lattice = SP_AT(pack, PROBE_LATTICE, 0);
    SP_REQUIRE(fault, !lattice || is_sound_probe_lattice(lattice), PROBE_LATTICE, 0,
               "its spacing or its size is out of range");
    for (uint32_t i = 0; lattice && i < count; i++) {
        SP_REQUIRE(fault, is_sound_probe_key(lattice, SP_ARRAY(pack, PROBE_KEYS), i), PROBE_KEYS, i,
                   "it is out of order or out of range");
        SP_REQUIRE(fault, is_light_scale(SP_ARRAY(pack, PROBES)[i].light.scale), PROBES, i,
                   "its scale is negative or not finite");
    }
    return true;
}

static bool verify_packed_probes(const sp_pack *pack, sp_fault *fault)
{
    uint32_t count = SP_COUNT(pack, PACKED_PROBES);
    SP_REQUIRE(fault,
               SP_COUNT(pack, PACKED_PROBE_KEYS) == count &&
                   SP_COUNT(pack, PACKED_PROBE_LATTICE) == (count > 0),
               PACKED_PROBES, 0, "the probes do not match their keys or their lattice");
    const sp_disk_probe_lattice *lattice = SP_AT(pack, PACKED_PROBE_LATTICE, 0);
    SP_REQUIRE(fault, !lattice || is_sound_probe_lattice(lattice), PACKED_PROBE_LATTICE, 0,
               "its spacing or its size is out of range");
    for (uint32_t i = 0; lattice && i < count; i++) {
        SP_REQUIRE(fault, is_sound_probe_key(lattice, SP_ARRAY(pack, PACKED_PROBE_KEYS), i),
                   PACKED_PROBE_KEYS, i, "it is out of order or out of range");
        for (int k = 0; k < 3; k++)
            SP_REQUIRE(fault,
                       is_light_scale(sp_probe_mean_load(SP_ARRAY(pack, PACKED_PROBES)[i].mean[k])),
                       PACKED_PROBES, i, "its mean is not finite");
    }
    return true;
}

bool sp_verify_light(const sp_pack *pack, sp_fault *fault)
{
    sp_sky sky;
    bool has_sky = sp_sky_get(pack, &sky) == SP_OK;
    SP_REQUIRE(fault,
               SP_COUNT(pack, SKY) == has_sky && (has_sky || SP_COUNT(pack, SKY_TEXELS) == 0) &&
                   is_light_scale(sky.scale),
               SKY, 0, "it does not match its texels, or its scale is out of range");
    return verify_light_atlas(pack, fault) && verify_probes(pack, fault) &&
           verify_packed_probes(pack, fault) && sp_verify_shadows(pack, fault);
}
