/* The lights and cameras of an FBX file. A light shines along its -Y, and a camera looks along its
 * +X with +Y up, unless it is aimed at another model. */
#include "runtime/core/base/elementary.h"
#include "tools/common/model/affine.h"
#include "tools/scenec/import/fbx/fbx.h"

enum { LIGHT_POINT, LIGHT_DIRECTIONAL, LIGHT_SPOT, LIGHT_AREA };
enum { APERTURE_BOTH, APERTURE_HORIZONTAL, APERTURE_VERTICAL, APERTURE_FOCAL_LENGTH };
enum { FIT_NONE, FIT_VERTICAL, FIT_HORIZONTAL, FIT_FILL, FIT_OVERSCAN };
enum { ASPECT_FIXED_WIDTH = 3, ASPECT_FIXED_HEIGHT };

#define MILLIMETRES_PER_INCH 25.4

/* The units that an orthographic camera sees at a zoom of 1. Blender's zoom is in metres instead.
 */
#define ORTHOGRAPHIC_EXTENT 30

/* Where a light or a camera is within its node. */
typedef struct placement {
    sp_matrix frame;
    sp_dvec3 forward, up;
} placement;

static const sp_fbx_node *node_on(const sp_fbx *fbx, const sp_fbx_object *model,
                                  const char *property)
{
    for (size_t i = 0; i < model->links.count; i++) {
        const sp_fbx_link *link = &model->links.items[i];
        if (sp_fbx_is(link->property, property) && link->object->node != SP_NONE)
            return &fbx->nodes.items[link->object->node];
    }
    return NULL;
}

static placement place(const sp_fbx *fbx, const sp_fbx_node *node, sp_dvec3 forward, sp_dvec3 up)
{
    placement at = {.frame = sp_fbx_geometric_transform(node->model)};
    at.forward = sp_matrix_vector(&at.frame, forward);
    at.up = sp_matrix_vector(&at.frame, up);
    const sp_fbx_node *target = node_on(fbx, node->model, "LookAtProperty");
    const sp_fbx_node *above = node_on(fbx, node->model, "UpVectorProperty");
    sp_matrix from_world;
    if (target && sp_matrix_invert(&node->world, &from_world)) {
        at.forward = sp_dv3_sub(sp_matrix_point(&from_world, sp_matrix_column(&target->world, 3)),
                                sp_matrix_column(&at.frame, 3));
        at.up = above ? sp_matrix_point(&from_world, sp_matrix_column(&above->world, 3))
                      : sp_matrix_vector(&from_world, sp_dv3_load(fbx->up));
    }
    return at;
}

/* Makes `across` a unit vector at right angles to `along`, whatever the two were. */
static void store_axes(sp_dvec3 along, sp_dvec3 across, float along_out[3], float across_out[3])
{
    sp_vec3 first = sp_v3_normalize(sp_v3_from_dv3(sp_dv3_normalize(along)));
    if (!(sp_v3_length(first) > 0))
        first = sp_v3(0, 0, -1);
    sp_vec3 second = sp_v3_from_dv3(sp_dv3_normalize(across));
    second = sp_v3_normalize(sp_v3_add_scaled(second, first, -sp_v3_dot(second, first)));
    sp_v3_store(along_out, first);
    sp_v3_store(across_out, sp_v3_length(second) > 0 ? second : sp_v3_perpendicular(first));
}

static sp_dvec3 origin_of(const placement *at)
{
    sp_dvec3 origin = sp_matrix_column(&at->frame, 3);
    return sp_within_reach((const double[]){origin.x, origin.y, origin.z}, 3) ? origin
                                                                              : (sp_dvec3){0};
}

/* ---- Lights ---- */

/* FBX has no size for an area light but its scale, on a square from -1 to 1. Maya's lies along the
 * scale's X and Y. Blender writes no size at all, and scales every node by its unit. */
static void size_area_light(const sp_fbx *fbx, const sp_fbx_node *node, const sp_fbx_object *light,
                            sp_disk_light *record)
{
    double side = sp_fbx_is_from_blender(fbx) ? SP_UNKNOWN_AREA_LIGHT_SIDE : 2;
    for (int i = 0; i < 2; i++) {
        int axis = i == 0 ? 0 : fbx->exporter == SP_FBX_MAYA ? 1 : 2;
        double size = side * sp_dv3_length(sp_matrix_column(&node->world, axis));
        record->size[i] = (float)(size > 0 && sp_within_reach(&size, 1) ? size : side);
    }
    record->type = SP_DISK_LIGHT_AREA;
    if (sp_fbx_number(light, "AreaLightShape", 0) != 0) { /* a sphere */
        *record = (sp_disk_light){.type = SP_DISK_LIGHT_POINT, .radius = record->size[0] / 2};
    }
}

