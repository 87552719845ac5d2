// Converts to and from EPSG's projected CRSs, across each one's area of use, and compares with
// PROJ. Takes a seeded sample of them; `geodesy_sweep all` takes every one that is not deprecated.
#include "core/random.h"
#include "tests/geodesy/convert.h"

#include <proj.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 7, POINTS = SIDE * SIDE, SAMPLE_ONE_IN = 40, MOST_METHODS = 64 };

static const double TOLERANCE = 10e-6;
static const double LEAST_KERNEL_SHARE = 0.95;

typedef struct {
    char name[80];
    int count, on_kernel;
    int unsupported;         // By PROJ too.
    int coarse;              // CRSs in which PROJ's own arithmetic passes the tolerance.
    double forward, inverse; // The worst differences from PROJ, in metres.
    double back;             // Of our inverse, once PROJ has taken it forward again.
} Method;

static Method methods[MOST_METHODS];
static int failures;

typedef struct {
    char code[32], base_code[32];
    PJ *projection; // From the base CRS.
    Method *method;
    bool on_kernel, coarse;
} Subject;

static Method *method_named(const char *name) {
    Method *method = methods;
    while (*method->name && strcmp(method->name, name) != 0 && method < methods + MOST_METHODS - 1)
        method++;
    snprintf(method->name, sizeof method->name, "%s", name);
    return method;
}

static void report(const Subject *subject, const char *problem) {
    printf("FAILED %s: %s\n", subject->code, problem);
    failures++;
}

static Point by_proj(const Subject *subject, PJ_DIRECTION direction, const Frame *from,
                     const Frame *to, Point point) {
    point = reordered(from, point);
    PJ_XYZ found =
        proj_trans(subject->projection, direction, proj_coord(point.x, point.y, point.z, 0)).xyz;
    return reordered(to, point_if_finite(point_of(found.x, found.y, found.z)));
}

static void compare(Subject *subject, PJ_DIRECTION direction, const Converter *converter,
                    Point input, Point result) {
    const Frame *from = converter_from(converter);
    const Frame *to = converter_to(converter);
    Point expected = by_proj(subject, direction, from, to, input);
    if (isnan(expected.x) != isnan(result.x))
        report(subject, "only one of us rejects a point");
    double apart = metres_apart(to, expected, result);
    double *worst = direction == PJ_FWD ? &subject->method->forward : &subject->method->inverse;
    *worst = fmax(*worst, apart);
    subject->coarse |= apart > TOLERANCE;
    if (direction == PJ_INV && apart > TOLERANCE) {
        apart = metres_apart(from, input, by_proj(subject, PJ_FWD, to, from, result));
        subject->method->back = fmax(subject->method->back, apart);
    }
    if (apart > TOLERANCE)
        report(subject, "differs from PROJ");
}

static void run(Subject *subject, PJ_DIRECTION direction, Converter *converter, Points input,
                Points results) {
    ConverterBatch batch = batch_of(input, results, POINTS);
    ConverterOutcome outcome;
    Error error;
    if (!converter_run(converter, 0, &batch, &outcome, &error))
        report(subject, error.message);
    else if (outcome.rejected == POINTS && direction == PJ_FWD)
        report(subject, "every point is rejected");
    for (int i = 0; i < POINTS; i++)
        compare(subject, direction, converter, points_get(input, i), points_get(results, i));
    subject->on_kernel &= strcmp(converter_summary(converter).engine, "kernel") == 0;
}

// A lattice that includes the area's corners, in the base CRS's unit and from its meridian.
static void fill_area(const PROJ_CRS_INFO *info, const PJ *base, double unit, Points points) {
    double meridian = 0;
    double meridian_unit = 0;
    PJ *prime = proj_get_prime_meridian(NULL, base);
    proj_prime_meridian_get_parameters(NULL, prime, &meridian, &meridian_unit, NULL);
    proj_destroy(prime);
    double width = info->east_lon_degree - info->west_lon_degree;
    width += width < 0 ? 360 : 0;
    double height = info->north_lat_degree - info->south_lat_degree;
    for (int i = 0; i < POINTS; i++) {
        int row = i / SIDE;
        double latitude = info->south_lat_degree + height * row / (SIDE - 1);
        double longitude = info->west_lon_degree + width * (i % SIDE) / (SIDE - 1);
        longitude = remainder(longitude - proj_todeg(meridian * meridian_unit), 360);
        points_set(points, i, point_of(fmin(latitude, 90) / unit, longitude / unit, 100));
    }
}

