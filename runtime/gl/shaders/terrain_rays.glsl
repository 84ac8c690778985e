// Casts a pixel's ray through the terrain's height bounds, after Tevs, Ihrke and Seidel 2008,
// "Maximum Mipmaps for Fast, Accurate, and Scalable Dynamic Height Field Rendering". It meets the
// cells' own triangles, and sets the varyings as a patch at full detail would.
//
// Invariants: the cell is kept in integers and only ever moves along the ray, so the walk ends. The
// side of the ground that the ray is on is carried from cell to cell, so rounding opens no hole.

uniform usampler2D height_bounds;

in vec2 v_screen;
flat in mat3 v_unproject;

const int FIRST_BOUNDED_LEVEL = 2; // a node of level n is 2^n cells wide

struct Ground {
    bool is_met, is_front;
    mat2 uv_change; // to the next pixel across, and the next one up
};
Ground ground;

// The points start + t * step as (column, value, row), for t within `span`.
struct GroundRay {
    vec3 start, step;
    vec2 span;
};

// Keeps the part of a span where value + t * slope is not negative.
vec2 clip_span(vec2 span, float value, float slope)
{
    if (slope == 0.0)
        return value < 0.0 ? vec2(1.0, 0.0) : span;
    float t = -value / slope;
    return slope > 0.0 ? vec2(max(span.x, t), span.y) : vec2(span.x, min(span.y, t));
}

// The least and greatest value in a node. The levels lie side by side; see terrain_rays.c.
vec2 node_bounds(ivec2 cell, int level, int cells_across)
{
    int rank = level - FIRST_BOUNDED_LEVEL;
    int room = 2 * (((cells_across - 1) >> FIRST_BOUNDED_LEVEL) + 1);
    return vec2(texelFetch(height_bounds, (cell >> level) + ivec2(room - (room >> rank) + rank, 0), 0).rg);
}

// How far a point, which is relative to its cell, is above the cell's two triangles.
float clearance(vec4 corners, vec3 point)
{
    float middle = point.x > point.z ? corners.y : corners.z;
    return point.y - corners.x - (middle - corners.x) * max(point.x, point.z) -
           (corners.w - middle) * min(point.x, point.z);
}

// The t within `span` at which the ray meets a cell, or -1e30. `side` is 1 above the ground, -1
// beneath it, and 0 until that is known; after a hit, it is the side that the ray came from.
float meet_cell(GroundRay ray, ivec2 cell, vec2 span, inout float side)
{
    vec4 corners = vec4(texelFetch(heights, cell, 0).r, texelFetch(heights, cell + ivec2(1, 0), 0).r,
                        texelFetch(heights, cell + ivec2(0, 1), 0).r, texelFetch(heights, cell + 1, 0).r);
    vec3 start = ray.start - vec3(cell.x, 0.0, cell.y);
    float across = ray.step.x - ray.step.z;
    float diagonal = across == 0.0 ? span.y : clamp((start.z - start.x) / across, span.x, span.y);
    vec3 t = vec3(span.x, diagonal, span.y);
    vec3 above = vec3(clearance(corners, start + t.x * ray.step), clearance(corners, start + t.y * ray.step),
                      clearance(corners, start + t.z * ray.step));
    if (side == 0.0)
        side = above.x >= 0.0 ? 1.0 : -1.0;
    float met = -1e30;
    for (int i = 0; i < 2; i++) {
        if (met == -1e30 && side * above[i + 1] < 0.0) {
            float before = max(side * above[i], 0.0);
            met = mix(t[i], t[i + 1], before / (before - side * above[i + 1]));
#ifndef TWO_SIDED
            if (side < 0.0) {
                met = -1e30;
                side = 1.0;
            }
#endif
        }
    }
    return met;
}

