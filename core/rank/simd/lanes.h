// A vector register of keys, as the networks use it.
#pragma once
#include "core/cpu.h"
#include "core/rank/keys.h"

#include <string.h>

#if defined(__AVX512BW__)
#define NATIVE(operation, a, b) JOIN(_mm512_##operation##_epu, KEY_BITS)((__m512i)(a), (__m512i)(b))
#elif defined(__AVX2__)
#if KEY_BITS < 64
#define NATIVE(operation, a, b) JOIN(_mm256_##operation##_epu, KEY_BITS)((__m256i)(a), (__m256i)(b))
#endif
#else
#if defined(__aarch64__) && KEY_BITS < 64
#include <arm_neon.h>
#define NATIVE(operation, a, b) JOIN(v##operation##q_u, KEY_BITS)(a, b)
#endif
#endif
#ifdef __AVX2__
#include <immintrin.h>
#endif

#define LANE_CODE PORTABLE
// Apart, networks compile faster, and their arrays stay in memory in place of being spilled there.
#define NETWORK static __attribute__((noinline))

typedef Key Lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef SignedKey SignedLanes __attribute__((vector_size(VECTOR_BYTES)));
enum { LANE_COUNT = VECTOR_BYTES / sizeof(Key) };

PORTABLE Lanes lanes_all(uint64_t value) {
    return (Lanes){} + (Key)value;
}

PORTABLE Lanes lanes_load(const Key *keys) {
    typedef Lanes Unaligned __attribute__((aligned(sizeof(Key))));
    return *(const Unaligned *)keys;
}

// A copy of all that converting keys needs, which stores to the block cannot alias.
PORTABLE RankTask key_constants(const RankTask *task) {
    return (RankTask){.sign_bias = task->sign_bias, .negative_flip = task->negative_flip};
}

// All ones where a cell is invalid.
PORTABLE Lanes lanes_load_holes(const uint8_t *states) {
#if defined(__AVX512BW__) && KEY_BITS > 8
    typedef uint8_t Bytes
        __attribute__((vector_size(LANE_COUNT < 16 ? 16 : LANE_COUNT), aligned(1)));
    typedef long long Narrow __attribute__((vector_size(sizeof(Bytes))));
    return (Lanes)((Lanes)JOIN(_mm512_cvtepu8_epi, KEY_BITS)((Narrow) * (const Bytes *)states) !=
                   CELL_VALID);
#else
    typedef uint8_t Bytes __attribute__((vector_size(LANE_COUNT), aligned(1)));
    return (Lanes) __builtin_convertvector(*(const Bytes *)states != CELL_VALID, SignedLanes);
#endif
}

PORTABLE Lanes lanes_load_keys(const RankTask *task, const Key *pixels) {
    Lanes bits = lanes_load(pixels);
    return KEY_OF(Lanes, SignedLanes, task, bits);
}

PORTABLE void lanes_store_pixels(const RankTask *task, Key *pixels, Lanes keys) {
    Lanes bits = PIXEL_OF(Lanes, SignedLanes, task, keys);
    memcpy(pixels, &bits, sizeof bits);
}

// All ones where a < b.
PORTABLE Lanes lanes_below(Lanes a, Lanes b) {
    return (Lanes)(a < b);
}

// Adds 1 where `mask` is all ones.
PORTABLE Lanes lanes_count(Lanes count, Lanes mask) {
    return count - mask;
}

#ifdef NATIVE
#define lanes_min(a, b) ((Lanes)NATIVE(min, a, b))
#define lanes_max(a, b) ((Lanes)NATIVE(max, a, b))
// Whichever of a and b is not `minimum`.
#define lanes_other(context, a, b, minimum, serial) ((void)(context), lanes_max(a, b))
#else
#define lanes_min(a, b) ((b) ^ (((a) ^ (b)) & (Lanes)((a) < (b))))
#define lanes_max(a, b) ((a) ^ (((a) ^ (b)) & (Lanes)((a) < (b))))
#define lanes_other(context, a, b, minimum, serial) ((void)(context), (a) ^ (b) ^ (minimum))
#endif
