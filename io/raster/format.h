// The format of an output: its driver, its creation options, and the copy into it.
#pragma once
#include "io/raster/source.h"

typedef struct {
    GDALDriverH driver;
    CSLConstList options; // The user's.
} RasterFormat;

GDALDriverH format_geotiff(void);
// The driver called `wanted`, or without one the driver for the file's extension: the input's own
// where that fits, and GeoTIFF where there is no extension. The source may be NULL.
GDALDriverH format_driver(const char *name, const char *wanted, const RasterSource *source,
                          Error *error);
// GeoTIFF or COG.
bool format_is_tiff(RasterFormat format);
// Whether tiles can go straight into the output.
bool format_is_direct(RasterFormat format);
// Ours, under the user's. Free them with CSLDestroy.
char **format_options(RasterFormat format, const RasterSource *source, int threads);
// Turns the GeoTIFF `interim` into `path`, and fails if that misstates it. `name` is for messages.
bool format_convert(RasterFormat format, CSLConstList options, const char *interim,
                    const char *path, const char *name, Error *error);
