#include "cli/medianfilt/options.h"

#include "cli/medianfilt/window.h"

#include <cpl_string.h>
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool set_size(void *target, const char *value, Error *error) {
    FilterSettings *settings = target;
    char *end = NULL;
    long width = strtol(value, &end, 10);
    long height = *end == 'x' ? strtol(end + 1, &end, 10) : width;
    if (*end || !window_side_is_valid(width) || !window_side_is_valid(height))
        return fail_usage(error, "expected N or WxH, odd and from 1 to %d", RANK_LARGEST_WINDOW);
    settings->filter.window = (Window){(int)width, (int)height, NULL};
    settings->has_size = true;
    return true;
}

// As an exact fraction, so that p10 of 11 values is the second and no blend.
static bool parse_percentile(const char *text, RankFilter *filter) {
    uint64_t numerator = 0;
    uint64_t denominator = 100;
    bool after_point = false;
    for (const char *c = text; *c; c++) {
        if (*c == '.' && !after_point) {
            after_point = true;
            continue;
        }
        numerator = 10 * numerator + (uint64_t)(*c - '0');
        denominator *= after_point ? 10 : 1;
        if (!isdigit((unsigned char)*c) || numerator > denominator ||
            denominator > RANK_LARGEST_DENOMINATOR)
            return false;
    }
    filter->numerator = (uint32_t)numerator;
    filter->denominator = (uint32_t)denominator;
    return strpbrk(text, "0123456789") != NULL;
}

static bool set_statistic(void *target, const char *value, Error *error) {
    static const struct {
        Statistic statistic;
        uint32_t halves;
    } NAMED[] = {{STAT_PERCENTILE, 0},
                 {STAT_PERCENTILE, 1},
                 {STAT_PERCENTILE, 2},
                 {STAT_MODE, 1},
                 {STAT_SORT, 1}};
    FilterSettings *settings = target;
    settings->statistic = value;
    int index = 1;
    bool named = parse_choice(value, "min|median|max|mode|sort", &index, error);
    settings->filter.statistic = NAMED[index].statistic;
    settings->filter.numerator = NAMED[index].halves;
    settings->filter.denominator = 2;
    return named || (*value == 'p' && parse_percentile(value + 1, &settings->filter)) ||
           fail_usage(
               error,
               "expected median, min, max, mode, sort, or p0 to p100 with at most 6 decimals");
}

#define METHODS "linear|lower|higher"
#define EDGES "shrink|nearest|reflect|mirror|wrap"
#define HOLES "keep|fill|spread"
#define SHAPES "square|circle"

#define CHOICE_SETTER(function, choices, Type, field)                                              \
    static bool function(void *settings, const char *value, Error *error) {                        \
        int index = 0;                                                                             \
        bool ok = parse_choice(value, choices, &index, error);                                     \
        ((FilterSettings *)settings)->field = (Type)index;                                         \
        return ok;                                                                                 \
    }

CHOICE_SETTER(set_shape, SHAPES, bool, round)
CHOICE_SETTER(set_method, METHODS, Method, filter.method)
CHOICE_SETTER(set_holes, HOLES, Holes, filter.holes)
CHOICE_SETTER(choose_edge, EDGES, Edge, edge)

static bool set_edge(void *settings, const char *value, Error *error) {
    ((FilterSettings *)settings)->has_edge = true;
    return choose_edge(settings, value, error);
}

static bool set_min_valid(void *settings, const char *value, Error *error) {
    long least = 0;
    bool ok = parse_integer(value, 1, INT_MAX, &least, error);
    ((FilterSettings *)settings)->filter.min_valid = (uint32_t)least;
    return ok;
}

static bool set_despike(void *settings, const char *value, Error *error) {
    RankFilter *filter = &((FilterSettings *)settings)->filter;
    char *end = NULL;
    filter->despike = true;
    filter->despike_threshold = strtod(value, &end);
    return (end != value && !*end && filter->despike_threshold >= 0) ||
           fail_usage(error, "expected a number, 0 or more");
}

static bool set_nodata(void *settings, const char *value, Error *error) {
    DeclaredNodata parsed;
    ((FilterSettings *)settings)->nodata = value;
    return nodata_parse(value, PIXEL_F64, &parsed) ||
           fail_usage(error, "expected a number, nan or none");
}

static bool add_band(void *target, const char *value, Error *error) {
    FilterSettings *settings = target;
    long number = 0;
    if (!parse_integer(value, 1, INT_MAX, &number, error))
        return false;
    settings->bands = CPLRealloc(settings->bands, ((size_t)settings->band_count + 1) * sizeof(int));
    settings->bands[settings->band_count++] = (int)number;
    return true;
}

