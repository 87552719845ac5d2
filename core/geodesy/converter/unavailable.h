// The operations that PROJ knows but cannot run for want of a grid, and what users are told of
// them.
#pragma once
#include "core/geodesy/converter/areas.h"

typedef struct {
    char *name;
    char *advice;    // Which grids it lacks, and how to get them.
    bool fetchable;  // By projsync.
    double accuracy; // In metres; negative if unknown.
    Area area;
} Gridless;

typedef struct {
    int count;
    Gridless *list; // The best first.
    bool noted;
} Unavailable;

// Keeps those of `known` that lack a grid.
bool unavailable_collect(Unavailable *unavailable, Context *context, const PJ_OBJ_LIST *known,
                         PJ *projector, Error *error);
void unavailable_free(Unavailable *unavailable);

// Notes, once, one that would serve the point better than this accuracy. Otherwise shrinks the cell
// to where none would.
void unavailable_note(Unavailable *unavailable, double accuracy, Point point, Box *cell);
// Says why only a ballpark operation is left, for the heights (`vertical`) or the datum shift.
void unavailable_refusal(const Unavailable *unavailable, const PJ *source, const PJ *target,
                         const Point *place, bool vertical, Error *error);
