// An output layer's geometry type and fields.
#include "core/log.h"
#include "io/gdal/library.h"
#include "io/vector/drivers.h"
#include "io/vector/shapefile.h"
#include "io/vector/sink.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <string.h>

static OGRwkbGeometryType geometry_type(const VectorSink *sink, int field) {
    const SourceLayer *from = sink->vector ? &sink->vector->layer : NULL;
    if (from && from->geometry_count == 0)
        return wkbNone;
    OGRwkbGeometryType type =
        from ? OGR_GFld_GetType(OGR_FD_GetGeomFieldDefn(from->definition, field)) : wkbPoint;
    if (sink->multiple != wkbUnknown)
        type = sink->multiple;
    if (from && OGR_GT_Flatten(type) == wkbUnknown && !from->has_shapes &&
        driver_is(sink->driver, "GPX")) // It takes no layer of open type.
        type = wkbPoint;
    // A Shapefile then takes its type from the first feature.
    if (OGR_GT_Flatten(type) == wkbUnknown && !driver_is(sink->driver, "FlatGeobuf"))
        return wkbUnknown;
    return OGR_GT_SetModifier(type, sink->target.has_third, from && from->has_m);
}

static const char *attribute_name(const VectorSink *sink, int index) {
    return sink->vector
               ? OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(sink->vector->layer.definition, index))
               : sink->target.contents.attributes[index].name;
}

// Names the column of ids or geometries, unless --co has, so that it hides no attribute.
static char **name_column(const VectorSink *sink, char **options, const char *key,
                          const char *name) {
    if (!driver_has_option(sink->driver, GDAL_DS_LAYER_CREATIONOPTIONLIST, key) ||
        CSLFetchNameValue(options, key))
        return options;
    for (int i = 0; i < sink->route_count; i++)
        if (EQUAL(attribute_name(sink, i), name))
            return name_column(sink, options, key, CPLSPrintf("%s_", name));
    return CSLSetNameValue(options, key, name);
}

static char **layer_options(const VectorSink *sink) {
    char **options = driver_options(sink->driver, GDAL_DS_LAYER_CREATIONOPTIONLIST, sink->request);
    const char *id = sink->vector ? OGR_L_GetFIDColumn(sink->vector->layer.handle) : "";
    const char *geometry = sink->vector ? OGR_L_GetGeometryColumn(sink->vector->layer.handle) : "";
    bool is_geopackage = driver_is(sink->driver, "GPKG");
    if (*id || is_geopackage)
        options = name_column(sink, options, "FID", *id ? id : "fid");
    if (*geometry || is_geopackage)
        options = name_column(sink, options, "GEOMETRY_NAME", *geometry ? geometry : "geom");
    if (sink->vector && sink->vector->copies_members)
        return driver_is(sink->driver, "GeoJSON")
                   ? CSLMerge(options, GDALGetMetadata(sink->vector->layer.handle, "NATIVE_DATA"))
                   : options;
    if (driver_is(sink->driver, "GeoJSON,GeoJSONSeq") && !CSLFetchNameValue(options, "ID_FIELD"))
        for (int i = 0; sink->vector && i < sink->route_count; i++)
            if (sink->vector->layer.has_id_members && strcmp(attribute_name(sink, i), "id") == 0)
                options = CSLSetNameValue(options, "ID_FIELD", "id");
    return options;
}

static bool holds_type(GDALDriverH driver, OGRFieldType type) {
    if (type == OFTDateTime && driver_is(driver, "ESRI Shapefile"))
        return false;
    if ((type == OFTDate || type == OFTDateTime) && driver_is(driver, "netCDF"))
        return false;
    if (type == OFTInteger64 && driver_is(driver, "KML,LIBKML,OpenFileGDB,MapInfo File"))
        return driver_lists(driver, GDAL_DMD_CREATIONFIELDDATATYPES, "Integer64");
    return type == OFTInteger || type == OFTInteger64 || type == OFTReal ||
           !GDALGetMetadataItem(driver, GDAL_DMD_CREATIONFIELDDATATYPES, NULL) ||
           driver_lists(driver, GDAL_DMD_CREATIONFIELDDATATYPES, OGR_GetFieldTypeName(type));
}

