#include "io/las/placement.h"

#include "core/geodesy/maths.h"

#include <stdio.h>
#include <stdlib.h>

constexpr double FINEST = 1e-4;      // Metres.
constexpr double WITHOUT_LAS = 1e-3; // Metres.
constexpr double SIGHT_STEP =
    1e-7; // Degrees of azimuth and elevation: the finest that spans the circle.
constexpr double SLACK = 1 + 1e-9;

static double *along(Point *point, int axis) {
    return axis == 0 ? &point->x : axis == 1 ? &point->y : &point->z;
}

static double of(Point point, int axis) {
    return *along(&point, axis);
}

static double metres_per_unit(const Axis *axis) {
    return axis->unit * (axis_is_angle(axis) ? METRES_PER_DEGREE : 1);
}

static bool is_sighting(const Frame *frame) {
    return axis_is_angle(&frame->axes[0]) && !frame_is_geographic(frame);
}

Point placement_input_units(const PointRequest *request, double height_unit, Point point) {
    const Axis *axes = request->from->axes;
    Point units = {metres_per_unit(&axes[0]), metres_per_unit(&axes[1]),
                   height_unit > 0 && axes[2].is_height ? height_unit : axes[2].unit};
    if (frame_is_geographic(request->from))
        units.y *= fmax(cos(point.x * axes[0].unit / DEGREES_PER_RADIAN), 1e-6);
    return units;
}

// Exact for negative exponents too, as pow need not be.
static double power_of_ten(int exponent) {
    double power = 1;
    for (int i = 0; i < LESSER(abs(exponent), 300); i++)
        power *= 10;
    return exponent < 0 ? 1 / power : power;
}

static double power_below(double number) {
    return power_of_ten((int)floor(log10(fmin(fmax(number, 1e-300), 1e300) * SLACK)));
}

// A power of ten, unless that is so much finer than FINEST that it wastes the range.
static double round_step(double metres, double unit) {
    double most = fmax(metres, FINEST) / unit * SLACK;
    double step = power_below(most);
    if (step * unit * SLACK >= FINEST)
        return step;
    return 5 * step <= most ? 5 * step : 2.5 * step <= most ? 2.5 * step : step;
}

// The input's own step where the axis keeps its unit, so that unchanged values stay exact.
static double kept_or_rounded(double step, double from_unit, double to_unit) {
    bool keeps = from_unit == to_unit && step * from_unit * SLACK >= FINEST;
    return keeps ? step : round_step(step * from_unit, to_unit);
}

static bool has_vertical(const Frame *frame) {
    return frame->axes[2].is_height || strcmp(frame->axes[2].name, "depth") == 0;
}

static Point default_scale(const PointRequest *request, const Foresight *foresight) {
    const Frame *from = request->from;
    const Frame *to = request->to;
    double flat_unit = metres_per_unit(&to->axes[0]);
    double up_unit = to->axes[2].unit;
    double flat = round_step(WITHOUT_LAS, flat_unit);
    double up = round_step(WITHOUT_LAS, up_unit);
    if (foresight->input) {
        Point steps = lattice_order(foresight->input, foresight->input->scale);
        steps = point_of(fabs(steps.x), fabs(steps.y), fabs(steps.z));
        Point units = placement_input_units(request, foresight->height_unit, foresight->first);
        double finest = fmin(steps.x * units.x, steps.y * units.y);
        if (has_vertical(from) && has_vertical(to)) {
            flat = frame_is_geographic(from) && !frame_is_geographic(to)
                       ? round_step(finest, flat_unit)
                       : kept_or_rounded(fmin(steps.x, steps.y), units.x, flat_unit);
            up = kept_or_rounded(steps.z, units.z, up_unit);
        } else {
            finest = fmin(finest, steps.z * units.z);
            flat = round_step(finest, flat_unit);
            up = round_step(finest, up_unit);
        }
    }
    if (is_sighting(to))
        flat = SIGHT_STEP;
    return point_of(flat, flat, up);
}

static bool spans(double scale, double offset, double least, double most) {
    Lattice lattice = {{scale, 1, 1}, {offset, 0, 0}, false};
    return lattice_steps(&lattice, point_of(least, 0, 0)).x >= INT32_MIN &&
           lattice_steps(&lattice, point_of(most, 0, 0)).x <= INT32_MAX;
}

