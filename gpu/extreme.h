// The minimum or maximum of any rectangle on the GPU. A pass slides a window down the columns of a
// plane and writes the results transposed, so two passes make a rectangle. Two more, which add,
// count its valid cells where that is needed.
#pragma once
#include "core/rank/task.h"
#include "gpu/device.h"

BEGIN_C

// The task's block is in device memory.
size_t extreme_scratch_bytes(const RankTask *task, const GpuStream *stream);
bool extreme_launch(const RankTask *task, void *scratch, GpuStream *stream, Error *error);
const GpuKernel *extreme_kernel_at(int index); // NULL past the last.

enum {
    EXTREME_CHUNK = RANK_SLACK, // The rows that a thread takes, of a word of columns.
    EXTREME_WARPS = 8,          // Of a block, one below the other.
    EXTREME_TILE_ROWS = EXTREME_CHUNK * EXTREME_WARPS,
};

typedef struct {
    RankTask task;
    const void *source;
    const uint8_t *states; // Of the source; NULL if all is valid.
    void *chunks;          // For a long window, each chunk of the source as one row; else NULL.
    void *target;
    size_t pitch, target_pitch;
    int columns, rows; // Of results, before they are transposed.
    int window;
    int chunk_count;
    bool marks_invalid; // The target is the task's results, and the task has invalid cells.
} ExtremePass;

// Each has the kernel that fills `chunks`, then the one that slides.
extern const GpuKernel extreme_kernels_8[2], extreme_kernels_16[2], extreme_kernels_32[2],
    extreme_kernels_64[2], extreme_count_kernels[2];

END_C
