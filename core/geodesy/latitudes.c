#include "core/geodesy/latitudes.h"

typedef long double OfLatitude(const Ellipsoid *ellipsoid, long double latitude);

// atanh(e x) / e, which is x on a sphere.
static long double eccentric_atanh(const Ellipsoid *ellipsoid, long double x) {
    long double e = sqrtl(ellipsoid->e2);
    return e > 0 ? atanhl(e * x) / e : x;
}

long double exact_isometric(const Ellipsoid *ellipsoid, long double latitude) {
    long double sine = sinl(latitude);
    // Rounding can put a pole just beyond pi / 2.
    return asinhl(sine / fabsl(cosl(latitude))) - ellipsoid->e2 * eccentric_atanh(ellipsoid, sine);
}

long double exact_parallel_radius(const Ellipsoid *ellipsoid, long double latitude) {
    long double sine = sinl(latitude);
    return cosl(latitude) / sqrtl(1 - ellipsoid->e2 * sine * sine);
}

long double exact_zone_area(const Ellipsoid *ellipsoid, long double latitude) {
    long double sine = sinl(latitude);
    return (1.0L - ellipsoid->e2) *
           (sine / (1 - ellipsoid->e2 * sine * sine) + eccentric_atanh(ellipsoid, sine));
}

static long double conformal_latitude(const Ellipsoid *ellipsoid, long double latitude) {
    return atanl(sinhl(exact_isometric(ellipsoid, latitude)));
}

static long double authalic_latitude(const Ellipsoid *ellipsoid, long double latitude) {
    return asinl(exact_zone_area(ellipsoid, latitude) / exact_zone_area(ellipsoid, M_PI_2l));
}

// The polynomial through the points, by Newton's divided differences. Overwrites y.
static Series interpolate(const long double *x, long double *y) {
    for (int order = 1; order < SERIES_TERMS; order++)
        for (int i = SERIES_TERMS - 1; i >= order; i--)
            y[i] = (y[i] - y[i - 1]) / (x[i] - x[i - order]);
    for (int node = SERIES_TERMS - 2; node >= 0; node--)
        for (int i = node; i < SERIES_TERMS - 1; i++)
            y[i] -= x[node] * y[i + 1];
    Series series;
    for (int i = 0; i < SERIES_TERMS; i++)
        series.terms[i] = (double)y[i];
    return series;
}

typedef struct {
    long double geodetic_sin2[SERIES_TERMS], auxiliary_sin2[SERIES_TERMS];
    long double sin_ratio[SERIES_TERMS], cos_ratio[SERIES_TERMS], back[SERIES_TERMS];
} Samples;

// Evenly spaced latitudes are Chebyshev's nodes in the squared sine.
static Samples sample(const Ellipsoid *ellipsoid, OfLatitude *auxiliary_of) {
    Samples samples;
    for (int i = 0; i < SERIES_TERMS; i++) {
        long double geodetic = M_PI_2l * (i + 0.5L) / SERIES_TERMS;
        long double auxiliary = ellipsoid->e2 > 0 ? auxiliary_of(ellipsoid, geodetic) : geodetic;
        long double sine = sinl(auxiliary);
        long double cosine = cosl(auxiliary);
        samples.geodetic_sin2[i] = sinl(geodetic) * sinl(geodetic);
        samples.auxiliary_sin2[i] = sine * sine;
        samples.sin_ratio[i] = sine / sinl(geodetic);
        samples.cos_ratio[i] = cosine / cosl(geodetic);
        samples.back[i] = (geodetic - auxiliary) * (180 / M_PIl) / (sine * cosine);
    }
    return samples;
}

Conformal conformal_of(const Ellipsoid *ellipsoid) {
    Samples samples = sample(ellipsoid, conformal_latitude);
    long double rise[SERIES_TERMS];
    long double length[SERIES_TERMS];
    for (int i = 0; i < SERIES_TERMS; i++) {
        rise[i] = samples.sin_ratio[i] / samples.cos_ratio[i];
        length[i] = 1 / samples.cos_ratio[i];
    }
    return (Conformal){interpolate(samples.geodetic_sin2, rise),
                       interpolate(samples.geodetic_sin2, length),
                       interpolate(samples.auxiliary_sin2, samples.back)};
}

Authalic authalic_of(const Ellipsoid *ellipsoid) {
    Samples samples = sample(ellipsoid, authalic_latitude);
    return (Authalic){interpolate(samples.geodetic_sin2, samples.sin_ratio),
                      interpolate(samples.geodetic_sin2, samples.cos_ratio),
                      interpolate(samples.auxiliary_sin2, samples.back)};
}
