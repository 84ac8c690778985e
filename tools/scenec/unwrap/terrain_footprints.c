/* Covers whatever casts shadows with small boxes, and projects each on to the terrain: straight
 * down if it is near the ground, and along each sun.
 *
 * A small instance is one box. Of a large triangle only the edges count, since the light is even
 * within its shadow. So a lake or a paved square asks for fine light only along its outline. */
#include "tools/scenec/unwrap/terrain_footprints.h"

#include "runtime/core/light/light.h"
#include "tools/common/base/dedupe.h"
#include "tools/common/geometry/cube_map.h"
#include "tools/common/model/hdr.h"

enum {
    MAX_SUNS = 4,
    MAX_EDGE_BOXES = 512,
    MAX_SHADOW_SLICES = 32,
    MARCH_STEPS = 24 /* of the search for where a sunbeam meets the ground */
};

/* All in metres. */
#define BOX_SIZE 2.0f        /* that edges are cut to, and small triangles are gathered into */
#define SMALL_INSTANCE 12.0f /* the greatest width of one that is taken as its bounds */
#define NEAR_GROUND 3.0f     /* anything lower shades the ground under it from the sky */
#define MAX_SHADOW_LENGTH 300.0f
#define HOUSE_SIZE 20.0f /* a model costs 1 more for each time that it is this wide */

/* Of a shadow's distance from its caster: the angle of the sun's disc, in radians. */
#define PENUMBRA 0.01f
/* Of an edge's length. Something that is modelled so coarsely is not meant to be seen from near. */
#define EDGE_BLUR 0.002f
#define LEVEL_COSINE 0.95f
/* A texel of the sky that is this many times its mean radiance is a sun. */
#define SKY_SUN_CONTRAST 20.0f

typedef struct projector {
    sp_arena *arena;
    sp_arena scratch;
    const sp_terrain *terrain;
    const sp_welded *welded;
    sp_vec3 suns[MAX_SUNS]; /* the directions in which they shine */
    size_t sun_count;
    uint32_t cost;    /* of the model in hand */
    sp_box gathering; /* small triangles that are yet to be projected */
    sp_ground_footprints footprints;
} projector;

/* ---- Suns ---- */

static void add_sun(projector *self, sp_vec3 direction)
{
    if (direction.y < 0 && self->sun_count < MAX_SUNS)
        self->suns[self->sun_count++] = sp_v3_normalize(direction);
}

static void find_suns(projector *self, const sp_pack *pack)
{
    sp_sky sky;
    if (sp_sky_get(pack, &sky) == SP_OK) {
        uint32_t count = 6 * sky.side * sky.side;
        uint32_t brightest = 0;
        float peak = 0;
        double sum = 0;
        for (uint32_t i = 0; i < count; i++) {
            float luminance = sp_luminance(sp_hdr_load(sky.texels[i]));
            brightest = luminance > peak ? i : brightest;
            peak = sp_max(peak, luminance);
            sum += luminance;
        }
        if (peak > SKY_SUN_CONTRAST * sum / count)
            add_sun(self, sp_v3_negate(sp_cube_direction(sp_cube_texel(sky.side, brightest))));
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHTS); i++) {
        const sp_disk_light *light = &SP_ARRAY(pack, LIGHTS)[i];
        if (light->type == SP_DISK_LIGHT_SUN && light->bake == SP_DISK_BAKE_ALL)
            add_sun(self, sp_v3_load(light->direction));
    }
}

/* ---- Projecting a box ---- */

static float altitude_of(const projector *self, sp_vec3 point)
{
    return point.y - sp_terrain_ground(self->terrain, point, NULL).y;
}

static void add_footprint(projector *self, sp_box box, float blur)
{
    sp_box ground = self->terrain->bounds;
    if (box.high.x < ground.low.x || box.low.x > ground.high.x || box.high.z < ground.low.z ||
        box.low.z > ground.high.z)
        return;
    sp_vec3 low = sp_v3_sub(box.low, self->terrain->corner);
    sp_vec3 high = sp_v3_sub(box.high, self->terrain->corner);
    *SP_PUSH(self->arena, self->footprints) =
        (sp_ground_footprint){{low.x, low.z}, {high.x, high.z}, blur, self->cost};
}

/* How far a sunbeam goes from `point` to the ground. Each step would just reach level ground, but
 * is held back in case the ground rises; one that goes too far is undone by the next. */
static float shadow_length(const projector *self, sp_vec3 point, sp_vec3 sun)
{
    const float max_rise = 0.5f;
    float length = 0;
    for (int i = 0; i < MARCH_STEPS && length < MAX_SHADOW_LENGTH; i++) {
        float altitude = altitude_of(self, sp_v3_add_scaled(point, sun, length));
        length = sp_max(length + altitude / (max_rise - sun.y), 0);
    }
    return sp_min(length, MAX_SHADOW_LENGTH);
}

