/* An artist's coarse levels become ordinary levels of the group's largest level-0 instance, the
 * *host*, so that the runtime has one mechanism. Other level-0 instances in the group get empty
 * levels that switch with the host's. Coarse triangles are moved into the host's space, and take
 * their baked light from the nearest point of its surface. */
#include "tools/lodgen/authored.h"

#include "runtime/core/base/radix_sort.h"
#include "runtime/core/base/triangle.h"
#include "tools/common/base/dedupe.h"
#include "tools/common/geometry/corners.h"
#include "tools/lodgen/proximity.h"

/* A level may differ in ways that no distance shows, such as its material. So level 1 waits until
 * the object is this many times the accepted error across, and each later one for half as many. */
#define FIRST_SWITCH_SIZE 512.0f

#define PLACEMENT_SLACK 1e-4f /* of a transform's entries, or of the mesh's size: rounding */
#define CHART_SLACK 1.0f      /* texels by which a triangle's light may depart from level 0's */
#define LIGHT_INSET 0.33f     /* of the way to a triangle's middle, away from the dark of creases */

typedef struct member {
    uint32_t instance;
    uint32_t mesh;
    uint32_t level;
    sp_transform to_host;
} member;

/* Members are in order of level. */
typedef struct group {
    member *members;
    uint32_t count;
    uint32_t host_mesh;
    uint32_t host;        /* among the members */
    uint32_t first_chain; /* one for each level-0 member */
} group;

/* The drawn triangles of some members, in the host's space, with three vertices each. */
typedef struct soup {
    SP_LIST(sp_lod_vertex) vertices;
    SP_LIST(sp_proximity_triangle) triangles;
    SP_LIST(sp_sort_pair) by_traits; /* a triangle's traits and its index; not yet grouped */
} soup;

static sp_lod_vertex placed_vertex(const sp_pack *pack, uint32_t index, const sp_transform *to_host,
                                   const sp_transform *inverse)
{
    sp_lod_vertex vertex = sp_lod_vertex_load(pack, index);
    float sign = (float)vertex.tangent.xyzw[3] * sp_transform_determinant(to_host);
    sp_vec3 normal = sp_transform_normal(inverse, sp_direction_load(&vertex.normal));
    sp_vec3 tangent = sp_transform_vector(to_host, sp_direction_load(&vertex.tangent));
    vertex.position = sp_transform_point(to_host, vertex.position);
    vertex.normal = sp_direction_pack(sp_v3_normalize(normal), 0);
    vertex.tangent = sp_direction_pack(sp_v3_normalize(tangent), (float)((sign > 0) - (sign < 0)));
    return vertex;
}

static void add_member(const sp_pack *pack, const member *source, soup *out, sp_arena *arena)
{
    const sp_disk_mesh *mesh = SP_ARRAY(pack, MESHES) + source->mesh;
    bool mirrored = sp_transform_determinant(&source->to_host) < 0;
    sp_transform inverse;
    sp_transform_invert(&source->to_host, &inverse);
    for (uint32_t t = mesh->first_triangle; t < mesh->first_triangle + mesh->triangle_count; t++) {
        const sp_disk_traits *traits = sp_pack_triangle_traits(pack, t);
        if (!(traits->flags & SP_DISK_TRAIT_DRAW))
            continue;
        *SP_PUSH(arena, out->by_traits) = (sp_sort_pair){
            (uint32_t)(traits - SP_ARRAY(pack, TRAITS)), (uint32_t)out->triangles.count};
        sp_proximity_triangle *triangle = SP_PUSH(arena, out->triangles);
        sp_lod_vertex *vertices = SP_EXTEND(arena, out->vertices, 3);
        for (int k = 0; k < 3; k++) {
            uint32_t index = SP_ARRAY(pack, CORNERS)[t].vertex[mirrored ? 2 - k : k];
            vertices[k] = placed_vertex(pack, index, &source->to_host, &inverse);
            triangle->corners[k] = vertices[k].position;
        }
    }
}

