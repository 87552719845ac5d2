// Runs seeded cases on one device and compares with the same case on another.
#pragma once
#include "core/rank/cpu.h"
#include "tests/rank/cases.h"
#include "tests/unit.h"

#include <stdlib.h>
#include <string.h>

// GEOKERNELS_CASES asks for a longer or shorter run.
static inline uint64_t case_count(uint64_t usual) {
    const char *count = getenv("GEOKERNELS_CASES");
    return count ? strtoull(count, NULL, 10) : usual;
}

static inline void assert_same_plane(const Case *test_case, const void *a, const void *b,
                                     size_t item, int layers, const char *where) {
    const RankBlock *block = &test_case->block;
    for (size_t layer = 0; a && layer < (size_t)layers; layer++) {
        for (size_t y = 0; y < (size_t)block->height; y++) {
            size_t at = (layer * block->result_layer_stride + y * block->result_pitch) * item;
            if (memcmp((const char *)a + at, (const char *)b + at, (size_t)block->width * item) !=
                0)
                fail_msg("%s: row %zu differs on %s", test_case->description, y, where);
        }
    }
}

static inline void assert_same_results(const Case *first, const Case *second, const char *where) {
    const RankBlock *a = &first->block;
    const RankBlock *b = &second->block;
    int layers = rank_result_layers(&first->filter);
    size_t bytes = (size_t)pixel_bytes(first->filter.type);
    assert_same_plane(first, a->results, b->results, bytes, layers, where);
    assert_same_plane(first, a->result_valid, b->result_valid, 1, layers, where);
    assert_same_plane(first, a->counts, b->counts, sizeof *a->counts, 1, where);
}

static inline void run_on_cpu(Case *test_case, uint64_t seed, Buffer *scratch) {
    Error error;
    case_make(test_case, seed);
    if (!rank_on_cpu(&test_case->filter, &test_case->block, scratch, &error))
        fail_msg("%s: %s", test_case->description, error.message);
}
