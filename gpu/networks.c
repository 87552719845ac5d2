#include "gpu/networks.h"

#include "core/rank/choose.h"

static const GpuKernel *const FLAT[] = {flat_kernels_8, flat_kernels_16, flat_kernels_32,
                                        flat_kernels_64, flat_kernels_float};
static const GpuKernel *const STAGED[] = {staged_kernels_8, staged_kernels_16, staged_kernels_32,
                                          staged_kernels_64};

static int largest_window(const GpuKernel *kernels, size_t shared_limit) {
    int window = 1;
    for (; kernels->entry && (size_t)kernels->shared_bytes <= shared_limit; kernels++)
        window += 2;
    return window;
}

int network_largest_window(const RankTask *task, const GpuStream *stream) {
    return largest_window(STAGED[pixel_width_index(task->filter.type)], stream->shared_limit);
}

bool network_launch(const RankTask *task, void *, GpuStream *stream, Error *error) {
    NetworkLaunch launch = {*task, aim_of(task), UINT32_MAX};
    int window = task->filter.window.width;
    int bytes = pixel_bytes(task->filter.type);
    int packing = bytes < 4 ? 2 : 1;
    int block_width = BLOCK_TILES_ACROSS * TILE_SIDE;
    int block_height = BLOCK_TILES_DOWN * TILE_SIDE;
    size_t shared_bytes = 0;

    const GpuKernel *kernels = task->filter.type == PIXEL_F32
                                   ? flat_kernels_float
                                   : FLAT[pixel_width_index(task->filter.type)];
    if (!task->block.has_invalid && suits_flat_network(task, largest_window(kernels, 0))) {
        block_width *= packing;
    } else {
        kernels = STAGED[pixel_width_index(task->filter.type)];
        block_height *= packing;
        int planes = task->block.has_invalid ? 2 : 1;
        shared_bytes = (size_t)GREATER(bytes, 4) * (size_t)(STAGED_CANDIDATE_WORDS(window) +
                                                            planes * STAGED_PLANE_WORDS(window));
    }
    return gpu_launch(stream, &kernels[window / 2 - 1],
                      gpu_grid(DIVIDE_UP(task->block.width, block_width),
                               DIVIDE_UP(task->block.height, block_height)),
                      shared_bytes, &launch, error);
}

const GpuKernel *network_kernel_at(int index) {
    for (size_t i = 0; i < COUNT_OF(FLAT) + COUNT_OF(STAGED); i++)
        for (const GpuKernel *kernel = i < COUNT_OF(FLAT) ? FLAT[i] : STAGED[i - COUNT_OF(FLAT)];
             kernel->entry; kernel++)
            if (index-- == 0)
                return kernel;
    return NULL;
}
