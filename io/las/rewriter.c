#include "io/las/reader.h"
#include "io/las/waves.h"
#include "io/las/writers.h"

#include <stdlib.h>

typedef struct {
    LasSink sink;
    const LasReader *reader;
} Rewriter;

typedef struct {
    Tally tally;
    Buffer scratch;
} RewrittenBatch;

// Records that describe the old CRS, compression, order or extent.
static bool is_outdated(const LasRecord *record) {
    static const struct {
        const char *user;
        int id; // Or -1 for any.
    } OUTDATED[] = {{USER_PROJECTION, -1}, {"liblas", ID_WKT}, {USER_LASZIP, -1}, {"copc", -1},
                    {"entwine", 1},        {"entwine", 1000},  {"lasindex", -1},  {"LAStools", 10},
                    {"LAStools", 20},      {"LAStools", 30}};
    for (size_t i = 0; i < COUNT_OF(OUTDATED); i++)
        if (strcmp(record->user, OUTDATED[i].user) == 0 &&
            (OUTDATED[i].id < 0 || record->id == OUTDATED[i].id))
            return true;
    return false;
}

static void close_rewriter(void *state) {
    Rewriter *rewriter = state;
    las_sink_close(&rewriter->sink);
    free(rewriter);
}

static void *open_rewriter(const PointSource *source, const PointRequest *request, Output *output,
                           Error *error) {
    Rewriter *rewriter = calloc(1, sizeof *rewriter);
    if (!rewriter) {
        (void)fail_memory(error);
        return NULL;
    }
    if (!las_sink_open(&rewriter->sink, source, request, output, error)) {
        close_rewriter(rewriter);
        return NULL;
    }
    rewriter->reader = source->file;
    rewriter->sink.header = rewriter->reader->file.header;
    return rewriter;
}

static bool begin_layer(void *state, const PointTarget *target, Error *error) {
    return las_sink_take_target(&((Rewriter *)state)->sink, target, error);
}

static bool copy_vlrs(LasSink *sink, const LasFile *file, Error *error) {
    for (size_t i = 0; i < file->header.vlr_count; i++) {
        const LasRecord *record = las_record_at(file, i);
        struct __attribute__((packed)) {
            VlrHeader head;
            char content[UINT16_MAX];
        } vlr;
        if (!is_outdated(record) && !(input_read_at(file->input, record->start, &vlr,
                                                    sizeof vlr.head + record->size, error) &&
                                      las_sink_add_vlr(sink, vlr.head, vlr.content, error)))
            return false;
    }
    return true;
}

// Also keeps the bytes that a writer may add to the header, and put before the points.
static bool write_front(Rewriter *rewriter, Foresight foresight, Error *error) {
    LasSink *sink = &rewriter->sink;
    const LasFile *file = &rewriter->reader->file;
    Lattice input = las_reader_lattice(rewriter->reader);
    foresight.input = &input;
    foresight.height_unit = sink->height_unit;
    if (!las_sink_begin(sink, &foresight, error))
        return false;
    uint16_t standard = LESSER(las_header_size(file->header.minor), file->header.size);
    uint16_t added = LESSER(file->header.size - standard, UINT16_MAX - sink->header.size);
    sink->header.size += added;
    return destination_copy(&sink->file, file->input, standard, added, error) &&
           copy_vlrs(sink, file, error) && las_sink_add_own_vlrs(sink, error) &&
           destination_copy(&sink->file, file->input, file->vlrs_end,
                            file->header.points_start - file->vlrs_end, error) &&
           las_sink_begin_points(sink, error);
}