static void copy_domain(const VectorSink *sink, const char *name, OGRFieldDefnH field) {
    OGRFieldDomainH domain = GDALDatasetGetFieldDomain(sink->vector->dataset, name);
    if (!domain)
        return;
    if (GDALDatasetTestCapability(sink->dataset, ODsCAddFieldDomain) &&
        (GDALDatasetGetFieldDomain(sink->dataset, name) ||
         GDALDatasetAddFieldDomain(sink->dataset, domain, NULL)))
        OGR_Fld_SetDomainName(field, name);
    else
        log_note("%s: has no place for the domain %s", sink->name, name);
}

static OGRFieldDefnH copied_field(const VectorSink *sink, int index, FieldRoute *route) {
    OGRFieldDefnH from = OGR_FD_GetFieldDefn(sink->vector->layer.definition, index);
    route->as_text = !holds_type(sink->driver, OGR_Fld_GetType(from));
    OGRFieldDefnH field = OGR_Fld_Create("", route->as_text ? OFTString : OGR_Fld_GetType(from));
    OGR_Fld_SetAlternativeName(field, OGR_Fld_GetAlternativeNameRef(from));
#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 7, 0)
    OGR_Fld_SetComment(field, OGR_Fld_GetComment(from));
#endif
    if (route->as_text)
        return field;
    OGR_Fld_SetSubType(field, OGR_Fld_GetSubType(from));
    // A Shapefile would round to a width that came without decimals.
    if (OGR_Fld_GetType(from) != OFTReal || OGR_Fld_GetPrecision(from) > 0 ||
        sink->vector->driver == sink->driver)
        OGR_Fld_SetWidth(field, OGR_Fld_GetWidth(from));
    OGR_Fld_SetPrecision(field, OGR_Fld_GetPrecision(from));
    OGR_Fld_SetNullable(field, OGR_Fld_IsNullable(from));
    OGR_Fld_SetUnique(field, OGR_Fld_IsUnique(from));
    OGR_Fld_SetDefault(field, OGR_Fld_GetDefault(from));
    if (*OGR_Fld_GetDomainName(from))
        copy_domain(sink, OGR_Fld_GetDomainName(from), field);
    return field;
}

static OGRFieldDefnH attribute_field(const VectorSink *sink, int index, FieldRoute *route) {
    AttributeType kind = sink->target.contents.attributes[index].type;
    OGRFieldType type = kind == ATTRIBUTE_TEXT                               ? OFTString
                        : kind == ATTRIBUTE_SINGLE || kind == ATTRIBUTE_REAL ? OFTReal
                                                                             : OFTInteger64;
    route->as_text = !holds_type(sink->driver, type);
    return OGR_Fld_Create("", route->as_text ? OFTString : type);
}

// Names the field unlike any other, and destroys it.
static bool add_field(VectorSink *sink, OGRFieldDefnH field, const char *name, int *index,
                      Error *error) {
    OGR_Fld_SetName(field, name);
    for (int n = 2; OGR_FD_GetFieldIndex(sink->definition, OGR_Fld_GetNameRef(field)) >= 0; n++)
        OGR_Fld_SetName(field, CPLSPrintf("%s_%d", name, n));
    int count = OGR_FD_GetFieldCount(sink->definition);
    bool created = OGR_L_CreateField(sink->layer, field, TRUE) == OGRERR_NONE;
    OGR_Fld_Destroy(field);
    sink->definition = OGR_L_GetLayerDefn(sink->layer);
    *index = OGR_FD_GetFieldCount(sink->definition) > count ? count : -1;
    return gdal_ok(created && *index >= 0, sink->name, CPLSPrintf("hold the attribute %s", name),
                   error);
}

// `given` fields came with the layer, such as the name and time of GPX.
static bool route_field(VectorSink *sink, int index, int given, Error *error) {
    FieldRoute *route = &sink->routes[index];
    const char *name = attribute_name(sink, index);
    route->index = OGR_FD_GetFieldIndex(sink->definition, name);
    bool is_height = sink->target.has_third && route->index == sink->height_field;
    for (int i = 0; i < index; i++)
        if (sink->routes[i].index == route->index)
            route->index = -1;
    if (route->index >= 0 && route->index < given && !is_height)
        return true;
    route->index = -1;
    if (!OGR_L_TestCapability(sink->layer, OLCCreateField) && driver_is(sink->driver, "DXF,DGN")) {
        log_note("%s: has no place for the attribute %s", sink->name, name);
        return true;
    }
    OGRFieldDefnH field =
        sink->vector ? copied_field(sink, index, route) : attribute_field(sink, index, route);
    bool is_real = OGR_Fld_GetType(field) == OFTReal;
    route->is_rounded = is_real && driver_is(sink->driver, "ESRI Shapefile");
    route->has_15_digits = is_real && OGR_Fld_GetSubType(field) != OFSTFloat32 &&
                           driver_is(sink->driver, "GML,KML,LIBKML,GPX,GeoRSS,OGR_GMT");
    route->lacks_null =
        driver_is(sink->driver, "OGR_GMT") &&
        (is_real || OGR_Fld_GetType(field) == OFTInteger || OGR_Fld_GetType(field) == OFTInteger64);
    return add_field(sink, field, *name ? name : "field", &route->index, error);
}

