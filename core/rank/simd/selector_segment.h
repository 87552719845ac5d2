// Which of 64 consecutive ranks lie in a window, as the bits of a word.
#pragma once
#include "core/rank/simd/selector_slide.h"

#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { SEGMENT = 64 };

// How to tell whether a cell is in the window.
typedef enum { TEST_RECTANGLE, TEST_PAGE, TEST_PAGES, TEST_DISC, TEST_TABLE } Test;

// All that a search reads, small enough to stay in registers.
typedef struct {
    const Coordinate *xs, *ys;
    const uint8_t *cells;
    const uint16_t *bitmap;
    Coordinate left, top, width, height;
    Rank radius_squared;
} Probe;

// Each flag is 0 or 255.
PORTABLE uint64_t pack_flags(const uint8_t flags[SEGMENT]) {
#if defined(__AVX512BW__)
    return _mm512_movepi8_mask(_mm512_loadu_si512(flags));
#elif defined(__AVX2__)
    uint64_t low = (uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256((const __m256i *)flags));
    uint64_t high = (uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256((const __m256i *)flags + 1));
    return low | high << 32;
#else
    uint64_t bits = 0;
    for (int i = 0; i < SEGMENT; i += 8) {
        uint64_t eight;
        memcpy(&eight, flags + i, sizeof eight);
        bits |= (eight & 0x8040201008040201) * 0x0101010101010101 >> 56 << i;
    }
    return bits;
#endif
}

PORTABLE uint64_t in_rectangle(Probe probe, ptrdiff_t start) {
#if defined(__AVX512BW__) && RANK_BITS == 16
    __m512i x = _mm512_loadu_si512(probe.xs + start);
    __m512i y = _mm512_loadu_si512(probe.ys + start);
    x = _mm512_sub_epi8(x, _mm512_set1_epi8((char)probe.left));
    y = _mm512_sub_epi8(y, _mm512_set1_epi8((char)probe.top));
    __mmask64 rows = _mm512_cmplt_epu8_mask(y, _mm512_set1_epi8((char)probe.height));
    return _mm512_mask_cmplt_epu8_mask(rows, x, _mm512_set1_epi8((char)probe.width));
#elif defined(__AVX512BW__)
    uint64_t members = 0;
    for (int half = 0; half < SEGMENT; half += SEGMENT / 2) {
        __m512i x = _mm512_loadu_si512(probe.xs + start + half);
        __m512i y = _mm512_loadu_si512(probe.ys + start + half);
        x = _mm512_sub_epi16(x, _mm512_set1_epi16((short)probe.left));
        y = _mm512_sub_epi16(y, _mm512_set1_epi16((short)probe.top));
        __mmask32 rows = _mm512_cmplt_epu16_mask(y, _mm512_set1_epi16((short)probe.height));
        members |=
            (uint64_t)_mm512_mask_cmplt_epu16_mask(rows, x, _mm512_set1_epi16((short)probe.width))
            << half;
    }
    return members;
#else
    uint8_t flags[SEGMENT];
    FOR_VECTORIZED (int i = 0; i < SEGMENT; i++)
        flags[i] = (uint8_t)-(((Coordinate)(probe.xs[start + i] - probe.left) < probe.width) &
                              ((Coordinate)(probe.ys[start + i] - probe.top) < probe.height));
    return pack_flags(flags);
#endif
}

// The squares can overflow outside the window's rectangle.
PORTABLE uint64_t in_disc(Probe probe, ptrdiff_t start) {
    Rank centre_x = probe.left + probe.width / 2;
    Rank centre_y = probe.top + probe.height / 2;
    uint8_t flags[SEGMENT];
    FOR_VECTORIZED (int i = 0; i < SEGMENT; i++) {
        uint32_t x = (Rank)(probe.xs[start + i] - centre_x);
        uint32_t y = (Rank)(probe.ys[start + i] - centre_y);
        flags[i] = (uint8_t)-((Rank)(x * x + y * y) <= probe.radius_squared);
    }
    return pack_flags(flags);
}

