// Rows that are not the usual: unusual numbers, gaps, faults and doubts.
#include "core/text/decimal.h"
#include "io/text/columns.h"
#include "io/text/decoder.h"
#include "io/text/doubts.h"
#include "io/text/names.h"
#include "io/text/number.h"

static const char GIVE_HEIGHT[] = "; give --height for such rows, or only two --columns";

static bool fail_range(const Decoder *decoder, int column, Span text, Error *error) {
    const Axis *axis = axis_of(decoder, column);
    if (!axis_is_angle(axis))
        return fail(error, "%s \"%.*s\" is beyond %g m", axis->title, SHOWN(text), axis->limit);
    const Frame *frame = decoder->request->from;
    (void)fail(error, "%s \"%.*s\" is beyond %g degrees", axis->title, SHOWN(text), axis->limit);
    if (axis->unit != 1)
        (void)fail(error, "%s (read as %s)", error->message,
                   unit_title(axis->unit * decoder->layout.columns[column].unit, true));
    if (axis->limit == 90)
        (void)fail(error, "%s; the order is %s, %s, unless --columns gives another", error->message,
                   frame->axes[frame->swapped].title, frame->axes[!frame->swapped].title);
    return false;
}

static bool decode_value(const Decoder *decoder, int column, Span text, Row *row, size_t point,
                         Error *error) {
    const Axis *axis = axis_of(decoder, column);
    Number number;
    if (span_size(text) == 0) {
        decoder->values[column][point] = decoder->request->height;
        return (axis->is_height && !isnan(decoder->request->height)) ||
               fail(error, "the %s is empty%s", axis->title, axis->is_height ? GIVE_HEIGHT : "");
    }
    bool parsed = number_parse(text, &number);
    if (number.excess && axis_is_angle(axis))
        return fail(error, "the %s of %s \"%.*s\" are 60 or more", number.excess, axis->title,
                    SHOWN(text));
    if (!parsed || !isfinite(number.value) ||
        (!axis_is_angle(axis) && (number.hemisphere || number.sexagesimal)))
        return fail(error, "%s \"%.*s\" is not a finite number", axis->title, SHOWN(text));
    if (number.hemisphere && !strchr(axis->hemispheres, number.hemisphere))
        return fail(error, "\"%.*s\" is not a %s; give the order with --columns", SHOWN(text),
                    axis->title);
    char expected = row->mark ? row->mark : decoder->layout.separator == ',' ? '.' : number.mark;
    if (number.mark && number.mark != expected && !axis_is_angle(axis) &&
        number_may_be_grouped(text))
        return fail(error,
                    "%s \"%.*s\" may have a thousands separator, since the decimal mark is '%c'",
                    axis->title, SHOWN(text), expected);
    row->mark = row->mark ? row->mark : number.mark;
    double value = number.sexagesimal ? number.value / axis->unit
                                      : number.value * decoder->layout.columns[column].unit;
    decoder->values[column][point] = value;
    return fabs(value) <= decoder->limits[column] || fail_range(decoder, column, text, error);
}

bool decode_epoch(const Decoder *decoder, Scanner row, size_t point, Error *error) {
    Span text = row_content(row, decoder->layout.epoch_field);
    Number number;
    if (!number_parse(text, &number) || number.hemisphere || number.sexagesimal ||
        !isfinite(number.value) || (decoder->request->epochs_are_years && !is_year(number.value)))
        return fail(error, "epoch \"%.*s\" is not a decimal year, such as 2024.5", SHOWN(text));
    decoder->epochs[point] = number.value;
    return true;
}

static void suggest_reverse(const Decoder *decoder, int column, Scanner row, Error *error) {
    if (axis_is_angle(axis_of(decoder, column)) && decoder->request->reverse &&
        frame_is_geocentric(decoder->request->to) && row_may_be_ecef(&decoder->layout, row))
        fail_suggesting_reverse(decoder->request, error);
}

// A separator too many or too few shifts other numbers into the coordinates' places.
static bool may_be_shifted(const Layout *layout, Scanner row, int field_count, int filled_count) {
    int first = layout->columns[0].field;
    int last = layout_last_field(layout);
    if (field_count < layout->field_count)
        return layout->separator == BLANKS && first > 0 &&
               looks_numeric(row_content(row, first - 1));
    if (filled_count <= layout->field_count)
        return false;
    return looks_numeric(row_content(row, last + 1)) &&
           (last >= layout->column_count || layout->separator == ',');
}

// As in "100m".
static bool is_length_with_unit(const Decoder *decoder, Span text) {
    Decimal number;
    const char *end = decimal_scan(text.start, decoder->other_mark, &number);
    if (!end || end >= text.end || text.end - end > 7)
        return false;
    ColumnName suffix = column_name_read((Span){end, text.end}, decoder->request->from);
    return suffix.unit != 0 && !suffix.unit_is_angle;
}

// Columns that were not chosen by name or number must leave no doubt in any row.
static bool check_other_field(const Decoder *decoder, int field, Span text, Error *error) {
    const Layout *layout = &decoder->layout;
    Number number;
    if (layout->chosen || !(looks_numeric(text) || is_length_with_unit(decoder, text)))
        return true;
    // Without a header, a number beside the two would have been taken for a coordinate.
    bool beside = decoder->guessed && field <= layout->columns[1].field + 1;
    if (layout->column_count == 2 && (decoder->misses_heights || beside))
        return fail(error,
                    "there is no height column, but column %d holds \"%.*s\"; give --columns, with "
                    "only two %s%s",
                    field + 1, SHOWN(text),
                    decoder->misses_heights ? "for a height of 0" : "to pass it through",
                    beside ? "" : ", or --height");
    if (decoder->guessed && field < layout->columns[0].field && number_parse(text, &number) &&
        number.mark)
        return fail(error,
                    "column %d holds \"%.*s\", but no number in the first row; give --columns",
                    field + 1, SHOWN(text));
    return true;
}

