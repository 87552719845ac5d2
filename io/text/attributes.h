// A table's other columns, for a writer of another kind.
#pragma once
#include "io/points/format.h"
#include "io/text/rows.h"

typedef struct {
    Buffer list, names;
    int count;
} Attributes;

// From the first chunk.
bool attributes_name(Attributes *attributes, const Source *source, const Chunk *chunk,
                     Error *error);
void attributes_free(Attributes *attributes);

// After rows_decode. Refuses text that is not UTF-8.
bool attributes_prepare(const Source *source, Rows *rows, size_t count, Error *error);
// Fields beyond the last column stay part of it, as in a remark with the separator in it.
void attributes_of_row(const Source *source, const Rows *rows, size_t index,
                       AttributeValue *values);
