#include "io/text/columns.h"

#include "core/text/decimal.h"
#include "io/text/names.h"
#include "io/text/number.h"

#include <stdlib.h>
#include <strings.h>

enum { EPOCH = 3, MOST_ITEMS }; // In --columns, it follows the three axes.

int row_field_count(Scanner row) {
    int count = 0;
    for (; !row.row_over; count++)
        scanner_next(&row);
    return count;
}

int row_filled_count(Scanner row) {
    int filled = 0;
    for (int count = 1; !row.row_over; count++)
        filled = span_size(field_content(scanner_next(&row))) > 0 ? count : filled;
    return filled;
}

Span row_content(Scanner row, int field) {
    for (int i = 0; i < field && !row.row_over; i++)
        scanner_next(&row);
    return row.row_over ? (Span){row.limit, row.limit} : field_content(scanner_next(&row));
}

static bool same_text(Span a, Span b) {
    return span_size(a) == span_size(b) && strncasecmp(a.start, b.start, span_size(a)) == 0;
}

bool row_has_name(Scanner row, Span name) {
    while (!row.row_over)
        if (same_text(field_content(scanner_next(&row)), name))
            return true;
    return false;
}

static Span span_of(const char *text) {
    return (Span){text, text + strlen(text)};
}

bool looks_numeric(Span content) {
    Number number;
    if (number_parse(content, &number)) // N12 is more likely a point's name.
        return number.mark || number.sexagesimal || !number.hemisphere || is_digit(*content.start);
    // These are bad coordinates, not names to be passed over.
    if (number.excess)
        return true;
    content.start +=
        content.start < content.end && (*content.start == '-' || *content.start == '+');
    return same_text(content, span_of("nan")) || same_text(content, span_of("inf")) ||
           same_text(content, span_of("infinity"));
}

// Returns how many items the list has, of which the first MOST_ITEMS are kept.
static int split_option(const char *list, Span items[MOST_ITEMS]) {
    for (int count = 0;; count++) {
        Span item = {skip_padding(list, BLANKS), strchrnul(list, ',')};
        list = item.end;
        while (item.end > item.start && item.end[-1] == ' ')
            item.end--;
        if (count < MOST_ITEMS)
            items[count] = item;
        if (!*list++)
            return count + 1;
    }
}

// From 1, or -1 for a name.
static long item_number(Span item) {
    char *end = NULL;
    long number = strtol(item.start, &end, 10);
    return is_digit(*item.start) && end == item.end ? number : -1;
}

bool columns_check_option(const char *list, Error *error) {
    Span items[MOST_ITEMS];
    int count = split_option(list, items);
    bool ok = count >= 2 && count <= MOST_ITEMS;
    for (int i = 0; ok && i < count; i++)
        ok = span_size(items[i]) > 0 && item_number(items[i]) != 0;
    return ok || fail_usage(error, "expected two to four column names, or numbers from 1");
}

long columns_highest_number(const char *list) {
    Span items[MOST_ITEMS];
    int count = split_option(list, items);
    long highest = 0;
    for (int i = 0; i < count && i < MOST_ITEMS; i++)
        highest = GREATER(highest, item_number(items[i]));
    return highest;
}

bool columns_name_epochs(const char *list) {
    Span items[MOST_ITEMS];
    return list && split_option(list, items) > EPOCH;
}

int columns_named(Scanner row, const PointRequest *request) {
    Span items[MOST_ITEMS];
    int item_count = request->columns ? split_option(request->columns, items) : 0;
    int count = 0;
    while (!row.row_over) {
        Span name = field_content(scanner_next(&row));
        bool named = column_name_read(name, request->from).axis >= 0;
        for (int i = 0; i < item_count; i++)
            named |= item_number(items[i]) < 0 && same_text(name, items[i]);
        count += named;
    }
    return count;
}

static bool find_item(Scanner row, Span item, const Layout *layout, int *field, Error *error) {
    long number = item_number(item);
    if (number > layout->field_count)
        return fail(error, "--columns names column %ld, but there are %d", number,
                    layout->field_count);
    *field = number > 0 ? (int)number - 1 : -1;
    for (int i = 0; number < 0 && layout->has_header && !row.row_over; i++) {
        if (!same_text(field_content(scanner_next(&row)), item))
            continue;
        if (*field >= 0)
            return fail(error, "two columns are named \"%.*s\"; give --columns by number",
                        SHOWN(item));
        *field = i;
    }
    return *field >= 0 || fail(error, "--columns names \"%.*s\", but %s", SHOWN(item),
                               layout->has_header ? "no column has that name" : "no header does");
}

