// Between ECEF and azimuth (from 0 up to 360, clockwise from north), elevation and slant range.
#pragma once
#include "core/geodesy/maths.h"
#include "core/geodesy/steps/affine.h"

PORTABLE Point to_aer(const Affine *to_enu, Point point) {
    Point enu = affine_unchecked(to_enu, point);
    double level2 = fma(enu.x, enu.x, enu.y * enu.y);
    double range = sqrt(fma(enu.z, enu.z, level2));
    double azimuth = atan2_degrees(enu.x, enu.y);
    azimuth += azimuth < 0 ? 360.0 : 0.0;
    azimuth = azimuth < 360 ? azimuth : 0.0; // A hair west of north rounds up.
    return point_if(range <= DBL_MAX, point_of(azimuth, atan2_degrees(enu.z, sqrt(level2)), range));
}

// NaN for an azimuth beyond 360, an elevation beyond 90 or a negative range.
PORTABLE Point from_aer(const Affine *from_enu, Point point) {
    bool valid = fabs(point.x) <= 360;
    valid &= fabs(point.y) <= 90;
    valid &= point.z >= 0;
    valid &= point.z <= 1e300;
    SinCos azimuth = sincos_degrees(point.x);
    SinCos elevation = sincos_degrees(point.y);
    double level = point.z * elevation.cos;
    Point enu = point_of(level * azimuth.sin, level * azimuth.cos, point.z * elevation.sin);
    return point_if(valid, affine_unchecked(from_enu, enu));
}
