// The layout from which staged networks read, and on the CPU flat ones too.
//
// A row is stored as TILE_SIDE phases: pixels 0, 4, 8, ..., then 1, 5, 9, ... One cell of
// neighbouring tiles is then adjacent in memory: one vector load, or a conflict-free warp load.
#pragma once
#include "core/portable.h"
#include "core/rank/network/shapes.h"

// Where pixel x + dx lies in a row. For a constant dx, only TILE_SIDE cases are left to run time.
PORTABLE int phased_offset(int x, int dx, int phase_length) {
    unsigned near = (unsigned)(x + dx % TILE_SIDE);
    return (int)(near % TILE_SIDE) * phase_length + (int)(near / TILE_SIDE) + dx / TILE_SIDE;
}
