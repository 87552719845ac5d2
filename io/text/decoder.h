// What the quick and the careful way of decoding a row share.
#pragma once
#include "io/text/rows.h"

typedef struct {
    Layout layout;
    const PointRequest *request;
    Span text;
    char other_mark;   // The decimal mark that a bare number may have besides a point.
    double limits[3];  // For each column, in the conversion's units.
    double *values[3]; // For each column, the array of its axis.
    double *epochs;    // Or NULL.
    bool misses_heights;
    bool doubts_every_row;
    bool guessed; // The columns were found by where the first row has numbers.
} Decoder;

static inline const Axis *axis_of(const Decoder *decoder, int column) {
    return &decoder->request->from->axes[decoder->layout.columns[column].axis];
}

static inline void set_place(const Decoder *decoder, Row *row, int column, Span field) {
    row->start[column] = (uint32_t)(field.start - decoder->text.start);
    row->end[column] = (uint32_t)(field.end - decoder->text.start);
}

// A refusal is of the whole table, which the row shows to be ambiguous, whatever --on-error says.
typedef enum { ROW_POINT, ROW_EMPTY, ROW_BLANK, ROW_BAD, ROW_REFUSED } RowKind;

// Any row. Leaves the scanner at the next, and the cause of a bad or refused one in the error.
// A blank row has only empty fields, and ends before its coordinates do.
RowKind decode_carefully(const Decoder *decoder, Scanner *scanner, Row *row, size_t point,
                         Error *error);
bool decode_epoch(const Decoder *decoder, Scanner row, size_t point, Error *error);
bool check_hemispheres(const Decoder *decoder, Scanner row, Error *error);
