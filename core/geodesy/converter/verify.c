#include "core/geodesy/converter/verify.h"

#include "core/geodesy/maths.h"
#include "core/geodesy/projection_tolerance.h"

// On the Earth, in metres.
static const double TOLERANCE = 10e-6;
// Of the distance from the centre: 0.6 micrometres on the Earth.
static const double RELATIVE_TOLERANCE = 1e-13;

static double length_of(double x, double y, double z) {
    return sqrt(x * x + y * y + z * z);
}

static Point in_degrees_and_metres(const Frame *frame, Point point) {
    const Axis *axes = frame->axes;
    return point_of(point.x * axes[0].unit, point.y * axes[1].unit, point.z * axes[2].unit);
}

// Infinite if either is NaN.
static double separation(const Route *route, const Frame *frame, Kind kind, Point a, Point b) {
    a = in_degrees_and_metres(frame, a);
    b = in_degrees_and_metres(frame, b);
    if (kind == KIND_LOCAL) {
        a = local_to_enu(frame, a);
        b = local_to_enu(frame, b);
    }
    Point apart = {a.x - b.x, a.y - b.y, a.z - b.z};
    if (kind == KIND_GEOGRAPHIC) {
        double per_degree = (route->ellipsoid.a + fmax(a.z, 0)) * RADIANS_PER_DEGREE;
        apart.x *= per_degree;
        apart.y = remainder(apart.y, 360) * per_degree * cos(a.x * RADIANS_PER_DEGREE);
    }
    double distance = length_of(apart.x, apart.y, apart.z);
    return isnan(distance) ? INFINITY : distance;
}

static bool is_between_frames(const Route *route) {
    return !route->uses_files;
}

// Near the poles of a flat ellipsoid, rounding in the latitude and the normal's length counts more.
static double tolerance(const Route *route, Point input, Point result) {
    double size =
        route->ellipsoid.a + fabs(route->origin.z) +
        fmax(length_of(input.x, input.y, input.z), length_of(result.x, result.y, result.z));
    if (isinf(size)) // An overflow must not excuse itself.
        return 0;
    double rounding = RELATIVE_TOLERANCE * size / route->ellipsoid.one_minus_e2;
    return is_between_frames(route) ? rounding : fmax(rounding, TOLERANCE);
}

// What the plan's projections state for this point, where PROJ's arithmetic is coarse.
static double stated_tolerance(const Plan *plan, Point input, double epoch) {
    double sum = 0;
    for (int i = 0; plan && i < plan->step_count; i++) {
        Plan before = *plan;
        before.step_count = i;
        sum += projection_tolerance(&plan->steps[i], plan_apply_at(&before, input, &epoch));
    }
    return sum;
}

bool verify(Reference *reference, Operations *operations, int index, Point input, double epoch,
            Point result, double *distance, Error *error) {
    const Route *route = operations->route;
    double allowed = tolerance(route, input, result);
    // Only PROJ's forward directions are exact to nanometres.
    bool only_back = is_between_frames(route) && route->to_kind == KIND_GEOGRAPHIC;
    *distance = only_back ? INFINITY
                          : separation(route, route->to, route->to_kind, result,
                                       reference_answer(reference, input, epoch));
    if (*distance > allowed && index != NO_OPERATION) {
        Point back = reference_back(reference, index, result, epoch);
        *distance = fmin(*distance, separation(route, route->from, route->from_kind, input, back));
    }
    if (*distance > allowed && index != NO_OPERATION) {
        Point refined = reference_refined(reference, index, input, epoch);
        *distance = fmin(*distance, separation(route, route->to, route->to_kind, result, refined));
    }
    if (*distance > allowed && index != NO_OPERATION) {
        double stated = stated_tolerance(operations_plan(operations, index), input, epoch);
        allowed += stated;
        if (stated > PROJECTION_SINGULAR && (*distance <= allowed || isinf(*distance)))
            *distance = NAN;
    }
    return !(*distance > allowed) ||
           fail_as(error, STATUS_WRONG_RESULT,
                   "wrong result: %.15g %.15g %.15g gave %.15g %.15g %.15g, which is %.3g m off "
                   "according to PROJ",
                   input.x, input.y, input.z, result.x, result.y, result.z, *distance);
}
