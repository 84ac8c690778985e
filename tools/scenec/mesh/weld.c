/* Decides what is merged and what stays instanced, and builds the welded geometry.
 *
 * Nodes that use the same source meshes with the same traits share a mesh. A node that shares with
 * no other is merged into mesh 0, unless it must keep a transform of its own: it moves, it is an
 * authored level, probes light it, or other tiles have its mesh. */
#include "tools/scenec/mesh/mesh.h"

#include "runtime/core/base/elementary.h"
#include "runtime/core/base/vec.h"
#include "tools/common/base/dedupe.h"
#include "tools/common/base/jobs.h"
#include "tools/common/base/sort.h"
#include "tools/common/geometry/corners.h"
#include "tools/scenec/mesh/node_mesh.h"
#include "tools/scenec/mesh/scene_graph.h"

#include <stdlib.h>

/* Corners and vertices are counted in 32 bits, with room to spare for splitting. */
enum { MAX_TRIANGLES = 1 << 28 };

/* A node that has triangles. */
typedef struct geometry_node {
    sp_node_mesh_plan plan;            /* with this node's own index and world transform */
    const struct geometry_node *first; /* the earliest with the same parts; it may be this one */
    uint32_t mesh;
    bool shared;
    bool unmergeable; /* it needs a transform of its own */
} geometry_node;

typedef struct welder {
    sp_build *build;
    const sp_source *source;
    sp_graph graph;
    sp_interned strings;
    SP_LIST(geometry_node) geometry_nodes;
    SP_LIST(sp_disk_traits) traits;
    sp_node_mesh_context context;
    SP_LIST(sp_node_mesh_plan) plans; /* those to merge, then one for each further mesh */
    size_t merged_count;
    sp_welded_mesh *node_meshes;
} welder;

/* ---- Materials and traits ---- */

static void store_finishes(sp_build *build, const sp_source *source, sp_model *model)
{
    static const sp_disk_finish plain = SP_DISK_DEFAULT_FINISH;
    sp_disk_finish *finishes = SP_NEW(&build->arena, sp_disk_finish, source->materials.count);
    bool any = false;
    for (size_t i = 0; i < source->materials.count; i++) {
        finishes[i] = source->materials.items[i].finish;
        finishes[i].flags =
            source->materials.items[i].transmissive ? SP_DISK_FINISH_TRANSMISSIVE : 0;
        any |=
            memcmp(&finishes[i], &plain, sizeof plain) != 0; /* NOLINT: equal bits are what count */
    }
    SP_PUT(build, model, MATERIAL_FINISHES, finishes, any ? source->materials.count : 0);
}

static void store_materials(welder *work, sp_model *model)
{
    sp_build *build = work->build;
    const sp_source *source = work->source;
    sp_disk_texture *textures = SP_NEW(&build->arena, sp_disk_texture, source->textures.count);
    for (size_t i = 0; i < source->textures.count; i++)
        textures[i] = (sp_disk_texture){
            .name = sp_intern_text(&work->strings, source->textures.items[i].name),
            .width = 1,
            .height = 1};
    sp_disk_material *materials = SP_NEW(&build->arena, sp_disk_material, source->materials.count);
    for (size_t i = 0; i < source->materials.count; i++) {
        materials[i] = source->materials.items[i].record;
        materials[i].name = sp_intern_text(&work->strings, source->materials.items[i].name);
    }
    SP_PUT(build, model, TEXTURES, textures, source->textures.count);
    SP_PUT(build, model, MATERIALS, materials, source->materials.count);
    store_finishes(build, source, model);
}

