// A LAS or LAZ file being written: what the two writers share.
#pragma once
#include "io/las/crs.h"
#include "io/las/laz_write.h"
#include "io/las/placement.h"

// Of the points that are written.
typedef struct {
    Box box;
    uint64_t count, by_return[LAS_RETURNS + 1];
} Tally;

typedef struct {
    const PointRequest *request;
    PointSource source;
    Destination file;
    bool compresses;
    CrsRecord crs;
    double height_unit; // Of the input.
    // The writer sets what is its own; the sink, the CRS flag, sizes, places, counts and bounds.
    LasHeader header;
    Lattice lattice;
    bool has_begun;
    LazSink *laz;
    Tally tally;
    uint64_t empty_count;
} LasSink;

// `sink` comes zeroed, and is to be closed even on failure.
bool las_sink_open(LasSink *sink, const PointSource *source, const PointRequest *request,
                   Output *output, Error *error);
// Takes the CRS, raising the version if that needs it.
bool las_sink_take_target(LasSink *sink, const PointTarget *target, Error *error);

// In this order: the header's place; the writer's VLRs; the sink's; the start of the points.
bool las_sink_begin(LasSink *sink, const Foresight *foresight, Error *error);
bool las_sink_add_vlr(LasSink *sink, VlrHeader vlr, const void *content, Error *error);
bool las_sink_add_own_vlrs(LasSink *sink, Error *error);
bool las_sink_begin_points(LasSink *sink, Error *error);

// From any thread. Puts the valid results into their records, and moves those to the front.
void las_sink_encode(const LasSink *sink, const PointBatch *batch, uint8_t *records, Tally *tally);
bool las_sink_write(LasSink *sink, const PointBatch *batch, const uint8_t *records,
                    const Tally *tally, Error *error);
// EVLRs may be appended between these two.
bool las_sink_end_points(LasSink *sink, Error *error);
bool las_sink_finish(LasSink *sink, Error *error);
void las_sink_close(LasSink *sink);

// Only such a batch is sure to come after the anchor, and so may look at the sink.
static inline bool has_valid_point(const PointBatch *batch) {
    return batch->empty_count + batch->bad_count < batch->count;
}

static inline Foresight foresight_at(const PointBatch *batch, size_t index) {
    return (Foresight){.has_first = true,
                       .first = points_get(batch->points, index),
                       .first_result = points_get(batch->results, index),
                       .claimed = EMPTY_BOX};
}
