/* A seam is found by looking: from each edge that lies within the neighbour's bounds, a short ray
 * just beyond it asks whether the neighbour has a surface there that faces the same way. So the
 * borders of cut ground, of terrain and of abutting modules are all found alike. */
#include "tools/scenec/pipeline/tiles/seams.h"

#include "runtime/core/light/terrain_light.h"
#include "runtime/core/terrain/terrain.h"
#include "tools/common/geometry/corners.h"
#include "tools/scenec/pipeline/tiles/grid.h"

/* In metres: how far beyond the edge it looks, and from how high above the surface. */
#define OVERSTEP 0.004f
#define PROBE_HEIGHT 0.015f

/* Surfaces that turn by more than 30 degrees meet at a crease, where light may well differ. */
#define MIN_COSINE 0.866f

#define POINTS_PER_TEXEL 2

typedef struct seam_finder {
    sp_arena *arena;
    const sp_pack *own, *neighbour;
    sp_vec3 shift; /* from the tile's coordinates to the neighbour's */
    sp_box reach;  /* the neighbour's bounds, in the tile's */
    sp_seam_points *points;
} seam_finder;

/* A stretch of one side of a surface's edge. */
typedef struct edge {
    sp_vec3 ends[2];
    sp_vec3 normal;
    sp_vec3 outward; /* within the surface, and of unit length */
    float texel_size;
} edge;

bool sp_locate_hit(const sp_pack *pack, const sp_hit *hit, sp_atlas_point *point)
{
    const sp_disk_light_region *region =
        hit->triangle == SP_NONE ? NULL : sp_light_region_of(pack, hit->instance);
    if (!region)
        return false;
    if (hit->instance == SP_TERRAIN) {
        *point = sp_terrain_light_locate(pack, region, hit->position);
        return true;
    }
    const uint32_t *vertices = SP_ARRAY(pack, CORNERS)[hit->triangle].vertex;
    sp_disk_light_vertex corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = SP_ARRAY(pack, LIGHT_VERTICES)[vertices[i]];
    sp_disk_light_vertex blend =
        sp_light_vertex_blend(corners, (const float[3]){1 - hit->u - hit->v, hit->u, hit->v});
    *point = sp_atlas_locate(region, &blend, hit->back);
    return blend.mode == SP_DISK_LIT_BY_TEXEL;
}

/* Finds the light of a surface that lies within `height` of `point`, and faces along `normal`. */
static bool probe(const sp_pack *pack, sp_vec3 point, sp_vec3 normal, float height,
                  sp_atlas_point *found)
{
    sp_query_options drawn = sp_query_defaults();
    drawn.flags = SP_QUERY_AS_DRAWN;
    drawn.traits = SP_TRAIT_DRAW | SP_TRAIT_LIGHTMAP;
    sp_ray ray = {sp_v3_add_scaled(point, normal, height), sp_v3_negate(normal), 2 * height, 0};
    sp_hit hit;
    return sp_raycast(pack, &ray, &drawn, &hit) == SP_OK && sp_locate_hit(pack, &hit, found) &&
           fabsf(sp_v3_dot(hit.normal, normal)) >= MIN_COSINE;
}

static bool is_clear(const sp_pack *pack, sp_vec3 from, sp_vec3 way)
{
    sp_query_options casters = sp_query_defaults();
    casters.traits = SP_TRAIT_SHADOW;
    bool blocked = false;
    (void)sp_raycast_any(pack, &(sp_ray){from, way, 1, 0}, &casters, &blocked);
    return !blocked;
}

/* A wall may stand on the very border, with its own light on each side. */
static bool is_open(const seam_finder *self, const edge *along, sp_vec3 point)
{
    float half = along->texel_size / 2;
    sp_vec3 way = sp_v3_scale(along->outward, 2 * half);
    sp_vec3 from = sp_v3_add_scaled(point, along->normal, PROBE_HEIGHT + half / 2);
    from = sp_v3_add_scaled(from, along->outward, -half);
    return is_clear(self->own, from, way) &&
           is_clear(self->neighbour, sp_v3_add(from, self->shift), way);
}

static void try_point(const seam_finder *self, const edge *along, sp_vec3 point)
{
    sp_seam_point seam = {.neighbour = self->neighbour};
    sp_vec3 beyond = sp_v3_add_scaled(point, along->outward, OVERSTEP);
    if (!sp_box_holds(self->reach, beyond) ||
        !probe(self->neighbour, sp_v3_add(beyond, self->shift), along->normal, PROBE_HEIGHT,
               &seam.other))
        return;
    bool on_surface = true;
    for (int i = 0; i <= SP_SEAM_FEATHER; i++) {
        float depth = i == 0 ? OVERSTEP : (float)i * along->texel_size;
        on_surface = on_surface && probe(self->own, sp_v3_add_scaled(point, along->outward, -depth),
                                         along->normal, PROBE_HEIGHT + depth / 4, &seam.own[i]);
        if (!on_surface)
            seam.own[i].page = SP_NONE;
    }
    if (seam.own[0].page != SP_NONE && is_open(self, along, point))
        *SP_PUSH(self->arena, *self->points) = seam;
}

