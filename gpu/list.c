#include "gpu/list.h"

#define LENGTH(length) length,
static const uint32_t LENGTHS[] = {EACH_SORT(LENGTH) UINT32_MAX};
static const GpuKernel *const KERNELS[] = {list_kernels_8, list_kernels_16, list_kernels_32,
                                           list_kernels_64};

static int block_width(const RankTask *task) {
    return LIST_THREADS * (pixel_bytes(task->filter.type) < 4 ? 2 : 1);
}

// A deep stack has few blocks, each for many rows, so that their lists stay near the cache's size.
static dim3 grid_for(const RankTask *task, const GpuStream *stream) {
    int across = DIVIDE_UP(task->block.width, block_width(task));
    int down = task->block.height;
    if (task->value_count > LONGEST_SORT)
        down = LESSER(down, GREATER(2 * stream->multiprocessors / across, 1));
    return gpu_grid(across, down);
}

size_t list_scratch_bytes(const RankTask *task, const GpuStream *stream) {
    if (task->value_count <= LONGEST_SORT)
        return 0;
    dim3 grid = grid_for(task, stream);
    return DEEP_LIST_WORDS(task->value_count) * (size_t)GREATER(pixel_bytes(task->filter.type), 4) *
           grid.x * grid.y;
}

bool list_launch(const RankTask *task, void *scratch, GpuStream *stream, Error *error) {
    ListLaunch launch = {*task, cells_of(task), UINT32_MAX, scratch};
    const GpuKernel *kernel = KERNELS[pixel_width_index(task->filter.type)];
    for (const uint32_t *length = LENGTHS; *length < task->value_count; length++)
        kernel++;
    return gpu_launch(stream, kernel, grid_for(task, stream), (size_t)kernel->shared_bytes, &launch,
                      error);
}

const GpuKernel *list_kernel_at(int index) {
    size_t width = (size_t)index / COUNT_OF(LENGTHS);
    return width < COUNT_OF(KERNELS) ? &KERNELS[width][(size_t)index % COUNT_OF(LENGTHS)] : NULL;
}
