// Where PROJ's own arithmetic is coarser than ours, so that a comparison must allow for it.
#pragma once
#include "core/geodesy/plan.h"

// How far PROJ's result for this input of the step may lie from ours, in metres: on the map for a
// projection, on the ground for an inverse. Add it to the usual 10 micrometres. It is 0 for other
// kinds of step.
//
// Where it exceeds PROJECTION_SINGULAR, rounding decides whether PROJ rejects the point.
constexpr double PROJECTION_SINGULAR = 0.01;
double projection_tolerance(const Step *step, Point input);
