// How a staged network finds a rank that moves with the number of valid cells.
//
// The network always selects the rank that a whole window would need. Each invalid cell lowers the
// true rank by 0 or 1; it is given the largest key in the first case and the smallest in the
// second, so the wanted value stays where the network looks. Which case comes next is tracked as
// Bresenham's algorithm tracks a line.
#pragma once
#include "core/rank/task.h"

BEGIN_C

typedef struct {
    int rank; // In a whole window.
    // Each invalid cell takes `step` from a balance that begins at `start`. One that overdraws it
    // gets the smallest key, and `period` is paid in. All are below the window's cell count.
    uint32_t start, step, period;
} Aim;

Aim aim_of(const RankTask *task);

END_C