/* ---- Light ---- */

/* The host's level 0. */
typedef struct lit_surface {
    soup soup;
    sp_proximity surface;
} lit_surface;

static sp_disk_light_vertex light_at(lit_surface *host, sp_vec3 point, sp_vec3 front)
{
    uint32_t nearest = sp_proximity_nearest(&host->surface, point, front);
    const sp_lod_vertex *vertices = host->soup.vertices.items + 3 * nearest;
    float weights[3];
    sp_nearest_weights(host->soup.triangles.items[nearest].corners, point, weights);
    const sp_disk_light_vertex lights[3] = {vertices[0].light, vertices[1].light,
                                            vertices[2].light};
    return sp_light_vertex_blend(lights, weights);
}

static sp_vec3 blend(const sp_vec3 corners[3], sp_vec3 weights)
{
    sp_vec3 sum = sp_v3_scale(corners[0], weights.x);
    return sp_v3_add_scaled(sp_v3_add_scaled(sum, corners[1], weights.y), corners[2], weights.z);
}

/* Whether interpolating the corners' texels gives level 0's all over the triangle, which it does
 * if the triangle lies on one chart. */
static bool fits_chart(lit_surface *host, const sp_vec3 corners[3], sp_vec3 front,
                       const sp_lod_vertex vertices[3])
{
    static const sp_vec3 samples[] = {{1, 0, 0},
                                      {0, 1, 0},
                                      {0, 0, 1},
                                      {0.45f, 0.45f, 0.1f},
                                      {0.45f, 0.1f, 0.45f},
                                      {0.1f, 0.45f, 0.45f},
                                      {0.34f, 0.33f, 0.33f}};
    sp_vec3 texels[3];
    for (int k = 0; k < 3; k++)
        texels[k] = sp_v3(vertices[k].light.texel[0], vertices[k].light.texel[1], 0);
    const sp_disk_light_vertex *first = &vertices[0].light;
    for (size_t i = 0; i < SP_LENGTH(samples); i++) {
        sp_disk_light_vertex light =
            i < 3 ? vertices[i].light : light_at(host, blend(corners, samples[i]), front);
        sp_vec3 texel = sp_v3(light.texel[0], light.texel[1], 0);
        if (light.mode != SP_DISK_LIT_BY_TEXEL || light.page != first->page ||
            light.back_page != first->back_page ||
            memcmp(light.back_shift, first->back_shift, sizeof light.back_shift) != 0 ||
            sp_v3_distance(texel, blend(texels, samples[i])) > CHART_SLACK)
            return false;
    }
    return true;
}

/* Where the vertices that are equal but for light look for it: a little towards the middle of
 * their triangles, and facing as those do. */
typedef struct light_sample {
    sp_vec3 offset;
    sp_vec3 front;
    float area;
} light_sample;

static light_sample *place_samples(const soup *level, const uint32_t *numbers, sp_arena *arena)
{
    light_sample *samples = SP_NEW(arena, light_sample, level->vertices.count);
    for (size_t i = 0; i < level->vertices.count; i++) {
        const sp_vec3 *corners = level->triangles.items[i / 3].corners;
        sp_vec3 cross = sp_triangle_cross(corners);
        float area = sp_v3_length(cross);
        sp_vec3 inward = sp_v3_sub(blend(corners, sp_v3_splat(1.0f / 3)), corners[i % 3]);
        light_sample *sample = &samples[numbers[i]];
        sample->offset = sp_v3_add_scaled(sample->offset, inward, area);
        sample->front = sp_v3_add(sample->front, cross);
        sample->area += area;
    }
    return samples;
}

