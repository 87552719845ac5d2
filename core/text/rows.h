// The usual rows of a table, scanned and printed a line at a time on either device.
#pragma once
#include "core/text/decimal.h"
#include "core/text/fields.h"
#include "core/text/print.h"

// Places are offsets in the text.
typedef struct {
    uint32_t place;
    uint32_t start[3], end[3]; // Of a valid point's coordinates, from left to right.
    char mark;                 // The decimal mark for its results.
    bool is_usual;             // As the scan found it. Else only its place is set.
    bool is_short;             // It ends before its height.
} Row;

// A usual row is one line with plain numbers within range, in as many fields as the first row has.
typedef struct {
    char separator;
    char mark;       // The table's decimal mark, or 0 if it has shown none.
    char other_mark; // The one that a bare number may have besides a point.
    int field_count, column_count;
    int fields[3];    // Of the coordinate columns, from left to right.
    double units[3];  // What their numbers are multiplied by.
    double limits[3]; // The largest magnitude of that product.
    bool needs_mark;  // In its first coordinate.
    bool needs_name;  // At its start, where a number may be a coordinate.
} RowShape;

typedef struct {
    RowShape shape;
    const char *text;  // Ended and padded as a Scanner needs.
    size_t first, end; // The lines between these places are scanned.
    size_t line_count; // Of those.
    // One of each for every line.
    Row *rows;
    double *values[3]; // For each column.
    uint32_t *unusual_count;
} ScanTask;

// As decimal_scan, but the number may stand in quotes.
PORTABLE const char *scan_number(const char *text, char other_mark, Decimal *number) {
    if (*text != '"')
        return decimal_scan(text, other_mark, number);
    const char *end = decimal_scan(text + 1, other_mark, number);
    return end && *end == '"' ? end + 1 : NULL;
}

// `line` has fields, and `separator` is the shape's. Returns the next line, or NULL.
PORTABLE const char *scan_usual(const ScanTask *task, const char *line, char separator, Row *row,
                                size_t index) {
    const RowShape *shape = &task->shape;
    Scanner scanner = scanner_at(line, task->text + task->end, separator);
    scanner.within_line = true;
    if (shape->needs_name && (is_digit(*scanner.at) || *scanner.at == '-'))
        return NULL;
    int field = 0;
    FOR_UNROLLED (int i = 0; i < 3; i++) {
        if (i >= shape->column_count)
            break;
        for (; field < shape->fields[i] && !scanner.row_over; field++)
            scanner_next(&scanner);
        Decimal number;
        const char *start = scanner.at;
        const char *end = scanner.row_over ? NULL : scan_number(start, shape->other_mark, &number);
        if (!end || !scanner_end_field(&scanner, end))
            return NULL;
        if (i == 0 && !number.mark && shape->needs_mark)
            return NULL;
        if (number.mark && number.mark != row->mark) {
            if (row->mark)
                return NULL;
            row->mark = number.mark;
        }
        double value = number.value * shape->units[i];
        if (fabs(value) > shape->limits[i])
            return NULL;
        task->values[i][index] = value;
        row->start[i] = (uint32_t)(start - task->text);
        row->end[i] = (uint32_t)(end - task->text);
        field++;
    }
    for (; !scanner.row_over; field++)
        scanner_next(&scanner);
    return field == shape->field_count && scanner.quotes == QUOTES_FINE ? scanner.at : NULL;
}

// Fills in the row and values of that index. Returns the next line, or NULL if this is unusual.
PORTABLE const char *scan_line(const ScanTask *task, const char *line, char separator,
                               size_t index) {
    Row *row = &task->rows[index];
    row->place = (uint32_t)(line - task->text);
    row->mark = task->shape.mark;
    row->is_short = false;
    const char *next = line_has_fields(line) ? scan_usual(task, line, separator, row, index) : NULL;
    row->is_usual = next;
    return next;
}

// Valid points whose results take the places of their coordinates.
typedef struct {
    char separator;
    int column_count, result_count; // A third result that had no column follows the second.
    int decimals[3];                // Or PRINT_FULL.
    const char *text;               // Padded.
    size_t first; // Where the text that goes before the first row's results starts.
    const Row *rows;
    const double *values[3];
    size_t count;
    char *output; // With room for that text, print_most_per_row for each row, and TEXT_PADDING.
    size_t *output_size;
} PrintTask;

PORTABLE size_t print_most_per_row(const int decimals[3]) {
    enum { QUOTES_AND_SEPARATOR = 3 };
    size_t most = 0;
    for (int i = 0; i < 3; i++)
        most += (size_t)print_longest(decimals[i]) + QUOTES_AND_SEPARATOR;
    return most;
}

// Where the text that is left after so many rows starts.
PORTABLE size_t print_place_after(const PrintTask *task, size_t count) {
    return count == 0 ? task->first : task->rows[count - 1].end[task->column_count - 1];
}

// May touch SHORT_COPY bytes on either side.
enum { SHORT_COPY = 32 };
PORTABLE char *copy_span(char *to, const char *from, size_t size) {
#ifndef __CUDA_ARCH__ // Most gaps are short, and a copy of a fixed size needs no call.
    memcpy(to, from, SHORT_COPY);
    if (size > SHORT_COPY)
#endif
        memcpy(to, from, size);
    return to + size;
}

// NULL where print_number is.
PORTABLE char *print_field(char *to, double value, int decimals, char mark, char separator) {
    if (mark == separator)
        *to++ = '"';
    to = print_number(to, value, decimals, mark);
    if (mark == separator && !(PRINT_MAY_DECLINE && !to))
        *to++ = '"';
    return to;
}

// The text from `from` up to the end of the row's last result. NULL where print_number is.
PORTABLE char *print_row(const PrintTask *task, size_t index, size_t from, char *to) {
    const Row *row = &task->rows[index];
    char mark = row->mark ? row->mark : '.';
    FOR_UNROLLED (int i = 0; i < 3; i++) {
        if (i < 2 || task->column_count == 3) {
            to = copy_span(to, task->text + from, row->start[i] - from);
            from = row->end[i];
        } else if (task->result_count == 3) {
            *to++ = task->separator;
        } else {
            break;
        }
        to = print_field(to, task->values[i][index], task->decimals[i], mark, task->separator);
        if (PRINT_MAY_DECLINE && !to)
            break;
    }
    return to;
}
