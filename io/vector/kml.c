#include "io/vector/kml.h"

#include "io/gdal/library.h"
#include "io/vector/drivers.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <stdlib.h>
#include <string.h>

static const char TYPED[] = "LIBKML_USE_SIMPLEFIELD";

// Where the text goes on after blanks and this tag, or NULL if it has something else.
static const char *past(const char *text, const char *tag) {
    text += strspn(text, " \t\r\n");
    return strncmp(text, tag, strlen(tag)) == 0 ? text + strlen(tag) : NULL;
}

static void find_tracks_in(const char *path, KmlTracks *tracks) {
    GByte *bytes = NULL;
    if (!VSIIngestFile(NULL, path, &bytes, NULL, -1))
        return;
    bool in_track = false;
    for (const char *tag = (char *)bytes; (tag = strchr(tag, '<')); tag++) {
        in_track = past(tag, "<gx:Track") || past(tag, "<gx:MultiTrack") ||
                   (in_track && !past(tag, "</Placemark"));
        const char *mode = in_track ? past(tag, "<altitudeMode>") : NULL;
        mode = mode || !in_track ? mode : past(tag, "<gx:altitudeMode>");
        tracks->above_sea |= mode && past(mode, "absolute");
        tracks->above_ground |= mode && past(mode, "relativeTo");
    }
    VSIFree(bytes);
}

KmlTracks kml_find_tracks(const char *path) {
    KmlTracks tracks = {};
    char *archive = CPLStrdup(CPLSPrintf("/vsizip/{%s}", path));
    CPLPushErrorHandler(CPLQuietErrorHandler);
    char **names = VSIReadDirRecursive(archive);
    if (!names)
        find_tracks_in(path, &tracks);
    for (char **name = names; name && *name; name++)
        if (EQUAL(CPLGetExtension(*name), "kml"))
            find_tracks_in(CPLSPrintf("%s/%s", archive, *name), &tracks);
    CPLPopErrorHandler();
    CSLDestroy(names);
    VSIFree(archive);
    return tracks;
}

// GDAL shows a track as a line with no altitudeMode.
static bool may_be_track(const char *mode, OGRwkbGeometryType type) {
    return !*mode && OGR_GT_HasZ(type) &&
           (OGR_GT_Flatten(type) == wkbLineString || OGR_GT_Flatten(type) == wkbMultiLineString);
}

bool kml_has_absolute_heights(const VectorSource *source, OGRLayerH layer) {
    if (!driver_is(source->driver, "LIBKML"))
        return false;
    int field = OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer), "altitudeMode");
    bool found = false;
    for (OGRFeatureH feature; field >= 0 && !found && (feature = OGR_L_GetNextFeature(layer));
         OGR_F_Destroy(feature)) {
        const char *mode = OGR_F_GetFieldAsString(feature, field);
        OGRGeometryH shape = OGR_F_GetGeometryRef(feature);
        found = EQUAL(mode, "absolute") || (source->tracks.above_sea && shape &&
                                            may_be_track(mode, OGR_G_GetGeometryType(shape)));
    }
    OGR_L_ResetReading(layer);
    return found;
}

bool kml_is_above_ground(const VectorSource *source, OGRFeatureH feature, OGRwkbGeometryType type) {
    const char *mode = OGR_F_GetFieldAsString(feature, source->layer.mode_field);
    return STARTS_WITH(mode, "relativeTo") ||
           (source->tracks.above_ground && may_be_track(mode, type));
}

static bool is_zipped(const VectorSink *sink) {
    return EQUAL(CPLGetExtension(sink->path), "kmz");
}

void kml_defer_types(VectorSink *sink) {
    CPLSetThreadLocalConfigOption(TYPED, NULL);
    // A Folder cannot hold a Schema.
    sink->defers_types =
        driver_is(sink->driver, "LIBKML") &&
        strtol(GDALVersionInfo("VERSION_NUM"), NULL, 10) < GDAL_COMPUTE_VERSION(3, 9, 1) &&
        (is_zipped(sink) || EQUAL(CPLGetExtension(sink->path), "kml")) &&
        !CSLFetchBoolean(sink->request->options.creation, "FOLDER", FALSE) &&
        CPLTestBool(CPLGetConfigOption(TYPED, "YES"));
    if (sink->defers_types)
        CPLSetThreadLocalConfigOption(TYPED, "NO");
}

