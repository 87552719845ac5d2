#include "core/log.h"
#include "io/npy/header.h"
#include "io/npy/npy.h"

#include <stdio.h>
#include <stdlib.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "doubles are written as they are");

typedef struct {
    const PointRequest *request;
    Output *output;
    bool has_third;
    uint64_t rows;
} Sink;

typedef struct {
    Buffer points;
    size_t count;
} Rows;

static void *open_sink(const PointSource *, const PointRequest *request, Output *output,
                       Error *error) {
    Sink *sink = malloc(sizeof *sink);
    if (sink)
        *sink = (Sink){.request = request, .output = output};
    else
        (void)fail_memory(error);
    return sink;
}

static void note_attributes(const PointContents *contents) {
    char names[400] = "";
    size_t length = 0;
    for (int i = 0; i < contents->attribute_count && length < sizeof names; i++)
        length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", i ? ", " : "",
                                   contents->attributes[i].name);
    if (contents->attribute_count > 0)
        log_note("a .npy file holds only the coordinates, not %s%s", names,
                 length < sizeof names ? "" : "...");
}

static bool begin_layer(void *handle, const PointTarget *target, Error *) {
    Sink *sink = handle;
    sink->has_third = target->has_third;
    note_attributes(&target->contents);
    if (!target->has_third)
        log_note("the points have no heights, so the array's third column is 0");
    return true;
}

static bool encode(const void *handle, PointBatch *batch, Error *error) {
    const Sink *sink = handle;
    Rows *rows = batch_own(&batch->writer_own, sizeof *rows, error);
    if (!rows)
        return false;
    size_t count = batch->count;
    if (!buffer_reserve(&rows->points, count * sizeof(Point), error))
        return false;
    Point *points = rows->points.data;
    Points columns = npy_columns(batch->results, sink->request->to);
    for (size_t i = 0; i < count; i++)
        points[i] = points_get(columns, i);
    for (size_t i = 0; !sink->has_third && i < count; i++)
        points[i].z = isnan(points[i].x) ? NAN : 0;
    rows->count = batch->bad_count > 0 ? 0 : count;
    for (size_t i = 0; batch->bad_count > 0 && i < count; i++)
        if (!batch_drops(batch, i, sink->request))
            points[rows->count++] = points[i];
    return true;
}

static bool write_batch(void *handle, PointBatch *batch, Error *error) {
    Sink *sink = handle;
    const Rows *rows = batch->writer_own;
    uint64_t offset = NPY_WRITTEN_HEADER_BYTES + sink->rows * sizeof(Point);
    sink->rows += rows->count;
    return output_write_at(sink->output, offset, rows->points.data, rows->count * sizeof(Point),
                           error);
}

static bool finish(void *handle, Error *error) {
    const Sink *sink = handle;
    char header[NPY_WRITTEN_HEADER_BYTES];
    npy_header_print(sink->rows, header);
    return output_write_at(sink->output, 0, header, sizeof header, error);
}

static void release(PointBatch *batch) {
    Rows *rows = batch->writer_own;
    if (rows)
        buffer_free(&rows->points);
    free(rows);
}

// By path, since the header's count is known last.
const PointWriter NPY_WRITER = {.by_path = true,
                                .open = open_sink,
                                .begin_layer = begin_layer,
                                .encode = encode,
                                .write = write_batch,
                                .finish = finish,
                                .release = release,
                                .close = free};
