#include "cli/medianfilt/job.h"

#include "cli/medianfilt/compute.h"
#include "core/clock.h"
#include "core/log.h"
#include "io/raster/cut.h"
#include "io/raster/sink.h"

#include <cpl_conv.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    Run *run;
    const FilterSettings *settings;
    Inputs *inputs;
    RankFilter filter;
    RasterFormat format;
    Marking marking;
    bool merges_bands; // The layers are the bands of one input.
    int ranks;         // Results per pixel and band.
    int first_row;     // Of the result, in its input.
    Layout layout;
    Piece piece;   // The last that was read.
    Swath *swaths; // One per input.
    Computer computer;
    RasterSink sink, counts;
    double shared_read, shared_write; // Seconds of those stages that the workers spent.
} Job;

typedef struct {
    Piece piece;
    RankBlock blocks[LAYOUT_MOST_BATCH_BANDS];
    Buffer memory[LAYOUT_MOST_BATCH_BANDS];
    Buffer masks[LAYOUT_MOST_BATCH_BANDS];     // The input's, where they are copied.
    SinkBand results[LAYOUT_MOST_BATCH_BANDS]; // The first rank.
    Buffer tiles;
    uint64_t count, checked;
    double shared_read, shared_write;
} Batch;

static bool is_alpha(const Job *job, int band) {
    return job->inputs->sources->bands[band].is_alpha;
}

static int measured_bands_before(const Job *job, int end) {
    int count = 0;
    for (int band = 0; band < end; band++)
        count += !is_alpha(job, band);
    return count;
}

// Alpha follows the results' validity: a pixel keeps its own, a filled hole takes the greatest
// around it, and an invalid result gets 0.
static RankFilter alpha_filter(RankFilter filter) {
    filter.statistic = STAT_PERCENTILE;
    filter.numerator = filter.denominator = 1;
    filter.despike = !filter.layers;
    filter.despike_threshold = INFINITY;
    filter.has_nodata = false;
    filter.has_fill = true;
    filter.fill = 0;
    return filter;
}

static RankFilter filter_for(const Job *job, int band) {
    return is_alpha(job, band) ? alpha_filter(job->filter) : job->filter;
}

// Where a layer of a band's block comes from.
typedef struct {
    const Swath *swath;
    int band;
} Layer;

static Layer layer_at(const Job *job, int band, int layer) {
    return job->merges_bands ? (Layer){job->swaths, layer} : (Layer){&job->swaths[layer], band};
}

static bool passes_through(const Job *job, int band) {
    return is_alpha(job, band) && !job->marking.renewed;
}

// `scratch` is needed only where workers read.
static bool cut_band(const Job *job, Batch *batch, int index, Buffer *scratch, Error *error) {
    int band = batch->piece.first_band + index;
    Region region = batch->piece.region;
    RankFilter filter = filter_for(job, band);
    RankBlock *block = &batch->blocks[index];
    bool masked = sink_takes_mask(&job->sink, band * job->ranks);
    RankRequest request = {region.width, region.height, masked && job->marking.renewed,
                           job->settings->counts != NULL};
    if (!rank_block_allocate(block, &batch->memory[index], &filter, request, error))
        return false;
    if (masked && !job->marking.renewed) {
        Buffer *mask = &batch->masks[index];
        if (!buffer_reserve(mask, block->result_layer_stride, error))
            return false;
        swath_copy_mask(job->swaths, band, region, mask->data, block->result_pitch);
    }
    if (passes_through(job, band)) {
        swath_copy_pixels(job->swaths, band, region, block->results, block->result_pitch);
        return true;
    }
    for (int i = 0; i < job->inputs->count; i++)
        block->has_invalid |= swath_needs_state(&job->swaths[i], region);
    for (int i = 0; i < GREATER(filter.layers, 1); i++) {
        Layer layer = layer_at(job, band, i);
        if (!job->layout.reads_plainly)
            swath_cut(layer.swath, layer.band, region, block, i);
        else if (!cut_from_file(layer.swath, layer.band, region, block, i, scratch, error))
            return false;
    }
    return true;
}