// A round number near `middle`, within a two-thousandth of the range.
static double round_offset(double middle, double scale) {
    double unit = power_below(scale * 1e6);
    double count = rint(middle / unit);
    return (unit < 1 ? count / rint(1 / unit) : count * unit) + 0.0;
}

static double default_offset(const PointRequest *request, const Foresight *foresight,
                             const Lattice *lattice, int axis) {
    double scale = of(lattice->scale, axis);
    const Axis *kind = &request->to->axes[axis];
    if (is_sighting(request->to) && axis < 2)
        return axis == 0 ? 180 : 0;
    if (!foresight->has_first || (axis_is_angle(kind) && spans(scale * kind->unit, 0, -180, 180)))
        return 0;
    double first = of(lattice_order(lattice, foresight->first_result), axis);
    const Lattice *input = foresight->input;
    if (input && of(input->scale, axis) == scale &&
        of(lattice_order(input, foresight->first), axis) == first)
        return of(input->offset, axis);
    // The header's bounds may be false, so they count only where the first point would not do.
    double least = fmin(of(foresight->claimed.least, axis), first);
    double most = fmax(of(foresight->claimed.most, axis), first);
    double near_first = round_offset(first, scale);
    double central = round_offset((least + most) / 2, scale);
    double margin = (most - least) / 16;
    return !spans(scale, near_first, least - margin, most + margin) &&
                   spans(scale, central, least, most)
               ? central
               : near_first;
}

Lattice placement_choose(const PointRequest *request, const Foresight *foresight) {
    Lattice lattice = {default_scale(request, foresight), request->offset,
                       request->to->second_is_x};
    if (request->scale > 0) {
        lattice.scale.x = lattice.scale.y = request->scale;
        if (!axis_is_angle(&request->to->axes[0]))
            lattice.scale.z = request->scale;
    }
    for (int axis = 0; axis < 3 && isnan(request->offset.x); axis++)
        *along(&lattice.offset, axis) = default_offset(request, foresight, &lattice, axis);
    return lattice;
}

static bool holds_along(const Lattice *lattice, Box box, int axis) {
    return spans(of(lattice->scale, axis), of(lattice->offset, axis), of(box.least, axis),
                 of(box.most, axis));
}

bool placement_holds(const Lattice *lattice, Box box) {
    return box.least.x > box.most.x ||
           (holds_along(lattice, box, 0) && holds_along(lattice, box, 1) &&
            holds_along(lattice, box, 2));
}

static void centre(Lattice *lattice, Box box) {
    for (int axis = 0; axis < 3; axis++)
        *along(&lattice->offset, axis) =
            round_offset((of(box.least, axis) + of(box.most, axis)) / 2, of(lattice->scale, axis));
}

void placement_advise(const PointRequest *request, const Lattice *lattice, Box box, Error *error) {
    int axis = !holds_along(lattice, box, 0) ? 0 : !holds_along(lattice, box, 1) ? 1 : 2;
    bool scales_z = !axis_is_angle(&request->to->axes[0]);
    Lattice better = *lattice;
    centre(&better, box);
    char advice[160] = "";
    int length = 0;
    for (int tries = 0; tries < 40 && !placement_holds(&better, box); tries++) {
        double finest = scales_z ? fmin(better.scale.x, better.scale.z) : better.scale.x;
        double coarser = power_below(finest * 10);
        better.scale = point_of(coarser, coarser, scales_z ? coarser : better.scale.z);
        centre(&better, box);
        length = snprintf(advice, sizeof advice, "--scale %g ", coarser);
    }
    snprintf(advice + length, sizeof advice - length, "--offset %.15g,%.15g,%.15g", better.offset.x,
             better.offset.y, better.offset.z);
    error_set(error, STATUS_FAILED,
              "%c runs from %.10g to %.10g, which does not fit LAS's 32 bits at a scale of %g and "
              "an offset of %.15g: %s%s",
              "xyz"[axis], of(box.least, axis), of(box.most, axis), of(lattice->scale, axis),
              of(lattice->offset, axis),
              placement_holds(&better, box) ? "give " : "write another format",
              placement_holds(&better, box) ? advice : "");
}
