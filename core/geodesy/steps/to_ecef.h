// Latitude and longitude in degrees, and height, to Earth-centred coordinates.
// Within 3.5 nm up to 100 km. NaN for a latitude beyond 90 or a longitude beyond 360.
#pragma once
#include "core/geodesy/ellipsoid.h"
#include "core/geodesy/maths.h"
#include "core/geodesy/point.h"

PORTABLE Point to_ecef(const Ellipsoid *ellipsoid, Point point) {
    bool valid = fabs(point.x) <= 90;
    valid &= fabs(point.y) <= 360;
    valid &= fabs(point.z) <= DBL_MAX;
    SinCos lat = sincos_degrees(point.x);
    double normal = ellipsoid->a / sqrt(fma(-ellipsoid->e2 * lat.sin, lat.sin, 1.0));
    double from_axis = fma(normal, lat.cos, point.z * lat.cos);
    double z = fma(normal, lat.sin, fma(-ellipsoid->e2, normal, point.z) * lat.sin);
    SinCos lon = sincos_degrees(point.y);
    return point_if(valid, point_of(from_axis * lon.cos, from_axis * lon.sin, z));
}
