// What GDAL's LIBKML driver needs help with.
#pragma once
#include "io/vector/sink.h"

// From the file's text, since GDAL does not tell a track's altitudeMode.
KmlTracks kml_find_tracks(const char *path);
// Whether any of the layer's heights are marked as above sea level.
bool kml_has_absolute_heights(const VectorSource *source, OGRLayerH layer);
// For a feature of the open layer, which has a `mode_field`.
bool kml_is_above_ground(const VectorSource *source, OGRFeatureH feature, OGRwkbGeometryType type);

// Before 3.9.1, GDAL copies the whole document for each typed value in it. There it is told to
// write untyped values, which get their types back once the file is closed.
// Call these before a layer is created, once it has its fields, and after closing.
void kml_defer_types(VectorSink *sink);
void kml_record_types(VectorSink *sink);
bool kml_restore_types(const VectorSink *sink, Error *error);
