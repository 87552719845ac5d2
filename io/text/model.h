// The row that shows where the columns of a table without a header are.
#pragma once
#include "io/text/search.h"

// The first point, unless --on-error or --height allows for its being damaged and the rows below it
// show that it is.
Scanner model_row(const Search *search);
