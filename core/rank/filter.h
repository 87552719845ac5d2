// What a rank filter computes. Plain data, which a kernel takes by value.
#pragma once
#include "core/portable.h"

#include <stddef.h>
#include <stdint.h>

enum { RANK_LARGEST_WINDOW = 1023, RANK_LARGEST_DENOMINATOR = 100000000 };

typedef enum {
    PIXEL_U8,
    PIXEL_I8,
    PIXEL_U16,
    PIXEL_I16,
    PIXEL_U32,
    PIXEL_I32,
    PIXEL_F32,
    PIXEL_U64,
    PIXEL_I64,
    PIXEL_F64,
} PixelType;

PORTABLE int pixel_bytes(PixelType type) {
    return type >= PIXEL_U64 ? 8 : type >= PIXEL_U32 ? 4 : type >= PIXEL_U16 ? 2 : 1;
}

// 0 to 3, for 8 to 64 bits.
PORTABLE int pixel_width_index(PixelType type) {
    return LESSER(pixel_bytes(type) / 2, 3);
}

PORTABLE bool pixel_is_float(PixelType type) {
    return type == PIXEL_F32 || type == PIXEL_F64;
}

PORTABLE bool pixel_is_signed_integer(PixelType type) {
    return type == PIXEL_I8 || type == PIXEL_I16 || type == PIXEL_I32 || type == PIXEL_I64;
}

// One pixel's bit pattern in the low bits, the rest zero.
typedef uint64_t PixelBits;

typedef struct {
    int width, height;    // Both odd.
    const uint8_t *cells; // Row by row, 1 where the window has a cell; NULL if it has them all.
} Window;

typedef enum {
    STAT_PERCENTILE, // Also median, min and max.
    STAT_MODE,
    STAT_SORT, // Stacks only: every rank as a layer, invalid last.
} Statistic;

typedef enum { METHOD_LINEAR, METHOD_LOWER, METHOD_HIGHER } Method;
typedef enum { HOLES_KEEP, HOLES_FILL, HOLES_SPREAD } Holes;

typedef struct {
    PixelType type;
    Window window; // 1x1 for a stack.
    int layers;    // Of a stack, which ranks each pixel across them; 0 for a window filter.

    Statistic statistic;
    // The percentile's position among n sorted values is exactly (n - 1) * numerator / denominator.
    uint32_t numerator, denominator;
    Method method;

    Holes holes;        // A stack has no centre, so it treats KEEP as FILL.
    uint32_t min_valid; // At least 1.
    bool despike;
    double despike_threshold;

    // An interpolated result that equals nodata becomes the lower value.
    bool has_nodata;
    PixelBits nodata;
    // An invalid result is written as `fill`; without one, as the input's centre pixel.
    bool has_fill;
    PixelBits fill;
} RankFilter;

PORTABLE int rank_result_layers(const RankFilter *filter) {
    return filter->statistic == STAT_SORT ? filter->layers : 1;
}
