// Between TILE_SIDE vectors of pixels along a row, and the same pixels in phase order.
#pragma once
#include "core/rank/network/shapes.h"
#include "core/rank/simd/lanes.h"

// Compilers interleave 32-bit words well and narrower keys badly. So one byte shuffle first
// gathers, within every 16 bytes, the keys of each phase into a word.
#if defined(__AVX2__) && KEY_BITS < 32
typedef uint32_t __attribute__((may_alias)) Unit;

PORTABLE Lanes regroup(Lanes keys, bool by_phase) {
    __m128i order =
        KEY_BITS == 8 ? _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15)
        : by_phase    ? _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15)
                      : _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
#ifdef __AVX512BW__
    return (Lanes)_mm512_shuffle_epi8((__m512i)keys, _mm512_broadcast_i32x4(order));
#else
    return (Lanes)_mm256_shuffle_epi8((__m256i)keys, _mm256_broadcastsi128_si256(order));
#endif
}
#else
typedef Key Unit;
#define regroup(keys, by_phase) (keys)
#endif

enum { UNITS = VECTOR_BYTES / sizeof(Unit) };

// Phase p goes to phases + p * step.
PORTABLE void split_phases(const Lanes *row, Key *restrict phases, int step) {
    Lanes grouped[TILE_SIDE];
    for (int part = 0; part < TILE_SIDE; part++)
        grouped[part] = regroup(row[part], true);
#pragma GCC unroll 1
    FOR_VECTORIZED (int i = 0; i < UNITS; i++) {
        FOR_UNROLLED (int phase = 0; phase < TILE_SIDE; phase++) {
            ((Unit *)(phases + phase * step))[i] = ((const Unit *)grouped)[i * TILE_SIDE + phase];
        }
    }
}

PORTABLE void join_phases(const Lanes *phases, Lanes *restrict row) {
#pragma GCC unroll 1
    FOR_VECTORIZED (int i = 0; i < UNITS; i++) {
        FOR_UNROLLED (int phase = 0; phase < TILE_SIDE; phase++) {
            ((Unit *)row)[i * TILE_SIDE + phase] = ((const Unit *)(phases + phase))[i];
        }
    }
    for (int part = 0; part < TILE_SIDE; part++)
        row[part] = regroup(row[part], false);
}
