// Which layers of an input are converted, and what each holds.
#include "core/log.h"
#include "io/gdal/library.h"
#include "io/vector/crs.h"
#include "io/vector/drivers.h"
#include "io/vector/geojson.h"
#include "io/vector/gpx.h"
#include "io/vector/kml.h"
#include "io/vector/source.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <string.h>

static bool has_features(OGRLayerH layer) {
    OGRFeatureH feature = OGR_L_GetNextFeature(layer);
    OGR_F_Destroy(feature);
    OGR_L_ResetReading(layer);
    return feature;
}

static bool has_geometry(OGRLayerH layer) {
    return OGR_L_GetGeomType(layer) != wkbNone;
}

// GDAL shows each route and track of a GPX file twice: as a line, and as points with their times.
static bool is_no_gpx_line(OGRLayerH layer) {
    return OGR_GT_Flatten(OGR_L_GetGeomType(layer)) == wkbPoint;
}

// Moves the others behind them, and returns how many those are.
static int keep_layers(VectorSource *source, bool (*wanted)(OGRLayerH)) {
    int count = source->layer_count;
    source->layer_count = 0;
    for (int i = 0; i < count; i++) {
        OGRLayerH layer = source->layers[i];
        if (!wanted(layer))
            continue;
        for (int j = i; j > source->layer_count; j--)
            source->layers[j] = source->layers[j - 1];
        source->layers[source->layer_count++] = layer;
    }
    return count - source->layer_count;
}

static bool fail_with_layers(const VectorSource *source, Error *error) {
    for (int i = 0; i < source->layer_count; i++)
        (void)fail(error, "%s%s %s", error->message, i ? "," : "",
                   OGR_L_GetName(source->layers[i]));
    return false;
}

bool source_choose_layers(VectorSource *source, Error *error) {
    const PointRequest *request = source->request;
    gpx_reveal_extensions(source);
    source->layer_count = GDALDatasetGetLayerCount(source->dataset);
    if (source->layer_count == 0)
        return fail(error, "%s: has no layers", source->name);
    source->layers = CPLCalloc((size_t)source->layer_count, sizeof *source->layers);
    for (int i = 0; i < source->layer_count; i++)
        if (!(source->layers[i] = GDALDatasetGetLayer(source->dataset, i)))
            return gdal_ok(false, source->name, "read", error);
    for (int i = 0; driver_is(source->driver, "GPX") && i < source->layer_count; i++)
        gpx_keep_nested_extensions(OGR_L_GetLayerDefn(source->layers[i]));
    if (request->layer) {
        OGRLayerH layer = GDALDatasetGetLayerByName(source->dataset, request->layer);
        if (!layer) {
            (void)fail(error, "%s: has no layer %s; --layer takes one of", source->name,
                       request->layer);
            return fail_with_layers(source, error);
        }
        source->layers[0] = layer;
        source->layer_count = 1;
    }
    bool takes_layers = driver_takes_layers(source->output_driver, request);
    bool is_gpx = driver_is(source->driver, "GPX") && !request->layer;
    int tables = keep_layers(source, has_geometry);
    if (source->layer_count == 0)
        return fail(error, "%s: layer %s has no geometry; save it as CSV to convert its columns",
                    source->name, OGR_L_GetName(source->layers[0]));
    source->table_count = takes_layers ? tables : 0;
    for (int i = 0; !takes_layers && i < tables; i++)
        log_note("%s: layer %s has no geometry and is left out", source->name,
                 OGR_L_GetName(source->layers[source->layer_count + i]));
    if (is_gpx && (!takes_layers || driver_is(source->output_driver, "GPX")))
        keep_layers(source, is_no_gpx_line);
    if (is_gpx || (!takes_layers && source->layer_count > 1))
        keep_layers(source, has_features);
    source->layer_count = GREATER(source->layer_count, 1);
    if (!gdal_ok(true, source->name, "read", error))
        return false;
    if (takes_layers || source->layer_count == 1)
        return true;
    (void)fail(error, "%s: has several layers, and the output holds one; choose with --layer from",
               source->name);
    return fail_with_layers(source, error);
}

// For what a layer's declared type leaves open. Stops once `wanted` is found.
static void look_ahead(SourceLayer *layer, const bool *wanted) {
    OGRFeatureH feature;
    while (!*wanted && (feature = OGR_L_GetNextFeature(layer->handle))) {
        for (int i = 0; i < layer->geometry_count; i++) {
            OGRGeometryH geometry = OGR_F_GetGeomFieldRef(feature, i);
            if (!geometry)
                continue;
            layer->has_z |= OGR_G_Is3D(geometry);
            layer->has_m |= OGR_G_IsMeasured(geometry);
            layer->has_shapes |= OGR_GT_Flatten(OGR_G_GetGeometryType(geometry)) != wkbPoint;
            layer->has_multi |=
                wanted == &layer->has_multi &&
                OGR_GT_IsSubClassOf(OGR_G_GetGeometryType(geometry), wkbGeometryCollection);
        }
        OGR_F_Destroy(feature);
    }
    OGR_L_ResetReading(layer->handle);
}

