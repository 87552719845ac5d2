#include "io/las/geo_keys.h"

#include "io/gdal/delayed.h"

#include <cpl_conv.h>
#include <cpl_vsi.h>
#include <gdal.h>
#include <ogr_srs_api.h>
#include <stdio.h>
#include <stdlib.h>

bool geo_keys_load(const LasFile *file, GeoKeys *keys, Error *error) {
    return las_load(file, USER_PROJECTION, ID_GEO_KEYS, &keys->directory, error) &&
           las_load(file, USER_PROJECTION, ID_GEO_DOUBLES, &keys->doubles, error) &&
           las_load(file, USER_PROJECTION, ID_GEO_TEXT, &keys->text, error);
}

void geo_keys_free(GeoKeys *keys) {
    free(keys->directory.data);
    free(keys->doubles.data);
    free(keys->text.data);
}

// Or NULL. The directory's own count is often wrong, so its size decides.
static const GeoKey *find(const GeoKeys *keys, int id) {
    const GeoKey *list = keys->directory.data;
    for (size_t i = 1; i < keys->directory.size / sizeof *list; i++)
        if (list[i].id == id)
            return &list[i];
    return NULL;
}

int geo_keys_value(const GeoKeys *keys, int id) {
    const GeoKey *key = find(keys, id);
    return key && key->location == 0 ? key->value : 0;
}

int geo_keys_code(const GeoKeys *keys, int id) {
    int value = geo_keys_value(keys, id);
    return value >= 1024 && value < KEY_USER_DEFINED ? value : 0;
}

void geo_keys_text(const GeoKeys *keys, int id, char *text, size_t size) {
    const GeoKey *key = find(keys, id);
    *text = 0;
    if (key && key->location == ID_GEO_TEXT && key->value < keys->text.size)
        snprintf(text, size, "%.*s", key->count, (const char *)keys->text.data + key->value);
}

enum { MOST_KEYS = 128, MOST_DOUBLES = 128, MOST_TEXT = 4096 };
enum { TIFF_ASCII = 2, TIFF_SHORT = 3, TIFF_LONG = 4, TIFF_DOUBLE = 12 };

// A GeoTIFF of one pixel.
typedef struct {
    char signature[4];
    uint32_t directory_start;
    uint16_t pixel, tag_count;
    struct {
        uint16_t id, type;
        uint32_t count, value;
    } tags[9];
    uint32_t next_directory;
    GeoKey keys[MOST_KEYS];
    double doubles[MOST_DOUBLES];
    char text[MOST_TEXT];
} TinyTiff;

// In order and once each, without those that lead nowhere: one would spoil the rest.
static uint32_t copy_horizontal_keys(const GeoKeys *keys, GeoKey *copies) {
    uint16_t count = 0;
    for (int id = KEY_MODEL; id < KEY_VERTICAL && count + 1 < MOST_KEYS; id++) {
        const GeoKey *key = find(keys, id);
        size_t room = !key ? 0
                      : key->location == ID_GEO_DOUBLES
                          ? LESSER(keys->doubles.size / 8, MOST_DOUBLES)
                      : key->location == ID_GEO_TEXT ? LESSER(keys->text.size, MOST_TEXT - 1)
                                                     : 0;
        if (key && key->location == 0)
            copies[++count] = (GeoKey){key->id, 0, 1, key->value};
        else if (key && key->count > 0 && (size_t)key->value + key->count <= room)
            copies[++count] = *key;
    }
    copies[0] = (GeoKey){1, 1, 0, count};
    return count + 1U;
}

static void fill_tiff(const GeoKeys *keys, TinyTiff *tiff) {
    GeoKey copies[MOST_KEYS] = {};
    uint32_t key_count = copy_horizontal_keys(keys, copies);
    *tiff = (TinyTiff){
        .signature = "II*",
        .directory_start = offsetof(TinyTiff, tag_count),
        .tag_count = COUNT_OF(tiff->tags),
        .tags = {{256, TIFF_SHORT, 1, 1},
                 {257, TIFF_SHORT, 1, 1},
                 {258, TIFF_SHORT, 1, 8},
                 {262, TIFF_SHORT, 1, 1},
                 {273, TIFF_LONG, 1, offsetof(TinyTiff, pixel)},
                 {279, TIFF_LONG, 1, 1},
                 {ID_GEO_KEYS, TIFF_SHORT, 4 * key_count, offsetof(TinyTiff, keys)},
                 {ID_GEO_DOUBLES, TIFF_DOUBLE, MOST_DOUBLES, offsetof(TinyTiff, doubles)},
                 {ID_GEO_TEXT, TIFF_ASCII, MOST_TEXT, offsetof(TinyTiff, text)}}};
    memcpy(tiff->keys, copies, sizeof copies);
    if (keys->doubles.data)
        memcpy(tiff->doubles, keys->doubles.data, LESSER(keys->doubles.size, sizeof tiff->doubles));
    // LAS ends each text with a zero, where GeoTIFF has a bar.
    const char *text = keys->text.data;
    for (size_t i = 0; i + 1 < MOST_TEXT; i++)
        tiff->text[i] = (char)(i < keys->text.size && text[i] ? text[i] : '|');
}

char *geo_keys_interpret(const GeoKeys *keys, const FormatOptions *options) {
    Error error;
    if (!gdal_require(options, &error))
        return NULL;
    TinyTiff tiff;
    fill_tiff(keys, &tiff);
    char path[64];
    snprintf(path, sizeof path, "/vsimem/keys-%p.tif", (void *)&tiff);
    CPLPushErrorHandler(CPLQuietErrorHandler);
    VSIFCloseL(VSIFileFromMemBuffer(path, (GByte *)&tiff, sizeof tiff, false));
    GDALDatasetH dataset =
        GDALOpenEx(path, GDAL_OF_RASTER, (const char *[]){"GTiff", NULL}, NULL, NULL);
    OGRSpatialReferenceH crs = dataset ? GDALGetSpatialRef(dataset) : NULL;
    char *wkt = NULL;
    if (crs && !OSRIsLocal(crs))
        OSRExportToWktEx(crs, &wkt, (const char *[]){"FORMAT=WKT2_2019", NULL});
    char *copy = wkt && *wkt ? strdup(wkt) : NULL;
    VSIFree(wkt);
    if (dataset)
        GDALClose(dataset);
    VSIUnlink(path);
    CPLPopErrorHandler();
    return copy;
}
