// What surrounds PROJ's operation on the way from the input's frame to the output's.
#pragma once
#include "core/geodesy/converter.h"
#include "core/geodesy/converter/areas.h"

typedef enum {
    KIND_GEOGRAPHIC,
    KIND_PROJECTED,
    KIND_GEOCENTRIC,
    KIND_LOCAL,
    KIND_UNKNOWN, // An end of a pipeline.
} Kind;

typedef struct {
    const Frame *from, *to;
    Kind from_kind, to_kind;
    // From the input to what PROJ takes, and from what PROJ gives to the output. To PROJ, every
    // local frame is east, north, up.
    Linear entry, exit;
    Box from_reach, to_reach; // In the frames' axes. A point beyond them is probably a mistake.
    // The steps that follow the operation, each with its " +step". Between two of the five frames
    // they are all there is.
    char tail[8192];

    Ellipsoid ellipsoid; // Of the five frames.
    Point origin;        // With its height above the ellipsoid.
    double epoch;        // NaN for none, or where each point has its own.
    bool has_epoch;      // Either way.
    bool uses_files;     // Else PROJ is kept from opening its database.
    GridStore *grids;
    bool has_sample; // As in Circumstances.
    Point sample;
} Route;
