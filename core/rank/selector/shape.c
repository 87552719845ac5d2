#include "core/rank/selector/shape.h"

Shape window_shape(const Window *window) {
    if (!window->cells)
        return (Shape){.kind = SHAPE_RECTANGLE};
    int half_width = window->width / 2;
    int half_height = window->height / 2;
    int beyond = LESSER(half_width, half_height) + 1;
    int nearest_gap = beyond * beyond;
    int farthest_cell = 0;
    bool whole = true;
    const uint8_t *cell = window->cells;
    for (int y = -half_height; y <= half_height; y++) {
        for (int x = -half_width; x <= half_width; x++, cell++) {
            if (*cell)
                farthest_cell = GREATER(farthest_cell, x * x + y * y);
            else
                nearest_gap = LESSER(nearest_gap, x * x + y * y);
            whole &= *cell != 0;
        }
    }
    if (whole)
        return (Shape){.kind = SHAPE_RECTANGLE};
    if (farthest_cell < nearest_gap)
        return (Shape){.kind = SHAPE_DISC, .radius_squared = (uint32_t)farthest_cell};
    return (Shape){.kind = SHAPE_TABLE};
}

int window_edges(const Window *window, Step step, int pitch, Edge *edges) {
    bool down = step == STEP_DOWN;
    int lines = down ? window->width : window->height;
    int length = down ? window->height : window->width;
    int cell_along = down ? window->width : 1;
    int cell_across = down ? 1 : window->width;
    int along = down ? pitch : 1;
    int across = down ? 1 : pitch;
    int count = 0;
    for (int line = 0; line < lines; line++) {
        for (int first = 0; first < length; first++) {
            int end = window->cells ? first : length;
            while (end < length && window->cells[line * cell_across + end * cell_along])
                end++;
            if (end == first)
                continue;
            if (edges)
                edges[count] = (Edge){(uint32_t)(line * across + first * along),
                                      (uint32_t)(line * across + end * along)};
            count++;
            first = end;
        }
    }
    return count;
}
