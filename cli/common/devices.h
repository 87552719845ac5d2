// Decides, batch by batch, whether the CPU or the GPU computes.
#pragma once
#include "cli/common/settings.h"
#include "gpu/device.h"

typedef struct Devices Devices;

// One batch's kernel. A GPU attempt that fails must leave the input fit for the CPU.
typedef struct {
    void *task;
    bool (*on_cpu)(void *task, Error *error);
    bool (*on_gpu)(void *task, GpuStream *stream, Error *error);
    Buffer *buffers[4];    // Those that the task's arrays lie in, which are pinned; or NULL.
    int step;              // Which of a batch's computations it is, from 0.
    size_t transfer_bytes; // To the card and back.
    double share;          // Of the whole job, or 0 where its size is unknown.
} Computation;

// With --device gpu, fails at once where none is usable.
Devices *devices_open(const Settings *settings, Error *error);
bool devices_compute(Devices *devices, const Computation *computation, Error *error);
// Under --device auto, starts the GPU once that would pay. The job has taken `seconds` so far; the
// rest is as for payoff_saving.
void devices_review(Devices *devices, double read, double write, double share, double seconds);
// Whether batches now go to the GPU.
bool devices_use_gpu(const Devices *devices);
// "cpu", "gpu" or "cpu+gpu".
const char *devices_used(const Devices *devices);
// Seconds spent computing, summed over threads.
double devices_seconds(const Devices *devices);
void devices_close(Devices *devices); // Accepts NULL.

// For --list-devices. `kernel_at` gives NULL past the last kernel.
bool devices_print(FILE *stream, const GpuKernel *(*kernel_at)(int index), Error *error);