static void light_level(lit_surface *host, soup *level, sp_arena *scratch)
{
    for (size_t i = 0; i < level->vertices.count; i++)
        level->vertices.items[i].light = (sp_disk_light_vertex){0};
    if (host->surface.count == 0)
        return;
    const uint32_t *numbers =
        SP_DEDUPE(scratch, level->vertices.items, level->vertices.count).numbers;
    const light_sample *samples = place_samples(level, numbers, scratch);

    for (size_t t = 0; t < level->triangles.count; t++) {
        const sp_vec3 *corners = level->triangles.items[t].corners;
        sp_lod_vertex *vertices = level->vertices.items + 3 * t;
        sp_vec3 front = sp_triangle_normal(corners);
        for (int k = 0; k < 3; k++)
            vertices[k].light = light_at(host, corners[k], front);
        if (fits_chart(host, corners, front, vertices))
            continue;

        bool baked = true;
        for (size_t k = 0; k < 3; k++) {
            const light_sample *sample = &samples[numbers[3 * t + k]];
            float inset = LIGHT_INSET / sp_max(sample->area, FLT_MIN);
            vertices[k].light = light_at(host, sp_v3_add_scaled(corners[k], sample->offset, inset),
                                         sp_v3_normalize(sample->front));
            baked &= vertices[k].light.mode != SP_DISK_LIT_BY_PROBES;
            vertices[k].light.mode = SP_DISK_LIT_BY_VERTEX;
        }
        for (int k = 0; k < 3 && !baked; k++)
            vertices[k].light = (sp_disk_light_vertex){0};
    }
}

/* ---- Levels ---- */

static sp_proximity soup_surface(const soup *source, sp_arena *arena)
{
    return sp_proximity_new(source->triangles.items, (uint32_t)source->triangles.count, arena);
}

/* From the corners, the edges' middles and the middle of each triangle. */
static float distance(const soup *from, sp_proximity *to, float least)
{
    for (size_t t = 0; t < from->triangles.count; t++) {
        const sp_vec3 *corners = from->triangles.items[t].corners;
        least = sp_proximity_max_distance(to, blend(corners, sp_v3_splat(1.0f / 3)), least);
        for (int k = 0; k < 3; k++) {
            least = sp_proximity_max_distance(to, corners[k], least);
            least = sp_proximity_max_distance(
                to, sp_v3_lerp(corners[k], corners[(k + 1) % 3], 0.5f), least);
        }
    }
    return least;
}

static void build_level(soup *source, sp_built_level *level, sp_arena *arena, sp_arena *scratch)
{
    uint32_t count = (uint32_t)source->triangles.count;
    if (count == 0)
        return;
    sp_deduped welded = SP_DEDUPE(scratch, source->vertices.items, source->vertices.count);

    sp_group_pairs(scratch, source->by_traits.items, count);
    sp_level_triangle *triangles = SP_NEW(scratch, sp_level_triangle, count);
    for (uint32_t i = 0; i < count; i++) {
        sp_sort_pair pair = source->by_traits.items[i];
        const uint32_t *corners = welded.numbers + 3 * pair.value;
        triangles[i] =
            (sp_level_triangle){{{corners[0], corners[1], corners[2]}}, pair.key, SP_NONE};
    }
    const uint32_t *used = sp_level_build(triangles, count, welded.count, level, arena, scratch);
    for (uint32_t i = 0; i < level->vertex_count; i++)
        level->vertices[i] = source->vertices.items[welded.firsts[used[i]]];
}

/* Takes the next level's members, from `*next` on. */
static soup take_level(const sp_pack *pack, const group *source, uint32_t *next, sp_arena *arena)
{
    soup level = {0};
    uint32_t number = source->members[*next].level;
    for (; *next < source->count && source->members[*next].level == number; ++*next)
        add_member(pack, &source->members[*next], &level, arena);
    return level;
}

