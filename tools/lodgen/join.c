/* The joined surface starts afresh, with quadrics of its own. Its vertices still name level 0's for
 * their attributes, so they need no texels, and its contacts are the members', handed on from each
 * triangle that has gone to one that is left in its place. */
#include "tools/lodgen/join.h"

#include "runtime/core/base/triangle.h"
#include "tools/common/base/dedupe.h"
#include "tools/common/geometry/corners.h"

typedef struct member {
    const sp_collapse_log *log;
    sp_log_state state;
    uint32_t *numbers;       /* of each triangle that is left, in the joined log */
    uint32_t *first_corners; /* for each point, the head of a list of its corners that are left */
    uint32_t *next_corners;
} member;

static uint32_t point_at(const member *self, uint32_t corner)
{
    return self->log->vertices.items[self->state.corners[corner]].point;
}

static member load_member(const sp_collapse_log *log, uint32_t step, sp_arena *scratch)
{
    member self = {log, sp_log_start(log, scratch), SP_NEW(scratch, uint32_t, log->triangle_count),
                   SP_NEW(scratch, uint32_t, log->point_count),
                   SP_NEW(scratch, uint32_t, 3 * (size_t)log->triangle_count)};
    sp_log_advance(log, &self.state, step);
    for (uint32_t point = 0; point < log->point_count; point++)
        self.first_corners[point] = SP_NONE;
    for (uint32_t corner = 0; corner < 3 * log->triangle_count; corner++) {
        if (self.state.gone[corner / 3])
            continue;
        self.next_corners[corner] = self.first_corners[point_at(&self, corner)];
        self.first_corners[point_at(&self, corner)] = corner;
    }
    return self;
}

/* ---- Triangles ---- */

typedef struct survivor {
    member *owner;
    uint32_t triangle;
} survivor;

typedef SP_LIST(survivor) survivor_list;

/* Those of the same traits together. */
static survivor_list list_survivors(member *members, uint32_t count, sp_arena *scratch)
{
    survivor_list found = {0};
    for (member *each = members; each < members + count; each++)
        for (uint32_t t = 0; t < each->log->triangle_count; t++)
            if (!each->state.gone[t])
                *SP_PUSH(scratch, found) = (survivor){each, t};
    sp_sort_pair *order = SP_NEW(scratch, sp_sort_pair, found.count);
    for (uint32_t i = 0; i < found.count; i++)
        order[i] = (sp_sort_pair){found.items[i].owner->log->traits[found.items[i].triangle], i};
    sp_group_pairs(scratch, order, (uint32_t)found.count);
    survivor_list sorted = {SP_NEW(scratch, survivor, found.count), found.count, found.count};
    for (size_t i = 0; i < found.count; i++)
        sorted.items[i] = found.items[order[i].value];
    return sorted;
}

/* `corner` counts through the survivors. */
static const sp_log_vertex *vertex_at(survivor_list survivors, size_t corner)
{
    const survivor *face = &survivors.items[corner / 3];
    uint32_t vertex = face->owner->state.corners[3 * face->triangle + corner % 3];
    return &face->owner->log->vertices.items[vertex];
}

static sp_collapse_log join_logs(const sp_pack *pack, survivor_list survivors, sp_lod_pins pins,
                                 sp_arena *arena, sp_arena *scratch)
{
    sp_lod_vertex *values = SP_NEW(scratch, sp_lod_vertex, 3 * survivors.count);
    for (size_t corner = 0; corner < 3 * survivors.count; corner++) {
        const sp_log_vertex *old = vertex_at(survivors, corner);
        values[corner] = sp_lod_vertex_mix(pack, old->position, old->sources);
    }
    sp_deduped vertices = SP_DEDUPE(scratch, values, 3 * survivors.count);
    sp_vec3 *positions = SP_NEW(scratch, sp_vec3, vertices.count + pins.count);
    for (size_t i = 0; i < vertices.count + pins.count; i++)
        positions[i] = i < vertices.count ? values[vertices.firsts[i]].position
                                          : pins.items[i - vertices.count];
    sp_deduped points = sp_weld_points(positions, vertices.count + pins.count, scratch);

    sp_collapse_log log = sp_log_begin(pack, (uint32_t)survivors.count, points.count, arena);
    for (uint32_t i = 0; i < vertices.count; i++) {
        const sp_log_vertex *old = vertex_at(survivors, vertices.firsts[i]);
        *SP_PUSH(arena, log.vertices) =
            (sp_log_vertex){old->position, points.numbers[i], old->sources, i};
    }
    for (size_t i = 0; i < pins.count; i++)
        log.locked[points.numbers[vertices.count + i]] = true;
    for (uint32_t i = 0; i < survivors.count; i++) {
        survivor face = survivors.items[i];
        face.owner->numbers[face.triangle] = i;
        sp_log_add_triangle(&log, face.owner->log->triangles[face.triangle],
                            face.owner->log->traits[face.triangle], vertices.numbers + 3 * i);
    }
    sp_log_finish(&log, scratch);
    return log;
}

