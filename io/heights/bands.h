// A height grid's results as three Float64 bands on the same grid.
#pragma once
#include "io/points/format.h"

extern const PointWriter BANDS_WRITER;

// Whether the request's output is a raster.
bool bands_are_asked(const PointRequest *request);
