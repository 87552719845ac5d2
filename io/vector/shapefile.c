#include "io/vector/shapefile.h"

#include "core/log.h"
#include "io/vector/drivers.h"

#include <cpl_conv.h>
#include <cpl_string.h>

static const char *companion(const VectorSource *source, const char *extension) {
    for (char **file = source->files; *file; file++)
        if (EQUAL(CPLGetExtension(*file), extension))
            return *file;
    return NULL;
}

void shapefile_use_encoding(const char *encoding) {
    CPLSetThreadLocalConfigOption("SHAPE_ENCODING", encoding);
}

void shapefile_note_missing_table(const VectorSource *source) {
    if (driver_is(source->driver, "ESRI Shapefile") &&
        OGR_FD_GetFieldCount(source->layer.definition) == 0)
        log_note("%s: layer %s has no attributes, as its .dbf is missing or empty", source->name,
                 source->layer.name);
}

void shapefile_set_table_aside(VectorSource *source) {
    const PointRequest *request = source->request;
    SourceLayer *layer = &source->layer;
    if (source->driver != source->output_driver || !driver_is(source->driver, "ESRI Shapefile") ||
        !EQUAL(CPLGetExtension(source->path), "shp") ||
        !EQUAL(CPLGetExtension(request->output), "shp") || request->options.creation ||
        request->options.open || request->options.config || request->encoding ||
        request->on_error == ON_ERROR_SKIP || !companion(source, "dbf"))
        return;
    int count = OGR_FD_GetFieldCount(layer->definition);
    const char **names = CPLCalloc((size_t)count + 1, sizeof *names);
    for (int i = 0; i < count; i++)
        names[i] = OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(layer->definition, i));
    OGR_L_SetIgnoredFields(layer->handle, names);
    VSIFree(names);
    layer->table_path = companion(source, "dbf");
}

bool shapefile_drop_table(VectorSink *sink) {
    GDALClose(sink->dataset);
    VSIUnlink(CPLResetExtension(sink->path, "dbf"));
    VSIUnlink(CPLResetExtension(sink->path, "cpg"));
    sink->dataset = GDALOpenEx(sink->path, GDAL_OF_VECTOR | GDAL_OF_UPDATE, NULL, NULL, NULL);
    sink->layer = sink->dataset ? GDALDatasetGetLayer(sink->dataset, 0) : NULL;
    sink->definition = sink->layer ? OGR_L_GetLayerDefn(sink->layer) : NULL;
    return sink->layer;
}

bool shapefile_skip_to(VectorSink *sink, int64_t id) {
    bool written = true;
    for (; written && sink->shape_count < id; sink->shape_count++) {
        OGRFeatureH blank = OGR_F_Create(sink->definition);
        written = OGR_L_CreateFeature(sink->layer, blank) == OGRERR_NONE;
        OGR_F_Destroy(blank);
    }
    sink->shape_count++;
    return written;
}

bool shapefile_copy_table(const VectorSink *sink) {
    const char *code_page = companion(sink->vector, "cpg");
    return CPLCopyFile(CPLResetExtension(sink->path, "dbf"), sink->vector->layer.table_path) == 0 &&
           (!code_page || CPLCopyFile(CPLResetExtension(sink->path, "cpg"), code_page) == 0);
}
