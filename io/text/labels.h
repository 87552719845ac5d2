// Point names, numbers and times before the coordinates of a table without a header.
#pragma once
#include "io/text/search.h"

// Refuses where they leave the columns in doubt. `settled`: no more rows will be looked at.
LayoutResult labels_rule_out(const Search *search, const Layout *layout, bool settled,
                             Error *error);
