/* A chart is stretched until its bounds lie on texel centres, so that a rectangle
 * needs only half a texel around it and its edges are sampled exactly.
 *
 * A chart of tiny triangles is lit by vertex instead, if that takes fewer texels. Corners that are
 * within a texel of each other and face the same way then share one texel, unless a wall
 * stands between them. */
#include "tools/scenec/unwrap/layout.h"

#include "tools/common/base/dedupe.h"
#include "tools/common/geometry/box_tree.h"
#include "tools/common/geometry/occluder.h"

/* Coordinates are multiples of this part of a texel, so moving and turning them is exact. */
#define TEXEL_STEPS 1024.0f

/* A side is rounded to whole texels after adding this, so it is stretched more often than shrunk.
 */
#define SNAP_UP 0.6f

/* In texels. With edges shorter than this, vertices sample light nearly as finely as texels do. */
#define FINE_EDGE 2.0f

/* The texels that a chart of two by two takes, with its share of the gutter. */
#define SMALLEST_CHART 9u

/* Normals are rounded to thirds, so those that share a texel are within about 15 degrees. */
#define NORMAL_STEPS 3.0f

/* Corners with equal bytes here share a texel. */
typedef struct corner_key {
    float cell[3];
    uint32_t side; /* of the walls that pass through the cell */
    int8_t normal[3];
    uint8_t two_sided;
} corner_key;

static bool same_key(const corner_key *a, const corner_key *b)
{
    return sp_v3_equal(sp_v3_load(a->cell), sp_v3_load(b->cell)) &&
           memcmp(a->normal, b->normal, sizeof a->normal) == 0;
}

static corner_key key_of(const sp_layout *layout, uint32_t corner, float density)
{
    const sp_unwrap_face *face = &layout->faces->items[corner / 3];
    sp_vec3 position = sp_v3_scale(face->corners[corner % 3], density * face->scale);
    const sp_welded_vertex *vertex = sp_welded_corner(layout->faces->mesh, corner);
    sp_vec3 normal = sp_direction_load(&vertex->normal);
    corner_key key = {.two_sided = face->two_sided};
    for (int axis = 0; axis < 3; axis++) {
        key.cell[axis] = floorf(sp_v3_axis(position, axis) + 0.5f);
        key.normal[axis] = (int8_t)roundf(sp_v3_axis(normal, axis) * NORMAL_STEPS);
    }
    return key;
}

/* Whether the chart's corners would need more texels than the smallest chart takes. */
static bool has_many_keys(const sp_layout *layout, const sp_chart *chart, float density)
{
    corner_key keys[SMALLEST_CHART];
    uint32_t count = 0;
    for (uint32_t i = 0; i < 3 * chart->face_count; i++) {
        corner_key key = key_of(layout, 3 * chart->faces[i / 3] + i % 3, density);
        uint32_t known = 0;
        while (known < count && !same_key(&keys[known], &key))
            known++;
        if (known == SMALLEST_CHART)
            return true;
        keys[known] = key;
        count += known == count;
    }
    return false;
}

static bool suits_vertex_light(const sp_layout *layout, const sp_chart *chart, float density)
{
    for (uint32_t i = 0; i < chart->face_count; i++) {
        const sp_unwrap_face *face = &layout->faces->items[chart->faces[i]];
        float scale = face->scale * density;
        if (face->at_footing) /* its vertices would share texels with those across the wall */
            return false;
        for (int k = 0; k < 3; k++) {
            if (sp_v3_distance(face->corners[k], face->corners[(k + 1) % 3]) * scale > FINE_EDGE)
                return false;
        }
    }
    return !has_many_keys(layout, chart, density);
}

/* For each face, whether its chart suits vertex light. */
static bool *find_fine_faces(sp_arena *arena, const sp_layout *layout, float density)
{
    bool *fine = SP_NEW(arena, bool, layout->faces->count);
    for (size_t i = 0; i < layout->charts->list.count; i++) {
        const sp_chart *chart = &layout->charts->list.items[i];
        bool suits = suits_vertex_light(layout, chart, density);
        for (uint32_t k = 0; k < chart->face_count; k++)
            fine[chart->faces[k]] = suits;
    }
    return fine;
}

/* Only texels can be stitched, so a scrap of a smooth surface that is lit by texel is so too. */
static bool is_lit_by_vertex(const sp_layout *layout, const sp_chart *chart, const bool *fine)
{
    for (uint32_t i = 0; i < 3 * chart->face_count; i++) {
        uint32_t neighbour = layout->faces->items[chart->faces[i / 3]].neighbours[i % 3];
        if (!fine[chart->faces[i / 3]] || (neighbour != SP_NONE && !fine[neighbour]))
            return false;
    }
    return true;
}

static float snapped_length(float texels)
{
    return sp_clamp(floorf(texels + SNAP_UP), 1, SP_DISK_MAX_LIGHT_SIDE - 1);
}

