/* Artists' programs draw both sides of a face, so a sail is made as one sheet, and nobody notices a
 * beam that is inside out. Drawn one-sided, the first vanishes and the second is black.
 *
 * Rays from the back of a face tell the cases apart. In a solid, or behind the wall of a level,
 * they meet other backs or nothing. A back is *open* if they meet fronts instead: it then looks
 * into the same space as the rest of the scene does. */
#include "tools/scenec/import/backs.h"

#include "tools/common/base/os.h"
#include "tools/common/geometry/source_survey.h"
#include "tools/common/geometry/warps.h"
#include "tools/common/model/ink.h"
#include "tools/scenec/import/turning.h"

enum { MAX_POINTS = 1024, RAY_COUNT = 16, MIN_FRONTS = 2, MIN_OPEN_POINTS = 4 };
enum { MAX_PLAIN_TRIANGLES = 50000 };

/* Of a material's points. Both sides cost twice the texels, so a stray face is not enough. */
#define MIN_OPEN_SHARE 0.15f
/* Of the scene's size. A face with another this near behind it is a decal or a lining. */
#define MIN_GAP 0.01f
/* A room is this share of the scene's size across, and this many times its walls' thickness. */
#define MIN_ROOM 0.2f
#define MIN_ROOM_IN_WALLS 8.0f

/* Backs enclose the scene if this share of the rays from its fronts meet them, beyond this share of
 * its size. */
#define MIN_ENCLOSING_SHARE 0.06f
#define MIN_ENCLOSING_DISTANCE 0.1f
enum { OUTLOOK_RAYS = 4 };

/* A face is the wrong way round if its back is open and nearly all that its front looks at is
 * within this share of the scene's size. It shows as a black hole, so a few points by area are
 * enough. */
#define CRAMPED_DISTANCE 0.1f
enum { MIN_CRAMPED_RAYS = 14, MIN_REVERSED_POINTS = 8 };

/* A ground faces down if this share of the scene's area is on it, within this share of the scene's
 * height from the bottom, with nothing over or under it. */
#define MIN_GROUND_SHARE 0.2f
#define MAX_GROUND_HEIGHT 0.25f
#define MAX_GROUND_NORMAL (-0.85f) /* its y */

/* An artist who left this many meshes of a material inside out never saw which side was which. */
enum { MIN_TURNED_MESHES = 3 };

typedef struct tally {
    uint32_t point_count, open_count, reversed_count, turned_count;
    float enclosing_share, upturned_share;
} tally;

static bool has_open_back(const sp_survey *survey, sp_survey_point point)
{
    sp_frame frame = sp_frame_around(sp_v3_negate(point.normal));
    uint32_t front_count = 0;
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        sp_survey_hit hit = sp_survey_cast(
            survey, point.position, sp_on_hemisphere(&frame, sp_fibonacci_point(i, RAY_COUNT)));
        if (hit.back || (i == 0 && hit.distance < MIN_GAP * survey->size))
            return false;
        front_count += hit.distance < INFINITY;
    }
    return front_count >= MIN_FRONTS;
}

static bool is_reversed(const sp_survey *survey, sp_survey_point point)
{
    if (!has_open_back(survey, point) || sp_survey_has_twin(survey, point))
        return false;
    sp_frame frame = sp_frame_around(point.normal);
    uint32_t near_count = 0;
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        sp_vec3 direction = sp_on_hemisphere(&frame, sp_fibonacci_point(i, RAY_COUNT));
        near_count += sp_survey_cast(survey, point.position, direction).distance <
                      CRAMPED_DISTANCE * survey->size;
    }
    return near_count >= MIN_CRAMPED_RAYS;
}

/* Where a room's thick walls are inside out, their fronts face each other within the wall, and
 * their backs look across the room, at other backs but also at the floor and the furniture. */