#ifdef __AVX512BW__
enum { TESTS_BITMAPS = true };

// A segment's coordinates less `origin`, in bytes.
PORTABLE __m512i offsets_from(const Coordinate *coordinates, Coordinate origin) {
    __m512i bytes = _mm512_loadu_si512(coordinates);
#if RANK_BITS == 32
    __m256i rest = _mm512_cvtepi16_epi8(_mm512_loadu_si512(coordinates + SEGMENT / 2));
    bytes = _mm512_inserti64x4(_mm512_castsi256_si512(_mm512_cvtepi16_epi8(bytes)), rest, 1);
#endif
    return _mm512_sub_epi8(bytes, _mm512_set1_epi8((char)origin));
}

PORTABLE __m512i page_words(const uint16_t *page, __m512i words) {
    return _mm512_permutex2var_epi16(_mm512_loadu_si512(page), words,
                                     _mm512_loadu_si512(page + PAGE_CELLS / 32));
}

// Puts in the sign of each word the bitmap's bit for the x and y in that word's bytes.
PORTABLE __m512i bitmap_signs(Probe probe, int cell_count, __m512i pairs) {
    __m512i cells = _mm512_maddubs_epi16(pairs, _mm512_set1_epi16((short)(probe.width << 8 | 1)));
    __m512i words = _mm512_srli_epi16(cells, 4);
    __m512i bits = page_words(probe.bitmap, words);
    for (int first = PAGE_CELLS; first < cell_count; first += PAGE_CELLS) {
        __mmask32 reached = _mm512_cmpge_epu16_mask(cells, _mm512_set1_epi16((short)first));
        bits = _mm512_mask_mov_epi16(bits, reached, page_words(probe.bitmap + first / 16, words));
    }
    return _mm512_sllv_epi16(bits, cells & _mm512_set1_epi16(15));
}

// Meaningless outside the window's rectangle.
PORTABLE uint64_t in_bitmap(Probe probe, int cell_count, ptrdiff_t start) {
    __m512i x = offsets_from(probe.xs + start, probe.left);
    __m512i y = offsets_from(probe.ys + start, probe.top);
    __m512i low = bitmap_signs(probe, cell_count, _mm512_unpacklo_epi8(x, y));
    __m512i high = bitmap_signs(probe, cell_count, _mm512_unpackhi_epi8(x, y));
    return _mm512_movepi8_mask(_mm512_packs_epi16(low, high));
}
#else
enum { TESTS_BITMAPS = false };
#define in_bitmap(probe, cell_count, start) 0
#endif

PORTABLE uint64_t segment_members(Probe probe, Test test, ptrdiff_t start) {
    uint64_t members = in_rectangle(probe, start);
    if (test == TEST_RECTANGLE)
        return members;
    if (test == TEST_PAGE || test == TEST_PAGES)
        return members &
               in_bitmap(probe, test == TEST_PAGE ? PAGE_CELLS : probe.width * probe.height, start);
    if (test == TEST_DISC)
        return members & in_disc(probe, start);
    uint64_t kept = 0;
    for (; members; members &= members - 1) {
        int bit = __builtin_ctzll(members);
        int cell = (probe.ys[start + bit] - probe.top) * probe.width + probe.xs[start + bit];
        kept |= (uint64_t)probe.cells[cell - probe.left] << bit;
    }
    return kept;
}

// The place of set bit n, counting from 0. Meaningless, but harmless, if there are too few.
PORTABLE int nth_bit(uint64_t bits, uint32_t n) {
#ifdef __BMI2__
    return (int)_tzcnt_u64(_pdep_u64((uint64_t)1 << (n % SEGMENT), bits));
#else
    for (; n && bits; n--)
        bits &= bits - 1;
    return bits ? __builtin_ctzll(bits) : 0;
#endif
}
