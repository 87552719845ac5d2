#include "core/rank/choose.h"
#include "core/rank/simd/entry.h"
#include "core/rank/simd/histogram.h"
#include "core/rank/simd/kernels.h"
#include "core/rank/simd/tiles.h"

bool VARIANT(run_task)(const RankTask *task, Buffer *scratch, Error *error) {
    switch (
        choose_algorithm(task, (NetworkReach){STAGED_LIMIT, LESSER(LIST_LIMIT, LONGEST_SORT)})) {
    case ALGORITHM_EXTREME:
        return VARIANT(run_extreme)(task, scratch, error);
    case ALGORITHM_NETWORK:
        return VARIANT(run_networks)(task, scratch, error);
    case ALGORITHM_LIST:
        return VARIANT(run_list)(task, scratch, error);
    case ALGORITHM_MODE:
        return VARIANT(run_mode)(task, scratch, error);
    default:
        if (suits_histograms(task))
            return task->value_count <= UINT16_MAX
                       ? ISA_NAME(run_histograms_16)(task, scratch, error)
                       : ISA_NAME(run_histograms_32)(task, scratch, error);
        return VARIANT(run_selector)(task, scratch, error);
    }
}