static bool is_on_an_inverted_wall(const sp_survey *survey, sp_survey_point point)
{
    sp_survey_hit ahead = sp_survey_cast(survey, point.position, point.normal);
    if (ahead.distance == INFINITY || ahead.back || ahead.point.part != point.part)
        return false;
    sp_vec3 behind = sp_v3_negate(point.normal);
    float room = sp_survey_cast(survey, point.position, behind).distance;
    if (room == INFINITY || room < MIN_ROOM * survey->size ||
        room < MIN_ROOM_IN_WALLS * ahead.distance)
        return false;
    sp_frame frame = sp_frame_around(behind);
    uint32_t front_count = 0;
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        sp_survey_hit hit = sp_survey_cast(
            survey, point.position, sp_on_hemisphere(&frame, sp_fibonacci_point(i, RAY_COUNT)));
        front_count += hit.distance < INFINITY && !hit.back;
    }
    return front_count >= MIN_FRONTS;
}

static bool is_on_upturned_ground(const sp_survey *survey, sp_survey_point point)
{
    float height = sp_box_extent(survey->bounds).y;
    return point.normal.y < MAX_GROUND_NORMAL && height > MIN_GAP * survey->size &&
           point.position.y - survey->bounds.low.y < MAX_GROUND_HEIGHT * height &&
           sp_survey_cast(survey, point.position, sp_v3(0, 1, 0)).distance == INFINITY &&
           sp_survey_cast(survey, point.position, sp_v3(0, -1, 0)).distance == INFINITY &&
           !sp_survey_has_twin(survey, point);
}

static bool is_one_sided_and_opaque(const sp_disk_material *material)
{
    return material->alpha == SP_DISK_ALPHA_OPAQUE &&
           !(material->flags & SP_DISK_MATERIAL_TWO_SIDED);
}

static bool is_candidate(const sp_disk_material *material)
{
    return is_one_sided_and_opaque(material) &&
           material->maps[SP_DISK_MAP_COLOR].texture != SP_NONE;
}

/* Without a map it must be of modest size, which spares scans the time. */
static bool may_be_turned(const sp_source *scene, const sp_source_mesh *mesh)
{
    const sp_disk_material *material = &scene->materials.items[mesh->material].record;
    return is_candidate(material) ||
           (is_one_sided_and_opaque(material) && mesh->triangle_count <= MAX_PLAIN_TRIANGLES);
}

/* A mesh with no material has nowhere to state its sides. */
static bool may_get_a_back(const sp_source *scene, const sp_source_mesh *mesh, bool states_sides)
{
    return may_be_turned(scene, mesh) &&
           (!states_sides ||
            scene->materials.items[mesh->material].name == sp_default_material_name);
}

/* A room is often a plain cube with furniture in it, and a ceiling a plane that was left face up.
 * Solids that overlap see each other's backs too, but they see more of the sky. */
static void tally_enclosure(const sp_survey *survey, const sp_survey_point *points, uint32_t count,
                            bool states_sides, tally *tallies)
{
    const sp_source *scene = survey->source;
    sp_random random = {0};
    int lead = 0; /* of the backs over the sky, among the rays that rise */
    for (uint32_t i = 0; i < OUTLOOK_RAYS * count; i++) {
        const sp_survey_point *point = &points[i / OUTLOOK_RAYS];
        sp_frame frame = sp_frame_around(point->normal);
        float radial = sp_random_unit(&random);
        sp_vec3 direction = sp_on_hemisphere(&frame, (sp_vec2){radial, sp_random_unit(&random)});
        sp_survey_hit hit = sp_survey_cast(survey, point->position, direction);
        lead -= direction.y > 0 && hit.distance == INFINITY;
        if (!hit.back || hit.distance < MIN_ENCLOSING_DISTANCE * survey->size ||
            sp_survey_has_twin(survey, hit.point))
            continue;
        lead += direction.y > 0;
        const sp_source_mesh *mesh = &scene->meshes.items[survey->parts.items[hit.point.part].mesh];
        if (may_get_a_back(scene, mesh, states_sides))
            tallies[mesh->material].enclosing_share += 1 / (float)(OUTLOOK_RAYS * count);
    }
    for (size_t i = 0; lead <= 0 && i < scene->materials.count; i++)
        tallies[i].enclosing_share = 0;
}

