/* Fits a sphere, an oriented box or a k-DOP to the triangles below each child of a mesh's BVH.
 *
 * To choose among them, the runtime's own descent puts the mesh against a copy of itself in a few
 * poses, and counts its work: the cost function of Gottschalk, Lin and Manocha ("OBBTree", 1996).
 * Every kind meets the touching pairs in the same order. So where the boxes do not finish within
 * their allowance, each kind is charged for coming as far as the last pair that they found. */
#include "tools/scenec/spatial/volume_trees.h"

#include "runtime/core/collide/query.h"
#include "runtime/core/collide/volume_trees.h"
#include "runtime/core/spatial/separating_axes.h"
#include "tools/common/base/jobs.h"
#include "tools/scenec/spatial/frames.h"
#include "tools/scenec/spatial/watertight.h"

/* An oriented box tries the frames of so many triangles, on the corners of so many. */
#define FRAME_TRIANGLES 4u
#define SAMPLE_TRIANGLES 32u

/* A smaller mesh has too few leaves for their shape to matter. */
#define MIN_AUTO_TRIANGLES 48u

/* A second tree must bring the work down to this share, to be worth its memory. */
#define WINNING_SHARE 0.85

#define TRIAL_COUNT 8
#define TRIAL_WORK_PER_TRIANGLE 100
#define MAX_TRIAL_WORK 200000

const uint32_t sp_volume_trees_reads[] = {SP_SECTION_MESHES, SP_QUERY_READS, 0};

static const uint32_t float_counts[SP_DISK_VOLUME_KINDS] = SP_DISK_VOLUME_FLOATS;

/* ---- Fitting ---- */

static sp_frame fit_obb(sp_point_set corners)
{
    sp_vec3 points[3 * SAMPLE_TRIANGLES];
    size_t triangle_count = corners.count / 3;
    size_t sample_count = sp_min_u32(corners.count / 3, SAMPLE_TRIANGLES);
    for (size_t i = 0; i < sample_count; i++)
        memcpy(points + 3 * i, corners.points + 3 * (i * triangle_count / sample_count),
               3 * sizeof *points);
    sp_point_set sample = {points, 3 * (uint32_t)sample_count};

    sp_frame best = sp_fit_frame_to_diameter(sample);
    size_t tried_count = sp_min_u32((uint32_t)sample_count, FRAME_TRIANGLES);
    for (size_t i = 0; i < 3 * tried_count; i++) {
        const sp_vec3 *triangle = points + 3 * (i / 3 * sample_count / tried_count);
        sp_frame tried = sp_fit_frame(sample, sp_v3_sub(triangle[(i + 1) % 3], triangle[i % 3]),
                                      sp_v3_sub(triangle[(i + 2) % 3], triangle[i % 3]));
        if (sp_frame_area(&tried) < sp_frame_area(&best))
            best = tried;
    }
    return sp_fit_frame(corners, best.axes[0], best.axes[1]);
}

/* `corners` has three for each triangle. */
static void fit_volume(uint32_t kind, sp_point_set corners, float *volume)
{
    sp_box box = sp_box_empty();
    for (uint32_t i = 0; i < corners.count; i++)
        box = sp_box_add_point(box, corners.points[i]);
    float rounding = sp_rounding_within(box);
    if (kind == SP_DISK_VOLUME_SPHERE) {
        sp_v3_store(volume, sp_box_center(box));
        volume[3] = sp_radius_about(corners, sp_box_center(box)) + rounding;
    } else if (kind == SP_DISK_VOLUME_OBB) {
        sp_frame frame = fit_obb(corners);
        sp_v3_store(volume + SP_OBB_CENTER, frame.center);
        for (size_t i = 0; i < 3; i++) {
            sp_v3_store(volume + SP_OBB_AXES + 3 * i, frame.axes[i]);
            volume[SP_OBB_HALVES + i] = frame.half[i] + 2 * rounding;
        }
    } else {
        for (int i = 0; i < SP_DISK_KDOP_AXIS_COUNT; i++) {
            sp_projection along = sp_project_points(corners, sp_kdop_axis(i));
            *volume++ = along.low - rounding;
            *volume++ = along.high + rounding;
        }
    }
}

static size_t float_count_of(const sp_disk_bvh_tree *tree, uint32_t kind)
{
    return (size_t)tree->node_count * SP_DISK_BVH_WIDTH * float_counts[kind];
}

