#include "io/las/reader.h"

#include <inttypes.h>
#include <stdlib.h>

enum { BATCH_BYTES = 192 << 10 }; // With its points and results, a batch stays in a core's cache.

static void close_reader(void *file) {
    LasReader *reader = file;
    laz_source_close(reader->laz);
    las_file_close(&reader->file);
    free(reader->crs.text);
    free(reader->fields);
    free(reader->attributes);
    free(reader);
}

static bool list_attributes(LasReader *reader, Error *error) {
    reader->fields = las_fields_of_file(&reader->file, &reader->field_count, error);
    if (!reader->fields)
        return false;
    reader->attributes = calloc((size_t)reader->field_count, sizeof(Attribute));
    if (!reader->attributes)
        return fail_memory(error);
    for (int i = 0; i < reader->field_count; i++)
        reader->attributes[i] =
            (Attribute){reader->fields[i].name, las_field_attribute_type(&reader->fields[i])};
    return true;
}

static void *open_reader(Input *input, const PointRequest *request, Error *error) {
    LasReader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        (void)fail_memory(error);
        return NULL;
    }
    reader->request = request;
    bool opened = las_file_open(&reader->file, input, error) && list_attributes(reader, error);
    if (opened && reader->file.is_compressed) {
        reader->laz = laz_source_open(&reader->file, error);
        opened = reader->laz;
    }
    if (opened)
        return reader;
    close_reader(reader);
    return NULL;
}

static bool open_layer(void *file, int, PointLayer *layer, Error *error) {
    LasReader *reader = file;
    bool done = crs_read(&reader->file, reader->request, &reader->crs, error);
    layer->crs = reader->crs.text;
    return done;
}

static PointContents contents(const void *file) {
    const LasReader *reader = file;
    const PointRequest *request = reader->request;
    // A pipeline takes numbers as they are, and a 3D CRS has its own unit.
    double of_file =
        request->from->keeps_2d && request->heights != ABOVE_UNSTATED ? reader->crs.height_unit : 0;
    return (PointContents){.has_heights = true,
                           .height_unit = request->height_unit > 0 ? request->height_unit : of_file,
                           .attributes = reader->attributes,
                           .attribute_count = reader->field_count};
}

static bool reserve_records(const LasReader *reader, LasBatch *own, Error *error) {
    return buffer_reserve(&own->records, own->extent.count * reader->file.header.record_size,
                          error);
}

// Only says which points the batch has, unless they must be decompressed in order.
static ReadResult read_batch(void *file, PointBatch *batch, Error *error) {
    LasReader *reader = file;
    const LasHeader *header = &reader->file.header;
    if (reader->points_read == header->count)
        return READ_END;
    LasBatch *own = batch_own(&batch->reader_own, sizeof *own, error);
    if (!own)
        return READ_FAILED;
    own->first = reader->points_read;
    batch->offset = own->first * header->record_size;
    if (reader->laz && laz_source_has_chunks(reader->laz)) {
        own->extent = laz_next_chunk(reader->laz);
    } else {
        size_t bytes = reader->request->batch_bytes ? reader->request->batch_bytes : BATCH_BYTES;
        size_t count = LESSER(DIVIDE_UP(bytes, header->record_size), header->count - own->first);
        own->extent =
            (Extent){header->points_start + batch->offset, count * header->record_size, count};
        if (reader->laz && !(reserve_records(reader, own, error) &&
                             laz_read_next(reader->laz, own->records.data, count, error)))
            return READ_FAILED;
    }
    reader->points_read += own->extent.count;
    batch->share = (double)own->extent.count / (double)header->count;
    return READ_BATCH;
}

static bool fetch_records(const LasReader *reader, LasBatch *own, Error *error) {
    if (!reserve_records(reader, own, error))
        return false;
    if (!reader->laz)
        return input_read_at(reader->file.input, own->extent.start, own->records.data,
                             own->extent.size, error);
    return !laz_source_has_chunks(reader->laz) ||
           laz_read_chunk(reader->laz, own->extent, &own->scratch, own->records.data, error);
}

Lattice las_reader_lattice(const LasReader *reader) {
    const LasHeader *header = &reader->file.header;
    return (Lattice){header->scale, header->offset, reader->request->from->second_is_x};
}

static bool decode(const void *file, PointBatch *batch, Error *error) {
    const LasReader *reader = file;
    LasBatch *own = batch->reader_own;
    size_t count = own->extent.count;
    if (!fetch_records(reader, own, error) || !batch_reserve(batch, count, error))
        return false;
    Lattice lattice = las_reader_lattice(reader);
    Points points = batch->points;
    const uint8_t *records = own->records.data;
    size_t size = reader->file.header.record_size;
    for (size_t i = 0; i < count; i++)
        points_set(points, i, lattice_decode(&lattice, records + i * size));
    batch->count = count;
    return true;
}

static void get_values(const void *file, const PointBatch *batch, size_t index,
                       AttributeValue *values) {
    const LasReader *reader = file;
    const LasBatch *own = batch->reader_own;
    const uint8_t *record =
        (const uint8_t *)own->records.data + index * reader->file.header.record_size;
    for (int i = 0; i < reader->field_count; i++)
        values[i] = las_field_get(&reader->fields[i], record);
}

static void locate(const void *file, const PointBatch *batch, size_t index, Error *error) {
    const LasReader *reader = file;
    const LasBatch *own = batch->reader_own;
    error_set(error, error->status, "%s: point %" PRIu64 ": %s", reader->file.name,
              own->first + index + 1, error->message);
}

static void release(PointBatch *batch) {
    LasBatch *own = batch->reader_own;
    if (!own)
        return;
    buffer_free(&own->records);
    buffer_free(&own->scratch);
    free(own);
}

const PointReader LAS_READER = {
    .open = open_reader,
    .open_layer = open_layer,
    .read = read_batch,
    .contents = contents,
    .decode = decode,
    .values = get_values,
    .locate = locate,
    .release = release,
    .close = close_reader,
};