static sp_built_chain host_chain(const sp_pack *pack, const group *source, sp_arena *arena,
                                 sp_arena *scratch)
{
    lit_surface host = {0};
    if (SP_COUNT(pack, LIGHT_VERTICES) > 0)
        add_member(pack, &source->members[source->host], &host.soup, scratch);
    host.surface = soup_surface(&host.soup, scratch);

    uint32_t next = 0;
    soup finest = take_level(pack, source, &next, scratch);
    sp_proximity finest_surface = soup_surface(&finest, scratch);
    sp_box bounds = sp_box_union(finest_surface.bounds,
                                 sp_box_load(&SP_ARRAY(pack, MESHES)[source->host_mesh].bounds));
    float min_error = sp_v3_length(sp_box_extent(bounds)) / FIRST_SWITCH_SIZE;

    sp_built_chain chain = {
        .record = {.bounds = sp_box_pack(bounds), .stopped_by = SP_DISK_LOD_STOPPED_BY_ARTIST},
        .levels = SP_NEW(arena, sp_built_level, source->count)};
    while (next < source->count && chain.record.level_count < SP_DISK_MAX_LEVELS - 1) {
        soup coarse = take_level(pack, source, &next, scratch);
        sp_proximity surface = soup_surface(&coarse, scratch);
        sp_built_level *level = &chain.levels[chain.record.level_count++];
        level->record.same_as = chain.record.level_count;
        level->record.surface_error =
            distance(&coarse, &finest_surface, distance(&finest, &surface, 0));
        level->record.visible_error = sp_max(level->record.surface_error, min_error);
        min_error = 2 * level->record.visible_error;
        light_level(&host, &coarse, scratch);
        build_level(&coarse, level, arena, scratch);
    }
    return chain;
}

/* Its bounds enclose the host's, so it never vanishes before the host has changed level. */
static sp_built_chain empty_chain(const sp_built_chain *host, const member *guest, sp_arena *arena)
{
    sp_transform to_guest;
    sp_transform_invert(&guest->to_host, &to_guest);
    sp_built_chain chain = {.record = host->record,
                            .levels = SP_NEW(arena, sp_built_level, host->record.level_count)};
    chain.record.bounds =
        sp_box_pack(sp_transform_box(&to_guest, sp_box_load(&host->record.bounds)));
    float error = host->levels[0].record.visible_error / sp_transform_stretch(&guest->to_host);
    for (uint32_t i = 0; i < host->record.level_count; i++)
        chain.levels[i].record = (sp_disk_lod_level){.visible_error = error, .same_as = 1};
    return chain;
}

/* ---- Groups ---- */

static uint32_t drawn_size(const sp_disk_mesh *mesh)
{
    return mesh->flags & SP_DISK_TRAIT_DRAW ? mesh->triangle_count : 0;
}

/* From instances in order of level. It has no members unless it has a level 0 and a coarser one. */
static group make_group(const sp_pack *pack, const sp_sort_pair *instances, uint32_t count,
                        sp_arena *arena)
{
    const sp_disk_instance *all = SP_ARRAY(pack, INSTANCES);
    const sp_disk_mesh *meshes = SP_ARRAY(pack, MESHES);
    group result = {.members = SP_NEW(arena, member, count), .count = count};
    for (uint32_t i = 0; i < count; i++) {
        const sp_disk_instance *instance = &all[instances[i].value];
        result.members[i] = (member){
            .instance = instances[i].value, .mesh = instance->mesh, .level = instance->lod_level};
        if (instance->lod_level > 0)
            continue;
        if (meshes[instance->mesh].chunk_count > 1)
            return (group){0};
        if (drawn_size(&meshes[instance->mesh]) >
            drawn_size(&meshes[result.members[result.host].mesh]))
            result.host = i;
    }
    if (result.members[0].level > 0 || result.members[count - 1].level == 0)
        return (group){0};

    const sp_disk_instance *host = &all[result.members[result.host].instance];
    sp_transform from_world = sp_transform_load(host->inverse);
    result.host_mesh = host->mesh;
    for (uint32_t i = 0; i < count; i++) {
        const float *rows = all[result.members[i].instance].transform;
        sp_transform to_world = sp_transform_load(rows);
        bool in_place = true;
        for (int k = 0; k < 12; k++)
            in_place &= rows[k] == host->transform[k];
        result.members[i].to_host =
            in_place ? sp_transform_identity() : sp_transform_multiply(&from_world, &to_world);
    }
    return result;
}

