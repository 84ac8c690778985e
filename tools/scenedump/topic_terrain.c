/* What scenedump says about the terrain. */
#include "tools/scenedump/dump.h"

const sp_topic sp_topic_terrain = {0};
