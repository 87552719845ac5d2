// Seeded random filters and blocks, rich in the values and shapes that go wrong.
#pragma once
#include "core/rank/block.h"

typedef struct {
    RankFilter filter;
    RankBlock block;
    Buffer memory, cells;
    char description[256];
} Case;

// The same seed gives the same case. `test_case` starts zeroed, and its memory is reused.
void case_make(Case *test_case, uint64_t seed);
void case_free(Case *test_case);
