/* Draws a pack's structures as lines. A level has too many boxes to show at once, so each overlay
 * keeps to the cells that the eye can see, or to the nodes and probes near it. */
#include "tools/sceneview/overlay.h"

#include "runtime/core/base/vec.h"

enum {
    MAX_VERTICES = 600000, /* a list stops growing about here */
    RING_SIDES = 24,
    BALL_DIVISIONS = 3 /* of each edge of the cube that a probe's ball is blown up from */
};

#define HIDDEN_OPACITY 0.06f
/* A tree's node is opened while the eye is nearer to it than this share of its size. */
#define OPENING_DISTANCE 0.6f
#define PROBE_RANGE 7.0f   /* in spacings of its lattice */
#define PROBE_RADIUS 0.05f /* likewise */
#define BALL_ALBEDO 0.3f
#define PICK_MARK 0.015f /* half the width of the cross, as a share of its distance */

static const sp_color marker_color = {1.0f, 0.55f, 0.1f, 1};

static sp_color color_of(uint32_t number)
{
    static const sp_color colors[] = {
        {1.0f, 0.15f, 0.1f, 0.9f}, {1.0f, 0.7f, 0.05f, 0.9f}, {0.2f, 0.9f, 0.1f, 0.9f},
        {0.05f, 0.8f, 0.9f, 0.9f}, {0.15f, 0.3f, 1.0f, 0.9f}, {0.8f, 0.2f, 1.0f, 0.9f},
        {0.9f, 0.9f, 0.9f, 0.9f},
    };
    return colors[number % SP_LENGTH(colors)];
}

static bool has_room(const sp_debug_list *list)
{
    return list->vertices.count < MAX_VERTICES;
}

/* ---- Cells and portals ---- */

static void add_portals(sp_debug_list *lines, const sp_pack *pack, const sp_sight *sight,
                        const sp_cell *cell)
{
    sp_portal portal;
    for (uint32_t i = 0; i < cell->portal_count && has_room(lines) &&
                         sp_portal_get(pack, cell->first_portal + i, &portal) == SP_OK;
         i++) {
        if (portal.door != SP_NONE)
            sp_debug_box(lines, portal.bounds, color_of(0));
        else if (sp_sight_reached_cell(sight, portal.cell))
            sp_debug_box(lines, portal.bounds, color_of(3));
    }
}

static void add_cells(sp_debug_list *lines, const sp_loaded_pack *pack, const sp_view *view,
                      bool portals)
{
    size_t size = sp_sight_size(pack->pack);
    sp_sight *sight;
    if (sp_sight_from_view(pack->pack, pack->state, view, SP_CULL_PORTALS,
                           sp_arena_alloc(lines->arena, size, 1), size, &sight) != SP_OK)
        return;
    sp_cell cell;
    for (uint32_t i = 0; has_room(lines) && sp_cell_get(pack->pack, i, &cell) == SP_OK; i++) {
        if (!sp_sight_reached_cell(sight, i))
            continue;
        if (portals)
            add_portals(lines, pack->pack, sight, &cell);
        else
            sp_debug_box(lines, cell.bounds, color_of(cell.zone));
    }
}

/* ---- Trees ---- */

typedef struct visit {
    uint32_t node, depth;
} visit;
typedef SP_LIST(visit) visits;

/* Draws a node in the colour of its depth, and returns whether its children should be too. */
static bool add_node(sp_debug_list *lines, sp_box box, uint32_t depth, sp_vec3 eye)
{
    sp_debug_box(lines, box, color_of(depth));
    return depth == 0 ||
           sp_box_distance(box, eye) < OPENING_DISTANCE * sp_v3_largest(sp_box_extent(box));
}

static void add_octree(sp_debug_list *lines, const sp_pack *pack, sp_vec3 eye)
{
    visits queue = {0};
    *SP_PUSH(lines->arena, queue) = (visit){0, 0};
    for (size_t next = 0; next < queue.count && next < MAX_VERTICES; next++) {
        visit at = queue.items[next];
        sp_octree_node node;
        if (!has_room(lines) || sp_octree_node_get(pack, at.node, &node) != SP_OK ||
            !add_node(lines, node.bounds, at.depth, eye))
            continue;
        sp_octree_node child;
        for (uint32_t i = at.node + 1; i < node.end && queue.count < MAX_VERTICES &&
                                       sp_octree_node_get(pack, i, &child) == SP_OK;
             i = sp_max_u32(child.end, i + 1))
            *SP_PUSH(lines->arena, queue) = (visit){i, at.depth + 1};
    }
}

/* An empty section if there is none of that kind and stride. */
static sp_section find_section(const sp_pack *pack, uint32_t kind, size_t stride)
{
    sp_section section;
    for (uint32_t i = 0; sp_section_get(pack, i, &section) == SP_OK; i++)
        if (section.kind == kind && section.stride == stride)
            return section;
    return (sp_section){0};
}