static bool groups_alike(const sp_pack *pack, const group *a, const group *b)
{
    if (a->host_mesh != b->host_mesh || a->count != b->count)
        return false;
    sp_box bounds = sp_box_load(&SP_ARRAY(pack, MESHES)[a->host_mesh].bounds);
    float size = sp_v3_length(sp_box_extent(bounds));
    for (uint32_t i = 0; i < a->count; i++) {
        const member *first = &a->members[i];
        const member *second = &b->members[i];
        if (first->mesh != second->mesh || first->level != second->level)
            return false;
        for (int column = 0; column < 4; column++)
            if (sp_v3_distance(sp_transform_column(&first->to_host, column),
                               sp_transform_column(&second->to_host, column)) >
                PLACEMENT_SLACK * (column == 3 ? size : 1))
                return false;
    }
    return true;
}

static void add_chains(const sp_pack *pack, group *source, sp_authored *authored, sp_arena *arena,
                       sp_arena *scratch)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_built_chain host = host_chain(pack, source, arena, scratch);
    sp_arena_rewind(scratch, mark);
    source->first_chain = SP_COUNT(pack, CHUNKS) + (uint32_t)authored->chains.count;
    for (uint32_t i = 0; source->members[i].level == 0; i++) {
        sp_built_chain chain =
            i == source->host ? host : empty_chain(&host, &source->members[i], arena);
        *SP_PUSH(arena, authored->chains) = chain;
    }
}

/* The instances that are in groups, keyed by group and within each in order of level. */
static sp_sort_pair *sort_members(const sp_pack *pack, uint32_t *count, sp_arena *arena)
{
    const sp_disk_instance *instances = SP_ARRAY(pack, INSTANCES);
    sp_sort_pair *pairs = SP_NEW(arena, sp_sort_pair, 2 * (size_t)SP_COUNT(pack, INSTANCES));
    *count = 0;
    for (uint32_t i = 1; i < SP_COUNT(pack, INSTANCES); i++)
        if (instances[i].lod_group != SP_NONE)
            pairs[(*count)++] = (sp_sort_pair){instances[i].lod_level, i};
    sp_sort_pairs(pairs, pairs + *count, *count);
    for (uint32_t i = 0; i < *count; i++)
        pairs[i].key = instances[pairs[i].value].lod_group;
    sp_sort_pairs(pairs, pairs + *count, *count);
    return pairs;
}

sp_authored sp_authored_build(const sp_pack *pack, sp_arena *arena, sp_arena *scratch)
{
    sp_authored authored = {.instance_chains = SP_NEW(arena, uint32_t, SP_COUNT(pack, INSTANCES))};
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++)
        authored.instance_chains[i] = SP_NONE;

    uint32_t count;
    const sp_sort_pair *pairs = sort_members(pack, &count, scratch);
    group *distinct = SP_NEW(scratch, group, count);
    uint32_t distinct_count = 0;
    for (uint32_t first = 0, end = 1; end <= count; end++) {
        if (end < count && pairs[end].key == pairs[first].key)
            continue;
        group found = make_group(pack, pairs + first, end - first, scratch);
        first = end;
        if (found.count == 0)
            continue;
        group *alike = distinct;
        while (alike < distinct + distinct_count && !groups_alike(pack, alike, &found))
            alike++;
        if (alike == distinct + distinct_count) {
            distinct[distinct_count++] = found;
            add_chains(pack, alike, &authored, arena, scratch);
        }
        for (uint32_t i = 0; found.members[i].level == 0; i++)
            authored.instance_chains[found.members[i].instance] = alike->first_chain + i;
    }
    return authored;
}