// Sets ground.is_met and ground.is_front, and gives the t and the cell of a hit.
float walk_ground(GroundRay ray, out ivec2 cell)
{
    ivec2 last = textureSize(heights, 0) - 2;
    int top = FIRST_BOUNDED_LEVEL;
    while (max(last.x, last.y) >> top > 0)
        top++;
    vec2 step = mix(ray.step.xz, vec2(1e-20), lessThan(abs(ray.step.xz), vec2(1e-20)));
    ivec2 ahead = ivec2(greaterThan(step, vec2(0.0)));
    float t = ray.span.x, side = 0.0, met = -1e30;
    cell = clamp(ivec2(floor(ray.start.xz + t * step)), ivec2(0), last);
    int level = top;
    bool is_walking = t <= ray.span.y;
    while (is_walking) {
        ivec2 low = cell >> level << level;
        vec2 exits = (vec2(low + (ahead << level)) - ray.start.xz) / step;
        float leave = clamp(min(exits.x, exits.y), t, ray.span.y);
        if (level == 0) {
            met = meet_cell(ray, cell, vec2(t, leave), side);
        } else {
            // Half a value is far more than the rounding of either.
            vec2 bounds = node_bounds(cell, level, last.x + 1) + vec2(-0.5, 0.5);
            vec2 values = ray.start.y + vec2(t, leave) * ray.step.y;
            if (min(values.x, values.y) <= bounds.y && max(values.x, values.y) >= bounds.x) {
                level = level == FIRST_BOUNDED_LEVEL ? 0 : level - 1;
                continue;
            }
            side = values.x > bounds.y ? 1.0 : -1.0;
        }
        if (met != -1e30)
            break;
        t = leave;
        ivec2 high = min(low + (1 << level) - 1, last);
        ivec2 next = clamp(ivec2(floor(ray.start.xz + t * step)), low + ahead * (cell - low),
                           cell + ahead * (high - cell));
        ivec2 beyond = low - 1 + ahead * ((1 << level) + 1);
        next = exits.x <= exits.y ? ivec2(beyond.x, next.y) : ivec2(next.x, beyond.y);
        is_walking = t < ray.span.y && next == clamp(next, ivec2(0), last);
        int parent = min(max(level + 1, FIRST_BOUNDED_LEVEL), top);
        level = next >> parent == cell >> parent ? level : parent;
        cell = is_walking ? next : cell;
    }
    ground.is_met = met != -1e30;
    ground.is_front = side > 0.0;
    return ground.is_met ? met : 1.0;
}

// The part of a sight line that is between the near and far planes, and inside any clip planes.
vec2 visible_span(vec3 start, vec3 step)
{
    vec4 at_start = frame.clip_from_relative * vec4(start, 1.0);
    vec4 slope = frame.clip_from_relative * vec4(step, 0.0);
    // Clip z runs from -w or, with reversed depth, from 0.
    vec2 span = clip_span(vec2(-1e29, 1e29), at_start.w - at_start.z, slope.w - slope.z);
    span = clip_span(span, at_start.z + frame.far_depth * at_start.w, slope.z + frame.far_depth * slope.w);
    for (int i = 0; i < frame.clip_plane_count; i++)
        span = clip_span(span, dot(frame.clip_planes[i], vec4(start, 1.0)), dot(frame.clip_planes[i].xyz, step));
    return span;
}

// `pixel` has the change in v_screen to the next pixel across, and the next one up.
void cast_ray(mat2 pixel)
{
    Instance terrain = fetch_instance(first_instance);
    vec3 scale = terrain_scale(terrain);
    vec3 size = vec3(textureSize(heights, 0) - 1, 65535.0).xzy;
    bool is_parallel = frame.orthographic != 0.0;
    vec3 aside = v_unproject * vec3(v_screen - frame.clip_from_relative[3].xy, 0.0);
    vec3 start = is_parallel ? aside : vec3(0.0), step = v_unproject[2] + aside - start;

    GroundRay ray = GroundRay((start - (terrain.model[3] - frame.eye)) / scale, step / scale,
                              visible_span(start, step));
    const vec3 MARGIN = vec3(0.0, 1.0, 0.0); // so that a ray starts clear of the highest ground
    for (int axis = 0; axis < 3; axis++) {
        ray.span = clip_span(ray.span, ray.start[axis] + MARGIN[axis], ray.step[axis]);
        ray.span = clip_span(ray.span, size[axis] + MARGIN[axis] - ray.start[axis], -ray.step[axis]);
    }
    ivec2 cell;
    float t = walk_ground(ray, cell);

    vec3 point = ray.start + t * ray.step;
    vec2 within = clamp(point.xz - vec2(cell), 0.0, 1.0);
    ivec2 middle = cell + (within.x > within.y ? ivec2(1, 0) : ivec2(0, 1));
    float far = max(within.x, within.y), near = min(within.x, within.y);
    emit_position(start + t * step);
    describe_ground(terrain, point, normalize(normal_at(cell, scale)) * (1.0 - far) +
                                    normalize(normal_at(middle, scale)) * (far - near) +
                                    normalize(normal_at(cell + 1, scale)) * near);

    // Ray differentials (Igehy 1999), carried to the triangle's plane.
    vec3 face = cross(sample_at(middle) - sample_at(cell), sample_at(cell + 1) - sample_at(cell));
    float facing = dot(face, ray.step);
    for (int i = 0; i < 2; i++) {
        vec3 change = v_unproject * vec3(pixel[i], 0.0) * (is_parallel ? 1.0 : t) / scale;
        change -= ray.step * (facing == 0.0 ? 0.0 : dot(face, change) / facing);
        ground.uv_change[i] = change.xz / size.xz;
    }

    // The triangle lies at a clip z of 0, which shows where the host's clip control puts that.
    vec4 clip = frame.clip_from_relative * vec4(v_position, 1.0);
    gl_FragDepth = gl_FragCoord.z + clip.z / clip.w * (gl_DepthRange.far - gl_FragCoord.z);
}

vec2 ground_change(Map map, int direction)
{
    return ground.uv_change[direction] * mat2(map.u_row.xy, map.v_row.xy);
}
