// One tile of a mosaic with those that its windows reach, read as a single raster.
//
// Where tiles overlap, the last that is valid counts. Where there is none, pixels are invalid.
#pragma once
#include "io/raster/mosaic.h"

// Pixels of some bands, each with a mask that is 0 where it is invalid.
typedef struct {
    int first_band, band_count;
    uint8_t *pixels, *masks;
    size_t pitch, band_stride; // In pixels.
} Planes;

typedef struct {
    const Mosaic *mosaic;
    int tile;
    Window window;
    bool wraps_x, wraps_y;
    int most_open; // Of the neighbours, between reads.
} NeighboursRequest;

typedef struct {
    const Tile *tile;
    RasterSource source; // A copy of the tile's, to open.
} Neighbour;

typedef struct {
    const RasterSource *source; // The tile itself.
    const Tile *tile;
    Neighbour *list; // In the mosaic's order.
    int count, open_count, most_open;
    Buffer scratch, alpha, state;

    bool overlap;        // One of them shares pixels with the tile.
    bool nodata_clashes; // The tile's nodata is a valid value in what is read of them.
    Masks masks;         // What marks their invalid pixels, beside the tile's nodata and alpha.
} Neighbours;

// `source` is the open tile. Close them even if this fails.
bool neighbours_open(Neighbours *neighbours, const RasterSource *source, NeighboursRequest request,
                     Error *error);
// The region is the mosaic's, within the windows' reach. The masks rule out all that is invalid
// but the tile's own nodata, and that too if it clashes.
bool neighbours_read(Neighbours *neighbours, Region region, Planes planes, Error *error);
void neighbours_close(Neighbours *neighbours); // Accepts zeroed ones.
