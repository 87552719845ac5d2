#include "core/log.h"
#include "io/las/columns.h"
#include "io/las/sink.h"
#include "io/las/writers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum { SECONDS_PER_WEEK = 7 * 24 * 3600 };

// What the values showed.
typedef struct {
    uint64_t text_count; // Of texts among numbers.
    int text_attribute;  // The first's.
    bool exceeds_week;
} Findings;

typedef struct {
    LasSink sink;
    PointContents contents;
    bool has_third;
    Columns columns;
    Findings findings;
} Writer;

typedef struct {
    Buffer records, values;
    Tally tally;
    Findings findings;
} WrittenBatch;

static void close_writer(void *state) {
    Writer *writer = state;
    las_sink_close(&writer->sink);
    free(writer->columns.list);
    free(writer->columns.extras);
    free(writer);
}

static void *open_writer(const PointSource *source, const PointRequest *request, Output *output,
                         Error *error) {
    Writer *writer = calloc(1, sizeof *writer);
    if (writer ? las_sink_open(&writer->sink, source, request, output, error) : fail_memory(error))
        return writer;
    if (writer)
        close_writer(writer);
    return NULL;
}

static bool begin_layer(void *state, const PointTarget *target, Error *error) {
    Writer *writer = state;
    LasHeader *header = &writer->sink.header;
    writer->contents = target->contents;
    writer->has_third = target->has_third;
    if (!target->has_third)
        log_note("the points have no heights, so LAS gets 0; --height gives another");
    writer->columns.format = las_columns_format(&target->contents);
    struct tm today = {};
    gmtime_r(&(time_t){time(NULL)}, &today);
    *header = (LasHeader){.minor = 4,
                          .system = "OTHER",
                          .day = (uint16_t)(today.tm_yday + 1),
                          .year = (uint16_t)(today.tm_year + 1900),
                          .format = (uint8_t)writer->columns.format};
    return las_sink_take_target(&writer->sink, target, error);
}

static bool write_front(Writer *writer, const Foresight *foresight, const AttributeValue *first,
                        Error *error) {
    LasSink *sink = &writer->sink;
    Columns *columns = &writer->columns;
    if (!las_columns_place(columns, &writer->contents, first, error))
        return false;
    sink->header.record_size = (uint16_t)columns->record_size;
    VlrHeader extras = las_vlr(USER_SPEC, ID_EXTRA_BYTES, columns->extra_count * sizeof(ExtraBytes),
                               "Extra bytes");
    return las_sink_begin(sink, foresight, error) &&
           (!columns->extra_count || las_sink_add_vlr(sink, extras, columns->extras, error)) &&
           las_sink_add_own_vlrs(sink, error) && las_sink_begin_points(sink, error);
}

static bool reserve_values(const Writer *writer, Buffer *values, Error *error) {
    return buffer_reserve(values, writer->contents.attribute_count * sizeof(AttributeValue), error);
}

static bool anchor(void *state, const PointBatch *batch, size_t index, Error *error) {
    Writer *writer = state;
    const PointSource *source = &writer->sink.source;
    Buffer values = {};
    if (!reserve_values(writer, &values, error))
        return false;
    if (writer->contents.attribute_count)
        source->reader->values(source->file, batch, index, values.data);
    Foresight foresight = foresight_at(batch, index);
    if (!writer->has_third)
        foresight.first_result.z = 0;
    bool done = write_front(writer, &foresight, values.data, error);
    buffer_free(&values);
    return done;
}

