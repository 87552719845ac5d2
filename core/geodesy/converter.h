// What the user asked for, made ready to run: PROJ chooses the operation, and our kernels run it
// where they can.
#pragma once
#include "core/geodesy/frame.h"
#include "core/geodesy/grid.h"
#include "core/geodesy/plan.h"

#include <stdint.h>

typedef struct {
    // Each a frame's name ("lla", "ecef", "enu", "ned", "aer") or any CRS that PROJ accepts.
    const char *from, *to;
    // In place of both.
    const char *pipeline;
    bool inverse;

    const Ellipsoid *ellipsoid; // Of the five frames, with no datum shift; NULL for WGS 84.
    const char *geoid;          // egm96, egm2008 or a grid, for the heights of lla; or NULL.
    bool radians;
    bool from_is_declared; // By a file, whose angles are then in that CRS's own unit.
    bool allow_ballpark, ignore_geoid;
    GridStore *grids;
} Conversion;

// What is known only once the input has been looked at.
typedef struct {
    bool has_heights;       // Else every height is 0.
    bool heights_above_sea; // Although the CRS does not say so.
    bool has_epochs;        // Each point has its own.
    double epoch;           // Else this, or NaN for none.
    double height_unit;     // In metres, if the user or the file gave one; else 0.
    bool has_origin;
    Point origin; // Latitude and longitude in degrees, and a height like lla's.
    bool has_sample;
    Point sample; // An input point, so that a refusal can name the grid for its region.
} Circumstances;

typedef struct Converter Converter;

// Resolves the two ends. A job between the five frames opens no database. What the conversion
// points to, but for `from`, must outlive the converter.
Converter *converter_open(const Conversion *conversion, int threads, Error *error);
void converter_close(Converter *converter); // Accepts NULL.

// Whether it was opened for this conversion, which differs from its own at most in the input's CRS.
bool converter_is_from(const Converter *converter, const Conversion *conversion);

const Frame *converter_from(const Converter *converter);
const Frame *converter_to(const Converter *converter);
// Whether the result's position, and not just a height that passes through, depends on the heights.
bool converter_needs_heights(const Converter *converter);
// Whether every operation depends on time. Before converter_prepare.
bool converter_needs_epochs(const Converter *converter);
// A second converter, prepared, from the same input to lla with the heights of an origin: for
// --origin first. NULL on failure.
Converter *converter_open_locator(const Converter *converter, const Circumstances *circumstances,
                                  Error *error);

// Chooses the operations, or refuses, naming the option that would settle it. Before any run; and
// again for another input, which takes no time if the circumstances are the same.
bool converter_prepare(Converter *converter, const Circumstances *circumstances, Error *error);

// The results' CRS as WKT2, which belongs to the converter; NULL for a local frame or a pipeline.
// Heights that pass between 2D CRSs keep their datum in it. After converter_prepare, if not local.
bool converter_output_crs(Converter *converter, bool has_heights, const char **crs, Error *error);

typedef struct {
    Points input, results; // In the order and units of the two frames' axes. They do not overlap.
    const double *epochs;  // If Circumstances.has_epochs.
    size_t count;
    // Runs a plan on the device that the caller chooses.
    bool (*run_plan)(void *device, const GeodesyTask *task, Error *error);
    void *device;
    size_t
        check_stride; // One point in so many, picked by the seed, is compared with PROJ; 0: none.
    uint64_t check_seed;
} ConverterBatch;

typedef struct {
    size_t checked;
    double max_error; // In metres.
    size_t rejected;  // Points that PROJ would reject. Their results are NaN.
    size_t at;        // The first of those, or after STATUS_WRONG_RESULT the wrong one.
    // What the first stray point in a sample lies outside of, or NULL; and which point that is.
    const char *stray;
    size_t stray_at;
} ConverterOutcome;

// Many threads may call at once, each with its own `worker`. A rejected point is not a failure.
bool converter_run(Converter *converter, int worker, const ConverterBatch *batch,
                   ConverterOutcome *outcome, Error *error);
// Sets the error to why the batch's point `index` was rejected.
void converter_explain(Converter *converter, int worker, const ConverterBatch *batch, size_t index,
                       Error *error);

typedef struct {
    const char *operation; // The PROJ strings of those that were used, joined by "; ".
    const char *name;      // PROJ's names for them.
    const char *engine;    // "kernel", or "proj" if PROJ computed any point.
    double accuracy;       // The worst that they state, in metres; NaN if unknown.
    const char *remark;    // For the summary, such as how heights were taken; or NULL.
} ConverterSummary;

// After the last run; empty if it was never prepared. The strings belong to the converter.
ConverterSummary converter_summary(Converter *converter);
