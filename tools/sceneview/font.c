/* Rasterises glyphs with stb_truetype as they are first written, each into a cell of an atlas. */
#include "tools/sceneview/font.h"

#include <math.h>
#include <stb/stb_truetype.h>

static const unsigned char font_file[] = {
#include "font.inc"
};

enum { REPLACEMENT = 0xFFFD };

/* The share of a line's height that the font's ascent and descent take. */
#define LINE_FILL 0.9f

typedef struct face {
    stbtt_fontinfo info;
    float scale, baseline;
} face;

static face face_of_height(int height)
{
    face made;
    int ascent;
    stbtt_InitFont(&made.info, font_file, 0);
    stbtt_GetFontVMetrics(&made.info, &ascent, NULL, NULL);
    made.scale = stbtt_ScaleForPixelHeight(&made.info, LINE_FILL * (float)height);
    made.baseline = ceilf((float)ascent * made.scale);
    return made;
}

void sp_font_use(const GladGLContext *gl, sp_font *font, int height)
{
    if (!font->atlas)
        gl->GenTextures(1, &font->atlas);
    gl->ActiveTexture(GL_TEXTURE0);
    gl->BindTexture(GL_TEXTURE_2D, font->atlas);
    if (font->height == height)
        return;

    face sized = face_of_height(height);
    int advance;
    stbtt_GetCodepointHMetrics(&sized.info, 'M', &advance, NULL);
    font->width = (int)lroundf((float)advance * sized.scale);
    font->height = height;
    font->cell_count = 0;
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_R8, font->width * SP_FONT_ATLAS_SIDE,
                   height * SP_FONT_ATLAS_SIDE, 0, GL_RED, GL_UNSIGNED_BYTE, NULL);
}

/* Whatever overhangs the cell is cut off. */
static void rasterise(const GladGLContext *gl, const sp_font *font, sp_arena *arena, int cell)
{
    face sized = face_of_height(font->height);
    int width, height, left, top;
    unsigned char *glyph = stbtt_GetCodepointBitmap(
        &sized.info, 0, sized.scale, (int)font->cells[cell], &width, &height, &left, &top);
    top += (int)sized.baseline;
    unsigned char *pixels = sp_arena_alloc(arena, (size_t)font->width, (size_t)font->height);
    for (int y = 0; glyph && y < font->height; y++)
        for (int x = 0; x < font->width; x++)
            if (x >= left && x < left + width && y >= top && y < top + height)
                pixels[y * font->width + x] = glyph[(y - top) * width + x - left];
    stbtt_FreeBitmap(glyph, NULL);

    gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
    gl->TexSubImage2D(GL_TEXTURE_2D, 0, cell % SP_FONT_ATLAS_SIDE * font->width,
                      cell / SP_FONT_ATLAS_SIDE * font->height, font->width, font->height, GL_RED,
                      GL_UNSIGNED_BYTE, pixels);
}

/* A full atlas starts again, which garbles one frame at most. */
static int cell_of(const GladGLContext *gl, sp_font *font, sp_arena *arena, uint32_t code)
{
    for (int cell = 0; cell < font->cell_count; cell++)
        if (font->cells[cell] == code)
            return cell;
    int cell = font->cell_count % SP_FONT_CELL_COUNT;
    font->cells[cell] = code;
    font->cell_count = cell + 1;
    rasterise(gl, font, arena, cell);
    return cell;
}

/* Takes one character off the text. Names are kept verbatim, so any bytes may come. */
static uint32_t decode_utf8(const char **text, const char *end)
{
    uint32_t lead = (uint8_t) * (*text)++;
    if (lead < 0x80)
        return lead < ' ' ? REPLACEMENT : lead;
    int more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : lead >= 0xC0 ? 1 : 0;
    uint32_t code = more ? lead & (0x3Fu >> more) : REPLACEMENT;
    for (; more > 0; more--) {
        if (*text == end || ((uint8_t) * *text & 0xC0) != 0x80)
            return REPLACEMENT;
        code = code << 6 | ((uint8_t) * (*text)++ & 0x3Fu);
    }
    return code;
}

int sp_font_columns(const char *text, size_t length)
{
    int columns = 0;
    for (const char *end = text + length; text < end; columns++)
        decode_utf8(&text, end);
    return columns;
}

void sp_font_write(const GladGLContext *gl, sp_font *font, sp_debug_list *list, int x, int y,
                   const char *text, size_t length, sp_color color)
{
    for (const char *end = text + length; text < end; x += font->width) {
        uint32_t code = decode_utf8(&text, end);
        if (code == ' ')
            continue;
        int cell = cell_of(gl, font, list->arena, code);
        int row = cell / SP_FONT_ATLAS_SIDE;
        const float uv[2] = {(float)(cell % SP_FONT_ATLAS_SIDE * font->width),
                             (float)(row * font->height)};
        sp_debug_rectangle(list, (float)x, (float)y, (float)font->width, (float)font->height, uv,
                           color);
    }
}

void sp_font_free(const GladGLContext *gl, sp_font *font)
{
    gl->DeleteTextures(1, &font->atlas);
    *font = (sp_font){0};
}
