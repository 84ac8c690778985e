/* SketchUp exports the front and the back of a face as two faces, and Blender then marks both as
 * two-sided. The back of each lies on the front of the other, and they flicker.
 *
 * Each triangle gets a hash that changes its sign when the triangle is reversed. The hashes of a
 * node sum to zero only if its triangles pair off. */
#include "tools/scenec/import/doubled_faces.h"

#include "tools/common/base/dedupe.h"
#include "tools/common/base/os.h"
#include "tools/common/base/random.h"

typedef struct mesh_sum {
    uint64_t value;
    bool known;
} mesh_sum;

static uint64_t scramble(uint64_t bits)
{
    return sp_random_bits(&(sp_random){bits});
}

static uint64_t hash_position(const float position[3])
{
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        float value = position[axis] == 0 ? 0 : position[axis]; /* not -0 */
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = scramble(hash ^ bits);
    }
    return hash;
}

static uint64_t hash_triangle(const sp_source_mesh *mesh, size_t triangle)
{
    uint64_t corners[3];
    for (size_t k = 0; k < 3; k++)
        corners[k] = hash_position(mesh->positions + 3 * (size_t)mesh->indices[3 * triangle + k]);
    /* The first factor ignores the order of the corners, and the rest have their sign. */
    return (scramble(corners[0] + corners[1] + corners[2]) | 1) * (corners[0] - corners[1]) *
           (corners[1] - corners[2]) * (corners[2] - corners[0]);
}

static uint64_t sum_triangles(const sp_source_mesh *mesh)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        sum += hash_triangle(mesh, i);
    return sum;
}

static bool is_doubled(const sp_source *scene, const sp_source_node *node, mesh_sum *sums)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < node->part_count; i++) {
        uint32_t mesh = node->parts[i].mesh;
        if (!sums[mesh].known)
            sums[mesh] = (mesh_sum){sum_triangles(&scene->meshes.items[mesh]), true};
        total += sums[mesh].value;
    }
    return total == 0;
}

/* Clears the flag of each material that some node needs two-sided. */
static void rule_out(sp_arena *arena, const sp_source *scene, bool *doubled)
{
    mesh_sum *sums = SP_NEW(arena, mesh_sum, scene->meshes.count);
    for (size_t n = 0; n < scene->nodes.count; n++) {
        const sp_source_node *node = &scene->nodes.items[n];
        bool matters = false;
        for (uint32_t i = 0; i < node->part_count; i++)
            matters |= doubled[scene->meshes.items[node->parts[i].mesh].material];
        if (!matters || is_doubled(scene, node, sums))
            continue;
        for (uint32_t i = 0; i < node->part_count; i++)
            doubled[scene->meshes.items[node->parts[i].mesh].material] = false;
    }
}

void sp_find_doubled_faces(sp_importer *importer)
{
    sp_build *build = importer->build;
    sp_source *scene = &importer->scene;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    bool *doubled = SP_NEW(&build->scratch, bool, scene->materials.count);
    for (size_t i = 0; i < scene->meshes.count; i++) {
        uint32_t material = scene->meshes.items[i].material;
        doubled[material] =
            scene->materials.items[material].record.flags & SP_DISK_MATERIAL_TWO_SIDED;
    }
    rule_out(&build->scratch, scene, doubled);
    sp_names found = {0};
    for (size_t i = 0; i < scene->materials.count; i++) {
        if (!doubled[i])
            continue;
        scene->materials.items[i].record.flags ^= SP_DISK_MATERIAL_TWO_SIDED;
        *SP_PUSH(&build->arena, found) = scene->materials.items[i].name;
    }
    sp_arena_rewind(&build->scratch, mark);
    if (found.count > 0)
        sp_note(build, "doubled-faces",
                "materials: every face of '%s'%s already has another for its back, so one side "
                "of each is drawn",
                found.items[0],
                found.count > 1
                    ? sp_arena_format(&build->arena, " (and of %zu more)", found.count - 1)
                    : "");
}

