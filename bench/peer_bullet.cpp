/* Bullet, as a game would use it for static geometry. It has no C interface, hence this file. */
#include "bench/peers.h"

#include <btBulletCollisionCommon.h>
#include <cmath>
#include <numeric>
#include <vector>

static std::vector<int> counting(size_t count)
{
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

struct bullet_scene {
    std::vector<int> indices;
    btTriangleIndexVertexArray mesh;
    btBvhTriangleMeshShape shape;
    btCollisionObject object;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher;
    btDbvtBroadphase broadphase;
    btCollisionWorld world;

    /* Quantised nodes are the faster kind, but they hold no more than 2^21 triangles. */
    bullet_scene(const sp_vec3 *corners, int count)
        : indices(counting(3 * size_t(count))),
          mesh(count, indices.data(), 3 * sizeof(int), 3 * count, const_cast<float *>(&corners->x),
               sizeof(sp_vec3)),
          shape(&mesh, count < 1 << 21), dispatcher(&configuration),
          world(&dispatcher, &broadphase, &configuration)
    {
        object.setCollisionShape(&shape);
        world.addCollisionObject(&object);
    }
};

static btVector3 vector_of(sp_vec3 v)
{
    return btVector3(v.x, v.y, v.z);
}

bullet_scene *bullet_from_corners(const sp_vec3 *corners, uint32_t triangle_count)
{
    return new bullet_scene(corners, int(triangle_count));
}

void bullet_free(bullet_scene *scene)
{
    delete scene;
}

float bullet_sweep(const bullet_scene *scene, const sp_shape *capsule, sp_vec3 move)
{
    btCapsuleShape shape(capsule->radius, 2 * capsule->half_axes[0].y);
    btVector3 from = vector_of(capsule->center);
    btVector3 to = from + vector_of(move);
    btCollisionWorld::ClosestConvexResultCallback first(from, to);
    scene->world.convexSweepTest(&shape, btTransform(btQuaternion::getIdentity(), from),
                                 btTransform(btQuaternion::getIdentity(), to), first);
    return first.m_closestHitFraction;
}
