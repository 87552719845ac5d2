#include "core/text/decimal.h"

#include <stdlib.h>

enum { LONGEST_NUMBER = 400 };

const char *decimal_scan_slowly(const char *start, const char *end, double *value) {
    if (end - start > LONGEST_NUMBER)
        return NULL;
    char copy[LONGEST_NUMBER + 1];
    for (long i = 0; i < end - start; i++)
        copy[i] = start[i] == ',' ? '.' : start[i];
    copy[end - start] = '\0';
    *value = strtod(copy, NULL);
    return end;
}
