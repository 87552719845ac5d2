// Results as features, ready to be written.
#include "io/gdal/library.h"
#include "io/vector/attributes.h"
#include "io/vector/geojson.h"
#include "io/vector/geopackage.h"
#include "io/vector/sink.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM_BEFORE_WKB = GEOPACKAGE_HEADER_MOST + WKB_WRAPPER_BYTES };
static const uint8_t BARE_POINT[5 + 2 * sizeof(double)] = {wkbNDR, wkbPoint};

void sink_release(PointBatch *batch) {
    SinkBatch *own = batch->writer_own;
    if (!own)
        return;
    const SinkFeature *features = own->features.data;
    for (size_t i = 0; i < own->made; i++)
        OGR_F_Destroy(features[i].feature);
    if (own->spare)
        OGR_G_DestroyGeometry(own->spare);
    buffer_free(&own->features);
    buffer_free(&own->bytes);
    buffer_free(&own->values);
    free(own);
}

static bool start_batch(PointBatch *batch, size_t count, Error *error) {
    SinkBatch *own = batch_own(&batch->writer_own, sizeof *own, error);
    if (!own)
        return false;
    own->has_tiny = own->has_long = own->has_null = false;
    own->count = own->used = 0;
    gdal_watch();
    return buffer_reserve(&own->features, (count + 1) * sizeof(SinkFeature), error);
}

// Leaves it as new, but returns its first geometry, if any, to be filled again.
static OGRGeometryH clear_feature(OGRFeatureH feature) {
    OGRGeometryH geometry = OGR_F_StealGeometry(feature);
    for (int i = OGR_F_GetGeomFieldCount(feature) - 1; i > 0; i--)
        OGR_F_SetGeomFieldDirectly(feature, i, NULL);
    for (int i = OGR_F_GetFieldCount(feature) - 1; i >= 0; i--)
        OGR_F_UnsetField(feature, i);
    OGR_F_SetFID(feature, OGRNullFID);
    OGR_F_SetStyleString(feature, NULL);
    OGR_F_SetNativeData(feature, NULL);
    OGR_F_SetNativeMediaType(feature, NULL);
    return geometry;
}

// GDAL's features are used again, since making one costs as much as writing it.
static SinkFeature *add_feature(const VectorSink *sink, SinkBatch *own, size_t point) {
    SinkFeature *added = (SinkFeature *)own->features.data + own->count++;
    OGRFeatureH feature = NULL;
    if (own->count <= own->made) {
        feature = added->feature;
        OGR_G_DestroyGeometry(own->spare);
        own->spare = clear_feature(feature);
    } else if (!sink->copy) {
        feature = OGR_F_Create(sink->definition);
        own->made++;
    }
    *added = (SinkFeature){.feature = feature, .point = point, .extent = EXTENT_EMPTY};
    return added;
}

static void find_losses(const VectorSink *sink, SinkBatch *own, OGRFeatureH feature) {
    for (int i = 0; i < sink->route_count; i++) {
        const FieldRoute *route = &sink->routes[i];
        double real = route->is_rounded || route->has_15_digits
                          ? OGR_F_GetFieldAsDouble(feature, route->index)
                          : 0;
        own->has_tiny |= route->is_rounded && real != 0 && fabs(real) < 1e-9;
        own->has_long |= route->has_15_digits && !own->has_long && isfinite(real) &&
                         CPLAtof(CPLSPrintf("%.15g", real)) != real;
        own->has_null |= route->lacks_null && !OGR_F_IsFieldSetAndNotNull(feature, route->index);
    }
}

static void name_line(const VectorSink *sink, OGRFeatureH point) {
    bool is_track = OGR_F_GetFieldIndex(point, "track_fid") >= 0;
    int line = OGR_F_GetFieldAsInteger(
        point, OGR_F_GetFieldIndex(point, is_track ? "track_fid" : "route_fid"));
    const char *name = CSLGetField(sink->line_names, line);
    if (*name)
        OGR_F_SetFieldString(
            point, OGR_F_GetFieldIndex(point, is_track ? "track_name" : "route_name"), name);
}

