// A comment or title is no header, but one that contradicts the layout must not be passed over.
#pragma once
#include "io/text/search.h"

// Of the line above the first point, in a table without a header.
bool titles_agree_on_order(const Search *search, const Layout *layout, Error *error);
// Of every line above the first point. Notes in the layout one that --columns overrules.
bool titles_agree_on_units(const Search *search, Layout *layout, Error *error);
