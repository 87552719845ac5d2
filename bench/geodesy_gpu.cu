// Our kernels beside the textbook's, on points that stay on the card and far exceed its cache.
#include "bench/geodesy_data.h"
#include "bench/geodesy_textbook.h"
#include "gpu/geodesy.h"
#include "gpu/stream.h"

#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr size_t COUNT = size_t{1} << 26;
constexpr size_t BYTES = 3 * COUNT * sizeof(double);
constexpr int REPEATS = 20;

static Error error;

static void require(bool ok) {
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static void require(cudaError_t code) {
    require(gpu_ok(code, &error));
}

static double best_seconds(GpuStream *stream, const GpuKernel *kernel, const GeodesyTask *task) {
    cudaEvent_t began, ended;
    require(cudaEventCreate(&began));
    require(cudaEventCreate(&ended));
    float best = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        float milliseconds = 0;
        require(cudaEventRecord(began, stream->queue));
        require(gpu_launch(stream, kernel, dim3(COUNT / GEODESY_BLOCK_POINTS), 0, task, &error));
        require(cudaEventRecord(ended, stream->queue));
        require(cudaEventSynchronize(ended));
        require(cudaEventElapsedTime(&milliseconds, began, ended));
        best = fminf(best, milliseconds);
    }
    require(cudaEventDestroy(began));
    require(cudaEventDestroy(ended));
    return 1e-3 * best;
}

struct Case {
    const char *name;
    Region region;
    std::vector<std::pair<const char *, bool>> steps; // Each a definition, and whether inverted.
};

// With no peer, times our own kernel, whose results must equal the CPU's.
static void measure(GpuStream *stream, const Case &job, const GpuKernel *peer = nullptr) {
    static std::vector<double> expected(3 * COUNT), found(3 * COUNT);
    Points on_host = points_within(expected.data(), COUNT);
    GeodesyTask task = task_of(on_host, on_host, COUNT);
    for (auto [definition, inverse] : job.steps)
        plan_append(&task.plan, definition, inverse, nullptr);
    fill_region(job.region, on_host, COUNT);
    if (job.steps[0].second)
        convert_in_place(job.steps[0].first, on_host, COUNT);

    const size_t sizes[] = {BYTES, BYTES};
    void *parts[2];
    require(gpu_stream_divide(stream, sizes, parts, 2, &error));
    require(gpu_upload(stream, parts[0], expected.data(), BYTES, &error));
    require(cudaMemcpyAsync(parts[1], parts[0], BYTES, cudaMemcpyDeviceToDevice, stream->queue));
    GeodesyTask resident = task;
    resident.input = points_within((double *)parts[0], COUNT);
    resident.results = points_within((double *)parts[1], COUNT);
    // Heights that pass through stay where they are, as they do in geodesy_on_gpu.
    if (task.plan.step_count == 1 && step_is_projection(task.plan.steps[0].kind))
        resident.input.z = resident.results.z;
    double seconds = best_seconds(stream, peer ? peer : geodesy_kernel_for(&task.plan), &resident);
    require(gpu_download(stream, found.data(), parts[1], BYTES, &error));
    require(gpu_stream_wait(stream, &error));

    geodesy_on_cpu(&task);
    const char *implementation = peer ? peer->name : "geokernels";
    double tolerance = peer ? 1e-8 : 0;
    for (size_t i = 0; i < COUNT; i++)
        require(
            within(points_get(points_within(found.data(), COUNT), i), points_get(on_host, i),
                   point_of(tolerance, tolerance, tolerance)) ||
            fail(&error, "%s, %s: point %zu differs from the CPU's", job.name, implementation, i));
    printf("%s\t%s\t%.1f\tGpoint/s\n", job.name, implementation, 1e-9 * COUNT / seconds);
}

int main() {
    const Case cases[] = {
        {"lla2ecef", GLOBE, {{CARTESIAN, false}}},
        {"ecef2lla", GLOBE, {{CARTESIAN, true}}},
        {"lla2enu", GERMANY, {{CARTESIAN, false}, {TOPOCENTRIC, false}}},
        {"to UTM", GERMANY, {{UTM, false}}},
        {"from UTM", GERMANY, {{UTM, true}}},
        {"UTM to ECEF", GERMANY, {{UTM, true}, {CARTESIAN, false}}},
        {"to Lambert conic", GERMANY, {{LAMBERT_CONIC, false}}},
        {"datum shift to UTM",
         GERMANY,
         {{CARTESIAN, false}, {HELMERT, false}, {CARTESIAN, true}, {UTM, false}}},
    };
    GpuStream *stream = gpu_stream_open(0, &error);
    require(stream != nullptr);
    for (const Case &job : cases)
        measure(stream, job);
    measure(stream, cases[0], &TEXTBOOK_LLA2ECEF);
    gpu_stream_close(stream);
}
