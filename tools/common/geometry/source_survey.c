/* A two-level BVH over the source's own arrays, and systematic sampling of its triangles. */
#include "tools/common/geometry/source_survey.h"

#include "scenepack/transform.h"
#include "tools/common/geometry/occluder.h"
#include "tools/common/geometry/warps.h"
#include "tools/common/model/world_matrices.h"

/* Of the scene's size: how far along a ray starts, to be beyond the rounding of its origin. */
#define CLEARANCE 0x1p-16f

#define TWIN_GAP 1e-4f /* of the scene's size */
#define MAX_FACES_WEIGHED 32u
#define SOLID_ALPHA 0.95f

static void local_corners(const sp_source_mesh *mesh, size_t triangle, sp_vec3 corners[3])
{
    for (size_t i = 0; i < 3; i++)
        corners[i] = sp_v3_load(mesh->positions + 3 * (size_t)mesh->indices[3 * triangle + i]);
}

void sp_survey_corners(const sp_survey *survey, uint32_t part, uint32_t triangle,
                       sp_vec3 corners[3])
{
    const sp_placed_part *placed = &survey->parts.items[part];
    bool mirrors = sp_transform_determinant(&placed->to_world) < 0;
    sp_vec3 local[3];
    local_corners(&survey->source->meshes.items[placed->mesh], triangle, local);
    for (int i = 0; i < 3; i++)
        corners[i] = sp_transform_point(&placed->to_world, local[mirrors ? 2 - i : i]);
}

/* ---- Placing ---- */

static void place_node(sp_survey *survey, const sp_source_node *node, const sp_matrix *world)
{
    const sp_node_rules *rules = &node->rules;
    for (const sp_source_part *part = node->parts; part < node->parts + node->part_count; part++) {
        if ((part->flags & (SP_DISK_TRAIT_DRAW | SP_DISK_TRAIT_SKY)) != SP_DISK_TRAIT_DRAW)
            continue;
        for (int i = 0; i < 3 && survey->parts.count == 0; i++)
            survey->origin[i] = world->m[i][3];
        float rows[12];
        for (int n = 0; n < 12; n++)
            rows[n] = (float)(world->m[n / 4][n % 4] - (n % 4 == 3 ? survey->origin[n / 4] : 0));
        sp_placed_part placed = {.mesh = part->mesh,
                                 .flags = part->flags,
                                 .moves = rules->dynamic || rules->door || rules->is_switch ||
                                          rules->billboard,
                                 .to_world = sp_transform_load(rows)};
        if (!sp_transform_invert(&placed.to_world, &placed.to_local))
            placed.flags &= ~SP_DISK_TRAIT_SHADOW;
        *SP_PUSH(survey->arena, survey->parts) = placed;
    }
}

static const sp_box *bound_meshes(sp_arena *arena, const sp_source *source)
{
    sp_box *boxes = SP_NEW(arena, sp_box, source->meshes.count);
    for (size_t i = 0; i < source->meshes.count; i++) {
        const sp_source_mesh *mesh = &source->meshes.items[i];
        boxes[i] = sp_box_empty();
        for (size_t v = 0; v < mesh->vertex_count; v++)
            boxes[i] = sp_box_add_point(boxes[i], sp_v3_load(mesh->positions + 3 * v));
    }
    return boxes;
}

/* A pane may be marked as blended and yet have nothing that makes it clear. */
static bool is_see_through(const sp_survey *survey, uint32_t part)
{
    const sp_disk_material *material = sp_survey_material(survey, part);
    if (material->alpha != SP_DISK_ALPHA_BLEND)
        return false;
    const sp_source_mesh *mesh = &survey->source->meshes.items[survey->parts.items[part].mesh];
    bool is_clear =
        material->color[3] < SOLID_ALPHA || material->maps[SP_DISK_MAP_COLOR].texture != SP_NONE;
    for (size_t i = 0; mesh->colors && i < mesh->vertex_count && !is_clear; i++)
        is_clear = mesh->colors[4 * i + 3] < SOLID_ALPHA;
    return is_clear;
}

