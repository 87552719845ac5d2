// A rectangle of a raster's pixels.
#pragma once
#include "core/portable.h"

typedef struct {
    int left, top, width, height;
} Region;

// The raster that windows move in, and the part of it that is written.
typedef struct {
    int width, height;
    Region area;
} Canvas;

// Its width is 0 where they share no pixel.
static inline Region region_overlap(Region a, Region b) {
    int left = GREATER(a.left, b.left);
    int top = GREATER(a.top, b.top);
    int width = LESSER(a.left + a.width, b.left + b.width) - left;
    int height = LESSER(a.top + a.height, b.top + b.height) - top;
    return width > 0 && height > 0 ? (Region){left, top, width, height} : (Region){};
}

static inline Region region_moved(Region region, int right, int down) {
    return (Region){region.left + right, region.top + down, region.width, region.height};
}
