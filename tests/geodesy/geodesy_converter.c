// The converter's choices, refusals and check, against PROJ and published values.
#include "core/log.h"
#include "io/grids/store.h"
#include "tests/geodesy/convert.h"
#include "tests/unit.h"

#include <proj.h>
#include <stdio.h>
#include <string.h>

enum { COUNT = 2000 };

static GridStore *grids;
static Error error;
static int notes;
static char last_note[1024];

static void keep_note(LogLevel level, const char *text) {
    notes += level == LOG_NOTE;
    if (level == LOG_NOTE)
        snprintf(last_note, sizeof last_note, "%s", text);
}

static Converter *must_prepare(Conversion *conversion, Circumstances circumstances) {
    conversion->grids = grids;
    Converter *converter = prepared(conversion, circumstances, &error);
    if (!converter)
        fail_msg("%s", error.message);
    return converter;
}

static ConverterOutcome must_run(Converter *converter, const ConverterBatch *batch) {
    ConverterOutcome outcome;
    if (!converter_run(converter, 0, batch, &outcome, &error))
        fail_msg("%s", error.message);
    assert_int_equal(outcome.checked + outcome.rejected, batch->count);
    return outcome;
}

static Points alone(Point *point) {
    return (Points){&point->x, &point->y, &point->z};
}

static Point convert(Conversion conversion, Circumstances circumstances, Point point,
                     const char *engine) {
    Converter *converter = must_prepare(&conversion, circumstances);
    Point result;
    ConverterBatch batch = batch_of(alone(&point), alone(&result), 1);
    must_run(converter, &batch);
    assert_string_equal(converter_summary(converter).engine, engine);
    converter_close(converter);
    return result;
}

static void expect_near(Point found, Point expected, double xy, double z) {
    if (!(fabs(found.x - expected.x) <= xy && fabs(found.y - expected.y) <= xy &&
          fabs(found.z - expected.z) <= z))
        fail_msg("%.12f %.12f %.6f, not %.12f %.12f %.6f", found.x, found.y, found.z, expected.x,
                 expected.y, expected.z);
}

static void expect_refusal(Conversion conversion, Circumstances circumstances, const char *words) {
    assert_null(prepared(&conversion, circumstances, &error));
    if (!strstr(error.message, words))
        fail_msg("no \"%s\" in: %s", words, error.message);
}

static bool has_grid(const char *name) {
    return proj_grid_info(name).filename[0];
}

// One point in each frame, from GeographicLib's CartConvert.
static void twenty_pairs(void **) {
    const double east = -27070.303461775, north = 11177.667247588, up = 32.861916916;
    const struct {
        const char *name;
        Point point;
    } frames[] = {{"lla", {46.1, 7.4, 1700}},
                  {"ecef", {4394587.312789949, 570757.239025489, 4574186.783513956}},
                  {"enu", {east, north, up}},
                  {"ned", {north, east, -up}},
                  {"aer",
                   {360 + proj_todeg(atan2(east, north)), proj_todeg(atan2(up, hypot(east, north))),
                    hypot(hypot(east, north), up)}}};
    Circumstances placed = {true, .epoch = NAN, .has_origin = true, .origin = {46, 7.75, 1600}};
    for (int i = 0; i < 50; i++) {
        int from = i % 5, to = i / 5 % 5;
        bool radians = i >= 25;
        if (from == to)
            continue;
        double in = radians && from % 4 == 0 ? proj_torad(1) : 1;
        double out = radians && to % 4 == 0 ? proj_todeg(1) : 1;
        Point input = frames[from].point;
        Point found = convert((Conversion){frames[from].name, frames[to].name, .radians = radians},
                              placed, point_of(input.x * in, input.y * in, input.z), "kernel");
        expect_near(point_of(found.x * out, found.y * out, found.z), frames[to].point,
                    to % 4 == 0 ? 1e-10 : 1e-7, 1e-7);
    }
}

static bool count_steps(void *device, const GeodesyTask *task, Error *unused) {
    *(int *)device = task->plan.step_count;
    return run_on_cpu(NULL, task, unused);
}

