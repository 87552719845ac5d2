// The horizontal grid shift and its inverse, with the same bits as in steps/horizontal_shift.h.
//
// A vector loop would gather eight floats for each point, which is slower than reading them as two
// adjacent groups of four. So cells are found for many points per instruction, and a separate pass
// interpolates both components of one point per instruction.
#pragma once
#include "core/geodesy/plan.h"
#include "core/geodesy/simd/loops.h"

// A GridCell for each point of a run.
typedef struct {
    int nodes[RUN_POINTS];
    double across[RUN_POINTS], up[RUN_POINTS];
} GridCells;

PORTABLE void set_cell(GridCells *cells, size_t index, GridCell cell) {
    cells->nodes[index] = cell.node;
    cells->across[index] = cell.across;
    cells->up[index] = cell.up;
}

PORTABLE GridOffset interpolate_point(const Grid *grid, const GridCells *cells, size_t index) {
    // With the cell as the grid's first, the compiler merges the loads of adjacent values.
    Grid rebased = {.values = grid->values + 2 * (size_t)cells->nodes[index],
                    .columns = grid->columns};
    __asm__("" : "+r"(rebased.values)); // Prevents the calling loop's vectorisation across points.
    return interpolate_cell(&rebased, (GridCell){0, cells->across[index], cells->up[index]});
}

// `round_count` is 0 for the forward shift. `factor` is as for offset_point.
static void shift_points(HorizontalShift shift, int round_count, double factor, Points input,
                         Points results, size_t count) {
    const Grid *grid = &shift.grid;
    GridCells cells;
    GridOffset offsets[RUN_POINTS];
    double across[RUN_POINTS], up[RUN_POINTS], weights[RUN_POINTS];
    FOR_INDEPENDENT (size_t i = 0; i < count; i++) {
        GridPlace position = locate_point(&shift, points_get(input, i));
        across[i] = position.across;
        up[i] = position.up;
        set_cell(&cells, i, grid_cell(grid, position));
    }
    for (size_t i = 0; i < count; i++)
        offsets[i] = interpolate_point(grid, &cells, i);
    for (int round = 0; round < round_count; round++) {
        FOR_INDEPENDENT (size_t i = 0; i < count; i++) {
            GridPlace guess = guess_source(grid, (GridPlace){across[i], up[i]}, offsets[i]);
            weights[i] = get_guess_weight(grid, guess);
            set_cell(&cells, i, grid_cell(grid, guess));
        }
        for (size_t i = 0; i < count; i++)
            offsets[i] =
                interpolate_offsets(offsets[i], interpolate_point(grid, &cells, i), weights[i]);
    }
    FOR_INDEPENDENT (size_t i = 0; i < count; i++) {
        bool is_inside = grid_holds(grid, (GridPlace){across[i], up[i]}, shift.slack);
        points_set(results, i, offset_point(is_inside, points_get(input, i), offsets[i], factor));
    }
}

static void run_horizontal_shift(Step step, Points input, Points results, size_t count) {
    shift_points(step.horizontal, 0, DEGREES_PER_RADIAN, input, results, count);
}

static void run_horizontal_unshift(Step step, Points input, Points results, size_t count) {
    if (step.horizontal.is_gentle)
        shift_points(step.horizontal, GENTLE_ROUNDS, -DEGREES_PER_RADIAN, input, results, count);
    else
        for (size_t i = 0; i < count; i++)
            points_set(results, i, horizontal_unshift(&step.horizontal, points_get(input, i)));
}
