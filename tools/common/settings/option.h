/* The one table of settings. It drives reading and checking a scene file, the defaults, --help, the
 * JSON Schema, the reference page, and the settings that a pack keeps. */
#ifndef SP_COMMON_OPTION_H
#define SP_COMMON_OPTION_H

#include "tools/common/base/jsonc.h"
#include "tools/common/settings/settings.h"

typedef enum sp_option_type {
    SP_OPTION_BOOLEAN,
    SP_OPTION_INTEGER, /* `count` of them, or one */
    SP_OPTION_NUMBER,  /* the same, as floats or doubles */
    SP_OPTION_CHOICE,  /* stored as an index into `choices` */
    SP_OPTION_TEXT,
    SP_OPTION_PATH,
    SP_OPTION_ROTATION, /* three angles or a quaternion, stored as a quaternion */
    SP_OPTION_LAYERS,   /* numbers from 0 to 31, stored as a bit each */
    SP_OPTION_SKY,      /* an sp_sky_settings */
    SP_OPTION_OBJECT,
    SP_OPTION_MAP, /* an object with keys of the user's own, stored as an SP_LIST of items that
                      begin with their key; `fields` is an item, with its value as its one field */
    SP_OPTION_LIST /* an SP_LIST; a lone item stands for a list of one */
} sp_option_type;

enum {
    SP_OPTION_AUTO = 1,      /* "auto" gives SP_AUTO */
    SP_OPTION_ABOVE = 2,     /* `low` itself is refused */
    SP_OPTION_BELOW = 4,     /* and `high` */
    SP_OPTION_SHORT = 8,     /* one number stands for all; false and true for the first two choices;
                                a string for an object with only its first field */
    SP_OPTION_REQUIRED = 16, /* in a list's item */
    SP_OPTION_APPEND = 32,   /* a list that later files add to */
    SP_OPTION_UNSTORED = 64  /* packs leave it out, as they do every path */
};

/* A limit this large only keeps arithmetic finite, and is not worth a reader's attention. */
#define SP_OPTION_HUGE 1e6

/* Where JSON came from, and so how to read it and how to complain about it. */
typedef struct sp_option_source {
    sp_build *build;
    const char *file;
    const char *folder;  /* what its paths are relative to */
    const char *place;   /* stands for the line and column, if not NULL */
    bool shared;         /* see sp_rule */
    bool allows_unknown; /* a newer version wrote it */
    bool warns;          /* a mistake is only a warning */
    uint32_t error_count;
} sp_option_source;

typedef struct sp_option sp_option;
struct sp_option {
    const char *name; /* NULL ends an array of fields */
    size_t offset, size;
    sp_option_type type;
    const char *help;    /* one sentence, without a full stop */
    const char *initial; /* the default, as JSON; NULL leaves zero */
    double low, high;
    uint32_t count;
    uint32_t flags;
    const char *choices;     /* "a|b|c" */
    const sp_option *fields; /* an object's, or a list's one kind of item */
    size_t given;            /* if not 0, one more than the offset of a bool that reading sets */

    /* Checks or completes a value that has just been read. */
    sp_result (*finish)(sp_option_source *source, const sp_jsonc *json, void *value);
};

/* Any SP_LIST, as bytes. */
typedef SP_LIST(char) sp_any_list;

extern const sp_option sp_option_root; /* an sp_settings */

/* The fields of an sp_rule. The first are its properties, in the order of sp_rule_property. */
extern const sp_option sp_rule_options[];

typedef struct sp_preset {
    const char *name;
    const char *help;
    const char *json;
} sp_preset;

#define SP_PRESET_NAMES "draft|default|final|prop"
extern const sp_preset sp_presets[4]; /* in that order */

const sp_option *sp_option_field(const sp_option *object, const char *name); /* or NULL */

/* In these, `base` is the struct that the option's offset counts from. */

void sp_option_set_default(sp_arena *arena, const sp_option *option, void *base);

/* Reads `json` over what is there: objects merge, and the rest is replaced. `name` is the full
 * name for messages. Strings and lists go in the build's arena. */
sp_result sp_option_read(sp_option_source *source, const sp_option *option, const char *name,
                         const sp_jsonc *json, void *base);

/* The value as compact JSON that reads back exactly, less whatever packs leave out. */
const char *sp_option_write(sp_arena *arena, const sp_option *option, const void *base);

/* Reports a mistake at a place in the source, and gives SP_BAD_USAGE. */
SP_PRINTF(4, 5)
sp_result sp_option_refuse(sp_option_source *source, sp_jsonc_place place, const char *code,
                           const char *format, ...);

const char *sp_option_place(const sp_option_source *source, sp_jsonc_place place);

/* What it accepts, in words: "a whole number from 1 to 64". `brief` leaves out huge limits. */
const char *sp_option_expects(sp_arena *arena, const sp_option *option, bool brief);

#endif
