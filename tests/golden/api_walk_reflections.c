/* The part of the API walk for finishes and reflection probes. It says nothing of a pack that has
 * no probes. */
#include "tests/golden/api_walk.h"

#include <stdlib.h>

static void say_finish(api_walk *t)
{
    sp_finish finish;
    if (DID(t, sp_finish_get, t->pack, api_walk_index(t, t->info.material_count), &finish))
        EXACT(t, "finish", finish.specular, RGB(finish.f0), finish.clearcoat,
              finish.clearcoat_roughness, finish.min_roughness, finish.flags);
}

static void say_probe(api_walk *t, const sp_reflections *all)
{
    sp_reflection_probe probe;
    if (DID(t, sp_reflection_probe_get, t->pack, api_walk_index(t, all->probe_count), &probe))
        EXACT(t, "reflection probe", XYZ(probe.position), probe.scale, XYZ(probe.axis_x),
              probe.bias, XYZ(probe.axis_y), probe.flags, XYZ(probe.low), XYZ(probe.high));
    sp_reflection_set set;
    if (DID(t, sp_reflection_set_at, t->pack, api_walk_point(t), SP_NONE, &set))
        EXACT(t, "reflection set", RGB(set.probes), set.probes[3]);
}

static void fill_a_page(api_walk *t)
{
    sp_lightmap map;
    if (sp_lightmap_get(t->pack, &map) != SP_OK)
        return;
    size_t count = (size_t)map.width * map.height;
    sp_reflection_set *sets = (sp_reflection_set *)api_walk_memory(count * sizeof *sets);
    if (sets &&
        DID(t, sp_reflection_page_fill, t->pack, api_walk_below(t, map.page_count), sets, count))
        EXACT(t, "reflection sets", api_walk_bytes(t, sets, count * sizeof *sets));
    free(sets);
}

static void relight_a_probe(api_walk *t, const sp_pack *lit, const sp_reflections *all)
{
    uint32_t probe = api_walk_below(t, all->probe_count);
    size_t size = all->probe_texel_count * sizeof(uint32_t);
    uint32_t *texels = (uint32_t *)api_walk_memory(size);
    float scale;
    if (texels &&
        DID(t, sp_reflection_probe_relight, lit, probe, texels, all->probe_texel_count, &scale))
        EXACT(t, "relit reflection", sp_reflection_probe_revision(lit, probe) != 0, scale,
              api_walk_bytes(t, texels, size));
    free(texels);
}

static void change_the_light(api_walk *t, const sp_reflections *all)
{
    sp_lighting *lighting;
    size_t size = sp_lighting_size(t->pack);
    void *memory = api_walk_memory(size);
    if (memory && DID(t, sp_lighting_init, t->pack, memory, size, &lighting)) {
        const float factor[3] = {2, 0.5f, 0};
        sp_lighting_set_group(lighting, 0, factor);
        sp_lighting_update(lighting, NULL);
        relight_a_probe(t, sp_lighting_pack(lighting), all);
    }
    free(memory);
}

void api_walk_reflections(api_walk *t)
{
    sp_reflections all;
    sp_status status = sp_reflections_get(t->pack, &all);
    if (status == SP_ERR_MISSING || !api_walk_did(t, "sp_reflections_get", status))
        return;
    size_t size = sizeof(uint32_t) * all.probe_count * all.probe_texel_count;
    EXACT(t, "reflections", all.mip_count, all.side, all.probe_count,
          api_walk_bytes(t, all.mips[0], size));
    for (uint32_t round = 0; round < t->rounds; round++) {
        say_finish(t);
        say_probe(t, &all);
    }
    fill_a_page(t);
    relight_a_probe(t, t->pack, &all);
    change_the_light(t, &all);
}
