// Oblique stereographic (EPSG method 9809), by way of Gauss's sphere.
#pragma once
#include "core/geodesy/gauss_sphere.h"

PORTABLE Point to_oblique_stereographic(const GaussSphere *sphere, Point point) {
    Ray ray = to_gauss_sphere(sphere, point);
    double depth = ray.length + ray.direction.x;
    double factor = 2 / depth;
    return projected_if(depth > 0, &sphere->placement, point, factor * ray.direction.y,
                        factor * ray.direction.z);
}

PORTABLE Point from_oblique_stereographic(const GaussSphere *sphere, Point point) {
    MapPoint at = on_unit_map(&sphere->placement, point);
    double half_radius2 = 0.25 * fma(at.x, at.x, at.y * at.y);
    Point to = untilted(sphere->centre, point_of(1 - half_radius2, at.x, at.y));
    return from_gauss_sphere(sphere, point, to, 1 + half_radius2);
}
