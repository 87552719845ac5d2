// Notices rasters that look like adjoining tiles of one.
#pragma once
#include "io/raster/source.h"

#include <cpl_quad_tree.h>
#include <pthread.h>

typedef struct Footprint Footprint;

// Initialise the lock, and zero the rest.
typedef struct {
    pthread_mutex_t lock;
    CPLQuadTree *index;
    Footprint *newest;
    bool found;
} Seams;

// From any thread. Gives the name of an earlier raster that this one adjoins, but only the first
// time that there is one; else NULL. The source's name must outlive the seams.
const char *seams_add(Seams *seams, const RasterSource *source);
void seams_free(Seams *seams);
