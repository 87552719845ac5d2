#include "core/rank/network/aim.h"

Aim aim_of(const RankTask *task) {
    // The percentile is replaced by the fraction with the smallest terms that gives the same ranks
    // for every count that this window can have, so that the balance fits in an 8-bit lane.
    bool rounds_up = task->filter.method == METHOD_HIGHER;
    uint32_t last = task->value_count - 1;
    Aim aim = {.step = position_among(task, 2).lower, .period = 1};
    for (uint32_t span = 2; span <= last; span++) {
        uint32_t rank = position_among(task, span + 1).lower;
        if (rounds_up ? rank * aim.period < aim.step * span : rank * aim.period > aim.step * span)
            aim = (Aim){.step = rank, .period = span};
    }
    aim.rank = (int)position_among(task, task->value_count).lower;
    aim.start = (last * aim.step + (rounds_up ? aim.period - 1 : 0)) % aim.period;
    return aim;
}
