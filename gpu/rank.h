// Rank filters on the GPU.
#pragma once
#include "core/rank/block.h"
#include "gpu/device.h"

BEGIN_C

// Fills the results of a block in host memory, with the same bits as rank_on_cpu.
bool rank_on_gpu(const RankFilter *filter, const RankBlock *block, GpuStream *stream, Error *error);
// NULL past the last.
const GpuKernel *rank_kernel_at(int index);

END_C
