#include "io/vector/geopackage.h"

#include "core/log.h"
#include "io/vector/drivers.h"
#include "io/vector/rtree.h"
#include "io/vector/sql.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <string.h>

enum { CRS_AT = 4, LITTLE_ENDIAN_FLAG = 1, XY_ENVELOPE_FLAG = 2, EMPTY_FLAG = 16 };
// Starting a statement costs more than inserting a row, so one takes several.
enum { VALUES_PER_INSERT = 512 };

struct GeoPackageCopy {
    const char *name, *path;
    const char *input_path; // Or NULL where batches bring the values of these attributes.
    const Attribute *attributes;
    int attribute_count;
    bool keeps_ids;
    int64_t last_id;
    char *table, *index_table, *insert_text;
    char **triggers; // They would index and count row by row, so are dropped meanwhile.
    sqlite3 *database;
    sqlite3_stmt *insert, *insert_many; // The second only for values, of `many` rows.
    size_t many;
    Rtree *index; // Or NULL.
    int32_t crs_id;
    const SinkBatch *batch;
    size_t next;
};

bool geopackage_is_plain(GDALDriverH driver, const PointRequest *request) {
    char **options = request->options.creation;
    return driver_is(driver, "GPKG") && !strcasestr(request->output, ".gpkg.zip") &&
           CSLCount(options) == !!CSLFetchNameValue(options, "SPATIAL_INDEX");
}

static void append_selection(sqlite3_str *text, const VectorSink *sink) {
    const SourceLayer *from = &sink->vector->layer;
    const char *id = OGR_L_GetFIDColumn(from->handle);
    sqlite3_str_appendf(text, ") SELECT t.\"%w\", new_geometry(t.\"%w\")", id, id);
    for (int i = 0; i < sink->route_count; i++)
        sqlite3_str_appendf(text, ", t.\"%w\"",
                            OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(from->definition, i)));
    sqlite3_str_appendf(text, " FROM input.\"%w\" AS t WHERE t.\"%w\" BETWEEN ?1 AND ?2",
                        from->name, id);
    if (sink->request->on_error == ON_ERROR_SKIP)
        sqlite3_str_appendf(text, " AND is_kept(t.\"%w\")", id);
    sqlite3_str_appendf(text, " ORDER BY t.\"%w\"", id);
}

GeoPackageCopy *geopackage_copy_plan(const VectorSink *sink) {
    const char *table = OGR_L_GetName(sink->layer);
    const char *geometry = OGR_L_GetGeometryColumn(sink->layer);
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendf(text, "INSERT OR FAIL INTO main.\"%w\" (\"%w\", \"%w\"", table,
                        OGR_L_GetFIDColumn(sink->layer), geometry);
    for (int i = 0; i < sink->route_count; i++)
        sqlite3_str_appendf(
            text, ", \"%w\"",
            OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(sink->definition, sink->routes[i].index)));
    bool selects = sink->vector && sink->vector->layer.rows;
    if (selects)
        append_selection(text, sink);
    else
        sqlite3_str_appendall(text, ") VALUES (?, ?");
    for (int i = 0; !selects && i <= sink->route_count; i++)
        sqlite3_str_appendall(text, i < sink->route_count ? ", ?" : ")");
    const PointContents *contents = &sink->target.contents;
    GeoPackageCopy *copy = CPLCalloc(1, sizeof *copy);
    *copy = (GeoPackageCopy){.name = sink->name,
                             .path = sink->path,
                             .input_path = selects ? sink->vector->path : NULL,
                             .attributes = contents->attributes
                                               ? contents->attributes + contents->attribute_count -
                                                     sink->route_count
                                               : NULL,
                             .attribute_count = sink->route_count,
                             .keeps_ids = sink->keeps_ids,
                             .table = CPLStrdup(table),
                             .index_table = sqlite3_mprintf("rtree_%s_%s", table, geometry),
                             .insert_text = sqlite3_str_finish(text)};
    return copy;
}

// The batch's next feature, if it has the id that an SQL function was given.
static const SinkFeature *awaited(const GeoPackageCopy *copy, sqlite3_value *id) {
    const SinkFeature *feature = (const SinkFeature *)copy->batch->features.data + copy->next;
    return copy->next < copy->batch->count && feature->id == sqlite3_value_int64(id) ? feature
                                                                                     : NULL;
}

static void is_kept(sqlite3_context *call, int, sqlite3_value **arguments) {
    sqlite3_result_int(call, awaited(sqlite3_user_data(call), *arguments) != NULL);
}

