// What a raster lost on its way into another format. Drivers drop or bend much without a word, so
// the only general test is to read the file back.
#pragma once
#include <gdal.h>

typedef struct {
    const char *misstated; // The first thing that the copy states falsely ("CRS"), or NULL.
    bool lacks_mask;       // That thing is a mask, which a nodata value could stand in for.
    // What the format only has no place for.
    bool lacks_crs, lacks_colours, lacks_alpha_label, joins_nodata;
} Losses;

// Values are not compared if `lossy`. Failures are left for gdal_ok.
Losses compare_copy(GDALDatasetH original, const char *path, bool lossy);