// GDAL writes the Schema for a layer with the same fields and no features.
void kml_record_types(VectorSink *sink) {
    if (!sink->defers_types)
        return;
    CPLSetThreadLocalConfigOption(TYPED, NULL);
    char path[64];
    snprintf(path, sizeof path, "/vsimem/%p.kml", (void *)sink);
    GDALDatasetH twin = GDALCreate(sink->driver, path, 0, 0, 0, GDT_Unknown, NULL);
    if (!twin)
        return;
    OGRLayerH layer = GDALDatasetCreateLayer(twin, CPLSPrintf("layer_%d", sink->layer_count), NULL,
                                             wkbUnknown, NULL);
    for (int i = 0; layer && i < OGR_FD_GetFieldCount(sink->definition); i++)
        OGR_L_CreateField(layer, OGR_FD_GetFieldDefn(sink->definition, i), TRUE);
    GDALClose(twin);
    GByte *text = NULL;
    char *start =
        VSIIngestFile(NULL, path, &text, NULL, -1) ? strstr((char *)text, "<Schema ") : NULL;
    char *end = start ? strstr(start, "</Schema>") : NULL;
    if (end) {
        end[strlen("</Schema>")] = 0;
        sink->written[sink->layer_count - 1].schema = CPLStrdup(start);
    }
    VSIFree(text);
    VSIUnlink(path);
}

typedef struct {
    const VectorSink *sink;
    int layer;          // Each is a Document, and they follow the root's.
    const char *schema; // The layer's, or NULL.
    bool has_schema;    // It is written.
    const char *copied; // How far the text is dealt with.
    VSILFILE *out;
    bool failed;
} Retyping;

static void replace(Retyping *work, const char *start, const char *end, const char *text) {
    size_t kept = (size_t)(start - work->copied);
    work->failed |= VSIFWriteL(work->copied, 1, kept, work->out) != kept ||
                    VSIFWriteL(text, 1, strlen(text), work->out) != strlen(text);
    work->copied = end;
}

static void retype_tag(Retyping *work, const char *tag) {
    const char *end = NULL;
    if (past(tag, "<Document")) {
        work->layer++;
        bool is_layer = work->layer >= 0 && work->layer < work->sink->layer_count;
        work->schema = is_layer ? work->sink->written[work->layer].schema : NULL;
        work->has_schema = false;
    } else if (!work->schema) {
        return;
    } else if (!work->has_schema && (past(tag, "<Placemark") || past(tag, "</Document"))) {
        replace(work, tag, tag, work->schema);
        work->has_schema = true;
    } else if ((end = past(tag, "<ExtendedData>"))) {
        replace(work, end, end,
                CPLSPrintf("<SchemaData schemaUrl=\"#layer_%d.schema\">", work->layer + 1));
    } else if (past(tag, "</ExtendedData>")) {
        replace(work, tag, tag, "</SchemaData>");
    } else if ((end = past(tag, "<Data name=\""))) {
        replace(work, tag, end, "<SimpleData name=\"");
        const char *inside = strstr(end, "\">\n");
        if (inside && (end = past(inside + 2, "<value>")))
            replace(work, inside + 2, end, "");
        else if (inside && (end = past(inside + 2, "<value/>")))
            replace(work, inside + 2, past(end, "</Data>") ? past(end, "</Data>") : end,
                    "</SimpleData>");
    } else if ((end = past(tag, "</value>")) && (end = past(end, "</Data>"))) {
        replace(work, tag, end, "</SimpleData>");
    }
}

static bool retype_file(Retyping *work, const char *from, const char *to) {
    GByte *bytes = NULL;
    if (!VSIIngestFile(NULL, from, &bytes, NULL, -1) || !bytes)
        return false;
    work->out = VSIFOpenL(to, "wb");
    const char *next = work->copied = (const char *)bytes;
    const char *end = strchr(next, 0);
    while (work->out && next && (next = strchr(next, '<'))) {
        if (past(next, "<![CDATA[")) {
            next = strstr(next, "]]>");
            continue;
        }
        retype_tag(work, next);
        next = GREATER(next + 1, work->copied);
    }
    if (work->out)
        replace(work, end, end, "");
    VSIFree(bytes);
    return work->out && VSIFCloseL(work->out) == 0 && !work->failed;
}

static bool retype_archive(Retyping *work, const char *path) {
    char *untyped = CPLStrdup(CPLSPrintf("%s.untyped", path));
    char *folder = CPLStrdup(CPLSPrintf("/vsizip/{%s}", untyped));
    char **names = VSIRename(path, untyped) == 0 ? VSIReadDirRecursive(folder) : NULL;
    bool ok = names;
    for (char **name = names; ok && *name; name++) {
        if (!EQUAL(CPLGetExtension(*name), "kml"))
            continue;
        char *from = CPLStrdup(CPLSPrintf("%s/%s", folder, *name));
        char *to = CPLStrdup(CPLSPrintf("/vsizip/{%s}/%s", path, *name));
        ok = retype_file(work, from, to);
        VSIFree(from);
        VSIFree(to);
    }
    VSIUnlink(untyped);
    CSLDestroy(names);
    VSIFree(folder);
    VSIFree(untyped);
    return ok;
}

bool kml_restore_types(const VectorSink *sink, Error *error) {
    if (!sink->defers_types)
        return true;
    Retyping work = {.sink = sink, .layer = -2};
    gdal_watch();
    return gdal_ok(is_zipped(sink) ? retype_archive(&work, sink->path)
                                   : retype_file(&work, sink->path, sink->path),
                   sink->name, "write", error);
}
