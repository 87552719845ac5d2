#include "gpu/pieces.h"
#include "gpu/stream.h"

#include <stdio.h>
#include <stdlib.h>

struct GpuCopy {
    GpuCopy *next;
    const void *host;
    void *device;
};

static thread_local cudaError_t last_failure;

bool gpu_ok(cudaError_t code, Error *error) {
    if (code == cudaSuccess)
        return true;
    last_failure = code;
    return fail(error, "GPU: %s", cudaGetErrorString(code));
}

bool gpu_ran_short(void) {
    return last_failure == cudaErrorMemoryAllocation;
}

const char *gpu_cuda_version(void) {
    static char version[16];
    snprintf(version, sizeof version, "%d.%d", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    return version;
}

bool gpu_count(int *count, Error *error) {
    cudaError_t code = cudaGetDeviceCount(count);
    if (code == cudaErrorInsufficientDriver)
        return fail(error, "no usable GPU: the NVIDIA driver is missing, or older than CUDA %s",
                    gpu_cuda_version());
    return code == cudaSuccess || fail(error, "no usable GPU: %s", cudaGetErrorString(code));
}

bool gpu_describe(int index, GpuInfo *info, Error *error) {
    struct cudaDeviceProp card;
    if (!gpu_ok(cudaGetDeviceProperties(&card, index), error))
        return false;
    *info = (GpuInfo){.major = card.major,
                      .minor = card.minor,
                      .multiprocessors = card.multiProcessorCount,
                      .memory = card.totalGlobalMem};
    snprintf(info->name, sizeof info->name, "%s", card.name);
    return true;
}

static bool read_attribute(int index, enum cudaDeviceAttr attribute, int *value, Error *error) {
    return gpu_ok(cudaDeviceGetAttribute(value, attribute, index), error);
}

// A block gets more than 48 KiB only by asking. All threads ask for the same, so they cannot race.
static bool allow_shared_memory(const GpuKernel *kernel, size_t card_limit, Error *error) {
    int bytes = LESSER(kernel->shared_bytes, (int)card_limit);
    return bytes <= 48 * 1024 ||
           gpu_ok(cudaFuncSetAttribute(kernel->entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       bytes),
                  error);
}

bool gpu_kernel_use(int index, const GpuKernel *kernel, GpuKernelUse *use, Error *error) {
    struct cudaFuncAttributes attributes;
    int thread_limit = 0;
    int shared_limit = 0;
    int blocks = 0;
    if (!gpu_ok(cudaSetDevice(index), error) ||
        !gpu_ok(cudaFuncGetAttributes(&attributes, kernel->entry), error) ||
        !read_attribute(index, cudaDevAttrMaxThreadsPerMultiProcessor, &thread_limit, error) ||
        !read_attribute(index, cudaDevAttrMaxSharedMemoryPerBlockOptin, &shared_limit, error) ||
        !allow_shared_memory(kernel, (size_t)shared_limit, error) ||
        !gpu_ok(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                    &blocks, kernel->entry, kernel->threads,
                    (size_t)LESSER(kernel->shared_bytes, shared_limit)),
                error))
        return false;
    *use = (GpuKernelUse){.registers = attributes.numRegs,
                          .local_bytes = (int)attributes.localSizeBytes,
                          .occupancy = (double)(blocks * kernel->threads) / thread_limit};
    return true;
}

static bool start_stream(GpuStream *stream, Error *error) {
    int index = stream->device;
    int count = 0;
    int shared_limit = 0;
    if (!gpu_count(&count, error))
        return false;
    if (index >= count)
        return fail(error, "there is no gpu:%d; --list-devices shows %d", index, count);
    if (!gpu_ok(cudaSetDevice(index), error) ||
        !read_attribute(index, cudaDevAttrMultiProcessorCount, &stream->multiprocessors, error) ||
        !read_attribute(index, cudaDevAttrMaxSharedMemoryPerBlockOptin, &shared_limit, error))
        return false;
    stream->shared_limit = (size_t)shared_limit;
    return gpu_ok(cudaStreamCreateWithFlags(&stream->queue, cudaStreamNonBlocking), error);
}

GpuStream *gpu_stream_open(int index, Error *error) {
    GpuStream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        (void)fail_memory(error);
        return NULL;
    }
    stream->device = index;
    if (start_stream(stream, error))
        return stream;
    free(stream);
    return NULL;
}

void gpu_stream_close(GpuStream *stream) {
    if (!stream)
        return;
    cudaStreamDestroy(stream->queue);
    cudaFree(stream->memory);
    for (GpuCopy *copy = stream->copies, *next = NULL; copy; copy = next) {
        next = copy->next;
        cudaFree(copy->device);
        free(copy);
    }
    free(stream);
}

