/* What scenedump's parts share. Each family of sections is a topic, which adds its lines to the
 * summary, its keys to --json and its questions to --query. */
#ifndef SP_SCENEDUMP_DUMP_H
#define SP_SCENEDUMP_DUMP_H

#include "scenepack/lighting.h"
#include "scenepack/terrain.h"
#include "scenepack/world.h"
#include "tools/common/base/encoding.h"
#include "tools/common/base/json_out.h"
#include "tools/common/model/model.h"

#include <stdio.h>

/* A pack that questions are put to: the one that was named, or a tile of it that is loaded. */
typedef struct sp_question_level {
    const sp_pack *pack; /* the lighting's */
    const sp_pack *compiled;
    sp_lighting *lighting;
    sp_state *state; /* doors are open and gone unless a question closes them */
    sp_placement_id placement;
    SP_LIST(uint32_t) doors;
    bool has_closed_doors;
} sp_question_level;

typedef struct sp_dump {
    sp_build *build; /* its scratch arena is rewound after each question */
    const sp_pack *pack;
    sp_pack_info info;
    FILE *out;
    sp_state *state; /* while a question is answered: doors open and gone unless it closes them */
    size_t line;     /* of that question, from 1 */
    sp_world *world; /* then too: the pack, and whatever the question spawns */
    sp_placement_id level; /* the pack's placement there */
    SP_LIST(sp_question_level *) levels;
    struct sp_question_tiles *tiles; /* NULL unless an index is being questioned */
} sp_dump;

/* Adds its keys to `answer`. Anything but SP_DONE ends the program. */
typedef struct sp_question {
    const char *op;
    const char *keys; /* those it takes besides "op" and the state, separated by spaces */
    sp_result (*answer)(sp_dump *dump, const cJSON *question, cJSON *answer);
} sp_question;

/* Any member may be NULL. The pack has been verified when `summarize` and `describe` are called. */
typedef struct sp_topic {
    void (*summarize)(sp_dump *dump);
    void (*describe)(sp_dump *dump, cJSON *facts);
    const sp_question *questions; /* ends with a NULL `op` */
} sp_topic;

extern const sp_topic sp_topic_scene;
extern const sp_topic sp_topic_tiles;
extern const sp_topic sp_topic_collide;
extern const sp_topic sp_topic_character;
extern const sp_topic sp_topic_spatial;
extern const sp_topic sp_topic_terrain;
extern const sp_topic sp_topic_light;
extern const sp_topic sp_topic_groups;
extern const sp_topic sp_topic_shadows, sp_topic_reflections;
extern const sp_topic sp_topic_lod;
extern const sp_topic sp_topic_vis;
extern const sp_topic sp_topic_effects;

/* All of them, in the summary's order, ending in NULL. */
extern const sp_topic *const sp_topics[];

/* ---- The program's modes ---- */

void sp_dump_summary(sp_dump *dump);
cJSON *sp_dump_facts(sp_dump *dump); /* what --json prints; the caller deletes it */
sp_result sp_dump_answer(sp_dump *dump, FILE *questions);

/* Prints how `after` differs from `before`, and returns whether it does. */
bool sp_dump_difference(sp_dump *before, sp_dump *after);

/* How many triangles the terrain is drawn with at full detail. With 0, `terrain` may be unset. */
uint64_t sp_dump_drawn_terrain(const sp_pack *pack, sp_terrain *terrain);

/* One line of the summary: a label, such as "lightmap", and its text. */
SP_PRINTF(3, 4) void sp_dump_line(sp_dump *dump, const char *label, const char *format, ...);

/* The line for a box about the pack's origin, unless it is empty. */
void sp_dump_bounds(sp_dump *dump, sp_box box);

/* A size for a person, such as "1.2 MB". */
const char *sp_dump_size(sp_dump *dump, uint64_t size);

/* Adds an object for each light, with the keys of the scene file. */
void sp_dump_lights(sp_dump *dump, cJSON *array);

/* ---- Reading a question. A missing or malformed key is an error that names the line. ---- */

bool sp_question_has(const cJSON *question, const char *key);
sp_result sp_question_number(sp_dump *dump, const cJSON *question, const char *key, float *number);
/* 0 or more. */
sp_result sp_question_length(sp_dump *dump, const cJSON *question, const char *key, float *length);
sp_result sp_question_vector(sp_dump *dump, const cJSON *question, const char *key,
                             sp_vec3 *vector);

/* Not zero, and made of unit length. */
sp_result sp_question_direction(sp_dump *dump, const cJSON *question, const char *key,
                                sp_vec3 *direction);

/* From the artist's coordinates to the pack's. */
sp_result sp_question_point(sp_dump *dump, const cJSON *question, const char *key, sp_vec3 *point);

/* Lights every level as the question's "groups" and "hour" and its own doors have it. */
sp_result sp_question_light(sp_dump *dump, const cJSON *question);

/* Any other fault in the question. */
SP_PRINTF(2, 3) sp_result sp_question_fail(sp_dump *dump, const char *format, ...);

/* SP_DONE for SP_OK; otherwise an error that says what the runtime reported. */
sp_result sp_dump_check(sp_dump *dump, sp_status status);

#endif
