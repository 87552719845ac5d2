#include "io/text/model.h"

#include "io/text/columns.h"
#include "io/text/number.h"

#include <math.h>

// A row's first run of numbers.
typedef struct {
    int field, length;
    bool starts_whole; // As a point number does.
    bool ends_blank;   // Nothing, or an empty field, follows it.
} Run;

static Run first_run(Scanner row) {
    Run run = {.ends_blank = true};
    while (run.length < 3 && !row.row_over) {
        Span text = field_content(scanner_next(&row));
        if (looks_numeric(text)) {
            Number number;
            if (run.length++ == 0)
                run.starts_whole = number_parse(text, &number) && !number.mark;
        } else if (run.length == 0) {
            run.field++;
        } else {
            run.ends_blank = span_size(text) == 0;
            break;
        }
    }
    return run;
}

// Whether damage to a row like `whole` could leave `part`.
static bool is_part_of(Run part, Run whole) {
    return part.length < whole.length &&
           (part.field == whole.field || (part.field > whole.field && !whole.starts_whole)) &&
           part.field + part.length <= whole.field + whole.length;
}

static Scanner first_with_fields(const Search *search, long count) {
    for (Scanner row = search->first; row.at; row = search_next_sample(search, row))
        if (row_field_count(row) >= count)
            return row;
    return search->first;
}

Scanner model_row(const Search *search) {
    const PointRequest *request = search->head->request;
    bool skips_bad = request->on_error != ON_ERROR_FAIL;
    if (request->columns && (skips_bad || !isnan(request->height)))
        return first_with_fields(search, columns_highest_number(request->columns));
    Run first = first_run(search->first);
    bool lacks_height = !isnan(request->height) && first.length == 2 && first.ends_blank;
    if (first.length == 3 || !(skips_bad || lacks_height))
        return search->first;
    Scanner model = search->first;
    Run longest = first;
    int alike = 0, longer = 0;
    for (Scanner row = search->first; row.at; row = search_next_sample(search, row)) {
        Run run = first_run(row);
        alike += run.field == first.field && run.length == first.length;
        if (!is_part_of(first, run) || (!skips_bad && run.field != first.field))
            continue;
        longer++;
        if (run.length > longest.length) {
            longest = run;
            model = row;
        }
    }
    // A few numbers among the codes of a 2D table do not make all its other rows bad.
    return longer >= alike || lacks_height ? model : search->first;
}
