/* Keeps in a pack set the tiles and stand-ins that its views need. */
#ifndef SP_SCENEVIEW_STREAMING_H
#define SP_SCENEVIEW_STREAMING_H

#include "tools/sceneview/pack_set.h"

/* Starts to stream a pack's tiles, if it is an index. */
sp_result sp_streaming_start(sp_pack_set *set, sp_loaded_pack *index);

/* Takes them all out of the set and its world. */
void sp_streaming_stop(sp_pack_set *set, sp_loaded_pack *index);

bool sp_pack_set_is_tiled(const sp_pack_set *set);

/* Drops what is not needed, starts to read what is, and uploads what has been read until `seconds`
 * have passed. With INFINITY it waits for all of it. Sets `*changed` if the set's packs have, which
 * moves the tiles among them. What failed to load is not tried again. */
sp_result sp_streaming_update(sp_pack_set *set, sp_stream_options options, double seconds,
                              bool *changed);

/* Whether a later update has tiles to take in. */
bool sp_streaming_is_reading(const sp_pack_set *set);

/* Of all the set's streams together. */
sp_stream_info sp_streaming_info(const sp_pack_set *set);

#endif
