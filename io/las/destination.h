// An output, opened by path, that is written from its start to its end.
#pragma once
#include "io/input.h"
#include "io/output.h"

typedef struct {
    Output *output;
    const char *name; // For messages.
    uint64_t size;
} Destination;

bool destination_append(Destination *file, const void *bytes, size_t size, Error *error);
bool destination_copy(Destination *file, const Input *input, uint64_t start, uint64_t size,
                      Error *error);
