// Steps within Earth-centred coordinates, against PROJ.
#include "core/geodesy/cpu.h"
#include "tests/geodesy/datum_steps.h"
#include "tests/geodesy/samples.h"
#include "tests/unit.h"

static const char MOLODENSKY_BADEKAS[] =
    "proj=molobadekas x=-270.933 y=115.599 z=-360.226 rx=-5.266 ry=-1.238 rz=2.381 s=-5.109 "
    "px=2464351.59 py=-5783466.61 pz=974809.81 convention=coordinate_frame";

enum { COUNT = 1000 };

static double given[3 * COUNT], found[3 * COUNT], epochs[COUNT];

static void expect_near(Point point, Point expected, double tolerance, const char *what) {
    double miss = hypot(hypot(point.x - expected.x, point.y - expected.y), point.z - expected.z);
    if (!(miss <= tolerance))
        fail_msg("%s: %.17g %.17g %.17g is off by %g", what, point.x, point.y, point.z, miss);
}

static GeodesyTask task_on_earth(Step step) {
    GeodesyTask task = {
        points_within(given, COUNT), points_within(found, COUNT), COUNT, {1, {step}}, epochs};
    uint64_t seed = 5;
    for (size_t i = 0; i < COUNT; i++) {
        points_set(task.input, i,
                   rounded(exact_ecef(6378137, 298.257223563, sample_geodetic(&seed, -1e3, 1e5))));
        epochs[i] = i % 100 ? 1980 + 60 * random_fraction(&seed) : INFINITY;
    }
    return task;
}

static void expect_like_proj(const char *definition, double epoch) {
    PJ *theirs = proj_create(NULL, definition);
    assert_non_null(theirs);
    for (int inverse = 0; inverse < 2; inverse++) {
        Step step;
        assert_true(step_from_text(definition, inverse, epoch, NULL, &step));
        GeodesyTask task = task_on_earth(step);
        geodesy_on_cpu(&task);
        for (size_t i = 0; i < COUNT; i++)
            expect_near(points_get(task.results, i),
                        proj_result(theirs, inverse, points_get(task.input, i),
                                    isnan(epoch) ? epochs[i] : epoch),
                        1e-7, definition);
    }
    proj_destroy(theirs);
}

static void helmert_agrees_with_proj(void **) {
    static const char *const DEFINITIONS[] = {
        "proj=helmert x=674.374 y=15.056 z=405.346",
        "proj=helmert x=1 s=3",
        "proj=helmert dx=0.01 ds=0.001 t_epoch=2000",
        "proj=helmert drx=0.0015 dry=0.0011 drz=0.0012 t_epoch=2020 convention=coordinate_frame",
        (HELMERT_7 " convention=position_vector"),
        (HELMERT_7 " convention=coordinate_frame"),
        (HELMERT_7 " convention=position_vector exact"),
        "proj=helmert x=5 rx=4000 ry=-9000 rz=70000 s=9 convention=coordinate_frame exact",
        (HELMERT_14 " convention=position_vector"),
        (HELMERT_14 " convention=coordinate_frame"),
        MOLODENSKY_BADEKAS,
    };
    for (size_t i = 0; i < COUNT_OF(DEFINITIONS); i++) {
        expect_like_proj(DEFINITIONS[i], NAN);
        expect_like_proj(DEFINITIONS[i], 2031.5);
        expect_like_proj(DEFINITIONS[i], INFINITY);
    }
    expect_like_proj(HELMERT_14 " convention=position_vector exact", 1995);
}

static void topocentric_agrees_with_proj(void **) {
    expect_like_proj("proj=topocentric lat_0=55 lon_0=5 h_0=200 ellps=WGS84", NAN);
    expect_like_proj("proj=topocentric lat_0=-90 lon_0=-170 ellps=intl", NAN);
    expect_like_proj("proj=topocentric X_0=3652755.3058 Y_0=319574.6799 Z_0=5201547.3536", NAN);
}

static void what_we_cannot_match_is_left_to_proj(void **) {
    static const char *const DEFINITIONS[] = {
        HELMERT_7,
        (HELMERT_14 " convention=position_vector exact"),
        "proj=helmert x=1 theta=5",
        "proj=topocentric X_0=2e7 Y_0=0 Z_0=2e7",
        "proj=cart to_meter=2",
        "proj=molodensky dx=1",
    };
    Step step;
    for (size_t i = 0; i < COUNT_OF(DEFINITIONS); i++)
        assert_false(step_from_text(DEFINITIONS[i], false, NAN, NULL, &step));
}

