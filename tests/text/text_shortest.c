// Our printing of attributes against the C library's.
#include "io/text/shortest.h"
#include "tests/unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { TRIALS = 30000, ROOM = 400 };

static bool reads_back(const char *text, double value, bool single) {
    return (single ? strtof(text, NULL) : strtod(text, NULL)) == value;
}

static int significant_digits(const char *text) {
    int count = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++)
        count += *text != '.';
    return count;
}

static void expect_shortest(double value, bool single) {
    char ours[ROOM], theirs[ROOM];
    *print_shortest(ours, value, single) = '\0';
    assert_true(reads_back(ours, value, single));
    if (value == trunc(value))
        return;
    int digits = significant_digits(ours);
    snprintf(theirs, ROOM, "%.*g", digits - 1, value);
    if (digits > 1 && reads_back(theirs, value, single))
        fail_msg("%s is longer than %s", ours, theirs);
    snprintf(theirs, ROOM, "%.*g", digits, value);
    if (reads_back(theirs, value, single) && strtold(theirs, NULL) != strtold(ours, NULL))
        fail_msg("%s is not as near as %s", ours, theirs);
}

static void reals_have_the_fewest_digits(void **) {
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        int exponent = (int)(random_next(&seed) % 120) - 50;
        double value = ldexp(trial % 20 ? random_fraction(&seed) - 0.5 : 1, exponent);
        char rounded[ROOM];
        snprintf(rounded, ROOM, "%.*g", 1 + (int)(random_next(&seed) % 20), value);
        value = trial % 20 ? strtod(rounded, NULL) : value;
        expect_shortest(value, false);
        expect_shortest((float)value, true);
    }
}

static void integers_print_as_printf_prints_them(void **) {
    uint64_t seed = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t number = trial ? random_next(&seed) >> trial % 64 : (uint64_t)INT64_MIN;
        char ours[ROOM], theirs[ROOM];
        *print_integer(print_natural(ours, number), (int64_t)-number) = '\0';
        snprintf(theirs, ROOM, "%" PRIu64 "%" PRId64, number, (int64_t)-number);
        assert_string_equal(ours, theirs);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reals_have_the_fewest_digits),
                                       cmocka_unit_test(integers_print_as_printf_prints_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
