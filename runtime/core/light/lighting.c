/* A lighting: its memory, and finding what an update has to sum again.
 *
 * It holds a copy of the sp_pack whose changing sections point at its own arrays. An update gives
 * each layer a weight, and sums the cells of the layers whose weights are new. The layers' indices
 * are checked once, when the lighting is made. */
#include "runtime/core/light/layers.h"

#include "runtime/core/base/argument_checks.h"
#include "runtime/core/pack/verify.h"
#include "runtime/core/scene/state_layout.h"

#include <string.h>

/* Larger factors count as this, so that sums stay finite. */
#define MAX_GROUP_FACTOR 1e12f

/* ---- Memory ---- */

typedef struct lighting_layout {
    sp_lighting *lighting;
    char *memory; /* NULL while it is only measured */
    uint64_t size;
} lighting_layout;

static void *take_lighting_array(lighting_layout *layout, uint64_t size)
{
    char *array = layout->memory ? layout->memory + layout->size : NULL;
    layout->size += (size + 7) / 8 * 8;
    return array ? memset(array, 0, (size_t)size) : NULL;
}

/* Moves a section into the lighting's memory, if it can change. */
static void *take_lighting_section(lighting_layout *layout, uint32_t kind, uint32_t changes)
{
    sp_pack *pack = &layout->lighting->pack;
    uint64_t size = changes ? pack->private_count[kind] * sp_section_stride(kind) : 0;
    void *copy = take_lighting_array(layout, size);
    if (copy && size > 0)
        pack->private_data[kind] = memcpy(copy, pack->private_data[kind], (size_t)size);
    return copy;
}

static uint64_t lay_out_lighting(const sp_pack *pack, sp_lighting *self, char *memory)
{
    uint32_t layers = SP_COUNT(pack, LIGHT_LAYERS);
    uint32_t members = SP_COUNT(pack, LIGHT_MEMBERS);
    uint32_t skies = SP_COUNT(pack, SKY_LAYERS);
    lighting_layout at = {self, memory, sizeof *self};
    *self = (sp_lighting){.pack = *pack, .compiled = *pack};
    self->pack.private_mapped = 0;
    self->groups = take_lighting_section(&at, SP_SECTION_LIGHT_GROUPS, 1);
    self->doors = take_lighting_section(&at, SP_SECTION_LIGHT_DOORS, 1);
    self->lights = take_lighting_section(&at, SP_SECTION_LIGHTS, members);
    self->materials = take_lighting_section(&at, SP_SECTION_MATERIALS, members);
    self->sky = take_lighting_section(&at, SP_SECTION_SKY, skies);
    self->sky_texels = take_lighting_section(&at, SP_SECTION_SKY_TEXELS, skies);
    self->pages = take_lighting_section(&at, SP_SECTION_LIGHT_PAGES, layers);
    self->texels = take_lighting_section(&at, SP_SECTION_LIGHT_TEXELS, layers);
    self->directions = take_lighting_section(&at, SP_SECTION_LIGHT_DIRECTIONS, layers);
    self->probes = take_lighting_section(&at, SP_SECTION_PACKED_PROBES, layers);
    if (layers > 0) {
        sp_lightmap_get(&self->pack, &self->map);
        self->block_count = sp_square_count(&self->map, SP_DISK_BLOCK_SIDE);
        self->cell_count = self->block_count + SP_COUNT(pack, PACKED_PROBES);
    }
    uint64_t parts = (uint64_t)SP_COUNT(pack, LAYER_PATCHES) + SP_COUNT(pack, LAYER_PROBES);
    uint64_t squares = sp_square_count(&self->map, SP_REVISION_SIDE);
    self->wanted = take_lighting_array(&at, SP_COUNT(pack, LIGHT_GROUPS) * sizeof(sp_vec3));
    self->fractions = take_lighting_array(&at, SP_COUNT(pack, LIGHT_DOORS) * sizeof(float));
    self->weights = take_lighting_array(&at, layers * sizeof(sp_vec3));
    self->part_starts = take_lighting_array(&at, ((uint64_t)self->cell_count + 1) * 4);
    self->parts = take_lighting_array(&at, parts * 4);
    self->stale = take_lighting_array(&at, self->cell_count);
    self->square_revisions = take_lighting_array(&at, squares * 8);
    return at.size;
}

