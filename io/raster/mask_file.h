// A raster of its own that says which pixels of an input are invalid, such as a cloud mask.
#pragma once
#include "io/gdal/library.h"
#include "io/raster/region.h"

#include <stdint.h>

// Besides these, 0, NaN and the mask's own nodata make a pixel invalid.
typedef struct {
    double *values;
    int count;
} MaskValues;

typedef struct {
    const char *name; // NULL where there is no mask.
    MaskValues invalid;
    GDALDatasetH dataset;
    // The input's pixel (x, y) is the mask's ((x + left) / step_x, (y + top) / step_y).
    int left, top, step_x, step_y;
} MaskFile;

// Set the first two fields. Refuses a mask that is not aligned with `input`, or does not cover it.
bool mask_file_open(MaskFile *mask, GDALDatasetH input, Error *error);
// Sets to 0 the pixels of `valid`, a region of the input, that the mask rules out. A mask with
// several bands is taken at `band_number`.
bool mask_file_apply(const MaskFile *mask, int band_number, Region region, uint8_t *valid,
                     size_t pitch, Error *error);
void mask_file_close(MaskFile *mask);
