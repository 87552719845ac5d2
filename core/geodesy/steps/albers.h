// Albers equal-area conic (EPSG method 9822).
#pragma once
#include "core/geodesy/latitudes.h"
#include "core/geodesy/placement.h"

typedef struct {
    Cone cone;
    Authalic authalic;
    // A parallel's squared radius is 1 - shrink * the sine of its authalic latitude.
    double shrink, inverse_shrink;
    double largest_sine; // PROJ takes a margin beyond each pole's arc as that pole.
} Albers;

PORTABLE Point to_albers(const Albers *map, Point point) {
    double radius2 = fma(-map->shrink, authalic_slope(&map->authalic, point.x).rise, 1.0);
    return cone_projected_if(true, &map->cone, point, sqrt(GREATER(radius2, 0.0)));
}

PORTABLE Point from_albers(const Albers *map, Point point) {
    double radius2 = cone_radius_squared(&map->cone, point);
    double sine = (1 - radius2) * map->inverse_shrink;
    double cosine2 = fma(-sine, sine, 1.0);
    Slope slope = {sqrt(GREATER(cosine2, 0.0)), sine, 1};
    bool valid = fabs(sine) <= map->largest_sine;
    valid |= radius2 == 0;
    return cone_geodetic_if(valid, &map->cone, point,
                            geodetic_latitude(&map->authalic.back, slope));
}
