// Whether two rasters put their pixels in the same places.
#pragma once
#include <gdal.h>

// Text formats round their coordinates, so places this many pixels apart count as one.
constexpr double GRID_TOLERANCE = 0.01;

// Either may be NULL.
bool crs_same(OGRSpatialReferenceH first, OGRSpatialReferenceH second);
// The geotransform from one raster's pixels to another's. False, with `map` as it was, if either
// has none.
bool grid_map(GDALDatasetH from, GDALDatasetH to, double map[6]);
// What `other` lacks or changes of the model's georeferencing ("CRS"), or NULL. With `upside_down`,
// its rows are taken in reverse.
const char *grid_difference(GDALDatasetH model, GDALDatasetH other, bool upside_down);
