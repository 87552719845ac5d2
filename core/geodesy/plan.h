// A job as plain data: a short list of steps, applied to each point in one pass.
#pragma once
#include "core/geodesy/steps/aer.h"
#include "core/geodesy/steps/albers.h"
#include "core/geodesy/steps/helmert.h"
#include "core/geodesy/steps/horizontal_shift.h"
#include "core/geodesy/steps/lambert_azimuthal.h"
#include "core/geodesy/steps/lambert_conic.h"
#include "core/geodesy/steps/linear.h"
#include "core/geodesy/steps/mercator.h"
#include "core/geodesy/steps/oblique_stereographic.h"
#include "core/geodesy/steps/polar_stereographic.h"
#include "core/geodesy/steps/stack.h"
#include "core/geodesy/steps/swiss_mercator.h"
#include "core/geodesy/steps/to_ecef.h"
#include "core/geodesy/steps/to_geodetic.h"
#include "core/geodesy/steps/transverse_mercator.h"
#include "core/geodesy/steps/vertical_shift.h"

// Every step that needs only the point, as (kind, function, the member of Step that it takes). A
// new one needs its header and a line here. A PLAIN function has no branches. A SPLIT one has, so
// it comes with a branch-free FUNCTION_usual, which gives the same bits wherever FUNCTION_is_usual
// holds. A STAGED one has its own CPU code, run_FUNCTION, which makes several passes.
#define EACH_STEP(PLAIN, SPLIT, STAGED)                                                            \
    PLAIN(STEP_TO_TRANSVERSE_MERCATOR, to_transverse_mercator, transverse_mercator)                \
    PLAIN(STEP_FROM_TRANSVERSE_MERCATOR, from_transverse_mercator, transverse_mercator)            \
    PLAIN(STEP_TO_MERCATOR, to_mercator, mercator)                                                 \
    PLAIN(STEP_FROM_MERCATOR, from_mercator, mercator)                                             \
    PLAIN(STEP_TO_LAMBERT_CONIC, to_lambert_conic, conformal_cone)                                 \
    PLAIN(STEP_FROM_LAMBERT_CONIC, from_lambert_conic, conformal_cone)                             \
    PLAIN(STEP_TO_ALBERS, to_albers, albers)                                                       \
    PLAIN(STEP_FROM_ALBERS, from_albers, albers)                                                   \
    PLAIN(STEP_TO_LAMBERT_AZIMUTHAL, to_lambert_azimuthal, lambert_azimuthal)                      \
    PLAIN(STEP_FROM_LAMBERT_AZIMUTHAL, from_lambert_azimuthal, lambert_azimuthal)                  \
    PLAIN(STEP_TO_POLAR_STEREOGRAPHIC, to_polar_stereographic, polar_stereographic)                \
    PLAIN(STEP_FROM_POLAR_STEREOGRAPHIC, from_polar_stereographic, polar_stereographic)            \
    PLAIN(STEP_TO_OBLIQUE_STEREOGRAPHIC, to_oblique_stereographic, gauss_sphere)                   \
    PLAIN(STEP_FROM_OBLIQUE_STEREOGRAPHIC, from_oblique_stereographic, gauss_sphere)               \
    PLAIN(STEP_TO_SWISS_MERCATOR, to_swiss_mercator, gauss_sphere)                                 \
    PLAIN(STEP_FROM_SWISS_MERCATOR, from_swiss_mercator, gauss_sphere)                             \
    PLAIN(STEP_LINEAR, linear, linear)                                                             \
    PLAIN(STEP_AFFINE, affine, affine)                                                             \
    PLAIN(STEP_TO_AER, to_aer, affine)                                                             \
    PLAIN(STEP_FROM_AER, from_aer, affine)                                                         \
    PLAIN(STEP_VERTICAL_SHIFT, vertical_shift, vertical)                                           \
    STAGED(STEP_HORIZONTAL_SHIFT, horizontal_shift, horizontal)                                    \
    STAGED(STEP_HORIZONTAL_UNSHIFT, horizontal_unshift, horizontal)                                \
    PLAIN(STEP_TO_ECEF, to_ecef, ellipsoid)                                                        \
    SPLIT(STEP_TO_GEODETIC, to_geodetic, ellipsoid)

