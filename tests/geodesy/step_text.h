// One step from its PROJ string.
#pragma once
#include "core/geodesy/makers.h"

#include <stdio.h>

// `definition` is "+proj=NAME +key=value +flag ...", with or without the pluses. False where the
// step is left to PROJ.
static inline bool step_from_text(const char *definition, bool inverse, double epoch,
                                  GridStore *grids, Step *step) {
    char text[512];
    snprintf(text, sizeof text, "%s", definition);
    Parameters parameters;
    parameters.count = 0;
    for (char *rest = text; rest;) {
        char *value = strsep(&rest, " ");
        const char *key = strsep(&value, "=");
        parameters_add(&parameters, key + (key[0] == '+'), value ? value : "");
    }
    const char *name = parameter_text(&parameters, "proj");
    return (make_projection(name, &parameters, inverse, step) ||
            make_cartesian(name, &parameters, inverse, epoch, step) ||
            make_grid_shift(name, &parameters, inverse, grids, step)) &&
           !parameters_left(&parameters);
}
