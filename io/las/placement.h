// Chooses the scale and offset of LAS output, and says what to do where the points do not fit.
#pragma once
#include "core/error.h"
#include "core/geodesy/lattice.h"
#include "io/points/request.h"

constexpr double METRES_PER_DEGREE = 111320.0;

// In the record's order. It is empty where the least exceeds the most.
typedef struct {
    Point least, most;
} Box;
#define EMPTY_BOX ((Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline Box box_join(Box a, Box b) {
    return (Box){
        {LESSER(a.least.x, b.least.x), LESSER(a.least.y, b.least.y), LESSER(a.least.z, b.least.z)},
        {GREATER(a.most.x, b.most.x), GREATER(a.most.y, b.most.y), GREATER(a.most.z, b.most.z)}};
}

// What is known of the points before any is written. Points are in their frames' order.
typedef struct {
    const Lattice *input; // If that is LAS.
    double height_unit;   // Of the input, in metres; or 0 for its frame's.
    bool has_first;
    Point first, first_result;
    Box claimed; // Where the input's header says that the results lie.
} Foresight;

// The metres in a unit of each axis of the input, at a point.
Point placement_input_units(const PointRequest *request, double height_unit, Point point);
Lattice placement_choose(const PointRequest *request, const Foresight *foresight);
bool placement_holds(const Lattice *lattice, Box box);
// Sets the error to the options with which the box would fit.
void placement_advise(const PointRequest *request, const Lattice *lattice, Box box, Error *error);
