// The mode of any window on the GPU. A block of threads sorts a tile as the selector does and
// numbers its distinct values, the classes. Then each warp slides one window, with a count of each
// class.
#pragma once
#include "gpu/selector.h"

BEGIN_C

// The task's block is in device memory, and its window's cells are in host memory.
size_t mode_scratch_bytes(const RankTask *task, const GpuStream *stream);
bool mode_launch(const RankTask *task, void *scratch, GpuStream *stream, Error *error);
const GpuKernel *mode_kernel_at(int index); // NULL past the last.

// A warp counts this many classes in shared memory, where the sort had its buckets.
enum { MODE_SHARED_CLASSES = 1 << SELECTOR_DIGIT_BITS };

typedef struct {
    SelectorLaunch tiles;
    uint32_t *histograms; // For tiles with more classes: one for each warp, in device memory.
    uint32_t histogram_length;
} ModeLaunch;

// Indexed by Tiling.wide.
extern const GpuKernel mode_kernels_8[2], mode_kernels_16[2], mode_kernels_32[2],
    mode_kernels_64[2];

END_C
