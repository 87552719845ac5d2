// The GPU as the commands see it. A build without CUDA has these functions too (absent.c).
#pragma once
#include "core/buffer.h"

#include <stddef.h>

BEGIN_C

typedef struct {
    char name[256];
    int major, minor, multiprocessors;
    size_t memory;
} GpuInfo;

// A queue on a card for one thread at a time, with the device memory that it reuses.
typedef struct GpuStream GpuStream;

typedef struct {
    const char *name;
    const void *entry;
    int threads;      // Per block.
    int shared_bytes; // Dynamic shared memory per block, at most.
} GpuKernel;

typedef struct {
    int registers, local_bytes;
    double occupancy; // Resident threads over the most that a multiprocessor holds.
} GpuKernelUse;

// Such as "13.0", or NULL in a build without CUDA.
const char *gpu_cuda_version(void);
// Fails, with the cause, where there is no GPU.
bool gpu_count(int *count, Error *error);
bool gpu_describe(int index, GpuInfo *info, Error *error);
bool gpu_kernel_use(int index, const GpuKernel *kernel, GpuKernelUse *use, Error *error);

// The first call for a card starts its context, which takes about a quarter of a second.
GpuStream *gpu_stream_open(int index, Error *error);
void gpu_stream_close(GpuStream *stream); // Accepts NULL.

// Lets the card copy to and from a large buffer directly, at several times the rate, for as long as
// the buffer keeps its memory. Copies work all the same where that fails.
void gpu_pin(GpuStream *stream, Buffer *buffer);
// After a failure: waits for what was queued, which may still be writing to pinned memory.
void gpu_stream_drain(GpuStream *stream);

END_C
