#include "io/text/shortest.h"

#include "core/portable.h"

#include <stdio.h>
#include <stdlib.h>

typedef unsigned __int128 Wide;

static char *print_with_exponent(char *text, double value, bool single) {
    // Fewer digits than these always survive a round trip, so %g drops the surplus as zeros.
    for (int digits = single ? 6 : 15;; digits++) {
        int length = snprintf(text, PRINT_LONGEST, "%.*g", digits, value);
        if (digits == 17 || (single ? strtof(text, NULL) : strtod(text, NULL)) == value)
            return text + length;
    }
}

// For an exponent of at most 27.
static uint64_t power_of_five(int exponent) {
    int half = exponent / 2;
    return (POWERS_OF_TEN[half] >> half) * (POWERS_OF_TEN[exponent - half] >> (exponent - half));
}

static char *print_fraction(char *text, uint64_t digits, int decimals) {
    uint64_t unit = POWERS_OF_TEN[LESSER(decimals, 19)];
    text = print_natural(text, digits / unit);
    digits %= unit;
    *text++ = '.';
    uint32_t eights[] = {digits % 100000000, digits / 100000000 % 100000000,
                         digits / POWERS_OF_TEN[16], 0};
    for (int i = (decimals - 1) / 8; i >= 0; i--)
        text = print_last_digits(text, eight_digits(eights[i]), LESSER(decimals - 8 * i, 8));
    return text;
}

char *print_shortest(char *text, double value, bool single) {
    double size = fabs(value);
    if (size < 1e18 && size == (double)(int64_t)size)
        return print_integer(text, (int64_t)value);
    if (!(size >= 1e-9 && size < 1e18))
        return print_with_exponent(text, value, single);
    *text = '-';
    text += value < 0;
    uint64_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    int exponent = (int)(bits >> 52) - 1023;
    uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
    // The value, and how far its neighbours' halfway points are, in quarters of its last place.
    uint64_t quarters = (fraction | UINT64_C(1) << 52) << 2;
    uint64_t above = single ? 2 << 29 : 2;
    uint64_t below = fraction ? above : above / 2;
    // Scaled to 18 or 19 digits, all that lies in (low, high] reads back as the value.
    int decimals = 17 - (exponent * 1233 >> 12);
    int shift = 54 - exponent - decimals;
    Wide five = power_of_five(decimals);
    Wide exact = quarters * five;
    uint64_t low = (uint64_t)((exact - below * five) >> shift);
    uint64_t high = (uint64_t)((exact + above * five) >> shift);
    int dropped = 0;
    FOR_UNROLLED (int step = 16; step > 0; step /= 2) {
        if (low / POWERS_OF_TEN[step] < high / POWERS_OF_TEN[step]) {
            low /= POWERS_OF_TEN[step];
            high /= POWERS_OF_TEN[step];
            dropped += step;
        }
    }
    uint64_t unit = POWERS_OF_TEN[dropped];
    uint64_t scaled = (uint64_t)(exact >> shift);
    uint64_t digits = scaled / unit;
    bool tie_rises = (Wide)scaled << shift != exact || digits % 2;
    digits += scaled % unit + tie_rises > unit / 2;
    return print_fraction(text, GREATER(low + 1, LESSER(digits, high)), decimals - dropped);
}