static float place_along(float flat, float size, float length)
{
    return size > 0 ? roundf(flat / size * length * TEXEL_STEPS) / TEXEL_STEPS + 0.5f : 0.5f;
}

static sp_chart_image rasterize_chart(sp_arena *arena, sp_layout *layout, const sp_chart *chart,
                                      float density)
{
    sp_vec2 length = {snapped_length(chart->size.x * density),
                      snapped_length(chart->size.y * density)};
    layout->shrunk_count += sp_max(chart->size.x, chart->size.y) * density > SP_DISK_MAX_LIGHT_SIDE;
    sp_chart_image image = {.width = (uint32_t)length.x + 1,
                            .height = (uint32_t)length.y + 1,
                            .may_rotate = true,
                            .two_sided = layout->faces->items[chart->faces[0]].two_sided};
    size_t texel_count = (size_t)image.width * image.height;
    uint8_t *mask = SP_NEW(arena, uint8_t, texel_count);
    for (uint32_t i = 0; i < chart->face_count; i++) {
        const sp_vec2 *flat = layout->charts->flat + 3 * (size_t)chart->faces[i];
        sp_vec2 *texels = layout->texels + 3 * (size_t)chart->faces[i];
        for (int k = 0; k < 3; k++)
            texels[k] = (sp_vec2){place_along(flat[k].x, chart->size.x, length.x),
                                  place_along(flat[k].y, chart->size.y, length.y)};
        /* A sliver that is stretched to a texel's width does not count as covering it. */
        float cross = sp_min(fabsf(sp_flat_cross(texels[0], texels[1], texels[2])),
                             fabsf(sp_flat_cross(flat[0], flat[1], flat[2])) * density * density);
        layout->covered += image.two_sided ? cross : cross / 2;
        sp_interval rows = sp_footprint_rows(texels, image.height);
        for (uint32_t y = rows.first; y < rows.end; y++) {
            sp_interval columns = sp_footprint_columns(texels, y, image.width);
            memset(mask + (size_t)y * image.width + columns.first, 1, columns.end - columns.first);
        }
    }
    image.mask = memchr(mask, 0, texel_count) ? mask : NULL;
    return image;
}

/* A corner of a chart that is lit by vertex. */
typedef struct fine_corner {
    uint32_t corner;
    sp_vec3 center; /* of the chart. Unlike a corner, it seldom lies on or in a wall */
} fine_corner;

static sp_vec3 center_of(const sp_layout *layout, const sp_chart *chart)
{
    sp_box bounds = sp_box_empty();
    for (uint32_t i = 0; i < chart->face_count; i++)
        bounds =
            sp_box_union(bounds, sp_triangle_box(layout->faces->items[chart->faces[i]].corners));
    return sp_box_center(bounds);
}

/* Of the faces that are lit by texel. */
static sp_box_tree index_walls(sp_arena *arena, const sp_layout *layout)
{
    sp_box_items items = {0};
    for (size_t i = 0; i < layout->charts->list.count; i++) {
        const sp_chart *chart = &layout->charts->list.items[i];
        for (uint32_t k = 0; layout->chart_images[i] != SP_NONE && k < chart->face_count; k++)
            *SP_PUSH(arena, items) = (sp_box_item){
                sp_triangle_box(layout->faces->items[chart->faces[k]].corners), chart->faces[k]};
    }
    return sp_box_tree_make(arena, items.items, items.count);
}

/* The last wall that a segment comes out of, plus 1; or 0. Going into a solid does not count, since
 * what is hidden there is best lit like what is not. */
static uint32_t last_exit(const sp_layout *layout, const sp_box_tree *walls, sp_vec3 from,
                          sp_vec3 to)
{
    sp_vec3 direction = sp_v3_sub(to, from);
    uint32_t last = 0;
    float furthest = 0;
    sp_box_query query = sp_box_sweep(walls, (sp_box){from, from}, direction, 1);
    for (uint32_t id; sp_box_query_next(&query, &id);) {
        const sp_unwrap_face *face = &layout->faces->items[id];
        sp_occluder occluder = sp_occluder_make(face->corners);
        float distance = sp_occluder_distance(&occluder, from, direction);
        if (distance > furthest && distance < 1 &&
            (face->two_sided || sp_v3_dot(face->normal, direction) > 0)) {
            furthest = distance;
            last = id + 1;
        }
    }
    return last;
}

