/* What one eye may see: its rows of the PVS, its flow through the portals, and its depth buffer.
 * Whenever a method cannot vouch for an answer, it is left out and hides nothing. */
#include "runtime/core/base/argument_checks.h"
#include "runtime/core/base/polygon.h"
#include "runtime/core/base/top_k.h"
#include "runtime/core/scene/state.h"
#include "runtime/core/terrain/terrain.h"
#include "runtime/core/vis/portal_flow.h"

/* An occluder is drawn only if its box covers this many pixels for each of its triangles. */
#define SIGHT_PIXELS_PER_TRIANGLE 4.0f

/* A view draws the largest on screen, until it reaches either of these. */
#define SIGHT_OCCLUDERS 128u
#define SIGHT_OCCLUDER_TRIANGLES 640u

/* In slope: keeps a frustum's edge inside its window despite rounding. */
#define SIGHT_WINDOW_MARGIN 1e-4f

/* Byte offsets into a sight's memory. */
typedef struct sight_layout {
    size_t pvs, portal_items, flow, occlusion, size;
} sight_layout;

static size_t sight_aligned(size_t size)
{
    return (size + 15) / 16 * 16;
}

static bool has_occluders(const sp_pack *pack)
{
    return SP_COUNT(pack, OCCLUDERS) > 0 || SP_COUNT(pack, TERRAIN) > 0;
}

static sight_layout layout_of_sight(const sp_pack *pack)
{
    uint32_t item_count = sp_pack_item_count(pack);
    size_t item_size = sp_bit_words(item_count) * sizeof(uint64_t);
    size_t zone_size = sp_bit_words(sp_vis_cell_count(pack)) * sizeof(uint64_t);
    sight_layout layout = {.pvs = sight_aligned(sizeof(sp_sight))};
    layout.portal_items = layout.pvs + item_size + zone_size;
    layout.flow = sight_aligned(layout.portal_items + item_size);
    layout.occlusion = sight_aligned(layout.flow + sp_portal_flow_size(pack));
    layout.size = layout.occlusion + (has_occluders(pack) ? sizeof(sp_occlusion) : 0);
    return layout;
}

size_t sp_sight_size(const sp_pack *pack)
{
    return layout_of_sight(pack).size;
}

static sp_status check_sight_memory(const sp_pack *pack, const void *memory, size_t size)
{
    return sp_memory_suits(memory, size, sp_sight_size(pack)) ? SP_OK : SP_ERR_ARGUMENT;
}

/* ---- The PVS ---- */

static void look_up_pvs(sp_sight *sight, const sp_cell_set *set, uint64_t *bits)
{
    const sp_pack *pack = sight->pack;
    uint64_t bit_count = (uint64_t)sight->item_count + sight->grid->zone_count;
    memset(bits, 0, sp_bit_words((size_t)bit_count) * sizeof *bits);
    for (uint32_t i = 0; i < set->count; i++) {
        sp_vis_cell cell = sp_vis_cell_load(pack, set->cells[i]);
        if (!sp_pvs_decode(pack, cell.rows, bits, bit_count))
            return;
    }
    sight->pvs = bits;
}

static bool cell_is_in_pvs(const void *context, uint32_t cell)
{
    const sp_sight *sight = context;
    uint32_t zone = sp_vis_cell_load(sight->pack, cell).zone;
    return zone >= sight->grid->zone_count ||
           sp_bit_test(sight->pvs, (size_t)sight->item_count + zone);
}

/* ---- Portals ---- */

/* The directions of a picture's corners, one unit deep. */
static sp_polygon view_corners(const sp_view *view)
{
    sp_vec3 right = sp_v3_cross(view->forward, view->up);
    sp_polygon polygon = {.count = 4};
    for (uint32_t i = 0; i < 4; i++) {
        float x = i == 1 || i == 2 ? view->right : view->left;
        float y = i < 2 ? view->bottom : view->top;
        polygon.corners[i] =
            sp_v3_add_scaled(sp_v3_add_scaled(view->forward, right, x), view->up, y);
    }
    return polygon;
}

