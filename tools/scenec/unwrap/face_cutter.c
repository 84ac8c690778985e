/* Binary space partitioning of each triangle (Fuchs, Kedem and Naylor 1980). Planes of the world's
 * grid come first, until each polygon has one grade and fits a page. The walls' own planes follow,
 * the longest footing first.
 *
 * A cut runs right across its polygon, but only the edges that lie along a footing are marked.
 * Charts grow across the others. */
#include "tools/scenec/unwrap/face_cutter.h"

#include "tools/scenec/unwrap/polygon_mesh.h"

/* In texels along an axis. The diagonal of such a cube still fits a page. */
#define MAX_FACE_TEXELS 2048.0f

/* A polygon that more footings cross is first halved on the grid, which keeps their cuts short. */
#define MAX_CROSSING_FOOTINGS 64u

/* As a share of a polygon's length: a grid cut goes through a point that lies this near to it. */
#define GRID_SLACK (1.0f / 32)

/* Walls that meet at under 30 degrees form no corner. */
#define MIN_MITRE_SINE 0.5f

typedef struct fragment {
    sp_polygon polygon;
    sp_footings footings; /* clipped to it, roughly */
    uint32_t grade;
    bool graded; /* `grade` is final, for it and for any parts of it */
} fragment;

typedef SP_LIST(fragment) fragments;

typedef struct face_cutter {
    const sp_static_scene *scene;
    const sp_sizing_field *field;
    const sp_static_instance *instance;
    sp_polygon_mesh mesh;
    fragments pending, done;
} face_cutter;

/* ---- Footings ---- */

static sp_cut_plane plane_of_footing(const sp_footing *footing)
{
    return (sp_cut_plane){footing->ends[0], footing->normal, footing->slack};
}

/* Whether a wall stands along the line between two points. One that stops at another's cut may
 * overshoot it by that cut's slack, which does not count. */
static bool is_covered(const sp_footings *footings, sp_vec3 from, sp_vec3 to)
{
    sp_vec3 direction = sp_v3_normalize(sp_v3_sub(to, from));
    float length = sp_v3_distance(from, to);
    float margin = 0;
    for (size_t i = 0; i < footings->count; i++)
        margin = sp_max(margin, 2 * footings->items[i].slack);
    margin = sp_min(margin, length / 2);
    for (size_t i = 0; i < footings->count; i++) {
        const sp_footing *footing = &footings->items[i];
        sp_cut_plane plane = plane_of_footing(footing);
        /* A point of a cut was within the slack before it was rounded. */
        float reach = 1.25f * footing->slack;
        if (fabsf(sp_cut_plane_distance(&plane, from)) > reach ||
            fabsf(sp_cut_plane_distance(&plane, to)) > reach)
            continue;
        float a = sp_v3_dot(sp_v3_sub(footing->ends[0], from), direction);
        float b = sp_v3_dot(sp_v3_sub(footing->ends[1], from), direction);
        if (sp_max(a, b) >= margin && sp_min(a, b) <= length - margin)
            return true;
    }
    return false;
}

/* The parts of the footings that lie on one side of a plane, or near it. `side` is 1 or -1. */
static sp_footings clip_footings(sp_arena *arena, const sp_footings *footings,
                                 const sp_cut_plane *plane, float side)
{
    sp_footings kept = {0};
    for (size_t i = 0; i < footings->count; i++) {
        sp_footing footing = footings->items[i];
        float margin = plane->slack + 2 * footing.slack;
        float a = side * sp_cut_plane_distance(plane, footing.ends[0]) + margin;
        float b = side * sp_cut_plane_distance(plane, footing.ends[1]) + margin;
        if (a < 0 && b < 0)
            continue;
        if (a < 0 || b < 0)
            footing.ends[b < 0] = sp_v3_lerp(footing.ends[0], footing.ends[1], a / (a - b));
        *SP_PUSH(arena, kept) = footing;
    }
    return kept;
}

static sp_box_tree index_footings(sp_arena *arena, const sp_footings *footings)
{
    sp_box_item *items = SP_NEW(arena, sp_box_item, footings->count);
    for (uint32_t i = 0; i < footings->count; i++) {
        const sp_footing *footing = &footings->items[i];
        sp_box box =
            sp_box_add_point((sp_box){footing->ends[0], footing->ends[0]}, footing->ends[1]);
        items[i] = (sp_box_item){sp_box_grow(box, 2 * footing->slack + footing->thickness / 2), i};
    }
    return sp_box_tree_make(arena, items, footings->count);
}

