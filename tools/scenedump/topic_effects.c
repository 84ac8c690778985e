/* What scenedump says about the fog and the emitters. */
#include "tools/scenedump/dump.h"

const sp_topic sp_topic_effects = {0};
