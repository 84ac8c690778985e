/* A material's alpha is sampled evenly over its meshes, and not over its image, since one atlas
 * often holds both leaves and glass.
 *
 * A sample is clear, solid or partial. A partial one is on an *edge* if alpha changes steeply
 * around it, as along the anti-aliased outline of a leaf. Otherwise it is *translucent*, as in
 * glass, smoke or a soft shadow, which an alpha test would ruin.
 *
 * Exporters also mark walls as blended or cut out because their image has an alpha channel. Those
 * must be opaque, or they would neither hide what is behind them nor keep light and reflections in.
 */
#include "tools/scenec/rules/cut_outs.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/jobs.h"
#include "tools/common/base/random.h"
#include "tools/common/model/map_texel.h"

#define SAMPLES_PER_MESH 1024.0
/* In the search for any hole at all. A small card on a large mesh is found by the second. */
#define HOLE_SAMPLES_PER_MESH 16384.0
#define HOLE_SAMPLES_PER_TRIANGLE 8u

/* In 255ths. Compression leaves this much noise in an alpha that was painted 0 or 1. */
#define MAX_CLEAR_ALPHA 5u
#define MIN_SOLID_ALPHA 242u
#define MAX_CUTOFF 0.8f /* that a solid map, colour and vertex together still pass */

/* Within EDGE_RADIUS texels of an edge, alpha steps by MIN_EDGE_STEP, and either reaches solid or
 * changes EDGE_CONTRAST times over. A larger image is looked at as if it had EDGE_IMAGE_SIDE. */
#define EDGE_CONTRAST 4u
#define EDGE_RADIUS 2u
#define EDGE_IMAGE_SIDE 512u
#define MIN_EDGE_STEP 64u /* in 255ths; the faint rim of a soft shadow has contrast but no step */

#define MAX_PARTIAL_SHARE 0.25     /* of the surface */
#define MAX_TRANSLUCENT_SHARE 0.05 /* of the surface that is not clear */

/* Areas of one material's meshes. */
typedef struct histogram {
    double clear, solid, edge, translucent;
} histogram;

typedef struct candidate {
    SP_LIST(const sp_source_mesh *) meshes;
    uint32_t next;  /* the next candidate that has the same colour map, or SP_NONE */
    uint16_t alpha; /* the SP_DISK_ALPHA_* that it is found to need */
} candidate;

typedef struct search {
    const sp_source *source;
    candidate *candidates; /* one for each material */
    uint32_t *firsts;      /* for each texture, its first candidate or SP_NONE */
} search;

static bool is_on_edge(const sp_image *image, uint32_t x, uint32_t y)
{
    uint32_t stride = sp_max_u32(sp_max_u32(image->width, image->height) / EDGE_IMAGE_SIDE, 1);
    uint32_t radius = EDGE_RADIUS * stride;
    uint32_t low = UINT8_MAX;
    uint32_t high = 0;
    for (uint32_t row = y; row <= y + 2 * radius; row += stride) {
        for (uint32_t column = x; column <= x + 2 * radius; column += stride) {
            uint32_t alpha = sp_alpha_at(
                image, sp_min_u32(sp_max_u32(column, radius) - radius, image->width - 1),
                sp_min_u32(sp_max_u32(row, radius) - radius, image->height - 1));
            low = sp_min_u32(alpha, low);
            high = sp_max_u32(alpha, high);
        }
    }
    return high - low >= MIN_EDGE_STEP && (high >= EDGE_CONTRAST * low || high >= MIN_SOLID_ALPHA);
}

/* The part of the histogram that a random point of a triangle counts towards. */
static double *sample_triangle(const sp_source_mesh *mesh, const uint32_t corners[3],
                               const sp_disk_map *map, const sp_image *image, sp_random *random,
                               histogram *areas)
{
    float along = sqrtf(sp_random_unit(random));
    float across = sp_random_unit(random);
    const float weights[3] = {1 - along, along * across, along * (1 - across)};
    sp_map_texel texel = sp_map_texel_at(map, image, mesh, corners, weights);
    uint32_t alpha = sp_alpha_at(image, texel.x, texel.y);
    if (alpha <= MAX_CLEAR_ALPHA)
        return &areas->clear;
    if (alpha >= MIN_SOLID_ALPHA)
        return &areas->solid;
    return is_on_edge(image, texel.x, texel.y) ? &areas->edge : &areas->translucent;
}

static double triangle_area(const sp_source_mesh *mesh, size_t triangle)
{
    sp_vec3 corners[3];
    for (size_t k = 0; k < 3; k++)
        corners[k] = sp_v3_load(mesh->positions + 3 * (size_t)mesh->indices[3 * triangle + k]);
    float area = sp_v3_length(sp_triangle_cross(corners)) / 2;
    return isfinite(area) ? area : 0;
}

static double mesh_area(const sp_source_mesh *mesh)
{
    double total = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        total += triangle_area(mesh, t);
    return total;
}

static bool has_holes(const sp_source_mesh *mesh, const sp_disk_map *map, const sp_image *image)
{
    double total = mesh_area(mesh);
    sp_random random = {0};
    histogram areas = {0};
    for (size_t t = 0; t < mesh->triangle_count && total > 0; t++) {
        uint32_t count = HOLE_SAMPLES_PER_TRIANGLE +
                         (uint32_t)(HOLE_SAMPLES_PER_MESH * triangle_area(mesh, t) / total);
        for (uint32_t i = 0; i < count; i++)
            if (sample_triangle(mesh, mesh->indices + 3 * t, map, image, &random, &areas) !=
                &areas.solid)
                return true;
    }
    return false;
}

