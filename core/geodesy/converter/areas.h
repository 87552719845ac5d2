// Areas of use as PROJ compares points with them: boxes in the coordinates of the source CRS.
#pragma once
#include "core/geodesy/converter/context.h"
#include "core/geodesy/point.h"

typedef struct {
    double x_least, y_least, x_most, y_most;
} Box;

// Two boxes where it crosses the antimeridian.
typedef struct {
    int count;
    Box boxes[2];
} Area;

#define BOX_EVERYWHERE ((Box){-INFINITY, -INFINITY, INFINITY, INFINITY})
#define BOX_NOWHERE ((Box){INFINITY, INFINITY, -INFINITY, -INFINITY})

static inline bool box_holds(const Box *box, double x, double y) {
    return (x >= box->x_least) & (x <= box->x_most) & (y >= box->y_least) & (y <= box->y_most);
}

// From longitude and latitude in degrees on the CRS's own datum to the CRS; or NULL.
PJ *area_projector(Context *context, const PJ *crs);
// In longitude and latitude if the projector is NULL.
Area area_of(Context *context, const PJ *operation, PJ *projector);
// Holds the CRS's area of use and so many degrees around it, in the CRS's coordinates.
Box area_surroundings(Context *context, const PJ *crs, double degrees);
bool area_holds(const Area *area, Point point);
// Shrinks a box around the point until it lies clearly inside or clearly outside the area. A point
// close to the area's edge is then no longer in it.
void area_confine(const Area *area, Point point, Box *cell);
