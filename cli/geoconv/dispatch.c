#include "cli/geoconv/dispatch.h"

#include "core/geodesy/cpu.h"
#include "core/text/cpu.h"
#include "gpu/geodesy.h"
#include "gpu/text.h"

enum { STEP_CONVERT, STEP_SCAN, STEP_PRINT };

#define ADAPT(kernel)                                                                              \
    static bool run_##kernel##_on_cpu(void *task, Error *) {                                       \
        kernel##_on_cpu(task);                                                                     \
        return true;                                                                               \
    }                                                                                              \
    static bool run_##kernel##_on_gpu(void *task, GpuStream *stream, Error *error) {               \
        return kernel##_on_gpu(task, stream, error);                                               \
    }
ADAPT(geodesy)
ADAPT(scan)
ADAPT(print)

// `part` is the computation's share of the batch.
static bool compute(const Dispatch *dispatch, Computation computation, double part, Error *error) {
    computation.share = part * dispatch->batch->share;
    computation.buffers[0] = &dispatch->batch->numbers;
    return run_compute(dispatch->run, computation, error);
}

static double part_of(const Dispatch *dispatch, size_t count) {
    return (double)count / (double)dispatch->batch->count;
}

bool dispatch_plan(void *dispatch, const GeodesyTask *task, Error *error) {
    if (!dispatch)
        return run_geodesy_on_cpu((void *)task, error);
    Computation computation = {(void *)task, run_geodesy_on_cpu, run_geodesy_on_gpu,
                               .transfer_bytes = 2 * task->count * sizeof(Point),
                               .step = STEP_CONVERT};
    return compute(dispatch, computation, part_of(dispatch, task->count), error);
}

static bool scan(const RowDevice *device, const ScanTask *task, RowMemory memory, Error *error) {
    Computation computation = {(void *)task,
                               run_scan_on_cpu,
                               run_scan_on_gpu,
                               .buffers = {NULL, memory.text, memory.rows},
                               .transfer_bytes =
                                   task->end + task->line_count * (sizeof(Row) + sizeof(Point)),
                               .step = STEP_SCAN};
    return compute((const Dispatch *)device, computation, 1, error);
}

static bool print(const RowDevice *device, const PrintTask *task, RowMemory memory, Error *error) {
    const Dispatch *dispatch = (const Dispatch *)device;
    size_t text = print_place_after(task, task->count) - task->first;
    Computation computation = {(void *)task,
                               run_print_on_cpu,
                               run_print_on_gpu,
                               .buffers = {NULL, memory.text, memory.rows, memory.output},
                               .transfer_bytes =
                                   2 * text + task->count * (sizeof(Row) + sizeof(Point)),
                               .step = STEP_PRINT};
    return compute(dispatch, computation, part_of(dispatch, task->count), error);
}

Dispatch dispatch_for(const Run *run, PointBatch *batch) {
    return (Dispatch){{scan, print}, run, batch};
}

const GpuKernel *geoconv_kernel_at(int index) {
    int before = 0;
    while (geodesy_kernel_at(before))
        before++;
    return index < before ? geodesy_kernel_at(index) : text_kernel_at(index - before);
}
