// Filters blocks on whichever device is due, and checks them.
#pragma once
#include "cli/common/run.h"
#include "core/rank/block.h"
#include "io/raster/source.h"

typedef struct {
    Run *run;
    uint64_t total;  // Results in the whole job.
    Buffer *scratch; // One per worker.
} Computer;

bool computer_open(Computer *computer, Run *run, uint64_t total, Error *error);
// For the work stage. `region` is where the block lies in its raster. Adds to *checked.
bool computer_filter(const Computer *computer, int worker, const RankFilter *filter,
                     const RankBlock *block, Buffer *memory, Region region, uint64_t *checked,
                     Error *error);
void computer_close(Computer *computer);
