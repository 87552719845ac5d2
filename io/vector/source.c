#include "io/vector/source.h"

#include "core/log.h"
#include "io/gdal/delayed.h"
#include "io/gdal/files.h"
#include "io/gdal/library.h"
#include "io/vector/attributes.h"
#include "io/vector/drivers.h"
#include "io/vector/features.h"
#include "io/vector/geojson.h"
#include "io/vector/geopackage.h"
#include "io/vector/kml.h"
#include "io/vector/shapefile.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <inttypes.h>
#include <string.h>

static const char SPOOLED[] = "/vsisubfile/0,";
// GDAL knows a GeoPackage of a later version than its own only by the extension, or if it is told.
static const char SPOOLED_GEOPACKAGE[] = "GPKG:/vsisubfile/0,";

static bool is_spooled(const char *path) {
    return STARTS_WITH(path, SPOOLED) || STARTS_WITH(path, SPOOLED_GEOPACKAGE);
}

static GDALDatasetH open_dataset(const char *path, const PointRequest *request, bool native) {
    CPLSetThreadLocalConfigOption("GPX_ELE_AS_25D", "YES");
    CPLSetThreadLocalConfigOption("GPKG_WARN_UNRECOGNIZED_APPLICATION_ID", "NO");
    // Otherwise it leaves a .gfs file beside the input.
    char **options =
        EQUAL(CPLGetExtension(path), "gml") ? CSLAddString(NULL, "WRITE_GFS=NO") : NULL;
    if (native)
        options = CSLAddString(options, "@NATIVE_DATA=YES");
    options = CSLMerge(options, request->options.open);
    GDALDatasetH dataset = GDALOpenEx(path, GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, NULL,
                                      (const char *const *)options, NULL);
    CSLDestroy(options);
    return dataset;
}

static bool has_rasters(const char *path, GDALDriverH driver) {
    const char *drivers[] = {GDALGetDriverShortName(driver), NULL};
    CPLPushErrorHandler(CPLQuietErrorHandler);
    GDALDatasetH dataset = GDALOpenEx(path, GDAL_OF_RASTER, drivers, NULL, NULL);
    bool has =
        dataset && (GDALGetRasterCount(dataset) > 0 || GDALGetMetadata(dataset, "SUBDATASETS"));
    if (dataset)
        GDALClose(dataset);
    CPLPopErrorHandler();
    CPLErrorReset();
    return has;
}

static bool has_geometries(GDALDatasetH dataset) {
    for (int i = 0; i < GDALDatasetGetLayerCount(dataset); i++)
        if (OGR_L_GetGeomType(GDALDatasetGetLayer(dataset, i)) != wkbNone)
            return true;
    return false;
}

static bool has_layers(const char *path, const PointRequest *request) {
    GDALDriverH driver = GDALIdentifyDriverEx(path, GDAL_OF_VECTOR, NULL, NULL);
    if (!driver || driver_is(driver, "CSV"))
        return false;
    if (!GDALGetMetadataItem(driver, GDAL_DCAP_RASTER, NULL) || driver_is(driver, "OpenFileGDB"))
        return true;
    GDALDatasetH dataset = open_dataset(path, request, false);
    bool has = dataset && GDALDatasetGetLayerCount(dataset) > 0 &&
               (has_geometries(dataset) || !has_rasters(path, driver));
    if (dataset)
        GDALClose(dataset);
    return has;
}

static char *path_with_layers(const char *before, const char *file, const char *after,
                              const PointRequest *request) {
    char *path = CPLStrdup(CPLSPrintf("%s%s%s", before, file, after));
    CPLPushErrorHandler(CPLQuietErrorHandler);
    bool has = has_layers(path, request);
    CPLPopErrorHandler();
    if (has)
        return path;
    VSIFree(path);
    return NULL;
}

char *source_path(Input *input, const PointRequest *request) {
    Error ignored; // Whichever format takes the input meets the same failure.
    if (!gdal_require(&request->options, &ignored))
        return NULL;
    const InputFacts *facts = input_facts(input);
    // A spooled copy would lack its companion files.
    bool is_virtual = STARTS_WITH(facts->path, "/vsi") && !STARTS_WITH(facts->path, "/vsistdin") &&
                      !EQUAL(CPLGetExtension(facts->path), "gz");
    const char *file =
        facts->unreadable || is_virtual ? facts->path : input_as_file(input, &ignored);
    if (!file)
        return NULL;
    // SQLite would follow a descriptor's name to a file that has been unlinked.
    char *path = path_with_layers(STARTS_WITH(file, "/dev/fd/") ? SPOOLED : "", file, "", request);
    if (!path && STARTS_WITH(file, "/dev/fd/") && STARTS_WITH(facts->head, "SQLite format 3"))
        return path_with_layers(SPOOLED_GEOPACKAGE, file, "", request);
    return path || !STARTS_WITH(facts->head, "PK\3\4")
               ? path
               : path_with_layers("/vsizip/{", file, "}", request);
}

static void close_layer(SourceLayer *layer) {
    geopackage_rows_close(layer->rows);
    VSIFree(layer->crs);
    VSIFree(layer->attributes);
    *layer = (SourceLayer){};
}

static void close_source(void *file) {
    VectorSource *source = file;
    close_layer(&source->layer);
    if (source->dataset)
        GDALClose(source->dataset);
    CSLDestroy(source->files);
    VSIFree(source->layers);
    VSIFree(source->path);
    VSIFree(source);
}

