#include "io/npy/header.h"
#include "io/npy/npy.h"
#include "io/points/formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

enum { BATCH_ROWS = 8192 }; // With its results, a batch stays in a core's cache.

typedef struct {
    Input *input;
    const PointRequest *request;
    const char *name;
    NpyHeader header;
    bool in_order; // It is read as it arrives; else each thread reads its own batches.
    uint64_t next_row;
} Array;

typedef struct {
    uint64_t first_row;
    size_t rows;
    Buffer bytes;
} Slice;

static size_t row_bytes(const Array *array) {
    return 3 * array->header.number_bytes;
}

static bool holds_its_rows(const Array *array, uint64_t data_bytes, Error *error) {
    uint64_t rows = array->header.rows;
    if (data_bytes < rows * row_bytes(array))
        return fail(error, "%s: is cut short: it has %" PRIu64 " of its %" PRIu64 " rows",
                    array->name, data_bytes / row_bytes(array), rows);
    return data_bytes == rows * row_bytes(array) ||
           fail(error, "%s: more follows its %" PRIu64 " rows; save one array in each file",
                array->name, rows);
}

static bool inspect(Array *array, Error *error) {
    const InputFacts *facts = input_facts(array->input);
    array->name = facts->name;
    if (array->request->columns)
        return fail_usage(error,
                          "%s: --columns is for text; an array's three columns are taken "
                          "in order",
                          array->name);
    if (!npy_header_read(array->input, &array->header, error))
        return false;
    array->in_order = facts->is_stream && !array->header.by_column;
    if (facts->is_stream) // Only the rest is spooled.
        array->header.data_offset = 0;
    return array->in_order ||
           (input_as_file(array->input, error) &&
            holds_its_rows(array, facts->size - array->header.data_offset, error));
}

static void *open_array(Input *input, const PointRequest *request, Error *error) {
    Array *array = malloc(sizeof *array);
    if (!array) {
        (void)fail_memory(error);
        return NULL;
    }
    *array = (Array){.input = input, .request = request};
    if (inspect(array, error))
        return array;
    free(array);
    return NULL;
}

// The last slice asks for one byte more, which must not be there.
static bool take_slice(Array *array, Slice *slice, Error *error) {
    bool last = array->next_row == array->header.rows;
    size_t size = slice->rows * row_bytes(array);
    size_t count = 0;
    return input_fill(array->input, slice->bytes.data, size + last, &count, error) &&
           (count == size ||
            holds_its_rows(array, slice->first_row * row_bytes(array) + count, error));
}

static bool cut_slice(Array *array, Slice *slice, Error *error) {
    size_t asked = array->request->batch_bytes;
    size_t most = asked ? DIVIDE_UP(asked, row_bytes(array)) : BATCH_ROWS;
    slice->first_row = array->next_row;
    slice->rows = LESSER(most, array->header.rows - array->next_row);
    array->next_row += slice->rows;
    return buffer_reserve(&slice->bytes, slice->rows * row_bytes(array) + 1, error) &&
           (!array->in_order || take_slice(array, slice, error));
}

static ReadResult read_batch(void *file, PointBatch *batch, Error *error) {
    Array *array = file;
    Slice *slice = batch_own(&batch->reader_own, sizeof *slice, error);
    if (!slice)
        return READ_FAILED;
    if (!cut_slice(array, slice, error))
        return READ_FAILED;
    if (slice->rows == 0)
        return READ_END;
    batch->offset = slice->first_row * row_bytes(array);
    batch->share = (double)slice->rows / (double)array->header.rows;
    return READ_BATCH;
}

static PointContents contents(const void *file) {
    const Array *array = file;
    return (PointContents){.has_heights = true, .height_unit = array->request->height_unit};
}

