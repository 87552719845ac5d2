// A whole filter from a device's kernel, plus the steps that are too light to be worth a kernel.
#pragma once
#include "core/rank/task.h"

// Runs a task whose block is in host memory.
typedef bool RankKernel(const RankTask *task, void *device, Error *error);

bool rank_apply(const RankFilter *filter, const RankBlock *block, RankKernel *kernel, void *device,
                Error *error);
