/* Each view has its usual direction. It keeps that unless a ring of other directions has one that
 * shows far more of the detail, so most models are seen from the front first. */
#include "tools/sceneview/overview.h"

enum { HEADINGS = 12, RINGS = 3, CLOSE_VIEW = 2 };

#define FRAMING_MARGIN 1.1f
#define CLOSE_ZOOM 2.5f
#define MIN_USUAL_SHARE 0.75f /* of the best direction's score */
#define SAME_VIEW_COSINE 0.7f
#define ROOF_SLOPE 0.95f        /* the least y of a flat roof's normal */
#define DARK_SHARE 0.02f        /* of the pack's typical light */
#define SAME_POINT_SHARE 0.002f /* of the distance to it */

static const sp_vec3 upward = {0, 1, 0};

/* Looks at `center` from just far enough to see all the points. */
static sp_viewpoint frame_points(const sp_vec3 *points, size_t count, sp_vec3 center,
                                 sp_vec3 forward, float fov, float aspect)
{
    sp_view axes = sp_view_perspective(sp_v3_splat(0), forward, upward, fov, aspect, 1);
    sp_vec3 right = sp_v3_cross(axes.forward, axes.up);
    float distance = 0;
    for (size_t i = 0; i < count; i++) {
        sp_vec3 p = sp_v3_scale(sp_v3_sub(points[i], center), FRAMING_MARGIN);
        float needed = sp_max(fabsf(sp_v3_dot(p, right)) / axes.right,
                              fabsf(sp_v3_dot(p, axes.up)) / axes.top);
        distance = sp_max(distance, needed - sp_v3_dot(p, forward));
    }
    return (sp_viewpoint){.eye = sp_v3_add_scaled(center, forward, -distance),
                          .target = center,
                          .up = axes.up,
                          .fov = fov};
}

sp_viewpoint sp_overview_framing(sp_box box, sp_vec3 forward, float fov, float aspect)
{
    sp_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = sp_box_corner(box, i);
    return frame_points(corners, 8, sp_box_center(box), forward, fov, aspect);
}

static sp_vec3 usual_direction(sp_box box, size_t index)
{
    static const sp_vec3 directions[SP_SUGGESTION_COUNT] = {
        {-0.4f, -0.3f, -1}, {0.6f, -0.3f, 0.9f}, {1, -0.1f, -0.5f}, {-0.5f, -1.5f, 0.3f}};
    /* The flatter the scene, the more steeply it is looked down on. */
    sp_vec3 extent = sp_box_extent(box);
    float flatness = 1 - extent.y / sp_v3_largest(extent);
    return sp_v3_normalize(sp_v3_add_scaled(directions[index], upward, -0.6f * flatness));
}

sp_viewpoint sp_overview_of_box(sp_box box, size_t index, float fov, float aspect)
{
    sp_viewpoint viewpoint = sp_overview_framing(box, usual_direction(box, index), fov, aspect);
    viewpoint.fov /= index == CLOSE_VIEW ? CLOSE_ZOOM : 1;
    return viewpoint;
}

/* ---- By what they show ---- */

typedef struct search {
    const sp_pack_set *set;
    const sp_detail *detail;
    float fov, aspect;
    sp_vec3 taken[SP_SUGGESTION_COUNT]; /* the directions of the views so far */
    size_t taken_count;
} search;

typedef struct candidate {
    sp_vec3 forward;
    sp_viewpoint viewpoint;
    float score, relief;
} candidate;

/* Comes in through a dome that would hide the target. */
static sp_viewpoint within_dome(const sp_pack_set *set, const sp_detail *detail,
                                sp_viewpoint viewpoint)
{
    const float margin = 0.1f; /* of the way from the dome to the target */
    sp_vec3 to_target = sp_v3_sub(viewpoint.target, viewpoint.eye);
    sp_ray ray = {viewpoint.eye, sp_v3_normalize(to_target), sp_v3_length(to_target), 0};
    sp_pack_set_hit seen = sp_pack_set_raycast(set, ray, SP_TRAIT_DRAW, SP_QUERY_AS_DRAWN);
    if (detail->has_dome && seen.pack && !(seen.hit.traits & SP_TRAIT_SHADOW))
        viewpoint.eye = sp_v3_lerp(seen.hit.position, viewpoint.target, margin);
    return viewpoint;
}

