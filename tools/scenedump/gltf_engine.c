/* Levels of detail, collision meshes and triggers, as children of their nodes, under the names that
 * an engine's importer acts on. docs/engines.md lists the names.
 *
 * Unreal takes the convex hull of whatever is named UCX_, which would fill a room or a doorway. So
 * a mesh gets that name only if it is made of convex pieces. */
#include "tools/scenedump/gltf.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/dedupe.h"
#include "tools/common/base/sort.h"
#include "tools/common/base/union_find.h"

#define MAX_LEVELS 8             /* as many as Unreal takes */
#define MAX_PIECE_TRIANGLES 1024 /* the test for convexity is quadratic */
#define CONVEX_TOLERANCE 1e-3f   /* of a piece's size: covers rounding, and no dent that matters */

enum { COLLISION, TRIGGER, LEVEL_0, LIST_COUNT = LEVEL_0 + MAX_LEVELS };

typedef struct collider {
    uint32_t mesh; /* or SP_NONE */
    bool convex;
    SP_LIST(uint32_t) hulls; /* the meshes of its convex pieces, for Unreal */
} collider;

/* The meshes of one node, which its instances share. */
typedef struct model {
    uint32_t levels[MAX_LEVELS];
    uint32_t level_count;
    collider collision, trigger;
    bool stands_in; /* the node is an artist's UCX_ shape, whose hulls belong to another */
    bool made;
} model;

typedef struct writer {
    sp_gltf_out *gltf;
    sp_arena *scratch;
    bool unreal;
    uint32_t invisible; /* a material, or SP_NONE until one is needed */
    uint32_t shape_count;
} writer;

/* ---- Meshes that are not drawn ---- */

static uint32_t invisible_material(writer *self)
{
    if (self->invisible == SP_NONE) {
        cJSON *material = sp_gltf_out_add(self->gltf, "materials", &self->invisible);
        cJSON_AddStringToObject(material, "name", "Invisible");
        cJSON_AddStringToObject(material, "alphaMode", "MASK");
        sp_json_add_floats(cJSON_AddObjectToObject(material, "pbrMetallicRoughness"),
                           "baseColorFactor", (const float[4]){0}, 4);
        sp_gltf_out_extension(self->gltf, material, "KHR_materials_unlit");
    }
    return self->invisible;
}

static uint32_t add_bare_mesh(writer *self, const char *name, const sp_vec3 *corners, size_t count)
{
    static const sp_gltf_attribute attributes[] = {{"POSITION", 3}, {0}};
    uint32_t index = 0;
    cJSON *primitives = sp_gltf_out_begin_mesh(self->gltf, name, &index);
    sp_gltf_out_primitive(self->gltf, primitives, (const float *)corners, count, attributes,
                          invisible_material(self));
    return index;
}

/* Whether the triangles enclose a volume, and no corner lies in front of any of them. */
static bool is_convex(const sp_vec3 *corners, size_t count)
{
    if (count > 3 * (size_t)MAX_PIECE_TRIANGLES)
        return false;
    sp_box box = sp_box_empty();
    for (size_t i = 0; i < count; i++)
        box = sp_box_add_point(box, corners[i]);
    float tolerance = CONVEX_TOLERANCE * sp_v3_largest(sp_box_extent(box));
    sp_vec3 opening = {0}; /* the faces of a closed surface cancel */
    float area = 0;
    for (size_t face = 0; face < count; face += 3) {
        sp_vec3 cross = sp_triangle_cross(corners + face);
        float length = sp_v3_length(cross);
        opening = sp_v3_add(opening, cross);
        area += length;
        for (size_t i = 0; i < count; i++)
            if (sp_v3_dot(cross, sp_v3_sub(corners[i], corners[face])) > tolerance * length)
                return false;
    }
    return sp_v3_length(opening) <= CONVEX_TOLERANCE * area;
}

typedef struct piece_triangle {
    uint32_t piece;
    sp_vec3 corners[3];
} piece_triangle;

static int compare_pieces(const void *left, const void *right)
{
    return SP_COMPARE(((const piece_triangle *)left)->piece,
                      ((const piece_triangle *)right)->piece);
}

/* Reorders the triangles so that connected ones are together. Returns where each piece ends, the
 * last at `count`. */
static size_t *sort_into_pieces(sp_arena *arena, sp_vec3 *corners, size_t count)
{
    sp_deduped points = SP_DEDUPE(arena, corners, count);
    uint32_t *sets = SP_NEW(arena, uint32_t, points.count);
    sp_union_find_init(sets, points.count);
    for (size_t i = 0; i < count; i++)
        sp_union_find_join(sets, points.numbers[i], points.numbers[i - i % 3]);
    size_t triangle_count = count / 3;
    piece_triangle *triangles = SP_NEW(arena, piece_triangle, triangle_count);
    for (size_t i = 0; i < triangle_count; i++) {
        triangles[i].piece = sp_union_find_root(sets, points.numbers[3 * i]);
        memcpy(triangles[i].corners, corners + 3 * i, sizeof triangles[i].corners);
    }
    sp_sort(triangles, triangle_count, sizeof *triangles, compare_pieces);
    size_t *ends = SP_NEW(arena, size_t, triangle_count);
    for (size_t i = 0, piece = 0; i < triangle_count; i++) {
        memcpy(corners + 3 * i, triangles[i].corners, sizeof triangles[i].corners);
        piece += i > 0 && triangles[i].piece != triangles[i - 1].piece;
        ends[piece] = 3 * (i + 1);
    }
    return ends;
}

