/* A surface is a connected component of the face adjacency, and gets one density. All aim at the
 * same turn of the normal from texel to texel, which is widened until the allowance is met. A
 * mesh that tiles share aims at that turn rounded up, so that most of them give it the same. */
#include "tools/scenec/unwrap/curved_surfaces.h"

#include "tools/common/base/union_find.h"

/* In radians a texel. */
#define FINEST_TURN 0.15f

/* Of the density. A smaller gain would not show. */
#define MIN_GAIN 1.25f
#define MAX_GAIN 4.0f

/* In square texels. A smaller surface is a detail, and is lit by vertex. */
#define MIN_AREA 4.0

/* The texels that such small charts take, for each that they cover. */
#define PADDING 1.5

typedef struct surface {
    double area; /* in square texels */
    double turn; /* in radians a texel, times that area */
    double copies;
} surface;

typedef SP_LIST(surface) surface_list;

/* In radians a metre, along the edge on which it is greatest. */
static float curvature_of(const sp_face_adjacency *faces, uint32_t face)
{
    const sp_vec3 *corners = faces->items[face].corners;
    float most = 0;
    for (uint32_t k = 0; k < 3; k++) {
        float length = sp_v3_distance(corners[k], corners[(k + 1) % 3]);
        float turn = sp_v3_distance(
            sp_direction_load(&sp_welded_corner(faces->mesh, 3 * face + k)->normal),
            sp_direction_load(&sp_welded_corner(faces->mesh, 3 * face + (k + 1) % 3)->normal));
        most = length > 0 ? sp_max(most, turn / length) : most;
    }
    return most;
}

/* Adds a mesh's surfaces to the list. Returns each face's index there. */
static const uint32_t *list_surfaces(sp_arena *arena, sp_curved_mesh mesh, surface_list *list)
{
    const sp_face_adjacency *faces = mesh.faces;
    uint32_t *sets = SP_NEW(arena, uint32_t, faces->count);
    size_t first = list->count;
    surface *added = SP_EXTEND(arena, *list, faces->count);
    list->count = first;
    sp_union_find_init(sets, faces->count);
    for (uint32_t i = 0; i < 3 * faces->count; i++) {
        if (faces->items[i / 3].neighbours[i % 3] != SP_NONE)
            sp_union_find_join(sets, i / 3, faces->items[i / 3].neighbours[i % 3]);
    }
    /* A face's parent in its set comes before it, and so already has its surface's index. */
    for (uint32_t i = 0; i < faces->count; i++) {
        const sp_unwrap_face *face = &faces->items[i];
        if (sets[i] == i) {
            sets[i] = (uint32_t)list->count++;
            added[sets[i] - first] = (surface){.copies = mesh.copies * (face->two_sided ? 2 : 1)};
        } else {
            sets[i] = sets[sets[i]];
        }
        double texels_per_metre = (double)mesh.density * face->scale;
        if (face->scale > 0) {
            added[sets[i] - first].area += face->area * texels_per_metre * texels_per_metre;
            added[sets[i] - first].turn += face->area * texels_per_metre * curvature_of(faces, i);
        }
    }
    return sets;
}

static float gain_of(const surface *of, float turn)
{
    float gain = of->area < MIN_AREA ? 1 : (float)fmin(of->turn / of->area / turn, MAX_GAIN);
    return gain < MIN_GAIN ? 1 : gain;
}

static double added_texels(const surface_list *list, float turn)
{
    double total = 0;
    for (const surface *next = list->items; next < list->items + list->count; next++) {
        double gain = gain_of(next, turn);
        total += PADDING * next->copies * next->area * (gain * gain - 1);
    }
    return total;
}

void sp_refine_curved_surfaces(sp_arena *scratch, const sp_curved_mesh *meshes, size_t count,
                               double allowance)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    surface_list list = {0};
    const uint32_t **of_faces = SP_NEW(scratch, const uint32_t *, count);
    for (size_t i = 0; i < count; i++)
        of_faces[i] = meshes[i].copies > 0 ? list_surfaces(scratch, meshes[i], &list) : NULL;
    float turn = FINEST_TURN;
    while (list.count > 0 && turn < FLT_MAX && added_texels(&list, turn) > allowance)
        turn *= 1.1f;
    float round_turn = FINEST_TURN;
    while (round_turn < turn)
        round_turn *= 2;
    for (size_t i = 0; i < count && list.count > 0; i++) {
        sp_face_adjacency *faces = meshes[i].faces;
        for (uint32_t k = 0; of_faces[i] && k < faces->count; k++)
            faces->items[k].scale *=
                gain_of(&list.items[of_faces[i][k]], faces->mesh->is_shared ? round_turn : turn);
    }
    sp_arena_rewind(scratch, mark);
}
