#include "io/text/labels.h"

#include "io/text/columns.h"
#include "io/text/number.h"

#include <stdio.h>

enum { ABOVE_AIRCRAFT = 60000 }; // As a height, even in feet.

// Whether the first coordinate is always a whole number or a time of day.
static bool starts_with_labels(const Search *search, const Layout *layout) {
    for (Scanner row = search->first; row.at; row = search_next_sample(search, row)) {
        Span text = row_content(row, layout->columns[0].field);
        Span next = row_content(row, layout->columns[1].field);
        bool time =
            memchr(text.start, ':', span_size(text)) && !memchr(next.start, ':', span_size(next));
        Number number;
        if (!time && number_parse(text, &number) && number.value != floor(number.value))
            return false;
    }
    return true;
}

typedef enum { NOT_NUMBERED, NUMBERED_ONCE, NUMBERED } Numbering;

// Tells id,lat,lon from lat,lon,h with whole latitudes, and likewise on a map grid.
static Numbering find_numbering(const Search *search, const Layout *layout) {
    const Frame *frame = search->head->request->from;
    if (layout->column_count < 3 || !frame->axes[2].is_height)
        return NOT_NUMBERED;
    int steps = -1, rises = 0, moves = 0;
    bool fraction[3] = {false};
    Number now[3], before[3] = {};
    for (Scanner row = search->first; row.at; row = search_next_sample(search, row)) {
        bool numeric = true;
        for (int i = 0; i < 3; i++)
            numeric &= number_parse(row_content(row, layout->columns[i].field), &now[i]);
        if (!numeric)
            continue;
        double third = fabs(now[2].value);
        if (now[0].hemisphere || now[0].value < 0 || (!frame->is_projected && third > 360))
            return NOT_NUMBERED;
        if (frame->is_projected && third > GREATER(now[0].value, ABOVE_AIRCRAFT))
            return NUMBERED;
        for (int i = 1; i < 3; i++)
            fraction[i] |= now[i].value != floor(now[i].value);
        if (++steps > 0 && now[0].value > before[0].value) {
            rises++;
            moves += now[1].value != before[1].value;
        }
        memcpy(before, now, sizeof now);
    }
    if (!fraction[1] || !fraction[2])
        return NOT_NUMBERED;
    if (steps == 0)
        return NUMBERED_ONCE;
    // Point numbers may repeat or restart. So do a grid's latitudes, but along one meridian.
    return rises == steps || 2 * moves > steps ? NUMBERED : NOT_NUMBERED;
}

// Ends the message with the --columns that take `count` coordinates from column `first` on.
static LayoutResult refuse(const Search *search, int first, int count, Error *error) {
    const Frame *frame = search->head->request->from;
    char height[16] = "";
    if (count == 3)
        snprintf(height, sizeof height, ",%d", first + 2);
    if (frame->is_projected)
        (void)fail(error,
                   "%s; give --columns %d,%d%s if the %s comes first, or --columns %d,%d%s if "
                   "the %s does",
                   error->message, first, first + 1, height, frame->axes[0].title, first + 1, first,
                   height, frame->axes[1].title);
    else
        (void)fail(error, "%s; choose with --columns, such as --columns %d,%d%s", error->message,
                   first + frame->swapped, first + !frame->swapped, height);
    search_fail_at(search, search->first.at, error);
    return LAYOUT_REFUSED;
}

static LayoutResult rule_out_numbers(const Search *search, const Layout *layout, bool settled,
                                     Error *error) {
    if (!starts_with_labels(search, layout))
        return LAYOUT_FOUND;
    bool has_four = row_has_numbers(search->first, 4);
    Numbering numbering = has_four ? NUMBERED : find_numbering(search, layout);
    if (numbering != NOT_NUMBERED && !settled)
        return LAYOUT_NEEDS_MORE;
    if (numbering != NUMBERED)
        return LAYOUT_FOUND;
    const Column *first = &layout->columns[0];
    (void)fail(error, "column %d could hold point numbers or times rather than the %s",
               first->field + 1, search->head->request->from->axes[first->axis].title);
    // A second of the week, after its GPS week, is no angle either.
    int next = first->field + 1;
    Number second;
    if (frame_is_geographic(search->head->request->from) && row_has_numbers(search->first, 5) &&
        number_parse(row_content(search->first, next), &second) && fabs(second.value) > 360)
        next++;
    return refuse(search, next + 1, has_four ? 3 : 2, error);
}

LayoutResult labels_rule_out(const Search *search, const Layout *layout, bool settled,
                             Error *error) {
    LayoutResult result = rule_out_numbers(search, layout, settled, error);
    int field = layout->columns[0].field;
    if (result != LAYOUT_FOUND || field == 0 || !search->head->request->from->is_projected)
        return result;
    if (!settled && layout->column_count < 3 && search->first.separator == BLANKS)
        return LAYOUT_NEEDS_MORE; // The row may turn out to be a title.
    (void)fail(error, "the rows start with an id and no header gives the order, which in survey "
                      "files is often northing first whatever the CRS says");
    return refuse(search, field + 1, layout->column_count, error);
}
