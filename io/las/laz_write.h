// Compresses records into chunks of a fixed size, however they arrive, on threads of its own.
#pragma once
#include "io/las/destination.h"
#include "io/las/laz.h"

typedef struct LazSink LazSink;

// Also gives the content of LASzip's record. LASzip must be loaded.
LazSink *laz_sink_open(Destination *file, int format, size_t record_size, int threads,
                       LazParameters *parameters, Error *error);
// Where the points start. The file is the sink's from then until it finishes.
bool laz_sink_begin(LazSink *sink, Error *error);
bool laz_sink_write(LazSink *sink, const uint8_t *records, size_t count, Error *error);
bool laz_sink_finish(LazSink *sink, Error *error);
void laz_sink_close(LazSink *sink); // Accepts NULL.
