/* A rule may match only some of a material's nodes, so each distinct override of a material is a
 * *variant*. The first takes the material's own place, and the rest are copies under the same name.
 * A mesh names its material, so it is copied too, once for each variant: nodes that agree still
 * share a mesh, and stay instances. */
#include "tools/scenec/rules/overrides.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/dedupe.h"
#include "tools/common/base/string_map.h"
#include "tools/scenec/rules/cut_outs.h"

/* One part's override. Its leading fields are compared as bytes. */
typedef struct override {
    uint32_t material;
    uint32_t alpha_mode; /* an sp_alpha_override */
    float emission_scale;
    uint32_t group_number; /* the same for the same `light_group` */
    uint32_t mesh;
    uint32_t unused; /* in place of padding */
    sp_source_part *part;
    const char *light_group;
} override;

typedef SP_LIST(override) override_list;

static uint32_t number_of(sp_arena *arena, sp_string_map *numbers, const char *name)
{
    if (sp_string_map_get(numbers, name) == SP_NONE)
        sp_string_map_set(arena, numbers, name, (uint32_t)numbers->count);
    return sp_string_map_get(numbers, name);
}

static override_list list_overrides(const sp_precedence *precedence, sp_source *source,
                                    sp_arena *arena)
{
    override_list list = {0};
    sp_string_map group_numbers = {0};
    for (uint32_t i = 0; i < source->nodes.count; i++) {
        const sp_source_node *node = &source->nodes.items[i];
        for (uint32_t k = 0; k < node->part_count; k++) {
            sp_source_part *part = &node->parts[k];
            if (part->flags == 0)
                continue;
            uint32_t material = source->meshes.items[part->mesh].material;
            sp_resolved_rules resolved = sp_precedence_resolve(precedence, i, material);
            float scale = (float)resolved.of[SP_RULE_EMISSION_SCALE].value.number;
            const float *emission = source->materials.items[material].record.emission;
            bool emits = scale > 0 && sp_v3_largest(sp_v3_load(emission)) > 0;
            const char *group = emits ? resolved.of[SP_RULE_LIGHT_GROUP].value.text : "";
            *SP_PUSH(arena, list) =
                (override){.material = material,
                           .alpha_mode = resolved.of[SP_RULE_ALPHA_MODE].value.integer,
                           .emission_scale = scale,
                           .group_number = number_of(arena, &group_numbers, group),
                           .mesh = part->mesh,
                           .part = part,
                           .light_group = group};
        }
    }
    return list;
}

static sp_source_material overridden(sp_source_material material, const override *wanted)
{
    static const uint16_t modes[] = {[SP_ALPHA_MODE_OPAQUE] = SP_DISK_ALPHA_OPAQUE,
                                     [SP_ALPHA_MODE_MASK] = SP_DISK_ALPHA_MASK,
                                     [SP_ALPHA_MODE_BLEND] = SP_DISK_ALPHA_BLEND};
    if (wanted->alpha_mode != SP_ALPHA_MODE_AUTO)
        material.record.alpha = modes[wanted->alpha_mode];
    for (int k = 0; k < 3; k++)
        material.record.emission[k] =
            (float)fmin((double)material.record.emission[k] * wanted->emission_scale, FLT_MAX);
    material.light_group = wanted->light_group;
    return material;
}

/* Returns each variant's material, and sets `decided` for those whose alpha mode was given. */
static uint32_t *add_variants(sp_build *build, override_list list, sp_deduped variants,
                              sp_source *source, bool *decided)
{
    sp_arena *scratch = &build->scratch;
    const sp_source_material *originals =
        sp_arena_copy(scratch, source->materials.items, source->materials.count, sizeof *originals);
    bool *taken = SP_NEW(scratch, bool, source->materials.count);
    uint32_t *materials = SP_NEW(scratch, uint32_t, variants.count);
    for (uint32_t i = 0; i < variants.count; i++) {
        const override *wanted = &list.items[variants.firsts[i]];
        materials[i] = wanted->material;
        if (taken[wanted->material]) {
            materials[i] = (uint32_t)source->materials.count;
            (void)SP_PUSH(&build->arena, source->materials);
        }
        taken[wanted->material] = true;
        source->materials.items[materials[i]] = overridden(originals[wanted->material], wanted);
        decided[materials[i]] = wanted->alpha_mode != SP_ALPHA_MODE_AUTO;
    }
    return materials;
}

void sp_override_materials(sp_build *build, const sp_precedence *precedence, sp_source *source)
{
    sp_arena *scratch = &build->scratch;
    override_list list = list_overrides(precedence, source, scratch);
    if (list.count == 0)
        return;
    sp_deduped variants =
        sp_dedupe(scratch, list.items, list.count, offsetof(override, mesh), sizeof(override));
    bool *decided = SP_NEW(scratch, bool, source->materials.count + variants.count);
    const uint32_t *materials = add_variants(build, list, variants, source, decided);

    sp_deduped meshes =
        sp_dedupe(scratch, list.items, list.count, offsetof(override, part), sizeof(override));
    for (uint32_t i = 0; i < list.count; i++) {
        const override *wanted = &list.items[i];
        uint32_t material = materials[variants.numbers[i]];
        uint32_t first = meshes.firsts[meshes.numbers[i]];
        if (first < i) {
            wanted->part->mesh = list.items[first].part->mesh;
        } else if (material != wanted->material) {
            sp_source_mesh copy = source->meshes.items[wanted->mesh];
            copy.material = material;
            wanted->part->mesh = (uint32_t)source->meshes.count;
            *SP_PUSH(&build->arena, source->meshes) = copy;
        }
    }
    sp_find_cut_outs(build, decided, source);
}
