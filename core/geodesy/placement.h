// What every projection does first and last: the central meridian, the scale and the false origin.
// In between it works on a map of the unit ellipsoid. Heights pass through.
#pragma once
#include "core/geodesy/maths.h"
#include "core/geodesy/point.h"

typedef struct {
    double central_meridian;
    double scale, inverse_scale; // Metres per unit of the map. Negative turns it half round.
    double easting, northing;    // Of the map's origin.
} Placement;

typedef struct {
    double x, y;
} MapPoint;

// To -180..180. As in PROJ, what lies within 1e-12 radians beyond either end stays there.
PORTABLE double wrap_longitude(double degrees) {
    const double rounder = 0x1.8p52;
    return fma(fma(degrees, 1 / 360.0000000001146, rounder) - rounder, -360.0, degrees);
}

// Wrapping twice decides on which edge of the map the opposite meridian falls, as in PROJ.
PORTABLE double longitude_from_centre(const Placement *placement, Point geodetic) {
    return wrap_longitude(wrap_longitude(geodetic.y) - placement->central_meridian);
}

// PROJ takes latitudes to 1e-12 radians beyond the poles, and longitudes to 10 radians.
PORTABLE Point projected_if(bool valid, const Placement *placement, Point geodetic, double x,
                            double y) {
    valid &= fabs(geodetic.x) <= 90.00000000005729;
    valid &= fabs(geodetic.y) <= 10 * DEGREES_PER_RADIAN;
    return point_if(valid, point_of(fma(placement->scale, x, placement->easting),
                                    fma(placement->scale, y, placement->northing), geodetic.z));
}

PORTABLE MapPoint on_unit_map(const Placement *placement, Point projected) {
    MapPoint point = {(projected.x - placement->easting) * placement->inverse_scale,
                      (projected.y - placement->northing) * placement->inverse_scale};
    return point;
}

PORTABLE Point geodetic_if(bool valid, const Placement *placement, Point projected, double latitude,
                           double from_centre) {
    valid &= fabs(projected.x) + fabs(projected.y) <= 1e50; // Its powers overflow beyond that.
    double longitude = wrap_longitude(from_centre + placement->central_meridian);
    return point_if(valid, point_of(latitude, longitude, projected.z));
}

// A map whose meridians are rays from its origin, at `constant` times their true angles. Around the
// south pole the constant is negative, and so is the placement's scale.
typedef struct {
    Placement placement;
    double constant, inverse_constant;
} Cone;

PORTABLE Point cone_projected_if(bool valid, const Cone *cone, Point geodetic, double radius) {
    SinCos ray = sincos_degrees(cone->constant * longitude_from_centre(&cone->placement, geodetic));
    return projected_if(valid, &cone->placement, geodetic, radius * ray.sin, -radius * ray.cos);
}

PORTABLE double cone_radius_squared(const Cone *cone, Point projected) {
    MapPoint at = on_unit_map(&cone->placement, projected);
    return fma(at.x, at.x, at.y * at.y);
}

PORTABLE Point cone_geodetic_if(bool valid, const Cone *cone, Point projected, double latitude) {
    MapPoint at = on_unit_map(&cone->placement, projected);
    return geodetic_if(valid, &cone->placement, projected, latitude,
                       atan2_degrees(at.x, -at.y) * cone->inverse_constant);
}
