// A band of an input: its type, its nodata and what its values stand for.
#pragma once
#include "io/gdal/library.h"
#include "io/raster/nodata.h"

// Nodata as a file states it, which may be NaN or out of range, and the pixels that this matches.
typedef struct {
    bool present;
    double value; // Too coarse for 64-bit integers.
    Nodata matches;
} DeclaredNodata;

typedef struct {
    int number; // In its file, from 1.
    GDALRasterBandH handle;
    DeclaredNodata nodata;
    bool is_alpha;
} SourceBand;

// The type in which it is read: its own, but Float32 for Float16.
GDALDataType band_data_type(GDALRasterBandH band);
// False for a type that has no order, or no kernel.
bool band_pixel_type(GDALRasterBandH band, PixelType *type);
bool band_is_alpha(GDALRasterBandH band);
bool band_same_scaling(const SourceBand *a, const SourceBand *b);
// A colour table, category names or a thematic attribute table.
bool band_has_classes(GDALRasterBandH band);
DeclaredNodata band_nodata(GDALRasterBandH band, PixelType type);
// From a number, "nan" or "none". False if no pixel of the type can have that value.
bool nodata_parse(const char *text, PixelType type, DeclaredNodata *nodata);