/* Where `own` should end instead of at its end number `end`, if `other` meets it there. */
static bool find_mitre(const sp_footing *own, int end, const sp_footing *other, sp_vec3 *point)
{
    sp_vec3 along = sp_v3_normalize(sp_v3_sub(own->ends[1], own->ends[0]));
    sp_cut_plane plane = plane_of_footing(other);
    float sine = sp_v3_dot(along, plane.normal);
    float distance = sp_cut_plane_distance(&plane, own->ends[end]);
    if (other->group != own->group || fabsf(sine) < MIN_MITRE_SINE ||
        fabsf(distance) > other->thickness / 2 + other->slack)
        return false;
    *point = sp_v3_add_scaled(own->ends[end], along, -distance / sine);
    return true;
}

/* A footing is as long as its wall's face. Where two walls meet it therefore stops short of the
 * other's middle, which would leave a gap, or runs past it, which would cut the floor beyond. */
static sp_footings mitre_corners(sp_arena *arena, const sp_footings *footings,
                                 const sp_box_tree *tree)
{
    sp_footings mitred = {SP_NEW(arena, sp_footing, footings->count), footings->count,
                          footings->count};
    for (size_t i = 0; i < footings->count; i++) {
        const sp_footing *own = &footings->items[i];
        sp_footing *made = &mitred.items[i];
        *made = *own;
        for (int end = 0; end < 2; end++) {
            sp_box box = sp_box_grow((sp_box){own->ends[end], own->ends[end]}, own->thickness / 2);
            sp_box_query query = sp_box_overlap(tree, box);
            uint32_t id;
            while (sp_box_query_next(&query, &id) &&
                   !find_mitre(own, end, &footings->items[id], &made->ends[end]))
                continue;
        }
    }
    return mitred;
}

/* ---- Choosing planes ---- */

static float density_of_grade(const sp_sizing_field *field, const sp_disk_traits *traits,
                              uint32_t grade)
{
    return field->uniform_density * field->scales[grade] * traits->lightmap_scale;
}

/* Whether the part of a triangle within `box` must be cut on the grid. */
static bool is_too_large(const sp_sizing_field *field, const sp_disk_traits *traits,
                         const sp_vec3 corners[3], sp_box box, uint32_t grade)
{
    float texels = sp_v3_largest(sp_box_extent(box)) * density_of_grade(field, traits, grade);
    return texels > MAX_FACE_TEXELS || sp_sizing_varies(field, corners, box, grade);
}

/* False if the polygon is too small to be cut on the grid, for floats or for its footings. */
static bool choose_grid_plane(const face_cutter *cutter, const fragment *part, sp_cut_plane *plane)
{
    sp_box box = sp_polygon_bounds(&cutter->mesh, &part->polygon);
    sp_grid_plane grid = sp_grid_plane_of(box);
    sp_vec3 normal =
        sp_v3((float)(grid.axis == 0), (float)(grid.axis == 1), (float)(grid.axis == 2));
    float min_slack = sp_rounding_near(box);
    for (size_t i = 0; i < part->footings.count; i++)
        min_slack = sp_max(min_slack, part->footings.items[i].slack);
    *plane = (sp_cut_plane){sp_v3_scale(normal, grid.offset), normal,
                            sp_max(GRID_SLACK * sp_v3_largest(sp_box_extent(box)), min_slack)};
    sp_vec3 chord[2];
    return sp_polygon_straddles(&cutter->mesh, &part->polygon, plane, chord);
}

static bool choose_footing_plane(const face_cutter *cutter, const fragment *part,
                                 sp_cut_plane *plane)
{
    float longest = 0;
    uint32_t crossing_count = 0;
    for (size_t i = 0; i < part->footings.count; i++) {
        const sp_footing *footing = &part->footings.items[i];
        sp_cut_plane wall = plane_of_footing(footing);
        sp_vec3 chord[2];
        if (!sp_polygon_straddles(&cutter->mesh, &part->polygon, &wall, chord))
            continue;
        sp_cut_plane grid;
        if (++crossing_count == MAX_CROSSING_FOOTINGS && choose_grid_plane(cutter, part, &grid)) {
            *plane = grid;
            return true;
        }
        float length = sp_v3_distance(footing->ends[0], footing->ends[1]);
        if (length > longest && is_covered(&part->footings, chord[0], chord[1])) {
            longest = length;
            *plane = wall;
        }
    }
    return longest > 0;
}

