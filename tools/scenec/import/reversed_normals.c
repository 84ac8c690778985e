/* The order of a face's corners says which side is drawn. Shaded by a normal that points the other
 * way, that side is black. A mesh is judged as a whole, and only normals that are nearly opposite
 * count, so a tree whose leaves were given the normals of a ball is left alone. */
#include "tools/scenec/import/reversed_normals.h"

#include "runtime/core/base/triangle.h"
#include "tools/common/base/text.h"

enum { MAX_FACES_TRIED = 128 };

#define REVERSED_COSINE (-0.5f)
#define MIN_REVERSED_SHARE 0.75f

static bool is_reversed(const sp_source_mesh *mesh)
{
    uint32_t tried_count = 0;
    uint32_t reversed_count = 0;
    for (size_t i = 0; i < mesh->triangle_count; i += 1 + mesh->triangle_count / MAX_FACES_TRIED) {
        sp_vec3 corners[3];
        sp_vec3 normal = {0};
        for (size_t k = 0; k < 3; k++) {
            size_t vertex = mesh->indices[3 * i + k];
            corners[k] = sp_v3_load(mesh->positions + 3 * vertex);
            normal = sp_v3_add(normal, sp_v3_load(mesh->normals + 3 * vertex));
        }
        tried_count++;
        reversed_count +=
            sp_v3_dot(sp_triangle_normal(corners), sp_v3_normalize(normal)) < REVERSED_COSINE;
    }
    return (float)reversed_count > MIN_REVERSED_SHARE * (float)tried_count;
}

/* Other meshes may share its streams. Bitangents stay as they were. */
static void negate_normals(sp_arena *arena, sp_source_mesh *mesh)
{
    size_t count = mesh->vertex_count;
    mesh->normals = sp_arena_copy(arena, mesh->normals, 3 * count, sizeof(float));
    for (size_t i = 0; i < 3 * count; i++)
        mesh->normals[i] *= -1;
    if (!mesh->tangents)
        return;
    mesh->tangents = sp_arena_copy(arena, mesh->tangents, 4 * count, sizeof(float));
    for (size_t i = 0; i < count; i++)
        mesh->tangents[4 * i + 3] *= -1;
}

void sp_mend_reversed_normals(sp_importer *importer)
{
    sp_build *build = importer->build;
    sp_source *scene = &importer->scene;
    sp_names found = {0};
    for (size_t i = 0; i < scene->meshes.count; i++) {
        sp_source_mesh *mesh = &scene->meshes.items[i];
        if (!mesh->normals || !is_reversed(mesh))
            continue;
        negate_normals(&build->arena, mesh);
        *SP_PUSH(&build->arena, found) = scene->materials.items[mesh->material].name;
    }
    if (found.count > 0)
        sp_note(
            build, "reversed-normals",
            "import: the normals of a mesh of '%s'%s pointed out of its back, and have been turned",
            found.items[0],
            found.count > 1 ? sp_arena_format(&build->arena, " (and of %zu more)", found.count - 1)
                            : "");
}
