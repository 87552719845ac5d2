// Drivers drop features and heights, round coordinates and rename CRSs without a word.
#include "io/gdal/library.h"
#include "io/vector/crs.h"
#include "io/vector/drivers.h"
#include "io/vector/gpx.h"
#include "io/vector/sink.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <inttypes.h>
#include <string.h>

static const double TOLERANCE_METRES = 1e-4, METRES_PER_DEGREE = 111e3;

typedef struct {
    int64_t count;
    Extent extent;
} Tally;

static void add_geometry(Tally *tally, OGRGeometryH geometry) {
    if (!geometry || OGR_G_IsEmpty(geometry))
        return;
    if (OGR_G_GetGeometryCount(geometry) > 0) {
        for (int i = 0; i < OGR_G_GetGeometryCount(geometry); i++)
            add_geometry(tally, OGR_G_GetGeometryRef(geometry, i));
        return;
    }
    for (int i = 0, count = OGR_G_GetPointCount(geometry); i < count; i++) {
        Point point;
        OGR_G_GetPoint(geometry, i, &point.x, &point.y, &point.z);
        point.z = OGR_G_Is3D(geometry) ? point.z : NAN;
        extent_join(&tally->extent, (Extent){point, point});
    }
}

static void add_layer(Tally *tally, OGRLayerH layer, bool counts_only) {
    int64_t count = counts_only ? OGR_L_GetFeatureCount(layer, TRUE) : 0;
    tally->count += count;
    for (OGRFeatureH feature; !counts_only && (feature = OGR_L_GetNextFeature(layer));
         OGR_F_Destroy(feature)) {
        tally->count++;
        for (int i = 0; i < OGR_F_GetGeomFieldCount(feature); i++)
            add_geometry(tally, OGR_F_GetGeomFieldRef(feature, i));
    }
}

static bool asks_for_rounding(const PointRequest *request) {
    for (char **option = request->options.creation; option && *option; option++)
        if (strcasestr(*option, "PRECISION") || strcasestr(*option, "SIGNIFICANT") ||
            strcasestr(*option, "SCALE") || strcasestr(*option, "BOUNDS"))
            return true;
    return false;
}

static bool is_near(double found, double given, double tolerance) {
    return isinf(given) || fabs(found - given) <= tolerance;
}

static bool keeps_extent(const VectorSink *sink, Extent found, Extent given, Error *error) {
    const Axis *axes = sink->request->to->axes;
    const char *format = GDALGetDriverShortName(sink->driver);
    // A format may give 0 to vertices that have no height, or leave 0 out.
    double least = isinf(found.least.z) ? 0 : found.least.z;
    double most = isinf(found.most.z) ? 0 : found.most.z;
    bool exact = !asks_for_rounding(sink->request) && !sink->noted_arcs;
    if (isfinite(given.least.z) && (exact || isinf(found.least.z)) &&
        (least > given.least.z + 1e-3 || most < given.most.z - 1e-3))
        return fail(error, "%s: %s would not keep the third coordinate; write a .gpkg", sink->name,
                    format);
    double tolerance =
        TOLERANCE_METRES / axes->unit / (axis_is_angle(axes) ? METRES_PER_DEGREE : 1);
    return !exact ||
           (is_near(found.least.x, given.least.x, tolerance) &&
            is_near(found.least.y, given.least.y, tolerance) &&
            is_near(found.most.x, given.most.x, tolerance) &&
            is_near(found.most.y, given.most.y, tolerance)) ||
           fail(error,
                "%s: %s would move or drop vertices; write a .gpkg, or choose the format's "
                "precision or bounds with --co",
                sink->name, format);
}

static bool compare(const VectorSink *sink, GDALDatasetH dataset, Error *error) {
    // These store each coordinate as it is given.
    bool counts_only = driver_is(sink->driver, "GPKG,FlatGeobuf,ESRI Shapefile,SQLite");
    Tally given = {0, EXTENT_EMPTY};
    Tally found = given;
    for (int i = 0; driver_is(sink->driver, "GPX") && i < GDALDatasetGetLayerCount(dataset); i++)
        gpx_keep_nested_extensions(OGR_L_GetLayerDefn(GDALDatasetGetLayer(dataset, i)));
    for (int i = 0; i < GDALDatasetGetLayerCount(dataset); i++)
        add_layer(&found, GDALDatasetGetLayer(dataset, i), counts_only);
    for (int i = 0; i < sink->layer_count; i++) {
        const WrittenLayer *written = &sink->written[i];
        given.count += written->count;
        extent_join(&given.extent, written->extent);
        OGRLayerH layer = GDALDatasetGetLayerByName(dataset, written->name);
        layer = layer ? layer : GDALDatasetGetLayer(dataset, i);
        if (layer && written->has_geometry && written->count > 0 &&
            !crs_survives(written->crs, OGR_L_GetSpatialRef(layer), sink->driver, sink->request,
                          error))
            return false;
    }
    if (found.count < given.count)
        return fail(error,
                    "%s: %s would keep only %" PRId64 " of %" PRId64
                    " features, perhaps those with a geometry; write a .gpkg",
                    sink->name, GDALGetDriverShortName(sink->driver), found.count, given.count);
    return counts_only || keeps_extent(sink, found.extent, given.extent, error);
}

bool sink_verify(const VectorSink *sink, Error *error) {
    int64_t count = 0;
    for (int i = 0; i < sink->layer_count; i++)
        count += sink->written[i].count;
    if (count == 0 || driver_is(sink->driver, "PGDUMP"))
        return true;
    // A GeoJSON sequence of one feature is plain GeoJSON.
    const char *drivers[] = {GDALGetDriverShortName(sink->driver), "GeoJSON", NULL};
    const char *options[] = {"@WRITE_GFS=NO", NULL};
    CPLSetThreadLocalConfigOption("GPX_ELE_AS_25D", "YES");
    gdal_watch();
    GDALDatasetH dataset = GDALOpenEx(sink->path, GDAL_OF_VECTOR, drivers, options, NULL);
    bool same = gdal_ok(dataset != NULL, sink->name, "read back what was written", error) &&
                compare(sink, dataset, error);
    if (dataset)
        GDALClose(dataset);
    return same;
}