static void note_what_stays_behind(const VectorSource *source) {
    if (source->request->layer || !driver_is(source->driver, "GPKG,OpenFileGDB"))
        return;
    if (has_rasters(source->path, source->driver))
        log_note("%s: its rasters are left out; gdalinfo lists them, and gdalwarp reprojects them",
                 source->name);
#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 6, 0)
    char **names =
        source->output_driver ? GDALDatasetGetRelationshipNames(source->dataset, NULL) : NULL;
    for (char **name = names; name && *name; name++)
        log_note("%s: the relationship %s between its tables is left out", source->name, *name);
    CSLDestroy(names);
#endif
}

static bool start(VectorSource *source, Input *input, Error *error) {
    const PointRequest *request = source->request;
    if (request->columns || request->append)
        return fail_usage(error, "%s: applies to text, and %s has geometries",
                          request->columns ? "--columns" : "--append", source->name);
    source->path = source_path(input, request);
    source->output_driver = request->rewrites ? driver_for_output(request) : NULL;
    bool to_geojson = driver_is(source->output_driver, "GeoJSON,GeoJSONSeq");
    bool native = to_geojson || (source->path && driver_needs_unique_ids(source->output_driver) &&
                                 geojson_has_id_members(source->path));
    gdal_watch();
    // A stream draws a warning for lacking an extension.
    if (source->path && is_spooled(source->path)) {
        CPLPushErrorHandler(CPLQuietErrorHandler);
        source->dataset = open_dataset(source->path, request, native);
        CPLPopErrorHandler();
    }
    if (source->path && !source->dataset)
        source->dataset = open_dataset(source->path, request, native);
    if (!gdal_ok(source->dataset != NULL, source->name, "open", error))
        return false;
    source->driver = GDALGetDatasetDriver(source->dataset);
    source->copies_members = to_geojson && driver_is(source->driver, "GeoJSON");
    if (driver_is(source->driver, "LIBKML") && !request->given_crs)
        source->tracks = kml_find_tracks(source->path);
    source->files = files_of(source->dataset);
    log_detail("%s: read as %s", source->name, GDALGetDriverShortName(source->driver));
    note_what_stays_behind(source);
    return source_choose_layers(source, error);
}

static void *open_source(Input *input, const PointRequest *request, Error *error) {
    VectorSource *source = CPLCalloc(1, sizeof *source);
    source->request = request;
    source->name = input_facts(input)->name;
    shapefile_use_encoding(request->encoding);
    bool started = start(source, input, error);
    shapefile_use_encoding(NULL);
    if (started)
        return source;
    close_source(source);
    return NULL;
}

static const char *const *files(const void *file) {
    return (const char *const *)((const VectorSource *)file)->files;
}

static int layer_count(const void *file) {
    return ((const VectorSource *)file)->layer_count;
}

static bool open_layer(void *file, int index, PointLayer *declared, Error *error) {
    VectorSource *source = file;
    close_layer(&source->layer);

    shapefile_use_encoding(source->request->encoding); // A VRT opens its Shapefile only now.
    bool surveyed = source_survey_layer(source, source->layers[index], declared, error);
    shapefile_use_encoding(NULL);
    if (!surveyed)
        return false;
    // GDAL names a layer after its file, which here is a descriptor's number.
    if (is_spooled(source->path) && EQUAL(declared->name, CPLGetFilename(source->path)))
        declared->name = source->layer.name = "features";
    source->layer.rows = geopackage_rows_open(source);
    shapefile_note_missing_table(source);
    shapefile_set_table_aside(source);
    source->layer.has_values = !source->request->rewrites ||
                               (!source->layer.ids_repeat && geopackage_takes_values(source));
    if (source->layer.has_values)
        attributes_describe(&source->layer);
    return true;
}

static PointContents contents(const void *file) {
    const VectorSource *source = file;
    return (PointContents){.has_heights = source->layer.has_z || !isnan(source->request->height),
                           .height_unit = source->request->height_unit,
                           .attributes = source->layer.attributes,
                           .attribute_count = source->layer.attribute_count};
}

void source_locate(const VectorSource *source, int64_t id, Error *error) {
    error_set(error, error->status, "%s, layer %s, feature %" PRId64 ": %s", source->name,
              source->layer.name, id, error->message);
}

static void locate(const void *file, const PointBatch *batch, size_t index, Error *error) {
    const SourceBatch *own = batch->reader_own;
    const SourceFeature *feature = own->features.data;
    while (feature[1].first <= index)
        feature++;
    source_locate(file, feature->id, error);
}

static void review(void *file, const PointBatch *batch) {
    VectorSource *source = file;
    const PointRequest *request = source->request;
    const SourceBatch *own = batch->reader_own;
    bool matters = request->needs_heights || (source->layer.has_z && !request->rewrites);
    if (source->noted_flat || !own->has_flat || !matters || !isnan(request->height))
        return;
    source->noted_flat = true;
    log_note(
        "%s: layer %s has vertices with no height, which is taken as 0; --height gives another",
        source->name, source->layer.name);
}

const PointReader VECTOR_READER = {.open = open_source,
                                   .files = files,
                                   .layer_count = layer_count,
                                   .open_layer = open_layer,
                                   .read = features_read,
                                   .contents = contents,
                                   .decode = features_decode,
                                   .values = attributes_of_point,
                                   .locate = locate,
                                   .review = review,
                                   .release = features_release,
                                   .close = close_source};
