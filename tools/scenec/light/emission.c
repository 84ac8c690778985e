/* Two figures decide. The *level* is the emitted light spread over all the scene's faces, as a
 * share of white. The *capture* is the share of that light which lands on the scene, found with a
 * few rays. A room captures nearly all of its light, and a faint panel is
 * enough for it. A street or a car loses much of it to the sky or to its lamps' own housings, and
 * stays black unless the level is high. */
#include "tools/scenec/light/emission.h"

#include "tools/common/base/cdf.h"
#include "tools/common/geometry/source_survey.h"
#include "tools/common/geometry/surfaces.h"
#include "tools/scenec/light/sampling.h"

/* Artists who do not work in physical units take an emission of 1 nit for white. */
#define WHITE_NITS 1.0f
/* Above this, emission is taken to be in nits already. */
#define MAX_RELATIVE_EMISSION 100.0f
/* Times white: as bright as it is made. More would look no whiter, and only add noise. */
#define MAX_BRIGHTENED 5.0f

/* The level times the share that lands, from which emission lights a closed room; and what an open
 * scene needs on top. A scene is wholly open if it loses OPEN_LOSS of its light. */
#define CLOSED_LEVEL 0.001f
#define OPEN_LEVEL 0.03f
#define OPEN_LOSS 0.3f

/* A glow that is painted on a model, as eyes and screens are, is no lamp at any level if
 * it loses more than this. */
#define PAINTED_LOSS 0.5f

/* A scene with this share of its faces as bright as that shows itself, wherever its light goes.
 * It must hold without level ground too: a glowing sea may be most of a scene, and light no island.
 */
#define SELF_LIT_SHARE 0.5
#define SELF_LIT_NITS 0.05f
#define GROUND_COSINE 0.999
/* And ordinary materials, which would be black wherever the glow does not reach, must be few. */
#define MAX_PLAIN_SHARE 0.1

/* Light that lands nearer than this, in metres or as a share of the scene, lights only a housing.
 */
#define HOUSING_METRES 0.5f
#define HOUSING_SHARE 0.04f

#define RAY_COUNT 96u
#define POINTS_PER_TRIANGLE 16u

/* Only the first of this many emissive triangles send rays. All count toward the level. */
#define MAX_EMITTERS 1000000u

typedef struct emitter {
    uint32_t part, triangle;
} emitter;

typedef struct survey {
    sp_arena *arena;
    const sp_source *source;
    sp_survey scene;
    sp_image *images;  /* for each texture, once it is needed */
    float **radiances; /* for each mesh, once it is needed: each triangle's mean luminance */
    SP_LIST(emitter) emitters;
    SP_LIST(double) power_cdf;
    double area, emissive_area, power;        /* the power is in nits times square metres */
    double relief_area, emissive_relief_area; /* of the faces that are not level ground */
    double plain_area;                        /* of materials with no emission */
    double painted_power;                     /* of emission that has a map and is not in nits */
} survey;

static sp_vec3 mean_of_map(const sp_image *image, const sp_disk_map *map, const float *uvs,
                           const uint32_t vertices[3])
{
    sp_vec3 corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = uvs ? sp_v3(uvs[2 * (size_t)vertices[i]], uvs[2 * (size_t)vertices[i] + 1], 1)
                         : sp_v3(0, 0, 1);
    sp_vec3 sum = {0};
    for (uint32_t i = 0; i < POINTS_PER_TRIANGLE; i++) {
        sp_vec2 at = sp_on_triangle(sp_fibonacci_point(i, POINTS_PER_TRIANGLE));
        const uint8_t *pixel =
            sp_map_pixel(image, map, sp_v3_blend(corners, (float[]){1 - at.x - at.y, at.x, at.y}));
        sp_vec3 encoded = sp_v3_scale(sp_v3(pixel[0], pixel[1], pixel[2]), 1.0f / 255);
        sum = sp_v3_add(sum, sp_v3_mul(encoded, encoded)); /* near enough to sRGB's curve */
    }
    return sp_v3_scale(sum, 1.0f / POINTS_PER_TRIANGLE);
}

