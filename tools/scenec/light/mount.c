/* Artists snap lamps on to faces, and rounding then decides on which side each shadow ray ends. A
 * lamp's radius may reach through a face too. So the faces that touch a lamp are found once, and
 * its shadow rays are aimed in front of them. The lamp's strength and direction stay as they are.
 */
#include "tools/scenec/light/mount.h"

#include "tools/common/geometry/footprint.h"

/* Metres. A lamp this near to a face lies in it, on whichever side its coordinates fall. */
#define FLUSH_METRES 0.002f

/* Faces nearer to parallel than this, the cosine of 30 degrees, count as one. */
#define SAME_PLANE_COSINE 0.866f

typedef struct mount_search {
    const sp_surfaces *surfaces;
    sp_mount mount;
} mount_search;

static sp_query_options opaque_casters(void)
{
    sp_query_options options = sp_query_defaults();
    options.flags = SP_QUERY_BRIEF;
    options.traits = SP_TRAIT_SHADOW;
    options.skip_traits = SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED;
    return options;
}

static bool is_new_plane(void *context, const sp_hit *hit)
{
    const mount_search *search = context;
    sp_vec3 corners[3];
    sp_vec3 normal = sp_v3_normalize(sp_hit_corners(search->surfaces, hit, corners));
    for (uint32_t i = 0; i < search->mount.plane_count; i++) {
        if (fabsf(sp_v3_dot(normal, search->mount.normals[i])) > SAME_PLANE_COSINE)
            return false;
    }
    return true;
}

/* How likely it is that a lamp in a face is meant for one side: chiefly that it shines that way,
 * and next that there is something to light. */
static int side_score(const mount_search *search, const sp_disk_light *lamp, sp_vec3 side,
                      float gap)
{
    const float grazing_cosine = 0.1f;
    bool aimed = lamp->type != SP_DISK_LIGHT_POINT &&
                 sp_v3_dot(sp_v3_load(lamp->direction), side) > grazing_cosine;
    sp_vec3 start = sp_mount_clamp(&search->mount, sp_v3_scale(side, gap));
    sp_ray ray = {sp_v3_add(sp_v3_load(lamp->position), start), side, INFINITY, 0};
    sp_query_options opaque = opaque_casters();
    sp_hit hit;
    bool faces_a_room = sp_raycast(search->surfaces->pack, &ray, &opaque, &hit) == SP_OK &&
                        hit.triangle != SP_NONE && (!hit.back || (hit.traits & SP_TRAIT_TWO_SIDED));
    return 2 * aimed + faces_a_room;
}

/* Adds the nearest face that touches the lamp and is not yet among its planes. */
static bool add_plane(mount_search *search, const sp_disk_light *lamp)
{
    sp_vec3 position = sp_v3_load(lamp->position);
    float clearance = 4 * sp_ray_offset(search->surfaces, position);
    float flush = FLUSH_METRES + clearance;
    float reach = lamp->type == SP_DISK_LIGHT_AREA ? flush : sp_max(flush, lamp->radius);
    sp_query_options options = opaque_casters();
    options.filter = is_new_plane;
    options.filter_context = search;
    sp_hit hit;
    if (sp_closest_point(search->surfaces->pack, position, reach, &options, &hit) != SP_OK ||
        hit.triangle == SP_NONE)
        return false;

    sp_vec3 corners[3];
    sp_vec3 normal = sp_v3_normalize(sp_hit_corners(search->surfaces, &hit, corners));
    sp_vec3 nearest = sp_v3_blend(corners, (float[]){1 - hit.u - hit.v, hit.u, hit.v});
    sp_vec3 to_face = sp_v3_sub(nearest, position);
    if (hit.distance > flush) {
        /* Only the radius reaches it. Behind a one-sided face is the inside of a bulb. */
        if (sp_v3_dot(to_face, normal) > 0 && !(hit.traits & SP_TRAIT_TWO_SIDED))
            return false;
        normal = sp_v3_normalize(sp_v3_negate(to_face));
    } else if (side_score(search, lamp, sp_v3_negate(normal), 2 * flush) >
               side_score(search, lamp, normal, 2 * flush)) {
        normal = sp_v3_negate(normal);
    }
    search->mount.normals[search->mount.plane_count] = normal;
    search->mount.heights[search->mount.plane_count++] = sp_v3_dot(to_face, normal) + flush;
    return true;
}

sp_mount sp_mount_find(const sp_surfaces *surfaces, const sp_disk_light *lamp)
{
    mount_search search = {.surfaces = surfaces};
    while (search.mount.plane_count < SP_MAX_MOUNT_PLANES && add_plane(&search, lamp))
        continue;
    return search.mount;
}