static bool is_stand_in(const char *name)
{
    return strncmp(name, "UCX_", 4) == 0;
}

/* An artist's own UCX_ name already says which mesh it belongs to. */
static const char *hull_name(writer *self, const char *target, size_t number)
{
    if (is_stand_in(target))
        return target;
    return sp_arena_format(self->scratch, "UCX_%s_%02zu", target, number);
}

/* `own` names its mesh. `target` is NULL, or the mesh that is drawn, which then gets the hulls. */
static collider make_collider(writer *self, sp_export_triangles triangles,
                              const sp_gltf_holder *holder, const char *own, const char *target)
{
    collider made = {.mesh = SP_NONE, .convex = true};
    size_t count = 3 * triangles.count;
    if (count == 0)
        return made;
    sp_vec3 *corners = SP_NEW(self->scratch, sp_vec3, count);
    for (size_t i = 0; i < count; i++) {
        const sp_export_triangle *triangle = &triangles.items[i / 3];
        corners[i] = sp_transform_point(
            &holder->inverse,
            sp_export_position(self->gltf->export, triangle, sp_gltf_corner(i, holder->mirrored)));
        made.convex &= (triangle->flags & SP_TRAIT_CONVEX) != 0;
    }
    const size_t *ends = made.convex ? &count : sort_into_pieces(self->scratch, corners, count);
    bool all_convex = true;
    for (size_t i = 0, first = 0; first < count && all_convex; first = ends[i++])
        all_convex = made.convex || is_convex(corners + first, ends[i] - first);
    made.convex = all_convex && ends[0] == count;
    if (self->unreal && all_convex)
        for (size_t i = 0, first = 0; first < count; first = ends[i++])
            *SP_PUSH(self->gltf->arena, made.hulls) = add_bare_mesh(
                self, hull_name(self, target ? target : own, i), corners + first, ends[i] - first);
    if (made.hulls.count == 0 || !target)
        made.mesh = add_bare_mesh(self, own, corners, count);
    return made;
}

/* ---- Names ---- */

static const char *level_name(writer *self, const char *name, uint32_t level, uint32_t count)
{
    if (self->unreal && count > 1)
        return sp_arena_format(self->scratch, "LOD%u_%s", level, name);
    return level == 0 ? name : sp_arena_format(self->scratch, "%s_LOD%u-noimp", name, level);
}

static const char *suffixed(writer *self, const char *name, const char *suffix)
{
    return sp_arena_format(self->scratch, "%s%s", name, suffix);
}

/* ---- Nodes ---- */

static model make_model(writer *self, const sp_export_triangles lists[LIST_COUNT],
                        const sp_gltf_holder *holder)
{
    model made = {.made = true, .stands_in = is_stand_in(holder->name)};
    const sp_export_triangles *kept[MAX_LEVELS];
    uint32_t count = 0;
    for (const sp_export_triangles *level = lists + LEVEL_0;
         level < lists + LIST_COUNT && level->count > 0; level++)
        if (count == 0 || level->count < kept[count - 1]->count)
            kept[count++] = level;
    for (uint32_t i = 0; i < count && !self->gltf->export->glb.flat; i++)
        made.levels[made.level_count++] = sp_gltf_out_mesh(
            self->gltf, level_name(self, holder->name, i, count), *kept[i], holder);
    const char *name = holder->name;
    made.collision =
        make_collider(self, lists[COLLISION], holder, suffixed(self, name, "_Collision"),
                      count > 0 || made.stands_in ? name : NULL);
    made.trigger =
        make_collider(self, lists[TRIGGER], holder, suffixed(self, name, "_Trigger"), NULL);
    return made;
}

static void hang(writer *self, cJSON *parent, const char *name, uint32_t mesh)
{
    cJSON_AddNumberToObject(sp_gltf_out_child(self->gltf, parent, name), "mesh", mesh);
}

static void hang_for_unreal(writer *self, const sp_gltf_holder *holder, const collider *shape,
                            const char *suffix)
{
    const char *target = holder->name;
    if (shape->mesh != SP_NONE) {
        target = suffixed(self, target, suffix);
        hang(self, holder->node, target, shape->mesh);
    }
    for (size_t i = 0; i < shape->hulls.count; i++)
        hang(self, holder->node, hull_name(self, target, i), shape->hulls.items[i]);
}

