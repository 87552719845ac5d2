// A layer's CRS, and whether a format states it truly.
#pragma once
#include "io/points/format.h"

#include <gdal.h>
#include <ogr_srs_api.h>

// False for NULL, and for what formats write in place of a CRS that they were not given.
bool crs_is_stated(OGRSpatialReferenceH crs);
// As WKT2. Free it with VSIFree.
char *crs_as_text(OGRSpatialReferenceH crs);
// Whether its data has the axes the other way round from the usual order of GIS files.
bool crs_has_y_first(OGRSpatialReferenceH crs);

// The target's CRS, or NULL for none. Free each with OSRRelease.
bool crs_of_target(const PointTarget *target, OGRSpatialReferenceH *crs, Error *error);
// What to give the driver so that it states `crs` and moves no point. Fails if there is no way.
bool crs_for_driver(OGRSpatialReferenceH crs, GDALDriverH driver, const PointRequest *request,
                    OGRSpatialReferenceH *given, Error *error);
// Fails if a layer written in `crs` and read back in `found` is misstated; notes what is unstated.
bool crs_survives(OGRSpatialReferenceH crs, OGRSpatialReferenceH found, GDALDriverH driver,
                  const PointRequest *request, Error *error);
