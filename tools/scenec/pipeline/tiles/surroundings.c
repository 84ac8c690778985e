/* Chooses a tile's surroundings by the angle that each thing covers from there, so that a tower far
 * away is among them and a crate is not.
 *
 * - Everything within half a tile is there in full. Whatever is large for its distance is there
 * too, as a proxy.
 * - Much smaller things count if they stand between the tile and a sun.
 * - What is left out is gathered in cubes. Where that is dense, as in a corridor of kit pieces or
 * in a forest, a plain box takes its place, or the sky would shine in through the gap.
 *
 * Nothing here depends on an index or on the world's extent, so an edit reaches only the tiles
 * whose light it could change. */
#include "tools/scenec/pipeline/tiles/surroundings.h"

#include "tools/common/base/dedupe.h"
#include "tools/scenec/pipeline/tiles/terrain.h"

/* In tiles. */
#define FULL_REACH 0.5
#define BLOCKER_REACH 2.5
#define BLOCKER_SIDE 0.125
#define LAMP_REACH 1.0

/* In a thing's own diagonals. At the second it is as wide as the sun, and has no umbra beyond. */
#define SIZE_REACH 6.0
#define SHADOW_REACH 110.0

/* A cube gets a blocker if its things' boxes cover this share of one of its faces. */
#define MIN_BLOCKER_COVER 0.4
#define BLOCKER_ALBEDO 0.3f

/* A lamp beyond LAMP_REACH counts if it gives the tile this many lux, and this share of what the
 * brightest does. */
#define MIN_LAMP_LUX 0.01
#define MIN_LAMP_SHARE (1.0 / 64)

/* Of its distance: how far off the ground may be drawn, a mesh, and either where it may cast a
 * shadow. */
#define GROUND_TOLERANCE (1.0 / 24)
#define MESH_TOLERANCE (1.0 / 64)
#define SHADOW_TOLERANCE (1.0 / 256)

typedef struct gatherer {
    const sp_tiling *world;
    const sp_tiling_tile *tile;
    sp_arena *arena;
    SP_LIST(sp_vec3) suns; /* the directions towards them */
    sp_indices nodes;
} gatherer;

static double reach_of(const sp_tiling *world, const sp_dbox *bounds)
{
    return world->settings->light.enabled
               ? fmax(FULL_REACH * world->side, SIZE_REACH * sp_dbox_diagonal(bounds))
               : SP_TOUCH_DISTANCE;
}

static bool is_in_the_way(const sp_placed_node *node)
{
    uint32_t flags = 0;
    for (uint32_t i = 0; i < node->source->part_count; i++)
        flags |= node->source->parts[i].flags;
    return node->is_static && !sp_dbox_is_empty(&node->bounds) &&
           (flags & (SP_DISK_TRAIT_DRAW | SP_DISK_TRAIT_SHADOW));
}

void sp_surroundings_prepare(sp_tiling *world)
{
    sp_build *build = world->build;
    const double origin[3] = {0};
    sp_box_items boxes = {0};
    sp_box_items reaches = {0};
    for (uint32_t i = 0; i < world->nodes.count; i++) {
        const sp_dbox *bounds = &world->nodes.items[i].bounds;
        if (!is_in_the_way(&world->nodes.items[i]))
            continue;
        *SP_PUSH(&build->scratch, boxes) = (sp_box_item){sp_dbox_about(bounds, origin, 0), i};
        *SP_PUSH(&build->scratch, reaches) =
            (sp_box_item){sp_dbox_about(bounds, origin, reach_of(world, bounds)), i};
    }
    world->node_tree = sp_box_tree_make(&build->arena, boxes.items, boxes.count);
    world->reach_tree = sp_box_tree_make(&build->arena, reaches.items, reaches.count);
}

/* ---- Lamps ---- */

static double lux_from(const gatherer *self, const sp_source_light *lamp, double *distance)
{
    sp_dbox place = sp_dbox_of_point(lamp->position);
    *distance = sp_dbox_distance(&place, &self->tile->bounds);
    double soft = *distance + self->world->side / 4;
    return lamp->record.type == SP_DISK_LIGHT_SUN || (lamp->range > 0 && *distance >= lamp->range)
               ? 0
               : lamp->record.intensity / (soft * soft);
}