/* Walks depth first, so that the corners below a child are one run of the list. */
static float *fit_tree(const sp_pack *pack, const sp_disk_bvh_tree *tree, uint32_t kind,
                       sp_arena *scratch)
{
    float *volumes = SP_NEW(scratch, float, float_count_of(tree, kind));
    sp_arena_mark mark = sp_arena_save(scratch);
    SP_LIST(sp_vec3) corners = {0};
    struct {
        uint32_t node, child;
        size_t first_corner; /* below that child */
    } path[SP_DISK_BVH_MAX_DEPTH] = {{tree->root, 0, 0}};
    for (uint32_t depth = 0; depth > 0 || path[0].child < SP_DISK_BVH_WIDTH;) {
        if (path[depth].child == SP_DISK_BVH_WIDTH) {
            depth--;
        } else {
            uint32_t link = SP_ARRAY(pack, SBVH_NODES)[path[depth].node].links[path[depth].child];
            path[depth].first_corner = corners.count;
            if (!(link & SP_DISK_BVH_LEAF)) {
                path[++depth].node = link;
                path[depth].child = 0;
                continue;
            }
            sp_leaf leaf;
            if (link != SP_DISK_NONE && sp_leaf_open(pack, link, &leaf))
                for (uint32_t lane = 0; lane < leaf.count; lane++)
                    sp_leaf_corners(leaf, lane, SP_EXTEND(scratch, corners, 3));
        }
        size_t first = path[depth].first_corner;
        size_t place =
            (size_t)(path[depth].node - tree->root) * SP_DISK_BVH_WIDTH + path[depth].child++;
        if (corners.count > first)
            fit_volume(kind,
                       (sp_point_set){corners.items + first, (uint32_t)(corners.count - first)},
                       volumes + place * float_counts[kind]);
    }
    sp_arena_rewind(scratch, mark);
    return volumes;
}

/* ---- Choosing ---- */

typedef struct trial {
    sp_posed_mesh posed[2];
    int64_t allowance;
    uint32_t goal; /* it stops at this touching pair, counted from 1; never if that is 0 */
    /* While it runs. */
    uint32_t found;
    int64_t work;
} trial;

/* Even trials have the copy lie close, as stacked or bundled things do. In the rest it is turned
 * any way, and partly clear. */
static trial plan_trial(const sp_pack *pack, uint32_t mesh, uint32_t index)
{
    static const sp_vec3 directions[TRIAL_COUNT] = {{3, 1, 2},  {-1, 4, 2}, {2, -3, 1},
                                                    {5, 2, -3}, {-2, 1, 4}, {1, -2, -5},
                                                    {1, 5, -2}, {-4, -3, 1}};
    sp_box bounds = sp_box_load(&SP_ARRAY(pack, SBVH_TREES)[mesh].bounds);
    bool is_close = index % 2 == 0;
    sp_vec3 swerve = sp_v3_normalize(directions[index]);
    sp_vec3 x = sp_v3_normalize(sp_v3_add_scaled(sp_v3(1, 0, 0), swerve, is_close ? 0.04f : 4));
    sp_vec3 z = sp_v3_normalize(sp_v3_cross(x, is_close ? sp_v3(0, 1, 0) : directions[index - 1]));
    sp_vec3 y = sp_v3_cross(z, x);
    sp_transform pose = {{{x.x, y.x, z.x, 0}, {x.y, y.y, z.y, 0}, {x.z, y.z, z.z, 0}}};

    sp_vec3 way = sp_v3_normalize(directions[(index + 3) % TRIAL_COUNT]);
    sp_vec3 center = sp_box_center(bounds);
    sp_vec3 target =
        sp_v3_add_scaled(center, sp_v3_mul(way, sp_box_extent(bounds)), is_close ? 0.03f : 0.4f);
    sp_vec3 shift = sp_v3_sub(target, sp_transform_vector(&pose, center));
    for (int axis = 0; axis < 3; axis++)
        pose.m[axis][3] = sp_v3_axis(shift, axis);

    int64_t work = (int64_t)TRIAL_WORK_PER_TRIANGLE * SP_ARRAY(pack, MESHES)[mesh].triangle_count;
    trial planned = {.posed = {{mesh, sp_transform_identity(), sp_transform_identity()},
                               {.mesh = mesh, .transform = pose}},
                     .allowance = work < MAX_TRIAL_WORK ? work : MAX_TRIAL_WORK};
    (void)sp_transform_invert(&pose, &planned.posed[1].inverse);
    return planned;
}

static bool count_touching(void *context, const sp_face *a, const sp_face *b)
{
    trial *self = context;
    return !sp_triangles_touch(a->corners, b->corners) || ++self->found != self->goal;
}

/* Returns the work that it took. */
static int64_t run_trial(const sp_pack *pack, trial *self)
{
    sp_query_options options = sp_query_defaults();
    options.traits = 0;
    self->work = self->allowance;
    self->found = 0;
    (void)sp_traverse_pairs(pack, &options, &self->posed[0], &self->posed[1], &self->work,
                            count_touching, self);
    return self->allowance - self->work;
}

typedef struct fitted_tree {
    uint32_t mesh, kind;
    const float *volumes;
} fitted_tree;

