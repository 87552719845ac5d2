#include "io/text/writer.h"

#include "core/log.h"
#include "io/points/formats.h"
#include "io/text/coordinates.h"
#include "io/text/encoding.h"
#include "io/text/names.h"
#include "io/text/shortest.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { MOST_PER_NUMBER = PRINT_LONGEST + 1 }; // With a separator.

// Goes before a name that would be taken for one of the results.
static const char RENAMED[] = "source_";

typedef struct {
    Buffer bytes;
    size_t size;
} Text;

typedef struct {
    int count;
    int decimals[3];
} Coordinates;

typedef struct {
    PointSource source;
    const PointRequest *request;
    Output *output;
    char separator;
    bool needs_quotes[256];
    Coordinates given, results; // The first only with --append.
    const Attribute *attributes;
    int attribute_count;
    Recoder recoder; // Open with --encoding.
} Sink;

typedef struct {
    Text text;
    Buffer values;
    OutputPiece piece;
} Encoded;

// The end of the text, with room for `more` after it; or NULL.
static inline char *text_room(Text *text, size_t more, Error *error) {
    size_t size = text->size + more + TEXT_PADDING;
    if (size > text->bytes.capacity && !buffer_reserve(&text->bytes, size, error))
        return NULL;
    return (char *)text->bytes.data + text->size;
}

static inline void text_end_at(Text *text, const char *end) {
    text->size = (size_t)(end - (char *)text->bytes.data);
}

// Between blanks, an empty field would vanish.
static inline char *put_nothing(const Sink *sink, char *to) {
    return sink->separator == ' ' ? stpcpy(to, "\"\"") : to;
}

// Takes up to twice its length, and two more.
static char *put_text(const Sink *sink, char *to, const char *text, size_t length) {
    bool quoted = length == 0 || strchr("#%=+-@ ", *text) || text[length - 1] == ' ';
    for (size_t i = 0; i < length; i++)
        quoted |= sink->needs_quotes[(uint8_t)text[i]];
    if (!quoted)
        return mempcpy(to, text, length);
    *to++ = '"';
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"')
            *to++ = '"';
        *to++ = text[i];
    }
    *to++ = '"';
    return to;
}

static inline char *put_value(const Sink *sink, char *to, AttributeType type,
                              const AttributeValue *value) {
    if (value->missing)
        return put_nothing(sink, to);
    switch (type) {
    case ATTRIBUTE_INTEGER:
        return print_integer(to, value->integer);
    case ATTRIBUTE_UNSIGNED:
        return print_natural(to, value->natural);
    case ATTRIBUTE_TEXT:
        return put_text(sink, to, value->text, value->length);
    default:
        return print_shortest(to, value->real, type == ATTRIBUTE_SINGLE);
    }
}

static inline __attribute__((always_inline)) char *
put_point(const Sink *sink, char *to, const Coordinates *columns, Point point, bool valid) {
    double values[] = {point.x, point.y, point.z};
    FOR_UNROLLED (int i = 0; i < 3; i++) {
        if (i >= columns->count)
            break;
        to = valid ? print_number(to, values[i], columns->decimals[i], '.') : put_nothing(sink, to);
        *to++ = sink->separator;
    }
    return to;
}

static bool put_row(const Sink *sink, const PointBatch *batch, size_t index, Encoded *encoded,
                    Error *error) {
    AttributeValue *values = encoded->values.data;
    const Attribute *attributes = sink->attributes;
    int count = sink->attribute_count;
    if (count > 0)
        sink->source.reader->values(sink->source.file, batch, index, values);
    size_t most = (size_t)(6 + count) * MOST_PER_NUMBER;
    for (int i = 0; i < count; i++)
        if (attributes[i].type == ATTRIBUTE_TEXT && !values[i].missing)
            most += 2 * (size_t)values[i].length;
    char *to = text_room(&encoded->text, most, error);
    if (!to)
        return false;
    bool valid = batch_state(batch, index) == POINT_VALID;
    bool append = sink->request->append;
    Point result = points_get(batch->results, index);
    to = put_point(sink, to, append ? &sink->given : &sink->results,
                   append ? points_get(batch->points, index) : result, valid);
    for (int i = 0; i < count; i++) {
        to = put_value(sink, to, attributes[i].type, &values[i]);
        *to++ = sink->separator;
    }
    if (append)
        to = put_point(sink, to, &sink->results, result, valid);
    to[-1] = '\n';
    text_end_at(&encoded->text, to);
    return true;
}

static bool encode(const void *handle, PointBatch *batch, Error *error) {
    const Sink *sink = handle;
    Encoded *encoded = batch_own(&batch->writer_own, sizeof *encoded, error);
    if (!encoded)
        return false;
    encoded->text.size = 0;
    if (!buffer_reserve(&encoded->values, (size_t)sink->attribute_count * sizeof(AttributeValue),
                        error))
        return false;
    wrap_azimuths(batch->results.x, batch->count, sink->request->to, sink->results.decimals[0]);
    for (size_t i = 0; i < batch->count; i++)
        if (!batch_drops(batch, i, sink->request) && !put_row(sink, batch, i, encoded, error))
            return false;
    return sink->recoder.is_open || output_prepare(sink->output, encoded->text.bytes.data,
                                                   encoded->text.size, &encoded->piece, error);
}

static bool write_recoded(Sink *sink, const Text *text, Error *error) {
    return text->size == 0 ||
           recoder_write(&sink->recoder, sink->output, text->bytes.data, text->size, error);
}

