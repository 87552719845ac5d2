#include "io/text/table.h"

#include "core/log.h"
#include "io/text/attributes.h"
#include "io/text/names.h"
#include "io/text/totals.h"
#include "io/text/writer.h"

#include <inttypes.h>
#include <stdlib.h>

// The source comes first, so that a table is also one.
typedef struct {
    Source source;
    Attributes attributes;
} Table;

static void close_table(void *file) {
    Table *table = file;
    text_source_close(&table->source);
    attributes_free(&table->attributes);
    free(table);
}

static void *open_table(Input *input, const PointRequest *request, Error *error) {
    Table *table = calloc(1, sizeof *table);
    if (!table) {
        (void)fail_memory(error);
        return NULL;
    }
    if (text_source_open(&table->source, input, request, error))
        return table;
    close_table(table);
    return NULL;
}

static ReadResult read_batch(void *file, PointBatch *batch, Error *error) {
    Source *source = file;
    Rows *rows = batch_own(&batch->reader_own, sizeof *rows, error);
    if (!rows)
        return READ_FAILED;
    ReadResult result = text_source_read(source, &rows->chunk, error);
    batch->offset = rows->chunk.offset;
    batch->share = input_share_read(source->input) - source->share_read;
    source->share_read += batch->share;
    bool names_attributes =
        result == READ_BATCH && batch->offset == 0 && !source->request->rewrites;
    if (names_attributes &&
        !attributes_name(&((Table *)file)->attributes, source, &rows->chunk, error))
        return READ_FAILED;
    return result;
}

static PointContents contents(const void *file) {
    const Table *table = file;
    const Layout *layout = &table->source.layout;
    return (PointContents){
        .has_heights = layout->column_count != 2,
        .heights_above_sea = layout->keeps_sea_level,
        .has_decimal_commas = layout->mark ? layout->mark == ',' : layout->separator != ',',
        .has_epochs = layout->epoch_field >= 0,
        .offers_epochs = layout->epoch_field < 0 && layout->offered_epoch_field >= 0,
        .height_unit = layout->height_unit,
        .attributes = table->attributes.list.data,
        .attribute_count = table->attributes.count};
}

static void take_epochs(void *source) {
    Layout *layout = &((Source *)source)->layout;
    layout->epoch_field = layout->offered_epoch_field;
}

static bool decode(const void *file, PointBatch *batch, Error *error) {
    const Source *source = file;
    Rows *rows = batch->reader_own;
    return rows_decode(source, rows, batch, error) && totals_mark(source, rows, batch, error) &&
           (source->request->rewrites || attributes_prepare(source, rows, batch->count, error));
}

static void get_values(const void *source, const PointBatch *batch, size_t index,
                       AttributeValue *values) {
    attributes_of_row(source, batch->reader_own, index, values);
}

static void describe_layout(const Source *source) {
    const Layout *layout = &source->layout;
    for (int i = 0; i < layout->column_count; i++) {
        const Column *column = &layout->columns[i];
        const Axis *axis = &source->request->from->axes[column->axis];
        log_detail("column %d is the %s, in %s", column->field + 1, axis->title,
                   unit_title(column->unit * layout_unit(layout, axis), axis_is_angle(axis)));
    }
    if (layout->epoch_field >= 0)
        log_detail("column %d is the epoch", layout->epoch_field + 1);
    if (layout->overruled_line)
        log_note("%s:%" PRIu64
                 ": the unit stated here is not applied; only one in a column's name is",
                 source->name, layout->overruled_line);
    if (layout_misses_heights(layout, source->request))
        log_note("%s has no height column: heights are taken as 0 (see --height)", source->name);
}

static void review(void *file, const PointBatch *batch) {
    Source *source = file;
    const Rows *rows = batch->reader_own;
    if (batch->offset == 0)
        describe_layout(source);
    if (rows->commented_count > 0 && source->commented_count == 0)
        source->first_commented_line = chunk_line_at(&rows->chunk, rows->first_commented);
    source->commented_count += rows->commented_count;
}

static bool finish(void *file, uint64_t count, Error *error) {
    const Source *source = file;
    if (source->commented_count == 0)
        return true;
    if (count == 0)
        return fail_only_comments(source->name, source->first_commented_line, error);
    log_note("%s:%" PRIu64 ": %" PRIu64 " %s with # or %%, and so %s not converted", source->name,
             source->first_commented_line, source->commented_count,
             source->commented_count == 1 ? "row starts" : "rows start",
             source->commented_count == 1 ? "is a comment and" : "are comments and");
    return true;
}

static void locate(const void *source, const PointBatch *batch, size_t index, Error *error) {
    rows_fail_at(source, batch->reader_own, index, error);
}

static void release(PointBatch *batch) {
    Rows *rows = batch->reader_own;
    if (!rows)
        return;
    buffer_free(&rows->chunk.text);
    buffer_free(&rows->rows);
    buffer_free(&rows->unquoted);
    free(rows);
}

static const PointReader READER = {
    .open = open_table,
    .read = read_batch,
    .contents = contents,
    .take_epochs = take_epochs,
    .decode = decode,
    .values = get_values,
    .locate = locate,
    .review = review,
    .finish = finish,
    .release = release,
    .close = close_table,
};

const PointFormat TEXT_FORMAT = {
    .title = "a text table",
    .reader = &READER,
    .writer = &TEXT_WRITER,
    .rewriter = &TEXT_REWRITER,
};
