// What the geodesy benchmarks convert.
#pragma once
#include "core/geodesy/cpu.h"
#include "core/random.h"
#include "tests/geodesy/step_text.h"

#include <stdlib.h>

#define CARTESIAN "+proj=cart +ellps=WGS84"
#define TOPOCENTRIC "+proj=topocentric +lat_0=48 +lon_0=9 +h_0=300 +ellps=WGS84"
#define UTM "+proj=utm +zone=32 +ellps=WGS84"
#define HELMERT                                                                                    \
    "+proj=helmert +x=446.4 +y=-125.2 +z=542.1 +rx=0.15 +ry=0.247 +rz=0.842 +s=-20.49 "            \
    "+convention=position_vector"
#define LAMBERT_CONIC "+proj=lcc +lat_0=46.5 +lon_0=3 +lat_1=49 +lat_2=44 +ellps=GRS80"

// A rectangle of latitudes and longitudes, by its centre and half its height. It is twice as wide.
typedef struct {
    double latitude, longitude, reach;
} Region;

static const Region GLOBE = {0, 0, 90};
static const Region GERMANY = {51, 10, 2};

static inline void plan_append(Plan *plan, const char *definition, bool inverse, GridStore *grids) {
    if (!step_from_text(definition, inverse, NAN, grids, &plan->steps[plan->step_count++])) {
        fprintf(stderr, "%s has no kernel\n", definition);
        exit(1);
    }
}

// Geodetic points, up to 10 km high.
static inline void fill_region(Region region, Points points, size_t count) {
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++) {
        points.x[i] = region.latitude + region.reach * (2 * random_fraction(&seed) - 1);
        points.y[i] = region.longitude + 2 * region.reach * (2 * random_fraction(&seed) - 1);
        points.z[i] = 1e4 * random_fraction(&seed);
    }
}

static inline GeodesyTask task_of(Points input, Points results, size_t count) {
    GeodesyTask task;
    memset(&task, 0, sizeof task);
    task.input = input;
    task.results = results;
    task.count = count;
    return task;
}

static inline void convert_in_place(const char *definition, Points points, size_t count) {
    GeodesyTask task = task_of(points, points, count);
    plan_append(&task.plan, definition, false, NULL);
    geodesy_on_cpu(&task);
}

// False if either is NaN.
static inline bool within(Point a, Point b, Point tolerance) {
    return fabs(a.x - b.x) <= tolerance.x && fabs(a.y - b.y) <= tolerance.y &&
           fabs(a.z - b.z) <= tolerance.z;
}
