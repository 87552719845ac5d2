// What the user asks of a point file's reader and writer.
#pragma once
#include "core/geodesy/frame.h"
#include "core/geodesy/point.h"
#include "io/format_options.h"

enum { PRECISION_FULL = -1, PRECISION_MOST = 15 };

// What heights are measured from.
typedef enum { ABOVE_UNSTATED, ABOVE_ELLIPSOID, ABOVE_SEA, ABOVE_GROUND } HeightReference;

typedef enum { ON_ERROR_FAIL, ON_ERROR_KEEP, ON_ERROR_SKIP } OnError;

typedef struct {
    const char *input, *output; // As the user named them; "-" is a standard stream.
    FormatOptions options;
    int threads;
    size_t batch_bytes; // Or 0 for the format's own choice.
    bool for_gpu;       // Larger batches then pay. It may change before any `read`.
    OnError on_error;
    double height;         // Of points with none or a blank one, in the input's unit; or NaN.
    double height_unit;    // In metres, as given to --height-unit; or 0.
    bool epochs_are_years; // A pipeline may count time otherwise.
    int precision;         // Decimals of a length, or PRECISION_FULL.
    bool append;
    char delimiter; // Or 0.
    // As given to the options of these names, or NULL.
    const char *columns, *encoding, *layer;
    const char *given_crs; // By --from, or NULL.
    double scale;          // Of LAS output, or 0.
    Point offset;          // Likewise, in the file's own x, y and z; or NaN.

    // Set before the reader's `open`.
    bool rewrites; // The writer is the rewriter of the reader's own format.

    // Set for each layer, between the reader's `open_layer` and its first `read`.
    const Frame *from, *to;
    const char *reverse;     // How the user would ask for the opposite direction, or NULL.
    bool needs_heights;      // The results depend on the input's.
    bool heights_pass;       // Between two 2D CRSs, whatever they are above.
    HeightReference heights; // As the conversion takes the input's.
} PointRequest;

// Whether a number can be an epoch in decimal years, rather than a date or seconds.
static inline bool is_year(double epoch) {
    return epoch >= 1000 && epoch <= 3000;
}
