#include "io/text/layout.h"

#include "io/text/columns.h"
#include "io/text/doubts.h"
#include "io/text/labels.h"
#include "io/text/model.h"
#include "io/text/number.h"
#include "io/text/titles.h"

#include <inttypes.h>

uint64_t count_lines(Span text) {
    enum { RUN = 240 }; // Counting in bytes lets the compiler use full vectors.
    uint64_t count = 0;
    for (; span_size(text) >= RUN; text.start += RUN) {
        uint8_t in_run = 0;
        for (int i = 0; i < RUN; i++)
            in_run += text.start[i] == '\n';
        count += in_run;
    }
    for (; text.start < text.end; text.start++)
        count += *text.start == '\n';
    return count;
}

bool fail_at_line(const char *name, uint64_t line, Error *error) {
    return fail_as(error, error->status, "%s:%" PRIu64 ": %s", name, line, error->message);
}

bool fail_only_comments(const char *name, uint64_t line, Error *error) {
    (void)fail(error, "every row of coordinates starts with # or %%, and so is a comment; remove "
                      "that sign, or quote the field");
    return fail_at_line(name, line, error);
}

// The first mark that cannot be separating thousands; failing that, the first.
static char find_mark(const Search *search, const Layout *layout) {
    char doubtful = 0;
    for (Scanner row = search->first; row.at; row = search_next_sample(search, row)) {
        for (int i = 0; i < layout->column_count; i++) {
            const Column *column = &layout->columns[i];
            Span text = row_content(row, column->field);
            Number number;
            if (!number_parse(text, &number) || !number.mark)
                continue;
            if (!number_may_be_grouped(text) ||
                axis_is_angle(&search->head->request->from->axes[column->axis]))
                return number.mark;
            if (!doubtful)
                doubtful = layout->separator == ',' ? '.' : number.mark;
        }
    }
    return doubtful;
}

static int find_width(const Search *search, const Layout *layout) {
    int width = layout_last_field(layout) + 1;
    if (layout->has_header)
        return GREATER(width, row_filled_count(search->header));
    for (Scanner sample = search->first; sample.at; sample = search_next_sample(search, sample)) {
        int count = 0;
        for (Scanner row = sample;
             !row.row_over && !layout_starts_remark(layout, count, scanner_next(&row));)
            count++;
        width = GREATER(width, count);
    }
    return width;
}

static bool lacks_coordinates(const Layout *layout, Scanner row) {
    for (int i = 0; i < layout->column_count; i++)
        if (span_size(row_content(row, layout->columns[i].field)) > 0)
            return false;
    return row_field_count(row) == layout->field_count;
}

// As "P1,45.51" above "P2,45.52,12.5,30".
static bool is_cut_short(const Layout *layout, Scanner row) {
    Number number;
    return number_parse(row_content(row, layout->columns[0].field), &number) && number.mark &&
           fabs(number.value - layout->first_point[0]) < 0.01 * fabs(layout->first_point[0]) &&
           row_field_count(row) == layout->columns[0].field + 1;
}

// Named rows above the first point that are empty, as "P1,,,", or cut short, are no titles.
static void claim_named_rows(const Search *search, Layout *layout) {
    const char *text = search->head->text.start;
    for (const char *line = search_line_above(search, text + layout->body); line;
         line = search_line_above(search, line)) {
        Scanner row = search_row_at(search, line, layout->separator);
        if (!line_has_fields(line))
            continue;
        if (!lacks_coordinates(layout, row) && !is_cut_short(layout, row))
            return;
        layout->body = (size_t)(line - text);
    }
}

static void note_first_point(const Search *search, Layout *layout) {
    Number a, b;
    if (!number_parse(row_content(search->first, layout->columns[0].field), &a) ||
        !number_parse(row_content(search->first, layout->columns[1].field), &b))
        return;
    layout->first_point[0] = a.value;
    layout->first_point[1] = b.value;
    layout->first_point_line = 1 + count_lines((Span){search->start, search->first.at});
    layout->may_shift = a.mark && shift_is_possible(layout);
}

