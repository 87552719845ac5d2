// One end of a conversion: what the user named, as a frame and as PROJ's objects.
#pragma once
#include "core/geodesy/converter/context.h"
#include "core/geodesy/converter/route.h"

typedef struct {
    Frame frame;
    Kind kind;
    PJ *crs;        // NULL for one of the five frames, or an end of a pipeline.
    PJ *horizontal; // The same, less any vertical CRS.
    bool has_vertical_datum;
    bool is_2d;
    bool is_depth;
    double proj_angle; // PROJ's unit for this end's angles, in degrees.
} End;

bool end_is_frame(const char *name);
// A frame's name or a CRS. Only a CRS uses the context.
bool end_open(End *end, const char *name, bool radians, Context *context, Error *error);
// The input (PJ_FWD) or output (PJ_INV) of an operation, as cct takes or gives it.
void end_of_pipeline(End *end, PJ *operation, const char *text, PJ_DIRECTION side, bool radians);
// Makes the third axis point down, and names it so.
void end_use_depths(End *end);
void end_close(End *end);

// From the frame's axes to PROJ's, but for the height.
Linear end_map(const End *end);
