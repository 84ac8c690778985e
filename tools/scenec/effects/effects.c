/* Checks the settings of emitters against each other and the scene, and stores them. */
#include "tools/scenec/effects/effects.h"

#include "scenepack/nodes.h"
#include "tools/common/base/text.h"
#include "tools/scenec/effects/atmosphere.h"

#include <string.h>

sp_result sp_effects_gather(sp_build *build, const sp_effect_settings *settings, sp_source *source,
                            const uint32_t **textures)
{
    const sp_emitter_settings *emitters = settings->emitters.items;
    uint32_t *indices = SP_NEW(&build->arena, uint32_t, settings->emitters.count);
    *textures = indices;
    for (size_t i = 0; i < settings->emitters.count; i++) {
        indices[i] = SP_NONE;
        for (size_t k = 0; k < i && emitters[i].texture; k++)
            if (emitters[k].texture && strcmp(emitters[k].texture, emitters[i].texture) == 0)
                indices[i] = indices[k];
        if (emitters[i].texture && indices[i] == SP_NONE)
            SP_TRY(sp_source_read_texture(build, emitters[i].texture, source, &indices[i]));
    }
    return SP_DONE;
}

static void narrow(float *to, const double *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = (float)from[i];
}

typedef struct emitter_store {
    sp_build *build;
    sp_pack scene;
    SP_LIST(sp_disk_emitter) records;
    SP_LIST(float) keys;
} emitter_store;

static sp_result unknown_node(emitter_store *store, size_t index, const char *name)
{
    uint32_t count = SP_COUNT(&store->scene, NODES);
    const char **names = SP_NEW(&store->build->arena, const char *, count);
    for (uint32_t i = 0; i < count; i++)
        names[i] = sp_pack_string(&store->scene, SP_ARRAY(&store->scene, NODES)[i].name);
    return sp_fail(
        store->build, SP_BAD_USAGE, "unknown-node",
        "effects.emitters[%zu] is on '%s', but no node has that name; %s", index, name,
        sp_text_remedy(&store->build->arena, name, names, count, "scenedump --json lists them"));
}

static sp_result store_emitter(emitter_store *store, const sp_emitter_settings *emitter,
                               size_t index, uint32_t texture)
{
    sp_arena *arena = &store->build->arena;
    sp_disk_emitter record = {
        .node = emitter->node ? sp_node_find(&store->scene, emitter->node, 0) : SP_NONE,
        .texture = texture,
        .flags = emitter->additive ? SP_DISK_EMITTER_ADDITIVE : 0,
        .radius = (float)emitter->radius,
        .spread = (float)emitter->spread,
        .rate = (float)emitter->rate,
        .lifetime = (float)emitter->lifetime,
        .first_size = (uint32_t)store->keys.count,
        .size_count = (uint32_t)emitter->size.count,
        .first_color = (uint32_t)(store->keys.count + emitter->size.count),
        .color_count = (uint32_t)(emitter->color.count / 4),
    };
    if (emitter->node && record.node == SP_NONE)
        return unknown_node(store, index, emitter->node);
    if (record.size_count == 0 || record.color_count == 0)
        return sp_fail(
            store->build, SP_BAD_USAGE, "bad-value",
            "effects.emitters[%zu] has an empty size or color; give at least one of each", index);
    if (!(record.rate > 0 && record.lifetime > 0 &&
          record.rate * record.lifetime <= SP_DISK_MAX_PARTICLES))
        return sp_fail(store->build, SP_BAD_USAGE, "bad-value",
                       "effects.emitters[%zu] would keep %g particles alive; bring its rate times "
                       "its lifetime between 0 and %u",
                       index, emitter->rate * emitter->lifetime, SP_DISK_MAX_PARTICLES);
    narrow(record.velocity, emitter->velocity, 3);
    narrow(record.acceleration, emitter->acceleration, 3);
    narrow(SP_EXTEND(arena, store->keys, emitter->size.count), emitter->size.items,
           emitter->size.count);
    narrow(SP_EXTEND(arena, store->keys, emitter->color.count), emitter->color.items,
           emitter->color.count);
    for (int axis = 0; axis < 3; axis++)
        record.position[axis] = (float)(emitter->position[axis] -
                                        (emitter->node ? 0 : store->scene.private_origin[axis]));

    do { /* Each copy draws its own numbers, so that two torches do not flicker as one. */
        record.seed =
            sp_checksum((const uint32_t[2]){emitter->seed, (uint32_t)store->records.count},
                        2 * sizeof(uint32_t));
        *SP_PUSH(arena, store->records) = record;
        record.node = sp_node_find(&store->scene, emitter->node, record.node + 1);
    } while (record.node != SP_NONE);
    return SP_DONE;
}

sp_result sp_effects_stage(sp_build *build, const sp_effect_settings *settings,
                           const uint32_t *textures, sp_model *model)
{
    SP_TRY(sp_store_atmosphere(build, settings, model));
    emitter_store store = {.build = build};
    sp_model_view(model, &store.scene);
    for (size_t i = 0; i < settings->emitters.count; i++)
        SP_TRY(store_emitter(&store, &settings->emitters.items[i], i, textures[i]));
    SP_PUT(build, model, EMITTERS, store.records.items, store.records.count);
    SP_PUT(build, model, EMITTER_KEYS, store.keys.items, store.keys.count);
    return SP_DONE;
}
