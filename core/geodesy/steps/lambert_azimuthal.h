// Lambert azimuthal equal-area (EPSG method 9820), in every aspect.
#pragma once
#include "core/geodesy/latitudes.h"
#include "core/geodesy/placement.h"

typedef struct {
    Placement placement;
    Authalic authalic;
    SinCos centre; // Its authalic latitude.
    double stretch,
        inverse_stretch; // Of eastings, and of northings: shapes are true at the centre.
    double least_chord2; // The squared distance from the antipode that PROJ asks for.
} LambertAzimuthal;

PORTABLE Point to_lambert_azimuthal(const LambertAzimuthal *map, Point point) {
    Slope slope = authalic_slope(&map->authalic, point.x);
    Point to =
        tilted(map->centre, direction_of(slope, longitude_from_centre(&map->placement, point)));
    // Equal to 2 + 2 x, which would cancel near the antipode.
    double chord2 = fma(1 + to.x, 1 + to.x, fma(to.y, to.y, to.z * to.z));
    double factor = 2 / sqrt(chord2);
    return projected_if(chord2 >= map->least_chord2, &map->placement, point,
                        factor * map->stretch * to.y, factor * map->inverse_stretch * to.z);
}

PORTABLE Point from_lambert_azimuthal(const LambertAzimuthal *map, Point point) {
    MapPoint at = on_unit_map(&map->placement, point);
    double east = at.x * map->inverse_stretch;
    double north = at.y * map->stretch;
    double radius2 = fma(east, east, north * north);
    double factor = sqrt(fabs(fma(-0.25, radius2, 1.0)));
    Point to =
        untilted(map->centre, point_of(fma(-0.5, radius2, 1.0), factor * east, factor * north));
    // The rim is the antipode, so it must survive rounding.
    return geodetic_if(radius2 <= 4 + 1e-14, &map->placement, point,
                       geodetic_latitude(&map->authalic.back, slope_of_direction(to, 1)),
                       atan2_degrees(to.y, to.x));
}
