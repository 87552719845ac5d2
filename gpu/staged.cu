// Any percentile of a small square, with or without invalid cells. A block first copies its cells
// to shared memory as keys.
#include "core/rank/finish.h"
#include "core/rank/network/phases.h"
#include "gpu/lanes.cuh"

#if KEY_BITS == 64
#define STAGED_LIMIT 9
#elif KEY_BITS < 32 && defined(BEFORE_SM_90)
#define STAGED_LIMIT 13
#else
#define STAGED_LIMIT 15
#endif

constexpr int CANDIDATE_STEP = NETWORK_THREADS;
constexpr int BLOCK_WIDTH = BLOCK_TILES_ACROSS * TILE_SIDE;
constexpr int LANE_HEIGHT =
    BLOCK_TILES_DOWN * TILE_SIDE; // From one half of a register to the other.
constexpr int PHASED_ROW = TILE_SIDE * STAGED_PHASE;

struct Context {
    const RankTask *task;
    Offload offload;
    const Context *for_core;
    int reach; // From a window's corner to its centre.
    Aim aim;
    bool has_holes;
    bool plain; // Results need nothing but their type back.
    Lanes *candidates;
    const Lanes *keys, *holes; // At the thread's tile.
    int left, top;
};

LANE_CODE Lanes keys_at(const Context *context, int x, int dx, int y) {
    return context->keys[y * PHASED_ROW + phased_offset(x, dx, STAGED_PHASE)];
}

LANE_CODE Lanes holes_at(const Context *context, int x, int dx, int y) {
    return context->holes[y * PHASED_ROW + phased_offset(x, dx, STAGED_PHASE)];
}

LANE_CODE void deliver_ranks(const Context *context, int x, int y, Lanes low, Lanes high,
                             Lanes invalid_count) {
    const RankTask *task = context->task;
    Lanes centre_holes =
        context->has_holes ? holes_at(context, x, context->reach, y + context->reach) : 0;
    int column = context->left + x;
    FOR_UNROLLED (int lane = 0; lane < LANE_COUNT; lane++) {
        int row = context->top + y + lane * LANE_HEIGHT;
        if (column >= task->block.width || row >= task->block.height)
            return;
        if (context->plain)
            ((Key *)task->block.results)[result_index(task, column, row)] =
                pixel_of(task, (Key)(low >> 16 * lane));
        else
            finish_with_state(task, column, row, (Key)(low >> 16 * lane), (Key)(high >> 16 * lane),
                              task->value_count - (uint16_t)(invalid_count >> 16 * lane),
                              (uint8_t)(centre_holes >> 16 * lane));
    }
}

LANE_CODE const Context *core_context(const Context *context) {
    return context->for_core;
}

#include "core/rank/network/staged.h"

template <typename T> struct alignas(LESSER(TILE_SIDE * sizeof(T), 16)) Group {
    T at[TILE_SIDE];
};

// Copies cells x to x + 3 of row y, and of the row that the registers' other halves hold.
LANE_CODE void copy_group(const RankTask *task, int window, int x, int y, Lanes *keys,
                          Lanes *holes) {
    const RankBlock &block = task->block;
    Group<Lanes> key = {};
    Group<Lanes> hole = {};
    FOR_UNROLLED (int lane = 0; lane < LANE_COUNT; lane++) {
        // What lies past the block's end reaches no result, so any cell will do there.
        size_t at = LESSER(y + lane * LANE_HEIGHT, block.height + window - 2) * block.pitch +
                    LESSER(x, (int)block.pitch - TILE_SIDE);
        Group<Key> pixels = *(const Group<Key> *)((const Key *)block.pixels + at);
        Group<uint8_t> states = {};
        if (block.has_invalid)
            states = *(const Group<uint8_t> *)(block.state + at);
        FOR_UNROLLED (int i = 0; i < TILE_SIDE; i++) {
            key.at[i] |= (Lanes)key_of(task, pixels.at[i]) << 16 * lane;
            if (states.at[i] != CELL_VALID)
                hole.at[i] |= LANE_COUNT == 1 ? ~(Lanes)0 : (Lanes)0xffff << 16 * lane;
        }
    }
    FOR_UNROLLED (int i = 0; i < TILE_SIDE; i++) {
        keys[i * STAGED_PHASE] = key.at[i];
        if (block.has_invalid)
            holes[i * STAGED_PHASE] = hole.at[i];
    }
}

