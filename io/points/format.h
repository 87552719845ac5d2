// A kind of point file: one reader and one writer. Each is listed in formats.c.
//
// A file has one layer or several, each with its own CRS and attributes, and each is converted by
// one run of a Pipeline. `read`, `write` and `interrupt` are called as that calls them; `decode`,
// `values`, `locate` and `encode` from many threads at once. The request outlives reader and
// writer.
#pragma once
#include "core/pipeline.h"
#include "io/input.h"
#include "io/output.h"
#include "io/points/batch.h"

// What a layer says of itself before any point is read. The strings belong to the reader.
typedef struct {
    const char *name; // Or NULL.
    const char *crs;  // In any form that PROJ accepts, or NULL.
    double epoch;     // Of that CRS's coordinates, or 0.
} PointLayer;

// ATTRIBUTE_SINGLE is a real that came from 32 bits, and so needs fewer digits.
typedef enum {
    ATTRIBUTE_INTEGER,
    ATTRIBUTE_UNSIGNED,
    ATTRIBUTE_SINGLE,
    ATTRIBUTE_REAL,
    ATTRIBUTE_TEXT
} AttributeType;

typedef struct {
    const char *name; // In UTF-8, and not always unique.
    AttributeType type;
} Attribute;

typedef struct {
    union {
        int64_t integer;
        uint64_t natural;
        double real;
        const char *text; // In UTF-8, unquoted and not ended. It lasts as long as the batch.
    };
    uint32_t length; // Of the text.
    bool missing;
} AttributeValue;

// What a layer has besides positions.
typedef struct {
    bool has_heights;        // Else the reader leaves z unset.
    bool heights_above_sea;  // So named, although the CRS has no vertical datum: they only pass
                             // through.
    bool has_decimal_commas; // In its text attributes, a comma is a decimal mark.
    bool has_epochs;
    bool offers_epochs; // It has something named so, not read unless take_epochs is called.
    double height_unit; // In metres: the request's, else the file's if its CRS lacks one; or 0.
    const Attribute *attributes; // Not needed where the request rewrites.
    int attribute_count;
} PointContents;

// Those marked optional may be NULL.
typedef struct {
    void *(*open)(Input *input, const PointRequest *request, Error *error);
    // Optional: all the files that it reads, ending in NULL, so that no output replaces one.
    const char *const *(*files)(const void *file);
    // Optional, for other than one: how many layers are to be converted.
    int (*layer_count)(const void *file);
    // Optional, for one that declares nothing. Layers are opened in turn; `layer` comes zeroed.
    bool (*open_layer)(void *file, int index, PointLayer *layer, Error *error);
    ReadResult (*read)(void *file, PointBatch *batch, Error *error);
    // After the layer's first read, even if that finds its end.
    PointContents (*contents)(const void *file);
    // Before the first decode, if the contents offer epochs: they then have them.
    void (*take_epochs)(void *file);
    // Once for each read.
    bool (*decode)(const void *file, PointBatch *batch, Error *error);
    // Optional, without attributes: those of one decoded point, valid or not.
    void (*values)(const void *file, const PointBatch *batch, size_t index, AttributeValue *values);
    // Puts a point's place in the input, such as FILE:LINE, before the error's message.
    void (*locate)(const void *file, const PointBatch *batch, size_t index, Error *error);
    // Optional. Sees each batch in order, as it is written: for notes and totals.
    void (*review)(void *file, const PointBatch *batch);
    // Optional. After a layer's last write, with its number of points: the last chance to refuse.
    bool (*finish)(void *file, uint64_t count, Error *error);
    void (*release)(PointBatch *batch); // Frees its reader_own, which may be NULL.
    void (*close)(void *file);
} PointReader;

// Converts further points as the layer's are, such as the tips of direction vectors, on the thread
// that holds `batch`. A point that cannot be converted gives NaN.
typedef struct {
    bool (*run)(void *context, const PointBatch *batch, Points points, Points results, size_t count,
                Error *error);
    void *context;
} PointProbe;

// Where a writer's points come from. A rewriter knows what `file` and a batch's reader_own are.
typedef struct {
    const PointReader *reader;
    void *file;
    int layer_count;
    PointProbe probe; // For `anchor` and `encode`.
} PointSource;

// A layer as it is to be written. The strings last until the next layer begins.
typedef struct {
    const char *name; // The input layer's, or NULL.
    PointContents contents;
    bool has_third; // Else the results are 2D, and their z means nothing.
    const char
        *crs;     // As WKT2, with the heights' datum and unit; NULL for a local frame or pipeline.
    double epoch; // Of the coordinates, or 0.
} PointTarget;

typedef struct {
    bool by_path;      // As in OutputRules.
    bool states_crs;   // It is given the target's CRS, and its angles are in that CRS's own unit.
    bool takes_layers; // Else a source of several is refused before `open`.
    void *(*open)(const PointSource *source, const PointRequest *request, Output *output,
                  Error *error);
    // Optional. After the layer's first read, and before any encode.
    bool (*begin_layer)(void *sink, const PointTarget *target, Error *error);
    // Optional. Shows the layer's first valid point, at `index`, with its result. It comes before
    // any batch with a valid point is encoded, and not at all if there is none.
    bool (*anchor)(void *sink, const PointBatch *batch, size_t index, Error *error);
    bool (*encode)(const void *sink, PointBatch *batch, Error *error);
    bool (*write)(void *sink, PointBatch *batch, Error *error);
    // Optional. After the last layer: completes the file, which the caller then commits.
    bool (*finish)(void *sink, Error *error);
    void (*release)(PointBatch *batch); // Optional. Frees its writer_own, which may be NULL.
    void (*close)(void *sink);
} PointWriter;

typedef struct {
    const char *title; // For messages, such as "a LAS file".
    bool needs_crs;    // Where it declares none, the frame's name does not stand in for --from.
    // Whether the input, or the output that the request names, is of this kind. Neither is asked
    // where formats.c has settled on text, so both may load GDAL where they need it.
    bool (*reads)(Input *input, const PointRequest *request);
    bool (*writes)(const PointRequest *request);
    const PointReader *reader;
    const PointWriter *writer;   // From any kind, through the reader's attributes; or NULL.
    const PointWriter *rewriter; // From this kind, keeping all that it has; or NULL for the writer.
} PointFormat;
