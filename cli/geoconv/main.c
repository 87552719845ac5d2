#include "cli/common/command.h"
#include "cli/geoconv/dispatch.h"
#include "cli/geoconv/job.h"
#include "io/gdal/delayed.h"
#include "io/gdal/files.h"
#include "io/grids/store.h"
#include "io/las/las.h"
#include "io/paths.h"
#include "io/points/formats.h"

#include <cpl_string.h>
#include <proj.h>

typedef struct {
    Choices choices; // First, since the options are applied to it.
    Summary summary;
    char **sources; // As in Operands.
} Geoconv;

// So that a wrong CRS is one refusal, and not one for each file.
static bool accepts_crss(Conversion conversion, Error *error) {
    if (!conversion.from && !conversion.pipeline)
        conversion.from = FRAME_LLA.name;
    Converter *converter = converter_open(&conversion, 1, error);
    converter_close(converter);
    return converter;
}

static bool list_sources(Geoconv *geoconv, const Settings *settings, Operands *operands,
                         Error *error) {
    char **name = operands->names;
    while (*name && !is_named_vrt(*name))
        name++;
    if (!*name)
        return true;
    if (!gdal_require(&settings->formats, error))
        return false;
    operands->sources = geoconv->sources = files_behind_vrts(name);
    return true;
}

static bool prepare(void *own, const Settings *settings, Operands *operands, Error *error) {
    Choices *choices = own;
    if (operands->count == 0)
        return fail_usage(error, "name a conversion, such as lla2ecef or transform");
    if (!choices_complete(choices, operands->names[0], error))
        return false;
    *operands = (Operands){operands->names + 1, operands->count - 1, NULL};
    choices->conversion.grids = grid_store_open();
    if (!choices->conversion.grids)
        return fail_memory(error);
    if (settings->out_dir)
        return accepts_crss(choices->conversion, error) &&
               list_sources(own, settings, operands, error) &&
               (!path_is_virtual(settings->out_dir) || gdal_require(&settings->formats, error));
    if (settings->has_part)
        return fail_usage(error, "--part shares out the files of --out-dir");
    return operands->count <= 2 ||
           fail_usage(
               error,
               "expected one input and one output, but %s follows; for many inputs, give --out-dir",
               operands->names[2]);
}

static bool execute(Run *run, void *own, Operands operands, Error *error) {
    Geoconv *geoconv = own;
    return job_run(run, &geoconv->choices, operands.count > 0 ? operands.names[0] : "-",
                   operands.count > 1 ? operands.names[1] : "-", &geoconv->summary, error);
}

static bool name_output(const Settings *settings, char *name, size_t size, Error *error) {
    return point_fit_extension(&settings->formats, name, size, error);
}

static void release_kept(void *converter) {
    converter_close(converter);
}

static const char *conclude(Tally *tally, void *own) {
    const Summary *summary = &((Geoconv *)own)->summary;
    summary_report(summary, tally);
    return summary->remark;
}

static void print_library_versions(FILE *stream) {
    Error error;
    fprintf(stream, "GDAL %s\n", gdal_load(&error) ? gdal_version() : error.message);
    fprintf(stream, "PROJ %s\n", proj_info().version);
    fprintf(stream, "LASzip %s\n", laszip_version());
}

int main(int, char **argv) {
#ifdef CONDA_PROJ_DATA
    // Until its environment is activated, conda's PROJ takes its data folder itself for every grid.
    if (!getenv("PROJ_LIB"))
        setenv("PROJ_DATA", CONDA_PROJ_DATA, false);
#endif
    Geoconv geoconv = {choices_default(), .summary = {.lock = PTHREAD_MUTEX_INITIALIZER}};
    Command command = {
        .name = "geoconv",
        .unit = "point",
        .usage = "Usage: geoconv A2B [IN [OUT]]\n"
                 "       geoconv transform [--from CRS] --to CRS|enu|ned|aer [IN [OUT]]\n"
                 "       geoconv transform --pipeline PROJ_STRING [--inverse] [IN [OUT]]\n"
                 "       geoconv A2B|transform --out-dir DIR IN...\n\n"
                 "Converts the points of a text table, a LAS, LAZ or .npy file, or any vector\n"
                 "or raster file that GDAL reads, and checks the results against PROJ. Other\n"
                 "fields pass through. IN and OUT default to -, standard input and output.\n"
                 "A and B are two of these frames, on WGS 84:\n"
                 "  lla   latitude and longitude in degrees, and metres above the ellipsoid\n"
                 "  ecef  x, y and z in metres from the Earth's centre\n"
                 "  enu   east, north and up in metres from the origin\n"
                 "  ned   north, east and down\n"
                 "  aer   azimuth and elevation in degrees, and slant range\n",
        .examples =
            "  geoconv lla2ecef stations.csv stations_ecef.csv\n"
            "  geoconv lla2enu --origin first track.csv\n"
            "  echo 55.5 12.5 40 | geoconv lla2ecef --geoid egm96\n"
            "  geoconv transform --from EPSG:4258 --to EPSG:25832 in.csv out.csv\n"
            "  geoconv transform --from EPSG:27700 --to EPSG:4326 --columns 3,2,4 pnez.txt\n"
            "  geoconv transform --to EPSG:25832 survey.laz survey_utm.laz\n"
            "  geoconv transform --to EPSG:25832 --out-dir utm --skip-existing tiles/*.laz\n"
            "  echo 12 55 | geoconv transform --pipeline '+proj=utm +zone=32'\n",
        .options = GEOCONV_OPTIONS,
        .own = &geoconv,
        .print_library_versions = print_library_versions,
        .print_verbs = print_conversions,
        .kernel_at = geoconv_kernel_at,
        .prepare = prepare,
        .execute = execute,
        .name_output = name_output,
        .release_kept = release_kept,
        .conclude = conclude,
    };
    int status = command_main(&command, argv);
    if (geoconv.sources)
        CSLDestroy(geoconv.sources);
    summary_free(&geoconv.summary);
    grid_store_close(geoconv.choices.conversion.grids);
    command_exit(status);
}
