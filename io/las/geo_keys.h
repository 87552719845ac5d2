// The three records that hold GeoTIFF keys.
#pragma once
#include "io/format_options.h"
#include "io/las/file.h"

typedef struct {
    LasContent directory, doubles, text;
} GeoKeys;

// `keys` comes zeroed, and is to be freed even on failure.
bool geo_keys_load(const LasFile *file, GeoKeys *keys, Error *error);
void geo_keys_free(GeoKeys *keys);

// A key's plain value, or 0.
int geo_keys_value(const GeoKeys *keys, int id);
// The same, but 0 also where it is not an EPSG code.
int geo_keys_code(const GeoKeys *keys, int id);
// As much as fits of a key's text, which may be empty.
void geo_keys_text(const GeoKeys *keys, int id, char *text, size_t size);
// The horizontal CRS as GDAL reads it, in WKT, to be freed; or NULL.
char *geo_keys_interpret(const GeoKeys *keys, const FormatOptions *options);
