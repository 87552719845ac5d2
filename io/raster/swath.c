#include "io/raster/swath.h"

#include <string.h>

static int modulo(int value, int period) {
    return value % period + (value % period < 0 ? period : 0);
}

static size_t plane_pixels(const Swath *swath) {
    return (size_t)swath->width * (size_t)(swath->layout->held_rows + 2 * swath->layout->far_rows);
}

// With neighbours, each band's mask also says what alpha does.
static bool heeds_alpha(const Swath *swath) {
    return swath->source->alpha >= 0 && !swath->neighbours;
}

static Masks held_masks(const Swath *swath) {
    return swath->neighbours ? MASKS_PER_BAND : swath->source->masks;
}

static bool alpha_is_apart(const Swath *swath) {
    return heeds_alpha(swath) && swath->layout->held_bands < swath->source->band_count;
}

static int mask_count(const Swath *swath) {
    Masks masks = held_masks(swath);
    return masks == MASKS_PER_BAND ? swath->layout->held_bands : masks == MASKS_SHARED;
}

int edge_stand_in(Edge edge, int at, int extent) {
    if (at >= 0 && at < extent)
        return at;
    int beyond = at < 0 ? -1 - at : at - extent;
    int inward = 0;
    switch (edge) {
    case EDGE_SHRINK:
        return -1;
    case EDGE_WRAP:
        return modulo(at, extent);
    case EDGE_NEAREST:
        break;
    case EDGE_REFLECT:
        inward = beyond / extent % 2 ? extent - 1 - beyond % extent : beyond % extent;
        break;
    case EDGE_MIRROR:
        if (extent > 1)
            inward = beyond / (extent - 1) % 2 ? extent - 2 - beyond % (extent - 1)
                                               : 1 + beyond % (extent - 1);
        break;
    }
    return at < 0 ? inward : extent - 1 - inward;
}

// A `y` above or below the raster is one of the far rows, which follow the others.
static int slot_of(const Layout *layout, int y) {
    if (y >= 0 && y < layout->canvas.height)
        return y % layout->held_rows;
    int row = modulo(y, layout->canvas.height);
    return layout->held_rows + layout->far_rows + (y < 0 ? row - layout->canvas.height : row);
}

static size_t offset_of(const Swath *swath, int plane, int x, int y) {
    int column = x >= swath->left ? x - swath->left : x - swath->left + swath->layout->canvas.width;
    return (size_t)plane * plane_pixels(swath) +
           (size_t)slot_of(swath->layout, y) * (size_t)swath->width + (size_t)column;
}

static uint8_t *pixel_at(const Swath *swath, int band, int x, int y) {
    bool apart = band == swath->source->alpha && alpha_is_apart(swath);
    int plane = apart ? swath->layout->held_bands : band - swath->first_band;
    return (uint8_t *)swath->pixels.data +
           offset_of(swath, plane, x, y) * (size_t)pixel_bytes(swath->source->type);
}

static uint8_t *mask_at(const Swath *swath, int band, int x, int y) {
    int plane = held_masks(swath) == MASKS_PER_BAND ? band - swath->first_band : 0;
    return (uint8_t *)swath->masks.data + offset_of(swath, plane, x, y);
}

static bool begin_sweep(Swath *swath, Piece piece, Error *error) {
    const Layout *layout = swath->layout;
    Region padded = layout_with_halo(layout, piece.region);
    int64_t left = padded.left;
    int64_t right =
        left + LESSER(layout->panel_width, layout->width - piece.region.left) + 2 * layout->halo_x;
    if (swath->edge_x != EDGE_WRAP) {
        left = GREATER(left, 0);
        right = LESSER(right, layout->canvas.width);
    } else if (right - left >= layout->canvas.width) {
        left = 0;
        right = layout->canvas.width;
    }
    swath->left = modulo((int)left, layout->canvas.width);
    swath->width = (int)(right - left);
    swath->first_band = piece.first_band;
    swath->end_row = GREATER(padded.top, 0);
    size_t plane_bytes = plane_pixels(swath) * (size_t)pixel_bytes(swath->source->type);
    size_t bytes = plane_bytes * (size_t)(layout->held_bands + alpha_is_apart(swath));
    if (bytes > swath->pixels.capacity)
        swath_free(swath); // Growing would hold the old rows and half as much again.
    return buffer_reserve(&swath->pixels, bytes, error) &&
           buffer_reserve(&swath->masks, plane_pixels(swath) * (size_t)mask_count(swath), error);
}

