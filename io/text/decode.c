#include "core/geodesy/maths.h"
#include "core/text/cpu.h"
#include "io/text/decoder.h"
#include "io/text/doubts.h"

static Decoder decoder_for(const Source *source, const Chunk *chunk, Points points,
                           double *epochs) {
    const Layout *layout = &source->layout;
    Decoder decoder = {*layout,
                       source->request,
                       chunk_span(chunk),
                       .other_mark = layout->separator == ',' ? '.' : ',',
                       .epochs = layout->epoch_field < 0 ? NULL : epochs,
                       .misses_heights = layout_misses_heights(layout, source->request),
                       .guessed = !layout->has_header && !layout->chosen};
    bool may_hide_heights =
        layout->column_count == 2 && layout->field_count > 2 && !layout->chosen &&
        (decoder.misses_heights || (decoder.guessed && !isnan(source->request->height)));
    bool may_lose_fields = !source->request->rewrites && layout->width < layout->field_count;
    decoder.doubts_every_row = may_hide_heights || may_lose_fields;
    double *arrays[] = {points.x, points.y, points.z};
    for (int i = 0; i < layout->column_count; i++) {
        const Axis *axis = axis_of(&decoder, i);
        decoder.limits[i] = axis->limit / layout_unit(layout, axis);
        decoder.values[i] = arrays[layout->columns[i].axis];
    }
    return decoder;
}

static ScanTask scan_task(const Decoder *decoder, const Rows *rows, uint32_t *unusual_count) {
    const Layout *layout = &decoder->layout;
    const Chunk *chunk = &rows->chunk;
    ScanTask task = {.shape = {.separator = layout->separator,
                               .mark = layout->mark,
                               .other_mark = decoder->other_mark,
                               .field_count = layout->field_count,
                               .column_count = layout->column_count,
                               .needs_mark = layout->may_shift,
                               .needs_name = decoder->guessed && layout->columns[0].field > 0},
                     .text = decoder->text.start,
                     .first = chunk->offset == 0 ? LESSER(layout->body, chunk->size) : 0,
                     .end = chunk->size,
                     .rows = rows_at(rows, 0),
                     .unusual_count = unusual_count};
    for (int i = 0; i < layout->column_count; i++) {
        task.shape.fields[i] = layout->columns[i].field;
        task.shape.units[i] = layout->columns[i].unit;
        task.shape.limits[i] = decoder->limits[i];
        task.values[i] = decoder->values[i];
    }
    if (task.first < task.end)
        task.line_count = chunk->line_count - (task.text[task.end - 1] == '\n') -
                          count_lines((Span){task.text, task.text + task.first});
    return task;
}

bool rows_fail_at(const Source *source, const Rows *rows, size_t index, Error *error) {
    return fail_at_line(source->name, chunk_line_at(&rows->chunk, rows_at(rows, index)->place),
                        error);
}

bool rows_mark_bad(const Source *source, const Rows *rows, PointBatch *batch, size_t index,
                   Error *error) {
    if (batch->bad_count == 0 || index < batch->first_bad) // Lines are slow to count.
        rows_fail_at(source, rows, index, error);
    return batch_mark_bad(batch, index, source->request, error);
}

// Returns the next line.
static const char *pass_line(const Decoder *decoder, const char *line, Rows *rows) {
    const char *next = next_line(line, decoder->text.end);
    if (!line_has_fields(line) &&
        comment_looks_like_row(&decoder->layout, (Span){line, next - 1}) &&
        rows->commented_count++ == 0)
        rows->first_commented = (size_t)(line - decoder->text.start);
    return next;
}

// Takes the row at batch->count. Returns a place before which no further row starts, or NULL if the
// run ends.
static const char *decode_unusual(const Source *source, const Decoder *decoder, PointBatch *batch,
                                  Error *error) {
    Rows *rows = batch->reader_own;
    size_t point = batch->count;
    Row *row = rows_at(rows, point);
    Scanner whole = chunk_row(&rows->chunk, row->place, decoder->layout.separator);
    RowKind kind = ROW_POINT;
    const char *next = decoder->text.start + row->place;
    if (!row->is_usual || decoder->doubts_every_row) {
        Scanner scanner = whole;
        row->mark = decoder->layout.mark;
        kind = decode_carefully(decoder, &scanner, row, point, error);
        next = scanner.at;
    }
    // The first point tells for all.
    bool is_first = point == batch->empty_count + batch->bad_count;
    if (is_first && !check_hemispheres(decoder, whole, error))
        kind = ROW_REFUSED;
    if (kind == ROW_POINT && decoder->epochs && !decode_epoch(decoder, whole, point, error))
        kind = ROW_BAD;
    if (kind == ROW_REFUSED) {
        rows_fail_at(source, rows, point, error);
        return NULL;
    }
    if (kind == ROW_BAD && !rows_mark_bad(source, rows, batch, point, error))
        return NULL;
    if (kind == ROW_EMPTY)
        batch_mark_empty(batch, point);
    rows->has_short |= row->is_short;
    batch->count += kind != ROW_BLANK;
    return next;
}

// Makes points of the scanned lines. Comments, blank lines and those within quotes leave none, and
// the rest move up.
static bool settle_lines(const Source *source, const Decoder *decoder, const ScanTask *task,
                         PointBatch *batch, Error *error) {
    const char *resume = task->text;
    bool is_routine = false;
    for (size_t i = 0; i < task->line_count; i++) {
        if (is_routine && *task->unusual_count == 0 && batch->count == i) {
            batch->count = task->line_count;
            break;
        }
        Row row = task->rows[i];
        const char *line = task->text + row.place;
        if (line < resume)
            continue;
        if (!row.is_usual && !line_has_fields(line)) {
            pass_line(decoder, line, batch->reader_own);
            continue;
        }
        task->rows[batch->count] = row;
        for (int column = 0; column < task->shape.column_count; column++)
            task->values[column][batch->count] = task->values[column][i];
        if (row.is_usual && is_routine) {
            batch->count++;
            continue;
        }
        resume = decode_unusual(source, decoder, batch, error);
        if (!resume)
            return false;
        is_routine = !decoder->epochs && !decoder->doubts_every_row &&
                     batch->count > batch->empty_count + batch->bad_count;
    }
    return true;
}

bool rows_decode(const Source *source, Rows *rows, PointBatch *batch, Error *error) {
    size_t capacity = rows->chunk.line_count;
    if (!buffer_reserve(&rows->rows, capacity * sizeof(Row), error) ||
        !batch_reserve(batch, capacity, error))
        return false;
    Decoder decoder = decoder_for(source, &rows->chunk, batch->points, batch->epochs);
    rows->has_short = false;
    rows->commented_count = 0;
    if (rows->chunk.offset == 0 && !decoder.layout.has_header)
        for (const char *line = decoder.text.start;
             line < decoder.text.start + decoder.layout.body;)
            line = pass_line(&decoder, line, rows);
    uint32_t unusual_count = 0;
    ScanTask task = scan_task(&decoder, rows, &unusual_count);
    RowMemory memory = {.text = &rows->chunk.text, .rows = &rows->rows};
    if (!batch->device)
        scan_on_cpu(&task);
    return (!batch->device || batch->device->scan(batch->device, &task, memory, error)) &&
           settle_lines(source, &decoder, &task, batch, error);
}