/* The traits that the rules asked for, without those that this node or material cannot have. */
static uint32_t resolve_flags(uint32_t flags, uint16_t alpha, const sp_graph_node *node)
{
    if (alpha != SP_DISK_ALPHA_OPAQUE && !(flags & SP_DISK_TRAIT_SKY)) {
        flags |= alpha == SP_DISK_ALPHA_MASK ? SP_DISK_TRAIT_CUT_OUT : SP_DISK_TRAIT_BLENDED;
        flags &= ~SP_DISK_TRAIT_OCCLUDE;
    }
    if (!(flags & SP_DISK_TRAIT_DRAW))
        flags &= ~(SP_DISK_TRAIT_OCCLUDE | SP_DISK_TRAIT_LIGHTMAP | SP_DISK_TRAIT_SIMPLIFY);
    if (flags & SP_DISK_TRAIT_SKY)
        flags &= ~SP_DISK_TRAIT_LIGHTMAP;
    if (node->may_leave || node->lod_level > 0)
        flags &= ~SP_DISK_TRAIT_OCCLUDE;
    if (node->movable && (flags & SP_DISK_TRAIT_DRAW) && !(flags & SP_DISK_TRAIT_SHADOW))
        flags |= SP_DISK_TRAIT_SHADOWLESS;
    if (node->movable || node->lod_level > 0)
        flags &= ~(SP_DISK_TRAIT_SHADOW | SP_DISK_TRAIT_LIGHTMAP);
    if (node->lod_level > 0)
        flags &= ~(SP_DISK_TRAIT_COLLIDE | SP_DISK_TRAIT_TRIGGER);
    return flags;
}

/* Lists the node if it has triangles. Each of its parts gets a traits record of its own. */
static void add_geometry_node(welder *work, uint32_t index)
{
    sp_arena *scratch = &work->build->scratch;
    const sp_graph_node *node = &work->graph.nodes[index];
    sp_node_mesh_part *parts = SP_NEW(scratch, sp_node_mesh_part, node->source->part_count);
    geometry_node added = {.plan = {parts, 0, index, node->world},
                           .unmergeable = node->movable || node->lod_group != SP_NONE ||
                                          node->source->rules.is_shared};
    for (uint32_t i = 0; i < node->source->part_count && !node->source->rules.skip; i++) {
        const sp_source_part *part = &node->source->parts[i];
        const sp_source_mesh *mesh = &work->source->meshes.items[part->mesh];
        uint16_t alpha = work->source->materials.items[mesh->material].record.alpha;
        uint32_t flags = resolve_flags(part->flags, alpha, node);
        if ((mesh->triangle_count == 0 && !mesh->terrain) ||
            !(flags & (SP_DISK_TRAIT_DRAW | SP_DISK_TRAIT_COLLIDE | SP_DISK_TRAIT_SHADOW |
                       SP_DISK_TRAIT_TRIGGER)))
            continue;
        if ((flags & (SP_DISK_TRAIT_DRAW | SP_DISK_TRAIT_LIGHTMAP | SP_DISK_TRAIT_SKY)) ==
                SP_DISK_TRAIT_DRAW ||
            (flags & SP_DISK_TRAIT_TRIGGER))
            added.unmergeable = true;
        parts[added.plan.part_count++] =
            (sp_node_mesh_part){part->mesh, (uint32_t)work->traits.count};
        *SP_PUSH(scratch, work->traits) = (sp_disk_traits){
            .material = mesh->material,
            .flags = flags,
            .layers = part->layers,
            .surface = sp_intern_text(&work->strings, part->surface),
            .lightmap_scale = part->lightmap_scale,
        };
    }
    if (added.plan.part_count > 0)
        *SP_PUSH(scratch, work->geometry_nodes) = added;
}

static void merge_equal_traits(welder *work)
{
    sp_deduped kinds = SP_DEDUPE(&work->build->scratch, work->traits.items, work->traits.count);
    sp_disk_traits *unique = SP_NEW(&work->build->arena, sp_disk_traits, kinds.count);
    for (uint32_t i = 0; i < kinds.count; i++)
        unique[i] = work->traits.items[kinds.firsts[i]];
    work->traits.items = unique;
    work->traits.count = work->traits.capacity = kinds.count;
    for (size_t i = 0; i < work->geometry_nodes.count; i++) {
        const sp_node_mesh_plan *plan = &work->geometry_nodes.items[i].plan;
        sp_node_mesh_part *parts =
            (sp_node_mesh_part *)plan->parts; /* add_geometry_node allocated them */
        for (uint32_t k = 0; k < plan->part_count; k++)
            parts[k].traits = kinds.numbers[parts[k].traits];
    }
}

