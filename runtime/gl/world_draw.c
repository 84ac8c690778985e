/* Draws a world's parts: all that is solid, level by level; one sky; and the blended runs in their
 * order, between the two layers of particles. */
#include "runtime/gl/world.h"

#include "runtime/core/base/vec.h"

typedef struct world_frame {
    sp_gl_frame frame;
    sp_gl_world *world;
    sp_view host_view;
    uint32_t host; /* whose light is bound, or SP_NONE */
} world_frame;

static sp_status bind_host(world_frame *state, uint32_t index)
{
    if (state->host == index)
        return SP_OK;
    sp_gl_world *world = state->world;
    const sp_gl_placed *host = &world->placed[index];
    state->host = index;
    state->host_view = sp_gl_transform_view(&host->to_pack, *state->frame.world_view);
    state->frame.scene = state->frame.host = host->scene;
    state->frame.to_world = host->to_world;

    sp_gl_part *part = &world->parts[host->part];
    const sp_gl_guests *guests = &host->scene->guests;
    sp_gl_swap_part(part);
    /* Copies of a level take turns with their one scene. */
    sp_status status =
        guests->world == world && guests->host == index ? SP_OK : sp_gl_ready_host(world, index);
    if (status == SP_OK)
        status = sp_gl_host_begin(&state->frame);
    sp_gl_swap_part(part);
    return status;
}

/* `pass` is one SP_GL_PASS_*. `run` is for the blended one. */
static sp_status draw_part(world_frame *state, uint32_t index, uint32_t pass, const sp_gl_run *run)
{
    sp_gl_part *part = &state->world->parts[index];
    sp_status status = bind_host(state, part->host);
    if (status != SP_OK)
        return status;
    sp_gl_frame *frame = &state->frame;
    uint32_t first_blended = part->prepared.list.first_blended;
    frame->scene = part->scene;
    sp_gl_swap_part(part);
    sp_gl_frame_begin(frame);
    if (run)
        status = sp_gl_pass_blended(frame, first_blended + run->first, first_blended + run->end);
    else
        status = pass == SP_GL_PASS_SOLID ? sp_gl_pass_solid(frame) : sp_gl_pass_sky(frame);
    sp_gl_swap_part(part);
    return status;
}

static sp_status draw_solid_parts(world_frame *state)
{
    const sp_gl_world *world = state->world;
    sp_status status = SP_OK;
    for (uint32_t first = 0; first < world->part_count; first++)
        for (uint32_t i = world->parts[first].prepared.props_of ? SP_NONE : first;
             i != SP_NONE && status == SP_OK; i = world->parts[i].next)
            status = draw_part(state, i, SP_GL_PASS_SOLID, NULL);
    return status;
}

/* Each placement's particles are sorted only among themselves. */
static sp_status draw_placed_particles(world_frame *state, sp_gl_particle_layer layer,
                                       const sp_gl_placed *placed)
{
    const sp_gl_placed *host = &state->world->placed[placed->host];
    sp_status status = bind_host(state, placed->host);
    sp_gl_frame frame = state->frame;
    sp_transform to_host = sp_transform_multiply(&host->to_pack, &placed->to_world);
    sp_gl_part *part = &state->world->parts[host->part];
    frame.scene = host->scene;
    sp_gl_swap_part(part);
    sp_gl_frame_begin(&frame);
    if (status == SP_OK)
        status = sp_gl_pass_particles(&frame, layer, placed->is_level ? NULL : placed, &to_host);
    sp_gl_swap_part(part);
    return status;
}

static sp_status draw_particles(world_frame *state, sp_gl_particle_layer layer)
{
    const sp_gl_world *world = state->world;
    sp_status status = SP_OK;
    for (uint32_t i = 0; i < world->placed_count && status == SP_OK; i++) {
        const sp_gl_placed *placed = &world->placed[i];
        if (placed->id.generation && placed->traits & SP_TRAIT_DRAW &&
            sp_emitter_count(placed->pack) > 0)
            status = draw_placed_particles(state, layer, placed);
    }
    return status;
}

static sp_status draw_world_passes(world_frame *state)
{
    const sp_gl_world *world = state->world;
    const uint32_t passes = state->frame.options.passes;
    sp_status status = passes & SP_GL_PASS_SOLID ? draw_solid_parts(state) : SP_OK;
    if (passes & SP_GL_PASS_SKY && status == SP_OK)
        status = draw_part(state, world->placed[world->sky].part, SP_GL_PASS_SKY, NULL);
    if (!(passes & SP_GL_PASS_BLENDED) || status != SP_OK)
        return status;
    if (world->run_count == 0)
        return draw_particles(state, SP_GL_ALL_PARTICLES);
    status = draw_particles(state, SP_GL_PARTICLES_BEHIND_GLASS);
    for (uint32_t i = 0; i < world->run_count && status == SP_OK; i++)
        status = draw_part(state, world->runs[i].part, SP_GL_PASS_BLENDED, &world->runs[i]);
    return status == SP_OK ? draw_particles(state, SP_GL_PARTICLES_IN_THE_OPEN) : status;
}

sp_status sp_gl_world_draw(sp_gl_world *world, const sp_view *view, const sp_gl_options *options)
{
    world_frame state = {.world = world, .host = SP_NONE};
    if (!world)
        return SP_ERR_ARGUMENT;
    if (sp_gl_frame_init(world->renderer, view, options, &state.frame) != SP_OK)
        return view ? SP_ERR_OPTIONS : SP_ERR_VIEW;
    if (world->part_count == 0)
        return SP_OK;
    if (world->scene_changes != world->renderer->scene_changes)
        return SP_ERR_NOT_UPDATED;
    const sp_gl_placed *sky = &world->placed[world->sky];
    state.frame.view = &state.host_view;
    state.frame.sky = sky->scene;
    state.frame.to_sky = sky->to_pack;

    sp_gl_saved_state saved;
    sp_gl_save_state(state.frame.gl, &saved);
    sp_gl_fog_relight(sky->scene, world);
    sp_status status = draw_world_passes(&state);
    sp_gl_restore_state(state.frame.gl, &saved);
    return status;
}