// Converts the corners of the header's bounds.
static bool claim_bounds(const Rewriter *rewriter, const PointBatch *batch, Box *box,
                         Error *error) {
    enum { CORNERS = 8 };
    const LasHeader *header = &rewriter->reader->file.header;
    const Lattice input = las_reader_lattice(rewriter->reader);
    const Lattice output = {.swapped = rewriter->sink.request->to->second_is_x};
    alignas(BUFFER_ALIGNMENT) double numbers[2][3 * CORNERS];
    Points corners = points_within(numbers[0], CORNERS);
    Points results = points_within(numbers[1], CORNERS);
    for (int i = 0; i < CORNERS; i++)
        points_set(corners, i,
                   lattice_order(&input, point_of(i & 1 ? header->max_x : header->min_x,
                                                  i & 2 ? header->max_y : header->min_y,
                                                  i & 4 ? header->max_z : header->min_z)));
    const PointProbe *probe = &rewriter->sink.source.probe;
    if (!probe->run(probe->context, batch, corners, results, CORNERS, error))
        return false;
    for (int i = 0; i < CORNERS; i++) {
        Point corner = lattice_order(&output, points_get(results, i));
        if (!isnan(corner.x))
            *box = box_join(*box, (Box){corner, corner});
    }
    return true;
}

static bool anchor(void *state, const PointBatch *batch, size_t index, Error *error) {
    Foresight foresight = foresight_at(batch, index);
    return claim_bounds(state, batch, &foresight.claimed, error) &&
           write_front(state, foresight, error);
}

static uint8_t *records_of(const PointBatch *batch) {
    return ((LasBatch *)batch->reader_own)->records.data;
}

static bool encode(const void *state, PointBatch *batch, Error *error) {
    const LasSink *sink = &((const Rewriter *)state)->sink;
    RewrittenBatch *own = batch_own(&batch->writer_own, sizeof *own, error);
    if (!own)
        return false;
    own->tally.count = 0;
    if (!has_valid_point(batch))
        return true;
    if (las_shape(sink->header.format).wave &&
        !waves_turn(sink, batch, records_of(batch), &own->scratch, error))
        return false;
    las_sink_encode(sink, batch, records_of(batch), &own->tally);
    return true;
}

static bool write_batch(void *state, PointBatch *batch, Error *error) {
    const RewrittenBatch *own = batch->writer_own;
    return las_sink_write(&((Rewriter *)state)->sink, batch, records_of(batch), &own->tally, error);
}

// Points find their waveforms by offsets from the start of that record, so it may move.
static bool copy_evlrs(LasSink *sink, const LasFile *file, Error *error) {
    for (size_t i = file->header.vlr_count; i < file->record_count; i++) {
        const LasRecord *record = las_record_at(file, i);
        if (is_outdated(record))
            continue;
        if (record->start == file->header.waves_start)
            sink->header.waves_start = sink->file.size;
        if (sink->header.evlr_count++ == 0)
            sink->header.evlrs_start = sink->file.size;
        if (!destination_copy(&sink->file, file->input, record->start,
                              sizeof(EvlrHeader) + record->size, error))
            return false;
    }
    return true;
}

static bool finish(void *state, Error *error) {
    Rewriter *rewriter = state;
    LasSink *sink = &rewriter->sink;
    bool has_wave_file =
        las_shape(sink->header.format).wave && sink->header.encoding & ENCODING_WAVES_OUTSIDE;
    return (sink->has_begun || write_front(rewriter, (Foresight){}, error)) &&
           las_sink_end_points(sink, error) && copy_evlrs(sink, &rewriter->reader->file, error) &&
           las_sink_finish(sink, error) &&
           (!has_wave_file ||
            waves_copy_file(sink->request, output_path(sink->file.output), error));
}

static void release(PointBatch *batch) {
    RewrittenBatch *own = batch->writer_own;
    if (own)
        buffer_free(&own->scratch);
    free(own);
}

const PointWriter LAS_REWRITER = {
    .by_path = true,
    .states_crs = true,
    .open = open_rewriter,
    .begin_layer = begin_layer,
    .anchor = anchor,
    .encode = encode,
    .write = write_batch,
    .finish = finish,
    .release = release,
    .close = close_rewriter,
};
