/* Only glTF says whether a colour map's alpha is opacity, and whether a face has a back. Artists'
 * programs draw both sides, and many exporters name a leaf's image as its colour map alone.
 *
 * Alpha may as well be a mask for gloss or team colour, so the shape decides. A card is a sheet
 * that is larger than its picture: much of it is *rim*, and along the rim its alpha is mostly
 * clear. An edge is on the rim if no face lies across it, or if the one that does folds flat on to
 * its own, as where a sheet has been doubled to give it a back. */
#include "tools/scenec/import/cards.h"

#include "tools/common/base/os.h"
#include "tools/common/geometry/corners.h"
#include "tools/common/model/map_texel.h"
#include "tools/common/model/raster.h"
#include "tools/scenec/import/winding.h"

#define FOLD_COSINE -0.99f

/* Shares of a material's edges. A grid of 4 by 4 quads has a sixth of them on its rim. */
#define MIN_RIM_SHARE 0.15

/* Shares of the samples along the rim, and of those halfway in from it. */
#define MIN_CLEAR_SHARE 0.5
#define MIN_SOLID_SHARE 0.02

#define SAMPLES_PER_EDGE 8

/* Of the way to the far corner, so that the other side of a wrapped image cannot show. */
#define RIM_INSET 0.02f

typedef enum edge_kind { EDGE_INNER, EDGE_OPEN, EDGE_FOLDED, EDGE_KIND_COUNT } edge_kind;

typedef struct surveyed_mesh {
    const sp_source_mesh *mesh;
    uint8_t *edges; /* an edge_kind for each corner */
} surveyed_mesh;

/* Of one material. */
typedef struct survey {
    SP_LIST(surveyed_mesh) meshes;
    double edge_counts[EDGE_KIND_COUNT];
    uint32_t next; /* the next candidate with the same colour map, or SP_NONE */
} survey;

/* ---- Rims ---- */

static sp_vec3 triangle_normal(const sp_source_mesh *mesh, size_t triangle)
{
    sp_vec3 corners[3];
    for (size_t k = 0; k < 3; k++)
        corners[k] = sp_v3_load(mesh->positions + 3 * (size_t)mesh->indices[3 * triangle + k]);
    return sp_v3_normalize(sp_triangle_cross(corners));
}

static void classify_edges(sp_arena *scratch, const sp_source_mesh *mesh, uint8_t *kinds)
{
    sp_winding winding = sp_winding_make(scratch, mesh);
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
        const sp_wound_edge *edge = sp_edge_at(&winding, i);
        uint32_t first = edge->first_corner;
        kinds[i] = edge->face_count == 1 ? EDGE_OPEN : EDGE_INNER;
        if (edge->face_count == 2 && first != i &&
            sp_v3_dot(triangle_normal(mesh, i / 3), triangle_normal(mesh, first / 3)) < FOLD_COSINE)
            kinds[i] = kinds[first] = EDGE_FOLDED;
    }
}

static void add_mesh(sp_arena *scratch, const sp_source_mesh *mesh, survey *of)
{
    uint8_t *edges = SP_NEW(scratch, uint8_t, (size_t)3 * mesh->triangle_count);
    *SP_PUSH(scratch, of->meshes) = (surveyed_mesh){mesh, edges};
    sp_arena_mark mark = sp_arena_save(scratch);
    classify_edges(scratch, mesh, edges);
    sp_arena_rewind(scratch, mark);
    for (size_t i = 0; i < (size_t)3 * mesh->triangle_count; i++)
        of->edge_counts[edges[i]]++;
}

static bool is_made_of_cards(const survey *of)
{
    double rim = of->edge_counts[EDGE_OPEN] + of->edge_counts[EDGE_FOLDED];
    return rim > MIN_RIM_SHARE * (rim + of->edge_counts[EDGE_INNER]);
}

/* ---- Alpha ---- */

/* How many samples are solid, on a line that lies `inset` of the way in from an edge. */
static int count_solid(const sp_disk_map *map, const sp_image *image, const sp_source_mesh *mesh,
                       uint32_t edge, float inset)
{
    const uint32_t corners[3] = {mesh->indices[edge], mesh->indices[sp_corner_turn(edge, 1)],
                                 mesh->indices[sp_corner_turn(edge, 2)]};
    int count = 0;
    for (int i = 0; i < SAMPLES_PER_EDGE; i++) {
        float along = ((float)i + 0.5f) / SAMPLES_PER_EDGE;
        const float weights[3] = {(1 - inset) * (1 - along), (1 - inset) * along, inset};
        sp_map_texel texel = sp_map_texel_at(map, image, mesh, corners, weights);
        count += sp_alpha_at(image, texel.x, texel.y) > UINT8_MAX / 2;
    }
    return count;
}

