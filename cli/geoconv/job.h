// One input into one output, layer by layer.
#pragma once
#include "cli/common/run.h"
#include "cli/geoconv/options.h"
#include "cli/geoconv/summary.h"
#include "io/points/format.h"

typedef struct {
    Run *run;
    const Choices *choices;
    PointRequest request;
    Input *input;
    const PointFormat *format;
    PointSource source;
    const PointWriter *writer;
    void *sink;
    Converter *converter;  // Of the layer under way.
    bool from_is_declared; // By that layer.

    bool has_origin;
    Point origin;
    double share_done, max_error;
    bool noted_depth, noted_stray;
    Error first_bad; // If the run has counted a failed point.
} Job;

// Leaves its converter in the run's `kept`, for the next file.
bool job_run(Run *run, const Choices *choices, const char *input, const char *output,
             Summary *summary, Error *error);
