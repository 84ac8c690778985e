/* Filters a map for the GGX lobe of each level, seen head on (Karis 2013).
 *
 * The convolution is summed over a quadtree of the map, in the manner of Barnes and Hut 1986: a
 * square that is small beside both the lobe and its own distance counts as one light, at its
 * brightest centre. Unlike sampling, that leaves no blotches round a sun, and loses none of it. */
#include "tools/scenec/reflection/octahedral.h"

#include "runtime/core/light/light.h"
#include "scenepack/reflection.h"

enum { TILE_SIDE = 4, TILE_TEXELS = TILE_SIDE * TILE_SIDE, MAX_DEPTH = 11 };

/* A square is opened if its radius is more than this share of the lobe's width or of its distance.
 */
#define OPENING_RATIO 0.4f
/* Each level's alpha over that of the next: 2 to the power of -1.5. */
#define ALPHA_STEP 0.35355339f

typedef struct square {
    sp_vec3 power; /* radiance times solid angle */
    float solid_angle;
    sp_vec3 center, bright_center; /* unit vectors */
    float radius;                  /* as a chord */
} square;

/* Depth d has 2^d squares a side. */
typedef struct quadtree {
    square *depths[MAX_DEPTH];
    uint32_t leaf_depth;
} quadtree;

static square square_of_texel(const sp_vec3 *map, uint32_t side, uint32_t column, uint32_t row)
{
    sp_vec3 point = sp_octahedron_at(side, (float)column, (float)row);
    float length = sp_v3_length(point);
    float solid_angle = 1 / (length * length * length);
    solid_angle *= column == 0 || column == side - 1 ? 0.5f : 1;
    solid_angle *= row == 0 || row == side - 1 ? 0.5f : 1;
    sp_vec3 center = sp_v3_scale(point, 1 / length);
    return (square){sp_v3_scale(map[row * side + column], solid_angle), solid_angle, center, center,
                    0};
}

static square merge_squares(const square *children[4])
{
    square merged = {0};
    float brightness = FLT_MIN;
    for (int i = 0; i < 4; i++)
        brightness += sp_luminance(children[i]->power);
    for (int i = 0; i < 4; i++) {
        const square *child = children[i];
        merged.power = sp_v3_add(merged.power, child->power);
        merged.solid_angle += child->solid_angle;
        merged.center = sp_v3_add_scaled(merged.center, child->center, child->solid_angle);
        merged.bright_center = sp_v3_add_scaled(merged.bright_center, child->bright_center,
                                                sp_luminance(child->power) / brightness);
    }
    merged.center = sp_v3_normalize(merged.center);
    merged.bright_center = sp_v3_normalize(merged.bright_center);
    for (int i = 0; i < 4; i++)
        merged.radius =
            sp_max(merged.radius,
                   children[i]->radius + sp_v3_distance(children[i]->center, merged.center));
    return merged;
}

static quadtree build_tree(sp_arena *scratch, const sp_vec3 *map, uint32_t side)
{
    quadtree tree = {0};
    while (1u << tree.leaf_depth < side)
        tree.leaf_depth++;
    square *finer = tree.depths[tree.leaf_depth] = SP_NEW(scratch, square, (size_t)side * side);
    for (uint32_t row = 0; row < side; row++)
        for (uint32_t column = 0; column < side; column++)
            finer[row * side + column] = square_of_texel(map, side, column, row);
    for (uint32_t depth = tree.leaf_depth; depth-- > 1; finer = tree.depths[depth]) {
        size_t width = (size_t)1 << depth;
        tree.depths[depth] = SP_NEW(scratch, square, width * width);
        for (size_t i = 0; i < width * width; i++) {
            const square *first = &finer[4 * width * (i / width) + 2 * (i % width)];
            const square *children[4] = {first, first + 1, first + 2 * width,
                                         first + 2 * width + 1};
            tree.depths[depth][i] = merge_squares(children);
        }
    }
    return tree;
}

/* Neighbouring texels of a level, which share one walk of the tree. */
typedef struct tile {
    float x[TILE_TEXELS], y[TILE_TEXELS], z[TILE_TEXELS];
    float red[TILE_TEXELS], green[TILE_TEXELS], blue[TILE_TEXELS], total[TILE_TEXELS];
    sp_vec3 center;
    float radius;
    float alpha;
} tile;

