// A warp has a strip of 32 columns, and takes its window down one and up the next. Its lanes share
// the window's edges.
#include "core/rank/finish.h"
#include "gpu/budget.cuh"
#include "gpu/mode.h"
#include "gpu/selector_sort.cuh"

template <class Rank>
static __device__ __forceinline__ Key key_in_order(const SelectorLaunch &launch,
                                                   const Tile<Rank> &tile, uint32_t place) {
    size_t index = pixel_index(launch, tile, point_of(launch, tile.order[place]));
    return mode_key(&launch.task, key_at(launch.task, index));
}

// Numbers a ranked tile's classes in ascending order, and returns how many there are. Then `ranks`
// has the class of each valid cell, and `order` a cell of each class.
template <class Rank>
static __device__ __forceinline__ uint32_t number_classes(const SelectorLaunch &launch,
                                                          const Tile<Rank> &tile,
                                                          Counters &counters) {
    uint8_t *leads_class = tile.digits;
    uint32_t share = DIVIDE_UP(tile.valid, SELECTOR_THREADS) * 32;
    uint32_t first = warp_index() * share;
    uint32_t end = min(first + share, tile.valid);
    uint32_t leaders = 0;
    for (uint32_t rank = first + lane_index(); rank < end; rank += 32) {
        bool leads =
            !rank || key_in_order(launch, tile, rank) != key_in_order(launch, tile, rank - 1);
        leads_class[tile.order[rank]] = leads;
        leaders += leads;
    }
    leaders = warp_sum(leaders);
    if (lane_index() == 0)
        counters.by_warp[0][warp_index()] = leaders;
    __syncthreads();
    leaders = lane_index() < SELECTOR_WARPS ? counters.by_warp[0][lane_index()] : 0;
    uint32_t earlier = warp_sum(lane_index() < warp_index() ? leaders : 0);
    for (uint32_t start = first; start < end; start += 32) {
        uint32_t rank = start + lane_index();
        unsigned votes = __ballot_sync(WHOLE_WARP, rank < end && leads_class[tile.order[rank]]);
        if (rank < end)
            tile.ranks[tile.order[rank]] = earlier + __popc(votes << (31 - lane_index())) - 1;
        earlier += __popc(votes);
    }
    __syncthreads();
    for (uint32_t cell = threadIdx.x; cell < launch.size.cells; cell += SELECTOR_THREADS)
        if (tile.ranks[cell] != tile.NONE && leads_class[cell])
            tile.order[tile.ranks[cell]] = cell;
    __syncthreads();
    return warp_sum(leaders);
}

static __device__ __forceinline__ uint32_t warp_max(uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(WHOLE_WARP, value);
#else
    for (int distance = 16; distance; distance /= 2)
        value = max(value, __shfl_xor_sync(WHOLE_WARP, value, distance));
    return value;
#endif
}

struct Peak {
    uint32_t index, count;
};

// IN_FLIGHT loads overlap, which hides the wait for device memory.
template <int IN_FLIGHT = 1>
static __device__ __forceinline__ Peak first_peak(const volatile uint32_t *counts,
                                                  uint32_t length) {
    Peak own = {0, 0};
#pragma unroll IN_FLIGHT
    for (uint32_t i = lane_index(); i < length; i += 32) {
        uint32_t count = counts[i];
        if (count > own.count)
            own = {i, count};
    }
    uint32_t count = warp_max(own.count);
    return {~warp_max(own.count == count ? ~own.index : 0), count};
}

// A warp's window. With MANY classes the counts are in device memory, in groups, and shared memory
// has a bound for each group that none of its counts exceeds.
template <class Rank, bool MANY> struct Histogram {
    static constexpr Rank NONE = Tile<Rank>::NONE;
    uint32_t class_count;
    uint32_t *counts, *bounds;
    int group_bits = 0;
    uint32_t valid = 0; // This lane's share of the window's valid cells.

    __device__ __forceinline__ void add(Rank number) {
        if (number == NONE)
            return;
        valid++;
        uint32_t count = atomicAdd(&counts[number], 1) + 1;
        if (MANY)
            atomicMax(&bounds[number >> group_bits], count);
    }

    __device__ __forceinline__ void remove(Rank number) {
        if (number == NONE)
            return;
        valid--;
        atomicSub(&counts[number], 1);
    }

    __device__ __forceinline__ void start(const Rank *corner, EdgeList rows) {
        group_bits = 32 - __clz((class_count - 1) / MODE_SHARED_CLASSES | 31);
        for (uint32_t i = lane_index(); i < class_count; i += 32)
            counts[i] = 0;
        for (uint32_t i = lane_index(); MANY && i < MODE_SHARED_CLASSES; i += 32)
            bounds[i] = 0;
        __syncwarp();
        for (int i = 0; i < rows.count; i++) {
            Edge run = rows.edges[i];
            FOR_ROLLED (uint32_t cell = run.leaving + lane_index(); cell < run.entering; cell += 32)
                add(corner[cell]);
        }
        __syncwarp();
    }

    // `corner` is that of the upper or left window of the two.
    __device__ __forceinline__ void step(const Rank *corner, EdgeList list, bool backward) {
        __syncwarp();
        FOR_ROLLED (int i = lane_index(); i < list.count; i += 32) {
            uint2 edge = __ldg((const uint2 *)list.edges + i);
            Rank leaving = corner[backward ? edge.y : edge.x];
            Rank entering = corner[backward ? edge.x : edge.y];
            if (leaving != entering) { // Atomics on one count take turns.
                remove(leaving);
                add(entering);
            }
        }
        __syncwarp();
    }

    // A bound is lowered only here, when it claims the lead and its group cannot bear that out.
    __device__ __forceinline__ Peak first_peak_by_bounds() {
        for (;;) {
            Peak group = first_peak(bounds, ((class_count - 1) >> group_bits) + 1);
            uint32_t first = group.index << group_bits;
            Peak peak = first_peak<8>(counts + first, min(1u << group_bits, class_count - first));
            if (peak.count == group.count)
                return {first + peak.index, peak.count};
            __syncwarp();
            if (lane_index() == 0)
                bounds[group.index] = peak.count;
            __syncwarp();
        }
    }

    __device__ __forceinline__ uint32_t mode(Rank centre) {
        Peak peak = MANY ? first_peak_by_bounds() : first_peak(counts, class_count);
        bool tied = centre != NONE && ((volatile uint32_t *)counts)[centre] == peak.count;
        return tied ? centre : peak.index;
    }
};

