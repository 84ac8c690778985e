/* The embedded monospaced font, at any size. */
#ifndef SP_SCENEVIEW_FONT_H
#define SP_SCENEVIEW_FONT_H

#include "tools/sceneview/debug_draw.h"

enum { SP_FONT_ATLAS_SIDE = 24, SP_FONT_CELL_COUNT = SP_FONT_ATLAS_SIDE * SP_FONT_ATLAS_SIDE };

/* Zero is valid, and has no size yet. */
typedef struct sp_font {
    int width, height; /* of a character, in pixels */
    GLuint atlas;
    uint32_t cells[SP_FONT_CELL_COUNT]; /* the code point that each holds */
    int cell_count;
} sp_font;

/* Binds the atlas to unit 0, first remaking it if the height of a line has changed. */
void sp_font_use(const GladGLContext *gl, sp_font *font, int height);

/* Adds the glyphs of `length` bytes of UTF-8, with the top left corner at x, y. */
void sp_font_write(const GladGLContext *gl, sp_font *font, sp_debug_list *list, int x, int y,
                   const char *text, size_t length, sp_color color);

/* How many characters those bytes are. */
int sp_font_columns(const char *text, size_t length);

void sp_font_free(const GladGLContext *gl, sp_font *font);

#endif