size_t sp_lighting_size(const sp_pack *pack)
{
    sp_lighting measured;
    uint64_t size = lay_out_lighting(pack, &measured, NULL);
    return size < SIZE_MAX ? (size_t)size : SIZE_MAX;
}

/* ---- Weights ---- */

/* Whether a lamp's node, which may be SP_NONE, is where its light was baked. */
static bool lamp_is_in_place(const sp_pack *pack, const sp_state *state, uint32_t node)
{
    sp_pose pose;
    return node == SP_NONE || sp_state_get_pose(pack, state, node, &pose) != SP_OK ||
           (pose.flags & (SP_POSE_ON | SP_POSE_MOVED)) == SP_POSE_ON;
}

static sp_vec3 layer_weight(const sp_lighting *self, const sp_state *state, uint32_t index)
{
    const sp_disk_light_layer *layer = &SP_ARRAY(&self->pack, LIGHT_LAYERS)[index];
    float share = lamp_is_in_place(&self->pack, state, layer->node) ? 1 : 0;
    for (uint32_t i = 0; i < SP_DISK_LAYER_DOORS && layer->doors[i] != 0; i++) {
        float openness = self->doors[layer->doors[i] / 2 - 1].openness;
        share *= layer->doors[i] % 2 ? 1 - openness : openness;
    }
    return sp_v3_scale(sp_group_factor(&self->pack, layer->group), share);
}

static float stretch_for_factors(const sp_pack *pack)
{
    float stretch = 1;
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_GROUPS); i++)
        while (stretch * SP_FACTOR_HEADROOM <
               sp_min(sp_v3_largest(sp_group_factor(pack, i)), MAX_GROUP_FACTOR))
            stretch *= 16;
    return stretch;
}

static uint32_t cell_of_part(const sp_lighting *self, uint32_t part)
{
    uint32_t patch_count = SP_COUNT(&self->pack, LAYER_PATCHES);
    return part < patch_count
               ? SP_ARRAY(&self->pack, LAYER_PATCHES)[part].block
               : self->block_count + SP_ARRAY(&self->pack, LAYER_PROBES)[part - patch_count].probe;
}

/* A counting sort, which keeps each cell's parts in the order of their layers. */
static void sort_parts_by_cell(sp_lighting *self)
{
    uint32_t count = SP_COUNT(&self->pack, LAYER_PATCHES) + SP_COUNT(&self->pack, LAYER_PROBES);
    for (uint32_t part = 0; part < count; part++)
        self->part_starts[cell_of_part(self, part)]++;
    for (uint32_t cell = 0; cell < self->cell_count; cell++)
        self->part_starts[cell + 1] += self->part_starts[cell];
    for (uint32_t part = count; part-- > 0;)
        self->parts[--self->part_starts[cell_of_part(self, part)]] = part;
}

sp_status sp_lighting_init(const sp_pack *pack, void *memory, size_t size, sp_lighting **lighting)
{
    *lighting = NULL;
    sp_fault fault;
    if (!sp_memory_suits(memory, size, sp_lighting_size(pack)))
        return SP_ERR_ARGUMENT;
    if (!sp_verify_layers(pack, &fault))
        return SP_ERR_CORRUPT;
    sp_lighting *self = memory;
    lay_out_lighting(pack, self, memory);
    self->stretch = self->compiled_stretch = stretch_for_factors(pack);
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_GROUPS); i++)
        self->wanted[i] = sp_group_factor(pack, i);
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_DOORS); i++)
        self->fractions[i] = 1;
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_LAYERS); i++)
        self->weights[i] = layer_weight(self, NULL, i);
    sort_parts_by_cell(self);
    *lighting = self;
    return SP_OK;
}

const sp_pack *sp_lighting_pack(const sp_lighting *lighting)
{
    return &lighting->pack;
}

