// Reads PROJ's shift grids (GTX, NTv2, GeoTIFF) through GDAL, which is loaded with the first one.
#pragma once
#include "core/geodesy/grid.h"

// NULL if memory runs out.
GridStore *grid_store_open(void);
void grid_store_close(GridStore *store); // Frees its grids. Accepts NULL.
