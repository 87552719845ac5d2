// A vector output, whether of another's features or of points.
#pragma once
#include "io/vector/source.h"

#include <ogr_srs_api.h>

typedef struct GeoPackageCopy GeoPackageCopy;

// What a layer was given, to be compared with what can be read back.
typedef struct {
    char *name;
    OGRSpatialReferenceH crs; // Or NULL.
    char *schema;             // KML's, where `defers_types`; or NULL.
    bool has_geometry;
    int64_t count;
    Extent extent;
} WrittenLayer;

// Where one of the input's attributes goes.
typedef struct {
    int index; // Or -1.
    bool as_text;
    bool is_rounded; // To a fixed number of decimals.
    bool has_15_digits, lacks_null;
} FieldRoute;

typedef struct {
    const PointRequest *request;
    PointSource source;
    const VectorSource *vector; // Where it rewrites.
    const char *name;           // For messages.
    const char *staged;
    char *path; // The same, but with the extension that a spooled stream lacks.
    GDALDriverH driver;
    GDALDatasetH dataset;
    WrittenLayer *written;
    int layer_count;
    bool defers_types; // See kml.h.
    bool noted_m, noted_arcs, noted_tiny, noted_long, noted_null, noted_ground;

    // The current layer.
    PointTarget target;
    OGRLayerH layer;
    OGRFeatureDefnH definition;
    FieldRoute *routes;
    int *field_map; // Their indexes, as GDAL takes them.
    int route_count;
    OGRwkbGeometryType multiple; // What single geometries become, or wkbUnknown.
    bool keeps_ids;
    bool adds_z;          // To geometries that have none.
    int height_field;     // Where GPX wants the height of a point, or -1.
    int id_field;         // Where ids that repeat go, or -1.
    int mode_field;       // KML's altitudeMode, where it is ours to set; or -1.
    int stale_mode_field; // The input's, where the heights are no longer above sea level; or -1.
    bool in_transaction;
    GeoPackageCopy *copy; // Where SQLite is given the rows directly.
    int64_t shape_count;  // Where it has a `table_path`.
    char **line_names;    // From GPX to GPX, those of the routes or tracks.
} VectorSink;

typedef struct {
    OGRFeatureH feature; // NULL where the sink has a `copy`.
    size_t point;        // Its first in the batch.
    int64_t id;
    size_t start, size; // Of its geometry in `bytes`, for a `copy`.
    Extent extent;
} SinkFeature;

// A batch's writer_own.
typedef struct {
    size_t count;
    size_t made;             // So many hold a feature of GDAL's, from this batch or an earlier one.
    OGRGeometryH spare;      // Or NULL.
    size_t used;             // Of the bytes.
    bool has_tiny;           // A real that `is_rounded` to a few digits or none.
    bool has_long, has_null; // Where the route `has_15_digits`, or `lacks_null`.
    Buffer features, bytes, values;
} SinkBatch;

extern const PointWriter VECTOR_WRITER, VECTOR_REWRITER;

// Creates `layer` and its fields, and fills `routes`.
bool sink_create_layer(VectorSink *sink, OGRSpatialReferenceH crs, Error *error);

// As in PointWriter.
bool sink_encode_features(const void *context, PointBatch *batch, Error *error);
bool sink_encode_points(const void *context, PointBatch *batch, Error *error);
void sink_release(PointBatch *batch);

// Reads the closed file back, and fails if it has lost or misstates something.
bool sink_verify(const VectorSink *sink, Error *error);
