// One vectorised loop per step, over runs of points that stay in the first-level cache.
#include "core/geodesy/simd/run_plan.h"

#include "core/geodesy/simd/horizontal_shift.h"
#include "core/geodesy/simd/loops.h"

// A step is one long chain of dependent operations, so the run's two halves go through it side by
// side.
#define APPLY_TO_RUN(function, member)                                                             \
    do {                                                                                           \
        size_t half = count / 2;                                                                   \
        FOR_INDEPENDENT (size_t i = 0; i < half; i++) {                                            \
            Point first = function(&step.member, points_get(input, i));                            \
            Point second = function(&step.member, points_get(input, half + i));                    \
            points_set(results, i, first);                                                         \
            points_set(results, half + i, second);                                                 \
        }                                                                                          \
        if (count % 2)                                                                             \
            points_set(results, count - 1, function(&step.member, points_get(input, count - 1)));  \
    } while (0)

#define PLAIN_LOOP(kind, function, member)                                                         \
    static void run_##function(Step step, Points input, Points results, size_t count) {            \
        APPLY_TO_RUN(function, member);                                                            \
    }

#define SPLIT_LOOP(kind, function, member)                                                         \
    static void run_##function(Step step, Points input, Points results, size_t count) {            \
        size_t usual = 0;                                                                          \
        FOR_VECTORIZED (size_t i = 0; i < count; i++)                                              \
            usual += function##_is_usual(&step.member, points_get(input, i));                      \
        if (usual == count)                                                                        \
            APPLY_TO_RUN(function##_usual, member);                                                \
        else                                                                                       \
            for (size_t i = 0; i < count; i++)                                                     \
                points_set(results, i, function(&step.member, points_get(input, i)));              \
    }

#define NO_LOOP(kind, function, member)
EACH_STEP(PLAIN_LOOP, SPLIT_LOOP, NO_LOOP)

#define LOOP_ENTRY(kind, function, member) [kind] = run_##function,
typedef void StepLoop(Step step, Points input, Points results, size_t count);
static StepLoop *const LOOPS[] = {EACH_STEP(LOOP_ENTRY, LOOP_ENTRY, LOOP_ENTRY)};

static void run_helmert(Helmert helmert, const double *epochs, Points input, Points results,
                        size_t count) {
    if (epochs && helmert.inverse)
        FOR_INDEPENDENT (size_t i = 0; i < count; i++)
            points_set(results, i, helmert_inverse(&helmert, points_get(input, i), epochs[i]));
    else if (epochs)
        FOR_INDEPENDENT (size_t i = 0; i < count; i++)
            points_set(results, i, helmert_forward(&helmert, points_get(input, i), epochs[i]));
    else
        FOR_INDEPENDENT (size_t i = 0; i < count; i++)
            points_set(results, i, helmert_at(&helmert, points_get(input, i), INFINITY));
}

static void copy_coordinates(unsigned mask, Points from, Points to, size_t count) {
    if (mask & MASK_X)
        memcpy(to.x, from.x, count * sizeof(double));
    if (mask & MASK_Y)
        memcpy(to.y, from.y, count * sizeof(double));
    if (mask & MASK_Z)
        memcpy(to.z, from.z, count * sizeof(double));
}

static void run_pop(unsigned mask, Points kept, Points input, Points results, size_t count) {
    Points popped = {mask & MASK_X ? kept.x : input.x, mask & MASK_Y ? kept.y : input.y,
                     mask & MASK_Z ? kept.z : input.z};
    FOR_INDEPENDENT (size_t i = 0; i < count; i++)
        points_set(results, i, stack_pop(MASK_ALL, points_get(input, i), points_get(popped, i)));
}

void ISA_NAME(run_plan)(const GeodesyTask *task) {
    double stack[3 * RUN_POINTS] = {};
    Points kept = points_within(stack, RUN_POINTS);
    for (size_t first = 0; first < task->count; first += RUN_POINTS) {
        size_t count = LESSER(task->count - first, (size_t)RUN_POINTS);
        Points input = points_from(task->input, first);
        Points results = points_from(task->results, first);
        for (int i = 0; i < task->plan.step_count; i++) {
            const Step *step = &task->plan.steps[i];
            if (step->kind == STEP_PUSH) {
                copy_coordinates(step->mask, input, kept, count);
                continue;
            }
            if (step->kind == STEP_POP)
                run_pop(step->mask, kept, input, results, count);
            else if (step->kind == STEP_HELMERT)
                run_helmert(step->helmert, task->epochs ? task->epochs + first : NULL, input,
                            results, count);
            else
                LOOPS[step->kind](*step, input, results, count);
            input = results;
        }
        if (input.x != results.x)
            copy_coordinates(MASK_ALL, input, results, count);
    }
}
