// The conformal and authalic latitudes, which map an ellipsoid onto a sphere keeping angles or
// areas. Each function of latitude is a short polynomial that is fitted to the ellipsoid.
#pragma once
#include "core/geodesy/ellipsoid.h"
#include "core/geodesy/exponential.h"
#include "core/geodesy/point.h"

enum { SERIES_TERMS = 6 };

// Up to this flattening the series are exact to rounding.
#define SERIES_MOST_FLATTENING (1.0 / 150)

// A polynomial, from its constant term up.
typedef struct {
    double terms[SERIES_TERMS];
} Series;

// In the squared sine of the geodetic latitude, whose sine and cosine are s and c.
typedef struct {
    Series rise, length; // The conformal latitude's direction is (c, s rise), and has this length.
    Series back;         // See geodetic_latitude.
} Conformal;

typedef struct {
    Series sin, cos; // The authalic latitude's sine over s, and its cosine over c.
    Series back;
} Authalic;

BEGIN_C
Conformal conformal_of(const Ellipsoid *ellipsoid);
Authalic authalic_of(const Ellipsoid *ellipsoid);

// In closed form, for setting up. Latitudes are in radians, lengths in semi-major axes.
long double exact_isometric(const Ellipsoid *ellipsoid, long double latitude);
long double exact_parallel_radius(const Ellipsoid *ellipsoid, long double latitude);
// The area between the equator and the parallel, over pi.
long double exact_zone_area(const Ellipsoid *ellipsoid, long double latitude);
END_C

PORTABLE double series_at(const Series *series, double x) {
    double sum = series->terms[SERIES_TERMS - 1];
    FOR_UNROLLED (int i = SERIES_TERMS - 2; i >= 0; i--)
        sum = fma(sum, x, series->terms[i]);
    return sum;
}

// A latitude as a vector in its meridian's plane.
typedef struct {
    double run, rise, length;
} Slope;

PORTABLE Slope conformal_slope(const Conformal *conformal, double latitude) {
    SinCos geodetic = sincos_degrees(latitude);
    double square = geodetic.sin * geodetic.sin;
    Slope slope = {GREATER(geodetic.cos, 0.0), geodetic.sin * series_at(&conformal->rise, square),
                   series_at(&conformal->length, square)};
    return slope;
}

PORTABLE Slope authalic_slope(const Authalic *authalic, double latitude) {
    SinCos geodetic = sincos_degrees(latitude);
    double square = geodetic.sin * geodetic.sin;
    Slope slope = {GREATER(geodetic.cos, 0.0) * series_at(&authalic->cos, square),
                   geodetic.sin * series_at(&authalic->sin, square), 1};
    return slope;
}

// From either latitude. The difference, over that one's sine and cosine, is `back` in its squared
// sine.
PORTABLE double geodetic_latitude(const Series *back, Slope slope) {
    double share = slope.rise / (slope.length * slope.length);
    return fma(share * slope.run, series_at(back, share * slope.rise),
               atan2_degrees(slope.rise, slope.run));
}

// PROJ's poles lie as far from the true ones as pi / 2 is from the nearest double, so Mercator and
// stereographic maps show them.
PORTABLE double run_short_of_pole(Slope slope) {
    return GREATER(slope.run, 6.123233995736766e-17);
}

// The isometric latitude is the northing on Mercator's map of the unit sphere.
PORTABLE double isometric_of(Slope slope) {
    double outer = slope.length + fabs(slope.rise);
    return copysign(log_ratio(outer, run_short_of_pole(slope)), slope.rise);
}

PORTABLE Slope slope_of_isometric(double isometric) {
    double growth = bounded_exp(isometric);
    Slope slope = {2 * growth, fma(growth, growth, -1.0), fma(growth, growth, 1.0)};
    return slope;
}

// A direction from the sphere's centre: x to longitude 0 on the equator, y to the east, z north.
PORTABLE Point direction_of(Slope slope, double longitude) {
    SinCos around = sincos_degrees(longitude);
    return point_of(slope.run * around.cos, slope.run * around.sin, slope.rise);
}

PORTABLE Slope slope_of_direction(Point direction, double length) {
    Slope slope = {sqrt(fma(direction.x, direction.x, direction.y * direction.y)), direction.z,
                   length};
    return slope;
}

// Turns the sphere so that the point at this latitude on meridian 0 comes to the equator.
PORTABLE Point tilted(SinCos latitude, Point direction) {
    return point_of(fma(latitude.cos, direction.x, latitude.sin * direction.z), direction.y,
                    fma(latitude.cos, direction.z, -latitude.sin * direction.x));
}

PORTABLE Point untilted(SinCos latitude, Point direction) {
    SinCos opposite = {-latitude.sin, latitude.cos};
    return tilted(opposite, direction);
}