static void add_light(sp_fbx *fbx, const sp_fbx_node *node, const sp_fbx_object *from)
{
    const char *name = fbx->importer->scene.nodes.items[node->model->node].name;
    if (node->is_hidden || sp_fbx_number(from, "CastLight", 1) == 0 ||
        sp_fbx_number(from, "CastLightOnObject", 1) == 0)
        return;
    sp_disk_light record = {.type = SP_DISK_LIGHT_POINT};
    double type = sp_fbx_number(from, "LightType", LIGHT_POINT);
    if (type == LIGHT_DIRECTIONAL) {
        record.type = SP_DISK_LIGHT_SUN;
    } else if (type == LIGHT_SPOT) {
        double outer = sp_fbx_number(from, "OuterAngle", sp_fbx_number(from, "Cone angle", 45));
        record.type = SP_DISK_LIGHT_SPOT;
        record.outer = (float)outer / 2;
        record.inner =
            (float)sp_fbx_number(from, "InnerAngle", sp_fbx_number(from, "HotSpot", 0)) / 2;
    } else if (type == LIGHT_AREA) {
        size_area_light(fbx, node, from, &record);
    } else if (type != LIGHT_POINT) {
        sp_warn(fbx->importer->build, "dropped-light",
                "volume or ambient light '%s' is left out; use a point light, or light.sky", name);
        return;
    }
    double color[3];
    sp_fbx_vector(from, "Color", 1, color);
    sp_v3_store(record.color, sp_v3_from_dv3(sp_dv3_load(color)));
    record.intensity = (float)sp_fbx_number(from, "Intensity", 100) / 100 *
                       sp_intensity_of_unit_strength(record.type);
    record.node = node->model->node;
    sp_fbx_property_list properties = sp_fbx_custom_properties(fbx, from);
    sp_adopt_properties(fbx->importer, record.node, properties.items, (uint32_t)properties.count);

    placement at = place(fbx, node, (sp_dvec3){0, -1, 0}, (sp_dvec3){0, 0, 1});
    store_axes(at.forward, sp_dv3_cross(at.up, at.forward), record.direction, record.right);
    sp_dvec3 origin = origin_of(&at);
    sp_add_light(fbx->importer, (sp_source_light){.name = name,
                                                  .record = record,
                                                  .position = {origin.x, origin.y, origin.z}});
}

/* ---- Cameras ---- */

/* In two of the modes, one of the picture's sides is stored as a ratio to the other. */
static double read_aspect(const sp_fbx_object *camera, double film_aspect)
{
    double width = sp_fbx_number(camera, "AspectWidth", sp_fbx_number(camera, "AspectW", 0));
    double height = sp_fbx_number(camera, "AspectHeight", sp_fbx_number(camera, "AspectH", 0));
    double mode = sp_fbx_number(camera, "AspectRatioMode", 0);
    if (!(width > 0 && height > 0))
        return film_aspect;
    return mode == ASPECT_FIXED_WIDTH    ? 1 / height
           : mode == ASPECT_FIXED_HEIGHT ? width
                                         : width / height;
}

static float half_tangent(double degrees)
{
    return sp_tanf(sp_radians((float)degrees) / 2);
}

static void read_lens(const sp_fbx *fbx, const sp_fbx_object *from, sp_disk_camera *camera)
{
    /* The defaults are the SDK's: a 35 mm television gate, in inches. */
    double film_width = sp_fbx_number(from, "FilmWidth", 0.816);
    double film_height = sp_fbx_number(from, "FilmHeight", 0.612);
    double aspect = read_aspect(from, film_width / film_height);
    double fit = sp_fbx_number(from, "GateFit", FIT_NONE);
    bool is_wider = aspect > film_width / film_height;
    bool fits_width = fit == FIT_HORIZONTAL || fit == (is_wider ? FIT_FILL : FIT_OVERSCAN);
    camera->aspect = (float)aspect;

    if (sp_fbx_number(from, "CameraProjectionType", 0) != 0) {
        double extent = fbx->exporter == SP_FBX_BLENDER ? 1 / fbx->unit : ORTHOGRAPHIC_EXTENT;
        camera->height =
            (float)(extent * sp_fbx_number(from, "OrthoZoom", 1) / (fits_width ? aspect : 1));
        return;
    }
    double mode = sp_fbx_number(from, "ApertureMode", APERTURE_VERTICAL);
    double tangent = half_tangent(sp_fbx_number(from, "FieldOfView", 25.115));
    if (mode == APERTURE_BOTH)
        tangent = half_tangent(sp_fbx_number(from, "FieldOfViewY", 40));
    else if (mode == APERTURE_HORIZONTAL)
        tangent /= aspect;
    else if (mode == APERTURE_FOCAL_LENGTH)
        tangent = (fits_width ? film_width / aspect : film_height) * MILLIMETRES_PER_INCH / 2 /
                  sp_fbx_number(from, "FocalLength", 34.893);
    camera->fov = 2 * sp_degrees(sp_atanf((float)tangent));
}

static void add_camera(sp_fbx *fbx, const sp_fbx_node *node, const sp_fbx_object *from)
{
    sp_source *scene = &fbx->importer->scene;
    sp_source_camera camera = {scene->nodes.items[node->model->node].name,
                               {.node = node->model->node,
                                .near_distance = (float)sp_fbx_number(from, "NearPlane", 10),
                                .far_distance = (float)sp_fbx_number(from, "FarPlane", 4000)}};
    if (sp_text_starts_with(camera.name, "Producer ")) /* the format's own viewports */
        return;
    read_lens(fbx, from, &camera.record);
    placement at = place(fbx, node, (sp_dvec3){1, 0, 0}, (sp_dvec3){0, 1, 0});
    store_axes(at.forward, at.up, camera.record.direction, camera.record.up);
    sp_v3_store(camera.record.position, sp_v3_from_dv3(origin_of(&at)));
    *SP_PUSH(fbx->arena, scene->cameras) = camera;
}

void sp_fbx_add_lights_and_cameras(sp_fbx *fbx)
{
    for (size_t i = 0; i < fbx->nodes.count; i++) {
        const sp_fbx_node *node = &fbx->nodes.items[i];
        const sp_fbx_object *light = sp_fbx_attribute(node->model, "Light");
        const sp_fbx_object *camera = sp_fbx_attribute(node->model, "Camera");
        if (light)
            add_light(fbx, node, light);
        if (camera)
            add_camera(fbx, node, camera);
    }
}
