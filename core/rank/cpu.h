// Rank filters on the CPU.
#pragma once
#include "core/rank/task.h"

BEGIN_C

// Fills the block's results. `scratch` belongs to the calling thread and is reused.
bool rank_on_cpu(const RankFilter *filter, const RankBlock *block, Buffer *scratch, Error *error);
// The kernel alone, as a RankKernel whose device is the scratch Buffer.
bool rank_task_on_cpu(const RankTask *task, void *scratch, Error *error);

END_C
