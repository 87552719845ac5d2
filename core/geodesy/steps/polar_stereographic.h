// Polar stereographic (EPSG methods 9810 and 9829): the conformal cone whose constant is 1 or -1.
#pragma once
#include "core/geodesy/latitudes.h"
#include "core/geodesy/placement.h"

typedef struct {
    Cone cone;
    Conformal conformal;
    double largest_radius;
} PolarStereographic;

PORTABLE Point to_polar_stereographic(const PolarStereographic *map, Point point) {
    Slope slope = conformal_slope(&map->conformal, map->cone.constant * point.x);
    // The tangent of half the colatitude, in the form that does not cancel.
    double outer = slope.length + fabs(slope.rise);
    bool near_side = slope.rise > 0;
    double radius =
        (near_side ? slope.run : outer) / (near_side ? outer : run_short_of_pole(slope));
    return cone_projected_if(radius <= map->largest_radius, &map->cone, point, radius);
}

PORTABLE Point from_polar_stereographic(const PolarStereographic *map, Point point) {
    double radius2 = cone_radius_squared(&map->cone, point);
    Slope slope = {2 * sqrt(radius2), map->cone.constant * (1 - radius2), 1 + radius2};
    return cone_geodetic_if(true, &map->cone, point,
                            geodetic_latitude(&map->conformal.back, slope));
}
