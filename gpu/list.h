// The kernels that sort all of each pixel's values.
#pragma once
#include "core/rank/network/cells.h"
#include "gpu/stream.h"

BEGIN_C

enum { LIST_THREADS = 128 };

#define DEEP_LIST_WORDS(count) (ROUND_UP((size_t)(count) + 1, LONGEST_SORT) * LIST_THREADS)

typedef struct {
    RankTask task;
    Cells cells;
    uint32_t minus_one; // See lanes_other.
    void *scratch;      // The lists of a stack too deep for shared memory.
} ListLaunch;

// One for each of EACH_SORT, then one for deeper stacks.
extern const GpuKernel list_kernels_8[], list_kernels_16[], list_kernels_32[], list_kernels_64[];

size_t list_scratch_bytes(const RankTask *task, const GpuStream *stream);
bool list_launch(const RankTask *task, void *scratch, GpuStream *stream, Error *error);
const GpuKernel *list_kernel_at(int index);

END_C
