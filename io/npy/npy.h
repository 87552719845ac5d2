// NumPy arrays of N x 3 floats. Their columns are ordered as those of text without a header.
#pragma once
#include "io/points/format.h"

extern const PointFormat NPY_FORMAT;
extern const PointWriter NPY_WRITER;

// A batch's coordinates in the order of an array's columns.
static inline Points npy_columns(Points points, const Frame *frame) {
    return frame->swapped ? (Points){points.y, points.x, points.z} : points;
}
