// Prints numbers, rounded exactly as printf does, but never as minus zero.
#pragma once
#include "core/text/words.h"

#include <math.h>

// For magnitudes under 1e20 and at most 22 decimals. Each function returns the end of its text, or
// on a GPU NULL, for a number that needs the C library.
enum { PRINT_LONGEST = 48 };
enum { PRINT_FULL = -1 }; // As decimals: enough digits to read back as the same double.

BEGIN_C
char *print_with_library(char *text, double value, int decimals, char mark);
// The decimal digits of each number, one in each byte. Filled before main.
extern uint32_t FOUR_DIGITS[10000];
END_C

PORTABLE int print_longest(int decimals) {
    return decimals == PRINT_FULL ? 24 : 22 + decimals;
}

PORTABLE uint32_t digits_of(uint32_t n) {
    return n / 1000 | (n / 100 % 10) << 8 | (n / 10 % 10) << 16 | (n % 10) << 24;
}

#ifdef __CUDA_ARCH__
#define PRINT_MAY_DECLINE 1
#define PRINT_SLOWLY(...) NULL
#define FOUR_DIGITS_OF(number) digits_of(number)
#define PREVENT_IF_CONVERSION()
#else
#define PRINT_MAY_DECLINE 0
#define PRINT_SLOWLY(...) print_with_library(__VA_ARGS__)
#define FOUR_DIGITS_OF(number) FOUR_DIGITS[number]
#define PREVENT_IF_CONVERSION() __asm__ volatile("")
#endif

PORTABLE uint64_t eight_digits(uint32_t number) {
    return FOUR_DIGITS_OF(number / 10000) | (uint64_t)FOUR_DIGITS_OF(number % 10000) << 32;
}

PORTABLE char *print_last_digits(char *text, uint64_t digits, int count) {
    word_put(text, (digits | EACH_BYTE('0')) >> (64 - 8 * count));
    return text + count;
}

PORTABLE char *print_fixed(char *text, double value, int decimals, char mark) {
    double size = fabs(value);
    if (!(size < 99999999) || decimals > 15)
        return PRINT_SLOWLY(text, value, decimals, mark);
    int64_t unit = (int64_t)POWERS_OF_TEN[decimals];
    int32_t whole = (int32_t)size;
    double scaled = (size - whole) * (double)unit;
    double nearest = (scaled + 0x1p52) - 0x1p52;
    // Rounding the product can bring it onto a tie, but never across one.
    if (fabs(scaled - nearest) == 0.5) {
        double excess = fma(size - whole, (double)unit, -scaled);
        if (excess != 0)
            nearest = scaled + copysign(0.5, excess);
        else if (decimals == 0)
            nearest = whole % 2;
    }
    int64_t fraction = (int64_t)nearest;
    if (fraction == unit) {
        // As a conditional move, this rare carry makes every later store's address wait for the
        // rounding, and printing takes 40% longer.
        PREVENT_IF_CONVERSION();
        whole++;
        fraction = 0;
    }
    *text = '-';
    text += (value < 0) & ((whole | fraction) != 0);
    uint64_t digits = eight_digits((uint32_t)whole);
    text = print_last_digits(text, digits, 8 - word_first_mark(digits | UINT64_C(1) << 56));
    if (decimals == 0)
        return text;
    *text++ = mark;
    if (decimals <= 4)
        return print_last_digits(text, (uint64_t)FOUR_DIGITS_OF((uint32_t)fraction) << 32,
                                 decimals);
    if (decimals <= 8)
        return print_last_digits(text, eight_digits((uint32_t)fraction), decimals);
    text = print_last_digits(text, eight_digits((uint32_t)(fraction / 100000000)), decimals - 8);
    return print_last_digits(text, eight_digits((uint32_t)(fraction % 100000000)), 8);
}

// PRINT_FULL gives seventeen digits, less the zeros at their end.
PORTABLE char *print_number(char *text, double value, int decimals, char mark) {
    bool full = decimals == PRINT_FULL;
    if (full) {
        double size = fabs(value);
        if (!(size >= 10 && size < 99999999))
            return PRINT_SLOWLY(text, value, decimals, mark);
        for (decimals = 15; size >= (double)POWERS_OF_TEN[17 - decimals];)
            decimals--;
    }
    char *end = print_fixed(text, value, decimals, mark);
    if (!full)
        return end;
    while (end[-1] == '0')
        end--;
    return end - (end[-1] == mark);
}