static bool advance_input(Job *job, int index, Error *error) {
    Swath *swath = &job->swaths[index];
    if (index < job->inputs->kept_open || !swath_is_behind(swath, job->piece))
        return swath_advance(swath, job->piece, error);
    RasterSource *source = &job->inputs->sources[index];
    bool ok = source_resume(source, error) && swath_advance(swath, job->piece, error);
    source_suspend(source);
    return ok;
}

static ReadResult read_batch(void *argument, void *slot, Error *error) {
    Job *job = argument;
    Batch *batch = slot;
    if (!layout_next(&job->layout, &job->piece))
        return READ_END;
    batch->piece = job->piece;
    if (job->layout.reads_plainly)
        return READ_BATCH;
    bool ok = true;
    for (int i = 0; ok && i < job->inputs->count; i++)
        ok = advance_input(job, i, error);
    for (int i = 0; ok && i < job->layout.batch_bands; i++)
        ok = cut_band(job, batch, i, NULL, error);
    return ok ? READ_BATCH : READ_FAILED;
}

static void mark_nodata(const Job *job, int band, RankBlock *block) {
    const Neighbours *neighbours = job->inputs->neighbours;
    bool is_in_masks = neighbours && neighbours->nodata_clashes;
    bool found = false;
    for (int i = 0; i < GREATER(job->filter.layers, 1); i++) {
        Layer layer = layer_at(job, band, i);
        Nodata nodata = layer.swath->source->bands[layer.band].nodata.matches;
        found |= swath_mark_nodata(&job->filter, is_in_masks ? (Nodata){} : nodata, block, i);
    }
    block->has_invalid = found;
}

static bool filter_batch(const Job *job, Batch *batch, int worker, Error *error) {
    const RasterSource *source = job->inputs->sources;
    Region region = region_moved(batch->piece.region, 0, job->first_row);
    batch->count = batch->checked = 0;
    for (int i = 0; i < job->layout.batch_bands; i++) {
        int band = batch->piece.first_band + i;
        if (passes_through(job, band))
            continue;
        RankFilter filter = filter_for(job, band);
        RankBlock block = batch->blocks[i];
        mark_nodata(job, band, &block);
        uint64_t checked = 0;
        if (!computer_filter(&job->computer, worker, &filter, &block, &batch->memory[i], region,
                             &checked, error))
            return fail_as(error, error->status, "%s: band %d: %s", source->name,
                           source->bands[band].number, error->message);
        if (is_alpha(job, band))
            continue;
        batch->count += (uint64_t)region.width * (uint64_t)region.height;
        batch->checked += checked;
    }
    return true;
}

static SinkBand result_of(const Job *job, const Batch *batch, int index, int rank) {
    const RankBlock *block = &batch->blocks[index];
    const uint8_t *mask = job->marking.renewed ? block->result_valid : batch->masks[index].data;
    size_t at = (size_t)rank * block->result_layer_stride;
    return (SinkBand){(uint8_t *)block->results + at * (size_t)pixel_bytes(job->filter.type),
                      mask ? mask + at : NULL, block->result_pitch};
}

static bool work_on_batch(void *argument, void *slot, int worker, Error *error) {
    const Job *job = argument;
    Batch *batch = slot;
    double began = clock_seconds();
    for (int i = 0; job->layout.reads_plainly && i < job->layout.batch_bands; i++)
        if (!cut_band(job, batch, i, &job->computer.scratch[worker], error))
            return false;
    batch->shared_read = clock_seconds() - began;
    if (!filter_batch(job, batch, worker, error))
        return false;
    began = clock_seconds();
    for (int i = 0; i < job->layout.batch_bands; i++)
        batch->results[i] = result_of(job, batch, i, 0);
    bool ok = sink_prepare(&job->sink, batch->piece.region, batch->results, &batch->tiles, error);
    batch->shared_write = clock_seconds() - began;
    return ok;
}

