/* A material's finish, and whether that makes it glossy or glass. */
#include "runtime/core/base/vec.h"
#include "runtime/core/reflection/reflection.h"

/* From here up a lobe is so wide that the baked light can stand in for the room. */
#define MATTE_ROUGHNESS 0.7f
/* Artists who cannot export transmission make glass from an even alpha on a surface this smooth. */
#define GLASS_ROUGHNESS 0.35f
/* Less metal than this is what compression leaves of none. */
#define MIN_METALLIC 0.05f

static bool looks_like_glass(const sp_disk_material *material)
{
    return material->color[3] > 0 && material->color[3] < 1 &&
           material->roughness <= GLASS_ROUGHNESS &&
           material->maps[SP_DISK_MAP_COLOR].texture == SP_DISK_NONE;
}

sp_status sp_finish_get(const sp_pack *pack, uint32_t material, sp_finish *finish)
{
    static const sp_disk_finish plain = SP_DISK_DEFAULT_FINISH;
    *finish = (sp_finish){0};
    const sp_disk_material *base = SP_AT(pack, MATERIALS, material);
    if (!base)
        return SP_ERR_ARGUMENT;
    const sp_disk_finish *stored = SP_AT(pack, MATERIAL_FINISHES, material);
    stored = stored ? stored : &plain;
    finish->specular = stored->specular;
    memcpy(finish->f0, stored->f0, sizeof finish->f0);
    finish->clearcoat = stored->clearcoat;
    finish->clearcoat_roughness = stored->clearcoat_roughness;

    bool mapped = base->maps[SP_DISK_MAP_METALLIC_ROUGHNESS].texture != SP_DISK_NONE;
    bool metal = base->metallic * (mapped ? stored->map_metallic : 1) >= MIN_METALLIC;
    float roughness = base->roughness * (mapped ? stored->map_roughness : 1);
    finish->min_roughness = sp_min(metal || stored->specular > 0 ? roughness : 1,
                                   stored->clearcoat > 0 ? stored->clearcoat_roughness : 1);
    if (base->flags & SP_DISK_MATERIAL_UNLIT)
        return SP_OK;
    if (metal || finish->min_roughness < MATTE_ROUGHNESS)
        finish->flags |= SP_FINISH_GLOSSY;
    if (base->alpha == SP_DISK_ALPHA_BLEND &&
        (stored->flags & SP_DISK_FINISH_TRANSMISSIVE || looks_like_glass(base)))
        finish->flags |= SP_FINISH_GLASS;
    return SP_OK;
}
