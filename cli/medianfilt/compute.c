#include "cli/medianfilt/compute.h"

#include "core/rank/check.h"
#include "core/rank/cpu.h"
#include "gpu/rank.h"

#include <math.h>
#include <stdlib.h>

// A job with few values is checked whole. In any other, the check gets a share of what the results
// cost, which grows with the window until the kernels for large ones take over.
enum { VALUES_OF_SMALL_JOB = 1 << 20 };
static const double CHECK_SHARE = 0.05;
// Rough times on one thread, in nanoseconds. Only their ratios matter.
static const double IO_PER_RESULT = 2, KERNEL_PER_VALUE = 0.1, KERNEL_AT_MOST = 25;
static const double SELECT_PER_VALUE = 30, SORT_PER_VALUE = 100;

typedef struct {
    const RankFilter *filter;
    const RankBlock *block;
    Buffer *scratch;
} Task;

static bool on_cpu(void *argument, Error *error) {
    const Task *task = argument;
    return rank_on_cpu(task->filter, task->block, task->scratch, error);
}

static bool on_gpu(void *argument, GpuStream *stream, Error *error) {
    const Task *task = argument;
    return rank_on_gpu(task->filter, task->block, stream, error);
}

bool computer_open(Computer *computer, Run *run, uint64_t total, Error *error) {
    *computer = (Computer){run, total, calloc((size_t)run->settings->threads, sizeof(Buffer))};
    return computer->scratch || fail_memory(error);
}

static uint64_t sample_size(const Computer *computer, const RankFilter *filter, uint64_t results) {
    uint64_t values = rank_value_count(filter);
    // With many files, the job is all of them.
    if (computer->run->settings->check == CHECK_ALL ||
        (double)computer->total * (double)values <= VALUES_OF_SMALL_JOB * computer->run->weight)
        return UINT64_MAX;
    double result_cost = IO_PER_RESULT + fmin(KERNEL_PER_VALUE * (double)values, KERNEL_AT_MOST);
    double check_cost =
        (double)values * (filter->statistic == STAT_PERCENTILE ? SELECT_PER_VALUE : SORT_PER_VALUE);
    return (uint64_t)ceil(CHECK_SHARE * (double)results * result_cost / check_cost);
}

bool computer_filter(const Computer *computer, int worker, const RankFilter *filter,
                     const RankBlock *block, Buffer *memory, Region region, uint64_t *checked,
                     Error *error) {
    uint64_t results = (uint64_t)block->width * (uint64_t)block->height;
    Task task = {filter, block, &computer->scratch[worker]};
    Computation computation = {
        .task = &task,
        .on_cpu = on_cpu,
        .on_gpu = on_gpu,
        .buffers = {memory},
        .transfer_bytes = rank_plane_bytes(block, filter, PLANE_PIXELS) +
                          rank_plane_bytes(block, filter, PLANE_RESULTS),
        .share = (double)results / (double)computer->total,
    };
    if (!run_compute(computer->run, computation, error))
        return false;
    RankCheck check = {.samples = sample_size(computer, filter, results),
                       .seed = (uint64_t)region.top << 32 | (uint64_t)region.left,
                       .left = region.left,
                       .top = region.top};
    return computer->run->settings->check == CHECK_OFF ||
           rank_check(filter, block, check, task.scratch, checked, error);
}

void computer_close(Computer *computer) {
    for (int i = 0; computer->scratch && i < computer->run->settings->threads; i++)
        buffer_free(&computer->scratch[i]);
    free(computer->scratch);
    *computer = (Computer){};
}
