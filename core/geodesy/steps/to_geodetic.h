// Earth-centred coordinates to the latitude and longitude, in degrees, of the nearest point of the
// ellipsoid, and the height above it. Where two are nearest, the northern one is taken.
//
// Taken forward again, the result is within 5 nm from -10 to 1000 km, 7 nm down to the centre, and
// 40 nm up to 40,000 km. NaN for a point that is not finite or lies beyond 1e100.
#pragma once
#include "core/geodesy/ellipsoid.h"
#include "core/geodesy/maths.h"
#include "core/geodesy/point.h"

// A vector in a meridian's plane: away from the axis, and along it.
typedef struct {
    double p, z;
} Meridional;

PORTABLE double axis_distance_squared(Point point) {
    return fma(point.x, point.x, point.y * point.y);
}

// Bowring (1976): the normal points from the centre of curvature to the point. `parametric` is the
// direction of a guess at the parametric latitude; leaving it unnormalised saves a division.
PORTABLE Meridional bowring_normal(const Ellipsoid *ellipsoid, Meridional at,
                                   Meridional parametric) {
    double p2 = parametric.p * parametric.p;
    double z2 = parametric.z * parametric.z;
    double length3 = (p2 + z2) * sqrt(p2 + z2);
    Meridional normal = {fma(at.p, length3, -ellipsoid->a_e2 * parametric.p * p2),
                         fma(at.z, length3, ellipsoid->b_ep2 * parametric.z * z2)};
    return normal;
}

// Solves u^2 + v^2 = 1 for s, where u = p / (s + a e^2) and v = z (b / a) / s are the cosine and
// sine of the parametric latitude. 1 / |(u, v)| is concave in s, so from below Newton's method
// climbs to the root wherever the point lies.
PORTABLE Meridional iterated_normal(const Ellipsoid *ellipsoid, Meridional at) {
    double z = GREATER(fabs(at.z), 1e-100); // In the equator's plane s could be 0.
    double flattened_z = z * (1 - ellipsoid->f);
    double s = GREATER(flattened_z, at.p - ellipsoid->a_e2);
    for (int i = 0; i < 100; i++) {
        double u = at.p / (s + ellipsoid->a_e2);
        double v = flattened_z / s;
        double length2 = fma(u, u, v * v);
        double slope = fma(u * u, s / (s + ellipsoid->a_e2), v * v);
        double next = fma(s, (sqrt(length2) - 1) * length2 / slope, s);
        if (!(next > s))
            break;
        s = next;
    }
    Meridional normal = {at.p / (s + ellipsoid->a_e2), (at.z < 0 ? -z : z) / s};
    return normal;
}

// This form of the height is insensitive to a small error in the normal's direction.
PORTABLE Point along_normal(const Ellipsoid *ellipsoid, Meridional at, Meridional normal,
                            double longitude) {
    double p2 = normal.p * normal.p;
    double support = sqrt(fma(ellipsoid->one_minus_e2 * normal.z, normal.z, p2));
    double height = fma(at.p, normal.p, fma(-ellipsoid->a, support, at.z * normal.z)) /
                    sqrt(fma(normal.z, normal.z, p2));
    return point_of(atan2_degrees(normal.z, normal.p), longitude, height);
}

PORTABLE bool to_geodetic_is_usual(const Ellipsoid *ellipsoid, Point point) {
    double distance2 = fma(point.z, point.z, axis_distance_squared(point));
    bool usual = distance2 >= ellipsoid->bowring_least;
    usual &= distance2 <= ellipsoid->bowring_most;
    return usual;
}

PORTABLE Point to_geodetic_usual(const Ellipsoid *ellipsoid, Point point) {
    double longitude = atan2_degrees(point.y, point.x);
    Meridional at = {sqrt(axis_distance_squared(point)), point.z};
    Meridional guess = {at.p * ellipsoid->b_over_a2, at.z * ellipsoid->inverse_a};
    Meridional normal = bowring_normal(ellipsoid, at, guess);
    Meridional better = {normal.p * ellipsoid->inverse_a, normal.z * ellipsoid->b_over_a2};
    return along_normal(ellipsoid, at, bowring_normal(ellipsoid, at, better), longitude);
}

PORTABLE Point to_geodetic(const Ellipsoid *ellipsoid, Point point) {
    if (to_geodetic_is_usual(ellipsoid, point))
        return to_geodetic_usual(ellipsoid, point);
    if (!(fma(point.z, point.z, axis_distance_squared(point)) <= 1e200))
        return point_if(false, point);
    double longitude = atan2_degrees(point.y, point.x);
    Meridional at = {sqrt(axis_distance_squared(point)), point.z};
    return along_normal(ellipsoid, at, iterated_normal(ellipsoid, at), longitude);
}