static void new_geometry(sqlite3_context *call, int, sqlite3_value **arguments) {
    GeoPackageCopy *copy = sqlite3_user_data(call);
    const SinkFeature *feature = awaited(copy, *arguments);
    copy->next++;
    if (!feature)
        sqlite3_result_error(call, "the input changed while it was read", -1);
    else if (feature->size > 0)
        sqlite3_result_blob64(call, (const uint8_t *)copy->batch->bytes.data + feature->start,
                              feature->size, SQLITE_STATIC);
}

static bool fail_sql(const GeoPackageCopy *copy, Error *error) {
    return fail(error, "%s: cannot write: %s", copy->name, sqlite3_errmsg(copy->database));
}

static bool drop_triggers(GeoPackageCopy *copy) {
    sqlite3_stmt *select = NULL;
    char **names = NULL;
    bool ok = sql_prepare(
        copy->database, &select,
        "SELECT name, sql FROM main.sqlite_master WHERE type = 'trigger' AND tbl_name = %Q",
        copy->table);
    while (ok && sqlite3_step(select) == SQLITE_ROW) {
        names = CSLAddString(names, (const char *)sqlite3_column_text(select, 0));
        copy->triggers = CSLAddString(copy->triggers, (const char *)sqlite3_column_text(select, 1));
    }
    ok = sqlite3_finalize(select) == SQLITE_OK && ok;
    for (char **name = names; ok && name && *name; name++)
        ok = sql_run(copy->database, "DROP TRIGGER main.\"%w\"", *name);
    CSLDestroy(names);
    return ok;
}

static bool prepare_insert_many(GeoPackageCopy *copy) {
    copy->many = GREATER(VALUES_PER_INSERT / (2 + copy->attribute_count), 1);
    const char *row = strrchr(copy->insert_text, '(');
    sqlite3_str *more = sqlite3_str_new(NULL);
    sqlite3_str_appendall(more, copy->insert_text);
    for (size_t i = 1; i < copy->many; i++)
        sqlite3_str_appendf(more, ", %s", row);
    char *text = sqlite3_str_finish(more);
    bool prepared = text && sql_prepare(copy->database, &copy->insert_many, "%s", text);
    sqlite3_free(text);
    return prepared;
}

