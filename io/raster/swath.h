// The rows of a sweep that windows still reach, decoded once, from which padded blocks are cut.
#pragma once
#include "io/raster/layout.h"

// What lies beyond the raster's edges: nothing, or as in scipy.ndimage.
typedef enum { EDGE_SHRINK, EDGE_NEAREST, EDGE_REFLECT, EDGE_MIRROR, EDGE_WRAP } Edge;

// The row or column that stands in for one beyond the edge, or -1 for none.
int edge_stand_in(Edge edge, int at, int extent);

// Set the first five fields and zero the rest.
typedef struct {
    const RasterSource *source;
    Neighbours *neighbours; // Or NULL.
    const Layout *layout;
    Edge edge_x, edge_y;

    int first_band;
    int left, width; // The columns held. They may run past the east edge, and on from the west.
    int end_row;     // Rows before this have been read; row y is held at y % held_rows.
    Buffer pixels;   // A plane for each band, then one for an alpha band that is not among them.
    Buffer masks;
} Swath;

// Regions here are the result's, and the swath's own rows and columns the canvas's.

// Whether swath_advance would read the source.
bool swath_is_behind(const Swath *swath, Piece piece);
// Reads what the piece needs. Pieces must come in the order of layout_next.
bool swath_advance(Swath *swath, Piece piece, Error *error);

// Whether edges, masks or alpha may make cells of a region's block invalid.
bool swath_needs_state(const Swath *swath, Region region);
// Copies a band's region and its halo into a layer of the block, with the state if has_invalid is
// set. swath_mark_nodata must follow.
void swath_cut(const Swath *swath, int band, Region region, RankBlock *block, int layer);
// Adds a layer's nodata to state and has_invalid, and says whether it has an invalid cell. Needs no
// swath, so any thread may call.
bool swath_mark_nodata(const RankFilter *filter, Nodata nodata, RankBlock *block, int layer);

// Copy a region as it is, into rows of `pitch` pixels.
void swath_copy_pixels(const Swath *swath, int band, Region region, void *pixels, size_t pitch);
void swath_copy_mask(const Swath *swath, int band, Region region, uint8_t *mask, size_t pitch);

void swath_free(Swath *swath);
