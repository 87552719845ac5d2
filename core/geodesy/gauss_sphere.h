// Gauss's conformal sphere, which fits the ellipsoid best around one point. Directions on it are
// tilted so that x points there, y to the east and z to the north.
#pragma once
#include "core/geodesy/latitudes.h"
#include "core/geodesy/placement.h"

typedef struct {
    Placement placement;
    Conformal conformal;
    double stretch, inverse_stretch; // Of longitudes and isometric latitudes.
    double shift;                    // Of isometric latitudes.
    SinCos centre;                   // Its latitude on the sphere.
} GaussSphere;

typedef struct {
    Point direction;
    double length;
} Ray;

PORTABLE Ray to_gauss_sphere(const GaussSphere *sphere, Point geodetic) {
    double isometric = isometric_of(conformal_slope(&sphere->conformal, geodetic.x));
    Slope slope = slope_of_isometric(fma(sphere->stretch, isometric, sphere->shift));
    double longitude = sphere->stretch * longitude_from_centre(&sphere->placement, geodetic);
    Ray ray = {tilted(sphere->centre, direction_of(slope, longitude)), slope.length};
    return ray;
}

// The direction is no longer tilted.
PORTABLE Point from_gauss_sphere(const GaussSphere *sphere, Point projected, Point direction,
                                 double length) {
    double isometric = isometric_of(slope_of_direction(direction, length));
    Slope slope = slope_of_isometric((isometric - sphere->shift) * sphere->inverse_stretch);
    return geodetic_if(true, &sphere->placement, projected,
                       geodetic_latitude(&sphere->conformal.back, slope),
                       atan2_degrees(direction.y, direction.x) * sphere->inverse_stretch);
}
