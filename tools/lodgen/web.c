/* Building and changing the connectivity that the collapser works on. */
#include "tools/lodgen/web.h"

/* What a sideways move of a line counts for, as a share of its length. */
#define BORDER_WEIGHT 2.0f /* an outline shows its largest move, and a quadric gives the mean */
#define PAINT_SEAM_WEIGHT 1.0f
#define LIGHT_SEAM_WEIGHT 0.2f

static void link_corner(sp_web *web, uint32_t corner, uint32_t point, uint32_t vertex)
{
    web->corners[corner] = (sp_web_corner){point, web->points[point].first_corner, vertex};
    web->points[point].first_corner = corner;
    web->points[point].corner_count++;
}

static void unlink_corner(sp_web *web, uint32_t corner)
{
    sp_web_point *point = &web->points[web->corners[corner].point];
    uint32_t *link = &point->first_corner;
    while (*link != corner)
        link = &web->corners[*link].next;
    *link = web->corners[corner].next;
    point->corner_count--;
}

static sp_vec3 corner_position(const sp_web *web, uint32_t corner)
{
    return web->points[web->corners[corner].point].position;
}

static void add_face(sp_web *web, uint32_t triangle)
{
    sp_vec3 corners[3];
    float longest = 0;
    for (uint32_t k = 0; k < 3; k++)
        corners[k] = corner_position(web, 3 * triangle + k);
    for (uint32_t k = 0; k < 3; k++) {
        sp_vec3 edge = sp_v3_sub(corners[k], corners[(k + 1) % 3]);
        longest = sp_max(sp_v3_dot(edge, edge), longest);
    }
    sp_vec3 cross = sp_triangle_cross(corners);
    float area = sp_v3_length(cross);
    if (!(area > SP_SLIVER * longest))
        return;
    web->fronts[triangle] = sp_v3_normalize(cross);
    /* Weighing by length rather than area lets small faces keep more of a say. */
    sp_quadric plane = sp_quadric_plane(web->fronts[triangle], corners[0], sqrtf(area));
    for (uint32_t k = 0; k < 3; k++)
        sp_quadric_add(&web->faces[web->corners[3 * triangle + k].point], &plane);
}

/* The corner at which the one other triangle on the edge from `corner` starts back along it, or
 * SP_NONE if the edge is not between exactly two triangles that agree about their fronts. */
static uint32_t twin_of(const sp_web *web, uint32_t corner)
{
    uint32_t from = web->corners[corner].point;
    uint32_t to = web->corners[sp_corner_turn(corner, 1)].point;
    bool around_to = web->points[to].corner_count <= web->points[from].corner_count;
    uint32_t other = around_to ? from : to;
    uint32_t twin = SP_NONE;
    uint32_t triangle_count = 0;
    for (uint32_t c = web->points[around_to ? to : from].first_corner; c != SP_NONE;
         c = web->corners[c].next) {
        bool ahead = web->corners[sp_corner_turn(c, 1)].point == other;
        bool behind = web->corners[sp_corner_turn(c, 2)].point == other;
        triangle_count += ahead || behind;
        if (around_to ? ahead : behind)
            twin = around_to ? c : sp_corner_turn(c, 2);
    }
    return triangle_count == 2 ? twin : SP_NONE;
}

static bool is_seam(const sp_web *web, uint32_t corner, uint32_t twin, sp_attribute_group group)
{
    const sp_patch_vertex *vertices = web->patch->vertices.items;
    for (uint32_t end = 0; end < 2; end++) {
        uint32_t ours = web->corners[sp_corner_turn(corner, end)].vertex;
        uint32_t theirs = web->corners[sp_corner_turn(twin, 1 - end)].vertex;
        if (ours != theirs &&
            vertices[ours].sources.of[group] != vertices[theirs].sources.of[group])
            return true;
    }
    return false;
}

/* A crease needs no line: the planes of its faces hold it in place. */
static float line_weight(const sp_web *web, uint32_t corner)
{
    uint32_t twin = twin_of(web, corner);
    if (twin == SP_NONE)
        return BORDER_WEIGHT;
    if (web->patch->traits[corner / 3] != web->patch->traits[twin / 3] ||
        is_seam(web, corner, twin, SP_GROUP_PAINT))
        return PAINT_SEAM_WEIGHT;
    return is_seam(web, corner, twin, SP_GROUP_LIGHT) ? LIGHT_SEAM_WEIGHT : 0;
}

static void add_to_lines(sp_web *web, uint32_t point, const sp_quadric *planes)
{
    sp_quadric_add(&web->lines[point], planes);
    web->points[point].on_line = true;
}

static void add_line(sp_web *web, uint32_t corner)
{
    float weight = line_weight(web, corner);
    if (weight == 0)
        return;
    uint32_t end = sp_corner_turn(corner, 1);
    sp_vec3 start = corner_position(web, corner);
    sp_vec3 edge = sp_v3_sub(corner_position(web, end), start);
    sp_vec3 side = sp_v3_normalize(sp_v3_cross(edge, web->fronts[corner / 3]));
    sp_quadric plane =
        sp_quadric_plane(sp_v3_scale(side, weight), start, weight * sp_v3_length(edge));
    add_to_lines(web, web->corners[corner].point, &plane);
    add_to_lines(web, web->corners[end].point, &plane);
}

