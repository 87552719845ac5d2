// Where a pixel's values lie, for the kernels that simply sort them all.
#pragma once
#include "core/rank/network/shapes.h"
#include "core/rank/task.h"

BEGIN_C

// From the window's top left cell, in pixels. A deeper stack repeats them, LONGEST_SORT layers on.
typedef struct {
    uint32_t offsets[LONGEST_SORT];
} Cells;

Cells cells_of(const RankTask *task);

END_C