static void axes_and_units_cancel(void **) {
    static const struct {
        const char *from, *to;
        Point point;
        int steps;
    } CASES[] = {{"lla", "ecef", {50, 8, 0}, 1},
                 {"ecef", "lla", {4e6, 1e6, 5e6}, 1},
                 {"EPSG:4326", "EPSG:32632", {50, 8, 0}, 1},
                 {"EPSG:2193", "EPSG:4167", {15e5, 5e6, 0}, 1},
                 {"EPSG:32632", "ecef", {5e5, 5e6, 0}, 2},
                 {"EPSG:4269", "EPSG:2263", {40.7, -74, 0}, 2}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Conversion conversion = {.from = CASES[i].from, .to = CASES[i].to};
        Converter *converter = must_prepare(&conversion, WITH_HEIGHTS);
        Point point = CASES[i].point, result;
        int steps = 0;
        ConverterBatch batch = batch_of(alone(&point), alone(&result), 1);
        batch.run_plan = count_steps;
        batch.device = &steps;
        must_run(converter, &batch);
        assert_int_equal(steps, CASES[i].steps);
        converter_close(converter);
    }
}

typedef struct {
    const char *from, *to;
    Point least, most;
    const char *engine; // NULL for either.
} Region;

static void expect_like_proj(Region region) {
    static double numbers[2][3 * COUNT], epochs[COUNT];
    Conversion conversion = {.from = region.from, .to = region.to};
    Converter *converter =
        must_prepare(&conversion, (Circumstances){true, .has_epochs = true, .epoch = NAN});
    ConverterBatch batch =
        batch_of(points_within(numbers[0], COUNT), points_within(numbers[1], COUNT), COUNT);
    batch.epochs = epochs;
    uint64_t seed = 1;
    for (int i = 0; i < COUNT; i++) {
        batch.input.x[i] =
            region.least.x + (region.most.x - region.least.x) * random_fraction(&seed);
        batch.input.y[i] =
            region.least.y + (region.most.y - region.least.y) * random_fraction(&seed);
        batch.input.z[i] =
            region.least.z + (region.most.z - region.least.z) * random_fraction(&seed);
        epochs[i] = 2000 + 30 * random_fraction(&seed);
    }
    assert_true(must_run(converter, &batch).rejected < COUNT / 2);
    PJ *source = proj_create(NULL, region.from), *target = proj_create(NULL, region.to);
    PJ *theirs = proj_create_crs_to_crs_from_pj(NULL, source, target, NULL,
                                                (const char *[]){"ALLOW_BALLPARK=NO", NULL});
    const Frame *to = converter_to(converter);
    for (int i = 0; i < COUNT; i++) {
        Point input = reordered(converter_from(converter), points_get(batch.input, i));
        PJ_XYZ found =
            proj_trans(theirs, PJ_FWD, proj_coord(input.x, input.y, input.z, epochs[i])).xyz;
        Point result = points_get(batch.results, i);
        assert_int_equal(isnan(result.x) != 0, isinf(found.x) != 0);
        double apart = metres_apart(to, result, reordered(to, point_of(found.x, found.y, found.z)));
        if (apart > 10e-6)
            fail_msg("%s to %s: %g m from PROJ", region.from, region.to, apart);
    }
    if (region.engine && strcmp(converter_summary(converter).engine, region.engine) != 0)
        fail_msg("%s to %s did not run on %s", region.from, region.to, region.engine);
    proj_destroy(theirs);
    proj_destroy(source);
    proj_destroy(target);
    converter_close(converter);
}

