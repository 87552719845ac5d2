// The 3x3 median straight from the block. Its network is so short that putting the rows in phase
// order would take longer than the work which that saves.
#pragma once
#include "core/rank/network/shapes.h"
#include "core/rank/simd/lanes.h"

typedef struct {
    Lanes least, middle, greatest;
} Triple;

PORTABLE Lanes middle_of(Lanes a, Lanes b, Lanes c) {
    return lanes_max(lanes_min(a, b), lanes_min(lanes_max(a, b), c));
}

PORTABLE Triple sorted_triple(const RankTask *task, const Key *pixels) {
    Lanes a = lanes_load_keys(task, pixels);
    Lanes b = lanes_load_keys(task, pixels + 1);
    Lanes c = lanes_load_keys(task, pixels + 2);
    return (Triple){lanes_min(lanes_min(a, b), c), middle_of(a, b, c),
                    lanes_max(lanes_max(a, b), c)};
}

// Two rows of results have `a` and `b` in common, and the compiler shares that part.
PORTABLE Lanes median_of(Triple a, Triple b, Triple c) {
    return middle_of(lanes_max(lanes_max(a.least, b.least), c.least),
                     lanes_min(lanes_min(a.greatest, b.greatest), c.greatest),
                     middle_of(a.middle, b.middle, c.middle));
}

// Fills the results of a vector of tiles whose first is at (x, y).
static inline void medians_of_nine(const RankTask *shared, int x, int y) {
    const RankTask task = key_constants(shared);
    size_t pitch = shared->block.pitch;
    size_t result_pitch = shared->block.result_pitch;
    const Key *pixels = (const Key *)shared->block.pixels + (size_t)y * pitch + x;
    Key *results = (Key *)shared->block.results + (size_t)y * result_pitch + x;
    for (int i = 0; i < TILE_SIDE * LANE_COUNT; i += LANE_COUNT) {
        Triple rows[TILE_SIDE + 2];
        FOR_UNROLLED (size_t row = 0; row < TILE_SIDE + 2; row++) {
            rows[row] = sorted_triple(&task, pixels + row * pitch + i);
        }
        FOR_UNROLLED (size_t row = 0; row < TILE_SIDE; row++) {
            const Triple *common = rows + (row | 1);
            lanes_store_pixels(&task, results + row * result_pitch + i,
                               median_of(common[0], common[1], rows[row + row % 2 * 2]));
        }
    }
}
