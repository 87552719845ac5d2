// A row of windows that slides down a ranked tile.
//
// Each window keeps a pivot, which is the rank of its last answer, and how many of its cells rank
// below that. A step changes the count only by the window's edges, so the next answer is near: it
// is found by walking the sorted order from the pivot and counting the cells that lie in the
// window.
#pragma once
#include "core/rank/selector/shape.h"
#include "core/rank/simd/tile.h"

enum { SLIDE_COLUMNS = 512 }; // The most windows in a row.
// A bitmap is read in pages of two vectors. Its side fits a signed byte.
enum { PAGE_CELLS = 1024, BITMAP_SIDE = 127, BITMAP_WORDS = 16 * PAGE_CELLS / 16 };

typedef struct {
    const RankTask *task;
    const Tile *tile;
    Shape shape;
    // Window.cells, 16 to a word from the top bit down. NULL unless the window is a footprint
    // within BITMAP_SIDE.
    const uint16_t *bitmap;
    const Edge *edges; // For STEP_DOWN.
    int edge_count;

    void *xs, *ys;                // Where the cell of each rank lies, in half the width of a rank.
    void *pivots, *below, *valid; // By window, in the width of a rank.

    // By window: the cells that hold finish_row's low and high, and its counts if the tile has
    // invalid cells. `high` is NULL if no count leaves a remainder.
    uint32_t *low, *high, *counts;
} Slide;

// Finds the answers for row y of the tile's results. Rows must come in order, from 0.
typedef void SlideToRow(const Slide *slide, int y);
RANKED_DECLARE(SlideToRow, slide_to_row);
