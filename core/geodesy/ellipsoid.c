#include "core/geodesy/ellipsoid.h"

#include <math.h>
#include <proj.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

Ellipsoid ellipsoid_of(double a, double inverse_flattening) {
    long double f = inverse_flattening == 0 ? 0 : 1.0L / inverse_flattening;
    long double e2 = f * (2 - f);
    bool like_the_earth = f < 1.0 / 280;
    return (Ellipsoid){.a = a,
                       .f = f,
                       .b = a * (1 - f),
                       .e2 = e2,
                       .one_minus_e2 = (1 - f) * (1 - f),
                       .inverse_a = 1 / a,
                       .b_over_a2 = (1 - f) / a,
                       .a_e2 = a * e2,
                       .b_ep2 = a * e2 / (1 - f),
                       .bowring_least = like_the_earth ? 0.5 * a * a : INFINITY,
                       .bowring_most = 1e12 * a * a}; // Its powers overflow far beyond that.
}

Ellipsoid ellipsoid_wgs84(void) {
    return ellipsoid_of(6378137, 298.257223563);
}

// PROJ lists "a=..." with either "rf=..." or "b=...".
static Ellipsoid from_listing(const PJ_ELLPS *listed) {
    double a = strtod(strchr(listed->major, '=') + 1, NULL);
    double shape = strtod(strchr(listed->ell, '=') + 1, NULL);
    if (listed->ell[0] == 'b')
        return ellipsoid_of(a, shape == a ? 0 : a / (a - shape));
    return ellipsoid_of(a, shape);
}

bool ellipsoid_parse(const char *text, Ellipsoid *ellipsoid, Error *error) {
    for (const PJ_ELLPS *listed = proj_list_ellps(); listed->id; listed++) {
        if (strcasecmp(text, listed->id) == 0) {
            *ellipsoid = from_listing(listed);
            return true;
        }
    }
    char *comma = NULL;
    char *end = NULL;
    double a = strtod(text, &comma);
    double inverse_flattening = *comma == ',' ? strtod(comma + 1, &end) : 0;
    if (!end || end == comma + 1 || *end)
        return fail_usage(error, "expected a name that `proj -le` lists, such as GRS80, or A,RF");
    if (!(a >= 1e-3 && a <= 1e12))
        return fail_usage(error, "expected a semi-major axis from 0.001 to 1e12 metres");
    // Above the range lies a semi-minor axis given by mistake, below it a flattening.
    if (inverse_flattening != 0 && !(inverse_flattening >= 1.5 && inverse_flattening <= 1e5))
        return fail_usage(error, "expected an inverse flattening from 1.5 to 100000, or 0 for a "
                                 "sphere");
    *ellipsoid = ellipsoid_of(a, inverse_flattening);
    return true;
}
