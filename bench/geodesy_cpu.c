// One thread of ours beside proj_trans_generic, on a batch of the size that geoconv works on.
#include "bench/geodesy_data.h"
#include "core/clock.h"
#include "io/grids/store.h"

#include <proj.h>
#include <stdio.h>

enum { COUNT = 8000, REPEATS = 40 };

static alignas(64) double input[3 * COUNT], ours[3 * COUNT], theirs[3 * COUNT];
static double epochs[COUNT];

static double time_ours(const GeodesyTask *task) {
    double began = clock_seconds();
    geodesy_on_cpu(task);
    return clock_seconds() - began;
}

static Point swap_and_scale(Point point, double factor) {
    return point_of(point.y * factor, point.x * factor, point.z);
}

// PROJ's own axis order and units are arranged outside the timing.
static double time_proj(PJ *operation, PJ_DIRECTION direction, Points given, Points points,
                        bool dated) {
    bool from_angles = proj_angular_input(operation, direction);
    bool to_angles = proj_angular_output(operation, direction);
    for (size_t i = 0; i < COUNT; i++) {
        Point point = points_get(given, i);
        points_set(points, i, from_angles ? swap_and_scale(point, RADIANS_PER_DEGREE) : point);
    }
    size_t step = sizeof(double);
    double began = clock_seconds();
    proj_trans_generic(operation, direction, points.x, step, COUNT, points.y, step, COUNT, points.z,
                       step, COUNT, dated ? epochs : NULL, step, dated ? COUNT : 0);
    double seconds = clock_seconds() - began;
    for (size_t i = 0; to_angles && i < COUNT; i++)
        points_set(points, i, swap_and_scale(points_get(points, i), DEGREES_PER_RADIAN));
    return seconds;
}

typedef struct {
    const char *name, *inverse_name, *definition;
    const Region *region;
} Case;

static const Case CASES[] = {
    {"lla2ecef", "ecef2lla", CARTESIAN, &GLOBE},
    {"ecef2enu", "enu2ecef", TOPOCENTRIC, &GERMANY},
    {"Helmert", "Helmert, inverse", HELMERT, &GLOBE},
    {"to UTM", "from UTM", UTM, &GERMANY},
    {"to Mercator", "from Mercator", "+proj=merc +ellps=WGS84", &GERMANY},
    {"to Web Mercator", "from Web Mercator", "+proj=webmerc +ellps=WGS84", &GERMANY},
    {"to Lambert conic", "from Lambert conic", LAMBERT_CONIC, &GERMANY},
    {"to Albers", "from Albers", "+proj=aea +lat_1=43 +lat_2=62 +lon_0=10", &GERMANY},
    {"to Lambert azimuthal", "from Lambert azimuthal", "+proj=laea +lat_0=52 +lon_0=10", &GERMANY},
    {"to polar stereographic", "from polar stereographic", "+proj=stere +lat_0=90", &GERMANY},
    {"to oblique stereographic", "from oblique stereographic", "+proj=sterea +lat_0=52 +lon_0=5",
     &GERMANY},
    {"to Swiss Mercator", "from Swiss Mercator", "+proj=somerc +lat_0=47 +lon_0=7", &GERMANY},
    {"geoid", "geoid, inverse", "+proj=vgridshift +grids=egm96_15.gtx", &GERMANY},
    {"NTv2", "NTv2, inverse", "+proj=hgridshift +grids=BETA2007.gsb", &GERMANY},
    {"Helmert by epoch", "Helmert by epoch, inverse", HELMERT " +dx=0.001 +drz=0.001 +t_epoch=2010",
     &GLOBE},
};

static bool measure(const Case *job, PJ *operation, PJ_DIRECTION direction, GridStore *grids) {
    const char *name = direction == PJ_FWD ? job->name : job->inverse_name;
    GeodesyTask task = task_of(points_within(input, COUNT), points_within(ours, COUNT), COUNT);
    plan_append(&task.plan, job->definition, direction == PJ_INV, grids);
    task.epochs = task.plan.steps[0].kind == STEP_HELMERT ? epochs : NULL;
    fill_region(*job->region, task.input, COUNT);
    if (!proj_angular_input(operation, direction))
        convert_in_place(proj_angular_input(operation, PJ_FWD) ? job->definition : CARTESIAN,
                         task.input, COUNT);
    Points expected = points_within(theirs, COUNT);
    double our_best = INFINITY;
    double their_best = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        our_best = fmin(our_best, time_ours(&task));
        their_best =
            fmin(their_best, time_proj(operation, direction, task.input, expected, task.epochs));
    }
    // Some of PROJ's inverses are off by up to 2 mm.
    Point tolerance = proj_angular_output(operation, direction) ? point_of(2e-8, 2e-8, 1e-4)
                                                                : point_of(1e-6, 1e-6, 1e-6);
    for (size_t i = 0; i < COUNT; i++) {
        if (!within(points_get(task.results, i), points_get(expected, i), tolerance)) {
            fprintf(stderr, "%s: point %zu differs from PROJ's\n", name, i);
            return false;
        }
    }
    printf("%s\tgeokernels\t%.1f\tMpoint/s\n", name, 1e-6 * COUNT / our_best);
    printf("%s\tproj_trans_generic\t%.1f\tMpoint/s\n", name, 1e-6 * COUNT / their_best);
    return true;
}

int main(void) {
    GridStore *grids = grid_store_open();
    bool right = grids;
    for (int i = 0; i < COUNT; i++)
        epochs[i] = 2000 + 0.003 * i;
    for (size_t i = 0; right && i < COUNT_OF(CASES); i++) {
        PJ *operation = proj_create(NULL, CASES[i].definition);
        right = operation && measure(&CASES[i], operation, PJ_FWD, grids) &&
                measure(&CASES[i], operation, PJ_INV, grids);
        proj_destroy(operation);
    }
    grid_store_close(grids);
    return !right;
}
