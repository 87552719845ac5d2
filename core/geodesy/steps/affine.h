// A rotation and scaling about one point, which is then moved to another: a Helmert transformation
// at one epoch, or the change between ECEF and a local frame.
#pragma once
#include "core/geodesy/point.h"

typedef struct {
    Point from, to;
    Point rows[3];
} Affine;

PORTABLE double affine_row(Point row, Point offset, double base) {
    return base + fma(row.x, offset.x, fma(row.y, offset.y, row.z * offset.z));
}

PORTABLE Point affine_unchecked(const Affine *map, Point point) {
    Point offset = point_of(point.x - map->from.x, point.y - map->from.y, point.z - map->from.z);
    return point_of(affine_row(map->rows[0], offset, map->to.x),
                    affine_row(map->rows[1], offset, map->to.y),
                    affine_row(map->rows[2], offset, map->to.z));
}

PORTABLE Point affine(const Affine *map, Point point) {
    return point_if_finite(affine_unchecked(map, point));
}