static void copy_fields(const VectorSink *sink, OGRFeatureH from, OGRFeatureH to) {
    if (!sink->vector->layer.table_path)
        OGR_F_SetFromWithMap(to, from, TRUE, sink->field_map);
    for (int i = 0; i < sink->route_count; i++)
        if (sink->routes[i].as_text && OGR_F_IsFieldSetAndNotNull(from, i))
            OGR_F_SetFieldString(to, sink->routes[i].index, field_as_text(from, i));
    if (sink->keeps_ids)
        OGR_F_SetFID(to, OGR_F_GetFID(from));
    if (sink->id_field >= 0 && geojson_has_id(from))
        OGR_F_SetFieldInteger64(to, sink->id_field, geojson_id(from, 0));
    if (sink->vector->copies_members)
        geojson_renew_members(to);
    if (sink->line_names)
        name_line(sink, to);
}

static bool set_geometry(SinkBatch *own, OGRFeatureH feature, int field, const uint8_t *wkb,
                         size_t size) {
    OGRGeometryH geometry = own->spare;
    if (geometry && wkb_type(wkb) % 1000 == wkbPoint &&
        OGR_GT_Flatten(OGR_G_GetGeometryType(geometry)) == wkbPoint &&
        OGR_G_ImportFromWkb(geometry, wkb, (int)size) == OGRERR_NONE)
        own->spare = NULL;
    else if (OGR_G_CreateFromWkbEx(wkb, NULL, &geometry, size) != OGRERR_NONE)
        return false;
    return OGR_F_SetGeomFieldDirectly(feature, field, geometry) == OGRERR_NONE;
}

// Gives the feature a geometry like `model`, with the next results as its vertices.
static bool put_geometry(const VectorSink *sink, SinkBatch *own, SinkFeature *to, int field,
                         const uint8_t *model, WkbRewrite *rewrite, Error *error) {
    uint8_t *wkb = (uint8_t *)own->bytes.data + own->used + ROOM_BEFORE_WKB;
    rewrite->extent = to->extent;
    size_t size = wkb_rewrite(model, wkb, rewrite);
    to->extent = rewrite->extent;
    size_t wrapper = sink->multiple == wkbUnknown ? 0 : wkb_wrap_single(wkb);
    wkb -= wrapper;
    size += wrapper;
    if (sink->height_field >= 0 && isfinite(to->extent.least.z))
        OGR_F_SetFieldDouble(to->feature, sink->height_field, to->extent.least.z);
    if (sink->mode_field >= 0 && isfinite(to->extent.least.z))
        OGR_F_SetFieldString(to->feature, sink->mode_field, "absolute");
    if (sink->stale_mode_field >= 0)
        OGR_F_UnsetField(to->feature, sink->stale_mode_field);
    if (!sink->copy)
        return set_geometry(own, to->feature, field, wkb, size) ||
               gdal_ok(false, sink->name, "hold this geometry", error);
    size_t header = geopackage_put_header(sink->copy, wkb, &to->extent);
    to->start = own->used + ROOM_BEFORE_WKB - wrapper - header;
    to->size = header + size;
    own->used = to->start + to->size;
    return true;
}

static bool has_bad_vertex(const PointBatch *batch, const SourceFeature *feature) {
    for (size_t i = feature->first; batch->bad_count > 0 && i < feature[1].first; i++)
        if (batch_state(batch, i) == POINT_BAD)
            return true;
    return false;
}

bool sink_encode_features(const void *context, PointBatch *batch, Error *error) {
    const VectorSink *sink = context;
    const SourceBatch *read = batch->reader_own;
    int width = sink->vector->layer.geometry_count;
    if (!start_batch(batch, read->count, error))
        return false;
    SinkBatch *own = batch->writer_own;
    size_t row_bytes =
        sink->vector->layer.has_values ? sink->route_count * sizeof(AttributeValue) : 0;
    if (!buffer_reserve(&own->bytes, 2 * read->wkb_size + read->count * ROOM_BEFORE_WKB, error) ||
        !buffer_reserve(&own->values, read->count * row_bytes, error))
        return false;
    WkbRewrite rewrite = {.points = points_in_file_order(batch->results, sink->request->to),
                          .adds_z = sink->adds_z};

    for (size_t i = 0; i < read->count; i++) {
        const SourceFeature *from = (const SourceFeature *)read->features.data + i;
        bool is_bad = has_bad_vertex(batch, from);
        if (is_bad && sink->request->on_error == ON_ERROR_SKIP)
            continue;
        SinkFeature *to = add_feature(sink, own, from->first);
        to->id = from->id;
        if (to->feature)
            copy_fields(sink, from->feature, to->feature);
        else if (row_bytes > 0)
            memcpy((char *)own->values.data + (own->count - 1) * row_bytes,
                   (const char *)read->values.data + i * row_bytes, row_bytes);
        find_losses(sink, own, to->feature);
        rewrite.next = from->first;

        const SourceGeometry *geometries =
            (const SourceGeometry *)read->geometries.data + i * width;
        for (int field = 0; !is_bad && field < width; field++)
            if (geometries[field].size > 0 &&
                !put_geometry(sink, own, to, field,
                              (const uint8_t *)read->wkb.data + geometries[field].start, &rewrite,
                              error))
                return false;
    }
    return gdal_ok(true, sink->name, "write", error);
}

