// The fields of an ENVI header that describe the data, such as wavelengths. GDAL shows them as the
// metadata domain "ENVI", but its copies leave them behind.
#pragma once
#include "io/raster/source.h"

// Cuts the target's fields down to what holds for the source's chosen bands, or for no band.
void envi_select_fields(const RasterSource *source, GDALDatasetH target, bool has_bands);
// Completes the header of a copy that is still open, and will be known as `name`.
void envi_complete_header(GDALDatasetH original, GDALDatasetH copy, const char *name);
