// Compares a device with the plain function of one point, bit for bit, on every kind of plan.
#pragma once
#include "tests/geodesy/same_bits_datums.h"
#include "tests/geodesy/same_bits_projected.h"
#include "tests/geodesy/samples.h"
#include "tests/unit.h"

enum { MOST_POINTS = 50021 };

typedef struct {
    bool from_lla;
    Ellipsoid ellipsoid;
    bool radians;
} Variant;

static inline Plan plan_of_variant(const Variant *variant) {
    double factor = variant->from_lla ? DEGREES_PER_RADIAN : RADIANS_PER_DEGREE;
    Step scale = {STEP_LINEAR, .linear = {.x = {.x = factor}, .y = {.y = factor}, .z = {.z = 1}}};
    Step step = {variant->from_lla ? STEP_TO_ECEF : STEP_TO_GEODETIC,
                 .ellipsoid = variant->ellipsoid};
    if (!variant->radians)
        return (Plan){.step_count = 1, .steps = {step}};
    return (Plan){.step_count = 2,
                  .steps = {variant->from_lla ? scale : step, variant->from_lla ? step : scale}};
}

// The first half is ordinary; the rest has deep, distant and invalid points mixed in.
static inline void fill_input(const Variant *variant, const GeodesyTask *task) {
    static const double ODD[] = {0, -0.0, 1e-310, 91, 1e14, 1e300, INFINITY, NAN, -NAN};
    uint64_t seed = task->count;
    double unit = variant->radians ? RADIANS_PER_DEGREE : 1;
    for (size_t i = 0; i < task->count; i++) {
        bool mixed = i > task->count / 2;
        Point point = sample_geodetic(&seed, mixed ? -6.4e6 : -1e4, 1e6);
        point = variant->from_lla ? point_of(point.x * unit, point.y * unit, point.z)
                                  : to_ecef(&variant->ellipsoid, point);
        double *coordinates[] = {&point.x, &point.y, &point.z};
        if (mixed && i % 7 == 0)
            *coordinates[i % 3] = ODD[random_next(&seed) % COUNT_OF(ODD)];
        points_set(task->input, i, point);
    }
}

static inline void expect_same_bits(void (*device)(const GeodesyTask *task)) {
    static const size_t COUNTS[] = {0, 1, 255, 257, MOST_POINTS};
    static double numbers[2][3 * MOST_POINTS];
    expect_same_bits_projected(device);
    for (int bits = 0; bits < 8; bits++) {
        Variant variant = {bits & 1, bits & 2 ? ellipsoid_of(6e6, 3) : ellipsoid_wgs84(), bits & 4};
        for (size_t c = 0; c < COUNT_OF(COUNTS); c++) {
            GeodesyTask task = {points_within(numbers[0], MOST_POINTS),
                                points_within(numbers[1], MOST_POINTS), COUNTS[c],
                                plan_of_variant(&variant), NULL};
            fill_input(&variant, &task);
            device(&task);
            for (size_t i = 0; i < task.count; i++) {
                Point expected = task_result(&task, i);
                assert_int_equal(bits_of(task.results.x[i]), bits_of(expected.x));
                assert_int_equal(bits_of(task.results.y[i]), bits_of(expected.y));
                assert_int_equal(bits_of(task.results.z[i]), bits_of(expected.z));
            }
        }
    }
    expect_same_bits_datums(device);
}