static void convert_both_ways(Subject *subject, const PROJ_CRS_INFO *info, const PJ *base) {
    Conversion there = {.from = subject->base_code, .to = subject->code};
    Conversion back = {.from = subject->code, .to = subject->base_code};
    Circumstances circumstances = WITH_HEIGHTS;
    circumstances.height_unit = 1;
    Error error;
    Converter *forward = prepared(&there, circumstances, &error);
    Converter *inverse = forward ? prepared(&back, circumstances, &error) : NULL;
    if (inverse) {
        double numbers[3][3 * POINTS];
        Points geodetic = points_within(numbers[0], POINTS);
        Points projected = points_within(numbers[1], POINTS);
        fill_area(info, base, converter_from(forward)->axes[0].unit, geodetic);
        run(subject, PJ_FWD, forward, geodetic, projected);
        run(subject, PJ_INV, inverse, projected, points_within(numbers[2], POINTS));
        subject->method->on_kernel += subject->on_kernel;
        subject->method->coarse += subject->coarse;
    } else {
        report(subject, error.message);
    }
    converter_close(forward);
    converter_close(inverse);
}

static void sweep(const PROJ_CRS_INFO *info) {
    Subject subject = {.method = method_named(info->projection_method_name), .on_kernel = true};
    snprintf(subject.code, sizeof subject.code, "EPSG:%s", info->code);
    PJ *crs = proj_create(NULL, subject.code);
    PJ *base = proj_crs_get_geodetic_crs(NULL, crs);
    snprintf(subject.base_code, sizeof subject.base_code, "EPSG:%s", proj_get_id_code(base, 0));
    subject.projection = proj_create_crs_to_crs_from_pj(NULL, base, crs, NULL, NULL);
    subject.method->count++;
    if (subject.projection && proj_pj_info(subject.projection).has_inverse)
        convert_both_ways(&subject, info, base);
    else
        subject.method->unsupported++;
    proj_destroy(subject.projection);
    proj_destroy(base);
    proj_destroy(crs);
}

static double print_table(void) {
    int count = 0;
    int on_kernel = 0;
    printf("%-52s %5s %6s %5s %7s %6s %9s %9s %9s\n", "Method", "CRSs", "kernel", "PROJ", "neither",
           ">10um", "forward m", "inverse m", "back m");
    for (const Method *method = methods; method < methods + MOST_METHODS && method->count;
         method++) {
        printf("%-52.52s %5d %6d %5d %7d %6d %9.1e %9.1e %9.1e\n", method->name, method->count,
               method->on_kernel, method->count - method->on_kernel - method->unsupported,
               method->unsupported, method->coarse, method->forward, method->inverse, method->back);
        count += method->count;
        on_kernel += method->on_kernel;
    }
    double share = (double)on_kernel / count;
    printf("%d CRSs, %d (%.1f%%) on the kernel engine, %d failures\n", count, on_kernel,
           100 * share, failures);
    return share;
}

int main(int argc, char **argv) {
    bool all = argc > 1 && strcmp(argv[1], "all") == 0;
    proj_log_level(NULL, PJ_LOG_NONE);
    PROJ_CRS_LIST_PARAMETERS *filter = proj_get_crs_list_parameters_create();
    filter->types = (const PJ_TYPE[]){PJ_TYPE_PROJECTED_CRS};
    filter->typesCount = 1;
    int count = 0;
    PROJ_CRS_INFO **list = proj_get_crs_info_list_from_database(NULL, "EPSG", filter, &count);
    uint64_t seed = 5;
    for (int i = 0; i < count; i++)
        if (all || random_next(&seed) % SAMPLE_ONE_IN == 0)
            sweep(list[i]);
    proj_crs_info_list_destroy(list);
    proj_get_crs_list_parameters_destroy(filter);
    double share = print_table();
    // A sample's share scatters by a few percent.
    return failures == 0 && share >= LEAST_KERNEL_SHARE - (all ? 0 : 0.05) ? EXIT_SUCCESS
                                                                           : EXIT_FAILURE;
}
