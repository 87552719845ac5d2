// What both devices' kernels for the minimum and maximum of a rectangle share.
#pragma once
#include "core/rank/task.h"

// A minimum is the maximum of complemented keys. Either way, an invalid cell can count as key 0.
PORTABLE RankTask extreme_as_maximum(const RankTask *task) {
    RankTask maximum = *task;
    if (task->filter.numerator == 0)
        maximum.sign_bias = ~task->sign_bias;
    return maximum;
}

// Without counts, a result is valid exactly if its centre is.
PORTABLE bool extreme_needs_counts(const RankTask *task) {
    return task->block.has_invalid &&
           (task->block.counts || task->filter.min_valid > 1 || !task->keeps_holes);
}
