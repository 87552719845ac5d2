// Rows into a GeoPackage without GDAL's features. GDAL creates the table, and the spatial index is
// packed in bulk. From another GeoPackage we read only the geometries, and SQLite copies the rest.
#pragma once
#include "io/vector/sink.h"

// A geometry's header is "GP", a version, flags and the CRS's id, and then perhaps an envelope.
enum { GEOPACKAGE_FLAGS_AT = 3, GEOPACKAGE_HEADER_LEAST = 8, GEOPACKAGE_HEADER_MOST = 40 };

// Whether the output is a GeoPackage, with no option that might change a value.
bool geopackage_is_plain(GDALDriverH driver, const PointRequest *request);

// Whether the open layer has no `rows`, but can be written from its attributes' values.
bool geopackage_takes_values(const VectorSource *source);
// NULL unless the source's open layer can go this way.
GeoPackageRows *geopackage_rows_open(const VectorSource *source);
ReadResult geopackage_next_row(const VectorSource *source, SourceBatch *own, SourceFeature *feature,
                               SourceGeometry *slot, Error *error);
void geopackage_rows_close(GeoPackageRows *rows); // Accepts NULL.

// While GDAL has the sink's new layer open.
GeoPackageCopy *geopackage_copy_plan(const VectorSink *sink);
// Once GDAL has closed it.
bool geopackage_copy_start(GeoPackageCopy *copy, Error *error);
// Writes a geometry's header so that it ends at `wkb`, and returns its size.
size_t geopackage_put_header(const GeoPackageCopy *copy, uint8_t *wkb, const Extent *extent);
bool geopackage_copy_rows(GeoPackageCopy *copy, const SinkBatch *batch, Error *error);
bool geopackage_copy_finish(GeoPackageCopy *copy, const WrittenLayer *written, Error *error);
void geopackage_copy_close(GeoPackageCopy *copy); // Accepts NULL.
