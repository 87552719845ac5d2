#include "core/geodesy/projection_tolerance.h"

// What a few roundings leave in a number near 1.
constexpr double ROUNDING = 2e-15;

// The error of an angle that is taken from its sine alone.
static double arcsine_error(double cosine) {
    return ROUNDING / sqrt(cosine * cosine + ROUNDING / 4);
}

static double cos_degrees(double degrees) {
    return sincos_degrees(degrees).cos;
}

static double map_distance(const Step *step, Point result, Point moved) {
    Point other = step_apply(step->kind, step, moved);
    return hypot(other.x - result.x, other.y - result.y);
}

// What an error of so many radians on the globe becomes on the map, which may enlarge it without
// bound. Of two opposite moves the smaller counts, since the other may cross the map's edge.
static double magnified(const Step *step, Point geodetic, double radians) {
    Point result = step_apply(step->kind, step, geodetic);
    double move = radians * DEGREES_PER_RADIAN;
    double along = fmin(map_distance(step, result, point_of(geodetic.x + move, geodetic.y, 0)),
                        map_distance(step, result, point_of(geodetic.x - move, geodetic.y, 0)));
    double across = fmin(map_distance(step, result, point_of(geodetic.x, geodetic.y + move, 0)),
                         map_distance(step, result, point_of(geodetic.x, geodetic.y - move, 0)));
    return fmax(along, across);
}

// On a sphere PROJ takes the northing from its cosine, over a root that cancels far to the side.
static double to_transverse_error(const TransverseMercator *map, Point projected) {
    MapPoint at = on_unit_map(&map->placement, projected);
    return krueger_is_spherical(&map->krueger) ? cosh(at.x) * arcsine_error(sin(at.y) / cosh(at.x))
                                               : 0;
}

// Towards the antipode PROJ's 1 + cos(distance) cancels.
static double to_azimuthal_error(const LambertAzimuthal *map, Point geodetic) {
    Slope slope = authalic_slope(&map->authalic, geodetic.x);
    Point to =
        tilted(map->centre, direction_of(slope, longitude_from_centre(&map->placement, geodetic)));
    double chord2 = (1 + to.x) * (1 + to.x) + to.y * to.y + to.z * to.z;
    double at_poles = arcsine_error(slope.run);
    return map->centre.cos == 0 ? at_poles : 2 * ROUNDING / chord2 + 4 * at_poles * (1 / chord2);
}

static double to_stereographic_error(const GaussSphere *sphere, Point projected) {
    MapPoint at = on_unit_map(&sphere->placement, projected);
    return ROUNDING * pow(hypot(at.x, at.y) / 2, 3);
}

// Both of the tilted sphere's angles come from their sines.
static double to_swiss_error(const GaussSphere *sphere, Point projected) {
    MapPoint at = on_unit_map(&sphere->placement, projected);
    double stretch = cosh(at.y);
    return stretch * (arcsine_error(1 / stretch) + arcsine_error(cos(at.x) / stretch));
}

// PROJ 9.1's series for the latitude ends at e^6. The first term of ours is e^2 / 3.
static double from_azimuthal_error(const LambertAzimuthal *map, Point projected, Point geodetic) {
    double e2 = 1.5 * RADIANS_PER_DEGREE * map->authalic.back.terms[0];
    MapPoint at = on_unit_map(&map->placement, projected);
    double radius = hypot(at.x * map->inverse_stretch, at.y * map->stretch);
    // On a sphere it can give the central meridian for the two that lie 90 degrees from it.
    double from_centre = longitude_from_centre(&map->placement, geodetic);
    if (e2 == 0 && fabs(cos_degrees(geodetic.x) * cos_degrees(from_centre)) * radius < ROUNDING)
        return M_PI_2 * cos_degrees(geodetic.x) + arcsine_error(0);
    double snap = radius < 1.01e-10 ? radius : 0; // It gives the centre for what is this near.
    return 0.15 * pow(e2, 4) + snap + arcsine_error(cos_degrees(geodetic.x)) +
           2 * arcsine_error(sqrt(fabs(1 - radius * radius / 4)));
}

// On an ellipsoid PROJ gives the pole for all within a margin of it, which is 2 km on the Earth.
static double from_albers_error(const Albers *map, Point geodetic) {
    double colatitude = RADIANS_PER_DEGREE * (90 - fabs(geodetic.x));
    double margin = isfinite(map->largest_sine) ? 1.01 * sqrt(2 * (map->largest_sine - 1)) : 0;
    return (colatitude < margin ? colatitude : 0) +
           3 * arcsine_error(colatitude) * fabs(map->inverse_shrink);
}

static double from_swiss_error(const GaussSphere *sphere, Point geodetic) {
    double cosine = cos_degrees(geodetic.x);
    double longitude = sphere->stretch * longitude_from_centre(&sphere->placement, geodetic);
    return arcsine_error(cosine) + arcsine_error(cosine * cos_degrees(longitude));
}

// Beyond plain rounding, in units of the map or radians.
static double method_error(const Step *step, Point input, Point result) {
    switch (step->kind) {
    case STEP_TO_TRANSVERSE_MERCATOR:
        return to_transverse_error(&step->transverse_mercator, result);
    case STEP_TO_LAMBERT_AZIMUTHAL:
        return to_azimuthal_error(&step->lambert_azimuthal, input);
    case STEP_TO_OBLIQUE_STEREOGRAPHIC:
        return to_stereographic_error(&step->gauss_sphere, result);
    case STEP_TO_SWISS_MERCATOR:
        return to_swiss_error(&step->gauss_sphere, result);
    case STEP_FROM_TRANSVERSE_MERCATOR:
        return krueger_is_spherical(&step->transverse_mercator.krueger)
                   ? arcsine_error(sincos_degrees(2 * result.x).sin / 2)
                   : 0;
    case STEP_FROM_ALBERS:
        return from_albers_error(&step->albers, result);
    case STEP_FROM_LAMBERT_AZIMUTHAL:
        return from_azimuthal_error(&step->lambert_azimuthal, input, result);
    case STEP_FROM_POLAR_STEREOGRAPHIC:
        return step->polar_stereographic.largest_radius < DBL_MAX
                   ? arcsine_error(cos_degrees(result.x))
                   : 0;
    case STEP_FROM_OBLIQUE_STEREOGRAPHIC:
        return arcsine_error(cos_degrees(result.x));
    case STEP_FROM_SWISS_MERCATOR:
        return from_swiss_error(&step->gauss_sphere, result);
    default:
        return 0;
    }
}

double projection_tolerance(const Step *step, Point input) {
    if (!step_is_projection(step->kind))
        return 0;
    Point result = step_apply(step->kind, step, input);
    double error = fabs(step->placement.scale) * method_error(step, input, result);
    if (!step_is_inverse_projection(step->kind))
        error += magnified(step, input, ROUNDING) + 4 * ROUNDING * hypot(result.x, result.y);
    return isnan(error) ? 0 : error;
}
