#pragma once
#include "core/portable.h"

#include <float.h>
#include <math.h>
#include <stddef.h>

// Three coordinates in their frame's order: for geodetic ones, latitude, longitude and height.
typedef struct {
    double x, y, z;
} Point;

// Many points, one array per coordinate.
typedef struct {
    double *x, *y, *z;
} Points;

PORTABLE Point point_of(double x, double y, double z) {
    Point point = {x, y, z};
    return point;
}

// A point that cannot be converted is NaN throughout, and the same NaN on every device.
PORTABLE Point point_if(bool valid, Point point) {
    return point_of(valid ? point.x : NAN, valid ? point.y : NAN, valid ? point.z : NAN);
}

PORTABLE Point point_if_finite(Point point) {
    return point_if(fabs(point.x) + fabs(point.y) + fabs(point.z) <= DBL_MAX, point);
}

PORTABLE Point points_get(Points points, size_t index) {
    return point_of(points.x[index], points.y[index], points.z[index]);
}

PORTABLE void points_set(Points points, size_t index, Point point) {
    points.x[index] = point.x;
    points.y[index] = point.y;
    points.z[index] = point.z;
}

PORTABLE Points points_from(Points points, size_t first) {
    Points rest = {points.x + first, points.y + first, points.z + first};
    return rest;
}

// Divides an array of 3 * capacity numbers.
PORTABLE Points points_within(double *numbers, size_t capacity) {
    Points points = {numbers, numbers + capacity, numbers + 2 * capacity};
    return points;
}
