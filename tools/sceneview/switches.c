/* What the user switches is kept by name in the set's choice of light, which each frame applies to
 * every pack. So it outlasts a reload, and a group that several packs have is switched in all. */
#include "tools/sceneview/switches.h"

#include "runtime/core/base/vec.h"
#include "scenepack/lighting.h"
#include "tools/common/base/name_index.h"

#define DIM_STEP 1.41421356f    /* half a stop */
#define MIN_DIMMED (1 / 256.0f) /* the next step down is off */
#define MAX_BRIGHTENED 256.0f
#define HOUR_STEP 0.25

/* A lamp is clicked, and marked, within this slope of the line of sight. */
#define LAMP_SLOPE 0.025f
/* Metres. What is this near a lamp is its shade, and does not hide it. */
#define SHADE_RADIUS 0.4f

enum { LIST_ROWS = 16, MAX_NAME_LENGTH = 32 };

/* ---- Groups ---- */

/* Of all the packs, in order, each once. */
static sp_names group_names(const sp_pack_set *set)
{
    sp_arena *scratch = &set->build->scratch;
    sp_names names = sp_pack_set_light_names(set).groups;
    sp_name_entry *sorted = SP_NEW(scratch, sp_name_entry, names.count);
    for (size_t i = 0; i < names.count; i++)
        sorted[i].name = names.items[i];
    sp_name_index_sort(sorted, names.count);
    sp_names distinct = {0};
    for (size_t i = 0; i < names.count; i++)
        if (i == 0 || strcmp(sorted[i - 1].name, sorted[i].name) != 0)
            *SP_PUSH(scratch, distinct) = sorted[i].name;
    return distinct;
}

static sp_named_factor *find_chosen(const sp_pack_set *set, const char *name)
{
    for (size_t i = set->light.groups.count; i-- > 0;)
        if (strcmp(set->light.groups.items[i].name, name) == 0)
            return &set->light.groups.items[i];
    return NULL;
}

/* As the first pack that has the group was compiled, or else as the hour has it. */
static sp_vec3 unswitched_factor(const sp_pack_set *set, const char *name)
{
    for (const sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++) {
        uint32_t group = sp_light_group_find(pack->pack, name);
        float factor;
        if (sp_light_group_at_hour(pack->pack, group, (float)set->light.hour, &factor) == SP_OK)
            return sp_v3_splat(factor);
        if (group != SP_NONE)
            return sp_light_group_factor(pack->pack, group);
    }
    return sp_v3_splat(0);
}

static sp_vec3 present_factor(const sp_pack_set *set, const char *name)
{
    const sp_named_factor *chosen = find_chosen(set, name);
    return chosen ? sp_v3_load(chosen->factor) : unswitched_factor(set, name);
}

/* What switching it on gives: its own colour, if it has one. */
static sp_vec3 factor_when_on(const sp_pack_set *set, const char *name)
{
    sp_vec3 own = unswitched_factor(set, name);
    bool is_grey = own.x == own.y && own.y == own.z;
    return is_grey ? sp_v3_splat(sp_max(own.x, 1)) : own;
}

static const char *factor_in_words(sp_arena *arena, sp_vec3 factor)
{
    if (sp_v3_largest(factor) == 0)
        return "off";
    if (factor.x == factor.y && factor.y == factor.z)
        return sp_arena_format(arena, "%.3g", factor.x);
    return sp_arena_format(arena, "%.3g, %.3g, %.3g", factor.x, factor.y, factor.z);
}

static void meter_again(sp_viewer *viewer)
{
    for (int i = 0; i < viewer->pane_count; i++)
        viewer->panes[i].meter_stale = true;
}

static void set_factor(sp_viewer *viewer, const char *name, sp_vec3 factor)
{
    sp_pack_set *set = viewer->set;
    sp_build *build = set->build;
    sp_named_factor *chosen = find_chosen(set, name);
    if (!chosen) {
        chosen = SP_PUSH(&build->arena, set->light.groups);
        chosen->name = sp_arena_format(&build->arena, "%s", name);
    }
    sp_v3_store(chosen->factor, factor);
    sp_names names = group_names(set);
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], name) == 0)
            viewer->chosen_group = i;
    meter_again(viewer);
    sp_viewer_notice(viewer, "%s: %s", sp_text_printable(&build->scratch, name),
                     factor_in_words(&build->scratch, factor));
}

static void toggle_group(sp_viewer *viewer, const char *name)
{
    bool is_on = sp_v3_largest(present_factor(viewer->set, name)) > 0;
    set_factor(viewer, name, is_on ? sp_v3_splat(0) : factor_when_on(viewer->set, name));
}

/* ---- The list ---- */

/* Shows the list. NULL if it is empty. */
static const char *chosen_group(sp_viewer *viewer, int step)
{
    sp_names names = group_names(viewer->set);
    viewer->show_groups = true;
    if (names.count == 0)
        return NULL;
    viewer->chosen_group =
        (viewer->chosen_group + (step < 0 ? names.count - 1 : (size_t)step)) % names.count;
    return names.items[viewer->chosen_group];
}

