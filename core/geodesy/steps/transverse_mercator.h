// Transverse Mercator by Krüger's series to the sixth order (Karney 2011), which is PROJ's too.
#pragma once
#include "core/geodesy/latitudes.h"
#include "core/geodesy/placement.h"

typedef struct {
    Placement placement;
    Conformal conformal;
    // Between the sphere's map and the ellipsoid's, in this step's direction, the complex number
    // w = northing + i easting moves by sin 2w times this polynomial in cos 2w.
    Series krueger;
    double widest; // The largest easting on the unit map.
} TransverseMercator;

PORTABLE bool krueger_is_spherical(const Series *krueger) {
    return krueger->terms[0] == 0;
}

// `twice` is of twice the northing; the others are of twice the easting.
PORTABLE MapPoint krueger_moved(const Series *krueger, MapPoint at, SinCos twice, double sinh_twice,
                                double cosh_twice) {
    MapPoint cosine = {-twice.sin * sinh_twice, twice.cos * cosh_twice};
    MapPoint sine = {twice.cos * sinh_twice, twice.sin * cosh_twice};
    // Real coefficients need only the remainder by the quadratic that has `cosine` as a root.
    double trace = 2 * cosine.y;
    double norm = fma(cosine.x, cosine.x, cosine.y * cosine.y);
    double linear = krueger->terms[SERIES_TERMS - 1];
    double constant = krueger->terms[SERIES_TERMS - 2];
    FOR_UNROLLED (int i = SERIES_TERMS - 3; i >= 0; i--) {
        double next = fma(trace, linear, constant);
        constant = fma(-norm, linear, krueger->terms[i]);
        linear = next;
    }
    MapPoint sum = {linear * cosine.x, fma(linear, cosine.y, constant)};
    MapPoint moved = {at.x + fma(sine.x, sum.y, sine.y * sum.x),
                      at.y + fma(sine.y, sum.y, -sine.x * sum.x)};
    return moved;
}

PORTABLE Point to_transverse_mercator(const TransverseMercator *map, Point point) {
    Slope slope = conformal_slope(&map->conformal, point.x);
    Point to = direction_of(slope, longitude_from_centre(&map->placement, point));
    MapPoint at = {0.5 * log_ratio(slope.length + to.y, slope.length - to.y),
                   RADIANS_PER_DEGREE * atan2_degrees(to.z, to.x)};
    // The double angles follow from the direction without more trigonometry.
    double factor = 2 / fma(to.x, to.x, to.z * to.z);
    SinCos twice = {factor * to.x * to.z, fma(factor * to.x, to.x, -1.0)};
    at = krueger_moved(&map->krueger, at, twice, factor * to.y * slope.length,
                       fma(factor * to.y, to.y, 1.0));
    bool valid = fabs(at.x) <= map->widest;
    valid &= fabs(to.y) < slope.length;
    return projected_if(valid, &map->placement, point, at.x, at.y);
}

PORTABLE Point from_transverse_mercator(const TransverseMercator *map, Point point) {
    MapPoint given = on_unit_map(&map->placement, point);
    double half_growth = 0.5 * bounded_exp(2 * given.x);
    double half_decay = 0.25 / half_growth;
    MapPoint at =
        krueger_moved(&map->krueger, given, sincos_degrees(2 * DEGREES_PER_RADIAN * given.y),
                      half_growth - half_decay, half_growth + half_decay);
    // The sphere's Mercator map, with the axes exchanged.
    Slope across = slope_of_isometric(at.x);
    Point turned = direction_of(across, DEGREES_PER_RADIAN * at.y);
    Point to = point_of(turned.x, turned.z, turned.y);
    // On a sphere PROJ keeps to the northing's hemisphere, even beyond the ends of the map.
    to.z = krueger_is_spherical(&map->krueger) ? copysign(to.z, at.y) : to.z;
    return geodetic_if(
        fabs(given.x) <= map->widest, &map->placement, point,
        geodetic_latitude(&map->conformal.back, slope_of_direction(to, across.length)),
        atan2_degrees(to.y, to.x));
}