/* GGX's distribution times the cosine, but for a constant. */
static inline float lobe_weight(float x, float y, float z, sp_vec3 light, float alpha_squared)
{
    float dx = x - light.x;
    float dy = y - light.y;
    float dz = z - light.z;
    float half_sine_squared = (dx * dx + dy * dy + dz * dz) / 4;
    float cosine = 1 - 2 * half_sine_squared;
    float spread = half_sine_squared * (1 - alpha_squared) + alpha_squared;
    return (cosine + fabsf(cosine)) * alpha_squared / (spread * spread);
}

static void add_square(tile *restrict to, square from)
{
    float alpha_squared = to->alpha * to->alpha;
    for (int i = 0; i < TILE_TEXELS; i++) {
        float weight = lobe_weight(to->x[i], to->y[i], to->z[i], from.bright_center, alpha_squared);
        to->red[i] += from.power.x * weight;
        to->green[i] += from.power.y * weight;
        to->blue[i] += from.power.z * weight;
        to->total[i] += from.solid_angle *
                        lobe_weight(to->x[i], to->y[i], to->z[i], from.center, alpha_squared);
    }
}

static void gather(const quadtree *tree, tile *to)
{
    const float right_angle = 1.4142136f; /* as a chord */
    const float widest_lobe = 0.6f;       /* the cosine's own width */
    float lobe_width = sp_min(2 * to->alpha, widest_lobe);
    struct {
        uint32_t depth, column, row;
    } stack[4 * MAX_DEPTH] = {{0}};
    for (uint32_t height = 1; height > 0;) {
        height--;
        uint32_t depth = stack[height].depth + 1;
        uint32_t left = 2 * stack[height].column;
        uint32_t top = 2 * stack[height].row;
        for (uint32_t i = 0; i < 4; i++) {
            uint32_t column = left + i % 2;
            uint32_t row = top + i / 2;
            const square *child = &tree->depths[depth][(row << depth) + column];
            float distance = sp_v3_distance(child->center, to->center) - to->radius;
            if (distance - child->radius > right_angle)
                continue;
            if (child->radius <= OPENING_RATIO * sp_max(distance, lobe_width)) {
                add_square(to, *child);
                continue;
            }
            stack[height].depth = depth;
            stack[height].column = column;
            stack[height++].row = row;
        }
    }
}

static void filter_tile(const quadtree *tree, uint32_t side, float alpha, uint32_t left,
                        uint32_t top, sp_vec3 *level)
{
    const float middle = (TILE_SIDE - 1) / 2.0f;
    tile t = {.center = sp_octahedral_direction(side, (float)left + middle, (float)top + middle),
              .alpha = alpha};
    for (uint32_t i = 0; i < TILE_TEXELS; i++) {
        uint32_t row = top + i / TILE_SIDE;
        sp_vec3 direction =
            sp_octahedral_direction(side, (float)(left + i % TILE_SIDE), (float)row);
        t.x[i] = direction.x;
        t.y[i] = direction.y;
        t.z[i] = direction.z;
        t.radius = sp_max(t.radius, sp_v3_distance(direction, t.center));
    }
    gather(tree, &t);
    for (uint32_t i = 0; i < TILE_TEXELS; i++)
        level[(top + i / TILE_SIDE) * side + left + i % TILE_SIDE] =
            sp_v3_scale(sp_v3(t.red[i], t.green[i], t.blue[i]), 1 / t.total[i]);
}

void sp_prefilter(sp_arena *scratch, const sp_vec3 *map, uint32_t side, sp_vec3 *levels)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    quadtree tree = build_tree(scratch, map, side);
    for (side /= 2; side >= SP_DISK_MIN_REFLECTION_SIDE; side /= 2) {
        float alpha = 1;
        for (uint32_t coarser = side; coarser > SP_DISK_MIN_REFLECTION_SIDE; coarser /= 2)
            alpha *= ALPHA_STEP;
        alpha = sp_max(alpha, 1.5f / (float)side); /* no narrower than a texel */
        for (uint32_t top = 0; top < side; top += TILE_SIDE)
            for (uint32_t left = 0; left < side; left += TILE_SIDE)
                filter_tile(&tree, side, alpha, left, top, levels);
        levels += (size_t)side * side;
    }
    sp_arena_rewind(scratch, mark);
}
