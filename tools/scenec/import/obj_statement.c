/* Splits OBJ and MTL text into statements. */
#include "tools/scenec/import/obj.h"

#include <string.h>

static const char *find_hash(const char *from, const char *end)
{
    return memchr(from, '#', (size_t)(end - from));
}

static bool is_continued(sp_scan line)
{
    return line.at < line.end && line.end[-1] == '\\' && !find_hash(line.at, line.end);
}

static sp_scan next_line(sp_statements *from)
{
    from->line++;
    sp_scan_take(&from->text, "\xEF\xBB\xBF"); /* where files were joined, marks and all */
    return sp_scan_trim(sp_scan_line(&from->text));
}

bool sp_next_statement(sp_arena *arena, sp_statements *from)
{
    while (!sp_scan_is_empty(from->text)) {
        sp_scan line = next_line(from);
        if (is_continued(line)) {
            sp_text joined = {0};
            for (; is_continued(line); line = next_line(from)) {
                sp_text_add(arena, &joined, line.at, (size_t)(line.end - line.at));
                joined.items[joined.count - 1] = ' ';
            }
            sp_text_add(arena, &joined, line.at, (size_t)(line.end - line.at));
            line = (sp_scan){joined.items, joined.items + joined.count};
        }
        from->keyword = sp_scan_word(&line);
        from->arguments = line;
        if (!sp_scan_is_empty(from->keyword) && *from->keyword.at != '#')
            return true;
    }
    return false;
}

sp_scan sp_statement_values(const sp_statements *from)
{
    sp_scan values = from->arguments;
    const char *hash = find_hash(values.at, values.end);
    while (hash && hash[-1] == '.' && (hash[1] == 'I' || hash[1] == 'Q')) /* 1.#INF, 1.#QNAN */
        hash = find_hash(hash + 1, values.end);
    return (sp_scan){values.at, hash ? hash : values.end};
}

static sp_scan name_before(sp_scan arguments, bool needs_space_after)
{
    sp_scan name = sp_scan_trim(arguments);
    for (const char *hash = find_hash(name.at, name.end); hash;
         hash = find_hash(hash + 1, name.end)) {
        bool follows_space = hash > name.at && (uint8_t)hash[-1] <= ' ';
        char next = (char)(hash + 1 < name.end ? hash[1] : ' ');
        if (follows_space && (needs_space_after ? (uint8_t)next <= ' ' : next < '0' || next > '9'))
            return sp_scan_trim((sp_scan){name.at, hash});
    }
    return name;
}

sp_scan sp_name_before_comment(sp_scan arguments)
{
    return name_before(arguments, true);
}

sp_scan sp_name_before_hash(sp_scan arguments)
{
    return name_before(arguments, false);
}
