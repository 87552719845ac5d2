// Whether the values of two rasters may be ranked together.
#pragma once
#include "io/raster/source.h"

// Refuses a difference in type, bands, scale or offset. Both must be open.
bool source_is_like(const RasterSource *first, const RasterSource *other, Error *error);
