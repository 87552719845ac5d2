// Mercator (EPSG methods 9804 and 9805). Web Mercator (1024) is the same on a sphere.
#pragma once
#include "core/geodesy/latitudes.h"
#include "core/geodesy/placement.h"

typedef struct {
    Placement placement;
    Conformal conformal;
} Mercator;

PORTABLE Point to_mercator(const Mercator *map, Point point) {
    return projected_if(true, &map->placement, point,
                        RADIANS_PER_DEGREE * longitude_from_centre(&map->placement, point),
                        isometric_of(conformal_slope(&map->conformal, point.x)));
}

PORTABLE Point from_mercator(const Mercator *map, Point point) {
    MapPoint at = on_unit_map(&map->placement, point);
    return geodetic_if(true, &map->placement, point,
                       geodetic_latitude(&map->conformal.back, slope_of_isometric(at.y)),
                       DEGREES_PER_RADIAN * at.x);
}