sp_web sp_web_new(sp_patch *patch, const bool *left_out, sp_arena *arena)
{
    uint32_t corner_count = 3 * patch->triangle_count;
    sp_web web = {.patch = patch,
                  .corners = SP_NEW(arena, sp_web_corner, corner_count),
                  .points = SP_NEW(arena, sp_web_point, patch->point_count),
                  .faces = SP_NEW(arena, sp_quadric, patch->point_count),
                  .lines = SP_NEW(arena, sp_quadric, patch->point_count),
                  .fronts = SP_NEW(arena, sp_vec3, patch->triangle_count)};
    for (uint32_t i = 0; i < patch->point_count; i++)
        web.points[i].first_corner = SP_NONE;

    for (uint32_t corner = 0; corner < corner_count; corner++) {
        if (left_out[corner / 3])
            continue;
        const sp_patch_vertex *vertex = &patch->vertices.items[patch->corners[corner]];
        web.points[vertex->point].position =
            sp_v3_sub(vertex->position, patch->vertices.items[0].position);
        link_corner(&web, corner, vertex->point, patch->corners[corner]);
    }
    for (uint32_t triangle = 0; triangle < patch->triangle_count; triangle++) {
        if (left_out[triangle])
            continue;
        add_face(&web, triangle);
        for (uint32_t k = 0; k < 3; k++)
            add_line(&web, 3 * triangle + k);
    }
    return web;
}

void sp_web_gather(const sp_web *web, uint32_t point, sp_fan *fan)
{
    fan->count = 0;
    for (uint32_t c = web->points[point].first_corner; c != SP_NONE; c = web->corners[c].next) {
        sp_blade *blade = &fan->blades[fan->count++];
        blade->corner = c;
        blade->traits = web->patch->traits[c / 3];
        __builtin_prefetch(&web->fronts[c / 3]);
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t corner = sp_corner_turn(c, k);
            blade->vertices[k] = web->corners[corner].vertex;
            blade->points[k] = web->corners[corner].point;
            const sp_web_point *at = &web->points[blade->points[k]];
            blade->positions[k] = at->position;
            if (k == 2)
                continue;
            /* Collapses hop all over the patch, so the time goes in waiting for memory. */
            __builtin_prefetch(&web->patch->vertices.items[blade->vertices[k]]);
            __builtin_prefetch(&web->corners[at->first_corner]);
            __builtin_prefetch(&web->faces[blade->points[k]].xx);
            __builtin_prefetch(&web->faces[blade->points[k]].weight);
        }
    }
}

/* The vertex that has the point of vertex `beside` and these attributes, made if need be. */
static uint32_t vertex_with(sp_web *web, uint32_t beside, sp_attribute_sources sources)
{
    sp_patch *patch = web->patch;
    sp_patch_vertex wanted = patch->vertices.items[beside];
    if (memcmp(&wanted.sources, &sources, sizeof sources) == 0)
        return beside;
    for (uint32_t c = web->points[wanted.point].first_corner; c != SP_NONE;
         c = web->corners[c].next)
        if (memcmp(&patch->vertices.items[web->corners[c].vertex].sources, &sources,
                   sizeof sources) == 0)
            return web->corners[c].vertex;
    wanted.sources = sources;
    wanted.heir = (uint32_t)patch->vertices.count;
    *SP_PUSH(patch->arena, patch->vertices) = wanted;
    return wanted.heir;
}

/* Names an heir for the vertices of a vanished triangle, in case that was their last. */
static void bequeath(sp_web *web, const sp_blade *blade, uint32_t target_vertex)
{
    sp_patch_vertex *vertices = web->patch->vertices.items;
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t place = k == 3 - blade->target_at ? blade->vertices[k] : target_vertex;
        uint32_t survivor = web->points[vertices[place].point].first_corner;
        vertices[blade->vertices[k]].heir =
            survivor == SP_NONE ? place : web->corners[survivor].vertex;
    }
}

void sp_web_collapse(sp_web *web, const sp_fan *fan, uint32_t target)
{
    sp_patch *patch = web->patch;
    const sp_blade *end = fan->blades + fan->count;
    const sp_blade *guide = fan->blades;
    while (!guide->target_at)
        guide++;
    uint32_t target_vertex = guide->vertices[guide->target_at];

    for (const sp_blade *blade = fan->blades; blade < end; blade++) {
        if (blade->target_at)
            continue;
        uint32_t vertex = vertex_with(web, target_vertex, blade->moved);
        *SP_PUSH(patch->arena, patch->edits) = (sp_patch_edit){blade->corner, vertex};
        link_corner(web, blade->corner, target, vertex);
    }
    for (const sp_blade *blade = fan->blades; blade < end; blade++) {
        if (!blade->target_at)
            continue;
        *SP_PUSH(patch->arena, patch->removed) = blade->corner / 3;
        unlink_corner(web, sp_corner_turn(blade->corner, 1));
        unlink_corner(web, sp_corner_turn(blade->corner, 2));
    }
    for (const sp_blade *blade = fan->blades; blade < end; blade++)
        if (blade->target_at)
            bequeath(web, blade, target_vertex);
    for (const sp_blade *blade = fan->blades; blade < end; blade++)
        if (!blade->target_at)
            patch->vertices.items[blade->vertices[0]].heir = web->corners[blade->corner].vertex;

    uint32_t point = guide->points[0];
    web->points[point].first_corner = SP_NONE;
    web->points[point].corner_count = 0;
    sp_quadric_add(&web->faces[target], &web->faces[point]);
    if (web->points[point].on_line)
        add_to_lines(web, target, &web->lines[point]);
}
