/* --diff: compares what --json says about two packs, and then their sections byte for byte.
 *
 * Lists of named things are matched by name, and the nth of a repeated name with the nth, so that
 * adding one node does not show every later node as changed. */
#include "tools/scenedump/dump.h"

#include "tools/common/base/sort.h"
#include "tools/common/base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LINES_FOR_A_LIST = 20 };

typedef struct differ {
    sp_arena *arena;
    FILE *out;
    size_t line_count; /* for the list in hand, shown or not */
} differ;

typedef struct entry {
    const char *name;
    size_t position;
    const cJSON *object;
} entry;

static const char *shown(differ *diff, const cJSON *value)
{
    return value ? sp_json_text(diff->arena, value, false) : "nothing";
}

static void say(differ *diff, const char *subject, const char *change)
{
    if (++diff->line_count <= MAX_LINES_FOR_A_LIST)
        fprintf(diff->out, "%s: %s\n", sp_text_printable(diff->arena, subject), change);
}

static void compare_values(differ *diff, const char *subject, const cJSON *before,
                           const cJSON *after)
{
    if (!cJSON_Compare(before, after, true))
        say(diff, subject,
            sp_arena_format(diff->arena, "%s -> %s", shown(diff, before), shown(diff, after)));
}

/* A parent is an index, which moves whenever a node is added, so it is left out. */
static void compare_members(differ *diff, const char *subject, const cJSON *before,
                            const cJSON *after)
{
    for (const cJSON *old = cJSON_GetArrayItem(before, 0); old; old = old->next)
        if (strcmp(old->string, "parent") != 0)
            compare_values(diff, sp_arena_format(diff->arena, "%s %s", subject, old->string), old,
                           cJSON_GetObjectItemCaseSensitive(after, old->string));
    for (const cJSON *now = cJSON_GetArrayItem(after, 0); now; now = now->next)
        if (!cJSON_GetObjectItemCaseSensitive(before, now->string))
            compare_values(diff, sp_arena_format(diff->arena, "%s %s", subject, now->string), NULL,
                           now);
}

static int compare_entries(const void *left, const void *right)
{
    const entry *a = left;
    const entry *b = right;
    int sign = strcmp(a->name, b->name);
    return sign != 0 ? sign : SP_COMPARE(a->position, b->position);
}

/* NULL unless `list` is an array of objects that all have names. */
static entry *sort_by_name(differ *diff, const cJSON *list, size_t *count)
{
    entry *entries = SP_NEW(diff->arena, entry, (size_t)cJSON_GetArraySize(list));
    *count = 0;
    if (!cJSON_IsArray(list))
        return NULL;
    for (const cJSON *object = cJSON_GetArrayItem(list, 0); object;
         object = object->next, ++*count) {
        const cJSON *name = cJSON_GetObjectItemCaseSensitive(object, "name");
        if (!name)
            return NULL;
        entries[*count] = (entry){shown(diff, name), *count, object};
    }
    sp_sort(entries, *count, sizeof *entries, compare_entries);
    return entries;
}

static void compare_facts(differ *diff, const char *key, const cJSON *before, const cJSON *after)
{
    size_t old_count = 0;
    size_t new_count = 0;
    const entry *old = sort_by_name(diff, before, &old_count);
    const entry *now = sort_by_name(diff, after, &new_count);
    diff->line_count = 0;
    if (cJSON_IsObject(before) && cJSON_IsObject(after))
        compare_members(diff, key, before, after);
    else if (!old || !now)
        compare_values(diff, key, before, after);
    for (size_t a = 0, b = 0; old && now && (a < old_count || b < new_count);) {
        int sign = a == old_count ? 1 : b == new_count ? -1 : strcmp(old[a].name, now[b].name);
        const char *subject =
            sp_arena_format(diff->arena, "%s %s", key, sign < 0 ? old[a].name : now[b].name);
        if (sign == 0)
            compare_members(diff, subject, old[a].object, now[b].object);
        else
            say(diff, subject, sign < 0 ? "removed" : "added");
        a += sign <= 0;
        b += sign >= 0;
    }
    if (diff->line_count > MAX_LINES_FOR_A_LIST)
        fprintf(diff->out, "%s: %zu more differences\n", key,
                diff->line_count - MAX_LINES_FOR_A_LIST);
}

static void compare_section(sp_dump *dump, const sp_section *old, const sp_section *now)
{
    const sp_section *either = old ? old : now;
    uint64_t old_size = old ? old->count * old->stride : 0;
    uint64_t new_size = now ? now->count * now->stride : 0;
    const char *change = old ? "removed" : "added";
    if (old && now)
        change = "changed";
    if (old && now && old_size == new_size && memcmp(old->data, now->data, (size_t)old_size) == 0)
        return;
    fprintf(dump->out, "section %u %s: %s, %s -> %s\n", either->kind,
            either->name ? either->name : "(unknown)", change, sp_dump_size(dump, old_size),
            sp_dump_size(dump, new_size));
}

bool sp_dump_difference(sp_dump *before, sp_dump *after)
{
    if (before->info.size == after->info.size &&
        memcmp(sp_pack_header(before->pack), sp_pack_header(after->pack),
               (size_t)before->info.size) == 0)
        return false;

    differ diff = {.arena = &before->build->scratch, .out = before->out};
    cJSON *old_facts = sp_dump_facts(before);
    cJSON *new_facts = sp_dump_facts(after);
    cJSON_DeleteItemFromObjectCaseSensitive(old_facts, "sections");
    cJSON_DeleteItemFromObjectCaseSensitive(new_facts, "sections");
    for (const cJSON *fact = old_facts ? old_facts->child : NULL; fact; fact = fact->next)
        compare_facts(&diff, fact->string, fact,
                      cJSON_GetObjectItemCaseSensitive(new_facts, fact->string));
    for (const cJSON *fact = new_facts ? new_facts->child : NULL; fact; fact = fact->next)
        if (!cJSON_GetObjectItemCaseSensitive(old_facts, fact->string))
            compare_facts(&diff, fact->string, NULL, fact);
    cJSON_Delete(old_facts);
    cJSON_Delete(new_facts);

    for (uint32_t a = 0, b = 0; a < before->info.section_count || b < after->info.section_count;) {
        sp_section old;
        sp_section now;
        bool has_old = sp_section_get(before->pack, a, &old) == SP_OK;
        bool has_new = sp_section_get(after->pack, b, &now) == SP_OK;
        int sign = has_old && has_new ? SP_COMPARE(old.kind, now.kind) : has_old ? -1 : 1;
        compare_section(before, sign <= 0 ? &old : NULL, sign >= 0 ? &now : NULL);
        a += sign <= 0;
        b += sign >= 0;
    }
    return true;
}
