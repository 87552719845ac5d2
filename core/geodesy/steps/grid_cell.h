// Where a point lies in a shift grid.
#pragma once
#include "core/geodesy/grid.h"
#include "core/geodesy/placement.h"

// In cells from the south-western node.
typedef struct {
    double across, up;
} GridPlace;

typedef struct {
    int node;          // At its south-western corner.
    double across, up; // From 0 to 1 within it.
} GridCell;

// `slack` is how far outside still counts as inside.
PORTABLE GridPlace grid_place(const Grid *grid, double latitude, double longitude,
                              GridPlace slack) {
    double across = (longitude - grid->west) * grid->columns_per_degree;
    double turn = 360 * grid->columns_per_degree;
    double back = across > grid->columns - 1 + slack.across ? -turn : 0.0;
    GridPlace place = {across + (across < -slack.across ? turn : back),
                       (latitude - grid->south) * grid->rows_per_degree};
    return place;
}

PORTABLE bool grid_holds(const Grid *grid, GridPlace place, GridPlace slack) {
    bool inside = place.across >= -slack.across;
    inside &= place.across <= grid->columns - 1 + slack.across;
    inside &= place.up >= -slack.up;
    inside &= place.up <= grid->rows - 1 + slack.up;
    return inside;
}

// Any place outside, and NaN, goes to the edge, so the cell can always be read.
PORTABLE GridCell grid_cell(const Grid *grid, GridPlace place) {
    double across = GREATER(place.across, 0.0);
    double up = GREATER(place.up, 0.0);
    across = LESSER(across, grid->columns - 1.0);
    up = LESSER(up, grid->rows - 1.0);
    int column = LESSER((int)across, grid->columns - 2);
    int row = LESSER((int)up, grid->rows - 2);
    GridCell cell = {row * grid->columns + column, across - column, up - row};
    return cell;
}