/* A window round the part of a view that falls on one face. */
static sp_window window_of_view(const sp_view *view, uint32_t face)
{
    sp_polygon polygon = view_corners(view);
    int axis = (int)(face / 2);
    for (uint32_t i = 0; i < polygon.count; i++) {
        sp_vec3 corner = polygon.corners[i];
        float depth = sp_v3_axis(corner, axis);
        polygon.corners[i] = sp_v3(sp_v3_axis(corner, (axis + 1) % 3),
                                   sp_v3_axis(corner, (axis + 2) % 3), face % 2 ? depth : -depth);
    }
    static const sp_vec3 normals[4] = {{1, 0, 1}, {-1, 0, 1}, {0, 1, 1}, {0, -1, 1}};
    for (int i = 0; i < 4; i++)
        sp_polygon_clip(&polygon, (sp_plane){normals[i], 0});

    sp_box slopes = sp_box_empty();
    for (uint32_t i = 0; i < polygon.count; i++)
        slopes =
            sp_box_add_point(slopes, sp_v3_scale(polygon.corners[i], 1 / polygon.corners[i].z));
    slopes = sp_box_grow(slopes, SIGHT_WINDOW_MARGIN);
    return (sp_window){{-slopes.low.x, -slopes.low.y, slopes.high.x, slopes.high.y}};
}

/* `view` is NULL for all directions. */
static void follow_all_portals(sp_sight *sight, sp_portal_flow *flow, const sp_view *view,
                               const sp_cell_set *set, uint64_t *items)
{
    memset(items, 0, sp_bit_words(sight->item_count) * sizeof *items);
    flow->items = items;
    flow->item_count = sight->item_count;
    for (uint32_t face = 0; face < SP_FACE_COUNT; face++) {
        sp_window window = view ? window_of_view(view, face) : sp_window_full();
        if (!sp_portal_flow_run(flow, face, window, set->cells, set->count))
            return;
    }
    sight->portal_items = items;
    sight->flow = flow;
}

/* An eye that sees no lattice point is in a passage that the cells know nothing of. The wide form's
 * lattice was never coarse enough for a camera to fit there, and it takes the cells all round. */
static bool locate_eye(const sp_pack *pack, const sp_state *state, const sp_disk_vis_grid *grid,
                       sp_vec3 eye, sp_cell_set *set)
{
    return sp_cells_locate(pack, state, grid, eye, set) &&
           !(set->is_guess && sp_vis_is_packed(pack));
}

/* A wall that is nearer than the near plane is not drawn, so the cells at its corners and its
 * middle count too. */
static bool locate_camera(const sp_pack *pack, const sp_state *state, const sp_disk_vis_grid *grid,
                          sp_vec3 eye, const sp_view *view, sp_cell_set *set)
{
    bool known = locate_eye(pack, state, grid, eye, set);
    sp_polygon picture = view ? view_corners(view) : (sp_polygon){.count = 0};
    if (view)
        picture.corners[picture.count++] = view->forward;
    for (uint32_t i = 0; i < picture.count && known; i++)
        known = sp_cells_locate(
            pack, state, grid, sp_v3_add_scaled(eye, picture.corners[i], view->near_distance), set);
    return known;
}

/* ---- Occluders ---- */

typedef struct occluder_pick {
    float pixels_per_triangle;
    uint32_t index;
} occluder_pick;

static bool is_better_pick(const void *left, const void *right)
{
    const occluder_pick *a = left;
    const occluder_pick *b = right;
    return a->pixels_per_triangle > b->pixels_per_triangle;
}