static bool fill_record(const Writer *writer, const PointBatch *batch, size_t index,
                        uint8_t *record, Error *error) {
    const PointSource *source = &writer->sink.source;
    WrittenBatch *own = batch->writer_own;
    AttributeValue *values = own->values.data;
    source->reader->values(source->file, batch, index, values);
    for (int i = 0; i < writer->columns.count; i++) {
        const Column *column = &writer->columns.list[i];
        Storing storing = las_column_store(column, &values[column->attribute], record);
        if (storing == STORED_NOTHING && own->findings.text_count++ == 0)
            own->findings.text_attribute = column->attribute;
        if (storing == STORED || storing == STORED_NOTHING)
            continue;
        if (storing == LOSES_DIGITS)
            error_set(error, STATUS_FAILED,
                      "its %s would lose digits in a field of real numbers: put such a row first, "
                      "and the field holds whole ones",
                      writer->contents.attributes[column->attribute].name);
        else
            error_set(error, STATUS_FAILED, "its %s does not fit the whole-numbered LAS field %s%s",
                      writer->contents.attributes[column->attribute].name, column->field.name,
                      column->is_extra ? "" : ": under another name it is kept as an extra field");
        source->reader->locate(source->file, batch, index, error);
        return false;
    }
    size_t time_at = las_shape(writer->columns.format).time;
    double seconds = 0;
    if (time_at)
        memcpy(&seconds, record + time_at, sizeof seconds);
    own->findings.exceeds_week |= seconds < 0 || seconds > SECONDS_PER_WEEK;
    return true;
}

static bool encode(const void *state, PointBatch *batch, Error *error) {
    const Writer *writer = state;
    WrittenBatch *own = batch_own(&batch->writer_own, sizeof *own, error);
    if (!own)
        return false;
    own->tally.count = 0;
    own->findings = (Findings){};
    if (!has_valid_point(batch))
        return true;
    size_t size = writer->columns.record_size;
    if (!buffer_reserve(&own->records, batch->count * size, error) ||
        !reserve_values(writer, &own->values, error))
        return false;
    uint8_t *records = memset(own->records.data, 0, batch->count * size);
    uint8_t first_of_one = las_is_extended(writer->columns.format) ? 1 | 1 << 4 : 1 | 1 << 3;
    for (size_t i = 0; i < batch->count; i++) {
        records[i * size + LAS_RETURN_BYTE] = first_of_one;
        if (!writer->has_third)
            batch->results.z[i] = 0;
        if (writer->columns.count && batch_state(batch, i) == POINT_VALID &&
            !fill_record(writer, batch, i, records + i * size, error))
            return false;
    }
    las_sink_encode(&writer->sink, batch, records, &own->tally);
    return true;
}

static bool write_batch(void *state, PointBatch *batch, Error *error) {
    Writer *writer = state;
    const WrittenBatch *own = batch->writer_own;
    Findings *findings = &writer->findings;
    if (findings->text_count == 0)
        findings->text_attribute = own->findings.text_attribute;
    findings->text_count += own->findings.text_count;
    findings->exceeds_week |= own->findings.exceeds_week;
    return las_sink_write(&writer->sink, batch, own->records.data, &own->tally, error);
}

static bool finish(void *state, Error *error) {
    Writer *writer = state;
    LasSink *sink = &writer->sink;
    const Findings *findings = &writer->findings;
    if (findings->exceeds_week)
        sink->header.encoding |= ENCODING_STANDARD_TIME;
    if (findings->text_count)
        log_note("left out %" PRIu64
                 " of the attributes' values, the first of them in %s: LAS holds only numbers",
                 findings->text_count, writer->contents.attributes[findings->text_attribute].name);
    return (sink->has_begun || write_front(writer, &(Foresight){}, NULL, error)) &&
           las_sink_end_points(sink, error) && las_sink_finish(sink, error);
}

static void release(PointBatch *batch) {
    WrittenBatch *own = batch->writer_own;
    if (!own)
        return;
    buffer_free(&own->records);
    buffer_free(&own->values);
    free(own);
}

const PointWriter LAS_WRITER = {
    .by_path = true,
    .states_crs = true,
    .open = open_writer,
    .begin_layer = begin_layer,
    .anchor = anchor,
    .encode = encode,
    .write = write_batch,
    .finish = finish,
    .release = release,
    .close = close_writer,
};
