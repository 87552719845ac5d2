// medianfilt: from the operands to a job.
#include "cli/common/command.h"
#include "cli/medianfilt/job.h"
#include "core/log.h"
#include "gpu/rank.h"
#include "io/gdal/files.h"
#include "io/raster/seams.h"

#include <cpl_string.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: medianfilt [OPTION]... IN [OUT]\n"
    "       medianfilt [OPTION]... --out-dir DIR IN...\n"
    "       medianfilt [OPTION]... --stack IN... -o OUT\n"
    "Replace each pixel of a raster with the exact median, percentile or mode of the\n"
    "valid pixels around it, or of those at its place in a stack of rasters.\n"
    "IN is any raster that GDAL reads. OUT's extension picks its format; the default\n"
    "is STEM_STAT.tif beside IN. - is standard input or output.\n";

static const char EXAMPLES[] =
    "  medianfilt dem.tif                          3x3, into dem_median.tif\n"
    "  medianfilt -s 5 --despike 30 dem.tif        replace only the spikes\n"
    "  medianfilt -s 15 --holes fill --despike inf dem.tif   only fill the voids\n"
    "  medianfilt --stat mode --shape circle -s 5 cover.tif  clean land cover\n"
    "  medianfilt --mosaic --out-dir smooth tiles/*.tif      tiles, without seams\n"
    "  medianfilt --stack scenes/*.tif -f COG -o composite.tif\n";

enum { MOST_OPEN_NEIGHBOURS = 8 };

typedef struct {
    FilterSettings settings; // First, since the options are applied to the whole.
    Mosaic mosaic;
    Seams seams;
    char **sources; // As in Operands.
} Program;

enum { DEEPEST_STACK = 65535 }; // A GeoTIFF holds so many ranks.

static void print_library_versions(FILE *stream) {
    fprintf(stream, "GDAL %s\n", gdal_version());
}

static bool name_output(const FilterSettings *settings, const char *format,
                        const RasterSource *source, char name[PATH_MAX], Error *error) {
    const char *input = source->request.name;
    if (source->stream && !isatty(STDOUT_FILENO))
        return snprintf(name, PATH_MAX, "-") > 0;
    if (source->stream || access(input, F_OK) != 0)
        return fail_usage(error,
                          "%s: needs an output name, since a subdataset, stream or /vsi path has "
                          "no folder to write into",
                          source->name);
    const char *dot = strrchr(CPLGetFilename(input), '.');
    int stem = (int)(dot ? (size_t)(dot - input) : strlen(input));
    if (snprintf(name, PATH_MAX, "%.*s_%s.tif", stem, input,
                 settings->statistic ? settings->statistic : "median") >= PATH_MAX)
        return fail(error, "%s: the name is too long", input);
    return !format || gdal_fit_extension(format, name, PATH_MAX, error);
}

static bool name_in_folder(const Settings *settings, char *name, size_t size, Error *error) {
    const char *format = settings->formats.format;
    return !format || gdal_fit_extension(format, name, size, error);
}

static bool suits_many_files(const FilterSettings *settings, Error *error) {
    const char *other = settings->stack    ? "--stack"
                        : settings->output ? "-o"
                        : settings->counts ? "--count"
                                           : NULL;
    return !other || fail_usage(error, "%s writes one file, and does not go with --out-dir", other);
}

// Takes the output off the operands.
static bool find_output(FilterSettings *settings, Operands *operands, Error *error) {
    if (!settings->stack && !settings->output && operands->count == 2)
        settings->output = operands->names[--operands->count];
    if (operands->count < 1 || (!settings->stack && operands->count > 1))
        return fail_usage(error, "expected an input raster and at most one output, or many inputs "
                                 "with --out-dir or --stack");
    return !settings->stack || settings->output || fail_usage(error, "--stack needs -o OUT");
}

static SourceRequest request_for(const FilterSettings *settings, const Settings *common) {
    return (SourceRequest){.threads = common->threads,
                           .is_among_many = common->out_dir != NULL,
                           .open_options = common->formats.open,
                           .nodata = settings->nodata,
                           .bands = settings->bands,
                           .band_count = settings->band_count,
                           .mask_values = settings->mask_values};
}

static bool prepare(void *own, const Settings *common, Operands *operands, Error *error) {
    Program *program = own;
    FilterSettings *settings = &program->settings;
    gdal_start(&common->formats);
    if (settings->mosaic && !common->out_dir)
        return fail_usage(error, "--mosaic writes a file for each tile, so it needs --out-dir");
    if (!(common->out_dir ? suits_many_files(settings, error)
                          : find_output(settings, operands, error)))
        return false;
    if (common->has_part && !common->out_dir && !settings->output)
        return fail_usage(error, "--part needs an output name, since each part has its own");
    int masks = CSLCount(settings->masks);
    if (masks && masks != operands->count)
        return fail_usage(error, "expected one --mask for each input, so %d and not %d",
                          operands->count, masks);
    if (common->out_dir)
        operands->sources = program->sources =
            CSLInsertStrings(files_behind_vrts(operands->names), -1, settings->masks);
    return filter_settings_complete(settings, error) &&
           (!settings->mosaic || operands->count == 0 ||
            mosaic_survey(&program->mosaic, request_for(settings, common), operands->names,
                          settings->masks, operands->count, error));
}

