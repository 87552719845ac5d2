// The points of a LAZ file: chunk by chunk on any thread where it has a table, else in order.
#pragma once
#include "io/las/file.h"

typedef struct LazSource LazSource;

// So many points, and where they lie in the file.
typedef struct {
    uint64_t start, size;
    size_t count;
} Extent;

LazSource *laz_source_open(const LasFile *file, Error *error);
void laz_source_close(LazSource *source); // Accepts NULL.

bool laz_source_has_chunks(const LazSource *source);
// With chunks: the next, while points remain; and its records, from any thread.
Extent laz_next_chunk(LazSource *source);
bool laz_read_chunk(const LazSource *source, Extent chunk, Buffer *scratch, uint8_t *records,
                    Error *error);
// Without.
bool laz_read_next(LazSource *source, uint8_t *records, size_t count, Error *error);
