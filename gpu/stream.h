// What the code that feeds kernels does with a stream.
#pragma once
#include "gpu/device.h"

#include <cuda_runtime_api.h>

BEGIN_C

typedef struct GpuCopy GpuCopy;

struct GpuStream {
    int device;
    int multiprocessors;
    size_t shared_limit; // The most dynamic shared memory that a block may ask for.
    cudaStream_t queue;
    void *memory;
    size_t capacity;
    GpuCopy *copies;
};

enum { GPU_ALIGNMENT = 256 };

bool gpu_ok(cudaError_t code, Error *error);

// Begins a batch on the calling thread: cuts the stream's device memory into `count` aligned parts
// of the given sizes. A part of size 0 is NULL. Earlier parts and their contents are lost.
bool gpu_stream_divide(GpuStream *stream, const size_t *sizes, void **parts, int count,
                       Error *error);

// A copy of host memory that lasts as long as the stream, and is uploaded only the first time. NULL
// on failure. Call it after gpu_stream_divide.
const void *gpu_stream_keep(GpuStream *stream, const void *host, size_t size, Error *error);

// These queue their work; gpu_stream_wait completes it. A copy of 0 bytes does nothing.
bool gpu_upload(GpuStream *stream, void *device, const void *host, size_t size, Error *error);
bool gpu_download(GpuStream *stream, void *host, const void *device, size_t size, Error *error);
// A grid of at least across x down blocks. A kernel's row of blocks is GRID_ROW, which may pass
// `down`.
static inline dim3 gpu_grid(int across, int down) {
    unsigned layers = DIVIDE_UP((unsigned)down, 65535U);
    dim3 grid = {(unsigned)across, DIVIDE_UP((unsigned)down, layers), layers};
    return grid;
}
#define GRID_ROW (blockIdx.z * gridDim.y + blockIdx.y)

// Every kernel takes one argument, a struct, by value.
bool gpu_launch(GpuStream *stream, const GpuKernel *kernel, dim3 blocks, size_t shared_bytes,
                const void *argument, Error *error);
bool gpu_stream_wait(GpuStream *stream, Error *error);

END_C