bool geopackage_copy_start(GeoPackageCopy *copy, Error *error) {
    log_detail("%s: SQLite is given the rows of %s", copy->name, copy->table);
    int64_t crs_id = 0;
    int64_t has_index = 0;
    if (!sql_open(copy->path, SQLITE_OPEN_READWRITE, &copy->database))
        return fail_sql(copy, error);
    sqlite3 *database = copy->database;
    char *input = copy->input_path ? CPLEscapeString(copy->input_path, -1, CPLES_URL) : NULL;
    bool started =
        sql_run(database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF") &&
        (!input || sql_run(database, "ATTACH 'file:%q?mode=ro' AS input", input)) &&
        sql_run(database, "BEGIN") &&
        sqlite3_create_function(database, "new_geometry", 1, SQLITE_UTF8, copy, new_geometry, NULL,
                                NULL) == SQLITE_OK &&
        sqlite3_create_function(database, "is_kept", 1, SQLITE_UTF8, copy, is_kept, NULL, NULL) ==
            SQLITE_OK &&
        sql_number(database, &crs_id,
                   "SELECT srs_id FROM main.gpkg_geometry_columns WHERE table_name = %Q",
                   copy->table) &&
        sql_number(database, &has_index, "SELECT count(*) FROM main.sqlite_master WHERE name = %Q",
                   copy->index_table) &&
        drop_triggers(copy) && sql_prepare(database, &copy->insert, "%s", copy->insert_text) &&
        (input || prepare_insert_many(copy)) &&
        (!has_index || (copy->index = rtree_open(database, copy->index_table)));
    VSIFree(input);
    copy->crs_id = (int32_t)crs_id;
    return started || fail_sql(copy, error);
}

size_t geopackage_put_header(const GeoPackageCopy *copy, uint8_t *wkb, const Extent *extent) {
    bool is_empty = isinf(extent->least.x);
    bool has_envelope = !is_empty && wkb_type(wkb) % 1000 != wkbPoint;
    double envelope[] = {extent->least.x, extent->most.x, extent->least.y, extent->most.y};
    size_t size = GEOPACKAGE_HEADER_LEAST + (has_envelope ? sizeof envelope : 0);
    uint8_t *header = wkb - size;
    memcpy(header, "GP", 3);
    header[GEOPACKAGE_FLAGS_AT] =
        LITTLE_ENDIAN_FLAG | (has_envelope ? XY_ENVELOPE_FLAG : 0) | (is_empty ? EMPTY_FLAG : 0);
    memcpy(header + CRS_AT, &copy->crs_id, sizeof copy->crs_id);
    if (has_envelope)
        memcpy(header + GEOPACKAGE_HEADER_LEAST, envelope, sizeof envelope);
    return size;
}

static void bind_value(sqlite3_stmt *insert, int place, AttributeType type,
                       const AttributeValue *value) {
    if (value->missing)
        sqlite3_bind_null(insert, place);
    else if (type == ATTRIBUTE_TEXT)
        sqlite3_bind_text64(insert, place, value->length ? value->text : "", value->length,
                            SQLITE_STATIC, SQLITE_UTF8);
    else if (type == ATTRIBUTE_SINGLE || type == ATTRIBUTE_REAL)
        sqlite3_bind_double(insert, place, value->real);
    else
        sqlite3_bind_int64(insert, place, value->integer);
}

static bool insert_values(GeoPackageCopy *copy, const SinkBatch *batch) {
    const AttributeValue *value = batch->values.data;
    SinkFeature *feature = batch->features.data;
    for (size_t left = batch->count, rows; left > 0; left -= rows) {
        rows = left >= copy->many ? copy->many : 1;
        sqlite3_stmt *insert = rows > 1 ? copy->insert_many : copy->insert;
        int place = 1;
        for (size_t i = 0; i < rows; i++, feature++) {
            if (!copy->keeps_ids)
                feature->id = ++copy->last_id;
            const uint8_t *geometry =
                feature->size ? (const uint8_t *)batch->bytes.data + feature->start : NULL;
            sqlite3_bind_int64(insert, place++, feature->id);
            sqlite3_bind_blob64(insert, place++, geometry, feature->size, SQLITE_STATIC);
            for (int j = 0; j < copy->attribute_count; j++)
                bind_value(insert, place++, copy->attributes[j].type, value++);
        }
        if (!sql_step(insert))
            return false;
    }
    return true;
}

static bool insert_selection(GeoPackageCopy *copy, const SinkBatch *batch) {
    const SinkFeature *features = batch->features.data;
    copy->batch = batch;
    copy->next = 0;
    sqlite3_bind_int64(copy->insert, 1, features[0].id);
    sqlite3_bind_int64(copy->insert, 2, features[batch->count - 1].id);
    return sql_step(copy->insert);
}

bool geopackage_copy_rows(GeoPackageCopy *copy, const SinkBatch *batch, Error *error) {
    const SinkFeature *features = batch->features.data;
    if (batch->count == 0)
        return true;
    if (!(copy->input_path ? insert_selection(copy, batch) : insert_values(copy, batch)))
        return fail_sql(copy, error);
    if (copy->input_path && copy->next != batch->count)
        return fail(error, "%s: changed while it was read", copy->input_path);
    for (size_t i = 0; copy->index && i < batch->count; i++)
        if (!isinf(features[i].extent.least.x) &&
            !rtree_add(copy->index, features[i].id, &features[i].extent))
            return fail_sql(copy, error);
    return true;
}

bool geopackage_copy_finish(GeoPackageCopy *copy, const WrittenLayer *written, Error *error) {
    sqlite3 *database = copy->database;
    const Extent *extent = &written->extent;
    bool ok =
        (!copy->index || rtree_finish(copy->index)) &&
        sql_run(database,
                "UPDATE main.gpkg_ogr_contents SET feature_count = %lld WHERE table_name = %Q",
                (long long)written->count, copy->table);
    if (ok && !isinf(extent->least.x))
        ok = sql_run(database,
                     "UPDATE main.gpkg_contents SET min_x = %!.18g, min_y = %!.18g, "
                     "max_x = %!.18g, max_y = %!.18g WHERE table_name = %Q",
                     extent->least.x, extent->least.y, extent->most.x, extent->most.y, copy->table);
    for (char **trigger = copy->triggers; ok && trigger && *trigger; trigger++)
        ok = sql_run(database, "%s", *trigger);
    return (ok && sql_run(database, "COMMIT")) || fail_sql(copy, error);
}

void geopackage_copy_close(GeoPackageCopy *copy) {
    if (!copy)
        return;
    rtree_close(copy->index);
    sqlite3_finalize(copy->insert);
    sqlite3_finalize(copy->insert_many);
    sqlite3_close(copy->database);
    sqlite3_free(copy->insert_text);
    sqlite3_free(copy->index_table);
    CSLDestroy(copy->triggers);
    VSIFree(copy->table);
    VSIFree(copy);
}
