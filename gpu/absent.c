// The GPU interface in a build without CUDA: every request fails with that cause.
#include "gpu/device.h"
#include "gpu/geodesy.h"
#include "gpu/pieces.h"
#include "gpu/rank.h"
#include "gpu/text.h"

static bool absent(Error *error) {
    return fail(error, "no usable GPU: this build has no CUDA; rebuild with nvcc on the PATH");
}

const char *gpu_cuda_version(void) {
    return NULL;
}

bool gpu_count(int *count, Error *error) {
    *count = 0;
    return absent(error);
}

bool gpu_describe(int, GpuInfo *, Error *error) {
    return absent(error);
}

bool gpu_kernel_use(int, const GpuKernel *, GpuKernelUse *, Error *error) {
    return absent(error);
}

GpuStream *gpu_stream_open(int, Error *error) {
    absent(error);
    return NULL;
}

void gpu_stream_close(GpuStream *) {}

void gpu_pin(GpuStream *, Buffer *) {}

void gpu_stream_drain(GpuStream *) {}

bool gpu_ran_short(void) {
    return false;
}

bool scan_on_gpu(const ScanTask *, GpuStream *, Error *error) {
    return absent(error);
}

bool print_on_gpu(const PrintTask *, GpuStream *, Error *error) {
    return absent(error);
}

const GpuKernel *text_kernel_at(int) {
    return NULL;
}

bool geodesy_on_gpu(const GeodesyTask *, GpuStream *, Error *error) {
    return absent(error);
}

const GpuKernel *geodesy_kernel_at(int) {
    return NULL;
}

bool rank_on_gpu(const RankFilter *, const RankBlock *, GpuStream *, Error *error) {
    return absent(error);
}

const GpuKernel *rank_kernel_at(int) {
    return NULL;
}
