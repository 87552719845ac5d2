// The networks of one key width and instruction set, each for a vector of tiles side by side.
#pragma once
#include "core/cpu.h"
#include "core/rank/network/aim.h"
#include "core/rank/network/phases.h"
#include "core/rank/simd/lanes.h"

// Without a minimum instruction a network is several times the code, for less gain.
#ifdef NATIVE
#define FLAT_LIMIT 11
#define STAGED_LIMIT 15
#define LIST_LIMIT (6 * LANE_COUNT)
#else
#define FLAT_LIMIT 5
#if VECTOR_BYTES * 8 / KEY_BITS > 2
#define STAGED_LIMIT 9
#else
#define STAGED_LIMIT 5
#endif
#define LIST_LIMIT (4 * LANE_COUNT + 1)
#endif

enum {
    TILE_PIXELS = TILE_SIDE * TILE_SIDE,
    TILE_ROWS = STAGED_LIMIT - 1 + TILE_SIDE,
    // Wider strips read memory in longer runs; narrower ones keep more rows in the first cache.
    STRIP_TILES = 1024 / sizeof(Key),
    PHASE_LENGTH = STRIP_TILES + 64 / sizeof(Key),
    PHASED_ROW = TILE_SIDE * PHASE_LENGTH,
};

// One value per pixel of each lane's tile, row by row.
typedef struct {
    Lanes low[TILE_PIXELS], high[TILE_PIXELS], invalid_count[TILE_PIXELS];
} TileRanks;

typedef struct {
    // The strip's input rows from the tiles' top. Each is PHASED_ROW keys, then as many hole masks.
    const Key *const *rows;
    int first_tile;
    bool has_holes;
    Aim aim;
    Lanes *candidates;
    TileRanks *ranks;
} Context;

// Fills ranks->low. For medians without holes.
void VARIANT(flat_tiles)(const Context *context, int window);
// Fills ranks, after one start for the context.
void VARIANT(staged_start)(const Context *context, int window);
void VARIANT(staged_tiles)(const Context *context, int window);
