/* Decodes BC1 and BC3 textures, for drivers that cannot. */
#ifndef SP_GL_S3TC_H
#define SP_GL_S3TC_H

#include "scenepack.h"

/* `format` is SP_TEXTURE_BC1 or SP_TEXTURE_BC3. `rgba` takes 4 bytes for each texel of the mip. */
void sp_gl_decode_s3tc(uint32_t format, const sp_mip *mip, uint8_t *rgba);

#endif
