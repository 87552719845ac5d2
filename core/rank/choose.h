// Which algorithm a task gets. Both devices ask here.
#pragma once
#include "core/rank/task.h"

BEGIN_C

typedef enum {
    ALGORITHM_EXTREME,  // The minimum or maximum of a rectangle: columns, then rows.
    ALGORITHM_NETWORK,  // Small squares: generated min/max networks.
    ALGORITHM_LIST,     // Stacks and other windows of few cells: a sorting network per pixel.
    ALGORITHM_MODE,     // The mode of a larger window: counts of each value in a tile.
    ALGORITHM_SELECTOR, // Everything else: ranks within a tile.
} Algorithm;

// Up to where a device's networks beat its other algorithms, at this key width.
typedef struct {
    int largest_window;
    uint32_t longest_list; // At most LONGEST_SORT.
} NetworkReach;

Algorithm choose_algorithm(const RankTask *task, NetworkReach reach);
// Whether, among the networks, tiles without holes can take a flat one.
bool suits_flat_network(const RankTask *task, int largest_flat);
// Whether the CPU takes column histograms in place of the selector.
bool suits_histograms(const RankTask *task);

END_C