static void datum_shifts(void **) {
    static const Region REGIONS[] = {
        {"EPSG:4326", "EPSG:27700", {50.5, -5, 0}, {58, 1, 1000}, "kernel"},
        {"EPSG:27700", "EPSG:4326", {2e5, 1e5, 0}, {6e5, 9e5, 1000}, "kernel"},
        {"EPSG:4326", "EPSG:28992", {51, 3.5, 0}, {53.5, 7, 100}, "kernel"},
        {"EPSG:31467", "EPSG:25832", {34e5, 53e5, 0}, {36e5, 60e5, 1000}, "kernel"},
        {"EPSG:21781", "EPSG:2056", {55e4, 12e4, 0}, {75e4, 25e4, 4000}, "kernel"},
        {"EPSG:7912", "EPSG:7843", {-40, 115, 0}, {-12, 150, 2000}, "kernel"},
        {"EPSG:7789", "EPSG:7842", {-4.1e6, 4.2e6, -2.6e6}, {-4e6, 4.3e6, -2.5e6}, "kernel"},
        {"EPSG:4326+5773", "EPSG:4979", {-90, -180, 0}, {90, 180, 100}, "kernel"},
        {"EPSG:4979", "EPSG:32632+5773", {40, 6, 0}, {60, 12, 100}, "kernel"},
        {"EPSG:27572", "EPSG:2154", {4e5, 19e5, 0}, {8e5, 24e5, 100}, "kernel"},
    };
    for (size_t i = 0; i < COUNT_OF(REGIONS); i++)
        expect_like_proj(REGIONS[i]);
}

