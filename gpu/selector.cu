// Slides windows over a ranked tile.
//
// A window keeps a pivot, which is a segment's boundary near its last answer, and how many of its
// cells rank below that. A step changes the count only by the window's edges, so the next answer is
// near. A warp has a strip of 32 columns. Its lanes first walk one window along the top row
// together, which leaves each a place to start from, and then each takes its own window down.
#include "core/rank/finish.h"
#include "gpu/budget.cuh"
#include "gpu/selector_segment.cuh"

struct Cursor {
    uint32_t pivot;
    uint32_t below, valid; // Counts of the window's cells.
};

// The answer is set bit `skip` of the members of the segment at `start`.
struct Found {
    uint32_t start, members;
    int skip;
};

// Finds the window's cell that has `target` others below it, and moves the cursor near.
template <class Members>
static __device__ __forceinline__ Found seek(Cursor &cursor, uint32_t target, uint32_t rank_count,
                                             Members members_at) {
    Found found = {cursor.pivot, 0, (int)(target - cursor.below)};
    int passed;
    for (;;) { // One loop for both directions, which keeps the warp together.
        bool backward = found.skip < 0;
        found.start -= backward ? SEGMENT : 0;
        found.members = members_at(found.start);
        passed = __popc(found.members);
        found.skip += backward ? passed : 0;
        if ((uint32_t)found.skip < (uint32_t)passed)
            break;
        found.start += backward ? 0 : SEGMENT;
        found.skip -= backward ? 0 : passed;
    }
    // The padding of the last segment must never be counted.
    bool end_is_nearer = 2 * found.skip >= passed && found.start + SEGMENT <= rank_count;
    cursor.pivot = found.start + (end_is_nearer ? SEGMENT : 0);
    cursor.below = target - found.skip + (end_is_nearer ? passed : 0);
    return found;
}

