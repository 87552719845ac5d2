// A block of threads ranks a tile: a radix sort on as many bits as the range of its valid keys has.
// It moves cell numbers only. Cell (x, y) has the number y * width + x.
#pragma once
#include "core/rank/keys.h"
#include "gpu/selector.h"

constexpr unsigned WHOLE_WARP = ~0u;
constexpr int BUCKETS = 1 << SELECTOR_DIGIT_BITS;

#define DESCRIBE(name, shared_bytes)                                                               \
    {TEXT(name), (const void *)name, SELECTOR_THREADS, shared_bytes}

struct Counters {
    uint32_t buckets[SELECTOR_WARPS][BUCKETS];
    uint64_t by_warp[2][SELECTOR_WARPS];
};
static_assert(sizeof(Counters) == SELECTOR_COUNTER_BYTES);

template <class Rank> struct Tile {
    static constexpr Rank NONE = (Rank)~0u;
    int left, top;   // Its first result.
    uint32_t valid;  // How many cells are. The others are left out of the order.
    Rank *order;     // The cell of each rank.
    Rank *ranks;     // The rank of each cell, or NONE. The spare array during the sort.
    uint8_t *digits; // By cell, for the pass in progress.
};

template <class Rank>
static __device__ __forceinline__ Tile<Rank> tile_in(const SelectorLaunch &launch, int index,
                                                     Rank *memory) {
    uint32_t length = selector_array_length(&launch.size);
    return {index % launch.tiles_across * launch.size.columns,
            index / launch.tiles_across * launch.size.rows,
            0,
            memory,
            memory + length,
            (uint8_t *)(memory + 2 * length)};
}

struct Point {
    int x, y;
};

static __device__ __forceinline__ int lane_index() {
    return threadIdx.x % 32;
}

static __device__ __forceinline__ int warp_index() {
    return threadIdx.x / 32;
}

static __device__ __forceinline__ uint32_t warp_sum(uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(WHOLE_WARP, value);
#else
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_xor_sync(WHOLE_WARP, value, distance);
    return value;
#endif
}

static __device__ __forceinline__ Point point_of(const SelectorLaunch &launch, uint32_t cell) {
    int y = __umulhi(cell, launch.width_inverse);
    return {(int)cell - y * launch.size.width, y};
}

// Where a tile overhangs the block, it repeats the last column and row.
template <class Rank>
static __device__ __forceinline__ size_t pixel_index(const SelectorLaunch &launch,
                                                     const Tile<Rank> &tile, Point point) {
    const RankTask &task = launch.task;
    uint32_t x = min(tile.left + point.x, task.block.width + task.filter.window.width - 2);
    uint32_t y = min(tile.top + point.y, task.block.height + task.filter.window.height - 2);
    return (size_t)y * (uint32_t)task.block.pitch + x;
}

static __device__ __forceinline__ Key key_at(const RankTask &task, size_t index) {
    return key_of(&task, __ldg((const Key *)task.block.pixels + index));
}

struct KeyRange {
    Key least, greatest;

    __device__ void include(Key low, Key high) {
        least = LESSER(least, low);
        greatest = GREATER(greatest, high);
    }

    __device__ void merge_across_warp() {
        for (int distance = 16; distance; distance /= 2)
            include(__shfl_xor_sync(WHOLE_WARP, least, distance),
                    __shfl_xor_sync(WHOLE_WARP, greatest, distance));
    }
};

// Fills the order with the cells scrambled, and NONE in place of the invalid ones.
template <class Rank>
static __device__ __forceinline__ KeyRange start_order(const SelectorLaunch &launch,
                                                       const Tile<Rank> &tile, Counters &counters) {
    const RankBlock &block = launch.task.block;
    uint32_t cells = launch.size.cells;
    uint32_t place = threadIdx.x * launch.scramble % cells;
    uint32_t stride = SELECTOR_THREADS * launch.scramble % cells;
    KeyRange range = {LARGEST_KEY, 0};
#pragma unroll 4
    for (uint32_t cell = threadIdx.x; cell < cells; cell += SELECTOR_THREADS) {
        size_t index = pixel_index(launch, tile, point_of(launch, cell));
        Key key = key_at(launch.task, index);
        bool valid = !block.has_invalid || __ldg(block.state + index) == CELL_VALID;
        if (valid)
            range.include(key, key);
        tile.order[place] = valid ? cell : tile.NONE;
        place = min(place + stride, place + stride - cells);
    }
    range.merge_across_warp();
    if (lane_index() == 0) {
        counters.by_warp[0][warp_index()] = range.least;
        counters.by_warp[1][warp_index()] = range.greatest;
    }
    __syncthreads();
    int other = lane_index() % SELECTOR_WARPS;
    range.include((Key)counters.by_warp[0][other], (Key)counters.by_warp[1][other]);
    range.merge_across_warp();
    return range;
}

