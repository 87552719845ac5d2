#include "io/raster/cut.h"

#include "io/raster/plain_read.h"

#include <string.h>

// The columns or the rows of a padded block.
typedef struct {
    Edge edge;
    int origin, extent; // The block's start in the raster, and the raster's size.
    int size;
    int begin, end; // Those of the block that are read. The others lie beyond an edge.
} Axis;

static Axis axis_of(Edge edge, int origin, int size, int extent) {
    if (edge == EDGE_WRAP)
        return (Axis){edge, origin, extent, size, 0, size};
    int end = (int)LESSER(size, (int64_t)extent - origin);
    return (Axis){edge, origin, extent, size, GREATER(-origin, 0), end};
}

static int in_raster(Axis axis, int at) {
    return edge_stand_in(axis.edge, axis.origin + at, axis.extent);
}

// How many from `at` on adjoin in the raster.
static int run_from(Axis axis, int at) {
    return LESSER(axis.end - at, axis.extent - in_raster(axis, at));
}

static int next_beyond(Axis axis, int at) {
    return at + 1 == axis.begin ? axis.end : at + 1;
}

// What stands in for a cell beyond the edge is never further lowest than the halo, so it was read.
static void repeat_edges(Axis x, Axis y, uint8_t *pixels, size_t bytes, size_t row_bytes) {
    for (int i = next_beyond(x, -1); x.edge != EDGE_SHRINK && i < x.size; i = next_beyond(x, i)) {
        size_t from = (size_t)(in_raster(x, i) - x.origin);
        for (size_t row = (size_t)y.begin; row < (size_t)y.end; row++)
            memcpy(pixels + row * row_bytes + (size_t)i * bytes,
                   pixels + row * row_bytes + from * bytes, bytes);
    }
    for (int i = next_beyond(y, -1); y.edge != EDGE_SHRINK && i < y.size; i = next_beyond(y, i))
        memcpy(pixels + (size_t)i * row_bytes,
               pixels + (size_t)(in_raster(y, i) - y.origin) * row_bytes, (size_t)x.size * bytes);
}

static void mark_outside(Axis x, Axis y, uint8_t *state, size_t pitch) {
    int begin = x.edge == EDGE_SHRINK ? x.begin : 0;
    int end = x.edge == EDGE_SHRINK ? x.end : x.size;
    for (int row = 0; row < y.size; row++, state += pitch) {
        memset(state, CELL_OUTSIDE, (size_t)x.size);
        if (y.edge != EDGE_SHRINK || (row >= y.begin && row < y.end))
            memset(state + begin, CELL_VALID, (size_t)(end - begin));
    }
}

bool cut_from_file(const Swath *swath, int band, Region region, RankBlock *block, int layer,
                   Buffer *scratch, Error *error) {
    const RasterSource *source = swath->source;
    Region padded = layout_with_halo(swath->layout, region);
    Axis x = axis_of(swath->edge_x, padded.left, padded.width, source->width);
    Axis y = axis_of(swath->edge_y, padded.top, padded.height, source->height);
    size_t bytes = (size_t)pixel_bytes(source->type);
    size_t start = (size_t)layer * block->layer_stride;
    uint8_t *pixels = (uint8_t *)block->pixels + start * bytes;
    Region lowest = {region.left, padded.top + padded.height - region.height, region.width,
                     region.height};
    if (region.top + region.height < swath->layout->height)
        plain_read_ahead(source, band, lowest);
    for (int top = y.begin; top < y.end; top += run_from(y, top))
        for (int left = x.begin; left < x.end; left += run_from(x, left)) {
            Region part = {in_raster(x, left), in_raster(y, top), run_from(x, left),
                           run_from(y, top)};
            if (!plain_read(source, band, part,
                            pixels + ((size_t)top * block->pitch + (size_t)left) * bytes,
                            block->pitch, scratch, error))
                return false;
        }
    repeat_edges(x, y, pixels, bytes, block->pitch * bytes);
    if (block->has_invalid)
        mark_outside(x, y, block->state + start, block->pitch);
    return true;
}