static void unpin(void *data) {
    cudaHostUnregister(data);
}

static void stay_unpinned(void *) {}

void gpu_pin(GpuStream *stream, Buffer *buffer) {
    if (buffer->unpin || buffer->capacity < BUFFER_PAGED_FROM)
        return;
    bool pinned =
        cudaSetDevice(stream->device) == cudaSuccess &&
        cudaHostRegister(buffer->data, buffer->capacity, cudaHostRegisterPortable) == cudaSuccess;
    buffer->unpin = pinned ? unpin : stay_unpinned;
}

void gpu_stream_drain(GpuStream *stream) {
    cudaStreamSynchronize(stream->queue);
}

bool gpu_in_pieces(GpuPiece *run, const void *task, size_t count, size_t least, GpuStream *stream,
                   Error *error) {
    for (size_t done = 0, most = count; done < count;) {
        size_t size = LESSER(most, count - done);
        last_failure = cudaSuccess;
        if (run(task, done, size, stream, error)) {
            done += size;
            continue;
        }
        if (size <= least || !gpu_ran_short())
            return false;
        gpu_stream_drain(stream);
        most = ROUND_UP(size / 2, least);
    }
    return true;
}

static void replace_memory(GpuStream *stream, void *memory, size_t capacity) {
    if (stream->memory)
        cudaFree(stream->memory);
    stream->memory = memory;
    stream->capacity = capacity;
}

// A stream that is refused more keeps what it has, for smaller pieces.
static bool reserve(GpuStream *stream, size_t size, Error *error) {
    if (size <= stream->capacity)
        return true;
    size += size / 8; // Batches vary a little, and freeing stalls every stream.
    void *larger = NULL;
    if (!gpu_ok(cudaMalloc(&larger, size), error))
        return false;
    replace_memory(stream, larger, size);
    return true;
}

bool gpu_stream_divide(GpuStream *stream, const size_t *sizes, void **parts, int count,
                       Error *error) {
    size_t total = 0;
    for (int i = 0; i < count; i++)
        total += ROUND_UP(sizes[i], GPU_ALIGNMENT);
    if (!gpu_ok(cudaSetDevice(stream->device), error) || !reserve(stream, total, error))
        return false;
    size_t offset = 0;
    for (int i = 0; i < count; i++) {
        parts[i] = sizes[i] ? (char *)stream->memory + offset : NULL;
        offset += ROUND_UP(sizes[i], GPU_ALIGNMENT);
    }
    return true;
}

const void *gpu_stream_keep(GpuStream *stream, const void *host, size_t size, Error *error) {
    for (const GpuCopy *copy = stream->copies; copy; copy = copy->next)
        if (copy->host == host)
            return copy->device;
    GpuCopy *copy = malloc(sizeof *copy);
    if (!copy) {
        (void)fail_memory(error);
        return NULL;
    }
    *copy = (GpuCopy){.next = stream->copies, .host = host};
    if (!gpu_ok(cudaMalloc(&copy->device, size), error)) {
        replace_memory(stream, NULL, 0); // A smaller piece may leave room.
        free(copy);
        return NULL;
    }
    stream->copies = copy;
    if (gpu_upload(stream, copy->device, host, size, error))
        return copy->device;
    copy->host = NULL;
    return NULL;
}

bool gpu_upload(GpuStream *stream, void *device, const void *host, size_t size, Error *error) {
    return size == 0 ||
           gpu_ok(cudaMemcpyAsync(device, host, size, cudaMemcpyHostToDevice, stream->queue),
                  error);
}

bool gpu_download(GpuStream *stream, void *host, const void *device, size_t size, Error *error) {
    return size == 0 ||
           gpu_ok(cudaMemcpyAsync(host, device, size, cudaMemcpyDeviceToHost, stream->queue),
                  error);
}

bool gpu_launch(GpuStream *stream, const GpuKernel *kernel, dim3 blocks, size_t shared_bytes,
                const void *argument, Error *error) {
    void *arguments[] = {(void *)argument};
    dim3 threads = {(unsigned)kernel->threads, 1, 1};
    return allow_shared_memory(kernel, stream->shared_limit, error) &&
           gpu_ok(cudaLaunchKernel(kernel->entry, blocks, threads, arguments, shared_bytes,
                                   stream->queue),
                  error);
}

bool gpu_stream_wait(GpuStream *stream, Error *error) {
    return gpu_ok(cudaStreamSynchronize(stream->queue), error);
}
