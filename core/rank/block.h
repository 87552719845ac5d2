// A rectangle of pixels to filter. It is padded first, so that kernels never meet an edge.
#pragma once
#include "core/buffer.h"
#include "core/rank/filter.h"

BEGIN_C

// The values of RankBlock.state.
enum {
    CELL_VALID = 0,
    CELL_OUTSIDE = 1, // Beyond the edge of a shrinking window: left out, but not a hole to spread.
    CELL_HOLE = 2,
};

// Pitches are multiples of RANK_SLACK pixels. A window filter's input has at least that many spare
// columns and rows, so that kernels may read whole tiles; what is there never reaches a result.
enum { RANK_SLACK = 16 };

typedef struct {
    int width, height; // Of the result.

    // Result (x, y) comes from the window whose top left cell is pixels[y * pitch + x]. The input
    // is thus window.width - 1 wider and window.height - 1 taller than the result.
    void *pixels;
    // Laid out like `pixels`. Read only if has_invalid. A NaN must not be CELL_VALID.
    uint8_t *state;
    bool has_invalid;
    size_t pitch, layer_stride; // In pixels.

    void *results;
    uint8_t *result_valid; // 255 or 0, as in a GDAL mask. May be NULL unless asked for.
    uint32_t *counts;      // Valid values per window or stack, one layer. NULL unless asked for.
    size_t result_pitch, result_layer_stride;
} RankBlock;

typedef struct {
    int width, height;
    bool result_valid, counts; // Which of the optional planes to provide.
} RankRequest;

typedef enum {
    PLANE_PIXELS,
    PLANE_STATE,
    PLANE_RESULTS,
    PLANE_RESULT_VALID,
    PLANE_COUNTS,
    PLANE_KINDS,
} RankPlane;

// Lays a block out in `memory`. The caller then fills pixels, state and has_invalid.
bool rank_block_allocate(RankBlock *block, Buffer *memory, const RankFilter *filter,
                         RankRequest request, Error *error);
// The size of a plane, slack included, whether or not the block has it.
size_t rank_plane_bytes(const RankBlock *block, const RankFilter *filter, RankPlane plane);
// How many values a window or stack has when none is invalid.
uint32_t rank_value_count(const RankFilter *filter);

END_C
