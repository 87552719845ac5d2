#include "cli/geoconv/layer.h"

#include "cli/geoconv/dispatch.h"
#include "cli/geoconv/notes.h"

// A sample is all of the input's start, and one point in so many after it.
enum { FULLY_CHECKED_BYTES = 1 << 20, SAMPLE_STRIDE = 256 };

typedef struct {
    Job *job;
    const PointLayer *declared;
    Converter *locator; // Finds the origin, for --origin first.
    PointContents contents;
    Circumstances circumstances;
    // The read stage sets these, each before any batch that depends on it is worked on.
    bool begun, prepared, anchored;
    uint64_t count; // Valid or not.
} Layer;

typedef struct {
    const Job *job;
    PointBatch points;
    Dispatch dispatch;
    bool decoded;
    ConverterOutcome outcome;
    size_t first_deep;
} Batch;

static bool probe(void *context, const PointBatch *batch, Points points, Points results,
                  size_t count, Error *error) {
    const Job *job = context;
    ConverterBatch work = {
        .input = points, .results = results, .count = count, .run_plan = dispatch_plan};
    ConverterOutcome outcome;
    return converter_run(job->converter, batch->worker, &work, &outcome, error);
}

static bool decode(const Layer *layer, Batch *batch, Error *error) {
    const Job *job = layer->job;
    PointBatch *points = &batch->points;
    if (batch->decoded)
        return true;
    batch->decoded = true;
    if (!job->source.reader->decode(job->source.file, points, error))
        return false;
    double height = isnan(job->request.height) ? 0 : job->request.height;
    for (size_t i = 0; !layer->contents.has_heights && i < points->count; i++)
        points->points.z[i] = height;
    return true;
}

// Marks the points that the converter rejected, beyond those that the reader had.
static bool mark_rejected(const Job *job, Converter *converter, const ConverterBatch *work,
                          PointBatch *batch, Error *error) {
    for (size_t i = 0; i < batch->count; i++) {
        if (!isnan(batch->results.x[i]) || batch_state(batch, i) != POINT_VALID)
            continue;
        if (batch->bad_count == 0 || i < batch->first_bad) {
            converter_explain(converter, batch->worker, work, i, error);
            job->source.reader->locate(job->source.file, batch, i, error);
        }
        if (!batch_mark_bad(batch, i, &job->request, error))
            return false;
    }
    return true;
}

// `work` says on which device, and how much is checked.
static bool compute(const Layer *layer, Converter *converter, ConverterBatch work, Batch *batch,
                    Error *error) {
    const Job *job = layer->job;
    PointBatch *points = &batch->points;
    work.input = points->points;
    work.results = points->results;
    work.epochs = layer->contents.has_epochs ? points->epochs : NULL;
    work.count = points->count;
    work.run_plan = dispatch_plan;
    if (converter_run(converter, points->worker, &work, &batch->outcome, error))
        return batch->outcome.rejected == points->empty_count + points->bad_count ||
               mark_rejected(job, converter, &work, points, error);
    if (error->status == STATUS_WRONG_RESULT)
        job->source.reader->locate(job->source.file, points, batch->outcome.at, error);
    return false;
}

// Or the batch's count.
static size_t first_valid(const PointBatch *batch) {
    size_t index = 0;
    while (index < batch->count && batch_state(batch, index) != POINT_VALID)
        index++;
    return index;
}

static bool take_sample(Layer *layer, Batch *batch, Error *error) {
    if (!decode(layer, batch, error))
        return false;
    size_t first = first_valid(&batch->points);
    layer->circumstances.has_sample = first < batch->points.count;
    layer->circumstances.sample = points_get(batch->points.points, first);
    return true;
}

// In the read stage. `first` is as first_valid gives it.
static bool look_ahead(const Layer *layer, Converter *converter, Batch *batch, size_t *first,
                       Error *error) {
    if (!decode(layer, batch, error) ||
        !compute(layer, converter, (ConverterBatch){}, batch, error))
        return false;
    *first = first_valid(&batch->points);
    return true;
}

static bool prepare(Layer *layer, Error *error) {
    layer->circumstances.has_origin = layer->job->has_origin;
    layer->circumstances.origin = layer->job->origin;
    layer->prepared = converter_prepare(layer->job->converter, &layer->circumstances, error);
    return layer->prepared;
}

static bool seek_origin(Layer *layer, Batch *batch, Error *error) {
    Job *job = layer->job;
    if (!layer->locator)
        layer->locator = converter_open_locator(job->converter, &layer->circumstances, error);
    size_t first = 0;
    if (!layer->locator || !look_ahead(layer, layer->locator, batch, &first, error))
        return false;
    if (first == batch->points.count)
        return true;
    Point given = points_get(batch->points.results, first);
    double unit = converter_to(layer->locator)->axes[0].unit;
    job->origin = point_of(given.x * unit, given.y * unit, given.z);
    job->has_origin = true;
    Error note;
    (void)fail(&note, "the origin is this first point: --origin %.15g,%.15g,%.12g", given.x,
               given.y, given.z);
    note_at(job, &batch->points, first, &note);
    return prepare(layer, error);
}

static bool seek_anchor(Layer *layer, Batch *batch, Error *error) {
    const Job *job = layer->job;
    size_t first = 0;
    if (!look_ahead(layer, job->converter, batch, &first, error))
        return false;
    layer->anchored = first < batch->points.count;
    return !layer->anchored || job->writer->anchor(job->sink, &batch->points, first, error);
}

