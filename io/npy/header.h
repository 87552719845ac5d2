// The header of NumPy's .npy format, for an array of points.
#pragma once
#include "io/input.h"

#define NPY_MAGIC "\x93NUMPY"

enum { NPY_WRITTEN_HEADER_BYTES = 128 };

typedef struct {
    uint64_t rows, data_offset;
    size_t number_bytes; // 4 or 8.
    bool big_endian;
    bool by_column; // Fortran order.
} NpyHeader;

// Takes the header's bytes from the input. Refuses all but N x 3 floats.
bool npy_header_read(Input *input, NpyHeader *header, Error *error);
// For little-endian doubles, row by row.
void npy_header_print(uint64_t rows, char text[NPY_WRITTEN_HEADER_BYTES]);