static void gather_lights(gatherer *self, sp_excerpt *own)
{
    const sp_tiling *world = self->world;
    double brightest = 0;
    double distance;
    for (size_t i = 0; i < world->lights.count; i++)
        brightest = fmax(brightest, lux_from(self, &world->lights.items[i].light, &distance));
    for (size_t i = 0; i < world->lights.count; i++) {
        const sp_placed_light *placed = &world->lights.items[i];
        const sp_placed_node *node =
            placed->node == SP_NONE ? NULL : &world->nodes.items[placed->node];
        bool is_sun = placed->light.record.type == SP_DISK_LIGHT_SUN;
        double lux = lux_from(self, &placed->light, &distance);
        if (is_sun)
            *SP_PUSH(self->arena, self->suns) =
                sp_v3_negate(sp_v3_load(placed->light.record.direction));
        if (node && node->tile == self->tile - world->tiles.items)
            continue;
        bool matters = distance <= LAMP_REACH * world->side
                           ? lux > 0
                           : lux >= fmax(MIN_LAMP_LUX, MIN_LAMP_SHARE * brightest);
        /* Only a lamp's own tile knows if it has moved, so the others have just its baked light. */
        bool stays = !node || node->is_static ||
                     (!node->is_off && placed->light.record.bake == SP_DISK_BAKE_ALL);
        if (is_sun || (matters && stays) ||
            (!node &&
             sp_square_key(sp_square_at(world->side, placed->light.position)) == self->tile->key))
            sp_excerpt_add_light(own, placed);
    }
}

/* ---- Nodes ---- */

/* Whether `box` lies between some part of the tile and a sun, by the method of slabs. */
static bool may_shade(const gatherer *self, const sp_dbox *box)
{
    const sp_dbox *tile = &self->tile->bounds;
    double penumbra = sp_dbox_distance(box, tile) / SHADOW_REACH;
    for (size_t i = 0; i < self->suns.count; i++) {
        double enter = 0;
        double leave = INFINITY;
        for (int axis = 0; axis < 3; axis++) {
            double way = sp_v3_axis(self->suns.items[i], axis);
            way = fabs(way) < FLT_MIN ? FLT_MIN : way;
            double a = (box->low[axis] - penumbra - tile->high[axis]) / way;
            double b = (box->high[axis] + penumbra - tile->low[axis]) / way;
            enter = fmax(enter, fmin(a, b));
            leave = fmin(leave, fmax(a, b));
        }
        if (enter <= leave)
            return true;
    }
    return false;
}

static bool is_foreign(const gatherer *self, uint32_t node)
{
    return self->world->nodes.items[node].tile != self->tile - self->world->tiles.items;
}

static void gather_nodes(gatherer *self)
{
    const sp_tiling *world = self->world;
    const sp_dbox *tile = &self->tile->bounds;
    sp_indices near = sp_tiling_find(self->arena, &world->reach_tree, tile, 0);
    for (size_t i = 0; i < near.count; i++) {
        const sp_dbox *bounds = &world->nodes.items[near.items[i]].bounds;
        if (is_foreign(self, near.items[i]) &&
            sp_dbox_distance(bounds, tile) <= reach_of(world, bounds))
            *SP_PUSH(self->arena, self->nodes) = near.items[i];
    }
    for (size_t i = 0; i < self->suns.count && world->settings->light.enabled; i++) {
        sp_box start = sp_dbox_about(tile, (const double[3]){0}, FULL_REACH * world->side);
        sp_box_query query = sp_box_sweep(&world->node_tree, start, self->suns.items[i], INFINITY);
        for (uint32_t id; sp_box_query_next(&query, &id);) {
            const sp_dbox *bounds = &world->nodes.items[id].bounds;
            if (is_foreign(self, id) && may_shade(self, bounds) &&
                sp_dbox_distance(bounds, tile) <= SHADOW_REACH * sp_dbox_diagonal(bounds))
                *SP_PUSH(self->arena, self->nodes) = id;
        }
    }
    sp_indices_sort(&self->nodes);
}

/* ---- Blockers ---- */

typedef struct cube_member {
    double cube[3];
    uint32_t node;
} cube_member;

typedef struct blocker {
    sp_dbox bounds;
    double cover; /* square metres */
} blocker;

typedef struct box_mesh {
    SP_LIST(sp_vec3) positions;
    sp_indices indices;
} box_mesh;

static void add_box(sp_arena *arena, sp_box box, box_mesh *mesh)
{
    static const uint8_t corners[36] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                        2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    for (size_t i = 0; i < SP_LENGTH(corners); i++)
        *SP_PUSH(arena, mesh->indices) = (uint32_t)mesh->positions.count + corners[i];
    for (int i = 0; i < 8; i++)
        *SP_PUSH(arena, mesh->positions) =
            sp_v3(i & 1 ? box.high.x : box.low.x, i & 2 ? box.high.y : box.low.y,
                  i & 4 ? box.high.z : box.low.z);
}

static double largest_face(const sp_dbox *box)
{
    double x = box->high[0] - box->low[0];
    double y = box->high[1] - box->low[1];
    double z = box->high[2] - box->low[2];
    return fmax(x * y, fmax(y * z, z * x));
}

