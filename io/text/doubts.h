// Signs that a table means something other than its layout says.
#pragma once
#include "io/text/layout.h"

// Whether a comment would be a point, with or without its # or %.
bool comment_looks_like_row(const Layout *layout, Span line);

// Whether rows can shift without changing their field count.
bool shift_is_possible(const Layout *layout);
// Whether the row, as `BM 12 45.5 10.5 100`, comes near the first point only one field further
// right.
bool shift_seen(const Layout *layout, const PointRequest *request, Scanner row);

// Whether the row's coordinates are as far from the origin as points on or above the Earth are.
bool row_may_be_ecef(const Layout *layout, Scanner row);
