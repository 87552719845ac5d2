#include "io/vector/sink.h"

#include "core/log.h"
#include "io/gdal/library.h"
#include "io/vector/crs.h"
#include "io/vector/drivers.h"
#include "io/vector/geopackage.h"
#include "io/vector/gpx.h"
#include "io/vector/kml.h"
#include "io/vector/shapefile.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <string.h>

static bool copies_table(const VectorSink *sink) {
    return sink->vector && sink->vector->layer.table_path;
}

static void forget_layer(VectorSink *sink) {
    geopackage_copy_close(sink->copy);
    VSIFree(sink->routes);
    VSIFree(sink->field_map);
    CSLDestroy(sink->line_names);
    sink->copy = NULL;
    sink->routes = NULL;
    sink->field_map = NULL;
    sink->line_names = NULL;
}

static void close_dataset(VectorSink *sink) {
    if (sink->dataset)
        GDALClose(sink->dataset);
    sink->dataset = NULL;
    sink->layer = NULL;
}

static void close_sink(void *context) {
    VectorSink *sink = context;
    CPLPushErrorHandler(CPLQuietErrorHandler);
    if (sink->in_transaction)
        GDALDatasetRollbackTransaction(sink->dataset);
    forget_layer(sink);
    close_dataset(sink);
    CPLPopErrorHandler();
    for (int i = 0; i < sink->layer_count; i++) {
        VSIFree(sink->written[i].name);
        VSIFree(sink->written[i].schema);
        if (sink->written[i].crs)
            OSRRelease(sink->written[i].crs);
    }
    VSIFree(sink->written);
    VSIFree(sink->path);
    VSIFree(sink);
}

static bool create_dataset(VectorSink *sink, Error *error) {
    const PointRequest *request = sink->request;
    bool is_stream = !EQUAL(CPLGetFilename(sink->staged), CPLGetFilename(request->output)) &&
                     !*CPLGetExtension(sink->staged);
    if (is_stream && driver_is(sink->driver, "ESRI Shapefile,MapInfo File,OpenFileGDB"))
        return fail_usage(error, "%s: %s is several files; name an output, or try -f GPKG",
                          sink->name, GDALGetDriverShortName(sink->driver));
    const char *extensions = GDALGetMetadataItem(sink->driver, GDAL_DMD_EXTENSIONS, NULL);
    sink->path = CPLStrdup(
        is_stream ? CPLSPrintf("%s.%.*s", sink->staged, (int)strcspn(extensions, " "), extensions)
                  : sink->staged);
    if (!driver_knows_options(sink->driver, request, error))
        return false;
    char **options = driver_options(sink->driver, GDAL_DMD_CREATIONOPTIONLIST, request);
    gdal_watch();
    sink->dataset = GDALCreate(sink->driver, sink->path, 0, 0, 0, GDT_Unknown, options);
    CSLDestroy(options);
    if (sink->dataset && sink->vector && driver_is(sink->driver, "GPKG"))
        GDALSetMetadata(sink->dataset, GDALGetMetadata(sink->vector->dataset, NULL), NULL);
    if (sink->dataset && sink->vector && GDALDatasetGetStyleTable(sink->vector->dataset))
        GDALDatasetSetStyleTable(sink->dataset, GDALDatasetGetStyleTable(sink->vector->dataset));
    return gdal_ok(sink->dataset != NULL, sink->name, "create", error);
}

static void *open_sink(const PointSource *source, const PointRequest *request, Output *output,
                       Error *error) {
    VectorSink *sink = CPLCalloc(1, sizeof *sink);
    sink->request = request;
    sink->source = *source;
    sink->vector = request->rewrites ? source->file : NULL;
    sink->name = output_name(output);
    sink->staged = output_path(output);
    sink->driver = driver_for_output(request);
    sink->written =
        CPLCalloc((size_t)source->layer_count + (sink->vector ? sink->vector->table_count : 0),
                  sizeof *sink->written);
    if (create_dataset(sink, error))
        return sink;
    close_sink(sink);
    return NULL;
}

static bool end_layer(VectorSink *sink, Error *error) {
    gdal_watch();
    bool ended =
        !sink->in_transaction || GDALDatasetCommitTransaction(sink->dataset) == OGRERR_NONE;
    sink->in_transaction = false;
    if (!gdal_ok(ended, sink->name, "write", error) ||
        (sink->copy &&
         !geopackage_copy_finish(sink->copy, &sink->written[sink->layer_count - 1], error)))
        return false;
    forget_layer(sink);
    return true;
}