void sp_switches_choose(sp_viewer *viewer, int next)
{
    chosen_group(viewer, next ? 1 : -1);
}

void sp_switches_toggle(sp_viewer *viewer, int step)
{
    (void)step;
    const char *name = chosen_group(viewer, 0);
    if (name)
        toggle_group(viewer, name);
}

void sp_switches_dim(sp_viewer *viewer, int brighter)
{
    const char *name = chosen_group(viewer, 0);
    if (!name)
        return;
    sp_vec3 factor = present_factor(viewer->set, name);
    float level = sp_v3_largest(factor);
    /* In whole steps from 1, so that it comes back there exactly. */
    float steps = roundf(logf(sp_max(level, MIN_DIMMED / DIM_STEP)) / logf(DIM_STEP));
    float wanted = sp_min(exp2f((steps + (brighter ? 1.0f : -1.0f)) / 2), MAX_BRIGHTENED);
    if (level == 0)
        factor = factor_when_on(viewer->set, name);
    level = sp_v3_largest(factor);
    sp_vec3 color = sp_v3(factor.x / level, factor.y / level, factor.z / level);
    set_factor(viewer, name, sp_v3_scale(color, wanted < MIN_DIMMED ? 0 : wanted));
}

static const char *hour_in_words(sp_arena *arena, double hour)
{
    int minutes = (int)lround(60 * hour) % (24 * 60);
    return sp_arena_format(arena, "%02d:%02d", minutes / 60, minutes % 60);
}

void sp_switches_describe(sp_arena *arena, sp_text *text, const sp_viewer *viewer)
{
    const sp_pack_set *set = viewer->set;
    sp_names names = group_names(set);
    if (names.count == 0)
        sp_text_format(arena, text, "No light groups: give a light a \"group\"\n");
    size_t rows = names.count < LIST_ROWS ? names.count : LIST_ROWS;
    size_t first = viewer->chosen_group < rows / 2 ? 0 : viewer->chosen_group - rows / 2;
    first = first + rows > names.count ? names.count - rows : first;
    for (size_t i = first; i < first + rows; i++)
        sp_text_format(arena, text, "%s %.*s\t%s\n", i == viewer->chosen_group ? ">" : " ",
                       MAX_NAME_LENGTH, sp_text_printable(arena, names.items[i]),
                       factor_in_words(arena, present_factor(set, names.items[i])));
    if (rows < names.count)
        sp_text_format(arena, text, "\t%zu of %zu\n", viewer->chosen_group + 1, names.count);
    if (!isnan(set->light.hour))
        sp_text_format(arena, text, "  time of day\t%s\n", hour_in_words(arena, set->light.hour));
    if (names.count > 0)
        sp_text_format(arena, text, "J K, 9 0, Enter\tchoose, dim, switch\n");
}

/* ---- Time of day ---- */

/* A pack keeps only the factors that it was compiled with, so this is the hour nearest to them. */
static double compiled_hour(const sp_pack_set *set)
{
    double best = 0;
    float least = INFINITY;
    for (int step = 0; step * HOUR_STEP < 24; step++) {
        double hour = fmod(12 + step * HOUR_STEP, 24);
        float error = 0;
        for (const sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++)
            for (uint32_t i = 0; i < sp_light_group_count(pack->pack); i++) {
                float factor;
                if (sp_light_group_at_hour(pack->pack, i, (float)hour, &factor) == SP_OK)
                    error += fabsf(factor - sp_v3_largest(sp_light_group_factor(pack->pack, i)));
            }
        if (error < least) {
            least = error;
            best = hour;
        }
    }
    return best;
}

static bool has_hours(const sp_pack_set *set, const char *name)
{
    for (const sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++) {
        uint32_t group = sp_light_group_find(pack->pack, name);
        if (group != SP_NONE && sp_light_group_has_hours(pack->pack, group))
            return true;
    }
    return false;
}

/* The groups that follow the clock go back to it. */
void sp_switches_change_hour(sp_viewer *viewer, int later)
{
    sp_pack_set *set = viewer->set;
    sp_light_choice *light = &set->light;
    if (!sp_pack_set_light_names(set).has_hours) {
        sp_viewer_notice(viewer, "No time of day: give light groups hours in light.hours");
        return;
    }
    double hour = isnan(light->hour) ? compiled_hour(set) : light->hour;
    light->hour = fmod(hour + (later ? HOUR_STEP : 24 - HOUR_STEP), 24);
    size_t kept = 0;
    for (size_t i = 0; i < light->groups.count; i++)
        if (!has_hours(set, light->groups.items[i].name))
            light->groups.items[kept++] = light->groups.items[i];
    light->groups.count = kept;
    meter_again(viewer);
    sp_viewer_notice(viewer, "Time of day: %s", hour_in_words(&set->build->scratch, light->hour));
}

/* ---- Clicks ---- */

/* The group of a lamp that has a place, or else SP_NONE. Gives that place in the viewer's space. */
static uint32_t switchable_lamp(const sp_loaded_pack *pack, uint32_t index, sp_light *lamp)
{
    if (sp_light_get(pack->pack, index, lamp) != SP_OK || lamp->type == SP_LIGHT_SUN)
        return SP_NONE;
    lamp->position = sp_v3_add(lamp->position, pack->offset);
    return sp_light_group_of_light(pack->pack, index);
}

