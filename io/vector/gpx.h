// What GDAL's GPX driver would lose.
#pragma once
#include "io/vector/sink.h"

// May replace the dataset with one that has more fields.
void gpx_reveal_extensions(VectorSource *source);
// Has extensions that nest elements read as text. GDAL may take them for numbers, and then reads 0.
void gpx_keep_nested_extensions(OGRFeatureDefnH definition);

// From GPX to GPX, replaces the closed output by the input's document with the output's positions.
bool gpx_restore_document(const VectorSink *sink, Error *error);