sp_survey sp_survey_make(sp_arena *arena, const sp_source *source)
{
    sp_survey survey = {.arena = arena,
                        .source = source,
                        .bounds = sp_box_empty(),
                        .mesh_trees = SP_NEW(arena, sp_box_tree, source->meshes.count)};
    const sp_matrix *worlds = sp_source_world_matrices(arena, source);
    for (size_t i = 0; i < source->nodes.count; i++) {
        const sp_source_node *node = &source->nodes.items[i];
        if (node->part_count > 0 && !node->rules.skip && node->rules.lod_level == 0)
            place_node(&survey, node, &worlds[i]);
    }
    const sp_box *boxes = bound_meshes(arena, source);
    sp_box_items solids = {0};
    for (uint32_t i = 0; i < survey.parts.count; i++) {
        const sp_placed_part *part = &survey.parts.items[i];
        if (sp_box_is_empty(boxes[part->mesh]))
            continue;
        sp_box box = sp_transform_box(&part->to_world, boxes[part->mesh]);
        survey.bounds = sp_box_union(survey.bounds, box);
        if ((part->flags & SP_DISK_TRAIT_SHADOW) && !part->moves && !is_see_through(&survey, i))
            *SP_PUSH(arena, solids) = (sp_box_item){box, i};
    }
    survey.size = sp_max(sp_v3_largest(sp_box_extent(survey.bounds)), 0);
    survey.tree = sp_box_tree_make(arena, solids.items, solids.count);
    return survey;
}

/* ---- Points ---- */

static double triangle_weight(const sp_survey *survey, uint32_t part, uint32_t triangle,
                              sp_spread spread)
{
    sp_vec3 corners[3];
    sp_survey_corners(survey, part, triangle, corners);
    float area = sp_v3_length(sp_triangle_cross(corners));
    return spread == SP_SPREAD_BY_AREA ? area : sqrtf(area);
}

/* A wall is often a stretched cube, so each part is measured where it stands. For the further
 * copies of a mesh, some of its faces serve. */
static double part_weight(const sp_survey *survey, uint32_t part, sp_spread spread,
                          bool is_repeated)
{
    uint32_t count = survey->source->meshes.items[survey->parts.items[part].mesh].triangle_count;
    uint32_t stride = is_repeated ? 1 + count / MAX_FACES_WEIGHED : 1;
    double sum = 0;
    for (uint32_t i = 0; i < count; i += stride)
        sum += triangle_weight(survey, part, i, spread);
    return sum * stride;
}

static sp_survey_point point_on(const sp_survey *survey, uint32_t part, uint32_t triangle,
                                sp_random *random)
{
    sp_vec3 corners[3];
    sp_survey_corners(survey, part, triangle, corners);
    float across = sp_random_unit(random);
    sp_vec2 at = sp_on_triangle((sp_vec2){across, sp_random_unit(random)});
    return (sp_survey_point){sp_v3_blend(corners, (float[]){1 - at.x - at.y, at.x, at.y}),
                             sp_v3_normalize(sp_triangle_cross(corners)), part};
}

uint32_t sp_survey_sample(const sp_survey *survey, sp_spread spread, sp_survey_point *points,
                          uint32_t capacity)
{
    const sp_placed_part *parts = survey->parts.items;
    double *weights = SP_NEW(survey->arena, double, survey->parts.count);
    bool *is_met = SP_NEW(survey->arena, bool, survey->source->meshes.count);
    double total = 0;
    for (uint32_t i = 0; i < survey->parts.count; i++) {
        total += weights[i] = part_weight(survey, i, spread, is_met[parts[i].mesh]);
        is_met[parts[i].mesh] = true;
    }
    if (!(total > 0 && total <= DBL_MAX))
        return 0;

    sp_random random = {0};
    uint32_t count = 0;
    double step = total / capacity;
    double ahead = step / 2; /* the weight that is left before the next point */
    for (uint32_t i = 0; i < survey->parts.count; i++) {
        if (ahead >= weights[i]) {
            ahead -= weights[i];
            continue;
        }
        for (uint32_t k = 0; k < survey->source->meshes.items[parts[i].mesh].triangle_count; k++) {
            ahead -= triangle_weight(survey, i, k, spread);
            while (ahead < 0 && count < capacity) {
                points[count++] = point_on(survey, i, k, &random);
                ahead += step;
            }
        }
    }
    return count;
}

