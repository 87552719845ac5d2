#include "core/rank/block.h"

#include "core/rank/network/shapes.h"

// Kernels read up to a vector of tiles past a row's end, and so past the last row's.
enum { TAIL_BYTES = 1024 };

size_t rank_plane_bytes(const RankBlock *block, const RankFilter *filter, RankPlane plane) {
    size_t bytes = (size_t)pixel_bytes(filter->type);
    size_t inputs = block->layer_stride * (size_t)GREATER(filter->layers, 1);
    size_t results = block->result_layer_stride * (size_t)rank_result_layers(filter);
    switch (plane) {
    case PLANE_PIXELS:
        return inputs * bytes + TAIL_BYTES;
    case PLANE_STATE:
        return inputs + TAIL_BYTES;
    case PLANE_RESULTS:
        return results * bytes;
    case PLANE_RESULT_VALID:
        return results;
    default:
        return block->result_layer_stride * sizeof(uint32_t);
    }
}

bool rank_block_allocate(RankBlock *block, Buffer *memory, const RankFilter *filter,
                         RankRequest request, Error *error) {
    size_t slack = filter->layers ? 0 : RANK_SLACK;
    size_t width = (size_t)request.width;
    size_t height = (size_t)request.height;
    *block = (RankBlock){.width = request.width, .height = request.height};
    block->pitch = ROUND_UP(width + (size_t)filter->window.width - 1 + slack, RANK_SLACK);
    block->layer_stride = block->pitch * (height + (size_t)filter->window.height - 1 + slack);
    block->result_pitch = ROUND_UP(width, RANK_SLACK);
    block->result_layer_stride =
        block->result_pitch * (slack ? ROUND_UP(height, TILE_SIDE) : height);

    if (block->layer_stride * (size_t)GREATER(filter->layers, 1) > UINT32_MAX)
        return fail(error, "a batch of over 2^32 cells is too large");

    request.result_valid |= filter->despike;
    bool wanted[PLANE_KINDS] = {true, true, true, request.result_valid, request.counts};
    size_t offsets[PLANE_KINDS + 1] = {};
    for (RankPlane plane = 0; plane < PLANE_KINDS; plane++) {
        size_t bytes = wanted[plane] ? rank_plane_bytes(block, filter, plane) : 0;
        offsets[plane + 1] = offsets[plane] + ROUND_UP(bytes, BUFFER_ALIGNMENT);
    }
    if (!buffer_reserve(memory, offsets[PLANE_KINDS], error))
        return false;
    uint8_t *base = memory->data;
    block->pixels = base;
    block->state = base + offsets[PLANE_STATE];
    block->results = base + offsets[PLANE_RESULTS];
    block->result_valid = request.result_valid ? base + offsets[PLANE_RESULT_VALID] : NULL;
    block->counts = request.counts ? (uint32_t *)(base + offsets[PLANE_COUNTS]) : NULL;
    return true;
}

uint32_t rank_value_count(const RankFilter *filter) {
    if (filter->layers)
        return (uint32_t)filter->layers;
    uint32_t area = (uint32_t)(filter->window.width * filter->window.height);
    if (!filter->window.cells)
        return area;
    uint32_t count = 0;
    for (uint32_t i = 0; i < area; i++)
        count += filter->window.cells[i];
    return count;
}
