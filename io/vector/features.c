#include "io/vector/features.h"

#include "io/gdal/library.h"
#include "io/vector/attributes.h"
#include "io/vector/drivers.h"
#include "io/vector/geopackage.h"
#include "io/vector/kml.h"

#include <cpl_string.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// A feature counts as so many bytes besides its geometry.
enum { BATCH_BYTES = 256 << 10, FEATURE_BYTES = 64, FIELD_BYTES = 16 };

// Keeps the `size` bytes at the end of `wkb`, if they can be scanned.
static bool accept_wkb(SourceBatch *own, SourceGeometry *slot, size_t size) {
    WkbScan scan = {};
    if (!wkb_scan((const uint8_t *)own->wkb.data + own->wkb_size, size, &scan))
        return false;
    *slot = (SourceGeometry){own->wkb_size, size};
    own->wkb_size += size;
    own->vertex_count += scan.count;
    return true;
}

static bool add_geometry(SourceBatch *own, SourceGeometry *slot, OGRGeometryH geometry,
                         Error *error) {
    *slot = (SourceGeometry){};
    if (!geometry)
        return true;
    size_t size = OGR_G_WkbSizeEx(geometry);
    if (!buffer_reserve(&own->wkb, own->wkb_size + size, error))
        return false;
    uint8_t *bytes = (uint8_t *)own->wkb.data + own->wkb_size;
    return (OGR_G_ExportToIsoWkb(geometry, wkbNDR, bytes) == OGRERR_NONE &&
            accept_wkb(own, slot, size)) ||
           fail(error, "its geometry is damaged");
}

bool features_add_wkb(SourceBatch *own, SourceGeometry *slot, const uint8_t *bytes, size_t size,
                      Error *error) {
    if (!buffer_reserve(&own->wkb, own->wkb_size + size + 1, error))
        return false;
    memcpy((uint8_t *)own->wkb.data + own->wkb_size, bytes, size);
    if (accept_wkb(own, slot, size))
        return true;
    OGRGeometryH geometry = NULL;
    if (OGR_G_CreateFromWkbEx(bytes, NULL, &geometry, size) != OGRERR_NONE)
        return fail(error, "its geometry is damaged");
    bool added = add_geometry(own, slot, geometry, error);
    OGR_G_DestroyGeometry(geometry);
    return added;
}

static void forget_features(SourceBatch *own) {
    const SourceFeature *features = own->features.data;
    for (size_t i = 0; i < own->count; i++)
        if (features[i].feature)
            OGR_F_Destroy(features[i].feature);
    own->count = own->wkb_size = own->vertex_count = 0;
}

static ReadResult next_feature(const VectorSource *source, SourceBatch *own, SourceFeature *feature,
                               SourceGeometry *slots, Error *error) {
    const SourceLayer *layer = &source->layer;
    feature->feature = OGR_L_GetNextFeature(layer->handle);
    if (!feature->feature)
        return READ_END;
    feature->id = OGR_F_GetFID(feature->feature);
    for (int i = 0; i < layer->geometry_count; i++) {
        if (!add_geometry(own, &slots[i], OGR_F_GetGeomFieldRef(feature->feature, i), error)) {
            source_locate(source, feature->id, error);
            OGR_F_Destroy(feature->feature);
            return READ_FAILED;
        }
        OGR_F_SetGeomFieldDirectly(feature->feature, i, NULL);
    }
    return READ_BATCH;
}

// A Shapefile's count includes deleted records, and a GeoPackage's is only a hint. Both report a
// file that is cut short by themselves.
static bool is_whole(const VectorSource *source, Error *error) {
    const SourceLayer *layer = &source->layer;
    return layer->count >= layer->stated_count ||
           driver_is(source->driver, "ESRI Shapefile,GPKG,SQLite,OGR_VRT") ||
           fail(error, "%s: is cut short: layer %s has %" PRId64 " of its %" PRId64 " features",
                source->name, layer->name, layer->count, layer->stated_count);
}