static bool fetch(const Array *array, Slice *slice, Error *error) {
    const NpyHeader *header = &array->header;
    size_t runs = header->by_column ? 3 : 1;
    size_t step = row_bytes(array) / runs;
    for (size_t i = 0; i < runs; i++)
        if (!input_read_at(
                array->input, header->data_offset + (i * header->rows + slice->first_row) * step,
                (char *)slice->bytes.data + i * slice->rows * step, slice->rows * step, error))
            return false;
    return true;
}

static void swap_bytes(void *numbers, size_t count, size_t width) {
    for (size_t i = 0; width == 4 && i < count; i++)
        ((uint32_t *)numbers)[i] = __builtin_bswap32(((uint32_t *)numbers)[i]);
    for (size_t i = 0; width == 8 && i < count; i++)
        ((uint64_t *)numbers)[i] = __builtin_bswap64(((uint64_t *)numbers)[i]);
}

// Says whether any point lacks its third coordinate. The steps count numbers.
static inline __attribute__((always_inline)) bool spread(const void *numbers, bool single,
                                                         size_t row_step, size_t column_step,
                                                         size_t rows, Points columns) {
    bool lacking = false;
    for (size_t i = 0; i < rows; i++) {
        double row[3];
        FOR_UNROLLED (size_t column = 0; column < 3; column++) {
            size_t at = i * row_step + column * column_step;
            row[column] = single ? ((const float *)numbers)[at] : ((const double *)numbers)[at];
        }
        points_set(columns, i, point_of(row[0], row[1], row[2]));
        lacking |= isnan(row[2]);
    }
    return lacking;
}

static bool decode(const void *file, PointBatch *batch, Error *error) {
    const Array *array = file;
    const NpyHeader *header = &array->header;
    const PointRequest *request = array->request;
    Slice *slice = batch->reader_own;
    size_t rows = slice->rows;
    if (!batch_reserve(batch, rows, error) || (!array->in_order && !fetch(array, slice, error)))
        return false;
    batch->count = rows;
    void *numbers = slice->bytes.data;
    if (header->big_endian)
        swap_bytes(numbers, 3 * rows, header->number_bytes);
    Points points = npy_columns(batch->points, request->from);
    size_t row_step = header->by_column ? 1 : 3;
    size_t column_step = header->by_column ? rows : 1;
    bool lacking = header->number_bytes == 4
                       ? spread(numbers, true, row_step, column_step, rows, points)
                       : spread(numbers, false, row_step, column_step, rows, points);
    for (size_t i = 0; lacking && i < rows; i++) {
        if (isnan(points.x[i]) && isnan(points.y[i]) && isnan(points.z[i]))
            batch_mark_empty(batch, i);
        else if (isnan(points.z[i]) && request->from->axes[2].is_height)
            points.z[i] = request->height;
    }
    return true;
}

static void locate(const void *file, const PointBatch *batch, size_t index, Error *error) {
    const Array *array = file;
    const Slice *slice = batch->reader_own;
    error_set(error, error->status, "%s[%" PRIu64 "]: %s", array->name, slice->first_row + index,
              error->message);
}

static void release(PointBatch *batch) {
    Slice *slice = batch->reader_own;
    if (slice)
        buffer_free(&slice->bytes);
    free(slice);
}

static bool reads(Input *input, const PointRequest *) {
    const InputFacts *facts = input_facts(input);
    const char *extension = strrchr(facts->path, '.');
    return !facts->unreadable && (strncmp(facts->head, NPY_MAGIC, strlen(NPY_MAGIC)) == 0 ||
                                  (extension && strcasecmp(extension, ".npy") == 0));
}

static bool writes(const PointRequest *request) {
    return output_is_named(request, "npy");
}

static const PointReader READER = {.open = open_array,
                                   .read = read_batch,
                                   .contents = contents,
                                   .decode = decode,
                                   .locate = locate,
                                   .release = release,
                                   .close = free};

const PointFormat NPY_FORMAT = {.title = "a .npy file",
                                .reads = reads,
                                .writes = writes,
                                .reader = &READER,
                                .writer = &NPY_WRITER};
