// The operations that PROJ has for a conversion, and which of them it gives a point.
#pragma once
#include "core/geodesy/converter/route.h"
#include "core/geodesy/converter/unavailable.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    char *text; // As a PROJ string, with the route's tail.
    char *name;
    double accuracy;     // In metres; negative if unknown.
    const char *refusal; // Why it must not be used, or NULL.
    bool needs_epoch;
    Area area;
    bool translated; // Tried, that is: when first needed, as it may load a grid.
    Plan *plan;      // NULL leaves it to PROJ.
    atomic_bool used;
} Operation;

typedef struct {
    Context *context;
    const Route *route;
    pthread_mutex_t lock; // Over the context and its objects, and what changes in the lists.
    int count;
    Operation *list;
    // Where there are several: PROJ's own list, and the object that picks from it point by point.
    PJ_OBJ_LIST *candidates;
    PJ *chooser;
    Unavailable unavailable;
    bool has_boxes; // Else the areas are in longitude and latitude.
    Error no_geoid; // The refusal of an operation that skips a vertical datum.
} Operations;

enum { NO_OPERATION = -1 }; // The point lies in no area of use.

void operations_open(Operations *operations, Context *context, const Route *route);
void operations_close(Operations *operations);

// Either fills the list, or refuses. `operation` may be NULL, which leaves the route's tail.
bool operations_use(Operations *operations, const PJ *operation, Error *error);
bool operations_find(Operations *operations, const PJ *source, const PJ *target,
                     bool allow_ballpark, Error *error);

// Any thread may call these. The point is in PROJ's coordinates, and the answer holds for all of
// the cell, which may not include it. Notes a better operation that lacks its grid.
int operations_pick(Operations *operations, Point point, Box *cell);
const Plan *operations_plan(Operations *operations, int index);
