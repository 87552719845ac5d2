// The inputs of one job: a raster, or the rasters of a stack, which must be alike.
#pragma once
#include "io/raster/neighbours.h"

typedef struct {
    RasterSource *sources;
    int count;
    int kept_open; // The sources from this index on are suspended between reads.
    char **files;  // Of them all, ending in NULL.
    bool accepts_classes;
    Canvas canvas;          // All of a source, until the caller changes it.
    Neighbours *neighbours; // Where the canvas is a mosaic and the source its area; else NULL.
} Inputs;

// Zero all but accepts_classes first. The inputs must be closed even after a failure.
bool inputs_add(Inputs *inputs, SourceRequest request, Error *error);
// For a stack of one raster's bands.
bool inputs_bands_are_alike(const Inputs *inputs, Error *error);
// Whether the canvas's east edge meets its west edge.
bool inputs_span_globe(const Inputs *inputs);
void inputs_close(Inputs *inputs);
