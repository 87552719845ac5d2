// The part of same_bits.h for local frames, datum shifts and grids.
#pragma once
#include "tests/geodesy/datum_steps.h"
#include "tests/geodesy/samples.h"
#include "tests/unit.h"

enum { DATUM_PLANS = 8, MADE_SIDE = 40 };

// Over most of the globe. The heights have holes, and the second offsets are too steep to settle.
static inline Grid made_grid(int kind) {
    static const float SIZES[] = {100, 1e-5F, 0.05F};
    static float values[COUNT_OF(SIZES)][2 * MADE_SIDE * MADE_SIDE];
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT_OF(values[0]); i++) {
        bool hole = kind == 0 && random_next(&seed) % 3 == 0;
        values[kind][i] = hole ? NAN : SIZES[kind] * (float)random_fraction(&seed);
    }
    return (Grid){values[kind], kind ? 2 : 1, MADE_SIDE, MADE_SIDE, -100, -78, 0.125, 0.25, 1000};
}

static inline Plan datum_plan(int index) {
    Ellipsoid wgs84 = ellipsoid_wgs84();
    Point origin = {47, 8, 400};
    Step to_ecef = {STEP_TO_ECEF, .ellipsoid = wgs84};
    Step drift[2];
    for (int inverse = 0; inverse < 2; inverse++)
        step_from_text(HELMERT_14 " convention=position_vector", inverse, NAN, NULL,
                       &drift[inverse]);
    HorizontalShift gentle = {made_grid(1), {1e-5, 1e-5}, true};
    HorizontalShift steep = {made_grid(2), {1e-5, 1e-5}, false};
    const Plan plans[DATUM_PLANS] = {
        {2, {to_ecef, make_local("enu", &wgs84, origin, false)}},
        {3,
         {to_ecef, make_local("aer", &wgs84, origin, false),
          make_local("aer", &wgs84, origin, true)}},
        {6,
         {{STEP_PUSH, .mask = MASK_Z},
          to_ecef,
          drift[0],
          drift[1],
          {STEP_TO_GEODETIC, .ellipsoid = wgs84},
          {STEP_POP, .mask = MASK_Z}}},
        {1, {{STEP_VERTICAL_SHIFT, .vertical = {made_grid(0), -1}}}},
        {1, {{STEP_HORIZONTAL_SHIFT, .horizontal = gentle}}},
        {1, {{STEP_HORIZONTAL_UNSHIFT, .horizontal = gentle}}},
        {1, {{STEP_HORIZONTAL_UNSHIFT, .horizontal = steep}}},
        {1,
         {{STEP_LINEAR,
           .linear = {{0, -0.9, 0}, {9, 0, 0}, {0, 0, 0.3048}, {0, 2.5, 1}, 360, 1.0 / 360}}}},
    };
    return plans[index];
}

static inline void expect_same_bits_datums(void (*device)(const GeodesyTask *task)) {
    enum { COUNT = 5003 };
    static const double ODD[] = {0, -0.0, 91, 400, 1e14, 1e300, INFINITY, NAN, -NAN};
    static double numbers[2][3 * COUNT], epochs[COUNT];
    GeodesyTask task = {points_within(numbers[0], COUNT), points_within(numbers[1], COUNT),
                        .count = COUNT};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        points_set(task.input, i, sample_geodetic(&seed, -1e4, 1e6));
        epochs[i] = 1990 + 50 * random_fraction(&seed);
        double *values[] = {task.input.x, task.input.y, task.input.z, epochs};
        if (i > COUNT / 2 && i % 7 == 0)
            values[i % 4][i] = ODD[random_next(&seed) % COUNT_OF(ODD)];
    }
    for (int variant = 0; variant < 2 * DATUM_PLANS; variant++) {
        task.plan = datum_plan(variant / 2);
        task.epochs = variant % 2 ? epochs : NULL;
        device(&task);
        for (size_t i = 0; i < COUNT; i++) {
            Point found = points_get(task.results, i);
            Point expected = task_result(&task, i);
            assert_int_equal(bits_of(found.x), bits_of(expected.x));
            assert_int_equal(bits_of(found.y), bits_of(expected.y));
            assert_int_equal(bits_of(found.z), bits_of(expected.z));
        }
    }
}
