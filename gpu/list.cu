// A thread sorts all of a pixel's values in registers, then puts them in memory, where a rank that
// is known only at run time can index them.
#include "gpu/lanes.cuh"

#include "gpu/list.h"

struct Context {
    Offload offload;
};

#include "core/rank/network/list.h"

typedef void Sort(const Context *, const Lanes *, Lanes *);

// The other half of a register is the pixel LIST_THREADS further along the row.
template <typename T> LANE_CODE Lanes load_lanes(const T *cell) {
    return LANE_COUNT == 1 ? __ldg(cell) : __ldg(cell) + __ldg(cell + LIST_THREADS) * 0x10000U;
}

// Calls take(i, lanes) for a run of cells in a plane. Those past `count` repeat an earlier cell, so
// that all loads can be issued at once.
template <int LENGTH, bool DEEP, typename T, typename Take>
LANE_CODE void load_run(const ListLaunch &launch, const T *plane, int count, Take take) {
    FOR_UNROLLED (int i = 0; i < LENGTH; i++) {
        plane += DEEP && i > 0 && i < count ? launch.task.block.layer_stride : 0;
        take(i, load_lanes(plane + (DEEP ? 0 : launch.cells.offsets[i])));
    }
}

LANE_CODE Key sorted_key(const Lanes *list, uint32_t rank, int lane) {
    return (Key)(list[rank * LIST_THREADS] >> 16 * lane);
}

LANE_CODE Key find_mode(const RankTask *task, const Lanes *list, int lane, size_t corner,
                        uint32_t count) {
    const RankBlock &block = task->block;
    size_t at = corner + task->centre;
    Key centre = mode_key(task, key_of(task, ((const Key *)block.pixels)[at]));
    bool has_centre = !task->filter.layers && (!block.has_invalid || block.state[at] == CELL_VALID);
    MODE_SEARCH(Lanes) search = {centre, has_centre, count};
    for (uint32_t rank = 0; rank < count; rank++) {
        Lanes key = mode_key(task, sorted_key(list, rank, lane));
        MODE_STEP(Lanes, -(Lanes), search, key, rank);
    }
    return search.mode;
}

LANE_CODE void write_layers(const RankTask *task, const Lanes *list, int lane, int x, int y,
                            uint32_t count) {
    const RankBlock &block = task->block;
    Key invalid = invalid_result(task, ((const Key *)block.pixels)[y * block.pitch + x]);
    size_t at = y * block.result_pitch + x;
    if (block.counts)
        block.counts[at] = count;
    for (uint32_t layer = 0; layer < task->value_count; layer++, at += block.result_layer_stride) {
        bool valid = sorted_layer_is_valid(task, layer, count);
        ((Key *)block.results)[at] =
            valid ? pixel_of(task, sorted_key(list, layer, lane)) : invalid;
        if (block.result_valid)
            block.result_valid[at] = valid ? 255 : 0;
    }
}

LANE_CODE void finish_list(const RankTask *task, const Lanes *list, int lane, int x, int y,
                           uint32_t count) {
    if (task->filter.statistic == STAT_SORT) {
        write_layers(task, list, lane, x, y, count);
        return;
    }
    Key low, high;
    if (task->filter.statistic == STAT_MODE) {
        low = high = find_mode(task, list, lane, y * task->block.pitch + x, count);
    } else {
        uint32_t rank = position_among(task, GREATER(count, 1)).lower;
        low = sorted_key(list, rank, lane);
        high = sorted_key(list, rank + 1, lane);
    }
    finish_pixel(task, x, y, low, high, count);
}

template <int LENGTH, Sort SORT, bool DEEP>
LANE_CODE void filter_pixels(const ListLaunch &launch, int y, Lanes *list) {
    const RankTask *task = &launch.task;
    int x = blockIdx.x * LIST_THREADS * LANE_COUNT + threadIdx.x;
    if (x >= task->block.width || y >= task->block.height)
        return;
    int total = task->value_count;
    Context context = {{launch.minus_one, 8}};
    Lanes invalid_count = 0;
    FOR_ROLLED (int first = 0; first < (DEEP ? total : 1); first += LENGTH) {
        size_t base = y * task->block.pitch + x + first * task->block.layer_stride;
        Lanes keys[LENGTH], sorted[LENGTH];
        int count = total - first;
        // A bit for each cell, in each half: few registers are then in use while the keys load.
        uint32_t holes[DIVIDE_UP(LENGTH, 16)] = {};
        if (task->block.has_invalid)
            load_run<LENGTH, DEEP>(
                launch, task->block.state + base, count, [&](int i, uint32_t states) {
                    holes[i / 16] += (i < count ? __vminu2(states, 0x10001) : 0) << i % 16;
                });
        for (uint32_t bits : holes)
            invalid_count += __popc(bits & 0xffff) + (__popc(bits >> 16) << 16);
        load_run<LENGTH, DEEP>(
            launch, (const Key *)task->block.pixels + base, count, [&](int i, Lanes pixels) {
                Lanes key =
                    LANE_COUNT == 1 ? key_of(task, pixels) : pixels ^ lanes_all(task->sign_bias);
                keys[i] =
                    i < count ? key | lanes_below(0, holes[i / 16] >> i % 16 & 0x10001) : ~(Lanes)0;
            });
        SORT(&context, keys, sorted);
        FOR_UNROLLED (int i = 0; i < LENGTH; i++)
            list[(first + i) * LIST_THREADS] = sorted[i];
    }
    if (DEEP)
        merge_runs(&context, list, LIST_THREADS, total);
    FOR_UNROLLED (int lane = 0; lane < LANE_COUNT; lane++)
        if (x + lane * LIST_THREADS < task->block.width)
            finish_list(task, list, lane, x + lane * LIST_THREADS, y,
                        total - (uint16_t)(invalid_count >> 16 * lane));
}

constexpr int register_budget(int length) {
    int narrow = length <= 9 ? 48 : length <= 16 ? 64 : length <= 32 ? 96 : 168;
    return KEY_BITS == 64 ? LESSER(2 * narrow, 255) : narrow;
}

#define DEFINE(length)                                                                             \
    static KERNEL(LIST_THREADS, register_budget(length))                                           \
        KEYED(list_of_##length)(const __grid_constant__ ListLaunch launch) {                       \
        extern __shared__ __align__(16) unsigned char shared[];                                    \
        filter_pixels<length, sort_##length, false>(launch, GRID_ROW,                              \
                                                    (Lanes *)shared + threadIdx.x);                \
    }
EACH_SORT(DEFINE)

static KERNEL(LIST_THREADS, KEY_BITS == 64 ? 255 : 200)
    KEYED(deep_list)(const __grid_constant__ ListLaunch launch) {
    size_t block = (size_t)blockIdx.y * gridDim.x + blockIdx.x;
    Lanes *lists = (Lanes *)launch.scratch + block * DEEP_LIST_WORDS(launch.task.value_count);
    for (int y = blockIdx.y; y < launch.task.block.height; y += gridDim.y)
        filter_pixels<LONGEST_SORT, sort_64, true>(launch, y, lists + threadIdx.x);
}

#define DESCRIBE(name, length)                                                                     \
    {TEXT(KEYED(name)), (const void *)KEYED(name), LIST_THREADS,                                   \
     (length) * LIST_THREADS * sizeof(Lanes)},
#define DESCRIBE_SHORT(length) DESCRIBE(list_of_##length, (length) + 1)
const GpuKernel KEYED(list_kernels)[] = {EACH_SORT(DESCRIBE_SHORT) DESCRIBE(deep_list, 0)};
