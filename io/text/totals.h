// A spreadsheet's row of sums, which on a map grid would pass for a point.
#pragma once
#include "io/text/rows.h"

// After rows_decode. Each is a bad row.
bool totals_mark(const Source *source, const Rows *rows, PointBatch *batch, Error *error);
