// Eight characters at a time in one integer, the first in its lowest byte.
#pragma once
#include "core/portable.h"

#include <stdint.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "text is scanned as little-endian words");

// Scanning and printing may touch this many bytes past the end of their text.
enum { TEXT_PADDING = 64 };

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (uint8_t)(value))

PORTABLE uint64_t word_at(const char *text) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

PORTABLE void word_put(char *text, uint64_t word) {
    memcpy(text, &word, sizeof word);
}

// These mark the first matching byte, if any; marks after it mean nothing.
PORTABLE uint64_t word_mark_below(uint64_t word, char bound) {
    return (word - EACH_BYTE(bound)) & ~word & EACH_BYTE(0x80);
}

PORTABLE uint64_t word_mark_equal(uint64_t word, char character) {
    return word_mark_below(word ^ EACH_BYTE(character), 1);
}

PORTABLE uint64_t word_mark_nondigit(uint64_t word) {
    return ((word + EACH_BYTE(0x7f - '9')) | (word - EACH_BYTE('0'))) & EACH_BYTE(0x80);
}

PORTABLE int word_first_mark(uint64_t marks) {
#ifdef __CUDA_ARCH__
    return __clzll((long long)__brevll(marks)) / 8;
#else
    return marks ? __builtin_ctzll(marks) / 8 : 8;
#endif
}

// Of a number that is not 0.
PORTABLE int word_bit_length(uint64_t word) {
#ifdef __CUDA_ARCH__
    return 64 - __clzll((long long)word);
#else
    return 64 - __builtin_clzll(word);
#endif
}

#ifdef __CUDA_ARCH__
__device__
#endif
    static const uint64_t POWERS_OF_TEN[20] = {1,
                                               10,
                                               100,
                                               1000,
                                               10000,
                                               100000,
                                               1000000,
                                               10000000,
                                               100000000,
                                               1000000000,
                                               10000000000,
                                               100000000000,
                                               1000000000000,
                                               10000000000000,
                                               100000000000000,
                                               1000000000000000,
                                               10000000000000000,
                                               100000000000000000,
                                               1000000000000000000,
                                               10000000000000000000U};
