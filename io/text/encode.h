// A chunk's text with the results in it, and all else as it was.
#pragma once
#include "io/text/rows.h"

typedef struct {
    Buffer text;
    size_t size;
    OutputPiece piece;
} Encoded;

// Without `has_third` the results are 2D.
bool rows_encode(const Source *source, bool has_third, PointBatch *batch, Encoded *encoded,
                 Error *error);
