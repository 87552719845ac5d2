// GeoJSON's ids and foreign members, which GDAL shows only in the text that it keeps as native
// data.
#pragma once
#include "io/vector/source.h"

// Whether the first features have "id" as a member, and not as a property.
bool geojson_has_id_members(const char *path);
// GDAL numbers the features that have no id, without regard to the others' ids.
bool geojson_find_repeated_ids(SourceLayer *layer, Error *error);
// True too where there is no native data to tell.
bool geojson_has_id(OGRFeatureH feature);
// As the file has it, since later versions of GDAL renumber a feature whose id is taken.
int64_t geojson_id(OGRFeatureH feature, int64_t otherwise);
// Drops a stale crs and keeps ids in their places. GDAL renews a bbox by itself.
void geojson_renew_members(OGRFeatureH feature);
