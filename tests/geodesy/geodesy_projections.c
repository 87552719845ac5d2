// Every projection against PROJ, in both directions, near its centre and all over the globe.
#include "core/geodesy/projection_tolerance.h"
#include "tests/geodesy/projections.h"
#include "tests/geodesy/samples.h"
#include "tests/unit.h"

#include <proj.h>

enum { POINTS = 6000 };
constexpr double TOLERANCE = 1e-5;
constexpr double RADIUS = 6.4e6;

typedef struct {
    const char *definition;
    PJ *proj;
    Step forward, inverse;
} Pair;

static Pair pair_of(const char *definition) {
    Pair pair = {.definition = definition, .proj = proj_create(NULL, definition)};
    if (!pair.proj || !projection_from_text(definition, false, &pair.forward) ||
        !projection_from_text(definition, true, &pair.inverse))
        fail_msg("%s was refused", definition);
    return pair;
}

static Point projs(const Pair *pair, bool inverse, Point point) {
    PJ_COORD given = inverse ? proj_coord(point.x, point.y, point.z, 0)
                             : proj_coord(proj_torad(point.y), proj_torad(point.x), point.z, 0);
    PJ_XYZ found = proj_trans(pair->proj, inverse ? PJ_INV : PJ_FWD, given).xyz;
    return point_if(isfinite(found.x) && isfinite(found.y),
                    inverse ? point_of(proj_todeg(found.y), proj_todeg(found.x), found.z)
                            : point_of(found.x, found.y, found.z));
}

static double ground_distance(Point a, Point b) {
    ExactPoint from = exact_ecef(RADIUS, 0, point_of(a.x, a.y, 0));
    ExactPoint to = exact_ecef(RADIUS, 0, point_of(b.x, b.y, 0));
    return (double)hypotl(hypotl(from.x - to.x, from.y - to.y), from.z - to.z);
}

// Returns the allowance that was made for PROJ.
static double expect_agreement(const Pair *pair, bool inverse, Point point) {
    const Step *step = inverse ? &pair->inverse : &pair->forward;
    Point ours = step_apply(step->kind, step, point);
    Point theirs = projs(pair, inverse, point);
    if (isnan(ours.x) && isnan(ours.y) && isnan(ours.z) && isnan(theirs.x))
        return 0;
    double distance =
        inverse ? ground_distance(ours, theirs) : hypot(ours.x - theirs.x, ours.y - theirs.y);
    double allowance = projection_tolerance(step, point);
    if (isnan(theirs.x) && allowance > PROJECTION_SINGULAR)
        return allowance;
    if (!(distance <= TOLERANCE + allowance) || ours.z != theirs.z ||
        (inverse && fabs(ours.y) > 180.000000001))
        fail_msg("%s%s of %.17g %.17g: %.17g %.17g, not %.17g %.17g; %g m apart, %g allowed",
                 pair->definition, inverse ? " +inv" : "", point.x, point.y, ours.x, ours.y,
                 theirs.x, theirs.y, distance, allowance);
    return allowance;
}

static double within(uint64_t *seed, double limit) {
    return limit * (2 * random_fraction(seed) - 1);
}

static Point near_centre(const ProjectionSample *sample, uint64_t *seed) {
    double latitude = sample->latitude + within(seed, 4);
    double longitude = sample->longitude + within(seed, 4);
    return point_of(latitude, longitude, within(seed, 1000));
}

static void near_their_centres_they_agree_with_proj(void **) {
    for (size_t p = 0; p < COUNT_OF(PROJECTION_SAMPLES); p++) {
        Pair pair = pair_of(PROJECTION_SAMPLES[p].definition);
        double series = pair.inverse.kind == STEP_FROM_LAMBERT_AZIMUTHAL ? 2.1e-3 : 0;
        uint64_t seed = p;
        for (int i = 0; i < POINTS; i++) {
            Point point = near_centre(&PROJECTION_SAMPLES[p], &seed);
            Point projected = projs(&pair, false, point);
            assert_true(isfinite(projected.x));
            assert_true(expect_agreement(&pair, false, point) < 1e-6);
            assert_true(expect_agreement(&pair, true, projected) < series + 1e-6);
        }
        proj_destroy(pair.proj);
    }
}

