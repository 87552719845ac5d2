// Stands in for a card, linked around the CUDA calls that gpu/ makes. Device memory is host memory
// filled with rubbish, and a launch runs the CPU's kernel on it.
//
// DOUBLE_FAIL_AT=N    The Nth call fails.
// DOUBLE_MEMORY=BYTES The card has no more memory than this.
// DOUBLE_SLOW_CPU=1   The clock races, so that --device auto finds a small job worth a GPU.
// DOUBLE_ON_CARD=1    Calls go on to a real card, which also makes the refusals of memory.
//
// It tells of each failure on standard error.
#include "core/geodesy/cpu.h"
#include "core/rank/cpu.h"
#include "core/rank/extreme.h"
#include "core/text/cpu.h"
#include "gpu/extreme.h"
#include "gpu/geodesy.h"
#include "gpu/text.h"

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool fails(const char *call) {
    static atomic_long calls;
    const char *at = getenv("DOUBLE_FAIL_AT");
    bool due = at && ++calls == strtol(at, NULL, 10);
    if (due)
        fprintf(stderr, "double: failing %s\n", call);
    return due;
}

#define CALL_AS(wrapper, name, parameters, arguments, effect)                                      \
    cudaError_t __real_##name parameters;                                                          \
    cudaError_t wrapper parameters {                                                               \
        if (fails(#name))                                                                          \
            return cudaErrorUnknown;                                                               \
        if (getenv("DOUBLE_ON_CARD"))                                                              \
            return __real_##name arguments;                                                        \
        effect;                                                                                    \
        return cudaSuccess;                                                                        \
    }
#define CALL(name, ...) CALL_AS(__wrap_##name, name, __VA_ARGS__)

static const size_t MORE_THAN_ANY_CARD = (size_t)1 << 46;

static cudaError_t allocate(void **memory, size_t size) {
    if (size == MORE_THAN_ANY_CARD || posix_memalign(memory, 256, size) != 0)
        return cudaErrorMemoryAllocation;
    memset(*memory, 0x5a, size);
    return cudaSuccess;
}

static int attribute_value(enum cudaDeviceAttr attribute) {
    return attribute == cudaDevAttrMaxSharedMemoryPerBlockOptin ? 227 * 1024 : 2;
}

// Its index, or -1.
static int find_kernel(const GpuKernel *(*kernel_at)(int), const void *entry) {
    for (int i = 0; kernel_at(i); i++)
        if (kernel_at(i)->entry == entry)
            return i;
    return -1;
}

// Tests use only rank kernels whose argument starts with its task.
static void run_rank_kernel(const void *entry, const RankTask *given) {
    // Done twice, the change from a minimum to a maximum is undone.
    RankTask task = find_kernel(extreme_kernel_at, entry) < 0 ? *given : extreme_as_maximum(given);
    Buffer scratch = {};
    Error error;
    if (!rank_task_on_cpu(&task, &scratch, &error))
        abort();
    buffer_free(&scratch);
}

// Of the text kernels, the last of each task does it all.
static void run_kernel(const void *entry, const void *argument) {
    int text_kernel = find_kernel(text_kernel_at, entry);
    if (find_kernel(geodesy_kernel_at, entry) >= 0)
        geodesy_on_cpu(argument);
    else if (text_kernel == KERNEL_SCAN_LINES)
        scan_on_cpu(argument);
    else if (text_kernel == KERNEL_JOIN_ROWS)
        print_on_cpu(argument);
    else if (text_kernel < 0)
        run_rank_kernel(entry, argument);
}

CALL(cudaGetDeviceCount, (int *count), (count), *count = 1)
CALL(cudaSetDevice, (int device), (device), )
CALL(cudaDeviceGetAttribute, (int *value, enum cudaDeviceAttr attribute, int device),
     (value, attribute, device), *value = attribute_value(attribute))
CALL(cudaFuncSetAttribute, (const void *entry, enum cudaFuncAttribute attribute, int value),
     (entry, attribute, value), )
CALL(cudaStreamCreateWithFlags, (cudaStream_t * queue, unsigned flags), (queue, flags),
     *queue = NULL)
CALL(cudaStreamDestroy, (cudaStream_t queue), (queue), )
CALL(cudaStreamSynchronize, (cudaStream_t queue), (queue), )
CALL(cudaHostRegister, (void *memory, size_t size, unsigned flags), (memory, size, flags), )
CALL(cudaHostUnregister, (void *memory), (memory), )
CALL(cudaMemcpyAsync,
     (void *to, const void *from, size_t size, enum cudaMemcpyKind kind, cudaStream_t queue),
     (to, from, size, kind, queue), memcpy(to, from, size))
CALL(cudaLaunchKernel,
     (const void *entry, dim3 blocks, dim3 threads, void **arguments, size_t shared_bytes,
      cudaStream_t queue),
     (entry, blocks, threads, arguments, shared_bytes, queue), run_kernel(entry, arguments[0]))
CALL_AS(take_memory, cudaMalloc, (void **memory, size_t size), (memory, size),
        return allocate(memory, size))
CALL_AS(give_memory, cudaFree, (void *memory), (memory), free(memory))

static pthread_mutex_t memory_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    void *memory;
    size_t size;
} taken[256];

cudaError_t __wrap_cudaMalloc(void **memory, size_t size) {
    const char *cap = getenv("DOUBLE_MEMORY");
    pthread_mutex_lock(&memory_lock);
    size_t total = size;
    size_t vacant = 0;
    for (size_t i = 0; i < COUNT_OF(taken); i++) {
        total += taken[i].size;
        vacant = taken[i].size ? vacant : i;
    }
    bool fits = !cap || total <= strtoull(cap, NULL, 10);
    if (!fits)
        fprintf(stderr, "double: refusing %zu bytes\n", size);
    cudaError_t code = take_memory(memory, fits ? size : MORE_THAN_ANY_CARD);
    if (code == cudaSuccess) {
        taken[vacant].memory = *memory;
        taken[vacant].size = size;
    }
    pthread_mutex_unlock(&memory_lock);
    return code;
}

cudaError_t __wrap_cudaFree(void *memory) {
    pthread_mutex_lock(&memory_lock);
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        if (taken[i].memory == memory)
            taken[i].size = 0;
    cudaError_t code = give_memory(memory);
    pthread_mutex_unlock(&memory_lock);
    return code;
}

int __real_clock_gettime(clockid_t clock, struct timespec *now);

// A microsecond passes for a millisecond. The pause lets the thread that starts the GPU run.
int __wrap_clock_gettime(clockid_t clock, struct timespec *now) {
    int result = __real_clock_gettime(clock, now);
    if (getenv("DOUBLE_SLOW_CPU")) {
        usleep(200);
        *now = (struct timespec){now->tv_sec * 1000 + now->tv_nsec / 1000000,
                                 now->tv_nsec % 1000000 * 1000};
    }
    return result;
}
