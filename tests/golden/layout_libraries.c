/* The layout of the renderer and downloads. */
#include "tests/golden/layout.h"

CONSTANT(SP_GL_TERRAIN_PATCHES, 0);
CONSTANT(SP_GL_TERRAIN_RAYS, 1);
CONSTANT(SP_GL_LIT, 0);
CONSTANT(SP_GL_ALBEDO, 1);
CONSTANT(SP_GL_LIGHT, 2);
CONSTANT(SP_GL_DEPTH, 3);
CONSTANT(SP_GL_NORMALS, 4);
CONSTANT(SP_GL_TEXELS, 5);
CONSTANT(SP_GL_LEVELS, 6);
CONSTANT(SP_GL_OVERDRAW, 7);
CONSTANT(SP_GL_SPECULAR, 8);
CONSTANT(SP_GL_PASS_SOLID, 1);
CONSTANT(SP_GL_PASS_SKY, 2);
CONSTANT(SP_GL_PASS_BLENDED, 4);
CONSTANT(SP_GL_PASS_ALL, 7);
CONSTANT(SP_GL_TONE_MAP, 1);
CONSTANT(SP_GL_ENCODE_SRGB, 2);
CONSTANT(SP_GL_REVERSED_DEPTH, 4);
CONSTANT(SP_GL_WIREFRAME, 8);
CONSTANT(SP_DOWNLOAD_HEADER_SIZE, 64);

#if HAS_64_BIT_POINTERS

SIZE(sp_gl_shadow_options, 64);
FIELD(sp_gl_shadow_options, size, 0);
FIELD(sp_gl_shadow_options, side, 4);
FIELD(sp_gl_shadow_options, max_lights, 8);
FIELD(sp_gl_shadow_options, max_baked_lights, 12);

SIZE(sp_gl_options, 72);
FIELD(sp_gl_options, size, 0);
FIELD(sp_gl_options, mode, 4);
FIELD(sp_gl_options, passes, 8);
FIELD(sp_gl_options, flags, 12);
FIELD(sp_gl_options, exposure, 16);
FIELD(sp_gl_options, anisotropy, 20);
FIELD(sp_gl_options, fill, 24);
FIELD(sp_gl_options, seconds, 64);

SIZE(sp_gl_stats, 144);
FIELD(sp_gl_stats, culled, 0);
FIELD(sp_gl_stats, triangles, 96);
FIELD(sp_gl_stats, batches, 104);
FIELD(sp_gl_stats, draws, 108);
FIELD(sp_gl_stats, shadow_views, 112);
FIELD(sp_gl_stats, shadow_draws, 116);

SIZE(sp_download_info, 64);
FIELD(sp_download_info, file_size, 0);
FIELD(sp_download_info, received_size, 8);
FIELD(sp_download_info, pack_size, 16);
FIELD(sp_download_info, preview_size, 24);
FIELD(sp_download_info, preview_count, 32);

#endif
