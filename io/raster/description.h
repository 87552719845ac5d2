// Everything that describes a raster, other than its pixels and what was derived from them.
#pragma once
#include "io/raster/source.h"

// What one scene says of itself, such as its date, is not true of a composite. Labels of `first`
// that `other` does not share are left out of later copies.
void description_dispute(RasterSource *first, const RasterSource *other);
const char *description_band_name(const RasterSource *source, int band);

// All of these leave failures for gdal_ok.
void description_copy_metadata(const RasterSource *source, GDALDatasetH target, bool has_bands);
// For a target that starts at the source's `first_row`. It follows any copy of the metadata.
void description_copy_grid(const RasterSource *source, int first_row, GDALDatasetH target);
// What a band's values mean: scale, offset, unit and classes.
void description_copy_meaning(GDALRasterBandH from, GDALRasterBandH to);
// Which band it is: name, colour and metadata.
void description_copy_identity(const RasterSource *source, int band, GDALRasterBandH to);
void description_set_nodata(GDALRasterBandH band, DeclaredNodata nodata);
