// The algebra of linear steps that only reorder, scale and offset the axes.
#pragma once
#include "core/geodesy/steps/linear.h"

Linear map_scaling(double x, double y, double z);
// Exchanges x and y, if `swap`.
Linear map_swapping(bool swap);
Linear map_then(Linear first, Linear second);
Linear map_inverse(Linear map);
// But for rounding, as after degrees to radians and back.
bool map_is_identity(Linear map);

static inline Linear map_identity(void) {
    return map_scaling(1, 1, 1);
}
