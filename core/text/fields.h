// Splits text into rows and fields, with the quoting of RFC 4180.
#pragma once
#include "core/text/words.h"

enum { BLANKS = ' ' }; // As a separator: any run of spaces and tabs.

typedef struct {
    const char *start, *end;
} Span;

typedef enum { QUOTES_FINE, QUOTE_UNCLOSED, QUOTE_STRAY } Quotes;

// The text is padded, and has a line feed at `limit`, just past its end.
typedef struct {
    const char *at; // The next field, or once the row is over, the next row.
    const char *limit;
    char separator;
    bool row_over;
    bool within_line; // A quote is unclosed unless its own line closes it.
    Quotes quotes;
} Scanner;

PORTABLE size_t span_size(Span span) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): both ends are null, or neither is.
    return (size_t)(span.end - span.start);
}

// A carriage return counts as a blank, which takes care of CRLF.
PORTABLE bool is_padding(char character, char separator) {
    return character == ' ' || character == '\r' || (character == '\t' && separator != '\t');
}

PORTABLE const char *skip_padding(const char *text, char separator) {
    while ((unsigned char)*text <= ' ' && is_padding(*text, separator))
        text++;
    return text;
}

static inline const char *next_line(const char *text, const char *limit) {
    return (const char *)memchr(text, '\n', (size_t)(limit - text) + 1) + 1;
}

// Not a comment, and not blank.
PORTABLE bool line_has_fields(const char *line) {
    char first = *skip_padding(line, BLANKS);
    return first != '\n' && first != '#' && first != '%';
}

PORTABLE Scanner scanner_at(const char *row, const char *limit, char separator) {
    Scanner scanner = {skip_padding(row, separator), limit, separator, false, false, QUOTES_FINE};
    return scanner;
}

// If the field can end at `end`, moves on to the next.
PORTABLE bool scanner_end_field(Scanner *scanner, const char *end) {
    char separator = scanner->separator;
    const char *next = skip_padding(end, separator);
    if (*next == separator) {
        scanner->at = skip_padding(next + 1, separator);
    } else if (*next == '\n') {
        scanner->at = next + 1;
        scanner->row_over = true;
    } else if (separator == BLANKS && next > end) {
        scanner->at = next;
    } else {
        return false;
    }
    return true;
}

PORTABLE const char *find_field_end(const char *text, char separator) {
    for (;; text += 8) {
        uint64_t word = word_at(text);
        uint64_t marks = word_mark_equal(word, separator) | word_mark_equal(word, '\n');
        if (separator == BLANKS)
            marks |= word_mark_equal(word, '\t');
        if (marks)
            return text + word_first_mark(marks);
    }
}

// Just past the quote that closes a field or, if none does, at the line feed that ends the search.
PORTABLE const char *scanner_skip_quoted(Scanner *scanner) {
    const char *end = scanner->at;
    bool has_break = false;
    do {
        for (end = find_field_end(end + 1, '"'); *end == '\n'; end = find_field_end(end + 1, '"')) {
            if (end >= scanner->limit || scanner->within_line) {
                scanner->quotes = QUOTE_UNCLOSED;
                return end;
            }
            has_break = true;
        }
    } while (*++end == '"');
    // Text may follow the quote, as in `"Big" hill`, unless rows would be swallowed.
    Scanner trial = *scanner;
    if (has_break && !scanner_end_field(&trial, end))
        scanner->quotes = QUOTE_STRAY;
    return end;
}

// The next field of a row that is not over, with its quotes and without its padding.
PORTABLE Span scanner_next(Scanner *scanner) {
    const char *start = scanner->at;
    const char *end =
        find_field_end(*start == '"' ? scanner_skip_quoted(scanner) : start, scanner->separator);
    scanner_end_field(scanner, end);
    while (end > start && is_padding(end[-1], scanner->separator))
        end--;
    Span field = {start, end};
    return field;
}

static inline void scanner_skip_row(Scanner *scanner) {
    while (!scanner->row_over)
        scanner_next(scanner);
}

// What a field holds within its quotes, if it has any. Doubled quotes stay doubled.
static inline Span field_content(Span field) {
    if (span_size(field) < 2 || *field.start != '"' || field.end[-1] != '"')
        return field;
    Span content = {skip_padding(field.start + 1, BLANKS), field.end - 1};
    while (content.end > content.start && is_padding(content.end[-1], BLANKS))
        content.end--;
    return content;
}

// An empty last field is found after the CR of a CRLF, but belongs before it, and after `earliest`.
PORTABLE Span field_before_return(Span field, const char *earliest) {
    while (field.start == field.end && field.start > earliest && field.start[-1] == '\r')
        field.end = --field.start;
    return field;
}

// For "%.*s" in a message: the start of a span's first line.
static inline int span_shown(Span span) {
    int length = 0;
    while (length < 60 && span.start + length < span.end && span.start[length] != '\n' &&
           span.start[length] != '\r')
        length++;
    return length;
}
#define SHOWN(span) span_shown(span), (span).start
