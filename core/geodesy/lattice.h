// Coordinates as LAS records hold them: three little-endian 32-bit integers, scaled and offset.
#pragma once
#include "core/geodesy/point.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    Point scale, offset; // In the record's order.
    bool swapped;        // The record has the frame's second axis first, as longitude is.
} Lattice;

// From the frame's order to the record's, or back.
PORTABLE Point lattice_order(const Lattice *lattice, Point point) {
    return lattice->swapped ? point_of(point.y, point.x, point.z) : point;
}

// Steps and coordinates are both in the record's order.
PORTABLE Point lattice_coordinates(const Lattice *lattice, Point steps) {
    return point_of(steps.x * lattice->scale.x + lattice->offset.x,
                    steps.y * lattice->scale.y + lattice->offset.y,
                    steps.z * lattice->scale.z + lattice->offset.z);
}

// Half to even. Beyond 2^51, far more than a record holds, it is only close.
PORTABLE double lattice_round(double steps) {
    return (steps + 0x1.8p52) - 0x1.8p52;
}

PORTABLE Point lattice_steps(const Lattice *lattice, Point point) {
    return point_of(lattice_round((point.x - lattice->offset.x) * (1 / lattice->scale.x)),
                    lattice_round((point.y - lattice->offset.y) * (1 / lattice->scale.y)),
                    lattice_round((point.z - lattice->offset.z) * (1 / lattice->scale.z)));
}

// In the frame's order. A record need not be aligned.
PORTABLE Point lattice_decode(const Lattice *lattice, const uint8_t *record) {
    int32_t steps[3];
    memcpy(steps, record, sizeof steps);
    return lattice_order(lattice,
                         lattice_coordinates(lattice, point_of(steps[0], steps[1], steps[2])));
}

// The low 32 bits of a whole number, with no conversion that could overflow.
PORTABLE void lattice_store(double steps, uint8_t *bytes) {
    double shifted = steps + 0x1.8p52;
    memcpy(bytes, &shifted, sizeof(int32_t));
}

// A point that does not fit wraps around; the caller learns of it from the points' bounds.
PORTABLE void lattice_encode(const Lattice *lattice, Point point, uint8_t *record) {
    Point steps = lattice_steps(lattice, lattice_order(lattice, point));
    lattice_store(steps.x, record);
    lattice_store(steps.y, record + 4);
    lattice_store(steps.z, record + 8);
}