// A hatch is flat, so in DXF a polygon with heights becomes its outline. GDAL may ask on the thread
// that creates the layer or on one that writes to it.
static void choose_hatches(const VectorSink *sink) {
    bool outlines =
        sink->target.has_third && !(sink->vector && sink->vector->driver == sink->driver);
    CPLSetThreadLocalConfigOption("DXF_WRITE_HATCH", outlines ? "NO" : NULL);
}

static bool begin_layer(void *context, const PointTarget *target, Error *error) {
    VectorSink *sink = context;
    if (!end_layer(sink, error))
        return false;
    if (!sink->dataset) // A copy had the file to itself.
        sink->dataset = GDALOpenEx(sink->path, GDAL_OF_VECTOR | GDAL_OF_UPDATE, NULL, NULL, NULL);
    if (!gdal_ok(sink->dataset != NULL, sink->name, "write", error))
        return false;
    sink->target = *target;
    choose_hatches(sink);
    WrittenLayer *written = &sink->written[sink->layer_count++];
    written->extent = EXTENT_EMPTY;
    written->has_geometry = !sink->vector || sink->vector->layer.geometry_count > 0;
    OGRSpatialReferenceH given = NULL;
    kml_defer_types(sink);
    bool created = (!written->has_geometry ||
                    (crs_of_target(target, &written->crs, error) &&
                     crs_for_driver(written->crs, sink->driver, sink->request, &given, error))) &&
                   sink_create_layer(sink, given, error);
    if (given)
        OSRRelease(given);
    if (!created)
        return false;
    kml_record_types(sink);
    written->name = CPLStrdup(OGR_L_GetName(sink->layer));
    if (sink->vector ? sink->vector->layer.rows || sink->vector->layer.has_values
                     : geopackage_is_plain(sink->driver, sink->request)) {
        sink->copy = geopackage_copy_plan(sink);
        close_dataset(sink);
        return gdal_ok(true, sink->name, "write", error) &&
               geopackage_copy_start(sink->copy, error);
    }
    if (copies_table(sink))
        return gdal_ok(shapefile_drop_table(sink), sink->name, "write", error);
    sink->in_transaction = GDALDatasetTestCapability(sink->dataset, ODsCTransactions) &&
                           GDALDatasetStartTransaction(sink->dataset, FALSE) == OGRERR_NONE;
    return gdal_ok(true, sink->name, "write", error);
}

// Drivers only warn of a value that does not fit its field, and carry on.
static void CPL_STDCALL catch_loss(CPLErr level, CPLErrorNum, const char *text) {
    char **loss = CPLGetErrorHandlerUserData();
    if (level < CE_Warning || *loss)
        return;
    if (level > CE_Warning || strcasestr(text, "truncat") || strstr(text, "not successfully") ||
        strstr(text, "couldn't be converted") || strstr(text, "overflow"))
        *loss = CPLStrdup(text);
    else
        log_detail("%s", text);
}

static bool write_features(VectorSink *sink, PointBatch *batch, Error *error) {
    const SinkBatch *own = batch->writer_own;
    const SinkFeature *features = own->features.data;
    char *loss = NULL;
    bool written = true;
    choose_hatches(sink);
    CPLPushErrorHandlerEx(catch_loss, &loss);
    for (size_t i = 0; written && i < own->count; i++) {
        written = (!copies_table(sink) || shapefile_skip_to(sink, features[i].id)) &&
                  OGR_L_CreateFeature(sink->layer, features[i].feature) == OGRERR_NONE && !loss;
        if (written)
            continue;
        (void)fail(error, "%s cannot take it: %s", sink->name, loss ? loss : "no cause is given");
        if (loss && driver_is(sink->driver, "GPX") && strstr(loss, "element after"))
            (void)fail(error,
                       "%s holds waypoints, routes and tracks once each, in that order; choose "
                       "with --layer, such as track_points",
                       sink->name);
        if (batch->count > 0)
            sink->source.reader->locate(sink->source.file, batch, features[i].point, error);
    }
    CPLPopErrorHandler();
    VSIFree(loss);
    return written;
}