sp_status sp_lighting_set_group(sp_lighting *lighting, uint32_t group, const float factor[3])
{
    sp_vec3 wanted = sp_v3_load(factor);
    if (group >= SP_COUNT(&lighting->pack, LIGHT_GROUPS) || !sp_v3_finite(wanted) ||
        sp_v3_largest(sp_v3_negate(wanted)) > 0)
        return SP_ERR_ARGUMENT;
    lighting->wanted[group] = sp_v3_min(sp_v3_abs(wanted), sp_v3_splat(MAX_GROUP_FACTOR));
    return SP_OK;
}

sp_status sp_lighting_set_door(sp_lighting *lighting, uint32_t node, float openness)
{
    const sp_disk_node *record = SP_AT(&lighting->pack, NODES, node);
    if (!record || !(record->flags & SP_DISK_NODE_DOOR) || !(openness >= 0 && openness <= 1))
        return SP_ERR_ARGUMENT;
    uint32_t door = sp_light_door_find(&lighting->pack, node);
    if (door != SP_NONE)
        lighting->fractions[door] = fabsf(openness);
    return SP_OK;
}

/* ---- Updating ---- */

typedef struct lighting_update {
    sp_lighting *self;
    const sp_state *state;
    uint64_t revision;
} lighting_update;

/* Copies `value` over `stored`. If they differed, that is a change to the `part` of the revisions.
 */
static bool revise(const lighting_update *update, uint64_t *part, void *stored, const void *value,
                   size_t size)
{
    if (memcmp(stored, value, size) == 0)
        return false;
    memcpy(stored, value, size);
    update->self->revisions.latest = *part = update->revision;
    return true;
}

static void update_light_groups(const lighting_update *update, bool sky_is_stale)
{
    sp_lighting *self = update->self;
    const sp_pack *pack = &self->pack;
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_GROUPS); i++) {
        if (!revise(update, &self->revisions.latest, self->groups[i].factor, &self->wanted[i],
                    sizeof(sp_vec3)))
            continue;
        for (uint32_t k = 0; k < SP_COUNT(pack, SKY_LAYERS); k++)
            sky_is_stale |= SP_ARRAY(pack, SKY_LAYERS)[k].group == i;
    }
    if (sky_is_stale && SP_COUNT(pack, SKY_LAYERS) > 0) {
        sp_compose_sky(self);
        self->revisions.sky = self->revisions.probes = update->revision;
    }
}

static void update_light_doors(const lighting_update *update)
{
    sp_lighting *self = update->self;
    for (uint32_t i = 0; i < SP_COUNT(&self->pack, LIGHT_DOORS); i++) {
        float openness = self->fractions[i];
        sp_pose pose;
        if (update->state &&
            sp_state_get_pose(&self->pack, update->state, self->doors[i].node, &pose) == SP_OK)
            openness = pose.flags & SP_POSE_OPEN ? openness : pose.flags & SP_POSE_ON ? 0 : 1;
        revise(update, &self->revisions.probes, &self->doors[i].openness, &openness,
               sizeof openness);
    }
}

static void update_light_member(const lighting_update *update, const sp_disk_light_member *member)
{
    sp_lighting *self = update->self;
    sp_vec3 color =
        sp_v3_mul(sp_v3_load(member->color), sp_group_factor(&self->pack, member->group));
    if (member->kind == SP_DISK_MEMBER_MATERIAL) {
        revise(update, &self->revisions.materials, self->materials[member->index].emission, &color,
               sizeof color);
        return;
    }
    sp_disk_light light = self->lights[member->index];
    float largest = sp_v3_largest(color);
    for (int k = 0; k < 3; k++)
        light.color[k] = largest > 0 ? sp_v3_axis(color, k) / largest : member->color[k];
    light.intensity = member->intensity * largest;
    light.bake = lamp_is_in_place(&self->pack, update->state, member->node) ? member->bake
                                                                            : SP_DISK_BAKE_NONE;
    revise(update, &self->revisions.lights, &self->lights[member->index], &light, sizeof light);
}

