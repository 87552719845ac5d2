#include "gpu/budget.cuh"
#include "gpu/geodesy.h"

static __device__ size_t point_index() {
    return (size_t)blockIdx.x * GEODESY_BLOCK_POINTS + threadIdx.x;
}

// A common plan has its own kernel, which needs only those steps' registers and finds their
// constants at fixed places. A long one does better with two points per thread.
template <int threads, int registers, StepKind... kinds>
static KERNEL(threads, registers) fixed_plan(const __grid_constant__ GeodesyTask task) {
    constexpr int each = GEODESY_BLOCK_POINTS / threads;
    // Projections alone leave the heights as they are, but for those of rejected points.
    bool heights_stay = (step_is_projection(kinds) && ...) && task.input.z == task.results.z;
    Point points[each];
    FOR_UNROLLED (int k = 0; k < each; k++) {
        size_t i = point_index() + k * threads;
        points[k] = point_of(0, 0, 0);
        if (i < task.count)
            points[k] =
                point_of(task.input.x[i], task.input.y[i], heights_stay ? 0 : task.input.z[i]);
    }
    FOR_UNROLLED (int k = 0; k < each; k++) {
        const Step *step = task.plan.steps;
        ((points[k] = step_apply(kinds, step++, points[k])), ...);
    }
    FOR_UNROLLED (int k = 0; k < each; k++) {
        size_t i = point_index() + k * threads;
        if (i >= task.count)
            return;
        task.results.x[i] = points[k].x;
        task.results.y[i] = points[k].y;
        if (!heights_stay || bits_of(points[k].z) != 0)
            task.results.z[i] = points[k].z;
    }
}

static KERNEL(GEODESY_BLOCK_POINTS, 64) any_plan(const __grid_constant__ GeodesyTask task) {
    size_t i = point_index();
    if (i < task.count)
        points_set(task.results, i, task_result(&task, i));
}

template <StepKind... kinds> static bool consists_of(const Plan *plan) {
    const Step *step = plan->steps;
    return plan->step_count == sizeof...(kinds) && (((step++)->kind == kinds) && ...);
}

struct PlanKernel {
    GpuKernel kernel;
    bool (*runs)(const Plan *plan);
};

template <int threads, int registers, StepKind... kinds>
static PlanKernel kernel_of(const char *name) {
    return {{name, (const void *)fixed_plan<threads, registers, kinds...>, threads, 0},
            consists_of<kinds...>};
}

static const PlanKernel KERNELS[] = {
    kernel_of<256, 32, STEP_TO_ECEF>("lla2ecef"),
    kernel_of<128, 64, STEP_TO_GEODETIC>("ecef2lla"),
    kernel_of<256, 32, STEP_TO_ECEF, STEP_AFFINE>("lla2enu"),
    kernel_of<128, 64, STEP_TO_TRANSVERSE_MERCATOR>("to UTM"),
    kernel_of<128, 64, STEP_FROM_TRANSVERSE_MERCATOR>("from UTM"),
    kernel_of<128, 64, STEP_FROM_TRANSVERSE_MERCATOR, STEP_TO_ECEF>("UTM to ECEF"),
    {{"any plan", (const void *)any_plan, GEODESY_BLOCK_POINTS, 0},
     [](const Plan *) { return true; }},
};

const GpuKernel *geodesy_kernel_at(int index) {
    return index < (int)COUNT_OF(KERNELS) ? &KERNELS[index].kernel : nullptr;
}

const GpuKernel *geodesy_kernel_for(const Plan *plan) {
    const PlanKernel *candidate = KERNELS;
    while (!candidate->runs(plan))
        candidate++;
    return &candidate->kernel;
}
