// The CRS that a conversion's results are in, for a file to state.
#pragma once
#include "core/geodesy/converter.h"
#include "core/geodesy/converter/ends.h"

// As WKT2, to be freed; or NULL if PROJ cannot describe it. Not for a local frame or a pipeline.
char *stated_crs(const Conversion *conversion, const End *from, const End *to, bool has_heights);