static const sp_disk_material *material_of(const sp_source *source, uint32_t mesh)
{
    return &source->materials.items[source->meshes.items[mesh].material].record;
}

static bool is_emissive(const sp_source *source, uint32_t mesh)
{
    return sp_v3_largest(sp_v3_load(material_of(source, mesh)->emission)) > 0;
}

static bool is_painted(const sp_disk_material *material)
{
    return material->maps[SP_DISK_MAP_EMISSION].texture != SP_DISK_NONE &&
           sp_v3_largest(sp_v3_load(material->emission)) <= MAX_RELATIVE_EMISSION;
}

static const float *radiances_of(survey *s, uint32_t index)
{
    if (s->radiances[index])
        return s->radiances[index];
    const sp_source_mesh *mesh = &s->source->meshes.items[index];
    const sp_disk_material *material = material_of(s->source, index);
    const sp_disk_map *map = &material->maps[SP_DISK_MAP_EMISSION];
    sp_image *image = map->texture == SP_DISK_NONE ? NULL : &s->images[map->texture];
    if (image && !image->pixels &&
        sp_image_decode_texture(s->arena, &s->source->textures.items[map->texture], image))
        image = NULL;
    float *radiances = s->radiances[index] = SP_NEW(s->arena, float, mesh->triangle_count);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        sp_vec3 color = sp_v3_max(sp_v3_load(material->emission), sp_v3_splat(0));
        if (image)
            color = sp_v3_mul(
                color, mean_of_map(image, map, mesh->uvs[map->uv_set != 0], mesh->indices + 3 * i));
        radiances[i] = sp_luminance(color);
    }
    return radiances;
}

static void measure_part(survey *s, uint32_t index)
{
    const sp_placed_part *part = &s->scene.parts.items[index];
    const sp_source_mesh *mesh = &s->source->meshes.items[part->mesh];
    if (mesh->terrain) {
        sp_vec3 extent = sp_box_extent(*mesh->terrain);
        s->area += (double)extent.x * extent.z;
        s->relief_area += (double)extent.x * extent.z;
    }
    const float *radiances =
        is_emissive(s->source, part->mesh) && !part->moves ? radiances_of(s, part->mesh) : NULL;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        sp_vec3 corners[3];
        sp_survey_corners(&s->scene, index, i, corners);
        sp_vec3 cross = sp_triangle_cross(corners);
        double area = sp_v3_length(cross) / 2;
        double relief = cross.y > GROUND_COSINE * 2 * area ? 0 : area;
        s->area += area;
        s->relief_area += relief;
        s->plain_area += is_emissive(s->source, part->mesh) ? 0 : area;
        if (!radiances || !(radiances[i] * area > 0))
            continue;
        if (radiances[i] >= SELF_LIT_NITS) {
            s->emissive_area += area;
            s->emissive_relief_area += relief;
        }
        s->power += radiances[i] * area;
        s->painted_power +=
            is_painted(material_of(s->source, part->mesh)) ? radiances[i] * area : 0;
        if (s->emitters.count < MAX_EMITTERS) {
            *SP_PUSH(s->arena, s->emitters) = (emitter){index, i};
            *SP_PUSH(s->arena, s->power_cdf) = s->power;
        }
    }
}

/* How far a ray of the emitted light goes. */
static float emit(const survey *s, sp_sampler *sampler)
{
    const double *cdf = s->power_cdf.items;
    double wanted = sp_sampler_1d(sampler, SP_DIM_LAMP) * cdf[s->power_cdf.count - 1];
    emitter from = s->emitters.items[sp_cdf_search(cdf, s->power_cdf.count, wanted)];
    sp_vec3 corners[3];
    sp_survey_corners(&s->scene, from.part, from.triangle, corners);
    sp_frame frame = sp_frame_around(sp_v3_normalize(sp_triangle_cross(corners)));
    sp_vec2 at = sp_on_triangle(sp_sampler_2d(sampler, SP_DIM_ON_LAMP));
    sp_vec3 origin = sp_v3_blend(corners, (float[]){1 - at.x - at.y, at.x, at.y});
    sp_vec3 direction = sp_on_hemisphere(&frame, sp_sampler_2d(sampler, SP_DIM_DIRECTION));
    return sp_survey_cast(&s->scene, origin, direction).distance;
}

