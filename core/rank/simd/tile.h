// A tile's cells in sorted order. Cell (x, y) has the number y * width + x.
#pragma once
#include "core/cpu.h"
#include "core/rank/selector/tiling.h"

enum { MOST_BUCKETS = 1 << 16 };

// Arrays of `void` hold 32-bit numbers in a wide tile and 16-bit numbers otherwise.
typedef struct {
    Tiling size;
    uint32_t valid; // How many cells are. They rank before all the others.
    void *keys;     // By cell, in the width of the pixels.
    void *order;    // The cell of each rank.
    void *ranks;    // The rank of each cell.

    void *scrambled;  // The order that every sort starts from.
    uint16_t *digits; // By cell, for the pass in progress.
    void *buckets;    // One for each value of a digit, and one for invalid cells.
} Tile;

// Cuts arrays out of one allocation. With a NULL base it only adds up their sizes.
typedef struct {
    char *base;
    size_t used;
} Arena;

enum { CACHE_LINE = 64 };

// Vector loops may read this many bytes before and after any array.
enum { ARENA_MARGIN = 256 };

static inline void *arena_take(Arena *arena, size_t bytes) {
    size_t start = arena->used + ARENA_MARGIN;
    arena->used = start + ROUND_UP(bytes, BUFFER_ALIGNMENT) + ARENA_MARGIN;
    return arena->base ? arena->base + start : NULL;
}

static inline size_t rank_bytes(const Tiling *size) {
    return size->wide ? 4 : 2;
}

static inline Tile tile_in(Arena *arena, Tiling size, size_t key_bytes) {
    Tile tile = {.size = size};
    tile.keys = arena_take(arena, size.cells * key_bytes);
    tile.order = arena_take(arena, size.cells * rank_bytes(&size));
    tile.ranks = arena_take(arena, size.cells * rank_bytes(&size));
    tile.scrambled = arena_take(arena, size.cells * rank_bytes(&size));
    tile.digits = arena_take(arena, size.cells * sizeof *tile.digits);
    tile.buckets = arena_take(arena, MOST_BUCKETS * rank_bytes(&size));
    return tile;
}

// What does not depend on the keys is compiled once for each RANK_BITS instead, and defines
// RANKED(f). Its header says RANKED_DECLARE(FunctionType, f); callers write RANKED_PICK(tile, f).
#define RANKED(name) ISA_NAME(JOIN(name##_, RANK_BITS))
#define RANKED_DECLARE(type, name) extern type ISA_NAME(name##_16), ISA_NAME(name##_32)
#define RANKED_PICK(tile, name) ((tile)->size.wide ? ISA_NAME(name##_32) : ISA_NAME(name##_16))

#if RANK_BITS == 16
typedef uint16_t Rank; // Also holds a cell's number, or a count of cells.
typedef uint8_t Coordinate;
#elif RANK_BITS == 32
typedef uint32_t Rank;
typedef uint16_t Coordinate;
#endif

// Fills `scrambled`, once for all tiles of a size.
typedef void TileScramble(Tile *tile);
RANKED_DECLARE(TileScramble, tile_scramble);

// One stable pass of a radix sort, by `digits` below `bucket_count`. The last also fills `ranks`.
typedef void TileSortPass(Tile *tile, uint32_t bucket_count, bool first, bool last);
RANKED_DECLARE(TileSortPass, tile_sort_pass);

#ifdef KEY_BITS
#include "core/rank/keys.h"

// Fills valid, keys, order and ranks for the tile whose first result is (x, y).
void VARIANT(tile_rank)(const RankTask *task, int x, int y, Tile *tile);
#endif