template <class Rank>
static __device__ __forceinline__ void take_digits(const SelectorLaunch &launch,
                                                   const Tile<Rank> &tile, Key least, int shift) {
#pragma unroll 4
    for (uint32_t cell = threadIdx.x; cell < launch.size.cells; cell += SELECTOR_THREADS) {
        Key key = key_at(launch.task, pixel_index(launch, tile, point_of(launch, cell)));
        tile.digits[cell] = (uint8_t)((Key)(key - least) >> shift);
    }
}

// Turns each warp's count of each digit into the first place for them. Returns the total.
static __device__ __forceinline__ uint32_t place_buckets(Counters &counters) {
    int digit = threadIdx.x;
    uint32_t count = 0;
    if (digit < BUCKETS)
        for (int warp = 0; warp < SELECTOR_WARPS; warp++)
            count += counters.buckets[warp][digit];
    uint32_t through = count;
    for (int distance = 1; distance < 32; distance *= 2) {
        uint32_t earlier = __shfl_up_sync(WHOLE_WARP, through, distance);
        through += lane_index() >= distance ? earlier : 0;
    }
    if (lane_index() == 31)
        counters.by_warp[0][warp_index()] = through;
    __syncthreads();
    uint32_t share = lane_index() < SELECTOR_WARPS ? counters.by_warp[0][lane_index()] : 0;
    uint32_t place = warp_sum(lane_index() < warp_index() ? share : 0) + through - count;
    if (digit < BUCKETS) {
        for (int warp = 0; warp < SELECTOR_WARPS; warp++) {
            uint32_t own = counters.buckets[warp][digit];
            counters.buckets[warp][digit] = place;
            place += own;
        }
    }
    return warp_sum(share);
}

// The lanes that are present and hold this lane's digit. match.any slows with each distinct value.
static __device__ __forceinline__ unsigned peers_of(uint32_t digit, bool present) {
    unsigned peers = __ballot_sync(WHOLE_WARP, present);
    FOR_UNROLLED (int bit = 0; bit < SELECTOR_DIGIT_BITS; bit++) {
        bool set = digit & (1 << bit);
        unsigned votes = __ballot_sync(WHOLE_WARP, set);
        peers &= set ? votes : ~votes;
    }
    return peers;
}

// Sorts the first tile.valid entries of the order by digit, stably, and drops any that are NONE.
template <class Rank>
static __device__ __forceinline__ void sort_pass(Tile<Rank> &tile, Counters &counters) {
    uint32_t share = DIVIDE_UP(tile.valid, SELECTOR_THREADS) * 32;
    uint32_t first = warp_index() * share;
    uint32_t end = min(first + share, tile.valid);
    uint32_t *buckets = counters.buckets[warp_index()];
    for (int digit = lane_index(); digit < BUCKETS; digit += 32)
        buckets[digit] = 0;
    __syncthreads();
#pragma unroll 4
    for (uint32_t i = first + lane_index(); i < end; i += 32) {
        Rank cell = tile.order[i];
        if (cell != tile.NONE)
            atomicAdd(&buckets[tile.digits[cell]], 1);
    }
    __syncthreads();
    tile.valid = place_buckets(counters);
    __syncthreads();
    for (uint32_t i = first; i < end; i += 32) {
        Rank cell = i + lane_index() < end ? tile.order[i + lane_index()] : tile.NONE;
        bool present = cell != tile.NONE;
        uint32_t digit = present ? tile.digits[cell] : 0;
        unsigned peers = peers_of(digit, present);
        uint32_t place = buckets[digit] + __popc(peers & ((1u << lane_index()) - 1));
        __syncwarp();
        if (present)
            tile.ranks[place] = cell;
        if (present && peers >> lane_index() == 1)
            buckets[digit] = place + 1;
        __syncwarp();
    }
    Rank *sorted = tile.ranks;
    tile.ranks = tile.order;
    tile.order = sorted;
    __syncthreads();
}

// Fills valid, order and ranks. The order is padded with cell 0 to a multiple of 32.
template <class Rank>
static __device__ __forceinline__ void rank_tile(const SelectorLaunch &launch, Tile<Rank> &tile,
                                                 Counters &counters) {
    KeyRange range = start_order(launch, tile, counters);
    Key span = range.least < range.greatest ? range.greatest - range.least : 0;
    tile.valid = launch.size.cells;
    int shift = 0;
    do {
        take_digits(launch, tile, range.least, shift);
        sort_pass(tile, counters);
        shift += SELECTOR_DIGIT_BITS;
    } while (shift < KEY_BITS && span >> shift);

    if (tile.valid < launch.size.cells) {
        for (uint32_t cell = threadIdx.x; cell < launch.size.cells; cell += SELECTOR_THREADS)
            tile.ranks[cell] = tile.NONE;
        __syncthreads();
    }
#pragma unroll 4
    for (uint32_t rank = threadIdx.x; rank < tile.valid; rank += SELECTOR_THREADS)
        tile.ranks[tile.order[rank]] = rank;
    if (tile.valid + threadIdx.x < ROUND_UP(tile.valid, 32))
        tile.order[tile.valid + threadIdx.x] = 0;
    __syncthreads();
}