static bool choose_by_option(Scanner row, const char *list, Layout *layout, int fields[3],
                             Error *error) {
    Span items[MOST_ITEMS];
    int count = split_option(list, items);
    layout->chosen = true;
    for (int i = 0; i < count && i < MOST_ITEMS; i++) {
        int *field = i == EPOCH ? &layout->epoch_field : &fields[i];
        if (!find_item(row, items[i], layout, field, error))
            return false;
        for (int earlier = 0; earlier < i; earlier++)
            if (fields[earlier] == *field)
                return fail(error, "--columns names one column twice");
    }
    return true;
}

static bool letters_are_clear(Scanner header, const Frame *frame, const int fields[3],
                              Error *error) {
    if (!frame->northing_is_x || fields[0] < 0 || fields[1] < 0)
        return true;
    Span x = row_content(header, fields[0]), y = row_content(header, fields[1]);
    if (!column_name_read(x, frame).is_letter || !column_name_read(y, frame).is_letter)
        return true;
    const char *across = frame->axes[0].title;
    return fail(error,
                "this CRS calls its %s X, but most software calls the %s so; give "
                "--columns with the %s first: %d,%d%s if \"%.*s\" is the %s, else %d,%d%s",
                frame->axes[1].title, across, across, fields[0] + 1, fields[1] + 1,
                fields[2] < 0 ? "" : " and the height's", SHOWN(x), across, fields[1] + 1,
                fields[0] + 1, fields[2] < 0 ? "" : " and the height's");
}

// Beside easting and northing, a column N is something else, such as the geoid's height.
static bool takes_initials(Scanner header, const Frame *frame) {
    while (!header.row_over) {
        ColumnName name = column_name_read(field_content(scanner_next(&header)), frame);
        if ((name.axis == 0 || name.axis == 1) && !name.is_initial)
            return false;
    }
    return true;
}

static bool choose_by_name(Scanner header, const Frame *frame, int fields[3], Error *error) {
    bool initials = takes_initials(header, frame);
    Scanner row = header;
    for (int i = 0; !row.row_over; i++) {
        Span name = field_content(scanner_next(&row));
        ColumnName read = column_name_read(name, frame);
        int axis = read.is_initial && !initials ? -1 : read.axis;
        if (axis >= 0 && fields[axis] >= 0) {
            Span other = row_content(header, fields[axis]);
            return fail(error, "both \"%.*s\" and \"%.*s\" could be the %s; choose with --columns",
                        SHOWN(other), SHOWN(name), frame->axes[axis].title);
        }
        if (axis >= 0)
            fields[axis] = i;
    }
    return letters_are_clear(header, frame, fields, error);
}

static int by_field(const void *a, const void *b) {
    return ((const Column *)a)->field - ((const Column *)b)->field;
}

static bool set_columns(const int fields[3], const Frame *frame, Layout *layout, Error *error) {
    layout->column_count = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (fields[axis] >= 0)
            layout->columns[layout->column_count++] = (Column){fields[axis], axis, 1, false};
        else if (!frame->axes[axis].is_height)
            return fail(error,
                        "found no column for the %s; name the columns of %s,%s,%s with --columns",
                        frame->axes[axis].title, frame->axes[0].name, frame->axes[1].name,
                        frame->axes[2].name);
    }
    qsort(layout->columns, (size_t)layout->column_count, sizeof(Column), by_field);
    return true;
}

// In lat_in,lon_in,h_in the "in" is no unit.
static bool in_marks_input(Scanner header, const Frame *frame, const Layout *layout) {
    for (int i = 0; i < layout->column_count; i++)
        if (axis_is_angle(&frame->axes[layout->columns[i].axis]) &&
            column_name_read(row_content(header, layout->columns[i].field), frame).may_be_inches)
            return true;
    return false;
}

static bool check_reference(Span text, HeightReference named, HeightReference taken, Error *error) {
    if (named == ABOVE_UNSTATED || taken == ABOVE_UNSTATED || named == taken)
        return true;
    if (named == ABOVE_ELLIPSOID)
        return fail(error,
                    "\"%.*s\" is a height above the ellipsoid, not above sea level; leave out "
                    "--geoid, or give --ignore-geoid for a CRS with a vertical datum",
                    SHOWN(text));
    return fail(error, "\"%.*s\" is a height above %s, or leave it out of --columns", SHOWN(text),
                named == ABOVE_SEA
                    ? "sea level, not above the ellipsoid; give a --from with a vertical datum "
                      "(EPSG:4326+5773) or, between the five frames, --geoid"
                    : "the ground; convert it first");
}

// Heights keep their unit, which the conversion applies.
static bool apply_height_unit(Span text, const ColumnName *name, const PointRequest *request,
                              Layout *layout, Error *error) {
    const Axis *axes = request->from->axes;
    double given = request->height_unit;
    double of_crs = axes[2].unit == 1 && request->from->is_projected ? axes[0].unit : axes[2].unit;
    layout->height_unit = column_name_unit(name, given != 0 ? given : of_crs);
    return given == 0 || layout->height_unit == given ||
           fail(error, "\"%.*s\" is in %s, but --height-unit says %s", SHOWN(text),
                unit_title(name->unit, false), unit_title(given, false));
}