static void note_changes(VectorSink *sink, const SourceBatch *read) {
    const char *format = GDALGetDriverShortName(sink->driver);
    if (read->has_m && !sink->noted_m &&
        !OGR_L_TestCapability(sink->layer, OLCMeasuredGeometries)) {
        sink->noted_m = true;
        log_note("%s: %s has no place for M values; a .gpkg keeps them", sink->name, format);
    }
    if (read->has_arcs && !sink->noted_arcs &&
        !OGR_L_TestCapability(sink->layer, OLCCurveGeometries)) {
        sink->noted_arcs = true;
        log_note("%s: %s holds arcs as short lines; a .gpkg keeps them", sink->name, format);
    }
}

static void note_loss(const VectorSink *sink, bool occurs, bool *noted, const char *loss) {
    if (occurs && !*noted)
        log_note("%s: %s; a .gpkg keeps them", sink->name, loss);
    *noted |= occurs;
}

static bool write_batch(void *context, PointBatch *batch, Error *error) {
    VectorSink *sink = context;
    const SinkBatch *own = batch->writer_own;
    const SinkFeature *features = own->features.data;
    WrittenLayer *written = &sink->written[sink->layer_count - 1];
    written->count += (int64_t)own->count;
    for (size_t i = 0; i < own->count; i++)
        extent_join(&written->extent, features[i].extent);
    note_loss(sink, own->has_tiny, &sink->noted_tiny,
              "a Shapefile holds 15 decimals, too few for some values");
    note_loss(sink, own->has_long, &sink->noted_long,
              "some real attributes are rounded to 15 digits");
    note_loss(sink, own->has_null, &sink->noted_null,
              "null numbers are left empty, which GDAL reads as 0");
    if (sink->copy)
        return geopackage_copy_rows(sink->copy, own, error);
    if (sink->vector)
        note_changes(sink, batch->reader_own);
    return write_features(sink, batch, error);
}

static bool copy_plain_layer(VectorSink *sink, int index, Error *error) {
    const PointReader *reader = sink->source.reader;
    void *file = sink->source.file;
    PointLayer layer = {};
    PointBatch batch = {};
    bool ok = reader->open_layer(file, index, &layer, error) &&
              begin_layer(sink, &(PointTarget){.name = layer.name}, error);
    for (ReadResult result; ok && (result = reader->read(file, &batch, error)) != READ_END;)
        ok = result == READ_BATCH && reader->decode(file, &batch, error) &&
             sink_encode_features(sink, &batch, error) && write_batch(sink, &batch, error);
    sink_release(&batch);
    reader->release(&batch);
    batch_free(&batch);
    return ok;
}

static bool finish(void *context, Error *error) {
    VectorSink *sink = context;
    for (int i = 0; sink->vector && i < sink->vector->table_count; i++)
        if (!copy_plain_layer(sink, sink->vector->layer_count + i, error))
            return false;
    if (!end_layer(sink, error))
        return false;
    bool whole = !copies_table(sink) || shapefile_skip_to(sink, sink->vector->layer.stated_count);
    close_dataset(sink);
    whole = whole && (!copies_table(sink) || shapefile_copy_table(sink));
    // A PDF is made only now, and takes few CRSs.
    if (!gdal_ok(whole, sink->name, "write", error))
        return driver_is(sink->driver, "PDF") &&
               fail(error, "%s; write a .gpkg or .csv", error->message);
    return kml_restore_types(sink, error) && sink_verify(sink, error) &&
           gpx_restore_document(sink, error) &&
           (strcmp(sink->path, sink->staged) == 0 ||
            gdal_ok(VSIRename(sink->path, sink->staged) == 0, sink->name, "write", error));
}

#define WRITER(encoder)                                                                            \
    {.by_path = true,                                                                              \
     .states_crs = true,                                                                           \
     .takes_layers = true,                                                                         \
     .open = open_sink,                                                                            \
     .begin_layer = begin_layer,                                                                   \
     .encode = (encoder),                                                                          \
     .write = write_batch,                                                                         \
     .finish = finish,                                                                             \
     .release = sink_release,                                                                      \
     .close = close_sink}

const PointWriter VECTOR_WRITER = WRITER(sink_encode_points);
const PointWriter VECTOR_REWRITER = WRITER(sink_encode_features);
