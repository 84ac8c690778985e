/* Measures the meshes that have a static instance, and lists those instances. */
#include "tools/scenec/unwrap/static_scene.h"

#include "tools/common/base/jobs.h"

/* An instance of a mesh with no more triangles than this may get a copy of its own to cut. */
#define MAX_COPIED_TRIANGLES 512u

static bool is_door(const sp_disk_instance *instance)
{
    return instance->door != SP_DISK_NONE && !(instance->flags & SP_DISK_INSTANCE_OFF);
}

static bool is_static(const sp_disk_instance *instance)
{
    return (!(instance->flags & SP_DISK_INSTANCE_MOVABLE) || is_door(instance)) &&
           instance->lod_level == 0;
}

static void measure_static_mesh(void *context, size_t index, sp_worker *worker)
{
    const sp_static_scene *scene = context;
    sp_static_mesh *mesh = &scene->meshes[index];
    mesh->groups = sp_smoothing_groups_make(&worker->results, &worker->scratch, &mesh->geometry);
    for (uint32_t i = 0; i < mesh->groups.count; i++)
        mesh->largest_group =
            sp_max(mesh->largest_group, sp_v3_length(sp_box_extent(mesh->groups.items[i].bounds)));
    for (uint32_t i = 0; i < mesh->geometry.triangle_count; i++) {
        sp_vec3 corners[3];
        sp_welded_triangle_points(&mesh->geometry, i, corners);
        sp_vec3 cross = sp_triangle_cross(corners);
        sp_vec3 parts = sp_v3_mul(cross, sp_v3_normalize(cross));
        float weight = sp_texels_per_area(sp_static_traits(scene, mesh, i)) / 2;
        for (int axis = 0; axis < 3 && sp_v3_finite(parts); axis++)
            mesh->axis_areas[axis] += (double)sp_v3_axis(parts, axis) * weight;
    }
}

/* Exact for faces along the mesh's axes, and for any face under an even scale. */
static double placed_area(const sp_static_mesh *mesh, const sp_transform *transform)
{
    double area = 0;
    for (int axis = 0; axis < 3; axis++)
        area += mesh->axis_areas[axis] *
                sp_v3_length(sp_v3_cross(sp_transform_column(transform, (axis + 1) % 3),
                                         sp_transform_column(transform, (axis + 2) % 3)));
    return area;
}

sp_static_scene sp_static_scene_make(sp_build *build, const sp_welded *welded)
{
    sp_static_scene scene = {.traits = welded->traits,
                             .meshes = SP_NEW(&build->scratch, sp_static_mesh, welded->mesh_count),
                             .mesh_count = welded->mesh_count};
    for (uint32_t i = 0; i < welded->instance_count; i++) {
        uint32_t mesh = welded->instances[i].mesh;
        scene.meshes[mesh].instance_count++;
        scene.meshes[mesh].largest_instance = SP_NONE;
        if (is_static(&welded->instances[i]))
            scene.meshes[mesh].geometry = welded->meshes[mesh];
    }
    sp_jobs_run(build, NULL, scene.mesh_count, measure_static_mesh, &scene, &build->scratch);

    for (uint32_t i = 0; i < welded->instance_count; i++) {
        const sp_disk_instance *record = &welded->instances[i];
        sp_static_mesh *mesh = &scene.meshes[record->mesh];
        if (!is_static(record) || mesh->geometry.triangle_count == 0)
            continue;
        sp_static_instance *instance = SP_PUSH(&build->scratch, scene.instances);
        *instance = (sp_static_instance){
            .index = i,
            .mesh = mesh,
            .is_sole =
                mesh->geometry.is_shared && mesh->instance_count == 1 && !mesh->geometry.keep_whole,
            .is_door = is_door(record),
            .transform = sp_transform_load(record->transform),
            .inverse = sp_transform_load(record->inverse),
            .bounds = sp_box_load(&record->bounds),
            /* An artist's coarse levels are shared, and take their light from this very mesh. */
            .cuttable = !mesh->geometry.keep_whole &&
                        ((mesh->instance_count == 1 && !mesh->geometry.is_shared) ||
                         mesh->geometry.triangle_count <= MAX_COPIED_TRIANGLES),
        };
        instance->area = placed_area(mesh, &instance->transform);
        scene.area += instance->area;
        if (mesh->largest_instance == SP_NONE ||
            instance->area > scene.instances.items[mesh->largest_instance].area)
            mesh->largest_instance = (uint32_t)scene.instances.count - 1;
    }
    return scene;
}

sp_vec3 sp_static_corners(const sp_static_instance *instance, uint32_t triangle, sp_vec3 corners[3])
{
    sp_welded_triangle_points(&instance->mesh->geometry, triangle, corners);
    if (instance->index == 0)
        return sp_triangle_cross(corners);
    for (int i = 0; i < 3; i++)
        corners[i] = sp_transform_point(&instance->transform, corners[i]);
    sp_vec3 cross = sp_triangle_cross(corners);
    return sp_transform_determinant(&instance->transform) < 0 ? sp_v3_negate(cross) : cross;
}
