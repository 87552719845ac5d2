// A libFuzzer target: takes bytes through the reader of FUZZED_FORMAT and into a writer, with the
// points as their own results. The last byte picks the options, so any real file is a seed.
#include "io/points/formats.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

extern const PointFormat FUZZED_FORMAT;

enum { MOST_BATCHES = 64 }; // A small LAZ file can hold millions of points.

typedef struct {
    PointRequest request;
    PointSource source;
    const PointWriter *writer;
    void *sink;
    PointContents contents;
    PointBatch batch;
    bool anchored;
    Error error;
} Trial;

static bool copy_points(void *, const PointBatch *, Points points, Points results, size_t count,
                        Error *) {
    for (size_t i = 0; i < count; i++)
        points_set(results, i, points_get(points, i));
    return true;
}

static bool is_within(const Frame *frame, Point point) {
    return fabs(point.x) <= frame->axes[0].limit && fabs(point.y) <= frame->axes[1].limit &&
           fabs(point.z) <= frame->axes[2].limit;
}

static bool convert_point(Trial *trial, size_t index) {
    PointBatch *batch = &trial->batch;
    if (!trial->contents.has_heights)
        batch->points.z[index] = 0;
    Point point = points_get(batch->points, index);
    if (!is_within(trial->request.from, point)) {
        (void)fail(&trial->error, "out of range");
        trial->source.reader->locate(trial->source.file, batch, index, &trial->error);
        return batch_mark_bad(batch, index, &trial->request, &trial->error);
    }
    points_set(batch->results, index, point);
    if (trial->anchored || !trial->writer->anchor)
        return true;
    trial->anchored = true;
    return trial->writer->anchor(trial->sink, batch, index, &trial->error);
}

static bool pass_batch(Trial *trial) {
    const PointReader *reader = trial->source.reader;
    PointBatch *batch = &trial->batch;
    bool ok = reader->decode(trial->source.file, batch, &trial->error);
    for (size_t i = 0; ok && i < batch->count; i++)
        ok = batch_state(batch, i) != POINT_VALID || convert_point(trial, i);
    if (!ok || !trial->writer->encode(trial->sink, batch, &trial->error))
        return false;
    if (reader->review)
        reader->review(trial->source.file, batch);
    return trial->writer->write(trial->sink, batch, &trial->error);
}

static bool pass_layer(Trial *trial) {
    const PointReader *reader = trial->source.reader;
    const PointWriter *writer = trial->writer;
    void *file = trial->source.file;
    Error *error = &trial->error;
    PointLayer layer = {};
    if (reader->open_layer && !reader->open_layer(file, 0, &layer, error))
        return false;
    ReadResult result = reader->read(file, &trial->batch, error);
    if (result == READ_FAILED)
        return false;
    trial->contents = reader->contents(file);
    PointTarget target = {.contents = trial->contents, .has_third = true};
    bool ok = !writer->begin_layer || writer->begin_layer(trial->sink, &target, error);
    for (int i = 0; ok && result == READ_BATCH && i < MOST_BATCHES; i++) {
        ok = pass_batch(trial);
        result = ok ? reader->read(file, &trial->batch, error) : READ_FAILED;
    }
    return ok && result == READ_END && (!reader->finish || reader->finish(file, 1, error)) &&
           (!writer->finish || writer->finish(trial->sink, error));
}

static void pass_input(Trial *trial, Input *input) {
    const PointFormat *format = &FUZZED_FORMAT;
    PointRequest *request = &trial->request;
    if (format->reads && !format->reads(input, request))
        return;
    trial->writer = point_writer_for(format, request, &trial->error);
    void *file = trial->writer ? format->reader->open(input, request, &trial->error) : NULL;
    if (!file)
        return;
    trial->source = (PointSource){format->reader, file, 1, {copy_points, NULL}};
    OutputRules rules = {.by_path = trial->writer->by_path};
    Output *output = output_open(request->output, &rules, &trial->error);
    trial->sink =
        output ? trial->writer->open(&trial->source, request, output, &trial->error) : NULL;
    if (trial->sink) {
        (void)pass_layer(trial);
        if (trial->writer->release)
            trial->writer->release(&trial->batch);
        format->reader->release(&trial->batch);
        batch_free(&trial->batch);
        trial->writer->close(trial->sink);
    }
    output_close(output);
    format->reader->close(file);
}

static PointRequest request_for(const char *path, uint8_t choice) {
    static const char *const OUTPUTS[] = {"csv", "csv", "las", "npy"};
    static const Frame *const FRAMES[] = {&FRAME_LLA, &FRAME_PROJECTED};
    return (PointRequest){.input = path,
                          .output = "/dev/null",
                          .options.format = OUTPUTS[choice & 3],
                          .append = (choice & 3) == 1,
                          .from = FRAMES[choice >> 2 & 1],
                          .to = &FRAME_ECEF,
                          .needs_heights = true,
                          .on_error = (OnError)((choice >> 3 & 3) % 3),
                          .height = choice & 32 ? 5 : NAN,
                          .batch_bytes = choice & 64 ? 97 : 0,
                          .precision = choice & 128 ? PRECISION_FULL : 4,
                          .offset = {NAN, NAN, NAN},
                          .threads = 1};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    int memory = memfd_create("input", 0);
    if (memory < 0 || write(memory, data, size - 1) != (ssize_t)size - 1)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", memory);
    Trial trial = {.request = request_for(path, data[size - 1])};
    Input *input = input_open(path, &trial.error);
    if (input)
        pass_input(&trial, input);
    input_close(input);
    close(memory);
    return 0;
}
