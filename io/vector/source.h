// A vector input, as its reader and the rewriter share it.
#pragma once
#include "io/points/format.h"
#include "io/vector/wkb.h"

#include <gdal.h>
#include <ogr_api.h>

typedef struct GeoPackageRows GeoPackageRows;

// What is known of the open layer.
typedef struct {
    OGRLayerH handle;
    OGRFeatureDefnH definition;
    const char *name;
    char *crs;
    int geometry_count;
    int height_field;  // The attribute that only repeats the height, or -1.
    int mode_field;    // The one that says what KML's heights are above, or -1.
    bool above_sea;    // It is KML with absolute heights, which are above EGM96.
    bool has_z, has_m; // Somewhere.
    bool has_multi;    // It is declared to hold single geometries, but holds multiple ones too.
    bool has_shapes;   // Its type is left open, and it holds more than single points.
    bool may_lack_utf8;
    bool has_values;     // Its fields are decoded as attributes.
    bool swapped;        // It has y before x, unlike most GIS files.
    bool keeps_ids;      // They are its own, rather than a count.
    bool has_id_members; // GeoJSON's, which GDAL shows as a field unless they are numbers.
    bool ids_repeat;     // So they become an attribute.
    bool ended;
    int64_t stated_count, count; // Of features; the first may be -1.
    uint64_t offset;
    const char *table_path; // Where only geometries are read, and this .dbf has the rest.
    GeoPackageRows *rows;   // Where only geometries are read, and SQLite copies the rest.

    // For a table: first those that place a vertex, then the fields.
    Attribute *attributes;
    int attribute_count, place_count;
} SourceLayer;

// What the heights of any of a KML file's tracks are above.
typedef struct {
    bool above_sea, above_ground;
} KmlTracks;

typedef struct {
    const PointRequest *request;
    const char *name; // For messages.
    char *path;
    char **files;
    GDALDatasetH dataset;
    GDALDriverH driver, output_driver; // The second is NULL for a table.
    // Those to be converted, and then those without geometry, which the rewriter copies by itself.
    OGRLayerH *layers;
    int layer_count, table_count;
    SourceLayer layer;
    bool copies_members; // From GeoJSON to GeoJSON, ids and foreign members go as native data.
    bool noted_flat;
    KmlTracks tracks;
} VectorSource;

typedef struct {
    OGRFeatureH feature; // NULL where the layer has `rows`.
    int64_t id;
    size_t first; // Of its points. One with no vertices has one empty point.
} SourceFeature;

typedef struct {
    size_t start, size; // In `wkb`. A null geometry has no size.
} SourceGeometry;

// A batch's reader_own.
typedef struct {
    size_t count;
    Buffer features;   // SourceFeature, and one more that ends the last one's points.
    Buffer geometries; // SourceGeometry, for each feature and geometry field.
    Buffer wkb;
    size_t wkb_size, vertex_count;
    bool has_flat, has_m, has_arcs;
    Buffer owners, places, values, text; // For a table.
} SourceBatch;

extern const PointReader VECTOR_READER;

// The name under which GDAL finds layers in the input, or NULL. Free it with VSIFree.
char *source_path(Input *input, const PointRequest *request);
// Chooses `layers`.
bool source_choose_layers(VectorSource *source, Error *error);
// Fills `layer` for one of them.
bool source_survey_layer(VectorSource *source, OGRLayerH handle, PointLayer *declared,
                         Error *error);
// Puts "FILE, layer NAME, feature ID" before the message.
void source_locate(const VectorSource *source, int64_t id, Error *error);