static bool add_id_field(VectorSink *sink, Error *error) {
    const SourceLayer *from = sink->vector ? &sink->vector->layer : NULL;
    sink->id_field = -1;
    if (!from || !from->ids_repeat ||
        (!from->has_id_members && OGR_FD_GetFieldIndex(from->definition, "id") >= 0))
        return true;
    log_note("%s: some ids are missing or repeated, so they become an attribute", sink->name);
    return add_field(sink, OGR_Fld_Create("", OFTInteger64), "id", &sink->id_field, error);
}

// Viewers lay KML on the ground, unless its heights are said to be above sea level.
static bool add_mode_field(VectorSink *sink, Error *error) {
    sink->mode_field = sink->stale_mode_field = -1;
    if (!driver_is(sink->driver, "KML,LIBKML") || !sink->target.has_third)
        return true;
    OGRSpatialReferenceH crs = sink->written[sink->layer_count - 1].crs;
    bool above_sea = (sink->target.contents.heights_above_sea || (crs && OSRIsCompound(crs))) &&
                     strcmp(sink->request->to->axes[2].name, "depth") != 0;
    int copied = OGR_FD_GetFieldIndex(sink->definition, "altitudeMode");
    if (copied >= 0 &&
        (above_sea || !sink->request->from->above_sea || sink->request->to->keeps_2d))
        return true;
    sink->stale_mode_field = copied;
    if (above_sea && driver_is(sink->driver, "LIBKML"))
        return add_field(sink, OGR_Fld_Create("", OFTString), "altitudeMode", &sink->mode_field,
                         error);
    if (!sink->noted_ground && !CSLFetchNameValue(sink->request->options.creation, "AltitudeMode"))
        log_note("%s: viewers will lay it on the ground%s", sink->name,
                 above_sea ? "; --co AltitudeMode=absolute lifts it"
                           : ", as KML shows only heights above sea level; transform --to "
                             "EPSG:4326+5773 gives those");
    sink->noted_ground = true;
    return true;
}

static bool create_geometry_fields(VectorSink *sink, OGRSpatialReferenceH crs) {
    const SourceLayer *from = &sink->vector->layer;
    bool created = true;
    for (int i = 0; created && i < from->geometry_count; i++) {
        OGRGeomFieldDefnH field =
            OGR_GFld_Create(OGR_GFld_GetNameRef(OGR_FD_GetGeomFieldDefn(from->definition, i)),
                            geometry_type(sink, i));
        OGR_GFld_SetSpatialRef(field, crs);
        created = OGR_L_CreateGeomField(sink->layer, field, TRUE) == OGRERR_NONE;
        OGR_GFld_Destroy(field);
    }
    return created;
}

// A GPX file's routes and tracks are written from their points, which lack the name.
static void read_line_names(VectorSink *sink) {
    const char *points = sink->vector->layer.name;
    const char *name = EQUAL(points, "track_points") ? "tracks" : "routes";
    OGRLayerH lines = GDALDatasetGetLayerByName(sink->vector->dataset, name);
    if (!lines || !strstr(points, "_points"))
        return;
    OGR_L_ResetReading(lines);
    for (OGRFeatureH line; (line = OGR_L_GetNextFeature(lines)); OGR_F_Destroy(line))
        sink->line_names = CSLAddString(
            sink->line_names, OGR_F_GetFieldAsString(line, OGR_F_GetFieldIndex(line, "name")));
}

static const char *layer_name(const VectorSink *sink) {
    const PointRequest *request = sink->request;
    if (sink->target.name)
        return sink->target.name;
    if (request->layer)
        return request->layer;
    return strcmp(request->output, "-") == 0 ? "points" : CPLGetBasename(request->output);
}

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

