/* An inverted hull is a slightly larger copy of a model, dark and turned inside out. Its near side
 * is culled, so it shows only as a rim. To light it is a closed box, and the model within would be
 * black.
 *
 * A one-sided material that is dark, or is named as an outline, is taken for one if its faces look
 * every way, and most of them look at a front that is very close. The model's faces look at the
 * hull in just the same way, but behind them lies the model's own inside, and behind the hull's the
 * open air. */
#include "tools/scenec/unwrap/outlines.h"

#include "tools/common/base/text.h"
#include "tools/common/model/ink.h"

/* How many faces of a material are tried, spread evenly over its area. */
#define TRIAL_COUNT 64u

/* The shares of them that must look at a front nearby, and that must also have no inside behind
 * them. */
#define MIN_FACING_SHARE 0.5f
#define MIN_OPEN_SHARE 0.3f

/* The mean normal of those that look at a front is shorter than this. A rug's all look down. */
#define MAX_MEAN_NORMAL 0.6f

/* As a share of a smoothing group's size: the widest gap between a hull and its model. */
#define MAX_GAP 0.05f

/* The two are within 25 degrees of parallel. */
#define FACING_COSINE 0.9f

/* Of its density. Only a thin line of it is ever seen. */
#define OUTLINE_LIGHTMAP_SCALE 0.25f

/* What the trials of one kind of traits have shown. */
typedef struct outline_tally {
    double area, area_seen; /* `area` is below 0 if these cannot be an outline's traits */
    uint32_t trial_count, facing_count, open_count;
    sp_vec3 normal_sum;
} outline_tally;

static void try_face(const sp_scene_index *index, const sp_placed_face *face, outline_tally *tally)
{
    float size = sp_smoothing_group_size(sp_static_group(face->instance->mesh, face->triangle),
                                         &face->instance->transform);
    sp_vec3 middle = sp_v3_blend(face->corners, (const float[3]){1.0f / 3, 1.0f / 3, 1.0f / 3});
    float margin = sp_rounding_near(sp_box_grow(sp_triangle_box(face->corners), size));
    sp_wide_ray ray = {sp_v3_add_scaled(middle, face->normal, margin), face->normal, MAX_GAP * size,
                       margin};
    sp_face_hit ahead = sp_first_opaque_face(index, &ray);
    ray = (sp_wide_ray){sp_v3_add_scaled(middle, face->normal, -margin), sp_v3_negate(face->normal),
                        size, margin};
    tally->trial_count++;
    if (sp_v3_dot(ahead.normal, face->normal) >= -FACING_COSINE)
        return;
    tally->facing_count++;
    tally->open_count += !sp_first_opaque_face(index, &ray).back;
    tally->normal_sum = sp_v3_add(tally->normal_sum, face->normal);
}

/* Without `trying` it only sums the areas. One instance stands for all those of its mesh. */
static void visit_dark_faces(sp_arena *scratch, const sp_scene_index *index, outline_tally *tallies,
                             bool trying)
{
    const sp_static_scene *scene = index->scene;
    bool *visited = SP_NEW(scratch, bool, scene->mesh_count);
    for (size_t n = 0; n < scene->instances.count; n++) {
        const sp_static_instance *instance = &scene->instances.items[n];
        const sp_static_mesh *mesh = instance->mesh;
        if (visited[mesh - scene->meshes])
            continue;
        visited[mesh - scene->meshes] = true;
        float stretch = index->stretches[mesh - scene->meshes];
        for (uint32_t i = 0; i < mesh->geometry.triangle_count; i++) {
            outline_tally *tally = &tallies[mesh->geometry.triangles[i].traits];
            if (tally->area < 0 ||
                sp_static_group(mesh, i)->area * stretch * stretch < index->min_group_area)
                continue;
            sp_placed_face face = {.instance = instance, .triangle = i};
            sp_place_face(&face);
            *(trying ? &tally->area_seen : &tally->area) +=
                sp_v3_length(sp_triangle_cross(face.corners));
            while (trying && tally->trial_count < TRIAL_COUNT &&
                   tally->area_seen * TRIAL_COUNT > tally->area * (tally->trial_count + 0.5))
                try_face(index, &face, tally);
        }
    }
}

static bool is_outline(const outline_tally *tally)
{
    return (float)tally->facing_count >= MIN_FACING_SHARE * TRIAL_COUNT &&
           (float)tally->open_count >= MIN_OPEN_SHARE * TRIAL_COUNT &&
           sp_v3_length(tally->normal_sum) < MAX_MEAN_NORMAL * (float)tally->facing_count;
}

const sp_disk_traits *sp_free_outlines(sp_build *build, const sp_scene_index *index,
                                       uint32_t traits_count, sp_model *model)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    const sp_disk_traits *traits = index->scene->traits;
    const sp_disk_material *materials = SP_ARRAY(&pack, MATERIALS);
    outline_tally *tallies = SP_NEW(&build->scratch, outline_tally, traits_count);
    for (uint32_t i = 0; i < traits_count; i++) {
        const sp_disk_material *material = &materials[traits[i].material];
        if (!sp_stops_light(traits[i].flags) ||
            (traits[i].flags & (SP_DISK_TRAIT_TWO_SIDED | SP_DISK_TRAIT_SKY)) ||
            !sp_may_be_ink(sp_pack_string(&pack, material->name), material))
            tallies[i].area = -1;
    }
    visit_dark_faces(&build->scratch, index, tallies, false);
    visit_dark_faces(&build->scratch, index, tallies, true);

    sp_disk_traits *changed = NULL;
    for (uint32_t i = 0; i < traits_count; i++) {
        if (!is_outline(&tallies[i]))
            continue;
        if (!changed)
            changed = sp_arena_copy(&build->arena, traits, traits_count, sizeof *traits);
        changed[i].flags &= ~SP_DISK_TRAIT_SHADOW;
        changed[i].lightmap_scale *= OUTLINE_LIGHTMAP_SCALE;
        const char *name = sp_pack_string(&pack, materials[traits[i].material].name);
        sp_note(build, "outline",
                "light: material '%s' is a cartoon outline, so it casts no shadow",
                sp_text_printable(&build->scratch, name));
    }
    if (changed)
        SP_PUT(build, model, TRAITS, changed, traits_count);
    return changed;
}
