#include "gpu/geodesy.h"

#include "gpu/pieces.h"
#include "gpu/stream.h"

static bool launch(const GeodesyTask *task, GpuStream *stream, Error *error) {
    const GpuKernel *kernel = geodesy_kernel_for(&task->plan);
    dim3 blocks = {(unsigned)DIVIDE_UP(task->count, (size_t)GEODESY_BLOCK_POINTS), 1, 1};
    return gpu_launch(stream, kernel, blocks, 0, task, error);
}

static bool move_grids(Plan *plan, GpuStream *stream, Error *error) {
    for (int i = 0; i < plan->step_count; i++) {
        Grid *grid = step_grid(&plan->steps[i]);
        if (!grid)
            continue;
        grid->values = gpu_stream_keep(stream, grid->values, grid_bytes(grid), error);
        if (!grid->values)
            return false;
    }
    return true;
}

static bool convert_piece(const void *whole, size_t first, size_t count, GpuStream *stream,
                          Error *error) {
    const GeodesyTask *task = whole;
    size_t size = count * sizeof(double);
    void *parts[4];
    if (!gpu_stream_divide(stream, (size_t[]){size, size, size, task->epochs ? size : 0}, parts, 4,
                           error))
        return false;
    GeodesyTask resident = *task;
    resident.count = count;
    resident.input = resident.results = (Points){parts[0], parts[1], parts[2]};
    resident.epochs = parts[3];
    return move_grids(&resident.plan, stream, error) &&
           gpu_upload(stream, parts[0], task->input.x + first, size, error) &&
           gpu_upload(stream, parts[1], task->input.y + first, size, error) &&
           gpu_upload(stream, parts[2], task->input.z + first, size, error) &&
           (!task->epochs || gpu_upload(stream, parts[3], task->epochs + first, size, error)) &&
           launch(&resident, stream, error) &&
           gpu_download(stream, task->results.x + first, parts[0], size, error) &&
           gpu_download(stream, task->results.y + first, parts[1], size, error) &&
           gpu_download(stream, task->results.z + first, parts[2], size, error) &&
           gpu_stream_wait(stream, error);
}

bool geodesy_on_gpu(const GeodesyTask *task, GpuStream *stream, Error *error) {
    return gpu_in_pieces(convert_piece, task, task->count, GEODESY_BLOCK_POINTS, stream, error);
}