static sp_box moved(sp_box box, sp_vec3 direction, float distance)
{
    return (sp_box){sp_v3_add_scaled(box.low, direction, distance),
                    sp_v3_add_scaled(box.high, direction, distance)};
}

/* A long shadow is cut into slices, since one rectangle round a diagonal is mostly empty. */
static void project_along(projector *self, sp_box box, sp_vec3 sun, float blur)
{
    sp_vec3 middle = sp_box_center(box);
    float near = shadow_length(self, sp_v3(middle.x, box.low.y, middle.z), sun);
    float far = shadow_length(self, sp_v3(middle.x, box.high.y, middle.z), sun);
    if (near == MAX_SHADOW_LENGTH)
        return;
    int count = (int)sp_clamp(ceilf((far - near) / (2 * BOX_SIZE)), 1, MAX_SHADOW_SLICES);
    float step = (far - near) / (float)count;
    for (int i = 0; i < count; i++) {
        float start = near + step * (float)i;
        add_footprint(self, sp_box_union(moved(box, sun, start), moved(box, sun, start + step)),
                      sp_max(blur, PENUMBRA * start));
    }
}

static void project_box(projector *self, sp_box box, float blur)
{
    if (sp_box_is_empty(box))
        return;
    sp_vec3 extent = sp_box_extent(box);
    float altitude = altitude_of(self, sp_box_center(box));
    if (altitude + sp_v3_largest(extent) + BOX_SIZE < 0)
        return;
    if (altitude - sp_v3_largest(extent) / 2 < NEAR_GROUND)
        add_footprint(self, box, blur);
    for (size_t i = 0; i < self->sun_count; i++)
        project_along(self, box, self->suns[i], blur);
}

/* ---- Covering a mesh with boxes ---- */

static void gather(projector *self, sp_box box)
{
    sp_box both = sp_box_union(self->gathering, box);
    if (sp_v3_largest(sp_box_extent(both)) > BOX_SIZE) {
        project_box(self, self->gathering, 0);
        both = box;
    }
    self->gathering = both;
}

static void project_edge(projector *self, sp_vec3 from, sp_vec3 to)
{
    float length = sp_v3_distance(from, to);
    int count = (int)sp_clamp(ceilf(length / BOX_SIZE), 1, MAX_EDGE_BOXES);
    for (int i = 0; i < count; i++) {
        sp_vec3 a = sp_v3_lerp(from, to, (float)i / (float)count);
        sp_vec3 b = sp_v3_lerp(from, to, (float)(i + 1) / (float)count);
        project_box(self, (sp_box){sp_v3_min(a, b), sp_v3_max(a, b)}, EDGE_BLUR * length);
    }
}

enum { FACES_UP = 1, FACES_DOWN = 2 };

typedef struct edge {
    sp_vec3 ends[2]; /* in a fixed order, so that both of its triangles give the same bytes */
    uint32_t facing; /* of its triangle: FACES_UP, FACES_DOWN, or 0 if that is not level */
} edge;
typedef SP_LIST(edge) edge_list;

/* Each edge once, but none that lies between two level triangles with the same side up. */
static void project_edges(projector *self, sp_arena *scratch, const edge_list *edges)
{
    sp_deduped distinct =
        sp_dedupe(scratch, edges->items, edges->count, sizeof(sp_vec3[2]), sizeof(edge));
    uint8_t *seen = SP_NEW(scratch, uint8_t, distinct.count);
    bool *is_inner = SP_NEW(scratch, bool, distinct.count);
    for (size_t i = 0; i < edges->count; i++) {
        uint32_t index = distinct.numbers[i];
        is_inner[index] |= (seen[index] & edges->items[i].facing) != 0;
        seen[index] |= (uint8_t)edges->items[i].facing;
    }
    for (size_t i = 0; i < edges->count; i++) {
        if (!is_inner[distinct.numbers[i]])
            project_edge(self, edges->items[i].ends[0], edges->items[i].ends[1]);
        is_inner[distinct.numbers[i]] = true;
    }
}

static bool casts_shadow(const projector *self, const sp_welded_triangle *triangle)
{
    uint32_t flags = self->welded->traits[triangle->traits].flags;
    return (flags & (SP_TRAIT_SHADOW | SP_TRAIT_SKY)) == SP_TRAIT_SHADOW;
}