static void share_vertex_texels(sp_arena *arena, sp_layout *layout, const fine_corner *corners,
                                size_t count, float density)
{
    sp_arena_mark mark = sp_arena_save(arena);
    corner_key *keys = SP_NEW(arena, corner_key, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = key_of(layout, corners[i].corner, density);
    sp_deduped cells = SP_DEDUPE(arena, keys, count);
    sp_box_tree walls = index_walls(arena, layout);
    for (size_t i = 0; i < count; i++) {
        sp_vec3 first = corners[cells.firsts[cells.numbers[i]]].center;
        if (!sp_v3_equal(first, corners[i].center))
            keys[i].side = last_exit(layout, &walls, first, corners[i].center);
    }
    sp_deduped groups = SP_DEDUPE(arena, keys, count);
    uint32_t *group_texels = SP_NEW(arena, uint32_t, groups.count);
    for (uint32_t i = 0; i < groups.count; i++) {
        group_texels[i] = layout->vertex_texel_count;
        layout->vertex_texel_count += keys[groups.firsts[i]].two_sided ? 2 : 1;
    }
    for (size_t i = 0; i < count; i++)
        layout->corner_vertex_texels[corners[i].corner] = group_texels[groups.numbers[i]];
    sp_arena_rewind(arena, mark);
}

sp_layout sp_layout_make(sp_arena *arena, const sp_face_adjacency *faces, const sp_charts *charts,
                         const sp_light_pools *pools, float density)
{
    size_t corner_count = 3 * (size_t)faces->count;
    sp_layout layout = {.faces = faces,
                        .charts = charts,
                        .pools = pools,
                        .vertex_texel_count = pools->texel_count,
                        .chart_images = SP_NEW(arena, uint32_t, charts->list.count),
                        .texels = SP_NEW(arena, sp_vec2, corner_count),
                        .corner_vertex_texels = SP_NEW(arena, uint32_t, corner_count)};
    const bool *fine = find_fine_faces(arena, &layout, density);
    SP_LIST(fine_corner) fine_corners = {0};
    for (size_t i = 0; i < charts->list.count; i++) {
        const sp_chart *chart = &charts->list.items[i];
        if (is_lit_by_vertex(&layout, chart, fine)) {
            layout.chart_images[i] = SP_NONE;
            sp_vec3 center = center_of(&layout, chart);
            for (uint32_t k = 0; k < 3 * chart->face_count; k++)
                *SP_PUSH(arena, fine_corners) =
                    (fine_corner){3 * chart->faces[k / 3] + k % 3, center};
        } else {
            layout.chart_images[i] = layout.chart_count++;
            sp_chart_image image = rasterize_chart(arena, &layout, chart, density);
            *SP_PUSH(arena, layout.images) = image;
        }
    }
    if (fine_corners.count > 0)
        share_vertex_texels(arena, &layout, fine_corners.items, fine_corners.count, density);
    layout.vertex_texels = SP_NEW(arena, sp_atlas_slot, layout.vertex_texel_count);
    return layout;
}

static sp_disk_light_vertex light_vertex(uint8_t mode, sp_vec2 texel, sp_atlas_slot front,
                                         sp_atlas_slot back)
{
    return (sp_disk_light_vertex){
        .texel = {texel.x + (float)front.x, texel.y + (float)front.y},
        .back_shift = {(int16_t)(back.x - front.x), (int16_t)(back.y - front.y)},
        .page = (uint8_t)front.page,
        .back_page = (uint8_t)back.page,
        .mode = mode};
}

static sp_disk_light_vertex lit_by_vertex(const sp_layout *layout, uint32_t corner, uint32_t texel,
                                          bool turned)
{
    const sp_atlas_slot *slots = &layout->vertex_texels[texel];
    return light_vertex(SP_DISK_LIT_BY_VERTEX, (sp_vec2){0.5f, 0.5f}, slots[turned],
                        slots[layout->faces->items[corner / 3].two_sided && !turned]);
}

void sp_layout_write(const sp_layout *layout, sp_disk_light_vertex *corners)
{
    for (uint32_t i = 0; layout->pools->texel_count > 0 && i < 3 * layout->faces->count; i++) {
        uint32_t vertex = layout->pools->vertices->of_corner[i];
        if (vertex != SP_NONE)
            corners[i] = lit_by_vertex(layout, i, layout->pools->texels[vertex],
                                       sp_is_pooled_by_its_back(layout->faces, i));
    }
    for (size_t i = 0; i < layout->charts->list.count; i++) {
        const sp_chart *chart = &layout->charts->list.items[i];
        for (uint32_t k = 0; k < 3 * chart->face_count; k++) {
            uint32_t corner = 3 * chart->faces[k / 3] + k % 3;
            if (layout->chart_images[i] == SP_NONE) {
                corners[corner] =
                    lit_by_vertex(layout, corner, layout->corner_vertex_texels[corner], false);
            } else {
                const sp_chart_image *image = &layout->images.items[layout->chart_images[i]];
                sp_vec2 texel =
                    sp_chart_image_rotate(image, image->rotation, layout->texels[corner]);
                corners[corner] =
                    light_vertex(SP_DISK_LIT_BY_TEXEL, texel, image->slots[0], image->slots[1]);
            }
        }
    }
}
