// The table at the end of a LAZ file's points, which gives the size of each chunk.
//
// LASzip's C API neither shows it nor writes one for chunks that were compressed apart, so its
// arithmetic code, as the LAZ specification gives it, is implemented here.
#pragma once
#include "core/buffer.h"

#include <stdint.h>

typedef struct {
    uint32_t points, bytes;
} Chunk;

// Before the coded entries. Those give the points only where the chunks vary in their number.
typedef struct {
    uint32_t version, count;
} ChunkTableHeader;

// An upper bound for the coded entries.
static inline size_t chunk_table_room(size_t count) {
    return 16 * count + 16;
}

// For chunks of a fixed number of points. Returns the size.
size_t chunk_table_encode(const Chunk *chunks, size_t count, uint8_t *bytes);
// False if the bytes are no such table.
bool chunk_table_decode(const uint8_t *bytes, size_t size, bool with_points, Chunk *chunks,
                        size_t count);
