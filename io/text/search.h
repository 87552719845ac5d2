// Finds the header and the first point among a table's titles and comments.
#pragma once
#include "io/text/layout.h"

// The rows that matter, each a Scanner whose `at` is NULL if there is none.
typedef struct {
    const Head *head;
    const char *start; // After any byte-order mark.
    Scanner header, first;
    const char *sample_end;
} Search;

// Finds the first row of numbers, and the last row above it that names coordinates.
void search_find_rows(Search *search);
// A row above the first point with its columns is no title: with numbers it is a damaged point,
// and without any it is a header of unknown names. Returns where the points start.
const char *search_claim_rows_above(Search *search);

Scanner search_row_at(const Search *search, const char *line, char separator);
// The line split so that it names the most coordinates, if it names two.
Scanner search_as_header(const Search *search, const char *line);
// The next row with fields, or one whose `at` is NULL.
Scanner search_next_sample(const Search *search, Scanner row);
const char *search_line_start(const Search *search, const char *place);
// The nearest that is not blank, or NULL.
const char *search_line_above(const Search *search, const char *place);
// Puts FILE:LINE of the place before the error's message, and is false.
bool search_fail_at(const Search *search, const char *place, Error *error);

const char *after_row(Scanner row);
bool row_has_numbers(Scanner row, int count);
// Whether a comment would be a point without its # or %, in a table of unknown layout.
bool comment_may_be_point(Span line);