// After the first read, which tells what the layer has. `batch` is NULL if that found the end.
static bool begin(Layer *layer, Batch *batch, Error *error) {
    const Job *job = layer->job;
    const PointReader *reader = job->source.reader;
    double epoch = job->choices->epoch;
    if (isnan(epoch) && layer->declared->epoch != 0)
        epoch = layer->declared->epoch;
    if (reader->contents(job->source.file).offers_epochs && isnan(epoch) &&
        converter_needs_epochs(job->converter))
        reader->take_epochs(job->source.file);
    PointContents contents = layer->contents = reader->contents(job->source.file);
    layer->circumstances =
        (Circumstances){.has_heights = contents.has_heights || !isnan(job->request.height),
                        .heights_above_sea = contents.heights_above_sea,
                        .has_epochs = contents.has_epochs,
                        .epoch = epoch,
                        .height_unit = contents.height_unit};
    layer->begun = true;
    layer->anchored = !job->writer->anchor;
    if (batch && !take_sample(layer, batch, error))
        return false;
    if ((job->has_origin || !job->choices->origin_is_first) && !prepare(layer, error))
        return false;
    PointTarget target = {.name = layer->declared->name,
                          .contents = contents,
                          .has_third = contents.has_heights || !job->request.to->keeps_2d,
                          .epoch = isnan(epoch) || contents.has_epochs ? 0 : epoch};
    return (!job->writer->states_crs ||
            converter_output_crs(job->converter, target.has_third, &target.crs, error)) &&
           (!job->writer->begin_layer || job->writer->begin_layer(job->sink, &target, error));
}

static ReadResult read_batch(void *context, void *slot, Error *error) {
    Layer *layer = context;
    Job *job = layer->job;
    Batch *batch = slot;
    batch->job = job;
    batch->points.device = NULL;
    job->request.for_gpu = run_uses_gpu(job->run);
    batch->decoded = false;
    batch->points.worker = job->request.threads;
    ReadResult result = job->source.reader->read(job->source.file, &batch->points, error);
    if (result == READ_FAILED ||
        (!layer->begun && !begin(layer, result == READ_BATCH ? batch : NULL, error)))
        return READ_FAILED;
    if (result == READ_END)
        return result;
    bool ready = (layer->prepared || seek_origin(layer, batch, error)) &&
                 (!layer->prepared || layer->anchored || seek_anchor(layer, batch, error));
    return ready ? READ_BATCH : READ_FAILED;
}

static size_t check_stride(CheckLevel level, uint64_t offset) {
    if (level == CHECK_OFF)
        return 0;
    return level == CHECK_ALL || offset < FULLY_CHECKED_BYTES ? 1 : SAMPLE_STRIDE;
}

static size_t valid_count(const PointBatch *batch) {
    return batch->count - batch->empty_count - batch->bad_count;
}

static bool work_on_batch(void *context, void *slot, int worker, Error *error) {
    const Layer *layer = context;
    const Job *job = layer->job;
    Batch *batch = slot;
    PointBatch *points = &batch->points;
    points->worker = worker;
    batch->dispatch = dispatch_for(job->run, points);
    points->device = &batch->dispatch.rows;
    if (!decode(layer, batch, error))
        return false;
    ConverterBatch work = {.device = &batch->dispatch,
                           .check_stride = check_stride(job->run->settings->check, points->offset),
                           .check_seed = points->offset};
    batch->outcome = (ConverterOutcome){};
    // Without a valid point, the converter may not be prepared yet.
    if (valid_count(points) > 0 && !compute(layer, job->converter, work, batch, error))
        return false;
    batch->first_deep = find_deep(&job->request, points);
    return job->writer->encode(job->sink, points, error);
}

static bool write_batch(void *context, void *slot, Error *error) {
    Layer *layer = context;
    Job *job = layer->job;
    Run *run = job->run;
    Batch *batch = slot;
    PointBatch *points = &batch->points;
    if (job->source.reader->review)
        job->source.reader->review(job->source.file, points);
    note_depth(job, points, batch->first_deep);
    note_stray(job, points, &batch->outcome);
    if (!job->writer->write(job->sink, points, error))
        return false;
    if (points->bad_count > 0 && run->failed == 0)
        job->first_bad = points->cause;
    layer->count += points->count - points->empty_count;
    run->count += valid_count(points);
    run->failed += points->bad_count;
    run->checked += batch->outcome.checked;
    job->max_error = fmax(job->max_error, batch->outcome.max_error);
    job->share_done += points->share;
    run_advance(run, job->share_done);
    return true;
}

static void release_batch(void *slot) {
    Batch *batch = slot;
    if (!batch->job)
        return;
    if (batch->job->writer->release)
        batch->job->writer->release(&batch->points);
    batch->job->source.reader->release(&batch->points);
    batch_free(&batch->points);
}

static void interrupt(void *context) {
    const Layer *layer = context;
    input_interrupt(layer->job->input);
}

bool layer_convert(Job *job, const PointLayer *declared, Error *error) {
    Layer layer = {.job = job, .declared = declared};
    Pipeline pipeline = {&layer,      sizeof(Batch), read_batch, work_on_batch,
                         write_batch, release_batch, interrupt};
    const PointReader *reader = job->source.reader;
    bool done = run_pipeline(job->run, &pipeline, error) &&
                (!reader->finish || reader->finish(job->source.file, layer.count, error));
    converter_close(layer.locator);
    return done;
}

PointProbe layer_probe(Job *job) {
    return (PointProbe){probe, job};
}