static bool apply_name(Span text, const PointRequest *request, bool in_is_input, Column *column,
                       Layout *layout, Error *error) {
    const Axis *axis = &request->from->axes[column->axis];
    ColumnName name = column_name_read(text, request->from);
    bool passes = axis->is_height && request->heights_pass && name.reference == ABOVE_SEA;
    layout->keeps_sea_level |= passes;
    if (axis->is_height && !passes &&
        !check_reference(text, name.reference, request->heights, error))
        return false;
    bool odd_length =
        !axis_is_angle(axis) && (name.has_tick || (name.may_be_inches && !in_is_input));
    if (name.unknown_unit || odd_length ||
        (name.unit != 0 && name.unit_is_angle != axis_is_angle(axis)))
        return fail(error, "\"%.*s\" names no known unit for the %s; rename it, with %s",
                    SHOWN(text), axis->title,
                    axis_is_angle(axis) ? "deg, rad or gon" : "m, km, cm, mm, ft or us-ft");
    column->unit_named = name.unit != 0;
    if (column->unit_named && axis->is_height)
        return apply_height_unit(text, &name, request, layout, error);
    if (column->unit_named)
        column->unit = column_name_unit(&name, axis->unit) / axis->unit;
    return true;
}

// In `lat (deg) lon (deg)` the units would count as columns.
static bool names_are_whole(Scanner header, Error *error) {
    while (header.separator == BLANKS && !header.row_over) {
        Span name = scanner_next(&header);
        if (*name.start == '(' || *name.start == '[')
            return fail(error, "blanks separate the columns, so join \"%.*s\" to its name",
                        SHOWN(name));
    }
    return true;
}

// -1 unless exactly one column has the name, and is no coordinate.
static int field_named_epoch(Scanner header, const int fields[3]) {
    int found = -1;
    for (int i = 0; !header.row_over; i++) {
        if (!same_text(field_content(scanner_next(&header)), span_of("epoch")))
            continue;
        if (found >= 0 || i == fields[0] || i == fields[1] || i == fields[2])
            return -1;
        found = i;
    }
    return found;
}

static bool read_header(Scanner header, const PointRequest *request, Layout *layout, Error *error) {
    int fields[3] = {-1, -1, -1};
    layout->field_count = row_field_count(header);
    bool ok = names_are_whole(header, error) &&
              (request->columns ? choose_by_option(header, request->columns, layout, fields, error)
                                : choose_by_name(header, request->from, fields, error)) &&
              set_columns(fields, request->from, layout, error);
    layout->offered_epoch_field = field_named_epoch(header, fields);
    bool in_is_input = ok && in_marks_input(header, request->from, layout);
    for (int i = 0; ok && i < layout->column_count; i++) {
        Column *column = &layout->columns[i];
        ok = apply_name(row_content(header, column->field), request, in_is_input, column, layout,
                        error);
    }
    return ok;
}

static bool suits_reverse(Scanner header, const PointRequest *request) {
    PointRequest reverse = {.from = request->to, .to = request->from, .heights = ABOVE_ELLIPSOID};
    Layout layout = {.has_header = true};
    Error refusal;
    return read_header(header, &reverse, &layout, &refusal);
}

bool fail_suggesting_reverse(const PointRequest *request, Error *error) {
    const Axis *axes = request->to->axes;
    return fail(error, "%s; if these are %s,%s,%s already, %s", error->message, axes[0].name,
                axes[1].name, axes[2].name, request->reverse);
}

bool columns_from_header(Scanner header, const PointRequest *request, Layout *layout,
                         Error *error) {
    if (read_header(header, request, layout, error))
        return true;
    return request->reverse && !request->columns && suits_reverse(header, request) &&
           fail_suggesting_reverse(request, error);
}

// The first run of numbers: a gap in it could be a damaged coordinate.
static void choose_by_place(Scanner row, const Frame *frame, int fields[3]) {
    int count = 0;
    for (int i = 0; count < 3 && !row.row_over; i++) {
        if (looks_numeric(field_content(scanner_next(&row))))
            fields[frame_axis_at(frame, count++)] = i;
        else if (count > 0)
            return;
    }
}

bool columns_from_numbers(Scanner first, const PointRequest *request, Layout *layout,
                          Error *error) {
    int fields[3] = {-1, -1, -1};
    layout->field_count = row_field_count(first);
    if (!request->columns)
        choose_by_place(first, request->from, fields);
    else if (!choose_by_option(first, request->columns, layout, fields, error))
        return false;
    if (set_columns(fields, request->from, layout, error))
        return true;
    Span row = {first.at, first.limit};
    return fail(error, "\"%.*s\": %s", SHOWN(row), error->message);
}
