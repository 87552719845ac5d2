#include "io/text/encode.h"

#include "core/text/cpu.h"
#include "io/text/columns.h"
#include "io/text/coordinates.h"
#include "io/text/search.h"

#include <stdio.h>

enum { LONG_RUN = 4096 };

typedef struct {
    const Layout *layout;
    const PointRequest *request;
    const char *text, *limit;
    int count; // Of results in a row.
    int decimals[3];
    const double *values[3];
} Encoder;

typedef struct {
    const char *from; // All of the chunk before it is dealt with.
    char *to;
} Cursor;

// What stands for the results in one row.
typedef struct {
    enum { FILL_NAMES, FILL_VALUES, FILL_NOTHING } kind;
    size_t point;
    char mark;
} Filling;

static void copy_until(Cursor *cursor, const char *end) {
    cursor->to = copy_span(cursor->to, cursor->from, (size_t)(end - cursor->from));
    cursor->from = end;
}

// The usual rows from `first` to `end`: valid points whose results take their coordinates' places.
static bool encode_quickly(const Encoder *encoder, PointBatch *batch, size_t first, size_t end,
                           Encoded *encoded, Cursor *cursor, Error *error) {
    Rows *rows = batch->reader_own;
    size_t size = 0;
    PrintTask task = {.separator = encoder->layout->separator,
                      .column_count = encoder->layout->column_count,
                      .result_count = encoder->count,
                      .text = encoder->text,
                      .first = (size_t)(cursor->from - encoder->text),
                      .rows = rows_at(rows, first),
                      .count = end - first,
                      .output = cursor->to,
                      .output_size = &size};
    for (int i = 0; i < 3; i++) {
        task.decimals[i] = encoder->decimals[i];
        task.values[i] = encoder->values[i] + first;
    }
    RowMemory memory = {&rows->chunk.text, &rows->rows, &encoded->text};
    // A short run between bad rows is not worth a journey.
    if (!batch->device || task.count < LESSER(batch->count, (size_t)LONG_RUN))
        print_on_cpu(&task);
    else if (!batch->device->print(batch->device, &task, memory, error))
        return false;
    *cursor = (Cursor){encoder->text + print_place_after(&task, task.count), cursor->to + size};
    return true;
}

static Scanner row_at(const Encoder *encoder, size_t place) {
    return scanner_at(encoder->text + place, encoder->limit, encoder->layout->separator);
}

// An appended name that the header has already gets a number, as in h_2.
static char *put_name(const Encoder *encoder, int result, char *to) {
    const Layout *layout = encoder->layout;
    const char *name =
        result == 2 && layout->keeps_sea_level ? "h_msl" : encoder->request->to->axes[result].name;
    char *end = stpcpy(to, name);
    for (int number = 2;
         encoder->request->append && row_has_name(row_at(encoder, layout->header), (Span){to, end});
         number++)
        end = to + snprintf(to, PRINT_LONGEST, "%s_%d", name, number);
    return end;
}

// Between blanks, only quotes can hold an empty field's place.
static char *put_nothing(const Encoder *encoder, char *to) {
    return encoder->layout->separator == BLANKS ? stpcpy(to, "\"\"") : to;
}

static char *put_result(const Encoder *encoder, const Filling *filling, int result, char *to) {
    if (filling->kind == FILL_NAMES)
        return put_name(encoder, result, to);
    if (filling->kind == FILL_NOTHING)
        return put_nothing(encoder, to);
    return print_field(to, encoder->values[result][filling->point], encoder->decimals[result],
                       filling->mark ? filling->mark : '.', encoder->layout->separator);
}

static void add_results(const Encoder *encoder, const Filling *filling, int first, Cursor *cursor) {
    for (int result = first; result < encoder->count; result++) {
        *cursor->to++ = encoder->layout->separator;
        cursor->to = put_result(encoder, filling, result, cursor->to);
    }
}

// A row that ends early gets the fields that it lacks.
static void replace_coordinates(const Encoder *encoder, Scanner row, const Filling *filling,
                                Cursor *cursor) {
    const Layout *layout = encoder->layout;
    for (int field = 0, found = 0; found < layout->column_count; field++) {
        bool is_coordinate = field == layout->columns[found].field;
        Span text = {};
        if (row.row_over) {
            *cursor->to++ = layout->separator;
        } else {
            text = field_before_return(scanner_next(&row), cursor->from);
            copy_until(cursor, text.start);
        }
        bool stays = text.start && (!is_coordinate || (filling->kind == FILL_NOTHING &&
                                                       span_size(field_content(text)) == 0));
        if (stays) {
            copy_until(cursor, text.end);
        } else {
            cursor->from += span_size(text);
            cursor->to = is_coordinate ? put_result(encoder, filling, found, cursor->to)
                                       : put_nothing(encoder, cursor->to);
        }
        found += is_coordinate;
    }
    add_results(encoder, filling, layout->column_count, cursor);
}