typedef struct capture {
    float landed; /* the share of the emitted light that lands beyond a housing */
    float lost;   /* of what leaves the housings, the share that meets nothing */
} capture;

static capture measure_capture(const survey *s)
{
    float housing = sp_min(HOUSING_METRES, HOUSING_SHARE * s->scene.size);
    sp_sampler sampler = sp_sampler_seeded(0);
    float landed = 0;
    float lost = 0;
    for (uint32_t i = 0; i < RAY_COUNT; i++, sampler.index++) {
        float distance = emit(s, &sampler);
        if (distance == INFINITY)
            lost++;
        else if (distance > housing)
            landed++;
    }
    return (capture){landed / RAY_COUNT, lost / sp_max(landed + lost, 1)};
}

static bool lights_the_scene(survey *s)
{
    for (uint32_t i = 0; i < s->scene.parts.count; i++)
        measure_part(s, i);
    if (s->emitters.count == 0)
        return false;
    if (s->emissive_area >= SELF_LIT_SHARE * s->area &&
        s->emissive_relief_area >= SELF_LIT_SHARE * s->relief_area &&
        s->plain_area <= MAX_PLAIN_SHARE * s->area)
        return true;
    float level = (float)(s->power / s->area) / WHITE_NITS;
    if (level < CLOSED_LEVEL)
        return false;
    capture found = measure_capture(s);
    if (found.lost > PAINTED_LOSS && s->painted_power > s->power / 2)
        return false;
    float openness = sp_clamp(found.lost / OPEN_LOSS, 0, 1);
    return level * found.landed >= CLOSED_LEVEL + OPEN_LEVEL * openness * openness;
}

sp_emission_role sp_emission_judge(sp_build *build, const sp_source *source)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    survey s = {.arena = &build->scratch,
                .source = source,
                .images = SP_NEW(&build->scratch, sp_image, source->textures.count),
                .radiances = SP_NEW(&build->scratch, float *, source->meshes.count),
                .scene = sp_survey_make(&build->scratch, source)};
    sp_emission_role role = SP_EMISSION_NONE;
    for (size_t i = 0; i < s.scene.parts.count && role == SP_EMISSION_NONE; i++) {
        if (is_emissive(source, s.scene.parts.items[i].mesh))
            role = lights_the_scene(&s) ? SP_EMISSION_LIGHTS : SP_EMISSION_DECORATES;
    }
    sp_arena_rewind(&build->scratch, mark);
    return role;
}

void sp_emission_brighten(sp_build *build, sp_source *source, float white_nits)
{
    float brightest = 0;
    for (size_t i = 0; i < source->materials.count; i++)
        brightest = sp_max(brightest,
                           sp_v3_largest(sp_v3_load(source->materials.items[i].record.emission)));
    if (brightest == 0 || brightest > MAX_RELATIVE_EMISSION)
        return;
    for (size_t i = 0; i < source->materials.count; i++) {
        float *emission = source->materials.items[i].record.emission;
        float excess = sp_max(sp_v3_largest(sp_v3_load(emission)) / MAX_BRIGHTENED, WHITE_NITS);
        sp_v3_store(emission, sp_v3_scale(sp_v3_load(emission), white_nits / excess));
    }
    sp_note(build, "default-light",
            "light: an emission of 1 is taken for %g nits, so that it still shows; set "
            "light.daylight to true to keep it as it is",
            (double)white_nits);
}
