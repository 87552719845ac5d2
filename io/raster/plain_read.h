// An uncompressed GeoTIFF, read past GDAL by any number of threads at once.
#pragma once
#include "io/raster/source.h"

// NULL if the source is anything else, or is masked, sparse or cut short: GDAL then reads it.
PlainReader *plain_reader_open(const RasterSource *source);
// As source_read, for one band. `scratch` belongs to the calling thread.
bool plain_read(const RasterSource *source, int band, Region region, void *pixels, size_t pitch,
                Buffer *scratch, Error *error);
// Has the system fetch the rows that follow, as many as the region's share of its own rows.
void plain_read_ahead(const RasterSource *source, int band, Region region);
void plain_reader_close(PlainReader *reader); // Accepts NULL.
