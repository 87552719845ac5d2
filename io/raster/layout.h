// How a raster is cut into batches, and in what order, so that memory is bounded and each block of
// the file is decoded about once.
//
// A sweep takes some bands of one panel (a range of columns) from top to bottom. Most rasters are
// a single sweep. Batches are whole tiles of the output. Neither the device nor the thread count
// changes them, since their order may be that of the output's bytes.
#pragma once
#include "io/raster/inputs.h"

// So many bands are filtered together and interleaved in the output; more go one by one.
enum { LAYOUT_MOST_BATCH_BANDS = 4 };

typedef struct {
    Window window;
    bool wraps_rows;
    int layers; // Of a stack, or 0. With one input, they are its bands.
    int threads;
    size_t batch_bytes; // Or 0 for the default.
} LayoutRequest;

typedef struct {
    Canvas canvas;
    int width, height, band_count; // Of the result, which is the canvas's area.
    int halo_x, halo_y;            // How far a window reaches from its centre.
    int tile_width, tile_height;
    int batch_width, batch_height, batch_bands;
    int panel_width, sweep_bands;
    bool reads_plainly; // Workers read their own blocks, and the next four do not matter.
    int held_bands;     // Of each input: a sweep's, or all where they are the layers.
    int far_rows;       // Kept from each end of the raster, for windows that wrap.
    int row_step;       // Rows are read in multiples of this,
    int step_origin;    // counted from this row of the canvas,
    int held_rows;      // and this many, also a multiple, are kept.
    int threads;        // As many as memory allows.
    size_t cache_bytes; // For GDAL's blocks.
} Layout;

// One batch's share of the result.
typedef struct {
    Region region;
    int first_band; // Of Layout.batch_bands.
} Piece;

Layout layout_plan(const Inputs *inputs, LayoutRequest request);
// These two take a region of the result, and give one of the canvas.
Region layout_in_canvas(const Layout *layout, Region region);
Region layout_with_halo(const Layout *layout, Region region);
// Steps to the next piece, or from a zeroed one to the first. False after the last.
bool layout_next(const Layout *layout, Piece *piece);