template <class Rank, bool MANY>
static __device__ __forceinline__ void filter_strip(const SelectorLaunch &launch,
                                                    const Tile<Rank> &tile,
                                                    Histogram<Rank, MANY> histogram) {
    const RankTask &task = launch.task;
    int width = launch.size.width;
    int strip_rows = launch.size.rows * launch.size.columns / SELECTOR_THREADS;
    int first = warp_index() * 32;
    Point start = {first % launch.size.columns, first / launch.size.columns * strip_rows};
    int columns = min(32, task.block.width - tile.left - start.x);
    int rows = min(strip_rows, task.block.height - tile.top - start.y);
    if (columns <= 0 || rows <= 0)
        return;
    const Rank *corner = tile.ranks + start.y * width + start.x;
    int centre = task.filter.window.height / 2 * width + task.filter.window.width / 2;
    histogram.start(corner, launch.right);

    // Each lane keeps one result of every 32, and then all write theirs.
    for (int done = 0, row = 0, stride = width; done < columns * rows; done += 32) {
        int batch = min(32, columns * rows - done);
        uint32_t own_cell = 0, own_mode = 0, own_valid = 0;
        for (int i = 0; i < batch; i++, row++) {
            if (row == rows) {
                histogram.step(corner++, launch.right, false);
                row = 0;
                stride = -stride;
            } else if (row) {
                histogram.step(corner + min(stride, 0), launch.down, stride < 0);
                corner += stride;
            }
            uint32_t mode = histogram.mode(corner[centre]);
            uint32_t valid = warp_sum(histogram.valid);
            if (i == lane_index()) {
                own_cell = corner - tile.ranks;
                own_mode = mode;
                own_valid = valid;
            }
        }
        if (lane_index() < batch) {
            Point point = point_of(launch, own_cell);
            Key key = own_valid ? key_in_order(launch, tile, own_mode) : 0;
            finish_pixel(&task, tile.left + point.x, tile.top + point.y, key, key, own_valid);
        }
    }
}

extern __shared__ uint4 shared[];

template <class Rank>
static __device__ __forceinline__ void filter_tiles(const ModeLaunch &mode, Rank *memory) {
    const SelectorLaunch &launch = mode.tiles;
    Counters &counters = *(Counters *)shared;
    uint32_t *buckets = counters.buckets[warp_index()];
    uint32_t *histogram = mode.histograms + (size_t)(blockIdx.x * SELECTOR_WARPS + warp_index()) *
                                                mode.histogram_length;
    for (int index = blockIdx.x; index < launch.tile_count; index += gridDim.x) {
        Tile<Rank> tile = tile_in(launch, index, memory);
        rank_tile(launch, tile, counters);
        uint32_t class_count = number_classes(launch, tile, counters);
        if (KEY_BITS == 8 || class_count <= MODE_SHARED_CLASSES)
            filter_strip(launch, tile, Histogram<Rank, false>{class_count, buckets, nullptr});
        else
            filter_strip(launch, tile, Histogram<Rank, true>{class_count, histogram, buckets});
        __syncthreads();
    }
}

static KERNEL(SELECTOR_THREADS, 64) KEYED(mode_narrow)(const __grid_constant__ ModeLaunch launch) {
    filter_tiles(launch, (uint16_t *)((Counters *)shared + 1));
}

static KERNEL(SELECTOR_THREADS, 64) KEYED(mode_wide)(const __grid_constant__ ModeLaunch launch) {
    size_t offset = blockIdx.x * selector_tile_bytes(&launch.tiles.size);
    filter_tiles(launch, (uint32_t *)(launch.tiles.wide_tiles + offset));
}

const GpuKernel KEYED(mode_kernels)[] = {DESCRIBE(KEYED(mode_narrow), 227 * 1024),
                                         DESCRIBE(KEYED(mode_wide), sizeof(Counters))};
