// The bytes of an input: a file, a pipe or standard input.
//
// gzip is inflated, and then counts as a stream. A path under /vsi needs GDAL.
#pragma once
#include "core/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Input Input;

enum { INPUT_HEAD_BYTES = 256 };

typedef struct {
    const char *path; // As the user gave it; "-" is standard input.
    const char *name; // For messages.
    // Why it has no bytes to read, as an errno, or 0. GDAL may still open a folder or a subdataset.
    int unreadable;
    bool is_folder;
    bool is_stream; // It cannot seek, and has no size.
    uint64_t size;
    // Its first bytes: of a stream, what had arrived with its first line or its first eight.
    char head[INPUT_HEAD_BYTES + 1];
    size_t head_size;
} InputFacts;

// `path` must outlive the input.
Input *input_open(const char *path, Error *error);
const InputFacts *input_facts(const Input *input);
void input_close(Input *input); // Accepts NULL.

// In order, from the start. Waits for the first byte only; `count` is 0 only at the end.
bool input_read(Input *input, void *bytes, size_t most, size_t *count, Error *error);
// As input_read, but `count` is short only at the end.
bool input_fill(Input *input, void *bytes, size_t size, size_t *count, Error *error);
// How much of it input_read has handed out, from 0 to 1; always 0 where its size is unknown.
double input_share_read(const Input *input);
// From another thread: makes a waiting input_read fail.
void input_interrupt(Input *input);

// For a format that must seek. Spools a /vsi file, or the rest of a stream, through TMPDIR; the
// facts then give that size. Returns a name that a library can open until input_close, or NULL.
const char *input_as_file(Input *input, Error *error);
// After input_as_file, from any thread. Fails if the file ends early.
bool input_read_at(const Input *input, uint64_t offset, void *bytes, size_t size, Error *error);
