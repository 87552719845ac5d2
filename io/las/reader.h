// Reads the points of a LAS or LAZ file. The rewriter works on its records in place.
#pragma once
#include "core/geodesy/lattice.h"
#include "io/las/crs.h"
#include "io/las/fields.h"
#include "io/las/laz_read.h"

typedef struct {
    const PointRequest *request;
    LasFile file;
    LazSource *laz; // Or NULL.
    DeclaredCrs crs;
    Field *fields;
    Attribute *attributes;
    int field_count;
    uint64_t points_read;
} LasReader;

// A batch's reader_own.
typedef struct {
    uint64_t first; // Counted from 0.
    Extent extent;
    Buffer records, scratch;
} LasBatch;

extern const PointReader LAS_READER;

// Once the request has its frames.
Lattice las_reader_lattice(const LasReader *reader);
