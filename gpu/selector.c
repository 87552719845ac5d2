#include "gpu/selector.h"

#include "gpu/stream.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static const GpuKernel *const KERNELS[] = {selector_kernels_8, selector_kernels_16,
                                           selector_kernels_32, selector_kernels_64};

const GpuKernel *selector_kernel_at(int index) {
    return index < 2 * (int)COUNT_OF(KERNELS) ? &KERNELS[index / 2][index % 2] : NULL;
}

size_t selector_shared_bytes(const Tiling *size) {
    return SELECTOR_COUNTER_BYTES + (size->wide ? 0 : selector_tile_bytes(size));
}

static int tile_count(const RankTask *task, const Tiling *size) {
    return DIVIDE_UP(task->block.width, size->columns) * DIVIDE_UP(task->block.height, size->rows);
}

// Wide tiles take turns in device memory, which stays in proportion to the input.
static int block_count(const RankTask *task, const Tiling *size, const GpuStream *stream) {
    if (!size->wide)
        return tile_count(task, size);
    size_t allowed = LESSER(24 * task->block.layer_stride, (size_t)512 << 20);
    int affordable = (int)GREATER(allowed / selector_tile_bytes(size), 1);
    return LESSER(LESSER(tile_count(task, size), 2 * stream->multiprocessors), affordable);
}

// Instructions issued by the busiest multiprocessor, roughly.
static double tiling_cost(const RankTask *task, const Tiling *size, int edge_count,
                          const GpuStream *stream) {
    double search = tiling_search_length(task, size, edge_count);
    double sort = (2 + 2.2 * pixel_bytes(task->filter.type)) * size->cells;
    double start = SELECTOR_THREADS * (80 + 0.5 * search);
    double slide = (6 + 0.2 * edge_count + 0.13 * search) * size->columns * size->rows;
    bool alone = 2 * (selector_shared_bytes(size) + 1024) > stream->shared_limit;
    double stalls = size->wide ? 4 : alone ? 1.25 : 1;
    int at_once = LESSER(block_count(task, size, stream), stream->multiprocessors);
    int rounds = DIVIDE_UP(tile_count(task, size), at_once);
    return (sort + start + slide) * stalls * rounds;
}

static Tiling choose_tiling(const RankTask *task, int edge_count, const GpuStream *stream) {
    Tiling best = {};
    double least = DBL_MAX;
    for (int columns = 32; columns <= SELECTOR_THREADS; columns *= 2) {
        int strips = SELECTOR_THREADS / columns;
        for (int rows = strips; rows <= 512; rows += rows < SELECTOR_NARROW_SIDE ? strips : 32) {
            Tiling size = tiling_of(&task->filter.window, columns, rows);
            size.wide |= GREATER(columns, rows) > SELECTOR_NARROW_SIDE ||
                         selector_shared_bytes(&size) > stream->shared_limit;
            double cost = tiling_cost(task, &size, edge_count, stream);
            if (cost < least) {
                least = cost;
                best = size;
            }
        }
    }
    return best;
}

SelectorLaunch selector_plan(const RankTask *task, const GpuStream *stream) {
    const Window *window = &task->filter.window;
    SelectorLaunch launch = {.task = *task,
                             .shape = window_shape(window),
                             .down.count = window_edges(window, STEP_DOWN, 0, NULL),
                             .right.count = window_edges(window, STEP_RIGHT, 0, NULL)};
    launch.size = choose_tiling(task, launch.down.count, stream);
    launch.scramble = tiling_scramble(launch.size.cells);
    launch.width_inverse = UINT32_MAX / (uint32_t)launch.size.width + 1;
    launch.tiles_across = DIVIDE_UP(task->block.width, launch.size.columns);
    launch.tile_count = tile_count(task, &launch.size);
    return launch;
}

// The scratch memory holds both lists of edges, then the window's cells, then any wide tiles.
static size_t edge_bytes(const SelectorLaunch *launch) {
    return (size_t)(launch->down.count + launch->right.count) * sizeof(Edge);
}

static size_t cell_bytes(const SelectorLaunch *launch) {
    const Window *window = &launch->task.filter.window;
    return launch->shape.kind == SHAPE_TABLE ? (size_t)window->width * (size_t)window->height : 0;
}

size_t selector_table_bytes(const SelectorLaunch *launch) {
    return ROUND_UP(edge_bytes(launch) + cell_bytes(launch), GPU_ALIGNMENT);
}

size_t selector_scratch_bytes(const RankTask *task, const GpuStream *stream) {
    SelectorLaunch launch = selector_plan(task, stream);
    size_t tiles = launch.size.wide ? (size_t)block_count(task, &launch.size, stream) : 0;
    return selector_table_bytes(&launch) + tiles * selector_tile_bytes(&launch.size);
}

bool selector_upload_tables(SelectorLaunch *launch, char *scratch, GpuStream *stream,
                            Error *error) {
    Window *window = &launch->task.filter.window;
    Edge *tables = calloc(1, selector_table_bytes(launch));
    if (!tables)
        return fail_memory(error);
    window_edges(window, STEP_DOWN, launch->size.width, tables);
    window_edges(window, STEP_RIGHT, launch->size.width, tables + launch->down.count);
    if (launch->shape.kind == SHAPE_TABLE)
        memcpy((char *)tables + edge_bytes(launch), window->cells, cell_bytes(launch));
    // A copy from pageable memory has read its source by the time that it returns.
    bool uploaded = gpu_upload(stream, scratch, tables, selector_table_bytes(launch), error);
    free(tables);
    launch->down.edges = (const Edge *)scratch;
    launch->right.edges = launch->down.edges + launch->down.count;
    if (window->cells)
        window->cells = (const uint8_t *)scratch + edge_bytes(launch);
    return uploaded;
}

bool selector_launch(const RankTask *task, void *scratch, GpuStream *stream, Error *error) {
    SelectorLaunch launch = selector_plan(task, stream);
    launch.wide_tiles = (char *)scratch + selector_table_bytes(&launch);
    const GpuKernel *kernels = KERNELS[pixel_width_index(task->filter.type)];
    dim3 blocks = {(unsigned)block_count(task, &launch.size, stream), 1, 1};
    return selector_upload_tables(&launch, scratch, stream, error) &&
           gpu_launch(stream, &kernels[launch.size.wide], blocks,
                      selector_shared_bytes(&launch.size), &launch, error);
}