static bool finish(void *handle, Error *error) {
    Sink *sink = handle;
    return !sink->recoder.is_open || recoder_write(&sink->recoder, sink->output, NULL, 0, error);
}

static bool write_batch(void *handle, PointBatch *batch, Error *error) {
    Sink *sink = handle;
    const Encoded *encoded = batch->writer_own;
    return sink->recoder.is_open ? write_recoded(sink, &encoded->text, error)
                                 : output_write_piece(sink->output, &encoded->piece, error);
}

static bool put_name(const Sink *sink, Text *header, const char *name, Error *error) {
    char *to = text_room(header, 2 * strlen(name) + 3, error);
    if (!to)
        return false;
    to = put_text(sink, to, name, strlen(name));
    *to++ = sink->separator;
    text_end_at(header, to);
    return true;
}

static bool names_a_result(const Sink *sink, const char *name) {
    ColumnName read = column_name_read((Span){name, name + strlen(name)}, sink->request->to);
    return read.axis >= 0 && read.axis < sink->results.count && !read.is_initial;
}

static bool names_an_attribute(const Sink *sink, const char *name) {
    for (int i = 0; i < sink->attribute_count; i++)
        if (strcasecmp(name, sink->attributes[i].name) == 0)
            return true;
    return false;
}

static bool names_a_given(const Sink *sink, const char *name) {
    for (int i = 0; i < sink->given.count; i++) {
        const char *given = sink->request->from->axes[i].name;
        size_t skipped = names_a_result(sink, given) ? strlen(RENAMED) : 0;
        if (strncasecmp(name, RENAMED, skipped) == 0 && strcasecmp(name + skipped, given) == 0)
            return true;
    }
    return false;
}

static bool put_attribute_name(const Sink *sink, Text *header, const char *name, bool renamed,
                               Error *error) {
    if (!names_a_given(sink, name) &&
        !(renamed ? names_an_attribute(sink, name) : names_a_result(sink, name))) {
        if (renamed)
            log_note("an attribute named like a coordinate is written as \"%s\"", name);
        return put_name(sink, header, name, error);
    }
    char *longer = NULL;
    if (asprintf(&longer, "%s%s", RENAMED, name) < 0)
        return fail_memory(error);
    bool ok = put_attribute_name(sink, header, longer, true, error);
    free(longer);
    return ok;
}

static bool put_axis_names(const Sink *sink, Text *header, bool given, Error *error) {
    const Frame *frame = given ? sink->request->from : sink->request->to;
    for (int i = 0; i < (given ? sink->given : sink->results).count; i++) {
        const char *own = frame->axes[i].name;
        char name[64];
        snprintf(name, sizeof name, "%s%s", given && names_a_result(sink, own) ? RENAMED : "", own);
        if (!put_name(sink, header, name, error))
            return false;
    }
    return true;
}

static Coordinates coordinates_of(const Frame *frame, bool has_third, int precision) {
    Coordinates columns = {.count = has_third ? 3 : 2};
    for (int i = 0; i < 3; i++)
        columns.decimals[i] = coordinate_decimals(&frame->axes[i], precision);
    return columns;
}

static bool begin_layer(void *handle, const PointTarget *target, Error *error) {
    Sink *sink = handle;
    const PointRequest *request = sink->request;
    sink->attributes = target->contents.attributes;
    sink->attribute_count = target->contents.attribute_count;
    sink->results = coordinates_of(request->to, target->has_third, request->precision);
    if (request->append)
        sink->given =
            coordinates_of(request->from, target->contents.has_heights, request->precision);
    Text header = {};
    bool ok = put_axis_names(sink, &header, request->append, error);
    for (int i = 0; ok && i < sink->attribute_count; i++)
        ok = put_attribute_name(sink, &header, sink->attributes[i].name, false, error);
    ok = ok && (!request->append || put_axis_names(sink, &header, false, error));
    if (ok && header.size > 0) {
        ((char *)header.bytes.data)[header.size - 1] = '\n';
        ok = sink->recoder.is_open
                 ? write_recoded(sink, &header, error)
                 : output_write(sink->output, header.bytes.data, header.size, error);
    }
    buffer_free(&header.bytes);
    return ok;
}

static void *open_sink(const PointSource *source, const PointRequest *request, Output *output,
                       Error *error) {
    Sink *sink = malloc(sizeof *sink);
    if (!sink) {
        (void)fail_memory(error);
        return NULL;
    }
    *sink = (Sink){.source = *source, .request = request, .output = output};
    sink->separator = request->delimiter                    ? request->delimiter
                      : output_is_named(request, "tsv tab") ? '\t'
                                                            : ',';
    for (const char *special = "\",;|\t\r\n"; *special; special++)
        sink->needs_quotes[(uint8_t)*special] = true;
    sink->needs_quotes[(uint8_t)sink->separator] = true;
    if (!request->encoding ||
        recoder_open(&sink->recoder, request->encoding, NULL, FROM_UTF8, error))
        return sink;
    free(sink);
    return NULL;
}

static void release(PointBatch *batch) {
    Encoded *encoded = batch->writer_own;
    if (!encoded)
        return;
    buffer_free(&encoded->text.bytes);
    buffer_free(&encoded->values);
    buffer_free(&encoded->piece.packed);
    free(encoded);
}

static void close_sink(void *handle) {
    Sink *sink = handle;
    recoder_close(&sink->recoder);
    free(sink);
}

const PointWriter TEXT_WRITER = {.open = open_sink,
                                 .begin_layer = begin_layer,
                                 .encode = encode,
                                 .write = write_batch,
                                 .finish = finish,
                                 .release = release,
                                 .close = close_sink};
