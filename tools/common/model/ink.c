/* Goes by colour and name alone. Whether it is a hull is for the caller to find out. */
#include "tools/common/model/ink.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/text.h"

/* The brightest part of an outline's colour, which is linear. */
#define MAX_COLOR 0.1f

/* A game may colour its outlines itself, and export them white. */
bool sp_may_be_ink(const char *name, const sp_disk_material *material)
{
    for (const char *at = name; *at; at++)
        if (sp_text_starts_with(at, "outline"))
            return true;
    return sp_v3_largest(sp_v3_load(material->color)) <= MAX_COLOR;
}
