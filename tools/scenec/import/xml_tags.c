/* Splits XML text into tags, and finds their attributes. */
#include "tools/scenec/import/xml_tags.h"

#include <string.h>

static const char *find_or_end(sp_scan text, char letter)
{
    const char *found = memchr(text.at, letter, (size_t)(text.end - text.at));
    return found ? found : text.end;
}

static void skip_past(sp_scan *text, const char *ending)
{
    while (!sp_scan_is_empty(*text) && !sp_scan_take(text, ending))
        text->at++;
}

/* Takes a letter, or a whole string in either kind of quotes. */
static void take_item(sp_scan *text)
{
    char first = *text->at++;
    if (first == '"' || first == '\'')
        skip_past(text, (const char[]){first, '\0'});
}

bool sp_xml_next_tag(sp_scan *rest, sp_xml_tag *tag)
{
    rest->at = find_or_end(*rest, '<');
    if (sp_scan_is_empty(*rest))
        return false;
    const char *start = rest->at++;
    tag->name = (sp_scan){rest->at, rest->at};
    if (sp_scan_take(rest, "!--")) {
        skip_past(rest, "-->");
    } else if (sp_scan_take(rest, "![CDATA[")) {
        skip_past(rest, "]]>");
    } else {
        sp_scan_take(rest, "/");
        while (rest->at < rest->end && (uint8_t)*rest->at > ' ' && !strchr("/>", *rest->at))
            rest->at++;
        tag->name.end = rest->at;
        while (!sp_scan_is_empty(*rest) && !sp_scan_take(rest, ">"))
            take_item(rest);
    }
    tag->whole = (sp_scan){start, rest->at};
    tag->text = (sp_scan){rest->at, find_or_end(*rest, '<')};
    rest->at = tag->text.end;
    return true;
}

sp_scan sp_xml_attribute(const sp_xml_tag *tag, const char *name)
{
    for (sp_scan rest = {tag->name.end, tag->whole.end}; !sp_scan_is_empty(rest);) {
        sp_scan key = sp_scan_trim((sp_scan){rest.at, find_or_end(rest, '=')});
        skip_past(&rest, "=");
        rest = sp_scan_trim(rest);
        if (sp_scan_is_empty(rest))
            break;
        const char *quote = rest.at;
        take_item(&rest);
        if (sp_scan_is(key, name) && rest.at - quote >= 2)
            return (sp_scan){quote + 1, rest.at - 1};
    }
    return (sp_scan){tag->whole.end, tag->whole.end};
}