static bool create_bare_layer(VectorSink *sink, OGRSpatialReferenceH crs, Error *error) {
    bool several = sink->vector && sink->vector->layer.geometry_count > 1;
    if (several && !GDALDatasetTestCapability(sink->dataset, ODsCCreateGeomFieldAfterCreateLayer))
        return fail(error,
                    "%s: holds one geometry for each feature, and layer %s has more; "
                    "write a .sqlite or .gml",
                    sink->name, sink->target.name);
    char *name = CPLStrdup(layer_name(sink));
    // In a folder, it becomes a file's name.
    if (driver_is(sink->driver, "ESRI Shapefile,FlatGeobuf,MapInfo File"))
        for (char *slash = name; (slash = strpbrk(slash, "/\\"));)
            *slash = '_';
    char **options = layer_options(sink);
    // In a .kmz too, where a link to a name outside ASCII is not followed.
    if (EQUAL(CPLGetExtension(sink->path), "kmz") && !is_ascii(name)) {
        if (!CSLFetchNameValue(options, "NAME"))
            options = CSLSetNameValue(options, "NAME", name);
        VSIFree(name);
        name = CPLStrdup(CPLSPrintf("layer_%d", sink->layer_count));
    }
    // SHAPE_ENCODING, if it is set for the input's sake, would belie the output's .cpg.
    if (EQUAL(CSLFetchNameValueDef(options, "ENCODING", ""), "UTF-8"))
        shapefile_use_encoding("UTF-8");
    sink->layer = GDALDatasetCreateLayer(sink->dataset, name, several ? NULL : crs,
                                         several ? wkbNone : geometry_type(sink, 0), options);
    shapefile_use_encoding(NULL);
    CSLDestroy(options);
    VSIFree(name);
    bool created = sink->layer && (!several || create_geometry_fields(sink, crs));
    return gdal_ok(created, sink->name, "create a layer", error) &&
           (geometry_type(sink, 0) == wkbNone ||
            OGR_FD_GetGeomFieldCount(OGR_L_GetLayerDefn(sink->layer)) > 0 ||
            fail(error, "%s: %s holds no geometry; write a .csv for a table of coordinates",
                 sink->name, GDALGetDriverShortName(sink->driver)));
}

bool sink_create_layer(VectorSink *sink, OGRSpatialReferenceH crs, Error *error) {
    const SourceLayer *from = sink->vector ? &sink->vector->layer : NULL;
    sink->route_count = !from              ? sink->target.contents.attribute_count
                        : from->table_path ? 0
                                           : OGR_FD_GetFieldCount(from->definition);
    sink->routes = CPLCalloc((size_t)sink->route_count + 1, sizeof *sink->routes);
    sink->field_map = CPLCalloc((size_t)sink->route_count + 1, sizeof *sink->field_map);
    sink->multiple = from && from->has_multi ? OGR_GT_GetCollection(OGR_L_GetGeomType(from->handle))
                                             : wkbUnknown;
    sink->keeps_ids =
        from && from->keeps_ids &&
        (driver_is(sink->driver, "GeoJSON,GeoJSONSeq") || driver_needs_unique_ids(sink->driver));
    sink->adds_z =
        sink->target.has_third && (!sink->request->to->keeps_2d || !isnan(sink->request->height) ||
                                   driver_is(sink->driver, "ESRI Shapefile,FlatGeobuf"));
    if (!create_bare_layer(sink, crs, error))
        return false;
    sink->definition = OGR_L_GetLayerDefn(sink->layer);
    int given = OGR_FD_GetFieldCount(sink->definition);
    sink->height_field =
        driver_is(sink->driver, "GPX") ? OGR_FD_GetFieldIndex(sink->definition, "ele") : -1;
    for (int i = 0; i < sink->route_count; i++) {
        sink->routes[i].index = -1;
        if (!(from && i == from->height_field) && !route_field(sink, i, given, error))
            return false;
        sink->field_map[i] = sink->routes[i].index;
    }
    if (from && GDALGetMetadata(from->handle, NULL))
        GDALSetMetadata(sink->layer, GDALGetMetadata(from->handle, NULL), NULL);
    if (from && sink->vector->driver == sink->driver && driver_is(sink->driver, "GPX"))
        read_line_names(sink);
    return add_id_field(sink, error) && add_mode_field(sink, error) &&
           gdal_ok(true, sink->name, "create a layer", error);
}
