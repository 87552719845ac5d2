// Swiss oblique Mercator (EPSG method 9815 with an azimuth of 90 degrees): Mercator's map of
// Gauss's sphere, tilted. As in PROJ, each direction folds the far hemisphere onto the near one.
#pragma once
#include "core/geodesy/gauss_sphere.h"

PORTABLE Point to_swiss_mercator(const GaussSphere *sphere, Point point) {
    Ray ray = to_gauss_sphere(sphere, point);
    return projected_if(true, &sphere->placement, point,
                        RADIANS_PER_DEGREE * atan2_degrees(ray.direction.y, fabs(ray.direction.x)),
                        isometric_of(slope_of_direction(ray.direction, ray.length)));
}

PORTABLE Point from_swiss_mercator(const GaussSphere *sphere, Point point) {
    MapPoint at = on_unit_map(&sphere->placement, point);
    Slope slope = slope_of_isometric(at.y);
    Point to = untilted(sphere->centre, direction_of(slope, DEGREES_PER_RADIAN * at.x));
    return from_gauss_sphere(sphere, point, point_of(fabs(to.x), to.y, to.z), slope.length);
}
