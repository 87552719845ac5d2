// A change of axis order, units and offsets, which can also bring a longitude into range.
// NaN for a point that is not finite.
#pragma once
#include "core/geodesy/point.h"

typedef struct {
    Point x, y, z; // The rows of the matrix.
    Point offset;
    double turn, per_turn; // The result's y is kept within half a turn of 0. Both 0 for none.
} Linear;

PORTABLE double linear_row(Point row, Point point, double offset) {
    return fma(row.x, point.x, fma(row.y, point.y, fma(row.z, point.z, offset)));
}

PORTABLE Point linear(const Linear *map, Point point) {
    double x = linear_row(map->x, point, map->offset.x);
    double y = linear_row(map->y, point, map->offset.y);
    double z = linear_row(map->z, point, map->offset.z);
    y = fma(-map->turn, rint(y * map->per_turn), y);
    return point_if_finite(point_of(x, y, z));
}