static bool write_results(Job *job, const Batch *batch, Error *error) {
    Piece piece = batch->piece;
    int count = job->layout.batch_bands;
    if (job->ranks == 1)
        return sink_write(&job->sink, piece.region, piece.first_band, count, batch->results,
                          &batch->tiles, error);
    for (int i = 0; i < count * job->ranks; i++) {
        SinkBand band = result_of(job, batch, i / job->ranks, i % job->ranks);
        if (!sink_write(&job->sink, piece.region, piece.first_band * job->ranks + i, 1, &band, NULL,
                        error))
            return false;
    }
    return true;
}

static bool write_counts(Job *job, const Batch *batch, Error *error) {
    for (int i = 0; i < job->layout.batch_bands; i++) {
        int band = batch->piece.first_band + i;
        SinkBand counts = {batch->blocks[i].counts, NULL, batch->blocks[i].result_pitch};
        if (!is_alpha(job, band) &&
            !sink_write(&job->counts, batch->piece.region, measured_bands_before(job, band), 1,
                        &counts, NULL, error))
            return false;
    }
    return true;
}

static bool write_batch(void *argument, void *slot, Error *error) {
    Job *job = argument;
    const Batch *batch = slot;
    if (!write_results(job, batch, error) ||
        (job->settings->counts && !write_counts(job, batch, error)))
        return false;
    job->shared_read += batch->shared_read;
    job->shared_write += batch->shared_write;
    job->run->count += batch->count;
    job->run->checked += batch->checked;
    run_advance(job->run, (double)job->run->count / (double)job->computer.total);
    return true;
}

static void release_batch(void *slot) {
    Batch *batch = slot;
    for (int i = 0; i < LAYOUT_MOST_BATCH_BANDS; i++) {
        buffer_free(&batch->memory[i]);
        buffer_free(&batch->masks[i]);
    }
    buffer_free(&batch->tiles);
}

static void plan_filter(Job *job) {
    const RasterSource *source = job->inputs->sources;
    RankFilter *filter = &job->filter;
    filter->type = source->type;
    job->merges_bands = job->settings->stack && job->inputs->count == 1;
    if (job->settings->stack)
        filter->layers = job->merges_bands ? source->band_count : job->inputs->count;
    job->ranks = filter->statistic == STAT_SORT ? filter->layers : 1;
    job->marking = marking_choose(job->inputs, filter, format_is_tiff(job->format));
    Nodata nodata = job->marking.nodata.matches;
    filter->has_nodata = nodata.present;
    filter->nodata = nodata.bits;
    PixelBits nan = filter->type == PIXEL_F32 ? 0x7fc00000 : 0x7ff8000000000000;
    filter->has_fill = job->marking.renewed && (job->marking.nodata.present || filter->layers);
    filter->fill = nodata.present ? nodata.bits : pixel_is_float(filter->type) ? nan : 0;
}

static bool plan_reading(Job *job, Error *error) {
    const Settings *settings = job->run->settings;
    Edge edge = job->settings->edge;
    Layout *layout = &job->layout;
    *layout = layout_plan(job->inputs, (LayoutRequest){.window = job->filter.window,
                                                       .wraps_rows = edge == EDGE_WRAP,
                                                       .layers = job->filter.layers,
                                                       .threads = settings->threads,
                                                       .batch_bytes = settings->batch_bytes});
    if (!CPLGetConfigOption("GDAL_CACHEMAX", NULL))
        gdal_allow_cache((int64_t)layout->cache_bytes * job->run->lanes);
    Edge edge_x = filter_edge_x(job->settings, job->inputs);
    if (edge_x != edge)
        log_detail("the raster spans 360 degrees, so windows wrap from east to west");
    log_detail("batches of %dx%d in %d panels, on %d threads", layout->batch_width,
               layout->batch_height, (layout->width - 1) / layout->panel_width + 1,
               layout->threads);
    job->swaths = calloc((size_t)job->inputs->count, sizeof *job->swaths);
    for (int i = 0; job->swaths && i < job->inputs->count; i++)
        job->swaths[i] = (Swath){.source = &job->inputs->sources[i],
                                 .neighbours = job->inputs->neighbours,
                                 .layout = layout,
                                 .edge_x = edge_x,
                                 .edge_y = edge};
    return job->swaths || fail_memory(error);
}