/* Returns the number of triangles in it. */
static uint32_t draw_occluder(const sp_pack *pack, const sp_disk_occluder *occluder,
                              sp_occlusion *occlusion)
{
    const sp_disk_instance *instance = SP_AT(pack, INSTANCES, occluder->instance);
    const sp_disk_cluster *cluster = SP_AT(pack, CLUSTERS, occluder->cluster);
    const sp_disk_traits *traits = cluster ? SP_AT(pack, TRAITS, cluster->traits) : NULL;
    if (!instance || !traits || cluster->triangle_count > SP_DISK_MAX_CLUSTER_TRIANGLES)
        return 0;

    sp_transform transform = sp_transform_load(instance->transform);
    bool mirrored = instance->flags & SP_DISK_INSTANCE_MIRRORED;
    for (uint32_t i = 0; i < cluster->triangle_count; i++) {
        sp_vec3 local[3];
        if (!sp_pack_triangle_corners(pack, cluster->first_triangle + i, local))
            break;
        sp_vec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[mirrored ? 2 - k : k] =
                occluder->instance == 0 ? local[k] : sp_transform_point(&transform, local[k]);
        sp_occlusion_draw(occlusion, corners, traits->flags & SP_DISK_TRAIT_TWO_SIDED);
    }
    return cluster->triangle_count;
}

static void draw_occluders(sp_sight *sight, const sp_view *view, sp_occlusion *occlusion)
{
    const sp_pack *pack = sight->pack;
    sp_occlusion_begin(occlusion, view);
    occluder_pick picks[SIGHT_OCCLUDERS];
    sp_top_k best = {picks, sizeof *picks, is_better_pick, SIGHT_OCCLUDERS, 0};
    for (uint32_t i = 0; i < SP_COUNT(pack, OCCLUDERS); i++) {
        const sp_disk_occluder *occluder = &SP_ARRAY(pack, OCCLUDERS)[i];
        if (sp_sight_hides_item(sight, occluder->item))
            continue;
        float area = sp_occlusion_area(occlusion, sp_box_load(&occluder->bounds));
        occluder_pick pick = {area / (float)occluder->triangle_count, i};
        if (pick.pixels_per_triangle >= SIGHT_PIXELS_PER_TRIANGLE)
            sp_top_k_offer(&best, &pick);
    }
    uint32_t count = sp_top_k_sort(&best);
    for (uint32_t i = 0, drawn = 0; i < count && drawn < SIGHT_OCCLUDER_TRIANGLES; i++)
        drawn += draw_occluder(pack, &SP_ARRAY(pack, OCCLUDERS)[picks[i].index], occlusion);
    sp_terrain_occlude(pack, occlusion);
    sp_occlusion_finish(occlusion);
    sight->occlusion = occlusion->is_empty ? NULL : occlusion;
}

/* ---- Making a sight ---- */

static sp_status make_sight(const sp_pack *pack, const sp_state *state, sp_vec3 eye,
                            const sp_view *view, uint32_t methods, void *memory, size_t size,
                            sp_sight **result)
{
    *result = NULL;
    sp_status status = sp_v3_finite(eye) ? check_sight_memory(pack, memory, size) : SP_ERR_ARGUMENT;
    if (status == SP_OK)
        status = sp_state_check(pack, state);
    if (status != SP_OK)
        return status;
    sight_layout layout = layout_of_sight(pack);
    char *bytes = memory;
    sp_sight *sight = *result = memory;
    *sight = (sp_sight){.pack = pack, .item_count = sp_pack_item_count(pack)};

    const sp_disk_vis_grid *grid = sight->grid = sp_vis_grid(pack);
    sp_cell_set set = {.count = 0};
    if (grid && (methods & (SP_CULL_PVS | SP_CULL_PORTALS)) &&
        locate_camera(pack, state, grid, eye, view, &set)) {
        if (methods & SP_CULL_PVS)
            look_up_pvs(sight, &set, (uint64_t *)(bytes + layout.pvs));
        if ((methods & SP_CULL_PORTALS) || !sight->pvs) {
            sp_vec3 source = sp_vis_to_steps(grid, (sp_box){eye, eye}).low;
            sp_portal_flow *flow = sp_portal_flow_init(pack, grid, source, bytes + layout.flow);
            flow->state = state;
            flow->open_doors = !(methods & SP_CULL_PORTALS); /* standing in for the PVS */
            follow_all_portals(sight, flow, view, &set, (uint64_t *)(bytes + layout.portal_items));
        }
    }
    if (view && (methods & SP_CULL_OCCLUSION) && has_occluders(pack))
        draw_occluders(sight, view, (sp_occlusion *)(bytes + layout.occlusion));
    return SP_OK;
}