static Region in_raster(const Swath *swath, Region region) {
    region.top = modulo(region.top, swath->layout->canvas.height);
    return region;
}

static bool read_bands(Swath *swath, int first, int count, Region region, Error *error) {
    return source_read(swath->source, first, count, in_raster(swath, region),
                       pixel_at(swath, first, region.left, region.top), (size_t)swath->width,
                       plane_pixels(swath), error);
}

// The region must be one rectangle in the swath too.
static bool read_region(Swath *swath, Region region, Error *error) {
    const RasterSource *source = swath->source;
    if (swath->neighbours) {
        int band = swath->first_band;
        Planes planes = {band,
                         swath->layout->held_bands,
                         pixel_at(swath, band, region.left, region.top),
                         mask_at(swath, band, region.left, region.top),
                         (size_t)swath->width,
                         plane_pixels(swath)};
        return neighbours_read(swath->neighbours, in_raster(swath, region), planes, error);
    }
    if (!read_bands(swath, swath->first_band, swath->layout->held_bands, region, error))
        return false;
    if (alpha_is_apart(swath) && swath->first_band != source->alpha &&
        !read_bands(swath, source->alpha, 1, region, error))
        return false;
    for (int i = 0; i < mask_count(swath); i++) {
        int band = source->masks == MASKS_SHARED ? 0 : swath->first_band + i;
        if (!source_read_mask(source, band, in_raster(swath, region),
                              mask_at(swath, band, region.left, region.top), (size_t)swath->width,
                              error))
            return false;
    }
    return true;
}

static bool read_rows(Swath *swath, int top, int rows, Error *error) {
    int before_edge = LESSER(swath->width, swath->layout->canvas.width - swath->left);
    return read_region(swath, (Region){swath->left, top, before_edge, rows}, error) &&
           (before_edge == swath->width ||
            read_region(swath, (Region){0, top, swath->width - before_edge, rows}, error));
}

static bool begins_sweep(const Layout *layout, Piece piece) {
    return piece.region.top == 0 && piece.region.left % layout->panel_width == 0 &&
           piece.first_band % layout->sweep_bands == 0;
}

static int end_row_for(const Layout *layout, Region region) {
    int64_t start = (int64_t)layout->canvas.area.top + layout->halo_y;
    int64_t reach = start + region.top + region.height - layout->step_origin;
    int64_t last = LESSER(start + layout->height, layout->canvas.height);
    return (int)LESSER(layout->step_origin + ROUND_UP(reach, layout->row_step), last);
}

// Those that windows reach by wrapping.
static bool read_far_rows(Swath *swath, Error *error) {
    const Layout *layout = swath->layout;
    Canvas canvas = layout->canvas;
    int above = LESSER(layout->halo_y - canvas.area.top, layout->far_rows);
    int below = LESSER(layout->halo_y - (canvas.height - canvas.area.top - canvas.area.height),
                       layout->far_rows);
    return (above <= 0 || read_rows(swath, -above, above, error)) &&
           (below <= 0 || read_rows(swath, canvas.height, below, error));
}

bool swath_is_behind(const Swath *swath, Piece piece) {
    return begins_sweep(swath->layout, piece) ||
           swath->end_row < end_row_for(swath->layout, piece.region);
}

bool swath_advance(Swath *swath, Piece piece, Error *error) {
    const Layout *layout = swath->layout;
    if (begins_sweep(layout, piece) &&
        !(begin_sweep(swath, piece, error) && read_far_rows(swath, error)))
        return false;
    for (int end = end_row_for(layout, piece.region); swath->end_row < end;) {
        int top = swath->end_row;
        int rows = LESSER(end - top, layout->held_rows - top % layout->held_rows);
        if (!read_rows(swath, top, rows, error))
            return false;
        swath->end_row += rows;
    }
    return true;
}

// Copies `count` pixels that adjoin in the raster to position `at` of the block.
static void cut_run(const Swath *swath, int band, int x, int y, size_t count, RankBlock *block,
                    size_t at) {
    const RasterSource *source = swath->source;
    size_t bytes = (size_t)pixel_bytes(source->type);
    memcpy((uint8_t *)block->pixels + at * bytes, pixel_at(swath, band, x, y), count * bytes);
    if (!block->has_invalid)
        return;
    static const Nodata ZERO = {.present = true};
    uint8_t *state = block->state + at;
    memset(state, CELL_VALID, count);
    NodataScan *scan = ISA_PICK(nodata_scan);
    if (held_masks(swath) != MASKS_NONE)
        scan(PIXEL_U8, ZERO, mask_at(swath, band, x, y), count, state);
    if (heeds_alpha(swath))
        scan(source->type, ZERO, pixel_at(swath, source->alpha, x, y), count, state);
}

