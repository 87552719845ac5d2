// How a block is cut into tiles, each of which is sorted once for all the windows in it.
#pragma once
#include "core/rank/task.h"

BEGIN_C

typedef struct {
    int columns, rows; // Of results.
    int width, height; // Of the cells that their windows cover.
    uint32_t cells;
    bool wide; // Ranks take 32 bits and coordinates 16, instead of half that.
} Tiling;

// The most that a tile may hold without being wide. Row 255 is left to mean "nowhere".
enum { NARROW_WIDTH = 256, NARROW_HEIGHT = 255 };

Tiling tiling_of(const Window *window, int columns, int rows);

// The least that covers `total` in as few equal parts as `most` would.
static inline int even_share(int total, int most) {
    return DIVIDE_UP(total, DIVIDE_UP(total, most));
}

// Cell i enters the sort at place i * tiling_scramble(cells) % cells. Ties then spread evenly over
// the tile, and a search crosses flat or two-valued areas as quickly as it does noise.
uint32_t tiling_scramble(uint32_t cells);

// How many places in the sorted order the answer typically moves when the window takes a step.
double tiling_search_length(const RankTask *task, const Tiling *tiling, int edge_count);

END_C