/* ---- Merged or instanced ---- */

static int compare_parts(const sp_node_mesh_plan *a, const sp_node_mesh_plan *b)
{
    if (a->part_count != b->part_count)
        return SP_COMPARE(a->part_count, b->part_count);
    return memcmp(a->parts, b->parts, a->part_count * sizeof *a->parts);
}

static int compare_geometry_nodes(const void *left, const void *right)
{
    const sp_node_mesh_plan *a = &(*(const geometry_node *const *)left)->plan;
    const sp_node_mesh_plan *b = &(*(const geometry_node *const *)right)->plan;
    int sign = compare_parts(a, b);
    return sign != 0 ? sign : SP_COMPARE(a->node, b->node);
}

static void find_sharing(welder *work)
{
    size_t count = work->geometry_nodes.count;
    geometry_node **sorted = SP_NEW(&work->build->scratch, geometry_node *, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &work->geometry_nodes.items[i];
    sp_sort(sorted, count, sizeof *sorted, compare_geometry_nodes);
    for (size_t i = 0; i < count; i++) {
        bool same = i > 0 && compare_parts(&sorted[i - 1]->plan, &sorted[i]->plan) == 0;
        sorted[i]->first = same ? sorted[i - 1]->first : sorted[i];
        if (same)
            sorted[i]->shared = sorted[i - 1]->shared = true;
    }
}

static sp_disk_instance make_instance(const sp_graph_node *node, const sp_transform *transform,
                                      const sp_transform *inverse)
{
    sp_disk_instance instance = {
        .flags = (sp_matrix_determinant(&node->world) < 0 ? SP_DISK_INSTANCE_MIRRORED : 0) |
                 (node->movable ? SP_DISK_INSTANCE_MOVABLE : 0) |
                 (node->off ? SP_DISK_INSTANCE_OFF : 0),
        .door = node->door,
        .lod_group = node->lod_group,
        .lod_level = node->lod_level,
    };
    memcpy(instance.transform, transform->m, sizeof instance.transform);
    memcpy(instance.inverse, inverse->m, sizeof instance.inverse);
    return instance;
}

/* Whether it squashes a mesh into a line or a point. One that is only flattened still shows. */
static bool leaves_no_area(const sp_transform *transform)
{
    for (int axis = 0; axis < 3; axis++) {
        if (!sp_v3_equal(sp_v3_cross(sp_transform_column(transform, axis),
                                     sp_transform_column(transform, (axis + 1) % 3)),
                         sp_v3_splat(0)))
            return false;
    }
    return true;
}

/* Plans the node meshes and makes the instances, all but their bounds. */
static void merge_or_instance(welder *work, sp_welded *welded)
{
    sp_arena *scratch = &work->build->scratch;
    const sp_transform identity = sp_transform_identity();
    const sp_graph_node world = {
        .world = sp_matrix_identity(), .door = SP_NONE, .lod_group = SP_NONE};
    SP_LIST(sp_node_mesh_plan) instanced = {0};
    welded->instances =
        SP_NEW(&work->build->arena, sp_disk_instance, work->geometry_nodes.count + 1);
    welded->instances[0] = make_instance(&world, &identity, &identity);
    welded->instances[0].node = SP_NONE;
    welded->instance_count = 1;

    for (size_t i = 0; i < work->geometry_nodes.count; i++) {
        const geometry_node *one = &work->geometry_nodes.items[i];
        sp_graph_node *node = &work->graph.nodes[one->plan.node];
        sp_transform transform = sp_matrix_round(&node->world);
        sp_transform inverse;
        bool invertible = sp_transform_invert(&transform, &inverse);
        if (work->source->meshes.items[one->plan.parts[0].mesh].terrain) {
            welded->terrain_node = one->plan.node;
            welded->terrain_traits = one->plan.parts[0].traits;
        } else if (!invertible &&
                   (node->movable || node->lod_level > 0 || leaves_no_area(&transform))) {
            sp_warn(work->build, "flat-transform",
                    "node '%s' has a scale of zero and is left out; apply its scale or make it "
                    "non-zero",
                    node->source->name);
        } else if (!invertible || !(one->shared || one->unmergeable)) {
            node->instance = 0;
            *SP_PUSH(scratch, work->plans) = one->plan;
        } else {
            geometry_node *first =
                &work->geometry_nodes.items[one->first - work->geometry_nodes.items];
            if (first->mesh == 0) {
                *SP_PUSH(scratch, instanced) = (sp_node_mesh_plan){
                    one->plan.parts, one->plan.part_count, SP_NONE, world.world};
                first->mesh = (uint32_t)instanced.count;
            }
            node->instance = welded->instance_count++;
            welded->instances[node->instance] = make_instance(node, &transform, &inverse);
            welded->instances[node->instance].mesh = first->mesh;
            welded->instances[node->instance].node = one->plan.node;
        }
    }
    work->merged_count = work->plans.count;
    for (size_t i = 0; i < instanced.count; i++)
        *SP_PUSH(scratch, work->plans) = instanced.items[i];
}

/* ---- Geometry ---- */

static sp_result check_size(const welder *work)
{
    uint64_t size = 0;
    for (size_t i = 0; i < work->plans.count; i++) {
        for (uint32_t k = 0; k < work->plans.items[i].part_count; k++) {
            const sp_source_mesh *mesh =
                &work->source->meshes.items[work->plans.items[i].parts[k].mesh];
            size += sp_max_u32(mesh->triangle_count, mesh->vertex_count / 3);
        }
    }
    if (size > MAX_TRIANGLES || work->strings.bytes.count > INT32_MAX)
        return sp_fail(work->build, SP_BAD_INPUT, "too-large",
                       "the scene has more than %d unique triangles; instance what repeats, or "
                       "split it into several packs",
                       MAX_TRIANGLES);
    return SP_DONE;
}

static void build_node_mesh(void *context, size_t index, sp_worker *worker)
{
    welder *work = context;
    sp_welded_mesh node_mesh =
        sp_node_mesh_build(&worker->scratch, &work->context, &work->plans.items[index]);
    node_mesh.vertices = sp_arena_copy(&worker->results, node_mesh.vertices, node_mesh.vertex_count,
                                       sizeof *node_mesh.vertices);
    node_mesh.triangles = sp_arena_copy(&worker->results, node_mesh.triangles,
                                        node_mesh.triangle_count, sizeof *node_mesh.triangles);
    work->node_meshes[index] = node_mesh;
}

static sp_welded_mesh join_node_meshes(sp_arena *arena, const sp_welded_mesh *node_meshes,
                                       size_t count)
{
    size_t vertex_count = 0;
    size_t triangle_count = 0;
    for (size_t i = 0; i < count; i++) {
        vertex_count += node_meshes[i].vertex_count;
        triangle_count += node_meshes[i].triangle_count;
    }
    sp_welded_mesh mesh = {.vertices = SP_NEW(arena, sp_welded_vertex, vertex_count),
                           .triangles = SP_NEW(arena, sp_welded_triangle, triangle_count),
                           .density_scale = 1};
    for (size_t i = 0; i < count; i++) {
        for (uint32_t t = 0; t < node_meshes[i].triangle_count; t++) {
            sp_welded_triangle *triangle = &mesh.triangles[mesh.triangle_count++];
            *triangle = node_meshes[i].triangles[t];
            for (int k = 0; k < 3; k++)
                triangle->vertex[k] += mesh.vertex_count;
        }
        memcpy(mesh.vertices + mesh.vertex_count, node_meshes[i].vertices,
               node_meshes[i].vertex_count * sizeof *mesh.vertices);
        mesh.vertex_count += node_meshes[i].vertex_count;
    }
    return mesh;
}

static sp_box measure_mesh(const sp_welded_mesh *mesh)
{
    sp_box box = sp_box_empty();
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        box = sp_box_union(box, sp_welded_triangle_box(mesh, i));
    return box;
}

static void build_meshes(welder *work, sp_welded *welded)
{
    sp_build *build = work->build;
    work->node_meshes = SP_NEW(&build->scratch, sp_welded_mesh, work->plans.count);
    sp_jobs_run(build, "welding", work->plans.count, build_node_mesh, work, &build->scratch);

    welded->mesh_count = (uint32_t)(work->plans.count - work->merged_count + 1);
    welded->meshes = SP_NEW(&build->arena, sp_welded_mesh, welded->mesh_count);
    sp_box *boxes = SP_NEW(&build->scratch, sp_box, welded->mesh_count);
    for (uint32_t i = 0; i < welded->mesh_count; i++) {
        welded->meshes[i] =
            i == 0 ? join_node_meshes(&build->arena, work->node_meshes, work->merged_count)
                   : join_node_meshes(&build->arena, &work->node_meshes[work->merged_count + i - 1],
                                      1);
        boxes[i] = measure_mesh(&welded->meshes[i]);
    }
    welded->instances[0].bounds = sp_box_pack(boxes[0]);
    for (uint32_t i = 1; i < welded->instance_count; i++) {
        sp_disk_instance *instance = &welded->instances[i];
        sp_transform transform = sp_transform_load(instance->transform);
        instance->bounds = sp_box_pack(sp_transform_box(&transform, boxes[instance->mesh]));
        if (instance->lod_group != SP_NONE)
            welded->meshes[instance->mesh].keep_whole = true;
        if (work->graph.nodes[instance->node].source->rules.is_shared)
            welded->meshes[instance->mesh].is_shared = true;
    }
}

static sp_result weld_scene(welder *work, sp_welded *welded, sp_model *model)
{
    sp_build *build = work->build;
    SP_TRY(sp_graph_build(build, work->source, &work->graph));
    memcpy(model->origin, work->graph.origin, sizeof model->origin);
    sp_intern_text(&work->strings, ""); /* at offset 0 */
    store_materials(work, model);
    for (uint32_t i = 0; i < work->graph.node_count; i++)
        add_geometry_node(work, i);
    merge_equal_traits(work);
    find_sharing(work);
    merge_or_instance(work, welded);
    sp_graph_store(build, work->source, &work->graph, &work->strings, model);
    SP_TRY(check_size(work));

    welded->traits = work->context.traits = work->traits.items;
    welded->traits_count = (uint32_t)work->traits.count;
    build_meshes(work, welded);
    SP_PUT(build, model, TRAITS, welded->traits, welded->traits_count);
    SP_PUT(build, model, STRINGS, (const char *)work->strings.bytes.items,
           work->strings.bytes.count);
    return SP_DONE;
}

sp_result sp_mesh_weld(sp_build *build, const sp_mesh_settings *settings, const sp_source *source,
                       sp_welded *welded, sp_model *model)
{
    welder work = {
        .build = build,
        .source = source,
        .strings = {.arena = &build->arena},
        .context = {.source = source,
                    .smooth_cosine = (float)sp_cos(settings->smooth_angle * SP_PI / 180)},
    };
    *welded = (sp_welded){.terrain_node = SP_NONE};
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_result result = weld_scene(&work, welded, model);
    sp_arena_rewind(&build->scratch, mark);
    return result;
}
