/* Gives a stand-in the light of its originals. With light groups, the originals are looked up once
 * with every group off and once with each one on, and the differences become the stand-in's layers.
 * So a far district follows the groups as the tiles do. */
#include "tools/scenec/pipeline/tiles/stand_in.h"

#include "tools/scenec/light/encode.h"
#include "tools/scenec/light/finish.h"
#include "tools/scenec/pipeline/tiles/layers.h"

/* In place of a group. */
#define EVERY_GROUP (SP_NONE - 1)

static void add_lightings(sp_stand_in_job *job)
{
    for (uint32_t i = 0; i < job->district->child_count; i++) {
        sp_original *original = &job->originals[i];
        size_t size = sp_lighting_size(&original->pack);
        if (sp_light_group_count(&original->pack) > 0 &&
            sp_lighting_init(&original->pack, sp_arena_alloc(&job->build->arena, size, 1), size,
                             &original->lighting) == SP_OK)
            original->pack = *sp_lighting_pack(original->lighting);
    }
}

static void switch_on_only(const sp_stand_in_job *job, uint32_t group)
{
    for (uint32_t i = 0; i < job->district->child_count; i++) {
        sp_lighting *lighting = job->originals[i].lighting;
        for (uint32_t k = 0; lighting && k < job->world->source->light_groups.count; k++) {
            float factor = group == k || group == EVERY_GROUP ? 1 : 0;
            (void)sp_lighting_set_group(lighting, k, (const float[3]){factor, factor, factor});
        }
        if (lighting)
            (void)sp_lighting_update(lighting, NULL);
    }
}

static bool shows_group(const sp_stand_in_job *job, uint32_t group)
{
    for (uint32_t i = 0; i < job->district->child_count; i++) {
        const sp_pack *pack = &job->originals[i].pack;
        if (sp_pack_has_layer_of(pack, group))
            return true;
        for (uint32_t k = 0; k < SP_COUNT(pack, LIGHT_MEMBERS); k++)
            if (SP_ARRAY(pack, LIGHT_MEMBERS)[k].kind == SP_DISK_MEMBER_MATERIAL &&
                SP_ARRAY(pack, LIGHT_MEMBERS)[k].group == group)
                return true;
    }
    return false;
}

/* Turns exitance, less any that is `beneath` it, into the light that gives it, in place. */
static sp_vec3 *as_light(sp_vec3 *exitance, const sp_vec3 *beneath, const sp_vec3 *albedos,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sp_vec3 albedo = sp_v3_max(albedos[i], sp_v3_splat(FLT_EPSILON));
        exitance[i] = sp_v3_mul(exitance[i], sp_v3(1 / albedo.x, 1 / albedo.y, 1 / albedo.z));
        if (beneath)
            exitance[i] = sp_v3_max(sp_v3_sub(exitance[i], beneath[i]), sp_v3_splat(0));
    }
    return exitance;
}

/* Returns the light that is in no group. */
static const sp_vec3 *put_layers(const sp_stand_in_job *job, const sp_pack *pack, float reach,
                                 const sp_vec3 *albedos, sp_model *model)
{
    sp_build *build = job->build;
    const sp_disk_light_atlas *atlas = SP_ARRAY(pack, LIGHT_ATLAS);
    size_t count = (size_t)atlas->width * atlas->height;
    sp_layer_writer writer = {
        .arena = &build->arena, .width = atlas->width, .height = atlas->height};
    switch_on_only(job, SP_NONE);
    const sp_vec3 *fixed = as_light(sp_stand_in_look_up(job, &build->arena, pack, reach).exitances,
                                    NULL, albedos, count);
    for (uint32_t group = 0; group < job->world->source->light_groups.count; group++) {
        if (!shows_group(job, group))
            continue;
        sp_arena arena = {.policy = build->arena.policy};
        switch_on_only(job, group);
        sp_vec3 *exitances = sp_stand_in_look_up(job, &arena, pack, reach).exitances;
        sp_layer_writer_add(&writer, group, as_light(exitances, fixed, albedos, count));
        sp_arena_free(&arena);
    }
    sp_layer_writer_finish(&writer, build, fixed, model);
    return fixed;
}

sp_stand_in_paint sp_stand_in_light(sp_stand_in_job *job, const sp_pack *pack, float reach,
                                    sp_model *model)
{
    sp_build *build = job->build;
    bool is_lit = job->world->settings->light.enabled;
    bool has_groups = is_lit && job->world->source->light_groups.count > 0;
    if (has_groups)
        add_lightings(job);
    switch_on_only(job, EVERY_GROUP);
    sp_stand_in_paint paint = sp_stand_in_look_up(job, &build->arena, pack, reach);
    if (!is_lit)
        return paint;

    size_t count = (size_t)SP_ARRAY(pack, LIGHT_ATLAS)->width * SP_ARRAY(pack, LIGHT_ATLAS)->height;
    const sp_vec3 *light = as_light(paint.exitances, NULL, paint.albedos, count);
    uint32_t *texels = SP_NEW(&build->arena, uint32_t, count);
    sp_disk_light_page *page = SP_NEW(&build->arena, sp_disk_light_page, 1);
    *page = (sp_disk_light_page){sp_hdr_encode(light, count, texels),
                                 sp_typical_luminance(light, count)};
    if (has_groups) {
        const sp_vec3 *fixed = put_layers(job, pack, reach, paint.albedos, model);
        page->scale *= SP_FACTOR_HEADROOM;
        for (size_t i = 0; i < count; i++)
            texels[i] = sp_hdr_texel(sp_v3_scale(sp_v3_min(fixed[i], light[i]), 1 / page->scale));
    }
    SP_PUT(build, model, LIGHT_PAGES, page, 1);
    SP_PUT(build, model, LIGHT_TEXELS, texels, count);
    return paint;
}