/* The two trees that are in world space: that of the merged geometry, and that of the instances. */
static void add_bvh(sp_debug_list *lines, const sp_pack *pack, sp_vec3 eye)
{
    bool is_split = find_section(pack, SP_SECTION_SBVH_TREES, sizeof(sp_disk_bvh_tree)).count > 0;
    sp_section trees = find_section(
        pack, is_split ? (uint32_t)SP_SECTION_SBVH_TREES : (uint32_t)SP_SECTION_BVH_TREES,
        sizeof(sp_disk_bvh_tree));
    sp_section nodes = find_section(
        pack, is_split ? (uint32_t)SP_SECTION_SBVH_NODES : (uint32_t)SP_SECTION_BVH_NODES,
        sizeof(sp_disk_bvh_node));
    if (!trees.data || trees.count == 0 || !nodes.data)
        return;
    const sp_disk_bvh_tree *tree = trees.data;
    visits queue = {0};
    *SP_PUSH(lines->arena, queue) = (visit){tree[0].root, 1};
    *SP_PUSH(lines->arena, queue) = (visit){tree[trees.count - 1].root, 1};
    for (size_t next = 0; next < queue.count && next < MAX_VERTICES; next++) {
        visit at = queue.items[next];
        if (at.node >= nodes.count || !has_room(lines))
            continue;
        const sp_disk_bvh_node *node = (const sp_disk_bvh_node *)nodes.data + at.node;
        for (uint32_t i = 0; i < SP_DISK_BVH_WIDTH; i++) {
            sp_box box = {{node->bounds[0][0][i], node->bounds[1][0][i], node->bounds[2][0][i]},
                          {node->bounds[0][1][i], node->bounds[1][1][i], node->bounds[2][1][i]}};
            if (add_node(lines, box, at.depth, eye) && !(node->links[i] & SP_DISK_BVH_LEAF))
                *SP_PUSH(lines->arena, queue) = (visit){node->links[i], at.depth + 1};
        }
    }
}

/* ---- Probes ---- */

/* A point of a cube's face, pushed out to the unit sphere. */
static sp_vec3 ball_normal(int face, int column, int row)
{
    float parts[3];
    parts[face % 3] = face < 3 ? 1 : -1;
    parts[(face + 1) % 3] = 2 * (float)column / BALL_DIVISIONS - 1;
    parts[(face + 2) % 3] = 2 * (float)row / BALL_DIVISIONS - 1;
    return sp_v3_normalize(sp_v3_load(parts));
}

/* A ball that shows the probe's irradiance times `gain`. */
static void add_ball(sp_debug_list *triangles, const sp_probe *probe, float gain)
{
    static const int corners[6] = {0, 1, 2, 2, 1, 3};
    for (int quad = 0; quad < 6 * BALL_DIVISIONS * BALL_DIVISIONS; quad++)
        for (int i = 0; i < 6; i++) {
            sp_vec3 normal = ball_normal(quad % 6, quad / 6 % BALL_DIVISIONS + (corners[i] & 1),
                                         quad / 6 / BALL_DIVISIONS + corners[i] / 2);
            float lux[3];
            sp_harmonics_irradiance(&probe->light, normal, lux);
            sp_vec3 shown = sp_v3_scale(sp_v3_load(lux), gain);
            shown = sp_v3_scale(shown, 1 / sp_max(sp_v3_largest(shown), 1));
            sp_debug_point(triangles,
                           sp_v3_add_scaled(probe->position, normal, PROBE_RADIUS * probe->spacing),
                           (sp_color){shown.x, shown.y, shown.z, 1});
        }
}

static void add_probes(sp_debug_list *triangles, const sp_pack *pack, const sp_view *view,
                       const sp_render_settings *settings)
{
    float gain = (float)settings->exposure / (settings->mode == SP_GL_LIGHT ? 1 : SP_PI);
    if (settings->mode != SP_GL_LIT && settings->mode != SP_GL_LIGHT) {
        sp_lightmap map;
        gain = sp_lightmap_get(pack, &map) == SP_OK && map.typical > 0 ? 0.5f / map.typical : 1;
    }
    gain *= BALL_ALBEDO;
    sp_probe probe;
    for (uint32_t i = 0; has_room(triangles) && sp_probe_get(pack, i, &probe) == SP_OK; i++) {
        sp_vec3 offset = sp_v3_sub(probe.position, view->eye);
        if (!probe.buried && sp_v3_dot(offset, view->forward) > probe.spacing / 2 &&
            sp_v3_length(offset) < PROBE_RANGE * probe.spacing)
            add_ball(triangles, &probe, gain);
    }
}

static void add_reflection_probes(sp_debug_list *lines, const sp_pack *pack)
{
    sp_reflection_probe probe;
    for (uint32_t i = 0; sp_reflection_probe_get(pack, i, &probe) == SP_OK; i++)
        sp_overlay_reflection_probe(lines, &probe, color_of(i));
}

/* ---- Markers ---- */

static sp_vec3 on_ring(int side)
{
    float angle = 2 * SP_PI * (float)side / RING_SIDES;
    return sp_v3(cosf(angle), sinf(angle), 0);
}

