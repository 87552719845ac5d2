// From the one or two keys that a kernel selected to the pixel that is written.
//
// Branches here depend only on the task, so that the CPU's loops vectorise and warps stay together.
#pragma once
#include "core/rank/keys.h"

#include <math.h>
#include <string.h>

// Keys have their values' parity, so rounding a key to even rounds the value to even.
PORTABLE Key integer_halfway(Key low, Key high) {
    Key down = (Key)((low & high) + ((low ^ high) >> 1));
    return (Key)(down + ((low ^ high) & down & 1));
}

// An estimate in floating point, then corrected exactly: this needs no division below 64 bits.
PORTABLE Key integer_between(const RankTask *task, Key low, Key high, uint32_t remainder) {
    uint32_t denominator = task->filter.denominator;
    Key span = (Key)(high - low);
#if KEY_BITS == 64
    low += span / denominator * remainder;
    span %= denominator;
#endif
#if KEY_BITS < 32
    uint32_t step = (uint32_t)(int32_t)((float)span * (float)(int32_t)remainder *
                                        (float)task->denominator_inverse);
#else
    uint32_t step =
        (uint32_t)((double)(uint32_t)span * (double)(int32_t)remainder * task->denominator_inverse);
#endif
    // Below 0 or above 1 by a hair at most, in units of 1 / denominator.
    int32_t left = (int32_t)((uint32_t)span * remainder - step * denominator);
    Key down = (Key)(low + step);
    return (Key)(down + (2 * left + (int32_t)(down & 1) > (int32_t)denominator));
}

#if KEY_BITS >= 32
#if KEY_BITS == 32
typedef float Real;
#else
typedef double Real;
#endif

PORTABLE Real real_of(Key bits) {
    Real value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

PORTABLE Key bits_of(Real value) {
    Key bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// Correctly rounded: halving first would lose the last bit of a subnormal, adding first overflow.
PORTABLE Real real_halfway(Real low, Real high) {
    Real sum = low + high;
    return sum - sum == 0 ? sum * (Real)0.5 : low * (Real)0.5 + high * (Real)0.5;
}

PORTABLE Real real_between(const RankTask *task, Real low, Real high, uint32_t remainder) {
    double share = (double)(int32_t)remainder * task->denominator_inverse;
    double span = (double)high - (double)low;
    double near = low + span * share;
    double far = low * (1 - share) + high * share; // Where the span is infinite.
    Real value = (Real)(fabs(span) < INFINITY ? near : far);
    Real halfway = real_halfway(low, high);
    return 2 * remainder == task->filter.denominator ? halfway : value;
}
#endif

// The pixel that lies remainder / denominator of the way from key `low` to key `high`. `is_float`
// and `halves_only` repeat the task's, so that a caller can make them constants.
PORTABLE Key interpolate(const RankTask *task, Key low, Key high, uint32_t remainder,
                         [[maybe_unused]] bool is_float, bool halves_only) {
    Key lower = pixel_of(task, low);
    Key nodata = (Key)task->filter.nodata;
    bool between = (remainder != 0) & (low != high);
#if KEY_BITS >= 32
    if (is_float) {
        Real from = real_of(lower);
        Real to = real_of(pixel_of(task, high));
        Real value = halves_only ? real_halfway(from, to) : real_between(task, from, to, remainder);
        bool usable = (value == value) & !(task->filter.has_nodata & (value == real_of(nodata)));
        return (between & usable) ? bits_of(value) : lower;
    }
#endif
    Key value =
        halves_only ? integer_halfway(low, high) : integer_between(task, low, high, remainder);
    value ^= (Key)task->sign_bias;
    bool usable = !(task->filter.has_nodata & (value == nodata));
    return (between & usable) ? value : lower;
}

PORTABLE bool result_is_valid(const RankTask *task, uint32_t count, uint8_t centre_state) {
    return (count >= task->filter.min_valid) & !(task->keeps_holes & (centre_state != CELL_VALID));
}

PORTABLE Key invalid_result(const RankTask *task, Key centre_pixel) {
    return task->filter.has_fill ? (Key)task->filter.fill : centre_pixel;
}

PORTABLE uint32_t remainder_among(const RankTask *task, uint32_t count, bool halves_only) {
    return halves_only ? ~count & task->even_remainder : position_among(task, count).remainder;
}

// Writes result (x, y) from its window's `count` valid values, of which `low` is the key at
// position_among(count) and `high` the next. `high` matters only where that has a remainder, and
// neither where count is 0.
PORTABLE void finish_with_state(const RankTask *task, int x, int y, Key low, Key high,
                                uint32_t count, uint8_t centre_state) {
    const RankBlock *block = &task->block;
    Key value = interpolate(task, low, high, remainder_among(task, count, task->halves_only),
                            pixel_is_float(task->filter.type), task->halves_only);
    size_t at = result_index(task, x, y);
    if (block->has_invalid) {
        bool valid = result_is_valid(task, count, centre_state);
        if (task->filter.has_fill)
            value = valid ? value : (Key)task->filter.fill;
        else if (!valid)
            value = ((const Key *)block->pixels)[centre_index(task, x, y)];
        if (block->result_valid)
            block->result_valid[at] = valid ? 255 : 0;
        if (block->counts)
            block->counts[at] = count;
    }
    ((Key *)block->results)[at] = value;
}

PORTABLE void finish_pixel(const RankTask *task, int x, int y, Key low, Key high, uint32_t count) {
    const RankBlock *block = &task->block;
    finish_with_state(task, x, y, low, high, count,
                      block->has_invalid ? block->state[centre_index(task, x, y)]
                                         : (uint8_t)CELL_VALID);
}
