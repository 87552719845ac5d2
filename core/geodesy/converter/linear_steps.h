// The steps and parameters of PROJ's that only reorder, scale and offset, as maps of its own
// coordinates. What is not understood stays marked so in the parameters.
#pragma once
#include "core/geodesy/converter/maps.h"
#include "core/geodesy/converter/proj_string.h"

// The step's forward direction. False if it is of another kind.
bool map_of_step(ProjStep *step, Linear *map);
// What +units or +to_meter does after a projection.
Linear map_after_projection(Parameters *parameters);