static bool outlines_cards(const sp_disk_map *map, const sp_image *image, const survey *of)
{
    double total = 0;
    double solid_on_rim = 0;
    double solid_within = 0;
    for (size_t m = 0; m < of->meshes.count; m++) {
        const surveyed_mesh *each = &of->meshes.items[m];
        for (uint32_t i = 0; i < 3 * each->mesh->triangle_count; i++) {
            if (each->edges[i] == EDGE_INNER)
                continue;
            total += SAMPLES_PER_EDGE;
            solid_on_rim += count_solid(map, image, each->mesh, i, RIM_INSET);
            solid_within += count_solid(map, image, each->mesh, i, 0.5f);
        }
    }
    return solid_on_rim <= (1 - MIN_CLEAR_SHARE) * total && solid_within >= MIN_SOLID_SHARE * total;
}

/* A gloss mask is mostly grey, and an outline hardly at all. */
static bool is_mostly_binary(const sp_image *image)
{
    const uint32_t noise = 16; /* in 255ths */
    size_t count = (size_t)image->width * image->height;
    size_t grey_count = 0;
    for (size_t i = 0; i < count; i++)
        grey_count +=
            image->pixels[4 * i + 3] > noise && image->pixels[4 * i + 3] < UINT8_MAX - noise;
    return grey_count < count / 4;
}

static bool may_have_alpha(const sp_source *scene, const sp_disk_material *material)
{
    uint32_t texture = material->maps[SP_DISK_MAP_COLOR].texture;
    sp_raster header;
    return texture != SP_NONE &&
           !sp_raster_decode(NULL, scene->textures.items[texture].file, SP_RASTER_SIZE, &header) &&
           !header.lacks_alpha;
}

/* Decodes a texture once, for the list of candidates that begins at `first`. */
static void test_candidates(sp_importer *importer, const survey *surveys, uint32_t first,
                            const sp_source_texture *texture, sp_names *found)
{
    sp_build *build = importer->build;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_image image;
    if (!sp_image_decode_texture(&build->scratch, texture, &image) && is_mostly_binary(&image)) {
        for (uint32_t i = first; i != SP_NONE; i = surveys[i].next) {
            sp_source_material *material = &importer->scene.materials.items[i];
            if (outlines_cards(&material->record.maps[SP_DISK_MAP_COLOR], &image, &surveys[i])) {
                material->record.alpha = SP_DISK_ALPHA_MASK;
                *SP_PUSH(&build->arena, *found) = material->name;
            }
        }
    }
    sp_arena_rewind(&build->scratch, mark);
}

static void find_cut_outs(sp_importer *importer, survey *surveys)
{
    sp_build *build = importer->build;
    const sp_source *scene = &importer->scene;
    uint32_t *firsts = SP_NEW(&build->scratch, uint32_t, scene->textures.count);
    for (size_t i = 0; i < scene->textures.count; i++)
        firsts[i] = SP_NONE;
    for (uint32_t i = 0; i < scene->materials.count; i++) {
        const sp_disk_material *material = &scene->materials.items[i].record;
        if (material->alpha == SP_DISK_ALPHA_OPAQUE && is_made_of_cards(&surveys[i])) {
            surveys[i].next = firsts[material->maps[SP_DISK_MAP_COLOR].texture];
            firsts[material->maps[SP_DISK_MAP_COLOR].texture] = i;
        }
    }
    sp_names found = {0};
    for (size_t i = 0; i < scene->textures.count; i++)
        if (firsts[i] != SP_NONE)
            test_candidates(importer, surveys, firsts[i], &scene->textures.items[i], &found);
    if (found.count > 0)
        sp_note(
            build, "cut-out",
            "materials: the colour map of '%s'%s is clear round the edges of its faces, so it is "
            "drawn as a cut-out; a rule with \"alpha_mode\": \"opaque\" keeps it solid",
            found.items[0],
            found.count > 1 ? sp_arena_format(&build->arena, " (and of %zu more)", found.count - 1)
                            : "");
}

void sp_find_cards(sp_importer *importer)
{
    sp_arena *scratch = &importer->build->scratch;
    sp_source *scene = &importer->scene;
    sp_arena_mark mark = sp_arena_save(scratch);
    survey *surveys = SP_NEW(scratch, survey, scene->materials.count);
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const sp_source_mesh *mesh = &scene->meshes.items[i];
        const sp_disk_material *material = &scene->materials.items[mesh->material].record;
        if (material->alpha == SP_DISK_ALPHA_MASK ||
            (material->alpha == SP_DISK_ALPHA_OPAQUE && may_have_alpha(scene, material)))
            add_mesh(scratch, mesh, &surveys[mesh->material]);
    }
    find_cut_outs(importer, surveys);
    for (size_t i = 0; i < scene->materials.count; i++) {
        sp_disk_material *material = &scene->materials.items[i].record;
        const double *counts = surveys[i].edge_counts;
        if (material->alpha == SP_DISK_ALPHA_MASK && counts[EDGE_OPEN] > counts[EDGE_FOLDED])
            material->flags |= SP_DISK_MATERIAL_TWO_SIDED;
    }
    sp_arena_rewind(scratch, mark);
}