/* No suffix makes an Area3D, but the OMI physics extensions do. */
static void hang_godot_trigger(writer *self, const sp_gltf_holder *holder, const collider *trigger)
{
    sp_gltf_out *gltf = self->gltf;
    const char *type = trigger->convex ? "convex" : "trimesh";
    cJSON *shapes = sp_gltf_out_member(sp_gltf_out_extension(gltf, gltf->root, "OMI_physics_shape"),
                                       "shapes", cJSON_CreateArray);
    cJSON *shape = sp_json_add(shapes, NULL, cJSON_CreateObject());
    cJSON_AddStringToObject(shape, "type", type);
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(shape, type), "mesh", trigger->mesh);
    cJSON *node = sp_gltf_out_child(gltf, holder->node, suffixed(self, holder->name, "_Trigger"));
    cJSON *body = sp_gltf_out_extension(gltf, node, "OMI_physics_body");
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(body, "trigger"), "shape", self->shape_count++);
}

static void hang_model(writer *self, const model *meshes, const sp_gltf_holder *holder,
                       uint32_t instance)
{
    sp_gltf_out *gltf = self->gltf;
    bool grouped = self->unreal && meshes->level_count > 1;
    cJSON *parent =
        grouped ? sp_gltf_out_child(gltf, holder->node, suffixed(self, holder->name, "_LODs"))
                : holder->node;
    for (uint32_t i = 0; i < meshes->level_count; i++) {
        const char *name = level_name(self, holder->name, i, meshes->level_count);
        sp_gltf_out_attach(gltf, i > 0 || grouped ? sp_gltf_out_child(gltf, parent, name) : parent,
                           meshes->levels[i], instance);
    }
    if (self->unreal) {
        hang_for_unreal(self, holder, &meshes->collision, "_Collision");
        hang_for_unreal(self, holder, &meshes->trigger, "_Trigger");
        return;
    }
    if (meshes->collision.mesh != SP_NONE)
        hang(self, holder->node,
             suffixed(self, holder->name, meshes->collision.convex ? "-convcolonly" : "-colonly"),
             meshes->collision.mesh);
    if (meshes->trigger.mesh != SP_NONE)
        hang_godot_trigger(self, holder, &meshes->trigger);
}

static void collect_lists(writer *self, uint32_t instance, sp_export_triangles lists[LIST_COUNT])
{
    sp_export export = *self->gltf->export;
    const sp_pack *pack = export.dump->pack;
    const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[SP_ARRAY(pack, INSTANCES)[instance].mesh];
    lists[COLLISION] = sp_export_collect_trait(&export, self->scratch, instance, SP_TRAIT_COLLIDE);
    lists[TRIGGER] = sp_export_collect_trait(&export, self->scratch, instance, SP_TRAIT_TRIGGER);
    lists[LEVEL_0] = sp_export_collect(&export, self->scratch, instance);
    uint32_t level_count = 0;
    for (uint32_t i = 0; i < mesh->chunk_count && !export.glb.flat && !export.detail.progressive;
         i++)
        level_count =
            sp_max_u32(level_count, sp_lod_level_count(pack, instance, mesh->first_chunk + i));
    for (int i = LEVEL_0 + 1; i < LIST_COUNT && ++export.detail.level < level_count; i++)
        lists[i] = sp_export_collect(&export, self->scratch, instance);
}

/* Returns the last model that it made, which outside instance 0 is the only one. */
static model add_instance(writer *self, uint32_t instance)
{
    sp_export_triangles rest[LIST_COUNT] = {{0}};
    collect_lists(self, instance, rest);
    for (model made = {0};;) {
        uint32_t source = SP_NONE;
        size_t left = 0;
        for (int i = 0; i < LIST_COUNT; i++) {
            left += rest[i].count;
            source = rest[i].count > 0 ? sp_min_u32(source, rest[i].items->node) : source;
        }
        if (left == 0)
            return made;
        sp_export_triangles lists[LIST_COUNT];
        for (int i = 0; i < LIST_COUNT; i++)
            lists[i] = sp_export_take_node(&rest[i], source);
        sp_gltf_holder holder = sp_gltf_out_holder(self->gltf, instance, source);
        made = make_model(self, lists, &holder);
        hang_model(self, &made, &holder, instance);
    }
}

void sp_gltf_out_for_engine(sp_gltf_out *gltf)
{
    const sp_export *export = gltf->export;
    writer self = {gltf, &export->dump->build->scratch, export->glb.engine == SP_ENGINE_UNREAL,
                   SP_NONE, 0};
    model *models = SP_NEW(gltf->arena, model, export->dump->info.mesh_count);
    for (uint32_t i = 0; i < export->dump->info.instance_count; i++) {
        const sp_disk_instance *instance = &SP_ARRAY(export->dump->pack, INSTANCES)[i];
        if (!sp_instance_is_shown(instance))
            continue;
        model *shared = &models[instance->mesh];
        sp_arena_mark mark = sp_arena_save(self.scratch);
        /* Hulls are tied by name to one mesh, and flat copies share none. */
        if (shared->made && !shared->stands_in && !(self.unreal && export->glb.flat)) {
            sp_gltf_holder holder = sp_gltf_out_holder(gltf, i, SP_NONE);
            hang_model(&self, shared, &holder, i);
        } else {
            *shared = add_instance(&self, i);
        }
        sp_arena_rewind(self.scratch, mark);
    }
}
