#include "bench/geodesy_textbook.h"

#include "core/geodesy/plan.h"

static __global__ void textbook(const GeodesyTask task) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= task.count)
        return;
    double a = task.plan.steps[0].ellipsoid.a;
    double e2 = task.plan.steps[0].ellipsoid.e2;
    double lat = task.input.x[i] * RADIANS_PER_DEGREE;
    double lon = task.input.y[i] * RADIANS_PER_DEGREE;
    double h = task.input.z[i];
    double normal = a / sqrt(1 - e2 * sin(lat) * sin(lat));
    task.results.x[i] = (normal + h) * cos(lat) * cos(lon);
    task.results.y[i] = (normal + h) * cos(lat) * sin(lon);
    task.results.z[i] = (normal * (1 - e2) + h) * sin(lat);
}

const GpuKernel TEXTBOOK_LLA2ECEF = {"textbook", (const void *)textbook, 256, 0};
