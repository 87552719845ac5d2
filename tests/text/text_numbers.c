// Our number parsing and printing against the C library's.
#include "core/text/decimal.h"
#include "core/text/print.h"
#include "io/text/number.h"
#include "tests/unit.h"

#include <stdio.h>
#include <stdlib.h>

enum { TRIALS = 300000, ROOM = 128 + TEXT_PADDING };

// Of any likely size; a third have so few bits that they fall on ties.
static double random_value(uint64_t *seed) {
    double value = ldexp(random_fraction(seed) - 0.5, (int)(random_next(seed) % 70) - 30);
    if (random_next(seed) % 3 != 0)
        return value;
    int bits = (int)(random_next(seed) % 18);
    return ldexp(round(ldexp(value, bits)), -bits);
}

static void expect_as_strtod(char *text) {
    double expected = strtod(text, NULL);
    for (const char *mark = ".,"; *mark; mark++) {
        char *point = strchr(text, '.');
        if (point && is_digit(point[1]))
            *point = *mark;
        Decimal number = {};
        assert_ptr_equal(decimal_scan(text, *mark, &number), text + strlen(text));
        if (number.value != expected || signbit(number.value) != signbit(expected))
            fail_msg("%s read as %a, not %a", text, number.value, expected);
    }
}

static void digits_read_as_strtod_reads_them(void **) {
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        char text[ROOM] = "";
        char *end = stpcpy(text, (const char *[]){"", "-", "+"}[trial % 3]);
        int length = 1 + (int)(random_next(&seed) % 24);
        int point = (int)(random_next(&seed) % (unsigned)(length + 1));
        for (int i = 0; i < length; i++) {
            if (i == point)
                *end++ = '.';
            *end++ = (char)('0' + random_next(&seed) % 10);
        }
        int reach = trial % 20 ? 20 : 350;
        if (trial % 4 == 0)
            snprintf(end, 8, "%c%+d", "eE"[trial / 4 % 2],
                     (int)(random_next(&seed) % (2U * reach)) - reach);
        expect_as_strtod(text);
    }
}

static void halfway_cases_read_as_strtod_reads_them(void **) {
    uint64_t seed = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        char text[ROOM] = "";
        double low = ldexp(1 + random_fraction(&seed), 40 + trial % 19);
        long double middle = ((long double)low + nextafter(low, INFINITY)) / 2;
        snprintf(text, ROOM, "%.18Lg", middle);
        expect_as_strtod(text);
    }
}

static void fixed_prints_as_printf_does(void **) {
    uint64_t seed = 3;
    for (int trial = 0; trial < TRIALS; trial++) {
        int decimals = trial % 23;
        double value = random_value(&seed);
        if (trial % 5 == 0) // About to carry into the next power of ten.
            value = pow(10, (double)(random_next(&seed) % 10)) -
                    random_fraction(&seed) * pow(10, -decimals);
        char expected[ROOM];
        char text[ROOM];
        snprintf(expected, ROOM, "%.*f", decimals, value);
        char mark = ".,"[trial % 2];
        char *point = strchr(expected, '.');
        bool is_minus_zero = expected[0] == '-' && strtod(expected, NULL) == 0;
        if (point)
            *point = mark;
        *print_fixed(text, value, decimals, mark) = '\0';
        assert_string_equal(text, expected + is_minus_zero);
    }
}

static void full_reads_back(void **) {
    uint64_t seed = 4;
    for (int trial = 0; trial < TRIALS; trial++) {
        double value = random_value(&seed);
        char text[ROOM];
        *print_number(text, value, PRINT_FULL, '.') = '\0';
        if (strtod(text, NULL) != value || strcmp(text, "-0") == 0)
            fail_msg("%a printed as %s", value, text);
    }
}

static bool parse(const char *text, Number *number) {
    char padded[ROOM] = "";
    return number_parse((Span){padded, stpcpy(padded, text)}, number);
}

static void thousands_read_as_strtod_reads_the_bare_digits(void **) {
    static const char *const STYLES[][2] = {{",", "."}, {".", ","}, {"'", "."}, {"\u202F", ","}};
    uint64_t seed = 5;
    for (int trial = 0; trial < TRIALS / 10; trial++) {
        char bare[ROOM], grouped[ROOM];
        double size = pow(10, 3 + 9 * random_fraction(&seed));
        snprintf(bare, ROOM, "%.*f", 1 + trial % 7, trial % 3 ? size : -size);
        const char *const *style = STYLES[trial % COUNT_OF(STYLES)];
        const char *point = strchr(bare, '.');
        char *end = grouped;
        for (const char *at = bare; at < point; at++) {
            *end++ = *at;
            if (is_digit(*at) && at + 1 < point && (point - at) % 3 == 1)
                end = stpcpy(end, style[0]);
        }
        stpcpy(stpcpy(end, style[1]), point + 1);
        Number number;
        if (!parse(grouped, &number) || number.value != strtod(bare, NULL))
            fail_msg("%s gave %.17g", grouped, number.value);
    }
}

static void random_angles_are_the_sum_of_their_parts(void **) {
    uint64_t seed = 6;
    for (int trial = 0; trial < TRIALS / 10; trial++) {
        int degrees = (int)(random_next(&seed) % 180), minutes = (int)(random_next(&seed) % 60);
        char seconds[16], text[64];
        snprintf(seconds, sizeof seconds, "%.*f", trial % 7, 59 * random_fraction(&seed));
        snprintf(text, sizeof text, trial % 2 ? "-%d:%02d:%s" : "%d°%d'%s\"W", degrees, minutes,
                 seconds);
        long double expected = -(degrees + minutes / 60.0L + strtold(seconds, NULL) / 3600);
        Number number;
        if (!parse(text, &number) || fabsl(number.value - expected) > 5e-14)
            fail_msg("%s gave %.17g", text, number.value);
    }
}

static void angles_are_read_in_every_spelling(void **) {
    static const char *const SOUTH[] = {
        "45°30'15\"S", "-45d30'15\"", "-45:30:15",  "S45:30:15",     "45° 30′ 15″ S",
        "45 30 15 S",  "-45d30m15s",  "−45°30.25'", "45º30'15,0''s", "45\26030'15\"\"S"};
    Number number;
    for (size_t i = 0; i < COUNT_OF(SOUTH); i++)
        if (!parse(SOUTH[i], &number) || number.value != -163815.0 / 3600)
            fail_msg("%s gave %.17g", SOUTH[i], number.value);
    static const char *const WRONG[] = {
        "",    "-",     ".",      "N",          "-45S",    "45:61",    "45.5:30",
        "45:", "45 30", "0x10",   "1.2.3",      "45:-3",   "1:2:3:4",  "N45S",
        "--1", "30'",   "1,23.4", "1234,567.8", "0,123.4", "1,234,56", "1.234.5"};
    for (size_t i = 0; i < COUNT_OF(WRONG); i++)
        if (parse(WRONG[i], &number))
            fail_msg("%s gave %.17g", WRONG[i], number.value);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(digits_read_as_strtod_reads_them),
        cmocka_unit_test(halfway_cases_read_as_strtod_reads_them),
        cmocka_unit_test(fixed_prints_as_printf_does),
        cmocka_unit_test(full_reads_back),
        cmocka_unit_test(thousands_read_as_strtod_reads_the_bare_digits),
        cmocka_unit_test(random_angles_are_the_sum_of_their_parts),
        cmocka_unit_test(angles_are_read_in_every_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