// As in NMEA: 45.5,S,12.5,W.
bool check_hemispheres(const Decoder *decoder, Scanner row, Error *error) {
    int count = 0;
    for (int i = 0; i < decoder->layout.column_count; i++) {
        const char *letters = axis_of(decoder, i)->hemispheres;
        Span next = row_content(row, decoder->layout.columns[i].field + 1);
        count += letters && span_size(next) == 1 && strchr(letters, *next.start);
    }
    return count < 2 || fail(error, "the hemispheres stand in columns of their own; join them to "
                                    "their numbers, as in 12.5W");
}

// What one pass over a row finds.
typedef struct {
    Span texts[3];
    int found, empty; // Of the coordinates.
    int field_count, filled_count;
    Span surplus; // The first field past the table's width that is not empty, nor a remark.
    bool in_doubt;
} Fields;

// The error holds the doubt, if there is one.
static Fields split_row(const Decoder *decoder, Scanner *scanner, Row *row, Error *error) {
    const Layout *layout = &decoder->layout;
    const char *start = scanner->at;
    Fields fields = {};
    for (bool in_remark = false; !scanner->row_over; fields.field_count++) {
        int index = fields.field_count;
        Span field = scanner_next(scanner);
        Span text = field_content(field);
        fields.filled_count = span_size(text) > 0 ? index + 1 : fields.filled_count;
        in_remark |= fields.found == layout->column_count && *field.start == '#' &&
                     (layout->separator == BLANKS || index < layout->width);
        if (index >= layout->width && !in_remark && !fields.surplus.start && span_size(text) > 0)
            fields.surplus = text;
        if (fields.found < layout->column_count && index == layout->columns[fields.found].field) {
            set_place(decoder, row, fields.found, field_before_return(field, start));
            fields.empty += span_size(text) == 0;
            fields.texts[fields.found++] = text;
        } else if (!fields.in_doubt && !in_remark) {
            fields.in_doubt = !check_other_field(decoder, index, text, error);
        }
    }
    return fields;
}

static bool check_shape(const Decoder *decoder, Scanner row, const Fields *fields, Error *error) {
    const Layout *layout = &decoder->layout;
    Span text = {row.at, row.limit};
    if (fields->found < layout->column_count) {
        const Axis *axis = axis_of(decoder, fields->found);
        bool only_height = fields->found == 2 && axis->is_height;
        if (!only_height || isnan(decoder->request->height))
            return fail(error, "\"%.*s\" has no %s, which belongs in column %d%s", SHOWN(text),
                        axis->title, layout->columns[fields->found].field + 1,
                        only_height ? GIVE_HEIGHT : "");
    }
    if (may_be_shifted(layout, row, fields->field_count, fields->filled_count))
        return fail(error, "\"%.*s\" has %d fields, not %d; quote any that holds the separator",
                    SHOWN(text), fields->field_count, layout->field_count);
    if (shift_seen(layout, decoder->request, row))
        return fail(error,
                    "\"%.*s\" seems shifted by a blank in a name; quote the name, or if %.*s is "
                    "the %s, give it decimals",
                    SHOWN(text), SHOWN(fields->texts[0]), axis_of(decoder, 0)->title);
    return true;
}

// A last column that is an attribute takes in the fields after it; a coordinate cannot.
static bool check_surplus(const Decoder *decoder, Span surplus, Error *error) {
    const Layout *layout = &decoder->layout;
    return !surplus.start || decoder->request->rewrites ||
           layout_is_attribute(layout, layout->width - 1) ||
           fail(error, "\"%.*s\" stands past the last column and would be lost; %s", SHOWN(surplus),
                layout->has_header ? "give its column a name" : "give the table a header");
}

RowKind decode_carefully(const Decoder *decoder, Scanner *scanner, Row *row, size_t point,
                         Error *error) {
    const Layout *layout = &decoder->layout;
    Scanner whole = *scanner;
    Fields fields = split_row(decoder, scanner, row, error);
    if (scanner->quotes != QUOTES_FINE) {
        (void)fail(error, "a quote opens a field of \"%.*s\" and is not closed",
                   SHOWN(((Span){whole.at, whole.limit})));
        // Else it has swallowed other rows, which must not be dropped as one.
        return next_line(whole.at, whole.limit) >= whole.limit ? ROW_BAD : ROW_REFUSED;
    }
    row->is_short = fields.found < layout->column_count;
    if (row->is_short && fields.filled_count == 0)
        return ROW_BLANK;
    bool is_empty = fields.empty == layout->column_count;
    if (!is_empty && !check_shape(decoder, whole, &fields, error))
        return ROW_BAD;
    if (!check_surplus(decoder, fields.surplus, error))
        return ROW_REFUSED;
    if (is_empty)
        return ROW_EMPTY;
    for (int i = 0; i < layout->column_count; i++) {
        if (!decode_value(decoder, i, fields.texts[i], row, point, error)) {
            suggest_reverse(decoder, i, whole, error);
            return ROW_BAD;
        }
    }
    return fields.in_doubt ? ROW_REFUSED : ROW_POINT;
}
