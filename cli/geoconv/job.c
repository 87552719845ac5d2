#include "cli/geoconv/job.h"

#include "cli/geoconv/layer.h"
#include "core/log.h"
#include "io/gdal/delayed.h"
#include "io/paths.h"
#include "io/points/formats.h"

#include <inttypes.h>
#include <stdlib.h>

// Choosing operations takes longer than converting a small file, so a converter serves on while the
// CRS stays. The reading stage has a worker of its own.
static Converter *open_converter(const Job *job, const Conversion *conversion, Error *error) {
    Converter *kept = *job->run->kept;
    if (kept && converter_is_from(kept, conversion))
        return kept;
    converter_close(kept);
    return *job->run->kept = converter_open(conversion, job->request.threads + 1, error);
}

// An engineering CRS is how GDAL says that a layer has none.
static bool places_on_earth(const char *crs) {
    return crs && strncmp(crs, "ENGCRS", 6) != 0 && strncmp(crs, "LOCAL_CS", 8) != 0;
}

static bool open_for_declared(Job *job, const char *crs, Error *error) {
    Conversion conversion = job->choices->conversion;
    const char *name = input_facts(job->input)->name;
    if (job->choices->from_is_local)
        return fail(error, "%s: declares a CRS, so its points are not in %s", name,
                    conversion.from);
    conversion.from = crs;
    conversion.from_is_declared = job->from_is_declared = true;
    job->request.reverse = NULL;
    job->converter = open_converter(job, &conversion, error);
    if (job->converter)
        return true;
    Error own;
    Converter *alone = converter_open(&(Conversion){.from = crs, .to = FRAME_ECEF.name}, 1, &own);
    converter_close(alone);
    return !alone && fail(error, "%s: %s; give its CRS with --from", name, own.message);
}

static bool overrules_input(const Choices *choices) {
    return choices->from_is_given || choices->conversion.pipeline;
}

static bool open_for_layer(Job *job, const PointLayer *layer, Error *error) {
    const Choices *choices = job->choices;
    job->from_is_declared = false;
    bool settled = overrules_input(choices);
    if (!settled && places_on_earth(layer->crs))
        return open_for_declared(job, layer->crs, error);
    const char *name = input_facts(job->input)->name;
    if (!settled && !choices->conversion.from && !job->source.reader->open_layer)
        return fail_usage(error, "%s declares no CRS; give it with --from", job->format->title);
    if (!settled && !choices->from_is_local &&
        (job->format->needs_crs || !choices->conversion.from))
        return fail(error, "%s%s%s: declares no CRS; give it with --from", name,
                    job->source.layer_count > 1 ? ": layer " : "",
                    job->source.layer_count > 1 ? layer->name : "");
    job->converter = open_converter(job, &choices->conversion, error);
    return job->converter;
}

static HeightReference height_reference(const Conversion *conversion, const Frame *from) {
    if (conversion->pipeline || (from->above_sea && conversion->ignore_geoid))
        return ABOVE_UNSTATED;
    return from->above_sea ? ABOVE_SEA : ABOVE_ELLIPSOID;
}

static bool complete_request(Job *job, Error *error) {
    const Conversion *conversion = &job->choices->conversion;
    PointRequest *request = &job->request;
    request->from = converter_from(job->converter);
    request->to = converter_to(job->converter);
    request->needs_heights = converter_needs_heights(job->converter);
    request->heights_pass =
        !conversion->pipeline && request->from->keeps_2d && request->to->keeps_2d;
    request->heights = height_reference(conversion, request->from);
    if (conversion->radians && job->writer->states_crs && frame_is_geographic(request->to))
        return fail_usage(error, "--radians: %s states a CRS, whose angles are not radians",
                          request->output);
    if (frame_is_geographic(request->from) && conversion->radians && !job->from_is_declared &&
        job->source.reader->open_layer)
        return fail_usage(error, "--radians: the angles of %s are in its CRS's unit, never radians",
                          job->format->title);
    const char *option = request->height_unit != 0 ? "--height-unit"
                         : isnan(request->height)  ? NULL
                                                   : "--height";
    return !option || request->from->axes[2].is_height ||
           fail_usage(error, "%s: the input's %s is no height", option,
                      request->from->axes[2].title);
}

