// Which of 32 consecutive ranks lie in a window, as the bits of a word.
//
// For this the order holds points in place of cell numbers. A wide tile has y << 16 | x for each
// rank. A narrow one has, for every four ranks, four bytes of x and then four of y.
#pragma once
#include "gpu/selector_sort.cuh"

constexpr int SEGMENT = 32;

static __device__ __forceinline__ void locate_ranks(const SelectorLaunch &launch,
                                                    const Tile<uint32_t> &tile) {
    for (uint32_t rank = threadIdx.x; rank < ROUND_UP(tile.valid, SEGMENT);
         rank += SELECTOR_THREADS) {
        Point point = point_of(launch, tile.order[rank]);
        tile.order[rank] = point.y << 16 | point.x;
    }
}

static __device__ __forceinline__ void locate_ranks(const SelectorLaunch &launch,
                                                    const Tile<uint16_t> &tile) {
    uint2 *fours = (uint2 *)tile.order;
    for (uint32_t i = threadIdx.x; i < ROUND_UP(tile.valid, SEGMENT) / 4; i += SELECTOR_THREADS) {
        uint2 cells = fours[i];
        uint2 points = {0, 0};
        FOR_UNROLLED (int k = 0; k < 4; k++) {
            Point point = point_of(launch, (uint16_t)((k < 2 ? cells.x : cells.y) >> k % 2 * 16));
            points.x += point.x << 8 * k;
            points.y += point.y << 8 * k;
        }
        fours[i] = points;
    }
}

static __device__ __forceinline__ Point point_at(const Tile<uint32_t> &tile, uint32_t rank) {
    uint32_t point = tile.order[rank];
    return {(int)(point & 0xFFFF), (int)(point >> 16)};
}

static __device__ __forceinline__ Point point_at(const Tile<uint16_t> &tile, uint32_t rank) {
    const uint8_t *x = (const uint8_t *)tile.order + rank + (rank & ~3u);
    return {x[0], x[4]};
}

// `corner` is the window's top left cell, here and below.
static __device__ __forceinline__ bool in_table(const Window &window, Point corner, Point point) {
    return __ldg(window.cells + (point.y - corner.y) * window.width + (point.x - corner.x));
}

template <ShapeKind KIND>
static __device__ __forceinline__ bool contains(const SelectorLaunch &launch, Point corner,
                                                Point point) {
    const Window &window = launch.task.filter.window;
    int x = point.x - corner.x;
    int y = point.y - corner.y;
    if (KIND == SHAPE_DISC) {
        x -= window.width >> 1;
        y -= window.height >> 1;
        return (uint32_t)(x * x + y * y) <= launch.shape.radius_squared;
    }
    bool inside = (uint32_t)x < (uint32_t)window.width && (uint32_t)y < (uint32_t)window.height;
    return inside && (KIND == SHAPE_RECTANGLE || in_table(window, corner, point));
}

template <ShapeKind KIND>
static __device__ __forceinline__ uint32_t segment_members(const SelectorLaunch &launch,
                                                           const Tile<uint32_t> &tile, Point corner,
                                                           uint32_t start) {
    uint32_t members = 0;
#pragma unroll 8
    for (int i = 0; i < SEGMENT; i++)
        members |= (uint32_t)contains<KIND>(launch, corner, point_at(tile, start + i)) << i;
    return members;
}

constexpr uint32_t EACH_BYTE = 0x01010101;

// These two take eight distances from the window's centre, as x, y, x, y, and shift their eight
// bits into the low end of `members`.
static __device__ __forceinline__ uint32_t push_rectangle(const Window &window, uint4 distances,
                                                          uint32_t members) {
    // What takes a distance to 128 if it is too great.
    uint32_t spare_x = (127 - (window.width >> 1)) * EACH_BYTE;
    uint32_t spare_y = (127 - (window.height >> 1)) * EACH_BYTE;
    uint32_t first = ~((distances.x + spare_x) | (distances.y + spare_y)) & 128 * EACH_BYTE;
    uint32_t second = ~((distances.z + spare_x) | (distances.w + spare_y)) & 128 * EACH_BYTE;
    return (members << 8) + (__dp4a(first, 0x08040201u, __dp4a(second, 0x80402010u, 0u)) >> 7);
}

static __device__ __forceinline__ uint32_t push_disc(uint32_t radius_squared, uint4 distances,
                                                     uint32_t members) {
    FOR_UNROLLED (int i = 7; i >= 0; i--) {
        uint32_t twice = __byte_perm(i < 4 ? distances.x : distances.z,
                                     i < 4 ? distances.y : distances.w, 0x4040 + i % 4 * 0x1111);
        uint32_t negative_if_inside = __dp4a(twice, twice, ~(2 * radius_squared));
        members = __funnelshift_l(negative_if_inside, members, 1);
    }
    return members;
}

template <ShapeKind KIND>
static __device__ __forceinline__ uint32_t segment_members(const SelectorLaunch &launch,
                                                           const Tile<uint16_t> &tile, Point corner,
                                                           uint32_t start) {
    const Window &window = launch.task.filter.window;
    uint32_t x = (corner.x + (window.width >> 1)) * EACH_BYTE;
    uint32_t y = (corner.y + (window.height >> 1)) * EACH_BYTE;
    uint32_t members = 0;
    FOR_UNROLLED (int i = SEGMENT / 8 - 1; i >= 0; i--) {
        uint4 points = ((const uint4 *)(tile.order + start))[i];
        uint4 distances = {__vabsdiffu4(points.x, x), __vabsdiffu4(points.y, y),
                           __vabsdiffu4(points.z, x), __vabsdiffu4(points.w, y)};
        members = KIND == SHAPE_DISC ? push_disc(launch.shape.radius_squared, distances, members)
                                     : push_rectangle(window, distances, members);
    }
    for (uint32_t left = KIND == SHAPE_TABLE ? members : 0; left; left &= left - 1) {
        int bit = __ffs(left) - 1;
        members ^= (uint32_t)!in_table(window, corner, point_at(tile, start + bit)) << bit;
    }
    return members;
}

// The place of set bit n, counting from 0.
static __device__ __forceinline__ int nth_bit(uint32_t bits, int n) {
    int place = 0;
    FOR_UNROLLED (int half = 16; half; half /= 2) {
        int lower = __popc(bits >> place & ((1u << half) - 1));
        place += n >= lower ? half : 0;
        n -= n >= lower ? lower : 0;
    }
    return place;
}