#define STEP_KIND(kind, function, member) kind,
typedef enum {
    EACH_STEP(STEP_KIND, STEP_KIND, STEP_KIND)
    // These need the point's epoch, or what was pushed.
    STEP_HELMERT,
    STEP_PUSH,
    STEP_POP
} StepKind;

typedef struct {
    StepKind kind;
    union {
        unsigned mask; // Of the coordinates to push or pop.
        Helmert helmert;
        Linear linear;
        Affine affine;
        VerticalShift vertical;
        HorizontalShift horizontal;
        Ellipsoid ellipsoid;
        Placement placement; // How every projection begins.
        TransverseMercator transverse_mercator;
        Mercator mercator;
        ConformalCone conformal_cone;
        Albers albers;
        LambertAzimuthal lambert_azimuthal;
        PolarStereographic polar_stereographic;
        GaussSphere gauss_sphere;
    };
} Step;

// The projections lie together in EACH_STEP, each followed by its inverse.
PORTABLE bool step_is_projection(StepKind kind) {
    return kind >= STEP_TO_TRANSVERSE_MERCATOR && kind <= STEP_FROM_SWISS_MERCATOR;
}

PORTABLE bool step_is_inverse_projection(StepKind kind) {
    return step_is_projection(kind) && (kind - STEP_TO_TRANSVERSE_MERCATOR) % 2 == 1;
}

// NULL for a step without one.
static inline Grid *step_grid(Step *step) {
    if (step->kind == STEP_HORIZONTAL_SHIFT || step->kind == STEP_HORIZONTAL_UNSHIFT)
        return &step->horizontal.grid;
    return step->kind == STEP_VERTICAL_SHIFT ? &step->vertical.grid : NULL;
}

enum { PLAN_MOST_STEPS = 14 };

typedef struct {
    int step_count; // At least 1.
    Step steps[PLAN_MOST_STEPS];
} Plan;

// What a device is given. The results may replace the input, but not overlap it otherwise.
typedef struct {
    Points input, results;
    size_t count;
    Plan plan;
    const double *epochs; // Of each point, in years; or NULL.
} GeodesyTask;

static_assert(sizeof(GeodesyTask) <= 4096, "a kernel's parameters must fit 4 KB");

#define STEP_CASE(kind, function, member)                                                          \
    case kind:                                                                                     \
        return function(&step->member, point);

PORTABLE Point step_apply(StepKind kind, const Step *step, Point point) {
    switch (kind) {
        EACH_STEP(STEP_CASE, STEP_CASE, STEP_CASE)
    default:
        return point_if(false, point);
    }
}

// `epoch` is read only by a step that needs it.
PORTABLE Point plan_apply_at(const Plan *plan, Point point, const double *epoch) {
    Point kept = point;
    for (int i = 0; i < plan->step_count; i++) {
        const Step *step = &plan->steps[i];
        if (step->kind < STEP_HELMERT)
            point = step_apply(step->kind, step, point);
        else if (step->kind == STEP_HELMERT)
            point = helmert_at(&step->helmert, point, epoch ? *epoch : INFINITY);
        else if (step->kind == STEP_PUSH)
            kept = stack_push(step->mask, point, kept);
        else
            point = stack_pop(step->mask, point, kept);
    }
    return point;
}

PORTABLE Point plan_apply(const Plan *plan, Point point) {
    return plan_apply_at(plan, point, NULL);
}

PORTABLE Point task_result(const GeodesyTask *task, size_t index) {
    return plan_apply_at(&task->plan, points_get(task->input, index),
                         task->epochs ? task->epochs + index : NULL);
}
