// Decodes a GeoTIFF's blocks on several threads, each with a dataset of its own, where GDAL's own
// threads cannot be trusted to.
#pragma once
#include "io/raster/source.h"

// Reads a part of a region through `dataset`, which is NULL at first and may be opened.
typedef bool PartReader(void *task, GDALDatasetH *dataset, Region part, Error *error);

// Cuts the region between blocks, and calls `read` for each part.
bool decoders_read(const RasterSource *source, Region region, PartReader *read, void *task,
                   Error *error);