// Unlike PROJ's, our inverse of each is exact.
static void their_inverses_return_to_the_point(void **) {
    for (size_t p = 0; p < COUNT_OF(PROJECTION_SAMPLES); p++) {
        Pair pair = pair_of(PROJECTION_SAMPLES[p].definition);
        uint64_t seed = p;
        for (int i = 0; i < POINTS; i++) {
            Point point = near_centre(&PROJECTION_SAMPLES[p], &seed);
            Point back = step_apply(pair.inverse.kind, &pair.inverse, projs(&pair, false, point));
            assert_true(ground_distance(point, back) < 2e-7);
        }
        proj_destroy(pair.proj);
    }
}

static void all_over_the_globe_they_agree_with_proj(void **) {
    for (size_t p = 0; p < COUNT_OF(PROJECTION_SAMPLES); p++) {
        Pair pair = pair_of(PROJECTION_SAMPLES[p].definition);
        uint64_t seed = p;
        for (int i = 0; i < POINTS; i++) {
            Point point = sample_geodetic(&seed, 0, 100);
            point.y += i % 3 == 0 ? pair.forward.placement.central_meridian : i % 3 == 1 ? 180 : 0;
            expect_agreement(&pair, false, point);
            expect_agreement(&pair, true, projs(&pair, false, point));
        }
        proj_destroy(pair.proj);
    }
}

static void off_the_map_they_reject_what_proj_rejects(void **) {
    static const Point ODD[] = {{90.00000000001, 0, 0}, {90.000000001, 0, 0}, {-91, 10, 0},
                                {10, 572, 0},           {10, -574, 0},        {INFINITY, 0, 0},
                                {0, INFINITY, 0}};
    for (size_t p = 0; p < COUNT_OF(PROJECTION_SAMPLES); p++) {
        Pair pair = pair_of(PROJECTION_SAMPLES[p].definition);
        for (size_t i = 0; i < COUNT_OF(ODD); i++) {
            expect_agreement(&pair, false, ODD[i]);
            expect_agreement(&pair, true, ODD[i]);
        }
        for (int i = 0; i < 4; i++) {
            const Step *step = i < 2 ? &pair.forward : &pair.inverse;
            Point result =
                step_apply(step->kind, step, point_of(i % 2 ? NAN : 1, i % 2 ? 1 : NAN, 0));
            assert_true(isnan(result.x) && isnan(result.y) && isnan(result.z));
        }
        uint64_t seed = p;
        for (int i = 0; i < POINTS; i++) {
            double easting = within(&seed, 3e7);
            expect_agreement(&pair, true, point_of(easting, within(&seed, 3e7), 0));
        }
        proj_destroy(pair.proj);
    }
}

static void what_we_cannot_do_exactly_is_left_to_proj(void **) {
    static const char *const OTHERS[] = {"+proj=robin",
                                         "+proj=tmerc +approx",
                                         "+proj=tmerc +a=6e6 +rf=20",
                                         "+proj=tmerc +axis=neu",
                                         "+proj=tmerc +lon_0=3d30",
                                         "+proj=tmerc +pm=nowhere",
                                         "+proj=tmerc +k=0",
                                         "+proj=utm +zone=61",
                                         "+proj=utm +zone=1 +R=6e6",
                                         "+proj=merc +over",
                                         "+proj=merc +lat_ts=90",
                                         "+proj=lcc +lat_1=30 +lat_2=-30",
                                         "+proj=aea +lat_1=30 +lat_2=95",
                                         "+proj=stere +lat_0=45",
                                         "+proj=sterea +lat_0=90"};
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++) {
        Step step;
        if (projection_from_text(OTHERS[i], false, &step))
            fail_msg("%s was taken", OTHERS[i]);
    }
}

int main(void) {
    proj_log_level(NULL, PJ_LOG_NONE);
    const struct CMUnitTest tests[] = {cmocka_unit_test(near_their_centres_they_agree_with_proj),
                                       cmocka_unit_test(their_inverses_return_to_the_point),
                                       cmocka_unit_test(all_over_the_globe_they_agree_with_proj),
                                       cmocka_unit_test(off_the_map_they_reject_what_proj_rejects),
                                       cmocka_unit_test(what_we_cannot_do_exactly_is_left_to_proj)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
