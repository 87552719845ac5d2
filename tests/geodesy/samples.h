// Seeded points all over the globe, and the textbook formula in long double.
#pragma once
#include "core/geodesy/plan.h"
#include "core/random.h"

typedef struct {
    long double x, y, z;
} ExactPoint;

static inline ExactPoint exact_ecef(double a, double inverse_flattening, Point geodetic) {
    long double f = inverse_flattening == 0 ? 0 : 1.0L / inverse_flattening;
    long double lat = geodetic.x * (M_PIl / 180);
    long double lon = geodetic.y * (M_PIl / 180);
    long double normal = a / hypotl(cosl(lat), (1 - f) * sinl(lat));
    long double from_axis = (normal + geodetic.z) * cosl(lat);
    return (ExactPoint){from_axis * cosl(lon), from_axis * sinl(lon),
                        (normal * (1 - f) * (1 - f) + geodetic.z) * sinl(lat)};
}

// One in four lies on or very near a multiple of 45: poles, equator, antimeridian.
static inline double sample_angle(uint64_t *seed, double limit) {
    double angle = limit * (2 * random_fraction(seed) - 1);
    if (random_next(seed) % 4 != 0)
        return angle;
    double offset = ldexp(random_fraction(seed) - 0.5, -(int)(random_next(seed) % 70));
    return fmax(-limit, fmin(limit, 45 * round(angle / 45) + offset));
}

static inline Point sample_geodetic(uint64_t *seed, double lowest, double highest) {
    double lat = sample_angle(seed, 90);
    double lon = sample_angle(seed, 180);
    return point_of(lat, lon, lowest + (highest - lowest) * random_fraction(seed));
}

static inline Point rounded(ExactPoint point) {
    return point_of((double)point.x, (double)point.y, (double)point.z);
}
