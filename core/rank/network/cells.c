#include "core/rank/network/cells.h"

Cells cells_of(const RankTask *task) {
    const Window *window = &task->filter.window;
    Cells cells = {};
    int count = 0;
    for (size_t layer = 0; layer < (size_t)GREATER(task->filter.layers, 1); layer++)
        for (int y = 0; y < window->height; y++)
            for (int x = 0; x < window->width && count < LONGEST_SORT; x++)
                if (!window->cells || window->cells[y * window->width + x])
                    cells.offsets[count++] = (uint32_t)(layer * task->block.layer_stride +
                                                        (size_t)y * task->block.pitch + (size_t)x);
    return cells;
}
