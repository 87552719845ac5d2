#include "io/text/number.h"

#include "core/portable.h"
#include "core/text/decimal.h"

// What may follow degrees, minutes and seconds. 0xB0 and 0xBA are ° and º in Latin-1.
static const char *const SIGNS[3][8] = {
    {"°", "º", "˚", "\xB0", "\xBA", "d", "D"},
    {"'", "′", "’", "m"},
    {"\"\"", "\"", "''", "″", "”", "′′", "’’"},
};

static bool take(Span *text, const char *prefix) {
    size_t length = strlen(prefix);
    if (span_size(*text) < length || memcmp(text->start, prefix, length) != 0)
        return false;
    text->start += length;
    return true;
}

static bool take_spaces(Span *text) {
    const char *start = text->start;
    while (text->start < text->end && *text->start == ' ')
        text->start++;
    return text->start > start;
}

static bool take_sign_of_part(Span *text, int part) {
    for (const char *const *sign = SIGNS[part]; *sign; sign++)
        if (take(text, *sign))
            return true;
    return false;
}

static char hemisphere_of(char letter) {
    char upper = (char)(letter & ~0x20);
    return upper && strchr("NSEW", upper) ? upper : 0;
}

static char take_hemisphere(Span *text) {
    // In 45d30m15s the last letter stands for seconds.
    if (text->end[-1] == 's' && is_digit(text->end[-2]) &&
        memchr(text->start, 'm', span_size(*text)))
        text->end--;
    if (hemisphere_of(*text->start))
        return hemisphere_of(*text->start++);
    return hemisphere_of(text->end[-1]) ? hemisphere_of(*--text->end) : 0;
}

// The scan may not run on into the next field, where a comma could be taken for a mark.
static bool take_unsigned(Span *text, Decimal *decimal) {
    if (text->start == text->end || *text->start == '-' || *text->start == '+')
        return false;
    char mark = memchr(text->start, ',', span_size(*text)) ? ',' : '.';
    const char *end = decimal_scan(text->start, mark, decimal);
    text->start = end;
    return end && end <= text->end;
}

static bool parse_parts(Span text, Number *number) {
    static const double SECONDS[] = {3600, 60, 1};
    double seconds = 0;
    const char *excess = NULL;
    for (int part = 0; part < 3; part++) {
        Decimal decimal;
        if (number->mark || !take_unsigned(&text, &decimal))
            return false;
        if (part > 0 && decimal.value > 60 && !excess) // Careless rounding gives exactly 60.
            excess = part == 1 ? "minutes" : "seconds";
        seconds += decimal.value * SECONDS[part];
        number->value = part == 0 ? decimal.value : seconds / 3600;
        number->mark = decimal.mark;
        bool spaced = take_spaces(&text);
        bool named = take_sign_of_part(&text, part);
        number->sexagesimal |= named || part > 0;
        take_spaces(&text);
        if (text.start == text.end) {
            number->excess = excess;
            return !excess;
        }
        // Bare spaces join the parts only with a hemisphere; else they are several numbers.
        if (!named && !take(&text, ":") && !(spaced && number->hemisphere))
            return false;
    }
    return false;
}

static bool take_three_digits(Span *text, char **to) {
    if (span_size(*text) < 3 || !is_digit(text->start[0]) || !is_digit(text->start[1]) ||
        !is_digit(text->start[2]))
        return false;
    *to = mempcpy(*to, text->start, 3);
    text->start += 3;
    return true;
}

// Thousands, where nothing else can be meant: 512,345.678, 6.123.456 or 2'600'000, but not 1,234.
static bool parse_grouped(Span text, Number *number) {
    static const char *const SEPARATORS[] = {",", ".", "'", "’", "\u00A0", "\u202F"};
    enum { LONGEST = 48 };
    if (span_size(text) < 5 || span_size(text) > LONGEST || *text.start == '0')
        return false;
    char bare[LONGEST + TEXT_PADDING] = "";
    char *to = bare;
    while (to < bare + 3 && is_digit(*text.start))
        *to++ = *text.start++;
    size_t kind = 0;
    while (to > bare && kind < COUNT_OF(SEPARATORS) && !take(&text, SEPARATORS[kind]))
        kind++;
    if (to == bare || kind == COUNT_OF(SEPARATORS))
        return false;
    do {
        if (!take_three_digits(&text, &to))
            return false;
    } while (take(&text, SEPARATORS[kind]));
    if (text.start < text.end && *text.start != '.' && *text.start != ',')
        return false;
    to = mempcpy(to, text.start, span_size(text));
    Decimal decimal;
    const char *end = decimal_scan(bare, ',', &decimal);
    if (!end || end != to)
        return false;
    *number = (Number){.value = decimal.value, .mark = decimal.mark};
    return true;
}

bool number_parse(Span text, Number *number) {
    *number = (Number){};
    if (span_size(text) > 1)
        number->hemisphere = take_hemisphere(&text);
    take_spaces(&text);
    bool negative = take(&text, "-") || take(&text, "−");
    bool has_sign = negative || take(&text, "+");
    if (has_sign && number->hemisphere)
        return false;
    if (!parse_parts(text, number) && (number->hemisphere || !parse_grouped(text, number)))
        return false;
    if (negative || number->hemisphere == 'S' || number->hemisphere == 'W')
        number->value = -number->value;
    return true;
}

bool number_may_be_grouped(Span text) {
    (void)(take(&text, "-") || take(&text, "+"));
    size_t size = span_size(text);
    if (size < 5 || size > 7 || *text.start == '0')
        return false;
    for (size_t i = 0; i < size; i++)
        if (is_digit(text.start[i]) == (i == size - 4))
            return false;
    return true;
}
