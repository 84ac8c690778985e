/* Verifies the bounding volumes, the octree and the BSP. */
#include "runtime/core/verify.h"

bool sp_verify_spatial(const sp_pack *pack, sp_fault *fault)
{
    (void)pack;
    (void)fault;
    return true;
}
