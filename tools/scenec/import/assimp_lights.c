/* Copies the lights and cameras that Assimp has read. */
#include "runtime/core/base/elementary.h"
#include "tools/scenec/import/assimp.h"

/* Where a file has only the outer cone, the share of its angle that gets the full strength. */
#define INNER_CONE_SHARE 0.85f

/* 3D Studio's lens in millimetres, times its field of view. */
#define LENS_TIMES_DEGREES 2400.0f

static sp_vec3 direction_or(struct aiVector3D given, sp_vec3 otherwise)
{
    sp_vec3 direction = sp_v3_normalize(sp_assimp_vector(given));
    return sp_v3_length(direction) > 0 ? direction : otherwise;
}

static sp_vec3 position_of(struct aiVector3D given)
{
    return sp_v3_finite(sp_assimp_vector(given)) ? sp_assimp_vector(given) : sp_v3_splat(0);
}

/* Only a name ties a light or a camera to its node. Those of one name come in the order of their
 * nodes, so each takes the first that is free, and prefers one without meshes. */
static uint32_t claim_node(sp_importer *importer, const char *name, bool *taken, size_t node_count)
{
    uint32_t best = SP_NONE;
    int best_score = -1;
    for (uint32_t i = 0; i < node_count; i++) {
        const sp_source_node *node = &importer->scene.nodes.items[i];
        int score = 2 * !taken[i] + (node->part_count == 0);
        if (score > best_score && strcmp(node->name, name) == 0) {
            best = i;
            best_score = score;
        }
    }
    if (best == SP_NONE)
        return sp_add_node(importer, name, SP_NONE);
    taken[best] = true;
    return best;
}

/* A 3DS light or camera has its position twice: in itself, and in its node if there is a track. */
static sp_vec3 position_in(const sp_importer *importer, sp_format_kind kind, uint32_t node,
                           struct aiVector3D given)
{
    const sp_source_node *holder = &importer->scene.nodes.items[node];
    bool placed = holder->parent != SP_NONE;
    for (int axis = 0; axis < 3; axis++)
        placed |= holder->local.m[axis][3] != 0;
    return kind == SP_FORMAT_3DS && placed ? sp_v3_splat(0) : position_of(given);
}

static void set_type(const struct aiLight *from, sp_format_kind kind, sp_disk_light *light)
{
    if (from->mType == aiLightSource_POINT) {
        light->type = SP_DISK_LIGHT_POINT;
    } else if (from->mType == aiLightSource_DIRECTIONAL) {
        light->type = SP_DISK_LIGHT_SUN;
    } else if (from->mType == aiLightSource_SPOT) {
        light->type = SP_DISK_LIGHT_SPOT;
        light->inner = sp_degrees(from->mAngleInnerCone) / 2;
        light->outer = sp_degrees(from->mAngleOuterCone) / 2;
        if (kind == SP_FORMAT_DAE) { /* Assimp calls the file's cone inner, and invents an outer */
            light->outer = light->inner;
            light->inner *= INNER_CONE_SHARE;
        } else if (kind == SP_FORMAT_3DS) { /* Assimp adds the hotspot to the falloff */
            light->outer -= light->inner;
        }
    } else {
        bool sized =
            from->mSize.x > 0 && from->mSize.y > 0 && isfinite(from->mSize.x * from->mSize.y);
        light->type = SP_DISK_LIGHT_AREA;
        light->size[0] = sized ? from->mSize.x : SP_UNKNOWN_AREA_LIGHT_SIDE;
        light->size[1] = sized ? from->mSize.y : SP_UNKNOWN_AREA_LIGHT_SIDE;
    }
}

static void add_light(sp_importer *importer, sp_format_kind kind, const struct aiLight *from,
                      const char *name, uint32_t node)
{
    struct aiColor3D color = from->mColorDiffuse;
    if (from->mType == aiLightSource_AMBIENT) {
        /* 3ds Max exports a black one with every scene. */
        color = from->mColorAmbient;
        if (color.r > 0 || color.g > 0 || color.b > 0)
            sp_warn(importer->build, "dropped-light",
                    "ambient light '%s' is left out; set light.sky instead", name);
        return;
    }
    sp_vec3 position = position_in(importer, kind, node, from->mPosition);
    sp_vec3 direction = direction_or(from->mDirection, sp_v3(0, 0, -1));
    sp_source_light light = {.name = name,
                             .record = {.node = node, .color = {color.r, color.g, color.b}},
                             .position = {position.x, position.y, position.z}};
    sp_v3_store(light.record.direction, direction);
    sp_v3_store(light.record.right, sp_v3_perpendicular(direction));
    set_type(from, kind, &light.record);
    light.record.intensity = sp_intensity_of_unit_strength(light.record.type);
    sp_add_light(importer, light);
}

static sp_disk_camera convert_camera(sp_format_kind kind, const struct aiCamera *from)
{
    sp_disk_camera camera = {.aspect = from->mAspect,
                             .near_distance = from->mClipPlaneNear,
                             .far_distance = from->mClipPlaneFar};
    sp_v3_store(camera.direction, direction_or(from->mLookAt, sp_v3(0, 0, -1)));
    sp_v3_store(camera.up, direction_or(from->mUp, sp_v3(0, 1, 0)));
    float aspect = from->mAspect > 0 ? from->mAspect : 1;
    float angle = from->mHorizontalFOV;
    float orthographic_half_width = from->mOrthographicWidth;
    if (kind == SP_FORMAT_DAE && angle < 0) { /* as the filter passes it */
        orthographic_half_width = -sp_degrees(angle);
    } else if (kind == SP_FORMAT_DAE && sp_degrees(angle) < 1) { /* its default, converted twice */
        angle = SP_PI / 4;
    } else if (kind == SP_FORMAT_3DS) { /* it takes the lens for an angle, and Y for up */
        angle = sp_radians(LENS_TIMES_DEGREES / sp_degrees(angle));
        if (fabsf(camera.direction[2]) < 1)
            sp_v3_store(camera.up, sp_v3(0, 0, 1));
    }
    float half_width = sp_tanf(angle / 2);
    if (orthographic_half_width > 0)
        camera.height = 2 * orthographic_half_width / aspect;
    else
        camera.fov = 2 * sp_degrees(sp_atanf(half_width / aspect));
    return camera;
}

void sp_assimp_lights_and_cameras(sp_importer *importer, sp_format_kind kind,
                                  const struct aiScene *from)
{
    sp_arena *arena = &importer->build->arena;
    size_t node_count = importer->scene.nodes.count;
    bool *taken = SP_NEW(arena, bool, node_count);
    for (unsigned i = 0; i < from->mNumLights; i++) {
        const char *name = sp_assimp_string(importer, &from->mLights[i]->mName);
        add_light(importer, kind, from->mLights[i], name,
                  claim_node(importer, name, taken, node_count));
    }
    for (unsigned i = 0; i < from->mNumCameras; i++) {
        sp_source_camera camera = {sp_assimp_string(importer, &from->mCameras[i]->mName),
                                   convert_camera(kind, from->mCameras[i])};
        camera.record.node = claim_node(importer, camera.name, taken, node_count);
        sp_v3_store(camera.record.position,
                    position_in(importer, kind, camera.record.node, from->mCameras[i]->mPosition));
        *SP_PUSH(arena, importer->scene.cameras) = camera;
    }
}
