// Padded blocks read straight from a plain source, by any thread and without a swath.
#pragma once
#include "io/raster/swath.h"

// As swath_cut, but the swath only names the source, the layout and the edges.
bool cut_from_file(const Swath *swath, int band, Region region, RankBlock *block, int layer,
                   Buffer *scratch, Error *error);
