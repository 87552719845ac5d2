// Lambert conformal conic (EPSG methods 9801 and 9802). The equator's radius is the map's unit.
#pragma once
#include "core/geodesy/latitudes.h"
#include "core/geodesy/placement.h"

typedef struct {
    Cone cone;
    Conformal conformal;
} ConformalCone;

PORTABLE Point to_lambert_conic(const ConformalCone *map, Point point) {
    Slope slope = conformal_slope(&map->conformal, point.x);
    double radius = bounded_exp(-map->cone.constant * isometric_of(slope));
    // As in PROJ, the poles reach 1e-10 radians. One is the apex; the other is off the map.
    const double pole = 90 - 1e-10 * DEGREES_PER_RADIAN;
    double towards_apex = point.x * copysign(1.0, map->cone.constant);
    return cone_projected_if(towards_apex >= -pole, &map->cone, point,
                             towards_apex > pole ? 0.0 : radius);
}

PORTABLE Point from_lambert_conic(const ConformalCone *map, Point point) {
    double radius2 = GREATER(cone_radius_squared(&map->cone, point), 1e-200);
    Slope slope = slope_of_isometric(-0.5 * map->cone.inverse_constant * log_ratio(radius2, 1));
    return cone_geodetic_if(true, &map->cone, point,
                            geodetic_latitude(&map->conformal.back, slope));
}