ReadResult features_read(void *file, PointBatch *batch, Error *error) {
    VectorSource *source = file;
    SourceLayer *layer = &source->layer;
    SourceBatch *own = batch_own(&batch->reader_own, sizeof *own, error);
    if (!own)
        return READ_FAILED;
    forget_features(own);
    size_t bytes = source->request->batch_bytes ? source->request->batch_bytes : BATCH_BYTES;
    size_t fields =
        layer->rows || layer->table_path ? 0 : (size_t)OGR_FD_GetFieldCount(layer->definition);
    size_t each = FEATURE_BYTES + FIELD_BYTES * fields;
    size_t most = bytes / each + 2;
    size_t width = (size_t)layer->geometry_count;
    if (!buffer_reserve(&own->features, most * sizeof(SourceFeature), error) ||
        !buffer_reserve(&own->geometries, (most * width + 1) * sizeof(SourceGeometry), error))
        return READ_FAILED;
    gdal_watch();
    while (!layer->ended && own->count * each + own->wkb_size < bytes) {
        SourceFeature *feature = (SourceFeature *)own->features.data + own->count;
        SourceGeometry *slots = (SourceGeometry *)own->geometries.data + own->count * width;
        ReadResult result = layer->rows ? geopackage_next_row(source, own, feature, slots, error)
                                        : next_feature(source, own, feature, slots, error);
        if (result == READ_FAILED)
            return result;
        layer->ended = result == READ_END;
        own->count += !layer->ended;
    }
    layer->count += (int64_t)own->count;
    if (!gdal_ok(true, source->name, "read", error) || (layer->ended && !is_whole(source, error)))
        return READ_FAILED;
    batch->offset = layer->offset;
    layer->offset += own->count * each + own->wkb_size;
    batch->share = layer->stated_count > 0
                       ? (double)own->count / (double)layer->stated_count / source->layer_count
                       : 0;
    return own->count > 0 ? READ_BATCH : READ_END;
}

static bool is_utf8(const SourceLayer *layer, OGRFeatureH feature, Error *error) {
    for (int i = 0, count = OGR_F_GetFieldCount(feature); i < count; i++) {
        OGRFieldDefnH field = OGR_FD_GetFieldDefn(layer->definition, i);
        if (OGR_Fld_GetType(field) == OFTString &&
            !CPLIsUTF8(OGR_F_GetFieldAsString(feature, i), -1))
            return fail(error,
                        "%s is not in UTF-8; name its encoding with --encoding, such as CP1252",
                        OGR_Fld_GetNameRef(field));
    }
    return true;
}

static bool has_absolute_heights(const VectorSource *source, const SourceBatch *own, size_t index,
                                 Error *error) {
    if (source->layer.mode_field < 0 || !source->request->needs_heights)
        return true;
    // KML has one geometry for each feature.
    const SourceGeometry *geometry = (const SourceGeometry *)own->geometries.data + index;
    uint32_t type =
        geometry->size ? wkb_type((const uint8_t *)own->wkb.data + geometry->start) : wkbNone;
    return !kml_is_above_ground(source, ((const SourceFeature *)own->features.data)[index].feature,
                                type) ||
           fail(error, "its heights are above the ground (altitudeMode), which is not known; "
                       "--from EPSG:4979 takes them as ellipsoidal");
}

bool features_decode(const void *file, PointBatch *batch, Error *error) {
    const VectorSource *source = file;
    const SourceLayer *layer = &source->layer;
    const PointRequest *request = source->request;
    SourceBatch *own = batch->reader_own;
    size_t most = own->vertex_count + own->count;
    if (!batch_reserve(batch, most, error) ||
        (!request->rewrites && !buffer_reserve(&own->places, most * sizeof(VertexPlace), error)))
        return false;
    Points points = points_in_file_order(batch->points, request->from);
    WkbScan scan = {.points = layer->swapped ? (Points){points.y, points.x, points.z} : points,
                    .places = own->places.data,
                    .height = isnan(request->height) ? 0 : request->height};
    SourceFeature *features = own->features.data;
    const SourceGeometry *geometry = own->geometries.data;
    for (size_t i = 0; i < own->count; i++) {
        features[i].first = scan.count;
        scan.place.part = 0;
        for (int field = 0; field < layer->geometry_count; field++, geometry++)
            if (geometry->size > 0)
                wkb_scan((const uint8_t *)own->wkb.data + geometry->start, geometry->size, &scan);
        bool sound = (!scan.has_z || layer->has_z ||
                      fail(error, "has heights, although its layer is declared to have none")) &&
                     has_absolute_heights(source, own, i, error) &&
                     (!layer->may_lack_utf8 || layer->table_path ||
                      is_utf8(layer, features[i].feature, error));
        if (!sound) {
            source_locate(source, features[i].id, error);
            return false;
        }
        if (scan.count > features[i].first || layer->geometry_count == 0)
            continue;
        if (scan.places)
            scan.places[scan.count] = (VertexPlace){.measure = NAN};
        batch_mark_empty(batch, scan.count++);
    }
    features[own->count].first = batch->count = scan.count;
    own->has_flat = scan.flat_count > 0;
    own->has_m = scan.has_m;
    own->has_arcs = scan.has_arcs;
    return !layer->has_values || attributes_decode(layer, own, error);
}

void features_release(PointBatch *batch) {
    SourceBatch *own = batch->reader_own;
    if (!own)
        return;
    forget_features(own);
    Buffer *buffers[] = {&own->features, &own->geometries, &own->wkb, &own->owners,
                         &own->places,   &own->values,     &own->text};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    free(own);
}
