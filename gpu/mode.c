#include "gpu/mode.h"

#include "gpu/stream.h"

static const GpuKernel *const KERNELS[] = {mode_kernels_8, mode_kernels_16, mode_kernels_32,
                                           mode_kernels_64};

const GpuKernel *mode_kernel_at(int index) {
    return index < 2 * (int)COUNT_OF(KERNELS) ? &KERNELS[index / 2][index % 2] : NULL;
}

// All but the pointers into the scratch memory.
static ModeLaunch plan_launch(const RankTask *task, const GpuStream *stream) {
    ModeLaunch launch = {.tiles = selector_plan(task, stream)};
    int bytes = pixel_bytes(task->filter.type);
    uint32_t classes = LESSER(launch.tiles.size.cells, bytes < 4 ? 1U << 8 * bytes : UINT32_MAX);
    launch.histogram_length = classes > MODE_SHARED_CLASSES ? ROUND_UP(classes, 32) : 0;
    return launch;
}

// The scratch memory holds the tables, then each block's histograms, then each block's wide tile.
static size_t histogram_bytes(const ModeLaunch *launch) {
    return (size_t)launch->histogram_length * SELECTOR_WARPS * sizeof *launch->histograms;
}

static size_t bytes_per_block(const ModeLaunch *launch) {
    const Tiling *size = &launch->tiles.size;
    return histogram_bytes(launch) + (size->wide ? selector_tile_bytes(size) : 0);
}

// Tiles take turns in device memory, which stays in proportion to the input.
static size_t block_count(const ModeLaunch *launch, const GpuStream *stream) {
    size_t allowed = LESSER(128 * launch->tiles.task.block.layer_stride, (size_t)512 << 20);
    size_t affordable = allowed / GREATER(bytes_per_block(launch), 1);
    size_t useful = (size_t)LESSER(launch->tiles.tile_count, 2 * stream->multiprocessors);
    return GREATER(LESSER(useful, affordable), 1);
}

size_t mode_scratch_bytes(const RankTask *task, const GpuStream *stream) {
    ModeLaunch launch = plan_launch(task, stream);
    return selector_table_bytes(&launch.tiles) +
           block_count(&launch, stream) * bytes_per_block(&launch);
}

bool mode_launch(const RankTask *task, void *scratch, GpuStream *stream, Error *error) {
    ModeLaunch launch = plan_launch(task, stream);
    SelectorLaunch *tiles = &launch.tiles;
    size_t blocks = block_count(&launch, stream);
    void *histograms = (char *)scratch + selector_table_bytes(tiles);
    launch.histograms = histograms;
    tiles->wide_tiles = (char *)histograms + blocks * histogram_bytes(&launch);
    const GpuKernel *kernel = &KERNELS[pixel_width_index(task->filter.type)][tiles->size.wide];
    return selector_upload_tables(tiles, scratch, stream, error) &&
           gpu_launch(stream, kernel, (dim3){(unsigned)blocks, 1, 1},
                      selector_shared_bytes(&tiles->size), &launch, error);
}
