#include "io/vector/gpx.h"

#include "core/log.h"
#include "io/gdal/library.h"
#include "io/vector/drivers.h"

#include <cpl_conv.h>
#include <cpl_minixml.h>
#include <string.h>

typedef struct {
    Buffer nodes; // CPLXMLNode *
    size_t count;
} NodeList;

// Later versions of GDAL overlook the extensions of track and route points, unless the file
// declares GDAL's own namespace. So they are given a copy that does.
void gpx_reveal_extensions(VectorSource *source) {
    static const char NAMESPACE[] = " xmlns:ogr='ogr'";
    GByte *bytes = NULL;
    if (GDAL_VERSION_NUM < GDAL_COMPUTE_VERSION(3, 7, 0) || !driver_is(source->driver, "GPX") ||
        !VSIIngestFile(NULL, source->path, &bytes, NULL, -1))
        return;
    const char *text = (char *)bytes;
    const char *root = strstr(text, "<gpx");
    char *copy = NULL;
    if (root && strstr(root, "<extensions") && !strstr(root, "xmlns:ogr=")) {
        root += strlen("<gpx");
        copy = CPLMalloc(strlen(text) + sizeof NAMESPACE);
        stpcpy(stpcpy(mempcpy(copy, text, (size_t)(root - text)), NAMESPACE), root);
    }
    VSIFree(bytes);
    if (!copy)
        return;
    char name[64];
    snprintf(name, sizeof name, "/vsimem/%p.gpx", (void *)source);
    VSIFCloseL(VSIFileFromMemBuffer(name, (GByte *)copy, strlen(copy), TRUE));
    GDALDatasetH dataset = GDALOpenEx(name, GDAL_OF_VECTOR, NULL,
                                      (const char *const *)source->request->options.open, NULL);
    VSIUnlink(name); // The layers keep it open.
    if (dataset) {
        GDALClose(source->dataset);
        source->dataset = dataset;
    }
}

void gpx_keep_nested_extensions(OGRFeatureDefnH definition) {
    for (int i = 0; i < OGR_FD_GetFieldCount(definition); i++) {
        OGRFieldDefnH field = OGR_FD_GetFieldDefn(definition, i);
        if (strcasestr(OGR_Fld_GetNameRef(field), "extension"))
            OGR_Fld_SetType(field, OFTString);
    }
}

// Lists the elements at the end of `path` below `parent`.
static bool collect(const CPLXMLNode *parent, const char *const *path, NodeList *list,
                    Error *error) {
    for (CPLXMLNode *node = parent ? parent->psChild : NULL; node; node = node->psNext) {
        if (node->eType != CXT_Element || strcmp(node->pszValue, *path) != 0)
            continue;
        if (path[1] ? !collect(node, path + 1, list, error)
                    : !buffer_reserve(&list->nodes, (list->count + 1) * sizeof(void *), error))
            return false;
        if (!path[1])
            ((CPLXMLNode **)list->nodes.data)[list->count++] = node;
    }
    return true;
}

static bool collect_points(CPLXMLNode *document, NodeList *list, Error *error) {
    static const char *const PATHS[][4] = {{"wpt"}, {"rte", "rtept"}, {"trk", "trkseg", "trkpt"}};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(PATHS); i++)
        ok = collect(CPLGetXMLNode(document, "=gpx"), PATHS[i], list, error);
    return ok;
}

static void move_point(CPLXMLNode *point, const CPLXMLNode *result) {
    CPLSetXMLValue(point, "#lat", CPLGetXMLValue(result, "lat", ""));
    CPLSetXMLValue(point, "#lon", CPLGetXMLValue(result, "lon", ""));
    const char *height = CPLGetXMLValue(result, "ele", NULL);
    if (!height)
        return;
    if (!CPLGetXMLNode(point, "ele")) { // The schema has it first.
        CPLXMLNode **place = &point->psChild;
        while (*place && (*place)->eType == CXT_Attribute)
            place = &(*place)->psNext;
        CPLXMLNode *added = CPLCreateXMLNode(NULL, CXT_Element, "ele");
        added->psNext = *place;
        *place = added;
    }
    CPLSetXMLValue(point, "ele", height);
}

static void renew_bounds(CPLXMLNode *document, CPLXMLNode *results) {
    CPLXMLNode *bounds = CPLSearchXMLNode(document, "=bounds");
    const CPLXMLNode *found = CPLGetXMLNode(results, "=gpx.metadata.bounds");
    if (!bounds || !found)
        return;
    CPLDestroyXMLNode(bounds->psChild);
    bounds->psChild = CPLCloneXMLTree(found->psChild);
}

bool gpx_restore_document(const VectorSink *sink, Error *error) {
    if (!sink->vector || sink->vector->driver != sink->driver || !driver_is(sink->driver, "GPX") ||
        sink->request->layer)
        return true;
    CPLPushErrorHandler(CPLQuietErrorHandler);
    CPLXMLNode *document = CPLParseXMLFile(sink->vector->path);
    CPLXMLNode *results = CPLParseXMLFile(sink->path);
    CPLPopErrorHandler();
    NodeList old = {}, new = {};
    bool ok = collect_points(document, &old, error) && collect_points(results, &new, error);
    if (ok && document && old.count == new.count && !sink->request->options.creation) {
        for (size_t i = 0; i < old.count; i++)
            move_point(((CPLXMLNode **)old.nodes.data)[i], ((CPLXMLNode **)new.nodes.data)[i]);
        renew_bounds(document, results);
        gdal_watch();
        ok = gdal_ok(CPLSerializeXMLTreeToFile(document, sink->path), sink->name, "write", error);
    } else if (ok) {
        log_note("%s: routes and tracks keep their names, but no other description", sink->name);
    }
    buffer_free(&old.nodes);
    buffer_free(&new.nodes);
    CPLDestroyXMLNode(document);
    CPLDestroyXMLNode(results);
    return ok;
}
