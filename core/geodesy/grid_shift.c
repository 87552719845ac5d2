// The maker of steps that read a grid.
#include "core/geodesy/makers.h"

#include <proj.h>
#include <pthread.h>

// This uses PROJ's shared context, and logs an error there for every horizontal grid.
static PJ_GRID_INFO quiet_grid_info(const char *name) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    PJ_LOG_LEVEL level = proj_log_level(NULL, PJ_LOG_NONE);
    PJ_GRID_INFO info = proj_grid_info(name);
    proj_log_level(NULL, level);
    pthread_mutex_unlock(&lock);
    return info;
}

static const Grid *find_grid(Parameters *parameters, GridStore *grids, bool vertical) {
    const char *name = parameter_text(parameters, "grids");
    if (!grids || !name || strchr(name, ','))
        return NULL;
    // An optional grid that is there acts like any other.
    PJ_GRID_INFO found = quiet_grid_info(name + (name[0] == '@'));
    return found.filename[0] ? grids->load(grids, found.filename, vertical) : NULL;
}

// PROJ allows 1e-5 of a cell's width and height together.
static GridPlace edge_slack(const Grid *grid) {
    double degrees = 1e-5 * (1 / grid->columns_per_degree + 1 / grid->rows_per_degree);
    return (GridPlace){fmin(degrees * grid->columns_per_degree, GUESS_SLACK),
                       fmin(degrees * grid->rows_per_degree, GUESS_SLACK)};
}

// Each round of the inverse multiplies its error by at most the offsets' slope.
static bool is_gentle(const Grid *grid) {
    const float *values = grid->values;
    int row = 2 * grid->columns;
    double largest = 0;
    double across = 0;
    double up = 0;
    for (int first = 0; first < grid->rows * row; first += row) {
        for (int i = first; i < first + row; i++) {
            largest = GREATER(largest, fabsf(values[i]));
            if (i >= first + 2)
                across = GREATER(across, fabsf(values[i] - values[i - 2]));
            if (first > 0)
                up = GREATER(up, fabsf(values[i] - values[i - row]));
        }
    }
    double slope =
        DEGREES_PER_RADIAN * (across * grid->columns_per_degree + up * grid->rows_per_degree);
    return largest * pow(slope, GENTLE_ROUNDS + 1) <= 1e-14;
}

bool make_grid_shift(const char *name, Parameters *parameters, bool inverse, GridStore *grids,
                     Step *step) {
    bool vertical = strcmp(name, "vgridshift") == 0;
    if (!vertical && strcmp(name, "hgridshift") != 0)
        return false;
    const Grid *grid = find_grid(parameters, grids, vertical);
    if (!grid)
        return false;
    if (vertical) {
        double multiplier = parameter_number(parameters, "multiplier", -1);
        *step =
            (Step){STEP_VERTICAL_SHIFT, .vertical = {*grid, inverse ? -multiplier : multiplier}};
    } else {
        *step = (Step){inverse ? STEP_HORIZONTAL_UNSHIFT : STEP_HORIZONTAL_SHIFT,
                       .horizontal = {*grid, edge_slack(grid), inverse && is_gentle(grid)}};
    }
    return true;
}
