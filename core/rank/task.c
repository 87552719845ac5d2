#include "core/rank/task.h"

uint32_t greatest_common_divisor(uint32_t a, uint32_t b) {
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

RankTask rank_task(const RankFilter *filter, const RankBlock *block) {
    RankTask task = {.filter = *filter, .block = *block, .value_count = rank_value_count(filter)};
    uint64_t sign = (uint64_t)1 << (8 * pixel_bytes(filter->type) - 1);
    bool is_float = pixel_is_float(filter->type);
    task.sign_bias = is_float || pixel_is_signed_integer(filter->type) ? sign : 0;
    task.negative_flip = is_float ? sign - 1 : 0;

    uint32_t numerator = 0;
    uint32_t denominator = 1;
    if (filter->statistic == STAT_PERCENTILE) {
        uint32_t divisor = greatest_common_divisor(filter->numerator, filter->denominator);
        numerator = filter->numerator / divisor; // NOLINT(*DivideZero): no denominator is 0.
        denominator = filter->denominator / divisor;
    }
    task.filter.numerator = numerator;
    task.filter.denominator = denominator;
    task.fraction = (double)numerator / denominator;
    task.denominator_inverse = 1.0 / denominator;
    task.rounds_up = filter->method == METHOD_HIGHER;
    task.linear_mask = filter->method == METHOD_LINEAR ? UINT32_MAX : 0;
    task.halves_only = denominator <= 2 || filter->method != METHOD_LINEAR;
    task.even_remainder = position_among(&task, 2).remainder;

    task.centre =
        (size_t)(filter->window.height / 2) * block->pitch + (size_t)(filter->window.width / 2);
    task.keeps_holes = !filter->layers && filter->holes != HOLES_FILL;
    return task;
}
