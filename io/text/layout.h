// What the first rows of a table say about the rest.
#pragma once
#include "core/text/fields.h"
#include "io/points/format.h"

#include <math.h>

enum { LAYOUT_MOST_BYTES = 1 << 16 }; // Of rows, from the first that holds numbers.

typedef struct {
    int field;       // From 0.
    int axis;        // Of the input's frame.
    double unit;     // Takes its numbers to the unit that the conversion expects.
    bool unit_named; // By the header.
} Column;

typedef struct {
    char separator;
    char mark;       // The decimal mark, or 0 if the first rows show none.
    int field_count; // Of the header, or of the first point.
    int width; // Of the table: without a header's empty last names, or else of its widest first
               // row.
    int column_count;        // 2 where the table has no heights.
    Column columns[3];       // From left to right.
    int epoch_field;         // From 0, or -1.
    int offered_epoch_field; // Likewise: one named so, which counts only if the conversion asks.
    bool keeps_sea_level;    // The heights are named as above it, and only pass through.
    double height_unit;      // In metres, from --height-unit or the header; or 0.
    bool has_header;
    bool chosen;             // By --columns.
    uint64_t overruled_line; // Or 0: a line that states a unit which --columns overrules.
    bool may_shift;          // See shift_is_possible.
    double first_point[2];   // In the first two columns, as written; or 0.
    uint64_t first_point_line;
    // Offsets. All before `body` is titles, comments and the header.
    size_t header, body;
} Layout;

typedef enum { LAYOUT_FOUND, LAYOUT_NEEDS_MORE, LAYOUT_REFUSED } LayoutResult;

typedef struct {
    Span text;   // Whole lines from the start of the input, ended as a Scanner's text is.
    bool at_end; // Of the input.
    const PointRequest *request;
    const char *name;
} Head;

// Decides as soon as the rows allow, so that a pipe is answered from its first point on.
LayoutResult layout_find(const Head *head, Layout *layout, Error *error);

// The axis that stands in this place, from 0, where there is no header.
static inline int frame_axis_at(const Frame *frame, int place) {
    return place < 2 ? place ^ frame->swapped : place;
}

// The unit of the axis's decoded values, in metres or degrees.
static inline double layout_unit(const Layout *layout, const Axis *axis) {
    return axis->is_height && layout->height_unit != 0 ? layout->height_unit : axis->unit;
}

static inline int layout_last_field(const Layout *layout) {
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): column_count is 2 or 3.
    return layout->columns[layout->column_count - 1].field;
}

// Whether a writer of another kind gets the field.
static inline bool layout_is_attribute(const Layout *layout, int field) {
    for (int i = 0; i < layout->column_count; i++)
        if (layout->columns[i].field == field)
            return false;
    return true;
}

// As in `45 12 100 # moved`. Under a header, #7 is more likely a column's value.
static inline bool layout_starts_remark(const Layout *layout, int field, Span text) {
    return layout->separator == BLANKS && *text.start == '#' && field > layout_last_field(layout) &&
           (!layout->has_header || span_size(text) == 1 || field >= layout->width);
}

// Whether heights of 0, for want of a column, show in the results.
static inline bool layout_misses_heights(const Layout *layout, const PointRequest *request) {
    return layout->column_count == 2 && isnan(request->height) &&
           (!request->to->keeps_2d || request->needs_heights);
}

uint64_t count_lines(Span text);
// Puts FILE:LINE before the error's message, and is false.
bool fail_at_line(const char *name, uint64_t line, Error *error);
bool fail_only_comments(const char *name, uint64_t line, Error *error);