static void sample_mesh(const sp_source_mesh *mesh, const sp_disk_map *map, const sp_image *image,
                        histogram *areas)
{
    double total = mesh_area(mesh);
    sp_random random = {0};
    double samples_due = 0.5;
    for (size_t t = 0; t < mesh->triangle_count && total > 0; t++) {
        samples_due += SAMPLES_PER_MESH * triangle_area(mesh, t) / total;
        while (samples_due >= 1) {
            *sample_triangle(mesh, mesh->indices + 3 * t, map, image, &random, areas) +=
                total / SAMPLES_PER_MESH;
            samples_due--;
        }
    }
}

static bool is_nearly_binary(histogram areas)
{
    double partial = areas.edge + areas.translucent;
    return areas.solid > 0 &&
           partial <= MAX_PARTIAL_SHARE * (areas.clear + areas.solid + partial) &&
           areas.translucent <= MAX_TRANSLUCENT_SHARE * (areas.solid + partial);
}

static void test_users_of_texture(void *context, size_t texture, sp_worker *worker)
{
    search *self = context;
    sp_image image;
    if (self->firsts[texture] == SP_NONE ||
        sp_image_decode_texture(&worker->scratch, &self->source->textures.items[texture], &image))
        return;
    for (uint32_t i = self->firsts[texture]; i != SP_NONE; i = self->candidates[i].next) {
        candidate *each = &self->candidates[i];
        const sp_disk_map *map = &self->source->materials.items[i].record.maps[SP_DISK_MAP_COLOR];
        histogram areas = {0};
        bool any_holes = false;
        for (size_t m = 0; m < each->meshes.count; m++) {
            sample_mesh(each->meshes.items[m], map, &image, &areas);
            any_holes = any_holes || has_holes(each->meshes.items[m], map, &image);
        }
        if (!any_holes)
            each->alpha = SP_DISK_ALPHA_OPAQUE;
        else if (is_nearly_binary(areas))
            each->alpha = SP_DISK_ALPHA_MASK;
    }
}

static bool is_solid(float alpha)
{
    return alpha * UINT8_MAX >= MIN_SOLID_ALPHA;
}

/* Whether nothing but its colour map lets light through the material. */
static bool only_map_blends(const sp_source_material *material, const candidate *users)
{
    const sp_disk_material *record = &material->record;
    if (record->alpha == SP_DISK_ALPHA_OPAQUE || material->transmissive ||
        (record->alpha == SP_DISK_ALPHA_MASK && record->alpha_cutoff > MAX_CUTOFF) ||
        record->maps[SP_DISK_MAP_COLOR].texture == SP_NONE || !is_solid(record->color[3]))
        return false;
    for (size_t m = 0; m < users->meshes.count; m++) {
        const sp_source_mesh *mesh = users->meshes.items[m];
        for (size_t i = 0; mesh->colors && i < mesh->vertex_count; i++)
            if (!is_solid(mesh->colors[4 * i + 3]))
                return false;
    }
    return users->meshes.count > 0;
}

static search list_candidates(const sp_source *source, const bool *decided, sp_arena *arena)
{
    search self = {source, SP_NEW(arena, candidate, source->materials.count),
                   SP_NEW(arena, uint32_t, source->textures.count)};
    for (size_t i = 0; i < source->meshes.count; i++) {
        const sp_source_mesh *mesh = &source->meshes.items[i];
        if (source->materials.items[mesh->material].record.alpha != SP_DISK_ALPHA_OPAQUE)
            *SP_PUSH(arena, self.candidates[mesh->material].meshes) = mesh;
    }
    for (size_t i = 0; i < source->textures.count; i++)
        self.firsts[i] = SP_NONE;
    for (uint32_t i = 0; i < source->materials.count; i++) {
        const sp_source_material *material = &source->materials.items[i];
        self.candidates[i].alpha = material->record.alpha;
        if (decided[i] || !only_map_blends(material, &self.candidates[i]))
            continue;
        uint32_t *first = &self.firsts[material->record.maps[SP_DISK_MAP_COLOR].texture];
        self.candidates[i].next = *first;
        *first = i;
    }
    return self;
}

void sp_find_cut_outs(sp_build *build, const bool *decided, sp_source *source)
{
    search self = list_candidates(source, decided, &build->scratch);
    bool any = false;
    for (size_t i = 0; i < source->textures.count; i++)
        any |= self.firsts[i] != SP_NONE;
    if (!any)
        return;
    sp_jobs_run(build, NULL, source->textures.count, test_users_of_texture, &self, NULL);

    const char *first_name = NULL;
    uint32_t count = 0;
    for (size_t i = 0; i < source->materials.count; i++) {
        sp_source_material *material = &source->materials.items[i];
        if (self.candidates[i].alpha == material->record.alpha)
            continue;
        material->record.alpha = self.candidates[i].alpha;
        if (material->record.alpha == SP_DISK_ALPHA_OPAQUE)
            continue;
        material->record.alpha_cutoff = material->record.color[3] / 2;
        first_name = count++ ? first_name : material->name;
    }
    if (count == 0)
        return;
    sp_note(build, "cut-out",
            "materials: the alpha of blended '%s'%s is nearly all 0 or 1, so it is drawn as a "
            "cut-out; a rule with \"alpha_mode\": \"blend\" keeps it blended",
            first_name,
            count > 1 ? sp_arena_format(&build->scratch, " (and of %u more)", count - 1) : "");
}
