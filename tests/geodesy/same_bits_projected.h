// The part of same_bits.h that covers the projections.
#pragma once
#include "tests/geodesy/projections.h"
#include "tests/geodesy/samples.h"
#include "tests/unit.h"

enum { PROJECTED_POINTS = 2051 };

static inline void expect_same_bits_in_plan(void (*device)(const GeodesyTask *task), Plan plan,
                                            const Step *source) {
    static const double ODD[] = {0, -0.0, 1e-310, 91, 3e7, 1e14, 1e300, INFINITY, NAN, -NAN};
    static double numbers[2][3 * PROJECTED_POINTS];
    GeodesyTask task = {points_within(numbers[0], PROJECTED_POINTS),
                        points_within(numbers[1], PROJECTED_POINTS), PROJECTED_POINTS, plan, NULL};
    uint64_t seed = 1;
    for (size_t i = 0; i < task.count; i++) {
        Point point = sample_geodetic(&seed, -1e4, 1e4);
        point = source ? step_apply(source->kind, source, point) : point;
        double *coordinates[] = {&point.x, &point.y, &point.z};
        if (i % 7 == 0)
            *coordinates[i % 3] = ODD[random_next(&seed) % COUNT_OF(ODD)];
        points_set(task.input, i, point);
    }
    device(&task);
    for (size_t i = 0; i < task.count; i++) {
        Point expected = task_result(&task, i);
        Point found = points_get(task.results, i);
        assert_memory_equal(&found, &expected, sizeof found);
    }
}

// Alone and beside a cartesian step, since a card has kernels of its own for some of those plans.
static inline void expect_same_bits_projected(void (*device)(const GeodesyTask *task)) {
    Step cartesian = {STEP_TO_ECEF, .ellipsoid = ellipsoid_wgs84()};
    for (size_t p = 0; p < COUNT_OF(PROJECTION_SAMPLES); p++) {
        Step forward;
        Step inverse;
        assert_true(projection_from_text(PROJECTION_SAMPLES[p].definition, false, &forward));
        assert_true(projection_from_text(PROJECTION_SAMPLES[p].definition, true, &inverse));
        expect_same_bits_in_plan(device, (Plan){1, {forward}}, NULL);
        expect_same_bits_in_plan(device, (Plan){1, {inverse}}, &forward);
        expect_same_bits_in_plan(device, (Plan){2, {inverse, cartesian}}, &forward);
    }
}
