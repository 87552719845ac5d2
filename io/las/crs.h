// The CRS of a LAS file, as WKT or as GeoTIFF keys.
#pragma once
#include "io/las/file.h"
#include "io/points/format.h"

typedef struct {
    char *text;         // For PROJ, to be freed; or NULL.
    double height_unit; // In metres, if the file gives one; else 0.
} DeclaredCrs;

// Records that cannot be understood draw a note and count as none, so that --from can stand in.
bool crs_read(const LasFile *file, const PointRequest *request, DeclaredCrs *crs, Error *error);

// One of the two forms, or neither where there is no CRS.
typedef struct {
    char *wkt; // To be freed.
    GeoKey keys[5];
    int key_count; // With the directory's first.
} CrsRecord;

// Takes keys only if they are allowed and every reader would understand them.
bool crs_write(const PointTarget *target, const PointRequest *request, bool allows_keys,
               CrsRecord *record, Error *error);