static void survey_geometries(const VectorSource *source, SourceLayer *layer) {
    bool is_open = false;
    for (int i = 0; i < layer->geometry_count; i++) {
        OGRwkbGeometryType type = OGR_GFld_GetType(OGR_FD_GetGeomFieldDefn(layer->definition, i));
        layer->has_z |= OGR_GT_HasZ(type);
        layer->has_m |= OGR_GT_HasM(type);
        is_open |= OGR_GT_Flatten(type) == wkbUnknown;
    }
    OGRwkbGeometryType shape = OGR_GT_Flatten(OGR_L_GetGeomType(layer->handle));
    if (driver_is(source->driver, "GPX") && shape == wkbPoint)
        layer->has_z = false; // It is declared whether or not any point has an `ele`.
    if (is_open || !driver_is(source->driver, "GPKG,ESRI Shapefile,FlatGeobuf,OpenFileGDB"))
        look_ahead(layer, &layer->has_z);
    else if (driver_is(source->driver, "ESRI Shapefile") && source->output_driver &&
             source->output_driver != source->driver &&
             (shape == wkbLineString || shape == wkbPolygon))
        look_ahead(layer, &layer->has_multi);
    if (is_open && (!source->output_driver || driver_is(source->output_driver, "GPX")))
        look_ahead(layer, &layer->has_shapes);
}

static bool survey_crs(const VectorSource *source, SourceLayer *layer, PointLayer *declared,
                       Error *error) {
    OGRSpatialReferenceH crs = OGR_L_GetSpatialRef(layer->handle);
    for (int i = 1; i < layer->geometry_count; i++) {
        OGRSpatialReferenceH other =
            OGR_GFld_GetSpatialRef(OGR_FD_GetGeomFieldDefn(layer->definition, i));
        if (crs && other ? !OSRIsSame(crs, other) : crs != other)
            return fail(error, "%s: the geometry fields of layer %s differ in their CRS",
                        source->name, layer->name);
    }
    if (!crs_is_stated(crs))
        return true;
    declared->crs = layer->crs = layer->above_sea ? CPLStrdup("EPSG:4326+5773") : crs_as_text(crs);
    declared->epoch = OSRGetCoordinateEpoch(crs);
    layer->swapped = crs_has_y_first(crs);
    return true;
}

// GeoJSON's ids are counted from 0 where the file gives none, and its own may start likewise.
static bool has_own_ids(const VectorSource *source, OGRLayerH layer) {
    if (!driver_is(source->driver, "GeoJSON,GeoJSONSeq"))
        return *OGR_L_GetFIDColumn(layer);
    bool own =
        source->layer.has_id_members && OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer), "id") < 0;
    for (int i = 0; i < 2 && !own; i++) {
        OGRFeatureH feature = OGR_L_GetNextFeature(layer);
        own = feature && OGR_F_GetFID(feature) != i;
        OGR_F_Destroy(feature);
    }
    OGR_L_ResetReading(layer);
    return own;
}

bool source_survey_layer(VectorSource *source, OGRLayerH handle, PointLayer *declared,
                         Error *error) {
    SourceLayer *layer = &source->layer;
    gdal_watch();
    layer->handle = handle;
    layer->definition = OGR_L_GetLayerDefn(handle);
    declared->name = layer->name = OGR_L_GetName(handle);
    layer->geometry_count = OGR_FD_GetGeomFieldCount(layer->definition);
    layer->height_field =
        driver_is(source->driver, "GPX") ? OGR_FD_GetFieldIndex(layer->definition, "ele") : -1;
    layer->above_sea = !source->request->given_crs && kml_has_absolute_heights(source, handle);
    bool modes_pass = source->output_driver == source->driver && !layer->above_sea;
    layer->mode_field =
        source->request->given_crs || modes_pass || !driver_is(source->driver, "LIBKML")
            ? -1
            : OGR_FD_GetFieldIndex(layer->definition, "altitudeMode");
    layer->stated_count = OGR_L_TestCapability(handle, OLCFastFeatureCount)
                              ? OGR_L_GetFeatureCount(handle, FALSE)
                              : -1;
    OGR_L_ResetReading(handle);
    layer->may_lack_utf8 = driver_is(source->driver, "ESRI Shapefile");
    layer->has_id_members =
        driver_is(source->driver, "GeoJSON,GeoJSONSeq") && geojson_has_id_members(source->path);
    layer->keeps_ids = !source->copies_members && has_own_ids(source, handle);
    if (layer->keeps_ids && driver_is(source->driver, "GeoJSON,GeoJSONSeq") &&
        driver_needs_unique_ids(source->output_driver) && !geojson_find_repeated_ids(layer, error))
        return false;
    layer->keeps_ids &= !layer->ids_repeat;
    survey_geometries(source, layer);
    return survey_crs(source, layer, declared, error) && gdal_ok(true, source->name, "read", error);
}