sp_status sp_sight_from_view(const sp_pack *pack, const sp_state *state, const sp_view *view,
                             uint32_t methods, void *memory, size_t size, sp_sight **sight)
{
    bool is_perspective = !view->orthographic && view->left < view->right &&
                          view->bottom < view->top && sp_v3_finite(view->forward) &&
                          sp_v3_finite(view->up);
    return make_sight(pack, state, view->eye, view, is_perspective ? methods : 0, memory, size,
                      sight);
}

sp_status sp_sight_from_point(const sp_pack *pack, const sp_state *state, sp_vec3 eye,
                              uint32_t methods, void *memory, size_t size, sp_sight **sight)
{
    return make_sight(pack, state, eye, NULL, methods, memory, size, sight);
}

/* ---- Questions ---- */

uint32_t sp_sight_hides_box(const sp_sight *sight, sp_box box)
{
    if (sp_box_is_empty(box))
        return 0;
    if (sight->pvs || sight->flow) {
        const sp_disk_vis_grid *grid = sight->grid;
        sp_box steps = sp_vis_to_steps(grid, box);
        if (sight->pvs && !sp_cells_any(sight->pack, grid, steps, cell_is_in_pvs, sight))
            return SP_CULL_PVS;
        if (sight->flow && !sp_portal_flow_sees_box(sight->flow, steps))
            return SP_CULL_PORTALS;
    }
    return sight->occlusion && sp_occlusion_hides(sight->occlusion, box) ? SP_CULL_OCCLUSION : 0;
}

bool sp_sight_sees_box(const sp_sight *sight, sp_box box)
{
    return sp_sight_hides_box(sight, box) == 0;
}

bool sp_sight_sees_cluster(const sp_sight *sight, uint32_t instance, uint32_t cluster)
{
    const sp_pack *pack = sight->pack;
    const sp_disk_instance *placed = SP_AT(pack, INSTANCES, instance);
    const sp_disk_mesh *mesh = placed ? SP_AT(pack, MESHES, placed->mesh) : NULL;
    const sp_disk_cluster *record = SP_AT(pack, CLUSTERS, cluster);
    if (!mesh || !record || !sp_instance_is_still(placed))
        return true;
    return !sp_sight_hides_item(sight, sp_item_of_cluster(placed, instance, mesh, cluster, record));
}

bool sp_sight_reached_cell(const sp_sight *sight, uint32_t cell)
{
    return sight->flow && sp_portal_flow_reached(sight->flow, cell);
}

sp_status sp_can_see(const sp_pack *pack, const sp_state *state, sp_vec3 eye, sp_box box,
                     void *scratch, size_t scratch_size, bool *seen)
{
    *seen = true;
    if (!sp_v3_finite(eye) || sp_box_is_empty(box))
        return SP_ERR_ARGUMENT;
    sp_status status = check_sight_memory(pack, scratch, scratch_size);
    if (status == SP_OK)
        status = sp_state_check(pack, state);
    const sp_disk_vis_grid *grid = sp_vis_grid(pack);
    sp_cell_set set = {.count = 0};
    if (status != SP_OK || !grid || !locate_eye(pack, state, grid, eye, &set))
        return status;

    sp_box target = sp_vis_to_steps(grid, box);
    sp_portal_flow *flow =
        sp_portal_flow_init(pack, grid, sp_vis_to_steps(grid, (sp_box){eye, eye}).low, scratch);
    flow->state = state;
    *seen = !sp_portal_flow_toward(flow, target, &set) || sp_portal_flow_sees_box(flow, target);
    return SP_OK;
}
