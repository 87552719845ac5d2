// Reads decimal numbers, rounded exactly as strtod does. The text must be padded.
#pragma once
#include "core/text/words.h"

#include <math.h>

typedef struct {
    double value;
    char mark; // The decimal mark that it had, or 0.
} Decimal;

PORTABLE bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

BEGIN_C
// For what the code below cannot round. `end` is where the number stops.
const char *decimal_scan_slowly(const char *start, const char *end, double *value);
END_C

// digits / 10^decimals, where `digits` is too long for a double, and 10^decimals fits 64 bits.
PORTABLE double decimal_divide(uint64_t digits, int decimals) {
    uint64_t divisor = POWERS_OF_TEN[decimals];
    // The quotient gets 62 bits or 63, and one more below them that stands for the remainder.
    int shift = word_bit_length(divisor) + 62 - word_bit_length(digits);
    if (shift < 0)
        return (double)digits; // The divisor is 1.
    unsigned __int128 scaled = (unsigned __int128)digits << shift;
    uint64_t quotient = (uint64_t)(scaled / divisor);
    bool inexact = (uint64_t)scaled != quotient * divisor;
    uint64_t bits = (uint64_t)(1023 - shift - 1) << 52;
    double power_of_two;
    memcpy(&power_of_two, &bits, sizeof bits);
    return (double)(2 * quotient + inexact) * power_of_two;
}

// The end of an exponent that `text` starts with, or `text`. A long one counts as a large one.
PORTABLE const char *decimal_scan_exponent(const char *text, long *exponent) {
    const char *end = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!is_digit(*end))
        return text;
    for (; is_digit(*end); end++)
        *exponent = LESSER(10 * *exponent + (*end - '0'), 10000);
    *exponent = text[1] == '-' ? -*exponent : *exponent;
    return end;
}

// Appends a run of digits to `number`, which wraps around after 19.
PORTABLE const char *decimal_scan_digits(const char *text, uint64_t *number) {
    for (;;) {
        uint64_t word = word_at(text);
        int count = word_first_mark(word_mark_nondigit(word));
        if (count == 0)
            return text;
        // Neighbours merge into pairs, then fours, then the eight.
        word = (word & EACH_BYTE(0x0f)) << (64 - 8 * count);
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
        *number = *number * POWERS_OF_TEN[count] + (uint32_t)(word * 10000 + (word >> 32));
        text += count;
        if (count < 8)
            return text;
    }
}

// The end of the number that `text` starts with, or NULL. Its mark is a point or `other_mark`.
// A GPU also gives NULL for a number that needs the C library.
PORTABLE const char *decimal_scan(const char *text, char other_mark, Decimal *number) {
    bool negative = *text == '-';
    const char *start = text + (negative | (*text == '+'));
    uint64_t digits = 0;
    const char *end = decimal_scan_digits(start, &digits);
    long whole = end - start;
    long decimals = 0;
    number->mark = 0;
    if (*end == '.' || (*end == other_mark && is_digit(end[1]))) {
        number->mark = *end;
        end = decimal_scan_digits(end + 1, &digits);
        decimals = end - start - whole - 1;
    }
    if (whole + decimals == 0)
        return NULL;
    long exponent = 0;
    bool fits = whole + decimals <= 19;
    if ((*end | 0x20) == 'e')
        end = decimal_scan_exponent(end, &exponent);
    decimals -= exponent;
    double size = 0;
    if (!fits || decimals < 0 || decimals > 18) {
#ifdef __CUDA_ARCH__
        return NULL;
#else
        double long_size = 0;
        end = decimal_scan_slowly(start, end, &long_size);
        size = long_size;
#endif
    } else if (digits >> 53) {
        size = decimal_divide(digits, (int)decimals);
    } else { // Both are exact, so the quotient is rounded once.
        size = (double)(int64_t)digits / (double)(int64_t)POWERS_OF_TEN[decimals];
    }
    number->value = copysign(size, (double)-(int)negative);
    return end;
}