template <class Rank, ShapeKind KIND> struct Slider {
    const SelectorLaunch &launch;
    const Tile<Rank> &tile;

    __device__ __forceinline__ bool has_invalid() const {
        return tile.valid < launch.size.cells;
    }

    __device__ __forceinline__ const Rank *ranks_at(Point corner) const {
        return tile.ranks + corner.y * launch.size.width + corner.x;
    }

    __device__ __forceinline__ uint32_t members(Point corner, uint32_t start) const {
        return segment_members<KIND>(launch, tile, corner, start);
    }

    // 1 if rank < limit. Comparing would take an instruction more.
    static __device__ __forceinline__ uint32_t is_below(Rank rank, uint32_t limit) {
        return sizeof(Rank) == 2 ? (rank - limit) >> 31 : rank < limit;
    }

    // The whole warp starts a window from nothing, and skips towards its answer in long strides.
    __device__ __forceinline__ Cursor start_together(Point corner) const {
        Cursor cursor = {0, 0, launch.task.value_count};
        if (has_invalid()) {
            uint32_t valid = 0;
            for (int i = 0; i < launch.right.count; i++) {
                Edge run = launch.right.edges[i];
#pragma unroll 1
                for (uint32_t cell = run.leaving + lane_index(); cell < run.entering; cell += 32)
                    valid += ranks_at(corner)[cell] != tile.NONE;
            }
            cursor.valid = warp_sum(valid);
        }
        uint32_t target = position_among(&launch.task, max(cursor.valid, 1u)).lower;
        for (; cursor.pivot + 32 * SEGMENT <= tile.valid; cursor.pivot += 32 * SEGMENT) {
            uint32_t own = members(corner, cursor.pivot + lane_index() * SEGMENT);
            uint32_t passed = warp_sum(__popc(own));
            if (cursor.below + passed > target)
                break;
            cursor.below += passed;
        }
        return cursor;
    }

    __device__ __forceinline__ void step_right_together(Point from, Cursor &cursor) const {
        uint32_t below = 0;
        uint32_t valid = 0;
#pragma unroll 1
        for (int i = lane_index(); i < launch.right.count; i += 32) {
            Edge edge = launch.right.edges[i];
            Rank entering = ranks_at(from)[edge.entering];
            Rank leaving = ranks_at(from)[edge.leaving];
            below += is_below(entering, cursor.pivot) - is_below(leaving, cursor.pivot);
            valid += is_below(entering, tile.valid) - is_below(leaving, tile.valid);
        }
        cursor.below += warp_sum(below);
        cursor.valid += warp_sum(valid);
    }

    // Gives lane i the cursor of the window i columns right of `corner`.
    __device__ __forceinline__ Cursor walk_top_row(Point corner) const {
        Cursor cursor = start_together(corner);
        Cursor own = cursor;
        for (int i = 0;; i++, corner.x++) {
            auto vote = [&](uint32_t start) {
                Point point = point_at(tile, start + lane_index());
                return __ballot_sync(WHOLE_WARP, contains<KIND>(launch, corner, point));
            };
            if (cursor.valid)
                seek(cursor, position_among(&launch.task, cursor.valid).lower, tile.valid, vote);
            if (i == lane_index())
                own = cursor;
            if (i == 31)
                return own;
            step_right_together(corner, cursor);
        }
    }

    template <bool COUNT_VALID>
    __device__ __forceinline__ void step_down(Point from, Cursor &cursor) const {
        const Rank *ranks = ranks_at(from);
        uint32_t below_left = 0;
        uint32_t valid_left = 0;
        uint32_t bottom = launch.task.filter.window.height * launch.size.width;
#pragma unroll 8
        for (int i = 0; i < launch.down.count; i++) {
            const Rank *entering = ranks + bottom + i;
            const Rank *leaving = ranks + i;
            if (KIND != SHAPE_RECTANGLE) {
                uint2 edge = __ldg((const uint2 *)launch.down.edges + i);
                leaving = ranks + edge.x;
                entering = ranks + edge.y;
            }
            cursor.below += is_below(*entering, cursor.pivot);
            below_left += is_below(*leaving, cursor.pivot);
            if (COUNT_VALID) {
                cursor.valid += is_below(*entering, tile.valid);
                valid_left += is_below(*leaving, tile.valid);
            }
        }
        cursor.below -= below_left;
        cursor.valid -= valid_left;
    }

    __device__ __forceinline__ Key key_of_rank(uint32_t rank) const {
        return key_at(launch.task, pixel_index(launch, tile, point_at(tile, rank)));
    }

    __device__ __forceinline__ void write_result(Point corner, Cursor &cursor) const {
        Key low = 0;
        Key high = 0;
        if (cursor.valid) {
            Position position = position_among(&launch.task, cursor.valid);
            Found found = seek(cursor, position.lower, tile.valid,
                               [&](uint32_t start) { return members(corner, start); });
            int bit = nth_bit(found.members, found.skip);
            low = key_of_rank(found.start + bit);
            if (position.remainder) {
                uint32_t later = found.members & (~1u << bit);
                while (!later)
                    later = members(corner, found.start += SEGMENT);
                high = key_of_rank(found.start + __ffs(later) - 1);
            }
        }
        finish_pixel(&launch.task, tile.left + corner.x, tile.top + corner.y, low, high,
                     cursor.valid);
    }

    __device__ __forceinline__ void filter_strip() const {
        const RankBlock &block = launch.task.block;
        int strip_rows = launch.size.rows * launch.size.columns / SELECTOR_THREADS;
        int first = warp_index() * 32;
        Point corner = {first % launch.size.columns, first / launch.size.columns * strip_rows};
        int end = min(corner.y + strip_rows, block.height - tile.top);
        if (corner.y >= end || tile.left + corner.x >= block.width)
            return;
        Cursor cursor = walk_top_row(corner);
        corner.x += lane_index();
        unsigned working = __ballot_sync(WHOLE_WARP, tile.left + corner.x < block.width);
        if (tile.left + corner.x >= block.width)
            return;
        for (;; corner.y++) {
            write_result(corner, cursor);
            __syncwarp(working);
            if (corner.y + 1 == end)
                return;
            if (has_invalid())
                step_down<true>(corner, cursor);
            else
                step_down<false>(corner, cursor);
        }
    }
};

extern __shared__ uint4 shared[];

template <class Rank>
static __device__ __forceinline__ void filter_tile(const SelectorLaunch &launch, int index,
                                                   Rank *memory) {
    Tile<Rank> tile = tile_in(launch, index, memory);
    rank_tile(launch, tile, *(Counters *)shared);
    locate_ranks(launch, tile);
    __syncthreads();
    if (launch.shape.kind == SHAPE_RECTANGLE)
        Slider<Rank, SHAPE_RECTANGLE>{launch, tile}.filter_strip();
    else if (launch.shape.kind == SHAPE_DISC)
        Slider<Rank, SHAPE_DISC>{launch, tile}.filter_strip();
    else
        Slider<Rank, SHAPE_TABLE>{launch, tile}.filter_strip();
}

static KERNEL(SELECTOR_THREADS, 64)
    KEYED(selector_narrow)(const __grid_constant__ SelectorLaunch launch) {
    filter_tile(launch, blockIdx.x, (uint16_t *)((Counters *)shared + 1));
}

static KERNEL(SELECTOR_THREADS, 64)
    KEYED(selector_wide)(const __grid_constant__ SelectorLaunch launch) {
    char *memory = launch.wide_tiles + blockIdx.x * selector_tile_bytes(&launch.size);
    for (int index = blockIdx.x; index < launch.tile_count; index += gridDim.x) {
        filter_tile(launch, index, (uint32_t *)memory);
        __syncthreads();
    }
}

const GpuKernel KEYED(selector_kernels)[] = {DESCRIBE(KEYED(selector_narrow), 227 * 1024),
                                             DESCRIBE(KEYED(selector_wide), sizeof(Counters))};