/* Marks the cells to sum again. Returns whether there may be any. */
static bool update_layer_weights(const lighting_update *update)
{
    sp_lighting *self = update->self;
    const sp_pack *pack = &self->pack;
    bool changed = false;
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_LAYERS); i++) {
        const sp_disk_light_layer *layer = &SP_ARRAY(pack, LIGHT_LAYERS)[i];
        sp_vec3 weight = layer_weight(self, update->state, i);
        if (!revise(update, &self->revisions.latest, &self->weights[i], &weight, sizeof weight))
            continue;
        changed = true;
        uint32_t first_probe = SP_COUNT(pack, LAYER_PATCHES) + layer->first_probe;
        for (uint32_t k = 0; k < layer->patch_count; k++)
            self->stale[cell_of_part(self, layer->first_patch + k)] = 1;
        for (uint32_t k = 0; k < layer->probe_count; k++)
            self->stale[cell_of_part(self, first_probe + k)] = 1;
    }
    return changed;
}

static void compose_stale_cells(const lighting_update *update)
{
    sp_lighting *self = update->self;
    uint32_t blocks[64];
    uint32_t count = 0;
    uint8_t *end = self->stale + self->cell_count;
    for (uint8_t *at = self->stale; (at = memchr(at, 1, (size_t)(end - at)));) {
        uint32_t cell = (uint32_t)(at - self->stale);
        *at = 0;
        if (cell < self->block_count) {
            self->revisions.lightmap = update->revision;
            blocks[count++] = cell;
        } else {
            self->revisions.probes = update->revision;
            sp_compose_probe(self, cell - self->block_count);
        }
        if (count == sizeof blocks / sizeof *blocks) {
            sp_compose_blocks(self, blocks, count);
            count = 0;
        }
    }
    sp_compose_blocks(self, blocks, count);
}

sp_status sp_lighting_compose(sp_lighting *lighting, const sp_state *state, bool everything)
{
    const sp_pack *pack = &lighting->pack;
    if (state && state->node_count != SP_COUNT(pack, NODES))
        return SP_ERR_ARGUMENT;
    const lighting_update update = {lighting, state, lighting->revisions.latest + 1};
    update_light_groups(&update, everything);
    update_light_doors(&update);
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_MEMBERS); i++)
        update_light_member(&update, &SP_ARRAY(pack, LIGHT_MEMBERS)[i]);

    float stretch = lighting->map.page_count > 0 ? stretch_for_factors(pack) : lighting->stretch;
    everything |=
        revise(&update, &lighting->revisions.scales, &lighting->stretch, &stretch, sizeof stretch);
    for (uint32_t i = 0; everything && i < lighting->map.page_count; i++)
        lighting->pages[i].scale =
            sp_lightmap_scale(&lighting->compiled, i) * (stretch / lighting->compiled_stretch);
    if (everything)
        memset(lighting->stale, 1, lighting->cell_count);
    if (update_layer_weights(&update) || everything)
        compose_stale_cells(&update);
    return SP_OK;
}

sp_status sp_lighting_update(sp_lighting *lighting, const sp_state *state)
{
    sp_status status = sp_state_check(sp_lighting_pack(lighting), state);
    return status == SP_OK ? sp_lighting_compose(lighting, state, false) : status;
}

/* ---- What changed ---- */

sp_lighting_revisions sp_lighting_get_revisions(const sp_lighting *lighting)
{
    return lighting->revisions;
}

sp_status sp_lighting_changed_rectangles(const sp_lighting *lighting, uint64_t since,
                                         sp_light_rectangle *rectangles, uint32_t capacity,
                                         uint32_t *count)
{
    const sp_lightmap *map = &lighting->map;
    const uint32_t side = SP_REVISION_SIDE;
    uint32_t columns = sp_squares_over(map->width, side);
    uint32_t rows = sp_squares_over(map->height, side);
    *count = 0;
    for (uint32_t row = 0; row < rows * map->page_count; row++) {
        const uint64_t *revisions = lighting->square_revisions + (size_t)row * columns;
        uint32_t y = row % rows * side;
        for (uint32_t first = 0, end = 0; first < columns; first = ++end) {
            while (end < columns && revisions[end] > since)
                end++;
            if (end > first && (*count)++ < capacity)
                rectangles[*count - 1] =
                    (sp_light_rectangle){.page = row / rows,
                                         .x = first * side,
                                         .y = y,
                                         .width = sp_min_u32(end * side, map->width) - first * side,
                                         .height = sp_min_u32(map->height - y, side)};
        }
    }
    return *count > capacity ? SP_ERR_FULL : SP_OK;
}
