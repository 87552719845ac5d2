#include "core/rank/simd/tiles.h"

enum { CANDIDATE_STEP = 1 };

PORTABLE const Key *cell_at(const Context *context, int x, int dx, int y) {
    return context->rows[y] + context->first_tile + phased_offset(x, dx, PHASE_LENGTH);
}

PORTABLE Lanes keys_at(const Context *context, int x, int dx, int y) {
    return lanes_load(cell_at(context, x, dx, y));
}

PORTABLE Lanes holes_at(const Context *context, int x, int dx, int y) {
    return lanes_load(cell_at(context, x, dx, y) + PHASED_ROW);
}

PORTABLE void deliver_ranks(const Context *context, int x, int y, Lanes low, Lanes high,
                            Lanes invalid_count) {
    context->ranks->low[y * TILE_SIDE + x] = low;
    context->ranks->high[y * TILE_SIDE + x] = high;
    context->ranks->invalid_count[y * TILE_SIDE + x] = invalid_count;
}

#define core_context(context) (context)

#include "core/rank/network/staged.h"

void VARIANT(staged_start)(const Context *context, int window) {
    reset_candidates(context, window);
}

void VARIANT(staged_tiles)(const Context *context, int window) {
#define ENTRY(size) [(size) / 2] = ranks_##size,
    static void (*const NETWORKS[])(const Context *) = {EACH_WINDOW(STAGED_LIMIT, ENTRY)};
    NETWORKS[window / 2](context);
}
