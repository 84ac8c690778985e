/* What passes between a level and its props: they take its probes, and bring it their lamps and
 * their shadows. */
#include "runtime/gl/world.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

bool sp_gl_placed_has_node(const sp_gl_placed *placed, uint32_t node)
{
    sp_pose pose;
    return placed->is_whole || sp_world_get_pose(placed->world, placed->id, node, &pose) == SP_OK;
}

/* ---- Probe light ---- */

bool sp_gl_prop_keeps_lightmap(const sp_gl_world *world, sp_placement_id id)
{
    const sp_gl_placed *placed = &world->placed[id.index];
    return placed->is_whole && placed->traits & SP_TRAIT_LIGHTMAP;
}

void sp_gl_forget_prop_light(sp_gl_placed *placed)
{
    for (uint32_t i = 0; i < placed->instance_count; i++)
        sp_gl_probe_light_free(&placed->instances[i].light);
    free(placed->instances);
    placed->instances = NULL;
    placed->instance_count = 0;
}

/* A node of a large kit draws few of its pack's instances, so only their span is kept. */
sp_gl_prop_instance *sp_gl_prop_instance_of(sp_gl_world *world, const sp_draw_instance *drawn)
{
    sp_gl_placed *placed = &world->placed[drawn->placement.index];
    uint32_t instance = drawn->instance;
    if (placed->instance_count == 0)
        placed->first_instance = instance;
    if (instance - placed->first_instance >= placed->instance_count) {
        uint32_t first = sp_min_u32(placed->first_instance, instance);
        uint32_t end = sp_max_u32(placed->first_instance + placed->instance_count, instance + 1);
        if (placed->is_whole) {
            first = 0;
            end = placed->scene->info.instance_count;
        }
        sp_gl_prop_instance *grown = sp_gl_allocate(world->renderer, end - first, sizeof *grown);
        if (!grown)
            return NULL;
        for (uint32_t i = 0; i < placed->instance_count; i++)
            grown[placed->first_instance - first + i] = placed->instances[i];
        free(placed->instances);
        placed->instances = grown;
        placed->first_instance = first;
        placed->instance_count = end - first;
    }
    return &placed->instances[instance - placed->first_instance];
}

const sp_gl_probe_light *sp_gl_prop_light(sp_gl_world *world, const sp_draw_instance *drawn,
                                          const sp_light_region *region, sp_gl_features *features)
{
    sp_gl_placed *placed = &world->placed[drawn->placement.index];
    const sp_gl_scene *scene = placed->scene;
    const sp_gl_scene *host = world->placed[placed->host].scene;
    sp_instance instance;
    sp_mesh mesh;
    if (sp_instance_get(scene->pack, drawn->instance, &instance) != SP_OK ||
        sp_mesh_get(scene->pack, instance.mesh, &mesh) != SP_OK ||
        (region->page != SP_NONE && !scene->lighting.meshes[instance.mesh].uses_probes))
        return NULL;
    if (placed->light_revision != host->lighting.probe_revision)
        for (uint32_t i = 0; i < placed->instance_count; i++)
            placed->instances[i].light.known = false;
    placed->light_revision = host->lighting.probe_revision;
    sp_gl_prop_instance *prop = sp_gl_prop_instance_of(world, drawn);
    if (!prop)
        return NULL;

    sp_gl_probe_light *kept = &prop->light;
    bool turns = sp_gl_is_billboard(scene->pack, &instance);
    sp_gl_probe_light_update(world->renderer, host->pack, mesh.bounds, &drawn->transform, SP_NONE,
                             turns ? 1 : SP_MAX_LIGHT_GRID_POINTS,
                             turns || region->page != SP_NONE ? NULL : &host->shadows.baked, kept);
    if (turns)
        kept->receiver = SP_GL_BILLBOARD;
    *features |= SP_GL_HAS(HARMONICS) | (kept->grid_count > 0 ? SP_GL_HAS(LIGHT_GRID) : 0);
    return kept;
}

/* ---- Lamps and shadows ---- */

bool sp_gl_casts_on(const sp_gl_world *world, uint32_t index, uint32_t host)
{
    const sp_gl_placed *placed = &world->placed[index];
    const uint32_t traits = SP_TRAIT_DRAW | SP_TRAIT_SHADOW;
    return placed->id.generation && !placed->is_level && (placed->traits & traits) == traits &&
           (placed->host == host || sp_gl_shadow_reaches(placed->bounds, &world->placed[host]));
}

