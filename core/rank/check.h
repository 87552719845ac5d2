// The check of a filtered block against a plain sort of each window.
#pragma once
#include "core/rank/block.h"

BEGIN_C

typedef struct {
    uint64_t samples; // How many results to check; as many as the block has, or more, checks all.
    uint64_t seed;    // Picks the sample.
    int left, top;    // Where the block lies in its raster, for the message.
} RankCheck;

// Fails with STATUS_WRONG_RESULT at the first difference. Adds to *checked.
bool rank_check(const RankFilter *filter, const RankBlock *block, RankCheck check, Buffer *scratch,
                uint64_t *checked, Error *error);

END_C
