// The options that only medianfilt has.
#pragma once
#include "cli/common/options.h"
#include "io/raster/swath.h"

typedef struct {
    RankFilter filter;     // All but what depends on the rasters.
    const char *statistic; // As it was given, or NULL.
    bool has_size, round, has_edge, stack, mosaic;
    const char *footprint;
    Edge edge;

    const char *nodata;
    int *bands;
    int band_count;
    char **masks;
    MaskValues mask_values;

    const char *output, *counts;
} FilterSettings;

extern const Option FILTER_OPTIONS[];

FilterSettings filter_defaults(void);
// Refuses options that do not go together, and builds the window.
bool filter_settings_complete(FilterSettings *settings, Error *error);
// What lies beyond the east and west edges of the inputs' canvas.
Edge filter_edge_x(const FilterSettings *settings, const Inputs *inputs);
void filter_settings_free(FilterSettings *settings);