static void set_cost(projector *self, sp_box bounds, uint32_t copies)
{
    const float max_cost = 1e9f;
    sp_vec3 extent = sp_box_extent(bounds);
    float cost = (1 + floorf(sp_max(extent.x, extent.z) / HOUSE_SIZE)) * (float)copies;
    self->cost = (uint32_t)sp_clamp(cost, 1, max_cost);
}

static void place_triangle(const projector *self, const sp_disk_instance *instance, uint32_t t,
                           sp_vec3 corners[3])
{
    const sp_welded_mesh *mesh = &self->welded->meshes[instance->mesh];
    sp_transform transform = sp_transform_load(instance->transform);
    for (int i = 0; i < 3; i++)
        corners[i] = sp_transform_point(
            &transform, sp_v3_load(mesh->vertices[mesh->triangles[t].vertex[i]].position.xyz));
}

static void project_triangles(projector *self, const sp_disk_instance *instance, uint32_t first,
                              uint32_t end)
{
    sp_arena *scratch = &self->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    edge_list edges = {0};
    self->gathering = sp_box_empty();
    for (uint32_t t = first; t < end; t++) {
        if (!casts_shadow(self, &self->welded->meshes[instance->mesh].triangles[t]))
            continue;
        sp_vec3 corners[3];
        place_triangle(self, instance, t, corners);
        sp_box box = sp_triangle_box(corners);
        if (sp_v3_largest(sp_box_extent(box)) <= BOX_SIZE) {
            gather(self, box);
            continue;
        }
        float rise = sp_v3_normalize(sp_triangle_cross(corners)).y;
        uint32_t facing = rise > LEVEL_COSINE ? FACES_UP : rise < -LEVEL_COSINE ? FACES_DOWN : 0;
        for (int i = 0; i < 3; i++) {
            sp_vec3 a = corners[i];
            sp_vec3 b = corners[(i + 1) % 3];
            bool in_order = a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
            *SP_PUSH(scratch, edges) = (edge){{in_order ? a : b, in_order ? b : a}, facing};
        }
    }
    project_box(self, self->gathering, 0);
    if (edges.count > 0)
        project_edges(self, scratch, &edges);
    sp_arena_rewind(scratch, mark);
}

/* Each node of the merged mesh is a model of its own. */
static void project_merged(projector *self)
{
    const sp_disk_instance *instance = &self->welded->instances[0];
    const sp_welded_mesh *mesh = &self->welded->meshes[0];
    for (uint32_t first = 0, end = 0; first < mesh->triangle_count; first = end) {
        sp_box bounds = sp_box_empty();
        for (;
             end < mesh->triangle_count && mesh->triangles[end].node == mesh->triangles[first].node;
             end++) {
            sp_vec3 corners[3];
            place_triangle(self, instance, end, corners);
            bounds = sp_box_union(bounds, sp_triangle_box(corners));
        }
        set_cost(self, bounds, 1);
        project_triangles(self, instance, first, end);
    }
}

static bool is_baked(const sp_disk_instance *instance)
{
    return !(instance->flags & SP_DISK_INSTANCE_MOVABLE) && instance->lod_level == 0;
}

sp_ground_footprints sp_find_ground_footprints(sp_arena *arena, const sp_pack *pack,
                                               const sp_terrain *terrain, const sp_welded *welded)
{
    projector self = {
        .arena = arena, .scratch.policy = arena->policy, .terrain = terrain, .welded = welded};
    find_suns(&self, pack);
    uint32_t *copies = SP_NEW(arena, uint32_t, welded->mesh_count);
    bool *casts = SP_NEW(arena, bool, welded->mesh_count);
    for (uint32_t i = 0; i < welded->instance_count; i++)
        copies[welded->instances[i].mesh] += is_baked(&welded->instances[i]);
    for (uint32_t i = 0; i < welded->mesh_count; i++)
        for (uint32_t t = 0; t < welded->meshes[i].triangle_count && !casts[i]; t++)
            casts[i] = casts_shadow(&self, &welded->meshes[i].triangles[t]);

    project_merged(&self);
    for (uint32_t i = 1; i < welded->instance_count; i++) {
        const sp_disk_instance *instance = &welded->instances[i];
        if (!is_baked(instance) || !casts[instance->mesh])
            continue;
        sp_box bounds = sp_box_load(&instance->bounds);
        set_cost(&self, bounds, copies[instance->mesh]);
        sp_vec3 extent = sp_box_extent(bounds);
        if (sp_max(extent.x, extent.z) <= SMALL_INSTANCE)
            project_box(&self, bounds, 0);
        else
            project_triangles(&self, instance, 0, welded->meshes[instance->mesh].triangle_count);
    }
    sp_arena_free(&self.scratch);
    return self.footprints;
}
