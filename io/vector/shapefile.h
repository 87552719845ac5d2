// From one Shapefile to another, the table of attributes is copied as the file that it is.
#pragma once
#include "io/vector/sink.h"

// If the source's open layer can go this way, sets its `table_path` and stops reading its fields.
void shapefile_set_table_aside(VectorSource *source);
// Reopens the new layer without the table that GDAL would otherwise write, slowly, row by row.
bool shapefile_drop_table(VectorSink *sink);
// Adds null shapes up to this id, for the rows that the table marks as deleted.
bool shapefile_skip_to(VectorSink *sink, int64_t id);
// Once GDAL has closed the output.
bool shapefile_copy_table(const VectorSink *sink);

void shapefile_note_missing_table(const VectorSource *source);
// For those that this thread opens or creates, whatever they declare, until it is called with NULL.
void shapefile_use_encoding(const char *encoding);