/* Marks each of the node's meshes that has the reverse of most of its triangles in that node.
 * Another node does not count: a mirrored copy is exported as the same triangles, reversed. */
static void mark_backed_parts(sp_arena *arena, const sp_source *scene, const sp_source_node *node,
                              bool *is_backed)
{
    SP_LIST(uint64_t) hashes = {0};
    for (uint32_t part = 0; part < node->part_count; part++) {
        const sp_source_mesh *mesh = &scene->meshes.items[node->parts[part].mesh];
        for (size_t i = 0; i < mesh->triangle_count; i++)
            *SP_PUSH(arena, hashes) = hash_triangle(mesh, i);
    }
    size_t count = hashes.count;
    for (size_t i = 0; i < count; i++) {
        uint64_t reverse = 0 - hashes.items[i];
        *SP_PUSH(arena, hashes) = reverse;
    }
    sp_deduped sides = SP_DEDUPE(arena, hashes.items, hashes.count);
    const uint32_t *reverse = sides.numbers + count;
    for (uint32_t part = 0; part < node->part_count; part++) {
        uint32_t mesh = node->parts[part].mesh;
        size_t twin_count = 0;
        for (size_t i = 0; i < scene->meshes.items[mesh].triangle_count; i++)
            twin_count += sides.firsts[*reverse++] < count;
        is_backed[mesh] |= 2 * twin_count > scene->meshes.items[mesh].triangle_count;
    }
}

/* A node is passed over if an earlier one had all its meshes. */
static const bool *find_backed_meshes(sp_arena *arena, const sp_source *scene)
{
    bool *is_backed = SP_NEW(arena, bool, scene->meshes.count);
    bool *is_judged = SP_NEW(arena, bool, scene->meshes.count);
    for (size_t n = 0; n < scene->nodes.count; n++) {
        const sp_source_node *node = &scene->nodes.items[n];
        bool has_new_mesh = false;
        for (uint32_t part = 0; part < node->part_count; part++) {
            has_new_mesh |= !is_judged[node->parts[part].mesh];
            is_judged[node->parts[part].mesh] = true;
        }
        sp_arena_mark mark = sp_arena_save(arena);
        if (has_new_mesh)
            mark_backed_parts(arena, scene, node, is_backed);
        sp_arena_rewind(arena, mark);
    }
    return is_backed;
}

void sp_give_faces_backs(sp_importer *importer)
{
    sp_build *build = importer->build;
    sp_source *scene = &importer->scene;
    if (scene->meshes.count == 0)
        return;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    const bool *is_backed = find_backed_meshes(&build->scratch, scene);
    /* A material that some mesh needs one-sided gets a copy for the others. */
    uint32_t *two_sided = SP_NEW(&build->scratch, uint32_t, scene->materials.count);
    for (uint32_t i = 0; i < scene->materials.count; i++)
        two_sided[i] = i;
    for (size_t m = 0; m < scene->meshes.count; m++)
        if (is_backed[m])
            two_sided[scene->meshes.items[m].material] = SP_NONE;
    bool any = false;
    for (size_t m = 0; m < scene->meshes.count; m++) {
        uint32_t *number = &scene->meshes.items[m].material;
        sp_source_material material = scene->materials.items[*number];
        if (is_backed[m] || (material.record.flags & SP_DISK_MATERIAL_TWO_SIDED))
            continue;
        if (two_sided[*number] == SP_NONE) {
            two_sided[*number] = (uint32_t)scene->materials.count;
            *SP_PUSH(&build->arena, scene->materials) = material;
        }
        *number = two_sided[*number];
        scene->materials.items[*number].record.flags |= SP_DISK_MATERIAL_TWO_SIDED;
        any = true;
    }
    sp_arena_rewind(&build->scratch, mark);
    if (any)
        sp_note(
            build, "two-sided",
            "materials: SketchUp shows both sides of every face, so both are drawn; a rule with "
            "\"two_sided\": false keeps one");
}
