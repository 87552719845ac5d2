// Sorts all of each pixel's values, for a vector of pixels along a row at a time.
#include "core/rank/simd/lanes.h"

#include "core/rank/network/cells.h"
#include "core/rank/simd/kernels.h"

typedef void Context;
#include "core/rank/network/list.h"

enum { RUN = 256 }; // Pixels that are finished together.

typedef uint32_t Counts __attribute__((vector_size(4 * LANE_COUNT), aligned(4)));

typedef struct {
    int length;
    void (*sort)(const Context *context, const Lanes *cells, Lanes *out);
} Sorter;

typedef struct {
    RankTask task;
    Cells cells;
    Lanes *sorted;
    uint32_t full_list_rank; // The percentile's lower rank where every value is valid.
} Lister;

static const Sorter *sorter_for(int count) {
#define ENTRY(length) {length, sort_##length},
    static const Sorter SORTERS[] = {EACH_SORT(ENTRY)};
    const Sorter *sorter = SORTERS;
    while (sorter->length < count)
        sorter++;
    return sorter;
}

PORTABLE Lanes load_keys(const RankTask *task, size_t at) {
    const Key *pixels = (const Key *)task->block.pixels + at;
    __builtin_prefetch(pixels + 4 * LANE_COUNT); // More layers than the processor follows.
    return lanes_load_keys(task, pixels);
}

PORTABLE Lanes load_holes(const RankTask *task, size_t at) {
    return lanes_load_holes(task->block.state + at);
}

static void sort_values(const Lister *lister, size_t corner, uint32_t *restrict counts) {
    const RankTask *task = &lister->task;
    int total = (int)task->value_count;
    FOR_ROLLED (int i = 0; i < LANE_COUNT; i++) {
        counts[i] = task->value_count;
    }
    for (int first = 0; first < total; first += LONGEST_SORT) {
        int count = LESSER(total - first, LONGEST_SORT);
        size_t base = corner + (size_t)first * task->block.layer_stride;
        Lanes keys[LONGEST_SORT];
        if (!task->block.has_invalid) {
            for (int i = 0; i < count; i++)
                keys[i] = load_keys(task, base + lister->cells.offsets[i]);
        } else {
            Lanes invalid_count = lanes_all(0);
#pragma GCC unroll 4
            for (int i = 0; i < count; i++) {
                Lanes holes = load_holes(task, base + lister->cells.offsets[i]);
                keys[i] = load_keys(task, base + lister->cells.offsets[i]) | holes;
                invalid_count = lanes_count(invalid_count, holes);
            }
#pragma GCC unroll 1
            FOR_VECTORIZED_BELOW_64_BITS (int i = 0; i < LANE_COUNT; i++) {
                counts[i] -= (uint32_t)((const Key *)&invalid_count)[i];
            }
        }
        const Sorter *sorter = sorter_for(count);
        for (int i = count; i < sorter->length; i++)
            keys[i] = ~lanes_all(0);
        sorter->sort(NULL, keys, lister->sorted + first);
    }
    if (total <= LONGEST_SORT)
        return;
    for (int i = total; i < ROUND_UP(total, LONGEST_SORT); i++)
        lister->sorted[i] = ~lanes_all(0);
    merge_runs(NULL, lister->sorted, 1, total);
}

static void pick_percentile(const Lister *lister, const uint32_t *counts, Key *restrict low,
                            Key *restrict high) {
    const RankTask *task = &lister->task;
    const Key *sorted = (const Key *)lister->sorted;
    uint32_t last = lister->full_list_rank;
    memcpy(low, lister->sorted + last, sizeof(Lanes));
    memcpy(high, lister->sorted + last + 1, sizeof(Lanes));
    if (!task->block.has_invalid)
        return;
    // Each lane's rank is some steps below a whole list's.
    uint32_t steps[LANE_COUNT];
    uint32_t min_rank = last; // GCC 16 does not vectorise the equivalent maximum of `steps`.
#pragma GCC unroll 1
    FOR_VECTORIZED_BELOW_64_BITS (int i = 0; i < LANE_COUNT; i++) {
        uint32_t rank = position_among(task, GREATER(counts[i], 1)).lower;
        steps[i] = last - rank;
        min_rank = LESSER(min_rank, rank);
    }
    uint32_t most = last - min_rank;
    if (most > LONGEST_SORT / 2) {
        for (int i = 0; i < LANE_COUNT; i++) {
            low[i] = sorted[(last - steps[i]) * LANE_COUNT + i];
            high[i] = sorted[(last - steps[i] + 1) * LANE_COUNT + i];
        }
        return;
    }
    Lanes wanted = __builtin_convertvector(*(const Counts *)steps, Lanes);
    Lanes pair[2] = {lister->sorted[last], lister->sorted[last + 1]};
    for (uint32_t step = 1; step <= most; step++) {
        Lanes here = (Lanes)(wanted == (Key)step);
        for (int i = 0; i < 2; i++)
            pair[i] ^= (pair[i] ^ lister->sorted[last - step + i]) & here;
    }
    memcpy(low, pair, sizeof(Lanes));
    memcpy(high, pair + 1, sizeof(Lanes));
}

