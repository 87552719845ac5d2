// The usual rows of a table on the GPU. Each fills in a task in host memory as the CPU would.
#pragma once
#include "core/text/rows.h"
#include "gpu/device.h"

BEGIN_C

// A line with a number that only the C library can read counts as unusual.
bool scan_on_gpu(const ScanTask *task, GpuStream *stream, Error *error);
// The CPU takes over a task with a number that only the C library can print.
bool print_on_gpu(const PrintTask *task, GpuStream *stream, Error *error);

enum { TEXT_BLOCK_THREADS = 256, TEXT_THREAD_BYTES = 16 };

// What the kernels take, all in device memory. A sum is of one block's counts or sizes.
typedef struct {
    ScanTask task;
    uint32_t *sums;
} ScanLaunch;

typedef struct {
    PrintTask task;
    char *drafts; // Each row's output, with room to spare after it.
    uint32_t *sizes, *sums;
} PrintLaunch;

// In place of the size of the output.
#define PRINT_DECLINED SIZE_MAX

PORTABLE size_t draft_room(const PrintTask *task) {
    return print_most_per_row(task->decimals) + sizeof(uint64_t);
}

typedef enum {
    KERNEL_COUNT_LINES,
    KERNEL_FIND_LINES,
    KERNEL_SCAN_LINES,
    KERNEL_DRAFT_ROWS,
    KERNEL_JOIN_ROWS,
    TEXT_KERNEL_COUNT
} TextKernel;

// NULL past the last.
const GpuKernel *text_kernel_at(int index);

END_C
