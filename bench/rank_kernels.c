// Times rank kernels on resident data, and checks their results against a plain sort.
//
//   rank_kernels cpu|gpu CASE...      with cases as in rank_case.h; "copy u8" times a plain copy
#include "bench/rank_case.h"
#include "core/clock.h"
#include "core/rank/check.h"
#include "core/rank/cpu.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#ifdef HAVE_CUDA
#include "gpu/resident.h"
#include "gpu/stream.h"
#endif

typedef struct {
    BenchCase bench;
    Buffer scratch;
#ifdef HAVE_CUDA
    GpuStream *stream;
    ResidentTask resident;
#endif
} Timing;

typedef bool Repeat(Timing *timing, int times, Error *error);

// The best of several rounds, each long enough to hide the cost of starting it.
static bool seconds_per_run(Repeat *repeat, Timing *timing, double budget, double *best,
                            Error *error) {
    *best = INFINITY;
    double began = clock_seconds();
    for (int round = 0, times = 1; round < 2 || clock_seconds() - began < budget; round++) {
        double start = clock_seconds();
        if (!repeat(timing, times, error))
            return false;
        *best = fmin(*best, (clock_seconds() - start) / times);
        times = (int)ceil(0.004 / *best);
    }
    return true;
}

static bool repeat_on_cpu(Timing *timing, int times, Error *error) {
    for (int i = 0; i < times; i++)
        if (!rank_on_cpu(&timing->bench.filter, &timing->bench.block, &timing->scratch, error))
            return false;
    return true;
}

static bool repeat_copy(Timing *timing, int times, Error *) {
    const BenchCase *bench = &timing->bench;
    for (int i = 0; i < times; i++) {
        memcpy(bench->block.results, bench->block.pixels,
               rank_plane_bytes(&bench->block, &bench->filter, PLANE_RESULTS));
        __asm__ volatile("" ::: "memory");
    }
    return true;
}

#ifdef HAVE_CUDA
static bool repeat_on_gpu(Timing *timing, int times, Error *error) {
    for (int i = 0; i < times; i++)
        if (!resident_launch(&timing->resident, timing->stream, error))
            return false;
    return gpu_stream_wait(timing->stream, error);
}

static bool repeat_gpu_copy(Timing *timing, int times, Error *error) {
    const RankTask *task = &timing->resident.task;
    size_t bytes = rank_plane_bytes(&task->block, &task->filter, PLANE_RESULTS);
    for (int i = 0; i < times; i++)
        if (!gpu_ok(cudaMemcpyAsync(task->block.results, task->block.pixels, bytes,
                                    cudaMemcpyDeviceToDevice, timing->stream->queue),
                    error))
            return false;
    return gpu_stream_wait(timing->stream, error);
}

static bool time_on_gpu(Timing *timing, bool copy, double *seconds, Error *error) {
    if (!timing->stream)
        timing->stream = gpu_stream_open(0, error);
    RankTask task = rank_task(&timing->bench.filter, &timing->bench.block);
    return timing->stream && resident_upload(&timing->resident, &task, timing->stream, error) &&
           seconds_per_run(copy ? repeat_gpu_copy : repeat_on_gpu, timing, 0.015, seconds, error) &&
           resident_download(&timing->resident, &task.block, timing->stream, error);
}
#else
static bool time_on_gpu(Timing *, bool, double *, Error *error) {
    return fail(error, "this build has no CUDA");
}
#endif

// On the GPU 256 MiB of input, five times its cache; a quarter of that for the slow windows.
static void choose_size(BenchCase *bench, bool on_gpu) {
    const RankFilter *filter = &bench->filter;
    int layers = GREATER(filter->layers, 1);
    int bytes = pixel_bytes(filter->type);
    bench->request.width = on_gpu ? 8192 : 2048;
    bench->request.height = !on_gpu ? 2048 / layers : 32768 / bytes / layers;
    if (on_gpu && filter->window.width > 15)
        bench->request.height = GREATER(bench->request.height / 4, 4096);
}

static bool measure(Timing *timing, bool on_gpu, const char *words, Error *error) {
    BenchCase *bench = &timing->bench;
    bool copy = strncmp(words, "copy", 4) == 0;
    if (!bench_case_parse(bench, copy ? words + 4 : words, error))
        return false;
    if (bench->request.width == 0)
        choose_size(bench, on_gpu);
    double seconds = 0;
    uint64_t checked = 0;
    RankCheck check = {.samples = 20 + 50000 / rank_value_count(&bench->filter)};
    if (!bench_case_fill(bench, error) ||
        !(on_gpu ? time_on_gpu(timing, copy, &seconds, error)
                 : seconds_per_run(copy ? repeat_copy : repeat_on_cpu, timing, 0.15, &seconds,
                                   error)) ||
        !(copy ||
          rank_check(&bench->filter, &bench->block, check, &timing->scratch, &checked, error)))
        return false;
    double rate = (double)bench->request.width * bench->request.height / seconds;
    printf("%s\tours\t%.4g\t%s\n", words, rate / (on_gpu ? 1e9 : 1e6),
           on_gpu ? "Gpixel/s" : "Mpixel/s");
    return fflush(stdout) == 0;
}

int main(int argc, char **argv) {
    static Timing timing;
    int status = 0;
    for (int i = 2; i < argc; i++) {
        Error error = {};
        if (!measure(&timing, strcmp(argv[1], "gpu") == 0, argv[i], &error)) {
            fprintf(stderr, "%s: %s\n", argv[i], error.message);
            status = 1;
        }
    }
    return status;
}
