#include "core/rank/selector/tiling.h"

#include <math.h>

Tiling tiling_of(const Window *window, int columns, int rows) {
    int width = columns + window->width - 1;
    int height = rows + window->height - 1;
    return (Tiling){.columns = columns,
                    .rows = rows,
                    .width = width,
                    .height = height,
                    .cells = (uint32_t)(width * height),
                    .wide = width > NARROW_WIDTH || height > NARROW_HEIGHT};
}

uint32_t tiling_scramble(uint32_t cells) {
    uint32_t step = (uint32_t)(cells * 0.6180339887); // The golden ratio spreads most evenly.
    while (greatest_common_divisor(step, cells) != 1)
        step++;
    return step;
}

double tiling_search_length(const RankTask *task, const Tiling *tiling, int edge_count) {
    // In noise the count below the answer takes a random walk. On a slope the answer moves by a
    // row.
    double noise = sqrt(edge_count / 2.0) * tiling->cells / GREATER(task->value_count, 1);
    double slope = 0.7 * tiling->width;
    return GREATER(noise, slope);
}