static bool can_hold(const Attribute *attribute, const AttributeValue *value, Error *error) {
    if (value->missing)
        return true;
    if (attribute->type == ATTRIBUTE_TEXT && value->length > 0 &&
        !CPLIsUTF8(value->text, (int)value->length))
        return fail(error, "%s is not in UTF-8; name its encoding with --encoding",
                    attribute->name);
    return attribute->type != ATTRIBUTE_UNSIGNED || value->natural <= INT64_MAX ||
           fail(error, "%s is %" PRIu64 ", too large for a vector format", attribute->name,
                value->natural);
}

static bool set_value(SinkBatch *own, OGRFeatureH feature, int field, AttributeType type,
                      const AttributeValue *value, Error *error) {
    if (value->missing) {
        OGR_F_SetFieldNull(feature, field);
    } else if (type == ATTRIBUTE_TEXT) {
        if (!buffer_reserve(&own->bytes, (size_t)value->length + 1, error))
            return false;
        memcpy(own->bytes.data, value->text, value->length);
        ((char *)own->bytes.data)[value->length] = 0;
        OGR_F_SetFieldString(feature, field, own->bytes.data);
    } else if (type == ATTRIBUTE_SINGLE || type == ATTRIBUTE_REAL) {
        OGR_F_SetFieldDouble(feature, field, value->real);
    } else {
        OGR_F_SetFieldInteger64(feature, field, value->integer);
    }
    return true;
}

static bool set_values(const VectorSink *sink, SinkBatch *own, OGRFeatureH feature,
                       const AttributeValue *values, Error *error) {
    const Attribute *attributes = sink->target.contents.attributes;
    for (int i = 0; i < sink->route_count; i++) {
        int field = sink->routes[i].index;
        if (field >= 0 &&
            (!can_hold(&attributes[i], &values[i], error) ||
             (feature && !set_value(own, feature, field, attributes[i].type, &values[i], error))))
            return false;
    }
    find_losses(sink, own, feature);
    return true;
}

bool sink_encode_points(const void *context, PointBatch *batch, Error *error) {
    const VectorSink *sink = context;
    const PointSource *source = &sink->source;
    if (!start_batch(batch, batch->count, error))
        return false;
    SinkBatch *own = batch->writer_own;
    // A copy takes its values from the batch, and GDAL from the features.
    size_t stride = sink->copy ? (size_t)sink->route_count : 0;
    if (!buffer_reserve(&own->values,
                        (batch->count * stride + sink->route_count + 1) * sizeof(AttributeValue),
                        error) ||
        !buffer_reserve(&own->bytes, (batch->count + 1) * (ROOM_BEFORE_WKB + 2 * sizeof BARE_POINT),
                        error))
        return false;
    WkbRewrite rewrite = {.points = points_in_file_order(batch->results, sink->request->to),
                          .adds_z = sink->target.has_third};
    for (size_t i = 0; i < batch->count; i++) {
        if (batch_drops(batch, i, sink->request))
            continue;
        AttributeValue *values = (AttributeValue *)own->values.data + own->count * stride;
        SinkFeature *to = add_feature(sink, own, i);
        rewrite.next = i;
        if (batch_state(batch, i) == POINT_VALID &&
            !put_geometry(sink, own, to, 0, BARE_POINT, &rewrite, error))
            return false;
        if (sink->route_count > 0)
            source->reader->values(source->file, batch, i, values);
        if (!set_values(sink, own, to->feature, values, error)) {
            source->reader->locate(source->file, batch, i, error);
            return false;
        }
    }
    return gdal_ok(true, sink->name, "write", error);
}
