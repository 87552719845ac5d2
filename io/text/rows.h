// A chunk's rows, and where their coordinates stand.
#pragma once
#include "io/points/batch.h"
#include "io/text/source.h"

// A batch's reader_own.
typedef struct {
    Chunk chunk;
    Buffer
        rows; // One for each point, valid or not. The header, comments and blank lines have none.
    Buffer unquoted; // Attributes, each at its place in the chunk.
    bool has_short;
    size_t commented_count, first_commented; // Comments that look like rows, and the first's place.
} Rows;

// Fills in the rows, and the batch's points.
bool rows_decode(const Source *source, Rows *rows, PointBatch *batch, Error *error);
// Puts FILE:LINE of a row before the error's message, and is false.
bool rows_fail_at(const Source *source, const Rows *rows, size_t index, Error *error);
// As batch_mark_bad, for an error that holds only the cause.
bool rows_mark_bad(const Source *source, const Rows *rows, PointBatch *batch, size_t index,
                   Error *error);

static inline Row *rows_at(const Rows *rows, size_t index) {
    return (Row *)rows->rows.data + index;
}
