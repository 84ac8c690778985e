/* Embree, and Assimp in front of it: how a program with no scene compiler would cast a ray. */
#include "bench/harness.h"
#include "bench/peers.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <embree3/rtcore.h>
#include <stdlib.h>

struct embree_scene {
    RTCDevice device;
    RTCScene scene;
};

static RTCScene new_scene(RTCDevice device, embree_build build)
{
    RTCScene scene = rtcNewScene(device);
    if (build != EMBREE_DEFAULT)
        rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    if (build == EMBREE_HIGH_QUALITY_ROBUST)
        rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    return scene;
}

static embree_scene *begin_scene(embree_build build)
{
    embree_scene *self = malloc(sizeof *self);
    if (!self)
        abort();
    self->device = rtcNewDevice("threads=1");
    self->scene = new_scene(self->device, build);
    return self;
}

/* Adds a mesh and gives its indices to be filled in. */
static uint32_t *add_mesh(embree_scene *self, const void *positions, size_t vertex_count,
                          size_t triangle_count)
{
    RTCGeometry mesh = rtcNewGeometry(self->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    memcpy(rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                   sizeof(sp_vec3), vertex_count),
           positions, vertex_count * sizeof(sp_vec3));
    uint32_t *indices = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                                3 * sizeof(uint32_t), triangle_count);
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(self->scene, mesh);
    rtcReleaseGeometry(mesh);
    return indices;
}

static void commit_corners(embree_scene *self, const sp_vec3 *corners, uint32_t triangle_count)
{
    uint32_t *indices = add_mesh(self, corners, 3 * (size_t)triangle_count, triangle_count);
    for (uint32_t i = 0; i < 3 * triangle_count; i++)
        indices[i] = i;
    rtcCommitScene(self->scene);
}

embree_scene *embree_from_corners(const sp_vec3 *corners, uint32_t triangle_count,
                                  embree_build build)
{
    embree_scene *self = begin_scene(build);
    commit_corners(self, corners, triangle_count);
    return self;
}

embree_scene *embree_from_instances(const embree_mesh *meshes, uint32_t mesh_count,
                                    const sp_transform *transforms, embree_build build)
{
    embree_scene *self = begin_scene(build);
    for (const embree_mesh *mesh = meshes; mesh < meshes + mesh_count; mesh++) {
        embree_scene shared = {self->device, new_scene(self->device, build)};
        commit_corners(&shared, mesh->corners, mesh->triangle_count);
        for (uint32_t i = 0; i < mesh->copy_count; i++) {
            RTCGeometry instance = rtcNewGeometry(self->device, RTC_GEOMETRY_TYPE_INSTANCE);
            rtcSetGeometryInstancedScene(instance, shared.scene);
            rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, transforms++);
            rtcCommitGeometry(instance);
            rtcAttachGeometry(self->scene, instance);
            rtcReleaseGeometry(instance);
        }
        rtcReleaseScene(shared.scene);
    }
    rtcCommitScene(self->scene);
    return self;
}

embree_scene *embree_from_model(const char *path, embree_build build, double *seconds)
{
    embree_scene *self = begin_scene(build);
    double start = bench_seconds();
    const struct aiScene *model = aiImportFile(path, aiProcess_Triangulate | aiProcess_SortByPType |
                                                         aiProcess_PreTransformVertices);
    if (!model) {
        embree_free(self);
        return NULL;
    }
    for (unsigned i = 0; i < model->mNumMeshes; i++) {
        const struct aiMesh *mesh = model->mMeshes[i];
        if (!(mesh->mPrimitiveTypes & aiPrimitiveType_TRIANGLE))
            continue;
        uint32_t *indices = add_mesh(self, mesh->mVertices, mesh->mNumVertices, mesh->mNumFaces);
        for (unsigned face = 0; face < mesh->mNumFaces; face++)
            memcpy(indices + 3 * face, mesh->mFaces[face].mIndices, 3 * sizeof *indices);
    }
    rtcCommitScene(self->scene);
    *seconds = bench_seconds() - start;
    aiReleaseImport(model);
    return self;
}

void embree_free(embree_scene *scene)
{
    rtcReleaseScene(scene->scene);
    rtcReleaseDevice(scene->device);
    free(scene);
}

static struct RTCRay embree_ray(const sp_ray *ray)
{
    return (struct RTCRay){.org_x = ray->origin.x,
                           .org_y = ray->origin.y,
                           .org_z = ray->origin.z,
                           .tnear = ray->min_distance,
                           .dir_x = ray->direction.x,
                           .dir_y = ray->direction.y,
                           .dir_z = ray->direction.z,
                           .tfar = ray->max_distance,
                           .mask = UINT32_MAX};
}

float embree_raycast(const embree_scene *scene, const sp_ray *ray)
{
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    struct RTCRayHit query;
    query.ray = embree_ray(ray);
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene->scene, &context, &query);
    return query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? INFINITY : query.ray.tfar;
}

bool embree_raycast_any(const embree_scene *scene, const sp_ray *ray)
{
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    struct RTCRay query = embree_ray(ray);
    rtcOccluded1(scene->scene, &context, &query);
    return query.tfar < 0;
}
