#include "io/text/search.h"

#include "io/text/columns.h"

enum { LONGEST_HEADER = 1 << 18 }; // Reading names is too slow for the longest rows.

// Where two split a row equally well, the earlier wins.
static const char NUMBER_SEPARATORS[] = "\t;| ,";
// Blanks come last here, since they also stand inside names: "lat (deg)".
static const char NAME_SEPARATORS[] = "\t;|, ";

bool search_fail_at(const Search *search, const char *place, Error *error) {
    return fail_at_line(search->head->name, 1 + count_lines((Span){search->start, place}), error);
}

Scanner search_row_at(const Search *search, const char *line, char separator) {
    return scanner_at(line, search->head->text.end, separator);
}

const char *search_line_start(const Search *search, const char *place) {
    const char *feed = memrchr(search->start, '\n', (size_t)(place - search->start));
    return feed ? feed + 1 : search->start;
}

const char *after_row(Scanner row) {
    scanner_skip_row(&row);
    return LESSER(row.at, row.limit);
}

Scanner search_next_sample(const Search *search, Scanner row) {
    const char *line = after_row(row);
    while (line < search->sample_end && !line_has_fields(line))
        line = next_line(line, row.limit);
    return line < search->sample_end ? search_row_at(search, line, row.separator) : (Scanner){};
}

typedef struct {
    int count;
    const char *first_start, *second_end;
} Numbers;

static Numbers count_numbers(Scanner row, int most) {
    Numbers numbers = {};
    while (numbers.count < most && !row.row_over) {
        Span field = scanner_next(&row);
        if (!looks_numeric(field_content(field)))
            continue;
        if (++numbers.count == 1)
            numbers.first_start = field.start;
        else if (numbers.count == 2)
            numbers.second_end = field.end;
    }
    return numbers;
}

bool row_has_numbers(Scanner row, int count) {
    return count_numbers(row, count).count == count;
}

// From 0, until it gives 0.
static char separator_to_try(const Search *search, const char *usual, int index) {
    const PointRequest *request = search->head->request;
    if (!request || !request->delimiter)
        return usual[index];
    return index == 0 ? request->delimiter : 0;
}

// The split that gives the most coordinates, and then the earliest, since remarks may follow.
static Scanner as_numbers(const Search *search, const char *line) {
    Scanner best = {};
    Numbers most = {.count = 1};
    for (int i = 0; separator_to_try(search, NUMBER_SEPARATORS, i); i++) {
        Scanner row = search_row_at(search, line, separator_to_try(search, NUMBER_SEPARATORS, i));
        Numbers numbers = count_numbers(row, 3);
        if (numbers.count > most.count ||
            (best.at && numbers.count == most.count && numbers.second_end < most.first_start)) {
            best = row;
            most = numbers;
        }
        if (best.separator == row.separator && row_field_count(row) == numbers.count)
            break; // Nothing is left over, so any commas stand within the numbers.
    }
    return best;
}

Scanner search_as_header(const Search *search, const char *line) {
    Scanner best = {};
    if (next_line(line, search->head->text.end) - line > LONGEST_HEADER)
        return best;
    int most = 1;
    for (int i = 0; separator_to_try(search, NAME_SEPARATORS, i); i++) {
        Scanner row = search_row_at(search, line, separator_to_try(search, NAME_SEPARATORS, i));
        int named = columns_named(row, search->head->request);
        if (named > most && !(best.at && row.separator == BLANKS)) {
            best = row;
            most = named;
        }
    }
    return best;
}

// How many numbers stand side by side, up to 3.
static int longest_run(Scanner row) {
    int longest = 0;
    for (int run = 0; longest < 3 && !row.row_over; longest = GREATER(longest, run))
        run = looks_numeric(field_content(scanner_next(&row))) ? run + 1 : 0;
    return longest;
}

// A title such as "Survey of 12 May 2024" has numbers too, but not where points have them.
static bool may_be_title(Scanner row) {
    return !looks_numeric(row_content(row, 0)) && longest_run(row) < 3;
}

bool comment_may_be_point(Span line) {
    Head alone = {.text = line};
    Scanner row = as_numbers(&(Search){.head = &alone}, line.start + strspn(line.start, "#% \t"));
    return row.at && longest_run(row) > 1 && !may_be_title(row);
}

static bool same_shape(Scanner a, Scanner b) {
    return a.separator == b.separator && row_field_count(a) == row_field_count(b);
}

void search_find_rows(Search *search) {
    const char *end = search->head->text.end;
    for (const char *line = search->start; line < end; line = next_line(line, end)) {
        if (!line_has_fields(line))
            continue;
        Scanner numbers = as_numbers(search, line);
        Scanner header = search_as_header(search, line);
        if (header.at && (!numbers.at || !row_has_numbers(header, 2))) {
            if (search->first.at && longest_run(search->first) > 1 &&
                same_shape(search->first, header))
                return; // Points above a header must not pass as titles.
            search->header = header;
            search->first = (Scanner){};
            line = after_row(header) - 1;
        } else if (numbers.at) {
            if (!search->first.at || (longest_run(search->first) < 2 && longest_run(numbers) >= 2))
                search->first = numbers;
            if (search->header.at || !may_be_title(numbers) ||
                line - search->first.at > LAYOUT_MOST_BYTES)
                return;
        }
    }
}

const char *search_line_above(const Search *search, const char *place) {
    const char *line = search_line_start(search, place);
    while (line > search->start) {
        line = search_line_start(search, line - 1);
        if (*skip_padding(line, BLANKS) != '\n')
            return line;
    }
    return NULL;
}

// As in P1,n/a,n/a. No header has one name twice in a row.
static bool repeats_a_field(Scanner row) {
    for (Span last = {row.at, row.at}; !row.row_over;) {
        Span field = scanner_next(&row);
        if (span_size(field) > 0 && span_size(field) == span_size(last) &&
            memcmp(field.start, last.start, span_size(field)) == 0)
            return true;
        last = field;
    }
    return false;
}

const char *search_claim_rows_above(Search *search) {
    const char *body = search_line_start(search, search->first.at);
    int field_count = row_field_count(search->first);
    for (const char *line = search_line_above(search, body); line;
         line = search_line_above(search, line)) {
        Scanner row = search_row_at(search, line, search->first.separator);
        if (!line_has_fields(line))
            continue;
        bool starts_as_point = looks_numeric(row_content(row, 0)) &&
                               (row.separator != BLANKS || row_field_count(row) == 1);
        int surplus = row_field_count(row) - field_count; // Words of a title are no columns.
        if (!starts_as_point && (surplus < 0 || (surplus > 0 && row.separator == BLANKS)))
            break;
        if (row_has_numbers(row, 1) ||
            (search->head->request->on_error != ON_ERROR_FAIL && repeats_a_field(row))) {
            body = line;
        } else if (span_size(row_content(row, 1)) > 0) {
            search->header = row;
            break;
        }
    }
    return body;
}
