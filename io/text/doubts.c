#include "io/text/doubts.h"

#include "io/text/columns.h"
#include "io/text/number.h"

static bool has_coordinates(const Layout *layout, Scanner row) {
    for (int i = 0; i < layout->column_count; i++)
        if (!looks_numeric(row_content(row, layout->columns[i].field)))
            return false;
    // Prose has any number of words.
    return layout->separator != BLANKS || row_field_count(row) <= layout->field_count;
}

bool comment_looks_like_row(const Layout *layout, Span line) {
    const char *unmarked = line.start + strspn(line.start, "#% ");
    return layout->column_count > 0 &&
           (has_coordinates(layout, scanner_at(line.start, line.end, layout->separator)) ||
            has_coordinates(layout, scanner_at(unmarked, line.end, layout->separator)));
}

bool shift_is_possible(const Layout *layout) {
    return layout->separator == BLANKS && layout->columns[0].field > 0 &&
           layout_last_field(layout) + 1 < layout->field_count;
}

// Within about 100 km, in the first two coordinates.
static bool is_near_first(const Layout *layout, const PointRequest *request, Scanner row,
                          int shift) {
    for (int i = 0; i < 2; i++) {
        const Column *column = &layout->columns[i];
        const Axis *axis = &request->from->axes[column->axis];
        double reach = (axis_is_angle(axis) ? 1 : 1e5) / axis->unit;
        Number number;
        if (!number_parse(row_content(row, column->field + shift), &number) || !number.mark ||
            fabs(number.value - layout->first_point[i]) * column->unit > reach)
            return false;
    }
    return true;
}

bool shift_seen(const Layout *layout, const PointRequest *request, Scanner row) {
    Number lead;
    if (!layout->may_shift || !number_parse(row_content(row, layout->columns[0].field), &lead))
        return false;
    // An honest whole number, such as 45 after 45.4, is itself near.
    return !lead.mark && !lead.sexagesimal && fabs(lead.value - layout->first_point[0]) > 1 &&
           is_near_first(layout, request, row, 1) &&
           looks_numeric(row_content(row, layout_last_field(layout) + 1));
}

bool row_may_be_ecef(const Layout *layout, Scanner row) {
    double radius = 0;
    for (int i = 0; i < layout->column_count; i++) {
        Number number;
        if (!number_parse(row_content(row, layout->columns[i].field), &number))
            return false;
        radius = hypot(radius, number.value);
    }
    return layout->column_count == 3 && radius > 6.3e6;
}
