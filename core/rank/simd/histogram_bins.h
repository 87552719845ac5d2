// Sixteen running totals in vector registers: bin i counts the cells whose digit is at most i.
#pragma once
#include "core/rank/simd/tile.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { BINS = 16 };

typedef uint16_t ColumnBins __attribute__((vector_size(BINS * sizeof(uint16_t))));
typedef int16_t ColumnChange __attribute__((vector_size(sizeof(ColumnBins))));
typedef Rank WindowBins __attribute__((vector_size(BINS * sizeof(Rank))));

// Macros, since a function may not pass vectors that are wider than the processor's.
#if defined(__AVX512BW__) && RANK_BITS == 32
#define WIDEN(bins) ((WindowBins)_mm512_cvtepi16_epi32((__m256i)(bins)))
#else
#define WIDEN(bins) __builtin_convertvector((ColumnChange)(bins), WindowBins)
#endif

// The digit of the cell that has `rank` others before it, or BINS if there are too few cells.
PORTABLE uint32_t digit_at(const WindowBins *bins, Rank rank) {
#if defined(__AVX512BW__) && RANK_BITS == 32
    return (uint32_t)__builtin_popcount(
        _mm512_cmple_epu32_mask((__m512i)*bins, _mm512_set1_epi32((int)rank)));
#elif defined(__AVX512BW__)
    return (uint32_t)__builtin_popcount(
        _mm256_cmple_epu16_mask((__m256i)*bins, _mm256_set1_epi16((short)rank)));
#elif defined(__AVX2__) && RANK_BITS == 16
    return (uint32_t)__builtin_popcount((uint32_t)_mm256_movemask_epi8((__m256i)(*bins <= rank))) /
           2;
#else
    Rank digit = 0;
    FOR_ROLLED (int i = 0; i < BINS; i++)
        digit += (*bins)[i] <= rank;
    return digit;
#endif
}