static void add_blockers(const gatherer *self, sp_excerpt *around)
{
    const sp_tiling *world = self->world;
    double side = BLOCKER_SIDE * world->side;
    sp_indices near = sp_tiling_find(self->arena, &world->node_tree, &self->tile->bounds,
                                     BLOCKER_REACH * world->side);
    cube_member *members = SP_NEW(self->arena, cube_member, near.count);
    size_t count = 0;
    for (size_t i = 0; i < near.count; i++) {
        if (!is_foreign(self, near.items[i]) ||
            sp_indices_find(&self->nodes, near.items[i]) != SP_NONE)
            continue;
        cube_member *member = &members[count++];
        member->node = near.items[i];
        sp_dbox_center(&world->nodes.items[member->node].bounds, member->cube);
        for (int axis = 0; axis < 3; axis++)
            member->cube[axis] = floor(member->cube[axis] / side) + 0.0;
    }
    sp_deduped cubes =
        sp_dedupe(self->arena, members, count, sizeof members->cube, sizeof *members);
    blocker *blockers = SP_NEW(self->arena, blocker, cubes.count);
    for (size_t i = 0; i < count; i++) {
        const sp_dbox *bounds = &world->nodes.items[members[i].node].bounds;
        blocker *cube = &blockers[cubes.numbers[i]];
        cube->bounds = cubes.firsts[cubes.numbers[i]] == i ? *bounds : cube->bounds;
        sp_dbox_add_box(&cube->bounds, bounds);
        cube->cover += largest_face(bounds);
    }

    box_mesh boxes = {0};
    for (const blocker *each = blockers; each < blockers + cubes.count; each++)
        if (each->cover >= MIN_BLOCKER_COVER * side * side && !may_shade(self, &each->bounds))
            add_box(self->arena, sp_dbox_about(&each->bounds, around->origin, 0), &boxes);
    if (boxes.indices.count == 0)
        return;
    sp_source_mesh mesh = {.material = (uint32_t)around->source.materials.count,
                           .vertex_count = (uint32_t)boxes.positions.count,
                           .triangle_count = (uint32_t)(boxes.indices.count / 3),
                           .indices = boxes.indices.items,
                           .positions = (float *)boxes.positions.items};
    sp_source_material *grey = SP_PUSH(self->arena, around->source.materials);
    *grey = sp_source_default_material("Surroundings");
    sp_v3_store(grey->record.color, sp_v3_splat(BLOCKER_ALBEDO));
    sp_excerpt_add_mesh(around, &mesh,
                        SP_DISK_TRAIT_DRAW | SP_DISK_TRAIT_SHADOW | SP_DISK_TRAIT_LIGHTMAP);
}

/* ---- All of it ---- */

static double ground_tolerance(const void *context, const sp_dbox *box)
{
    const gatherer *self = context;
    double distance = sp_dbox_distance(box, &self->tile->bounds);
    if (!self->world->settings->light.enabled)
        return distance <= SP_TOUCH_DISTANCE ? 0 : -1;
    return distance * (may_shade(self, box) ? SHADOW_TOLERANCE : GROUND_TOLERANCE);
}

static double mesh_tolerance(const gatherer *self, uint32_t node)
{
    const sp_dbox *box = &self->world->nodes.items[node].bounds;
    double distance = sp_dbox_distance(box, &self->tile->bounds);
    return distance <= FULL_REACH * self->world->side
               ? 0
               : distance * (may_shade(self, box) ? SHADOW_TOLERANCE : MESH_TOLERANCE);
}

sp_excerpt sp_surroundings_gather(sp_excerpt *own, const sp_tiling_tile *tile)
{
    const sp_settings *settings = own->world->settings;
    gatherer self = {.world = own->world, .tile = tile, .arena = own->arena};
    gather_lights(&self, own);

    /* It goes on from the tile's own lists, and then gives back all but the nodes. */
    sp_excerpt around = *own;
    around.source.nodes.count = around.source.nodes.capacity = 0;
    around.source.nodes.items = NULL;
    around.source.lights.count = around.source.cameras.count = 0;
    if (sp_dbox_is_empty(&tile->bounds) || !(settings->light.enabled || settings->lod.enabled))
        return around;
    gather_nodes(&self);
    for (size_t i = 0; i < self.nodes.count; i++)
        sp_excerpt_add_triangles(&around, self.nodes.items[i],
                                 mesh_tolerance(&self, self.nodes.items[i]));
    if (settings->light.enabled)
        add_blockers(&self, &around);
    if (settings->light.enabled || tile->nodes.count > 0)
        sp_tiling_terrain_add_around(&around, &tile->terrain, ground_tolerance, &self);
    own->source.materials = around.source.materials;
    own->source.textures = around.source.textures;
    own->textures = around.textures;
    own->numbers = around.numbers;
    return around;
}