// Tabs that only align the columns count as blanks.
static bool tabs_only_align(const Search *search, Scanner model) {
    if (!search->first.at || search->first.separator != BLANKS || model.separator != '\t')
        return false;
    Scanner tabbed = search_row_at(search, search_line_start(search, search->first.at), '\t');
    return row_field_count(tabbed) != row_field_count(model) || !row_has_numbers(tabbed, 2);
}

static bool lay_out(Search *search, Layout *layout, Error *error) {
    const PointRequest *request = search->head->request;
    const char *text = search->head->text.start;
    const char *body = search->header.at ? NULL : search_claim_rows_above(search);
    layout->has_header = search->header.at;
    Scanner model = layout->has_header ? search->header : model_row(search);
    if (tabs_only_align(search, model))
        model.separator = BLANKS;
    layout->separator = model.separator;
    layout->header = (size_t)(search_line_start(search, model.at) - text);
    layout->body = (size_t)((layout->has_header ? after_row(model) : body) - text);
    if (!(layout->has_header ? columns_from_header : columns_from_numbers)(model, request, layout,
                                                                           error))
        return search_fail_at(search, model.at, error);
    search->header.separator = model.separator;
    layout->width = find_width(search, layout);
    if (!search->first.at)
        return titles_agree_on_units(search, layout, error);
    search->first =
        search_row_at(search, search_line_start(search, search->first.at), model.separator);
    layout->mark = find_mark(search, layout);
    if (!(layout->has_header || layout->chosen || titles_agree_on_order(search, layout, error)) ||
        !titles_agree_on_units(search, layout, error))
        return false;
    if (!layout->has_header)
        search->first = model;
    note_first_point(search, layout);
    if (!layout->has_header)
        claim_named_rows(search, layout);
    return true;
}

// Without a point or a header, only comments and blank lines may pass.
static bool lay_out_nothing(const Search *search, Layout *layout, Error *error) {
    Span text = search->head->text;
    layout->body = span_size(text);
    for (const char *line = search->start; line < text.end; line = next_line(line, text.end)) {
        if (line_has_fields(line)) {
            (void)fail(error, "found no coordinates in \"%.*s\" or below; check %s --delimiter",
                       SHOWN(((Span){line, text.end})),
                       search->head->request->delimiter ? "the" : "the separator, or give it with");
            return search_fail_at(search, line, error);
        }
        if (comment_may_be_point((Span){line, next_line(line, text.end) - 1}))
            return fail_only_comments(search->head->name,
                                      1 + count_lines((Span){search->start, line}), error);
    }
    return true;
}

static bool ends_in_quotes(Scanner row) {
    scanner_skip_row(&row);
    return row.quotes == QUOTE_UNCLOSED;
}

LayoutResult layout_find(const Head *head, Layout *layout, Error *error) {
    *layout = (Layout){.separator = BLANKS,
                       .epoch_field = -1,
                       .offered_epoch_field = -1,
                       .height_unit = head->request->height_unit};
    Search search = {head, .start = head->text.start};
    if (span_size(head->text) >= 3 && memcmp(search.start, "\xEF\xBB\xBF", 3) == 0)
        search.start += 3;
    search_find_rows(&search);
    if (!search.first.at && !search.header.at) {
        if (!head->at_end)
            return LAYOUT_NEEDS_MORE;
        return lay_out_nothing(&search, layout, error) ? LAYOUT_FOUND : LAYOUT_REFUSED;
    }
    bool ample = search.first.at && head->text.end - search.first.at >= LAYOUT_MOST_BYTES;
    search.sample_end = ample ? search.first.at + LAYOUT_MOST_BYTES : head->text.end;
    bool settled = ample || head->at_end;
    // What looked like a point or a header may turn out to be a title.
    if (!lay_out(&search, layout, error))
        return settled || (search.header.at && search.first.at) ? LAYOUT_REFUSED
                                                                : LAYOUT_NEEDS_MORE;
    if (!search.first.at && !settled && ends_in_quotes(search.header))
        return LAYOUT_NEEDS_MORE;
    if (layout->has_header || layout->chosen)
        return LAYOUT_FOUND;
    return labels_rule_out(&search, layout, settled, error);
}