static bool may_stack(const FilterSettings *settings, int layers, Error *error) {
    return !settings->stack || layers <= DEEPEST_STACK ||
           fail(error, "a stack has at most %d layers, not %d", DEEPEST_STACK, layers);
}

static bool open_inputs(const Run *run, const FilterSettings *settings, char **names, int count,
                        Inputs *inputs, Error *error) {
    if (!may_stack(settings, count, error))
        return false;
    bool merges_bands = settings->stack && count == 1;
    SourceRequest request = request_for(settings, run->settings);
    request.is_only_input = count == 1;
    request.without_alpha = merges_bands || settings->filter.statistic == STAT_SORT;
    int i = 0;
    do {
        request.name = names[i];
        request.mask = settings->masks ? settings->masks[run->index + i] : NULL;
        if (!inputs_add(inputs, request, error))
            return false;
    } while (++i < count);
    if (settings->footprint)
        inputs->files = CSLAddString(inputs->files, settings->footprint);
    return !merges_bands || (may_stack(settings, inputs->sources->band_count, error) &&
                             inputs_bands_are_alike(inputs, error));
}

// With more parts than rows, some parts hold the same row: each has a file, and they still join.
static void take_rows(const Settings *common, Canvas *canvas) {
    canvas->area.top = (int)part_start(common->part, common->part_count, canvas->height);
    int end = (int)part_start(common->part + 1, common->part_count, canvas->height);
    canvas->area.height = GREATER(end - canvas->area.top, 1);
}

static bool take_tile(const Run *run, const Program *program, Inputs *inputs,
                      Neighbours *neighbours, Error *error) {
    const FilterSettings *settings = &program->settings;
    const Mosaic *mosaic = &program->mosaic;
    inputs->canvas = (Canvas){mosaic->width, mosaic->height, mosaic->tiles[run->index].place};
    inputs->neighbours = neighbours;
    // A lane also has its tile open, its output, and the neighbour that it is reading.
    int spare = sources_affordable() / run->lanes - 3;
    NeighboursRequest request = {.mosaic = mosaic,
                                 .tile = run->index,
                                 .window = settings->filter.window,
                                 .wraps_x = filter_edge_x(settings, inputs) == EDGE_WRAP,
                                 .wraps_y = settings->edge == EDGE_WRAP,
                                 .most_open = GREATER(LESSER(spare, MOST_OPEN_NEIGHBOURS), 0)};
    return neighbours_open(neighbours, inputs->sources, request, error);
}

static void note_seam(Program *program, const RasterSource *source) {
    Window window = program->settings.filter.window;
    const char *other =
        window.width * window.height > 1 ? seams_add(&program->seams, source) : NULL;
    if (other)
        log_note("%s and %s adjoin, but each is filtered alone, so a seam may show; --mosaic takes "
                 "the inputs as tiles of one raster",
                 other, source->name);
}

static bool choose_canvas(const Run *run, Program *program, Inputs *inputs, Neighbours *neighbours,
                          Error *error) {
    if (program->settings.mosaic)
        return take_tile(run, program, inputs, neighbours, error);
    if (run->settings->out_dir)
        note_seam(program, inputs->sources);
    else
        take_rows(run->settings, &inputs->canvas);
    return true;
}

static bool execute(Run *run, void *own, Operands operands, Error *error) {
    Program *program = own;
    const FilterSettings *settings = &program->settings;
    const char *output =
        run->settings->out_dir ? operands.names[--operands.count] : settings->output;
    Inputs inputs = {.accepts_classes = settings->statistic != NULL};
    Neighbours neighbours = {};
    char beside_input[PATH_MAX];
    bool done = open_inputs(run, settings, operands.names, operands.count, &inputs, error) &&
                choose_canvas(run, program, &inputs, &neighbours, error) &&
                (output || name_output(settings, run->settings->formats.format, inputs.sources,
                                       beside_input, error)) &&
                job_run(run, settings, &inputs, output ? output : beside_input, error);
    neighbours_close(&neighbours);
    inputs_close(&inputs);
    return done;
}

int main(int, char **argv) {
    Program program = {filter_defaults(), .seams.lock = PTHREAD_MUTEX_INITIALIZER};
    Command command = {.name = "medianfilt",
                       .unit = "pixel",
                       .usage = USAGE,
                       .examples = EXAMPLES,
                       .options = FILTER_OPTIONS,
                       .own = &program,
                       .print_library_versions = print_library_versions,
                       .kernel_at = rank_kernel_at,
                       .prepare = prepare,
                       .execute = execute,
                       .name_output = name_in_folder};
    int status = command_main(&command, argv);
    CSLDestroy(program.sources);
    seams_free(&program.seams);
    mosaic_close(&program.mosaic);
    filter_settings_free(&program.settings);
    command_exit(status);
}