static bool open_sink(Job *job, RasterSink *sink, SinkRequest request, Error *error) {
    request.source = job->inputs->sources;
    request.layout = &job->layout;
    request.first_row = job->first_row;
    if (!request.format.driver)
        request.format.driver = format_driver(request.name, NULL, request.source, error);
    Output *output = request.format.driver
                         ? run_open_output(job->run, request.name, true,
                                           (const char *const *)job->inputs->files, error)
                         : NULL;
    if (!output)
        return false;
    request.path = output_path(output);
    return sink_create(sink, request, job->run->settings->threads, error);
}

static bool open_sinks(Job *job, const char *name, Error *error) {
    const FilterSettings *settings = job->settings;
    SinkRequest results = {.name = name,
                           .format = job->format,
                           .marking = job->marking,
                           .band_count = job->layout.band_count * job->ranks,
                           .ranks = job->ranks,
                           .merges_bands = job->merges_bands};
    SinkRequest counts = {.name = settings->counts,
                          .band_count = measured_bands_before(job, job->layout.band_count),
                          .most_count = rank_value_count(&job->filter)};
    if (job->filter.min_valid > counts.most_count)
        return fail_usage(error,
                          "--min-valid %u: a pixel has only %u values, so no result would be valid",
                          job->filter.min_valid, counts.most_count);
    if (counts.name) // Even if the run is then skipped.
        output_recover(counts.name);
    return open_sink(job, &job->sink, results, error) &&
           (!counts.name || open_sink(job, &job->counts, counts, error));
}

static uint64_t pixels_to_filter(const Job *job) {
    const Layout *layout = &job->layout;
    return (uint64_t)measured_bands_before(job, layout->band_count) * (uint64_t)layout->width *
           (uint64_t)layout->height;
}

bool job_run(Run *run, const FilterSettings *settings, Inputs *inputs, const char *name,
             Error *error) {
    Job job = {.run = run, .settings = settings, .inputs = inputs, .filter = settings->filter};
    const FormatOptions *formats = &run->settings->formats;
    job.format = (RasterFormat){format_driver(name, formats->format, inputs->sources, error),
                                formats->creation};
    if (!job.format.driver)
        return false;
    job.first_row = inputs->neighbours ? 0 : inputs->canvas.area.top;
    plan_filter(&job);
    Pipeline pipeline = {.job = &job,
                         .batch_size = sizeof(Batch),
                         .read = read_batch,
                         .work = work_on_batch,
                         .write = write_batch,
                         .release = release_batch};
    bool done = plan_reading(&job, error) && open_sinks(&job, name, error) &&
                computer_open(&job.computer, run, pixels_to_filter(&job), error) &&
                pipeline_run(&pipeline, job.layout.threads, &run->times, error);
    for (int i = 0; job.swaths && i < inputs->count; i++)
        swath_free(&job.swaths[i]);
    free(job.swaths);
    computer_close(&job.computer);
    double began = clock_seconds();
    done = done && sink_finish(&job.sink, error) &&
           (!settings->counts || sink_finish(&job.counts, error));
    // Only now, since the choice of device takes read and write for what one thread must do.
    run->times.read = run->times.read + job.shared_read;
    run->times.work = run->times.work - job.shared_read - job.shared_write;
    run->times.write = run->times.write + job.shared_write + clock_seconds() - began;
    sink_close(&job.sink);
    sink_close(&job.counts);
    return done;
}