static void walk_edge(const seam_finder *self, const edge *along)
{
    sp_box box = sp_box_add_point((sp_box){along->ends[0], along->ends[0]}, along->ends[1]);
    float texels = sp_v3_distance(along->ends[0], along->ends[1]) / along->texel_size;
    if (!sp_box_overlaps(box, self->reach) || !(texels < 2 * SP_DISK_MAX_LIGHT_SIDE))
        return;
    uint32_t count = (uint32_t)(texels * POINTS_PER_TEXEL) + 1;
    for (uint32_t i = 0; i < count; i++)
        try_point(self, along,
                  sp_v3_lerp(along->ends[0], along->ends[1], ((float)i + 0.5f) / (float)count));
}

static void walk_triangle(const seam_finder *self, const sp_vec3 corners[3], float texel_size,
                          bool both_sides)
{
    sp_vec3 normal = sp_v3_normalize(sp_triangle_cross(corners));
    for (int i = 0; i < (both_sides ? 6 : 3); i++) {
        edge along = {{corners[i % 3], corners[(i + 1) % 3]},
                      i < 3 ? normal : sp_v3_negate(normal),
                      .texel_size = texel_size};
        along.outward =
            sp_v3_normalize(sp_v3_cross(sp_v3_sub(along.ends[1], along.ends[0]), normal));
        walk_edge(self, &along);
    }
}

static void walk_instance(const seam_finder *self, uint32_t index)
{
    const sp_pack *pack = self->own;
    const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[index];
    const sp_disk_light_region *region = sp_light_region_of(pack, index);
    if (!region || !sp_box_overlaps(sp_box_load(&instance->bounds), self->reach))
        return;
    const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[instance->mesh];
    sp_transform transform = sp_transform_load(instance->transform);
    for (uint32_t t = mesh->first_triangle; t < mesh->first_triangle + mesh->triangle_count; t++) {
        sp_vec3 corners[3];
        sp_vec3 texels[3];
        const sp_disk_light_vertex *light = NULL;
        for (int i = 0; i < 3; i++) {
            int turn = instance->flags & SP_DISK_INSTANCE_MIRRORED ? 2 - i : i;
            uint32_t vertex = SP_ARRAY(pack, CORNERS)[t].vertex[turn];
            corners[i] =
                sp_transform_point(&transform, sp_v3_load(SP_ARRAY(pack, POSITIONS)[vertex].xyz));
            light = &SP_ARRAY(pack, LIGHT_VERTICES)[vertex];
            texels[i] = sp_v3(light->texel[0], light->texel[1], 0);
        }
        if (light->mode == SP_DISK_LIT_BY_TEXEL &&
            sp_box_overlaps(sp_triangle_box(corners), self->reach))
            walk_triangle(self, corners,
                          sp_triangle_perimeter(corners) /
                              (sp_triangle_perimeter(texels) * region->scale),
                          sp_pack_triangle_traits(pack, t)->flags & SP_TRAIT_TWO_SIDED);
    }
}

static void walk_terrain(const seam_finder *self)
{
    sp_heightfield field;
    const sp_disk_light_region *coarse = sp_light_region_of(self->own, SP_TERRAIN);
    if (!coarse || sp_heightfield_open(self->own, &field) != SP_OK)
        return;
    for (uint32_t row = 0; row < field.last_row; row++) {
        bool at_end = row == 0 || row + 1 == field.last_row;
        uint32_t step = at_end ? 1 : sp_max_u32(field.last_column - 1, 1);
        for (uint32_t column = 0; column < field.last_column; column += step) {
            sp_terrain_cell cell = sp_heightfield_cell(&field, column, row);
            sp_vec3 middle = sp_box_center(sp_triangle_box(cell.corners[0]));
            float size = 1 / sp_terrain_light_region_at(self->own, coarse, middle).scale;
            walk_triangle(self, cell.corners[0], size, false);
            walk_triangle(self, cell.corners[1], size, false);
        }
    }
}

void sp_border_points_find(sp_arena *arena, const sp_pack *own, const sp_pack *neighbour,
                           sp_seam_points *points)
{
    sp_pack_info info;
    if (SP_COUNT(own, LIGHT_TEXELS) == 0 || SP_COUNT(neighbour, LIGHT_TEXELS) == 0 ||
        sp_pack_get_info(neighbour, &info) != SP_OK)
        return;
    seam_finder self = {arena, own, neighbour,
                        sp_origin_shift(own->private_origin, neighbour->private_origin),
                        .points = points};
    self.reach = sp_box_grow(
        (sp_box){sp_v3_sub(info.bounds.low, self.shift), sp_v3_sub(info.bounds.high, self.shift)},
        PROBE_HEIGHT);
    for (uint32_t i = 0; i < SP_COUNT(own, INSTANCES); i++)
        walk_instance(&self, i);
    walk_terrain(&self);
}