static bool is_lit(const sp_pack_set_hit *seen)
{
    const sp_pack *pack = seen->pack->pack;
    sp_lightmap map;
    sp_material material;
    float light[3];
    return sp_lightmap_get(pack, &map) != SP_OK ||
           sp_material_get(pack, seen->hit.material, &material) != SP_OK ||
           (material.flags & SP_MATERIAL_UNLIT) ||
           sp_v3_largest(sp_v3_load(material.emission)) > 0 ||
           sp_light_on_surface(pack, &seen->hit, light) != SP_OK ||
           sp_v3_largest(sp_v3_load(light)) > DARK_SHARE * map.typical;
}

/* As it is drawn: the eye sees through the back of a one-sided wall. */
static bool shows(const search *self, const sp_detail_point *point, sp_vec3 eye)
{
    float distance = sp_v3_distance(eye, point->position);
    sp_ray ray = {eye, sp_v3_normalize(sp_v3_sub(point->position, eye)),
                  (1 + SAME_POINT_SHARE) * distance, 0};
    sp_pack_set_hit seen =
        sp_pack_set_raycast(self->set, ray, self->detail->solid, SP_QUERY_AS_DRAWN);
    return seen.pack && seen.hit.distance > (1 - SAME_POINT_SHARE) * distance && is_lit(&seen);
}

static candidate try_direction(const search *self, sp_vec3 forward)
{
    const sp_detail *detail = self->detail;
    sp_viewpoint viewpoint =
        frame_points(detail->outline, SP_OUTLINE_POINT_COUNT, sp_box_center(detail->subject),
                     forward, self->fov, self->aspect);
    viewpoint.fov /= self->taken_count == CLOSE_VIEW ? CLOSE_ZOOM : 1;
    candidate tried = {forward, within_dome(self->set, detail, viewpoint), 0, 0};
    float tangent = tanf(sp_radians(viewpoint.fov) / 2) * sqrtf(self->aspect);
    float min_cosine = 1 / sqrtf(1 + tangent * tangent);
    for (const sp_detail_point *point = detail->points;
         point < detail->points + detail->point_count; point++) {
        sp_vec3 direction = sp_v3_normalize(sp_v3_sub(point->position, tried.viewpoint.eye));
        if (sp_v3_dot(direction, forward) <= min_cosine || !shows(self, point, tried.viewpoint.eye))
            continue;
        tried.score++;
        if (fabsf(point->normal.y) < ROOF_SLOPE)
            tried.relief += 1 / (float)detail->point_count;
    }
    for (size_t i = 0; i < self->taken_count; i++)
        tried.score *= sp_min((1 - sp_v3_dot(forward, self->taken[i])) / (1 - SAME_VIEW_COSINE), 1);
    return tried;
}

static candidate next_view(const search *self)
{
    static const float pitches[RINGS] = {-0.35f, -0.7f, -1.05f}; /* radians */
    candidate usual =
        try_direction(self, usual_direction(self->detail->subject, self->taken_count));
    candidate best = usual;
    for (int i = 0; i < RINGS * HEADINGS; i++) {
        float angle = ((float)(i % HEADINGS) + 0.5f) * 2 * SP_PI / HEADINGS;
        float pitch = pitches[i / HEADINGS];
        candidate tried = try_direction(
            self, sp_v3(sinf(angle) * cosf(pitch), sinf(pitch), cosf(angle) * cosf(pitch)));
        best = tried.score > best.score ? tried : best;
    }
    return usual.score >= MIN_USUAL_SHARE * best.score ? usual : best;
}

sp_viewpoint sp_overview(const sp_pack_set *set, const sp_detail *detail, size_t index, float fov,
                         float aspect, float *relief)
{
    search self = {set, detail, fov, aspect, .taken_count = 0};
    candidate view = next_view(&self);
    while (self.taken_count < index) {
        self.taken[self.taken_count++] = view.forward;
        view = next_view(&self);
    }
    *relief = view.relief;
    return view.viewpoint;
}