/* A prop's sun is only what it was previewed under, so that is left out. */
static bool add_prop_lamps(sp_gl_world *world, const sp_gl_placed *prop, const sp_gl_placed *host,
                           uint32_t *count)
{
    for (uint32_t i = 0; i < sp_gl_lamp_count(prop->scene); i++) {
        sp_light lamp;
        if (!sp_gl_lamp_get(prop->scene, prop->state, i, &lamp) || lamp.type == SP_LIGHT_SUN ||
            !sp_gl_placed_has_node(prop, lamp.node))
            continue;
        if (!SP_GL_RESERVE(world->renderer, world->lamps, world->lamp_capacity, *count + 1))
            return false;
        sp_transform to_host = sp_transform_multiply(&host->to_pack, &prop->to_world);
        float scale = cbrtf(fabsf(sp_transform_determinant(&host->to_pack))); /* of a metre */
        lamp.position = sp_transform_point(&to_host, lamp.position);
        lamp.direction = sp_v3_normalize(sp_transform_vector(&to_host, lamp.direction));
        lamp.right = sp_v3_normalize(sp_transform_vector(&to_host, lamp.right));
        lamp.intensity *= scale * scale;
        lamp.range *= scale;
        lamp.radius *= scale;
        world->lamps[(*count)++] = lamp;
    }
    return true;
}

static bool add_mover(sp_gl_world *world, const sp_gl_placed *prop, const sp_gl_placed *host,
                      const sp_pose *pose, uint32_t *count)
{
    if (!SP_GL_RESERVE(world->renderer, world->movers, world->mover_capacity, *count + 1))
        return false;
    /* Ids below 2^32 are those of the host's own instances. */
    world->movers[(*count)++] = (sp_gl_mover){
        pose->world, sp_transform_box(&host->to_pack, pose->bounds),
        ((uint64_t)prop->id.generation << 32 | prop->id.index) + (prop->scene->serial << 48)};
    return true;
}

static bool add_neighbours_movers(sp_gl_world *world, const sp_gl_placed *host, uint32_t *count)
{
    for (uint32_t i = 0; host->is_neighbour && i < world->neighbour_count; i++) {
        const sp_gl_placed *other = &world->placed[world->neighbours[i]];
        const sp_gl_shadows *own = &other->scene->shadows;
        if (other == host || !sp_gl_shadow_reaches(other->bounds, host))
            continue;
        for (uint32_t k = 0; k < own->movable_count; k++) {
            sp_instance instance;
            sp_pose pose;
            if (sp_instance_get(other->pack, own->movable[k], &instance) == SP_OK &&
                sp_world_get_pose(world->world, other->id, instance.node, &pose) == SP_OK &&
                pose.flags & SP_POSE_ON && sp_gl_shadow_reaches(pose.bounds, host) &&
                !add_mover(world, other, host, &pose, count))
                return false;
        }
    }
    return true;
}

/* One for the whole prop, and one for each of its parts that a state can move. */
static bool add_prop_movers(sp_gl_world *world, const sp_gl_placed *prop, const sp_gl_placed *host,
                            uint32_t *count)
{
    sp_pose pose = {.world = prop->to_world, .bounds = prop->bounds};
    bool complete = add_mover(world, prop, host, &pose, count);
    const sp_gl_shadows *own = &prop->scene->shadows;
    for (uint32_t i = 0; prop->state && i < own->movable_count && complete; i++) {
        sp_instance instance;
        if (sp_instance_get(prop->pack, own->movable[i], &instance) == SP_OK &&
            sp_world_get_pose(world->world, prop->id, instance.node, &pose) == SP_OK &&
            !sp_box_is_empty(pose.bounds))
            complete = add_mover(world, prop, host, &pose, count);
    }
    return complete;
}

sp_status sp_gl_ready_host(sp_gl_world *world, uint32_t index)
{
    const sp_gl_placed *host = &world->placed[index];
    sp_gl_guests guests = {.world = world, .host = index};
    for (uint32_t i = 0; i < world->placed_count; i++) {
        const sp_gl_placed *prop = &world->placed[i];
        if (!prop->id.generation || prop->is_level || !(prop->traits & SP_TRAIT_DRAW))
            continue;
        if (!add_prop_lamps(world, prop, host, &guests.lamp_count) ||
            (sp_gl_casts_on(world, i, index) &&
             !add_prop_movers(world, prop, host, &guests.mover_count)))
            return SP_ERR_GRAPHICS;
    }
    if (!add_neighbours_movers(world, host, &guests.mover_count))
        return SP_ERR_GRAPHICS;
    guests.lamps = world->lamps;
    guests.movers = world->movers;
    host->scene->guests = guests;
    sp_view view = sp_gl_transform_view(&host->to_pack, world->view);
    return sp_gl_prepare_light(host->scene, host->state, &view, &world->options);
}
