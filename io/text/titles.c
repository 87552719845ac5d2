#include "io/text/titles.h"

#include "io/text/columns.h"
#include "io/text/names.h"

// Whether a comment names the columns, but not as they are taken by default.
static bool comment_differs(const Search *search, const char *line, const Layout *layout) {
    Scanner names = search_as_header(search, line + strspn(line, "#% \t"));
    if (!names.at || row_field_count(names) != layout->field_count)
        return false;
    Layout named = {.has_header = true, .height_unit = layout->height_unit};
    Error refusal;
    bool same = columns_from_header(names, search->head->request, &named, &refusal);
    for (int i = 0; same && i < layout->column_count; i++) {
        const Column *ours = &layout->columns[i];
        const Column *theirs = &named.columns[i];
        // x and y in a comment are stale as often as not: they survive a conversion.
        same = span_size(row_content(names, ours->field)) == 1 ||
               (theirs->field == ours->field && theirs->axis == ours->axis && theirs->unit == 1);
    }
    const Axis *third = &search->head->request->from->axes[2];
    return !same || layout_unit(&named, third) != layout_unit(layout, third);
}

bool titles_agree_on_order(const Search *search, const Layout *layout, Error *error) {
    const char *line = search_line_above(search, search->first.at);
    if (!line)
        return true;
    Span text = {line, next_line(line, search->head->text.end)};
    if (!names_other_order(text, search->head->request->from) &&
        !comment_differs(search, line, layout))
        return true;
    (void)fail(error,
               "\"%.*s\" suggests other columns or units than the default; make it a plain "
               "header row, or give --columns",
               SHOWN(text));
    return search_fail_at(search, line, error);
}

static bool contradicts_units(Span text, const PointRequest *request, const Layout *layout) {
    for (int i = 0; i < layout->column_count; i++) {
        const Axis *axis = &request->from->axes[layout->columns[i].axis];
        bool settled =
            layout->columns[i].unit_named || (axis->is_height && request->height_unit != 0);
        if (!settled && states_other_unit(text, axis, axis->unit))
            return true;
    }
    return false;
}

// As in ",deg,deg,ft" below the header. It is a bad row, but must not be dropped if it matters.
static bool row_states_other_unit(Scanner row, const PointRequest *request, const Layout *layout) {
    for (int i = 0; i < layout->column_count; i++) {
        const Column *column = &layout->columns[i];
        const Axis *axis = &request->from->axes[column->axis];
        ColumnName name = column_name_read(row_content(row, column->field), request->from);
        double taken = column->unit * layout_unit(layout, axis);
        if (name.unit != 0 && column_name_unit(&name, taken) != taken &&
            !(axis->is_height && request->height_unit != 0))
            return true;
    }
    return false;
}

bool titles_agree_on_units(const Search *search, Layout *layout, Error *error) {
    const PointRequest *request = search->head->request;
    const char *limit = search->head->text.end;
    const char *end = search->first.at ? search_line_start(search, search->first.at) : limit;
    for (const char *line = search->start; line < end; line = next_line(line, limit)) {
        Span text = {line, next_line(line, limit)};
        bool is_header = layout->has_header && line == search->head->text.start + layout->header;
        bool is_row = line >= search->head->text.start + layout->body && line_has_fields(line);
        if (is_header ||
            !(contradicts_units(text, request, layout) ||
              (is_row && row_states_other_unit(search_row_at(search, line, layout->separator),
                                               request, layout))))
            continue;
        layout->overruled_line = 1 + count_lines((Span){search->start, line});
        if (layout->chosen)
            return true;
        (void)fail(error,
                   "\"%.*s\" suggests another unit than the default; put the unit in the column's "
                   "name, as in h_ft, or give --height-unit, or --columns to keep the default",
                   SHOWN(text));
        return search_fail_at(search, line, error);
    }
    return true;
}