static bool choose_plane(const face_cutter *cutter, fragment *part, sp_cut_plane *plane)
{
    uint32_t triangle = part->polygon.triangle;
    const sp_disk_traits *traits =
        sp_static_traits(cutter->scene, cutter->instance->mesh, triangle);
    if (!sp_wants_lightmap(traits))
        return false;
    if (!part->graded) {
        sp_vec3 corners[3];
        sp_static_corners(cutter->instance, triangle, corners);
        sp_box box = sp_polygon_bounds(&cutter->mesh, &part->polygon);
        part->grade = sp_sizing_grade(cutter->field, box, part->grade);
        if (is_too_large(cutter->field, traits, corners, box, part->grade) &&
            choose_grid_plane(cutter, part, plane))
            return true;
        part->graded = true;
    }
    return choose_footing_plane(cutter, part, plane);
}

/* ---- Cutting ---- */

static void cut_triangle(face_cutter *cutter, fragment whole)
{
    sp_arena *scratch = cutter->mesh.scratch;
    *SP_PUSH(scratch, cutter->pending) = whole;
    while (cutter->pending.count > 0) {
        fragment part = cutter->pending.items[--cutter->pending.count];
        sp_polygon_update(&cutter->mesh, &part.polygon);
        sp_cut_plane plane = {0};
        if (!choose_plane(cutter, &part, &plane)) {
            *SP_PUSH(scratch, cutter->done) = part;
            continue;
        }
        sp_polygon halves[2];
        sp_polygon_cut(&cutter->mesh, &part.polygon, &plane, halves);
        for (int i = 0; i < 2; i++) {
            fragment half = {halves[i], clip_footings(scratch, &part.footings, &plane, i ? 1 : -1),
                             part.grade, part.graded};
            *SP_PUSH(scratch, cutter->pending) = half;
        }
    }
}

static void emit_fragment(face_cutter *cutter, fragment *part)
{
    sp_polygon_mesh *mesh = &cutter->mesh;
    sp_polygon_update(mesh, &part->polygon);
    bool *at_footing = SP_NEW(mesh->scratch, bool, part->polygon.count);
    for (uint32_t i = 0; i < part->polygon.count && part->footings.count > 0; i++)
        at_footing[i] = is_covered(&part->footings, sp_polygon_point(mesh, &part->polygon, i),
                                   sp_polygon_point(mesh, &part->polygon, i + 1));
    sp_polygon_emit(mesh, &part->polygon, at_footing, cutter->field->scales[part->grade]);
}

sp_welded_mesh sp_cut_instance(sp_arena *arena, sp_arena *scratch, const sp_static_scene *scene,
                               const sp_sizing_field *field, const sp_static_instance *instance,
                               const sp_footings *footings)
{
    face_cutter cutter = {.scene = scene,
                          .field = field,
                          .instance = instance,
                          .mesh = sp_polygon_mesh_make(scratch, instance)};
    sp_box_tree tree = index_footings(scratch, footings);
    sp_footings mitred = mitre_corners(scratch, footings, &tree);
    tree = index_footings(scratch, &mitred);
    for (uint32_t i = 0; i < instance->mesh->geometry.triangle_count; i++) {
        fragment whole = {.polygon = sp_polygon_of(&cutter.mesh, i),
                          .grade = i > 0 ? cutter.done.items[cutter.done.count - 1].grade : 0};
        sp_box_query query = sp_box_overlap(&tree, sp_polygon_bounds(&cutter.mesh, &whole.polygon));
        for (uint32_t id; sp_box_query_next(&query, &id);) {
            if (mitred.items[id].group == instance->mesh->groups.of_triangle[i])
                *SP_PUSH(scratch, whole.footings) = mitred.items[id];
        }
        cut_triangle(&cutter, whole);
    }
    for (size_t i = 0; i < cutter.done.count; i++)
        emit_fragment(&cutter, &cutter.done.items[i]);
    return sp_polygon_mesh_finish(&cutter.mesh, arena);
}

bool sp_needs_grid_cuts(const sp_static_scene *scene, const sp_sizing_field *field,
                        const sp_static_instance *instance)
{
    uint32_t finest = sp_sizing_grade(field, instance->bounds, 0);
    for (uint32_t i = 0; i < instance->mesh->geometry.triangle_count; i++) {
        const sp_disk_traits *traits = sp_static_traits(scene, instance->mesh, i);
        sp_vec3 corners[3];
        sp_static_corners(instance, i, corners);
        sp_box box = sp_triangle_box(corners);
        if (sp_wants_lightmap(traits) && (sp_sizing_grade(field, box, finest) > finest ||
                                          is_too_large(field, traits, corners, box, finest)))
            return true;
    }
    return false;
}
