// Picks the coordinate columns: by --columns, by their names, or by where the numbers are.
#pragma once
#include "io/text/layout.h"

// A row is a Scanner at its first field.
int row_field_count(Scanner row);
// Up to the last that is not empty.
int row_filled_count(Scanner row);
// Whatever its case.
bool row_has_name(Scanner row, Span name);
// Empty where the row has no such field.
Span row_content(Scanner row, int field);
// Whether a field of a table without a header is to be taken as a coordinate.
bool looks_numeric(Span content);

// How many of the row's fields name a coordinate, or are named by --columns.
int columns_named(Scanner row, const PointRequest *request);

// These fill in the layout's columns. `first` is the first row of numbers.
bool columns_from_header(Scanner header, const PointRequest *request, Layout *layout, Error *error);
bool columns_from_numbers(Scanner first, const PointRequest *request, Layout *layout, Error *error);

// Adds to the error's message that the opposite conversion may be meant, and is false.
bool fail_suggesting_reverse(const PointRequest *request, Error *error);

// Whether a --columns value is well formed.
bool columns_check_option(const char *list, Error *error);
// The highest column number in a well-formed one, or 0.
long columns_highest_number(const char *list);
// Whether a well-formed one names a column of epochs. Accepts NULL.
bool columns_name_epochs(const char *list);
