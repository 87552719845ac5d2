// A raster being written, on the grid of a source and described like it.
//
// Tiles go straight into a GeoTIFF, in any order and past GDAL's cache. Any other format is copied
// from that at the end, which also serves the drivers that can only copy.
#pragma once
#include "io/raster/format.h"
#include "io/raster/layout.h"
#include "io/raster/marking.h"
#include "io/raster/plain_write.h"

typedef struct {
    const char *name, *path; // The first is for messages, the second is written.
    const RasterSource *source;
    const Layout *layout;
    RasterFormat format;
    Marking marking;
    int first_row; // The source's row that is its first.
    int band_count;
    int ranks;           // So many bands in a row come from each of the source's.
    bool merges_bands;   // Its bands come from all of the source's.
    uint32_t most_count; // Not 0 for a raster of counts, which arrive as uint32_t.
} SinkRequest;

typedef struct {
    SinkRequest request;
    char **options;
    GDALDatasetH dataset; // Or NULL, where the tiles go to the next.
    PlainWriter plain;
    char *interim; // The GeoTIFF's path, where the output is copied from it.
    Buffer tile;
} RasterSink;

// The sink must be closed even after a failure, and a zeroed one may be.
bool sink_create(RasterSink *sink, SinkRequest request, int threads, Error *error);
bool sink_takes_mask(const RasterSink *sink, int band);
// From any thread: does what it can of sink_write's work on a batch's bands, into `tiles`.
bool sink_prepare(const RasterSink *sink, Region region, const SinkBand *bands, Buffer *tiles,
                  Error *error);
// One call at a time. Where bands are interleaved, a call has them all. `tiles` is from
// sink_prepare, which counts and several ranks do without.
bool sink_write(RasterSink *sink, Region region, int first_band, int count, const SinkBand *bands,
                const Buffer *tiles, Error *error);
// Completes the file.
bool sink_finish(RasterSink *sink, Error *error);
void sink_close(RasterSink *sink);

// These two need only the request's name, path and format.
// After the GeoTIFF is closed: copies it into the output if it is `interim`, which may be NULL.
bool sink_deliver(const SinkRequest *request, CSLConstList options, const char *interim,
                  Error *error);
// GDAL's messages name the hidden folder, which is gone by the time they are read. Always false.
bool sink_fail_without_folder(const SinkRequest *request, Error *error);