/* ---- Contacts ---- */

/* The point that a corner's first one has ended on, or SP_NONE if its part has vanished. */
static uint32_t final_point(const member *self, uint32_t corner)
{
    uint32_t point = sp_log_point(self->log, corner);
    while (point != SP_NONE && self->first_corners[point] == SP_NONE)
        point = self->log->targets[point];
    return point;
}

static uint32_t first_corner(const member *self, uint32_t point)
{
    return point == SP_NONE ? SP_NONE : self->first_corners[point];
}

/* The corner at which a seam's edge starts now, or SP_NONE if it has collapsed. */
static uint32_t find_seam(const member *self, uint32_t old_corner)
{
    uint32_t end = final_point(self, sp_corner_turn(old_corner, 1));
    uint32_t corner = first_corner(self, final_point(self, old_corner));
    while (corner != SP_NONE && point_at(self, sp_corner_turn(corner, 1)) != end)
        corner = self->next_corners[corner];
    return corner;
}

/* Of the triangles around where the contact's own has gone, the nearest to it; or SP_NONE. */
static uint32_t find_layer(const member *self, const sp_lod_contact *contact)
{
    uint32_t nearest = SP_NONE;
    float least = INFINITY;
    for (uint32_t k = 0, before = SP_NONE; k < 3; k++) {
        uint32_t point = final_point(self, 3 * contact->triangle + k);
        if (point == before)
            continue;
        before = point;
        for (uint32_t c = first_corner(self, point); c != SP_NONE; c = self->next_corners[c]) {
            sp_vec3 corners[3];
            sp_log_triangle(self->log, self->state.corners, c / 3, corners);
            float distance =
                sp_v3_distance(contact->point, sp_triangle_closest(corners, contact->point, NULL));
            nearest = distance < least ? c / 3 : nearest;
            least = sp_min(distance, least);
        }
    }
    return nearest;
}

static void hand_on_contact(const member *self, sp_lod_contact contact, sp_lod_contacts *joined,
                            sp_arena *arena)
{
    if (contact.kind == SP_CONTACT_SEAM) {
        uint32_t corner = find_seam(self, 3 * contact.triangle + contact.edge);
        contact.triangle = corner == SP_NONE ? SP_NONE : corner / 3;
        contact.edge = (uint16_t)(corner % 3);
    } else if (contact.kind == SP_CONTACT_LAYER) {
        contact.triangle = find_layer(self, &contact);
    }
    if (contact.triangle == SP_NONE || self->state.gone[contact.triangle])
        return;
    contact.triangle = self->numbers[contact.triangle];
    *SP_PUSH(arena, *joined) = contact;
}

sp_lod_surface sp_join_surfaces(const sp_lod_surface *const *members, const uint32_t *steps,
                                uint32_t count, sp_lod_pins pins, sp_arena *arena,
                                sp_arena *scratch)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    member *loaded = SP_NEW(scratch, member, count);
    for (uint32_t i = 0; i < count; i++)
        loaded[i] = load_member(&members[i]->log, steps[i], scratch);
    survivor_list survivors = list_survivors(loaded, count, scratch);
    sp_lod_surface joined = {.log =
                                 join_logs(members[0]->log.pack, survivors, pins, arena, scratch)};
    for (uint32_t i = 0; i < count; i++)
        for (size_t k = 0; k < members[i]->contacts.count; k++)
            hand_on_contact(&loaded[i], members[i]->contacts.items[k], &joined.contacts, arena);
    sp_arena_rewind(scratch, mark);
    return joined;
}
