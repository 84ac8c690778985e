/* Particles as a function of time. Particle n, for any whole n, is born at n / rate seconds, and
 * its random numbers are a hash of n and the emitter's seed; after that it is in free flight. */
#include "runtime/core/base/vec.h"
#include "runtime/core/pack/pack.h"
#include "scenepack/effects.h"
#include "scenepack/state.h"

/* An emitter where its node now stands. */
typedef struct particle_source {
    const sp_disk_emitter *record;
    const float *sizes, *colors;
    sp_vec3 position, velocity;
    bool on;
} particle_source;

uint32_t sp_emitter_count(const sp_pack *pack)
{
    return SP_COUNT(pack, EMITTERS);
}

static sp_status open_particle_source(const sp_pack *pack, const sp_state *state, uint32_t index,
                                      particle_source *source)
{
    const sp_disk_emitter *record = SP_AT(pack, EMITTERS, index);
    if (!record)
        return SP_ERR_ARGUMENT;
    if (!(record->rate > 0 && record->lifetime > 0 &&
          record->rate * record->lifetime <= SP_DISK_MAX_PARTICLES) ||
        record->size_count == 0 || record->color_count == 0 ||
        !SP_HOLDS(pack, EMITTER_KEYS, record->first_size, record->size_count) ||
        !SP_HOLDS(pack, EMITTER_KEYS, record->first_color, 4 * (uint64_t)record->color_count) ||
        !SP_HOLDS_OR_NONE(pack, TEXTURES, record->texture) ||
        !SP_HOLDS_OR_NONE(pack, NODES, record->node))
        return SP_ERR_CORRUPT;
    sp_pose pose = {.world = sp_transform_identity(), .flags = SP_POSE_ON};
    sp_status status =
        record->node == SP_NONE ? SP_OK : sp_state_get_pose(pack, state, record->node, &pose);

    /* A node's scale, which is often only a file's unit, does not change the speed. */
    sp_vec3 velocity = sp_v3_load(record->velocity);
    *source = (particle_source){
        .record = record,
        .sizes = SP_ARRAY(pack, EMITTER_KEYS) + record->first_size,
        .colors = SP_ARRAY(pack, EMITTER_KEYS) + record->first_color,
        .position = sp_transform_point(&pose.world, sp_v3_load(record->position)),
        .velocity = sp_v3_scale(sp_v3_normalize(sp_transform_vector(&pose.world, velocity)),
                                sp_v3_length(velocity)),
        .on = (pose.flags & SP_POSE_ON) != 0,
    };
    return status;
}

static sp_vec3 particle_flight(const particle_source *source, sp_vec3 start, sp_vec3 velocity,
                               float seconds)
{
    sp_vec3 mean_velocity =
        sp_v3_add_scaled(velocity, sp_v3_load(source->record->acceleration), seconds / 2);
    return sp_v3_add_scaled(start, mean_velocity, seconds);
}

/* A parabola lies within the triangle of its ends and the point where their tangents meet. */
static sp_box particle_bounds(const particle_source *source)
{
    const sp_disk_emitter *record = source->record;
    const sp_vec3 hull[3] = {
        source->position,
        sp_v3_add_scaled(source->position, source->velocity, record->lifetime / 2),
        particle_flight(source, source->position, source->velocity, record->lifetime)};
    float widest = 0;
    for (uint32_t i = 0; i < record->size_count; i++)
        widest = sp_max(widest, source->sizes[i]);
    return sp_box_grow(sp_triangle_box(hull),
                       record->radius + record->spread * record->lifetime + widest);
}

sp_status sp_emitter_get(const sp_pack *pack, const sp_state *state, uint32_t index,
                         sp_emitter *emitter)
{
    particle_source source;
    *emitter = (sp_emitter){.bounds = sp_box_empty(), .node = SP_NONE, .texture = SP_NONE};
    sp_status status = open_particle_source(pack, state, index, &source);
    if (status != SP_OK)
        return status;
    *emitter = (sp_emitter){
        .bounds = source.on ? particle_bounds(&source) : sp_box_empty(),
        .position = source.position,
        .node = source.record->node,
        .texture = source.record->texture,
        .flags = source.record->flags,
        .max_particles = (uint32_t)(source.record->rate * source.record->lifetime) + 1,
    };
    return SP_OK;
}

/* From 0 up to 1, and the next in the sequence each time. */
static float particle_random(uint32_t key[4])
{
    key[3]++;
    return (float)(sp_checksum(key, 4 * sizeof *key) >> 8) * 0x1p-24f;
}

/* Evenly within the unit ball, by rejection; one particle in ten thousand stays at the centre. */
static sp_vec3 particle_random_offset(uint32_t key[4])
{
    for (int attempt = 0; attempt < 12; attempt++) {
        float parts[3];
        for (int axis = 0; axis < 3; axis++)
            parts[axis] = 2 * particle_random(key) - 1;
        if (sp_v3_length(sp_v3_load(parts)) <= 1)
            return sp_v3_load(parts);
    }
    return sp_v3_splat(0);
}

/* Interpolates `count` evenly spaced keys that lie `stride` floats apart. */
static float particle_key(const float *keys, uint32_t count, size_t stride, float age)
{
    double place = (double)age * (count - 1);
    uint32_t before = (uint32_t)place;
    float first = keys[before * stride];
    return first +
           (keys[sp_min_u32(before + 1, count - 1) * stride] - first) * (float)(place - before);
}

static sp_particle make_particle(const particle_source *source, uint64_t number, float seconds)
{
    const sp_disk_emitter *record = source->record;
    uint32_t key[4] = {record->seed, (uint32_t)number, (uint32_t)(number >> 32), 0};
    sp_vec3 start = sp_v3_add_scaled(source->position, particle_random_offset(key), record->radius);
    sp_vec3 velocity =
        sp_v3_add_scaled(source->velocity, particle_random_offset(key), record->spread);
    sp_particle particle = {
        .position = particle_flight(source, start, velocity, seconds),
        .angle = 360 * particle_random(key),
        .age = sp_clamp(seconds / record->lifetime, 0, 1),
    };
    particle.size = particle_key(source->sizes, record->size_count, 1, particle.age);
    for (int i = 0; i < 4; i++)
        particle.color[i] = particle_key(source->colors + i, record->color_count, 4, particle.age);
    return particle;
}

sp_status sp_emitter_particles(const sp_pack *pack, const sp_state *state, uint32_t index,
                               double seconds, sp_particle *particles, uint32_t capacity,
                               uint32_t *count)
{
    particle_source source;
    *count = 0;
    sp_status status = open_particle_source(pack, state, index, &source);
    if (status != SP_OK || !source.on)
        return status;
    double rate = source.record->rate;
    double births = seconds * rate;
    if (!(fabs(births) < 0x1p52)) /* beyond which doubles cannot count them */
        return SP_ERR_ARGUMENT;
    double newest = floor(births);
    double since_newest = births - newest;
    *count = (uint32_t)ceil(source.record->rate * source.record->lifetime - since_newest);
    for (uint32_t i = 0; i < *count && i < capacity; i++) {
        uint32_t younger_count = *count - 1 - i;
        particles[i] = make_particle(&source, (uint64_t)((int64_t)newest - younger_count),
                                     (float)((since_newest + younger_count) / rate));
    }
    return *count > capacity ? SP_ERR_FULL : SP_OK;
}
