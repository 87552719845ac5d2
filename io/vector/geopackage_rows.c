
#include "io/vector/features.h"
#include "io/vector/geopackage.h"
#include "io/vector/sql.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <string.h>

struct GeoPackageRows {
    sqlite3 *database;
    sqlite3_stmt *select;
};

// Other types of geometry need extensions to be registered.
static bool is_simple(const VectorSource *source) {
    OGRwkbGeometryType shape = OGR_GT_Flatten(OGR_L_GetGeomType(source->layer.handle));
    return geopackage_is_plain(source->output_driver, source->request) &&
           source->layer.geometry_count == 1 && shape >= wkbPoint && shape <= wkbMultiPolygon;
}

bool geopackage_takes_values(const VectorSource *source) {
    const SourceLayer *layer = &source->layer;
    bool takes = !layer->rows && layer->height_field < 0 && is_simple(source);
    for (int i = 0; takes && i < OGR_FD_GetFieldCount(layer->definition); i++) {
        OGRFieldDefnH field = OGR_FD_GetFieldDefn(layer->definition, i);
        OGRFieldType type = OGR_Fld_GetType(field);
        takes =
            !OGR_Fld_GetDefault(field) && (type == OFTInteger || type == OFTInteger64 ||
                                           type == OFTReal || type == OFTString || type == OFTDate);
    }
    return takes;
}

static bool can_copy(const VectorSource *source) {
    return source->driver == source->output_driver && is_simple(source) &&
           *OGR_L_GetFIDColumn(source->layer.handle) && !source->request->options.open &&
           !STARTS_WITH(source->path, "file:");
}

GeoPackageRows *geopackage_rows_open(const VectorSource *source) {
    if (!can_copy(source))
        return NULL;
    OGRLayerH layer = source->layer.handle;
    GeoPackageRows *rows = CPLCalloc(1, sizeof *rows);
    int64_t is_table = 0; // A view has no order, and its ids may repeat.
    if (sql_open(source->path, SQLITE_OPEN_READONLY, &rows->database) &&
        sql_number(rows->database, &is_table,
                   "SELECT count(*) FROM sqlite_master, pragma_table_info(%Q) AS c WHERE "
                   "sqlite_master.type = 'table' AND sqlite_master.name = %Q AND c.pk > 0",
                   source->layer.name, source->layer.name) &&
        is_table == 1 &&
        sql_prepare(rows->database, &rows->select, "SELECT \"%w\", \"%w\" FROM \"%w\" ORDER BY 1",
                    OGR_L_GetFIDColumn(layer), OGR_L_GetGeometryColumn(layer), source->layer.name))
        return rows;
    geopackage_rows_close(rows);
    return NULL;
}

static size_t header_size(const uint8_t *blob, size_t size) {
    static const uint8_t ENVELOPE_NUMBERS[8] = {0, 4, 6, 6, 8};
    if (size < GEOPACKAGE_HEADER_LEAST || memcmp(blob, "GP", 2) != 0)
        return size;
    return LESSER(size, GEOPACKAGE_HEADER_LEAST +
                            ENVELOPE_NUMBERS[blob[GEOPACKAGE_FLAGS_AT] >> 1 & 7] * sizeof(double));
}

ReadResult geopackage_next_row(const VectorSource *source, SourceBatch *own, SourceFeature *feature,
                               SourceGeometry *slot, Error *error) {
    const GeoPackageRows *rows = source->layer.rows;
    int status = sqlite3_step(rows->select);
    if (status == SQLITE_DONE)
        return READ_END;
    if (status != SQLITE_ROW) {
        (void)fail(error, "%s: cannot read: %s", source->name, sqlite3_errmsg(rows->database));
        return READ_FAILED;
    }
    *feature = (SourceFeature){.id = sqlite3_column_int64(rows->select, 0)};
    *slot = (SourceGeometry){};
    const uint8_t *blob = sqlite3_column_blob(rows->select, 1);
    size_t size = (size_t)sqlite3_column_bytes(rows->select, 1);
    size_t header = header_size(blob, size);
    if (!blob || features_add_wkb(own, slot, blob + header, size - header, error))
        return READ_BATCH;
    source_locate(source, feature->id, error);
    return READ_FAILED;
}

void geopackage_rows_close(GeoPackageRows *rows) {
    if (!rows)
        return;
    sqlite3_finalize(rows->select);
    sqlite3_close(rows->database);
    VSIFree(rows);
}