/* The capsule as two rings round its waist and two loops over its ends. */
void sp_overlay_walker(sp_debug_list *lines, sp_vec3 feet)
{
    sp_character_options body = sp_character_defaults();
    const float heights[2] = {body.radius, body.height - body.radius};
    for (int side = 0; side < RING_SIDES; side++)
        for (int curve = 0; curve < 4; curve++)
            for (int end = 0; end < 2; end++) {
                int step = (side + end) % RING_SIDES;
                sp_vec3 p = sp_v3_scale(on_ring(step), body.radius);
                float over = p.y + heights[step < RING_SIDES / 2];
                sp_vec3 offset = curve < 2    ? sp_v3(p.x, heights[curve], p.y)
                                 : curve == 2 ? sp_v3(p.x, over, 0)
                                              : sp_v3(0, over, p.x);
                sp_debug_point(lines, sp_v3_add(feet, offset), marker_color);
            }
}

void sp_overlay_frustum(sp_debug_list *lines, const sp_pack_set *set, const sp_view *view)
{
    sp_vec3 right = sp_v3_cross(view->forward, view->up);
    float reach = sp_v3_length(sp_box_extent(set->bounds)) / 4;
    sp_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        float distance = i & 4 ? reach : 0;
        sp_vec3 aside = sp_v3_add_scaled(sp_v3_scale(right, i & 1 ? view->right : view->left),
                                         view->up, i & 2 ? view->top : view->bottom);
        corners[i] = sp_v3_add_scaled(sp_v3_add_scaled(view->eye, view->forward, distance), aside,
                                      view->orthographic ? 1 : distance);
    }
    sp_debug_corners(lines, corners, marker_color);
}

void sp_overlay_pick(sp_debug_list *lines, const sp_pack_set_hit *picked, const sp_view *view)
{
    sp_vec3 point = picked->hit.position;
    float arm = PICK_MARK * sp_v3_distance(point, view->eye);
    const sp_vec3 arms[3] = {{arm, 0, 0}, {0, arm, 0}, {0, 0, arm}};
    for (int axis = 0; axis < 3; axis++)
        sp_debug_line(lines, sp_v3_sub(point, arms[axis]), sp_v3_add(point, arms[axis]),
                      marker_color);
    sp_debug_box(lines, picked->bounds, marker_color);
}

/* ---- Drawing ---- */

static void draw_list(sp_device *device, sp_debug_list *list, GLenum primitive, sp_view view)
{
    /* Relative to the eye, and a shade nearer to it, so that a line on a wall wins. */
    const float nearer = view.orthographic ? 1 : 0.998f;
    for (size_t i = 0; i < list->vertices.count; i++) {
        sp_vec3 *position = &list->vertices.items[i].position;
        *position = sp_v3_scale(sp_v3_sub(*position, view.eye), nearer);
    }
    view.eye = sp_v3_splat(0);
    float matrix[16];
    sp_gl_view_matrix(&view, SP_GL_REVERSED_DEPTH, matrix);

    const GladGLContext *gl = &device->gl;
    gl->Enable(GL_DEPTH_TEST);
    gl->DepthMask(primitive == GL_TRIANGLES);
    if (primitive == GL_LINES) {
        gl->DepthFunc(GL_LESS);
        sp_debug_draw(gl, &device->debug, list, primitive, matrix, HIDDEN_OPACITY);
    }
    gl->DepthFunc(GL_GEQUAL);
    sp_debug_draw(gl, &device->debug, list, primitive, matrix, 1);
    gl->Disable(GL_DEPTH_TEST);
}

void sp_overlay_draw_lines(sp_device *device, sp_debug_list *lines, const sp_view *view)
{
    draw_list(device, lines, GL_LINES, *view);
}

void sp_overlay_draw(sp_device *device, const sp_pack_set *set, const sp_frame *frame)
{
    uint32_t overlay = frame->settings.overlay;
    if (overlay == SP_OVERLAY_NONE || overlay == SP_OVERLAY_WIREFRAME)
        return;
    for (const sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++) {
        sp_debug_list list = {.arena = &set->build->scratch};
        sp_view view = sp_view_in_pack(frame->view, pack);
        sp_view culling = sp_view_in_pack(frame->culling_view, pack);
        if (overlay == SP_OVERLAY_PROBES)
            add_probes(&list, pack->pack, &view, &frame->settings);
        else if (overlay == SP_OVERLAY_REFLECTIONS)
            add_reflection_probes(&list, pack->pack);
        else if (overlay == SP_OVERLAY_OCTREE)
            add_octree(&list, pack->pack, culling.eye);
        else if (overlay == SP_OVERLAY_BVH)
            add_bvh(&list, pack->pack, culling.eye);
        else
            add_cells(&list, pack, &culling, overlay == SP_OVERLAY_PORTALS);
        draw_list(device, &list, overlay == SP_OVERLAY_PROBES ? GL_TRIANGLES : GL_LINES, view);
    }
}
