#include "core/rank/finish.h"
#include "core/rank/simd/kernels.h"

PORTABLE void interpolate_as(const RankTask *task, int length, const Key *low, const Key *high,
                             const uint32_t *counts, Key *restrict results, bool is_float,
                             bool halves_only) {
    if (!counts) {
        uint32_t remainder = position_among(task, task->value_count).remainder;
        FOR_VECTORIZED_BELOW_64_BITS (int i = 0; i < length; i++)
            results[i] = interpolate(task, low[i], high[i], remainder, is_float, halves_only);
    } else {
        FOR_VECTORIZED_BELOW_64_BITS (int i = 0; i < length; i++)
            results[i] =
                interpolate(task, low[i], high[i], remainder_among(task, counts[i], halves_only),
                            is_float, halves_only);
    }
}

static void interpolate_row(const RankTask *shared, int length, const Key *low, const Key *high,
                            const uint32_t *counts, Key *restrict results) {
    const RankTask task = *shared; // A copy, which the stores cannot alias.
    bool is_float = KEY_BITS >= 32 && pixel_is_float(task.filter.type);
    if (!counts && position_among(&task, task.value_count).remainder == 0) {
        FOR_VECTORIZED (int i = 0; i < length; i++)
            results[i] = pixel_of(&task, low[i]);
    } else if (is_float && task.halves_only) {
        interpolate_as(&task, length, low, high, counts, results, true, true);
    } else if (is_float) {
        interpolate_as(&task, length, low, high, counts, results, true, false);
    } else if (task.halves_only) {
        interpolate_as(&task, length, low, high, counts, results, false, true);
    } else {
        interpolate_as(&task, length, low, high, counts, results, false, false);
    }
}

static void mark_invalid(const RankTask *shared, size_t centre, size_t at, int length,
                         const uint32_t *counts) {
    const RankTask task = *shared;
    const uint8_t *states = task.block.state + centre;
    const Key *pixels = (const Key *)task.block.pixels + centre;
    Key *restrict results = (Key *)task.block.results + at;
    FOR_VECTORIZED (int i = 0; i < length; i++) {
        Key invalid = invalid_result(&task, pixels[i]);
        Key result = results[i];
        results[i] = result_is_valid(&task, counts[i], states[i]) ? result : invalid;
    }
    if (task.block.result_valid) {
        uint8_t *restrict valid = task.block.result_valid + at;
        FOR_VECTORIZED (int i = 0; i < length; i++)
            valid[i] = result_is_valid(&task, counts[i], states[i]) ? 255 : 0;
    }
    if (task.block.counts)
        memcpy(task.block.counts + at, counts, (size_t)length * sizeof *counts);
}

void VARIANT(finish_row)(const RankTask *task, int x, int y, int length, const Key *low,
                         const Key *high, const uint32_t *counts) {
    const RankBlock *block = &task->block;
    size_t at = result_index(task, x, y);
    size_t centre = centre_index(task, x, y);
    interpolate_row(task, length, low, high, counts, (Key *)block->results + at);
    if (!block->has_invalid)
        return;
    if (counts) {
        mark_invalid(task, centre, at, length, counts);
        return;
    }
    // Whole windows in a block that has holes elsewhere.
    enum { RUN = 256 };
    uint32_t whole[RUN];
    for (int i = 0; i < LESSER(RUN, length); i++)
        whole[i] = task->value_count;
    for (int done = 0; done < length; done += RUN)
        mark_invalid(task, centre + (size_t)done, at + (size_t)done, LESSER(RUN, length - done),
                     whole);
}