/* ---- Rays ---- */

static const sp_box_tree *mesh_tree(const sp_survey *survey, uint32_t index)
{
    const sp_source_mesh *mesh = &survey->source->meshes.items[index];
    sp_box_tree *tree = &survey->mesh_trees[index];
    if (tree->node_count > 0)
        return tree;
    sp_box_item *items = SP_NEW(survey->arena, sp_box_item, mesh->triangle_count);
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        sp_vec3 corners[3];
        local_corners(mesh, i, corners);
        items[i] = (sp_box_item){sp_triangle_box(corners), i};
    }
    *tree = sp_box_tree_make(survey->arena, items, mesh->triangle_count);
    return tree;
}

/* Gives the first triangle within `*reach` and lowers that to it, or gives SP_NONE. */
static uint32_t cast_at_part(const sp_survey *survey, const sp_placed_part *part, sp_vec3 origin,
                             sp_vec3 direction, bool skips_backs, float *reach)
{
    origin = sp_transform_point(&part->to_local, origin);
    direction = sp_transform_vector(&part->to_local, direction);
    sp_box_query query =
        sp_box_sweep(mesh_tree(survey, part->mesh), (sp_box){origin, origin}, direction, *reach);
    uint32_t first = SP_NONE;
    for (uint32_t triangle; sp_box_query_next(&query, &triangle);) {
        sp_vec3 corners[3];
        local_corners(&survey->source->meshes.items[part->mesh], triangle, corners);
        sp_occluder occluder = sp_occluder_make(corners);
        float distance = sp_occluder_distance(&occluder, origin, direction);
        if (distance < query.reach &&
            !(skips_backs && sp_v3_dot(sp_triangle_cross(corners), direction) > 0)) {
            query.reach = *reach = distance;
            first = triangle;
        }
    }
    return first;
}

static sp_survey_hit cast(const sp_survey *survey, sp_vec3 origin, sp_vec3 direction,
                          bool skips_backs)
{
    float clearance = CLEARANCE * (survey->size + sp_v3_largest(sp_v3_abs(origin)) / 8);
    origin = sp_v3_add_scaled(origin, direction, clearance);
    sp_box_query query = sp_box_sweep(&survey->tree, (sp_box){origin, origin}, direction, FLT_MAX);
    sp_survey_hit hit = {.point.part = SP_NONE, .distance = INFINITY};
    uint32_t first = SP_NONE;
    for (uint32_t part; sp_box_query_next(&query, &part);) {
        uint32_t triangle = cast_at_part(survey, &survey->parts.items[part], origin, direction,
                                         skips_backs, &query.reach);
        if (triangle != SP_NONE) {
            hit.point.part = part;
            first = triangle;
        }
    }
    if (first == SP_NONE)
        return hit;
    sp_vec3 corners[3];
    sp_survey_corners(survey, hit.point.part, first, corners);
    hit.point.position = sp_v3_add_scaled(origin, direction, query.reach);
    hit.point.normal = sp_v3_normalize(sp_triangle_cross(corners));
    hit.distance = clearance + query.reach;
    hit.back = sp_v3_dot(hit.point.normal, direction) > 0;
    return hit;
}

sp_survey_hit sp_survey_cast(const sp_survey *survey, sp_vec3 origin, sp_vec3 direction)
{
    return cast(survey, origin, direction, false);
}

bool sp_survey_has_twin(const sp_survey *survey, sp_survey_point point)
{
    float gap = TWIN_GAP * survey->size;
    sp_vec3 behind = sp_v3_add_scaled(point.position, point.normal, -gap);
    return cast(survey, behind, point.normal, true).distance < 2 * gap;
}
