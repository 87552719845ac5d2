// An output that appears whole or not at all.
//
// It is built in a hidden folder beside its destination, with whatever companion files its format
// has, and renamed into place on commit. "-", a pipe or a device is written directly.
// A name that ends in .gz is compressed. One under /vsi needs GDAL, and is built in TMPDIR.
#pragma once
#include "core/buffer.h"

#include <stdint.h>

typedef struct Output Output;

typedef struct {
    bool overwrite;
    // A library will write it through output_path. A stream is then spooled through TMPDIR.
    bool by_path;
    // Files that it must not replace, ending in NULL. "-" is standard input.
    const char *const *inputs;
} OutputRules;

Output *output_open(const char *path, const OutputRules *rules, Error *error);
const char *output_name(const Output *output); // For messages.
const char *output_path(const Output *output);
bool output_write(Output *output, const void *data, size_t size, Error *error);
// In place of output_path, for an output `by_path`.
bool output_write_at(Output *output, uint64_t offset, const void *data, size_t size, Error *error);

// output_write in two steps, of which any thread may take the first and so share the compressing.
// A piece is zero at first and may be reused; free its buffer. The data must last until it is
// written.
typedef struct {
    const void *data;
    size_t size, packed_size;
    Buffer packed;
} OutputPiece;
bool output_prepare(const Output *output, const void *data, size_t size, OutputPiece *piece,
                    Error *error);
bool output_write_piece(Output *output, const OutputPiece *piece, Error *error);

// Moves the files into place, the main one last, and removes an older file's sidecars.
bool output_commit(Output *output, Error *error);
// The first goes last, and if it fails, closing the others takes their local files back.
bool output_commit_all(Output *const *outputs, int count, Error *error);
// Discards whatever was not committed. Accepts NULL.
void output_close(Output *output);

// Takes back what a killed run left of this output. output_open and output_exists do so first.
void output_recover(const char *path);
// Whether a file that is not empty has this name.
bool output_exists(const char *path);
// Whether two output names lead to one file, existing or not.
bool output_same_file(const char *first, const char *second);
