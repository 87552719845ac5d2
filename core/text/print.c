#include "core/text/print.h"

#include <stdio.h>

uint32_t FOUR_DIGITS[10000];

__attribute__((constructor)) static void fill_four_digits(void) {
    for (uint32_t n = 0; n < 10000; n++)
        FOUR_DIGITS[n] = digits_of(n);
}

char *print_with_library(char *text, double value, int decimals, char mark) {
    if (decimals == PRINT_FULL)
        snprintf(text, PRINT_LONGEST, "%.17g", value);
    else
        snprintf(text, PRINT_LONGEST, "%.*f", decimals, value);
    if (text[0] == '-' && text[strspn(text, "-0.")] == '\0')
        memmove(text, text + 1, strlen(text));
    char *point = strchr(text, '.');
    if (point)
        *point = mark;
    return text + strlen(text);
}
