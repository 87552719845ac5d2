// The structures of the ASPRS specification, as they lie in a file.
#pragma once
#include "core/geodesy/point.h"

#include <stdint.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "LAS is little-endian");

enum { LAS_LAST_FORMAT = 10, LAS_FIRST_EXTENDED_FORMAT = 6, LAS_COMPRESSED = 0x80 };
enum { LAS_LEGACY_RETURNS = 5, LAS_RETURNS = 15, LAS_RETURN_BYTE = 14 };

enum {
    ENCODING_STANDARD_TIME = 1,
    ENCODING_WAVES_INSIDE = 2,
    ENCODING_WAVES_OUTSIDE = 4,
    ENCODING_WKT = 16,
};

typedef struct __attribute__((packed)) {
    char signature[4];
    uint16_t source_id, encoding;
    uint8_t project_id[16];
    uint8_t major, minor;
    char system[32], software[32];
    uint16_t day, year;
    uint16_t size;
    uint32_t points_start, vlr_count;
    uint8_t format;
    uint16_t record_size;
    uint32_t legacy_count, legacy_by_return[LAS_LEGACY_RETURNS];
    Point scale, offset;
    double max_x, min_x, max_y, min_y, max_z, min_z;
    uint64_t waves_start; // From 1.3.
    uint64_t evlrs_start; // From 1.4, as are the rest.
    uint32_t evlr_count;
    uint64_t count, by_return[LAS_RETURNS];
} LasHeader;

typedef struct __attribute__((packed)) {
    uint16_t reserved;
    char user[16];
    uint16_t id, size;
    char description[32];
} VlrHeader;

typedef struct __attribute__((packed)) {
    uint16_t reserved;
    char user[16];
    uint16_t id;
    uint64_t size;
    char description[32];
} EvlrHeader;

#define USER_SPEC "LASF_Spec"
#define USER_PROJECTION "LASF_Projection"
#define USER_LASZIP "laszip encoded"
enum {
    ID_EXTRA_BYTES = 4,
    ID_WKT = 2112,
    ID_LASZIP = 22204,
    ID_GEO_KEYS = 34735,
    ID_GEO_DOUBLES = 34736,
    ID_GEO_TEXT = 34737,
};

// One entry of the extra bytes record. Older files have up to three elements.
typedef struct __attribute__((packed)) {
    uint16_t reserved;
    uint8_t type, options;
    char name[32];
    uint32_t unused;
    uint64_t nodata[3], least[3], most[3];
    double scale[3], offset[3];
    char description[32];
} ExtraBytes;
enum { EXTRA_HAS_NODATA = 1, EXTRA_HAS_SCALE = 8, EXTRA_HAS_OFFSET = 16 };

// The first of a directory has the number of the others as its value.
typedef struct {
    uint16_t id, location, count, value;
} GeoKey;
enum {
    KEY_MODEL = 1024,
    KEY_GEOGRAPHIC = 2048,
    KEY_PROJECTED = 3072,
    KEY_PROJECTION = 3074,
    KEY_METHOD = 3075,
    KEY_LINEAR_UNIT = 3076,
    KEY_VERTICAL = 4096,
    KEY_VERTICAL_CITATION = 4097,
    KEY_VERTICAL_DATUM = 4098,
    KEY_VERTICAL_UNIT = 4099,
    KEY_USER_DEFINED = 32767,
};
enum { MODEL_PROJECTED = 1, MODEL_GEOGRAPHIC = 2 };

// Where the optional parts of a point record start, or 0; and its size without extra bytes.
typedef struct {
    uint8_t time, colour, infrared, wave, size;
    uint8_t first_minor; // Of the version that introduced it.
} RecordShape;
enum { WAVE_SIZE = 29, WAVE_DIRECTION = 17 };

static inline RecordShape las_shape(int format) {
    static const RecordShape SHAPES[] = {
        {0, 0, 0, 0, 20, 0},   {20, 0, 0, 0, 28, 0},   {0, 20, 0, 0, 26, 2},
        {20, 28, 0, 0, 34, 2}, {20, 0, 0, 28, 57, 3},  {20, 28, 0, 34, 63, 3},
        {22, 0, 0, 0, 30, 4},  {22, 30, 0, 0, 36, 4},  {22, 30, 36, 0, 38, 4},
        {22, 0, 0, 30, 59, 4}, {22, 30, 36, 38, 67, 4}};
    return SHAPES[format];
}

static inline bool las_is_extended(int format) {
    return format >= LAS_FIRST_EXTENDED_FORMAT;
}

static inline uint16_t las_header_size(int minor) {
    return minor < 3    ? offsetof(LasHeader, waves_start)
           : minor == 3 ? offsetof(LasHeader, evlrs_start)
                        : sizeof(LasHeader);
}

// Fills a text field, which need not end in a zero.
static inline void las_set_text(char *field, size_t size, const char *text) {
    for (size_t i = 0; i < size; i++)
        field[i] = (char)(*text ? *text++ : 0);
}

static inline VlrHeader las_vlr(const char *user, int id, size_t size, const char *description) {
    VlrHeader vlr = {.id = (uint16_t)id, .size = (uint16_t)size};
    las_set_text(vlr.user, sizeof vlr.user, user);
    las_set_text(vlr.description, sizeof vlr.description, description);
    return vlr;
}
