/* What scenedump says about the baked light and the sky. */
#include "tools/scenedump/dump.h"

const sp_topic sp_topic_light = {0};
