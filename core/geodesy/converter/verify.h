// Compares a result with PROJ's.
#pragma once
#include "core/geodesy/converter/reference.h"

// Gives the disagreement in metres, or fails with STATUS_WRONG_RESULT. `index` is the operation
// that gave the result. The disagreement is NaN at a singular point of a projection, where
// PROJ's answer is mostly rounding.
bool verify(Reference *reference, Operations *operations, int index, Point input, double epoch,
            Point result, double *distance, Error *error);
