// An oblate ellipsoid or a sphere, with the constants that the kernels would otherwise derive.
#pragma once
#include "core/error.h"

BEGIN_C

typedef struct {
    double a, f, b; // Semi-major axis, flattening, semi-minor axis.
    double e2;      // First eccentricity, squared.
    double one_minus_e2;
    double inverse_a, b_over_a2;
    double a_e2, b_ep2; // How far the evolute reaches along the equator and along the axis.
    // Between these squared distances from the centre, two Bowring steps are exact.
    double bowring_least, bowring_most;
} Ellipsoid;

// An inverse flattening of 0 gives a sphere.
Ellipsoid ellipsoid_of(double a, double inverse_flattening);
Ellipsoid ellipsoid_wgs84(void);
// One of PROJ's names, in any case, or "A,RF".
bool ellipsoid_parse(const char *text, Ellipsoid *ellipsoid, Error *error);

END_C
