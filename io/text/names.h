// What a column's name says: which coordinate, in which unit, and above what.
#pragma once
#include "core/text/fields.h"
#include "io/points/format.h"

typedef struct {
    int axis;    // Of the frame, or -1.
    double unit; // In metres or degrees; 0 if the name has none.
    bool unit_is_angle;
    bool unit_is_exact; // As ift and us-ft are, whereas ft may mean either.
    bool is_letter;     // Only x or y tells its axis.
    bool is_initial;    // Only E, N, W or S does.
    bool unknown_unit;  // Brackets hold something that is not understood.
    bool may_be_inches; // It ends in "in", which could also mean input.
    bool has_tick;      // As in h ('): feet or inches for a length.
    HeightReference reference;
} ColumnName;

ColumnName column_name_read(Span name, const Frame *frame);
// The name's unit, but `expected` if the name is a loose word for that: ft for US survey feet.
double column_name_unit(const ColumnName *name, double expected);
// Whether free text such as "heights in feet" gives an axis another unit than `expected`.
bool states_other_unit(Span text, const Axis *axis, double expected);
// The size in metres of m, ft or us-ft, as --height-unit takes them.
bool unit_parse_height(const char *text, double *size, Error *error);
// Whether a row's label is a word for a sum.
bool names_total(Span label);
const char *unit_title(double size, bool is_angle);
// Whether free text mentions both of the first two axes, but not in the order of the frame's CRS.
bool names_other_order(Span text, const Frame *frame);
