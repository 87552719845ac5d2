// Moves latitude and longitude by a grid's bilinear offsets (EPSG method 9615). NaN outside the
// grid. Its edges are as tolerant as in PROJ.
#pragma once
#include "core/geodesy/maths.h"
#include "core/geodesy/steps/grid_cell.h"

// In radians.
typedef struct {
    double north, east;
} GridOffset;

PORTABLE GridOffset interpolate_offsets(GridOffset from, GridOffset to, double fraction) {
    GridOffset offset = {fma(to.north - from.north, fraction, from.north),
                         fma(to.east - from.east, fraction, from.east)};
    return offset;
}

PORTABLE double bilinear_offset(const Grid *grid, GridCell cell, int component) {
    int below = 2 * cell.node + component;
    int above = below + 2 * grid->columns;
    double south = grid->values[below];
    double north = grid->values[above];
    south = fma(grid->values[below + 2] - south, cell.across, south);
    north = fma(grid->values[above + 2] - north, cell.across, north);
    return fma(north - south, cell.up, south);
}

PORTABLE GridOffset interpolate_cell(const Grid *grid, GridCell cell) {
    GridOffset offset = {bilinear_offset(grid, cell, 0), bilinear_offset(grid, cell, 1)};
    return offset;
}

PORTABLE GridOffset grid_offset(const Grid *grid, GridPlace place) {
    return interpolate_cell(grid, grid_cell(grid, place));
}

PORTABLE Point offset_point(bool valid, Point point, GridOffset offset, double factor) {
    Point moved = point_of(fma(offset.north, factor, point.x),
                           wrap_longitude(fma(offset.east, factor, point.y)), point.z);
    valid &= fabs(moved.x) + fabs(moved.y) + fabs(moved.z) <= DBL_MAX;
    return point_if(valid, moved);
}

typedef struct {
    Grid grid;
    GridPlace slack; // For the given point.
    bool is_gentle;  // GENTLE_ROUNDS settle its inverse everywhere.
} HorizontalShift;

enum { GENTLE_ROUNDS = 3 };

// For the inverse's guesses, in cells.
#define GUESS_SLACK 1e-4

PORTABLE GridPlace locate_point(const HorizontalShift *shift, Point point) {
    return grid_place(&shift->grid, point.x, wrap_longitude(point.y), shift->slack);
}

PORTABLE Point horizontal_shift(const HorizontalShift *shift, Point point) {
    GridPlace place = locate_point(shift, point);
    return offset_point(grid_holds(&shift->grid, place, shift->slack), point,
                        grid_offset(&shift->grid, place), DEGREES_PER_RADIAN);
}

// The position from which `offset` leads to `target`.
PORTABLE GridPlace guess_source(const Grid *grid, GridPlace target, GridOffset offset) {
    GridPlace guess = {
        fma(offset.east, -DEGREES_PER_RADIAN * grid->columns_per_degree, target.across),
        fma(offset.north, -DEGREES_PER_RADIAN * grid->rows_per_degree, target.up)};
    return guess;
}

// The weight of the offset at `guess` against the previous offset: 1 inside the grid, else 0. So,
// as in PROJ, a guess that leaves the grid is the result.
PORTABLE double get_guess_weight(const Grid *grid, GridPlace guess) {
    const GridPlace slack = {GUESS_SLACK, GUESS_SLACK};
    return grid_holds(grid, guess, slack) ? 1.0 : 0.0;
}

// One round of the inverse.
PORTABLE GridOffset better_offset(const Grid *grid, GridPlace place, GridOffset offset) {
    GridPlace guess = guess_source(grid, place, offset);
    GridOffset there = grid_offset(grid, guess);
    return interpolate_offsets(offset, there, get_guess_weight(grid, guess));
}

PORTABLE Point unshift_gentle_grid(const HorizontalShift *shift, Point point) {
    const Grid *grid = &shift->grid;
    GridPlace place = locate_point(shift, point);
    GridOffset offset = grid_offset(grid, place);
    // Unrolled, its loads take too many GPU registers.
    FOR_ROLLED (int i = 0; i < GENTLE_ROUNDS; i++)
        offset = better_offset(grid, place, offset);
    return offset_point(grid_holds(grid, place, shift->slack), point, offset, -DEGREES_PER_RADIAN);
}

// PROJ rejects a point that nine rounds do not settle to 1e-12 radians.
PORTABLE Point horizontal_unshift(const HorizontalShift *shift, Point point) {
    if (shift->is_gentle)
        return unshift_gentle_grid(shift, point);
    const Grid *grid = &shift->grid;
    GridPlace place = locate_point(shift, point);
    GridOffset offset = grid_offset(grid, place);
    bool settled = false;
    FOR_ROLLED (int i = 0; i < 9 && !settled; i++) {
        GridOffset next = better_offset(grid, place, offset);
        GridOffset change = {next.north - offset.north, next.east - offset.east};
        settled = fma(change.north, change.north, change.east * change.east) <= 1e-24;
        offset = next;
    }
    return offset_point(settled && grid_holds(grid, place, shift->slack), point, offset,
                        -DEGREES_PER_RADIAN);
}
