/* What scenedump says about the bounding volumes, the octree and the BSP. */
#include "tools/scenedump/dump.h"

const sp_topic sp_topic_spatial = {0};
