// Runs a converter on the CPU, checking every point.
#pragma once
#include "core/geodesy/converter.h"
#include "core/geodesy/cpu.h"

static const Circumstances WITH_HEIGHTS = {.has_heights = true, .epoch = NAN};

static inline bool run_on_cpu(void *, const GeodesyTask *task, Error *) {
    geodesy_on_cpu(task);
    return true;
}

static inline ConverterBatch batch_of(Points input, Points results, size_t count) {
    return (ConverterBatch){input, results, .count = count, .run_plan = run_on_cpu,
                            .check_stride = 1};
}

// NULL if it is refused.
static inline Converter *prepared(const Conversion *conversion, Circumstances circumstances,
                                  Error *error) {
    Converter *converter = converter_open(conversion, 1, error);
    if (converter && converter_prepare(converter, &circumstances, error))
        return converter;
    converter_close(converter);
    return NULL;
}

// Between the order of a frame's axes and that of its CRS.
static inline Point reordered(const Frame *frame, Point point) {
    return frame->swapped ? point_of(point.y, point.x, point.z) : point;
}

// In metres, on a globe of the Earth's size.
static inline double metres_apart(const Frame *frame, Point a, Point b) {
    double x = (a.x - b.x) * frame->axes[0].unit;
    double y = (a.y - b.y) * frame->axes[1].unit;
    if (axis_is_angle(&frame->axes[0])) {
        x *= 111320;
        y = remainder(y, 360) * 111320 * cos(a.x * frame->axes[0].unit * M_PI / 180);
    }
    return hypot(hypot(x, y), (a.z - b.z) * frame->axes[2].unit);
}
