// Tiles that make one raster: where each lies in it, and how it is read. No file stays open.
#pragma once
#include "io/raster/source.h"

#include <cpl_quad_tree.h>

enum { MOSAIC_LONGEST_SIDE = 1000000000 };

typedef struct {
    RasterSource source; // Suspended.
    Region place;
    char *failure; // Why it cannot be read, or NULL.
} Tile;

// Any thread may use a surveyed one.
typedef struct {
    Tile *tiles; // In the order of their names.
    int count;
    int width, height; // Of the rectangle around them all.
    CPLQuadTree *index;
} Mosaic;

// Opens every tile once, with the request's threads. `masks` has one for each, or is NULL. Refuses
// tiles that are unlike, or whose place is unknown. Close the mosaic even if this fails.
bool mosaic_survey(Mosaic *mosaic, SourceRequest request, char **names, char **masks, int count,
                   Error *error);
// The tiles that hold some of the region, in any order. Free the list with CPLFree.
const Tile **mosaic_tiles_in(const Mosaic *mosaic, Region region, int *count);
void mosaic_close(Mosaic *mosaic); // Accepts a zeroed one.
