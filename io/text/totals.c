#include "io/text/totals.h"

#include "io/text/columns.h"
#include "io/text/names.h"

#include <math.h>

static const double LEAST_MULTIPLE = 1.5; // Of the first point, in a sum of two or more.

// A point may be named Total too, but its coordinates are not those of all the lines above
// together.
static bool is_sum(const double multiples[2], uint64_t lines_above) {
    double least = GREATER(LEAST_MULTIPLE, (double)lines_above / 4);
    double most = 2 * (double)lines_above;
    return lines_above > 1 && fmin(multiples[0], multiples[1]) >= least &&
           fmax(multiples[0], multiples[1]) <= most;
}

// A sum may have been rounded.
static bool is_near(double value, double sum) {
    return fabs(value - sum) <= 1e-3 * fabs(sum);
}

bool totals_mark(const Source *source, const Rows *rows, PointBatch *batch, Error *error) {
    const Layout *layout = &source->layout;
    if (layout->columns[0].field == 0)
        return true;
    const double *arrays[] = {batch->points.x, batch->points.y, batch->points.z};
    const double *values[2];
    double scales[2];
    for (int i = 0; i < 2; i++) {
        values[i] = arrays[layout->columns[i].axis];
        double first = layout->first_point[i] * layout->columns[i].unit;
        scales[i] = first != 0 ? 1 / first : 0;
    }
    const char *counted = chunk_span(&rows->chunk).start;
    uint64_t line = rows->chunk.first_line;
    // Points of either sign can add up to anything, but the first chunk's are all at hand.
    double sums[2] = {};
    size_t summed = 0;
    for (size_t i = 0; i < batch->count; i++) {
        bool adds_up =
            summed > 1 && is_near(values[0][i], sums[0]) && is_near(values[1][i], sums[1]);
        if (rows->chunk.offset == 0 && batch_state(batch, i) == POINT_VALID) {
            sums[0] += values[0][i];
            sums[1] += values[1][i];
            summed++;
        }
        double multiples[] = {values[0][i] * scales[0], values[1][i] * scales[1]};
        if (!adds_up && !(multiples[0] >= LEAST_MULTIPLE && multiples[1] >= LEAST_MULTIPLE))
            continue;
        Scanner row = chunk_row(&rows->chunk, rows_at(rows, i)->place, layout->separator);
        Span label = row_content(row, 0);
        if (!names_total(label))
            continue;
        line += count_lines((Span){counted, row.at});
        counted = row.at;
        if (!adds_up && !is_sum(multiples, line - layout->first_point_line))
            continue;
        (void)fail(error,
                   "\"%.*s\" seems to hold the sums of the rows above; drop it with --on-error "
                   "skip, or rename it if it is a point",
                   SHOWN(label));
        if (!rows_mark_bad(source, rows, batch, i, error))
            return false;
    }
    return true;
}
