// How an output says which of its pixels are invalid.
#pragma once
#include "io/raster/inputs.h"

typedef struct {
    // The filter decides what is valid. Otherwise invalid pixels, masks and alpha are copied.
    bool renewed;
    DeclaredNodata nodata;
    Masks masks;
} Marking;

// Of the filter, only the window, layers, statistic, holes and min_valid matter. Unless the output
// `holds_masks`, masked pixels become nodata where there is such a value.
Marking marking_choose(const Inputs *inputs, const RankFilter *filter, bool holds_masks);
