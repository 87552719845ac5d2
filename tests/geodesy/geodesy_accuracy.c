#include "core/geodesy/cpu.h"
#include "tests/geodesy/samples.h"
#include "tests/unit.h"

enum { COUNT = 200000 };
#define WGS84 6378137, 298.257223563

static double numbers[2][3 * COUNT];

static GeodesyTask task_of(StepKind kind, double a, double rf) {
    Plan plan = {1, {{kind, .ellipsoid = ellipsoid_of(a, rf)}}};
    return (GeodesyTask){points_within(numbers[0], COUNT), points_within(numbers[1], COUNT), COUNT,
                         plan, NULL};
}

static void expect_within(const GeodesyTask *task, double a, double rf, double nanometres) {
    bool forward = task->plan.steps[0].kind == STEP_TO_ECEF;
    geodesy_on_cpu(task);
    long double worst = 0;
    for (size_t i = 0; i < task->count; i++) {
        Point geodetic = points_get(forward ? task->input : task->results, i);
        Point ecef = points_get(forward ? task->results : task->input, i);
        ExactPoint exact = exact_ecef(a, rf, geodetic);
        long double error = hypotl(hypotl(exact.x - ecef.x, exact.y - ecef.y), exact.z - ecef.z);
        assert_true(isfinite(error) && fabs(geodetic.x) <= 90 && fabs(geodetic.y) <= 180);
        // The nearest point of the ellipsoid is in the point's own hemisphere.
        assert_true(forward || geodetic.x * ecef.z >= 0);
        worst = fmaxl(worst, error);
    }
    print_message("worst %.2Lf nm, allowed %g\n", worst * 1e9, nanometres);
    assert_true(worst * 1e9 <= nanometres);
}

static void expect_range(StepKind kind, double a, double rf, double lowest, double highest,
                         double nanometres) {
    GeodesyTask task = task_of(kind, a, rf);
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        Point point = sample_geodetic(&seed, lowest, highest);
        points_set(task.input, i, kind == STEP_TO_ECEF ? point : rounded(exact_ecef(a, rf, point)));
    }
    expect_within(&task, a, rf, nanometres);
}

static void forward_on_the_earth(void **) {
    expect_range(STEP_TO_ECEF, WGS84, -1e4, 1e5, 3.5);
}

static void inverse_from_the_depths_to_orbit(void **) {
    expect_range(STEP_TO_GEODETIC, WGS84, -1e4, 1e6, 5);
    expect_range(STEP_TO_GEODETIC, WGS84, -6.4e6, -1e4, 7);
    expect_range(STEP_TO_GEODETIC, WGS84, 1e6, 4e7, 40);
    expect_range(STEP_TO_GEODETIC, WGS84, 1e12, 1e14, 1e8);
}

// Inside the evolute a point has several normals, and at its cusp they merge.
static void inverse_around_the_centre(void **) {
    GeodesyTask task = task_of(STEP_TO_GEODETIC, WGS84);
    double cusp = task.plan.steps[0].ellipsoid.a_e2;
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT; i++) {
        double p = ldexp(1e5 * (random_fraction(&seed) - 0.5), -(int)(random_next(&seed) % 60));
        double z = ldexp(1e5 * (random_fraction(&seed) - 0.5), -(int)(random_next(&seed) % 90));
        points_set(task.input, i, point_of(i % 2 ? p : cusp + p, 0, i % 5 ? z : 0));
    }
    points_set(task.input, 0, point_of(0, 0, 0));
    expect_within(&task, WGS84, 7);
    assert_true(task.results.x[0] == 90 && task.results.y[0] == 0);
    assert_true(fabs(task.results.z[0] + 6356752.314245179) < 2e-9);
}

static void spheres_and_flat_ellipsoids(void **) {
    static const struct {
        double rf, nanometres;
    } SHAPES[] = {{0, 7}, {281, 7}, {170, 7}, {10, 7}, {1.5, 40}};
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        expect_range(STEP_TO_ECEF, 6371000, SHAPES[i].rf, -1e4, 1e5, SHAPES[i].nanometres);
        expect_range(STEP_TO_GEODETIC, 6371000, SHAPES[i].rf, -6.4e6, 1e6, SHAPES[i].nanometres);
    }
}

static void what_cannot_be_converted_is_nan(void **) {
    static const Point BAD[] = {{NAN, 0, 0},      {0, NAN, 0},       {0, 0, NAN},
                                {INFINITY, 0, 0}, {0, 0, -INFINITY}, {0, 1e200, 0},
                                {90.0001, 0, 0},  {0, -360.0001, 0}};
    Ellipsoid earth = ellipsoid_wgs84();
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        Point ecef = to_ecef(&earth, BAD[i]);
        Point geodetic = to_geodetic(&earth, BAD[i]);
        assert_true(isnan(ecef.x) && isnan(ecef.y) && isnan(ecef.z));
        assert_int_equal(isnan(geodetic.x) && isnan(geodetic.y) && isnan(geodetic.z), i < 6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forward_on_the_earth),
        cmocka_unit_test(inverse_from_the_depths_to_orbit),
        cmocka_unit_test(inverse_around_the_centre),
        cmocka_unit_test(spheres_and_flat_ellipsoids),
        cmocka_unit_test(what_cannot_be_converted_is_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
