/* Walks the tags of XML text, for mending it in passing. It checks nothing: what is not well formed
 * is left for the real parser to refuse. */
#ifndef SP_IMPORT_XML_TAGS_H
#define SP_IMPORT_XML_TAGS_H

#include "tools/scenec/import/scan.h"

typedef struct sp_xml_tag {
    sp_scan whole; /* from < to > */
    sp_scan name;  /* of a closing tag, with its slash; empty for a comment or the like */
    sp_scan text;  /* that follows, up to the next tag */
} sp_xml_tag;

/* Takes the next tag and the text after it. False if there is none. */
bool sp_xml_next_tag(sp_scan *rest, sp_xml_tag *tag);

/* An attribute's value as it is spelt, within the tag. Empty if there is no such attribute. */
sp_scan sp_xml_attribute(const sp_xml_tag *tag, const char *name);

#endif
