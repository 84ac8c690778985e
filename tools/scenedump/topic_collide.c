/* What scenedump says about the BVH. */
#include "tools/scenedump/dump.h"

const sp_topic sp_topic_collide = {0};
