#include "gpu/rank.h"

#include "core/rank/apply.h"
#include "core/rank/choose.h"
#include "gpu/extreme.h"
#include "gpu/list.h"
#include "gpu/mode.h"
#include "gpu/networks.h"
#include "gpu/pieces.h"
#include "gpu/resident.h"
#include "gpu/selector.h"

typedef struct {
    size_t (*scratch_bytes)(const RankTask *task, const GpuStream *stream); // Optional.
    bool (*launch)(const RankTask *task, void *scratch, GpuStream *stream, Error *error);
    const GpuKernel *(*kernel_at)(int index);
} GpuAlgorithm;

static const GpuAlgorithm ALGORITHMS[] = {
    [ALGORITHM_EXTREME] = {extreme_scratch_bytes, extreme_launch, extreme_kernel_at},
    [ALGORITHM_NETWORK] = {NULL, network_launch, network_kernel_at},
    [ALGORITHM_LIST] = {list_scratch_bytes, list_launch, list_kernel_at},
    [ALGORITHM_MODE] = {mode_scratch_bytes, mode_launch, mode_kernel_at},
    [ALGORITHM_SELECTOR] = {selector_scratch_bytes, selector_launch, selector_kernel_at},
};

static const GpuAlgorithm *algorithm_for(const RankTask *task, const GpuStream *stream) {
    NetworkReach reach = {network_largest_window(task, stream),
                          pixel_bytes(task->filter.type) == 8 ? LONGEST_SORT / 2 : LONGEST_SORT};
    return &ALGORITHMS[choose_algorithm(task, reach)];
}

// 0 for a plane that the kernel does not touch.
static size_t plane_bytes(const RankTask *task, RankPlane plane) {
    const RankBlock *block = &task->block;
    bool used[PLANE_KINDS] = {true, block->has_invalid, true,
                              block->has_invalid && block->result_valid,
                              block->has_invalid && block->counts};
    return used[plane] ? rank_plane_bytes(block, &task->filter, plane) : 0;
}

// One plane of some rows of a block. On the host, its layers lie as far apart as the whole block's.
static bool copy_plane(const RankTask *task, RankPlane plane, const RankBlock *host,
                       GpuStream *stream, Error *error) {
    const RankBlock *card = &task->block;
    char *on_card[] = {card->pixels, (char *)card->state, card->results, (char *)card->result_valid,
                       (char *)card->counts};
    char *on_host[] = {host->pixels, (char *)host->state, host->results, (char *)host->result_valid,
                       (char *)host->counts};
    bool is_input = plane < PLANE_RESULTS;
    size_t cell = plane == PLANE_PIXELS || plane == PLANE_RESULTS
                      ? (size_t)pixel_bytes(task->filter.type)
                  : plane == PLANE_COUNTS ? sizeof *card->counts
                                          : 1;
    size_t card_step = cell * (is_input ? card->layer_stride : card->result_layer_stride);
    size_t host_step = cell * (is_input ? host->layer_stride : host->result_layer_stride);
    size_t left = plane_bytes(task, plane);
    int layers = is_input                ? task->filter.layers
                 : plane == PLANE_COUNTS ? 1
                                         : rank_result_layers(&task->filter);
    for (int layer = 0; left > 0; layer++) {
        size_t size = card_step == host_step || layer >= layers - 1 ? left : card_step;
        char *there = on_card[plane] + (size_t)layer * card_step;
        char *here = on_host[plane] + (size_t)layer * host_step;
        if (!(is_input ? gpu_upload(stream, there, here, size, error)
                       : gpu_download(stream, here, there, size, error)))
            return false;
        left -= size;
    }
    return true;
}

static bool upload(ResidentTask *resident, const RankTask *task, const RankBlock *host,
                   GpuStream *stream, Error *error) {
    const GpuAlgorithm *algorithm = algorithm_for(task, stream);
    size_t sizes[PLANE_KINDS + 1];
    void *parts[PLANE_KINDS + 1];
    for (RankPlane plane = 0; plane < PLANE_KINDS; plane++)
        sizes[plane] = plane_bytes(task, plane);
    sizes[PLANE_KINDS] = algorithm->scratch_bytes ? algorithm->scratch_bytes(task, stream) : 0;
    if (!gpu_stream_divide(stream, sizes, parts, PLANE_KINDS + 1, error))
        return false;
    *resident = (ResidentTask){*task, parts[PLANE_KINDS]};
    RankBlock *block = &resident->task.block;
    block->pixels = parts[PLANE_PIXELS];
    block->state = parts[PLANE_STATE];
    block->results = parts[PLANE_RESULTS];
    block->result_valid = parts[PLANE_RESULT_VALID];
    block->counts = parts[PLANE_COUNTS];
    return copy_plane(&resident->task, PLANE_PIXELS, host, stream, error) &&
           copy_plane(&resident->task, PLANE_STATE, host, stream, error);
}

bool resident_upload(ResidentTask *resident, const RankTask *task, GpuStream *stream,
                     Error *error) {
    return upload(resident, task, &task->block, stream, error);
}

bool resident_launch(const ResidentTask *resident, GpuStream *stream, Error *error) {
    const RankTask *task = &resident->task;
    return algorithm_for(task, stream)->launch(task, resident->scratch, stream, error);
}

bool resident_download(const ResidentTask *resident, const RankBlock *host, GpuStream *stream,
                       Error *error) {
    for (RankPlane plane = PLANE_RESULTS; plane < PLANE_KINDS; plane++)
        if (!copy_plane(&resident->task, plane, host, stream, error))
            return false;
    return gpu_stream_wait(stream, error);
}

static RankBlock from_row(const RankTask *task, size_t top) {
    RankBlock block = task->block;
    size_t bytes = (size_t)pixel_bytes(task->filter.type);
    block.pixels = (char *)block.pixels + top * block.pitch * bytes;
    block.state += top * block.pitch;
    block.results = (char *)block.results + top * block.result_pitch * bytes;
    if (block.result_valid)
        block.result_valid += top * block.result_pitch;
    if (block.counts)
        block.counts += top * block.result_pitch;
    return block;
}

static bool filter_rows(const void *whole, size_t top, size_t rows, GpuStream *stream,
                        Error *error) {
    RankTask task = *(const RankTask *)whole;
    RankBlock host = from_row(&task, top);
    size_t height = (size_t)host.height;
    task.block.height = (int)rows;
    task.block.layer_stride -= (height - rows) * host.pitch;
    // The last piece keeps the spare rows that end the results.
    task.block.result_layer_stride = top + rows < height
                                         ? rows * host.result_pitch
                                         : host.result_layer_stride - top * host.result_pitch;
    ResidentTask resident;
    return upload(&resident, &task, &host, stream, error) &&
           resident_launch(&resident, stream, error) &&
           resident_download(&resident, &host, stream, error);
}

static bool run_on_gpu(const RankTask *task, void *stream, Error *error) {
    return gpu_in_pieces(filter_rows, task, (size_t)task->block.height,
                         task->filter.layers ? 1 : RANK_SLACK, stream, error);
}

bool rank_on_gpu(const RankFilter *filter, const RankBlock *block, GpuStream *stream,
                 Error *error) {
    return rank_apply(filter, block, run_on_gpu, stream, error);
}

const GpuKernel *rank_kernel_at(int index) {
    for (size_t i = 0; i < COUNT_OF(ALGORITHMS); i++)
        for (int own = 0; ALGORITHMS[i].kernel_at(own); own++)
            if (index-- == 0)
                return ALGORITHMS[i].kernel_at(own);
    return NULL;
}
