#include "core/rank/apply.h"

#include "core/rank/pixel.h"

#include <math.h>
#include <string.h>

static void invalidate(const RankTask *task, size_t result, size_t centre) {
    const RankFilter *filter = &task->filter;
    const RankBlock *block = &task->block;
    PixelBits invalid =
        filter->has_fill ? filter->fill : pixel_load(filter->type, block->pixels, centre);
    for (int layer = 0; layer < rank_result_layers(filter); layer++) {
        size_t at = (size_t)layer * block->result_layer_stride + result;
        pixel_store(filter->type, block->results, at, invalid);
        if (block->result_valid)
            block->result_valid[at] = 0;
    }
}

// With no invalid cell, validity and counts are the same everywhere, and kernels leave them out.
static void describe_whole_windows(const RankTask *task) {
    const RankBlock *block = &task->block;
    size_t results = rank_plane_bytes(block, &task->filter, PLANE_RESULT_VALID);
    if (block->result_valid)
        memset(block->result_valid, 255, results);
    for (size_t i = 0; block->counts && i < block->result_layer_stride; i++)
        block->counts[i] = task->value_count;
    if (task->value_count >= task->filter.min_valid)
        return;
    for (int y = 0; y < block->height; y++)
        for (size_t x = 0; x < (size_t)block->width; x++)
            invalidate(task, result_index(task, 0, y) + x, centre_index(task, 0, y) + x);
}

// A window holds a hole where the maximum of its cells' states is one.
static bool spread_holes(const RankTask *task, RankKernel *kernel, void *device, Error *error) {
    const RankBlock *block = &task->block;
    Buffer worst = {};
    if (!buffer_reserve(&worst, block->result_layer_stride, error))
        return false;
    RankFilter maximum = {.type = PIXEL_U8,
                          .window = task->filter.window,
                          .layers = task->filter.layers,
                          .numerator = 1,
                          .denominator = 1,
                          .min_valid = 1};
    RankBlock states = *block;
    states.pixels = block->state;
    states.results = worst.data;
    states.has_invalid = false;
    states.result_valid = NULL;
    states.counts = NULL;
    RankTask dilation = rank_task(&maximum, &states);
    bool done = kernel(&dilation, device, error);
    for (int y = 0; done && y < block->height; y++) {
        size_t row = result_index(task, 0, y);
        for (size_t x = 0; x < (size_t)block->width; x++)
            if (((const uint8_t *)worst.data)[row + x] == CELL_HOLE)
                invalidate(task, row + x, centre_index(task, 0, y) + x);
    }
    buffer_free(&worst);
    return done;
}

PORTABLE void despike_as(const RankTask *task, PixelType type) {
    const RankBlock block = task->block;
    double threshold = task->filter.despike_threshold;
    // Integers are compared as integers: a double cannot hold every 64-bit difference.
    uint64_t whole_threshold = threshold >= 0x1p64 ? UINT64_MAX : (uint64_t)threshold;
    uint64_t bias = task->sign_bias;
    for (int y = 0; y < block.height; y++) {
        size_t centre = centre_index(task, 0, y);
        size_t at = result_index(task, 0, y);
        for (int x = 0; x < block.width; x++, centre++, at++) {
            PixelBits own = pixel_load(type, block.pixels, centre);
            PixelBits result = pixel_load(type, block.results, at);
            uint64_t gap = GREATER(own ^ bias, result ^ bias) - LESSER(own ^ bias, result ^ bias);
            bool spike = pixel_is_float(type)
                             ? fabs(pixel_real(type, own) - pixel_real(type, result)) > threshold
                             : gap > whole_threshold;
            bool usable =
                (!block.has_invalid || block.state[centre] == CELL_VALID) && block.result_valid[at];
            pixel_store(type, block.results, at, usable && !spike ? own : result);
        }
    }
}

// Puts back every pixel that is close to its result.
static void despike(const RankTask *task) {
    switch (task->filter.type) {
    case PIXEL_F32:
        despike_as(task, PIXEL_F32);
        break;
    case PIXEL_I16:
    case PIXEL_U16:
        despike_as(task, PIXEL_U16);
        break;
    default:
        despike_as(task, task->filter.type);
    }
}

bool rank_apply(const RankFilter *filter, const RankBlock *block, RankKernel *kernel, void *device,
                Error *error) {
    RankTask task = rank_task(filter, block);
    bool spreads = filter->holes == HOLES_SPREAD && block->has_invalid;
    if (!kernel(&task, device, error) || (spreads && !spread_holes(&task, kernel, device, error)))
        return false;
    if (!block->has_invalid)
        describe_whole_windows(&task);
    if (filter->despike)
        despike(&task);
    return true;
}