template <int WINDOW, void NETWORK_FUNCTION(const Context *)>
LANE_CODE void filter_block(const NetworkLaunch &launch) {
    extern __shared__ __align__(16) unsigned char shared[];
    Lanes *keys = (Lanes *)shared + STAGED_CANDIDATE_WORDS(WINDOW);
    Lanes *holes = keys + STAGED_PLANE_WORDS(WINDOW);
    int left = blockIdx.x * BLOCK_WIDTH;
    int top = GRID_ROW * LANE_HEIGHT * LANE_COUNT;

    constexpr int GROUPS = BLOCK_TILES_ACROSS + DIVIDE_UP(WINDOW - 1, TILE_SIDE);
    FOR_UNROLLED (int pass = 0; pass < DIVIDE_UP(GROUPS * STAGED_ROWS(WINDOW), NETWORK_THREADS);
                  pass++) {
        unsigned group = pass * NETWORK_THREADS + threadIdx.x;
        int place = group / GROUPS * PHASED_ROW + group % GROUPS;
        if (group < GROUPS * STAGED_ROWS(WINDOW))
            copy_group(&launch.task, WINDOW, left + group % GROUPS * TILE_SIDE,
                       top + group / GROUPS, keys + place, holes + place);
    }
    __syncthreads();

    int tile = threadIdx.x % BLOCK_TILES_ACROSS;
    int y = threadIdx.x / BLOCK_TILES_ACROSS * TILE_SIDE;
    Context context = {&launch.task,
                       {launch.minus_one, 6},
                       nullptr,
                       WINDOW / 2,
                       launch.aim,
                       launch.task.block.has_invalid,
                       !launch.task.block.has_invalid &&
                           position_among(&launch.task, WINDOW * WINDOW).remainder == 0,
                       (Lanes *)shared + threadIdx.x,
                       keys + y * PHASED_ROW + tile,
                       holes + y * PHASED_ROW + tile,
                       left + tile * TILE_SIDE,
                       top + y};
    // The first sort runs once, and a longer one would push the loops out of the instruction cache.
    Context for_core = context;
    for_core.offload.twelfths = 0;
    context.for_core = &for_core;
    reset_candidates(&context, WINDOW);
    NETWORK_FUNCTION(&context);
}

constexpr int register_budget(int window) {
    int narrow = window <= 5 ? 80 : window <= 11 ? 128 : 168;
    return KEY_BITS == 64 ? (window <= 5 ? 128 : 255) : narrow;
}

#define KERNEL_NAME(window) KEYED(percentile_##window##x##window)
#define DEFINE(window)                                                                             \
    static KERNEL(NETWORK_THREADS, register_budget(window))                                        \
        KERNEL_NAME(window)(const __grid_constant__ NetworkLaunch launch) {                        \
        filter_block<window, ranks_##window>(launch);                                              \
    }
EACH_WINDOW(STAGED_LIMIT, DEFINE)

#define DESCRIBE(window)                                                                           \
    {TEXT(KERNEL_NAME(window)), (const void *)KERNEL_NAME(window), NETWORK_THREADS,                \
     sizeof(Lanes) * (STAGED_CANDIDATE_WORDS(window) + 2 * STAGED_PLANE_WORDS(window))},
const GpuKernel KEYED(staged_kernels)[] = {EACH_WINDOW(STAGED_LIMIT, DESCRIBE){}};