// The results stand in the same columns of every row, so fields beyond the table's width follow
// them. Blank-separated words without a header are no columns, and the results end the row.
static void append_results(const Encoder *encoder, Scanner row, const Filling *filling,
                           Cursor *cursor) {
    const Layout *layout = encoder->layout;
    bool is_ragged = layout->separator == BLANKS && !layout->has_header;
    int least = is_ragged ? layout_last_field(layout) + 1 : layout->width;
    const char *end = row.at;
    int field = 0;
    for (; !row.row_over && (is_ragged || field < least); field++) {
        Span text = scanner_next(&row);
        if (layout_starts_remark(layout, field, text))
            break;
        end = field_before_return(text, cursor->from).end;
    }
    copy_until(cursor, end);
    for (; field < least; field++) {
        *cursor->to++ = layout->separator;
        cursor->to = put_nothing(encoder, cursor->to);
    }
    add_results(encoder, filling, 0, cursor);
}

static void encode_row(const Encoder *encoder, size_t place, Filling filling, Cursor *cursor) {
    (encoder->request->append ? append_results : replace_coordinates)(
        encoder, row_at(encoder, place), &filling, cursor);
}

// Only the fields added to short rows can outgrow the usual room.
static bool reserve_row(const Encoder *encoder, size_t usual, Encoded *encoded, Cursor *cursor,
                        Error *error) {
    size_t used = (size_t)(cursor->to - (char *)encoded->text.data);
    size_t needed = used + usual + 3 * (size_t)encoder->layout->width;
    if (needed > encoded->text.capacity && !buffer_reserve(&encoded->text, 2 * needed, error))
        return false;
    cursor->to = (char *)encoded->text.data + used;
    return true;
}

static Encoder encoder_for(const Source *source, const Chunk *chunk, bool has_third,
                           PointBatch *batch) {
    const PointRequest *request = source->request;
    Span text = chunk_span(chunk);
    Encoder encoder = {&source->layout, request, text.start, text.end, .count = 2 + has_third};
    double *arrays[] = {batch->results.x, batch->results.y, batch->results.z};
    for (int i = 0; i < 3; i++) {
        int axis = source->layout.has_header ? i : frame_axis_at(request->to, i);
        encoder.decimals[i] = coordinate_decimals(&request->to->axes[axis], request->precision);
        encoder.values[i] = arrays[axis];
    }
    wrap_azimuths(arrays[0], batch->count, request->to, encoder.decimals[0]);
    return encoder;
}

// The end of the run of usual rows that starts at `point`.
static size_t end_of_usual(const PointRequest *request, const PointBatch *batch, size_t point) {
    const Rows *rows = batch->reader_own;
    if (request->append)
        return point;
    if (batch_is_all_valid(batch) && !rows->has_short)
        return batch->count;
    while (point < batch->count && batch_state(batch, point) == POINT_VALID &&
           !rows_at(rows, point)->is_short)
        point++;
    return point;
}

bool rows_encode(const Source *source, bool has_third, PointBatch *batch, Encoded *encoded,
                 Error *error) {
    const Rows *rows = batch->reader_own;
    Encoder encoder = encoder_for(source, &rows->chunk, has_third, batch);
    size_t usual = rows->chunk.size + (batch->count + 1) * print_most_per_row(encoder.decimals) +
                   3 * PRINT_LONGEST + TEXT_PADDING;
    if (!buffer_reserve(&encoded->text, usual, error))
        return false;
    Cursor cursor = {encoder.text, encoded->text.data};
    if (rows->chunk.offset == 0 && source->layout.has_header)
        encode_row(&encoder, source->layout.header, (Filling){.kind = FILL_NAMES}, &cursor);
    for (size_t point = 0;; point++) {
        size_t first = point;
        point = end_of_usual(source->request, batch, first);
        if (point > first &&
            !encode_quickly(&encoder, batch, first, point, encoded, &cursor, error))
            return false;
        if (point == batch->count)
            break;
        const Row *row = rows_at(rows, point);
        if (batch_drops(batch, point, source->request)) {
            copy_until(&cursor, encoder.text + row->place);
            cursor.from = after_row(row_at(&encoder, row->place));
            continue;
        }
        bool valid = batch_state(batch, point) == POINT_VALID;
        if (!reserve_row(&encoder, usual, encoded, &cursor, error))
            return false;
        encode_row(&encoder, row->place,
                   (Filling){valid ? FILL_VALUES : FILL_NOTHING, point, row->mark}, &cursor);
    }
    copy_until(&cursor, encoder.limit);
    encoded->size = (size_t)(cursor.to - (char *)encoded->text.data);
    source_swap_line_ends(source, encoded->text.data, encoded->size);
    return true;
}
