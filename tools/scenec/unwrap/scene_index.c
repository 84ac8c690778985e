/* A two-level BVH: one tree over the instances, and one in its own space for each mesh. */
#include "tools/scenec/unwrap/scene_index.h"

#include "tools/common/base/jobs.h"

static void index_mesh(void *context, size_t number, sp_worker *worker)
{
    const sp_scene_index *index = context;
    const sp_static_mesh *mesh = &index->scene->meshes[number];
    float stretch = index->stretches[number];
    sp_box_items items = {0};
    for (uint32_t i = 0; i < mesh->geometry.triangle_count; i++) {
        if (sp_static_group(mesh, i)->area * stretch * stretch >= index->min_group_area)
            *SP_PUSH(&worker->scratch, items) =
                (sp_box_item){sp_welded_triangle_box(&mesh->geometry, i), i};
    }
    index->meshes[number] = sp_box_tree_make(&worker->results, items.items, items.count);
}

sp_scene_index sp_scene_index_make(sp_build *build, const sp_static_scene *scene,
                                   float min_group_area)
{
    sp_arena *scratch = &build->scratch;
    sp_scene_index index = {.scene = scene,
                            .min_group_area = min_group_area,
                            .stretches = SP_NEW(scratch, float, scene->mesh_count),
                            .meshes = SP_NEW(scratch, sp_box_tree, scene->mesh_count)};
    sp_box_item *items = SP_NEW(scratch, sp_box_item, scene->instances.count);
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const sp_static_instance *instance = &scene->instances.items[i];
        float *stretch = &index.stretches[instance->mesh - scene->meshes];
        *stretch = sp_max(*stretch, sp_transform_stretch(&instance->transform));
        items[i] = (sp_box_item){instance->bounds, i};
    }
    index.instances = sp_box_tree_make(scratch, items, scene->instances.count);
    sp_jobs_run(build, NULL, scene->mesh_count, index_mesh, &index, scratch);
    return index;
}

sp_face_query sp_query_faces(const sp_scene_index *index, sp_box box, sp_vec3 motion)
{
    float reach = sp_v3_equal(motion, sp_v3_splat(0)) ? 0 : 1;
    return (sp_face_query){.index = index,
                           .motion = motion,
                           .instances = sp_box_sweep(&index->instances, box, motion, reach)};
}

bool sp_next_face(sp_face_query *query, sp_placed_face *face)
{
    const sp_static_scene *scene = query->index->scene;
    uint32_t id;
    while (!query->instance || !sp_box_query_next(&query->triangles, &id)) {
        if (!sp_box_query_next(&query->instances, &id))
            return false;
        const sp_static_instance *instance = query->instance = &scene->instances.items[id];
        query->triangles = sp_box_sweep(&query->index->meshes[instance->mesh - scene->meshes],
                                        sp_transform_box(&instance->inverse, query->instances.box),
                                        sp_transform_vector(&instance->inverse, query->motion),
                                        query->instances.reach);
    }
    face->instance = query->instance;
    face->triangle = id;
    return true;
}

sp_face_query sp_query_faces_along(const sp_scene_index *index, const sp_wide_ray *ray)
{
    return sp_query_faces(index, sp_box_grow((sp_box){ray->origin, ray->origin}, ray->margin),
                          sp_v3_scale(ray->direction, ray->reach));
}

float sp_distance_to_face(const sp_wide_ray *ray, sp_placed_face *face)
{
    sp_place_face(face);
    float distance = sp_v3_dot(sp_v3_sub(face->corners[0], ray->origin), face->normal) /
                     sp_v3_dot(ray->direction, face->normal);
    if (!(distance >= 0 && distance <= ray->reach))
        return INFINITY;
    sp_vec3 point = sp_v3_add_scaled(ray->origin, ray->direction, distance);
    float gap = sp_v3_distance(sp_triangle_closest(face->corners, point, NULL), point);
    return gap <= ray->margin ? distance : INFINITY;
}

sp_face_hit sp_first_opaque_face(const sp_scene_index *index, const sp_wide_ray *ray)
{
    sp_face_hit hit = {.distance = INFINITY};
    float best = INFINITY;
    sp_face_query query = sp_query_faces_along(index, ray);
    for (sp_placed_face face; sp_next_face(&query, &face);) {
        uint32_t flags = sp_placed_face_flags(index, &face);
        if (!sp_stops_light(flags))
            continue;
        float distance = sp_distance_to_face(ray, &face);
        bool back = sp_v3_dot(face.normal, ray->direction) > 0;
        float rank = back ? distance : distance + ray->margin;
        if (rank >= best || (!back && distance < 2 * ray->margin))
            continue;
        best = rank;
        hit = (sp_face_hit){distance, face.normal, back, flags & SP_DISK_TRAIT_TWO_SIDED};
        query.instances.reach = query.triangles.reach =
            sp_min((best + ray->margin) / ray->reach, 1);
    }
    return hit;
}