/* What the surface emits; a wall switch, which has the property `light_group`; or a lamp's body. */
static const char *group_of_surface(const sp_pack_set_hit *picked)
{
    const sp_loaded_pack *pack = picked->pack;
    uint32_t group = sp_light_group_of_material(pack->pack, picked->hit.material);
    sp_property property;
    if (group == SP_NONE &&
        sp_property_find(pack->pack, picked->hit.node, "light_group", &property) == SP_OK)
        group = sp_light_group_find(pack->pack, property.text);
    for (uint32_t i = 0; group == SP_NONE && i < pack->info.light_count; i++) {
        sp_light lamp;
        uint32_t own = switchable_lamp(pack, i, &lamp);
        if (own != SP_NONE && lamp.node != SP_NONE && lamp.node == picked->hit.node)
            group = own;
    }
    return group == SP_NONE ? NULL : sp_light_group_name(pack->pack, group);
}

/* Of the lamp nearest the ray, which ends at `reach`. */
static const char *group_along(const sp_pack_set *set, sp_ray ray, float reach)
{
    const char *name = NULL;
    float least = 1;
    for (const sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++)
        for (uint32_t i = 0; i < pack->info.light_count; i++) {
            sp_light lamp;
            uint32_t group = switchable_lamp(pack, i, &lamp);
            sp_vec3 offset = sp_v3_sub(lamp.position, ray.origin);
            float along = sp_v3_dot(offset, ray.direction);
            if (group == SP_NONE || along <= 0 || along > reach + SHADE_RADIUS)
                continue;
            float aside = sp_v3_length(sp_v3_add_scaled(offset, ray.direction, -along));
            float miss = aside / sp_max(lamp.radius, LAMP_SLOPE * along);
            if (miss < least) {
                least = miss;
                name = sp_light_group_name(pack->pack, group);
            }
        }
    return name;
}

static uint32_t door_that_holds(const sp_pack *pack, uint32_t index)
{
    for (sp_node node; sp_node_get(pack, index, &node) == SP_OK; index = node.parent)
        if (node.flags & SP_NODE_DOOR)
            return index;
    return SP_NONE;
}

/* An open door is not drawn, so doors are looked for where they were compiled. */
static bool toggle_door_along(sp_viewer *viewer, sp_ray ray)
{
    const sp_pack_set *set = viewer->set;
    sp_query_options options = sp_query_defaults();
    options.traits = SP_TRAIT_DRAW;
    sp_loaded_pack *owner = NULL;
    uint32_t door = SP_NONE;
    for (sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++) {
        sp_ray local = ray;
        local.origin = sp_v3_sub(ray.origin, pack->offset);
        sp_hit hit;
        if (sp_raycast(pack->pack, &local, &options, &hit) != SP_OK || hit.triangle == SP_NONE)
            continue;
        ray.max_distance = hit.distance;
        owner = pack;
        door = door_that_holds(pack->pack, hit.node);
    }
    if (door == SP_NONE)
        return false;
    bool open = !sp_loaded_pack_door_is_open(owner, door);
    sp_loaded_pack_set_door(owner, door, open);
    meter_again(viewer);
    sp_viewer_notice(viewer, "%s: %s",
                     sp_text_printable(&set->build->scratch, sp_loaded_pack_node_name(owner, door)),
                     open ? "open" : "closed");
    return true;
}

bool sp_switches_click(sp_viewer *viewer, sp_ray ray)
{
    const sp_pack_set_hit *picked = &viewer->picked;
    const char *name = picked->pack ? group_of_surface(picked) : NULL;
    if (!name)
        name = group_along(viewer->set, ray, picked->pack ? picked->hit.distance : FLT_MAX);
    if (name)
        toggle_group(viewer, name);
    return name || toggle_door_along(viewer, ray);
}

void sp_switches_mark_lamps(sp_debug_list *lines, const sp_pack_set *set, const sp_view *view)
{
    static const sp_color colors[2] = {{0.2f, 0.35f, 0.9f, 1}, {1, 0.8f, 0.1f, 1}};
    const sp_vec3 axes[2] = {sp_v3_cross(view->forward, view->up), view->up};
    for (const sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++)
        for (uint32_t i = 0; i < pack->info.light_count; i++) {
            sp_light lamp;
            uint32_t group = switchable_lamp(pack, i, &lamp);
            if (group == SP_NONE)
                continue;
            sp_vec3 factor = present_factor(set, sp_light_group_name(pack->pack, group));
            float size = LAMP_SLOPE * sp_v3_distance(lamp.position, view->eye);
            for (int side = 0; side < 4; side++)
                sp_debug_line(lines,
                              sp_v3_add_scaled(lamp.position, axes[0], side & 1 ? size : -size),
                              sp_v3_add_scaled(lamp.position, axes[1], side & 2 ? size : -size),
                              colors[sp_v3_largest(factor) > 0]);
        }
}
