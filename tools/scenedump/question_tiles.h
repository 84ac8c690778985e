/* Questions to a tiled world. The tile that a question starts in serves as dump->pack, and the
 * world's origin moves there. More tiles are loaded around it until the question can be answered.
 */
#ifndef SP_SCENEDUMP_QUESTION_TILES_H
#define SP_SCENEDUMP_QUESTION_TILES_H

#include "tools/common/model/tile_set.h"
#include "tools/scenedump/question_world.h"

typedef struct sp_question_tiles {
    sp_tile_set set;
    sp_pack_info index_info;
    sp_vec3 center; /* of the question */
    float reach;    /* metres from there within which every tile is loaded */
} sp_question_tiles;

/* For a dump whose pack is an index, and whose world is made. Sets dump->tiles. */
sp_result sp_question_tiles_open(sp_dump *dump);
void sp_question_tiles_close(sp_dump *dump);

sp_result sp_question_tiles_focus(sp_dump *dump, const cJSON *question);

/* Whether asking again with more tiles could help. A question that needs them gives SP_CANCELLED.
 */
bool sp_question_tiles_are_missing(const sp_dump *dump);
sp_result sp_question_tiles_widen(sp_dump *dump);

#endif
