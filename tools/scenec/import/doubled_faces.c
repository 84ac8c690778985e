/* SketchUp exports the front and the back of a face as two faces, and Blender then marks both as
 * two-sided. The back of each lies on the front of the other, and they flicker.
 *
 * Each triangle gets a hash that changes its sign when the triangle is reversed. The hashes of a
 * node sum to zero only if its triangles pair off. */
#include "tools/scenec/import/doubled_faces.h"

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

static uint64_t sum_triangles(const sp_source_mesh *mesh)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        uint64_t corners[3];
        for (size_t k = 0; k < 3; k++)
            corners[k] = hash_position(mesh->positions + 3 * (size_t)mesh->indices[3 * i + k]);
        /* The first factor ignores the order of the corners, and the rest have their sign. */
        sum += (scramble(corners[0] + corners[1] + corners[2]) | 1) * (corners[0] - corners[1]) *
               (corners[1] - corners[2]) * (corners[2] - corners[0]);
    }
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
