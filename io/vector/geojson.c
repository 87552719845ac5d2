#include "io/vector/geojson.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <stdlib.h>
#include <string.h>

bool geojson_has_id_members(const char *path) {
    char head[1 << 16];
    VSILFILE *file = VSIFOpenL(path, "rb");
    if (!file)
        return false;
    head[VSIFReadL(head, 1, sizeof head - 1, file)] = 0;
    VSIFCloseL(file);
    int depth = strstr(head, "\"features\"") ? -2 : -1; // 0 within a feature.
    bool found = false, quoted = false;
    for (const char *at = head; *at; at++) {
        if (!quoted && STARTS_WITH(at, "\"id\"") && at[4 + strspn(at + 4, " ")] == ':') {
            if (depth == 1)
                return false;
            found |= depth == 0;
        }
        quoted ^= *at == '"';
        depth += quoted ? 0 : (*at == '{') - (*at == '}');
        at += *at == '\\' && at[1];
    }
    return found;
}

static int compare_ids(const void *a, const void *b) {
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

bool geojson_find_repeated_ids(SourceLayer *layer, Error *error) {
    Buffer list = {};
    size_t count = 0;
    bool ok = true;
    for (OGRFeatureH feature; ok && (feature = OGR_L_GetNextFeature(layer->handle));
         OGR_F_Destroy(feature))
        if ((ok = buffer_reserve(&list, (count + 1) * sizeof(int64_t), error))) {
            ((int64_t *)list.data)[count] = geojson_id(feature, (int64_t)count);
            count++;
        }
    OGR_L_ResetReading(layer->handle);
    int64_t *ids = list.data;
    if (count > 1)
        qsort(ids, count, sizeof *ids, compare_ids);
    for (size_t i = 1; i < count; i++)
        layer->ids_repeat |= ids[i] == ids[i - 1];
    buffer_free(&list);
    return ok;
}

// The comma or brace that ends the member at `at`.
static const char *member_end(const char *at) {
    bool quoted = false;
    for (int depth = 0; *at && (quoted || depth > 0 || !strchr(",}", *at)); at++) {
        quoted ^= *at == '"';
        depth += quoted ? 0 : (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        at += *at == '\\' && at[1];
    }
    return at;
}

// The brace or comma before the object's member with this quoted name, or NULL.
static const char *find_member(const char *object, const char *name) {
    for (const char *at = object; at && (*at == '{' || *at == ','); at = member_end(at + 1))
        if (STARTS_WITH(at + 1 + strspn(at + 1, " "), name))
            return at;
    return NULL;
}

bool geojson_has_id(OGRFeatureH feature) {
    const char *native = OGR_F_GetNativeData(feature);
    return !native || find_member(native, "\"id\"");
}

static const char *value_of(const char *member) {
    return member ? strchr(member, ':') + 1 + strspn(strchr(member, ':') + 1, " ") : NULL;
}

int64_t geojson_id(OGRFeatureH feature, int64_t otherwise) {
    if (!geojson_has_id(feature))
        return otherwise;
    const char *id = value_of(find_member(OGR_F_GetNativeData(feature), "\"id\""));
    char *end = NULL;
    int64_t number = id ? strtoll(id, &end, 10) : 0;
    return end != id ? number : OGR_F_GetFID(feature);
}

static void drop_member(char *object, const char *name) {
    char *before = (char *)find_member(object, name);
    if (!before)
        return;
    const char *end = member_end(before + 1);
    if (*before == '{') {
        before++;
        end += *end == ',';
    }
    memmove(before, end, strlen(end) + 1);
}

// GDAL's writer omits a property "id" that equals the native member, and may add one that does not.
static void settle_id(OGRFeatureH feature, char *text) {
    const char *id = value_of(find_member(text, "\"id\""));
    int field = OGR_F_GetFieldIndex(feature, "id");
    if (!id || field < 0 ||
        strcmp(OGR_Fld_GetNameRef(OGR_F_GetFieldDefnRef(feature, field)), "id") != 0)
        return;
    const char *property =
        value_of(find_member(value_of(find_member(text, "\"properties\"")), "\"id\""));
    if (!property) {
        OGR_F_UnsetField(feature, field);
        return;
    }
    char *end;
    int64_t number = strtoll(id, &end, 10);
    if (end > id && strchr(" ,}", *end))
        OGR_F_SetFID(feature, number);
    else if (!STARTS_WITH(id, CPLSPrintf("\"%.999s\"", OGR_F_GetFieldAsString(feature, field))))
        return;
    drop_member(text, "\"id\"");
}

void geojson_renew_members(OGRFeatureH feature) {
    if (!OGR_F_GetNativeData(feature))
        return;
    char *text = CPLStrdup(OGR_F_GetNativeData(feature));
    settle_id(feature, text);
    if (strstr(text, "\"crs\"")) {
        drop_member(text, "\"crs\"");
        const char *geometry = find_member(text, "\"geometry\"");
        // A collection's parts may each have one.
        for (const char *at = geometry ? member_end(geometry + 1) : NULL; at != geometry; at--)
            if (*at == '{')
                drop_member(text + (at - text), "\"crs\"");
    }
    OGR_F_SetNativeData(feature, text);
    VSIFree(text);
}