static bool convert_layer(Job *job, int index, Summary *summary, Error *error) {
    const PointReader *reader = job->source.reader;
    PointLayer layer = {};
    bool done =
        (!reader->open_layer || reader->open_layer(job->source.file, index, &layer, error)) &&
        (job->converter || open_for_layer(job, &layer, error)) && complete_request(job, error) &&
        layer_convert(job, &layer, error);
    if (done)
        summary_add(summary, converter_summary(job->converter), job->max_error);
    job->converter = NULL;
    return done;
}

static bool open_source(Job *job, Error *error) {
    if ((path_is_virtual(job->request.input) || path_is_virtual(job->request.output)) &&
        !gdal_require(&job->request.options, error))
        return false;
    job->input = input_open(job->request.input, error);
    job->format = job->input ? point_format_of_input(job->input, &job->request, error) : NULL;
    job->writer = job->format ? point_writer_for(job->format, &job->request, error) : NULL;
    if (!job->writer)
        return false;
    PointSource *source = &job->source;
    *source = (PointSource){.reader = job->format->reader, .probe = layer_probe(job)};
    source->file = source->reader->open(job->input, &job->request, error);
    if (!source->file)
        return false;
    source->layer_count =
        source->reader->layer_count ? source->reader->layer_count(source->file) : 1;
    return source->layer_count == 1 || job->writer->takes_layers ||
           fail(error, "%s: has %d layers; choose one with --layer", input_facts(job->input)->name,
                source->layer_count);
}

static bool open_sink(Job *job, Error *error) {
    const PointSource *source = &job->source;
    const char *const *files = source->reader->files ? source->reader->files(source->file) : NULL;
    size_t count = 0;
    while (files && files[count])
        count++;
    // A reader that is given a spool does not know the input's own name.
    const char **inputs = calloc(count + 2, sizeof *inputs);
    if (!inputs)
        return fail_memory(error);
    for (size_t i = 0; i <= count; i++)
        inputs[i] = i < count ? files[i] : job->request.input;
    Output *output =
        run_open_output(job->run, job->request.output, job->writer->by_path, inputs, error);
    free(inputs);
    job->sink = output ? job->writer->open(source, &job->request, output, error) : NULL;
    return job->sink;
}

static void note_bad_points(const Job *job) {
    uint64_t count = job->run->failed;
    if (count == 0)
        return;
    log_note("%" PRIu64 " bad point%s %s%s %s", count, count == 1 ? " was" : "s were",
             job->request.on_error == ON_ERROR_SKIP ? "dropped" : "left without coordinates",
             count == 1 ? ":" : "; the first:", job->first_bad.message);
}

static bool convert_file(Job *job, Summary *summary, Error *error) {
    bool done = open_source(job, error) && open_sink(job, error);
    for (int i = 0; done && i < job->source.layer_count; i++)
        done = convert_layer(job, i, summary, error);
    done = done && (!job->writer->finish || job->writer->finish(job->sink, error));
    if (job->sink)
        job->writer->close(job->sink);
    if (done)
        note_bad_points(job);
    return done;
}

bool job_run(Run *run, const Choices *choices, const char *input, const char *output,
             Summary *summary, Error *error) {
    Job job = {run, choices, choices->request,
               .has_origin = choices->origin_text && !choices->origin_is_first,
               .origin = choices->origin};
    job.request.input = input;
    job.request.output = output;
    job.request.options = run->settings->formats;
    job.request.given_crs = choices->from_is_given ? choices->conversion.from : NULL;
    job.request.threads = run->settings->threads;
    job.request.batch_bytes = run->settings->batch_bytes;
    // Where the input has no say, a wrong CRS is refused without waiting for it.
    bool settled = overrules_input(choices);
    job.converter = settled ? open_converter(&job, &choices->conversion, error) : NULL;
    bool done = (job.converter || !settled) && convert_file(&job, summary, error);
    if (job.source.file)
        job.source.reader->close(job.source.file);
    input_close(job.input);
    return done;
}
