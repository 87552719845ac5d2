// Prints attributes: whole numbers, and reals with the fewest digits that read back.
#pragma once
#include "core/text/print.h"

// Each returns the end of its text, which is shorter than PRINT_LONGEST.
static inline char *print_natural(char *text, uint64_t number) {
    if (number >= 100000000)
        return print_last_digits(print_natural(text, number / 100000000),
                                 eight_digits((uint32_t)(number % 100000000)), 8);
    uint64_t digits = eight_digits((uint32_t)number);
    return print_last_digits(text, digits, 8 - word_first_mark(digits | UINT64_C(1) << 56));
}

static inline char *print_integer(char *text, int64_t number) {
    *text = '-';
    return print_natural(text + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number);
}

// A `single` value is a float's, and need only read back as that. Whole numbers are exact.
char *print_shortest(char *text, double value, bool single);
