/* What scenedump says about the visibility data. */
#include "tools/scenedump/dump.h"

const sp_topic sp_topic_vis = {0};
