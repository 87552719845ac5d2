// Any GDAL raster as a grid of heights: a point at the centre of each valid cell of band 1.
#pragma once
#include "io/points/format.h"

extern const PointFormat RASTER_FORMAT;
