/* Compiling scenes with levels of detail, and reading their triangles back. */
#include "tests/support/levels.h"

#include "tools/lodgen/lod.h"

#include <stdlib.h>

const sp_pack *test_compile_levels(test_scene *scene)
{
    test_scene_compile(scene);
    assert_int_equal(sp_lod_stage(&scene->build, &scene->settings.lod, &scene->model), SP_DONE);
    sp_lod_report(&scene->build, &scene->settings.lod, &scene->model);
    return test_scene_pack(scene);
}

uint32_t test_add_lumpy_ball(test_scene *scene, uint32_t cells, uint32_t material)
{
    uint32_t index = test_add_ball(scene, sp_v3_splat(0), 1, cells, material);
    sp_source_mesh *mesh = &scene->source.meshes.items[index];
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        sp_vec3 p = sp_v3_load(mesh->positions + 3 * i);
        float lump = 0.05f * (sinf(5 * p.x + 1) + sinf(4 * p.y + 3 * p.z));
        sp_v3_store(mesh->positions + 3 * i, sp_v3_scale(p, 1 + lump));
    }
    return index;
}

sp_vec3 test_face_cross(const test_face *face)
{
    const sp_lod_vertex *v = face->vertices;
    return sp_triangle_cross((sp_vec3[]){v[0].position, v[1].position, v[2].position});
}

static sp_lod_vertex load_vertex(const sp_geometry *geometry, uint32_t index)
{
    sp_lod_vertex vertex = {.position = sp_v3_load(geometry->positions + 3 * index)};
    memcpy(&vertex.normal, geometry->normals + 4 * index, sizeof vertex.normal);
    if (geometry->uvs[0])
        memcpy(&vertex.uvs[0], geometry->uvs[0] + 2 * index, sizeof vertex.uvs[0]);
    if (geometry->colors)
        memcpy(&vertex.color, geometry->colors + 4 * index, sizeof vertex.color);
    if (geometry->light)
        memcpy(&vertex.light, geometry->light + index, sizeof vertex.light);
    return vertex;
}

void test_add_chunk_faces(test_scene *scene, uint32_t instance, uint32_t chunk, sp_detail detail,
                          test_faces *faces)
{
    sp_arena *arena = &scene->build.arena;
    sp_detail_triangles found = sp_detail_gather(&scene->pack, instance, chunk, detail, arena);
    sp_geometry geometry;
    assert_int_equal(sp_geometry_get(&scene->pack, found.geometry, &geometry), SP_OK);
    for (uint32_t i = 0; i < found.count; i++) {
        test_face *face = SP_PUSH(arena, *faces);
        face->traits = found.items[i].traits;
        for (int k = 0; k < 3; k++)
            face->vertices[k] = load_vertex(&geometry, found.items[i].vertex[k]);
    }
}

test_faces test_instance_faces(test_scene *scene, uint32_t instance, sp_detail detail)
{
    const sp_pack *pack = &scene->pack;
    const sp_disk_mesh *mesh = SP_ARRAY(pack, MESHES) + SP_ARRAY(pack, INSTANCES)[instance].mesh;
    test_faces faces = {0};
    for (uint32_t i = 0; i < mesh->chunk_count; i++)
        test_add_chunk_faces(scene, instance, mesh->first_chunk + i, detail, &faces);
    return faces;
}

typedef struct edge {
    sp_vec3 from, to;
} edge;

static int compare_edges(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(edge));
}

bool test_faces_are_closed(test_scene *scene, test_faces faces)
{
    size_t count = 3 * faces.count;
    edge *forward = SP_NEW(&scene->build.arena, edge, count);
    edge *backward = SP_NEW(&scene->build.arena, edge, count);
    for (size_t i = 0; i < count; i++) {
        const sp_lod_vertex *vertices = faces.items[i / 3].vertices;
        /* Adding 0 makes -0 and 0 the same bytes. */
        forward[i].from = backward[i].to = sp_v3_add(vertices[i % 3].position, sp_v3_splat(0));
        forward[i].to = backward[i].from =
            sp_v3_add(vertices[(i + 1) % 3].position, sp_v3_splat(0));
    }
    qsort(forward, count, sizeof(edge), compare_edges);
    qsort(backward, count, sizeof(edge), compare_edges);
    for (size_t i = 0; i < count; i++)
        if (compare_edges(&forward[i], &backward[i]) != 0)
            return false;
    return true;
}
