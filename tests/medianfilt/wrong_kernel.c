// Flips the lowest bit of each block's last result or, if WRONG_EVERYWHERE is set, of every one.
#include "core/rank/cpu.h"

#include <stdlib.h>

bool __real_rank_on_cpu(const RankFilter *, const RankBlock *, Buffer *, Error *);

bool __wrap_rank_on_cpu(const RankFilter *filter, const RankBlock *block, Buffer *scratch,
                        Error *error) {
    if (!__real_rank_on_cpu(filter, block, scratch, error))
        return false;
    size_t last = (size_t)(block->height - 1) * block->result_pitch + (size_t)block->width - 1;
    for (size_t i = getenv("WRONG_EVERYWHERE") ? 0 : last; i <= last; i++)
        ((uint8_t *)block->results)[i * (size_t)pixel_bytes(filter->type)] ^= 1;
    return true;
}
