#include "io/points/formats.h"

#include "io/gdal/delayed.h"
#include "io/gzip.h"
#include "io/heights/heights.h"
#include "io/las/las.h"
#include "io/npy/npy.h"
#include "io/paths.h"
#include "io/text/table.h"
#include "io/vector/vector.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

// These need no GDAL, and are asked first.
static const PointFormat *const OWN_FORMATS[] = {&LAS_FORMAT, &NPY_FORMAT, NULL};
// The last of each list takes whatever is left, and says why it cannot.
static const PointFormat *const GDAL_INPUTS[] = {&VECTOR_FORMAT, &RASTER_FORMAT, NULL};
static const PointFormat *const GDAL_OUTPUTS[] = {&RASTER_FORMAT, &VECTOR_FORMAT, NULL};

// Point tables go by many names, so a name is one unless it is listed. That keeps GDAL out of text
// jobs, where it would also claim tables as its CSV or XYZ.
static const char OTHER_EXTENSIONS[] =
    "7z arrow arrows bag bil bz2 dbf dem dgn dt0 dt1 dt2 dxf e57 feather fgb gdb geojson geojsonl "
    "geojsons gml gmt gpkg gpx grd gtx h5 hgt img jml jp2 json jsonl kml kmz mbtiles mif nc ndjson "
    "npz ods osm parquet pbf pcd pdf ply png shp shz sql sqlite tab tif tiff topojson vrt xls xlsx "
    "xml xz zarr zip zst";

// A last .gz is looked through.
static bool has_extension(const char *path, const char *list) {
    size_t length = gzip_stem_length(path);
    const char *dot = memrchr(path, '.', length);
    return dot && word_is_listed(dot + 1, (size_t)(path + length - dot) - 1, list);
}

bool output_is_named(const PointRequest *request, const char *names) {
    const char *format = request->options.format;
    return format ? word_is_listed(format, strlen(format), names)
                  : has_extension(request->output, names);
}

bool point_fit_extension(const FormatOptions *options, char *name, size_t size, Error *error) {
    char *copc = strcasestr(name, ".copc.laz");
    if (copc) // It becomes plain LAZ.
        memmove(copc, copc + strlen(".copc"), strlen(copc + strlen(".copc")) + 1);
    const char *format = options->format;
    if (!format)
        return true;
    if (!word_is_listed(format, strlen(format), "csv tsv txt text las laz npy"))
        return gdal_require(options, error) && gdal_fit_extension(format, name, size, error);
    char extension[4] = "txt";
    for (size_t i = 0; strlen(format) == 3 && i < 3; i++)
        extension[i] = (char)tolower((unsigned char)format[i]);
    path_fit_extension(name, size, extension);
    return true;
}

// JSON, XML and an Arc/Info grid are text too, but no tables.
static bool starts_as_table(const InputFacts *facts) {
    const char *head = facts->head;
    if (strncmp(head, "\xff\xfe", 2) == 0 || strncmp(head, "\xfe\xff", 2) == 0)
        return true; // UTF-16, for which the reader has advice.
    if (strlen(head) < facts->head_size)
        return false;
    head += strncmp(head, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    head += strspn(head, " \t\r\n\x1e");
    return *head != '{' && strncmp(head, "<?xml", 5) != 0 && strncasecmp(head, "ncols", 5) != 0;
}

static bool is_table(const InputFacts *facts, const PointRequest *request) {
    if (facts->unreadable) // Unless it is a folder, or a name that only GDAL knows.
        return !strchr(facts->path, ':') && !facts->is_folder &&
               !has_extension(facts->path, OTHER_EXTENSIONS);
    if (has_extension(facts->path, "csv tsv txt"))
        return true;
    return !has_extension(facts->path, OTHER_EXTENSIONS) &&
           (request->encoding || starts_as_table(facts));
}

const PointFormat *point_format_of_input(Input *input, const PointRequest *request, Error *error) {
    for (const PointFormat *const *format = OWN_FORMATS; *format; format++)
        if ((*format)->reads(input, request))
            return *format;
    if (is_table(input_facts(input), request))
        return &TEXT_FORMAT;
    for (const PointFormat *const *format = GDAL_INPUTS; *format; format++)
        if ((*format)->reads(input, request))
            return *format;
    (void)fail(error, "%s: cannot read this kind of file", input_facts(input)->name);
    return NULL;
}

static const PointFormat *format_of_output(const PointFormat *input, const PointRequest *request) {
    for (const PointFormat *const *format = OWN_FORMATS; *format; format++)
        if ((*format)->writes(request))
            return *format;
    // Raster formats have too many extensions to list, and this input needs GDAL anyway.
    if (input == &RASTER_FORMAT && strchr(path_base(request->output), '.') &&
        !output_is_named(request, "asc csv dat txt xyz") && input->writes(request))
        return input;
    if (request->options.format ? output_is_named(request, "csv tsv txt text")
                                : !has_extension(request->output, OTHER_EXTENSIONS))
        return &TEXT_FORMAT;
    for (const PointFormat *const *format = GDAL_OUTPUTS; *format; format++)
        if (((*format)->writer || *format == input) && (*format)->writes(request))
            return *format;
    return NULL;
}

const PointWriter *point_writer_for(const PointFormat *input, PointRequest *request, Error *error) {
    const PointFormat *output = format_of_output(input, request);
    request->rewrites = output == input && output->rewriter;
    const PointWriter *writer = request->rewrites ? output->rewriter
                                : output          ? output->writer
                                                  : NULL;
    if (!writer) {
        (void)fail(error, "%s: cannot write this kind of file from %s; write %s", request->output,
                   input->title,
                   input == &RASTER_FORMAT
                       ? "a .tif for three Float64 bands, or a .csv, .las or .gpkg for points"
                       : "a .csv, .las, .npy or .gpkg, or name a vector format with -f");
        return NULL;
    }
    if (!request->append || output == &TEXT_FORMAT)
        return writer;
    (void)fail_usage(error, "--append goes with text, and the output is %s", output->title);
    return NULL;
}
