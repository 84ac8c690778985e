/* Writes a page, with dilation. A texel without a sample takes the light of its neighbours, ring
 * by ring. That covers lookups that stray from their triangle, as they do with multisampling and at
 * coarse levels of detail. */
#include "tools/scenec/light/finish.h"

#include "tools/scenec/light/encode.h"

#define UNFILLED UINT8_MAX

typedef struct canvas {
    uint32_t width, height;
    sp_vec3 *colors;
    sp_vec3 *directions;
    uint8_t *rings; /* 0 for a sample's own texel */
} canvas;

static void fill_texel(canvas *c, uint32_t x, uint32_t y, uint8_t ring)
{
    sp_vec3 color = {0};
    sp_vec3 direction = {0};
    float total = 0;
    for (uint32_t row = sp_max_u32(y, 1) - 1; row < sp_min_u32(y + 2, c->height); row++) {
        for (uint32_t column = sp_max_u32(x, 1) - 1; column < sp_min_u32(x + 2, c->width);
             column++) {
            size_t other = (size_t)row * c->width + column;
            if (c->rings[other] >= ring)
                continue;
            float weight = row == y || column == x ? 1 : 0.25f;
            color = sp_v3_add_scaled(color, c->colors[other], weight);
            direction = sp_v3_add_scaled(direction, c->directions[other], weight);
            total += weight;
        }
    }
    if (total > 0) {
        size_t texel = (size_t)y * c->width + x;
        c->colors[texel] = sp_v3_scale(color, 1 / total);
        c->directions[texel] = sp_v3_scale(direction, 1 / total);
        c->rings[texel] = ring;
    }
}

static void dilate(canvas *c)
{
    for (uint8_t ring = 1; ring <= SP_DILATION_RINGS; ring++) {
        for (uint32_t y = 0; y < c->height; y++) {
            for (uint32_t x = 0; x < c->width; x++) {
                if (c->rings[(size_t)y * c->width + x] == UNFILLED)
                    fill_texel(c, x, y, ring);
            }
        }
    }
}

/* A float's bits are its logarithm to within 0.09, and unlike logf's the same on every machine. */
float sp_typical_luminance(const sp_vec3 *colors, size_t count)
{
    const double darkest_share = 1e-3; /* of the mean */
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += sp_luminance(colors[i]);
    uint64_t sum = 0;
    uint64_t lit_count = 0;
    union {
        float value;
        uint32_t bits;
    } luminance;
    for (size_t i = 0; i < count; i++) {
        luminance.value = sp_luminance(colors[i]);
        if (luminance.value > darkest_share * total / (double)count) {
            sum += luminance.bits;
            lit_count++;
        }
    }
    luminance.bits = lit_count > 0 ? (uint32_t)(sum / lit_count) : 0;
    return luminance.value;
}

static sp_disk_light_direction encode_direction(sp_vec3 direction)
{
    sp_vec3 steps = sp_v3_scale(sp_v3_normalize(direction), INT8_MAX);
    return (sp_disk_light_direction){
        .xyz = {(int8_t)roundf(steps.x), (int8_t)roundf(steps.y), (int8_t)roundf(steps.z)}};
}

sp_disk_light_page sp_page_write(sp_arena *scratch, const sp_texel_samples *samples,
                                 uint32_t number, const sp_estimate *light, sp_page page)
{
    size_t count = (size_t)samples->width * samples->height;
    sp_arena_mark mark = sp_arena_save(scratch);
    canvas c = {samples->width, samples->height, SP_NEW(scratch, sp_vec3, count),
                SP_NEW(scratch, sp_vec3, count), SP_NEW(scratch, uint8_t, count)};
    for (size_t i = 0; i < count; i++) {
        uint32_t sample = samples->texels[number * count + i];
        if (sample == SP_NONE) {
            c.rings[i] = UNFILLED;
        } else {
            c.colors[i] = sp_v3_max(light[sample].color, sp_v3_splat(0));
            c.directions[i] = light[sample].direction;
        }
    }
    sp_disk_light_page record = {.typical = sp_typical_luminance(c.colors, count)};
    dilate(&c);
    record.scale = sp_hdr_encode(c.colors, count, page.texels);
    for (size_t i = 0; page.directions && i < count; i++)
        page.directions[i] = encode_direction(c.directions[i]);
    sp_arena_rewind(scratch, mark);
    return record;
}