static void choose_tree(const sp_pack *plain, fitted_tree *best, sp_arena *scratch)
{
    trial trials[TRIAL_COUNT];
    double least = 0;
    for (uint32_t i = 0; i < TRIAL_COUNT; i++) {
        trials[i] = plan_trial(plain, best->mesh, i);
        int64_t work = run_trial(plain, &trials[i]);
        if (trials[i].work < 0 && trials[i].found > 0) {
            trials[i].goal = trials[i].found;
            work = run_trial(plain, &trials[i]);
        }
        least += WINNING_SHARE * (double)work;
    }

    /* The mesh alone, as mesh 0 of a pack with the one volume tree. */
    const sp_disk_bvh_tree *tree = &SP_ARRAY(plain, SBVH_TREES)[best->mesh];
    sp_disk_volume_tree record = {0};
    sp_pack pack = *plain;
    pack.private_data[SP_SECTION_SBVH_TREES] = tree;
    pack.private_data[SP_SECTION_VOLUME_TREES] = &record;
    pack.private_count[SP_SECTION_SBVH_TREES] = pack.private_count[SP_SECTION_VOLUME_TREES] = 1;
    for (record.kind = SP_DISK_VOLUME_SPHERE; record.kind < SP_DISK_VOLUME_KINDS; record.kind++) {
        const float *volumes = fit_tree(plain, tree, record.kind, scratch);
        pack.private_data[SP_SECTION_TREE_VOLUMES] = volumes;
        pack.private_count[SP_SECTION_TREE_VOLUMES] = float_count_of(tree, record.kind);
        double work = 0;
        for (uint32_t i = 0; i < TRIAL_COUNT && work < least; i++) {
            trials[i].posed[0].mesh = trials[i].posed[1].mesh = 0;
            work += (double)run_trial(&pack, &trials[i]);
        }
        if (work < least) {
            least = work;
            *best = (fitted_tree){best->mesh, record.kind, volumes};
        }
    }
}

/* ---- The stage ---- */

typedef struct forest {
    sp_pack pack;
    sp_tree_volume volume;
    SP_LIST(fitted_tree) trees;
} forest;

static void make_tree(void *context, size_t index, sp_worker *worker)
{
    forest *self = context;
    fitted_tree *fitted = &self->trees.items[index];
    const sp_disk_bvh_tree *tree = &SP_ARRAY(&self->pack, SBVH_TREES)[fitted->mesh];
    if (self->volume == SP_TREE_VOLUME_AUTO) {
        choose_tree(&self->pack, fitted, &worker->scratch);
    } else {
        fitted->kind = self->volume;
        fitted->volumes = fit_tree(&self->pack, tree, fitted->kind, &worker->scratch);
    }
    if (fitted->volumes)
        fitted->volumes = sp_arena_copy(&worker->results, fitted->volumes,
                                        float_count_of(tree, fitted->kind), sizeof(float));
}

static void list_movable_meshes(forest *self, sp_arena *scratch)
{
    const sp_pack *pack = &self->pack;
    bool *moves = SP_NEW(scratch, bool, SP_COUNT(pack, MESHES));
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[i];
        if ((instance->flags & SP_DISK_INSTANCE_MOVABLE) && instance->lod_level == 0)
            moves[instance->mesh] = true;
    }
    bool is_auto = self->volume == SP_TREE_VOLUME_AUTO;
    for (uint32_t i = 0; i < SP_COUNT(pack, MESHES); i++) {
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[i];
        if (moves[i] && mesh->triangle_count >= (is_auto ? MIN_AUTO_TRIANGLES : 1) &&
            (!is_auto || (mesh->flags & SP_DISK_TRAIT_COLLIDE)))
            *SP_PUSH(scratch, self->trees) = (fitted_tree){.mesh = i};
    }
}

void sp_volume_trees_stage(sp_build *build, const sp_tree_settings *settings, sp_model *model)
{
    if (settings->volume == SP_TREE_VOLUME_BOX)
        return;
    forest self = {.volume = settings->volume};
    sp_model_view(model, &self.pack);
    list_movable_meshes(&self, &build->arena);
    if (self.trees.count == 0)
        return;
    sp_jobs_run(build, NULL, self.trees.count, make_tree, &self, &build->arena);

    uint32_t mesh_count = SP_COUNT(&self.pack, MESHES);
    sp_disk_volume_tree *records = SP_NEW(&build->arena, sp_disk_volume_tree, mesh_count);
    SP_LIST(float) floats = {0};
    for (size_t i = 0; i < self.trees.count; i++) {
        const fitted_tree *fitted = &self.trees.items[i];
        size_t count =
            float_count_of(&SP_ARRAY(&self.pack, SBVH_TREES)[fitted->mesh], fitted->kind);
        if (count == 0 || count >= UINT32_MAX - floats.count) /* its boxes give the same answers */
            continue;
        records[fitted->mesh] = (sp_disk_volume_tree){fitted->kind, (uint32_t)floats.count};
        memcpy(SP_EXTEND(&build->arena, floats, count), fitted->volumes, count * sizeof(float));
    }
    SP_PUT(build, model, VOLUME_TREES, records, floats.count ? mesh_count : 0);
    SP_PUT(build, model, TREE_VOLUMES, floats.items, floats.count);
}
