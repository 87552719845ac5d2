#include "core/rank/cpu.h"

#include "core/rank/apply.h"
#include "core/rank/simd/entry.h"

bool rank_task_on_cpu(const RankTask *task, void *scratch, Error *error) {
    switch (pixel_bytes(task->filter.type)) {
    case 1:
        return ISA_PICK(run_task_8)(task, scratch, error);
    case 2:
        return ISA_PICK(run_task_16)(task, scratch, error);
    case 4:
        return ISA_PICK(run_task_32)(task, scratch, error);
    default:
        return ISA_PICK(run_task_64)(task, scratch, error);
    }
}

bool rank_on_cpu(const RankFilter *filter, const RankBlock *block, Buffer *scratch, Error *error) {
    return rank_apply(filter, block, rank_task_on_cpu, scratch, error);
}
