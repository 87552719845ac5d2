// Adds a multiple of a grid's bilinear value to the height. As in PROJ, corners without data are
// left out and the others weighted up. NaN outside the grid, and where no corner counts.
#pragma once
#include "core/geodesy/steps/grid_cell.h"

typedef struct {
    Grid grid;
    double multiplier;
} VerticalShift;

typedef struct {
    double sum, weight;
} WeightedSum;

PORTABLE WeightedSum with_corner(const VerticalShift *shift, WeightedSum total, int node,
                                 double weight) {
    double value = shift->grid.values[node] * shift->multiplier;
    bool counts = fabs(value) <= shift->grid.largest_shift;
    WeightedSum more = {fma(counts ? value : 0.0, weight, total.sum),
                        total.weight + (counts ? weight : 0.0)};
    return more;
}

PORTABLE Point vertical_shift(const VerticalShift *shift, Point point) {
    const Grid *grid = &shift->grid;
    const GridPlace rounding = {1e-10, 1e-10};
    double longitude = wrap_longitude(point.y);
    GridPlace place = grid_place(grid, point.x, longitude, rounding);
    GridCell cell = grid_cell(grid, place);
    int above = cell.node + grid->columns;
    WeightedSum total = {0, 0};
    total = with_corner(shift, total, cell.node, (1 - cell.across) * (1 - cell.up));
    total = with_corner(shift, total, cell.node + 1, cell.across * (1 - cell.up));
    total = with_corner(shift, total, above, (1 - cell.across) * cell.up);
    total = with_corner(shift, total, above + 1, cell.across * cell.up);
    double height = point.z + total.sum / total.weight;
    bool valid = grid_holds(grid, place, rounding);
    valid &= fabs(height) <= DBL_MAX;
    return point_if(valid, point_of(point.x, longitude, height));
}
