#include "core/rank/simd/tiles.h"

// Half a tile takes up to a quarter more operations, but its code fits the cache of decoded
// instructions, beyond which a network runs at a third of the speed.
#define FLAT_HEIGHT(window) 2

#define lanes_at(context, x, y)                                                                    \
    lanes_load((context)->rows[y] + (context)->first_tile + phased_offset(0, x, PHASE_LENGTH))

#include "core/rank/flat_networks.h"

void VARIANT(flat_tiles)(const Context *context, int window) {
#define ENTRY(size) [(size) / 2] = medians_##size,
    static void (*const NETWORKS[])(const Context *, Lanes *) = {EACH_WINDOW(FLAT_LIMIT, ENTRY)};
    Context part = *context;
    for (int y = 0; y < TILE_SIDE; y += FLAT_HEIGHT(window)) {
        part.rows = context->rows + y;
        NETWORKS[window / 2](&part, context->ranks->low + y * TILE_SIDE);
    }
}