static const tally *tally_materials(sp_arena *arena, const sp_survey *survey, bool states_sides,
                                    const bool *turned)
{
    const sp_source *scene = survey->source;
    tally *tallies = SP_NEW(arena, tally, scene->materials.count);
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const sp_source_mesh *mesh = &scene->meshes.items[i];
        tallies[mesh->material].turned_count +=
            turned[i] && may_get_a_back(scene, mesh, states_sides);
    }
    sp_survey_point *points = SP_NEW(arena, sp_survey_point, MAX_POINTS);
    uint32_t count = sp_survey_sample(survey, SP_SPREAD_BY_DETAIL, points, MAX_POINTS);
    for (const sp_survey_point *point = points; point < points + count; point++) {
        const sp_source_mesh *mesh = &scene->meshes.items[survey->parts.items[point->part].mesh];
        if (!may_get_a_back(scene, mesh, states_sides))
            continue;
        tally *of = &tallies[mesh->material];
        of->point_count++;
        of->open_count += (is_candidate(sp_survey_material(survey, point->part)) &&
                           has_open_back(survey, *point)) ||
                          is_on_an_inverted_wall(survey, *point);
    }
    tally_enclosure(survey, points, count, states_sides, tallies);
    count = sp_survey_sample(survey, SP_SPREAD_BY_AREA, points, MAX_POINTS);
    for (const sp_survey_point *point = points; point < points + count; point++) {
        const sp_source_mesh *mesh = &scene->meshes.items[survey->parts.items[point->part].mesh];
        const sp_source_material *material = &scene->materials.items[mesh->material];
        if (!may_get_a_back(scene, mesh, states_sides))
            continue;
        tally *of = &tallies[mesh->material];
        of->reversed_count +=
            !sp_may_be_ink(material->name, &material->record) && is_reversed(survey, *point);
        of->upturned_share += (float)is_on_upturned_ground(survey, *point) / (float)count;
    }
    return tallies;
}

static bool shows_its_backs(const tally *of)
{
    return of->turned_count >= MIN_TURNED_MESHES || of->reversed_count >= MIN_REVERSED_POINTS ||
           of->enclosing_share >= MIN_ENCLOSING_SHARE || of->upturned_share >= MIN_GROUND_SHARE ||
           (of->open_count >= MIN_OPEN_POINTS &&
            (float)of->open_count >= MIN_OPEN_SHARE * (float)of->point_count);
}

static void give_sheets_backs(sp_build *build, const tally *tallies, sp_source *scene)
{
    sp_names found = {0};
    for (size_t i = 0; i < scene->materials.count; i++) {
        if (!shows_its_backs(&tallies[i]))
            continue;
        scene->materials.items[i].record.flags |= SP_DISK_MATERIAL_TWO_SIDED;
        *SP_PUSH(&build->arena, found) = scene->materials.items[i].name;
    }
    if (found.count > 0)
        sp_note(build, "two-sided",
                "materials: the backs of '%s'%s are in plain view, so both sides are drawn; a rule "
                "with \"two_sided\": false keeps one",
                found.items[0],
                found.count > 1
                    ? sp_arena_format(&build->arena, " (and of %zu more)", found.count - 1)
                    : "");
}

void sp_mend_backs(sp_importer *importer, bool states_sides)
{
    sp_build *build = importer->build;
    sp_source *scene = &importer->scene;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    bool *may_turn = SP_NEW(&build->scratch, bool, scene->meshes.count);
    bool any_may_turn = false;
    bool any_may_get_a_back = false;
    for (size_t i = 0; i < scene->meshes.count; i++) {
        any_may_turn |= may_turn[i] = may_be_turned(scene, &scene->meshes.items[i]);
        any_may_get_a_back |= may_get_a_back(scene, &scene->meshes.items[i], states_sides);
    }
    if (any_may_turn) {
        sp_survey survey = sp_survey_make(&build->scratch, scene);
        const bool *turned = sp_turn_meshes(build, &survey, may_turn, scene);
        if (any_may_get_a_back)
            give_sheets_backs(
                build, tally_materials(&build->scratch, &survey, states_sides, turned), scene);
    }
    sp_arena_rewind(&build->scratch, mark);
}
