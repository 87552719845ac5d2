#include "gpu/extreme.h"

#include "core/rank/extreme.h"
#include "gpu/stream.h"

enum {
    COUNTING = 4,     // In KERNELS.
    LONG_WINDOW = 176 // From here on, reducing the chunks first saves more reads than it costs.
};

static const GpuKernel *const KERNELS[] = {extreme_kernels_8, extreme_kernels_16,
                                           extreme_kernels_32, extreme_kernels_64,
                                           extreme_count_kernels};

const GpuKernel *extreme_kernel_at(int index) {
    return index < 2 * (int)COUNT_OF(KERNELS) ? &KERNELS[index / 2][index % 2] : NULL;
}

// The scratch memory begins with the transposed plane, which has a row for each column of input.
typedef struct {
    size_t transposed_pitch;
    size_t chunks, counts, end; // Offsets.
} Layout;

static Layout layout_of(const RankTask *task) {
    const RankBlock *block = &task->block;
    size_t count_bytes = extreme_needs_counts(task) ? sizeof *block->counts : 0;
    size_t bytes = GREATER((size_t)pixel_bytes(task->filter.type), count_bytes);
    Layout layout = {.transposed_pitch = ROUND_UP((size_t)block->height, EXTREME_CHUNK)};
    size_t cells = layout.transposed_pitch * block->pitch;
    size_t chunk_cells = block->layer_stride / EXTREME_CHUNK;
    layout.chunks = cells * bytes;
    layout.counts = ROUND_UP(layout.chunks + chunk_cells * bytes, GPU_ALIGNMENT);
    layout.end = layout.counts + (block->counts ? 0 : block->result_layer_stride * count_bytes);
    return layout;
}

size_t extreme_scratch_bytes(const RankTask *task, const GpuStream *) {
    return layout_of(task).end;
}

static bool launch_pass(ExtremePass pass, int kind, GpuStream *stream, Error *error) {
    int word_columns = kind < 2 ? 4 >> kind : 1;
    int across = DIVIDE_UP(pass.columns, 32 * word_columns);
    pass.chunk_count = (ROUND_UP(pass.rows, EXTREME_CHUNK) + pass.window - 1) / EXTREME_CHUNK;
    if (pass.window < LONG_WINDOW)
        pass.chunks = NULL;
    // Blocks run down the columns first, so that the rows they share are still in the cache.
    dim3 chunks = gpu_grid(DIVIDE_UP(pass.chunk_count, EXTREME_WARPS), across);
    dim3 tiles = gpu_grid(DIVIDE_UP(pass.rows, EXTREME_TILE_ROWS), across);
    return (!pass.chunks || gpu_launch(stream, &KERNELS[kind][0], chunks, 0, &pass, error)) &&
           gpu_launch(stream, &KERNELS[kind][1], tiles, 0, &pass, error);
}

static bool launch_passes(const RankTask *task, int kind, char *scratch, GpuStream *stream,
                          Error *error) {
    const RankBlock *block = &task->block;
    Layout layout = layout_of(task);
    ExtremePass down = {.task = *task,
                        .source = block->pixels,
                        .states = block->has_invalid ? block->state : NULL,
                        .chunks = scratch + layout.chunks,
                        .target = scratch,
                        .pitch = block->pitch,
                        .target_pitch = layout.transposed_pitch,
                        .columns = block->width + task->filter.window.width - 1,
                        .rows = block->height,
                        .window = task->filter.window.height};
    ExtremePass along = {.task = *task,
                         .source = scratch,
                         .chunks = down.chunks,
                         .target = kind == COUNTING ? block->counts : block->results,
                         .pitch = layout.transposed_pitch,
                         .target_pitch = block->result_pitch,
                         .columns = block->height,
                         .rows = block->width,
                         .window = task->filter.window.width,
                         .marks_invalid = block->has_invalid && kind != COUNTING};
    return launch_pass(down, kind, stream, error) && launch_pass(along, kind, stream, error);
}

bool extreme_launch(const RankTask *task, void *scratch, GpuStream *stream, Error *error) {
    RankTask maximum = extreme_as_maximum(task);
    if (extreme_needs_counts(task)) {
        void *spare = (char *)scratch + layout_of(task).counts;
        maximum.block.counts = task->block.counts ? task->block.counts : spare;
        if (!launch_passes(&maximum, COUNTING, scratch, stream, error))
            return false;
    }
    return launch_passes(&maximum, pixel_width_index(task->filter.type), scratch, stream, error);
}