static void cut_row(const Swath *swath, int band, Region padded, int y, RankBlock *block,
                    size_t start) {
    int width = swath->layout->canvas.width;
    if (block->has_invalid)
        memset(block->state + start, CELL_OUTSIDE, (size_t)padded.width);
    if (swath->edge_y != EDGE_WRAP) {
        y = edge_stand_in(swath->edge_y, y, swath->layout->canvas.height);
        if (y < 0)
            return;
    }
    for (int done = 0; done < padded.width;) {
        int x = edge_stand_in(swath->edge_x, padded.left + done, width);
        bool runs_on = x >= 0 && (x == padded.left + done || swath->edge_x == EDGE_WRAP);
        int count = runs_on ? LESSER(padded.width - done, width - x) : 1;
        if (x >= 0)
            cut_run(swath, band, x, y, (size_t)count, block, start + (size_t)done);
        done += count;
    }
}

bool swath_needs_state(const Swath *swath, Region region) {
    const Layout *layout = swath->layout;
    Region padded = layout_with_halo(layout, region);
    bool past_side = padded.left < 0 || padded.width > layout->canvas.width - padded.left;
    bool past_end = padded.top < 0 || padded.height > layout->canvas.height - padded.top;
    return (past_end && swath->edge_y == EDGE_SHRINK) ||
           (past_side && swath->edge_x == EDGE_SHRINK) || held_masks(swath) != MASKS_NONE ||
           swath->source->alpha >= 0;
}

void swath_cut(const Swath *swath, int band, Region region, RankBlock *block, int layer) {
    Region padded = layout_with_halo(swath->layout, region);
    for (int row = 0; row < padded.height; row++)
        cut_row(swath, band, padded, padded.top + row, block,
                (size_t)layer * block->layer_stride + (size_t)row * block->pitch);
}

static bool any_invalid(const uint8_t *state, size_t count) {
    uint8_t found = CELL_VALID;
    for (size_t i = 0; i < count; i++)
        found |= state[i];
    return found != CELL_VALID;
}

bool swath_mark_nodata(const RankFilter *filter, Nodata nodata, RankBlock *block, int layer) {
    NodataScan *scan = ISA_PICK(nodata_scan);
    size_t width = (size_t)(block->width + filter->window.width - 1);
    size_t height = (size_t)(block->height + filter->window.height - 1);
    bool found = false;
    for (size_t y = 0; y < height; y++) {
        size_t at = (size_t)layer * block->layer_stride + y * block->pitch;
        const uint8_t *row =
            (const uint8_t *)block->pixels + at * (size_t)pixel_bytes(filter->type);
        uint8_t *state = block->state + at;
        if (!block->has_invalid && scan(filter->type, nodata, row, width, NULL)) {
            memset(block->state, CELL_VALID,
                   (size_t)GREATER(filter->layers, 1) * block->layer_stride);
            block->has_invalid = true;
        }
        if (block->has_invalid)
            found =
                scan(filter->type, nodata, row, width, state) || found || any_invalid(state, width);
    }
    return found;
}

void swath_copy_pixels(const Swath *swath, int band, Region region, void *pixels, size_t pitch) {
    region = layout_in_canvas(swath->layout, region);
    size_t bytes = (size_t)pixel_bytes(swath->source->type);
    for (int y = 0; y < region.height; y++)
        memcpy((uint8_t *)pixels + (size_t)y * pitch * bytes,
               pixel_at(swath, band, region.left, region.top + y), (size_t)region.width * bytes);
}

void swath_copy_mask(const Swath *swath, int band, Region region, uint8_t *mask, size_t pitch) {
    region = layout_in_canvas(swath->layout, region);
    for (int y = 0; y < region.height; y++)
        memcpy(mask + (size_t)y * pitch, mask_at(swath, band, region.left, region.top + y),
               (size_t)region.width);
}

void swath_free(Swath *swath) {
    buffer_free(&swath->pixels);
    buffer_free(&swath->masks);
}
