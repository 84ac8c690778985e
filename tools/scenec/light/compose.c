/* Makes a lighting over a model, and takes its sections for the model's own. */
#include "tools/scenec/light/compose.h"

#include "runtime/core/light/layers.h"
#include "tools/scenec/light/finish.h"

#include <assert.h>

static sp_lighting *make_lighting(sp_build *build, const sp_pack *pack)
{
    size_t size = sp_lighting_size(pack);
    sp_lighting *lighting = NULL;
    sp_lighting_init(pack, sp_arena_alloc(&build->arena, size, 1), size, &lighting);
    assert(lighting);
    return lighting;
}

static void measure_pages(sp_arena *scratch, const sp_lighting *lighting)
{
    size_t count = (size_t)lighting->map.width * lighting->map.height;
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_vec3 *colors = SP_NEW(scratch, sp_vec3, count);
    for (uint32_t page = 0; page < lighting->map.page_count; page++) {
        for (size_t i = 0; i < count; i++)
            colors[i] = sp_v3_scale(sp_hdr_load(lighting->texels[page * count + i]),
                                    lighting->pages[page].scale);
        lighting->pages[page].typical = sp_typical_luminance(colors, count);
    }
    sp_arena_rewind(scratch, mark);
}

static void compose(sp_build *build, const sp_pack *pack, sp_lighting *lighting, sp_model *model)
{
    sp_lighting_compose(lighting, NULL, true);
    measure_pages(&build->scratch, lighting);
    for (uint32_t kind = 0; kind < SP_KIND_LIMIT; kind++) {
        if (lighting->pack.private_data[kind] != pack->private_data[kind] &&
            sp_model_find(model, kind))
            sp_model_put(build, model, kind, lighting->pack.private_data[kind],
                         (size_t)pack->private_count[kind]);
    }
}

void sp_compose_model(sp_build *build, sp_model *model, const sp_source_light_group *groups)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    sp_lighting *lighting = make_lighting(build, &pack);
    for (uint32_t i = 0; i < SP_COUNT(&pack, LIGHT_GROUPS); i++)
        sp_lighting_set_group(lighting, i, groups[i].factor);
    compose(build, &pack, lighting, model);
}

void sp_compose_model_layers(sp_build *build, sp_model *model)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    sp_disk_light_group groups[SP_DISK_MAX_LIGHT_GROUPS];
    for (size_t i = 0; i < SP_LENGTH(groups); i++)
        groups[i] = (sp_disk_light_group){.factor = {1, 1, 1}};
    pack.private_data[SP_SECTION_LIGHT_GROUPS] = groups;
    pack.private_count[SP_SECTION_LIGHT_GROUPS] = SP_LENGTH(groups);
    pack.private_count[SP_SECTION_LIGHT_MEMBERS] = pack.private_count[SP_SECTION_SKY_LAYERS] = 0;
    compose(build, &pack, make_lighting(build, &pack), model);
}

void sp_compose_model_sky(sp_build *build, sp_model *model)
{
    sp_lighting lighting = {0};
    sp_model_view(model, &lighting.pack);
    uint32_t count = SP_COUNT(&lighting.pack, SKY_TEXELS);
    lighting.sky =
        sp_arena_copy(&build->arena, SP_ARRAY(&lighting.pack, SKY), 1, sizeof(sp_disk_sky));
    lighting.sky_texels = SP_NEW(&build->arena, uint32_t, count);
    sp_compose_sky(&lighting);
    SP_PUT(build, model, SKY, lighting.sky, 1);
    SP_PUT(build, model, SKY_TEXELS, lighting.sky_texels, count);
}
