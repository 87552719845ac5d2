// A thread's register of keys, as the networks use it: two keys below 32 bits, else one.
#pragma once
#include "core/rank/keys.h"
#include "gpu/budget.cuh"
#include "gpu/networks.h"

#define LANE_CODE static __device__ __forceinline__
#define NETWORK LANE_CODE

#if KEY_BITS < 32
typedef uint32_t Lanes;
constexpr int LANE_COUNT = 2;

LANE_CODE Lanes lanes_all(uint64_t value) {
    return (uint32_t)value * 0x10001U;
}

LANE_CODE Lanes lanes_min(Lanes a, Lanes b) {
    return __vminu2(a, b);
}

LANE_CODE Lanes lanes_max(Lanes a, Lanes b) {
    return __vmaxu2(a, b);
}

// All ones where a < b. Both are below 2^15, so the difference's sign says it.
LANE_CODE Lanes lanes_below(Lanes a, Lanes b) {
    Lanes mask;
    asm("prmt.b32 %0, %1, 0, 0xbb99;" : "=r"(mask) : "r"(b + 0x7fff7fffU - a));
    return mask;
}
#else
typedef Key Lanes;
constexpr int LANE_COUNT = 1;

LANE_CODE Lanes lanes_all(uint64_t value) {
    return (Lanes)value;
}

#ifdef FLOAT_LANES
// The card orders floats as their keys do, -0 before +0, so they need no converting.
LANE_CODE Lanes lanes_min(Lanes a, Lanes b) {
    return __float_as_uint(fminf(__uint_as_float(a), __uint_as_float(b)));
}

LANE_CODE Lanes lanes_max(Lanes a, Lanes b) {
    return __float_as_uint(fmaxf(__uint_as_float(a), __uint_as_float(b)));
}
#else
LANE_CODE Lanes lanes_min(Lanes a, Lanes b) {
    return a < b ? a : b;
}

LANE_CODE Lanes lanes_max(Lanes a, Lanes b) {
    return a < b ? b : a;
}
#endif

// For values below 2^31.
LANE_CODE Lanes lanes_below(Lanes a, Lanes b) {
    return (Lanes)(SignedKey)((int32_t)(a - b) >> 31);
}
#endif

// Adds 1 where `mask` is all ones.
LANE_CODE Lanes lanes_count(Lanes count, Lanes mask) {
    return LANE_COUNT == 1 ? count - mask : count + (mask & lanes_all(1));
}

struct Offload {
    uint32_t minus_one;
    int twelfths; // The share of exchanges; a constant. It lengthens the code by half as much.
};

// Whichever of a and b is not `minimum`. Minima and maxima share one pipe while the multiply-add
// pipe idles, so some take a + b - minimum there. That is exact on any bit patterns, packed or
// float. With a known factor the compiler would make it an addition, on the busy pipe again.
template <typename Context>
LANE_CODE Lanes lanes_other(const Context *context, Lanes a, Lanes b, Lanes minimum, int serial) {
    const Offload offload = context->offload;
    if (serial * offload.twelfths % 12 >= offload.twelfths)
        return lanes_max(a, b);
    auto other = [offload](uint32_t first, uint32_t second, uint32_t least) {
        uint32_t value;
        asm("mad.lo.u32 %0, %1, %2, %3;"
            : "=r"(value)
            : "r"(first), "r"(offload.minus_one), "r"(least));
        asm("mad.lo.u32 %0, %0, %1, %2;" : "+r"(value) : "r"(offload.minus_one), "r"(second));
        return value;
    };
#if KEY_BITS == 64
    return (Lanes)other(a >> 32, b >> 32, minimum >> 32) << 32 | other(a, b, minimum);
#else
    return other(a, b, minimum);
#endif
}
