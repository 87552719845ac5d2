// Shift grids in memory. core/ cannot read their files, so whoever can provides a GridStore.
#pragma once
#include <stddef.h>

typedef struct {
    // By rows from the south-west. A node has a height, NaN where there is none, or else offsets
    // north and east in radians.
    const float *values;
    int values_per_node;
    int columns, rows;  // At least 2. One that circles the globe has its first column again last.
    double west, south; // Of the first node, in degrees.
    double columns_per_degree, rows_per_degree;
    double largest_shift; // A height that would shift by more counts as none.
} Grid;

static inline size_t grid_bytes(const Grid *grid) {
    return sizeof(float) * (size_t)grid->values_per_node * (size_t)grid->columns *
           (size_t)grid->rows;
}

typedef struct GridStore GridStore;
struct GridStore {
    // `path` is a file that PROJ found. The store owns the grid and reads each file once; any
    // thread may call. NULL for one that it cannot represent exactly, which leaves the step to
    // PROJ.
    const Grid *(*load)(GridStore *store, const char *path, bool vertical);
};
