// Any percentile of any window on the GPU. A block of threads sorts a tile, and then each thread
// slides a window down part of a column.
#pragma once
#include "core/rank/selector/shape.h"
#include "core/rank/selector/tiling.h"
#include "gpu/device.h"

BEGIN_C

// The task's block is in device memory, and its window's cells are in host memory.
size_t selector_scratch_bytes(const RankTask *task, const GpuStream *stream);
bool selector_launch(const RankTask *task, void *scratch, GpuStream *stream, Error *error);
const GpuKernel *selector_kernel_at(int index); // NULL past the last.

enum {
    SELECTOR_WARPS = 16,
    SELECTOR_THREADS = 32 * SELECTOR_WARPS,
    SELECTOR_DIGIT_BITS = 8,
    // Shared memory starts with a counter for each warp and digit, and two words for each warp.
    SELECTOR_COUNTER_BYTES = SELECTOR_WARPS * ((4 << SELECTOR_DIGIT_BITS) + 2 * 8),
    // The most columns or rows of results in a narrow tile: distances must not carry out of a byte.
    SELECTOR_NARROW_SIDE = 128,
};

typedef struct {
    const Edge *edges;
    int count;
} EdgeList;

// The kernels' argument. Everything that it points to is in device memory.
typedef struct {
    RankTask task;
    Shape shape;
    EdgeList down, right;
    Tiling size; // The columns are a power of two, from 32 to SELECTOR_THREADS.
    uint32_t scramble;
    uint32_t width_inverse; // 2^32 / size.width, rounded up.
    int tiles_across, tile_count;
    char *wide_tiles; // One for each block of threads. Narrow tiles are in shared memory.
} SelectorLaunch;

// The steps of a launch, which the mode shares. A plan lacks only the pointers into the scratch
// memory, which starts with the tables.
SelectorLaunch selector_plan(const RankTask *task, const GpuStream *stream);
size_t selector_shared_bytes(const Tiling *size);
size_t selector_table_bytes(const SelectorLaunch *launch);
bool selector_upload_tables(SelectorLaunch *launch, char *scratch, GpuStream *stream, Error *error);

// A tile is two arrays of ranks and one of digits, each this long.
PORTABLE uint32_t selector_array_length(const Tiling *size) {
    return ROUND_UP(size->cells, 32);
}

PORTABLE size_t selector_tile_bytes(const Tiling *size) {
    return (size_t)selector_array_length(size) * (size->wide ? 2 * 4 + 1 : 2 * 2 + 1);
}

// Indexed by Tiling.wide.
extern const GpuKernel selector_kernels_8[2], selector_kernels_16[2], selector_kernels_32[2],
    selector_kernels_64[2];

END_C
