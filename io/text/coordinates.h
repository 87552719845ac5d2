// How coordinates are printed, whatever kind of file they came from.
#pragma once
#include "core/text/print.h"
#include "io/points/request.h"

// May be PRINT_FULL.
static inline int coordinate_decimals(const Axis *axis, int precision) {
    if (precision == PRECISION_FULL)
        return PRINT_FULL;
    if (!axis_is_angle(axis))
        return precision;
    return precision + (axis->unit > 10 ? 7 : 5); // Radians are 57 degrees.
}

// For a frame's first coordinates. An azimuth that would round to the full circle is north.
static inline void wrap_azimuths(double *values, size_t count, const Frame *frame, int decimals) {
    const Axis *axis = &frame->axes[0];
    if (strcmp(axis->name, "az") != 0)
        return;
    double least = 360 / axis->unit - (decimals == PRINT_FULL ? 0 : 0.5 * pow(10, -decimals));
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] >= least ? 0 : values[i];
}
