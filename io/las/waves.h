// What a change of frame means for full waveforms.
#pragma once
#include "io/las/sink.h"

// Turns the direction in each valid point's record into the output's frame and units.
bool waves_turn(const LasSink *sink, const PointBatch *batch, uint8_t *records, Buffer *scratch,
                Error *error);
// Copies the input's .wdp file beside the staged output, so that both are committed together.
bool waves_copy_file(const PointRequest *request, const char *staged, Error *error);