// Across many areas of use, beyond all of them, and past the edges of grids.
static void each_point_gets_its_operation(void **) {
    static const Region REGIONS[] = {
        {"EPSG:4230", "EPSG:4326", {25, -15, 0}, {75, 45, 0}, NULL},
        {"EPSG:4267", "EPSG:4326", {10, -180, 0}, {80, -50, 0}, NULL},
        {"EPSG:31467", "EPSG:25832", {30e5, 50e5, 0}, {41e5, 63e5, 0}, NULL},
        {"EPSG:4272", "EPSG:4167", {-50, 163, 0}, {-32, 180, 0}, NULL},
        {"EPSG:4326", "EPSG:5514", {47, 11, 0}, {52, 23, 0}, "proj"},
        {"EPSG:4326", "EPSG:32632", {-90, -180, 0}, {90, 180, 0}, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(REGIONS); i++)
        expect_like_proj(REGIONS[i]);
}

static void heights(void **) {
    const Point london = {51.5, -0.12, 0}, above = {51.5, -0.12, 45.9516};
    Conversion geoid = {.from = "EPSG:4326+5773", .to = "EPSG:4979"};
    expect_near(convert(geoid, WITH_HEIGHTS, london, "kernel"), above, 1e-12, 1e-4);
    geoid.ignore_geoid = true;
    expect_near(convert(geoid, WITH_HEIGHTS, london, "kernel"), london, 1e-12, 0);
    Conversion undeclared = {.from = "EPSG:4326", .to = "EPSG:4326+5773"};
    expect_near(convert(undeclared, WITH_HEIGHTS, above, "kernel"), london, 1e-12, 1e-4);

    Point ecef = convert((Conversion){.from = "lla", .to = "ecef"}, WITH_HEIGHTS, above, "kernel");
    expect_near(
        convert((Conversion){"lla", "ecef", .geoid = "egm96"}, WITH_HEIGHTS, london, "kernel"),
        ecef, 1e-4, 1e-4);
    expect_near(convert((Conversion){"EPSG:4326", "ecef", .geoid = "egm96"}, WITH_HEIGHTS, london,
                        "kernel"),
                ecef, 1e-4, 1e-4);
    expect_near(
        convert((Conversion){"ecef", "lla", .geoid = "egm96"}, WITH_HEIGHTS, ecef, "kernel"),
        london, 1e-12, 1e-4);
    Circumstances placed = {true, .epoch = NAN, .has_origin = true, .origin = london};
    expect_near(convert((Conversion){"lla", "enu", .geoid = "egm96"}, placed, london, "kernel"),
                point_of(0, 0, 0), 1e-6, 1e-6);

    Conversion shift = {.from = "EPSG:27700", .to = "lla"};
    assert_true(convert(shift, WITH_HEIGHTS, point_of(5e5, 2e5, 12.5), "kernel").z == 12.5);
}

static void heights_in_feet(void **) {
    const Point point = {1e6, 2e5, 3937};
    Conversion conversion = {.from = "EPSG:2263", .to = "lla"};
    expect_refusal(conversion, WITH_HEIGHTS, "--height-unit");
    Circumstances feet = {true, .epoch = NAN, .height_unit = 1200.0 / 3937};
    assert_true(fabs(convert(conversion, feet, point, "kernel").z - 1200) < 1e-9);
    Conversion declared = {"EPSG:2263+6360", "lla", .ignore_geoid = true};
    assert_true(fabs(convert(declared, WITH_HEIGHTS, point, "kernel").z - 1200) < 1e-9);
    conversion.to = declared.to = "EPSG:4269";
    assert_true(convert(conversion, WITH_HEIGHTS, point, "kernel").z == 3937);
    assert_true(fabs(convert(declared, WITH_HEIGHTS, point, "kernel").z - 1200) < 1e-9);
}

static void refusals(void **) {
    Conversion unknown = {.from = "+proj=longlat +ellps=intl", .to = "EPSG:4326"};
    expect_refusal(unknown, WITH_HEIGHTS, "--allow-ballpark");
    unknown.allow_ballpark = true;
    expect_near(convert(unknown, WITH_HEIGHTS, point_of(10, 350, 5), "kernel"),
                point_of(10, -10, 5), 1e-12, 0);
    expect_refusal((Conversion){.from = "EPSG:7912", .to = "EPSG:7843"}, WITH_HEIGHTS, "--epoch");
    expect_refusal((Conversion){.from = "lla", .to = "enu"}, WITH_HEIGHTS, "--origin");
    expect_refusal((Conversion){.from = "EPSG:5773", .to = "lla"}, WITH_HEIGHTS,
                   "not a geographic");
    if (has_grid("us_nga_egm08_25.tif"))
        return;
    Conversion vertical = {.from = "EPSG:4326+3855", .to = "EPSG:4979"};
    expect_refusal(vertical, WITH_HEIGHTS, "projsync --file us_nga_egm08_25.tif");
    vertical.allow_ballpark = true;
    expect_refusal(vertical, WITH_HEIGHTS, "--ignore-geoid");
    expect_refusal((Conversion){"lla", "ecef", .geoid = "egm2008"}, WITH_HEIGHTS, "projsync");
}

static void missing_grid_is_noted_where_it_applies(void **) {
    if (has_grid("uk_os_OSTN15_NTv2_OSGBtoETRS.tif"))
        skip();
    Conversion conversion = {.from = "EPSG:4326", .to = "EPSG:27700"};
    Converter *converter = must_prepare(&conversion, WITH_HEIGHTS);
    notes = 0;
    for (int i = 0; i < 3; i++) {
        Point point = {45 + 6.5 * i, -1, 0}, result;
        ConverterBatch batch = batch_of(alone(&point), alone(&result), 1);
        must_run(converter, &batch);
        assert_int_equal(notes, i > 0);
    }
    assert_non_null(strstr(last_note, "OSTN15"));
    converter_close(converter);
}

static void pipelines(void **) {
    const Point geodetic = {55, 12.5, 7}, utm = {723842.2602, 6100394.7568, 7};
    Conversion conversion = {.pipeline = "+proj=utm +zone=32 +ellps=GRS80"};
    expect_near(convert(conversion, WITH_HEIGHTS, geodetic, "kernel"), utm, 1e-4, 0);
    conversion.inverse = true;
    expect_near(convert(conversion, WITH_HEIGHTS, utm, "kernel"), geodetic, 1e-9, 0);
    conversion = (Conversion){
        .pipeline = "+proj=pipeline +step +proj=axisswap +order=2,1 +step "
                    "+proj=unitconvert +xy_in=deg +xy_out=rad +step +proj=utm +zone=32"};
    expect_near(convert(conversion, WITH_HEIGHTS, geodetic, "kernel"), utm, 1e-4, 0);
    conversion.pipeline = "+proj=utm +zone=32 +ellps=GRS80 +units=km";
    expect_near(convert(conversion, WITH_HEIGHTS, geodetic, "kernel"),
                point_of(utm.x / 1000, utm.y / 1000, 0.007), 1e-7, 1e-12);
    conversion.pipeline = "+proj=utm +zone=32 +ellps=GRS80 +approx";
    expect_near(convert(conversion, WITH_HEIGHTS, geodetic, "proj"), utm, 1e-3, 0);
}

static void origin_from_a_point(void **) {
    Conversion conversion = {"EPSG:25832", "enu", .radians = true};
    Converter *converter = converter_open(&conversion, 1, &error);
    Converter *locator = converter_open_locator(converter, &WITH_HEIGHTS, &error);
    assert_non_null(locator);
    Point point = {723842.2602, 6100394.7568, 7};
    Point origin;
    ConverterBatch batch = batch_of(alone(&point), alone(&origin), 1);
    ConverterOutcome outcome;
    assert_true(converter_run(locator, 0, &batch, &outcome, &error));
    expect_near(origin, point_of(55 * M_PI / 180, 12.5 * M_PI / 180, 7), 1e-9, 0);
    converter_close(locator);
    converter_close(converter);
}

// PROJ's own inverse is decimetres off up there, and fails near the centre.
static void check_accepts_what_proj_gets_wrong(void **) {
    const Point orbit = {15e6, 10e6, 19e6}, geodetic = {46.550794707, 33.690067526, 19824717.9178};
    Conversion conversion = {.from = "EPSG:4978", .to = "EPSG:4979"};
    expect_near(convert(conversion, WITH_HEIGHTS, orbit, "kernel"), geodetic, 1e-9, 1e-4);
    expect_near(convert(conversion, WITH_HEIGHTS, point_of(3e4, 3e4, 0), "kernel"),
                point_of(6.483499054, 45, -6335709.7257), 1e-9, 1e-4);
    conversion = (Conversion){.from = "EPSG:3035", .to = "EPSG:27700"};
    assert_true(convert(conversion, WITH_HEIGHTS, point_of(36e5, 32e5, 4e5), "kernel").z == 4e5);
}

static bool run_slightly_wrong(void *device, const GeodesyTask *task, Error *unused) {
    run_on_cpu(device, task, unused);
    task->results.x[0] += *(double *)device;
    return true;
}

static void check_finds_a_wrong_result(void **) {
    struct {
        const char *from, *to;
        Point point;
        double shift;
    } cases[] = {{"lla", "ecef", {50, 8, 0}, 5e-6},
                 {"ecef", "lla", {4e6, 1e6, 5e6}, 5e-11},
                 {"EPSG:4326", "EPSG:27700", {52, -1, 0}, 3e-5},
                 {"EPSG:32632", "EPSG:4326", {5e5, 5e6, 0}, 3e-10}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Conversion conversion = {.from = cases[i].from, .to = cases[i].to};
        Converter *converter = must_prepare(&conversion, WITH_HEIGHTS);
        Point result;
        ConverterBatch batch = batch_of(alone(&cases[i].point), alone(&result), 1);
        batch.run_plan = run_slightly_wrong;
        batch.device = &cases[i].shift;
        ConverterOutcome outcome;
        assert_false(converter_run(converter, 0, &batch, &outcome, &error));
        assert_int_equal(error.status, STATUS_WRONG_RESULT);
        converter_close(converter);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twenty_pairs),
        cmocka_unit_test(axes_and_units_cancel),
        cmocka_unit_test(datum_shifts),
        cmocka_unit_test(each_point_gets_its_operation),
        cmocka_unit_test(heights),
        cmocka_unit_test(heights_in_feet),
        cmocka_unit_test(refusals),
        cmocka_unit_test(missing_grid_is_noted_where_it_applies),
        cmocka_unit_test(pipelines),
        cmocka_unit_test(origin_from_a_point),
        cmocka_unit_test(check_accepts_what_proj_gets_wrong),
        cmocka_unit_test(check_finds_a_wrong_result),
    };
    proj_log_level(NULL, PJ_LOG_NONE);
    log_set_sink(keep_note);
    grids = grid_store_open();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    grid_store_close(grids);
    return failed;
}