static bool add_mask_values(void *settings, const char *value, Error *error) {
    MaskValues *list = &((FilterSettings *)settings)->mask_values;
    for (char *end = NULL;; value = end + 1) {
        double number = strtod(value, &end);
        if (end == value || (*end && *end != ','))
            return fail_usage(error, "expected numbers with commas between them, such as 3,8,9");
        list->values = CPLRealloc(list->values, ((size_t)list->count + 1) * sizeof number);
        list->values[list->count++] = number;
        if (!*end)
            return true;
    }
}

OPTION_SETTER(set_footprint, FilterSettings, footprint, value)
OPTION_SETTER(set_counts, FilterSettings, counts, value)
OPTION_SETTER(add_mask, FilterSettings, masks,
              CSLAddString(((FilterSettings *)settings)->masks, value))
OPTION_SETTER(set_stack, FilterSettings, stack, true)
OPTION_SETTER(set_mosaic, FilterSettings, mosaic, true)
OPTION_SETTER(set_output, FilterSettings, output, value)

const Option FILTER_OPTIONS[] = {
    {'s', "size", "N|WxH", "The window, in pixels: odd, at most 1023. Default: 3.", set_size},
    {0, "shape", SHAPES, "The window's shape. Default: square.", set_shape},
    {0, "footprint", "FILE", "Any window, as rows of blank-separated 0 and 1.", set_footprint},
    {0, "stat", "median|pN|min|max|mode|sort",
     "median (default), a percentile such as p2.5, min, max or mode; with --stack also sort.",
     set_statistic},
    {0, "method", METHODS, "For a percentile between two values, as in NumPy. Default: linear.",
     set_method},
    {0, "edge", EDGES,
     "Beyond the raster, as in SciPy. Default: shrink, but wrap east to west on a global raster.",
     set_edge},
    {0, "holes", HOLES,
     "An invalid pixel stays invalid (default), takes its window's result, or makes every window "
     "that holds it invalid.",
     set_holes},
    {0, "min-valid", "N", "A result from fewer valid values is invalid.", set_min_valid},
    {0, "count", "FILE", "Also write how many valid values each result had.", set_counts},
    {0, "despike", "T",
     "Replace a pixel only where it differs from the result by more than T, in stored values.",
     set_despike},
    {0, "nodata", "V", "The input's nodata: a number, nan or none.", set_nodata},
    {'b', "band", "N", "Take only this band. Repeatable.", add_band},
    {0, "mask", "FILE",
     "Pixels are invalid where this raster is 0. One per input, in order; it may be coarser.",
     add_mask},
    {0, "mask-values", "LIST", "More values of the masks that mean invalid: 3,8,9.",
     add_mask_values},
    {0, "stack", NULL,
     "Rank each pixel across the inputs, band by band, or across the bands of a single input.",
     set_stack},
    {0, "mosaic", NULL,
     "With --out-dir: the inputs are tiles of one raster, so windows reach into their neighbours.",
     set_mosaic},
    {'o', "output", "OUT", "The output, which --stack needs.", set_output},
    {0},
};

FilterSettings filter_defaults(void) {
    return (FilterSettings){.filter = {.window = {3, 3, NULL},
                                       .statistic = STAT_PERCENTILE,
                                       .numerator = 1,
                                       .denominator = 2,
                                       .method = METHOD_LINEAR,
                                       .holes = HOLES_KEEP,
                                       .min_valid = 1}};
}

bool filter_settings_complete(FilterSettings *settings, Error *error) {
    Window *window = &settings->filter.window;
    if (settings->mask_values.count && !settings->masks)
        return fail_usage(error, "--mask-values needs --mask");
    if (CSLFindString(settings->masks, "-") >= 0)
        return fail_usage(error, "--mask -: a mask cannot be piped; name a file");
    if (settings->stack) {
        *window = (Window){1, 1, NULL};
        return !(settings->has_size || settings->round || settings->footprint ||
                 settings->has_edge || settings->filter.despike) ||
               fail_usage(error, "--stack has no window, so it takes no --size, --shape, "
                                 "--footprint, --edge or --despike");
    }
    if (settings->filter.statistic == STAT_SORT)
        return fail_usage(error, "--stat sort needs --stack");
    if (settings->footprint && (settings->has_size || settings->round))
        return fail_usage(error,
                          "--footprint is the whole window, so it takes no --size or --shape");
    if (settings->round && window->width != window->height)
        return fail_usage(error, "--shape circle needs --size N; give an ellipse as a --footprint");
    return settings->footprint ? window_read(window, settings->footprint, error)
                               : !settings->round || window_make_round(window, error);
}

Edge filter_edge_x(const FilterSettings *settings, const Inputs *inputs) {
    bool wraps =
        !settings->has_edge && settings->filter.window.width > 1 && inputs_span_globe(inputs);
    return wraps ? EDGE_WRAP : settings->edge;
}

void filter_settings_free(FilterSettings *settings) {
    window_free(&settings->filter.window);
    CPLFree(settings->bands);
    CPLFree(settings->mask_values.values);
    CSLDestroy(settings->masks);
}