static Point in_frame(const char *frame, Point enu) {
    if (strcmp(frame, "aer") != 0)
        return strcmp(frame, "ned") == 0 ? point_of(enu.y, enu.x, -enu.z) : enu;
    double level = hypot(enu.x, enu.y);
    return point_of(fmod(proj_todeg(atan2(enu.x, enu.y)) + 360, 360),
                    proj_todeg(atan2(enu.z, level)), hypot(level, enu.z));
}

static void local_frames_follow_from_projs_enu(void **) {
    static const char *const FRAMES[] = {"enu", "ned", "aer"};
    Ellipsoid wgs84 = ellipsoid_wgs84();
    Point origin = {-33.9, 151.2, 58};
    PJ *theirs = proj_create(NULL, "proj=topocentric lat_0=-33.9 lon_0=151.2 h_0=58 ellps=WGS84");
    for (size_t f = 0; f < COUNT_OF(FRAMES); f++) {
        GeodesyTask task = task_on_earth(make_local(FRAMES[f], &wgs84, origin, false));
        Plan back = {1, {make_local(FRAMES[f], &wgs84, origin, true)}};
        geodesy_on_cpu(&task);
        for (size_t i = 0; i < COUNT; i++) {
            Point ecef = points_get(task.input, i);
            Point expected = in_frame(FRAMES[f], proj_result(theirs, false, ecef, 0));
            expect_near(points_get(task.results, i), expected, 1e-7, FRAMES[f]);
            expect_near(plan_apply(&back, expected), ecef, 1e-7, FRAMES[f]);
        }
    }
    proj_destroy(theirs);
}

static void aer_keeps_to_its_ranges(void **) {
    Ellipsoid wgs84 = ellipsoid_wgs84();
    Plan there = {1, {make_local("aer", &wgs84, point_of(0, 0, 0), false)}};
    Plan back = {1, {make_local("aer", &wgs84, point_of(0, 0, 0), true)}};
    expect_near(plan_apply(&there, point_of(wgs84.a, -1e-20, 5)), point_of(0, 0, 5), 0, "north");
    expect_near(plan_apply(&there, point_of(wgs84.a, 0, 0)), point_of(0, 0, 0), 0, "origin");
    assert_true(isnan(plan_apply(&back, point_of(0, 91, 1)).x));
    assert_true(isnan(plan_apply(&back, point_of(361, 0, 1)).x));
    assert_true(isnan(plan_apply(&back, point_of(0, 0, -1)).x));
}

static void pop_restores_the_height_of_accepted_points(void **) {
    Plan plan = {.step_count = 5, .steps = {{STEP_PUSH, .mask = MASK_Z}}};
    plan.steps[4] = (Step){STEP_POP, .mask = MASK_Z};
    assert_true(step_from_text("proj=cart ellps=bessel", false, NAN, NULL, &plan.steps[1]));
    assert_true(step_from_text("proj=helmert x=674 y=15 z=405", false, NAN, NULL, &plan.steps[2]));
    assert_true(step_from_text("proj=cart", true, NAN, NULL, &plan.steps[3]));
    PJ *theirs = proj_create(NULL, "proj=pipeline step proj=push v_3 step proj=cart ellps=bessel "
                                   "step proj=helmert x=674 y=15 z=405 step inv proj=cart "
                                   "step proj=pop v_3");
    double numbers[] = {47, 91, 8, 8, 500, 500};
    Points points = points_within(numbers, 2);
    Point expected = proj_result(theirs, false, points_get(points, 0), 0);
    geodesy_on_cpu(&(GeodesyTask){points, points, 2, plan, NULL});
    expect_near(points_get(points, 0), expected, 1e-12, "pop");
    assert_true(isnan(points.z[1]));
    proj_destroy(theirs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(helmert_agrees_with_proj),
        cmocka_unit_test(topocentric_agrees_with_proj),
        cmocka_unit_test(what_we_cannot_match_is_left_to_proj),
        cmocka_unit_test(local_frames_follow_from_projs_enu),
        cmocka_unit_test(aer_keeps_to_its_ranges),
        cmocka_unit_test(pop_restores_the_height_of_accepted_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
