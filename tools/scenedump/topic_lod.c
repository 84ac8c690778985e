/* What scenedump says about the levels of detail. */
#include "tools/scenedump/dump.h"

const sp_topic sp_topic_lod = {0};
