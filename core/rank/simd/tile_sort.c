// The passes of a tile's radix sort. They move cell numbers only, whatever the width of the keys.
#include "core/rank/simd/tile.h"

#include <string.h>
#ifdef __AVX512F__
#include <immintrin.h>
#endif

void RANKED(tile_scramble)(Tile *tile) {
    Rank *scrambled = tile->scrambled;
    uint32_t cells = tile->size.cells;
    uint32_t step = tiling_scramble(cells);
    for (uint32_t cell = 0, place = 0; cell < cells; cell++) {
        scrambled[place] = (Rank)cell;
        place += step;
        place -= place >= cells ? cells : 0;
    }
}

typedef uint64_t Words __attribute__((vector_size(VECTOR_BYTES), may_alias));
enum { WORDS = VECTOR_BYTES / sizeof(uint64_t) };

// Adds to each count those before it in its word. No sum overflows into its neighbour.
PORTABLE Words sum_within_words(Words counts) {
    for (int shift = RANK_BITS; shift < 64; shift *= 2)
        counts += counts << shift;
    return counts;
}

// Word i becomes word i - distance, or 0.
PORTABLE Words move_words_up(Words words, int distance) {
#ifdef __AVX512F__
    return (Words)_mm512_maskz_expand_epi64((__mmask8)(0xFF << distance), (__m512i)words);
#else
    Words moved = {};
    FOR_UNROLLED (int i = distance; i < WORDS; i++)
        moved[i] = words[i - distance];
    return moved;
#endif
}

static void sum_before_each(Rank *counts, size_t length) {
    Words before = {};
    for (Words *words = (Words *)counts; (Rank *)words < counts + length; words++) {
        Words within = sum_within_words(*words);
        Words totals = sum_within_words(within >> (64 - RANK_BITS));
        Words running = totals;
        FOR_UNROLLED (int distance = 1; distance < WORDS; distance *= 2)
            running += move_words_up(running, distance);
        *words = before + (running - totals) + (within << RANK_BITS);
        before += running[WORDS - 1];
    }
}

// Leaves each bucket holding the first place for its digit.
static void place_buckets(const Tile *tile, uint32_t bucket_count) {
    const uint16_t *digits = tile->digits;
    Rank *buckets = tile->buckets;
    memset(buckets, 0, bucket_count * sizeof *buckets);
    // Neighbours often share a digit, and would wait for each other's increment.
    enum { STREAMS = 8 };
    size_t cells = tile->size.cells;
    size_t share = cells / STREAMS;
    for (size_t i = 0; i < share; i++) {
        FOR_UNROLLED (size_t stream = 0; stream < STREAMS; stream++)
            buckets[digits[stream * share + i]]++;
    }
    for (size_t i = share * STREAMS; i < cells; i++)
        buckets[digits[i]]++;
    sum_before_each(buckets, bucket_count);
}

void RANKED(tile_sort_pass)(Tile *tile, uint32_t bucket_count, bool first, bool last) {
    place_buckets(tile, bucket_count);
    const uint16_t *digits = tile->digits;
    Rank *buckets = tile->buckets;
    size_t cells = tile->size.cells;
    // Until the end, `ranks` is the spare array.
    Rank *spare = tile->order;
    Rank *order = tile->ranks;
    const Rank *from = first ? tile->scrambled : spare;
#pragma GCC unroll 4
    for (size_t i = 0; i < cells; i++) {
        Rank cell = from[i];
        order[buckets[digits[cell]]++] = cell;
    }
    tile->order = order;
    tile->ranks = spare;
    if (!last)
        return;
#pragma GCC unroll 4
    for (size_t rank = 0; rank < cells; rank++)
        spare[order[rank]] = (Rank)rank;
}