// The search's lanes must count to twice the list's length, which 8 bits may not.
#define DEFINE_FIND_MODE(name, Type)                                                               \
    PORTABLE Lanes name(const Lister *lister, Lanes centres, Lanes bonuses,                        \
                        const uint32_t *counts) {                                                  \
        MODE_SEARCH(Type)                                                                          \
        search = {.centre = __builtin_convertvector(centres, Type),                                \
                  .bonus = __builtin_convertvector(bonuses, Type),                                 \
                  .count = __builtin_convertvector(*(const Counts *)counts, Type)};                \
        Type rank = {};                                                                            \
        for (uint32_t i = 0; i < lister->task.value_count; i++, rank += 1) {                       \
            Type key = __builtin_convertvector(mode_keys(&lister->task, lister->sorted[i]), Type); \
            MODE_STEP(Type, (Type), search, key, rank);                                            \
        }                                                                                          \
        return __builtin_convertvector(search.mode, Lanes);                                        \
    }

PORTABLE Lanes mode_keys(const RankTask *task, Lanes keys) {
    return keys - (Lanes)IS_MINUS_ZERO(task, keys);
}

DEFINE_FIND_MODE(find_mode, Lanes)
DEFINE_FIND_MODE(find_mode_widely, Counts)

static void pick_mode(const Lister *lister, size_t corner, const uint32_t *counts,
                      Key *restrict modes) {
    const RankTask *task = &lister->task;
    Lanes centres = mode_keys(task, load_keys(task, corner + task->centre));
    Lanes bonuses = lanes_all(!task->filter.layers);
    if (task->block.has_invalid)
        bonuses &= ~load_holes(task, corner + task->centre);
    Lanes found = KEY_BITS == 8 && task->value_count > INT8_MAX
                      ? find_mode_widely(lister, centres, bonuses, counts)
                      : find_mode(lister, centres, bonuses, counts);
    memcpy(modes, &found, sizeof found);
}

static void write_layers(const Lister *lister, int x, int y, const uint32_t *counts) {
    const RankTask task = lister->task;
    const RankBlock *block = &task.block;
    int length = LESSER(LANE_COUNT, block->width - x);
    const Key *centres = (const Key *)block->pixels + (size_t)y * block->pitch + x;
    size_t at = (size_t)y * block->result_pitch + (size_t)x;
    if (block->counts)
        memcpy(block->counts + at, counts, (size_t)length * sizeof *counts);
    for (uint32_t layer = 0; layer < task.value_count; layer++, at += block->result_layer_stride) {
        const Key *keys = (const Key *)(lister->sorted + layer);
        Key *restrict results = (Key *)block->results + at;
        FOR_VECTORIZED_BELOW_64_BITS (int i = 0; i < length; i++) {
            Key value = pixel_of(&task, keys[i]);
            Key invalid = invalid_result(&task, centres[i]);
            results[i] = sorted_layer_is_valid(&task, layer, counts[i]) ? value : invalid;
        }
        for (int i = 0; block->result_valid && i < length; i++)
            block->result_valid[at + i] = sorted_layer_is_valid(&task, layer, counts[i]) ? 255 : 0;
    }
}

static void filter_run(const Lister *lister, int x, int y) {
    const RankTask *task = &lister->task;
    int length = LESSER(RUN, task->block.width - x);
    alignas(64) Key low[RUN];
    alignas(64) Key high[RUN];
    alignas(64) uint32_t counts[RUN];
    Statistic statistic = task->filter.statistic;
    for (int i = 0; i < length; i += LANE_COUNT) {
        size_t corner = (size_t)y * task->block.pitch + (size_t)(x + i);
        sort_values(lister, corner, counts + i);
        if (statistic == STAT_PERCENTILE)
            pick_percentile(lister, counts + i, low + i, high + i);
        else if (statistic == STAT_MODE)
            pick_mode(lister, corner, counts + i, low + i);
        else
            write_layers(lister, x + i, y, counts + i);
    }
    if (statistic != STAT_SORT)
        VARIANT(finish_row)
    (task, x, y, length, low, statistic == STAT_MODE ? low : high,
     task->block.has_invalid ? counts : NULL);
}

bool VARIANT(run_list)(const RankTask *task, Buffer *scratch, Error *error) {
    if (!buffer_reserve(scratch, (task->value_count + LONGEST_SORT) * sizeof(Lanes), error))
        return false;
    Lister lister = {*task, cells_of(task), scratch->data,
                     position_among(task, task->value_count).lower};
    for (int y = 0; y < task->block.height; y++)
        for (int x = 0; x < task->block.width; x += RUN)
            filter_run(&lister, x, y);
    return true;
}
