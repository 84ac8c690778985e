/* Writing what a pack holds as JSON. With a NULL `key`, `parent` is an array. */
#ifndef SP_COMMON_JSON_OUT_H
#define SP_COMMON_JSON_OUT_H

#include "scenepack/pack.h"
#include "tools/common/base/arena.h"

#include <cjson/cJSON.h>

/* Returns `item`. */
cJSON *sp_json_add(cJSON *parent, const char *key, cJSON *item);

const char *sp_json_text(sp_arena *arena, const cJSON *json, bool indented);

/* With the fewest digits that read back as the same float. */
void sp_json_add_float(cJSON *parent, const char *key, float number);
void sp_json_add_floats(cJSON *parent, const char *key, const float *numbers, size_t count);
void sp_json_add_vector(cJSON *parent, const char *key, sp_vec3 vector);

/* From the coordinates of a pack with that origin to the artist's. */
void sp_json_add_point(const double origin[3], cJSON *parent, const char *key, sp_vec3 point);

/* Bytes that are not UTF-8 are read as Windows-1252, so that the result is always valid JSON. */
void sp_json_add_name(cJSON *parent, const char *key, const char *name);

/* Adds a node's custom properties as members of `object`. */
void sp_json_add_properties(sp_arena *scratch, const sp_pack *pack, cJSON *object, uint32_t node);

#endif
