// A filter and a block, with the constants derived from them: all that a kernel is given.
#pragma once
#include "core/rank/block.h"

BEGIN_C

// A kernel fills block.results. Only if block.has_invalid does it also fill result_valid and
// counts, and obey min_valid. It leaves despiking and HOLES_SPREAD to rank_apply.
typedef struct {
    RankFilter filter;
    RankBlock block;
    uint32_t value_count;              // In a window or stack with nothing invalid.
    uint64_t sign_bias, negative_flip; // See keys.h.
    double fraction;                   // numerator / denominator.
    double denominator_inverse;
    uint32_t rounds_up, linear_mask; // The method as arithmetic, which gcc vectorises.
    size_t centre;                   // From a window's top left cell to its centre, in pixels.
    bool keeps_holes;                // An invalid centre makes the result invalid.
    bool halves_only;                // Any interpolation is halfway, as for the median.
    uint32_t even_remainder;         // Then, what an even count leaves.
} RankTask;

RankTask rank_task(const RankFilter *filter, const RankBlock *block);
uint32_t greatest_common_divisor(uint32_t a, uint32_t b);

END_C

PORTABLE size_t result_index(const RankTask *task, int x, int y) {
    return (size_t)y * task->block.result_pitch + (size_t)x;
}

PORTABLE size_t centre_index(const RankTask *task, int x, int y) {
    return (size_t)y * task->block.pitch + (size_t)x + task->centre;
}

// Where a percentile lies among sorted values: remainder / denominator of the way from rank `lower`
// to the next. The method is already applied, so only METHOD_LINEAR leaves a remainder.
typedef struct {
    uint32_t lower, remainder;
} Position;

// `count` is at least 1.
PORTABLE Position position_among(const RankTask *task, uint32_t count) {
    uint32_t last = count - 1;
    Position position;
    // Exact: the nudge is more than the product's rounding, and less than 1 / denominator.
    position.lower = (uint32_t)(int32_t)((int32_t)last * task->fraction + 2e-9);
    uint32_t remainder = last * task->filter.numerator - position.lower * task->filter.denominator;
    position.lower += LESSER(remainder, task->rounds_up);
    position.remainder = remainder & task->linear_mask;
    return position;
}
