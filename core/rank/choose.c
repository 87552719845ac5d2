#include "core/rank/choose.h"

Algorithm choose_algorithm(const RankTask *task, NetworkReach reach) {
    const Window *window = &task->filter.window;
    if (task->filter.statistic == STAT_PERCENTILE && task->filter.denominator == 1 &&
        !window->cells && !task->filter.layers)
        return ALGORITHM_EXTREME;
    bool square = !window->cells && window->width == window->height;
    if (task->filter.statistic == STAT_PERCENTILE && square && window->width >= 3 &&
        window->width <= reach.largest_window)
        return ALGORITHM_NETWORK;
    if (task->filter.layers || task->value_count <= reach.longest_list)
        return ALGORITHM_LIST;
    return task->filter.statistic == STAT_MODE ? ALGORITHM_MODE : ALGORITHM_SELECTOR;
}

bool suits_flat_network(const RankTask *task, int largest_flat) {
    return task->filter.window.width <= largest_flat && task->filter.denominator == 2;
}

bool suits_histograms(const RankTask *task) {
    return pixel_bytes(task->filter.type) == 1 && !task->filter.window.cells;
}
