// The tiles of an uncompressed GeoTIFF, written past GDAL. Each has a fixed place, after the
// header that GDAL wrote, so any thread can lay tiles out and a row of them takes one write.
#pragma once
#include "io/raster/layout.h"

// One band of a region.
typedef struct {
    const void *pixels;
    const uint8_t *mask; // Read only if sink_takes_mask.
    size_t pitch;        // Of both, in pixels.
} SinkBand;

// Set the first four fields and zero the rest.
typedef struct {
    const Layout *layout;
    size_t bytes;   // Of a sample.
    int samples;    // Bands that are interleaved in a tile.
    int band_count; // A multiple of that.

    bool is_open;
    int file;
    uint64_t start; // Of the first tile.
} PlainWriter;

// These three fail with errno set.
// `path` is a tiled GeoTIFF without any tile, which GDAL has closed.
bool plain_writer_open(PlainWriter *writer, const char *path);
// `tiles` has the region's tiles for `samples` bands from `first_band` on.
bool plain_write(const PlainWriter *writer, Region region, int first_band, const Buffer *tiles);
bool plain_writer_close(PlainWriter *writer);

// From any thread. Takes `samples` bands.
bool plain_lay_out(const PlainWriter *writer, Region region, const SinkBand *bands, Buffer *tiles,
                   Error *error);
