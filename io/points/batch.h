// Points on their way from a reader to a writer.
#pragma once
#include "core/buffer.h"
#include "core/text/rows.h"
#include "io/points/request.h"

#include <stdint.h>

// An empty point is a row or feature without coordinates, which stays so and is no fault.
typedef enum { POINT_VALID, POINT_EMPTY, POINT_BAD } PointState;

// The buffers that a task's arrays lie in, besides the batch's numbers. Any may be NULL.
typedef struct {
    Buffer *text, *rows, *output;
} RowMemory;

// Scans and prints a table's usual rows wherever that is fastest.
typedef struct RowDevice RowDevice;
struct RowDevice {
    bool (*scan)(const RowDevice *device, const ScanTask *task, RowMemory memory, Error *error);
    bool (*print)(const RowDevice *device, const PrintTask *task, RowMemory memory, Error *error);
};

// Zero at first, and reused from batch to batch.
typedef struct {
    // The reader's `read` sets these two.
    uint64_t offset; // Bytes of this layer, or about so many, before the batch.
    double share;    // Of the whole input, or 0 where its size is unknown.

    // The reader's `decode` sets these, after batch_reserve. Points are in the order and units of
    // the input's frame, but heights are in the contents' unit if there is one. A point out of
    // range or not finite needs no care from the reader: the conversion finds it bad.
    Points points;
    double *epochs; // Read only where the contents have epochs.
    size_t count;

    // For the writer, in the order and units of the output's frame. NaN unless the point is valid.
    Points results;

    size_t empty_count, bad_count;
    size_t first_bad; // If there is one; and `cause` then says where it is, and why.
    Error cause;
    int worker; // The thread that holds the batch, from 0 to the request's `threads` inclusive.
    const RowDevice *device; // Or NULL for the CPU.
    void *reader_own, *writer_own;

    Buffer numbers, states;
    size_t capacity;
} PointBatch;

// Makes room for so many points, epochs and results, and forgets the earlier ones.
bool batch_reserve(PointBatch *batch, size_t capacity, Error *error);
void batch_free(PointBatch *batch);
// A batch's reader_own or writer_own, which is made of zeros on first use; or NULL.
void *batch_own(void **own, size_t size, Error *error);

void batch_mark_empty(PointBatch *batch, size_t index);
// For a bad row, whose place and cause the error holds. False if that ends the run.
bool batch_mark_bad(PointBatch *batch, size_t index, const PointRequest *request,
                    const Error *error);

// The same arrays as a GIS file's x, y and z, where x is the longitude or easting; or back.
static inline Points points_in_file_order(Points points, const Frame *frame) {
    return frame->second_is_x ? (Points){points.y, points.x, points.z} : points;
}

// Writers take their fast path where this holds.
static inline bool batch_is_all_valid(const PointBatch *batch) {
    return batch->empty_count + batch->bad_count == 0;
}

static inline PointState batch_state(const PointBatch *batch, size_t index) {
    return batch_is_all_valid(batch) ? POINT_VALID
                                     : (PointState)((const uint8_t *)batch->states.data)[index];
}

// Whether a writer leaves the point out. Others that are not valid get empty coordinates.
static inline bool batch_drops(const PointBatch *batch, size_t index, const PointRequest *request) {
    return request->on_error == ON_ERROR_SKIP && batch_state(batch, index) == POINT_BAD;
}
